//! Calls into a module that the project builds from Rust or C++.

use crate::facts::{Access, Kind, Name, Site, Term, TermId};
use crate::index::DeclRef;
use crate::resolve::infer::Infer;
use crate::resolve::offers::{FOREIGN, FOREIGN_CONSTRUCTOR, FOREIGN_MODULE};
use crate::resolve::{Basis, Binding, Certainty, Class, Fault, Frame};

/// How many imports, variables and calls are followed back to a module.
const MAX_LINKS: usize = 32;

/// What a name is a member of.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Module,
    Class(Name),
}

/// The binding to the function that runs. `own` is that of Python's rules, which may have found a stub.
pub fn native(infer: &Infer, frame: &Frame, site: &Site, own: &Binding) -> Option<Binding> {
    if !infer.has_foreign_modules() || !matches!(site.access, Access::Call | Access::Read | Access::Write) {
        return None;
    }
    let stub = own.target.filter(|&it| is_stub(infer, it));
    if own.class == Class::Precise && stub.is_none() {
        return None;
    }
    let holder = holder_of(infer, frame, site, stub);
    let targets = match holder {
        Some(holder) => offered(infer, holder, site.name, site.access),
        None if own.class == Class::Unresolved && site.access == Access::Call => {
            let methods = infer
                .offers(FOREIGN, &site.name)
                .into_iter()
                .filter(|&it| infer.class_of_offer(it).is_some());
            let guess = infer.guess(
                frame.file,
                methods.filter_map(|it| infer.offered_by(it)).collect(),
                infer.is_common(site.name),
                Basis::FOREIGN_FUNCTION,
            );
            return guess.target.is_some().then_some(guess);
        }
        None => return None,
    };
    let (&target, rivals) = targets.split_first()?;
    let guess = if rivals.is_empty() {
        own.basis.intersection(Basis::NAME_ONLY | Basis::GUESSED_RECEIVER)
    } else {
        Basis::GUESSED_OVERLOAD
    };
    Some(Binding {
        rivals: rivals.to_vec(),
        ambiguous: !rivals.is_empty(),
        through: stub,
        ..Binding::to(target, Basis::FOREIGN_FUNCTION | guess)
    })
}

/// A macro or a base may offer more than is seen, so it is never sure.
pub fn fault(infer: &Infer, frame: &Frame, site: &Site) -> Option<Fault> {
    let own =
        (infer.has_foreign_modules() && site.access == Access::Call).then(|| infer.bind_site(frame, site))?;
    let stub = own.target.filter(|&it| is_stub(infer, it));
    let holder =
        holder_of(infer, frame, site, stub).filter(|_| own.class != Class::Precise || stub.is_some())?;
    offered(infer, holder, site.name, site.access).is_empty().then(|| Fault::missing(Certainty::Doubtful))
}

fn offered(infer: &Infer, holder: Holder, name: Name, access: Access) -> Vec<DeclRef> {
    let of_class = |key: &str, class: Option<Name>| {
        let offers =
            infer.offers(FOREIGN, key).into_iter().filter(move |&it| infer.class_of_offer(it) == class);
        offers.filter_map(|it| infer.offered_by(it)).collect::<Vec<_>>()
    };
    match holder {
        Holder::Class(class) => of_class(&name, Some(class)),
        Holder::Module if access == Access::Call => {
            [of_class(&name, None), of_class(FOREIGN_CONSTRUCTOR, Some(name))].concat()
        }
        Holder::Module => of_class(&name, None),
    }
}

fn is_stub(infer: &Infer, decl: DeclRef) -> bool {
    infer.file(decl.file).path.ends_with(".pyi")
}

fn holder_of(infer: &Infer, frame: &Frame, site: &Site, stub: Option<DeclRef>) -> Option<Holder> {
    let Some(stub) = stub else {
        let named = infer.call_at(frame, site.term).map_or(site.term, |call| call.callee);
        return holder_of_path(infer, frame, named, 0);
    };
    let path = &infer.file(stub.file).path;
    let module = path.trim_end_matches(".pyi").trim_end_matches("/__init__").rsplit('/').next()?;
    // A constructor is called by the name of its class.
    let class = infer.parent(stub).filter(|_| infer.decl(stub).name == site.name);
    is_native(infer, module).then(|| class.map_or(Holder::Module, |it| Holder::Class(infer.decl(it).name)))
}

/// What the last name of a path is a member of, if the path starts at a native module.
fn holder_of_path(infer: &Infer, frame: &Frame, path: TermId, depth: usize) -> Option<Holder> {
    match infer.term(frame, path) {
        _ if depth > MAX_LINKS => None,
        Term::Member { object: outer, .. } | Term::Scoped { scope: outer, .. } => {
            stands_for(infer, frame, outer, depth + 1)
        }
        Term::Name(name) => {
            let import = import_of(infer, frame, name)?;
            holder_of_path(infer, &Frame::of_decl(import), infer.decl(import).ty, depth + 1)
        }
        _ => None,
    }
}

/// The native module or class that a value is, or is an instance of.
fn stands_for(infer: &Infer, frame: &Frame, value: TermId, depth: usize) -> Option<Holder> {
    match infer.term(frame, value) {
        _ if depth > MAX_LINKS => None,
        Term::Module(specifier) => {
            specifier.split('.').any(|part| is_native(infer, part)).then_some(Holder::Module)
        }
        Term::Local(id) => {
            let local = frame.body.as_ref()?.local(id)?;
            stands_for(infer, frame, if local.ty.is_known() { local.ty } else { local.value }, depth + 1)
        }
        Term::Call { callee, .. } => {
            stands_for(infer, frame, callee, depth + 1).filter(|it| *it != Holder::Module)
        }
        Term::Name(name) => {
            let import = import_of(infer, frame, name)?;
            stands_for(infer, &Frame::of_decl(import), infer.decl(import).ty, depth + 1)
        }
        Term::Member { name, .. } | Term::Scoped { name, .. } if is_native(infer, &name) => {
            Some(Holder::Module)
        }
        Term::Member { name, .. } | Term::Scoped { name, .. } if name.starts_with(char::is_uppercase) => {
            holder_of_path(infer, frame, value, depth + 1).map(|_| Holder::Class(name))
        }
        _ => None,
    }
}

fn import_of(infer: &Infer, frame: &Frame, name: Name) -> Option<DeclRef> {
    let scopes = frame.owner.map(|owner| owner.id).into_iter().map(Some).chain([None]);
    let mut declared = scopes.flat_map(|scope| infer.declared_under(frame.file, scope, name));
    declared.find(|&it| infer.decl(it).kind == Kind::Import && Some(it) != frame.owner)
}

/// A package usually passes on what the module inside it, of the same name but for underscores, offers.
fn is_native(infer: &Infer, module: &str) -> bool {
    infer.offers(FOREIGN_MODULE, "").into_iter().any(|it| {
        infer
            .class_of_offer(it)
            .is_some_and(|name| name.trim_start_matches('_') == module.trim_start_matches('_'))
    })
}
