//! Lowers an expression to what it says of paths, routers and clients.

use std::sync::Arc;

use super::code::Variable;
use super::signs::is_larger;
use super::{CallParts, Expr, MAX_ARGUMENTS, MAX_DEFINED, MAX_DEPTH, Reader, small, text};
use crate::facts::http::{Call, Value};
use crate::facts::{DeclId, Name, Position, Term, UnaryOp};
use crate::syntax::walk::details::{Detail, Piece, Source};

impl<'w> Reader<'w> {
    /// Each expression is lowered once, so what it registers is recorded once.
    pub fn value(&mut self, expr: Expr) -> Value {
        let expr = self.plain(expr);
        if let Some(known) = self.values.get(&expr) {
            return if is_larger(known, MAX_DEFINED) { Value::Unknown } else { known.clone() };
        }
        if self.depth >= MAX_DEPTH {
            return Value::Unknown;
        }
        self.values.insert(expr, Value::Unknown);
        self.depth += 1;
        let value = self.described(expr).unwrap_or_else(|| self.lower(expr));
        self.depth -= 1;
        let value = if matches!(value, Value::Result(_) | Value::Field(..)) { small(value) } else { value };
        self.values.insert(expr, value.clone());
        value
    }

    pub fn optional(&mut self, expr: Option<Expr>) -> Value {
        expr.map_or_else(Value::absent, |expr| self.value(expr))
    }

    pub fn values(&mut self, exprs: impl IntoIterator<Item = Expr>) -> Vec<Value> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    /// A value that counts as a text whatever is known of it, and is empty if it is not given.
    pub fn prefix(&mut self, written: Option<Expr>) -> Value {
        Value::Join(self.values(written).into())
    }

    fn described(&mut self, expr: Expr) -> Option<Value> {
        let (walk, detail) = (self.walk, self.detail(expr)?);
        let mut value = |term| self.value(expr.beside(term));
        Some(match *detail {
            Detail::Text(ref range) => text(walk.text_at(range.clone())),
            Detail::Join(ref pieces) => {
                let piece = |piece: &Piece| match piece {
                    Piece::Text(range) => text(walk.text_at(range.clone())),
                    Piece::Value(term) => value(*term),
                };
                joined(pieces.iter().map(piece))
            }
            Detail::List(ref items) => Value::List(items.iter().map(|&item| value(item)).collect()),
            Detail::Record(ref fields) => {
                Value::Record(fields.iter().map(|&(name, term)| (name, value(term))).collect())
            }
            Detail::Item(list) => Value::Item(value(list).into()),
            // What is passed to a function settles the choice for that call.
            Detail::Or(first, second) => match (value(first), value(second)) {
                (first, second) if first.any(&mut |it| matches!(it, Value::Parameter(..))) => {
                    Value::Or(first.into(), second.into())
                }
                (first, second) => Value::either(vec![first, second]),
            },
            Detail::Defaulted(given, default) => Value::Defaulted(value(given).into(), value(default).into()),
            Detail::Lambda(ref lambda) => {
                let results = lambda.results.iter().map(|&it| value(it)).collect();
                Value::Function(walk.position(lambda.range.start), Value::either(results).into())
            }
            Detail::Same(_) | Detail::Awaited(_) | Detail::End(_) => return None,
        })
    }

    fn lower(&mut self, expr: Expr) -> Value {
        match self.term(expr) {
            Term::Null => Value::absent(),
            Term::Name(_) | Term::Scoped { .. } | Term::Member { .. } | Term::Module(_) => {
                (self.frameworks.name)(self, expr).unwrap_or_else(|| self.name(expr))
            }
            Term::Local(_) => {
                self.local(expr).map(|local| small(self.variable(expr, &local))).unwrap_or_default()
            }
            Term::Call { .. } | Term::New { .. } if let Some(call) = self.call(expr) => {
                (self.frameworks.call)(self, call).unwrap_or_else(|| self.result(call))
            }
            Term::Either(one, other) => Value::either(self.values([expr.beside(one), expr.beside(other)])),
            Term::Binary { op, left, right } if matches!(&*op, "+" | "??") => {
                let operands = self.values([expr.beside(left), expr.beside(right)]);
                if &*op == "+" { joined(operands) } else { Value::either(operands) }
            }
            Term::List { len: 0, .. } => Value::Record(Arc::default()),
            Term::List { .. } => Value::List(self.values(self.items(expr).unwrap_or_default()).into()),
            Term::Part { whole: inner, index: 0 } if self.call(expr.beside(inner)).is_some() => {
                self.value(expr.beside(inner))
            }
            Term::Unary { op: UnaryOp::Spread, operand } => self.value(expr.beside(operand)),
            _ => Value::Unknown,
        }
    }

    fn name(&mut self, expr: Expr) -> Value {
        let (at, name) = (self.position(expr).unwrap_or_default(), self.last_name(expr));
        if let Some(decl) = self.declared(expr).or_else(|| self.own_member(expr)) {
            return match self.declaration(decl).map(small) {
                None | Some(Value::Unknown) => Value::Named(at),
                Some(value) => value,
            };
        }
        match self.object(expr).map(|object| self.value(object)) {
            Some(Value::Record(ref fields))
                if let Some((_, value)) = fields.iter().rfind(|(field, _)| *field == name)
                    && !matches!(value, Value::Function(..)) =>
            {
                value.clone()
            }
            Some(whole) => Value::Field(whole.into(), name, at),
            None => Value::Named(at),
        }
    }

