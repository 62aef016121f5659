//! Classes and interfaces, and the members that they share with type literals.

use rustc_hash::FxHashSet;

use super::statements::assigned_targets;
use super::{Context, Extractor, Field, Heading, Node, Syntax};
use crate::facts::{Access, DeclId, Flags, Kind, Name, Term, TermId};
use crate::lang::typescript::{CALL_METHOD, CONSTRUCTOR};
use crate::name;
use crate::syntax::body::TermList;

/// A class whose members are being read.
pub(super) struct OpenClass {
    pub id: DeclId,
    /// The names of its members so far. JavaScript declares a field by assigning to it.
    pub members: FxHashSet<Name>,
    /// Each name that its code assigns as `this.name`.
    pub assigned: FxHashSet<Name>,
}

impl<'t> Extractor<'t> {
    /// Declares a class or an interface.
    pub(super) fn class(&mut self, mut heading: Heading<'t>, node: Node<'t>) -> DeclId {
        if heading.whole != (node.start()..node.end()) {
            heading.decorators.extend(node.children().filter(|child| child.kind() == Syntax::Decorator));
        }
        let heading = match node.kind() {
            Syntax::Interface => heading.kind(Kind::Interface).flags(Flags::STRUCTURAL),
            _ if node.has_token("abstract") => heading.kind(Kind::Class).flags(Flags::ABSTRACT),
            _ => heading.kind(Kind::Class),
        };
        let (heading, body) = (heading.flags(Flags::DEFINITION), node.field(Field::Body));
        self.inside(&heading, body, |this, id| {
            if heading.decl.has(Flags::HIDDEN) {
                this.walk.name_scope(name!("(anonymous)"));
            }
            if let Some(name) = node.field(Field::Name).filter(|name| name.as_name() != heading.decl.name) {
                let itself = this.path_of(id);
                this.alias(name.as_name(), itself);
            }
            this.types(heading.annotations.iter().copied());
            this.generics(id, node);
            let bases = this.bases(node);
            this.decl(id).bases = this.walk.share(bases);
            this.own_receiver();
            let names = body.into_iter().flat_map(Node::children).filter_map(|it| it.field(Field::Name));
            let (members, assigned) = (names.map(Node::as_name).collect(), assigned_members(node));
            let outer = this.class.replace(OpenClass { id, members, assigned });
            body.into_iter().for_each(|body| this.members(body, None));
            this.class = outer;
            Vec::new()
        })
    }

    /// A class that is written as an expression, and that no constant or field names.
    pub(super) fn class_value(&mut self, node: Node<'t>, context: Context) -> TermId {
        let block = Some(self.hidden(Kind::Namespace, node));
        let heading = match node.field(Field::Name) {
            Some(name) => Heading::new(name, node),
            None if !context.holder.is_empty() => Heading::named(context.holder, node),
            None => Heading::named(self.made_up_name(), node).flags(Flags::HIDDEN),
        };
        let (name, heading) = (heading.decl.name, self.within(block, heading));
        self.class(heading, node);
        self.path_in(block, name)
    }

    fn bases(&mut self, class: Node<'t>) -> TermId {
        let heritage = class.child(Syntax::Heritage).into_iter().flat_map(Node::children);
        let mut bases = TermList::new();
        for clause in heritage.chain(class.child(Syntax::Supertypes)) {
            match clause.kind() {
                Syntax::Supertypes => bases.extend(clause.children().map(|base| self.ty(base))),
                Syntax::Extends => bases.extend(clause.first().map(|base| self.superclass(base, clause))),
                _ => bases.push(self.superclass(clause, class)),
            }
        }
        self.walk.list(&bases)
    }

    /// `clause` holds the type arguments, if any.
    fn superclass(&mut self, base: Node<'t>, clause: Node<'t>) -> TermId {
        let class = self.chain(base, Access::Type);
        if matches!(base.kind(), Syntax::Identifier | Syntax::Member) {
            return self.applied(class, clause);
        }
        let instance = self.walk.add(Term::New { ty: class, args: TermId::EMPTY });
        self.walk.add(Term::TypeOf(instance))
    }

    /// Declares the members in a body. They are the open class's, unless a hidden one is given.
    pub(super) fn members(&mut self, body: Node<'t>, hidden: Option<DeclId>) {
        let mut decorators = Vec::new();
        for member in body.children() {
            let Some(mut heading) = self.member_heading(member) else {
                match member.kind() {
                    Syntax::Decorator => decorators.push(member),
                    _ => self.parts(member),
                }
                continue;
            };
            heading.whole.start = decorators.first().unwrap_or(&member).start();
            heading.decorators.append(&mut decorators);
            let heading = self.within(hidden, heading);
            match member.kind() {
                Syntax::FieldDefinition => self.variable(heading.kind(Kind::Field), member),
                Syntax::IndexSignature => self.index_signature(heading, member),
                _ => _ = self.function(heading, member),
            }
        }
    }

