//! Turns the syntax tree of a Java file into facts. Knows nothing of other files.
//!
//! | In the facts | Means |
//! |---|---|
//! | a class named `{new T}` | one that has no name |
//! | a member named `this` or `super` | that keyword, after the name of a class |
//! | `Term::Member` with an arrow | the label of a case: a constant of the subject's enum, else a name |
//! | `Term::Part` | a component of a record |

mod declarations;
mod generated;
mod types;

use rustc_hash::FxHashMap;

use super::grammar::{self, Field, Node, Syntax};
use super::shapes::{dimensions, last_name, outer_object};
use crate::facts::{Access, DeclId, Facts, Local, Name, Term, TermId};
use crate::index::language::{Refusal, Source};
use crate::name;
use crate::syntax::nominal::Protocols;
use crate::syntax::nominal::{Reader, Reading};

pub(super) fn extract(source: &Source) -> Result<Facts, Refusal> {
    let tree = grammar::parse(source.text)?;
    let mut reader = Reader::<Java>::new(source);
    reader.own.has_lombok = source.text.contains("lombok");
    tree.root().children().for_each(|node| reader.declaration(node));
    super::http::FRAMEWORKS.read(&mut reader.walk);
    Ok(reader.walk.finish(&tree.errors))
}

#[derive(Default)]
struct Java {
    has_lombok: bool,
    /// How many classes with no name each declaration has derived from a type.
    unnamed: FxHashMap<(Option<DeclId>, Name), u32>,
}

impl Reading for Java {
    type Kind = Syntax;

    fn truth() -> Name {
        name!("__boolean")
    }

    fn void() -> Name {
        name!("__void")
    }

    fn protocols() -> Protocols {
        Protocols { iterate: name!("iterator"), release: name!("close") }
    }

    fn ty(reader: &mut Reader<Java>, node: Node) -> TermId {
        reader.written_type(node, Some(Access::Type))
    }

    fn own(reader: &mut Reader<Java>, node: Node) -> TermId {
        match node.kind() {
            Syntax::New => reader.creation(node),
            Syntax::Delegation => {
                let keyword = node.field(Field::Constructor);
                let (_, ty) = (reader.optional(node.field(Field::Object)), reader.optional(keyword));
                reader.construction(ty, keyword, node.field(Field::Arguments))
            }
            Syntax::Reference => reader.reference(node),
            Syntax::NewArray => {
                let item = reader.ty(node.field(Field::Type));
                let ty = reader.array(item, dimensions(node));
                let lengths = node.children().filter(|it| it.kind() == Syntax::Length);
                lengths.flat_map(Node::children).for_each(|it| reader.statement(it));
                reader.collection(ty, node.field(Field::Value).into_iter().flat_map(Node::children))
            }
            Syntax::Items => {
                let ty = reader.walk.add(Term::Infer);
                reader.collection(ty, node.children())
            }
            Syntax::ClassLiteral => {
                let written = node.first().filter(|it| it.kind() != Syntax::Primitive);
                let ty = if written.is_some() { reader.ty(written) } else { reader.walk.add(Term::Infer) };
                let class = reader.builtin(name!("Class"), &[ty]);
                reader.instance(class)
            }
            Syntax::Annotation => reader.annotation(node),
            Syntax::Assert => {
                node.children().for_each(|it| reader.statement(it));
                TermId::UNKNOWN
            }
            _ => {
                reader.declaration(node);
                TermId::UNKNOWN
            }
        }
    }

    fn attributes(reader: &mut Reader<Java>, holder: Node) {
        grammar::annotations(holder).for_each(|it| _ = reader.annotation(it));
    }

