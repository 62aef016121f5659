//! Reads functions and lambdas.

use super::Extractor;
use super::declarations::Declared;
use super::declarators::{Params, Shape};
use super::frame::TermList;
use super::grammar::{Field, Node, Syntax};
use super::outline::{Level, Prefix};
use super::paths::{Before, Path, last_identifier, spell, unqualified};
use super::types::Specifiers;
use crate::facts::{Access, Decl, Flags, Kind, Name, Term, TermId};
use crate::lang::cpp::flags::{self, CONSTRAINED, WEAK};
use crate::lang::cpp::preprocess::TestFunction;

/// After an error, the grammar may take one of these for a function's name.
pub fn is_keyword(word: &str) -> bool {
    matches!(word, "if" | "for" | "while" | "switch" | "catch" | "return" | "else" | "do" | "case")
        || matches!(word, "sizeof" | "decltype" | "static_assert" | "noexcept" | "throw" | "defined")
        || matches!(word, "void" | "int" | "char" | "bool" | "const" | "typeof" | "__attribute__")
}

/// What follows a function's parameters says.
fn trailing_flags(declared: &Declared, function: Node) -> Flags {
    let mut flags = Flags::empty();
    for child in function.children().filter(|child| child.kind() == Syntax::Specifier) {
        flags |= match child.text() {
            "const" => Flags::CONST,
            "&" => flags::LVALUE,
            "&&" => flags::RVALUE,
            "override" | "final" => flags::VIRTUAL | Flags::OVERRIDE,
            _ => Flags::empty(),
        };
    }
    let assigned =
        declared.node.text_after(declared.head()).trim_start().strip_prefix('=').map(str::trim_start);
    flags
        | match assigned {
            Some(value) if value.starts_with("default") => Flags::DEFINITION,
            Some(value) if value.starts_with("delete") => Flags::DEFINITION | Flags::DELETED,
            Some(_) => flags::VIRTUAL | Flags::ABSTRACT,
            None if declared.node.kind() == Syntax::FunctionDefinition => Flags::DEFINITION,
            None => Flags::empty(),
        }
}

/// The identifier before the last `::` of a name.
fn last_qualifier(name: Node) -> Option<Node> {
    let parts = std::iter::successors(Some(name), |part| part.fields(Field::Name).last());
    parts.take_while(|part| part.kind() == Syntax::Qualified).last()?.field(Field::Scope).map(last_identifier)
}

