//! The shapes of C#'s statements and expressions.

use super::grammar::{Field, Node, Syntax, assigned, says};
use crate::facts::{Name, UnaryOp};
use crate::name;
use crate::syntax::nominal::{
    Argument, Case, Function, Handler, Identifier, Mode, Shape, Shaped, Step, Variable,
};

impl Shaped for Syntax {
    fn shape<'t>(node: Node<'t>) -> Shape<'t, Node<'t>> {
        use Syntax::*;
        let field = |field| node.field(field);
        let postfix = |step: Option<Step<Node<'t>>>| Shape::Postfix {
            operand: field(Field::Operand),
            steps: step.into_iter().collect(),
        };
        match node.kind() {
            Identifier | Generic => Shape::Name(identifier(node)),
            This => Shape::This,
            Base => Shape::Super,
            Null => Shape::Null,
            Truth => Shape::Literal(name!("Boolean")),
            Integer | Real => Shape::Literal(number_type(node)),
            Character => Shape::Literal(name!("Char")),
            String => Shape::Literal(name!("String")),
            Invocation if field(Field::Operand).is_some_and(|it| it.text() == "nameof") => Shape::Own,
            Access => postfix(field(Field::Name).map(|it| Step::Member(identifier(it)))),
            Invocation => postfix(field(Field::Arguments).map(Step::Call)),
            Index => postfix(field(Field::Arguments).map(Step::Index)),
            BoundIndex => postfix(Some(Step::Index(node))),
            Guarded => Shape::Guarded { subject: node.first(), rest: node.children().nth(1) },
            Inner | When | Argument => Shape::Inner(node.children().last()),
            Assignment => Shape::Assign {
                target: node.first(),
                value: node.children().nth(1),
                is_update: node.token() != "=",
            },
            Prefix | Postfix | Await => unary(node),
            Binary => {
                Shape::Binary { left: field(Field::Left), operator: node.token(), right: field(Field::Right) }
            }
            Conditional => Shape::Choice {
                test: field(Field::Condition),
                then: field(Field::Consequence),
                otherwise: field(Field::Alternative),
            },
            Cast => Shape::Cast { ty: field(Field::Type), value: field(Field::Value) },
            As => Shape::Cast { ty: field(Field::Right), value: field(Field::Left) },
            Is => Shape::Match { value: node.first(), pattern: field(Field::Right) },
            New | Delegation => Shape::New { name: constructed(node), arguments: node.child(Arguments) },
            Lambda => Shape::Lambda {
                params: parameters(node),
                body: node.children().last(),
                is_async: says(node, "async"),
            },
            Tuple | Designations => {
                Shape::Tuple(node.children().map(|it| Self::argument(it).value.unwrap_or(it)).collect())
            }
            Declared => Shape::Declared { ty: field(Field::Type), target: node.children().nth(1) },
            Predefined | Qualified | AliasQualified | Interpolated | NewArray | InferredArray | Anonymous
            | Initializer | Collection | Spread | With | Range | Default | TypeOf | Query => Shape::Own,
            Error => Shape::Damaged,
            kind if kind.declares_type() => Shape::Declaration,
            Using | Namespace | Fields | Method | LocalFunction | Constructor | Property => {
                Shape::Declaration
            }
            _ => statement(node),
        }
    }

    fn argument<'t>(node: Node<'t>) -> Argument<Node<'t>> {
        match node.kind() {
            Syntax::Argument => {
                Argument { name: node.field(Field::Name), mode: mode(node), value: node.children().last() }
            }
            _ => Argument { name: None, mode: Mode::Value, value: Some(node) },
        }
    }

    fn indices<'t>(node: Node<'t>) -> Vec<Node<'t>> {
        node.children().collect()
    }

    fn function<'t>(node: Node<'t>) -> Option<Function<Node<'t>>> {
        use Syntax::*;
        let name = match node.kind() {
            Method | LocalFunction | Constructor | Destructor | Property | Delegate => {
                node.field(Field::Name)?
            }
            Indexer => node.child(This)?,
            Operator => node.children_and_tokens().find(|it| it.text() == "operator")?,
            _ => return None,
        };
        let accessors = node.field(Field::Accessors).into_iter().flat_map(Node::children);
        Some(Function {
            name,
            result: node.field(Field::Type),
            params: parameters(node).unwrap_or_default(),
            delegation: node.child(Delegation),
            bodies: [node]
                .into_iter()
                .chain(accessors)
                .filter_map(|it| it.child(Block).or(it.child(Arrow)))
                .collect(),
            is_async: says(node, "async"),
        })
    }

    fn bindings<'t>(pattern: Node<'t>) -> Vec<Node<'t>> {
        use Syntax::*;
        let holders = [pattern].into_iter().chain(pattern.descendants());
        let holders =
            holders.filter(|it| matches!(it.kind(), Binding | Recursive | ListPattern | Designations));
        holders.flat_map(|it| it.fields(Field::Name)).collect()
    }

    fn operands<'t>(node: Node<'t>) -> Vec<Node<'t>> {
        use Syntax::*;
        let value = |it: Node<'t>| if it.kind() == Assignment { it.children().last() } else { Some(it) };
        let inside = || node.children().flat_map(Node::children);
        match node.kind() {
            New => node.child(Initializer).into_iter().collect(),
            Initializer | With | Collection | Spread | Range | Tuple | InferredArray | Prefix => {
                node.children().filter_map(value).collect()
            }
            NewArray => inside().skip(1).flat_map(Node::children).chain(node.child(Initializer)).collect(),
            Anonymous => fields_of(node).map(|it| it.1).collect(),
            Interpolated | Query => {
                inside().filter(|it| !matches!(it.role(), Field::Name | Field::Type)).collect()
            }
            _ => Vec::new(),
        }
    }
}

