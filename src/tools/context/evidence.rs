//! The section on a symbol's routes and their consumers.

use itertools::Itertools;

use super::Draft;
use crate::query::Found;
use crate::query::api::{Consumer, Impact, Registration, Role};
use crate::tools::arguments::excerpt;

const MAX_ROUTES: usize = 20;
const MAX_CONSUMERS: usize = 20;

const LIMITS: &str = "\nThis evidence is syntactic: it is no call edge, and a test that is listed may not run. \
    Absence of a match is not proof that no route or consumer exists.";

pub fn add(draft: &mut Draft, found: &Found, Impact { registrations, consumers }: &Impact) {
    let mut routes = registrations.iter().take(MAX_ROUTES).map(|it| route_row(it, found)).collect_vec();
    routes.extend(routes.is_empty().then(|| "No route was found for this symbol.".into()));
    routes.extend(left_out(registrations.len(), MAX_ROUTES, "routes"));
    draft.section("## API impact evidence", routes);

    let is_plain = |consumer: &&Consumer| consumer.is_exact && &*consumer.library == "fetch";
    let (plain, others): (Vec<_>, Vec<_>) = consumers.iter().take(MAX_CONSUMERS).partition(is_plain);
    draft.section("### Exact relative fetch consumers", plain.into_iter().map(consumer_row));
    draft.section("### Other consumers", others.into_iter().map(consumer_row));
    draft.parts.extend(left_out(consumers.len(), MAX_CONSUMERS, "consumers"));
    if consumers.is_empty() && !registrations.is_empty() {
        draft.parts.push("No consumer was found.".into());
    }
    draft.parts.push(LIMITS.into());
}

fn left_out(total: usize, limit: usize, what: &str) -> Option<String> {
    (total > limit)
        .then(|| format!("...[{} more {what} of {total}, past the limit of {limit}]", total - limit))
}

fn route_row(route: &Registration, found: &Found) -> String {
    let labels = [
        (route.is_confirmed, "syntactic_route_registration"),
        (!route.is_confirmed, "probable_route_registration"),
        (route.is_duplicate, "ambiguous_duplicate_signature"),
        (route.is_unmounted, "unmounted_router"),
        (route.role == Role::GuessedHandler, "guessed_handler"),
        (route.role == Role::CalledByInlineHandler, "called_by_inline_handler"),
    ];
    let labels = labels.into_iter().filter_map(|(holds, label)| holds.then_some(label)).join(", ");
    let mut handler = if route.handler.is_empty() { "(inline)".into() } else { excerpt(&route.handler) };
    if route.role == Role::Middleware {
        handler = format!("{handler} middleware={}", excerpt(&found.symbol.name));
    }
    format!(
        "- {} {} at {}:{} handler={handler} [{labels}]",
        route.method, route.path, route.file.path, route.line
    )
}

fn consumer_row(consumer: &Consumer) -> String {
    let Consumer { method, path, url, file, line, library, .. } = consumer;
    let fit = if consumer.is_exact { "exact" } else { "pattern" };
    let test = if consumer.is_test { ", candidate_test_file" } else { "" };
    let base = if consumer.has_unknown_base { ", unknown_base" } else { "" };
    let url = if url == path { String::new() } else { format!(" as {}", excerpt(url)) };
    format!("- {method} {path} at {}:{line} [{fit}_relative_{library}_match{test}{base}]{url}", file.path)
}
