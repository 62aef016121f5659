//! The nodes and fields of the C and C++ grammars that extraction tells apart.

use std::sync::LazyLock;

use crate::syntax::{self, Grammar, NodeKind, names};

pub type Node<'t> = syntax::Node<'t, Syntax>;

pub static C: LazyLock<Grammar<Syntax>> = LazyLock::new(|| Grammar::new(tree_sitter_c::LANGUAGE.into()));
pub static CPP: LazyLock<Grammar<Syntax>> = LazyLock::new(|| Grammar::new(tree_sitter_cpp::LANGUAGE.into()));

names! {
    /// Nodes that are read alike share a variant.
    Syntax {
        Token,
        Error,
        Comment = "comment",
        Ignored = "attribute_specifier" | "attribute_declaration" | "ms_declspec_modifier" | "ms_call_modifier"
            | "ms_based_modifier" | "ms_pointer_modifier" | "alignas_qualifier" | "access_specifier"
            | "preproc_call" | "preproc_def" | "preproc_function_def" | "preproc_include",

        Identifier = "identifier" | "field_identifier" | "namespace_identifier",
        TypeIdentifier = "type_identifier",
        Qualified = "qualified_identifier",
        NestedNamespace = "nested_namespace_specifier",
        TemplateType = "template_type",
        TemplateFunction = "template_function" | "template_method",
        Dependent = "dependent_name" | "dependent_type",
        OperatorName = "operator_name",
        OperatorCast = "operator_cast",
        DestructorName = "destructor_name",

        Primitive = "primitive_type",
        Sized = "sized_type_specifier",
        Auto = "placeholder_type_specifier" | "auto",
        Decltype = "decltype",
        MacroType = "macro_type_specifier",
        TypeDescriptor = "type_descriptor",
        Class = "class_specifier",
        Struct = "struct_specifier",
        Union = "union_specifier",
        Enum = "enum_specifier",
        Enumerator = "enumerator",
        Bases = "base_class_clause",
        Members = "field_declaration_list",
        Specifier = "storage_class_specifier" | "type_qualifier" | "explicit_function_specifier"
            | "virtual_specifier" | "ref_qualifier",

        PointerDeclarator = "pointer_declarator" | "abstract_pointer_declarator" | "pointer_type_declarator",
        ReferenceDeclarator = "reference_declarator" | "abstract_reference_declarator",
        ArrayDeclarator = "array_declarator" | "abstract_array_declarator",
        FunctionDeclarator = "function_declarator" | "abstract_function_declarator",
        ParenthesizedDeclarator = "parenthesized_declarator" | "abstract_parenthesized_declarator",
        WrappedDeclarator = "attributed_declarator" | "variadic_declarator",
        InitDeclarator = "init_declarator",
        Bindings = "structured_binding_declarator",
        TrailingReturn = "trailing_return_type",
        Parameter = "parameter_declaration" | "optional_parameter_declaration",
        ParameterPack = "variadic_parameter_declaration",
        Ellipsis = "variadic_parameter",
        TypeParameter = "type_parameter_declaration" | "optional_type_parameter_declaration"
            | "variadic_type_parameter_declaration",
        TemplateParameter = "template_template_parameter_declaration",
        MemberInitializers = "field_initializer_list",
        Bitfield = "bitfield_clause",
        Requires = "requires_clause",

        Declaration = "declaration" | "field_declaration",
        FunctionDefinition = "function_definition",
        Typedef = "type_definition",
        Alias = "alias_declaration",
        Concept = "concept_definition",
        Template = "template_declaration",
        Instantiation = "template_instantiation",
        Friend = "friend_declaration",
        Namespace = "namespace_definition",
        NamespaceAlias = "namespace_alias_definition",
        Using = "using_declaration",
        Linkage = "linkage_specification",

        Block = "compound_statement",
        ExpressionStatement = "expression_statement",
        If = "if_statement",
        Else = "else_clause",
        Control = "switch_statement" | "while_statement" | "for_statement" | "throw_statement"
            | "try_statement" | "co_return_statement",
        Do = "do_statement",
        RangeFor = "for_range_loop",
        Return = "return_statement",
        Catch = "catch_clause",
        Case = "case_statement",
        Labeled = "labeled_statement",
        Jump = "break_statement" | "continue_statement" | "goto_statement" | "co_yield_statement",
        ConditionClause = "condition_clause",
        Wrapper = "init_statement" | "attributed_statement" | "subscript_argument_list",
Delete = "delete_expression",

        Number = "number_literal",
        Character = "char_literal",
        String = "string_literal" | "raw_string_literal",
        Strings = "concatenated_string",

        Boolean = "true" | "false",
        Null = "null",
        This = "this",
        Call = "call_expression",
        Arguments = "argument_list",
        Member = "field_expression",
        Subscript = "subscript_expression",
        Unary = "unary_expression" | "pointer_expression" | "update_expression" | "co_await_expression",
        Binary = "binary_expression",
        Assignment = "assignment_expression",
        Comma = "comma_expression",
        Conditional = "conditional_expression",
        Parenthesized = "parenthesized_expression" | "extension_expression",
        Cast = "cast_expression",
        Sizeof = "sizeof_expression" | "alignof_expression",
        Offsetof = "offsetof_expression",
        New = "new_expression",
        CompoundLiteral = "compound_literal_expression",
        InitializerList = "initializer_list",
        InitializerPair = "initializer_pair",
        FieldDesignator = "field_designator",
        Lambda = "lambda_expression",
        InitCapture = "lambda_capture_initializer",
        RequiresExpression = "requires_expression",
        PackExpansion = "parameter_pack_expansion",
    }
}

