//! Lists, sets, dictionaries and tuples, written out or by comprehension.

use super::assignments::Assigned;
use super::{Extractor, name_of};
use crate::facts::{Name, Term, TermId};
use crate::lang::python::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::details::{Detail, MAX_ITEMS};

/// The first items give a collection its type, so that a table of data makes few terms.
const SAMPLED_ITEMS: usize = 8;

impl Extractor<'_> {
    pub(super) fn display(&mut self, node: Node) -> TermId {
        let is_fixed =
            |(index, item): (usize, Node)| index < 2 * SAMPLED_ITEMS && item.kind() != Syntax::Splat;
        if node.kind() == Syntax::Tuple && node.children().enumerate().all(is_fixed) {
            let items: TermList = node.children().map(|item| self.expression(item)).collect();
            return if items.is_empty() { self.collection(node, &[], &[]) } else { self.walk.list(&items) };
        }
        let (mut keys, mut values) = (TermList::new(), TermList::new());
        for item in node.children() {
            // A long list of calls may be one of routes.
            if values.len() < SAMPLED_ITEMS
                || values.len() < MAX_ITEMS
                    && node.kind() == Syntax::List
                    && !matches!(
                        item.kind(),
                        Syntax::String | Syntax::Integer | Syntax::Float | Syntax::Dictionary | Syntax::List
                    )
            {
                self.item(item, &mut keys, &mut values);
            } else {
                self.visit(item);
            }
        }
        let whole = self.collection(node, &keys, &values[..values.len().min(SAMPLED_ITEMS)]);
        if node.kind() == Syntax::Dictionary {
            whole
        } else {
            self.walk.describe(whole, Detail::List(values.to_vec()))
        }
    }

    pub(super) fn comprehension(&mut self, node: Node) -> TermId {
        let (scope, mark) = (self.walk.builder().mark(), self.mark());
        for clause in node.children().filter(|it| it.role() != Field::Body) {
            self.comprehension_clause(clause);
        }
        let (mut keys, mut values) = (TermList::new(), TermList::new());
        node.field(Field::Body).into_iter().for_each(|item| self.item(item, &mut keys, &mut values));
        self.walk.builder().restore(scope);
        self.end_narrowing(mark);
        self.collection(node, &keys, &values)
    }

    /// What a loop over a value binds.
    pub(super) fn element(&mut self, items: TermId, is_async: bool) -> TermId {
        if let listed @ [_, ..] = self.walk.body().terms.items(items) {
            return self.either(&TermList::from_slice(listed));
        }
        let (start, step) = if is_async {
            (name!("__aiter__"), name!("__anext__"))
        } else {
            (name!("__iter__"), name!("__next__"))
        };
        let iterator = self.walk.implied_call(items, start, &[]);
        let next = self.walk.implied_call(iterator, step, &[]);
        if is_async { self.awaited(next) } else { self.walk.describe(next, Detail::Item(items)) }
    }

    fn comprehension_clause(&mut self, clause: Node) {
        let Some(target) = clause.field(Field::Left) else {
            self.visit(clause);
            let condition = clause.first().filter(|_| clause.kind() == Syntax::IfClause);
            return condition.into_iter().for_each(|condition| self.assume(condition, true));
        };
        self.marker(name!("for"), clause);
        let sources: TermList = clause.fields(Field::Right).map(|source| self.expression(source)).collect();
        let items = if let [only] = *sources { only } else { self.walk.list(&sources) };
        self.imply_loop(clause, items);
        let value = self.element(items, clause.token() == "async");
        let mut names = Vec::new();
        target.target_names(&mut names);
        for &name in &names {
            self.walk.builder().bind(name_of(name), TermId::UNKNOWN, TermId::UNKNOWN);
        }
        // These locals end with the comprehension, and must not pass for changes to outer namesakes.
        let (mark, assignments) = (self.mark(), self.scope().history.len());
        self.assign(target, Assigned::value(target, value));
        let builder = self.walk.builder();
        let locals: Vec<(Name, _)> =
            names.into_iter().map(name_of).filter_map(|name| Some((name, builder.local(name)?))).collect();
        self.undo(mark);
        self.scope_mut().history.truncate(assignments);
        locals.into_iter().for_each(|(name, local)| self.walk.builder().rebind(name, local));
    }

    fn item(&mut self, item: Node, keys: &mut TermList, values: &mut TermList) {
        let value = match item.kind() {
            Syntax::Pair => {
                keys.push(self.value(item.field(Field::Key)));
                self.value(item.field(Field::Value))
            }
            Syntax::Splat => {
                let items = self.value(item.first());
                self.element(items, false)
            }
            Syntax::DoubleSplat => {
                let entries = self.value(item.first());
                keys.push(self.element(entries, false));
                self.walk.implied_call(entries, name!("__getitem__"), &[TermId::UNKNOWN])
            }
            _ => self.expression(item),
        };
        values.push(value);
    }

    fn collection(&mut self, node: Node, keys: &[TermId], values: &[TermId]) -> TermId {
        let value = self.sample(values);
        let maker = match node.kind() {
            Syntax::Dictionary | Syntax::DictionaryComprehension => {
                let key = self.sample(keys);
                return self.walk.prelude_call(name!("_dict"), &[key, value]);
            }
            Syntax::Set | Syntax::SetComprehension => name!("_set"),
            Syntax::Tuple => name!("_tuple"),
            Syntax::Generator if node.children().any(|it| it.token() == "async") => name!("_async_generator"),
            Syntax::Generator => name!("_generator"),
            _ => name!("_list"),
        };
        self.walk.prelude_call(maker, &[value])
    }

    /// An empty collection may be filled with anything.
    fn sample(&mut self, items: &[TermId]) -> TermId {
        let mut items = TermList::from_slice(items);
        items.dedup_by(|one, other| self.walk.term(*one) == self.walk.term(*other));
        items.retain(|item| self.walk.term(*item) != Term::Null);
        if items.is_empty() { TermId::UNKNOWN } else { self.either(&items) }
    }
}
