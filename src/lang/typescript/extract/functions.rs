//! Functions of every form: declarations, methods, signatures and lambdas.

use super::jsdoc::Doc;
use super::{Context, Extractor, Field, Heading, Node, Syntax};
use crate::facts::{DeclId, Flags, Kind, Name, Param, Term, TermId};
use crate::name;
use crate::syntax::body::TermList;

/// What the function being read returns.
pub(super) struct Returns {
    /// A value of the type that is wanted.
    pub expected: TermId,
    pub values: Vec<TermId>,
}

/// One parameter, in the terms of the open body.
struct Parameter {
    param: Param,
    local: TermId,
}

impl<'t> Extractor<'t> {
    pub(super) fn function(&mut self, mut heading: Heading<'t>, node: Node<'t>) -> DeclId {
        let body = node.field(Field::Body);
        heading.decl.flags.set(Flags::DEFINITION, body.is_some());
        heading.decl.flags.set(Flags::PROPERTY, node.has_token("get") || node.has_token("set"));
        let is_the_file = self.is_component_file && heading.decl.name == name!("default");
        if heading.decl.kind == Kind::Function && (is_the_file || is_component(heading.decl.name, node)) {
            heading.decl.kind = Kind::Component;
        }
        self.scoped(|this| {
            // Bodies share nothing but what they capture.
            let has_context = heading.expected.is_known();
            has_context.then(|| this.walk.bind(name!("(expected)"), TermId::UNKNOWN, heading.expected));
            this.inside(&heading, body, |this, id| {
                let types = this.types(heading.annotations.iter().copied());
                let expected = match types.first() {
                    Some(&ty) => {
                        this.decl(id).specialises = this.walk.share(ty);
                        this.value_of(ty)
                    }
                    None if has_context => this.walk.name(name!("(expected)")),
                    None => TermId::UNKNOWN,
                };
                this.function_parts(id, node, expected, this.comments.before(heading.whole.start))
            })
        })
    }

    /// Returns the results from which the function's type is to be inferred, if it declares none.
    fn function_parts(&mut self, id: DeclId, node: Node<'t>, expected: TermId, doc: Doc) -> Vec<TermId> {
        self.generics(id, node);
        let is_method = self.decl(id).kind == Kind::Method;
        self.bind_receiver(node, is_method);
        if node.kind() == Syntax::FunctionValue {
            let itself = if is_method { TermId::UNKNOWN } else { self.path_of(id) };
            node.fields(Field::Name).for_each(|name| self.alias(name.as_name(), itself));
        }
        let parameters = self.parameters(node, expected, doc);
        let shared = parameters.iter().map(|it| Param { ty: self.walk.share(it.param.ty), ..it.param });
        self.decl(id).params = shared.collect();

        let declared = self.stated_type(node, doc.result());
        let set_type = parameters.first().filter(|_| node.has_token("set")).map(|value| value.param.ty);
        self.set_type(id, set_type.unwrap_or(declared));
        let values = self.function_body(node, declared, expected, true);
        if declared.is_known() || node.field(Field::Type).is_some() { Vec::new() } else { values }
    }

    pub(super) fn lambda(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        let (variables, branch) = (self.type_variables.len(), self.walk.branch());
        self.walk.open_lambda(node.field(Field::Name).map_or(Name::EMPTY, Node::as_name), node.range());
        let lambda = self.scoped(|this| {
            this.opaque_generics(node);
            this.bind_receiver(node, false);
            node.fields(Field::Name)
                .for_each(|name| this.bind_pattern(name, TermId::UNKNOWN, TermId::UNKNOWN));
            let doc = this.comments.before(node.start());
            let locals: TermList = this.parameters(node, expected, doc).iter().map(|it| it.local).collect();
            let declared = this.annotation(node);
            let class = if node.kind() == Syntax::Arrow { None } else { this.class.take() };
            let values = this.function_body(node, declared, expected, false);
            this.class = this.class.take().or(class);
            let returned = values.into_iter().reduce(|one, other| this.walk.add(Term::Either(one, other)));
            let result = match returned {
                Some(returned) if node.field(Field::Type).is_none() => this.walk.add(Term::TypeOf(returned)),
                _ => declared,
            };
            Term::Lambda { params: this.walk.list(&locals), result }
        });
        self.walk.join(branch, false);
        self.type_variables.truncate(variables);
        let lambda = self.walk.add(lambda);
        self.walk.close_lambda(lambda)
    }

    /// An arrow keeps the `this` around it, and a method has its receiver. In any other function it
    /// is what a `this` parameter says, or unknown.
    fn bind_receiver(&mut self, function: Node<'t>, is_method: bool) {
        let first = function.parameters().next();
        let declared = first.filter(|first| first.pattern_and_default().0.kind() == Syntax::This);
        if declared.is_some() || (!is_method && function.kind() != Syntax::Arrow) {
            let ty = self.optional_type(declared.and_then(|parameter| parameter.field(Field::Type)));
            self.walk.bind(name!("this"), ty, TermId::UNKNOWN);
        } else if function.kind() != Syntax::Arrow {
            self.own_receiver();
        }
    }

