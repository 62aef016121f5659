//! What a use of data does, where that depends on types: whether it can be changed by what receives it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Cpp;
use super::calls::Callee;
use super::frame::Frame;
use super::lookup::Member;
use super::namespaces::Sight;
use super::overloads::{Arguments, Call};
use super::ty::Ty;
use crate::facts::{Access, Body, Name, Site, Term, TermId, UnaryOp};
use crate::index::DeclRef;

/// How a function of the standard library takes an argument. The prelude leaves parameters out.
fn library_passing(function: &str, index: usize) -> Passing {
    match (function, index) {
        ("memcpy" | "memmove" | "memset" | "strcpy" | "strncpy" | "strcat" | "strncat" | "qsort", 0)
        | ("sprintf" | "snprintf" | "vsnprintf" | "strftime" | "fgets" | "fread", 0)
        | ("read" | "pread" | "recv", 1) => Passing::Pointer,
        ("move" | "ref" | "exchange" | "advance" | "call_once", 0)
        | ("lock_guard" | "unique_lock" | "shared_lock", 0)
        | ("getline", 0 | 1)
        | ("swap" | "tie" | "scoped_lock", _) => Passing::Reference,
        _ => Passing::Harmless,
    }
}

fn is_assignment(operator: &str) -> bool {
    operator.ends_with('=') && !matches!(operator, "==" | "!=" | "<=" | ">=")
}

/// Where the terms of one body stand.
#[derive(Default)]
pub(super) struct Surroundings {
    parents: Vec<TermId>,
    /// The declared type of the local that a term initialises.
    initialised: FxHashMap<TermId, TermId>,
}

/// Uses are asked about body by body, so one is enough to keep.
pub(super) type LastSurroundings = RefCell<Option<(Arc<Body>, Rc<Surroundings>)>>;

impl Surroundings {
    pub fn parent(&self, id: TermId) -> TermId {
        self.parents.get(id.index()).copied().unwrap_or_default()
    }
}

/// How a parameter lets a function change its argument.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    Harmless,
    Reference,
    Pointer,
}

impl Passing {
    fn of(parameter: &Ty) -> Passing {
        match parameter {
            Ty::Reference(_) if !parameter.is_const() => Passing::Reference,
            _ if parameter.pointee().is_some_and(|pointee| !pointee.is_const()) => Passing::Pointer,
            _ => Passing::Harmless,
        }
    }
}

impl Cpp<'_, '_> {
    pub(super) fn surroundings(&self, frame: &Frame) -> Rc<Surroundings> {
        let Some(body) = &frame.body else { return Rc::default() };
        let mut last = self.memos.surroundings.borrow_mut();
        last.take_if(|(other, _)| !Arc::ptr_eq(other, body));
        let survey = || {
            let initialised = body.locals.iter().map(|local| (local.value, local.ty)).collect();
            (body.clone(), Rc::new(Surroundings { parents: body.terms.parents(), initialised }))
        };
        last.get_or_insert_with(survey).1.clone()
    }

    pub(super) fn access_of(&self, frame: &Frame, site: &Site, target: DeclRef) -> Access {
        if self.decl(target).kind.is_function() {
            return Access::Address;
        }
        if site.access == Access::Init {
            return Access::Init;
        }
        let around = self.surroundings(frame);
        match self.outermost_part(frame, &around, site.term) {
            None => Access::Read,
            Some(_) if site.access != Access::Read => site.access,
            Some(part) if self.is_lent(frame, &around, part) => Access::Address,
            Some(part) => self.access_by_macro(frame, &around, part).unwrap_or(Access::Read),
        }
    }

    /// What a macro does to its argument, if it does more than read it.
    fn access_by_macro(&self, frame: &Frame, around: &Surroundings, argument: TermId) -> Option<Access> {
        let list = around.parent(argument);
        let Term::Call { callee, .. } = self.term(frame, around.parent(list)) else { return None };
        let Term::Name(name) = self.term(frame, callee) else { return None };
        let index = self.terms(frame).items(list).binary_search(&argument).ok()?;
        let definition = self.macro_named(frame, name, true, Name::EMPTY, Sight::Included)?.best;
        self.decl(definition).params.get(index).filter(|param| !param.variadic)?;
        self.fuel.remember(&self.memos.macro_accesses, (definition, index), || {
            let (frame, _) = self.results_of(definition, None)?;
            let (terms, around) = (self.terms(&frame), self.surroundings(&frame));
            let is_parameter =
                |&id: &TermId| matches!(terms.get(id), Term::Local(local) if local.index() == index);
            terms.ids().filter(is_parameter).find_map(|id| {
                // A parameter has no type, and what a macro indexes is nearly always a pointer.
                let part = self.outermost_part(&frame, &around, id)?;
                match terms.get(around.parent(part)) {
                    _ if matches!(terms.get(part), Term::Index { .. }) => None,
                    Term::Binary { op, left, .. } if left == part && is_assignment(&op) => {
                        Some(Access::Write)
                    }
                    Term::Unary { op: UnaryOp::Step, .. } => Some(Access::Write),
                    Term::Unary { op: UnaryOp::AddressOf, .. } => Some(Access::Address),
                    _ => self.access_by_macro(&frame, &around, part),
                }
            })
        })
    }

