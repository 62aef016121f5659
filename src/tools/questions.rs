//! Answers `cgctl`'s questions with the results of `protocol::answers`.

use std::ops::ControlFlow;

use itertools::Itertools;
use serde_json::value::RawValue;

use super::arguments::{KindName, check_length, search_text};
use super::{Context, Failure, codegraph, export, graph, text};
use crate::index::DeclRef;
use crate::project::GraphMode;
use crate::protocol::wire::raw;
use crate::protocol::{CallRow, Calls, Error, FileSymbols, Matches, Question, Selection, Shown, SymbolRow};
use crate::query::calls::Alternatives;
use crate::query::locate::Purpose;
use crate::query::search::{self, Filter};
use crate::query::{self, Found, uses};
use crate::resolve::{Edge, Resolver, Use, Via};

/// The result of a question. An export goes through `chunk`, and stops when that breaks.
pub fn answer(
    context: &Context,
    question: &Question,
    chunk: &mut dyn FnMut(String) -> ControlFlow<()>,
) -> Result<Box<RawValue>, Failure> {
    let asking = Asking { context: *context, resolver: Resolver::new(context.snapshot) };
    Ok(match question {
        Question::Symbols { file, kind } => raw(asking.symbols(bounded(file)?, filter(kind)?)?),
        Question::Search { query, kind, limit } => {
            raw(asking.search(bounded(query)?, filter(kind)?, *limit)?)
        }
        Question::Show { symbol } => raw(asking.show(bounded(symbol)?)?),
        Question::Callers { symbol, selection } => raw(asking.callers(bounded(symbol)?, selection)?),
        Question::Around { file, line } => raw(asking.around(bounded(file)?, *line)?),
        Question::Callees { symbol } => raw(asking.callees(bounded(symbol)?)?),
        &Question::Explore { ref query, max_files } => {
            super::arguments::check_within(query, super::arguments::MAX_REPORT_BYTES)
                .map_err(|fault| Error::invalid(format!("the query {fault}")))?;
            raw(codegraph::Explore { query: query.clone(), max_files }.explored(context)?)
        }
        Question::Impact { symbol, depth, min_class } => {
            let found = context.locate(&asking.resolver, bounded(symbol)?, Purpose::Anything)?;
            raw(codegraph::impact_of(context, &asking.resolver, &found, *depth, *min_class)?)
        }
        Question::Navigate { tool, arguments, limit } => {
            raw(super::find(tool)?.rows(context, arguments, *limit)?)
        }
        Question::Check { base } => raw(super::navigate::checked(context, bounded(base)?)?),
        Question::DefUse { variable, function } => {
            let request =
                graph::DefUse { var: bounded(variable)?.into(), r#in: bounded(function)?.into(), offset: 0 };
            raw(request.for_person(context, &asking.resolver)?)
        }
        &Question::Slice { ref at, direction, hops } => {
            raw(graph::Slice { at: bounded(at)?.into(), direction, hops }
                .for_person(context, &asking.resolver)?)
        }
        Question::Diff { from, to, scope } => raw(graph::compare(&context.to_compare([from, to])?, scope)?),
        Question::Review { request } => raw(graph::review(context.project, request)?),
        Question::Tool { tool, arguments } => raw(super::find(tool)?.call(context, arguments)?.text),
        Question::At { rev, question } => answer(&context.at(rev)?.context(), question, chunk)?,
        Question::Export { rows } => {
            export::stream(context.snapshot, *rows, chunk);
            raw(())
        }
    })
}

fn bounded(text: &str) -> Result<&str, Error> {
    check_length(text).map(|()| text).map_err(|fault| Error::invalid(format!("the argument {fault}")))
}

fn filter(kind: &Option<String>) -> Result<Filter, Error> {
    let kinds = kind.iter().map(|word| KindName::try_from(word.clone()).map(|kind| kind.0)).try_collect()?;
    Ok(Filter { kinds, ..Filter::default() })
}

struct Asking<'a> {
    context: Context<'a>,
    resolver: Resolver<'a>,
}

impl<'a> Asking<'a> {
    fn symbols(&self, path: &str, filter: Filter) -> Result<FileSymbols, Error> {
        let file = self.context.one_file_like(path)?;
        let symbols = query::outline(&self.resolver, file);
        Ok(FileSymbols {
            path: file.path.to_string(),
            symbols: symbols.iter().filter(|found| filter.admits(&found.symbol)).map(row).collect(),
            unread_lines: file.outline().gaps.clone(),
        })
    }

    fn search(&self, query: &'a str, filter: Filter, limit: usize) -> Result<Matches, Error> {
        let best = search::best(&self.resolver, search_text(query)?, filter, limit);
        Ok(Matches { symbols: best.rows.iter().map(row).collect(), truncated: best.truncated })
    }

