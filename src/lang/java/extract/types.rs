//! Types as they are written.

use super::Java;
use crate::facts::{Access, DeclId, Name, Param, Term, TermId};
use crate::lang::java::grammar::{Field, Node, Syntax};
use crate::lang::java::shapes::dimensions;
use crate::syntax::nominal::{Identifier, Reader, Reading};

impl Reader<'_, Java> {
    /// `access` is for its last name, which has no site without one.
    pub(super) fn written_type(&mut self, node: Node, access: Option<Access>) -> TermId {
        self.type_after(None, node, access)
    }

    /// The same, where the first name is a member of `start`.
    pub(super) fn type_after(&mut self, start: Option<TermId>, node: Node, access: Option<Access>) -> TermId {
        Java::attributes(self, node);
        let mut parts =
            node.children().filter(|it| it.kind() != Syntax::Annotation && it.kind() != Syntax::Super);
        match node.kind() {
            Syntax::TypeName if node.text() == "var" => TermId::UNKNOWN,
            // A pattern's qualified name was shown to the grammar as one.
            Syntax::Identifier if let Some((qualifier, last)) = node.text().rsplit_once('.') => {
                let mut names = qualifier.split('.').chain([last]).map(Name::new);
                let first = self.walk.add(Term::Name(names.next().unwrap_or_default()));
                let term = names.fold(first, |object, name| self.member(object, name));
                self.walk.site(Name::new(last), node.end() - last.len(), Access::Type, term);
                term
            }
            Syntax::TypeName | Syntax::Identifier | Syntax::Qualified => self.path(start, node, None, access),
            Syntax::Generic => parts.next().map_or(TermId::UNKNOWN, |it| {
                self.path(start, it, node.child(Syntax::TypeArguments), access)
            }),
            Syntax::Primitive => self.builtin(Name::new(&format!("__{}", node.text())), &[]),
            Syntax::Array => {
                let item = self.ty(node.field(Field::Type));
                self.array(item, dimensions(node))
            }
            Syntax::Wildcard | Syntax::Annotated => match parts.next() {
                Some(bound) => self.written_type(bound, access),
                None => self.walk.add(Term::Infer),
            },
            // Several exceptions have the members of what they share.
            Syntax::Alternatives if node.children().nth(1).is_some() => {
                let values: Vec<TermId> = parts.map(|it| self.ty(Some(it))).collect();
                let values: Vec<TermId> = values.into_iter().map(|ty| self.instance(ty)).collect();
                let any = self.one_of(&values);
                self.walk.add(Term::TypeOf(any))
            }
            Syntax::Alternatives
            | Syntax::TypeList
            | Syntax::Superclass
            | Syntax::Interfaces
            | Syntax::Bound => parts.map(|it| self.ty(Some(it))).last().unwrap_or_default(),
            _ => TermId::UNKNOWN,
        }
    }

    pub(super) fn path(
        &mut self,
        start: Option<TermId>,
        node: Node,
        generics: Option<Node>,
        access: Option<Access>,
    ) -> TermId {
        let (Syntax::Qualified, Some(qualifier), Some(name)) =
            (node.kind(), node.first(), node.children().last())
        else {
            return self.type_name(start, Identifier { name: node, generics }, access);
        };
        // A package has no declaration to be a use of, and by custom no capital.
        let is_class =
            qualifier.text().rsplit('.').next().is_some_and(|it| !it.starts_with(char::is_lowercase));
        let qualifier = self.type_after(start, qualifier, is_class.then_some(Access::Type));
        self.type_name(Some(qualifier), Identifier { name, generics }, access)
    }

    /// The types of a list, such as the interfaces of a class.
    pub(super) fn types_in(&mut self, holder: Option<Node>) -> Vec<TermId> {
        let list = holder.map(|it| it.child(Syntax::TypeList).unwrap_or(it));
        list.into_iter().flat_map(Node::children).map(|it| self.ty(Some(it))).collect()
    }

    pub(super) fn type_parameters(&mut self, id: DeclId, node: Node) {
        for parameter in node.field(Field::TypeParameters).into_iter().flat_map(Node::children) {
            let name = parameter.child(Syntax::TypeName).map(|it| self.name_of(it)).unwrap_or_default();
            let bounds = self.types_in(parameter.child(Syntax::Bound));
            let ty = self.bound(&bounds);
            self.walk.facts.decl_mut(id).generics.push(Param { name, ty, ..Param::default() });
        }
    }
}
