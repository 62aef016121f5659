//! What the compiler refuses.

use std::rc::Rc;

use super::builds::{self, Build};
use super::dialect::Go;
use super::typing::Typing;
use crate::facts::{Body, DeclId, Kind, Name, Site, Term, TermId};
use crate::index::{DeclRef, FileId};
use crate::paths::folder;
use crate::resolve::infer::{Call, Checks, Fit, Form, Infer, Instance, Meaning, Member, Target, Type, Want};
use crate::resolve::{Certainty, Fault, FaultKind, Frame, MemberSort, Memo};

/// How many locals a value is followed through, to the place that wants a type of it.
const MAX_STEPS_BACK: usize = 4;

type Demands = Rc<[(TermId, Demand)]>;

#[derive(Default)]
struct Memos {
    demands: Memo<(FileId, Option<DeclId>), Demands>,
}

/// What its place asks of a value.
#[derive(Clone, Copy)]
enum Demand {
    /// To have a value at this index, for one of several variables.
    Value(u32),
    /// To be assignable to a type.
    Type(TermId),
    /// To be assignable to a parameter.
    Argument { call: TermId, index: usize },
}

impl Checks for Go {
    fn own_fault(&self, infer: &Infer, frame: &Frame, site: &Site) -> Option<Fault> {
        let (call, body) = (infer.call_at(frame, site.term), frame.body.as_ref()?);
        let meaning = match &call {
            Some(call) => infer.callee_meaning(call),
            None => infer.meaning(frame, site.term, Want::Value),
        };
        let named = meaning.members().first().map(|it| it.decl).filter(|&it| !infer.is_prelude(it))?;
        let all = infer.memos::<Memos>().demands.get_or((frame.file, body.owner), || demands(body));
        let own = &all[all.partition_point(|it| it.0 < site.term)..];
        let own = own.iter().take_while(|it| it.0 == site.term).map(|it| it.1);
        let given = infer.value(frame, site.term);
        let is_function = infer.decl(named).kind.is_function();
        let fault = match call {
            Some(_) if is_function => result_misfit(infer, frame, named, &given, own.clone()),
            None if !is_function || meaning.members()[0].through_type => return None,
            _ => None,
        };
        let unmet = |demand| {
            let wanted = match demand {
                Demand::Type(ty) => infer.type_of(frame, ty),
                Demand::Argument { call, index } => infer.expected_argument(frame, call, index),
                Demand::Value(_) => return None,
            };
            if call.is_none() {
                return is_other_function(infer, &given, &wanted)
                    .then(|| Fault::at(FaultKind::Types, named, Certainty::Sure));
            }
            let method = Typing(infer).unmet_requirement(&given, &wanted, frame.file)?;
            // A library's requirement is shown by the type that lacks it.
            let at = if infer.is_prelude(method) { given.instance()?.decl } else { method };
            let kind = if infer.is_prelude(method) { FaultKind::Types } else { FaultKind::Unimplemented };
            (!infer.is_prelude(at)).then(|| Fault::at(kind, at, Certainty::Sure))
        };
        let fault = fault.or_else(|| own.into_iter().find_map(unmet))?;
        Some(fault.doubtful_if(matches!(meaning, Meaning::Members(_, basis) if basis.is_guess())))
    }

    fn closedness(&self, infer: &Infer, class: &Rc<Instance>, name: Name) -> Option<Certainty> {
        let found = Typing(infer).select(&Type::Named(class.clone()), name, class.decl.file);
        let may_have = found.passes_library && super::packages::is_exported(&name);
        (!infer.is_prelude(class.decl) && !found.passes_unknown).then(|| Certainty::sure_if(!may_have))
    }

    fn takes(&self, infer: &Infer, call: &Call, target: &Target) -> bool {
        let decl = target.member.decl;
        match (call.form, call.arguments) {
            (Form::Literal, values) => {
                values.is_empty()
                    || infer.decl(decl).kind != Kind::Struct
                    || infer.argument_names(call).next().is_some()
                    || infer.members(decl, MemberSort::Fields).count() == values.len()
            }
            _ if infer.decl(decl).kind.is_type() => true,
            // One call may supply all the arguments.
            (_, &[only])
                if matches!(infer.term(call.frame, only), Term::Call { .. })
                    && !infer.decl(decl).params.is_empty()
                    && !matches!(infer.value(call.frame, only), Type::Named(_) | Type::Function(_)) =>
            {
                true
            }
            _ => infer.fills_parameters(call, target),
        }
    }

    fn refuses(&self, infer: &Infer, given: &Type, wanted: &Type) -> bool {
        let typing = Typing(infer);
        let (Some(from), Some(to)) = (given.instance(), wanted.instance()) else { return false };
        if typing.is_interface(wanted) {
            return typing.unmet_requirement(given, wanted, from.decl.file).is_some();
        }
        let [source, goal] = [given, wanted].map(|it| typing.underlying(it));
        if typing.is_untyped(given) {
            return goal.instance().is_some()
                && typing.built_in(&goal).map(sort) != typing.built_in(&source).map(sort);
        }
        // A type with no name is assignable to one that is made of it, and the reverse.
        let is_unnamed = |it: &Instance| infer.decl(it.decl).name.starts_with(['_', '{']);
        match is_unnamed(from) || is_unnamed(to) {
            true => {
                typing.sameness(&source, &goal) == Fit::No
                    && typing.built_in(&source).is_none_or(|it| it != "__array")
            }
            false => typing.sameness(given, wanted) == Fit::No,
        }
    }

