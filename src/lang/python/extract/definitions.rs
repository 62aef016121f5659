//! Functions and classes, with their decorators.

use super::scope::{Scope, ScopeKind};
use super::types::applied;
use super::{Extractor, name_of};
use crate::facts::{Access, Decl, DeclId, Flags, Kind, Name, Param, Passing, Term, TermId};
use crate::lang::python::bindings::Bound;
use crate::lang::python::flags;
use crate::lang::python::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::Extent;

/// What a function's decorators say of it.
#[derive(Default)]
struct Decoration {
    flags: Flags,
    receiver: Receiver,
    is_overload: bool,
    /// The prelude's class that wraps what the function yields.
    context_manager: Option<Name>,
    /// The other decorators, which may put anything in its place.
    others: TermList,
    /// The parameters that a runner of tests fills, each with its value.
    requests: Vec<(Name, TermId)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Receiver {
    #[default]
    Instance,
    Class,
    None,
}

/// A parameter as the local that it becomes.
struct Binding {
    name: Name,
    ty: TermId,
    value: TermId,
}

impl Extractor<'_> {
    /// `whole` is a function or a class, or one of those with decorators.
    pub(super) fn definition(&mut self, whole: Node) {
        let node = whole.field(Field::Definition).unwrap_or(whole);
        let Some(identifier) = node.field(Field::Name) else { return self.visit_children(whole) };
        if self.captures_unassigned(node) {
            self.scope_mut().deferred.push(whole.start());
        } else {
            self.declare_definition(whole, node, identifier);
        }
        self.note_declared(name_of(identifier));
    }

    fn declare_definition(&mut self, whole: Node, node: Node, identifier: Node) {
        let name = name_of(identifier);
        let extent = Extent {
            whole: whole.start()..whole.end_of_code(),
            name: identifier.start(),
            head: node.start()..node.colon().map_or(identifier.end(), Node::start),
        };
        let kind = match node.kind() {
            Syntax::Class => Kind::Class,
            _ if self.scope().is_class() => Kind::Method,
            _ => Kind::Function,
        };
        let id = self
            .walk
            .open_decl(Decl { name, kind, flags: self.export_flag(name), ..Decl::default() }, extent);
        let mut decoration = Decoration::default();
        for decorator in whole.decorators() {
            self.note_decorator(id, decorator);
            self.decorator(decorator, &mut decoration);
        }
        let others = &decoration.others;
        let decorators = if others.is_empty() { TermId::UNKNOWN } else { self.walk.list(others) };
        let decorators = self.walk.share(decorators);
        if kind == Kind::Class {
            self.walk.facts.decl_mut(id).specialises = decorators;
            self.used_fixtures(whole);
            self.class(id, node);
            let is_record = self.is_plain_dataclass(whole, node);
            self.walk.facts.decl_mut(id).flags.set(flags::RECORD, is_record);
        } else {
            self.walk.facts.decl_mut(id).bases = decorators;
            decoration.requests = self.fixtures_of(whole, node);
            self.function(id, node, decoration);
        }
    }

    /// Whether the fields that a class lists settle its constructor: no option, metaclass or branch has a say.
    fn is_plain_dataclass(&self, whole: Node, class: Node) -> bool {
        let is_plain = |decorator: Node| {
            let callee = decorator.field_of(Syntax::Call, Field::Value).unwrap_or(decorator);
            self.standard_word(callee) == "dataclass"
                && !decorator.text().contains("init")
                && !decorator.text().contains('*')
        };
        let mut statements = class.field(Field::Body).into_iter().flat_map(Node::children);
        whole.decorators().count() == 1
            && whole.decorators().all(is_plain)
            && class.arguments().all(|base| base.kind() != Syntax::Keyword)
            && statements.all(|it| !matches!(it.kind(), Syntax::If | Syntax::Try))
    }

    fn decorator(&mut self, node: Node, decoration: &mut Decoration) {
        match node.last_word() {
            "staticmethod" => decoration.receiver = Receiver::None,
            "classmethod" => decoration.receiver = Receiver::Class,
            "abstractmethod" => decoration.flags |= Flags::ABSTRACT,
            "override" => decoration.flags |= Flags::OVERRIDE,
            "overload" => decoration.is_overload = true,
            "contextmanager" => decoration.context_manager = Some(name!("ContextManager")),
            "asynccontextmanager" => decoration.context_manager = Some(name!("AsyncContextManager")),
            "property" | "cached_property" => decoration.flags |= Flags::PROPERTY,
            "getter" | "setter" | "deleter" if node.kind() == Syntax::Attribute => {
                decoration.flags |= Flags::PROPERTY;
                return node.first().into_iter().for_each(|property| self.visit(property));
            }
            "" => return decoration.others.push(self.expression(node)),
            word => {
                // Libraries have descriptors of their own, such as `hybrid_property` and `classproperty`.
                if word.ends_with("property") {
                    decoration.flags |= Flags::PROPERTY;
                }
                let callee = self.chain(node, Access::Call);
                let call = self.walk.call(callee, &[TermId::UNKNOWN]);
                decoration.others.push(callee);
                return self.call_site(node, call);
            }
        }
        self.visit(node);
    }

