//! The shapes of Java's statements and expressions.

use super::grammar::{Field, Node, Syntax};
use crate::facts::UnaryOp;
use crate::name;
use crate::syntax::nominal::{
    Argument, Case, Function, Handler, Identifier, Mode, Shape, Shaped, Step, Variable,
};

impl Shaped for Syntax {
    fn shape<'t>(node: Node<'t>) -> Shape<'t, Node<'t>> {
        use Syntax::*;
        let field = |field| node.field(field);
        let ends_in = |letters: [char; 2]| node.text().ends_with(letters);
        match node.kind() {
            Identifier => Shape::Name(self::Identifier::plain(node)),
            This => Shape::This,
            Super => Shape::Super,
            Null => Shape::Null,
            Truth => Shape::Literal(name!("__boolean")),
            Integer => Shape::Literal(if ends_in(['l', 'L']) { name!("__long") } else { name!("__int") }),
            Real => Shape::Literal(if ends_in(['f', 'F']) { name!("__float") } else { name!("__double") }),
            Character => Shape::Literal(name!("__char")),
            String => Shape::Literal(name!("String")),
            Access | Invocation | Index => postfix(node),
            Parenthesized | Guard => Shape::Inner(node.first()),
            Assignment => Shape::Assign {
                target: field(Field::Left),
                value: field(Field::Right),
                is_update: node.token() != "=",
            },
            Unary if node.token() == "!" => Shape::Unary { op: UnaryOp::Not, operand: field(Field::Operand) },
            Unary => Shape::Unary { op: UnaryOp::Arithmetic, operand: field(Field::Operand) },
            Step => Shape::Unary { op: UnaryOp::Step, operand: node.first() },
            Binary => {
                Shape::Binary { left: field(Field::Left), operator: node.token(), right: field(Field::Right) }
            }
            Ternary => Shape::Choice {
                test: field(Field::Condition),
                then: field(Field::Consequence),
                otherwise: field(Field::Alternative),
            },
            Cast => Shape::Cast { ty: field(Field::Type), value: field(Field::Value) },
            InstanceOf => Shape::Match { value: field(Field::Left), pattern: Some(node) },
            New => Shape::New { name: field(Field::Type).map(last_name), arguments: field(Field::Arguments) },
            Delegation => Shape::New { name: field(Field::Constructor), arguments: field(Field::Arguments) },
            Lambda => {
                Shape::Lambda { params: Some(parameters(node)), body: field(Field::Body), is_async: false }
            }
            Reference | NewArray | Items | ClassLiteral | Assert | Annotation => Shape::Own,
            Error => Shape::Damaged,
            kind if kind.declares_type() => Shape::Declaration,
            Package | Import | Module | Method | Constructor | Fields => Shape::Declaration,
            _ => statement(node),
        }
    }

    fn argument<'t>(node: Node<'t>) -> Argument<Node<'t>> {
        Argument { name: None, mode: Mode::Value, value: Some(node) }
    }

    fn function<'t>(node: Node<'t>) -> Option<Function<Node<'t>>> {
        let is_function =
            matches!(node.kind(), Syntax::Method | Syntax::Constructor | Syntax::CompactConstructor);
        Some(Function {
            name: is_function.then(|| node.field(Field::Name))??,
            result: node.field(Field::Type),
            params: parameters(node),
            delegation: None,
            bodies: node.fields(Field::Body).collect(),
            is_async: false,
        })
    }

    fn bindings<'t>(pattern: Node<'t>) -> Vec<Node<'t>> {
        let (own, inner) = match pattern.kind() {
            Syntax::InstanceOf => (pattern.field(Field::Name), pattern.field(Field::Pattern)),
            _ => (None, Some(pattern)),
        };
        let typed =
            inner.into_iter().flat_map(Node::descendants).filter(|it| it.kind() == Syntax::TypePattern);
        own.into_iter().chain(typed.filter_map(|it| it.child(Syntax::Identifier))).collect()
    }

    fn operands<'t>(node: Node<'t>) -> Vec<Node<'t>> {
        match node.kind() {
            Syntax::Reference => node.first().into_iter().collect(),
            Syntax::NewArray => node.children().flat_map(Node::children).collect(),
            Syntax::Items | Syntax::Assert => node.children().collect(),
            // A class with no name may use any variable around it.
            Syntax::New => {
                let inside = node.child(Syntax::Members).into_iter().flat_map(Node::descendants);
                let captured =
                    inside.filter(|it| it.kind() == Syntax::Identifier && it.role() != Field::Name);
                outer_object(node).into_iter().chain(captured).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The `outer` of `outer.new Inner()`.
pub fn outer_object(construction: Node<'_>) -> Option<Node<'_>> {
    construction.children_and_tokens().next().filter(|it| it.kind() != Syntax::Token)
}

/// The last name of a type.
pub fn last_name(ty: Node<'_>) -> Node<'_> {
    let named = if ty.kind() == Syntax::Generic { ty.first().unwrap_or(ty) } else { ty };
    if named.kind() == Syntax::Qualified { named.children().last().unwrap_or(named) } else { named }
}

fn postfix<'t>(node: Node<'t>) -> Shape<'t, Node<'t>> {
    let (object, name) = (node.field(Field::Object), node.field(Field::Name));
    let member = name.map(|name| Identifier { name, generics: node.field(Field::TypeArguments) });
    let through =
        node.children().find(|it| it.kind() == Syntax::Super && Some(*it) != object).map(Step::Keyword);
    let own = match (name, object) {
        (Some(keyword), _) if keyword.kind() == Syntax::This => Some(Step::Keyword(keyword)),
        (_, Some(_)) => member.map(Step::Member),
        (_, None) => member.map(Step::Method),
    };
    let last = node.field(Field::Arguments).map(Step::Call).or(node.field(Field::Index).map(Step::Index));
    Shape::Postfix { operand: object, steps: through.into_iter().chain(own).chain(last).collect() }
}

fn statement<'t>(node: Node<'t>) -> Shape<'t, Node<'t>> {
    use Syntax::*;
    let (field, body) = (|field| node.field(field), node.field(Field::Body));
    let label = || node.first().map(Node::text);
    match node.kind() {
        Block => Shape::Block,
        Evaluation => Shape::Evaluate(node.first()),
        Variables => Shape::Variables(variables(node)),
        Resource if field(Field::Type).is_some() => Shape::Variables(vec![variable(node, node)]),
        Resource => Shape::Evaluate(node.first()),
        If => Shape::If {
            test: field(Field::Condition),
            then: field(Field::Consequence),
            otherwise: field(Field::Alternative),
        },
        While | Do | For => Shape::Loop {
            start: node.fields(Field::Init).collect(),
            test: field(Field::Condition),
            step: node.fields(Field::Update).collect(),
            body,
            tests_last: node.kind() == Do,
        },
        Each => Shape::Each {
            ty: field(Field::Type),
            target: field(Field::Name),
            subject: field(Field::Value),
            body,
        },
        Synchronized => Shape::Holding { heads: node.first().into_iter().collect(), body },
        Try => Shape::Try {
            heads: field(Field::Resources).into_iter().flat_map(Node::children).collect(),
            body,
            handlers: node.children().filter(|it| it.kind() == Catch).map(handler).collect(),
            finally: node.child(Finally),
        },
        Switch => {
            let cases = body.into_iter().flat_map(Node::children).map(case).collect();
            Shape::Switch { subject: field(Field::Condition), cases }
        }
        Labeled => Shape::Labeled { label: label().unwrap_or_default(), body: node.children().nth(1) },
        Return => Shape::Return(node.first()),
        Yield => Shape::Give(node.first()),
        Throw => Shape::Throw(node.first()),
        Break => Shape::Break(label()),
        Continue => Shape::Continue(label()),
        _ => Shape::Nothing,
    }
}

fn handler(whole: Node<'_>) -> Handler<Node<'_>> {
    let caught = whole.child(Syntax::Caught);
    let variable = caught.map(|it| Variable::new(it, it.field(Field::Name), it.child(Syntax::Alternatives)));
    Handler { whole, variable, filter: None, body: whole.field(Field::Body) }
}

fn case(whole: Node<'_>) -> Case<Node<'_>> {
    let (labels, body): (Vec<Node>, Vec<Node>) = whole.children().partition(|it| it.kind() == Syntax::Label);
    let is_default = |it: &Node| it.text() == "default";
    let parts = || labels.iter().flat_map(|it| it.children());
    Case {
        whole,
        patterns: parts().filter(|it| it.kind() != Syntax::Guard && !is_default(it)).collect(),
        guard: parts().find(|it| it.kind() == Syntax::Guard),
        is_default: labels.iter().copied().chain(parts()).any(|it| is_default(&it)),
        body,
        is_arm: whole.kind() == Syntax::Rule,
    }
}

/// What a declaration of fields or of locals declares.
pub fn variables(node: Node<'_>) -> Vec<Variable<Node<'_>>> {
    let declarators = node.children().filter(|it| it.kind() == Syntax::Declarator).enumerate();
    declarators
        .map(|(at, it)| Variable { whole: if at == 0 { node } else { it }, ..variable(node, it) })
        .collect()
}

fn variable<'t>(whole: Node<'t>, declarator: Node<'t>) -> Variable<Node<'t>> {
    let ty = whole.field(Field::Type).or_else(|| whole.children().find(|it| it.kind().is_type()));
    let is_variadic = whole.kind() == Syntax::Variadic;
    Variable {
        value: declarator.field(Field::Value),
        dimensions: dimensions(declarator) + usize::from(is_variadic),
        is_variadic,
        ..Variable::new(whole, declarator.field(Field::Name), ty)
    }
}

/// How many pairs of brackets a node has among its children.
pub fn dimensions(node: Node) -> usize {
    let pairs = |it: Node| it.children_and_tokens().filter(|it| it.text() == "[").count();
    node.children().filter(|it| matches!(it.kind(), Syntax::Dimensions | Syntax::Length)).map(pairs).sum()
}

pub fn parameters(function: Node<'_>) -> Vec<Variable<Node<'_>>> {
    let Some(list) = function.field(Field::Parameters) else { return Vec::new() };
    let one = |node| match Node::kind(node) {
        Syntax::Identifier => Some(Variable::new(node, Some(node), None)),
        Syntax::Parameter => Some(variable(node, node)),
        Syntax::Variadic => Some(variable(node, node.child(Syntax::Declarator)?)),
        _ => None,
    };
    [list].into_iter().chain(list.children()).filter_map(one).collect()
}
