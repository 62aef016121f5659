//! The ways in which a value of one type is a value of another.

use super::{Known, Typing};
use crate::facts::modifiers::SEALED;
use crate::resolve::infer::{Fit, Instance, Type};
use crate::resolve::overloads::Conversion;

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    Widened,
    Boxed,
    /// By code that a type declares.
    Custom,
}

/// `None` if there is no way.
pub type Converted = Option<Conversion<Rank>>;

/// Whether a value is written as a literal, which may fit a type that its own does not.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Constant {
    #[default]
    No,
    Zero,
    Other,
}

pub fn sure(rank: Rank) -> Converted {
    Some(Conversion { rank, is_sure: true })
}

pub fn unsure(rank: Rank) -> Converted {
    Some(Conversion { rank, is_sure: false })
}

/// A type, and whether it is only a guess.
pub fn surely(ty: &Type) -> (&Type, bool) {
    match ty {
        Type::Union(all) => (all.iter().find(|it| **it != Type::Unknown).unwrap_or(&Type::Unknown), true),
        _ => (ty, false),
    }
}

/// Whether a value may be of any type at all.
pub fn is_vague(ty: &Type) -> bool {
    matches!(ty, Type::Unknown | Type::Foreign(_)) || matches!(ty, Type::Outside(name, _) if name.is_empty())
}

