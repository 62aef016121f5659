//! What a file sees: its namespaces, its usings, and the projects that its own refers to.

use std::rc::Rc;

use itertools::Itertools;

use super::manifests::{self, IMPLICIT_USINGS, compile_key, using_key};
use crate::facts::modifiers::{EXTENSION, ON_DEMAND, PROTECTED};
use crate::facts::{Flags, Kind, Name, Term};
use crate::index::{DeclRef, FileId};
use crate::paths::folder;
use crate::resolve::infer::nominal::{Sought, Typing, UNSTATED, is_out_of_sight};
use crate::resolve::infer::{Meaning, Module, Place, Type, Want};
use crate::resolve::{Basis, CyclicMemo, Frame, Memo};
use crate::syntax::manifest::{below, fits_glob};

/// A namespace around a place, with the usings that are written for it.
#[derive(Clone, Default)]
struct Level {
    namespace: Name,
    aliases: Vec<(Name, Alias)>,
    namespaces: Vec<Name>,
    classes: Vec<Type>,
}

#[derive(Clone)]
enum Alias {
    Written(DeclRef),
    /// A project file gives the path.
    Set(&'static str),
}

#[derive(Default)]
struct Memos {
    /// By file and innermost namespace, and whether that one's own usings are left out.
    levels: CyclicMemo<(FileId, Option<DeclRef>, bool), Rc<[Level]>>,
    globals: CyclicMemo<Option<Name>, Level>,
    distances: Memo<(FileId, FileId), Option<u32>>,
    /// The folder of a manifest, and a pattern from there.
    compiled: Memo<FileId, Vec<Name>>,
}

/// Innermost first.
fn levels(typing: &Typing, place: Place) -> Rc<[Level]> {
    let block = typing.around(place).find(|&it| typing.decl(it).kind == Kind::Namespace);
    // A using is not read through those beside it.
    let is_using = place.owner.is_some_and(|it| typing.decl(it).kind == Kind::Import);
    typing.fuel.remember(&typing.memos::<Memos>().levels, (place.file, block, is_using), || {
        let written = typing.imports_of(place.file).filter(|&it| typing.parent(it) == block && !is_using);
        let mut own =
            if block.is_none() && !is_using { globals(typing, place.file) } else { Level::default() };
        written.filter(|&it| !typing.decl(it).has(Flags::GLOBAL)).for_each(|it| own.add_written(typing, it));
        // A file that is not read may turn the implicit usings on, and without them their names would be errors.
        let implied =
            || Level { namespaces: IMPLICIT_USINGS.iter().map(Name::new).collect(), ..Level::default() };
        let Some(block) = block else { return Rc::from([own, implied()]) };
        let (declared, outer) =
            (typing.decl(block), levels(typing, Place { file: place.file, owner: typing.parent(block) }));
        own.namespace = Name::new([&*declared.scope, &*declared.name].join(".").trim_start_matches('.'));
        let between = std::iter::successors(Some(declared.scope.as_str()), |it| Some(it.rsplit_once('.')?.0));
        let between = between.take_while(|it| it.len() > outer.first().map_or(0, |it| it.namespace.len()));
        let between = between.map(|it| Level { namespace: Name::new(it), ..Level::default() });
        [own].into_iter().chain(between).chain(outer.iter().cloned()).collect()
    })
}

/// The usings that a file has from its project.
fn globals(typing: &Typing, file: FileId) -> Level {
    let (units, path) = (typing.units(manifests::keys()), &typing.file(file).path);
    let unit = units.of(path).or_else(|| compiling(typing, file).first().copied());
    typing.fuel.remember(&typing.memos::<Memos>().globals, unit, || {
        let mut level = Level::default();
        for (from, values) in typing.settings(using_key()) {
            let is_above = || {
                !from.path.ends_with(".csproj")
                    && unit.is_some_and(|it| below(folder(&from.path), &it).is_some())
            };
            let is_own =
                units.of(&from.path) == unit || compiling(typing, from.id).iter().any(|&it| Some(it) == unit);
            let place = Place { file: from.id, owner: None };
            match values[..] {
                [] if is_own => {
                    let all = typing.imports_of(from.id).filter(|&it| typing.decl(it).has(Flags::GLOBAL));
                    all.for_each(|it| level.add_written(typing, it));
                }
                _ if values.is_empty() || !is_own && !is_above() => {}
                [path, "=", alias] => level.aliases.push((Name::new(alias), Alias::Set(path))),
                _ => level.add(typing.as_container(&typing.at_dotted(values[0], place)), values.len() > 1),
            }
        }
        level
    })
}

impl Level {
    fn add_written(&mut self, typing: &Typing, using: DeclRef) {
        let declared = typing.decl(using);
        match declared.has(ON_DEMAND) {
            true => self.add(
                typing.container(&Frame::of_decl(using), typing.imported_path(using)),
                declared.has(Flags::STATIC),
            ),
            false => self.aliases.push((declared.name, Alias::Written(using))),
        }
    }

