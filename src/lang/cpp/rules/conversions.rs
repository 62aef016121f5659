//! How well an argument converts to a parameter.

use std::rc::Rc;

use super::Cpp;
use super::frame::Frame;
use super::lookup::Member;
use super::operators::is_narrow;
use super::overloads::{Arguments, Call};
use super::ty::{Instance, Ty, Value};
use crate::facts::{Kind, Name};
use crate::lang::cpp::flags;
use crate::name;
use crate::resolve::MemberSort;

/// Best first. The numbers are summed over a call's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Exact = 0,
    Promotion = 2,
    Conversion = 4,
    /// Too little is known: it may be exact, or impossible.
    Unsure = 5,
    UserDefined = 8,
    /// Possible only through something that the project does not show.
    Unlikely = 12,
    Ellipsis = 16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    pub rank: Rank,
    /// Decides within a rank: added `const`, or steps to a base.
    pub detail: u8,
    /// For a reference, whether it is to `const`, which is the worse way to bind.
    pub binding: Option<bool>,
}

impl Fit {
    pub fn of(rank: Rank) -> Fit {
        Fit { rank, detail: 0, binding: None }
    }

    pub fn is_sure(self) -> bool {
        !matches!(self.rank, Rank::Unsure | Rank::Unlikely)
    }

    pub fn worse_by(self, detail: u8) -> Fit {
        Fit { detail: self.detail.saturating_add(detail), ..self }
    }
}

/// A conversion has at most one step through a constructor or a conversion operator.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum UserConversions {
    Allowed,
    Spent,
}

/// Puts `void*` behind every base, and `bool` behind that.
const LAST_RESORT: u8 = 32;

impl Cpp<'_, '_> {
    /// `None` when the argument cannot be passed.
    pub(super) fn fit(
        &self,
        frame: &Frame,
        argument: &Value,
        param: &Ty,
        user: UserConversions,
    ) -> Option<Fit> {
        if argument.ty.is_vague() || param.is_vague() {
            return Some(Fit::of(Rank::Unsure));
        }
        let direct = self.standard_fit(frame, argument, param.bare());
        if matches!(param, Ty::Reference(_)) && !param.is_const() {
            let binds = |fit: &Fit| fit.rank == Rank::Exact || !fit.is_sure() || self.is_class(param);
            let fit = direct.filter(|fit| argument.is_place && !argument.ty.is_const() && binds(fit))?;
            return Some(Fit { binding: Some(false), ..fit });
        }
        let is_same_object = direct.is_some_and(|fit| fit.rank == Rank::Exact || self.is_class(param))
            && argument.ty.decayed() == *argument.ty.bare();
        let fit = match direct {
            Some(fit) if fit.is_sure() || user == UserConversions::Spent => fit,
            _ if user == UserConversions::Spent => return None,
            _ => self.fuel.spend(|| self.user_fit(frame, argument, param.bare())).or(direct)?,
        };
        match param {
            Ty::RvalueReference(_) if is_same_object && argument.is_place => None,
            Ty::RvalueReference(_) => Some(Fit { binding: Some(param.is_const()), ..fit }),
            Ty::Reference(_) => Some(Fit { binding: Some(true), ..fit }),
            _ => Some(Fit { binding: None, ..fit }),
        }
    }

