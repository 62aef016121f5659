//! Builds a [`Form`]: variables, values and statements here, and control in `control.rs`.
//!
//! A lowering is one recursive function from a syntax node to an [`OpId`]. Statements and expressions
//! are alike: each operation runs its parts in order and has a value. Names are looked up when
//! [`Builder::read`] is called, so lower in source order, and open and close scopes on the way. Follow
//! chains (`a + b + c`, `else if`) in a loop, and give them as one list.
//!
//! | Source | Lowering |
//! |---|---|
//! | a literal, a type, a function's name | [`OpId::NOTHING`] |
//! | `x` | `read` |
//! | `a + b`, `[a, b]`, a template string, `await a` | `compute` |
//! | `(a)`, a cast | the operand itself |
//! | `a.f`, `*a`, `a[i]` | `part` |
//! | `&a` in C, `&mut a` in Rust | `address` (Rust's `&a` is `a`) |
//! | `let x = v` | lower `v`, then `define` |
//! | `let x;`, `del x` | `declare`, `unset` |
//! | `t = v`; `t += v`, `t++` | `assign`; `update` |
//! | `let (a, b) = v`, `a = b = v` | `k = keep(v)`, then a `sequence` of `k` and one write from `again(k)` for each name |
//! | a default in a pattern or a parameter | `compute` of the value and the default |
//! | a parameter | `define(name, position, parameter(slot))`; a closure's is defined from `NOTHING` |
//! | `a && b`, `a \|\| b`, `a ?? b`, `!a` | `all`, `any`, `any`, `not` |
//! | `a?.f(b)` | `k = keep(a)`, then `all` of `k` and the call on `again(k)` |
//! | `if`, `c ? a : b` | `choice`. The bindings of `if let` are made in the test |
//! | `match` | a `sequence` of `statement(header, k)` and a `choice`. Each test is a `statement` of `all` of the pattern (a `compute` of `again(k)` and its bindings) and the guard. An arm that cannot fail is `otherwise`, after its bindings |
//! | `let p = v else { … }` | `choice` with an empty arm, and the block as `otherwise` |
//! | `switch` | `open_switch`, a `case` for each label, `close_switch` |
//! | `while`, `do`, `for (;;)`, `loop` | `open_loop`, `close_loop`; then `loop_else` for Python's `else` |
//! | `for x in v` | `k = keep(v)`, then a `sequence` of `statement(header, k)` and a loop. Its test is `statement(header, again(k))`, and its body starts with `statement(header, …)` that writes `x` from `again(k)` |
//! | a comprehension | such loops in a scope of their own, with no statements; its value is a `compute` of `again` of its kept element and sources |
//! | a labelled block | `open_block`, `close_block` |
//! | `return`, `yield`, `break`, `continue`, `goto`, `throw` | `leave`, `output`, `break_out`, `continue_loop`, `goto`, `throw` |
//! | `panic!()`, `abort()` | `throw` of the call |
//! | `v?` | `propagate` |
//! | `try` | `attempt` |
//! | `with v as x: …` | a `sequence` of the header's statement and the body |
//! | a lambda, a nested function, an `async` block | `open_closure`, `close_closure`; then `define` its name, if any |
//! | the tail of a Rust function or closure, the body of `x => v` | `tail` |
//! | anything else | `opaque` of the parts that can be read |
//!
//! **Statements** are what slices show. Wrap in [`Builder::statement`] each simple statement, each tail
//! expression of a block, and each *header* (`if (c)`, `for x in v`, `case 1:`, `catch (e)`). Never wrap
//! a whole `if`, loop or block that stands as a statement: give its lines to [`Builder::frame`] and
//! [`Builder::braces`].

use rustc_hash::FxHashMap;

use super::control::Target;
use super::form::{
    Call, Effect, Form, Frame, Label, Lines, Occurrence, Op, OpId, Slot, Variable, VariableId,
};
use crate::facts::{Name, Position};

pub struct Builder {
    pub(super) form: Form,
    /// Innermost last. The first holds the names that the function does not declare.
    pub(super) scopes: Vec<Scope>,
    /// What `break` and `continue` can leave, innermost last.
    pub(super) targets: Vec<Target>,
    pub(super) named_labels: FxHashMap<Name, Label>,
    pub(super) last_label: Label,
}

