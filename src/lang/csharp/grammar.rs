//! The nodes of C#'s grammar.

use std::sync::LazyLock;

use super::directives::prepare;
use crate::facts::Name;
use crate::index::language::Refusal;
use crate::syntax::{self, Grammar, NodeKind, Tree, names, recovery};

pub type Node<'t> = syntax::Node<'t, Syntax>;

static GRAMMAR: LazyLock<Grammar<Syntax>> =
    LazyLock::new(|| Grammar::new(tree_sitter_c_sharp::LANGUAGE.into()));

/// The condition that holds from each of some offsets on.
pub type Conditions = Vec<(usize, Name)>;

pub fn parse(text: &str) -> Result<(Tree<'_, Syntax>, Conditions), Refusal> {
    let mut prepared = prepare(text, false);
    let mut tree = GRAMMAR.parse(text, &prepared.shown)?;
    if !tree.errors.is_empty() && !prepared.conditions.is_empty() {
        let built = prepare(text, true);
        let other = GRAMMAR.parse(text, &built.shown)?;
        if other.errors.is_empty() {
            (prepared, tree) = (built, other);
        }
    }
    let mut tree = recovery::recover(&GRAMMAR, tree, text, &prepared.shown);
    tree.errors.extend(prepared.left_out);
    tree.errors.sort_by_key(|it| it.start);
    Ok((tree, prepared.conditions))
}

names! {
    /// Nodes that are read alike share a variant.
    Syntax {
        Token,
        Error,
        Comment = "comment" | "documentation_comment" | "shebang_directive" | "ignored_directive" | "preproc_region"
            | "preproc_endregion" | "preproc_pragma" | "preproc_nullable" | "preproc_line" | "preproc_define"
            | "preproc_undef" | "preproc_error" | "preproc_warning",

        Using = "using_directive",
        Namespace = "namespace_declaration" | "file_scoped_namespace_declaration",
        Class = "class_declaration",
        Struct = "struct_declaration" | "union_declaration",
        Interface = "interface_declaration",
        Record = "record_declaration",
        Enum = "enum_declaration",
        Delegate = "delegate_declaration",
        Extension = "extension_declaration",
        Receiver = "receiver_parameter",
        Members = "declaration_list" | "enum_member_declaration_list" | "extension_body",
        Constant = "enum_member_declaration",
        Fields = "field_declaration",
        Events = "event_field_declaration",
        Method = "method_declaration",
        LocalFunction = "local_function_statement",
        Constructor = "constructor_declaration",
        Destructor = "destructor_declaration",
        Operator = "operator_declaration" | "conversion_operator_declaration",
        Property = "property_declaration" | "event_declaration",
        Indexer = "indexer_declaration",
        Delegation = "constructor_initializer",
        Explicit = "explicit_interface_specifier",
        Modifier = "modifier",
        Attributes = "attribute_list" | "global_attribute",
        Attribute = "attribute",
        Bases = "base_list",
        BaseCall = "primary_constructor_base_type",
        TypeParameters = "type_parameter_list",
        Constraints = "type_parameter_constraints_clause",
        Parameters = "parameter_list" | "bracketed_parameter_list",
        Parameter = "parameter",
        Arrow = "arrow_expression_clause",

        Generic = "generic_name",
        Qualified = "qualified_name",
        AliasQualified = "alias_qualified_name",
        TypeArguments = "type_argument_list",
        Predefined = "predefined_type",
        Array = "array_type",
        Nullable = "nullable_type",
        Pointer = "pointer_type",
        RefType = "ref_type" | "scoped_type",
        TupleType = "tuple_type",

        TopLevel = "global_statement",
        Block = "block",
        Evaluation = "expression_statement" | "local_declaration_statement",
        Variables = "variable_declaration",
        Declarator = "variable_declarator",
        If = "if_statement",
        While = "while_statement",
        Do = "do_statement",
        For = "for_statement",
        Each = "foreach_statement",
        Holding = "using_statement" | "lock_statement" | "fixed_statement" | "checked_statement" | "unsafe_statement",
        Try = "try_statement",
        Catch = "catch_clause",
        Caught = "catch_declaration",
        When = "catch_filter_clause" | "when_clause",
        Finally = "finally_clause",
        Switch = "switch_statement",
        SwitchValue = "switch_expression",
        Arm = "switch_expression_arm",
        Labeled = "labeled_statement",
        Return = "return_statement",
        Yield = "yield_statement",
        Throw = "throw_statement" | "throw_expression",
        Break = "break_statement",
        Continue = "continue_statement",
        Goto = "goto_statement",

        Binding = "declaration_pattern" | "var_pattern" | "type_pattern",
        Recursive = "recursive_pattern",
        ListPattern = "list_pattern",
        Slice = "slice_pattern",
        Patterns = "and_pattern" | "or_pattern" | "negated_pattern" | "parenthesized_pattern",
        Compared = "constant_pattern" | "relational_pattern",
        Positional = "positional_pattern_clause",
        Properties = "property_pattern_clause",
        Discard = "discard",
        Designations = "parenthesized_variable_designation",

        Identifier = "identifier" | "implicit_parameter",
        This = "this",
        Base = "base",
        Null = "null_literal",
        Truth = "boolean_literal",
        Integer = "integer_literal",
        Real = "real_literal",
        Character = "character_literal",
        String = "string_literal" | "verbatim_string_literal" | "raw_string_literal",
        Interpolated = "interpolated_string_expression",
        Interpolation = "interpolation",
        Access = "member_access_expression" | "member_binding_expression",
        Invocation = "invocation_expression",
        Index = "element_access_expression",
        BoundIndex = "element_binding_expression",
        Guarded = "conditional_access_expression",
        Arguments = "argument_list" | "attribute_argument_list",
        Argument = "argument" | "attribute_argument",
        New = "object_creation_expression" | "implicit_object_creation_expression",
        NewArray = "array_creation_expression" | "stackalloc_expression",
        InferredArray = "implicit_array_creation_expression" | "implicit_stackalloc_expression",
        Anonymous = "anonymous_object_creation_expression",
        Initializer = "initializer_expression",
        Collection = "collection_expression",
        With = "with_expression",
        Tuple = "tuple_expression",
        Declared = "declaration_expression",
        Inner = "parenthesized_expression" | "checked_expression" | "unsafe_expression" | "ref_expression"
            | "collection_element" | "expression_element",
        Spread = "spread_element",
        Assignment = "assignment_expression" | "with_initializer",
        Binary = "binary_expression",
        Prefix = "prefix_unary_expression",
        Postfix = "postfix_unary_expression",
        Await = "await_expression",
        Range = "range_expression",
        Conditional = "conditional_expression",
        Cast = "cast_expression",
        As = "as_expression",
        Is = "is_expression" | "is_pattern_expression",
        Default = "default_expression",
        TypeOf = "typeof_expression" | "sizeof_expression",
        Lambda = "lambda_expression" | "anonymous_method_expression",
        Query = "query_expression",
        From = "from_clause" | "join_clause",
        Into = "join_into_clause",
        Let = "let_clause",
        Select = "select_clause",
        Group = "group_clause",
    }
}

