//! A named module: its units, what they import, and who imports it.

use itertools::Itertools;

use crate::facts::{Decl, Flags, Kind, Name};
use crate::index::{File, Snapshot};

/// A module declaration or an import, in its file.
pub struct Mention<'s> {
    pub file: &'s File,
    pub decl: &'s Decl,
}

impl Mention<'_> {
    /// The module whose unit the file is.
    pub fn module(&self) -> Option<Name> {
        mentions(self.file).find(|each| each.decl.kind == Kind::Module).map(|each| each.decl.name)
    }

    fn is_import(&self) -> bool {
        self.decl.kind == Kind::Import && self.decl.has(Flags::MODULE)
    }
}

/// Each list is in order of path and line.
pub struct Module<'s> {
    pub units: Vec<Mention<'s>>,
    pub imports: Vec<Mention<'s>>,
    pub imported_by: Vec<Mention<'s>>,
}

/// `None` if no file of the project declares the module.
pub fn module<'s>(snapshot: &'s Snapshot, name: &str) -> Option<Module<'s>> {
    let decls = snapshot.entries(Name::existing(name)?).iter().map(|entry| entry.decl);
    let named = decls.sorted_by_key(|&at| snapshot.place(at));
    let (units, mut imported_by): (Vec<_>, Vec<_>) = named
        .map(|at| Mention { file: snapshot.file(at.file), decl: snapshot.decl(at) })
        .partition(|each| each.decl.kind == Kind::Module);
    imported_by.retain(Mention::is_import);
    let imports = units.iter().flat_map(|unit| mentions(unit.file)).filter(Mention::is_import).collect();
    (!units.is_empty()).then_some(Module { units, imports, imported_by })
}

fn mentions(file: &File) -> impl Iterator<Item = Mention<'_>> {
    file.imports.iter().map(move |&id| Mention { file, decl: &file.outline()[id] })
}