impl Typing<'_, '_, '_> {
    /// How a value becomes a type, by the rules of its language.
    pub fn convert(&self, given: &Type, wanted: &Type, constant: Constant) -> Converted {
        let ((given, is_guess), (wanted, is_wanted_guess)) = (surely(given), surely(wanted));
        let converted = self.fuel.spend(|| self.language.convert(self, given, wanted, constant));
        match converted {
            _ if !is_guess && !is_wanted_guess => converted,
            Some(_) if self.is(wanted, Known::Root) => converted,
            // A guess that does not fit is more likely to be right than not.
            _ => unsure(
                converted.filter(|it| it.is_sure || is_vague(given)).map_or(Rank::Custom, |it| it.rank),
            ),
        }
    }

    pub fn sameness(&self, one: &Type, other: &Type) -> Fit {
        let all = |own: &[Type], theirs: &[Type]| {
            own.iter().zip(theirs).map(|(own, theirs)| self.sameness(own, theirs)).min().unwrap_or(Fit::Yes)
        };
        match (one, other) {
            _ if is_vague(one) || is_vague(other) => Fit::Maybe,
            (Type::Union(_), _) | (_, Type::Union(_)) => {
                self.sameness(surely(one).0, surely(other).0).min(Fit::Maybe)
            }
            (Type::Named(own), Type::Named(theirs)) if own.decl == theirs.decl => {
                all(&own.args, &theirs.args)
            }
            (Type::Outside(own, args), Type::Outside(theirs, others)) if own == theirs => all(args, others),
            (Type::Tuple(own), Type::Tuple(theirs)) if own.len() == theirs.len() => own
                .iter()
                .zip(theirs.iter())
                .map(|(own, theirs)| self.sameness(&own.1, &theirs.1))
                .fold(Fit::Yes, Fit::min),
            _ if one == other => Fit::Yes,
            _ => Fit::No,
        }
    }

    /// Whether a value is already of a type: of that very one, or of one below it.
    pub fn subtype(&self, given: &Type, wanted: &Type) -> Converted {
        let widened = |it: Converted| it.map(|it| Conversion { rank: it.rank.max(Rank::Widened), ..it });
        self.fuel.spend(|| match (given, wanted) {
            (_, Type::Nothing) => sure(Rank::Widened),
            _ if self.sameness(given, wanted) == Fit::Yes => sure(Rank::Exact),
            _ if self.is(given, Known::Void) => None,
            _ if self.is(wanted, Known::Root) => sure(Rank::Widened),
            // A library knows a type of the project's only if it is handed one, or is told what is wanted.
            (Type::Outside(_, handed), Type::Named(class))
                if is_vague(given) && handed.is_empty() && !self.is_prelude(class.decl) =>
            {
                unsure(Rank::Custom)
            }
            _ if is_vague(given) && self.signature(wanted).is_some() => unsure(Rank::Custom),
            _ if is_vague(given) || is_vague(wanted) => unsure(Rank::Exact),
            (Type::Union(_), _) | (_, Type::Union(_)) => unsure(Rank::Widened),
            (Type::Nothing, _) => sure(Rank::Widened).filter(|_| !self.is_value_type(wanted)),
            (_, Type::Both(parts)) => widened(worst(parts.iter().map(|it| self.subtype(given, it)))),
            (Type::Both(parts), _) => widened(best(parts.iter().map(|it| self.subtype(it, wanted)))),
            (Type::Param(..), _) => widened(self.subtype(&self.upper_bound(given), wanted)),
            (Type::Named(own), Type::Named(class)) => {
                let seen = self.as_instances(given, class.decl);
                let is_hidden =
                    || !self.ancestry(own.decl).libraries.is_empty() && self.may_be_below_library(class);
                best(seen.iter().map(|it| self.arguments_fit(it, class)))
                    .or_else(|| unsure(Rank::Widened).filter(|_| seen.is_empty() && is_hidden()))
            }
            (Type::Named(own), Type::Outside(name, _)) => {
                let libraries = &self.ancestry(own.decl).libraries;
                let is_named =
                    libraries.iter().any(|it| matches!(it, Type::Outside(base, _) if base == name));
                (!libraries.is_empty()).then_some(Conversion { rank: Rank::Widened, is_sure: is_named })
            }
            (Type::Outside(own, args), Type::Outside(name, others)) if own == name => {
                let fits = worst(
                    args.iter().zip(others.iter()).map(|(own, theirs)| self.argument_fits(own, theirs)),
                );
                fits.or(unsure(Rank::Widened))
            }
            (Type::Outside(..), Type::Outside(..)) => unsure(Rank::Widened),
            (Type::Outside(..), Type::Named(class)) => {
                unsure(Rank::Widened).filter(|_| self.may_be_below_library(class))
            }
            (Type::Tuple(own), Type::Tuple(theirs)) if own.len() == theirs.len() => {
                let parts = own.iter().zip(theirs.iter());
                widened(worst(parts.map(|(own, theirs)| self.convert(&own.1, &theirs.1, Constant::Other))))
            }
            _ => None,
        })
    }

    pub fn is_value_type(&self, ty: &Type) -> bool {
        matches!(ty, Type::Tuple(_))
            || ty.instance().is_some_and(|it| self.language.is_value_type(self.decl(it.decl)))
    }

    /// Whether a library's type may derive from a class.
    fn may_be_below_library(&self, class: &Instance) -> bool {
        let declared = self.decl(class.decl);
        self.is_prelude(class.decl) && !declared.has(SEALED) && !self.language.is_value_type(declared)
    }

    fn arguments_fit(&self, given: &Instance, wanted: &Instance) -> Converted {
        let is_array = self.decl(wanted.decl).name == self.language.name_of(Known::Array);
        let fits = |(own, theirs): (&Type, &Type)| match self.argument_fits(own, theirs) {
            Some(_) if is_array && *own != Type::Nothing => self.subtype(own, theirs),
            fit => fit,
        };
        worst(given.args.iter().zip(&wanted.args).map(fits).chain([sure(Rank::Widened)]))
    }

    /// Variance is not recorded. In code that compiles, it seldom tells overloads apart that this does not.
    fn argument_fits(&self, given: &Type, wanted: &Type) -> Converted {
        match self.sameness(given, wanted) {
            _ if *given == Type::Nothing || *wanted == Type::Nothing => sure(Rank::Widened),
            Fit::Yes => sure(Rank::Widened),
            Fit::Maybe if is_vague(given) && is_vague(wanted) || self.is(wanted, Known::Root) => {
                sure(Rank::Widened)
            }
            Fit::Maybe => unsure(Rank::Widened),
            Fit::No if self.is_value_type(given) || self.is_value_type(wanted) => {
                let are_alike = given.instance().map(|it| it.decl) == wanted.instance().map(|it| it.decl);
                self.subtype(given, wanted).filter(|_| are_alike)
            }
            Fit::No => best([self.subtype(given, wanted), self.subtype(wanted, given)].into_iter()),
        }
    }
}

/// The way of a value that must take all of some ways.
pub(super) fn worst(mut ways: impl Iterator<Item = Converted>) -> Converted {
    let start = Conversion { rank: Rank::Exact, is_sure: true };
    ways.try_fold(start, |all, way| {
        way.map(|it| Conversion { rank: all.rank.max(it.rank), is_sure: all.is_sure && it.is_sure })
    })
}

fn best(ways: impl Iterator<Item = Converted>) -> Converted {
    ways.flatten().min_by_key(|it| (!it.is_sure, it.rank))
}
