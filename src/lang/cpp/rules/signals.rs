//! Qt: which slots a signal is connected to.

use std::rc::Rc;

use itertools::Itertools;

use super::Cpp;
use crate::facts::{Body, Flags, Kind, Name, Origin, Site, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::name;
use crate::resolve::Symbol;

impl Cpp<'_, '_> {
    /// Empty for any function but a signal, which the project declares and never defines.
    pub(super) fn slots_of(&self, function: DeclRef) -> Rc<[DeclRef]> {
        let declared = self.decl(function);
        if declared.kind != Kind::Method || declared.has(Flags::DEFINITION | Flags::ABSTRACT) {
            return Rc::default();
        }
        self.memos.slots.get_or(function, || {
            let all = self.connections(declared.name).into_iter();
            all.filter(|&[signal, _]| signal == function).map(|[_, slot]| slot).unique().collect()
        })
    }

    pub(super) fn signals_of(&self, slot: &Symbol) -> Vec<Name> {
        let own =
            self.connections(slot.name).into_iter().filter(|[_, other]| slot.declarations.contains(other));
        own.map(|[signal, _]| self.decl(signal).name).collect()
    }

    /// Each signal with its slot, where one of them has a name.
    fn connections(&self, name: Name) -> Vec<[DeclRef; 2]> {
        let (connect, mut found) = (name!("connect"), Vec::new());
        for file in self
            .snapshot()
            .files_mentioning(&[connect])
            .into_iter()
            .filter(|file| file.outline().mentions(name))
        {
            for body in file.facts.bodies().mentioning(&[connect]) {
                let calls = body.sites.iter().filter(|site| site.name == connect);
                let pairs = calls
                    .filter_map(|call| ends(body, call))
                    .filter(|ends| ends.iter().any(|it| it.name == name));
                let bound = pairs.map(|ends| ends.map(|site| self.bind(file.id, body, site).target));
                found.extend(bound.filter_map(|[signal, slot]| Some([signal?, slot?])));
            }
        }
        found
    }
}

/// The two members that a call of `connect` is given.
fn ends<'b>(body: &'b Body, call: &Site) -> Option<[&'b Site; 2]> {
    let Term::Call { args, .. } = body.terms.get(call.term) else { return None };
    let after = &body.sites[body.sites.partition_point(|site| site.position <= call.position)..];
    let member = |&argument: &TermId| match body.terms.get(argument) {
        Term::Unary { op: UnaryOp::AddressOf, operand }
            if matches!(body.terms.get(operand), Term::Scoped { .. }) =>
        {
            after.iter().find(|site| site.term == operand)
        }
        _ => after.iter().find(|site| site.term == argument).filter(|site| site.origin == Origin::Framework),
    };
    body.terms.items(args).iter().filter_map(member).next_array()
}
