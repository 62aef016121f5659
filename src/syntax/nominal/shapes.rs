//! Statements and expressions, in no grammar's terms. A part is `None` where the text leaves it out.

use smallvec::SmallVec;

use crate::facts::{Name, UnaryOp};
use crate::syntax::{Node, NodeKind};

/// A grammar whose nodes have shapes.
pub trait Shaped: NodeKind {
    fn shape<'t>(node: Node<'t, Self>) -> Shape<'t, Node<'t, Self>>;

    /// One child of a list of arguments.
    fn argument<'t>(node: Node<'t, Self>) -> Argument<Node<'t, Self>>;

    /// The arguments of a [`Step::Index`].
    fn indices<'t>(node: Node<'t, Self>) -> Vec<Node<'t, Self>> {
        vec![node]
    }

    /// `None` if the node declares nothing that has code.
    fn function<'t>(node: Node<'t, Self>) -> Option<Function<Node<'t, Self>>>;

    /// The names that a pattern declares.
    fn bindings<'t>(pattern: Node<'t, Self>) -> Vec<Node<'t, Self>>;

    /// The values that a node of the shape [`Shape::Own`] is made of.
    fn operands<'t>(node: Node<'t, Self>) -> Vec<Node<'t, Self>>;
}

pub enum Shape<'t, N> {
    Nothing,
    /// What could not be parsed.
    Damaged,
    /// An expression that the language reads by itself.
    Own,
    /// A type, a member or an import, which the language reads by itself.
    Declaration,

    Name(Identifier<N>),
    This,
    Super,
    Null,
    /// With the prelude's name for its type.
    Literal(Name),
    /// With no operand, it goes on from the subject of the [`Shape::Guarded`] around it.
    Postfix {
        operand: Option<N>,
        steps: Steps<N>,
    },
    /// `subject?.rest`
    Guarded {
        subject: Option<N>,
        rest: Option<N>,
    },
    /// Parentheses, and whatever else has the value of its one part.
    Inner(Option<N>),
    Assign {
        target: Option<N>,
        value: Option<N>,
        is_update: bool,
    },
    Unary {
        op: UnaryOp,
        operand: Option<N>,
    },
    Binary {
        left: Option<N>,
        operator: &'t str,
        right: Option<N>,
    },
    Choice {
        test: Option<N>,
        then: Option<N>,
        otherwise: Option<N>,
    },
    Cast {
        ty: Option<N>,
        value: Option<N>,
    },
    Match {
        value: Option<N>,
        pattern: Option<N>,
    },
    /// The language reads it by itself. `name` is where its site stands.
    New {
        name: Option<N>,
        arguments: Option<N>,
    },
    /// With no list of parameters, it takes any.
    Lambda {
        params: Option<Vec<Variable<N>>>,
        body: Option<N>,
        is_async: bool,
    },
    /// As the target of an assignment it takes a value apart. Otherwise the language reads it by itself.
    Tuple(Vec<N>),
    /// A target whose names are new variables.
    Declared {
        ty: Option<N>,
        target: Option<N>,
    },

    Block,
    /// A statement that is one expression.
    Evaluate(Option<N>),
    Variables(Vec<Variable<N>>),
    If {
        test: Option<N>,
        then: Option<N>,
        otherwise: Option<N>,
    },
    Loop {
        start: Vec<N>,
        test: Option<N>,
        step: Vec<N>,
        body: Option<N>,
        tests_last: bool,
    },
    /// With a type, the target is declared.
    Each {
        ty: Option<N>,
        target: Option<N>,
        subject: Option<N>,
        body: Option<N>,
    },
    /// A body that runs while its heads, which are variables or values, are held or locked.
    Holding {
        heads: Vec<N>,
        body: Option<N>,
    },
    Try {
        heads: Vec<N>,
        body: Option<N>,
        handlers: Vec<Handler<N>>,
        finally: Option<N>,
    },
    Switch {
        subject: Option<N>,
        cases: Vec<Case<N>>,
    },
    Labeled {
        label: &'t str,
        body: Option<N>,
    },
    Return(Option<N>),
    /// Hands the caller an item, and goes on.
    Yield(Option<N>),
    /// Leaves a `switch` with its value.
    Give(Option<N>),
    Throw(Option<N>),
    Break(Option<&'t str>),
    Continue(Option<&'t str>),
    /// The label of a case is its text.
    Goto(&'t str),
}

#[derive(Clone, Copy)]
pub struct Identifier<N> {
    pub name: N,
    /// Its children are type arguments.
    pub generics: Option<N>,
}

pub type Steps<N> = SmallVec<[Step<N>; 2]>;

#[derive(Clone, Copy)]
pub enum Step<N> {
    Member(Identifier<N>),
    /// The start of a chain: a name that never means a variable.
    Method(Identifier<N>),
    /// The keyword that names an object, or its base, after the name of its class.
    Keyword(N),
    /// Its children are arguments.
    Call(N),
    Index(N),
}

#[derive(Clone, Copy)]
pub struct Variable<N> {
    pub whole: N,
    pub name: Option<N>,
    pub ty: Option<N>,
    /// Its first value, or its default.
    pub value: Option<N>,
    /// How many arrays lie around `ty`.
    pub dimensions: usize,
    pub is_variadic: bool,
    pub mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Value,
    Reference,
    /// A reference that is only written.
    Out,
}

pub struct Argument<N> {
    pub name: Option<N>,
    pub mode: Mode,
    pub value: Option<N>,
}

pub struct Function<N> {
    /// Where its declaration is said to stand.
    pub name: N,
    pub result: Option<N>,
    pub params: Vec<Variable<N>>,
    /// The call of another constructor.
    pub delegation: Option<N>,
    /// A property has one for each accessor.
    pub bodies: Vec<N>,
    pub is_async: bool,
}

pub struct Handler<N> {
    pub whole: N,
    pub variable: Option<Variable<N>>,
    pub filter: Option<N>,
    pub body: Option<N>,
}

pub struct Case<N> {
    pub whole: N,
    pub patterns: Vec<N>,
    pub guard: Option<N>,
    pub is_default: bool,
    pub body: Vec<N>,
    /// Whether it has an arrow: its body is its value, and the next case does not run after it.
    pub is_arm: bool,
}

impl<N> Variable<N> {
    pub fn new(whole: N, name: Option<N>, ty: Option<N>) -> Variable<N> {
        Variable { whole, name, ty, value: None, dimensions: 0, is_variadic: false, mode: Mode::Value }
    }
}

impl<N> Identifier<N> {
    pub fn plain(name: N) -> Identifier<N> {
        Identifier { name, generics: None }
    }
}

/// What a chain of members, indices and calls starts from, and its steps from the first on.
pub(super) fn chain<'t, K: Shaped>(
    mut start: Option<Node<'t, K>>,
    mut steps: Steps<Node<'t, K>>,
) -> (Option<Node<'t, K>>, Steps<Node<'t, K>>) {
    steps.reverse();
    while let Some(Shape::Postfix { operand, steps: earlier }) = start.map(K::shape) {
        steps.extend(earlier.into_iter().rev());
        start = operand;
    }
    steps.reverse();
    (start, steps)
}

/// An operator and its right operand.
pub(super) type Operation<'t, K> = (&'t str, Option<Node<'t, K>>);

/// The first operand of `a + b + c`, and the operations from the first on.
pub(super) fn operations<K: Shaped>(node: Node<'_, K>) -> (Option<Node<'_, K>>, Vec<Operation<'_, K>>) {
    let (mut first, mut all) = (Some(node), Vec::new());
    while let Some(Shape::Binary { left, operator, right }) = first.map(K::shape) {
        all.push((operator, right));
        first = left;
    }
    all.reverse();
    (first, all)
}
