//! Lowers names, with their qualifiers and template arguments.
//!
//! How the last identifier of a path is used depends on what surrounds it, so its site is left to
//! the caller.

use smallvec::SmallVec;

use super::Extractor;

use super::frame::{Spelled, TermList};
use super::grammar::{Field, Node, Syntax};
use super::literals::integer_value;
use crate::facts::{Access, Kind, Name, Term, TermId, UnaryOp};

/// A term whose last identifier has no site yet.
#[derive(Clone, Copy, Default)]
pub struct Path {
    pub term: TermId,
    /// `None` where nothing is named, or only a template parameter.
    pub last: Option<Spelled>,
}

impl From<TermId> for Path {
    fn from(term: TermId) -> Path {
        Path { term, last: None }
    }
}

/// What stands before a name.
#[derive(Clone, Copy)]
pub enum Before {
    /// Nothing, and the name may be a local's.
    Value,
    /// Nothing, and the name cannot be a local's.
    Type,
    Scope(TermId),
    Object {
        object: TermId,
        arrow: bool,
    },
}

/// The part of a qualified name that follows its last `::`.
pub fn unqualified(mut node: Node) -> Node {
    while node.kind() == Syntax::Qualified {
        match node.fields(Field::Name).last() {
            Some(name) => node = name,
            None => break,
        }
    }
    node
}

/// The last identifier of a path, or its operator or destructor name.
pub fn last_identifier(node: Node) -> Node {
    let node = unqualified(node);
    match node.kind() {
        Syntax::TemplateType | Syntax::TemplateFunction => node.field(Field::Name).unwrap_or(node),
        Syntax::Dependent => node.first().map_or(node, last_identifier),
        _ => node,
    }
}

