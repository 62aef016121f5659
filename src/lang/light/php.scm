(namespace_definition name: (namespace_name) @package)
(class_declaration name: (name) @name) @class
(interface_declaration name: (name) @name) @interface
(trait_declaration name: (name) @name) @trait
(enum_declaration name: (name) @name) @enum
(enum_case name: (name) @name) @enum_member
(method_declaration name: (name) @name (#eq? @name "__construct")) @constructor
(method_declaration name: (name) @name) @method
(function_definition name: (name) @name) @function
(const_element . (name) @name) @variable
(property_declaration type: (_)? @of_type (property_element name: (variable_name (name) @name))) @field

(base_clause [(name) (qualified_name)] @base)
(class_interface_clause [(name) (qualified_name)] @base)
(use_declaration [(name) (qualified_name)] @base)
(simple_parameter type: (_)? @of_type name: (variable_name) @local)
(assignment_expression left: (variable_name) @local right: (object_creation_expression . [(name) (qualified_name)] @of_type))
(variable_name) @local

(function_call_expression function: [(name) (qualified_name)] @call)
(object_creation_expression . [(name) (qualified_name)] @call)
(member_call_expression object: (_) @owner name: (name) @call)
(nullsafe_member_call_expression object: (_) @owner name: (name) @call)
(scoped_call_expression scope: (_) @owner name: (name) @call)
(member_access_expression object: (_) @owner name: (name) @read)
(class_constant_access_expression . (_) @owner (name) @read .)
(class_constant_access_expression . [(name) (qualified_name)] @type_name)
(scoped_call_expression scope: [(name) (qualified_name)] @type_name)
(named_type [(name) (qualified_name)] @type_name)
(namespace_use_clause . (qualified_name) @type_name)
