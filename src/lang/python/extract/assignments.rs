//! Assignments: to locals, and those that declare variables, fields and aliases.

use super::scope::ScopeKind;
use super::types::{applied, spells_type};
use super::{Extractor, name_of};
use crate::facts::{Access, Decl, DeclId, Flags, Kind, Name, Term, TermId};
use crate::lang::python::bindings::Bound;
use crate::lang::python::flags;
use crate::lang::python::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::walk::Extent;

/// What a target is given.
#[derive(Clone, Copy)]
pub struct Assigned<'n> {
    /// What a declaration made by it spans.
    pub statement: Node<'n>,
    pub ty: TermId,
    pub value: TermId,
}

impl<'n> Assigned<'n> {
    pub fn value(statement: Node<'n>, value: TermId) -> Assigned<'n> {
        Assigned { statement, ty: TermId::UNKNOWN, value }
    }
}

impl Extractor<'_> {
    pub(super) fn assignment(&mut self, statement: Node) -> TermId {
        let Some(target) = statement.field(Field::Left) else { return TermId::UNKNOWN };
        let right = statement.field(Field::Right);
        let is_chained =
            right.is_some_and(|it| it.kind() == Syntax::Assignment) || statement.role() == Field::Right;
        if target.kind() == Syntax::Identifier && self.scope().kind != ScopeKind::Function && !is_chained {
            self.variable(statement, target);
            return TermId::UNKNOWN;
        }
        let (ty, value) = (self.annotation(statement.field(Field::Type)), self.value(right));
        self.expect_type(value, ty);
        // An empty display would only hide the item type that is declared.
        let is_vague =
            ty.is_known() && right.is_some_and(|it| !matches!(it.kind(), Syntax::Call | Syntax::Identifier));
        self.assign(
            target,
            Assigned { statement, ty, value: if is_vague { TermId::UNKNOWN } else { value } },
        );
        value
    }

    pub(super) fn augmented_assignment(&mut self, statement: Node) {
        let right = self.value(statement.field(Field::Right));
        if let Some(target) = statement.field(Field::Left) {
            let left = self.chain(target, Access::Write);
            if statement.token() == "+=" {
                let sum = self.walk.sum(left, left, right);
                self.walk.assigned(left, sum);
            }
            self.imply_operator(statement.token(), left, (right, statement));
        }
    }

    pub(super) fn type_alias(&mut self, statement: Node) {
        let Some(left) = statement.field(Field::Left).map(Node::bare) else { return };
        let identifier = if left.kind() == Syntax::GenericType { left.first().unwrap_or(left) } else { left };
        if identifier.kind() != Syntax::Identifier {
            // The grammar reads `type(x).name = value` as an alias too.
            let callee = self.look_up(name!("type"), Access::Call);
            let call = self.walk.call(callee, &[TermId::UNKNOWN]);
            self.walk.site(name!("type"), statement.start(), Access::Call, call);
            return self.visit_children(statement);
        }
        self.alias(statement, identifier, left.child(Syntax::TypeArguments), statement.field(Field::Right));
    }

    pub(super) fn assign(&mut self, target: Node, assigned: Assigned) {
        match target.kind() {
            Syntax::Identifier | Syntax::Dotted => self.assign_name(target, assigned),
            Syntax::Parenthesized => target.children().for_each(|inner| self.assign(inner, assigned)),
            // The grammar has one node for the targets `(a)` and `(a,)`.
            Syntax::Tuple if !target.has_token(",") => {
                target.children().for_each(|it| self.assign(it, assigned))
            }
            Syntax::Tuple | Syntax::List => self.destructure(target, assigned),
            _ => {
                self.declare_attribute(target, assigned);
                self.chain(target, Access::Write);
            }
        }
    }

    pub(super) fn assign_local(&mut self, name: Name, value: TermId) {
        if !self.walk.assign(name, value) {
            return;
        }
        self.scope_mut().changed.push((name, true));
        let current = self.walk.builder().local(name);
        self.scope_mut().history.extend(current.map(|local| (name, local)));
    }

