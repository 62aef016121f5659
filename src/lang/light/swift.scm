(class_declaration declaration_kind: "extension" name: (user_type (type_identifier) @name .)) @extension
(class_declaration declaration_kind: "struct" name: (type_identifier) @name) @struct
(class_declaration declaration_kind: "enum" name: (type_identifier) @name) @enum
(class_declaration name: (type_identifier) @name) @class
(protocol_declaration name: (type_identifier) @name) @interface
(enum_entry name: (simple_identifier) @name) @enum_member
(typealias_declaration name: (type_identifier) @name) @type
(init_declaration "init" @name) @constructor
(function_declaration name: (simple_identifier) @name) @function
(protocol_function_declaration name: (simple_identifier) @name) @function
(property_declaration name: (pattern (simple_identifier) @name) (type_annotation (_) @of_type)?) @variable
(protocol_property_declaration name: (pattern (simple_identifier) @name)) @variable

(inheritance_specifier (user_type (type_identifier) @base .))
(parameter external_name: (simple_identifier) @ignored)
(parameter (simple_identifier) @local . ":" . (_) @of_type)
(lambda_parameter (simple_identifier) @local)
(pattern (simple_identifier) @local)
(value_argument_label (simple_identifier) @ignored)
(import_declaration (identifier (simple_identifier) @ignored))

(call_expression . (simple_identifier) @apply)
(call_expression . (navigation_expression . (_) @owner suffix: (navigation_suffix (simple_identifier) @call)))
(call_expression . (prefix_expression operation: "." @owner target: (simple_identifier) @call))
(navigation_expression . (_) @owner suffix: (navigation_suffix (simple_identifier) @read))
(type_identifier) @type_name
(simple_identifier) @read
