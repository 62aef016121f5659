(package (full_ident) @package)
(message (message_name) @name) @struct
(enum (enum_name) @name) @enum
(enum_field . (identifier) @name) @enum_member
(field (identifier) @name) @field
(map_field (identifier) @name) @field
(oneof_field (identifier) @name) @field
(service (service_name) @name) @interface
(rpc (rpc_name) @name) @method

(message_or_enum_type) @type_name
