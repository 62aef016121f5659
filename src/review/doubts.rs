//! Whether a name that is gone from the project may now come from somewhere that cgd cannot see.

use super::delta::{Declared, Delta};
use super::findings::Spot;
use super::signature::is_resignatured;
use super::trial::Earlier;
use crate::facts::{Access, Body, Flags, Kind, Name, Site, Term, UnaryOp};
use crate::index::language::Language;
use crate::index::{DeclRef, Entry, File};
use crate::paths::folder;
use crate::resolve::{Certainty, Fault, FaultKind};

const VENDOR_FOLDERS: &[&str] =
    &["3rdparty", "deps", "third-party", "third_party", "thirdparty", "vendor", "vendored"];

/// Whether a path leads through a folder of other projects' code. An installed copy may replace such a file.
pub fn is_vendored(path: &str) -> bool {
    path.split(['/', '.', '"', '\'', '<', ' ']).any(|word| VENDOR_FOLDERS.contains(&word))
}

/// `target` is what the name meant in the tree `sound`.
pub fn may_be_supplied(sound: &Earlier, spot: &Spot, fault: Fault, target: DeclRef) -> bool {
    if !matches!(fault.kind, FaultKind::Missing | FaultKind::Undefined) {
        return false;
    }
    let (delta, symbol) = (sound.delta, sound.resolver.symbol(target));
    let declarations = || symbol.declarations.iter().map(|&decl| Declared::at(delta.before, decl));
    let homes = || declarations().filter_map(|old| Some((old.file, delta.after.file_at(&old.file.path)?)));
    if homes().any(|(old, new)| new.outline().gaps.len() > old.outline().gaps.len()) {
        return true;
    }
    if declarations().all(|old| is_vendored(folder(&old.file.path))) && homes().next().is_none() {
        return true;
    }
    // What a project declares in the standard library's namespace stands in for a newer library's own.
    let root = symbol.container.split(['.', ':']).next().and_then(Name::existing).unwrap_or_default();
    let is_standard = |it: &Entry| it.kind == Kind::Namespace && delta.before.file(it.decl.file).is_prelude;
    if delta.before.entries(root).iter().any(|it| it.scope.is_empty() && is_standard(it)) {
        return true;
    }
    if declarations().any(|old| delta.is_renamed(old.at)) {
        return false;
    }
    if homes().any(|(old, new)| generators(new) > generators(old)) {
        return true;
    }
    if fault.certainty == Certainty::Sure {
        return false;
    }
    if delta.before.decl(target).kind == Kind::Macro && has_foreign_macros(delta, &spot.path) {
        return true;
    }
    let holder = declarations()
        .find_map(|old| old.parent().filter(|it| it.decl.kind.is_type() || it.decl.kind == Kind::Impl));
    match holder {
        // A library's base or a derive may have what the member only replaced.
        Some(holder) => {
            let replaced = declarations().any(|old| old.decl.has(Flags::OVERRIDE))
                && sound.resolver.overridden(&symbol).is_empty();
            // No variant is inherited.
            let is_rebased = symbol.kind != Kind::EnumMember
                && delta
                    .fate(holder.at)
                    .is_some_and(|new| is_resignatured(holder, Declared::at(delta.after, new)));
            let is_extended = homes().any(|(_, new)| gained_foreign_trait(delta, new));
            replaced || is_rebased || is_extended || sound.resolver.is_called_implicitly(&symbol)
        }
        // What only some builds declare is often a stand-in for the platform's own.
        None => {
            let is_stand_in = symbol.container.is_empty()
                && declarations().all(|old| old.decl.condition.contains("defined"));
            let user = delta.after.file_at(&spot.path);
            is_stand_in
                || homes()
                    .map(|(_, new)| new)
                    .chain(user)
                    .any(|file| gained_library(delta, file, symbol.container.is_empty()))
        }
    }
}

/// Whether stubs alone declare a symbol, so that the code which runs is out of sight.
pub fn is_only_described(sound: &Earlier, target: DeclRef) -> bool {
    let snapshot = sound.delta.before;
    let is_lone_stub = |file: &File| {
        let Some((stem, extension)) = file.path.rsplit_once('.') else { return false };
        let Language { extensions, conventions, .. } = file.language();
        let mut others = extensions.iter().filter(|&&other| other != extension);
        conventions.stub_extensions.has(extension)
            && others.all(|other| snapshot.file_at(&format!("{stem}.{other}")).is_none())
    };
    sound.resolver.symbol(target).declarations.iter().all(|decl| is_lone_stub(snapshot.file(decl.file)))
}

