//! How Rust types its values: members come from impls, and through what a pointer leads to.

mod checks;
mod implied;
mod impls;
mod libraries;
mod receivers;
mod sorting;

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use crate::facts::{DeclId, Kind, Name, TermId};
use crate::index::{DeclRef, FileId};
use crate::name;
use crate::resolve::infer::{Infer, Meaning, Member, Place, Side, Type, Want};
use crate::resolve::{CyclicMemo, Memo};

pub struct Typing<'i, 'r, 's>(pub &'i Infer<'r, 's>);

type ByParameter = std::collections::HashMap<Option<DeclRef>, Vec<DeclRef>>;

#[derive(Default)]
struct Memos {
    /// These three are by the build too.
    sorted: CyclicMemo<(usize, sorting::Sought), Arc<sorting::Sorted>>,
    implementations: CyclicMemo<(usize, Type, DeclRef), Option<impls::Applied>>,
    associated: CyclicMemo<(usize, Type, Name), Option<Type>>,
    /// By the build and the name, the functions that take each type of the project's first, and the rest.
    by_parameter: Memo<(usize, Name), Rc<ByParameter>>,
    /// What holds each term of a body.
    parents: Memo<(FileId, Option<DeclId>), Rc<[TermId]>>,
}

impl<'r, 's> Deref for Typing<'_, 'r, 's> {
    type Target = Infer<'r, 's>;

    fn deref(&self) -> &Infer<'r, 's> {
        self.0
    }
}

impl Typing<'_, '_, '_> {
    pub fn member_of(&self, ty: &Type, name: Name, want: Want, side: Side, from: Place) -> Meaning {
        let own = || match ty {
            // A library's wrapper of one type probably holds one.
            Type::Outside(_, args) if name == name!("0") && args.len() == 1 => {
                Some(Meaning::Value(args[0].clone().guessed_if(true)))
            }
            _ => self.in_declared_types(ty, ty, name, want),
        };
        let implemented = || match ty {
            Type::Outside(..) => self.in_impls_for_library(ty, name, want, side, from),
            _ => self.in_impls(ty, name, want, side, from),
        };
        let is_concrete = ty.instance().is_some_and(|it| self.decl(it.decl).kind != Kind::Trait);
        let found = if want == Want::Callee && is_concrete {
            implemented().or_else(own)
        } else {
            own().or_else(implemented)
        };
        found.unwrap_or_else(|| self.member_beyond(ty, name, want, side, from))
    }

    /// A member that neither a type nor an impl in sight has.
    fn member_beyond(&self, ty: &Type, name: Name, want: Want, side: Side, from: Place) -> Meaning {
        let target = self.deref_target(ty).filter(|_| side == Side::Instance);
        let behind = target.map(|target| self.member(&target, name, want, from));
        let is_offered = |it: &Member| side.offers(self.decl(it.decl));
        let of_root =
            self.in_root_class(ty, name, want).filter(|found| found.members().iter().all(is_offered));
        // A wrapper is cloned as a whole; any other method that all values have, its content has too.
        let is_own_method =
            |it: &Meaning| it.members().iter().any(|it| !self.is_prelude(it.decl)) && name != name!("clone");
        match (behind, of_root, ty) {
            (Some(behind), ..) if is_own_method(&behind) => behind,
            (_, Some(root), _) => root,
            (.., Type::Outside(..)) if side == Side::Instance => self.in_library(ty, name, want, from),
            (.., Type::Outside(..)) => {
                self.in_extension_trait(ty, name, side, from).unwrap_or(Meaning::Outside)
            }
            (None | Some(Meaning::Outside), ..)
                if let Some(found) = self.in_unseen_impl(ty, name, side, from) =>
            {
                found
            }
            (behind, ..) => behind.unwrap_or_else(|| self.missing_member(ty)),
        }
    }
}
