//! The nodes and fields of the TypeScript, TSX and JavaScript grammars that are told apart.

mod disguises;

use std::sync::LazyLock;

use crate::facts::LanguageId;
use crate::index::language::Refusal;
use crate::syntax::{self, Grammar, NodeKind, Tree, names, recovery};

pub type Node<'t> = syntax::Node<'t, Syntax>;

static TYPESCRIPT: LazyLock<Grammar<Syntax>> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()));
static TSX: LazyLock<Grammar<Syntax>> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX.into()));
static JAVASCRIPT: LazyLock<Grammar<Syntax>> =
    LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE.into()));

pub fn parse(language: LanguageId, text: &str) -> Result<Tree<'_, Syntax>, Refusal> {
    let grammar = match language {
        id if id == super::TSX.id || id == super::ASTRO.id => &TSX,
        id if id == super::VUE.id && text.starts_with(super::components::JSX_MARK) => &TSX,
        id if id == super::JAVASCRIPT.id => &JAVASCRIPT,
        _ => &TYPESCRIPT,
    };
    let mut shown = disguises::always(text);
    let mut tree = grammar.parse(text, &shown)?;
    if !tree.errors.is_empty() && disguises::after_errors(language, &tree, &mut shown) {
        tree = grammar.parse(text, &shown)?;
    }
    Ok(recovery::recover(grammar, tree, text, &shown))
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
    const LABELS: &[&str] = &["case", "default"];
    const FLAT_BLOCKS: &[&str] = &["namespace"];
    const BEFORE_VALUES: &[&str] = &["return"];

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