    fn add(&mut self, container: Type, is_static: bool) {
        match container {
            Type::Module(Module::Spanning(namespace)) => self.namespaces.push(namespace),
            class if is_static => self.classes.push(class),
            _ => {}
        }
    }

    fn aliased(&self, typing: &Typing, place: Place, name: Name, sought: Sought) -> Option<Meaning> {
        let named = self
            .aliases
            .iter()
            .filter(|it| it.0 == name && sought.want != Want::Callee && sought.arity.unwrap_or(0) == 0);
        let is_left_out = |it: &&(Name, Alias)| matches!(it.1, Alias::Written(using) if !super::directives::is_built(&typing.decl(using).condition, ""));
        Some(match named.min_by_key(is_left_out)?.1 {
            Alias::Set(path) => typing.at_dotted(path, place),
            Alias::Written(using) => {
                let (frame, ty) = (Frame::of_decl(using), typing.decl(using).ty);
                match typing.term(&frame, ty) {
                    Term::Name(_) | Term::Member { .. } => typing.meaning(&frame, ty, Want::Type),
                    _ => Meaning::Type(typing.type_of(&frame, ty)),
                }
            }
        })
    }

    /// The methods of several classes are overloads.
    fn in_classes(&self, typing: &Typing, place: Place, name: Name, sought: Sought) -> Option<Meaning> {
        let found =
            self.classes.iter().flat_map(|it| typing.member_of(it, name, sought, place).members().to_vec());
        let is_offered = |decl| {
            typing.decl(decl).has(Flags::STATIC)
                || typing.decl(decl).kind.is_type()
                || typing.is_prelude(decl)
        };
        Meaning::of(
            found
                .filter(|it| is_offered(it.decl) && typing.can_reach(place, it.decl))
                .unique_by(|it| it.decl),
        )
    }
}

pub fn in_file(typing: &Typing, place: Place, name: Name, sought: Sought) -> Option<Meaning> {
    let mut unseen = None;
    let mut seen = |found: Option<Meaning>| match found {
        Some(found) if is_out_of_sight(&found) => {
            unseen.get_or_insert(found);
            None
        }
        found => found,
    };
    let found = typing.locally(place.file, None, name, sought).or_else(|| {
        levels(typing, place).iter().find_map(|level| {
            seen(typing.in_namespace(level.namespace, name, sought, place)).or_else(|| {
                let imported = level
                    .aliased(typing, place, name, sought)
                    .or_else(|| seen(typing.type_in(&level.namespaces, name, sought, place)))
                    .or_else(|| level.in_classes(typing, place, name, sought));
                Some(imported?.with(Basis::USING_NAMESPACE))
            })
        })
    });
    found.or(unseen).or_else(|| typing.inner_namespace(Name::EMPTY, name, &|_| sought.want != Want::Callee))
}

pub fn imports_unknown_members(typing: &Typing, place: Place) -> bool {
    levels(typing, place)
        .iter()
        .flat_map(|it| &it.classes)
        .any(|it| typing.is_open(it) || typing.is_library(it))
}

/// Those of a project that is not referred to come last.
pub fn extensions(typing: &Typing, place: Place, name: Name) -> Vec<Vec<DeclRef>> {
    let all = typing
        .named(name)
        .filter(|it| matches!(it.kind, Kind::Method | Kind::Field) && typing.decl(it.decl).has(EXTENSION));
    let all = all.map(|it| it.decl).collect_vec();
    if all.is_empty() {
        return Vec::new();
    }
    let levels = levels(typing, place);
    let rank = |method: DeclRef| {
        let class = typing.whole(typing.parent(method)?);
        let is_class =
            |it: &Type| matches!(it, Type::Class(of) if of.instance().is_some_and(|it| it.decl == class));
        let namespace = typing.decl(class).scope;
        let scope = levels.iter().flat_map(|it| {
            [it.namespace == namespace, it.namespaces.contains(&namespace) || it.classes.iter().any(is_class)]
        });
        Some((typing.distance(place.file, method.file).is_none(), scope.into_iter().position(|it| it)?))
    };
    let ranked = all
        .into_iter()
        .filter_map(|it| Some((rank(it)?, it)))
        .sorted_by_key(|it| (it.0, typing.stable_order(it.1)));
    ranked
        .collect_vec()
        .chunk_by(|one, other| one.0 == other.0)
        .map(|group| group.iter().map(|it| it.1).collect())
        .collect()
}

/// The folders of the manifests that name a file to be compiled, though it is not below them.
fn compiling(typing: &Typing, file: FileId) -> Vec<Name> {
    let path = &typing.file(file).path;
    let fits = |home: &str, pattern: &str| match pattern.rsplit_once(')') {
        // A property stands for some folder.
        Some((_, tail)) => fits_glob("", &format!("**/{}", tail.trim_start_matches(['/', '.'])), path),
        None => fits_glob(home, pattern, path),
    };
    typing.memos::<Memos>().compiled.get_or(file, || {
        let stated =
            typing.settings(compile_key()).into_iter().map(|(it, values)| (folder(&it.path), values));
        stated
            .filter(|(home, values)| values.first().is_some_and(|it| fits(home, it)))
            .map(|it| Name::new(it.0))
            .collect()
    })
}

pub fn distance(typing: &Typing, from: FileId, to: FileId) -> Option<u32> {
    let files = [from, to];
    let [own, theirs] = files.map(|it| &*typing.file(it).path);
    if folder(own) == folder(theirs) {
        return Some(0);
    }
    typing.memos::<Memos>().distances.get_or((from, to), || {
        let units = typing.units(manifests::keys());
        let (from, to) = match (units.of(own), units.of(theirs)) {
            (from, to) if from == to => return Some(0),
            both => both,
        };
        let steps = |from: Name, to: Name| {
            units
                .steps(from, to)
                .or_else(|| below(&to, &from).filter(|_| units.of(&format!("{to}/_")) != Some(to)).map(|_| 0))
        };
        let stated = from.zip(to).and_then(|(from, to)| units.steps(from, to));
        let linked = || {
            let targets = to.into_iter().chain(compiling(typing, files[1])).collect_vec();
            from.into_iter()
                .chain(compiling(typing, files[0]))
                .cartesian_product(targets)
                .filter_map(|(from, to)| steps(from, to))
                .min()
        };
        stated.or_else(linked).or((from.is_none() || to.is_none()).then_some(UNSTATED))
    })
}

pub fn can_reach(typing: &Typing, from: Place, decl: DeclRef) -> bool {
    match typing.parent(decl).filter(|&it| typing.decl(it).kind.is_type()) {
        Some(_) if typing.decl(decl).has(PROTECTED) => typing.is_in_heir(from, decl),
        Some(class) => typing.classes_around(from).contains(&typing.whole(class)),
        None => from.file == decl.file,
    }
}