    fn standard_fit(&self, frame: &Frame, argument: &Value, param: &Ty) -> Option<Fit> {
        let from = argument.ty.decayed();
        let same = self.same_type(&from, &param.decayed());
        if same == Some(true) {
            return Some(Fit::of(Rank::Exact));
        }
        let rank = match (&from, &param.decayed()) {
            (Ty::List(items), _) => return self.list_fit(frame, items, param),
            (Ty::Builtin(from), Ty::Builtin(to)) => numeric_rank(*from, *to),
            (Ty::Builtin(_), Ty::Pointer(_) | Ty::Null) if argument.is_zero => Rank::Conversion,
            (Ty::Null, Ty::Pointer(_)) => Rank::Conversion,
            (Ty::Pointer(from), Ty::Pointer(to)) => return self.pointer_fit(frame, from, to),
            (Ty::Pointer(_) | Ty::Function(_), Ty::Builtin(to)) if *to == name!("bool") => {
                return Some(Fit::of(Rank::Conversion).worse_by(2 * LAST_RESORT));
            }
            (Ty::Function(_), Ty::Pointer(to)) => return self.pointer_fit(frame, &from, to),
            (Ty::Named(named), Ty::Builtin(to)) => self.enum_rank(named, *to)?,
            (Ty::Named(from), Ty::Named(to)) => return self.base_fit(frame, from, to, same),
            (Ty::Named(from), Ty::Outside(..)) if self.has_unknown_base(from, frame.file) => Rank::Unsure,
            // A library's name may be an alias of any type but the project's own.
            (Ty::Outside(..), other) | (other, Ty::Outside(..)) if self.is_all_outside(other) => Rank::Unsure,
            (Ty::Outside(..), _) => return None,
            (_, Ty::Outside(..)) => Rank::Unlikely,
            _ if same.is_none() => Rank::Unsure,
            _ => return None,
        };
        Some(Fit::of(rank))
    }

    fn enum_rank(&self, named: &Instance, to: Name) -> Option<Rank> {
        let declared = self.decl(named.decl);
        if declared.kind != Kind::Enum || declared.has(flags::SCOPED) {
            return None;
        }
        let is_underlying = self.declared_type(named.decl, declared.ty, None) == Ty::Builtin(to);
        Some(if is_underlying || to == name!("int") { Rank::Promotion } else { Rank::Conversion })
    }

    fn base_fit(
        &self,
        frame: &Frame,
        from: &Rc<Instance>,
        to: &Rc<Instance>,
        same: Option<bool>,
    ) -> Option<Fit> {
        if same.is_none() {
            return Some(Fit::of(Rank::Unsure));
        }
        match self.distance(from, to, frame.file) {
            Some(steps) => Some(Fit::of(Rank::Conversion).worse_by(steps.saturating_mul(2))),
            None => self.has_unknown_base(from, frame.file).then_some(Fit::of(Rank::Unlikely)),
        }
    }

    fn pointer_fit(&self, frame: &Frame, from: &Ty, to: &Ty) -> Option<Fit> {
        if from.is_const() && !to.is_const() && !to.is_vague() {
            return None;
        }
        let fit = match (self.same_type(from.bare(), to.bare()), from.bare(), to.bare()) {
            (Some(true), ..) => Fit::of(Rank::Exact),
            (None, ..) => Fit::of(Rank::Unsure),
            (_, _, Ty::Builtin(to)) if *to == name!("void") => {
                Fit::of(Rank::Conversion).worse_by(LAST_RESORT)
            }
            (same, Ty::Named(from), Ty::Named(to)) => self.base_fit(frame, from, to, same)?,
            (_, Ty::Named(from), Ty::Outside(..)) if self.has_unknown_base(from, frame.file) => {
                Fit::of(Rank::Unsure)
            }
            // One of a library's classes may derive from another.
            (_, Ty::Outside(..), Ty::Outside(..)) => Fit::of(Rank::Unsure),
            (_, Ty::Pointer(from), Ty::Pointer(to))
                if self.same_type(from.bare(), to.bare()) == Some(true) =>
            {
                Fit::of(Rank::Exact).worse_by(1)
            }
            _ => return None,
        };
        Some(fit.worse_by(u8::from(to.is_const() && !from.is_const())))
    }

    fn list_fit(&self, frame: &Frame, items: &[Value], param: &Ty) -> Option<Fit> {
        let all_fit = |element: &Ty| {
            let fits = items.iter().map(|item| self.fit(frame, item, element, UserConversions::Allowed));
            fits.collect::<Option<Vec<_>>>()
                .map(|fits| fits.into_iter().max().unwrap_or(Fit::of(Rank::Exact)))
        };
        let Ty::Named(class) = param else {
            return match param {
                Ty::Array(element) => all_fit(element),
                Ty::Outside(..) => Some(Fit::of(Rank::Unsure)),
                _ => all_fit(param).filter(|_| items.len() <= 1),
            };
        };
        let class = self.complete(class, frame.file);
        if self.decl(class.decl).name == name!("initializer_list") {
            return all_fit(class.args.first()?);
        }
        let constructors = self.constructors_of(&class);
        let takes = |arguments: &[Value]| {
            let call = Call { checks_only_candidate: true, ..Call::new(frame, Arguments::Values(arguments)) };
            self.fuel.spend(|| self.choose(&call, &constructors)).is_some_and(|choice| choice.fits)
        };
        let is_copy = matches!(items, [only] if self.same_type(only.ty.bare(), param) == Some(true));
        let fits =
            constructors.is_empty() || is_copy || takes(items) || takes(&[Value::of(Ty::List(items.into()))]);
        fits.then_some(Fit::of(Rank::UserDefined))
    }

