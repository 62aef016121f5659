//! Types, and the parameters of generic declarations. What cannot carry a member is left unknown.

use super::scopes::Meaning;
use super::{Extractor, Field, Node, Syntax, imports};
use crate::facts::{Access, DeclId, Flags, Name, Param, Term, TermId, UnaryOp};
use crate::name;
use crate::syntax::body::TermList;

/// A union keeps this many distinct members.
const MAX_UNION_MEMBERS: usize = 64;

/// The prelude's class for a primitive type, as `typeof` and annotations spell it.
pub(super) fn primitive_class(keyword: &str) -> Option<Name> {
    Some(match keyword {
        "string" => name!("String"),
        "number" | "bigint" => name!("Number"),
        "boolean" => name!("Boolean"),
        "symbol" | "unique symbol" => name!("Symbol"),
        _ => return None,
    })
}

impl<'t> Extractor<'t> {
    pub(super) fn optional_type(&mut self, node: Option<Node<'t>>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| self.ty(node))
    }

    pub(super) fn types(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> TermList {
        nodes.map(|node| self.ty(node)).collect()
    }

    pub(super) fn ty(&mut self, node: Node<'t>) -> TermId {
        use Syntax::*;
        match node.kind() {
            WrappedType => self.optional_type(node.first()),
            Predefined => self.keyword_type(node.text()),
            TypeName if node.text().starts_with("import(") => self.imported_in_type(node),
            TypeName => self.type_name(node),
            This => self.walk.add(Term::This),
            NestedType => self.nested_type(node),
            GenericType => self.generic_type(node),
            ArrayType => {
                let item = self.optional_type(node.first());
                self.builtin(name!("Array"), &[item])
            }
            TupleType => {
                let items = self.types(node.children());
                self.walk.list(&items)
            }
            Parameter => self.annotation(node),
            UnionType => self.union(node),
            IntersectionType => {
                let parts = self.types(node.children());
                parts
                    .into_iter()
                    .reduce(|one, other| self.walk.add(Term::Both(one, other)))
                    .unwrap_or_default()
            }
            FunctionType | ConstructorType | ConditionalType => self.type_with_variables(node),
            ObjectType => self.object_type(node),
            LookupType => self.lookup_type(node),
            TypeQuery | LiteralType => match self.optional(node.first()) {
                value if node.kind() == TypeQuery => self.walk.add(Term::TypeOf(value)),
                value => self.literal_type(value),
            },
            Member | Call => self.imported_type(node),
            InferType => {
                self.type_variables.extend(node.first().map(|name| (name.as_name(), false)));
                TermId::UNKNOWN
            }
            Predicate => {
                let proven = self.annotation(node);
                self.builtin(name!("Guard_"), &[proven])
            }
            kind => {
                self.types(node.children());
                if kind == TextType { self.builtin(name!("String"), &[]) } else { TermId::UNKNOWN }
            }
        }
    }

    /// Reads the type parameters of a declaration.
    pub(super) fn generics(&mut self, id: DeclId, node: Node<'t>) {
        self.type_variables.extend(type_parameters(node).map(|(name, _)| (name, true)));
        let generics = type_parameters(node).map(|(name, parameter)| {
            let [ty, default] = [Field::Constraint, Field::Value].map(|field| {
                let ty = self.optional_type(parameter.field(field));
                self.walk.share(ty)
            });
            Param { name, ty, default, optional: parameter.field(Field::Value).is_some(), ..Param::default() }
        });
        self.decl(id).generics = generics.collect();
    }

    /// Reads the type parameters of a lambda or a function type, which stand for unknown types.
    pub(super) fn opaque_generics(&mut self, node: Node<'t>) {
        self.type_variables.extend(type_parameters(node).map(|(name, _)| (name, false)));
        for (_, parameter) in type_parameters(node) {
            self.types(parameter.children().skip(1));
        }
    }

    pub(super) fn type_arguments(&mut self, node: Node<'t>) -> TermList {
        self.types(node.fields(Field::TypeArguments).flat_map(Node::children))
    }

    /// A term with the type arguments that a node gives it.
    pub(super) fn applied(&mut self, generic: TermId, node: Node<'t>) -> TermId {
        let arguments = self.type_arguments(node);
        self.apply(generic, &arguments)
    }

    /// The type of each argument that a rest parameter of this type takes.
    pub(super) fn item_type(&mut self, array: TermId) -> TermId {
        let terms = &self.walk.body().terms;
        match terms.get(array) {
            Term::Apply { generic, args } => match terms.get(generic) {
                Term::Builtin(name) | Term::Name(name)
                    if matches!(name.as_str(), "Array" | "ReadonlyArray") =>
                {
                    terms.items(args).first().copied().unwrap_or_default()
                }
                _ => TermId::UNKNOWN,
            },
            _ => TermId::UNKNOWN,
        }
    }

    /// The type of the values of an index signature or a mapped type.
    pub(super) fn index_value_type(&mut self, signature: Node<'t>) -> TermId {
        let variables = self.type_variables.len();
        if let Some(clause) = signature.child(Syntax::MappedClause) {
            self.type_variables.extend(clause.field(Field::Name).map(|key| (key.as_name(), false)));
            self.types(clause.children().skip(1));
        }
        let ty = self.annotation(signature);
        self.type_variables.truncate(variables);
        ty
    }

    pub(super) fn apply(&mut self, generic: TermId, arguments: &[TermId]) -> TermId {
        if arguments.is_empty() {
            return generic;
        }
        let args = self.walk.list(arguments);
        self.walk.add(Term::Apply { generic, args })
    }

    pub(super) fn builtin(&mut self, name: Name, arguments: &[TermId]) -> TermId {
        let class = self.walk.add(Term::Builtin(name));
        self.apply(class, arguments)
    }

    fn keyword_type(&mut self, keyword: &str) -> TermId {
        match primitive_class(keyword) {
            Some(class) => self.builtin(class, &[]),
            None if matches!(keyword, "void" | "never" | "undefined") => self.walk.add(Term::Null),
            None => TermId::UNKNOWN,
        }
    }

    fn literal_type(&mut self, value: TermId) -> TermId {
        match self.walk.term(value) {
            Term::Literal { ty: class, .. } | Term::Text { of: class } => self.builtin(class, &[]),
            _ => value,
        }
    }

    fn type_name(&mut self, node: Node<'t>) -> TermId {
        let name = node.as_name();
        match self.type_variables.iter().rfind(|(variable, _)| *variable == name) {
            Some((_, true)) => return self.walk.add(Term::Name(name)),
            Some((_, false)) => return TermId::UNKNOWN,
            None if matches!(name.as_str(), "bigint" | "undefined") => return self.keyword_type(&name),
            None => {}
        }
        // A local value does not hide a type.
        let path = match self.meaning(name) {
            Meaning::Declared(path) => path,
            Meaning::Local(_) => self.walk.add(Term::Name(name)),
        };
        self.walk.site(name, node.start(), Access::Type, path);
        path
    }

    fn nested_type(&mut self, node: Node<'t>) -> TermId {
        let scope = node.field(Field::Object).map_or(TermId::UNKNOWN, |it| self.chain(it, Access::Type));
        self.scoped_type(scope, node)
    }

    /// `import("a")`, or `import("a").B`.
    fn imported_type(&mut self, node: Node<'t>) -> TermId {
        let call = node.field(Field::Object).unwrap_or(node);
        let Some(specifier) = imports::loaded_specifier(call) else { return TermId::UNKNOWN };
        let module = self.dependency(specifier, call);
        self.scoped_type(module, node)
    }

    fn scoped_type(&mut self, scope: TermId, node: Node<'t>) -> TermId {
        let Some(name) = node.field(Field::Name) else { return scope };
        let path = self.walk.add(Term::Scoped { scope, name: name.as_name() });
        self.walk.site(name.as_name(), name.start(), Access::Type, path);
        path
    }

    fn generic_type(&mut self, node: Node<'t>) -> TermId {
        let generic = self.optional_type(node.field(Field::Name));
        let arguments = self.type_arguments(node);
        if let (Term::Name(name), &[whole, _]) = (self.walk.term(generic), &*arguments)
            && matches!(name.as_str(), "Omit" | "Pick")
        {
            let written = node.field(Field::TypeArguments).and_then(|it| it.children().nth(1));
            let keys = written.and_then(literal_keys).map(|keys| self.keys(keys.into_iter()));
            let op = if name == name!("Omit") { name!("-") } else { name!("&") };
            return self.walk.add(Term::Binary { op, left: whole, right: keys.unwrap_or_default() });
        }
        // These are written with `infer`, which the prelude cannot express.
        let (Term::Name(name), &[argument]) = (self.walk.term(generic), &*arguments) else {
            return self.apply(generic, &arguments);
        };
        let value = match name.as_str() {
            "ReturnType" => {
                let callee = self.value_of(argument);
                self.walk.call(callee, &[])
            }
            "InstanceType" => {
                let ty = self.value_of(argument);
                self.walk.add(Term::New { ty, args: TermId::EMPTY })
            }
            "Awaited" => {
                let promise = self.value_of(argument);
                self.awaited(promise)
            }
            _ => return self.apply(generic, &arguments),
        };
        self.walk.add(Term::TypeOf(value))
    }

    fn union(&mut self, node: Node<'t>) -> TermId {
        let (mut pending, mut members) = (vec![node], TermList::new());
        while let Some(next) = pending.pop() {
            if next.kind() == Syntax::UnionType {
                let start = pending.len();
                pending.extend(next.children());
                pending[start..].reverse();
                continue;
            }
            let member = self.ty(next);
            let is_new = !members.iter().any(|&other| self.walk.term(other) == self.walk.term(member));
            members.extend((is_new && members.len() < MAX_UNION_MEMBERS).then_some(member));
        }
        members.into_iter().reduce(|one, other| self.walk.add(Term::Either(one, other))).unwrap_or_default()
    }

    /// A type that may have type variables of its own.
    fn type_with_variables(&mut self, node: Node<'t>) -> TermId {
        let variables = self.type_variables.len();
        // A literal in here is a pattern, or has variables that no declaration could carry.
        let is_aliased = std::mem::take(&mut self.level.is_aliased);
        self.opaque_generics(node);
        let term = if node.kind() == Syntax::ConditionalType {
            let parts = [Field::Left, Field::Right, Field::Consequence, Field::Alternative];
            let [_, _, one, other] = parts.map(|part| self.optional_type(node.field(part)));
            Term::Either(one, other)
        } else {
            let params = self.parameter_types(node);
            let result = self.annotation(node);
            if node.kind() == Syntax::FunctionType {
                Term::Function { params, result }
            } else {
                Term::ClassOf(result)
            }
        };
        self.level.is_aliased = is_aliased;
        self.type_variables.truncate(variables);
        self.walk.add(term)
    }

    fn parameter_types(&mut self, function: Node<'t>) -> TermId {
        let mut types = TermList::new();
        for parameter in function.parameters() {
            let ty = self.annotation(parameter);
            match parameter.pattern_and_default().0.kind() {
                Syntax::This => {}
                Syntax::Rest => {
                    let operand = self.item_type(ty);
                    types.push(self.walk.add(Term::Unary { op: UnaryOp::Spread, operand }));
                }
                _ if parameter.has_token("?") => {
                    types.push(self.walk.add(Term::Unary { op: UnaryOp::Tested, operand: ty }))
                }
                _ => types.push(ty),
            }
        }
        self.walk.list(&types)
    }

    /// `A["b"]`, `A[0]` or `A[number]`.
    fn lookup_type(&mut self, node: Node<'t>) -> TermId {
        let object = self.optional_type(node.first());
        let (object, Some(index)) = (self.value_of(object), node.children().nth(1)) else {
            return TermId::UNKNOWN;
        };
        self.ty(index);
        let value = match index.child(Syntax::String) {
            Some(key) => self.member(object, key.as_name()),
            None => self.indexed(object, index),
        };
        self.walk.add(Term::TypeOf(value))
    }

    /// A type literal with methods or signatures, or with fields that an alias names, is a hidden class.
    /// Any other is a record.
    fn object_type(&mut self, node: Node<'t>) -> TermId {
        use Syntax::*;
        let is_declared = |member: Node<'t>| match member.kind() {
            FieldDefinition => self.level.is_aliased,
            kind => matches!(kind, Method | CallSignature | ConstructSignature),
        };
        if node.children().any(is_declared) {
            return self.class_type(node);
        }
        let (mut record, mut values) = (TermList::new(), None);
        for member in node.children() {
            match (member.kind(), member.field(Field::Name)) {
                (IndexSignature, _) => values = Some(self.index_value_type(member)),
                (FieldDefinition, Some(key)) => {
                    let value = self.annotation(member);
                    record.push(self.walk.add(Term::Named { name: key.as_name(), value }));
                }
                _ => {}
            }
        }
        match values {
            _ if !record.is_empty() => self.walk.list(&record),
            Some(values) => self.builtin(name!("Record"), &[TermId::UNKNOWN, values]),
            None => TermId::UNKNOWN,
        }
    }