#[derive(Default)]
pub(super) struct Scope {
    bindings: FxHashMap<Name, VariableId>,
    /// For the outermost scope of a function or a closure, the first variable made in it.
    pub function_start: Option<VariableId>,
}

impl Default for Builder {
    /// The function's own scope is open.
    fn default() -> Builder {
        let form = Form {
            signature: Lines::default(),
            opaque: 0,
            trusts_signatures: false,
            ops: vec![Op::Nothing, Op::Truth(true), Op::Truth(false)],
            root: OpId::NOTHING,
            variables: Vec::new(),
            frames: Vec::new(),
        };
        let mut builder = Builder {
            form,
            scopes: vec![Scope::default()],
            targets: Vec::new(),
            named_labels: FxHashMap::default(),
            last_label: Label::THROW,
        };
        builder.open_function_scope();
        builder
    }
}

impl Builder {
    /// `signature` runs from the declaration's first line to the end of its parameters and result type.
    pub fn finish(mut self, signature: Lines, parameters: Vec<OpId>, body: OpId) -> Form {
        let parameters = self.sequence(parameters);
        let head = self.statement(signature, parameters);
        let root = self.sequence(vec![head, body]);
        Form { signature, root, ..self.form }
    }

    /// Says that in this language a method may write its receiver unless it is [`crate::facts::Flags::CONST`],
    /// and a function may write what it takes by a reference that is not to a constant.
    pub fn trust_signatures(&mut self) {
        self.form.trusts_signatures = true;
    }

    pub(super) fn add(&mut self, op: Op) -> OpId {
        self.form.ops.push(op);
        OpId(self.form.ops.len() as u32 - 1)
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(Scope::default());
    }

    pub fn close_scope(&mut self) {
        self.scopes.pop();
    }

    pub(super) fn open_function_scope(&mut self) {
        let function_start = Some(VariableId(self.form.variables.len() as u32));
        self.scopes.push(Scope { function_start, ..Scope::default() });
    }

    /// Makes a new variable in the innermost scope. It hides any other of its name.
    pub fn declare(&mut self, name: &str, position: Position) -> VariableId {
        self.bind(self.scopes.len() - 1, Name::new(name), Some(position))
    }

    /// Makes a variable of the innermost function or closure, unless that has one of this name: a
    /// JavaScript `var`, or a name that Python assigns. Call it before lowering the body.
    pub fn hoist(&mut self, name: &str, position: Position) {
        let scope = self.scopes.iter().rposition(|scope| scope.function_start.is_some()).unwrap_or(0);
        let name = Name::new(name);
        if !self.scopes[scope].bindings.contains_key(&name) {
            self.bind(scope, name, Some(position));
        }
    }

    fn bind(&mut self, scope: usize, name: Name, declared: Option<Position>) -> VariableId {
        let id = VariableId(self.form.variables.len() as u32);
        self.form.variables.push(Variable { name, declared });
        self.scopes[scope].bindings.insert(name, id);
        id
    }

    /// The variable that the function has declared under a name, if one is in scope.
    pub fn local(&self, name: &str) -> Option<VariableId> {
        let name = Name::existing(name)?;
        self.scopes[1..].iter().rev().find_map(|scope| scope.bindings.get(&name).copied())
    }

    /// Whether the innermost scope has a variable of this name.
    pub fn is_declared_here(&self, name: &str) -> bool {
        self.scopes.last().is_some_and(|scope| scope.bindings.contains_key(&Name::new(name)))
    }

    fn occurrence(&mut self, name: &str, position: Position) -> Occurrence {
        let name = Name::new(name);
        let known = self.scopes.iter().rev().find_map(|scope| scope.bindings.get(&name).copied());
        Occurrence { position, variable: known.unwrap_or_else(|| self.bind(0, name, None)) }
    }

    /// A variable's value, or the target of [`Builder::assign`]. A name that is not in scope (a global,
    /// `this`) is one variable for the whole function, with no definition on entry.
    pub fn read(&mut self, name: &str, position: Position) -> OpId {
        let occurrence = self.occurrence(name, position);
        self.add(Op::Read(occurrence))
    }

    /// A field or the pointee of `whole`, with `index` as [`OpId::NOTHING`], or one of its elements.
    pub fn part(&mut self, whole: OpId, index: OpId) -> OpId {
        self.add(Op::Part { whole, index })
    }

    /// A call that is given this as an argument may define the variable in it.
    pub fn address(&mut self, place: OpId) -> OpId {
        self.add(Op::Address(place))
    }

