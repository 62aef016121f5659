//! The impl whose method some syntax calls, and the methods that change their receiver.

use itertools::Itertools;

use super::Typing;
use super::receivers::Holding;
use super::sorting::Sought;
use crate::facts::{Access, Name, Site, Term, TermId, Terms};
use crate::index::DeclRef;
use crate::index::language::conventions::Words;
use crate::lang::rust::{flags, traits};
use crate::name;
use crate::resolve::infer::{Fit, Type, Unifier, Want};
use crate::resolve::{Basis, Binding, Certainty, Fault, Frame};

/// The standard methods that take `&mut self`, and the types whose namesakes of those do not.
const CHANGING: Words = Words(
    "*_mut append clear copy_from_slice dedup* drain entry extend* fill get_or_insert* insert* make_ascii_* next next_back \
     peek pop* push* remove* replace reserve* resize* retain* reverse rotate_* shrink_to* sort* splice split_off swap* take \
     take_if truncate write_*",
);
const SHARING: Words = Words("Cell RefCell OnceLock Mutex RwLock str String Iter");
/// What stands between a call and the value that it makes.
const UNWRAPPING: Words = Words("unwrap expect __await map_err context with_context");
/// What calls the same method of its content.
const HOLDERS: Words = Words("Box Pin Option Vec");
const MAX_WRAPPERS: usize = 4;

