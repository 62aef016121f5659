//! Expressions: their terms, and the sites of the names in them.

use super::assignments::Assigned;
use super::types::spells_type;
use super::{Extractor, name_of};
use crate::facts::{Access, Name, Term, TermId, UnaryOp};
use crate::lang::python::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::details::{Detail, Piece};

impl Extractor<'_> {
    pub(super) fn value(&mut self, node: Option<Node>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| self.expression(node))
    }

    pub(super) fn expression(&mut self, node: Node) -> TermId {
        use Syntax::*;
        match node.kind() {
            Identifier => self.use_name(node, Access::Read),
            Attribute | Subscript | Call => self.chain(node, Access::Read),
            // The grammar may bind the star of `f(*a.b())` to `a` alone.
            Parenthesized | Unary | Splat => node.children().fold(TermId::UNKNOWN, |value, inner| {
                let inner_value = self.expression(inner);
                if node.kind() == Unary {
                    self.imply_unary(node, inner_value);
                }
                if inner.kind() == Error { value } else { inner_value }
            }),
            Tuple | List | Set | Dictionary => self.display(node),
            ListComprehension | SetComprehension | DictionaryComprehension | Generator => {
                self.comprehension(node)
            }
            String | Strings => self.string(node),
            Binary => self.arithmetic(node),
            Boolean => self.short_circuit(node),
            Conditional => self.conditional(node),
            Lambda => self.lambda(node),
            Yield => self.yielded(node),
            Assignment => self.assignment(node),
            Await => {
                let operand = self.value(node.first());
                self.imply(operand, name!("__await__"), node);
                self.awaited(operand)
            }
            Walrus => {
                let value = self.value(node.field(Field::Value));
                node.first().into_iter().for_each(|target| self.assign(target, Assigned::value(node, value)));
                value
            }
            _ => {
                self.visit(node);
                self.walk.add(literal(node))
            }
        }
    }

    /// A name with any attributes, calls and subscripts after it. For [`Access::Call`] the last name
    /// gets no site: the caller adds it, once it has the call's term.
    pub(super) fn chain(&mut self, node: Node, access: Access) -> TermId {
        let (head, links) = node.links();
        let last_call = links.iter().rposition(|link| link.kind() == Syntax::Call);
        // The access of what stands before the link at an index.
        let access_before = |index: usize| match links.get(index) {
            None => access,
            Some(link) if link.kind() == Syntax::Call => Access::Call,
            Some(_) if is_applied_callee(&links[index..]) => Access::Call,
            Some(_) if access == Access::Write && last_call.is_none_or(|call| call < index) => Access::Write,
            Some(_) => Access::Read,
        };
        let mut term = match (head.kind(), access_before(0)) {
            (Syntax::Identifier, Access::Call) => self.look_up(name_of(head), Access::Call),
            (Syntax::Identifier, access) => self.use_name(head, access),
            _ if head.kind().is_postfix() => TermId::UNKNOWN,
            _ => self.expression(head),
        };
        for (index, &link) in links.iter().enumerate() {
            term = match link.kind() {
                Syntax::Attribute => self.attribute(link, term, access_before(index + 1)),
                Syntax::Call => self.call(link, term),
                _ if is_applied_callee(&links[index..]) => {
                    let arguments: TermList = link.fields(Field::Subscript).map(|it| self.ty(it)).collect();
                    let args = self.walk.list(&arguments);
                    self.walk.add(Term::Apply { generic: term, args })
                }
                _ => {
                    self.imply_subscript(
                        link,
                        term,
                        if index + 1 == links.len() { access } else { Access::Read },
                    );
                    self.subscript(link, term)
                }
            };
        }
        term
    }

    pub(super) fn call_site(&mut self, callee: Node, call: TermId) {
        let callee = match callee.first() {
            Some(generic) if callee.kind() == Syntax::Subscript && spells_type(callee) => generic,
            _ => callee,
        };
        callee.last_identifier().into_iter().for_each(|identifier| self.site(identifier, Access::Call, call));
    }

    /// Gives a call its site, when its arguments have been read in another way.
    pub(super) fn call_alone(&mut self, node: Node) {
        let Some(function) = node.field(Field::Value) else { return };
        let callee = self.chain(function, Access::Call);
        let call = self.walk.call(callee, &[TermId::UNKNOWN]);
        self.call_site(function, call);
    }

    pub(super) fn awaited(&mut self, awaitable: TermId) -> TermId {
        let steps = self.walk.implied_call(awaitable, name!("__await__"), &[]);
        let value = self.walk.implied_call(steps, name!("_returned"), &[]);
        self.walk.describe(value, Detail::Awaited(awaitable))
    }

    fn attribute(&mut self, node: Node, object: TermId, access: Access) -> TermId {
        let Some(identifier) = node.field(Field::Attribute) else { return TermId::UNKNOWN };
        if identifier.text() == "__class__" {
            return self.class_of(object);
        }
        let module = if access == Access::Call { None } else { self.dotted_module(node) };
        let term = module.unwrap_or_else(|| self.member(object, name_of(identifier)));
        if access != Access::Call {
            self.site(identifier, access, term);
        }
        term
    }

    fn subscript(&mut self, node: Node, object: TermId) -> TermId {
        let indices: Vec<_> = node.fields(Field::Subscript).collect();
        if let [index] = *indices
            && let Ok(index) = index.text().parse()
        {
            return self.part(object, index);
        }
        let values: TermList = indices.iter().map(|&index| self.expression(index)).collect();
        match *indices {
            [only] if only.kind() == Syntax::Slice && self.walk.body().terms.items(object).is_empty() => {
                object
            }
            [_] => self.walk.implied_call(object, name!("__getitem__"), &values),
            _ => self.walk.implied_call(object, name!("__getitem__"), &[TermId::UNKNOWN]),
        }
    }

    fn call(&mut self, node: Node, callee: TermId) -> TermId {
        let Some(function) = node.field(Field::Value) else { return TermId::UNKNOWN };
        let is_plain = function.kind() == Syntax::Identifier;
        let word = self.standard_word(function);
        if is_plain && word == "super" {
            node.arguments().for_each(|argument| self.visit(argument));
            // After another class than this one, the search starts elsewhere.
            let class = self.scopes.iter().rfind(|scope| scope.is_class()).and_then(|scope| scope.owner);
            let own = class.map_or(Name::EMPTY, |class| self.walk.facts.outline()[class].name);
            let is_own = |named: Node| named.text() == "__class__" || named.last_word() == own.as_str();
            let starts_here = node.arguments().next().is_none_or(is_own);
            return if starts_here { self.walk.add(Term::Super) } else { TermId::UNKNOWN };
        }
        let is_typing = is_plain || function.first().is_some_and(|it| matches!(it.text(), "typing" | "t"));
        let is_cast = is_typing && word == "cast" && node.arguments().count() == 2;
        let mut cast = None;
        let mut arguments = TermList::new();
        for argument in node.arguments() {
            arguments.push(if is_cast && cast.is_none() {
                cast = Some(self.ty(argument));
                TermId::UNKNOWN
            } else {
                self.argument(argument)
            });
        }
        let call = self.walk.call(callee, &arguments);
        self.walk.describe(call, Detail::End(self.quoted_at + node.end()));
        self.call_site(function, call);
        self.patched(node, &arguments);
        match (self.walk.term(callee), &*arguments) {
            (Term::Local(_) | Term::Call { .. }, _) => self.imply(callee, name!("__call__"), function),
            (_, &[argument, ..]) if is_plain => self.imply_built_in(word, function, argument),
            _ => {}
        }
        if function.last_word().trim_start_matches('_').starts_with(char::is_uppercase) {
            self.initialised_fields(node, call);
        }
        match (cast, &*arguments) {
            (Some(ty), &[_, value]) => self.walk.add(Term::Cast { ty, value }),
            (_, &[object]) if is_plain && word == "type" => self.class_of(object),
            _ => call,
        }
    }

    fn argument(&mut self, node: Node) -> TermId {
        let term = match (node.kind(), node.first()) {
            (Syntax::Keyword, Some(name)) => {
                Term::Named { name: name_of(name), value: self.value(node.field(Field::Value)) }
            }
            _ if node.text().starts_with('*') => {
                Term::Unary { op: UnaryOp::Spread, operand: self.expression(node) }
            }
            _ => return self.expression(node),
        };
        self.walk.add(term)
    }

    /// The keywords of a construction name the fields of a dataclass or a named tuple.
    fn initialised_fields(&mut self, node: Node, object: TermId) {
        for keyword in node.arguments().filter(|it| it.kind() == Syntax::Keyword).filter_map(Node::first) {
            let field = self.member(object, name_of(keyword));
            self.site(keyword, Access::Init, field);
        }
    }

    fn class_of(&mut self, object: TermId) -> TermId {
        let instance = self.walk.add(Term::TypeOf(object));
        let class = self.walk.add(Term::ClassOf(instance));
        self.instance(class)
    }

    fn arithmetic(&mut self, node: Node) -> TermId {
        let (mut result, operands, mut values) = (TermId::UNKNOWN, node.operands(), Vec::new());
        for &(operator, operand) in &operands {
            let value = self.expression(operand);
            values.push(Piece::Value(value));
            self.imply_operator(operator, result, (value, operand));
            // A number takes the type of what it is combined with: `3 * text`, `1 + vector`.
            if operator.is_empty() || matches!(self.walk.term(result), Term::Literal { .. }) {
                result = value;
            } else if !matches!(self.walk.term(result), Term::Binary { .. }) {
                result = self.walk.add(Term::Binary { op: Name::new(operator), left: result, right: value });
            }
        }
        match (self.walk.term(result), &operands[..]) {
            (Term::Binary { .. }, [(_, template), ("%", _)]) => self.describe_formatting(result, *template),
            (Term::Binary { .. }, [_, rest @ ..]) if rest.iter().all(|it| it.0 == "+") => {
                _ = self.walk.describe(result, Detail::Join(values))
            }
            _ => {}
        }
        result
    }

    fn short_circuit(&mut self, node: Node) -> TermId {
        let (operands, mut mark) = (node.operands(), self.mark());
        let mut values = TermList::new();
        for (index, &(operator, operand)) in operands.iter().enumerate() {
            let (earlier_operator, earlier) = operands[index.saturating_sub(1)];
            if !earlier_operator.is_empty() && earlier_operator != operator {
                self.end_narrowing(mark);
                mark = self.mark();
            } else if index > 0 {
                self.assume(earlier, operator == "and");
            }
            // What `and` passes over is false, and nothing is called on it.
            if operator == "and" {
                values.clear();
            }
            values.push(self.expression(operand));
        }
        self.end_narrowing(mark);
        self.either(&values)
    }

    fn conditional(&mut self, node: Node) -> TermId {
        let Some(condition) = node.children().nth(1) else { return TermId::UNKNOWN };
        self.visit(condition);
        let mut values = TermList::new();
        for arm in node.children().filter(|&it| it != condition) {
            let mark = self.mark();
            self.assume(condition, values.is_empty());
            values.push(self.expression(arm));
            self.end_narrowing(mark);
        }
        self.either(&values)
    }

    fn lambda(&mut self, node: Node) -> TermId {
        let mut names = Vec::new();
        for parameter in node.parameters() {
            parameter.field(Field::Value).into_iter().for_each(|default| self.visit(default));
            parameter.parameter_pattern().target_names(&mut names);
        }
        let scope = self.walk.builder().mark();
        let params: TermList = names
            .into_iter()
            .map(|name| self.walk.bind(name_of(name), TermId::UNKNOWN, TermId::UNKNOWN))
            .collect();
        let (mark, yields) = (self.mark(), self.scope().yielded.len());
        self.walk.open_lambda(Name::EMPTY, node.range());
        params.iter().for_each(|&local| self.walk.parameter(local, TermId::UNKNOWN));
        let value = self.value(node.field(Field::Body));
        self.walk.give(value);
        self.undo(mark);
        self.scope_mut().yielded.truncate(yields);
        self.walk.builder().restore(scope);
        let lambda =
            Term::Lambda { params: self.walk.list(&params), result: self.walk.add(Term::TypeOf(value)) };
        let lambda = self.walk.add(lambda);
        self.walk.close_lambda(lambda)
    }

    fn yielded(&mut self, node: Node) -> TermId {
        let value = node.first().map(|value| self.expression(value));
        let value = value.unwrap_or_else(|| self.walk.add(Term::Null));
        let is_delegated = node.has_token("from");
        let item = if is_delegated { self.element(value, false) } else { value };
        // Outside a function's own body, the term would mean nothing to the scope.
        if self.walk.owner() == self.scope().owner {
            self.scope_mut().yielded.push(item);
        }
        if is_delegated { self.walk.implied_call(value, name!("_returned"), &[]) } else { TermId::UNKNOWN }
    }
}

/// Whether the links start as those of `Stack[int]()` do.
fn is_applied_callee(links: &[Node]) -> bool {
    matches!(links, [types, call, ..] if call.kind() == Syntax::Call && spells_type(*types))
}

fn literal(node: Node) -> Term {
    let of_class = |ty| Term::Literal { ty, zero: false };
    match node.kind() {
        Syntax::Integer => of_class(name!("int")),
        Syntax::Float => of_class(name!("float")),
        Syntax::True | Syntax::False | Syntax::Comparison | Syntax::Not => of_class(name!("bool")),
        Syntax::None => Term::Null,
        _ => Term::Unknown,
    }
}
