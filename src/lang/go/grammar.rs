//! The nodes of Go's grammar, and the shapes that both walks over them share.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::index::language::Refusal;
use crate::syntax::{self, Grammar, NodeKind, Tree, names, recovery};

pub type Node<'t> = syntax::Node<'t, Syntax>;

static GRAMMAR: LazyLock<Grammar<Syntax>> = LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE.into()));

pub fn parse(text: &str) -> Result<Tree<'_, Syntax>, Refusal> {
    // The grammar wants a line's end after the last declaration.
    let mut shown = [text.as_bytes(), b"\n"].concat();
    let mut tree = GRAMMAR.parse(text, &shown)?;
    if !tree.errors.is_empty() && disguise_new(&mut shown) {
        tree = GRAMMAR.parse(text, &shown)?;
    }
    Ok(recovery::recover(&GRAMMAR, tree, text, &shown))
}

/// The grammar lets `new` and `make` take only a type, so where they take a value they are shown another name.
fn disguise_new(shown: &mut [u8]) -> bool {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"\b(?:new|make)\((\[[^{(\n]*\)|(?:map|struct|chan|func|interface)\b[^{(\n]*(?:\{\})?[),]|\[)?",
        )
        .expect("a valid pattern")
    });
    let of_values = CALL.captures_iter(shown).filter(|call| call.get(1).is_none());
    let starts: Vec<usize> = of_values.map(|call| call.get_match().start()).collect();
    starts.iter().for_each(|&start| shown[start] = b'_');
    !starts.is_empty()
}

names! {
    /// Nodes that are read alike share a variant.
    Syntax {
        Token,
        Error,
        Comment = "comment",

        PackageClause = "package_clause",
        Group = "import_declaration" | "import_spec_list" | "var_declaration" | "var_spec_list" | "type_declaration",
        Constants = "const_declaration",
        Import = "import_spec",
        Variable = "var_spec" | "const_spec",
        Definition = "type_spec",
        Alias = "type_alias",
        Function = "function_declaration" | "method_declaration",
        Parameters = "parameter_list",
        Parameter = "parameter_declaration" | "type_parameter_declaration",
        Variadic = "variadic_parameter_declaration",

        Struct = "struct_type",
        Fields = "field_declaration_list",
        FieldDeclaration = "field_declaration",
        Interface = "interface_type",
        Requirement = "method_elem",
        Union = "type_elem" | "type_constraint",
        Approximate = "negated_type",
        Qualified = "qualified_type",
        Generic = "generic_type",
        Pointer = "pointer_type",
        Slice = "slice_type",
        Array = "array_type" | "implicit_length_array_type",
        Map = "map_type",
        Channel = "channel_type",
        FunctionType = "function_type",

        Block = "block",
        Statements = "statement_list",
        Define = "short_var_declaration",
        Assignment = "assignment_statement",
        Step = "inc_statement" | "dec_statement",
        Send = "send_statement",
        Receive = "receive_statement",
        If = "if_statement",
        For = "for_statement",
        ForClause = "for_clause",
        Range = "range_clause",
        Switch = "expression_switch_statement",
        TypeSwitch = "type_switch_statement",
        Select = "select_statement",
        Case = "expression_case" | "type_case" | "communication_case" | "default_case",
        Labeled = "labeled_statement",
        Label = "label_name",
        Return = "return_statement",
        Break = "break_statement",
        Continue = "continue_statement",
        Goto = "goto_statement",
        Fallthrough = "fallthrough_statement",
        Defer = "defer_statement",
        Evaluation = "expression_statement" | "go_statement",
        Empty = "empty_statement",

        Identifier = "identifier" | "type_identifier" | "package_identifier" | "field_identifier",
        List = "expression_list",
        Parenthesized = "parenthesized_expression" | "parenthesized_type" | "literal_element",
        Selector = "selector_expression",
        Index = "index_expression",
        Slicing = "slice_expression",
        Assertion = "type_assertion_expression",
        Call = "call_expression",
        Spread = "variadic_argument",
        Conversion = "type_conversion_expression",
        Instantiation = "type_instantiation_expression",
        Composite = "composite_literal",
        Elements = "literal_value",
        Keyed = "keyed_element",
        Closure = "func_literal",
        Unary = "unary_expression",
        Binary = "binary_expression",
        Number = "int_literal" | "float_literal" | "imaginary_literal" | "rune_literal" | "iota",
        String = "interpreted_string_literal" | "raw_string_literal",
        Truth = "true" | "false",
        Nil = "nil",
    }
}

names! {
    Field {
        Alias = "alias",
        Alternative = "alternative",
        Arguments = "arguments",
        Body = "body" | "consequence",
        Communication = "communication",
        Condition = "condition",
        Element = "element",
        Index = "index",
        Initializer = "initializer",
        Key = "key",
        Left = "left",
        Length = "length",
        Name = "name" | "field" | "label",
        Operand = "operand" | "function" | "package",
        Parameters = "parameters",
        Path = "path",
        Receiver = "receiver",
        Result = "result",
        Right = "right",
        Type = "type",
        TypeArguments = "type_arguments",
        TypeParameters = "type_parameters",
        Update = "update",
        Value = "value",
    }
}

impl NodeKind for Syntax {
    type Field = Field;

    const TOKEN: Syntax = Syntax::Token;
    const ERROR: Syntax = Syntax::Error;
    const COMMENT: Syntax = Syntax::Comment;
    const LABELS: &[&str] = &["case", "default"];

    fn is_leaf(self) -> bool {
        self == Syntax::String
    }

    fn extends_chain(self, field: Field, parent: Syntax) -> bool {
        match field {
            Field::Operand => self.is_postfix() && parent.is_postfix(),
            Field::Left => self == Syntax::Binary && parent == Syntax::Binary,
            Field::Alternative => self == Syntax::If,
            _ => false,
        }
    }
}

impl Syntax {
    pub fn is_postfix(self) -> bool {
        matches!(self, Syntax::Selector | Syntax::Index | Syntax::Slicing | Syntax::Assertion | Syntax::Call)
    }
}

/// What a chain of selectors, indices and calls starts from, and its links from the first on.
pub fn links(node: Node<'_>) -> (Node<'_>, Vec<Node<'_>>) {
    node.chain(|link| link.field(Field::Operand).filter(|_| link.kind().is_postfix()))
}

/// The first operand of `a + b + c`, and the operations from the first on.
pub fn operations(node: Node<'_>) -> (Node<'_>, Vec<Node<'_>>) {
    node.chain(|link| link.field(Field::Left).filter(|_| link.kind() == Syntax::Binary))
}

/// An expression without its parentheses and the stars before it.
pub fn bare(mut node: Node<'_>) -> Node<'_> {
    let is_wrapper = |it: Node| {
        matches!(it.kind(), Syntax::Parenthesized | Syntax::Pointer)
            || it.kind() == Syntax::Unary && it.token() == "*"
    };
    while let Some(inner) = node.first().filter(|_| is_wrapper(node)) {
        node = inner;
    }
    node
}

/// The expressions that fill a field, be they a list or not.
pub fn listed<'t>(node: Node<'t>, field: Field) -> Vec<Node<'t>> {
    match node.field(field) {
        Some(list) if list.kind() == Syntax::List => list.children().collect(),
        other => other.into_iter().collect(),
    }
}

/// The statements of a block or of a case, with whatever in it could not be parsed.
pub fn statements<'t>(holder: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    holder
        .children()
        .filter(|it| matches!(it.kind(), Syntax::Statements | Syntax::Error))
        .flat_map(Node::children)
}