    /// Declares a variable and gives it its first value.
    pub fn define(&mut self, name: &str, position: Position, value: OpId) -> OpId {
        let target = Occurrence { position, variable: self.declare(name, position) };
        self.add(Op::Write { target, effect: Effect::Replace, value })
    }

    /// Leaves a variable with no definition.
    pub fn unset(&mut self, name: &str, position: Position) -> OpId {
        let target = self.occurrence(name, position);
        self.add(Op::Write { target, effect: Effect::Unset, value: OpId::NOTHING })
    }

    /// `target` is lowered like any expression. A variable is defined anew. A part of one uses the
    /// variable and may define it, but kills nothing. Any other target is only evaluated.
    pub fn assign(&mut self, target: OpId, value: OpId) -> OpId {
        match *self.form.op(target) {
            Op::Read(occurrence) => {
                self.form.ops[target.0 as usize] = Op::Nothing;
                self.add(Op::Write { target: occurrence, effect: Effect::Replace, value })
            }
            _ => self.update(target, value),
        }
    }

    /// As [`Builder::assign`], but uses the target first.
    pub fn update(&mut self, target: OpId, value: OpId) -> OpId {
        let is_whole = matches!(self.form.op(target), Op::Read(_));
        let effect = if is_whole { Effect::Replace } else { Effect::Amend };
        let value = self.compute(vec![value, target]);
        self.form.root_of(target).map_or(value, |target| self.add(Op::Write { target, effect, value }))
    }

    /// What the caller passes. Make one for each parameter, in order, even for one with no name.
    pub fn parameter(&mut self, slot: Slot) -> OpId {
        self.add(Op::Parameter(slot))
    }

    /// Besides its addresses, a call may define an argument that its target takes by mutable reference,
    /// and its receiver. The analysis decides those.
    pub fn call(&mut self, call: Call) -> OpId {
        self.add(Op::Call(Box::new(call)))
    }

    /// A value that depends on all the operands.
    pub fn compute(&mut self, mut operands: Vec<OpId>) -> OpId {
        operands.retain(|&operand| operand != OpId::NOTHING);
        if operands.is_empty() { OpId::NOTHING } else { self.add(Op::Compute(operands)) }
    }

    /// As [`Builder::compute`], for a construct whose own flow is not understood. It is counted.
    pub fn opaque(&mut self, operands: Vec<OpId>) -> OpId {
        self.form.opaque += 1;
        self.compute(operands)
    }

    /// Has the value of its last item. End a block that has no value with [`OpId::NOTHING`].
    pub fn sequence(&mut self, items: Vec<OpId>) -> OpId {
        self.add(Op::Sequence(items))
    }

    /// Runs `value`, and keeps the result for [`Builder::again`].
    pub fn keep(&mut self, value: OpId) -> OpId {
        self.add(Op::Keep(value))
    }

    /// The value of an earlier [`Builder::keep`], which does not run a second time.
    pub fn again(&mut self, kept: OpId) -> OpId {
        self.add(Op::Again(kept))
    }

    /// Gives lines to what `inner` does, and has its value. Statements may nest, as in a closure.
    pub fn statement(&mut self, lines: Lines, inner: OpId) -> OpId {
        self.add(Op::Statement { lines, inner })
    }

    /// Shows `head` in any slice that shows a line from there to `last_line`. For the header of each
    /// compound statement, and for `else`, `case`, `try`, `catch`, `finally`, `do` and the like.
    pub fn frame(&mut self, head: Lines, last_line: u32) {
        self.form.frames.push(Frame { shown: head, extent: Lines::new(head.first, last_line) });
    }

    /// Shows the first and the last line of a block in any slice that shows a line of it.
    pub fn braces(&mut self, block: Lines) {
        let frames = [block.first, block.last].map(|line| Frame { shown: Lines::one(line), extent: block });
        self.form.frames.extend(frames);
    }
}

impl Form {
    /// The variable that an operation names, or names a part of.
    pub(super) fn root_of(&self, mut place: OpId) -> Option<Occurrence> {
        loop {
            match *self.op(place) {
                Op::Read(occurrence) => return Some(occurrence),
                Op::Part { whole: inner, .. } | Op::Address(inner) | Op::Keep(inner) | Op::Again(inner) => {
                    place = inner;
                }
                _ => return None,
            }
        }
    }
}
