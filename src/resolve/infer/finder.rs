//! What a language says of its modules: where each is, and what may be named from where.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;

use super::{Infer, Meaning, Want};
use crate::facts::{Decl, Flags, Name, Site};
use crate::index::{DeclRef, FileId};
use crate::resolve::{Memo, Resolver};

/// Something whose members are named through it and not through a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Module {
    File(FileId),
    /// A module or a namespace that is written inside a file.
    Inline(DeclRef),
    /// A package with no file of its own, by its path.
    Folder(Name),
    /// The same, where libraries may add to it. It has a path on each line.
    SharedFolder(Name),
    /// A scope that spans files, by a key that [`Modules::in_spanning_scope`] reads.
    Spanning(Name),
    /// Standard modules all share the top level of the prelude.
    Prelude,
    /// A library's.
    Outside,
    /// One of several, where the project does not settle which. Made by [`Module::one_of`].
    OneOf(Choices),
}

/// A list of modules, by its number in the resolver that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choices(u32);

#[derive(Default)]
struct ChoiceTable {
    lists: RefCell<Vec<Rc<[Module]>>>,
    numbers: Memo<Rc<[Module]>, Choices>,
}

/// More rivals than an answer would list.
const MAX_CHOICES: usize = 9;

impl Module {
    /// Any of some modules, likeliest first. What is found in it is a guess, unless all of them agree.
    pub fn one_of(resolver: &Resolver, modules: impl IntoIterator<Item = Module>) -> Option<Module> {
        let all = modules.into_iter().flat_map(|module| module.choices(resolver));
        let list: Rc<[Module]> = all.unique().take(MAX_CHOICES).collect();
        if list.len() < 2 {
            return list.first().copied();
        }
        let table = resolver.memos::<ChoiceTable>();
        Some(Module::OneOf(table.numbers.get_or(list.clone(), || {
            let mut lists = table.lists.borrow_mut();
            lists.push(list);
            Choices(lists.len() as u32 - 1)
        })))
    }

    /// This module, where nothing rules out that a library's is meant.
    pub fn or_outside(self, resolver: &Resolver) -> Module {
        Module::one_of(resolver, [self, Module::Outside]).unwrap_or(self)
    }

    /// The modules that it may be, likeliest first. None of them is a [`Module::OneOf`].
    pub fn choices(self, resolver: &Resolver) -> Vec<Module> {
        let Module::OneOf(Choices(number)) = self else { return vec![self] };
        let table = resolver.memos::<ChoiceTable>();
        table.lists.borrow().get(number as usize).map(|list| list.to_vec()).unwrap_or_default()
    }
}

/// Where a name is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: FileId,
    /// The innermost declaration around it.
    pub owner: Option<DeclRef>,
}

/// Answers are remembered, and must come from the resolver's recorded lookups (`file_at`,
/// `files_ending_in`, `settings`, `entries`) alone.
pub trait Modules {
    /// What the specifier of a `Term::Module` means. `None` if it should be the project's and is not there.
    fn find_module(&self, resolver: &Resolver, from: Place, specifier: Name) -> Option<Module>;

    /// Whether the project states that a specifier is a library's, as against having no module of that name.
    fn is_stated_library(&self, _resolver: &Resolver, _from: Place, _specifier: Name) -> bool {
        false
    }

    /// What the files of a [`Module::Spanning`] declare under a name.
    fn in_spanning_scope(&self, _infer: &Infer, _key: Name, _name: Name, _want: Want) -> Meaning {
        Meaning::Unknown
    }

    /// The files that an import of a [`Module::Spanning`] depends on.
    fn files_of(&self, _resolver: &Resolver, _key: Name) -> Vec<FileId> {
        Vec::new()
    }

    /// Whether other modules see a declaration at the top of a module.
    fn offers(&self, _decl: &Decl) -> bool {
        true
    }

    /// The name of the export that stands for its whole module.
    fn default_export(&self) -> Option<Name> {
        None
    }

    /// Whether a name in the standard library is that of a module, which the prelude does not keep.
    fn is_standard_module(&self, _name: &str) -> bool {
        false
    }

    /// Whether two imports may share a name because one is a type and the other a value.
    fn keeps_types_apart(&self) -> bool {
        false
    }

    /// The member by which a module makes up any other when it is asked for.
    fn catch_all_export(&self) -> Option<Name> {
        None
    }

    /// Whether a file may get members by code that is not followed.
    fn gains_members(&self, _resolver: &Resolver, _file: FileId) -> bool {
        false
    }

    /// A module's member that it does not declare: a file of a package. Never asked of a [`Module::OneOf`].
    fn submodule(&self, _resolver: &Resolver, _module: Module, _name: Name) -> Option<Module> {
        None
    }

    /// A name that no scope declares, and that needs no import: a package.
    fn ambient_module(&self, _resolver: &Resolver, _from: Place, _name: Name) -> Option<Module> {
        None
    }

    /// Whether a star brings names into its own scope, and does not only pass them on.
    fn star_brings_in(&self) -> bool {
        true
    }

    /// Whether a star of this specifier takes what its module does not export, too.
    fn star_sees_private(&self, _specifier: Name) -> bool {
        false
    }

    /// Whether a module inside another has a declaration there, and is never just a file.
    fn declares_every_module(&self) -> bool {
        false
    }

    /// Whether a star binds its names anew, over whatever came before it. Else a scope's own names hide
    /// those of its stars, among which there is no order.
    fn later_star_wins(&self) -> bool {
        false
    }

    /// False if a module lists what a star takes from it, and leaves this name out.
    fn star_takes(&self, _resolver: &Resolver, _module: Module, _name: Name) -> bool {
        true
    }

    /// Whether a star of a standard module also brings in the modules inside that.
    fn star_brings_modules(&self) -> bool {
        true
    }

    /// Whether an import loads the file that it finds, which may only describe one that is not there.
    fn is_loaded_by(&self, _resolver: &Resolver, _importer: FileId, _file: FileId) -> bool {
        true
    }

    /// The file that runs, for one that only declares its types.
    fn implementation_of(&self, _resolver: &Resolver, _file: FileId) -> Option<FileId> {
        None
    }

    /// The reverse of [`Self::implementation_of`].
    fn description_of(&self, _resolver: &Resolver, _file: FileId) -> Option<FileId> {
        None
    }

    /// Whether an ordinary build on this platform has what stands under `condition`, which is that of a
    /// declaration or of a site in `file`. `None` if the project does not say.
    fn is_built(&self, _resolver: &Resolver, _file: FileId, _condition: Name) -> Option<bool> {
        Some(true)
    }

    /// Whether what is declared in `owner`, or at the top of the file, exists only for tests.
    fn is_test_code(&self, resolver: &Resolver, place: Place) -> bool {
        resolver.is_marked_as_test(place.file, place.owner)
    }

    /// The modules at which a path that a user writes may start, when this is its first name.
    fn top_modules(&self, _resolver: &Resolver, _name: Name) -> Vec<Module> {
        Vec::new()
    }

    /// Whether a site is known to be code. The input of a macro may follow a grammar of its own.
    fn is_code(&self, _resolver: &Resolver, _file: FileId, _site: &Site) -> bool {
        true
    }

    /// Whether code at a place is allowed to name a declaration that lookup finds.
    fn can_reach(&self, resolver: &Resolver, from: Place, decl: DeclRef) -> bool {
        let mut around = std::iter::successors(from.owner, |&owner| resolver.parent(owner));
        !resolver.decl(decl).has(Flags::PRIVATE) || around.any(|owner| Some(owner) == resolver.parent(decl))
    }
}