    fn user_fit(&self, frame: &Frame, argument: &Value, param: &Ty) -> Option<Fit> {
        if matches!(argument.ty, Ty::List(_)) {
            return None;
        }
        let by_constructor =
            || self.constructs(frame, argument, &self.complete(param.instance()?, frame.file));
        by_constructor().or_else(|| self.converts(frame, argument, param))
    }

    fn constructs(&self, frame: &Frame, argument: &Value, class: &Rc<Instance>) -> Option<Fit> {
        let fit = Fit::of(Rank::UserDefined);
        // Wrappers constrain their converting constructors in ways that declarations here do not show.
        match (class.args.first(), argument.ty.bare()) {
            (Some(Ty::Function(wanted)), given) if *given != Ty::Null => {
                return match self.signature_of(given) {
                    Some(given) => (given.params.len() == wanted.params.len()).then_some(fit),
                    None => self.is_class(given).then_some(Fit::of(Rank::Unlikely)),
                };
            }
            (Some(wanted), Ty::Named(given)) if self.takes_over_pointer(class, given) => {
                return self.pointer_fit(frame, given.args.first()?, wanted).map(|_| fit);
            }
            _ => {}
        }
        let mut constructors = self.constructors_of(class);
        constructors.retain(|member| !self.decl(member.decl).has(flags::EXPLICIT));
        let call = Call {
            checks_only_candidate: true,
            user_conversions: UserConversions::Spent,
            ..Call::new(frame, Arguments::Values(std::slice::from_ref(argument)))
        };
        let Some(choice) = self.choose(&call, &constructors).filter(|choice| choice.fits) else {
            let is_open = self.inherits_unknown_constructors(class) && !self.is_class(&argument.ty);
            return is_open.then_some(Fit::of(Rank::Unlikely));
        };
        let is_doubtful = matches!(argument.ty.bare(), Ty::Outside(..))
            || !self.decl(choice.member.decl).generics.is_empty();
        Some(if is_doubtful { Fit::of(Rank::Unlikely) } else { fit })
    }

    /// Whether one smart pointer is made from another, if what they point to allows it.
    fn takes_over_pointer(&self, class: &Instance, given: &Instance) -> bool {
        let (wanted, offered) = (self.decl(class.decl).name, self.decl(given.decl).name);
        wanted == offered && wanted.ends_with("_ptr")
            || matches!(
                (wanted.as_str(), offered.as_str()),
                ("shared_ptr", "unique_ptr") | ("weak_ptr", "shared_ptr")
            )
    }

    fn converts(&self, frame: &Frame, argument: &Value, param: &Ty) -> Option<Fit> {
        let lineage = self.lineage(argument.ty.instance()?, frame.file);
        let operators = lineage.iter().flat_map(|(class, _)| {
            self.members(class.decl, MemberSort::Flagged(flags::CONVERSION.bits()))
                .map(|decl| Member { decl, class: Some(class.clone()) })
        });
        let implicit = operators.filter(|member| !self.decl(member.decl).has(flags::EXPLICIT));
        let results = implicit.map(|member| self.declared_value(&member, member.class.clone()));
        let best =
            results.filter_map(|result| self.fit(frame, &result, param, UserConversions::Spent)).min()?;
        Some(Fit {
            rank: if best.is_sure() { Rank::UserDefined } else { Rank::Unlikely },
            detail: best.rank as u8,
            binding: None,
        })
    }
}

fn numeric_rank(from: Name, to: Name) -> Rank {
    let is_promotion =
        is_narrow(from) && to == name!("int") || from == name!("float") && to == name!("double");
    if is_promotion { Rank::Promotion } else { Rank::Conversion }
}
