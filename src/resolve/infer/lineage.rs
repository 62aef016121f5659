//! The bases of a class, and the order in which their members are found.

use std::rc::Rc;

use itertools::Itertools;

use super::Infer;
use super::names::{Meaning, Want};
use super::ty::{Instance, Type};
use crate::facts::{Kind, Name};
use crate::resolve::Basis;

const MAX_BASES: usize = 64;

impl Infer<'_, '_> {
    /// A member of a class or of its bases, in method order from the place `start` on.
    pub fn in_lineage(
        &self,
        class: &Rc<Instance>,
        start: usize,
        this: &Type,
        name: Name,
        want: Want,
    ) -> Option<Meaning> {
        let lineage = self.lineage(class);
        lineage.iter().enumerate().skip(start).find_map(|(distance, base)| {
            let (found, earlier) = (self.in_class(base, this, name, want)?, &lineage[..distance]);
            if earlier.iter().any(|it| self.omits(it, base, name)) {
                return None;
            }
            let mut basis = Basis::empty();
            basis.set(Basis::BASE_CLASS, distance > 0);
            basis.set(Basis::GUESSED_RECEIVER, earlier.iter().any(|it| self.puts_library_before(it, base)));
            Some(found.with(basis))
        })
    }

    /// Whether a class lists a library's class, whose members are not known, before the way to one of its bases.
    fn puts_library_before(&self, class: &Rc<Instance>, base: &Rc<Instance>) -> bool {
        let is_class = self.decl(class.decl).kind == Kind::Class && !self.is_prelude(base.decl);
        let leads_on = |ty: &Type| self.upcast(ty, base.decl).is_some();
        let bases = if is_class { self.bases(class) } else { Vec::new() };
        bases.iter().position(leads_on).is_some_and(|way| bases[..way].iter().any(Type::is_from_library))
    }

    /// Whether a class inherits from `base` only through a subset that leaves a member out.
    fn omits(&self, class: &Rc<Instance>, base: &Rc<Instance>, name: Name) -> bool {
        let leads_to_base = |ty: &&Type| self.upcast(ty, base.decl).is_some();
        let written = self.written_bases(class);
        let is_hiding = |ty: &Type| matches!(ty, Type::Subset(subset) if subset.hides(name));
        written.iter().any(is_hiding)
            && written.iter().filter(leads_to_base).map(is_hiding).all_equal_value() == Ok(true)
    }

    pub fn bases(&self, class: &Rc<Instance>) -> Vec<Type> {
        let parts = |base: Type| match base.whole() {
            Type::Both(parts) => parts.iter().map(|it| it.whole().clone()).collect(),
            whole => whole.alternatives().to_vec(),
        };
        self.written_bases(class).into_iter().flat_map(parts).collect()
    }

    fn written_bases(&self, class: &Rc<Instance>) -> Vec<Type> {
        let bases = self.file(class.decl.file).outline().terms.items(self.decl(class.decl).bases);
        let base =
            |&id| self.substitute(&self.declared(class.decl, id), Some(class), &Type::Named(class.clone()));
        bases.iter().map(base).collect()
    }

    /// A class and its bases in method order: depth first, but a shared base after all that derive from it.
    pub fn lineage(&self, class: &Rc<Instance>) -> Vec<Rc<Instance>> {
        let (mut order, mut pending) = (Vec::<Rc<Instance>>::new(), vec![class.clone()]);
        for _ in 0..MAX_BASES {
            let Some(next) = pending.pop() else { break };
            pending.extend(self.bases(&next).iter().rev().filter_map(Type::instance).cloned());
            order.retain(|earlier| earlier.decl != next.decl);
            order.push(next);
        }
        order
    }
}
