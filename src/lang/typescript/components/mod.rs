//! Vue, Svelte and Astro: files of markup that hold TypeScript.
//!
//! Their code is the script blocks as they are, and a statement for each expression and each component's tag.

mod directives;
mod markup;

use markup::{Flavour, Mapper};

use crate::facts::{Access, Flags, Kind, Name, Site, Term};
use crate::index::DeclRef;
use crate::name;
use crate::paths::file_name;
use crate::resolve::infer::{Infer, Place, Want};
use crate::resolve::{Basis, Binding, Frame};

/// Starts the code of a file whose script has JSX.
pub const JSX_MARK: &str = ";;";
const EXTENSIONS: [&str; 3] = ["vue", "svelte", "astro"];

pub fn vue(text: &str) -> String {
    Mapper::new(Flavour::Vue, text).code()
}

pub fn svelte(text: &str) -> String {
    Mapper::new(Flavour::Svelte, text).code()
}

pub fn astro(text: &str) -> String {
    Mapper::new(Flavour::Astro, text).code()
}

/// The name under which a framework may offer a component with no import: that of its file.
pub fn tag_of(infer: &Infer, decl: DeclRef) -> Option<Name> {
    let file = infer.file(decl.file);
    let stem = file_name(&file.path).split('.').next()?;
    (file.language().regions.is_some() && infer.decl(decl).name == name!("default")).then(|| Name::new(stem))
}

/// A guess at what a framework puts in scope unasked: the members of the component's own options, the project's
/// other components, and its exported functions.
pub fn supplied(infer: &Infer, frame: &Frame, site: &Site) -> Option<Binding> {
    let named = if let Term::Call { callee, .. } = infer.term(frame, site.term) { callee } else { site.term };
    let place = Place { file: frame.file, owner: frame.owner };
    let is_bare = matches!(infer.term(frame, named), Term::Name(_))
        && matches!(site.access, Access::Call | Access::Read);
    if !is_bare || infer.in_lexical_scopes(place, site.name, Want::Value).is_some() {
        return None;
    }
    let namesakes = || infer.named(site.name).map(|it| it.decl).filter(|&it| infer.snapshot().is_listed(it));
    let mut found: Vec<DeclRef> =
        namesakes().filter(|&it| it.file == frame.file && infer.decl(it).parent.is_some()).collect();
    if found.is_empty() {
        let files = EXTENSIONS.iter().flat_map(|it| infer.files_ending_in(&format!("{}.{it}", site.name)));
        found.extend(
            files.flat_map(|file| infer.declared_under(file.id, None, name!("default")).into_iter().take(1)),
        );
    }
    if found.is_empty() && site.access == Access::Call {
        let is_offered = |&it: &DeclRef| {
            let decl = infer.decl(it);
            decl.has(Flags::EXPORTED) && matches!(decl.kind, Kind::Function | Kind::Variable)
        };
        found.extend(namesakes().filter(is_offered));
    }
    let is_common = infer.named(site.name).any(|it| infer.is_prelude(it.decl))
        && found.iter().all(|it| it.file != frame.file);
    (!found.is_empty()).then(|| infer.guess(frame.file, found, is_common, Basis::empty()))
}