impl<'a> Extractor<'a> {
    pub(super) fn function_definition<'t>(&mut self, node: Node<'t>, prefix: &Prefix<'t>) {
        let mut specifiers = Specifiers::of(node);
        let Some(declarator) = node.field(Field::Declarator) else { return self.items(node) };
        specifiers.made_up = self.define_type_of(&specifiers, Shape::of(Some(declarator)).name);
        let declared = Declared::new(prefix, node, specifiers, declarator);
        let outer = self.container;
        if outer.level == Level::Block {
            // Functions do not nest: a brace was lost above.
            self.container = outer.enclosing_namespace();
        }
        self.function(&declared);
        self.container = outer;
    }

    pub(super) fn function(&mut self, declared: &Declared) {
        match declared.shape {
            Shape { name: Some(name), function: Some(function), .. }
                if self.names_function(declared, name) =>
            {
                if self.fragment.is_none() {
                    return self
                        .in_body(declared.range(), |this| this.declare_function(declared, name, function));
                }
                self.scoped(|this| {
                    this.generics(declared.prefix);
                    this.signature_types(declared, name, function);
                    this.function_code(declared.node);
                });
            }
            _ => self.false_function(declared),
        }
    }

    fn names_function(&self, declared: &Declared, name: Node) -> bool {
        let last = last_identifier(name);
        match last.kind() {
            Syntax::DestructorName | Syntax::OperatorCast | Syntax::OperatorName => true,
            _ if is_keyword(last.text()) || last.text().is_empty() => false,
            _ => declared.specifiers.ty.is_some() || self.names_constructor(name),
        }
    }

    fn names_constructor(&self, name: Node) -> bool {
        let class = match (last_qualifier(name), self.container.level) {
            (Some(qualifier), _) => qualifier.text(),
            (None, Level::Class(class)) => class.as_str(),
            _ => return false,
        };
        !self.is_c && class == last_identifier(name).text()
    }

    fn declare_function(&mut self, declared: &Declared, name: Node, function: Node) {
        let Declared { specifiers, prefix, node, .. } = *declared;
        let mut decl = self.named_decl(name, prefix);
        let (mut params, result) = self.signature_types(declared, name, function);
        if !params.is_empty() && self.has_object_parameter(function) {
            decl.flags |= self.object_qualifiers(params.remove(0).ty);
        }
        let is_method = decl.qualifier.is_known() || self.container.is_class() && !prefix.is_friend;
        decl.kind = if is_method { Kind::Method } else { Kind::Function };
        (decl.params, decl.ty) = (self.share_params(&params), self.share(result));
        decl.flags |= trailing_flags(declared, function);
        let is_unchecked = |list: Node| list.first().is_none_or(|first| first.kind() == Syntax::Identifier);
        let flags = [
            (self.static_flag(), specifiers.is_static),
            (flags::VIRTUAL, specifiers.is_virtual),
            (flags::EXPLICIT, specifiers.is_explicit),
            (Flags::CONSTRUCTOR, self.names_constructor(name)),
            (flags::CONVERSION, unqualified(name).kind() == Syntax::OperatorCast),
            (WEAK, self.is_weak(prefix.start, name.start())),
            (CONSTRAINED, self.is_constrained(declared, &decl)),
            (flags::FRIEND, prefix.is_friend),
            (Flags::HIDDEN, prefix.is_friend && !decl.is_definition()),
            (Flags::INFERRED, self.is_inferred(result)),
            (flags::UNPROTOTYPED, self.is_c && function.field(Field::Parameters).is_some_and(is_unchecked)),
        ];
        decl.flags.extend(flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)));
        if let Some(test) = self.test_at(name.start()) {
            decl.flags |= Flags::TEST;
            decl.qualifier =
                test.fixture.map(|fixture| self.facts.term(Term::Name(fixture))).unwrap_or_default();
            decl.signature = self.facts.signature(&test.signature);
        }
        let mut extent = declared.extent(last_identifier(name));
        if node.field(Field::Body).is_none() && node.text_after(declared.head()).trim_start().starts_with('=')
        {
            extent.head_end = node.end();
        }
        let id = self.declare_owner(decl, extent);
        self.container = self.container.inside(id, Level::Block);
        self.frame.result = result;
        if self.names_constructor(name) && node.field(Field::Body).is_some() {
            let own = spell(last_identifier(name));
            self.imply(own.name, own.offset, Term::This);
        }
        self.function_code(node);
        if self.is_inferred(result) {
            self.frame.builder.body.results = std::mem::take(&mut self.frame.returns);
        }
    }

    fn is_constrained(&self, declared: &Declared, decl: &Decl) -> bool {
        let head = self.repaired.text.get(declared.prefix.start..declared.head().end()).unwrap_or_default();
        let is_test = |word: &&str| head.contains(word);
        // The grammar reads `template <Number T>` as taking a value, which no parameter could have as its type.
        let terms = &self.facts.outline().terms;
        let is_type_of_parameter = |name| {
            decl.params.iter().any(|param| {
                let inner = |&id: &TermId| match terms.get(id) {
                    Term::Const(inner) | Term::Reference(inner) | Term::RvalueReference(inner) => Some(inner),
                    _ => None,
                };
                std::iter::successors(Some(param.ty), inner).any(|id| terms.get(id) == Term::Name(name))
            })
        };
        !decl.generics.is_empty()
            && (["enable_if", "ENABLE_IF", "EnableIf", "requires"].iter().any(is_test)
                || decl
                    .generics
                    .iter()
                    .any(|generic| generic.ty.is_known() && is_type_of_parameter(generic.name)))
    }

    /// Whether the first parameter is marked `this`, which repair has taken out.
    fn has_object_parameter(&self, function: Node) -> bool {
        let open = function
            .field(Field::Parameters)
            .map(Node::start)
            .filter(|&open| self.fragment.is_none() && self.repaired.is_written(open));
        let rest = open.and_then(|open| self.source.get(self.repaired.source_offset(open) + 1..));
        !self.is_c
            && rest
                .and_then(|rest| rest.trim_start().strip_prefix("this"))
                .is_some_and(|rest| rest.starts_with(char::is_whitespace))
    }

    /// What a method that takes its object as a parameter of this type may be called on.
    fn object_qualifiers(&self, ty: TermId) -> Flags {
        let is_deduced = |id| match self.term(id) {
            Term::Name(name) => self.generics.contains(&name),
            term => term == Term::Infer,
        };
        match self.term(ty) {
            Term::Reference(to) if is_deduced(to) || matches!(self.term(to), Term::Const(_)) => {
                Flags::CONST | flags::LVALUE
            }
            Term::Reference(_) => flags::LVALUE,
            Term::RvalueReference(to) if !is_deduced(to) => flags::RVALUE,
            _ => Flags::CONST,
        }
    }

    /// Whether `weak` stands between the declaration before `start` and the function's name.
    fn is_weak(&self, start: usize, name: usize) -> bool {
        let (repaired, marks) = (self.repaired, &self.repaired.weak_marks);
        if marks.is_empty() {
            return false;
        }
        let before = repaired.text[..start]
            .trim_end()
            .len()
            .checked_sub(1)
            .map_or(0, |last| repaired.source_offset(last) + 1);
        marks
            .get(marks.partition_point(|&mark| mark < before))
            .is_some_and(|&mark| mark < repaired.source_offset(name))
    }

    fn test_at(&self, offset: usize) -> Option<&'a TestFunction> {
        let tests = &self.repaired.tests;
        tests
            .get(tests.partition_point(|test| test.head.end <= offset))
            .filter(|test| test.head.contains(&offset))
    }

    /// A function's parameters, which become locals, and its result.
    fn signature_types(&mut self, declared: &Declared, name: Node, function: Node) -> (Params, TermId) {
        let (specifiers, declarator) = match unqualified(name) {
            cast if cast.kind() == Syntax::OperatorCast => {
                (Specifiers::of(cast), cast.field(Field::Declarator))
            }
            _ => (declared.specifiers, Some(declared.declarator)),
        };
        let base = self.muted_if(declared.is_later, |this| this.base_type(&specifiers));
        let result = self.derive_type(base, declarator, Some(function));
        let params = self.parameters(function);
        let is_condition =
            |it: &Node| it.role() == Field::Other && matches!(it.kind(), Syntax::Other | Syntax::Requires);
        function.children().filter(is_condition).for_each(|condition| self.items(condition));
        (params, self.trailing_type(function).unwrap_or(result))
    }

    /// Reads the member initialisers and the body of a definition.
    pub(super) fn function_code(&mut self, node: Node) {
        if node.kind() == Syntax::FunctionDefinition {
            let is_code = |it: &Node| {
                it.role() == Field::Body || matches!(it.kind(), Syntax::MemberInitializers | Syntax::Control)
            };
            node.children().filter(is_code).for_each(|child| self.item(child));
        }
    }

    pub(super) fn member_initializers(&mut self, list: Node) {
        for initializer in list.children() {
            let mut parts = initializer.children();
            let (Some(name), Some(arguments)) = (parts.next(), parts.last()) else { continue };
            if initializer.kind() == Syntax::Error {
                self.item(initializer);
                continue;
            }
            let member = self.path(name, Before::Type);
            let args = self.arguments_for(member.term, arguments);
            let term = self.add(Term::Construct { ty: member.term, args });
            self.used(Path { term, ..member }, Access::Init);
        }
    }

    pub(super) fn lambda(&mut self, node: Node) -> TermId {
        self.scoped(|this| {
            node.field(Field::Captures).into_iter().flat_map(Node::children).for_each(|it| this.capture(it));
            this.template_parameters(node.field(Field::TemplateParameters));
            let declarator = node.field(Field::Declarator);
            let params = declarator.map(|it| this.parameters(it)).unwrap_or_default();
            let local = |name| this.frame.builder.local(name).map_or(Term::Unknown, Term::Local);
            let locals: Vec<Term> = params.iter().map(|param| local(param.name)).collect();
            let locals: TermList = locals.into_iter().map(|local| this.add(local)).collect();
            let declared =
                declarator.and_then(|it| this.trailing_type(it)).filter(|&ty| !this.is_inferred(ty));
            let outer_result = std::mem::replace(&mut this.frame.result, declared.unwrap_or_default());
            let outer_returns = std::mem::take(&mut this.frame.returns);
            node.fields(Field::Body).for_each(|body| this.item(body));
            this.frame.result = outer_result;
            let returned = std::mem::replace(&mut this.frame.returns, outer_returns).first().copied();
            let inferred = returned.map_or(Term::Builtin(crate::name!("void")), Term::TypeOf);
            let (params, result) = (this.list(&locals), declared.unwrap_or_else(|| this.add(inferred)));
            this.add(Term::Lambda { params, result })
        })
    }

    fn capture(&mut self, node: Node) {
        if let (Syntax::InitCapture, Some(name)) = (node.kind(), node.field(Field::Left)) {
            let (value, ty) = (self.operand(node.field(Field::Right)), self.add(Term::Infer));
            self.bind(Name::new(name.text()), ty, value);
        }
    }
}