    /// Makes `this` the receiver again, inside a function that had one of its own.
    pub(super) fn own_receiver(&mut self) {
        if self.walk.is_local(name!("this")) {
            let this = self.walk.add(Term::This);
            self.alias(name!("this"), this);
        }
    }

    fn parameters(&mut self, function: Node<'t>, expected: TermId, doc: Doc) -> Vec<Parameter> {
        let nodes = function.parameters().filter(|it| it.pattern_and_default().0.kind() != Syntax::This);
        (0..).zip(nodes).map(|(index, node)| self.parameter(node, index, expected, doc)).collect()
    }

    fn parameter(&mut self, node: Node<'t>, index: u32, function: TermId, doc: Doc) -> Parameter {
        let (pattern, default) = node.pattern_and_default();
        node.children().filter(|it| it.kind() == Syntax::Decorator).for_each(|it| self.decorator(it));
        let variadic = pattern.kind() == Syntax::Rest;
        let target = if variadic { pattern.first().unwrap_or(pattern) } else { pattern };
        let name = if target.kind() == Syntax::Identifier { target.as_name() } else { Name::EMPTY };

        let ty = self.stated_type(node, doc.parameter(&name).filter(|_| !name.is_empty()));
        let fallback = default.map(|default| {
            let expected = self.value_of(ty);
            let value = self.expression_in(default, Context { holder: name, expected });
            self.replaceable(default, value)
        });
        let value = match fallback {
            _ if node.field(Field::Type).is_some() => TermId::UNKNOWN,
            _ if variadic => self.walk.prelude_call(name!("__array"), &[]),
            _ if function.is_known() => self.walk.add(Term::ParamOf { function, index }),
            fallback => fallback.unwrap_or_default(),
        };
        let local = self.walk.bind(name, ty, value);
        self.walk.parameter(local, fallback.unwrap_or_default());
        if name.is_empty() {
            self.bind_pattern(target, TermId::UNKNOWN, local);
        }
        self.parameter_property(node, target, ty, local);
        let optional = default.is_some() || node.has_token("?") || self.is_javascript;
        let ty = if variadic { self.item_type(ty) } else { ty };
        Parameter { param: Param { name, ty, optional, variadic, ..Param::default() }, local }
    }

    /// Returns the values that a call of the function may give.
    fn function_body(
        &mut self,
        node: Node<'t>,
        declared: TermId,
        function: TermId,
        is_own: bool,
    ) -> Vec<TermId> {
        let Some(body) = node.field(Field::Body) else { return Vec::new() };
        let is_async = node.has_token("async");
        let mut expected = match function {
            _ if declared.is_known() => self.value_of(declared),
            TermId::UNKNOWN => TermId::UNKNOWN,
            callee => self.walk.add(Term::Call { callee, args: TermId::EMPTY }),
        };
        if is_async && expected.is_known() {
            expected = self.awaited(expected);
        }
        let outer = self.returns.replace(Returns { expected, values: Vec::new() });
        if body.kind() == Syntax::Block {
            self.hoist_vars(node, body);
            self.hoist(body, body.children(), is_own);
            self.parts(body);
        } else {
            self.returned(Some(body));
        }
        let mut values = std::mem::replace(&mut self.returns, outer).map_or(Vec::new(), |it| it.values);
        if node.has_token("*") {
            return vec![self.literal(name!("Generator"))];
        }
        if is_async {
            values.extend(values.is_empty().then(|| self.walk.add(Term::Null)));
            values
                .iter_mut()
                .for_each(|value| *value = self.walk.prelude_call(name!("__promise"), &[*value]));
        }
        values
    }

    fn hoist_vars(&mut self, function: Node<'t>, body: Node<'t>) {
        let mut parameters = Vec::new();
        function.parameters().for_each(|it| it.pattern_and_default().0.bound_names(&mut parameters));
        let parameters: rustc_hash::FxHashSet<_> = parameters.into_iter().map(Node::text).collect();
        for name in body.var_names().into_iter().filter(|name| !parameters.contains(name.text())) {
            self.walk.bind(name.as_name(), TermId::UNKNOWN, TermId::UNKNOWN);
        }
    }
}

/// Whether a function is a React component: its name is capitalised, and it has JSX in it.
pub(super) fn is_component(name: Name, function: Node) -> bool {
    (name.starts_with(char::is_uppercase) || name == name!("default"))
        && function.descendants().any(|node| node.kind() == Syntax::JsxTag)
}
