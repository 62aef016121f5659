//! The nodes and fields of the TypeScript, TSX and JavaScript grammars that are told apart.

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::facts::{LanguageId, Name};
use crate::lang::Refusal;
use crate::lang::syntax::{self, Grammar, NodeKind, Tree, names};

pub type Node<'t> = syntax::Node<'t, Syntax>;

static TYPESCRIPT: LazyLock<Grammar<Syntax>> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()));
static TSX: LazyLock<Grammar<Syntax>> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX.into()));
static JAVASCRIPT: LazyLock<Grammar<Syntax>> =
    LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE.into()));

pub fn parse(language: LanguageId, text: &str) -> Result<Tree<'_, Syntax>, Refusal> {
    let grammar = match language {
        id if id == super::TSX.id => &TSX,
        id if id == super::JAVASCRIPT.id => &JAVASCRIPT,
        _ => &TYPESCRIPT,
    };
    grammar.parse(text, &disguise(text))
}

/// Blanks the modifiers that the grammar does not know. None of them changes what a name means.
fn disguise(text: &str) -> Cow<'_, [u8]> {
    const UNKNOWN_FORMS: [(&str, &str); 2] = [("export type *", "export      *"), ("<in out ", "<       ")];
    let mut shown = Cow::Borrowed(text.as_bytes());
    for (form, stand_in) in UNKNOWN_FORMS {
        for at in memchr::memmem::find_iter(text.as_bytes(), form) {
            shown.to_mut()[at..at + form.len()].copy_from_slice(stand_in.as_bytes());
        }
    }
    shown
}

names! {
    /// Nodes that are read alike share a variant.
    Syntax {
        Token,
        Error,
        Comment = "comment" | "html_comment" | "hash_bang_line",
        Ignored = "import_attribute" | "jsx_closing_element" | "jsx_text" | "html_character_reference"
            | "meta_property" | "optional_chain" | "empty_statement" | "jsx_namespace_name",

        Identifier = "identifier" | "shorthand_property_identifier" | "shorthand_property_identifier_pattern",
        Property = "property_identifier" | "private_property_identifier",
        Label = "statement_identifier",
        Computed = "computed_property_name",
        This = "this" | "this_type",
        Super = "super",
        ImportKeyword = "import",
        Number = "number",
        String = "string",
        Template = "template_string",
        Regex = "regex",
        Boolean = "true" | "false",
        Null = "null" | "undefined",
        Array = "array",
        Object = "object",
        Pair = "pair" | "pair_pattern",
        Spread = "spread_element",
        Arrow = "arrow_function",
        FunctionValue = "function_expression" | "generator_function",
        ClassValue = "class",
        Call = "call_expression",
        New = "new_expression",
        Member = "member_expression" | "nested_identifier",
        Subscript = "subscript_expression",
        Parenthesized = "parenthesized_expression",
        NonNull = "non_null_expression",
        As = "as_expression",
        Satisfies = "satisfies_expression",
        Assertion = "type_assertion",
        Instantiation = "instantiation_expression",
        Await = "await_expression",
        Yield = "yield_expression",
        Unary = "unary_expression",
        Update = "update_expression",
        Binary = "binary_expression",
        Ternary = "ternary_expression",
        Assignment = "assignment_expression",
        CompoundAssignment = "augmented_assignment_expression",
        Sequence = "sequence_expression",
        JsxTag = "jsx_opening_element" | "jsx_self_closing_element",
        JsxAttribute = "jsx_attribute",
        JsxExpression = "jsx_expression",

        ObjectPattern = "object_pattern",
        ArrayPattern = "array_pattern",
        Defaulted = "assignment_pattern" | "object_assignment_pattern",
        Rest = "rest_pattern",
        Parameter = "required_parameter" | "optional_parameter",
        Modifier = "accessibility_modifier" | "override_modifier",
        Decorator = "decorator",

        Block = "statement_block",
        ExpressionStatement = "expression_statement",
        If = "if_statement",
        Else = "else_clause",
        Switch = "switch_statement",
        Case = "switch_case" | "switch_default",
        For = "for_statement",
        ForEach = "for_in_statement",
        While = "while_statement",
        Do = "do_statement",
        Try = "try_statement",
        Catch = "catch_clause",
        Finally = "finally_clause",
        With = "with_statement",
        Labeled = "labeled_statement",
        Return = "return_statement",
        Throw = "throw_statement",
        Break = "break_statement",
        Continue = "continue_statement",

        Lexical = "lexical_declaration" | "using_declaration",
        Var = "variable_declaration",
        Declarator = "variable_declarator",
        Function = "function_declaration" | "generator_function_declaration" | "function_signature",
        Class = "class_declaration" | "abstract_class_declaration",
        Heritage = "class_heritage",
        Extends = "extends_clause",
        Supertypes = "implements_clause" | "extends_type_clause",
        Method = "method_definition" | "method_signature" | "abstract_method_signature",
        FieldDefinition = "public_field_definition" | "field_definition" | "property_signature",
        StaticBlock = "class_static_block",
        CallSignature = "call_signature",
        ConstructSignature = "construct_signature",
        IndexSignature = "index_signature",
        Interface = "interface_declaration",
        Alias = "type_alias_declaration",
        Enum = "enum_declaration",
        EnumAssignment = "enum_assignment",
        Namespace = "internal_module" | "module",
        Ambient = "ambient_declaration",

        Import = "import_statement",
        ImportClause = "import_clause",
        ImportRequire = "import_require_clause",
        ImportAlias = "import_alias",
        Specifiers = "named_imports" | "export_clause",
        WholeModule = "namespace_import" | "namespace_export",
        Export = "export_statement",

        TypeName = "type_identifier",
        NestedType = "nested_type_identifier",
        Predefined = "predefined_type",
        GenericType = "generic_type",
        ArrayType = "array_type",
        TupleType = "tuple_type",
        UnionType = "union_type",
        IntersectionType = "intersection_type",
        FunctionType = "function_type",
        ConstructorType = "constructor_type",
        ObjectType = "object_type",
        ConditionalType = "conditional_type",
        LookupType = "lookup_type",
        TypeQuery = "type_query",
        LiteralType = "literal_type",
        TextType = "template_literal_type" | "index_type_query",
        InferType = "infer_type",
        MappedClause = "mapped_type_clause",
        Predicate = "type_predicate",
        WrappedType = "type_annotation" | "parenthesized_type" | "readonly_type" | "optional_type" | "constraint"
            | "default_type" | "type_predicate_annotation" | "adding_type_annotation"
            | "omitting_type_annotation" | "opting_type_annotation" | "flow_maybe_type",
    }
}