impl Typing<'_, '_, '_> {
    pub fn bind_implied(&self, frame: &Frame, site: &Site) -> Option<Binding> {
        let Term::Binary { op, left, right } = self.term(frame, site.term) else { return None };
        let of = Name::new(traits::called_by(&op)?.0);
        let operand =
            (!self.sorted(Sought::Standard(of, site.name)).is_empty()).then(|| self.value(frame, left))?;
        let (this, argument) = match &*op {
            "?" => {
                let (given, wanted) = (self.error_of(&operand)?, self.error_of(&self.result_around(frame)?)?);
                (Some(wanted).filter(|wanted| *wanted != given)?, Some(given))
            }
            ".into" | ".try_into" => (self.made_by(frame, right, &*op == ".into"), Some(operand)),
            ".parse" | ".collect" => (self.made_by(frame, right, &*op == ".collect"), None),
            ".unwrap_or_default" => (operand.instance()?.args.first()?.clone(), None),
            "drop" => (self.is_owned(frame, left).then(|| self.content(operand))?, None),
            "await" | "{}" | "{:?}" | ".to_string" => (self.content(operand), None),
            "unary *" | "unary * =" => {
                (Some(operand).filter(|_| self.holding(frame, left) == Some(Holding::Owned))?, None)
            }
            _ => (operand, right.is_known().then(|| self.value(frame, right))),
        };
        self.among((of, site.name), &this, argument.as_ref())
    }

    /// A derive or a macro may give a type what it seems to lack.
    pub fn implied_fault(&self, frame: &Frame, site: &Site) -> Option<Fault> {
        let Term::Binary { op, left, .. } = self.term(frame, site.term) else { return None };
        let is_operator = !op.starts_with(['.', '{', '=', '!'])
            && !matches!(&*op, "<" | ">" | "<=" | ">=" | "drop" | "for" | "for next" | "await");
        let this = is_operator.then(|| {
            if &*op == "?" {
                self.error_of(&self.result_around(frame)?)
            } else {
                Some(self.value(frame, left))
            }
        })??;
        let class =
            this.instance().filter(|it| !self.is_prelude(it.decl) && !self.decl(it.decl).has(flags::OPEN))?;
        let is_itself = &*op == "?"
            && self
                .error_of(&self.value(frame, left))
                .is_none_or(|it| it.instance().is_none_or(|it| it.decl == class.decl));
        let is_missing =
            !is_itself && self.deref_target(&this).is_none() && self.bind_implied(frame, site).is_none();
        is_missing.then(|| Fault::missing(Certainty::Likely))
    }

    /// With nothing known of `this`, only an argument of one of the project's types can select a method.
    fn among(&self, (of, name): (Name, Name), this: &Type, argument: Option<&Type>) -> Option<Binding> {
        let known = |ty: &Type| ty.alternatives().iter().find(|it| !it.says_nothing()).cloned();
        let (own, given) = (known(this), argument.and_then(known));
        let is_telling = given.as_ref().and_then(Type::instance).is_some_and(|it| !self.is_prelude(it.decl));
        let methods = match (&own, given.as_ref().and_then(Type::instance)) {
            (Some(own), _) => self.sorted(Sought::Standard(of, name)).candidates(own).collect_vec(),
            (None, Some(given)) if is_telling => {
                let lineage = self.lineage(given).into_iter().map(|it| Some(it.decl)).unique();
                self.sorted(Sought::Taking(of, name)).candidates_among(lineage).collect()
            }
            _ => return None,
        };
        let methods = methods.into_iter().sorted_by_key(|&it| self.stable_order(it));
        let fit = |method: DeclRef| {
            let block = self.parent(method)?;
            let applied = match &own {
                Some(own) => self.apply_impl(block, own).filter(|it| !it.is_blanket)?.fit,
                None => Fit::Maybe,
            };
            let Some(argument) = argument else { return Some((applied, Fit::Yes)) };
            let wanted =
                self.substitute(&self.declared_parameter(method, 0), None, &self.this_type(Some(method)));
            let taken = Unifier::new(self, &[block]).unify(&wanted, given.as_ref().unwrap_or(argument));
            let is_other = matches!((&wanted, &given), (Type::Outside(one, _), Some(Type::Outside(other, _))) if one != other && !other.is_empty());
            (!is_other && taken >= if own.is_some() { Fit::Maybe } else { Fit::Yes })
                .then_some((applied, taken))
        };
        let fitting =
            self.in_this_build(methods.filter_map(|it| Some((it, fit(it)?))).collect_vec(), |it| it.0);
        let best = fitting.into_iter().max_set_by_key(|it| it.1);
        let (applied, taken) = best.first()?.1;
        // The library's own impl takes any value to its own type.
        let is_conversion = self.decl(best[0].0).name.ends_with("from");
        if taken != Fit::Yes && (best.len() > 1 || is_conversion && given.is_none()) {
            return None;
        }
        let is_sure =
            applied == Fit::Yes && own.as_ref() == Some(this) && (taken == Fit::Yes || !is_conversion);
        Some(self.bind_members(
            best.iter().map(|it| it.0),
            if is_sure { Basis::RECEIVER_TYPE } else { Basis::GUESSED_RECEIVER },
        ))
    }

    fn standard_arguments(&self, ty: &Type, is_it: impl Fn(&str) -> bool) -> Option<Vec<Type>> {
        ty.instance()
            .filter(|it| self.is_prelude(it.decl) && is_it(&self.decl(it.decl).name))
            .map(|it| it.args.clone())
    }

    fn error_of(&self, result: &Type) -> Option<Type> {
        self.standard_arguments(result, |name| name == "Result")?
            .get(1)
            .cloned()
            .filter(|it| !it.says_nothing())
    }

    fn result_around(&self, frame: &Frame) -> Option<Type> {
        let result = self.declared_result(frame.owner?);
        Some(
            self.standard_arguments(&result, |name| name == "Future")
                .and_then(|it| it.first().cloned())
                .unwrap_or(result),
        )
    }

    fn content(&self, ty: Type) -> Type {
        let inner = |ty: &Type| self.standard_arguments(ty, |name| HOLDERS.has(name))?.first().cloned();
        std::iter::successors(Some(ty), inner).take(MAX_WRAPPERS).last().unwrap_or_default()
    }

    /// The type that the call of a method is to make: bare, or else inside a `Result`.
    fn made_by(&self, frame: &Frame, callee: TermId, is_bare: bool) -> Type {
        if let Some((_, written)) = self.type_arguments(frame, callee).into_iter().next() {
            return written;
        }
        let mut call = self.parent_of(frame, callee);
        let mut is_unwrapped = is_bare;
        while let Term::Member { name, .. } = self.term(frame, self.parent_of(frame, call))
            && UNWRAPPING.has(&name)
            && !is_bare
        {
            is_unwrapped = !name.contains(['_']) && !name.ends_with("context");
            call = self.parent_of(frame, self.parent_of(frame, call));
        }
        let wanted = self.wanted(frame, call);
        if is_unwrapped {
            wanted
        } else {
            wanted.instance().and_then(|it| it.args.first().cloned()).unwrap_or_default()
        }
    }

    /// Whether a value is known to be no reference.
    fn is_owned(&self, frame: &Frame, value: TermId) -> bool {
        self.fuel.spend(|| match self.term(frame, value) {
            Term::Local(id) => frame.body.as_ref().and_then(|body| body.local(id)).is_some_and(|local| {
                if local.ty.is_known() {
                    !borrows(self.terms(frame), local.ty)
                } else {
                    self.is_owned(frame, local.value)
                }
            }),
            Term::Cast { ty, .. } => !borrows(self.terms(frame), ty),
            Term::Construct { .. } | Term::Name(_) => true,
            Term::Call { callee, args } => {
                match (self.term(frame, callee), self.meaning(frame, callee, Want::Callee).members().first())
                {
                    (_, Some(own)) if !self.is_prelude(own.decl) => {
                        !borrows(&self.file(own.decl.file).outline().terms, self.decl(own.decl).ty)
                    }
                    (Term::Member { object, name, .. }, _) => {
                        name == name!("clone") || UNWRAPPING.has(&name) && self.is_owned(frame, object)
                    }
                    _ => self.terms(frame).items(args).first().is_none_or(|&held| self.is_owned(frame, held)),
                }
            }
            _ => false,
        })
    }

    /// A field is lent to a method that takes `&mut self`, and so are the fields that hold it.
    pub fn access_of(&self, frame: &Frame, site: &Site) -> Access {
        let holder = |&id: &TermId| {
            Some(self.parent_of(frame, id)).filter(|&it| matches!(self.term(frame, it), Term::Member { .. }))
        };
        let method = std::iter::successors(Some(site.term), holder)
            .skip(1)
            .last()
            .filter(|_| site.access == Access::Read);
        let is_called = |&it: &TermId| matches!(self.term(frame, self.parent_of(frame, it)), Term::Call { callee, .. } if callee == it);
        let Some(method) = method.filter(is_called) else { return site.access };
        let Term::Member { object, name, .. } = self.term(frame, method) else { return site.access };
        let changes = match self
            .meaning(frame, method, Want::Callee)
            .members()
            .first()
            .filter(|it| !self.is_prelude(it.decl))
        {
            Some(own) => self.decl(own.decl).has(flags::BORROWS_MUTABLY),
            None => {
                let class = self.value(frame, object).instance().map(|it| self.decl(it.decl).name);
                CHANGING.has(&name)
                    && class.is_some_and(|it| {
                        !SHARING.has(&it) || !matches!(&*name, "take" | "replace" | "swap" | "borrow_mut")
                    })
            }
        };
        if changes { Access::Address } else { site.access }
    }
}

fn borrows(terms: &Terms, ty: TermId) -> bool {
    match terms.get(ty) {
        Term::Reference(_) => true,
        Term::Apply { args, .. } => terms.items(args).first().is_some_and(|&first| borrows(terms, first)),
        Term::Named { value, .. } => borrows(terms, value),
        _ => false,
    }
}
