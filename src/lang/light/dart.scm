(class_declaration name: (identifier) @name) @class
(mixin_declaration (identifier) @name) @trait
(extension_declaration class: (type . (type_identifier) @name)) @extension
(enum_declaration name: (identifier) @name) @enum
(enum_entry name: (identifier) @name) @enum_member
(type_alias . (type_identifier) @name) @type
(function_declaration signature: (_ name: (identifier) @name)) @function
(getter_declaration signature: (_ name: (identifier) @name)) @function
(method_declaration signature: (_ (constructor_signature name: (identifier) @name . parameters: (_)))) @constructor
(declaration (constructor_signature name: (identifier) @name . parameters: (_))) @constructor
(declaration (constant_constructor_signature name: (identifier) @name . parameters: (_))) @constructor
(method_declaration signature: (_ (factory_constructor_signature name: (identifier) @name . parameters: (_)))) @method
(method_declaration signature: (_ [(function_signature name: (identifier) @name)
  (getter_signature name: (identifier) @name) (setter_signature name: (identifier) @name)])) @method
(declaration [(function_signature name: (identifier) @name) (getter_signature name: (identifier) @name)]) @method
(initialized_identifier name: (identifier) @name) @variable
(static_final_declaration name: (identifier) @name) @variable
(declaration (type) @of_type (initialized_identifier_list (initialized_identifier name: (identifier) @name) @field))

(superclass type: (type . (type_identifier) @base))
(interfaces (type . (type_identifier) @base))
(mixins (type . (type_identifier) @base))
(formal_parameter (type)? @of_type name: (identifier) @local)
(initialized_variable_declaration (type)? @of_type name: (identifier) @local)

(call_expression function: (identifier) @apply)
(call_expression function: [(member_expression object: (_) @owner property: (identifier) @call)
  (null_aware_member_expression object: (_) @owner property: (identifier) @call)])
(cascade_call_expression property: (identifier) @call arguments: (_) @owner)
(new_expression type: (type . (type_identifier) @call))
(const_object_expression type: (type . (type_identifier) @call))
(member_expression object: (_) @owner property: (identifier) @read)
(null_aware_member_expression object: (_) @owner property: (identifier) @read)
(type_identifier) @type_name
(identifier) @read