/// The normal spelling of what [`last_identifier`] finds.
pub fn spell(node: Node) -> Spelled {
    let name = match node.kind() {
        Syntax::OperatorName | Syntax::DestructorName => compact(node.text()),
        Syntax::OperatorCast => {
            let parameters = node.descendants().find(|it| it.kind() == Syntax::FunctionDeclarator);
            let length =
                parameters.and_then(|it| it.field(Field::Parameters)).map_or(node.end(), Node::start);
            compact(node.text().get(..length - node.start()).unwrap_or_default())
        }
        // An operator that is called as a member is disguised as an identifier.
        _ if node.text().starts_with("operator") => compact(node.text()),
        _ => Name::new(node.text()),
    };
    Spelled { name, offset: node.start() }
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Keeps white space only between two words.
fn compact(text: &str) -> Name {
    let mut compact = String::new();
    for part in text.split_whitespace() {
        if compact.ends_with(is_word) && part.starts_with(is_word) {
            compact.push(' ');
        }
        compact.push_str(part);
    }
    Name::new(&compact)
}

impl Extractor<'_> {
    pub(super) fn path(&mut self, node: Node, before: Before) -> Path {
        match node.kind() {
            Syntax::Qualified => {
                let scope = self.qualifier(node);
                let last = unqualified(node);
                if last.kind() == Syntax::Qualified {
                    Path::default()
                } else {
                    self.path(last, Before::Scope(scope))
                }
            }
            Syntax::TemplateType | Syntax::TemplateFunction => {
                let Some(name) = node.field(Field::Name) else { return Path::default() };
                let generic = self.path(name, before);
                if self.is_comparison(node, generic) {
                    return self.comparison(node, generic).into();
                }
                let args = self.template_arguments(node);
                Path { term: self.add(Term::Apply { generic: generic.term, args }), ..generic }
            }
            Syntax::Dependent => node.first().map(|inner| self.path(inner, before)).unwrap_or_default(),
            Syntax::Identifier
            | Syntax::TypeIdentifier
            | Syntax::Primitive
            | Syntax::OperatorName
            | Syntax::DestructorName => self.name(spell(node), before),
            _ => self.type_path(node),
        }
    }

    pub(super) fn name(&mut self, spelled: Spelled, before: Before) -> Path {
        let name = spelled.name;
        let local = match before {
            Before::Value => self.frame.builder.local(name),
            // A macro's parameter stands for whatever is spelled there.
            _ if self.is_macro_parameter(name) => return Path::default(),
            _ => None,
        };
        let term = match (before, local) {
            _ if name.is_empty() => return Path::default(),
            (_, Some(local)) => Term::Local(local),
            (Before::Scope(scope), _) => Term::Scoped { scope, name },
            (Before::Object { object, arrow }, _) => Term::Member { object, name, arrow },
            _ if self.generics.contains(&name) => return self.add(Term::Name(name)).into(),
            (Before::Value, _) if self.follows_undef(spelled) => {
                Term::Unary { op: UnaryOp::Parenthesised, operand: self.add(Term::Name(name)) }
            }
            _ => Term::Name(name),
        };
        Path { term: self.add(term), last: Some(spelled) }
    }

    fn is_macro_parameter(&self, name: Name) -> bool {
        let owner = self
            .frame
            .builder
            .body
            .owner
            .filter(|_| self.fragment.is_some())
            .map(|id| &self.facts.outline()[id]);
        owner.is_some_and(|owner| {
            owner.kind == Kind::Macro && owner.params.iter().any(|param| param.name == name)
        })
    }

    /// Gives a path its site, and returns its term.
    pub(super) fn used(&mut self, path: Path, access: Access) -> TermId {
        if let Some(last) = path.last.filter(|_| !matches!(self.term(path.term), Term::Local(_))) {
            self.site(last, access, path.term);
        }
        path.term
    }

    /// Adds the term of a call or construction, with its site at the last identifier of `callee`.
    pub(super) fn called(&mut self, callee: Path, call: Term) -> TermId {
        let term = self.add(call);
        if let Some(last) = callee.last {
            self.site(last, Access::Call, term);
        }
        term
    }

    /// A construction from the items of `list`, which is in parentheses or in braces.
    pub(super) fn constructed(&mut self, class: Path, construction: Term, list: Option<Node>) -> TermId {
        let term = self.add(construction);
        if let Some(last) = class.last {
            let is_braced = list.is_some_and(|list| list.kind() == Syntax::InitializerList);
            let written =
                if is_braced { self.add(Term::Unary { op: UnaryOp::Braced, operand: term }) } else { term };
            self.site(last, Access::Call, written);
        }
        term
    }

    /// All before the last `::` of a name. Unknown for a name that has none.
    pub(super) fn qualifier(&mut self, mut node: Node) -> TermId {
        let mut scope = None;
        while node.kind() == Syntax::Qualified {
            scope = Some(match node.field(Field::Scope) {
                Some(part) => {
                    let path = self.path(part, scope.map_or(Before::Type, Before::Scope));
                    self.used(path, Access::Type)
                }
                None => self.add(Term::Root),
            });
            let Some(rest) = node.fields(Field::Name).last() else { break };
            node = rest;
        }
        scope.unwrap_or_default()
    }

    /// The namespace that `a`, `a::b` or `::a` names.
    pub(super) fn namespace_path(&mut self, node: Node) -> Path {
        let mut path = Path::default();
        let mut before =
            if node.text().starts_with("::") { Before::Scope(self.add(Term::Root)) } else { Before::Type };
        for part in namespace_parts(node) {
            self.used(path, Access::Type);
            path = self.name(Spelled::of(part), before);
            before = Before::Scope(path.term);
        }
        path
    }

    /// The list of a node's template arguments. Unknown if it has none.
    pub(super) fn template_arguments(&mut self, node: Node) -> TermId {
        let Some(arguments) = node.field(Field::Arguments) else { return TermId::UNKNOWN };
        let items: TermList = arguments
            .children()
            .map(|it| self.constant(it).unwrap_or_else(|| self.type_or_value(it)))
            .collect();
        self.list(&items)
    }

    /// A literal among the arguments of a template, as the digits of its value.
    pub(super) fn constant(&mut self, node: Node) -> Option<TermId> {
        let value = match node.kind() {
            Syntax::Boolean => u64::from(node.text() == "true"),
            Syntax::Number => integer_value(node.text())?,
            _ => return None,
        };
        Some(self.add(Term::Builtin(Name::new(&value.to_string()))))
    }

    /// An operand that the grammar reads as a type wherever it can.
    pub(super) fn type_or_value(&mut self, node: Node) -> TermId {
        match (node.kind(), node.first()) {
            (Syntax::TypeDescriptor, _) if self.starts_with_value(node) => self.reread(node),
            (Syntax::TypeDescriptor, _) => self.described_type(node),
            (Syntax::PackExpansion, pattern) => {
                let operand = pattern.map(|pattern| self.type_or_value(pattern)).unwrap_or_default();
                self.add(Term::Unary { op: UnaryOp::Spread, operand })
            }
            _ => self.expression(node),
        }
    }
}

pub fn namespace_parts(node: Node) -> SmallVec<[Node; 4]> {
    std::iter::once(node).chain(node.descendants()).filter(|part| part.kind() == Syntax::Identifier).collect()
}