pub fn identifier(node: Node<'_>) -> Identifier<Node<'_>> {
    match node.kind() {
        Syntax::Generic => {
            Identifier { name: node.first().unwrap_or(node), generics: node.child(Syntax::TypeArguments) }
        }
        _ => Identifier::plain(node),
    }
}

/// The last name of a type or of a member.
pub fn last_name(node: Node<'_>) -> Node<'_> {
    identifier(node.field(Field::Name).unwrap_or(node)).name
}

/// Where the site of a construction stands: at its type's name, else at its keyword.
pub fn constructed(node: Node<'_>) -> Option<Node<'_>> {
    let keyword = || node.children_and_tokens().find(|it| matches!(it.text(), "new" | "this" | "base"));
    node.field(Field::Type).map(last_name).or_else(keyword)
}

/// The members of `new { a.B, C = 1 }`, each with the name that it is written with.
pub fn fields_of<'t>(object: Node<'t>) -> impl Iterator<Item = (Option<Node<'t>>, Node<'t>)> {
    let parts: Vec<Node> = object.children_and_tokens().collect();
    let is_sign = |at: usize| parts.get(at).is_some_and(|it| it.text() == "=");
    let values = (1..parts.len()).filter(|&at| parts[at].kind() != Syntax::Token && !is_sign(at + 1));
    values.map(|at| (is_sign(at - 1).then(|| parts[at - 2]), parts[at])).collect::<Vec<_>>().into_iter()
}

fn number_type(literal: Node) -> Name {
    let text = literal.text().to_ascii_lowercase().replace('_', "");
    let is_large = || {
        text.strip_prefix("0x").map_or(text.parse::<i32>().is_err() && !text.starts_with("0b"), |it| {
            i32::from_str_radix(it, 16).is_err()
        })
    };
    match (literal.kind(), text.bytes().last()) {
        (Syntax::Real, Some(b'f')) => name!("Single"),
        (Syntax::Real, Some(b'm')) => name!("Decimal"),
        (Syntax::Real, _) => name!("Double"),
        _ if text.ends_with("ul") || text.ends_with("lu") => name!("UInt64"),
        (_, Some(b'l')) => name!("Int64"),
        (_, Some(b'u')) => name!("UInt32"),
        _ if is_large() && text.len() <= "0xffffffff".len() => name!("UInt32"),
        _ if is_large() => name!("Int64"),
        _ => name!("Int32"),
    }
}

fn unary<'t>(node: Node<'t>) -> Shape<'t, Node<'t>> {
    let op = match node.token() {
        "!" if node.kind() == Syntax::Postfix => return Shape::Inner(node.first()),
        "^" => return Shape::Own,
        "!" => UnaryOp::Not,
        "++" | "--" => UnaryOp::Step,
        "&" => UnaryOp::AddressOf,
        "*" => UnaryOp::Deref,
        "await" => UnaryOp::Await,
        _ => UnaryOp::Arithmetic,
    };
    Shape::Unary { op, operand: node.first() }
}

fn statement<'t>(node: Node<'t>) -> Shape<'t, Node<'t>> {
    use Syntax::*;
    let (field, body) = (|field| node.field(field), node.field(Field::Body));
    let label = || node.first().map(Node::text);
    match node.kind() {
        Block => Shape::Block,
        Evaluation => Shape::Evaluate(node.children().last()),
        TopLevel => Shape::Inner(node.first()),
        Variables => Shape::Variables(variables(node)),
        If => Shape::If {
            test: field(Field::Condition),
            then: field(Field::Consequence),
            otherwise: field(Field::Alternative),
        },
        While | Do | For => Shape::Loop {
            start: node.fields(Field::Initializer).collect(),
            test: field(Field::Condition),
            step: node.fields(Field::Update).collect(),
            body,
            tests_last: node.kind() == Do,
        },
        Each => Shape::Each {
            ty: field(Field::Type),
            target: field(Field::Left),
            subject: field(Field::Right),
            body,
        },
        Holding => {
            let mut heads: Vec<Node> = node.children().collect();
            Shape::Holding { body: heads.pop(), heads }
        }
        Try => Shape::Try {
            heads: Vec::new(),
            body,
            handlers: node.children().filter(|it| it.kind() == Catch).map(handler).collect(),
            finally: node.child(Finally),
        },
        Switch => Shape::Switch {
            subject: node.first(),
            cases: body.into_iter().flat_map(Node::children).map(case).collect(),
        },
        SwitchValue => {
            Shape::Switch { subject: node.first(), cases: node.children().skip(1).map(case).collect() }
        }
        Labeled => Shape::Labeled { label: label().unwrap_or_default(), body: node.children().nth(1) },
        Yield if node.first().is_some() => Shape::Yield(node.first()),
        Return | Arrow | Yield => Shape::Return(node.first()),
        Throw => Shape::Throw(node.first()),
        Break => Shape::Break(label()),
        Continue => Shape::Continue(label()),
        Goto => Shape::Goto(label().unwrap_or_default()),
        _ => Shape::Nothing,
    }
}

