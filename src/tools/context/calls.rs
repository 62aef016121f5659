//! The rows for a symbol's callers and callees.

use itertools::Itertools;

use crate::facts::{Access, Kind, Position, Term};
use crate::project::{GraphMode, Stale};
use crate::protocol::Selection;
use crate::protocol::unlisted::Unlisted;
use crate::query::{Found, calls, locate, uses};
use crate::resolve::{Basis, Class, Edge, Resolver, Use, Via, testing};
use crate::tools::Context;
use crate::tools::arguments::excerpt;

const PLACES_SHOWN: usize = 3;

pub struct Callers {
    /// The precise first, and among those the product's.
    pub calls: Vec<Use>,
    unlisted: Unlisted,
    /// How many other uses it has.
    references: usize,
    is_type: bool,
}

impl Callers {
    pub fn of(context: &Context, resolver: &Resolver, found: &Found) -> Result<Callers, Stale> {
        let (selection, kind) = (Selection::default(), found.symbol.kind);
        let page = uses::page(context.project, context.snapshot, &found.symbol, &selection, |it| {
            // A request is evidence, which is given apart.
            it.access != Access::Import && !resolver.is_request(&it.edge)
        })?;
        let (mut calls, others): (Vec<Use>, Vec<Use>) = page.rows.into_iter().partition(Use::is_call);
        calls.sort_by_cached_key(|it| (it.class, testing::holds_use(resolver, &it.edge)));
        Ok(Callers {
            calls,
            references: others.len(),
            is_type: kind.is_type(),
            unlisted: page.unlisted.unwrap_or_default(),
        })
    }

    pub fn rows(&self, resolver: &Resolver, limit: usize) -> Vec<String> {
        let row = |Use { edge, class, via, .. }: &Use| {
            let file = resolver.file(edge.file);
            let route = locate::enclosing(resolver, file, edge.site.position)
                .filter(|it| it.symbol.kind == Kind::Route);
            let caller = route.or_else(|| Found::around(resolver, edge));
            let name = caller.map_or("(top level)".into(), |caller| excerpt(&caller.symbol.qualified_name));
            let way = if matches!(via, Via::Base(_)) { ", through a base" } else { "" };
            format!("- {name} at {}:{} {}{way}", file.path, edge.site.position.line, marks(edge, *class))
        };
        let mut rows = limited(&self.calls, limit, row, "callerLimit", "no callers found (syntactic)");
        if self.references > 0 {
            let manner = if self.is_type { "type" } else { "value" };
            rows.push(format!(
                "Other uses, as a {manner}: {} (find_references lists them).",
                self.references
            ));
        }
        rows.extend(self.unlisted.first(PLACES_SHOWN).lines());
        rows
    }
}

/// One row for each callee, those of the project first.
pub fn callees(context: &Context, resolver: &Resolver, found: &Found, limit: usize) -> Vec<String> {
    let edges = match found.symbol.kind {
        // An inline handler's calls belong to the body around it.
        Kind::Route => {
            let is_inside = |at: Position| at > found.decl.position && at.line <= found.decl.end_line;
            let edges = resolver.edges_in(found.file, |site| is_inside(site.position)).into_iter();
            edges.filter(|edge| calls::is_call(context.snapshot, edge)).collect()
        }
        _ => context.callees(found, GraphMode::ComputeIfMissing),
    };
    let edges = edges.into_iter().unique_by(|edge| (edge.site.name, edge.binding.target));
    let edges = edges.sorted_by_key(|edge| edge.binding.target.is_none()).collect_vec();
    let row = |edge: &Edge| {
        let (name, line) = (excerpt(&edge.site.name), edge.site.position.line);
        let target = edge.binding.target.map(|target| Found::at(resolver, target));
        let target = target.map(|it| format!(" -> {}:{}", it.path(), it.line())).unwrap_or_default();
        format!("- {name} from {}:{line} {}{target}", found.path(), marks(edge, edge.binding.class))
    };
    limited(&edges, limit, row, "calleeLimit", "no calls found")
}

fn limited<T>(
    edges: &[T],
    limit: usize,
    row: impl Fn(&T) -> String,
    argument: &str,
    if_none: &str,
) -> Vec<String> {
    let mut rows = edges.iter().take(limit).map(row).collect_vec();
    match edges.len() {
        0 => rows.push(if_none.into()),
        total if total > limit => {
            rows.push(format!("...[{} more of {total}, past {argument}]", total - limit))
        }
        _ => {}
    }
    rows
}

/// The form of a call, and how sure its binding is.
fn marks(edge: &Edge, class: Class) -> String {
    let terms = &edge.body.terms;
    let form = match terms.get(edge.site.term) {
        _ if edge.binding.basis.contains(Basis::CONSTRUCTOR) => "Constructor",
        Term::New { .. } | Term::Construct { .. } => "Constructor",
        Term::Call { callee, .. } if matches!(terms.get(callee), Term::Member { .. }) => "MethodCall",
        _ => "Call",
    };
    match class {
        Class::Precise => format!("({form}, resolved)"),
        Class::External => format!("({form}, unresolved) -> external"),
        class => format!("({form}, {})", class.as_str()),
    }
}
