(package_clause name: (package_identifier) @package)
(class_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(trait_definition name: (_) @name) @trait
(enum_definition name: (_) @name) @enum
(simple_enum_case name: (_) @name) @enum_member
(full_enum_case name: (_) @name) @enum_member
(type_definition name: (_) @name) @type
(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(val_definition pattern: (identifier) @name type: (_)? @of_type) @variable
(var_definition pattern: (identifier) @name type: (_)? @of_type) @variable
(val_declaration name: (identifier) @name type: (_) @of_type) @variable
(class_parameter name: (identifier) @name type: (_) @of_type) @field

(extends_clause type: [(type_identifier) @base (generic_type type: (type_identifier) @base)])
(parameter name: (identifier) @local type: (_) @of_type)
(binding name: (identifier) @local)
(lambda_expression parameters: (identifier) @local)
(case_class_pattern pattern: (identifier) @local)
(import_declaration path: (identifier) @ignored)
(package_identifier (identifier) @ignored)

(call_expression function: [(identifier) @apply (generic_function function: (identifier) @apply)])
(call_expression function: [(field_expression value: (_) @owner field: (identifier) @call)
  (generic_function function: (field_expression value: (_) @owner field: (identifier) @call))])
(infix_expression left: (_) @owner operator: (identifier) @call)
(instance_expression (type_identifier) @call)
(field_expression value: (_) @owner field: (identifier) @read)
(type_identifier) @type_name
(identifier) @read