names! {
    Field {
        Alias = "alias",
        Alternative = "alternative",
        Argument = "argument",
        Arguments = "arguments",
        Attribute = "attribute",
        Body = "body",
        Callee = "function" | "constructor",
        Condition = "condition",
        Consequence = "consequence",
        Constraint = "constraint",
        Declaration = "declaration",
        Finalizer = "finalizer",
        Handler = "handler",
        Increment = "increment",
        Index = "index",
        Initializer = "initializer",
        Left = "left",
        Name = "name" | "property" | "key",
        Object = "object" | "module",
        Parameter = "parameter",
        Parameters = "parameters",
        Pattern = "pattern",
        Right = "right",
        Source = "source",
        Type = "type" | "return_type",
        TypeArguments = "type_arguments",
        TypeParameters = "type_parameters",
        Value = "value",
    }
}

impl NodeKind for Syntax {
    type Field = Field;

    const TOKEN: Syntax = Syntax::Token;
    const ERROR: Syntax = Syntax::Error;
    const COMMENT: Syntax = Syntax::Comment;

    fn is_leaf(self) -> bool {
        use Syntax::*;
        matches!(self, Ignored | String | Regex | Predefined | Modifier | ImportKeyword)
    }

    fn extends_chain(self, field: Field, parent: Syntax) -> bool {
        use Syntax::*;
        match parent {
            Binary => self == Binary && field == Field::Left,
            Member | Subscript => field == Field::Object,
            Call => field == Field::Callee,
            If => self == Else,
            Else => self == If,
            UnionType => self == UnionType,
            _ => false,
        }
    }
}

