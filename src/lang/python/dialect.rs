//! How Python types its values.

use crate::facts::{Flags, Kind, Name};
use crate::index::DeclRef;
use crate::name;
use crate::resolve::infer::{Dialect, Infer, Special};

pub struct Python;

impl Dialect for Python {
    fn has_static_types(&self) -> bool {
        false
    }

    fn name_of(&self, special: Special) -> Option<Name> {
        Some(match special {
            Special::Constructor => name!("__init__"),
            Special::Allocator => name!("__new__"),
            Special::CallMethod => name!("__call__"),
            Special::IndexMethod => name!("__getitem__"),
            Special::TupleClass => name!("tuple"),
            Special::RootClass => name!("object"),
        })
    }

    fn is_called_implicitly(&self, infer: &Infer, method: DeclRef) -> bool {
        let declared = infer.decl(method);
        let is_special = declared.name.starts_with("__") && declared.name.ends_with("__");
        is_special && declared.kind == Kind::Method && !declared.has(Flags::CONSTRUCTOR)
    }

    fn narrows_on_assignment(&self) -> bool {
        true
    }

    fn passes_receiver_through_type(&self) -> bool {
        true
    }

    fn names_constructor(&self, name: &str) -> bool {
        name.starts_with(char::is_uppercase)
    }

    fn operator_method(&self, operator: &str) -> Option<&'static str> {
        Some(match operator.trim_end_matches('=') {
            "+" => "__add__",
            "-" => "__sub__",
            "*" => "__mul__",
            "@" => "__matmul__",
            "/" => "__truediv__",
            "//" => "__floordiv__",
            "%" => "__mod__",
            "**" => "__pow__",
            "<<" => "__lshift__",
            ">>" => "__rshift__",
            "&" => "__and__",
            "|" => "__or__",
            "^" => "__xor__",
            _ => return None,
        })
    }

    /// Formats of plain data have functions of the same names.
    fn gives_any_object(&self, qualifier: &str, name: &str) -> bool {
        let is_plain_data = ["json", "toml", "plist"].iter().any(|format| qualifier.contains(format));
        matches!(name, "load" | "loads" | "unsafe_load" | "import_module") && !is_plain_data
    }
}