    fn declaration_fault(&self, _: &Infer, _: DeclRef) -> Option<Fault> {
        None
    }

    fn must_be_unique(&self, infer: &Infer, decl: DeclRef) -> bool {
        let declared = infer.decl(decl);
        !(declared.kind == Kind::Function && &*declared.name == "init" || declared.name.starts_with('"'))
    }

    fn collide(&self, infer: &Infer, one: DeclRef, other: DeclRef) -> bool {
        let (this, that) = (infer.decl(one), infer.decl(other));
        let [own, theirs] = [one, other].map(|it| &*infer.file(it.file).path);
        if this.kind == Kind::Import || that.kind == Kind::Import {
            // A library's package may have another name than its path suggests.
            return own == theirs && this.kind == that.kind && this.ty == that.ty;
        }
        let are_built_together = |one: FileId, other: FileId| {
            Build::of(infer, one).has(infer, other)
                && !builds::stands_alone(infer, one)
                && !builds::stands_alone(infer, other)
        };
        this.scope == that.scope
            && folder(own) == folder(theirs)
            && (this.parent.is_none() || that.parent.is_none() || infer.share_parent(one, other))
            && (own == theirs
                || are_built_together(one.file, other.file)
                || are_built_together(other.file, one.file))
    }
}

/// Whether a function, taken as a value, has another signature than the one that is wanted.
fn is_other_function(infer: &Infer, given: &Type, wanted: &Type) -> bool {
    let (typing, own) = (Typing(infer), infer.signature_of(given).map(Type::Function));
    let is_variadic = |it: &Member| infer.decl(it.decl).params.iter().any(|param| param.variadic);
    match (own, typing.underlying(wanted), given) {
        (Some(Type::Function(own)), Type::Function(wanted), Type::Declared(it))
            if it.iter().any(is_variadic) =>
        {
            own.params.len() != wanted.params.len()
        }
        (Some(own), wanted @ Type::Function(_), _) => typing.sameness(&own, &wanted) == Fit::No,
        _ => false,
    }
}

/// How the number or the type of a function's results fails the place of its call.
fn result_misfit(
    infer: &Infer,
    frame: &Frame,
    function: DeclRef,
    given: &Type,
    demands: impl Iterator<Item = Demand> + Clone,
) -> Option<Fault> {
    let terms = &infer.file(function.file).outline().terms;
    let count = match terms.get(infer.decl(function).ty) {
        Term::Unknown | Term::Null => 0,
        Term::List { len, .. } => len,
        _ => 1,
    };
    let assigned =
        demands.clone().filter_map(|it| if let Demand::Value(index) = it { Some(index + 1) } else { None });
    let is_refused = |demand| match demand {
        Demand::Type(ty) => match (infer.term(frame, ty), count) {
            (Term::List { len, .. }, _) => len != count,
            (_, 1) => {
                Go.refuses(infer, given, &infer.type_of(frame, ty))
                    && !Typing(infer).is_interface(&infer.type_of(frame, ty))
            }
            _ => true,
        },
        _ => false,
    };
    let kind = if count == 0 { FaultKind::NoResult } else { FaultKind::Types };
    (assigned.max().is_some_and(|wanted| wanted != count) || demands.into_iter().any(is_refused))
        .then(|| Fault::at(kind, function, Certainty::Sure))
}

/// What a body asks of each of its calls and literals, sorted by them.
fn demands(body: &Body) -> Rc<[(TermId, Demand)]> {
    let origin = |value: TermId| {
        let held = |&id: &TermId| match body.terms.get(id) {
            Term::Local(local) => body.local(local).filter(|it| !it.ty.is_known()).map(|it| it.value),
            _ => None,
        };
        std::iter::successors(Some(value), held).take(MAX_STEPS_BACK).last().unwrap_or(value)
    };
    let mut all = Vec::new();
    for id in body.terms.ids() {
        match body.terms.get(id) {
            Term::Part { whole, index } => all.push((whole, Demand::Value(index))),
            Term::Unpack { value, pattern } => all.push((origin(value), Demand::Type(pattern))),
            Term::Call { args, .. } => {
                let arguments = body.terms.items(args).iter().enumerate();
                all.extend(
                    arguments.map(|(index, &value)| (origin(value), Demand::Argument { call: id, index })),
                );
            }
            _ => {}
        }
    }
    all.sort_by_key(|it| it.0);
    all.into()
}

/// Which constants a built-in type takes.
fn sort(built_in: &str) -> &str {
    match built_in.trim_start_matches("__untyped_") {
        name if ["int", "uint", "float", "complex", "number"].iter().any(|start| name.starts_with(start)) => {
            "number"
        }
        name => name,
    }
}
