//! The nodes of Java's grammar.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::index::language::Refusal;
use crate::syntax::{self, Grammar, NodeKind, Tree, names, recovery};

pub type Node<'t> = syntax::Node<'t, Syntax>;

static GRAMMAR: LazyLock<Grammar<Syntax>> = LazyLock::new(|| Grammar::new(tree_sitter_java::LANGUAGE.into()));

pub fn parse(text: &str) -> Result<Tree<'_, Syntax>, Refusal> {
    let (mut shown, mut tree) = (text.as_bytes().to_vec(), GRAMMAR.parse(text, text.as_bytes())?);
    if !tree.errors.is_empty() && disguise(&mut shown) {
        tree = GRAMMAR.parse(text, &shown)?;
    }
    Ok(recovery::recover(&GRAMMAR, tree, text, &shown))
}

/// Blanks what the grammar does not know: an annotation before `...`, the import of a module, `final` in a case,
/// and the qualifier of a record in a pattern, whose dots become part of one name.
fn disguise(shown: &mut [u8]) -> bool {
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"((?:@[\w.]+ *)+)\.\.\.|(import module [\w.]+;)|\bcase (final) |(?:\bcase|\binstanceof) +(\w+(?:\.\w+)+) *\(",
        )
        .expect("a valid pattern")
    });
    let found =
        UNKNOWN.captures_iter(shown).filter_map(|it| (1..=4).find_map(|at| Some((at, it.get(at)?.range()))));
    let found: Vec<_> = found.collect();
    for (group, range) in found.iter().cloned() {
        for byte in &mut shown[range] {
            *byte = match (group, *byte) {
                (4, b'.') => b'_',
                (4, kept) => kept,
                _ => b' ',
            };
        }
    }
    !found.is_empty()
}

names! {
    /// Nodes that are read alike share a variant.
    Syntax {
        Token,
        Error,
        Comment = "line_comment" | "block_comment",

        Package = "package_declaration",
        Import = "import_declaration",
        Module = "module_declaration",
        Class = "class_declaration",
        Interface = "interface_declaration",
        Enum = "enum_declaration",
        Record = "record_declaration",
        AnnotationType = "annotation_type_declaration",
        Members = "class_body" | "interface_body" | "enum_body" | "enum_body_declarations" | "annotation_type_body",
        Constant = "enum_constant",
        Fields = "field_declaration" | "constant_declaration",
        Method = "method_declaration" | "annotation_type_element_declaration",
        Constructor = "constructor_declaration",
        CompactConstructor = "compact_constructor_declaration",
        Modifiers = "modifiers",
        Annotation = "annotation" | "marker_annotation",
        Pair = "element_value_pair",
        Superclass = "superclass",
        Interfaces = "super_interfaces" | "extends_interfaces",
        TypeList = "throws" | "permits" | "type_list",
        Bound = "type_bound",
        Parameter = "formal_parameter",
        Variadic = "spread_parameter",
        Declarator = "variable_declarator",
        Dimensions = "dimensions",
        Length = "dimensions_expr",

        TypeName = "type_identifier",
        Qualified = "scoped_type_identifier" | "scoped_identifier",
        Generic = "generic_type",
        TypeArguments = "type_arguments",
        Wildcard = "wildcard",
        Array = "array_type",
        Annotated = "annotated_type",
        Primitive = "integral_type" | "floating_point_type" | "boolean_type" | "void_type",

        Block = "block" | "constructor_body" | "static_initializer",
        Evaluation = "expression_statement",
        Variables = "local_variable_declaration",
        Delegation = "explicit_constructor_invocation",
        If = "if_statement",
        While = "while_statement",
        Do = "do_statement",
        For = "for_statement",
        Each = "enhanced_for_statement",
        Synchronized = "synchronized_statement",
        Try = "try_statement" | "try_with_resources_statement",
        Resource = "resource",
        Catch = "catch_clause",
        Caught = "catch_formal_parameter",
        Alternatives = "catch_type",
        Finally = "finally_clause",
        Switch = "switch_expression",
        Rule = "switch_rule",
        Group = "switch_block_statement_group",
        Label = "switch_label",
        Guard = "guard",
        Labeled = "labeled_statement",
        Return = "return_statement",
        Yield = "yield_statement",
        Throw = "throw_statement",
        Break = "break_statement",
        Continue = "continue_statement",
        Assert = "assert_statement",

        Pattern = "pattern",
        TypePattern = "type_pattern" | "record_pattern_component",
        RecordPattern = "record_pattern",

        Identifier = "identifier",
        This = "this",
        Super = "super",
        Null = "null_literal",
        Truth = "true" | "false",
        Integer = "decimal_integer_literal" | "hex_integer_literal" | "octal_integer_literal" | "binary_integer_literal",
        Real = "decimal_floating_point_literal" | "hex_floating_point_literal",
        Character = "character_literal",
        String = "string_literal",
        Access = "field_access",
        Invocation = "method_invocation",
        Index = "array_access",
        Reference = "method_reference",
        New = "object_creation_expression",
        NewArray = "array_creation_expression",
        Items = "array_initializer" | "element_value_array_initializer",
        ClassLiteral = "class_literal",
        Parenthesized = "parenthesized_expression",
        Assignment = "assignment_expression",
        Binary = "binary_expression",
        Unary = "unary_expression",
        Step = "update_expression",
        Ternary = "ternary_expression",
        Cast = "cast_expression",
        InstanceOf = "instanceof_expression",
        Lambda = "lambda_expression",
    }
}

names! {
    Field {
        Alternative = "alternative",
        Arguments = "arguments",
        Body = "body",
        Condition = "condition",
        Consequence = "consequence",
        Constructor = "constructor",
        Index = "index",
        Init = "init",
        Left = "left",
        Name = "name" | "field" | "key",
        Object = "object" | "array",
        Operand = "operand",
        Parameters = "parameters",
        Pattern = "pattern",
        Resources = "resources",
        Right = "right",
        Type = "type" | "element",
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
        matches!(self, Syntax::String | Syntax::Primitive)
    }

    fn extends_chain(self, field: Field, parent: Syntax) -> bool {
        let is_postfix = |kind| matches!(kind, Syntax::Access | Syntax::Invocation | Syntax::Index);
        match field {
            Field::Object => is_postfix(self) && is_postfix(parent),
            Field::Left => self == Syntax::Binary && parent == Syntax::Binary,
            Field::Alternative => self == Syntax::If && parent == Syntax::If,
            _ => false,
        }
    }
}

impl Syntax {
    pub fn is_type(self) -> bool {
        use Syntax::*;
        matches!(
            self,
            TypeName | Qualified | Generic | Wildcard | Array | Annotated | Primitive | Alternatives
        )
    }

    pub fn declares_type(self) -> bool {
        use Syntax::*;
        matches!(self, Class | Interface | Enum | Record | AnnotationType)
    }
}

/// The annotations among a declaration's modifiers.
pub fn annotations<'t>(holder: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let written =
        holder.child(Syntax::Modifiers).into_iter().flat_map(Node::children).chain(holder.children());
    written.filter(|it| it.kind() == Syntax::Annotation)
}

/// The last name of an annotation.
pub fn annotation_name<'t>(annotation: Node<'t>) -> &'t str {
    annotation.field(Field::Name).and_then(|it| it.text().rsplit('.').next()).unwrap_or_default()
}
