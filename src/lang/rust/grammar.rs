//! The nodes and fields of the Rust grammar that cgd tells apart.

use std::sync::LazyLock;

use super::respelling::respelled;
use super::tokens::Tokens;
use crate::index::language::Refusal;
use crate::syntax::{self, Grammar, NodeKind, names, recovery};

pub type Node<'t> = syntax::Node<'t, Syntax>;
pub type Tree<'t> = syntax::Tree<'t, Syntax>;

pub static GRAMMAR: LazyLock<Grammar<Syntax>> =
    LazyLock::new(|| Grammar::new(tree_sitter_rust::LANGUAGE.into()));

/// Parses a file. The arguments of its macros are left for `macros` to parse.
pub fn parse(text: &str) -> Result<Tree<'_>, Refusal> {
    let mut shown = Vec::from(text);
    Tokens::new(text).blank_macro_arguments(&mut shown);
    let tree = parse_respelling(text, &mut shown)?;
    Ok(recovery::recover(&GRAMMAR, tree, text, &shown))
}

/// Parses a text that nobody is editing, so that an error means that it is no code.
pub fn parse_whole(text: &str) -> Option<Tree<'_>> {
    let mut shown = Vec::from(text);
    Tokens::new(text).blank_macro_arguments(&mut shown);
    parse_respelling(text, &mut shown).ok().filter(|tree| tree.errors.is_empty())
}

/// Parses `shown` for `text`, and changes it if it holds syntax that the grammar lacks.
pub fn parse_respelling<'t>(text: &'t str, shown: &mut Vec<u8>) -> Result<Tree<'t>, Refusal> {
    let tree = GRAMMAR.parse(text, shown)?;
    let Some(better) = respelled(shown, &tree.errors) else { return Ok(tree) };
    *shown = better;
    GRAMMAR.parse(text, shown)
}

names! {
    /// Nodes that are read alike share a variant.
    Syntax {
        Token,
        Error,
        Comment = "line_comment" | "block_comment" | "shebang",
        Ignored = "inner_attribute_item" | "lifetime" | "lifetime_parameter" | "for_lifetimes" | "use_bounds"
            | "removed_trait_bound" | "empty_statement" | "extern_modifier" | "remaining_field_pattern",
        Attribute = "attribute_item",
        Visibility = "visibility_modifier",
        Modifiers = "function_modifiers",
        Mutable = "mutable_specifier",
        Label = "label",
        Tokens = "token_tree",

        Identifier = "identifier" | "type_identifier" | "field_identifier" | "shorthand_field_identifier"
            | "self" | "super" | "crate" | "metavariable",
        Scoped = "scoped_identifier" | "scoped_type_identifier",
        Generic = "generic_type" | "generic_type_with_turbofish" | "generic_function" | "generic_pattern",

        Primitive = "primitive_type",
        Never = "never_type",
        WrappedType = "reference_type" | "pointer_type" | "abstract_type" | "dynamic_type"
            | "higher_ranked_trait_bound",
        Bracketed = "bracketed_type",
        Qualified = "qualified_type",
        Bounds = "bounded_type" | "trait_bounds",
        ArrayType = "array_type",
        TupleType = "tuple_type" | "unit_type",
        FunctionType = "function_type",
        TypeBinding = "type_binding",
        TypeParameter = "type_parameter" | "const_parameter",
        Where = "where_clause",

        Function = "function_item" | "function_signature_item",
        Parameter = "parameter",
        SelfParameter = "self_parameter",
        Variadic = "variadic_parameter",
        Struct = "struct_item",
        Union = "union_item",
        Enum = "enum_item",
        Variant = "enum_variant",
        FieldDeclaration = "field_declaration",
        TupleFields = "ordered_field_declaration_list",
        Trait = "trait_item",
        Impl = "impl_item",
        Alias = "type_item" | "associated_type",
        Constant = "const_item" | "static_item",
        Module = "mod_item",
        Foreign = "foreign_mod_item",
        ExternCrate = "extern_crate_declaration",
        Use = "use_declaration",
        UseAs = "use_as_clause",
        UseList = "use_list",
        ScopedUseList = "scoped_use_list",
        UseGlob = "use_wildcard",
        MacroRules = "macro_definition",
        Macro = "macro_invocation",

        Block = "block",
        WrappedBlock = "unsafe_block" | "const_block",
        DeferredBlock = "async_block" | "gen_block" | "try_block",
        Statement = "expression_statement",
        Let = "let_declaration",
        LetCondition = "let_condition",
        LetChain = "let_chain",
        If = "if_expression",
        Else = "else_clause",
        Match = "match_expression",
        Arm = "match_arm",
        While = "while_expression",
        Loop = "loop_expression",
        For = "for_expression",
        Return = "return_expression",
        Break = "break_expression",
        Yield = "yield_expression",
        Continue = "continue_expression",

        Integer = "integer_literal",
        Float = "float_literal",
        Character = "char_literal",
        Boolean = "boolean_literal",
        String = "string_literal" | "raw_string_literal",
        Call = "call_expression",
        Member = "field_expression",
        Index = "index_expression",
        Try = "try_expression",
        Await = "await_expression",
        Unary = "unary_expression",
        Reference = "reference_expression",
        Binary = "binary_expression",
        Assignment = "assignment_expression",
        Update = "compound_assignment_expr",
        Cast = "type_cast_expression",
        Range = "range_expression",
        Parenthesized = "parenthesized_expression",
        Tuple = "tuple_expression" | "unit_expression",
        Array = "array_expression",
        Closure = "closure_expression",
        Construction = "struct_expression",
        FieldValues = "field_initializer_list" | "base_field_initializer",
        FieldValue = "field_initializer",
        Shorthand = "shorthand_field_initializer",

        TuplePattern = "tuple_pattern",
        VariantPattern = "tuple_struct_pattern",
        StructPattern = "struct_pattern",
        FieldPattern = "field_pattern",
        SlicePattern = "slice_pattern",
        OrPattern = "or_pattern",
        RangePattern = "range_pattern",
        WrappedPattern = "ref_pattern" | "mut_pattern" | "reference_pattern" | "captured_pattern",
    }
}