    fn class(&mut self, id: DeclId, node: Node) {
        let mut declared = self.type_parameters(node.field(Field::TypeParameters));
        let (mut bases, mut flags, mut kind) = (TermList::new(), Flags::DEFINITION, ScopeKind::Class);
        for base in node.arguments() {
            let (generic, arguments) = applied(base).unwrap_or((base, Vec::new()));
            let (word, ty) = (self.standard_word(generic), self.ty(base));
            if matches!(word, "Generic" | "Protocol") {
                flags.set(Flags::STRUCTURAL, word == "Protocol" || flags.contains(Flags::STRUCTURAL));
                declared.extend(arguments.into_iter().map(|it| self.generic(name_of(it))));
            } else if base.kind() != Syntax::Keyword {
                bases.push(ty);
            }
            if generic.last_word().ends_with("Enum") || matches!(word, "Flag" | "IntFlag") {
                kind = ScopeKind::Enum;
            }
        }
        let (generics, bases) = (self.take_generics(declared), self.walk.list(&bases));
        let bases = self.walk.share(bases);
        let mut scope = Scope::new(kind, node.field(Field::Body));
        (scope.owner, scope.generics) = (Some(id), generics.iter().map(|it| it.name).collect());
        let decl = self.walk.facts.decl_mut(id);
        (decl.generics, decl.bases, decl.flags) = (generics, bases, decl.flags | flags);
        self.body(scope, node);
        self.walk.close_decl(&[]);
    }

    fn function(&mut self, id: DeclId, node: Node, mut decoration: Decoration) {
        let (name, is_method) = (self.walk.facts.outline()[id].name, self.scope().is_class());
        if !is_method {
            decoration.receiver = Receiver::None;
            decoration.flags = Flags::empty();
        } else if matches!(&*name, "__new__" | "__init_subclass__" | "__class_getitem__") {
            decoration.receiver = Receiver::Class;
        }
        let declared = self.type_parameters(node.field(Field::TypeParameters));
        let mut scope = Scope::new(ScopeKind::Function, node.field(Field::Body));
        let (params, mut locals) = self.parameters(node, decoration.receiver, &mut scope);
        for local in locals.iter_mut().filter(|local| !local.ty.is_known()) {
            local.value =
                decoration.requests.iter().find(|it| it.0 == local.name).map_or(local.value, |it| it.1);
        }
        let result = self.annotation(node.field(Field::Type));
        let generics = self.take_generics(declared);
        (scope.owner, scope.generics) = (Some(id), generics.iter().map(|it| it.name).collect());
        self.bind_locals(&mut scope, locals);
        let scope = self.body(scope, node);

        let mut flags = decoration.flags;
        flags.set(Flags::DEFINITION, !decoration.is_overload);
        flags.set(Flags::STATIC, is_method && decoration.receiver != Receiver::Instance);
        flags.set(Flags::CONSTRUCTOR, is_method && &*name == "__init__");
        flags.set(Flags::INFERRED, node.field(Field::Type).is_none() && !flags.contains(Flags::CONSTRUCTOR));
        let is_async = node.token() == "async";
        let ty = self.declared_result(result, is_async && scope.yielded.is_empty(), &decoration);
        let ty = self.walk.share(ty);
        let results = if flags.contains(Flags::INFERRED) {
            self.results(scope, is_async, &decoration)
        } else {
            Vec::new()
        };
        let decl = self.walk.facts.decl_mut(id);
        (decl.params, decl.generics, decl.ty, decl.flags) = (params.into(), generics, ty, decl.flags | flags);
        self.walk.close_decl(&results);
    }

    fn body(&mut self, scope: Scope, definition: Node) -> Scope {
        self.scopes.push(scope);
        self.visit_block(definition);
        let mut deferred = std::mem::take(&mut self.scope_mut().deferred);
        deferred.sort_unstable();
        let inside =
            definition.descendants().take_while(|it| deferred.last().is_some_and(|&last| it.start() <= last));
        for whole in inside.filter(|it| deferred.binary_search(&it.start()).is_ok()) {
            let node = whole.field_of(Syntax::Decorated, Field::Definition).unwrap_or(whole);
            if let Some(identifier) = node.field_of(Syntax::Function, Field::Name) {
                self.declare_definition(whole, node, identifier);
            }
        }
        self.scopes.pop().unwrap_or_default()
    }

