//! What includes and module imports make visible.

use super::conditions::is_native;
use super::configuration::suits_platform;
use crate::facts::{Decl, Flags, Kind, Name};
use crate::index::paths::Footing;
use crate::index::{File, Link, Snapshot};
use crate::lang::cpp::flags;
use crate::lang::cpp::includes::find_include;
use crate::paths::shared_folders;

pub(super) fn link(snapshot: &Snapshot, from: &File, import: &Decl) -> Option<Link> {
    let ((file, footing), passes_on) = if import.kind == Kind::Module {
        // An implementation unit imports its module's interface without saying so.
        let is_implementation = !import.has(Flags::EXPORTED) && !import.name.contains(':');
        (unit_of(snapshot, from, import.name).filter(|_| is_implementation)?, false)
    } else if import.has(Flags::MODULE) {
        (unit_of(snapshot, from, import.name)?, import.has(Flags::EXPORTED) || import.name.contains(':'))
    } else {
        let (paths, angled) = (snapshot.paths(), import.has(flags::SYSTEM));
        let (path, footing) =
            find_include(paths, snapshot.include_paths(), &from.path, &import.name, angled)?;
        ((snapshot.file_at(path)?, footing), true)
    };
    let is_native = import.condition.is_empty()
        || is_native(import.condition, snapshot.include_paths().command(&from.path))
            && suits_platform(&file.path, &from.path);
    Some(Link { file: file.id, passes_on, is_native, footing })
}

/// The nearest unit that an import of `module` means.
fn unit_of<'s>(snapshot: &'s Snapshot, from: &File, module: Name) -> Option<(&'s File, Footing)> {
    let units = snapshot.entries(module).iter().filter(|entry| entry.kind == Kind::Module);
    let importable =
        units.filter(|unit| module.contains(':') || snapshot.decl(unit.decl).has(Flags::EXPORTED));
    let files = importable.map(|unit| snapshot.file(unit.decl.file));
    let footing = if files.clone().count() > 1 { Footing::Nearest } else { Footing::Sure };
    let nearest =
        files.min_by_key(|file| (std::cmp::Reverse(shared_folders(&file.path, &from.path)), &file.path));
    Some((nearest?, footing))
}

fn module_declaration(file: &File) -> Option<&Decl> {
    file.module.map(|id| &file.outline()[id])
}

pub(super) fn is_interface(file: &File) -> bool {
    module_declaration(file).is_some_and(|module| module.has(Flags::EXPORTED))
}

/// Whether a file belongs to a module that `viewer` is no part of, and so shows it only its exports.
pub(super) fn is_other_module(file: &File, viewer: &File) -> bool {
    let module = |file| module_declaration(file).and_then(|module| module.name.as_str().split(':').next());
    module(file).is_some_and(|own| module(viewer) != Some(own))
}
