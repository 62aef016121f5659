//! NestJS: a controller's path, and under it those of its methods.

use std::sync::Arc;

use itertools::Itertools;

use crate::facts::Kind;
use crate::facts::http::{Handler, Route, Router, Value};
use crate::syntax::http::{Expr, Reader, method_named};

pub fn controllers(reader: &mut Reader) {
    let outline = reader.outline();
    for (class, _) in outline.decls().filter(|(_, decl)| decl.kind == Kind::Class) {
        let Some(controller) = reader.decorators(class).find(|it| it.word.ends_with("Controller")) else {
            continue;
        };
        let written = controller
            .argument(0)
            .and_then(|it| if reader.fields(it).is_some() { reader.field(it, "path") } else { Some(it) });
        let prefix = reader.prefix(written);
        let router = reader.group(controller, root(), prefix);
        for (method, decl) in outline.children(class) {
            let guards = reader
                .decorators(method)
                .filter(|it| it.word.starts_with("Use"))
                .flat_map(|it| it.arguments());
            let middleware = reader.handlers(guards);
            for decorator in reader.decorators(method).collect_vec() {
                let word = decorator.word.to_ascii_lowercase();
                let Some(verb) = method_named(if word == "sse" { "get" } else { &word }) else { continue };
                let route = Route::new(
                    router.clone(),
                    verb,
                    reader.prefix(decorator.argument(0)),
                    reader.at(decorator),
                );
                let route = Route {
                    handlers: vec![Handler::Named(decl.position)],
                    middleware: middleware.clone(),
                    is_tried_in_order: true,
                    ..route
                };
                reader.route(route, Some(decorator), decorator.argument(0));
            }
        }
    }
}

pub fn global_prefix(reader: &mut Reader, written: Expr) -> Option<Value> {
    let prefix = reader.value(written);
    reader.set_base(root(), prefix);
    Some(Value::Unknown)
}

/// Modules gather controllers into one application.
fn root() -> Value {
    Value::Router(Arc::new(Router { made_at: None, prefix: Value::absent(), is_application: true }))
}
