//! How Rust types its values.

use std::sync::{Arc, LazyLock};

use crate::facts::{Facts, Flags, Name};
use crate::index::{DeclRef, File, FileId};
use crate::lang;
use crate::name;
use crate::resolve::Resolver;
use crate::resolve::infer::{Dialect, Module, Modules, Place, Strictness, Traits};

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

    fn is_only_for_tests(&self, resolver: &Resolver, file: FileId, condition: Name) -> bool {
        super::cfg::is_only_for_tests(resolver, file, condition)
    }

    /// A macro of another crate needs a path or `#[macro_use]`.
    fn may_miss_global(&self, resolver: &Resolver, from: Place, global: DeclRef) -> bool {
        let root = |file| self.find_module(resolver, Place { file, owner: None }, name!("crate"));
        let brings_macros = |module| {
            let Some(Module::File(file)) = module else { return false };
            let file = resolver.file(file);
            resolver.file_at(&file.path);
            file.imports.iter().any(|&id| file.outline()[id].has(Flags::BRINGS_MACROS))
        };
        from.file != global.file && root(from.file) != root(global.file) && !brings_macros(root(from.file))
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
