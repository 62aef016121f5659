(call target: (identifier) @_word (arguments . (alias) @name) (#any-of? @_word "defmodule" "defprotocol")) @module
(call target: (identifier) @_word
  (arguments . [(identifier) @name (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])
  (#any-of? @_word "def" "defp" "defdelegate" "defguard" "defguardp" "defmacro" "defmacrop")) @function
(call target: (identifier) @_word (arguments . (string . (quoted_content) @name)) (#eq? @_word "test")) @test

; An attribute, and the head in a specification, call nothing.
(unary_operator operator: "@" operand: (call target: (identifier) @ignored))
(unary_operator operator: "@" operand: (call (arguments (binary_operator left: (call target: (identifier) @ignored) operator: "::"))))

(call target: (identifier) @call)
(call target: (dot left: (_) @owner right: (identifier) @call))
(binary_operator operator: "|>" right: (identifier) @call)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @call operator: "/"))
(alias) @type_name
(identifier) @local
