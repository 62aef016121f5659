//! What the compiler refuses, and what fails in JavaScript when it runs.

use super::dialect::TypeScript;
use super::flags::REDECLARABLE;
use crate::facts::{Body, Decl, Flags, Kind, Name, Param, Site, Term};
use crate::index::{DeclRef, File};
use crate::name;
use crate::resolve::infer::{Call, Checks, Form, Infer, Strictness, Target, Type};
use crate::resolve::{Certainty, Fault, FaultKind, Frame};

impl Checks for TypeScript {
    fn strictness(&self, file: &File) -> Strictness {
        // A component's scripts may be either.
        let is_loose = file.language().id == super::JAVASCRIPT.id || file.language().regions.is_some();
        if is_loose { Strictness::Loose } else { Strictness::Compiled }
    }

    fn own_fault(&self, infer: &Infer, frame: &Frame, site: &Site) -> Option<Fault> {
        super::options::lacking(infer, frame, site)
    }

    fn closedness_of_records(&self) -> Option<Certainty> {
        Some(Certainty::Sure)
    }

    fn catch_all_member(&self) -> Option<Name> {
        Some(name!("[]"))
    }

    fn sets_unknown_members(&self, class: &Decl, is_in_method: bool, body: &Body, site: &Site) -> bool {
        let ("assign" | "defineProperty" | "defineProperties", Term::Call { args, .. }) =
            (&*site.name, body.terms.get(site.term))
        else {
            return false;
        };
        body.terms.items(args).first().is_some_and(|&first| match body.terms.get(first) {
            Term::This => is_in_method,
            Term::Member { object, name, .. } => {
                name == name!("prototype") && body.terms.last_name(object) == Some(class.name)
            }
            _ => false,
        })
    }

    fn takes(&self, infer: &Infer, call: &Call, target: &Target) -> bool {
        let decl = target.member.decl;
        match call.form {
            Form::Literal => true,
            _ if infer.decl(decl).kind.is_function() => infer.fills_parameters(call, target),
            _ => call.arguments.is_empty() || infer.has_foreign_base(decl),
        }
    }

    /// A parameter whose type may be `void`. Types here do not tell that from `null`.
    fn may_omit(&self, infer: &Infer, target: &Target, param: &Param) -> bool {
        let member = &target.member;
        let outline = infer.file(member.decl.file).outline();
        let head = outline.signature(infer.decl(member.decl));
        let is_alternative = matches!(outline.terms.get(param.ty), Term::Either(..))
            && (head.contains("| void") || head.contains("void |"));
        let ty = infer.declared(member.decl, param.ty);
        is_alternative || infer.substitute(&ty, member.holder.as_ref(), &member.this) == Type::Nothing
    }

    /// An enum is a number or a string, and any type with the right members fits a class.
    fn refuses(&self, infer: &Infer, given: &Type, wanted: &Type) -> bool {
        let is_primitive = |class: &Decl| matches!(&*class.name, "Number" | "String" | "Boolean");
        infer.are_unrelated(given, wanted, |from, to| {
            from.kind == Kind::Class
                && to.kind == Kind::Class
                && (is_primitive(from) || is_primitive(to))
                && to.name != name!("Object")
        })
    }

    fn declaration_fault(&self, infer: &Infer, decl: DeclRef) -> Option<Fault> {
        match infer.decl(decl).kind {
            Kind::Class => unimplemented(infer, decl),
            _ => infer.stale_override(decl),
        }
    }

    fn is_private_name(&self, name: &str) -> bool {
        name.starts_with('#')
    }

    fn must_be_unique(&self, infer: &Infer, decl: DeclRef) -> bool {
        let (declared, is_compiled) = (infer.decl(decl), infer.strictness(decl.file) == Strictness::Compiled);
        match declared.kind {
            Kind::Interface | Kind::Enum | Kind::Test => false,
            Kind::Import => is_compiled && !declared.name.starts_with('"'),
            kind if kind.is_data() => is_compiled && !declared.has(REDECLARABLE),
            // A decorator may register each of several functions of one name.
            _ => {
                declared.is_definition()
                    && (is_compiled || infer.file(decl.file).outline().attributes(decl.id).is_empty())
            }
        }
    }

    fn collide(&self, infer: &Infer, one: DeclRef, other: DeclRef) -> bool {
        infer.share_parent(one, other)
            && infer.are_of_one_sort(one, other)
            && infer.decl(one).has(Flags::STATIC) == infer.decl(other).has(Flags::STATIC)
    }
}

/// A required method that a class lacks.
fn unimplemented(infer: &Infer, class: DeclRef) -> Option<Fault> {
    let lineage: Vec<DeclRef> = infer.lineage(&infer.own_instance(class)).iter().map(|it| it.decl).collect();
    let merged = merged_interfaces(infer, &lineage);
    let is_promise = |member| {
        infer.decl(member).has(Flags::ABSTRACT)
            || infer.parent(member).is_some_and(|parent| infer.decl(parent).kind == Kind::Interface)
    };
    let is_required = |member| {
        let (wanted, mut given) = (infer.decl(member), merged.iter().flat_map(|&it| infer.children(it)));
        wanted.kind == Kind::Method && given.all(|other| infer.decl(other).name != wanted.name)
    };
    let open = infer.unkept_promise(&lineage, is_promise, is_required)?;
    let is_excused = infer.decl(class).has(Flags::ABSTRACT)
        || merged.iter().chain([&class]).any(|&it| infer.has_foreign_base(it))
        || infer.is_excused(class);
    (!is_excused).then(|| Fault::at(FaultKind::Unimplemented, open, Certainty::Sure))
}

/// The interfaces that give their members to the classes of a lineage, with their bases. Each has its
/// class's name, and stands beside it or in another file's augmentation.
fn merged_interfaces(infer: &Infer, lineage: &[DeclRef]) -> Vec<DeclRef> {
    let mut merged = Vec::new();
    for &class in lineage.iter().filter(|&&it| infer.decl(it).kind == Kind::Class && !infer.is_prelude(it)) {
        let merges = |&other: &DeclRef| match other.file == class.file {
            true => infer.parent(other) == infer.parent(class),
            false => infer.parent(other).is_some() && !lineage.contains(&other),
        };
        let namesakes = infer.named(infer.decl(class).name).filter(|entry| entry.kind == Kind::Interface);
        for interface in namesakes.map(|entry| entry.decl).filter(merges) {
            merged.extend(infer.lineage(&infer.own_instance(interface)).iter().map(|it| it.decl));
        }
    }
    merged
}