    /// The class is generic in the type parameters around it, so that it carries their arguments.
    fn class_type(&mut self, node: Node<'t>) -> TermId {
        let class = self.hidden_class(node, Name::EMPTY);
        let names: Vec<_> =
            self.type_variables.iter().filter(|(_, is_declared)| *is_declared).map(|it| it.0).collect();
        self.decl(class).flags |= Flags::STRUCTURAL;
        self.decl(class).generics = names.iter().map(|&name| Param { name, ..Param::default() }).collect();
        self.members(node, Some(class));
        let arguments: TermList = names.into_iter().map(|name| self.walk.add(Term::Name(name))).collect();
        let generic = self.path_of(class);
        self.apply(generic, &arguments)
    }
}

fn type_parameters(node: Node<'_>) -> impl Iterator<Item = (Name, Node<'_>)> {
    let parameters = node.fields(Field::TypeParameters).flat_map(Node::children);
    parameters.filter_map(|parameter| Some((parameter.field(Field::Name)?.as_name(), parameter)))
}

/// The strings of a type such as `"a" | "b"`.
fn literal_keys(ty: Node) -> Option<Vec<Name>> {
    let parts = std::iter::once(ty).chain(ty.descendants());
    let keys =
        parts.filter(|it| !matches!(it.kind(), Syntax::UnionType | Syntax::LiteralType | Syntax::Token));
    keys.map(|key| (key.kind() == Syntax::String).then(|| key.as_name())).collect()
}