fn handler(whole: Node<'_>) -> Handler<Node<'_>> {
    let variable =
        whole.child(Syntax::Caught).map(|it| Variable::new(it, it.field(Field::Name), it.field(Field::Type)));
    Handler { whole, variable, filter: whole.child(Syntax::When), body: whole.field(Field::Body) }
}

fn case(whole: Node<'_>) -> Case<Node<'_>> {
    let mark = whole.children_and_tokens().filter(|it| matches!(it.text(), ":" | "=>")).last();
    let (head, body): (Vec<Node>, Vec<Node>) =
        whole.children().partition(|it| mark.is_some_and(|mark| it.start() < mark.start()));
    let guard = whole.child(Syntax::When);
    let is_default = whole.has_token("default") || guard.is_none() && whole.child(Syntax::Discard).is_some();
    let patterns = head.into_iter().filter(|&it| Some(it) != guard).collect();
    Case { whole, patterns, guard, is_default, body, is_arm: whole.kind() == Syntax::Arm }
}

pub fn variables(node: Node<'_>) -> Vec<Variable<Node<'_>>> {
    let one = |it| Variable {
        value: assigned(it),
        ..Variable::new(it, Node::field(it, Field::Name), node.field(Field::Type))
    };
    node.children().filter(|it| it.kind() == Syntax::Declarator).map(one).collect()
}

/// What is passed with `in` needs no keyword at the call, so it counts as a value.
fn mode(node: Node) -> Mode {
    match (says(node, "out"), says(node, "ref") && !says(node, "readonly")) {
        (true, _) => Mode::Out,
        (_, true) => Mode::Reference,
        _ => Mode::Value,
    }
}

pub fn parameter(node: Node<'_>) -> Variable<Node<'_>> {
    Variable {
        value: assigned(node),
        mode: mode(node),
        is_variadic: says(node, "params"),
        ..Variable::new(node, node.field(Field::Name), node.field(Field::Type))
    }
}

pub fn parameters(function: Node<'_>) -> Option<Vec<Variable<Node<'_>>>> {
    let Some(list) = function.child(Syntax::Parameters) else {
        let only = function.fields(Field::Parameters).find(|it| it.kind() == Syntax::Identifier)?;
        return Some(vec![Variable::new(only, Some(only), None)]);
    };
    // The grammar gives `params` no node of its own.
    let rest = list.field(Field::Name).map(|name| Variable {
        is_variadic: true,
        ..Variable::new(list, Some(name), list.field(Field::Type))
    });
    Some(list.children().filter(|it| it.kind() == Syntax::Parameter).map(parameter).chain(rest).collect())
}
