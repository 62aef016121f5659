//! How Rust types its values.

use std::sync::{Arc, LazyLock};

use crate::facts::{Facts, Name};
use crate::index::{DeclRef, File, FileId};
use crate::lang;
use crate::resolve::Resolver;
use crate::resolve::infer::{Dialect, Place, Strictness, Traits};

pub struct Rust;

impl Dialect for Rust {
    fn traits(&self) -> &'static Traits {
        &Traits {
            is_statically_typed: true,
            constructor: "",
            allocator: None,
            call_method: "",
            index_method: "",
            tuple_class: None,
            deref_trait: Some("Deref"),
            root_class: Some("__Any"),
            needs_export: false,
            explicit_receiver: true,
            lists_all_globals: true,
            narrows_on_assignment: false,
        }
    }

    fn operator_method(&self, operator: &str) -> Option<&'static str> {
        Some(match operator.trim_end_matches('=') {
            "unary !" => "not",
            "unary -" => "neg",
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

    fn names_constructor(&self, name: &str) -> bool {
        matches!(name, "new" | "parse" | "parse_from") || name.starts_with(char::is_uppercase)
    }

    fn is_stray(&self, resolver: &Resolver, file: FileId) -> bool {
        super::cfg::is_stray(resolver, resolver.file(file))
    }

    fn is_only_for_tests(&self, resolver: &Resolver, file: FileId, condition: Name) -> bool {
        super::cfg::is_only_for_tests(resolver, file, condition)
    }

    fn may_miss_global(&self, resolver: &Resolver, from: Place, global: DeclRef) -> bool {
        !super::macro_scope::is_seen(resolver, from, global)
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