    fn pattern(reader: &mut Reader<Java>, node: Node, subject: TermId) -> Vec<Local> {
        let mut typed = |ty: Option<Node>, name: Option<Node>| {
            let ty = reader.ty(ty);
            let value = if ty.is_known() { TermId::UNKNOWN } else { subject };
            name.map(|it| Local { name: reader.name_of(it), ty, value }).into_iter().collect()
        };
        match (node.kind(), node.field(Field::Pattern).or(node.first())) {
            (Syntax::InstanceOf, _) if node.field(Field::Right).is_some() => {
                typed(node.field(Field::Right), node.field(Field::Name))
            }
            (Syntax::TypePattern, ty) => typed(ty, node.child(Syntax::Identifier)),
            (Syntax::InstanceOf | Syntax::Pattern, Some(inner)) => Java::pattern(reader, inner, subject),
            (Syntax::RecordPattern, ty) => {
                let ty = reader.ty(ty);
                let whole = reader.walk.add(Term::Binary { op: name!("()"), left: subject, right: ty });
                let component = |(index, part)| {
                    let value = reader.walk.add(Term::Part { whole, index });
                    Java::pattern(reader, part, value)
                };
                (0..).zip(node.children().skip(1).flat_map(Node::children)).flat_map(component).collect()
            }
            (Syntax::Identifier, _) if !reader.walk.is_local(reader.name_of(node)) => {
                let label = reader.walk.add(Term::Member {
                    object: subject,
                    name: reader.name_of(node),
                    arrow: true,
                });
                reader.site(node, Access::Read, label);
                Vec::new()
            }
            _ => {
                reader.statement(node);
                Vec::new()
            }
        }
    }
}

impl Reader<'_, Java> {
    fn creation(&mut self, node: Node) -> TermId {
        let Some(written) = node.field(Field::Type) else { return TermId::UNKNOWN };
        let ty = match outer_object(node) {
            Some(outer) => {
                let outer = self.expression(outer);
                let class = self.walk.add(Term::TypeOf(outer));
                self.type_after(Some(class), written, None)
            }
            None => self.written_type(written, None),
        };
        let made = self.construction(ty, Some(last_name(written)), node.field(Field::Arguments));
        let Some(members) = node.child(Syntax::Members) else { return made };
        let class = self.unnamed_class(ty, last_name(written), node, members);
        // With a diamond, only the construction knows the type arguments.
        let class = self.walk.add(Term::Name(class));
        if written.text().ends_with("<>") { made } else { self.instance(class) }
    }

    fn reference(&mut self, node: Node) -> TermId {
        let (Some(first), Some(name)) = (node.first(), node.children_and_tokens().last()) else {
            return TermId::UNKNOWN;
        };
        let scope = match first.kind().is_type() {
            true => {
                let ty = self.ty(Some(first));
                self.walk.add(Term::ClassOf(ty))
            }
            false => self.expression(first),
        };
        self.ty(node.child(Syntax::TypeArguments).and_then(Node::first));
        let term = self.walk.add(Term::Scoped { scope, name: self.name_of(name) });
        self.site(name, Access::Read, term);
        term
    }

    fn annotation(&mut self, node: Node) -> TermId {
        let (ty, mut given) = (self.ty(node.field(Field::Name)), Vec::new());
        for argument in node.field(Field::Arguments).into_iter().flat_map(Node::children) {
            let key = argument.field(Field::Name).filter(|_| argument.kind() == Syntax::Pair);
            if let Some(key) = key {
                let scope = self.instance(ty);
                let element = self.walk.add(Term::Scoped { scope, name: self.name_of(key) });
                self.site(key, Access::Init, element);
            }
            let Some(value) = (if key.is_some() { argument.field(Field::Value) } else { Some(argument) })
            else {
                continue;
            };
            let items = value.children().filter(|_| value.token() == "{");
            for item in items.chain((value.token() != "{").then_some(value)) {
                given.push((key.map(|it| self.name_of(it)), self.expression(item)));
            }
        }
        self.annotate(self.walk.body().terms.last_name(ty).unwrap_or_default(), node, given);
        TermId::UNKNOWN
    }
}
