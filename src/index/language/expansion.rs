//! Expansion: the stage before the parse, for a language whose macros reach from one file into another.
//!
//! A lexical *scan* of each file feeds a table of the whole project, and the table gives each file the
//! *context* that its parse rests on. Their contents are the language's own business.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Language;
use crate::facts::packed::{pack, unpack};
use crate::facts::{LanguageId, digest};
use crate::index::IncludePaths;

/// The table of one family of languages: a pure function of all its scans and of the project's settings.
pub trait Expander: Clone + Default + Send + Sync + 'static {
    type Scan: Debug + Serialize + DeserializeOwned + Send + Sync;
    /// Two that hash alike must expand a text alike.
    type Context: Debug + Hash + Serialize + DeserializeOwned + Send + Sync;

    fn scan(language: LanguageId, text: &str) -> Self::Scan;

    /// Takes in the scans that changed (`None` for a file that is gone) and the `[macros]` of the
    /// configuration. Returns the other files whose context may have changed.
    fn update(
        &mut self,
        scans: BTreeMap<Arc<str>, Option<Arc<Self::Scan>>>,
        include_paths: &Arc<IncludePaths>,
        configured: &BTreeMap<String, String>,
    ) -> Vec<Arc<str>>;

    fn context(&self, path: &str) -> Self::Context;
}

/// An [`Expander`], for code that does not know its types.
pub struct Expansion {
    scan: fn(LanguageId, &str) -> Scan,
    unpack_scan: fn(&[u8]) -> Option<Scan>,
    unpack_context: fn(&[u8]) -> Option<Context>,
    new_table: fn() -> Box<dyn Table>,
}

impl Expansion {
    pub const fn by<E: Expander>() -> Expansion {
        Expansion {
            scan: |language, text| Scan(Some(Arc::new(E::scan(language, text)))),
            unpack_scan: |bytes| Some(Scan(Some(Arc::new(unpack::<E::Scan>(bytes)?)))),
            unpack_context: |bytes| unpack::<E::Context>(bytes).map(Context::new),
            new_table: || Box::new(E::default()),
        }
    }
}

trait Packable: Any + Debug + Send + Sync {
    fn packed(&self) -> Vec<u8>;
}

impl<T: Any + Debug + Serialize + Send + Sync> Packable for T {
    fn packed(&self) -> Vec<u8> {
        pack(self)
    }
}

/// What the lexical pass found in one file. It depends on the language and the text alone.
#[derive(Clone, Debug)]
pub struct Scan(Option<Arc<dyn Packable>>);

impl Scan {
    pub const NONE: Scan = Scan(None);

    pub fn of(language: &Language, text: &str) -> Scan {
        language.expansion.map_or(Scan::NONE, |expansion| (expansion.scan)(language.id, text))
    }

    pub fn get<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        (self.0.clone()? as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.as_deref().map(Packable::packed).unwrap_or_default()
    }

    pub fn from_bytes(language: &Language, bytes: &[u8]) -> Option<Scan> {
        language.expansion.map_or(Some(Scan::NONE), |expansion| (expansion.unpack_scan)(bytes))
    }
}

/// All that one file's parse takes from the rest of the project.
#[derive(Clone, Debug)]
pub struct Context(Option<(Arc<dyn Packable>, u64)>);

impl Context {
    pub const NONE: Context = Context(None);

    pub fn new<T: Any + Debug + Hash + Serialize + Send + Sync>(content: T) -> Context {
        let digest = digest(&content);
        Context(Some((Arc::new(content), digest)))
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        (&*self.0.as_ref()?.0 as &dyn Any).downcast_ref()
    }

    pub fn digest(&self) -> u64 {
        self.0.as_ref().map_or(0, |(_, digest)| *digest)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.as_ref().map(|(content, _)| Packable::packed(&**content)).unwrap_or_default()
    }

    pub fn from_bytes(language: &Language, bytes: &[u8]) -> Context {
        language.expansion.and_then(|expansion| (expansion.unpack_context)(bytes)).unwrap_or(Context::NONE)
    }
}

/// The files that changed, each with its language and its scan, or `None` if it is gone.
pub type Scans = BTreeMap<Arc<str>, Option<(&'static Language, Arc<Scan>)>>;

type Configured = BTreeMap<String, String>;

trait Table: Send + Sync {
    fn update(&mut self, scans: &Scans, paths: &Arc<IncludePaths>, configured: &Configured) -> Vec<Arc<str>>;
    fn context(&self, path: &str) -> Context;
    fn copy(&self) -> Box<dyn Table>;
}

impl<E: Expander> Table for E {
    /// A file of another family is as good as gone, which it is if it used to be of this one.
    fn update(&mut self, scans: &Scans, paths: &Arc<IncludePaths>, configured: &Configured) -> Vec<Arc<str>> {
        let own = scans.iter().map(|(path, file)| (path.clone(), file.as_ref().and_then(|it| it.1.get())));
        Expander::update(self, own.collect(), paths, configured)
    }

    fn context(&self, path: &str) -> Context {
        Context::new(Expander::context(self, path))
    }

    fn copy(&self) -> Box<dyn Table> {
        Box::new(self.clone())
    }
}

/// A project's tables, by family.
#[derive(Default)]
pub struct Expansions(BTreeMap<&'static str, Box<dyn Table>>);

impl Expansions {
    /// As [`Expander::update`].
    pub fn update(
        &mut self,
        scans: &Scans,
        paths: &Arc<IncludePaths>,
        configured: &Configured,
    ) -> Vec<Arc<str>> {
        for (language, _) in scans.values().flatten() {
            if let Some(expansion) = language.expansion {
                self.0.entry(language.family).or_insert_with(expansion.new_table);
            }
        }
        self.0.values_mut().flat_map(|table| table.update(scans, paths, configured)).collect()
    }

    pub fn context(&self, language: &Language, path: &str) -> Context {
        let table = language.expansion.and_then(|_| self.0.get(language.family));
        table.map_or(Context::NONE, |table| table.context(path))
    }
}

impl Clone for Expansions {
    fn clone(&self) -> Expansions {
        Expansions(self.0.iter().map(|(&family, table)| (family, table.copy())).collect())
    }
}