impl<'t> Node<'t> {
    /// The text of an identifier or a key, or of a string without its quotes.
    pub(super) fn unquoted(self) -> &'t str {
        let text = self.text();
        if self.kind() == Syntax::String {
            text.get(1..text.len().saturating_sub(1)).unwrap_or("")
        } else {
            text
        }
    }

    pub(super) fn as_name(self) -> Name {
        Name::new(self.unquoted())
    }

    pub(super) fn is_function_value(self) -> bool {
        matches!(self.kind(), Syntax::Arrow | Syntax::FunctionValue)
    }

    /// What parentheses, a cast or `!` hold.
    pub(super) fn wrapped(self) -> Option<Node<'t>> {
        use Syntax::*;
        match self.kind() {
            Parenthesized | NonNull | As | Satisfies => self.first(),
            Assertion => self.children().last(),
            _ => None,
        }
    }

    /// The expression without its parentheses, casts and `!`.
    pub(super) fn bare(self) -> Node<'t> {
        std::iter::successors(Some(self), |node| node.wrapped()).last().unwrap_or(self)
    }

    /// The type that a cast or `satisfies` names. `as const` names none.
    pub(super) fn cast_type(self) -> Option<Node<'t>> {
        match self.kind() {
            Syntax::As | Syntax::Satisfies => self.children().nth(1),
            Syntax::Assertion => self.first()?.first(),
            _ => None,
        }
    }

    /// The leftmost operand of a run of binary operators, and each operation from the inside out.
    pub(super) fn operations(self) -> (Option<Node<'t>>, Vec<Node<'t>>) {
        let (mut operand, mut operations) = (Some(self), Vec::new());
        while let Some(operation) = operand.filter(|node| node.kind() == Syntax::Binary) {
            operations.push(operation);
            operand = operation.field(Field::Left);
        }
        operations.reverse();
        (operand, operations)
    }

    /// The identifiers that a pattern binds, in order.
    pub(super) fn bound_names(self, names: &mut Vec<Node<'t>>) {
        match self.kind() {
            Syntax::Identifier => names.push(self),
            Syntax::ObjectPattern | Syntax::ArrayPattern | Syntax::Rest => {
                self.children().for_each(|part| part.bound_names(names));
            }
            Syntax::Pair => self.fields(Field::Value).for_each(|part| part.bound_names(names)),
            Syntax::Defaulted => self.fields(Field::Left).for_each(|part| part.bound_names(names)),
            _ => {}
        }
    }

    /// The identifiers that `var` binds anywhere in a function's body, whose scope is all of it.
    pub(super) fn var_names(self) -> Vec<Node<'t>> {
        use Syntax::*;
        let (mut names, mut pending) = (Vec::new(), self.children().collect::<Vec<_>>());
        while let Some(node) = pending.pop() {
            match node.kind() {
                Var => {
                    let patterns = node.children().filter_map(|declarator| declarator.field(Field::Name));
                    patterns.for_each(|pattern| pattern.bound_names(&mut names));
                }
                Switch => pending.extend(node.fields(Field::Body).flat_map(Node::children)),
                Block | If | Else | Case | For | ForEach | While | Do | Try | Catch | Finally | With
                | Labeled => {
                    let pattern = node.field(Field::Left).filter(|_| node.has_token("var"));
                    pattern.into_iter().for_each(|pattern| pattern.bound_names(&mut names));
                    pending.extend(node.children());
                }
                _ => {}
            }
        }
        names
    }

    /// The parameters of a function of any form.
    pub(super) fn parameters(self) -> impl Iterator<Item = Node<'t>> {
        let listed = self.fields(Field::Parameters).flat_map(Node::children);
        let all = listed.chain(self.field(Field::Parameter));
        all.filter(|node| !matches!(node.kind(), Syntax::Decorator | Syntax::Error))
    }

    /// The pattern of a parameter, and its default.
    pub(super) fn pattern_and_default(self) -> (Node<'t>, Option<Node<'t>>) {
        match self.kind() {
            Syntax::Parameter => (self.field(Field::Pattern).unwrap_or(self), self.field(Field::Value)),
            Syntax::Defaulted => (self.field(Field::Left).unwrap_or(self), self.field(Field::Right)),
            _ => (self, None),
        }
    }
}
