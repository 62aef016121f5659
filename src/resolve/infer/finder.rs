//! What a language says of its modules: where each is, and what may be named from where.

use crate::facts::{Flags, Name};
use crate::index::{DeclRef, FileId};
use crate::resolve::Resolver;

/// Something whose members are named through it and not through a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Module {
    File(FileId),
    /// A module or a namespace that is written inside a file.
    Inline(DeclRef),
    /// A package with no file of its own, by its path.
    Folder(Name),
    /// Standard modules all share the top level of the prelude.
    Prelude,
    /// A library's.
    Outside,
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

    /// A module's member that it does not declare: a file of a package.
    fn submodule(&self, _resolver: &Resolver, _module: Module, _name: Name) -> Option<Module> {
        None
    }

    /// A name that no scope declares, and that needs no import: a crate.
    fn ambient_module(&self, _resolver: &Resolver, _from: Place, _name: Name) -> Option<Module> {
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

    /// Whether code at a place is allowed to name a declaration that lookup finds.
    fn can_reach(&self, resolver: &Resolver, from: Place, decl: DeclRef) -> bool {
        let mut around = std::iter::successors(from.owner, |&owner| resolver.parent(owner));
        !resolver.decl(decl).has(Flags::PRIVATE) || around.any(|owner| Some(owner) == resolver.parent(decl))
    }
}
