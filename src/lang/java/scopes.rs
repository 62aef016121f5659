//! What a file sees: its imports, its package, and the modules that its own needs.

use itertools::Itertools;

use super::manifests;
use crate::facts::modifiers::{ON_DEMAND, PROTECTED};
use crate::facts::{Flags, Name, Term};
use crate::index::{DeclRef, FileId};
use crate::name;
use crate::paths::folder;
use crate::resolve::Memo;
use crate::resolve::infer::nominal::{Sought, Typing, UNSTATED, is_out_of_sight};
use crate::resolve::infer::{Meaning, Module, Place, Type, Want};
use crate::resolve::{Basis, Frame};
use crate::syntax::manifest::settings_in;

pub fn package_key() -> Name {
    name!("java package")
}

fn package_of(typing: &Typing, file: FileId) -> Name {
    let stated = typing.file_at(&typing.file(file).path).and_then(|it| settings_in(it, package_key()).next());
    stated.and_then(|it| it.first().map(|it| Name::new(it))).unwrap_or_default()
}

pub fn in_file(typing: &Typing, place: Place, name: Name, sought: Sought) -> Option<Meaning> {
    let (all, single): (Vec<DeclRef>, Vec<DeclRef>) =
        typing.imports_of(place.file).partition(|&it| typing.decl(it).has(ON_DEMAND));
    let by_name = single.into_iter().filter(|&it| typing.decl(it).name == name).filter_map(|import| {
        let (frame, declared) = (Frame::of_decl(import), typing.decl(import));
        match typing.term(&frame, declared.ty) {
            Term::Member { object, .. } if declared.has(Flags::STATIC) => {
                let class = typing.value(&frame, object);
                let has_another = || !typing.meaning(&frame, declared.ty, Want::Value).members().is_empty();
                Some(typing.member_of(&class, name, sought, place))
                    .filter(|it| !it.members().is_empty() || !has_another())
            }
            _ => (sought.want != Want::Callee).then(|| typing.meaning(&frame, declared.ty, Want::Type)),
        }
    });
    let is_seen = |it: &Meaning| !is_out_of_sight(it);
    let on_demand = || {
        let holders =
            all.iter().map(|&it| typing.value(&Frame::of_decl(it), typing.imported_path(it))).collect_vec();
        let package =
            |it: &Type| if let Type::Module(Module::Spanning(package)) = it { Some(*package) } else { None };
        let packages = holders.iter().filter_map(package).chain([name!("java.lang")]).collect_vec();
        let classes = all.iter().zip(&holders).filter(|it| package(it.1).is_none());
        let members = classes.filter_map(|(&import, class)| {
            let found = typing.member_of(class, name, sought, place);
            let is_type = typing.decl(found.members().first()?.decl).kind.is_type();
            (is_type || typing.decl(import).has(Flags::STATIC)).then_some(found)
        });
        together(typing, members).or_else(|| typing.type_in(&packages, name, sought, place).filter(is_seen))
    };
    together(typing, by_name)
        .map(|it| it.with(Basis::IMPORT))
        .or_else(|| typing.locally(place.file, None, name, sought))
        .or_else(|| typing.type_in(&[package_of(typing, place.file)], name, sought, place).filter(is_seen))
        .or_else(|| on_demand().map(|it| it.with(Basis::IMPORT)))
        .or_else(|| typing.inner_namespace(Name::EMPTY, name, &|_| sought.want != Want::Callee))
}

/// The static members that some imports give a name. Methods of several classes are overloads.
fn together(typing: &Typing, found: impl Iterator<Item = Meaning>) -> Option<Meaning> {
    let mut merged = found.reduce(|first, next| match (first, next) {
        (Meaning::Members(mut members, basis), Meaning::Members(more, why)) => {
            members.extend(
                more.into_iter().filter(|new| members.iter().all(|it| it.decl != new.decl)).collect_vec(),
            );
            Meaning::Members(members, basis | why)
        }
        (first @ Meaning::Members(..), _) | (_, first) => first,
    })?;
    if let Meaning::Members(members, basis) = &mut merged {
        let is_static = |decl| typing.decl(decl).has(Flags::STATIC) || !typing.decl(decl).kind.is_function();
        members.retain(|it| is_static(it.decl));
        basis.remove(Basis::QUALIFIED_NAME);
        if members.is_empty() {
            return None;
        }
    }
    Some(merged)
}

pub fn imports_unknown_members(typing: &Typing, place: Place) -> bool {
    let mut stars =
        typing.imports_of(place.file).filter(|&it| typing.decl(it).flags.contains(ON_DEMAND | Flags::STATIC));
    stars.any(|it| typing.is_open(&typing.value(&Frame::of_decl(it), typing.imported_path(it))))
}

/// The folder of a file's source set, as `app/src/main`, and the name of that set.
fn source_set(path: &str) -> (&str, &str) {
    let start = if path.starts_with("src/") { Some(0) } else { path.find("/src/").map(|at| at + 1) };
    let set = start.and_then(|at| Some((at + "src/".len(), path[at + "src/".len()..].split_once('/')?.0)));
    set.map_or((folder(path), ""), |(at, set)| (&path[..at + set.len()], set))
}

/// Where a file lies in the build.
#[derive(Clone, Copy)]
struct Location {
    root: Name,
    above_root: Name,
    set: Name,
    unit: Option<Name>,
}

fn location_of(typing: &Typing, file: FileId) -> Location {
    typing.memos::<Memo<FileId, Location>>().get_or(file, || {
        let path = &typing.file(file).path;
        let (root, set) = source_set(path);
        let [root, above_root, set] = [root, folder(root), set].map(Name::new);
        Location { root, above_root, set, unit: typing.units(manifests::keys()).of(path) }
    })
}

/// A class that no manifest puts on the path is still meant if it is the only one of its full name.
pub fn distance(typing: &Typing, from: FileId, to: FileId) -> Option<u32> {
    let [own, theirs] = [from, to].map(|it| location_of(typing, it));
    if own.root == theirs.root {
        return Some(0);
    }
    if own.set == name!("main") && theirs.set == name!("test") {
        return None;
    }
    let steps = match own.unit.zip(theirs.unit) {
        Some((own, theirs)) => typing.units(manifests::keys()).steps(own, theirs),
        None => (own.above_root == theirs.above_root).then_some(0),
    };
    Some(2 * steps.unwrap_or(UNSTATED) + if theirs.set == name!("main") { 1 } else { 2 })
}

pub fn can_reach(typing: &Typing, from: Place, decl: DeclRef) -> bool {
    let declared = typing.decl(decl);
    from.file == decl.file
        || !declared.has(Flags::PRIVATE)
            && (package_of(typing, from.file) == package_of(typing, decl.file)
                || declared.has(PROTECTED) && typing.is_in_heir(from, decl))
}
