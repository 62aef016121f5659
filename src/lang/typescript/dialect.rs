//! How TypeScript types its values.

use std::sync::{Arc, LazyLock};

use crate::facts::Facts;
use crate::index::{DeclRef, File};
use crate::lang;
use crate::resolve::Resolver;
use crate::resolve::infer::{Dialect, Place, Strictness, Traits};

pub struct TypeScript;

impl Dialect for TypeScript {
    fn traits(&self) -> &'static Traits {
        &Traits {
            is_statically_typed: false,
            constructor: super::CONSTRUCTOR,
            allocator: None,
            call_method: super::CALL_METHOD,
            index_method: "[]",
            tuple_class: Some("Array"),
            deref_trait: None,
            root_class: Some("Object"),
            needs_export: true,
            explicit_receiver: false,
            lists_all_globals: false,
            narrows_on_assignment: false,
        }
    }

    fn strictness(&self, file: &File) -> Strictness {
        if file.language().id == super::JAVASCRIPT.id { Strictness::Loose } else { Strictness::Compiled }
    }

    /// Only a page's script tags, which are not read, put two plain scripts in one scope.
    fn may_miss_global(&self, resolver: &Resolver, from: Place, global: DeclRef) -> bool {
        from.file != global.file && self.strictness(resolver.file(global.file)) == Strictness::Loose
    }

    /// An enum is a number or a string, and any type with the right members fits a class.
    fn may_convert(&self, from: &str, to: &str) -> bool {
        let is_primitive = |class| matches!(class, "Number" | "String" | "Boolean");
        !is_primitive(from) && !is_primitive(to) || to == "Object"
    }

    fn prelude(&self) -> Arc<Facts> {
        static PRELUDE: LazyLock<Arc<Facts>> =
            LazyLock::new(|| lang::prelude(&super::TYPESCRIPT, include_str!("prelude.d.ts")));
        PRELUDE.clone()
    }
}
