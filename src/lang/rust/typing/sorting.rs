//! Sorts impls and their members by the type that they are for, so that a lookup tries only those that may apply.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Memos, Typing};
use crate::facts::{Kind, Name, Term, TermId};
use crate::index::DeclRef;
use crate::resolve::Frame;
use crate::resolve::infer::{Meaning, Type, Want};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sought {
    /// Of a trait.
    Impls(DeclRef),
    /// All that impls and traits declare under a name.
    Members(Name),
    /// The types that impls declare under a name.
    Aliases(Name),
    /// The project's own methods of a name in the impls of a standard trait.
    Standard(Name, Name),
    /// The same, by the type of their first parameter.
    Taking(Name, Name),
}

#[derive(Default)]
pub(super) struct Sorted {
    /// `None` for a tuple, or a type of a library.
    specific: FxHashMap<Option<DeclRef>, Vec<DeclRef>>,
    /// Those that may be for any type.
    blanket: Vec<DeclRef>,
}

impl Sorted {
    /// In the order in which they count.
    pub fn candidates(&self, ty: &Type) -> impl Iterator<Item = DeclRef> {
        self.candidates_among([named(ty)])
    }

    pub fn candidates_among(
        &self,
        types: impl IntoIterator<Item = Option<DeclRef>>,
    ) -> impl Iterator<Item = DeclRef> {
        types.into_iter().filter_map(|it| self.specific.get(&it)).flatten().chain(&self.blanket).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.specific.is_empty() && self.blanket.is_empty()
    }
}

fn named(ty: &Type) -> Option<DeclRef> {
    if let Type::Named(instance) = ty { Some(instance.decl) } else { None }
}

impl Typing<'_, '_, '_> {
    pub(super) fn sorted(&self, sought: Sought) -> Arc<Sorted> {
        let sort = || {
            let mut sorted = Sorted::default();
            for item in self.all_of(sought) {
                match self.fuel.apart(|| self.type_for(item, sought)) {
                    Some(ty) => sorted.specific.entry(ty).or_default().push(item),
                    None => sorted.blanket.push(item),
                }
            }
            sorted
        };
        let key = (self.build, sought);
        self.fuel.remember(&self.memos::<Memos>().sorted, key, || self.shared(key, sort))
    }

    fn all_of(&self, sought: Sought) -> Vec<DeclRef> {
        let holder = |it: DeclRef| self.parent(it).map(|it| self.decl(it).kind);
        match sought {
            Sought::Impls(of) => self.impls_of(of),
            Sought::Members(name) => {
                let namesakes = self.named(name).map(|it| it.decl);
                namesakes.filter(|&it| matches!(holder(it), Some(Kind::Impl | Kind::Trait))).collect()
            }
            Sought::Aliases(name) => {
                let aliases = self.named(name).filter(|it| it.kind == Kind::Type).map(|it| it.decl);
                aliases
                    .filter(|&it| holder(it) == Some(Kind::Impl))
                    .sorted_by_key(|&it| self.stable_order(it))
                    .collect()
            }
            Sought::Standard(of, name) | Sought::Taking(of, name) => self.methods_in_impls_of(of, name),
        }
    }

    /// `None` if it may be for any.
    fn type_for(&self, item: DeclRef, sought: Sought) -> Option<Option<DeclRef>> {
        let block = match sought {
            Sought::Impls(_) => item,
            Sought::Taking(..) => {
                let taken = named(&self.declared_parameter(item, 0));
                return taken.filter(|&it| matches!(self.decl(it).kind, Kind::Struct | Kind::Enum)).map(Some);
            }
            _ => self.parent(item).filter(|&it| self.decl(it).kind == Kind::Impl)?,
        };
        let ty = self.decl(block).ty;
        self.plain_head(block, ty).map(Some).or_else(|| match self.declared(block, ty) {
            Type::Param(..) => None,
            target => Some(named(&target)),
        })
    }

    /// The declaration that a type in an impl's head surely names. Its arguments are left aside, since what they
    /// project may need all impls of that very trait.
    pub(super) fn plain_head(&self, block: DeclRef, ty: TermId) -> Option<DeclRef> {
        let frame = Frame::of_decl(block);
        let path = match self.term(&frame, ty) {
            Term::Apply { generic, .. } => generic,
            Term::Name(_) | Term::Scoped { .. } => ty,
            _ => return None,
        };
        let Meaning::Members(members, basis) = self.meaning(&frame, path, Want::Type) else { return None };
        let only = members.iter().exactly_one().ok().filter(|_| !basis.is_guess())?.decl;
        matches!(self.decl(only).kind, Kind::Trait | Kind::Struct | Kind::Enum).then_some(only)
    }
}
