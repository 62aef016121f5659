//! `graph_callers` and `graph_callees`.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::nodes::{CALL, IDENTIFIER, METHOD, Node, Provenance, span, title};
use super::{Answer, MAX_ROWS, Question, binding_note, unlisted_markdown};
use crate::facts::Name;
use crate::protocol::Selection;
use crate::protocol::unlisted::{MinClass, Unlisted};
use crate::query::Found;
use crate::query::locate::Purpose;
use crate::query::reach::{Reach, Reached, callees_of, callers_of, listed_callers};
use crate::resolve::{Class, Resolver};
use crate::tools::arguments::number;
use crate::tools::{Context, Failure};

const MAX_UNBOUND: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub struct Callees {
    /// A name or path:line.
    at: String,
    #[serde(default = "number::<1>")]
    #[schemars(range(min = 1, max = 2))]
    hops: usize,
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Callers {
    #[serde(flatten)]
    start: Callees,
    path_prefix: Option<String>,
    #[serde(default)]
    exclude_tests: bool,
    min_class: Option<MinClass>,
    #[serde(skip)]
    is_for_reading: bool,
}

#[derive(Serialize)]
struct Row {
    node: Node,
    site: Node,
    hop: usize,
    via: Vec<String>,
    provenance: Provenance,
    basis: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    through_base: bool,
    #[serde(skip)]
    class: Class,
    #[serde(skip)]
    qualified_name: String,
}

struct Calls<'s> {
    direction: &'static str,
    function: Found<'s>,
    method: Node,
    /// The first hop before the second.
    rows: Vec<Row>,
    offset: usize,
    total: usize,
    first_hop_total: usize,
    is_hop_cut: bool,
    /// The names called that have no target in the project.
    unbound: Vec<Name>,
    /// For callers.
    unlisted: Option<Unlisted>,
}

impl Question for Callers {
    const NAME: &str = "callers";

    fn for_reading(&mut self) {
        self.is_for_reading = true;
    }

    fn ask<'a>(self, context: &Context<'a>, resolver: &Resolver<'a>) -> Result<impl Answer, Failure> {
        let Callers { start, path_prefix, exclude_tests, min_class, is_for_reading } = self;
        let function = context.locate_node(resolver, &start.at, Purpose::Callee)?;
        let selection = context.normal_selection(Selection {
            path_prefix,
            exclude_tests,
            min_class,
            is_for_reading,
            ..Selection::default()
        })?;
        let next = |callee: &Found| callers_of(resolver, callee, &selection);
        let (rows, unlisted) = listed_callers(context.project, resolver, &function, &selection)?;
        Ok(Calls { unlisted: Some(unlisted), ..start.calls(Self::NAME, resolver, rows, function, next) })
    }
}

impl Question for Callees {
    const NAME: &str = "callees";

    fn ask<'a>(self, context: &Context<'a>, resolver: &Resolver<'a>) -> Result<impl Answer, Failure> {
        let function = context.locate_node(resolver, &self.at, Purpose::Function)?;
        let (rows, unbound) = callees_of(context.project, resolver, &function);
        let next = |caller: &Found| callees_of(context.project, resolver, caller).0;
        let unbound = unbound.iter().map(|edge| edge.site.name).unique().collect();
        Ok(Calls { unbound, ..self.calls(Self::NAME, resolver, rows, function, next) })
    }
}

impl Callees {
    fn calls<'s>(
        &self,
        direction: &'static str,
        resolver: &Resolver<'s>,
        rows: Vec<Reached<'s>>,
        function: Found<'s>,
        next: impl Fn(&Found<'s>) -> Vec<Reached<'s>>,
    ) -> Calls<'s> {
        let first_hop_total = rows.len();
        let mut reach = Reach { rows, is_hop_cut: false };
        if self.hops > 1 {
            reach.widen(&function, self.offset + MAX_ROWS, next);
        }
        Calls {
            direction,
            method: Node::of(resolver, &function),
            function,
            rows: reach.rows.iter().skip(self.offset).take(MAX_ROWS).map(|it| row(resolver, it)).collect(),
            offset: self.offset,
            total: reach.rows.len(),
            first_hop_total,
            is_hop_cut: reach.is_hop_cut,
            unbound: Vec::new(),
            unlisted: None,
        }
    }
}