    fn destructure(&mut self, targets: Node, Assigned { statement, value: whole, .. }: Assigned) {
        let mut is_past_star = false;
        for (index, target) in (0..).zip(targets.children()) {
            let starred = target.first().filter(|_| target.kind() == Syntax::Splat);
            is_past_star |= starred.is_some();
            let mut part = if is_past_star { self.element(whole, false) } else { self.part(whole, index) };
            if starred.is_some() {
                part = self.walk.prelude_call(name!("_list"), &[part]);
            }
            self.assign(starred.unwrap_or(target), Assigned::value(statement, part));
        }
    }

    pub(super) fn part(&mut self, whole: TermId, index: u32) -> TermId {
        let item = self.walk.body().terms.items(whole).get(index as usize).copied();
        item.unwrap_or_else(|| self.walk.add(Term::Part { whole, index }))
    }

    fn assign_name(&mut self, identifier: Node, assigned: Assigned) {
        let name = name_of(identifier);
        if self.walk.builder().local(name).is_some() {
            self.assign_local(name, assigned.value);
            let builder = self.walk.builder();
            let local = builder.local(name).and_then(|id| builder.body.local_mut(id));
            if let Some(local) = local.filter(|_| assigned.ty.is_known()) {
                local.ty = assigned.ty;
            }
        } else if self.scope().kind != ScopeKind::Function {
            let decl = self.data(identifier, self.scopes.len() - 1);
            self.declare_data(decl, identifier, assigned);
            self.note_assigned(identifier);
        } else if self.scope().bound.get(&name) == Some(&Bound::Global) {
            let mut decl = self.data(identifier, 0);
            if self.scopes[0].bound.contains_key(&name) && !decl.has(Flags::HIDDEN) {
                // The module's own assignment, further down, is the one to list.
                self.scopes[0].listed.remove(&name);
                decl.flags = Flags::HIDDEN;
            }
            let id = self.declare_data(decl, identifier, assigned);
            let decl = self.walk.facts.decl_mut(id);
            (decl.parent, decl.scope) = (None, Name::EMPTY);
            self.use_name(identifier, Access::Write);
        }
    }

    /// `self.x = value` declares a field of the method's class.
    fn declare_attribute(&mut self, target: Node, assigned: Assigned) -> Option<()> {
        let (object, identifier) = (target.field(Field::Value)?, target.field(Field::Attribute)?);
        if self.scope().receiver.is_empty() || object.text() != &*self.scope().receiver {
            return None;
        }
        let (level, name) = (self.scopes.len() - 2, name_of(identifier));
        let decl = match self.scopes[level].bound.get(&name) {
            None => self.data(identifier, level),
            Some(Bound::Assigned) => {
                Decl { name, kind: Kind::Field, flags: Flags::HIDDEN, ..Decl::default() }
            }
            Some(_) => return None,
        };
        self.declare_data(Decl { parent: self.scopes[level].owner, ..decl }, identifier, assigned);
        Some(())
    }

    /// A variable or a field of the scope at a level. Only the first of a name is listed.
    fn data(&mut self, identifier: Node, level: usize) -> Decl {
        let name = name_of(identifier);
        let scope = &mut self.scopes[level];
        let kind = if scope.is_class() { Kind::Field } else { Kind::Variable };
        let flags = if scope.listed.insert(name) { Flags::DEFINITION } else { Flags::HIDDEN };
        Decl { name, kind, flags: flags | self.export_flag(name), ..Decl::default() }
    }

    fn declare_data(&mut self, decl: Decl, identifier: Node, assigned: Assigned) -> DeclId {
        let extent = extent(assigned.statement, identifier);
        if assigned.ty.is_known() {
            let ty = self.walk.share(assigned.ty);
            return self.walk.declare(Decl { ty, ..decl }, extent);
        }
        self.walk.declare_inferred(decl, extent, assigned.value)
    }