names! {
    Field {
        Alternative = "alternative",
        Argument = "argument",
        Arguments = "arguments",
        Base = "base",
        Body = "body",
        Captures = "captures",
        Condition = "condition",
        Consequence = "consequence",
        Declarator = "declarator",
        Default = "default_value" | "default_type",
        Designator = "designator",
        Function = "function",
        Index = "index" | "size",
        Indices = "indices",
        Initializer = "initializer",
        Left = "left",
        Member = "field" | "member",
        Name = "name",
        Parameters = "parameters",
        Right = "right",
        Scope = "scope",
        TemplateParameters = "template_parameters",
        Type = "type",
        Value = "value",
    }
}

impl NodeKind for Syntax {
    type Field = Field;

    const TOKEN: Syntax = Syntax::Token;
    const ERROR: Syntax = Syntax::Error;
    const COMMENT: Syntax = Syntax::Comment;
    const LABELS: &[&str] = &["case", "default"];
    const FLAT_BLOCKS: &[&str] = &["namespace", "extern"];
    const BEFORE_VALUES: &[&str] = &["return"];

    fn is_leaf(self) -> bool {
        use Syntax::*;
        matches!(self, Identifier | TypeIdentifier | Primitive | Number | Character | String)
            || matches!(self, Ignored | Specifier | OperatorName | Null | Auto)
    }

    fn extends_chain(self, field: Field, parent: Syntax) -> bool {
        use Syntax::*;
        matches!(
            (parent, field, self),
            (Binary, Field::Left, Binary)
                | (Comma, Field::Right, Comma)
                | (If, Field::Alternative, Else)
                | (Else, _, If)
        )
    }
}

impl Syntax {
    pub fn is_identifier(self) -> bool {
        matches!(self, Syntax::Identifier | Syntax::TypeIdentifier)
    }

    /// A name, perhaps with a qualifier or template arguments.
    pub fn is_path(self) -> bool {
        self.is_identifier()
            || matches!(self, Syntax::Qualified | Syntax::TemplateType | Syntax::TemplateFunction)
    }

    /// A type that opens with `class`, `struct`, `union` or `enum`.
    pub fn is_tagged(self) -> bool {
        matches!(self, Syntax::Class | Syntax::Struct | Syntax::Union | Syntax::Enum)
    }
}
