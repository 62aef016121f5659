//! The project's macros, and those of other files that each file invokes.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::facts::leftovers::is_in_word;
use crate::facts::{LanguageId, Name};
use crate::index::IncludePaths;
use crate::index::language::Expander;
use crate::lang::rust::tokens::{Sort, Tokens};
use crate::paths::shared_folders;

/// A macro of such a name is taken for the standard one, in any file but its own.
const STANDARD: &str = "assert assert_eq assert_ne dbg debug_assert debug_assert_eq eprintln format matches panic print \
    println todo unreachable vec write writeln";

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Definition {
    pub name: Name,
    /// With their brackets.
    pub rules: Box<str>,
    is_exported: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Scan {
    definitions: Vec<Arc<Definition>>,
    /// The words that stand before a `!` and a bracket.
    invoked: Vec<Name>,
}

/// In the order of their names.
#[derive(Debug, Default, Hash, Serialize, Deserialize)]
pub struct MacroContext(pub Vec<Arc<Definition>>);

type Offers = Vec<(Arc<str>, Arc<Definition>)>;

#[derive(Clone, Default)]
pub struct MacroTable {
    scans: BTreeMap<Arc<str>, Arc<Scan>>,
    /// Each with its file.
    definitions: FxHashMap<Name, Offers>,
}

impl Definition {
    /// `text` starts at `macro_rules`.
    pub fn read(text: &str, is_exported: bool) -> Option<Definition> {
        let [_, bang, name, rules] = Tokens::new(text).trees().next_array()?;
        let is_whole = (bang.sort, name.sort, rules.sort) == (Sort::Mark(b'!'), Sort::Word, Sort::Group);
        is_whole.then(|| Definition {
            name: Name::new(&text[name.range]),
            rules: text[rules.range].into(),
            is_exported,
        })
    }
}

fn invoked_in(text: &str) -> Vec<Name> {
    let bangs = memchr::memchr_iter(b'!', text.as_bytes())
        .filter(|&at| text[at + 1..].trim_start().starts_with(['(', '[', '{']));
    let words = bangs.map(|at| &text[text[..at].trim_end_matches(is_in_word).len()..at]);
    words.filter(|word| !word.is_empty()).unique().map(Name::new).collect()
}

impl Expander for MacroTable {
    type Scan = Scan;
    type Context = MacroContext;

    fn scan(_: LanguageId, text: &str) -> Scan {
        let has_any = memchr::memmem::find(text.as_bytes(), b"macro_rules").is_some();
        let (mut definitions, mut is_exported) = (Vec::new(), false);
        for word in Tokens::new(if has_any { text } else { "" }).filter(|token| token.sort == Sort::Word) {
            match &text[word.range.clone()] {
                "macro_export" => is_exported = true,
                "macro_rules" => definitions.extend(
                    Definition::read(&text[word.range.start..], std::mem::take(&mut is_exported))
                        .map(Arc::new),
                ),
                _ => {}
            }
        }
        Scan { definitions, invoked: invoked_in(text) }
    }

    fn update(
        &mut self,
        scans: BTreeMap<Arc<str>, Option<Arc<Scan>>>,
        _: &Arc<IncludePaths>,
        _: &BTreeMap<String, String>,
    ) -> Vec<Arc<str>> {
        let mut changed = FxHashSet::default();
        for (path, scan) in &scans {
            let old = match scan {
                Some(scan) => self.scans.insert(path.clone(), scan.clone()),
                None => self.scans.remove(path),
            };
            let [old, new] = [&old, scan].map(|scan| scan.as_ref().map_or(&[][..], |it| &it.definitions));
            for definition in old.iter().chain(new).filter(|_| old != new) {
                changed.insert(definition.name);
                self.definitions.entry(definition.name).or_default().retain(|(home, _)| home != path);
            }
            for definition in new.iter().filter(|_| old != new) {
                self.definitions.entry(definition.name).or_default().push((path.clone(), definition.clone()));
            }
        }
        let mut known = 0;
        while std::mem::replace(&mut known, changed.len()) < changed.len() {
            let all = self.definitions.values().flatten().map(|(_, definition)| definition);
            let users = all
                .filter(|it| invoked_in(&it.rules).iter().any(|name| changed.contains(name)))
                .map(|it| it.name)
                .collect_vec();
            changed.extend(users);
        }
        let others = self.scans.iter().filter(|(path, _)| !changed.is_empty() && !scans.contains_key(*path));
        others
            .filter(|(_, scan)| scan.invoked.iter().any(|name| changed.contains(name)))
            .map(|(path, _)| path.clone())
            .collect()
    }

    fn context(&self, path: &str) -> MacroContext {
        let mut pending = self.scans.get(path).map(|scan| scan.invoked.clone()).unwrap_or_default();
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(name) = pending.pop() {
            if let Some(definition) = seen.insert(name).then(|| self.meant_in(path, name)).flatten() {
                pending.extend(invoked_in(&definition.rules));
                found.push(definition.clone());
            }
        }
        found.sort_by_key(|definition| definition.name);
        MacroContext(found)
    }
}

impl MacroTable {
    /// The nearest definition in another file, unless those in two files are as near and differ.
    fn meant_in(&self, user: &str, name: Name) -> Option<&Arc<Definition>> {
        let all = self.definitions.get(&name).filter(|_| !STANDARD.split(' ').any(|it| it == &*name))?;
        let seen = all
            .iter()
            .filter(|(home, it)| **home != *user && (it.is_exported || tree_of(home) == tree_of(user)));
        let nearest = seen.unique_by(|(home, _)| home).max_set_by_key(|(home, _)| shared_folders(home, user));
        nearest.into_iter().map(|(_, definition)| definition).all_equal_value().ok()
    }
}

/// The folder of sources, tests or the like that a file lies below.
fn tree_of(path: &str) -> &str {
    let ends = path.match_indices('/').map(|(end, _)| &path[..end]);
    let mut trees = ends
        .filter(|folder| matches!(crate::paths::file_name(folder), "src" | "tests" | "benches" | "examples"));
    trees.next().unwrap_or_default()
}
