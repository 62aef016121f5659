//! The nodes and fields of the Python grammar that cgd tells apart, and the parse itself.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::index::language::Refusal;
use crate::syntax::{self, Grammar, NodeKind, Tree, names, recovery};

pub type Node<'t> = syntax::Node<'t, Syntax>;

/// The grammar keeps its open indents and quotes in a buffer of fixed size, and aborts the process
/// when they outgrow it, which takes at least 384 indents. Python itself stops at 100.
const MAX_INDENTS: usize = 350;

static GRAMMAR: LazyLock<Grammar<Syntax>> =
    LazyLock::new(|| Grammar::new(tree_sitter_python::LANGUAGE.into()));

pub fn parse(text: &str) -> Result<Tree<'_, Syntax>, Refusal> {
    if indent_widths(text) > MAX_INDENTS {
        return Err(Refusal::TooDeep(MAX_INDENTS));
    }
    let tree = GRAMMAR.parse(text, text.as_bytes())?;
    match (!tree.errors.is_empty()).then(|| without_type_defaults(text)).flatten() {
        Some(shown) => recovery::parse(&GRAMMAR, text, &shown),
        None => Ok(recovery::recover(&GRAMMAR, tree, text, text.as_bytes())),
    }
}

/// The grammar does not know the default in `class Box[T = int]`, so it is shown `class Box[T , int]`.
fn without_type_defaults(text: &str) -> Option<Vec<u8>> {
    static HEAD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[ \t]*(?:async +)?(?:class|def|type) +\w+ *\[").expect("a valid pattern")
    });
    let (mut shown, mut heads) = (text.as_bytes().to_vec(), HEAD.find_iter(text).peekable());
    while let Some(head) = heads.next() {
        let (mut depth, mut follows_equals) = (1, false);
        for byte in &mut shown[head.end()..heads.peek().map_or(text.len(), |next| next.start())] {
            match *byte {
                b'[' | b'(' | b'{' => depth += 1,
                b']' | b')' | b'}' if depth == 1 => break,
                b']' | b')' | b'}' => depth -= 1,
                b'=' if depth == 1 => {
                    (*byte, follows_equals) = (b',', true);
                    continue;
                }
                b'*' if follows_equals => *byte = b' ',
                _ => {}
            }
            follows_equals &= *byte == b' ';
        }
    }
    (shown != text.as_bytes()).then_some(shown)
}

/// Parses the text of a quoted annotation, which may span lines as if it stood in brackets.
pub fn parse_annotation(text: &str) -> Result<Tree<'_, Syntax>, Refusal> {
    GRAMMAR.parse(text, text.replace(['\n', '\r', '\x0c'], " ").as_bytes())
}

/// How many widths of indentation occur, as the grammar measures them. No more can be open at once,
/// whichever lines turn out to lie in strings or brackets.
fn indent_widths(text: &str) -> usize {
    let mut widths = FxHashSet::default();
    let (mut rest, mut width) = (text.as_bytes(), 0_usize);
    loop {
        (rest, width) = match rest {
            [] => return widths.len(),
            [b' ', rest @ ..] => (rest, width + 1),
            [b'\t', rest @ ..] => (rest, width + 8),
            [b'\n' | b'\r' | b'\x0c', rest @ ..] => (rest, 0),
            [b'\\', b'\n', rest @ ..] | [b'\\', b'\r', b'\n', rest @ ..] => (rest, width),
            _ => {
                widths.insert(width);
                (&rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..], 0)
            }
        };
    }
}