names! {
    Field {
        Accessors = "accessors",
        Alternative = "alternative",
        Arguments = "arguments" | "subscript",
        Body = "body",
        Condition = "condition",
        Consequence = "consequence",
        Initializer = "initializer",
        Left = "left",
        Name = "name",
        Operand = "expression" | "function",
        Parameters = "parameters",
        Right = "right" | "pattern",
        Type = "type" | "returns",
        Update = "update",
        Value = "value",
    }
}

impl NodeKind for Syntax {
    type Field = Field;

    const TOKEN: Syntax = Syntax::Token;
    const ERROR: Syntax = Syntax::Error;
    const COMMENT: Syntax = Syntax::Comment;
    const VALUES: &[&str] = &["this", "base"];
    const LABELS: &[&str] = &["case", "default"];
    const SEMICOLON_AFTER_BLOCK: bool = false;

    fn is_leaf(self) -> bool {
        matches!(
            self,
            Syntax::String | Syntax::Character | Syntax::Modifier | Syntax::Identifier | Syntax::Truth
        )
    }

    fn extends_chain(self, field: Field, parent: Syntax) -> bool {
        let is_postfix = |kind| matches!(kind, Syntax::Access | Syntax::Invocation | Syntax::Index);
        match field {
            Field::Operand => is_postfix(self) && is_postfix(parent),
            Field::Left => self == Syntax::Binary && parent == Syntax::Binary,
            Field::Alternative => self == Syntax::If && parent == Syntax::If,
            _ => false,
        }
    }
}

impl Syntax {
    pub fn declares_type(self) -> bool {
        use Syntax::*;
        matches!(self, Class | Struct | Interface | Record | Enum | Delegate)
    }
}

/// Whether a declaration has a modifier.
pub fn says(node: Node, word: &str) -> bool {
    node.children_and_tokens()
        .any(|it| matches!(it.kind(), Syntax::Modifier | Syntax::Token) && it.text() == word)
}

/// What follows the `=` among a node's children.
pub fn assigned(node: Node<'_>) -> Option<Node<'_>> {
    node.children_and_tokens()
        .skip_while(|it| it.text() != "=")
        .nth(1)
        .filter(|it| it.kind() != Syntax::Token)
}

pub fn attributes<'t>(holder: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let lists = holder.children().filter(|it| it.kind() == Syntax::Attributes);
    lists.flat_map(Node::children).filter(|it| it.kind() == Syntax::Attribute)
}
