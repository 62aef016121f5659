//! How Python types its values.

use std::sync::{Arc, LazyLock};

use crate::facts::Facts;
use crate::lang;
use crate::resolve::infer::{Dialect, Traits};

pub struct Python;

impl Dialect for Python {
    fn traits(&self) -> &'static Traits {
        &Traits {
            is_statically_typed: false,
            constructor: "__init__",
            allocator: Some("__new__"),
            call_method: "__call__",
            index_method: "__getitem__",
            tuple_class: Some("tuple"),
            deref_trait: None,
            root_class: Some("object"),
            needs_export: false,
            explicit_receiver: true,
            lists_all_globals: true,
            narrows_on_assignment: true,
        }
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

    fn prelude(&self) -> Arc<Facts> {
        static PRELUDE: LazyLock<Arc<Facts>> =
            LazyLock::new(|| lang::prelude(&super::PYTHON, include_str!("prelude.pyi")));
        PRELUDE.clone()
    }
}