fn row(resolver: &Resolver, reached: &Reached) -> Row {
    let Reached { function, edge, class, is_reference, is_through_base, via } = reached;
    let (file, line) = (resolver.snapshot().file(edge.file), edge.site.position.line);
    let provenance = Provenance::new(*class, edge.binding.basis);
    let node = function
        .as_ref()
        .map_or_else(|| Node::at(file, line, "<top level>", METHOD), |it| Node::of(resolver, it));
    Row {
        qualified_name: function.as_ref().map_or(&node.name, |it| &it.symbol.qualified_name).clone(),
        node: node.with(provenance),
        site: Node::at(file, line, &edge.site.name, if *is_reference { IDENTIFIER } else { CALL })
            .with(provenance),
        hop: 1 + usize::from(via.is_some()),
        via: via.iter().map(|middle| middle.decl.name.to_string()).collect(),
        provenance,
        basis: edge.binding.basis.words(),
        through_base: *is_through_base,
        class: *class,
    }
}

impl Calls<'_> {
    /// The likeliest unseen places take turns with the first rows. Gives how many of each some parts are.
    fn split(&self, kept: usize) -> (usize, usize) {
        let places = self
            .unlisted
            .as_ref()
            .map_or(0, |it| it.unseen.len())
            .min((kept / 2).max(kept.saturating_sub(self.rows.len())));
        (kept - places, places)
    }

    fn unlisted(&self, kept: usize) -> Option<Unlisted> {
        self.unlisted.as_ref().map(|it| it.first(self.split(kept).1))
    }

    fn shown(&self, kept: usize) -> Vec<&Row> {
        let rows = self.rows[..self.split(kept).0].iter();
        rows.sorted_by_key(|row| (row.class, &row.node.file, row.node.line, &row.node.key, row.site.line))
            .collect()
    }

    fn line(&self, row: &Row) -> String {
        let place = |node: &Node| span(&format!("{}:{}", node.file, node.line));
        let verb = if row.site.kind == CALL { "call" } else { "reference" };
        let defined =
            if self.direction == Callees::NAME { format!(" at {}", place(&row.node)) } else { String::new() };
        let mut via: String = row.via.iter().map(|name| format!(", via {}", span(name))).collect();
        via.extend(row.through_base.then_some(", through a base"));
        let (name, class) = (span(&row.qualified_name), row.provenance.class);
        format!(
            "\n- {name}{defined}, {verb} at {}{via} ({class}: {})",
            place(&row.site),
            row.basis.join(", ")
        )
    }
}

impl Answer for Calls<'_> {
    fn parts(&self) -> usize {
        self.rows.len() + self.unlisted.as_ref().map_or(0, |it| it.unseen.len())
    }

    fn result(&self, kept: usize) -> Value {
        let mut result = json!({"direction": self.direction, "method": self.method, "rows": self.shown(kept), "total": self.total});
        if self.direction == Callees::NAME {
            result["unbound"] = self.unbound.iter().take(MAX_UNBOUND).map(|name| name.as_str()).collect();
            result["unbound_total"] = json!(self.unbound.len());
        }
        if let (Value::Object(result), Value::Object(unlisted)) = (&mut result, json!(self.unlisted(kept))) {
            result.extend(unlisted);
        }
        result
    }

    fn markdown(&self, kept: usize) -> String {
        let Calls { direction, total, .. } = self;
        let mut text = format!("# C{} of {}: {total}", &direction[1..], title(&self.function));
        if *total == 0 {
            text += &format!("\nno {direction} found (syntactic)");
        }
        text.extend(self.shown(kept).into_iter().map(|row| self.line(row)));
        if !self.unbound.is_empty() {
            let names = self.unbound.iter().take(MAX_UNBOUND).map(|name| span(name)).join(", ");
            let more =
                self.unbound.len().checked_sub(MAX_UNBOUND + 1).map(|over| format!(" and {} more", over + 1));
            text += &format!("\n\nExternal or unresolved: {names}{}", more.unwrap_or_default());
        }
        text.extend(self.unlisted(kept).iter().map(unlisted_markdown));
        text
    }

    fn dropped(&self, kept: usize) -> Vec<&'static str> {
        let end = self.offset + self.split(kept).0;
        let loses_hop = self.is_hop_cut || end.max(self.first_hop_total) < self.total;
        loses_hop.then_some("hop").into_iter().chain((end < self.first_hop_total).then_some("rows")).collect()
    }

    fn advice(&self, kept: usize) -> String {
        let narrow = if self.direction == Callers::NAME { ", narrow with pathPrefix" } else { "" };
        format!("Go on with offset {}{narrow}, or raise max_tokens.", self.offset + self.split(kept).0)
    }

    fn note(&self) -> Option<String> {
        Some(binding_note(self.function.file.language()))
    }
}
