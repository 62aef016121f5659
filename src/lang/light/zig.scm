(variable_declaration . (identifier) @name (struct_declaration)) @struct
(variable_declaration . (identifier) @name (enum_declaration)) @enum
(variable_declaration . (identifier) @name (union_declaration)) @union
(source_file (variable_declaration ["const" "var"] . (identifier) @name !type
  [(integer) (float) (string) (call_expression) (struct_initializer)]) @variable)
(source_file (variable_declaration ["const" "var"] . (identifier) @name type: (_) @of_type) @variable)
(function_declaration name: (identifier) @name) @function
(test_declaration (string (string_content) @name)) @test
(enum_declaration (container_field name: (identifier) @name) @enum_member)
(container_field name: (identifier) @name type: (_) @of_type) @field

(block (variable_declaration ["const" "var"] . (identifier) @local type: (_)? @of_type))
(parameter name: (identifier) @local type: (_) @of_type)
(payload (identifier) @local)

(call_expression function: (identifier) @apply)
(call_expression function: (field_expression object: (_) @owner member: (identifier) @call))
(field_expression object: (_) @owner member: (identifier) @read)
(identifier) @read
