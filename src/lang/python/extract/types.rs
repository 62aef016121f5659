//! Annotations, type variables and the expressions that spell types.

use super::{Extractor, name_of};
use crate::facts::{Access, Name, Param, ParamList, Term, TermId};
use crate::lang::python::grammar::{self, Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;

/// What the head of a function, a class or an alias has shown so far.
#[derive(Default)]
pub struct Signature {
    /// The type variables that it mentions, in order.
    pub variables: Vec<Name>,
    /// The type variable that stands for the receiver's type: `T` after `self: T`.
    pub receiver_type: Option<Name>,
}

impl Extractor<'_> {
    pub(super) fn annotation(&mut self, node: Option<Node>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| self.ty(node))
    }

    pub(super) fn ty(&mut self, node: Node) -> TermId {
        let node = node.bare();
        match node.kind() {
            Syntax::None => self.walk.add(Term::Null),
            Syntax::Identifier | Syntax::Attribute | Syntax::MemberType | Syntax::Dotted => {
                self.named_type(node)
            }
            Syntax::Subscript | Syntax::GenericType => self.applied_type(node),
            Syntax::Binary => self.union_of(node.operands().into_iter().map(|(_, operand)| operand)),
            // A tuple of classes is what `isinstance` and `except` take.
            Syntax::UnionType | Syntax::Tuple => self.union_of(node.children()),
            Syntax::String => self.quoted_type(node).unwrap_or_default(),
            Syntax::Splat => {
                self.annotation(node.first());
                TermId::UNKNOWN
            }
            _ => {
                self.visit_metadata(node);
                TermId::UNKNOWN
            }
        }
    }

    /// The generics of the declaration whose head has just been read: those that it declares in
    /// brackets, or else the type variables that it mentions and no scope around it has.
    pub(super) fn take_generics(&mut self, declared: Vec<Param>) -> ParamList {
        let mentioned = std::mem::take(&mut self.signature).variables;
        if !declared.is_empty() {
            return declared.into();
        }
        let own =
            mentioned.into_iter().filter(|name| self.scopes.iter().all(|it| !it.generics.contains(name)));
        own.map(|name| self.generic(name)).collect()
    }

    pub(super) fn generic(&self, name: Name) -> Param {
        Param { name, ty: self.type_variables.get(&name).copied().unwrap_or_default(), ..Param::default() }
    }

    /// Reads `[T, U: Bound, *Ts]`, and starts a new signature.
    pub(super) fn type_parameters(&mut self, list: Option<Node>) -> Vec<Param> {
        self.signature = Signature::default();
        let (mut params, mut is_default) = (Vec::<Param>::new(), false);
        // The grammar is shown each default as one more parameter.
        for item in list.into_iter().flat_map(Node::children_and_tokens) {
            match (item.kind(), params.last_mut()) {
                (Syntax::Token, _) => is_default = item.text() == "=",
                (_, Some(param)) if is_default => {
                    let default = self.ty(item);
                    (param.optional, param.default) = (true, self.walk.share(default));
                }
                _ => {
                    let item = item.bare();
                    let bound = item.children().nth(1).filter(|_| item.kind() == Syntax::BoundedType);
                    let bound = self.annotation(bound);
                    let name = name_of(item.first().unwrap_or(item).bare());
                    params.push(Param { name, ty: self.walk.share(bound), ..Param::default() });
                }
            }
        }
        params
    }

    /// Reads the arguments of `TypeVar("T", …)`.
    pub(super) fn type_variable(&mut self, name: Name, call: Node) {
        let bounds = call.arguments().skip(1).filter_map(|argument| match argument.kind() {
            Syntax::Keyword if argument.first()?.text() == "bound" => argument.field(Field::Value),
            Syntax::Keyword => None,
            _ => Some(argument),
        });
        let bounds: Vec<_> = bounds.collect();
        let bound = if bounds.is_empty() { TermId::UNKNOWN } else { self.union_of(bounds.into_iter()) };
        let bound = self.walk.share(bound);
        self.type_variables.insert(name, bound);
    }

    fn union_of<'n>(&mut self, nodes: impl Iterator<Item = Node<'n>>) -> TermId {
        let choices = self.types(nodes);
        self.either(&choices)
    }

    fn types<'n>(&mut self, nodes: impl Iterator<Item = Node<'n>>) -> TermList {
        nodes.map(|node| self.ty(node)).collect()
    }

    fn named_type(&mut self, node: Node) -> TermId {
        let path = self.path(node, Access::Type);
        if let Term::Name(name) = self.walk.term(path) {
            if self.signature.receiver_type == Some(name) {
                return self.walk.add(Term::This);
            }
            if self.type_variables.contains_key(&name) && !self.signature.variables.contains(&name) {
                self.signature.variables.push(name);
            }
        }
        match self.standard_word(node) {
            "Self" => self.walk.add(Term::This),
            "Any" | "Callable" | "Final" | "ClassVar" => TermId::UNKNOWN,
            "NoReturn" | "Never" => self.walk.add(Term::Null),
            // A class that a variable holds.
            _ if matches!(self.walk.term(path), Term::Local(_)) => TermId::UNKNOWN,
            _ => path,
        }
    }

    /// A dotted name, of which the last part has the access and the rest are read.
    pub(super) fn path(&mut self, node: Node, access: Access) -> TermId {
        match node.kind() {
            Syntax::MemberType | Syntax::Dotted => {
                let (mut parts, last) = (node.children(), node.last_identifier());
                let access_of = |part| if Some(part) == last { access } else { Access::Read };
                let Some(first) = parts.next() else { return TermId::UNKNOWN };
                let start = self.path(first.bare(), access_of(first));
                parts.fold(start, |object, part| {
                    let member = self.member(object, name_of(part));
                    self.site(part, access_of(part), member);
                    member
                })
            }
            _ if self.quoted_at > 0 && !is_dotted_name(node) => TermId::UNKNOWN,
            _ => self.chain(node, access),
        }
    }

    /// The last word of a name, unless the file has a meaning of its own for it.
    pub(super) fn standard_word<'n>(&self, node: Node<'n>) -> &'n str {
        if node.kind() == Syntax::Identifier && self.is_redefined(node.text()) {
            ""
        } else {
            node.last_word()
        }
    }

    fn applied_type(&mut self, node: Node) -> TermId {
        let Some((base, arguments)) = applied(node) else { return TermId::UNKNOWN };
        let generic = self.path(base, Access::Type);
        let (first, rest) = (arguments.first().copied(), arguments.get(1..).unwrap_or_default());
        // The prelude defines `tuple` and `type` as classes, and subscripts them too.
        let word =
            if matches!(base.text(), "tuple" | "type") { base.text() } else { self.standard_word(base) };
        match word {
            "Optional" | "Union" => self.union_of(arguments.into_iter()),
            "ClassVar" | "Final" | "Annotated" | "Required" | "NotRequired" | "ReadOnly" | "InitVar" => {
                rest.iter().for_each(|&metadata| self.visit_metadata(metadata));
                self.annotation(first)
            }
            "Type" | "type" => {
                let instance = self.annotation(first);
                self.walk.add(Term::ClassOf(instance))
            }
            "Literal" => self.literal_type(&arguments),
            "Callable" => self.function_type(first, rest.first().copied()),
            "TypeGuard" | "TypeIs" => {
                self.annotation(first);
                self.builtin(name!("bool"), &[])
            }
            "Tuple" | "tuple" if rest.first().is_some_and(|it| it.bare().kind() == Syntax::Ellipsis) => {
                let item = self.annotation(first);
                self.builtin(name!("tuple"), &[item])
            }
            word => {
                let items = self.types(arguments.into_iter());
                let args = self.walk.list(&items);
                match (word, aliased_class(word)) {
                    ("Tuple" | "tuple", _) => args,
                    (_, Some(class)) => self.builtin(Name::new(class), &items),
                    _ => self.walk.add(Term::Apply { generic, args }),
                }
            }
        }
    }

    fn function_type(&mut self, parameters: Option<Node>, result: Option<Node>) -> TermId {
        let params = match parameters.map(Node::bare) {
            Some(list) if list.kind() == Syntax::List => self.types(list.children()),
            other => {
                self.annotation(other);
                TermList::new()
            }
        };
        let function = Term::Function { params: self.walk.list(&params), result: self.annotation(result) };
        self.walk.add(function)
    }

    fn literal_type(&mut self, values: &[Node]) -> TermId {
        let mut first = None;
        for value in values.iter().map(|value| value.bare()) {
            let ty = match value.kind() {
                Syntax::String => self.builtin(name!("str"), &[]),
                Syntax::True | Syntax::False => self.builtin(name!("bool"), &[]),
                Syntax::Attribute | Syntax::MemberType => {
                    let member = self.path(value, Access::Read);
                    self.walk.add(Term::TypeOf(member))
                }
                Syntax::None => continue,
                _ => self.builtin(name!("int"), &[]),
            };
            first.get_or_insert(ty);
        }
        first.unwrap_or_default()
    }

    fn quoted_type(&mut self, string: Node) -> Option<TermId> {
        let content = string.child(Syntax::StringContent)?;
        let tree = grammar::parse_annotation(content.text()).ok().filter(|tree| tree.errors.is_empty())?;
        let expression = tree.root().child(Syntax::ExpressionStatement)?.first()?;
        self.quoted_at += content.start();
        let ty = self.ty(expression);
        self.quoted_at -= content.start();
        Some(ty)
    }

    /// Code in an annotation that is no type. In quotes it never runs.
    fn visit_metadata(&mut self, node: Node) {
        if self.quoted_at == 0 {
            self.visit(node);
        }
    }
}

