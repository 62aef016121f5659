(package_header (qualified_identifier) @package)
(class_declaration "interface" name: (identifier) @name) @interface
(class_declaration name: (identifier) @name (enum_class_body)) @enum
(class_declaration name: (identifier) @name) @class
(object_declaration name: (identifier) @name) @class
(enum_entry . (identifier) @name) @enum_member
(type_alias type: (identifier) @name) @type
(function_declaration name: (identifier) @name) @function
(secondary_constructor "constructor" @name) @method
(property_declaration (variable_declaration (identifier) @name (_)? @of_type)) @variable
(class_parameter ["val" "var"] (identifier) @name . (_) @of_type) @field

(delegation_specifier [(user_type (identifier) @base) (constructor_invocation (user_type (identifier) @base))])
(class_parameter (identifier) @local . [(user_type) (nullable_type)] @of_type)
(parameter . (identifier) @local . (_) @of_type)
(variable_declaration . (identifier) @local)
(value_argument (identifier) @ignored . "=")
(import (qualified_identifier (identifier) @ignored))
(package_header (qualified_identifier (identifier) @ignored))

(call_expression . (identifier) @apply)
(call_expression . (navigation_expression . (_) @owner (identifier) @call .))
(infix_expression . (_) @owner . (identifier) @call . (_))
(navigation_expression . (_) @owner (identifier) @read .)
(user_type (identifier) @type_name)
(identifier) @read
