//! How Rust types its values.

use std::sync::{Arc, LazyLock};

use crate::facts::Facts;
use crate::index::File;
use crate::lang;
use crate::resolve::infer::{Dialect, Strictness, Traits};

pub struct Rust;

impl Dialect for Rust {
    fn traits(&self) -> &'static Traits {
        &Traits {
            is_statically_typed: true,
            constructor: "",
            call_method: "",
            index_method: "",
            tuple_class: None,
            deref_trait: Some("Deref"),
            root_class: Some("__Any"),
            needs_export: false,
            explicit_receiver: true,
            narrows_on_assignment: false,
        }
    }

    fn operator_method(&self, operator: &str) -> Option<&'static str> {
        Some(match operator.trim_end_matches('=') {
            "+" => "add",
            "-" => "sub",
            "*" => "mul",
            "/" => "div",
            "%" => "rem",
            "<<" => "shl",
            ">>" => "shr",
            "&" => "bitand",
            "|" => "bitor",
            "^" => "bitxor",
            _ => return None,
        })
    }

    fn strictness(&self, _: &File) -> Strictness {
        Strictness::Compiled
    }

    /// A literal without a suffix is typed `i32` or `f64` here, and takes any type of its sort.
    fn may_convert(&self, from: &str, to: &str) -> bool {
        matches!((from, to.chars().next()), ("i32", Some('i' | 'u')) | ("f64", Some('f')))
    }

    fn prelude(&self) -> Arc<Facts> {
        static PRELUDE: LazyLock<Arc<Facts>> =
            LazyLock::new(|| lang::prelude(&super::RUST, include_str!("std.prelude")));
        PRELUDE.clone()
    }
}
