//! Types that the source leaves open, and that the compiler takes from elsewhere: the `_` of
//! `Vec<_>`, the items of `Vec::new()`, a variable that starts as `None`.

use super::Extractor;
use crate::facts::{Local, Term, TermId};
use crate::name;
use crate::syntax::body::TermList;

impl Extractor<'_> {
    /// A declared type, with each `_` taken from the value that it is declared for.
    pub(super) fn fill_holes(&mut self, ty: TermId, value: TermId) -> TermId {
        if !self.has_hole(ty) {
            return ty;
        }
        match self.collected_from(value) {
            Some(iterator) => {
                let item = self.element_of(iterator);
                self.collection_of(ty, item)
            }
            None => self.filled(ty, value),
        }
    }

    /// The value of `collect::<T>()`.
    pub(super) fn collected(&mut self, callee: TermId, call: TermId) -> Option<TermId> {
        let Term::Apply { args, .. } = self.walk.term(callee) else { return None };
        self.collected_from(call)?;
        let ty = self.fill_holes(*self.walk.body().terms.items(args).first()?, call);
        Some(self.instance(ty))
    }

    /// Gives a local that has had no value yet, or only `None`, the type of what is assigned to it.
    pub(super) fn learn_from_assignment(&mut self, target: TermId, value: TermId) {
        let Some(local) = self.untyped_local(target) else { return };
        if !local.value.is_known() || self.walk.term(local.value) == Term::Name(name!("None")) {
            self.walk.assign(local.name, value);
        }
    }

    /// Gives a standard collection that started empty the type of what is first put in it.
    pub(super) fn learn_from_insertion(&mut self, object: TermId, method: &str, arguments: &[TermId]) {
        let terms = &self.walk.body().terms;
        let Some(local) = self.untyped_local(object) else { return };
        let Term::Call { callee, .. } = terms.get(local.value) else { return };
        let Term::Scoped { scope, name: maker } = terms.get(callee) else { return };
        let (Term::Name(collection) | Term::Builtin(collection) | Term::Scoped { name: collection, .. }) =
            terms.get(scope)
        else {
            return;
        };
        let inserts = match (method, arguments.len()) {
            ("push" | "push_back" | "push_front", 1) => {
                matches!(&*collection, "Vec" | "VecDeque" | "BinaryHeap")
            }
            ("insert", 1) => matches!(&*collection, "HashSet" | "BTreeSet"),
            ("insert", 2) => matches!(&*collection, "HashMap" | "BTreeMap"),
            _ => false,
        };
        if inserts && matches!(&*maker, "new" | "default" | "with_capacity") {
            let types: TermList =
                arguments.iter().map(|&argument| self.walk.add(Term::TypeOf(argument))).collect();
            let ty = self.apply(scope, &types);
            let value = self.instance(ty);
            self.walk.assign(local.name, value);
        }
    }

    fn untyped_local(&self, term: TermId) -> Option<Local> {
        let Term::Local(id) = self.walk.term(term) else { return None };
        self.walk.body().local(id).copied().filter(|local| !local.ty.is_known())
    }

    fn has_hole(&self, ty: TermId) -> bool {
        match self.walk.term(ty) {
            Term::Infer => true,
            Term::Apply { args, .. } => self.has_hole(args),
            _ => self.walk.body().terms.items(ty).iter().any(|&item| self.has_hole(item)),
        }
    }

    /// The iterator of a call of `collect`.
    fn collected_from(&self, value: TermId) -> Option<TermId> {
        let Term::Call { callee, args: TermId::EMPTY } = self.walk.term(value) else { return None };
        let method = if let Term::Apply { generic, .. } = self.walk.term(callee) { generic } else { callee };
        match self.walk.term(method) {
            Term::Member { object, name, .. } if name == name!("collect") => Some(object),
            _ => None,
        }
    }

    /// `ty`, as a collection that is made of values like `item`.
    fn collection_of(&mut self, ty: TermId, item: TermId) -> TermId {
        let terms = &self.walk.body().terms;
        let Term::Apply { generic, args } = terms.get(ty) else { return TermId::UNKNOWN };
        let is_wrapper = terms.last_name(generic).is_some_and(|name| matches!(&*name, "Result" | "Option"));
        let mut arguments = TermList::from_slice(terms.items(args));
        match &mut arguments[..] {
            [inner, ..] if is_wrapper => {
                let item = self.walk.implied_call(item, name!("unwrap"), &[]);
                *inner = self.collection_of(*inner, item);
            }
            [only] => *only = self.filled(*only, item),
            _ => arguments = self.filled_parts(args, item),
        }
        self.apply(generic, &arguments)
    }

    fn filled(&mut self, ty: TermId, value: TermId) -> TermId {
        match self.walk.term(ty) {
            Term::Infer => self.walk.add(Term::TypeOf(value)),
            Term::List { .. } => {
                let items = self.filled_parts(ty, value);
                self.walk.list(&items)
            }
            Term::Apply { generic, args } if self.walk.body().terms.items(args).len() == 1 => {
                let arguments = self.filled_parts(args, value);
                self.apply(generic, &arguments)
            }
            _ => ty,
        }
    }

    fn filled_parts(&mut self, list: TermId, whole: TermId) -> TermList {
        let items = TermList::from_slice(self.walk.body().terms.items(list));
        let fill = |(index, item)| {
            let part = self.walk.add(Term::Part { whole, index });
            self.filled(item, part)
        };
        (0..).zip(items).map(fill).collect()
    }
}