/// Whether a file beside or above a path takes in all the macros of a library.
fn has_foreign_macros(delta: &Delta, path: &str) -> bool {
    let takes_them = |file: &File| {
        file.imports
            .iter()
            .map(|&id| &file.outline()[id])
            .any(|import| import.has(Flags::BRINGS_MACROS) && file.links(delta.after, import).is_empty())
    };
    delta.after.files().any(|file| path.starts_with(folder(&file.path)) && takes_them(file))
}

/// Whether a file newly implements a trait whose provided methods are not known.
fn gained_foreign_trait(delta: &Delta, file: &File) -> bool {
    let terms = &file.outline().terms;
    let is_unknown = |name: Name| delta.after.entries(name).iter().all(|entry| entry.kind != Kind::Trait);
    // What a new type derives mends no other.
    let is_gained = |it: &Declared| {
        let is_of_new_type =
            it.parent().is_some_and(|of| of.decl.kind.is_type() && delta.origin(of.at).is_none());
        it.decl.kind == Kind::Impl && delta.origin(it.at).is_none() && !is_of_new_type
    };
    Declared::all_in(file).filter(is_gained).any(|it| {
        terms.items(it.decl.bases).iter().any(|&base| terms.last_name(base).is_some_and(is_unknown))
    })
}

/// How many macros a file uses where they may declare something.
fn generators(file: &File) -> usize {
    let is_macro = |body: &Body, site: &Site| match body.terms.get(site.term) {
        Term::Call { callee, .. } if site.access == Access::Call => {
            matches!(body.terms.get(callee), Term::Unary { op: UnaryOp::Macro, .. })
                || !site.name.contains(char::is_lowercase)
        }
        _ => false,
    };
    let may_declare = |body: &Body| {
        let kind = body.owner.map(|owner| file.outline()[owner].kind);
        kind.is_none_or(|kind| !kind.is_function() && !kind.is_data() && kind != Kind::Macro)
    };
    let bodies = file.facts.bodies();
    let uses = |body: &Body| body.spelled_sites().filter(|site| is_macro(body, site)).count();
    bodies.iter().filter(|body| may_declare(body)).map(|body| uses(body)).sum()
}

/// Whether a file newly takes in all the names of something outside the project.
fn gained_library(delta: &Delta, file: &File, is_global: bool) -> bool {
    let is_outside = |it: Declared| file.links(delta.after, it.decl).is_empty();
    let brings_all = |it: Declared| match it.decl.kind {
        // A header with no extension is the standard library's, whose names are in a scope of their own.
        Kind::Import if !it.decl.ty.is_known() => is_global && it.decl.name.contains('.') && is_outside(it),
        Kind::Using if it.decl.name.is_empty() => {
            let source = file.outline().terms.last_name(it.decl.ty);
            let is_own = |name| {
                delta.after.entries(name).iter().any(|entry| !delta.after.file(entry.decl.file).is_prelude)
            };
            match source {
                Some(name) => !is_own(name),
                None => {
                    file.imports
                        .iter()
                        .map(|&id| &file.outline()[id])
                        .any(|import| import.ty == it.decl.ty && file.links(delta.after, import).is_empty())
                        && it.decl.parent.is_none()
                }
            }
        }
        _ => false,
    };
    let is_new =
        |it: &Declared| delta.origin(it.at).is_none_or(|old| delta.before.file(old.file).path != file.path);
    delta.differs(file.id)
        && delta.file_origin(file).is_some()
        && Declared::all_in(file).filter(is_new).any(brings_all)
}

/// Whether a file imports all the names of a package or a class that the project does not have.
pub fn takes_all_of_library(delta: &Delta, file: &File) -> bool {
    let mut imports = file.imports.iter().map(|&id| &file.outline()[id]);
    imports.any(|it| it.name.ends_with('*') && file.links(delta.after, it).is_empty())
}
