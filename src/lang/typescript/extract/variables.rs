//! Variables and fields, the functions and classes that they hold, and destructuring.

use super::wrappers::wrapped_function;
use super::{Context, Extractor, Field, Heading, Node, Syntax, functions, imports};
use crate::facts::{Access, Flags, Kind, Term, TermId};
use crate::lang::typescript::flags::REDECLARABLE;
use crate::name;
use crate::syntax::walk::details::Detail;

/// Whether a declarator makes declarations even inside a function.
pub(super) fn is_declaration(declarator: Node) -> bool {
    let is_named = declarator.field(Field::Name).is_some_and(|name| name.kind() == Syntax::Identifier);
    let value = declarator.field(Field::Value);
    value.is_some_and(|value| {
        (is_named && (is_held(value) || wrapped_function(value).is_some())) || imports::is_loaded(value)
    })
}

/// Whether a value is a function or a class, which takes the name of what holds it.
pub(super) fn is_held(value: Node) -> bool {
    value.bare().is_function_value() || value.bare().kind() == Syntax::ClassValue
}

impl<'t> Extractor<'t> {
    pub(super) fn declarators(&mut self, node: Node<'t>, whole: Node<'t>) {
        let is_alone = node.children().nth(1).is_none();
        for declarator in node.children() {
            match declarator.field(Field::Name).filter(|_| declarator.kind() == Syntax::Declarator) {
                Some(pattern) => self.declarator(
                    declarator,
                    pattern,
                    if is_alone { whole } else { declarator },
                    node.kind() == Syntax::Var,
                ),
                None => self.statement(declarator),
            }
        }
    }

    fn declarator(&mut self, node: Node<'t>, pattern: Node<'t>, whole: Node<'t>, is_var: bool) {
        let value = node.field(Field::Value);
        let is_named = pattern.kind() == Syntax::Identifier;
        if let Some(value) = value.filter(|&value| imports::is_loaded(value)) {
            return self.loaded(pattern, value, whole);
        }
        if is_named && (self.level.is_module || is_declaration(node)) {
            let mut heading = self.placed(Heading::new(pattern, whole));
            heading.decl.flags.set(REDECLARABLE, is_var);
            return match value
                .filter(|_| !self.level.is_module)
                .and_then(|it| Some((it, wrapped_function(it)?)))
            {
                Some((value, function)) => {
                    heading.annotations.extend(node.field(Field::Type));
                    self.through_wrappers(heading, value, function);
                }
                None => self.variable(heading, node),
            };
        }
        let ty = self.stated_type(node, self.comments.before(whole.start()).ty());
        let holder = if is_named { pattern.as_name() } else { Default::default() };
        let context = Context { holder, expected: self.value_of(ty) };
        let value = value.map_or(TermId::UNKNOWN, |value| self.expression_in(value, context));
        match whole.token() {
            "using" => self.walk.imply(value, name!("[Symbol.dispose]"), pattern.start()),
            "await" => self.walk.imply(value, name!("[Symbol.asyncDispose]"), pattern.start()),
            _ => {}
        }
        // A variable that says `any` is not typed by its value.
        let value = if node.field(Field::Type).is_some() {
            self.walk.describe(context.expected, Detail::Same(value))
        } else {
            value
        };
        if is_named {
            return self.initialise(holder, ty, value, is_var);
        }
        self.destructure(pattern, value, &mut |this, name, part| {
            if this.level.is_module {
                let heading = this.placed(Heading::new(name, whole).flags(Flags::DEFINITION));
                this.walk.declare_inferred(heading.decl.clone(), heading.extent(None), part);
            } else {
                this.initialise(name.as_name(), TermId::UNKNOWN, part, is_var);
            }
        });
    }

    /// Declares a variable or a field from the type and the value of a node.
    pub(super) fn variable(&mut self, mut heading: Heading<'t>, node: Node<'t>) {
        heading.annotations.extend(node.field(Field::Type));
        let value = node.field(Field::Value).map(|value| self.exported_too(heading.decl.name, value));
        self.holder(heading, value);
    }

    /// Declares whatever holds a value: as the function or class that it holds, if it does.
    pub(super) fn holder(&mut self, mut heading: Heading<'t>, value: Option<Node<'t>>) {
        if let Some(value) = value.filter(|&value| is_held(value)) {
            let is_constructor =
                heading.decl.kind == Kind::Variable && self.prototypes.contains(heading.decl.name.as_str());
            if is_constructor && value.bare().kind() == Syntax::FunctionValue {
                return self.constructor_function(heading, value.bare());
            }
            let kind = if heading.decl.kind == Kind::Field { Kind::Method } else { Kind::Function };
            return self.held(heading.kind(kind), value);
        }
        if heading.decl.kind == Kind::Variable && value.is_some_and(|it| wraps_component(&heading, it)) {
            heading.decl.kind = Kind::Component;
        }
        let long_value = value.filter(|value| value.text().contains('\n'));
        self.inside(&heading.clone().flags(Flags::DEFINITION), long_value, |this, id| {
            let ty = match heading.annotations.first() {
                Some(&annotation) => this.ty(annotation),
                None => this.documented(this.comments.before(heading.whole.start).ty()),
            };
            this.set_type(id, ty);
            let context = Context { expected: this.value_of(ty), ..Context::default() };
            let is_reassigned = heading.decl.kind == Kind::Field
                && this.class.as_ref().is_some_and(|class| class.assigned.contains(&heading.decl.name));
            let value = value.map(|node| {
                let value = this.expression_in(node, context);
                this.walk.give(value);
                if is_reassigned { this.replaceable(node, value) } else { value }
            });
            Vec::from_iter(value.filter(|_| heading.annotations.is_empty() && !ty.is_known()))
        });
    }