    /// Annotations and defaults belong to the scope around the function, so nothing is bound yet.
    fn parameters(
        &mut self,
        function: Node,
        receiver: Receiver,
        scope: &mut Scope,
    ) -> (Vec<Param>, Vec<Binding>) {
        let (mut params, mut locals) = (Vec::new(), Vec::new());
        for (index, node) in function.parameters().enumerate() {
            let pattern = node.parameter_pattern();
            let (name, ty) =
                (name_of(pattern.first().unwrap_or(pattern)), self.annotation(node.field(Field::Type)));
            if index == 0 && receiver != Receiver::None && pattern.kind() == Syntax::Identifier {
                scope.receiver = name;
                locals.push(self.receiver(name, receiver, ty));
                continue;
            }
            let default = node.field(Field::Value).inspect(|&default| self.visit(default));
            let variadic = matches!(pattern.kind(), Syntax::Splat | Syntax::DoubleSplat);
            params.push(Param {
                name,
                ty: self.walk.share(ty),
                optional: default.is_some(),
                variadic,
                passing: passing(function, node),
                ..Param::default()
            });
            let ty = match pattern.kind() {
                Syntax::Splat => self.builtin(name!("tuple"), &[ty]),
                Syntax::DoubleSplat => {
                    let key = self.builtin(name!("str"), &[]);
                    self.builtin(name!("dict"), &[key, ty])
                }
                _ => ty,
            };
            locals.push(Binding { name, ty, value: TermId::UNKNOWN });
        }
        (params, locals)
    }

    fn receiver(&mut self, name: Name, receiver: Receiver, annotation: TermId) -> Binding {
        let instance =
            if let Term::ClassOf(instance) = self.walk.term(annotation) { instance } else { annotation };
        if let Term::Name(variable) = self.walk.term(instance)
            && self.signature.variables.pop_if(|last| *last == variable).is_some()
        {
            self.signature.receiver_type = Some(variable);
        }
        let this = self.walk.add(Term::This);
        match receiver {
            Receiver::Class => {
                Binding { name, ty: self.walk.add(Term::ClassOf(this)), value: TermId::UNKNOWN }
            }
            _ => Binding { name, ty: TermId::UNKNOWN, value: this },
        }
    }

    /// A name that is assigned anywhere in a function is local to all of it.
    fn bind_locals(&mut self, scope: &mut Scope, parameters: Vec<Binding>) {
        for Binding { name, ty, value } in parameters {
            let local = self.walk.bind(name, ty, value);
            if name != scope.receiver {
                self.walk.parameter(local, TermId::UNKNOWN);
            }
            scope.bound.insert(name, Bound::Assigned);
        }
        let unset = self.walk.add(Term::Null);
        for &name in &scope.assigned {
            if self.walk.builder().local(name).is_none() {
                self.walk.builder().bind(name, TermId::UNKNOWN, unset);
            }
        }
    }

    /// The type of a call, given the function's annotation.
    fn declared_result(&mut self, annotation: TermId, is_coroutine: bool, decoration: &Decoration) -> TermId {
        match (decoration.context_manager, self.walk.term(annotation)) {
            (_, Term::Unknown) => TermId::UNKNOWN,
            (Some(manager), Term::Apply { args, .. }) => {
                let yielded = self.walk.body().terms.items(args).first().copied().unwrap_or_default();
                self.builtin(manager, &[yielded])
            }
            _ if is_coroutine => self.builtin(name!("Awaitable"), &[annotation]),
            _ => annotation,
        }
    }

    /// The values of a call, given what the function's body returns and yields.
    fn results(&mut self, scope: Scope, is_async: bool, decoration: &Decoration) -> Vec<TermId> {
        let (wrapper, values) = match (decoration.context_manager, scope.yielded.is_empty(), is_async) {
            (None, true, false) => return scope.returned,
            (None, true, true) => (name!("_awaitable"), scope.returned),
            (None, false, false) => (name!("_generator"), scope.yielded),
            (None, false, true) => (name!("_async_generator"), scope.yielded),
            (Some(_), _, false) => (name!("_context_manager"), scope.yielded),
            (Some(_), _, true) => (name!("_async_context_manager"), scope.yielded),
        };
        let value = self.either(&values);
        vec![self.walk.prelude_call(wrapper, &[value])]
    }
}

/// What stands before a `/` is given by place, and what stands after a star by name.
fn passing(function: Node, parameter: Node) -> Passing {
    let mut listed = function.field(Field::Parameters).into_iter().flat_map(Node::children);
    let passing = listed.find_map(|other| match (other.parameter_pattern().kind(), other.text()) {
        (Syntax::Splat, _) if other.start() == parameter.start() => Some(Passing::ByPlace),
        (Syntax::Separator, "/") if other.start() > parameter.start() => Some(Passing::ByPlace),
        (Syntax::Splat | Syntax::DoubleSplat, _) | (Syntax::Separator, "*")
            if other.start() <= parameter.start() =>
        {
            Some(Passing::ByName)
        }
        _ => None,
    });
    passing.unwrap_or_default()
}
