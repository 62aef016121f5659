//! Template arguments: defaults, deduction, and the choice of a specialisation.

use std::rc::Rc;

use super::Cpp;
use super::frame::Frame;
use super::lookup::{Member, Sought};
use super::ty::{Instance, Ty, Value};
use crate::facts::{Flags, Kind, Name, Param, Term, TermId, Terms};
use crate::index::DeclRef;
use crate::lang::cpp::flags;

/// The arguments of one template, as they are worked out.
struct Deduction<'a> {
    frame: Frame,
    generics: &'a [Param],
    args: Vec<Option<Ty>>,
    /// How many were written out, and so are not to be deduced.
    explicit: usize,
    /// Whether the pattern must be the type itself, as for a specialisation, with no conversion.
    exact: bool,
    /// Whether something was accepted only because too little is known of it.
    unsure: bool,
}

impl<'s> Cpp<'_, 's> {
    pub(super) fn with_defaults(
        &self,
        template: DeclRef,
        mut args: Vec<Ty>,
        outer: &Option<Rc<Instance>>,
    ) -> Vec<Ty> {
        for generic in
            self.decl(template).generics.iter().skip(args.len()).filter(|generic| !generic.variadic)
        {
            let instance = Instance::new(template, args.clone(), outer.clone());
            let frame = Frame::of_head(template, Some(instance));
            args.push(self.type_of(&frame, generic.default));
        }
        args
    }

    /// The specialisation's own arguments if it may match these, and whether it surely does.
    pub(super) fn match_specialisation(&self, special: DeclRef, args: &[Ty]) -> Option<(Vec<Ty>, bool)> {
        let mut deduction = Deduction { exact: true, ..self.deduction(special, None, &[]) };
        deduction.frame.in_head = true;
        let patterns = self.file(special.file).outline().terms.items(self.decl(special).specialises);
        patterns
            .iter()
            .zip(args)
            .all(|(&pattern, arg)| self.unify(&mut deduction, pattern, arg))
            .then(|| (deduction.args.into_iter().map(Option::unwrap_or_default).collect(), !deduction.unsure))
    }

    fn deduction(&self, template: DeclRef, class: Option<Rc<Instance>>, explicit: &[Ty]) -> Deduction<'s> {
        let generics = &self.decl(template).generics;
        let args = (0..generics.len()).map(|index| explicit.get(index).cloned()).collect();
        let frame = Frame::of_decl(template, class);
        Deduction { frame, generics, args, explicit: explicit.len(), exact: false, unsure: false }
    }

    /// A function with the template arguments that a call gives it; `None` if they cannot be deduced.
    pub(super) fn deduce_call(
        &self,
        function: &Member,
        explicit: &[Ty],
        arguments: &[Value],
    ) -> Option<Rc<Instance>> {
        let declared = self.decl(function.decl);
        let mut deduction = self.deduction(function.decl, function.class.clone(), explicit);
        for (param, argument) in
            declared.params.iter().zip(arguments).filter(|_| !declared.generics.is_empty())
        {
            let ty = match self.term(&deduction.frame, param.ty) {
                _ if matches!(argument.ty, Ty::List(_)) => {
                    let name = self
                        .terms(&deduction.frame)
                        .last_name(self.without_qualifiers(function.decl, param.ty));
                    let is_copy = declared.has(Flags::CONSTRUCTOR) && name == Some(declared.name);
                    if is_copy && self.is_deduced(&deduction, param.ty) {
                        return None;
                    }
                    continue;
                }
                Term::RvalueReference(_) if argument.is_place => Ty::Reference(Rc::new(argument.ty.clone())),
                Term::Reference(_) | Term::RvalueReference(_) => argument.ty.clone(),
                _ => argument.ty.decayed(),
            };
            let fits = self.unify(&mut deduction, param.ty, &ty);
            if !fits && self.is_deduced(&deduction, param.ty) {
                return None;
            }
        }
        let mut args = Vec::new();
        for (generic, deduced) in declared.generics.iter().zip(deduction.args) {
            args.push(deduced.unwrap_or_else(|| {
                let known = Instance::new(function.decl, args.clone(), function.class.clone());
                self.declared_type(function.decl, generic.default, Some(known))
            }));
        }
        Some(Instance::new(function.decl, args, function.class.clone()))
    }

    /// Whether a template takes the arguments that a call writes, and can have the rest worked out.
    pub(super) fn is_deducible(&self, function: DeclRef, written: &[Ty]) -> bool {
        let (declared, terms) = (self.decl(function), &self.file(function.file).outline().terms);
        let is_given = |generic: &Param| {
            generic.optional
                || generic.variadic
                || generic.name.is_empty()
                || declared.params.iter().any(|param| may_mention(terms, param.ty, generic.name))
        };
        let is_type_for_number = |(generic, given): (&Param, &Ty)| {
            matches!(given.bare(), Ty::Builtin(_) | Ty::Pointer(_) | Ty::Named(_))
                && !self.is_prelude(function)
                && matches!(self.declared_type(function, generic.ty, None), Ty::Builtin(_))
        };
        if declared.generics.iter().zip(written).any(is_type_for_number) {
            return false;
        }
        declared.has(flags::CONVERSION)
            || declared.qualifier.is_known()
            || declared.generics.iter().skip(written.len()).all(is_given)
    }

    /// Whether a pattern mentions a parameter that is still to be deduced.
    fn is_deduced(&self, deduction: &Deduction, pattern: TermId) -> bool {
        let terms = self.terms(&deduction.frame);
        match terms.get(pattern) {
            Term::Name(name) => {
                deduction.generics.iter().skip(deduction.explicit).any(|generic| generic.name == name)
            }
            Term::Const(inner)
            | Term::Pointer(inner)
            | Term::Array(inner)
            | Term::Reference(inner)
            | Term::RvalueReference(inner)
            | Term::Apply { args: inner, .. } => self.is_deduced(deduction, inner),
            _ => terms.items(pattern).iter().any(|&item| self.is_deduced(deduction, item)),
        }
    }

    /// Binds the parameters in `pattern` so that it is `ty`, and says whether that may be possible.
    fn unify(&self, deduction: &mut Deduction, pattern: TermId, ty: &Ty) -> bool {
        let term = self.term(&deduction.frame, pattern);
        if let Term::Name(name) = term
            && let Some(index) = deduction.generics.iter().position(|generic| generic.name == name)
        {
            let slot = &mut deduction.args[index];
            if deduction.exact
                && !deduction.generics[index].variadic
                && let Some(earlier) = slot
            {
                let same = self.same_type(earlier, ty);
                deduction.unsure |= same.is_none();
                return same != Some(false);
            }
            if index >= deduction.explicit && slot.as_ref().is_none_or(Ty::is_vague) {
                *slot = Some(ty.clone());
            }
            return true;
        }
        if ty.is_vague() {
            deduction.unsure = true;
            return true;
        }
        match (term, ty) {
            (Term::Const(inner), Ty::Const(of)) => self.unify(deduction, inner, of),
            (Term::Reference(inner), Ty::Reference(to))
            | (Term::RvalueReference(inner), Ty::RvalueReference(to))
            | (Term::Pointer(inner), Ty::Pointer(to))
            | (Term::Array(inner), Ty::Array(to)) => self.unify(deduction, inner, to),
            (Term::Const(inner) | Term::Reference(inner) | Term::RvalueReference(inner), _) => {
                !deduction.exact && self.unify(deduction, inner, ty)
            }
            (Term::Pointer(inner) | Term::Array(inner), _) => {
                !deduction.exact && ty.pointee().is_some_and(|pointee| self.unify(deduction, inner, pointee))
            }
            (Term::Apply { generic, args }, _) if self.is_deduced(deduction, args) => {
                self.unify_arguments(deduction, generic, args, ty)
            }
            (Term::Function { result, .. }, Ty::Function(signature)) => {
                self.unify(deduction, result, &signature.result)
            }
            _ if !deduction.exact => true,
            _ => {
                let same = self.same_type(&self.type_of(&deduction.frame, pattern), ty);
                // `enable_if_t<test<T>>` is a type only if the test holds, which is not worked out.
                let terms = self.terms(&deduction.frame);
                let is_test =
                    deduction.generics.iter().any(|generic| may_mention(terms, pattern, generic.name));
                deduction.unsure |= same.is_none() || is_test;
                same != Some(false)
            }
        }
    }

    /// Matches `generic<args>` against a class or one of its bases.
    fn unify_arguments(&self, deduction: &mut Deduction, generic: TermId, args: TermId, ty: &Ty) -> bool {
        let terms = &self.file(deduction.frame.file).outline().terms;
        let wanted = terms.last_name(generic);
        let given: Rc<[Ty]> = match ty.bare() {
            Ty::Outside(name, given) if Some(*name) == wanted => given.clone(),
            Ty::Named(class) => {
                // A specialisation is for the very type, and a parameter takes a derived one too.
                let lineage = if deduction.exact {
                    vec![(class.clone(), 0)]
                } else {
                    self.lineage(class, deduction.frame.file)
                };
                let named =
                    |wanted| lineage.iter().find(|(class, _)| Some(self.decl(class.decl).name) == wanted);
                match named(wanted).or_else(|| named(self.aliased_name(&deduction.frame, generic))) {
                    Some((class, _)) => class.args.as_slice().into(),
                    // An alias or a parameter may stand for the template under another name.
                    None => {
                        return !wanted
                            .is_some_and(|name| self.named(name).any(|entry| entry.kind.is_class()));
                    }
                }
            }
            _ => return false,
        };
        terms.items(args).iter().zip(given.iter()).all(|(&pattern, arg)| self.unify(deduction, pattern, arg))
    }

    /// The name of the template that an alias stands for.
    fn aliased_name(&self, frame: &Frame, id: TermId) -> Option<Name> {
        let alias = self.meaning(frame, id, Sought::Type).into_members().pop()?.decl;
        let declared = Some(self.decl(alias)).filter(|declared| declared.kind == Kind::Type)?;
        self.file(alias.file).outline().terms.last_name(declared.ty)
    }

    /// How much of its parameters' types a function spells out: the more specialised template wins a tie.
    pub(super) fn specificity(&self, function: DeclRef) -> usize {
        let (declared, terms) = (self.decl(function), &self.file(function.file).outline().terms);
        let spelled = |param: &Param| match terms.get(self.without_qualifiers(function, param.ty)) {
            _ if param.variadic => 0,
            Term::Name(name) if declared.generics.iter().any(|generic| generic.name == name) => 1,
            Term::Pointer(_) => 2,
            _ => 3,
        };
        let packs = declared.params.iter().filter(|param| param.variadic).count();
        2 * declared.params.iter().map(spelled).sum::<usize>() + usize::from(packs == 0)
    }

    fn without_qualifiers(&self, decl: DeclRef, id: TermId) -> TermId {
        match self.file(decl.file).outline().terms.get(id) {
            Term::Const(inner) | Term::Reference(inner) | Term::RvalueReference(inner) => {
                self.without_qualifiers(decl, inner)
            }
            _ => id,
        }
    }
}

/// The size of an array and the parameters of a callback are not all kept, so either may hold any name.
fn may_mention(terms: &Terms, id: TermId, name: Name) -> bool {
    let term = terms.get(id);
    let mut found =
        matches!(term, Term::Unknown | Term::Array(_) | Term::Function { .. }) || term == Term::Name(name);
    term.map_children(|child| {
        found = found || may_mention(terms, child, name);
        child
    });
    found || terms.items(id).iter().any(|&item| may_mention(terms, item, name))
}