    /// `None` if the file gives it no value.
    pub(super) fn declaration(&mut self, id: DeclId) -> Option<Value> {
        let decl = &self.outline()[id];
        if let Some(value) = self.defined.get(&id) {
            return Some(value.clone());
        }
        if decl.kind.is_function() && !decl.is_accessor() && decl.is_definition() {
            return Some(Value::Function(decl.position, Value::either(self.values(self.results(id))).into()));
        }
        let values = self.values(self.values_of(id));
        (!values.is_empty()).then(|| {
            self.with_method(Value::either(values), |this, object| this.declared(object) == Some(id))
        })
    }

    fn variable(&mut self, used: Expr, local: &Variable) -> Value {
        let mut value = match local.source {
            Some(Source::Parameter { .. }) if let Some(list) = self.looped_over(local) => {
                Value::Item(self.value(list).into())
            }
            Some(Source::Parameter { lambda, index, default }) => {
                let owner = self.owner(local.value).map(|owner| self.outline()[owner].position);
                let given = Value::Parameter(
                    lambda.map(|start| self.walk.position(start)).or(owner).unwrap_or_default(),
                    index,
                );
                match default.is_known() {
                    true => Value::Defaulted(given.into(), self.value(local.value.beside(default)).into()),
                    false => given,
                }
            }
            _ => self.value(local.value),
        };
        let is_own = self.owner(used) == self.owner(local.value);
        for later in self.assigned_to(local) {
            if !is_own || self.owner(later) != self.owner(used) || used.is_after(later) {
                value = match self.value(later) {
                    made @ Value::Router(_) => made,
                    other => Value::either(vec![value, other]),
                };
            }
        }
        self.with_method(value, |this, object| this.is_local(object, local))
    }

    /// Options are often given their method after they are made.
    fn with_method(&mut self, options: Value, is_it: impl Fn(&Self, Expr) -> bool) -> Value {
        let method = crate::name!("method");
        let is_changed = |it: &(Expr, Expr)| self.object(it.0).is_some_and(|object| is_it(self, object));
        let changes: Vec<_> = self.assigned(method).filter(is_changed).map(|it| it.1).collect();
        self.values(changes)
            .into_iter()
            .fold(options, |all, it| Value::either(vec![all, Value::Record([(method, it)].into())]))
    }

    /// The list whose items a callback's first parameter is.
    fn looped_over(&self, parameter: &Variable) -> Option<Expr> {
        let Term::ParamOf { function, index: 0 } = self.term(parameter.value) else { return None };
        let Term::Expected { call, argument: 0 } = self.term(parameter.value.beside(function)) else {
            return None;
        };
        self.call(parameter.value.beside(call)).filter(|call| self.frameworks.loops.has(call.word))?.receiver
    }

    /// The result of a call that is no framework's. One that passes on a router or a path is recorded.
    pub fn result(&mut self, call: CallParts<'w>) -> Value {
        let callee = self.value(call.callee);
        if matches!(callee, Value::Unknown) {
            return Value::Unknown;
        }
        let arguments = self.values(call.arguments().take(MAX_ARGUMENTS));
        let made = Call { callee, arguments, position: self.at(call) };
        // The callback of a global, such as a suite of tests, is no handler.
        let is_global = self.imported(call.callee).is_some_and(|(module, _)| module.is_empty());
        if self.passes_on(call) && !(is_global && call.arguments().any(|it| self.lambda(it).is_some())) {
            self.pass_on(made.clone());
        }
        Value::Result(made.into())
    }

    /// Where a call's name stands.
    pub fn at(&self, call: CallParts) -> Position {
        self.position(call.whole).unwrap_or_default()
    }
}

/// One of the options of a call. The others are dropped, since they may be of any size.
pub fn option(options: Value, name: &str) -> Value {
    let name = Name::new(name);
    let options = match options {
        Value::Record(fields) => Value::Record(
            fields.iter().filter(|(field, _)| *field == name || field.is_empty()).cloned().collect(),
        ),
        other => other,
    };
    Value::Field(Arc::new(options), name, Position::default())
}

/// A format string, with nothing known of what fills its slots. `after` skips the rest of a slot.
pub fn with_holes(template: &Value, opener: char, after: fn(&str) -> Option<&str>) -> Option<Value> {
    let Value::Text(template) = template else { return None };
    let mut pieces = template.split(opener);
    let mut parts = vec![text(pieces.next()?)];
    for piece in pieces {
        parts.extend([Value::Unknown, text(after(piece)?)]);
    }
    Some(Value::Join(parts.into()))
}

/// Sums are flattened, so that a long one makes no deep value.
fn joined(parts: impl IntoIterator<Item = Value>) -> Value {
    let mut flat = Vec::new();
    for part in parts {
        match part {
            Value::Join(inner) => flat.extend(inner.iter().cloned()),
            other => flat.push(other),
        }
    }
    match flat[..] {
        [Value::Text(_)] => flat.remove(0),
        _ if flat.len() > MAX_DEPTH => Value::Unknown,
        _ => Value::Join(flat.into()),
    }
}
