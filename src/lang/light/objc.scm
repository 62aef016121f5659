(class_interface "@interface" . (identifier) @name) @class
(class_implementation "@implementation" . (identifier) @name) @class
(protocol_declaration "@protocol" . (identifier) @name) @interface
; A method goes by the first part of its selector.
(method_definition (method_type) . (identifier) @name) @method
(method_declaration (method_type) . (identifier) @name) @promised
(property_declaration (struct_declaration (struct_declarator [(identifier) @name (_ (identifier) @name)]))) @field
(function_definition declarator: [(function_declarator declarator: (identifier) @name)
  (pointer_declarator (function_declarator declarator: (identifier) @name))]) @function
(struct_specifier name: (type_identifier) @name body: (_)) @struct
(enum_specifier name: (type_identifier) @name body: (_)) @enum
(enumerator name: (identifier) @name) @enum_member
(type_definition declarator: (type_identifier) @name) @type
(preproc_def name: (identifier) @name) @macro
(preproc_function_def name: (identifier) @name) @macro

(class_interface superclass: (identifier) @base)
(method_parameter (method_type (type_name . (_) @of_type)) (identifier) @local)
(parameter_declaration type: (_) @of_type declarator: [(identifier) @local (pointer_declarator (identifier) @local)])
(declaration type: (_) @of_type declarator: [(identifier) @local (pointer_declarator (identifier) @local)
  (init_declarator declarator: [(identifier) @local (pointer_declarator (identifier) @local)])])

(call_expression function: (identifier) @apply)
(message_expression receiver: (_) @owner . method: (identifier) @call)
(message_expression ":" . (_) . method: (identifier) @ignored)
(method_definition (method_parameter) . (identifier) @ignored)
(field_expression argument: (_) @owner field: (field_identifier) @read)
(type_identifier) @type_name
(identifier) @read