    fn show(&self, locator: &str) -> Result<Shown, Failure> {
        let found = self.context.locate(&self.resolver, locator, Purpose::Anything)?;
        let source = self.context.project.source(found.file)?;
        let lines = text::lines(&source, found.decl.start_line..=found.decl.end_line);
        let others = found
            .symbol
            .declarations
            .iter()
            .filter(|&&at| at != found.at && self.context.snapshot.is_listed(at));
        Ok(Shown {
            symbol: row(&found),
            source: lines.map(|(_, line)| line.into_owned()).collect(),
            other_declarations: others.map(|&at| self.row_at(at)).collect(),
        })
    }

    fn around(&self, path: &str, line: u32) -> Result<Shown, Failure> {
        const MARGIN: u32 = 100;
        let file = self.context.one_file_like(path)?;
        let (source, start_line) = (
            self.context.project.source(file)?,
            line.min(file.outline().line_count).saturating_sub(MARGIN).max(1),
        );
        let source = text::lines(&source, start_line..=line.saturating_add(MARGIN))
            .map(|(_, line)| line.into_owned())
            .collect_vec();
        let name = crate::paths::file_name(&file.path).to_owned();
        let symbol = SymbolRow {
            path: file.path.to_string(),
            qualified_name: name.clone(),
            name,
            kind: "file".into(),
            line,
            start_line,
            end_line: start_line + source.len().saturating_sub(1) as u32,
            definition: true,
            symbol_id: String::new(),
            signature: String::new(),
            test: false,
        };
        Ok(Shown { symbol, source, other_declarations: Vec::new() })
    }

    fn callers(&self, locator: &str, selection: &Selection) -> Result<Calls, Failure> {
        let callee = self.context.locate(&self.resolver, locator, Purpose::Callee)?;
        let selection = self.context.normal_selection(selection.clone())?;
        let page =
            uses::page(self.context.project, self.context.snapshot, &callee.symbol, &selection, |it| {
                uses::is_caller(&callee.symbol, it)
            })?;
        let call = |caller: &Use| CallRow {
            class: caller.class.as_str().into(),
            reference: !caller.is_call() && !self.resolver.is_call(&caller.edge),
            through_base: matches!(caller.via, Via::Base(_)),
            ..self.call(&caller.edge)
        };
        Ok(Calls {
            symbol: row(&callee),
            total: page.total,
            offset: page.offset,
            rows: page.rows.iter().map(call).collect(),
            unlisted: page.unlisted,
        })
    }

    fn callees(&self, locator: &str) -> Result<Calls, Error> {
        let function = self.context.locate(&self.resolver, locator, Purpose::Function)?;
        let edges = self.context.callees(&function, GraphMode::ComputeIfMissing);
        let alternatives = Alternatives::new(&self.resolver);
        let call = |edge: &Edge| CallRow {
            candidates: alternatives.of(edge).iter().map(row).collect(),
            ..self.call(edge)
        };
        Ok(Calls {
            symbol: row(&function),
            total: edges.len(),
            offset: 0,
            rows: edges.iter().map(call).collect(),
            unlisted: None,
        })
    }

    fn call(&self, edge: &Edge) -> CallRow {
        let caller = Found::around(&self.resolver, edge).map(|found| found.symbol);
        CallRow {
            path: self.context.snapshot.file(edge.file).path.to_string(),
            line: edge.site.position.line,
            text: edge.text(),
            caller: caller.as_ref().map(|symbol| symbol.qualified_name.clone()),
            caller_id: caller.map(|symbol| symbol.id.to_string()),
            class: edge.binding.class.as_str().into(),
            basis: edge.binding.basis.words(),
            origin: self.resolver.origin(edge).label().map(Into::into),
            ambiguous: edge.binding.ambiguous,
            reference: false,
            through_base: false,
            target: edge.binding.target.map(|target| self.row_at(target)),
            candidates: Vec::new(),
        }
    }

    fn row_at(&self, at: DeclRef) -> SymbolRow {
        row(&Found::at(&self.resolver, at))
    }
}

pub(super) fn row(found: &Found) -> SymbolRow {
    SymbolRow {
        path: found.path().into(),
        name: found.decl.name.to_string(),
        qualified_name: found.symbol.qualified_name.clone(),
        kind: found.symbol.kind.as_str().into(),
        line: found.line(),
        start_line: found.decl.start_line,
        end_line: found.decl.end_line,
        definition: found.decl.is_definition(),
        symbol_id: found.symbol.id.to_string(),
        signature: found.signature().into(),
        test: found.is_test(),
    }
}
