//! What shows that two source files end up in one program.

use rustc_hash::FxHashSet;

use super::Cpp;
use crate::facts::Name;
use crate::index::{File, FileId};
use crate::lang::cpp::flags;

impl Cpp<'_, '_> {
    /// `None` if nothing says. It may walk every file, so it is asked only about a clash.
    pub(super) fn are_linked(&self, one: FileId, other: FileId) -> Option<bool> {
        let (ours, theirs) = (self.view(one), self.view(other));
        let targets = [&ours.command.targets, &theirs.command.targets];
        if targets[0].iter().any(|target| targets[1].contains(target)) {
            return Some(true);
        }
        let offers = [one, other].map(|file| self.sole_definitions(file));
        let needs =
            |file: &File, names: &FxHashSet<Name>| names.iter().any(|&name| file.outline().mentions(name));
        let joins = |file: &File| {
            (file.id == one || needs(file, &offers[0])) && (file.id == other || needs(file, &offers[1]))
        };
        if self.snapshot().files().any(|file| !self.is_header(file.id) && joins(file)) {
            return Some(true);
        }
        targets.iter().all(|targets| !targets.is_empty()).then_some(false)
    }

    /// The names of the functions that a file offers the linker, and no other file does.
    fn sole_definitions(&self, file: FileId) -> FxHashSet<Name> {
        let decls = self.file(file).outline().decls().map(|(_, decl)| decl);
        let offered =
            decls.filter(|it| it.kind.is_function() && it.is_definition() && !it.has(flags::INTERNAL));
        let is_sole = |&name: &Name| {
            self.named(name).all(|entry| {
                entry.decl.file == file
                    || !self.is_prelude(entry.decl) && !self.decl(entry.decl).is_definition()
            })
        };
        offered.map(|decl| decl.name).filter(is_sole).collect()
    }
}