    /// The `x.y[0]` that `x` is named for. `None` if that lies behind a pointer, and so is no part of `x`.
    fn outermost_part(&self, frame: &Frame, around: &Surroundings, mut id: TermId) -> Option<TermId> {
        loop {
            let parent = around.parent(id);
            match self.term(frame, parent) {
                Term::Index { object, .. } if object == id => {
                    if matches!(self.value(frame, id).ty.bare(), Ty::Pointer(_)) {
                        return None;
                    }
                }
                Term::Member { arrow: false, .. } | Term::Unary { op: UnaryOp::Element, .. } => {}
                _ => return Some(id),
            }
            id = parent;
        }
    }

    /// Whether an object goes to a reference, or an array to a pointer, through which it can be changed.
    fn is_lent(&self, frame: &Frame, around: &Surroundings, id: TermId) -> bool {
        let is_changeable = || {
            let value = self.value(frame, id);
            !value.ty.is_const() && (value.is_place || value.ty.is_vague())
        };
        if let Some(&ty) = around.initialised.get(&id) {
            let Term::Reference(to) = self.term(frame, ty) else { return false };
            return !matches!(self.term(frame, to), Term::Const(_)) && is_changeable();
        }
        if matches!(self.value(frame, id).ty.bare(), Ty::Array(element) if !element.is_const()) {
            let pointer = self.past_offsets(frame, around, id);
            return self.passing(frame, around, pointer).is_some_and(|it| it != Passing::Harmless);
        }
        let is_extracted = || match self.term(frame, around.parent(id)) {
            Term::Binary { op, left, right } => {
                let stream = || self.value(frame, left).ty;
                right == id
                    && op.as_str() == ">>"
                    && stream().instance().is_some_and(|it| self.is_prelude(it.decl))
            }
            _ => false,
        };
        !self.is_c(frame.file)
            && is_changeable()
            && (self.passing(frame, around, id) == Some(Passing::Reference) || is_extracted())
    }

    /// The `(char *)array + 4` that `array` is named for.
    fn past_offsets(&self, frame: &Frame, around: &Surroundings, mut id: TermId) -> TermId {
        loop {
            match self.term(frame, around.parent(id)) {
                Term::Cast { .. } => {}
                Term::Binary { op, left, .. } if left == id && matches!(op.as_str(), "+" | "-") => {}
                _ => return id,
            }
            id = around.parent(id);
        }
    }

    /// `None` if the term is no argument, or the callee is not known.
    fn passing(&self, frame: &Frame, around: &Surroundings, argument: TermId) -> Option<Passing> {
        let list = around.parent(argument);
        let (whole, arguments) = (self.term(frame, around.parent(list)), self.terms(frame).items(list));
        let (Term::Call { callee: named, .. }
        | Term::New { ty: named, .. }
        | Term::Construct { ty: named, .. }) = whole
        else {
            return None;
        };
        let index = arguments.binary_search(&argument).ok()?;
        let library = || Some(library_passing(&self.terms(frame).last_name(named)?, index));
        let parameter = |function: Member| {
            let param = self.decl(function.decl).params.get(index).filter(|param| !param.variadic)?;
            // Whether `T &&` lends its argument depends on what the template does with it.
            let written = self.file(function.decl.file).outline().terms.get(param.ty);
            let is_forwarding = matches!(written, Term::RvalueReference(_));
            (!is_forwarding)
                .then(|| Passing::of(&self.declared_type(function.decl, param.ty, function.class)))
        };
        let constructed = |ty: Ty| match ty.instance() {
            Some(class) if !self.is_prelude(class.decl) => {
                let constructors = self.constructors_of(&self.complete(class, frame.file));
                parameter(self.choose(&Call::new(frame, Arguments::Terms(arguments)), &constructors)?.member)
            }
            _ => library(),
        };
        if !matches!(whole, Term::Call { .. }) {
            return constructed(self.type_of(frame, named));
        }
        match self.callee(&self.call_of(frame, named, arguments), named) {
            Callee::Function(choice) if !self.is_prelude(choice.member.decl) => parameter(choice.member),
            Callee::Function(_) | Callee::Outside => library(),
            Callee::Type(ty, _) => constructed(ty),
            Callee::Value(value, _) => self.signature_of(&value.ty)?.params.get(index).map(Passing::of),
            Callee::Dependent | Callee::Unknown => None,
        }
    }
}
