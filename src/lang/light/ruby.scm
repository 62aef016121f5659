(class name: [(constant) (scope_resolution)] @name) @class
(module name: [(constant) (scope_resolution)] @name) @module
(method name: (identifier) @name (#eq? @name "initialize")) @constructor
(method name: (_) @name) @function
(singleton_method name: (_) @name) @method
(assignment left: (constant) @name) @variable
(call method: (identifier) @_word arguments: (argument_list (simple_symbol) @name @method)
  (#any-of? @_word "attr_reader" "attr_accessor"))

(superclass [(constant) @base (scope_resolution name: (constant) @base)])
(call method: (identifier) @_word arguments: (argument_list [(constant) @base (scope_resolution name: (constant) @base)])
  (#any-of? @_word "include" "extend" "prepend"))
(method_parameters [(identifier) @local (_ name: (identifier) @local)])
(block_parameters [(identifier) @local (_ name: (identifier) @local)])
(lambda_parameters (identifier) @local)
(assignment left: (identifier) @local right: (call receiver: (_) @of_type method: (identifier) @_word) (#eq? @_word "new"))
(assignment left: [(identifier) @local (left_assignment_list (identifier) @local)])
(exception_variable (identifier) @local)

; `Pen.new` calls the class.
(call receiver: [(constant) @call (scope_resolution name: (constant) @call)] method: (identifier) @_word (#eq? @_word "new"))
(call receiver: (_) @owner method: (identifier) @call)
(call !receiver method: (identifier) @call)
(identifier) @bare
(constant) @read
