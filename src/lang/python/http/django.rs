//! Django: `urlpatterns` with what they include, the routers of its REST framework, and `reverse`.

use std::sync::Arc;

use itertools::Itertools;

use crate::facts::http::{ANY_METHOD, Handler, Route, Router, Value};
use crate::facts::{Kind, Name};
use crate::name;
use crate::syntax::http::{CallParts, Expr, MAX_DEPTH, Reader, text};

pub fn url_patterns(reader: &mut Reader) {
    let lists = reader
        .outline()
        .decls()
        .filter(|(_, decl)| decl.name == name!("urlpatterns") && decl.kind == Kind::Variable)
        .collect_vec();
    let Some((_, first)) = lists.first() else { return };
    let router = Value::Router(Arc::new(Router {
        made_at: Some(first.position),
        prefix: Value::absent(),
        is_application: true,
    }));
    lists.iter().for_each(|&(id, _)| reader.define(id, router.clone()));
    let is_added = |call: &CallParts| {
        matches!(call.word, "append" | "extend" | "insert")
            && call.receiver.is_some_and(|it| reader.last_name(it) == first.name)
    };
    let added = reader.calls_in(None).filter(is_added).filter_map(|call| call.arguments().last());
    let mut pending = lists
        .iter()
        .flat_map(|&(id, _)| reader.values_of(id))
        .chain(added)
        .map(|it| (it, router.clone(), 0))
        .collect_vec();
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some((patterns, router, depth)) = pending.pop() {
        if depth < MAX_DEPTH && seen.insert(patterns) {
            pending.extend(
                read(reader, patterns, &router).into_iter().map(|(inner, router)| (inner, router, depth + 1)),
            );
        }
    }
}

/// Reads one pattern. Gives the lists and patterns inside it, each with the router that it belongs to.
fn read(reader: &mut Reader, patterns: Expr, router: &Value) -> Vec<(Expr, Value)> {
    let within = |inner: Vec<Expr>| inner.into_iter().map(|it| (it, router.clone())).collect();
    if reader.last_name(patterns) == name!("urlpatterns") && reader.object(patterns).is_none() {
        return Vec::new();
    }
    let patterns = reader.origin(patterns);
    let Some(call) = reader.call(patterns) else {
        let inner = reader.items(patterns).or_else(|| reader.summands(patterns));
        if inner.is_none() {
            let child = included(reader, patterns);
            reader.mount(router.clone(), child, Value::absent());
        }
        return within(inner.unwrap_or_default());
    };
    let (Some(written), Some(view), "path" | "re_path" | "url") =
        (call.passed(0, "route"), call.passed(1, "view"), call.word)
    else {
        return within(call.arguments().collect());
    };
    let path = match reader.value(written) {
        Value::Text(pattern) if call.word != "path" => text(&from_regex(&pattern)),
        path => path,
    };
    match reader.call(view).filter(|it| it.word == "include").and_then(|it| it.argument(0)) {
        // A pair holds the patterns and the name of their application.
        Some(inner) => {
            let pair = reader.items(inner).filter(|it| it.len() == 2 && reader.literal(it[1]).is_some());
            vec![(pair.map_or(inner, |it| it[0]), reader.group(call, router.clone(), path))]
        }
        None => {
            let class = reader.call(view).filter(|it| it.word == "as_view").and_then(|it| it.receiver);
            let label =
                call.keyword("name").and_then(|it| reader.literal(it)).map(Name::new).unwrap_or_default();
            add(reader, call, (router, path), reader.handlers([class.unwrap_or(view)]), label);
            Vec::new()
        }
    }
}

/// The router behind `"shop.urls"`, `router.urls`, or the patterns of a module.
fn included(reader: &mut Reader, patterns: Expr) -> Value {
    let holder = reader.object(patterns).filter(|_| reader.last_name(patterns) == name!("urls"));
    reader.import(patterns, name!("urlpatterns")).unwrap_or_else(|| reader.value(holder.unwrap_or(patterns)))
}

pub fn call<'w>(reader: &mut Reader<'w>, call: CallParts<'w>, class: &str) -> Option<Value> {
    match class {
        "reverse" | "reverse_lazy" => {
            Some(Value::Labelled(Name::new(reader.literal(call.argument(0)?)?.rsplit(':').next()?)))
        }
        "DefaultRouter" | "SimpleRouter" => Some(reader.router(call, Value::absent(), false)),
        "register" => view_set(reader, call),
        _ => None,
    }
}

/// A set of views has a route for the list, and one for each item.
fn view_set<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<Value> {
    let (prefix, views) = (reader.literal(call.argument(0)?)?, call.passed(1, "viewset")?);
    reader.last_name(views).to_ascii_lowercase().ends_with("viewset").then_some(())?;
    let (router, base) =
        (reader.value(call.receiver?), call.passed(2, "basename").and_then(|it| reader.literal(it)));
    for (tail, suffix) in [("/", "list"), ("/<pk>/", "detail")] {
        let label = base.map(|base| Name::new(&format!("{base}-{suffix}"))).unwrap_or_default();
        add(reader, call, (&router, text(&(from_regex(prefix) + tail))), reader.handlers([views]), label);
    }
    Some(Value::Unknown)
}

fn add(
    reader: &mut Reader,
    call: CallParts,
    (router, path): (&Value, Value),
    handlers: Vec<Handler>,
    label: Name,
) {
    let route = Route::new(router.clone(), Name::new(ANY_METHOD), path, reader.at(call));
    reader.route(
        Route { keeps_slash: true, is_tried_in_order: true, handlers, label, ..route },
        Some(call),
        call.argument(0),
    );
}

/// `^a/(?P<id>\d+)/$` as `a/<id>/`.
fn from_regex(pattern: &str) -> String {
    let (mut path, mut depth) = (String::new(), 0_usize);
    for (at, letter) in pattern.char_indices() {
        match letter {
            '(' if depth == 0 => {
                let name = pattern[at..].strip_prefix("(?P<").and_then(|rest| rest.split_once('>'));
                path.extend(["<", name.map_or("_", |it| it.0), ">"]);
                depth = 1;
            }
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            '^' | '$' | '\\' | '?' => {}
            _ => path.extend((depth == 0).then_some(letter)),
        }
    }
    path
}
