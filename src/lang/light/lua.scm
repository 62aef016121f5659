(function_declaration name: (identifier) @name) @function
(function_declaration name: (dot_index_expression table: (_) @owner field: (identifier) @name)) @function
(function_declaration name: (method_index_expression table: (_) @owner method: (identifier) @name)) @method
(variable_declaration
  (assignment_statement (variable_list . name: (identifier) @name) (expression_list . (function_definition)))) @function
(assignment_statement
  (variable_list . name: [(identifier) @name (dot_index_expression table: (_) @owner field: (identifier) @name)])
  (expression_list . (function_definition))) @function
(field name: (identifier) @name value: (function_definition)) @method

(parameters (identifier) @local)
(variable_declaration [(variable_list (identifier) @local) (assignment_statement (variable_list (identifier) @local))])
(for_generic_clause (variable_list (identifier) @local))
(field name: (identifier) @ignored)

(function_call name: (identifier) @apply)
(function_call name: [(dot_index_expression table: (_) @owner field: (identifier) @call)
  (method_index_expression table: (_) @owner method: (identifier) @call)])
(dot_index_expression table: (_) @owner field: (identifier) @read)
(identifier) @read
