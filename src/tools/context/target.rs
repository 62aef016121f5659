//! Settles which symbol is to be edited, or says why that cannot be done.

use itertools::Itertools;

use super::{Draft, EditContext};
use crate::facts::Kind;
use crate::index::File;
use crate::project::Stale;
use crate::protocol::{Code, Error};
use crate::query::api::Api;
use crate::query::locate::{self, Miss, Purpose};
use crate::query::relevance::{Ranked, Report, rank};
use crate::query::{Found, kinds, suggest};
use crate::resolve::Resolver;
use crate::tools::arguments::excerpt;
use crate::tools::{Context, Failure};

const MATCHES_SHOWN: usize = 5;
/// A path narrows the matches after they are ranked.
const MATCHES_TRIED: usize = 48;

pub enum Target<'s> {
    Found {
        found: Found<'s>,
        /// Says how it was chosen, if that was a guess.
        note: Option<String>,
    },
    Missing(Draft),
}

impl EditContext {
    pub(super) fn target<'s>(
        &self,
        context: &Context<'s>,
        resolver: &Resolver<'s>,
        query: &str,
    ) -> Result<Target<'s>, Failure> {
        let symbol = self.symbol.as_deref().map(str::trim).filter(|symbol| !symbol.is_empty());
        let files = match self
            .file_path
            .as_deref()
            .filter(|path| !path.is_empty())
            .map(|it| context.files_like(it))
        {
            Some(Err(error)) if error.code == Code::FileNotFound => {
                return Ok(missing(context, resolver, query, &format!("{}.", error.message))?);
            }
            files => files.transpose()?,
        };
        let name = symbol.unwrap_or(query);
        let risk =
            match locate::choose(candidates(context, resolver, name, files.as_deref())?, Purpose::Anything) {
                Ok(found) => return Ok(Target::Found { found: definition(resolver, found), note: None }),
                Err(Miss::Ambiguous(choices)) => {
                    let are_apart = choices.iter().map(|it| it.file.id).all_unique();
                    let means = if are_apart { "with filePath" } else { "by giving its place as `symbol`" };
                    format!("`{}` is ambiguous; pick one {means}: {}", excerpt(name), places(&choices))
                }
                Err(_) if symbol.is_some() => {
                    let near = suggest::symbols(resolver, name);
                    let near =
                        if near.is_empty() { String::new() } else { format!(" Nearest: {}", named(&near)) };
                    let place = self.file_path.as_deref().map_or("the project".into(), excerpt);
                    format!("no symbol `{}` was found in {place}.{near}", excerpt(name))
                }
                Err(_) => match described(
                    resolver,
                    ranked(context, resolver, query, MATCHES_TRIED)?,
                    files.as_deref(),
                ) {
                    Some(target) => return Ok(target),
                    None => "no symbol fits the query; give `symbol`, or other words.".into(),
                },
            };
        Ok(missing(context, resolver, query, &risk)?)
    }
}

/// What a locator or a route's whole path may mean, within some files.
fn candidates<'s>(
    context: &Context<'s>,
    resolver: &Resolver<'s>,
    name: &str,
    files: Option<&[&File]>,
) -> Result<Vec<Found<'s>>, Error> {
    if name.contains('\n') || crate::tools::arguments::check_length(name).is_err() {
        return Ok(Vec::new());
    }
    let mut found = match context.candidates(resolver, name, Purpose::Anything) {
        // A question may hold a path, or a colon, and be no locator.
        Err(error) if error.code != Code::SymbolNotFound && !name.contains(' ') => return Err(error),
        found => found.unwrap_or_default(),
    };
    found.retain(|each| each.symbol.kind != Kind::Import);
    if found.iter().all(|each| each.symbol.kind == Kind::Route) && name.split(' ').count() <= 2 {
        let whole = Api::new(resolver).routes_named(name);
        found = if whole.is_empty() { found } else { whole };
    }
    let is_in = |each: &Found, file: &File| each.symbol.declarations.iter().any(|decl| decl.file == file.id);
    found.retain(|each| files.is_none_or(|files| files.iter().any(|file| is_in(each, file))));
    Ok(found)
}

/// What is to be read of a symbol: its body, or the function that a route names.
fn definition<'s>(resolver: &Resolver<'s>, found: Found<'s>) -> Found<'s> {
    match found.symbol.kind {
        Kind::Route => {
            Api::new(resolver).handler_of(&found).map_or(found, |handler| Found::at(resolver, handler))
        }
        _ if found.decl.is_definition() => found,
        _ => Found::primary(resolver.snapshot(), found.symbol),
    }
}

fn ranked<'s>(
    context: &Context,
    resolver: &Resolver<'s>,
    query: &str,
    limit: usize,
) -> Result<Vec<Ranked<'s>>, Stale> {
    rank(context.project, resolver, &Report::read(query), limit)
}

fn described<'s>(
    resolver: &Resolver<'s>,
    ranked: Vec<Ranked<'s>>,
    files: Option<&[&File]>,
) -> Option<Target<'s>> {
    let is_wanted = |each: &Found| {
        (each.symbol.kind == Kind::Route || !kinds::is_secondary(each.symbol.kind))
            && files.is_none_or(|files| files.iter().any(|file| file.id == each.file.id))
    };
    let mut matches = ranked.into_iter().map(|it| it.found).filter(is_wanted);
    let found = definition(resolver, matches.next()?);
    let others = matches.filter(|other| other.at != found.at).take(2).collect_vec();
    let others = if others.is_empty() { String::new() } else { format!(" Next best: {}", named(&others)) };
    Some(Target::Found { found, note: Some(format!("Chosen as the best match for the query.{others}")) })
}

fn missing<'s>(context: &Context, resolver: &Resolver, query: &str, risk: &str) -> Result<Target<'s>, Stale> {
    let row = |(index, Ranked { found, score, .. }): (usize, Ranked)| {
        let (kind, name) = (found.symbol.kind.as_str(), excerpt(&found.symbol.qualified_name));
        let (first, last) = (found.decl.start_line, found.decl.end_line);
        format!("[{}] {kind} \"{name}\" in {}:{first}-{last} (score {score:.2})", index + 1, found.path())
    };
    let mut rows =
        ranked(context, resolver, query, MATCHES_SHOWN)?.into_iter().enumerate().map(row).collect_vec();
    rows.extend(rows.is_empty().then(|| "Nothing matches the query.".into()));
    let mut draft =
        Draft { parts: format!("Risk: {risk}").lines().map(str::to_owned).collect(), is_cut: false };
    draft.section("## Conceptual evidence", rows);
    Ok(Target::Missing(draft))
}

fn places(choices: &[Found]) -> String {
    let shown =
        choices.iter().take(MATCHES_SHOWN).map(|it| format!("{}:{}", it.path(), it.line())).join(", ");
    match choices.len().saturating_sub(MATCHES_SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn named(symbols: &[Found]) -> String {
    let name = |it: &Found| format!("{} ({}:{})", excerpt(&it.symbol.qualified_name), it.path(), it.line());
    symbols.iter().take(3).map(name).join(", ")
}