/// What `Base[A, B]` applies, and to what.
pub fn applied(node: Node) -> Option<(Node, Vec<Node>)> {
    let arguments = match node.kind() {
        Syntax::GenericType => node.child(Syntax::TypeArguments)?.children().collect(),
        Syntax::Subscript => node.fields(Field::Subscript).collect(),
        _ => return None,
    };
    Some((node.first()?, arguments))
}

/// Whether an expression is a type with arguments, or a union. Only the case of its names tells
/// `Table[Row]` from `tables[row]`.
pub fn spells_type(node: Node) -> bool {
    let node = node.bare();
    if node.kind() == Syntax::Binary {
        let is_type =
            |it: Node| it.kind() == Syntax::None || is_class_name(it.last_word()) || spells_type(it);
        return node.operands().into_iter().all(|(operator, it)| matches!(operator, "" | "|") && is_type(it));
    }
    let Some((base, arguments)) = applied(node) else { return false };
    let word = base.last_word();
    let is_argument = |it: &Node| match it.kind() {
        Syntax::Identifier | Syntax::Attribute => {
            is_class_name(it.last_word())
                || it.last_word().trim_start_matches('_').starts_with(char::is_uppercase)
        }
        Syntax::Subscript | Syntax::Binary | Syntax::List | Syntax::Ellipsis | Syntax::None => true,
        _ => false,
    };
    let is_standard =
        matches!(word, "Optional" | "Union" | "Literal" | "Annotated" | "Callable" | "Type" | "Tuple")
            || matches!(word, "list" | "dict" | "set" | "frozenset" | "tuple" | "type")
            || aliased_class(word).is_some();
    is_standard || (is_class_name(word) && arguments.first().is_some_and(is_argument))
}

fn is_class_name(word: &str) -> bool {
    let word = word.trim_start_matches('_');
    (word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase))
        || matches!(word, "str" | "bytes" | "int" | "float" | "bool" | "object")
}

fn is_dotted_name(node: Node) -> bool {
    let (head, links) = node.links();
    head.kind() == Syntax::Identifier && links.iter().all(|link| link.kind() == Syntax::Attribute)
}

/// The class that one of the older names in `typing` stands for.
fn aliased_class(word: &str) -> Option<&'static str> {
    Some(match word {
        "List" => "list",
        "Dict" => "dict",
        "Set" => "set",
        "FrozenSet" => "frozenset",
        "Deque" => "deque",
        "DefaultDict" => "defaultdict",
        _ => return None,
    })
}
