//! Writes the rows of `cgctl export` as JSON Lines.

use std::ops::ControlFlow;

use itertools::Itertools;
use serde::Serialize;

use crate::index::{File, Snapshot};
use crate::protocol::Export;
use crate::query::{self, Found};
use crate::resolve::Resolver;
use crate::resolve::http::{Routes, shown};

/// Sends one chunk for each file that has rows.
pub fn stream(snapshot: &Snapshot, rows: Export, chunk: &mut dyn FnMut(String) -> ControlFlow<()>) {
    let write = match rows {
        Export::Calls => call_lines,
        Export::References => reference_lines,
        Export::Symbols => symbol_lines,
        Export::Routes => {
            let _ = chunk(route_lines(&Resolver::new(snapshot)));
            return;
        }
    };
    let send = |lines: String| if lines.is_empty() { ControlFlow::Continue(()) } else { chunk(lines) };
    // A reader that has gone needs no more rows, and no error.
    let _ = query::export::each_file(snapshot, write, send);
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SymbolLine<'a> {
    path: &'a str,
    name: &'a str,
    qualified_name: &'a str,
    kind: &'a str,
    line: u32,
    start_line: u32,
    end_line: u32,
    definition: bool,
    symbol_id: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    test: bool,
}

#[derive(Serialize)]
struct CallLine<'a> {
    path: &'a str,
    line: u32,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    access: Option<&'a str>,
    caller: Option<&'a str>,
    class: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'a str>,
    target: Option<Target<'a>>,
    basis: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Target<'a> {
    path: &'a str,
    start_line: u32,
    end_line: u32,
}

#[derive(Serialize)]
struct RouteLine<'a> {
    path: &'a str,
    line: u32,
    method: &'a str,
    url: String,
    handler: Option<String>,
    requests: Vec<Place<'a>>,
}

#[derive(Serialize, PartialEq)]
struct Place<'a> {
    path: &'a str,
    line: u32,
}

fn route_lines(resolver: &Resolver) -> String {
    let (routes, mut lines) = (Routes::new(resolver), Lines::default());
    let requests = routes.requests();
    let answered = requests
        .iter()
        .flat_map(|sent| routes.answering(sent).into_iter().map(move |it| (std::ptr::from_ref(it), sent)));
    let by_route = answered.into_group_map();
    for endpoint in &routes.endpoints {
        let (route, own) =
            (endpoint.route, by_route.get(&std::ptr::from_ref(endpoint)).into_iter().flatten());
        lines.push(&RouteLine {
            path: &endpoint.file.path,
            line: route.position.line,
            method: &route.method,
            url: shown(&endpoint.path),
            handler: routes
                .handler_for(endpoint, &route.method)
                .map(|it| resolver.symbol(it).qualified_name.clone()),
            requests: own
                .map(|sent| Place { path: &sent.file.path, line: sent.position.line })
                .dedup()
                .collect(),
        });
    }
    lines.finish()
}

fn symbol_lines(resolver: &Resolver, file: &File) -> String {
    let mut lines = Lines::default();
    for found in query::outline(resolver, file) {
        let Found { symbol, decl, .. } = &found;
        lines.push(&SymbolLine {
            path: &file.path,
            name: &decl.name,
            qualified_name: &symbol.qualified_name,
            kind: symbol.kind.as_str(),
            line: decl.position.line,
            start_line: decl.start_line,
            end_line: decl.end_line,
            definition: decl.is_definition(),
            symbol_id: symbol.id.to_string(),
            test: found.is_test(),
        });
    }
    lines.finish()
}

fn call_lines(resolver: &Resolver, file: &File) -> String {
    site_lines(resolver, file, false)
}

fn reference_lines(resolver: &Resolver, file: &File) -> String {
    site_lines(resolver, file, true)
}

fn site_lines(resolver: &Resolver, file: &File, are_references: bool) -> String {
    let snapshot = resolver.snapshot();
    let range = |at| {
        let decl = snapshot.decl(at);
        Target { path: &snapshot.file(at.file).path, start_line: decl.start_line, end_line: decl.end_line }
    };
    let mut lines = Lines::default();
    let edges = resolver.edges_in(file, |site| are_references || resolver.may_call(site));
    for edge in edges.into_iter().filter(|edge| are_references || resolver.has_call_row(edge)) {
        let (binding, caller) = (&edge.binding, Found::around(resolver, &edge));
        let (target, class) = if are_references { binding.named() } else { (binding.target, binding.class) };
        lines.push(&CallLine {
            path: &file.path,
            line: edge.site.position.line,
            name: &edge.site.name,
            access: are_references.then(|| resolver.access(&edge).as_str()),
            caller: caller.as_ref().map(|caller| caller.symbol.qualified_name.as_str()),
            class: class.as_str(),
            origin: resolver.origin(&edge).label(),
            target: target.map(range),
            basis: binding.basis.words(),
        });
    }
    lines.finish()
}

#[derive(Default)]
struct Lines(Vec<u8>);

impl Lines {
    fn push(&mut self, row: &impl Serialize) {
        serde_json::to_writer(&mut self.0, row).expect("a row holds only strings and numbers");
        self.0.push(b'\n');
    }

    fn finish(self) -> String {
        String::from_utf8(self.0).expect("JSON is UTF-8")
    }
}