    /// A default that is a name may be a function, and says nothing of which one takes its place.
    pub(super) fn replaceable(&mut self, default: Node<'t>, value: TermId) -> TermId {
        match default.bare().kind() {
            Syntax::Identifier | Syntax::Member => self.walk.add(Term::Either(value, TermId::UNKNOWN)),
            _ => value,
        }
    }

    pub(super) fn held(&mut self, mut heading: Heading<'t>, value: Node<'t>) {
        let wrappers = std::iter::successors(Some(value), |node| node.wrapped());
        heading.annotations.extend(wrappers.filter_map(Node::cast_type));
        match value.bare() {
            class if class.kind() == Syntax::ClassValue => self.class(heading, class),
            function => self.function(heading, function),
        };
    }

    /// Binds the names of a pattern as new locals.
    pub(super) fn bind_pattern(&mut self, pattern: Node<'t>, ty: TermId, value: TermId) {
        let value = if ty.is_known() { self.value_of(ty) } else { value };
        self.destructure(pattern, value, &mut |this, name, part| {
            this.walk.bind(name.as_name(), TermId::UNKNOWN, part);
        });
    }

    pub(super) fn assign_pattern(&mut self, pattern: Node<'t>, value: TermId) {
        self.destructure(pattern, value, &mut |this, name, part| {
            this.chain(name, Access::Write);
            this.assign(name.as_name(), part);
        });
    }

    /// Calls `bind` with each identifier of a pattern, and the part of the value that it gets.
    pub(super) fn destructure(
        &mut self,
        pattern: Node<'t>,
        value: TermId,
        bind: &mut dyn FnMut(&mut Self, Node<'t>, TermId),
    ) {
        match pattern.kind() {
            Syntax::Identifier => bind(self, pattern, value),
            Syntax::Rest => pattern.children().for_each(|rest| self.destructure(rest, value, bind)),
            Syntax::Defaulted => {
                let fallback = self.optional(pattern.field(Field::Right));
                let either = self.walk.add(Term::Either(value, fallback));
                let value = self.walk.describe(either, Detail::Defaulted(value, fallback));
                pattern.fields(Field::Left).for_each(|inner| self.destructure(inner, value, bind));
            }
            Syntax::ObjectPattern => {
                for entry in pattern.children() {
                    let part = self.destructured_member(entry, value);
                    self.destructure(entry.field(Field::Value).unwrap_or(entry), part, bind);
                }
            }
            Syntax::ArrayPattern => {
                let mut index = 0;
                for entry in pattern.children_and_tokens() {
                    match entry.kind() {
                        Syntax::Token => index += u32::from(entry.text() == ","),
                        Syntax::Rest => self.destructure(entry, value, bind),
                        _ => {
                            let part = self.walk.add(Term::Part { whole: value, index });
                            self.destructure(entry, part, bind);
                        }
                    }
                }
            }
            _ => _ = self.chain(pattern, Access::Write),
        }
    }

    /// What one entry of an object pattern reads.
    fn destructured_member(&mut self, entry: Node<'t>, object: TermId) -> TermId {
        let key = entry.field(Field::Name).or(entry.field(Field::Left)).unwrap_or(entry);
        match key.kind() {
            Syntax::Rest => object,
            Syntax::Identifier | Syntax::Property | Syntax::String => {
                let is_import = matches!(self.walk.term(object), Term::Module(_));
                let member = self.member(object, key.as_name());
                self.walk.site(
                    key.as_name(),
                    key.start(),
                    if is_import { Access::Import } else { Access::Read },
                    member,
                );
                member
            }
            Syntax::Computed => self.expression(key),
            _ => TermId::UNKNOWN,
        }
    }
}

/// Whether a value is a component passed through wrappers, as in `memo(forwardRef(() => <p/>))`.
fn wraps_component(heading: &Heading, value: Node) -> bool {
    let mut inner = value.bare();
    while let Some(argument) = inner.field(Field::Arguments).and_then(Node::first) {
        inner = argument.bare();
    }
    inner.is_function_value() && functions::is_component(heading.decl.name, inner)
}