names! {
    Field {
        Alias = "alias",
        Alternative = "alternative",
        Argument = "argument",
        Arguments = "arguments",
        Body = "body",
        Bounds = "bounds",
        Condition = "condition",
        Consequence = "consequence",
        Default = "default_type",
        Element = "element",
        Function = "function",
        Left = "left",
        Length = "length",
        List = "list",
        Name = "name" | "field" | "macro",
        Parameters = "parameters",
        Path = "path",
        Pattern = "pattern",
        Result = "return_type",
        Right = "right",
        Trait = "trait",
        Type = "type",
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
    const FLAT_BLOCKS: &[&str] = &["extern"];
    const BEFORE_VALUES: &[&str] = &["return"];

    fn is_leaf(self) -> bool {
        use Syntax::*;
        matches!(self, Ignored | Attribute | Visibility | Label | Tokens | MacroRules | Identifier)
            || matches!(self, Primitive | Boolean | String)
    }

    fn extends_chain(self, field: Field, parent: Syntax) -> bool {
        use Syntax::*;
        matches!(
            (parent, field, self),
            (Binary, Field::Left, Binary)
                | (Call, Field::Function, Member)
                | (Member, Field::Value, Call | Member | Try | Await)
                | (Try | Await, _, Call | Member | Try | Await)
                | (If, Field::Alternative, Else)
                | (Else, _, If)
                | (OrPattern, _, OrPattern)
        )
    }
}

impl Syntax {
    pub fn is_item(self) -> bool {
        use Syntax::*;
        matches!(self, Function | Struct | Union | Enum | Trait | Impl | Alias | Constant | Module | Foreign)
            || matches!(self, ExternCrate | Use | MacroRules)
    }

    pub fn is_path(self) -> bool {
        matches!(self, Syntax::Identifier | Syntax::Scoped | Syntax::Generic)
    }
}

impl<'t> Node<'t> {
    /// The children that are code: no attribute, label, lifetime or `mut`.
    pub fn operands(self) -> impl Iterator<Item = Node<'t>> {
        use Syntax::*;
        self.children().filter(|child| !matches!(child.kind(), Ignored | Attribute | Label | Mutable))
    }

    /// What an identifier spells: `r#type` is `type`.
    pub fn identifier(self) -> &'t str {
        self.text().trim_start_matches("r#")
    }

    /// The operands of the list that fills a field.
    pub fn listed(self, field: Field) -> impl Iterator<Item = Node<'t>> {
        self.field(field).into_iter().flat_map(Node::operands)
    }

    /// A path or a callee, less its type arguments.
    pub fn without_arguments(self) -> Node<'t> {
        if self.kind() == Syntax::Generic { self.first().unwrap_or(self) } else { self }
    }

    /// The last identifier of a path or of a field access.
    pub fn last_name(self) -> Option<Node<'t>> {
        let plain = self.without_arguments();
        match plain.kind() {
            Syntax::Identifier => Some(plain),
            Syntax::Scoped | Syntax::Member => plain.field(Field::Name),
            _ => None,
        }
    }

    /// What a link of a chain is applied to: the `a` of `a.b()`, `a.b`, `a?`, `a.await` or `a + b`.
    pub fn chained(self) -> Option<Node<'t>> {
        match self.kind() {
            Syntax::Binary => self.field(Field::Left),
            Syntax::Member => self.field(Field::Value),
            Syntax::Try | Syntax::Await => self.first(),
            Syntax::Call => {
                let callee = self.field(Field::Function)?.without_arguments();
                callee.field(Field::Value).filter(|_| callee.kind() == Syntax::Member)
            }
            _ => None,
        }
    }

    /// The alternatives of an or-pattern, in order.
    pub fn alternatives(self) -> Vec<Node<'t>> {
        let (mut pending, mut found) = (vec![self], Vec::new());
        while let Some(pattern) = pending.pop() {
            match pattern.kind() {
                Syntax::OrPattern => pending.extend(pattern.children()),
                _ => found.push(pattern),
            }
        }
        found.reverse();
        found
    }

    /// Whether an identifier in a pattern makes a variable. One in upper case is a constant or a variant.
    pub fn is_binding(self) -> bool {
        !self.text().starts_with(|first: char| first.is_uppercase() || first == '$')
    }
}