    fn member_heading(&mut self, member: Node<'t>) -> Option<Heading<'t>> {
        let unnamed = |name| Heading::named(Name::new(name), member).flags(Flags::HIDDEN);
        let mut heading = match member.kind() {
            Syntax::CallSignature => unnamed(CALL_METHOD),
            Syntax::ConstructSignature => unnamed(CONSTRUCTOR),
            Syntax::IndexSignature => unnamed("[]"),
            Syntax::Method | Syntax::FieldDefinition => {
                let name = member.field(Field::Name)?;
                self.parts(name);
                Heading::new(name, member)
            }
            _ => return None,
        };
        let flags = &mut heading.decl.flags;
        flags.set(Flags::CONSTRUCTOR, heading.decl.name.as_str() == CONSTRUCTOR);
        flags.set(Flags::STATIC, member.has_token("static") || member.has_token("static get"));
        flags.set(Flags::ABSTRACT, member.has_token("abstract"));
        flags.set(Flags::OPTIONAL, member.has_token("?"));
        flags.set(
            Flags::OVERRIDE,
            member.children().any(|it| it.kind() == Syntax::Modifier && it.text() == "override"),
        );
        flags.set(
            Flags::PRIVATE,
            member.children().any(|it| it.kind() == Syntax::Modifier && it.text() == "private"),
        );
        Some(heading.kind(Kind::Method))
    }

    fn index_signature(&mut self, heading: Heading<'t>, node: Node<'t>) {
        self.inside(&heading, None, |this, id| {
            let ty = this.index_value_type(node);
            this.set_type(id, ty);
            Vec::new()
        });
    }

    /// Declares the field of a constructor's parameter that has a modifier.
    pub(super) fn parameter_property(
        &mut self,
        parameter: Node<'t>,
        name: Node<'t>,
        ty: TermId,
        local: TermId,
    ) {
        let is_property = parameter.child(Syntax::Modifier).is_some() || parameter.has_token("readonly");
        let Some(mut heading) = is_property.then(|| self.field_heading(name, parameter)).flatten() else {
            return;
        };
        if ty.is_known() {
            heading.decl.ty = self.walk.share(ty);
            self.walk.declare(heading.decl.clone(), heading.extent(None));
            let this = self.walk.add(Term::This);
            let field = self.member(this, heading.decl.name);
            self.walk.assigned(field, local);
        } else {
            self.walk.declare_inferred(heading.decl.clone(), heading.extent(None), local);
        }
    }

    /// In JavaScript, the first `this.name = value` of a class declares the field.
    pub(super) fn assigned_field(&mut self, assignment: Node<'t>, target: Node<'t>, value: TermId) {
        let is_own = target.field(Field::Object).is_some_and(|object| object.kind() == Syntax::This);
        let Some(name) = target.field(Field::Name).filter(|_| is_own && self.is_javascript) else { return };
        // `this.run = this.run.bind(this)` may restate an inherited method.
        let restates = assignment.field(Field::Right).is_some_and(|it| {
            it.text().strip_prefix(target.text()).is_some_and(|rest| rest.starts_with(".bind("))
        });
        if !restates
            && !self.is_local(name!("this"))
            && self.class.as_mut().is_some_and(|class| class.members.insert(name.as_name()))
            && let Some(heading) = self.field_heading(name, assignment)
        {
            let ty = self.documented(self.comments.before(assignment.start()).ty());
            let value = if ty.is_known() { self.value_of(ty) } else { value };
            self.walk.declare_inferred(heading.decl.clone(), heading.extent(None), value);
        }
    }

    fn field_heading(&self, name: Node<'t>, whole: Node<'t>) -> Option<Heading<'t>> {
        let mut heading = Heading::new(name, whole).kind(Kind::Field).flags(Flags::DEFINITION);
        heading.decl.parent = Some(self.class.as_ref()?.id);
        Some(heading)
    }
}

fn assigned_members(class: Node) -> FxHashSet<Name> {
    let is_own = |target: &Node| target.field(Field::Object).is_some_and(|it| it.kind() == Syntax::This);
    let names = assigned_targets(class).filter(is_own).filter_map(|target| target.field(Field::Name));
    names.map(Node::as_name).collect()
}
