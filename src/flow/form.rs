//! The form that every language lowers a body to: a tree of a few operations, each with a value.

use crate::facts::{Name, Position};

/// An inclusive range of lines of the text as saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub fn new(first: u32, last: u32) -> Lines {
        Lines { first, last: last.max(first) }
    }

    pub fn one(line: u32) -> Lines {
        Lines::new(line, line)
    }

    pub fn contains(self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }
}

/// An operation of one form. Give each to one parent only; [`super::Builder::again`] shares a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpId(pub(super) u32);

impl OpId {
    /// Does nothing, and has a value that depends on nothing: a literal, a type, a missing part.
    pub const NOTHING: OpId = OpId(0);
    /// A test that always holds. With it, `while (true)`, `for (;;)` and `loop` are one loop.
    pub const ALWAYS: OpId = OpId(1);
    /// A test that never holds, as in `do … while (false)`.
    pub const NEVER: OpId = OpId(2);
}

/// One binding. Two variables may have one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub(super) u32);

impl VariableId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: Name,
    /// `None` for a name that the function does not declare: a global, a field, `this`.
    pub declared: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Label(pub u32);

impl Label {
    /// The end of the function, or of the closure that the jump is in.
    pub const RETURN: Label = Label(0);
    /// The nearest handlers.
    pub const THROW: Label = Label(1);
}

/// One place where a variable is written in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub position: Position,
    pub variable: VariableId,
}

/// What a write does to the definitions that came before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Replace,
    /// Defines, and kills nothing.
    Amend,
    /// Kills, and defines nothing.
    Unset,
}

/// Which arguments a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// `self`, where the language spells it as a parameter.
    Receiver,
    /// The next positional argument, or the one given under this name. A pattern's name is empty.
    Next(Name),
    /// All that no other parameter takes.
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Positional,
    Named(Name),
    /// `*items`, `...items`: may fill any parameter from here on.
    Spread,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub value: OpId,
    pub passing: Passing,
}

impl From<OpId> for Argument {
    fn from(value: OpId) -> Argument {
        Argument { value, passing: Passing::Positional }
    }
}

/// A call, a construction or the use of a macro. Its parts run in the order of the fields.
#[derive(Clone, Debug)]
pub struct Call {
    /// The position of the call's [`crate::facts::Site`], by which its target is found.
    pub position: Position,
    /// What is called, where that is computed or held in a variable. Else [`OpId::NOTHING`].
    pub callee: OpId,
    /// The `x` of `x.f()`.
    pub receiver: Option<OpId>,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub(super) enum Op {
    Nothing,
    Truth(bool),
    Read(Occurrence),
    Write {
        target: Occurrence,
        effect: Effect,
        value: OpId,
    },
    Parameter(Slot),
    /// A field, an element or the pointee of `whole`.
    Part {
        whole: OpId,
        index: OpId,
    },
    Address(OpId),
    Call(Box<Call>),
    Compute(Vec<OpId>),
    Sequence(Vec<OpId>),
    /// Keeps a value for [`Op::Again`].
    Keep(OpId),
    Again(OpId),
    Statement {
        lines: Lines,
        inner: OpId,
    },
    Not(OpId),
    /// Runs its operands until one is `stops_at`.
    ShortCircuit {
        operands: Vec<OpId>,
        stops_at: bool,
    },
    Choice {
        arms: Vec<super::Arm>,
        otherwise: OpId,
    },
    /// Goes to any one of the labels.
    Dispatch {
        subject: OpId,
        labels: Vec<Label>,
    },
    /// Its value is what the jumps to it bring.
    Place(Label),
    /// A jump that is not `written` is only the shape of a loop.
    Jump {
        label: Label,
        value: OpId,
        written: bool,
    },
    /// Hands a value to the caller.
    Output(OpId),
    Try(Box<super::Try>),
    /// Variables from `first_own` on are its own, if they are declared at all.
    Closure {
        body: OpId,
        first_own: VariableId,
    },
}

/// Lines that must be shown if any line of `extent` is, for a slice to read as code.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub shown: Lines,
    pub extent: Lines,
}

/// One function, lowered.
#[derive(Clone, Debug)]
pub struct Form {
    pub signature: Lines,
    /// How many constructs the language could only read for the names in them.
    pub opaque: usize,
    /// See [`super::Builder::trust_signatures`].
    pub trusts_signatures: bool,
    pub(super) ops: Vec<Op>,
    pub(super) root: OpId,
    pub(super) variables: Vec<Variable>,
    pub(super) frames: Vec<Frame>,
}

impl Form {
    pub fn variable(&self, id: VariableId) -> Variable {
        self.variables[id.index()]
    }

    pub(super) fn op(&self, id: OpId) -> &Op {
        &self.ops[id.0 as usize]
    }
}
