//! Whether a call fits anything that its name means. Binding takes a sole candidate on trust; this does not.

use std::rc::Rc;

use super::Cpp;
use super::conversions::UserConversions;
use super::frame::Frame;
use super::lookup::{Found, Member};
use super::overloads::{Arguments, Call};
use super::scopes::Scope;
use super::ty::{Instance, Ty, Value};
use crate::facts::{Access, Decl, Flags, Kind, Name, Param, Site, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::lang::cpp::flags;
use crate::name;
use crate::resolve::{Certainty, Fault, FaultKind};

impl Cpp<'_, '_> {
    /// `whole` is the term of the call, and `callee` that of its name.
    pub(super) fn call_misfit(
        &self,
        call: &Call,
        whole: TermId,
        callee: TermId,
        found: &Found,
    ) -> Option<Fault> {
        let functions = self.distinct(&found.members);
        if functions.is_empty() {
            let pointer = self.value(call.frame, callee);
            let is_off = self.signature_of(&pointer.ty)?.params.len() != self.argument_values(call).len()
                && self.first_list(call).is_none();
            // A function's type keeps no trace of `...`.
            let variable = found.members.first()?.decl;
            let is_open = self.file(variable.file).outline().signature(self.decl(variable)).contains("...");
            let is_sure = !pointer.guessed && !self.decl(variable).has(Flags::INFERRED);
            return (is_off && !is_open)
                .then(|| Fault::at(FaultKind::Count, variable, Certainty::sure_if(is_sure)));
        }
        if functions.iter().any(|function| self.is_prelude(function.decl)) {
            return None;
        }
        Fault::of_all(functions.iter().map(|function| {
            self.misfit(call, function)
                .or_else(|| self.lacks_object(call.frame, callee, function.decl))
                .or_else(|| self.lacks_result(call.frame, whole, function))
                .or_else(|| self.defined_otherwise(function.decl))
                .or_else(|| self.undefined(function.decl))
        }))
    }

    /// Whether a function that is handed on fits the pointer that receives it.
    pub(super) fn pointer_misfit(&self, frame: &Frame, name: TermId, found: &Found) -> Option<Fault> {
        let [function] = self.distinct(&found.members)[..] else { return None };
        let declared = self.decl(function.decl);
        if declared.has(flags::TEMPLATE | flags::UNPROTOTYPED) || declared.params.iter().any(|it| it.variadic)
        {
            return None;
        }
        let receiving = self.receiving_type(frame, name)?;
        let Ty::Function(wanted) = receiving.pointee()?.bare() else { return None };
        let differs = |(param, wanted): (&Param, &Ty)| {
            let own = self.declared_type(function.decl, param.ty, function.class.clone());
            self.same_type(&own.decayed(), &wanted.decayed()) == Some(false)
        };
        // C's `(*f)()` takes any parameters.
        let is_unchecked = wanted.params.is_empty() && self.is_c(frame.file);
        let kind = match declared.params.len() == wanted.params.len() {
            true => declared.params.iter().zip(&wanted.params).any(differs).then_some(FaultKind::Types)?,
            false => (!is_unchecked).then_some(FaultKind::Count)?,
        };
        Some(Fault::at(kind, function.decl, Certainty::sure_if(!found.basis.is_guess())))
    }

    pub(super) fn macro_misfit(&self, frame: &Frame, definition: DeclRef, args: TermId) -> Option<Fault> {
        let declared = self.decl(definition);
        let (given, wanted) = (self.terms(frame).items(args).len(), declared.params.len());
        let is_fixed =
            declared.has(Flags::FUNCTION_LIKE) && declared.params.iter().all(|param| !param.variadic);
        // `f()` passes one empty argument.
        let is_off = args.is_known() && is_fixed && given.max(1) != wanted.max(1);
        // A macro's arguments are expanded before they are passed on to another.
        let is_in_macro = frame.owner.is_some_and(|owner| self.decl(owner).kind == Kind::Macro);
        // An operator that is passed as an argument reads as joining its neighbours.
        let may_be_several = |&it: &TermId| {
            self.is_pack(frame, it) || matches!(self.term(frame, it), Term::Binary { .. } | Term::Unknown)
        };
        let is_off = is_off && !(is_in_macro && self.terms(frame).items(args).iter().any(may_be_several));
        is_off.then(|| Fault::at(FaultKind::Count, definition, Certainty::Sure))
    }

    pub(super) fn construction_misfit(
        &self,
        frame: &Frame,
        site: &Site,
        ty: &Ty,
        args: TermId,
        is_braced: bool,
    ) -> Option<Fault> {
        let class = self.complete(ty.instance().filter(|it| !self.is_prelude(it.decl))?, frame.file);
        // Another specialisation may be meant, with other constructors.
        if class.guessed && class.is_generic() || self.inherits_unknown_constructors(&class) {
            return None;
        }
        let whole = [args];
        let as_list = Call { checks_only_candidate: true, ..Call::new(frame, Arguments::Terms(&whole)) };
        if self.is_c(frame.file) || is_braced && self.list_constructor(&as_list, ty).is_some() {
            return None;
        }
        let call = Call::new(frame, Arguments::Terms(self.terms(frame).items(args)));
        let constructors = self.constructors_of(&class);
        let misfit = Fault::of_all(self.distinct(&constructors).into_iter().map(|it| self.misfit(&call, it)));
        // The compiler supplies a constructor that copies.
        let misfit = misfit.and_then(|misfit| match &self.argument_values(&call)[..] {
            [only] if only.ty.is_vague() => Some(misfit.doubtful_if(true)),
            [only] => self.fit(frame, only, ty.bare(), UserConversions::Allowed).is_none().then_some(misfit),
            _ => Some(misfit),
        });
        // A base may be abstract.
        let is_whole = site.access != Access::Init;
        Some(misfit.or_else(|| self.unimplemented(&class).filter(|_| is_whole))?.doubtful_if(class.guessed))
    }

    /// A pure method that nothing further down has the name of. A stale override is reported by itself.
    fn unimplemented(&self, class: &Rc<Instance>) -> Option<Fault> {
        let lineage = self.lineage(class, class.decl.file);
        let members = |class: DeclRef| {
            let children = self.file(class.file).outline().children(class.id);
            children.map(move |(id, _)| DeclRef { file: class.file, id })
        };
        let all = || lineage.iter().flat_map(|(class, _)| members(class.decl));
        let is_pure = |member: DeclRef| self.decl(member).has(Flags::ABSTRACT);
        // A macro among the members may define a method whose name it is given.
        let gives_to_macro = |class: DeclRef, name: Name| {
            let bodies = self.file(class.file).facts.bodies();
            let body = self.decl(class).body.and_then(|id| bodies.get(id));
            body.is_some_and(|body| {
                body.sites.iter().any(|site| site.name == name && site.access != Access::Import)
            })
        };
        let is_open = |&pure: &DeclRef| {
            let name = self.decl(pure).name;
            !name.starts_with('~')
                && all().all(|other| self.decl(other).name != name || is_pure(other))
                && !lineage.iter().any(|(class, _)| gives_to_macro(class.decl, name))
        };
        let open = all().filter(|&member| is_pure(member)).find(is_open)?;
        let is_explained = all().any(|member| self.fault_of_declaration(member).is_some());
        let certainty = Certainty::sure_if(!self.has_unknown_base(class, class.decl.file));
        (!is_explained).then(|| Fault::at(FaultKind::Unimplemented, open, certainty))
    }

    fn misfit(&self, call: &Call, function: &Member) -> Option<Fault> {
        let declared = self.decl(function.decl);
        let fault = |kind, certainty| Some(Fault::at(kind, function.decl, certainty));
        if !self.takes_count(call, function.decl) {
            let is_short = self.argument_values(call).len() < declared.params.len();
            return fault(
                FaultKind::Count,
                Certainty::sure_if(!is_short || !self.passes_unknown_macro(call)),
            );
        }
        if declared.has(flags::TEMPLATE | flags::UNPROTOTYPED) {
            return None;
        }
        if declared.has(Flags::DELETED) {
            return fault(FaultKind::OutOfReach, Certainty::Sure);
        }
        let needs_object = declared.kind == Kind::Method && !declared.has(Flags::STATIC | Flags::CONSTRUCTOR);
        let constant = call.object.as_ref().filter(|object| object.ty.is_const());
        if let Some(object) = constant.filter(|_| needs_object && !declared.has(Flags::CONST)) {
            return fault(FaultKind::Types, Certainty::sure_if(!object.guessed));
        }
        let params = declared
            .params
            .iter()
            .take_while(|param| !param.variadic)
            .take(self.first_list(call).unwrap_or(usize::MAX));
        let mismatches = params.zip(self.argument_values(call)).filter_map(|(param, argument)| {
            let wanted = self.declared_type(function.decl, param.ty, function.class.clone());
            let certainty = self.mismatch(call.frame, &argument, &wanted)?;
            Some(certainty.min(Certainty::sure_if(!argument.guessed)))
        });
        fault(FaultKind::Types, mismatches.max()?)
    }

    /// The place of the first argument that may stand for several, after which none is in its place.
    fn first_list(&self, call: &Call) -> Option<usize> {
        let Arguments::Terms(terms) = call.arguments else { return None };
        terms.iter().position(|&term| self.spreads(call.frame, term))
    }

    /// Whether an argument is the use of a library's macro, which may be a list.
    fn passes_unknown_macro(&self, call: &Call) -> bool {
        let Arguments::Terms(terms) = call.arguments else { return false };
        terms.iter().any(|&term| {
            matches!(self.term(call.frame, term), Term::Call { callee, .. }
                if matches!(self.term(call.frame, callee), Term::Name(name)
                    if !name.contains(char::is_lowercase) && self.named(name).next().is_none()))
        })
    }

    /// How sure it is that an argument cannot be passed, if it seems so.
    fn mismatch(&self, frame: &Frame, argument: &Value, param: &Ty) -> Option<Certainty> {
        let fits = |param| self.fit(frame, argument, param, UserConversions::Allowed).is_some();
        if fits(param) {
            return None;
        }
        let given = argument.ty.decayed();
        if self.is_c(frame.file) {
            return self.mismatch_in_c(&given, &param.decayed()).then_some(Certainty::Sure);
        }
        // Which expressions name objects is known only roughly.
        if fits(param.bare()) {
            return Some(Certainty::sure_if(argument.ty.is_const()));
        }
        // The prelude leaves out most conversions between the library's own types.
        let is_plain = |ty: &Ty| match ty.bare() {
            Ty::Builtin(_) | Ty::Null => true,
            Ty::Pointer(to) | Ty::Array(to) => !matches!(to.bare(), Ty::Function(_) | Ty::Outside(..)),
            Ty::Named(class) => !self.is_prelude(class.decl),
            _ => false,
        };
        let is_container = |ty: &Ty| {
            let mut lineage = ty.instance().into_iter().flat_map(|class| self.lineage(class, frame.file));
            lineage.any(|(class, _)| self.declared_in(class.decl, name!("size")).next().is_some())
        };
        let is_sure = match (is_plain(&given), is_plain(param)) {
            (true, true) => true,
            (true, false) => is_container(param) && given.pointee().is_none(),
            (false, true) => is_container(&given) && !self.is_class(param),
            (false, false) => false,
        };
        is_sure.then_some(Certainty::Sure)
    }

    /// C converts more freely: between enums and numbers, from `void *`, and from a constant with a warning.
    fn mismatch_in_c(&self, given: &Ty, wanted: &Ty) -> bool {
        let is_record = |ty: &Ty| self.is_class(ty);
        match (given, wanted) {
            (Ty::Pointer(from), Ty::Pointer(to)) => {
                let is_void = |ty: &Ty| *ty.bare() == Ty::Builtin(name!("void"));
                (is_record(from) || is_record(to))
                    && !is_void(from)
                    && !is_void(to)
                    && self.same_type(from.bare(), to.bare()) == Some(false)
            }
            (Ty::Pointer(_), Ty::Builtin(_)) | (Ty::Builtin(_), Ty::Pointer(_)) => true,
            (Ty::List(_), _) => false,
            _ => is_record(given) || is_record(wanted),
        }
    }

    /// A method that is not static, called with no object where `this` cannot be one.
    fn lacks_object(&self, frame: &Frame, callee: TermId, method: DeclRef) -> Option<Fault> {
        let (declared, caller) = (self.decl(method), frame.owner?);
        // Only the declaration inside the class says `static`, and `operator new` need not.
        let is_static =
            |decl: DeclRef| self.entity(decl).declarations.iter().any(|&it| self.decl(it).has(Flags::STATIC));
        let class = self.parent(method).filter(|&it| self.decl(it).kind.is_class())?;
        if !matches!(
            self.term(frame, self.without_arguments(frame, callee)),
            Term::Name(_) | Term::Scoped { .. }
        ) || declared.kind != Kind::Method
            || declared.has(Flags::STATIC | Flags::CONSTRUCTOR | flags::FRIEND)
            || declared.name.starts_with("operator")
            || !self.decl(caller).kind.is_function()
        {
            return None;
        }
        let may_be_one = |scope: &Scope| match *scope {
            Scope::Class(around) => {
                let instance = self.own_instance(around);
                let lineage = self.lineage(&instance, frame.file);
                lineage.iter().any(|(it, _)| self.decl(it.decl).name == self.decl(class).name)
                    || self.has_unknown_base(&instance, frame.file)
            }
            other => other == Scope::Opaque,
        };
        let has_object = self.scopes_of(frame).iter().any(may_be_one) && !is_static(caller);
        // A test's macro may derive it from a class that is not written there.
        let certainty = Certainty::sure_if(!self.decl(caller).has(Flags::TEST));
        (!has_object).then(|| Fault::at(FaultKind::Count, method, certainty))
    }

    fn lacks_result(&self, frame: &Frame, call: TermId, function: &Member) -> Option<Fault> {
        let result = self.declared_type(function.decl, self.decl(function.decl).ty, function.class.clone());
        let body = frame.body.as_ref().filter(|_| result == Ty::Builtin(name!("void")))?;
        let uses_it = |id| match body.terms.get(id) {
            Term::Member { object: operand, .. } | Term::Unary { op: UnaryOp::Not, operand } => {
                operand == call
            }
            Term::Binary { op, left, right } => op != name!(",") && (left == call || right == call),
            _ => false,
        };
        let is_used = body.terms.ids().any(uses_it) || body.locals.iter().any(|local| local.value == call);
        is_used.then(|| Fault::at(FaultKind::NoResult, function.decl, Certainty::Sure))
    }

    /// C joins a prototype to its definition by name, so a call may fit the one and not the other.
    /// A definition that sees the prototype is at fault itself.
    fn defined_otherwise(&self, function: DeclRef) -> Option<Fault> {
        let (declared, entity) = (self.decl(function), self.entity(function));
        // A header may have been read as C++, where `f()` takes nothing.
        let is_known = |it: &Decl| !it.has(flags::UNPROTOTYPED) && it.params.iter().all(|it| !it.variadic);
        let is_open = declared.params.is_empty()
            && !self.file(function.file).outline().signature(declared).contains("(void)");
        let differs = |&definition: &DeclRef| {
            let defined = self.decl(definition);
            self.is_c(definition.file)
                && is_known(defined)
                && defined.params.len() != declared.params.len()
                && self.fault_of_declaration(definition).is_none()
        };
        let definition = *entity.definitions.first()?;
        (is_known(declared) && !is_open && entity.definitions.iter().all(differs))
            .then(|| Fault::at(FaultKind::Count, definition, Certainty::Sure))
    }

    /// A namesake that was not joined to the declaration may define it all the same.
    fn undefined(&self, function: DeclRef) -> Option<Fault> {
        let declared = self.decl(function);
        let holder = declared.scope.as_str().rsplit("::").next().unwrap_or_default();
        let may_define = |other: DeclRef| {
            let theirs = self.decl(other);
            let is_reachable = !theirs.has(flags::INTERNAL) || declared.has(flags::INTERNAL);
            let is_overload = declared.kind == Kind::Function
                && !self.is_c(other.file)
                && !self.is_header(other.file)
                && theirs.params.len() != declared.params.len();
            theirs.is_definition() && theirs.scope.ends_with(holder) && is_reachable && !is_overload
        };
        let is_defined = declared.has(Flags::ABSTRACT | Flags::DEFINITION)
            || self.named(declared.name).any(|entry| may_define(entry.decl));
        (!is_defined).then(|| Fault::at(FaultKind::Undefined, function, Certainty::Likely))
    }
}
