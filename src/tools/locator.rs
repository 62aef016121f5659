//! Reads a locator, which is any of the ways to name a symbol, and says why one names none or several.

use std::fmt::Write;

use super::Context;
use super::arguments::excerpt;
use crate::index::File;
use crate::protocol::{Code, Error, Suggestion};
use crate::query::locate::{self, Miss, Purpose};
use crate::query::{Found, kinds, names, suggest};
use crate::resolve::{Resolver, SymbolId};

const CHOICES_SHOWN: usize = 20;

impl<'a> Context<'a> {
    /// The one symbol that a locator means: at the definition that it points to, else at its likeliest.
    pub(super) fn locate(
        &self,
        resolver: &Resolver<'a>,
        locator: &str,
        purpose: Purpose,
    ) -> Result<Found<'a>, Error> {
        let locator = locator.trim();
        if locator.is_empty() {
            return Err(Error::invalid(
                "the symbol is empty; give a name, `path:name`, `path:line` or a symbol id",
            ));
        }
        match locate::choose(self.candidates(resolver, locator, purpose)?, purpose) {
            Ok(found)
                if found.decl.is_definition()
                    || !self.snapshot.decl(found.symbol.primary).is_definition() =>
            {
                Ok(found)
            }
            Ok(found) => Ok(Found::primary(self.snapshot, found.symbol)),
            Err(Miss::Nothing) => Err(unknown(resolver, locator, locator, "in the project")),
            Err(Miss::Ambiguous(choices)) => Err(ambiguous(locator, &choices)),
            Err(Miss::NotCallable(found)) => Err(not_callable(&found)),
        }
    }

    /// All that a locator may mean.
    pub(super) fn candidates(
        &self,
        resolver: &Resolver<'a>,
        locator: &str,
        purpose: Purpose,
    ) -> Result<Vec<Found<'a>>, Error> {
        if let Some((name, _)) = SymbolId::split(locator) {
            let place = "any more: an id changes with the name, the scope and the parameters";
            let symbol =
                resolver.symbol_with_id(locator).ok_or_else(|| unknown(resolver, locator, name, place))?;
            return Ok(vec![Found::primary(self.snapshot, symbol)]);
        }
        let by_name = named(resolver, locator, None);
        let Some((path, rest)) = self.split_path(locator).filter(|_| by_name.is_empty()) else {
            return Ok(by_name);
        };
        let files = self.files_like(path).map_err(|error| match error.code {
            Code::FileNotFound => Error { code: Code::SymbolNotFound, ..error },
            _ => error,
        })?;
        let line = parse_line(rest);
        let found = match line {
            Some(line) => {
                files.iter().flat_map(|file| locate::at_line(resolver, file, line, purpose)).collect()
            }
            None => named(resolver, rest, Some(&files)),
        };
        match line {
            _ if !found.is_empty() => Ok(found),
            Some(line) => Err(empty_line(resolver, files[0], line)),
            None => Err(unknown(resolver, rest, rest, &format!("in {}", excerpt(path)))),
        }
    }

    /// The two sides of `path:line`, `path:name` or `path::name`.
    fn split_path<'t>(&self, locator: &'t str) -> Option<(&'t str, &'t str)> {
        let mut splits =
            locator.match_indices(':').map(|(at, _)| (&locator[..at], locator[at..].trim_start_matches(':')));
        splits.find(|&(head, rest)| {
            let has_extension = head
                .rsplit_once('.')
                .is_some_and(|(_, extension)| self.snapshot.languages().by_extension(extension).is_some());
            let is_indexed = self.snapshot.paths().ending_in(head).next().is_some();
            !head.is_empty()
                && (has_extension || is_indexed || head.contains(['/', '\\']) || parse_line(rest).is_some())
        })
    }
}

/// People write `draw()` for `draw`, and a whole qualified name beats another's tail.
fn named<'s>(resolver: &Resolver<'s>, name: &str, files: Option<&[&File]>) -> Vec<Found<'s>> {
    let mut found = names::named(resolver, name, files);
    if let Some(bare) = name.strip_suffix("()").filter(|_| found.is_empty()) {
        found = names::named(resolver, bare, files);
    }
    if files.is_none() && found.iter().all(|each| kinds::is_secondary(each.symbol.kind)) {
        found.extend(locate::components(resolver, name));
    }
    if found.iter().all(|each| *each.symbol.name != *name) {
        locate::prefer(&mut found, |each| each.symbol.qualified_name == name);
    }
    found
}

/// Reads `12`, and the `12:5` that compilers print.
fn parse_line(text: &str) -> Option<u32> {
    text.split(':').next()?.parse().ok()
}

pub(super) fn unknown(resolver: &Resolver, locator: &str, name: &str, place: &str) -> Error {
    let message = format!(
        "no symbol `{}` {place}; check the spelling, or search for part of the name",
        excerpt(locator)
    );
    Error::new(Code::SymbolNotFound, message).with_suggestions(suggestions(&suggest::symbols(resolver, name)))
}

fn empty_line(resolver: &Resolver, file: &File, line: u32) -> Error {
    let (path, last) = (&file.path, file.outline().line_count);
    let message = if line > last {
        format!("no line {line} in {path}, which ends at line {last}; give a line inside a symbol")
    } else {
        format!("no symbol at {path}:{line}; give a line inside one")
    };
    Error::new(Code::SymbolNotFound, message)
        .with_suggestions(suggestions(&suggest::near_line(resolver, file, line)))
}

fn suggestions(found: &[Found]) -> Vec<Suggestion> {
    let suggestion = |found: &Found| Suggestion {
        text: found.symbol.qualified_name.clone(),
        path: found.path().into(),
        line: found.line(),
    };
    found.iter().map(suggestion).collect()
}

fn ambiguous(locator: &str, choices: &[Found]) -> Error {
    let mut message = format!(
        "ambiguous: `{}` fits {} symbols; give the path:line or the id of one:",
        excerpt(locator),
        choices.len()
    );
    for choice in choices.iter().take(CHOICES_SHOWN) {
        let (name, id, signature) =
            (&choice.symbol.qualified_name, choice.symbol.id, excerpt(choice.signature()));
        let _ = write!(message, "\n  {}:{}  {name}  `{signature}`  {id}", choice.path(), choice.line());
    }
    if choices.len() > CHOICES_SHOWN {
        let _ = write!(
            message,
            "\n  and {} more; a qualified name or path:name narrows them",
            choices.len() - CHOICES_SHOWN
        );
    }
    Error::invalid(message)
}

pub(super) fn not_callable(found: &Found) -> Error {
    let (name, kind) = (&found.symbol.qualified_name, found.symbol.kind.as_str());
    let message = format!(
        "`{name}` ({kind}, {}:{}) is not a function, so it has no graph; name a function or a method",
        found.path(),
        found.line(),
    );
    Error::new(Code::NotCallableSymbol, message)
}