names! {
    /// Nodes that are read alike share a variant.
    Syntax {
        Token,
        Error,
        Comment = "comment" | "line_continuation",

        Block = "block",
        ExpressionStatement = "expression_statement",
        Import = "import_statement",
        ImportFrom = "import_from_statement",
        FutureImport = "future_import_statement",
        AliasedImport = "aliased_import",
        Wildcard = "wildcard_import",
        Dotted = "dotted_name",
        Global = "global_statement",
        Nonlocal = "nonlocal_statement",
        Assert = "assert_statement",
        Delete = "delete_statement",
        Return = "return_statement",
        Raise = "raise_statement",
        Break = "break_statement",
        Continue = "continue_statement",
        If = "if_statement",
        Elif = "elif_clause",
        Else = "else_clause",
        For = "for_statement",
        While = "while_statement",
        Try = "try_statement",
        Except = "except_clause",
        Finally = "finally_clause",
        With = "with_statement",
        WithClause = "with_clause",
        Match = "match_statement",
        Case = "case_clause",

        Function = "function_definition",
        Class = "class_definition",
        Decorated = "decorated_definition",
        Decorator = "decorator",
        TypeAlias = "type_alias_statement",
        Parameter = "typed_parameter" | "default_parameter" | "typed_default_parameter",
        Separator = "keyword_separator" | "positional_separator",

        Assignment = "assignment",
        Augmented = "augmented_assignment",
        Walrus = "named_expression",
        As = "as_pattern",
        Identifier = "identifier",
        Attribute = "attribute",
        Subscript = "subscript",
        Slice = "slice",
        Call = "call",
        Arguments = "argument_list",
        Keyword = "keyword_argument",
        Splat = "list_splat" | "list_splat_pattern" | "splat_type",
        DoubleSplat = "dictionary_splat" | "dictionary_splat_pattern",
        Parenthesized = "parenthesized_expression" | "parenthesized_list_splat" | "as_pattern_target" | "type"
            | "with_item",
        Binary = "binary_operator",
        Boolean = "boolean_operator",
        Comparison = "comparison_operator",
        Not = "not_operator",
        Unary = "unary_operator",
        Conditional = "conditional_expression",
        Lambda = "lambda",
        Await = "await",
        Yield = "yield",
        Tuple = "tuple" | "expression_list" | "pattern_list" | "tuple_pattern",
        List = "list" | "list_pattern",
        Set = "set",
        Dictionary = "dictionary",
        Pair = "pair",
        ListComprehension = "list_comprehension",
        SetComprehension = "set_comprehension",
        DictionaryComprehension = "dictionary_comprehension",
        Generator = "generator_expression",
        ForClause = "for_in_clause",
        IfClause = "if_clause",
        String = "string",
        Strings = "concatenated_string",
        StringContent = "string_content",
        Integer = "integer",
        Float = "float",
        True = "true",
        False = "false",
        None = "none",
        Ellipsis = "ellipsis",

        GenericType = "generic_type",
        TypeArguments = "type_parameter",
        UnionType = "union_type",
        MemberType = "member_type",
        BoundedType = "constrained_type",

        Pattern = "case_pattern",
        ClassPattern = "class_pattern",
        KeywordPattern = "keyword_pattern",
        UnionPattern = "union_pattern",
        SplatPattern = "splat_pattern",
        DictionaryPattern = "dict_pattern",
    }
}

names! {
    Field {
        Alias = "alias",
        Alternative = "alternative",
        Arguments = "arguments" | "superclasses",
        Attribute = "attribute",
        Body = "body" | "consequence",
        Condition = "condition",
        Definition = "definition",
        Guard = "guard",
        Key = "key",
        Left = "left",
        Module = "module_name",
        Name = "name",
        Parameters = "parameters",
        Right = "right",
        Subject = "subject",
        Subscript = "subscript",
        Type = "type" | "return_type",
        TypeParameters = "type_parameters",
        Value = "value" | "object" | "function",
    }
}

impl NodeKind for Syntax {
    type Field = Field;

    const TOKEN: Syntax = Syntax::Token;
    const ERROR: Syntax = Syntax::Error;
    const COMMENT: Syntax = Syntax::Comment;
    const LABELS: &[&str] = &["case"];
    const BEFORE_VALUES: &[&str] = &["return"];

    fn is_leaf(self) -> bool {
        matches!(self, Syntax::Identifier | Syntax::StringContent | Syntax::FutureImport)
    }

    fn extends_chain(self, field: Field, parent: Syntax) -> bool {
        match field {
            Field::Left => self == parent && matches!(self, Syntax::Binary | Syntax::Boolean),
            Field::Value => self.is_postfix() && parent.is_postfix(),
            _ => false,
        }
    }
}

impl Syntax {
    pub fn is_postfix(self) -> bool {
        matches!(self, Syntax::Attribute | Syntax::Subscript | Syntax::Call)
    }

    pub fn is_comprehension(self) -> bool {
        use Syntax::*;
        matches!(self, ListComprehension | SetComprehension | DictionaryComprehension | Generator)
    }
}