    /// An assignment to one name in a module or a class, which owns what its value uses.
    fn variable(&mut self, statement: Node, identifier: Node) {
        let (annotation, right) =
            (statement.field(Field::Type).map(Node::bare), statement.field(Field::Right));
        if annotation.map_or(right.is_some_and(spells_type), |it| it.last_word() == "TypeAlias") {
            return self.alias(statement, identifier, None, right);
        }
        let mut decl = self.data(identifier, self.scopes.len() - 1);
        let qualifier = annotation.map(|it| applied(it).map_or(it, |(base, _)| base).last_word());
        decl.flags
            .set(Flags::STATIC, self.scope().is_class() && matches!(qualifier, None | Some("ClassVar")));
        // An annotation may say that it is no field, or hold a call that gives a default.
        let is_plain = annotation
            .is_some_and(|it| !["ClassVar", "KW_ONLY", "("].iter().any(|&word| it.text().contains(word)));
        decl.flags.set(flags::REQUIRED, self.scope().is_class() && right.is_none() && is_plain);
        if self.scope().kind == ScopeKind::Enum && right.is_some() && !decl.name.starts_with('_') {
            decl.kind = Kind::EnumMember;
        }
        let (name, kind, is_repeated) = (decl.name, decl.kind, decl.has(Flags::HIDDEN));
        // What a later assignment uses belongs to the code around it, since it has no symbol to own it.
        if is_repeated {
            let (ty, value) = (self.annotation(annotation), self.value(right));
            self.declare_data(decl, identifier, Assigned { statement, ty, value });
            self.note_assigned(identifier);
            self.use_name(identifier, Access::Write);
            return;
        }
        let id = self.walk.open_decl(decl, extent(statement, identifier));
        let (mut ty, value) = (self.annotation(annotation), self.initialiser(name, right));
        self.walk.give(value);
        self.expect_type(value, ty);
        if kind == Kind::EnumMember {
            ty = self.class_path(self.scopes.len() - 1);
        }
        let ty = self.walk.share(ty);
        let decl = self.walk.facts.decl_mut(id);
        decl.ty = ty;
        decl.flags.set(Flags::INFERRED, !ty.is_known());
        self.walk.close_decl(&[value]);
        if right.is_some() {
            self.note_assigned(identifier);
        }
    }

    fn initialiser(&mut self, name: Name, value: Option<Node>) -> TermId {
        let Some(call) =
            value.filter(|it| matches!(it.callee_word(), "TypeVar" | "ParamSpec" | "TypeVarTuple"))
        else {
            return self.value(value);
        };
        self.type_variable(name, call);
        self.call_alone(call);
        TermId::UNKNOWN
    }

    fn alias(&mut self, statement: Node, identifier: Node, parameters: Option<Node>, value: Option<Node>) {
        let name = name_of(identifier);
        let alias = Decl {
            name,
            kind: Kind::Type,
            flags: Flags::DEFINITION | self.export_flag(name),
            ..Decl::default()
        };
        let id = self.walk.open_decl(alias, extent(statement, identifier));
        let declared = self.type_parameters(parameters);
        let ty = self.annotation(value);
        let (generics, ty) = (self.take_generics(declared), self.walk.share(ty));
        let decl = self.walk.facts.decl_mut(id);
        (decl.generics, decl.ty) = (generics, ty);
        self.walk.close_decl(&[]);
        self.note_assigned(identifier);
    }

    fn note_assigned(&mut self, identifier: Node) {
        if self.scope().is_class() {
            self.scope_mut().members.insert(name_of(identifier));
        }
    }

    /// Types the parameters of a lambda by the annotation of what it is assigned to.
    fn expect_type(&mut self, value: TermId, ty: TermId) {
        if ty.is_known() && matches!(self.walk.term(value), Term::Lambda { .. }) {
            let expected = self.instance(ty);
            self.walk.expect(value, expected);
        }
    }
}

/// The signature leaves out a value that is long.
fn extent(statement: Node, identifier: Node) -> Extent {
    const MAX_HEAD_BYTES: usize = 160;
    let fits = statement.text().len() <= MAX_HEAD_BYTES && !statement.text().contains('\n');
    let head = match statement.field(Field::Type) {
        _ if fits => statement.start()..statement.end(),
        Some(annotation) => statement.start()..annotation.end(),
        None => identifier.start()..identifier.end(),
    };
    Extent { whole: statement.start()..statement.end(), name: identifier.start(), head }
}
