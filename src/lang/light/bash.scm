(function_definition name: (word) @name) @function
(program (variable_assignment name: (variable_name) @name) @variable)
(program (declaration_command (variable_assignment name: (variable_name) @name) @variable))
(compound_statement (declaration_command (variable_assignment name: (variable_name) @local)))
(command_name (word) @call)
(variable_name) @read
