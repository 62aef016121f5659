//! The only ways for rules to learn something from a snapshot. Each is recorded when a function
//! graph is being made, and can be asked again of a later snapshot to see whether the graph holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Frame, Resolver};
use crate::facts::{Body, Decl, DeclId, Flags, Kind, Name, digest};
use crate::index::{DeclRef, Entry, File, FileId, Snapshot, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Lookup {
    /// What is declared under a name.
    Name(Name),
    /// Which declarations of a name come after the body, in its own file.
    Later(Name),
    /// The order of the declarations of a name within each file.
    Order(Name),
    /// Which files the file at a path sees.
    View(Name),
    /// Whether there is a file at a path, and what it imports or sets.
    File(Name),
    /// How many of its file's directives come before a declaration.
    AmongDirectives(DeclKey),
    /// Whether any path starts with this text.
    Folder(Name),
    /// Which paths start with this text.
    Prefix(Name),
    /// Which files are directly in a folder.
    Listing(Name),
    /// Which paths end in these components.
    Suffix(Name),
    /// Which members of a sort a type has, in order.
    Members(DeclKey, MemberSort),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum MemberSort {
    /// The data that each object holds.
    Fields,
    /// Those with one of these bits among their flags.
    Flagged(u64),
}

/// Finds a declaration again in any snapshot where nothing under its name has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct DeclKey {
    name: Name,
    key: u64,
}

impl DeclKey {
    pub fn of(snapshot: &Snapshot, decl: DeclRef) -> DeclKey {
        let declared = snapshot.decl(decl);
        DeclKey { name: declared.name, key: snapshot.file(decl.file).key_of(declared) }
    }

    pub fn find(self, snapshot: &Snapshot) -> Option<DeclRef> {
        let mut namesakes = snapshot.entries(self.name).iter().map(|entry| entry.decl);
        namesakes.find(|&decl| DeclKey::of(snapshot, decl) == self)
    }
}

impl Lookup {
    /// Covers the answer, for a body in `file`.
    pub fn digest(self, snapshot: &Snapshot, file: FileId, body: &Body) -> u64 {
        match self {
            Lookup::Name(name) => snapshot.name_digest(name),
            Lookup::Later(name) => {
                let own = in_file(snapshot.entries(name), file).iter().map(|entry| snapshot.decl(entry.decl));
                own.filter(|decl| follows(decl, body)).fold(0, |sum, decl| sum.wrapping_add(decl.digest))
            }
            Lookup::Order(name) => {
                let files = snapshot.entries(name).chunk_by(|one, other| one.decl.file == other.decl.file);
                let keys =
                    |own: &[Entry]| own.iter().map(|it| DeclKey::of(snapshot, it.decl)).collect::<Vec<_>>();
                files.fold(0, |sum, own| sum.wrapping_add(digest(&keys(own))))
            }
            Lookup::View(path) => snapshot.file_at(&path).map_or(0, |file| snapshot.view(file.id).digest),
            Lookup::File(path) => snapshot.file_at(&path).map_or(0, |file| {
                let directives = file.directives.iter().map(|&id| file.outline()[id].digest);
                digest(&(file.digest_of(&file.imports), directives.collect::<SmallVec<[_; 8]>>()))
            }),
            Lookup::AmongDirectives(decl) => decl.find(snapshot).map_or(0, |decl| {
                snapshot.file(decl.file).directives.partition_point(|&id| id < decl.id) as u64
            }),
            Lookup::Folder(start) => snapshot.files_starting_with(&start).next().is_some().into(),
            Lookup::Prefix(start) => {
                digest(&snapshot.files_starting_with(&start).map(|it| &it.path).collect::<Vec<_>>())
            }
            Lookup::Listing(folder) => {
                digest(&snapshot.files_in(&folder).iter().map(|it| &it.path).collect::<Vec<_>>())
            }
            Lookup::Suffix(tail) => digest(&snapshot.paths().ending_in(&tail).collect::<Vec<_>>()),
            Lookup::Members(class, sort) => {
                let members =
                    class.find(snapshot).into_iter().flat_map(|class| members(snapshot, class, sort));
                digest(&members.map(|member| snapshot.decl(member).digest).collect::<Vec<_>>())
            }
        }
    }
}

impl<'s> Resolver<'s> {
    /// All that is declared under a name, grouped by file.
    pub fn entries(&self, name: Name) -> &'s [Entry] {
        self.record(|| Lookup::Name(name));
        self.snapshot.entries(name)
    }

    /// The declarations of a name that the scope of `holder` offers.
    pub fn declared_in(&self, holder: DeclRef, name: Name) -> impl Iterator<Item = &'s Entry> + use<'s> {
        let outline = self.file(holder.file).outline();
        let own = in_file(self.entries(name), holder.file).iter();
        own.filter(move |entry| {
            let id = entry.decl.id;
            outline[id].parent == Some(holder.id) || outline[outline.holder(id)].parent == Some(holder.id)
        })
    }

    /// The declarations of a name directly inside `parent`, or at the top of the file, in source order.
    pub fn declared_under(&self, file: FileId, parent: Option<DeclId>, name: Name) -> SmallVec<[DeclRef; 2]> {
        let own = in_file(self.entries(name), file).iter().map(|entry| entry.decl);
        let declared: SmallVec<_> = own.filter(|&decl| self.decl(decl).parent == parent).collect();
        if declared.len() > 1 {
            self.record(|| Lookup::Order(name));
        }
        declared
    }

    /// The declarations directly inside `parent`, or at the top of the file, that bring in a whole module,
    /// in source order.
    pub fn directives_under(&self, file: FileId, parent: Option<DeclId>) -> Vec<DeclRef> {
        self.record(|| Lookup::File(Name::new(&self.file(file).path)));
        let all = self.file(file).directives.iter().map(|&id| DeclRef { file, id });
        all.filter(|&decl| self.decl(decl).parent == parent).collect()
    }

    /// Those of its scope's [`Self::directives_under`] that are written after a declaration.
    pub fn directives_after(&self, decl: DeclRef) -> Vec<DeclRef> {
        let mut directives = self.directives_under(decl.file, self.decl(decl).parent);
        if !directives.is_empty() {
            self.record(|| Lookup::AmongDirectives(DeclKey::of(self.snapshot, decl)));
        }
        directives.retain(|directive| directive.id > decl.id);
        directives
    }

    pub fn members(&self, class: DeclRef, sort: MemberSort) -> impl Iterator<Item = DeclRef> + use<'s> {
        self.record(|| Lookup::Members(DeclKey::of(self.snapshot, class), sort));
        members(self.snapshot, class, sort)
    }

    /// The file at a path. Its imports and settings may then be read without a further lookup.
    pub fn file_at(&self, path: &str) -> Option<&'s File> {
        self.record(|| Lookup::File(Name::new(path)));
        self.snapshot.file_at(path)
    }

    /// Whether the project has any file below a folder.
    pub fn has_folder(&self, path: &str) -> bool {
        let start = format!("{path}/");
        self.record(|| Lookup::Folder(Name::new(&start)));
        self.snapshot.files_starting_with(&start).next().is_some()
    }

    /// The files whose paths start with a text, in order of path.
    pub fn files_starting_with(&self, start: &str) -> Vec<&'s File> {
        self.record(|| Lookup::Prefix(Name::new(start)));
        self.snapshot.files_starting_with(start).collect()
    }

    /// The files directly in a folder, in order of path.
    pub fn files_in(&self, folder: &str) -> Vec<&'s File> {
        self.record(|| Lookup::Listing(Name::new(folder)));
        self.snapshot.files_in(folder)
    }

    /// The files whose paths end in `tail` at the start of a component, in order of path.
    pub fn files_ending_in(&self, tail: &str) -> Vec<&'s File> {
        self.record(|| Lookup::Suffix(Name::new(tail)));
        self.snapshot.paths().ending_in(tail).filter_map(|path| self.snapshot.file_at(path)).collect()
    }

    /// Each value that any manifest gives to a key, with that manifest, in order of path.
    pub fn settings(&self, key: Name) -> Vec<(&'s File, Vec<&'static str>)> {
        let mut decls: Vec<_> =
            self.entries(key).iter().filter(|it| it.kind == Kind::Setting).map(|it| it.decl).collect();
        decls.sort_by_key(|&decl| self.stable_order(decl));
        let values = |decl: DeclRef| {
            let terms = &self.file(decl.file).outline().terms;
            self.decl(decl)
                .params
                .iter()
                .filter_map(|value| Some(terms.last_name(value.ty)?.as_str()))
                .collect()
        };
        decls.into_iter().map(|decl| (self.file(decl.file), values(decl))).collect()
    }

    pub fn view(&self, file: FileId) -> Arc<View> {
        self.views.get_or(file, || {
            self.record(|| Lookup::View(Name::new(&self.file(file).path)));
            self.snapshot.view(file)
        })
    }

    /// Whether a declaration is written after the body being bound, in the same file.
    pub fn follows_body(&self, frame: &Frame, decl: DeclRef) -> bool {
        let Some(body) = frame.body.as_ref().filter(|_| decl.file == frame.file) else { return false };
        self.record(|| Lookup::Later(self.decl(decl).name));
        follows(self.decl(decl), body)
    }

    /// A declaration that a lookup found. Its position must not decide a binding.
    pub fn decl(&self, decl: DeclRef) -> &'s Decl {
        self.snapshot.decl(decl)
    }

    pub fn file(&self, file: FileId) -> &'s File {
        self.snapshot.file(file)
    }

    /// All that is declared directly inside a declaration. It is not recorded, so it must not decide a binding.
    pub fn children(&self, parent: DeclRef) -> impl Iterator<Item = DeclRef> + use<'s> {
        self.file(parent.file).outline().children(parent.id).map(move |(id, _)| DeclRef { id, ..parent })
    }

    pub fn parent(&self, decl: DeclRef) -> Option<DeclRef> {
        self.decl(decl).parent.map(|id| DeclRef { file: decl.file, id })
    }

    fn record(&self, lookup: impl FnOnce() -> Lookup) {
        if let Some(lookups) = &self.lookups {
            lookups.borrow_mut().insert(lookup());
        }
    }
}

fn in_file(entries: &[Entry], file: FileId) -> &[Entry] {
    let from = &entries[entries.partition_point(|entry| entry.decl.file < file)..];
    &from[..from.partition_point(|entry| entry.decl.file == file)]
}

fn follows(decl: &Decl, body: &Body) -> bool {
    body.sites.last().is_some_and(|site| site.position < decl.position)
}

fn members(snapshot: &Snapshot, class: DeclRef, sort: MemberSort) -> impl Iterator<Item = DeclRef> {
    let wanted = move |decl: &Decl| match sort {
        MemberSort::Fields => decl.kind == Kind::Field && !decl.has(Flags::STATIC),
        MemberSort::Flagged(bits) => decl.has(Flags::from_bits_retain(bits)),
    };
    let children = snapshot.file(class.file).outline().children(class.id);
    children.filter(move |(_, decl)| wanted(decl)).map(move |(id, _)| DeclRef { file: class.file, id })
}
