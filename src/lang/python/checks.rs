//! What fails when it runs.

use super::dialect::Python;
use super::extensions;
use super::flags::{RECORD, REQUIRED};
use crate::facts::{Body, Decl, Flags, Kind, Name, Site};
use crate::index::language::conventions::Words;
use crate::index::{DeclRef, File};
use crate::name;
use crate::resolve::infer::{Call, Checks, Infer, Strictness, Target};
use crate::resolve::{Fault, Frame};

impl Checks for Python {
    fn strictness(&self, _: &File) -> Strictness {
        Strictness::AtRunTime
    }

    fn site_fault(&self, infer: &Infer, frame: &Frame, site: &Site) -> Option<Fault> {
        extensions::fault(infer, frame, site).or_else(|| infer.fault_of_site(frame, site))
    }

    /// The other special methods each have another to fall back on.
    fn implied_fault(&self, infer: &Infer, frame: &Frame, site: &Site) -> Option<Fault> {
        let is_needed = Words("__enter__ __exit__ __aenter__ __aexit__ __*item__ __call__").has(&site.name);
        is_needed.then(|| infer.fault_of_site(frame, site))?
    }

    fn catch_all_member(&self) -> Option<Name> {
        Some(name!("__getattr__"))
    }

    fn sets_unknown_members(&self, _: &Decl, is_in_method: bool, _: &Body, site: &Site) -> bool {
        is_in_method && matches!(&*site.name, "setattr" | "__setattr__" | "__dict__")
    }

    fn is_marker_base(&self, name: &str) -> bool {
        matches!(name, "ABC" | "object" | "Enum" | "IntEnum")
    }

    fn takes(&self, infer: &Infer, call: &Call, target: &Target) -> bool {
        let decl = target.member.decl;
        if infer.decl(decl).kind.is_function() {
            return infer.fills_parameters(call, target);
        }
        // With no constructor written, a decorator or a base may make one from the fields.
        infer.has_foreign_base(decl)
            || infer.has_allocator(decl)
            || infer.argument_names(call).all(|name| has_member(infer, decl, name))
                && fills_record(infer, call, decl)
    }

    fn is_private_name(&self, name: &str) -> bool {
        name.starts_with("__")
    }

    /// A decorator may register each of several functions of one name.
    fn must_be_unique(&self, infer: &Infer, decl: DeclRef) -> bool {
        let declared = infer.decl(decl);
        (declared.kind.is_function() || matches!(declared.kind, Kind::Class | Kind::Type))
            && declared.is_definition()
            && infer.file(decl.file).outline().attributes(decl.id).is_empty()
    }
}

/// Whether a constructor that is made from fields gets enough arguments, and not too many.
fn fills_record(infer: &Infer, call: &Call, class: DeclRef) -> bool {
    let lineage = infer.lineage(&infer.own_instance(class));
    let mut members: Vec<&Decl> = Vec::new();
    for holder in lineage.iter().map(|it| it.decl).filter(|&it| !infer.is_prelude(it)) {
        if !infer.decl(holder).has(RECORD) {
            return true;
        }
        members.extend(infer.file(holder.file).outline().children(holder.id).map(|(_, member)| member));
    }
    let names: Vec<Name> = infer.argument_names(call).collect();
    // Another member of the name may be its default.
    let is_alone = |name: Name| members.iter().filter(|it| it.name == name).count() == 1;
    let needed =
        members.iter().filter(|it| it.has(REQUIRED) && !names.contains(&it.name) && is_alone(it.name));
    let fields = members.iter().filter(|it| it.kind == Kind::Field && !it.has(Flags::STATIC));
    (needed.count()..=fields.count()).contains(&(call.arguments.len() - names.len()))
}

fn has_member(infer: &Infer, class: DeclRef, name: Name) -> bool {
    let lineage = infer.lineage(&infer.own_instance(class));
    lineage.iter().any(|it| !infer.declared_under(it.decl.file, Some(it.decl.id), name).is_empty())
}
