//! `find_text`: a search of strings, comments or all text.

use itertools::Either;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sources::{MAX_QUOTED_BYTES, Paths, Sources};
use super::{Navigation, Window};
use crate::index::File;
use crate::project::Stale;
use crate::protocol::Error;
use crate::protocol::navigation::{Listing, TextRow};
use crate::query::text::{self, Hit, HitKind, PlainSearch, TextSearch, Within};
use crate::query::{Found, locate};
use crate::resolve::{Resolver, testing};
use crate::tools::arguments::excerpt;
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
pub struct FindText {
    /// Literal. Case counts if it has a capital.
    text: String,
    #[serde(default)]
    r#in: Part,
    #[serde(flatten)]
    paths: Paths,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Part {
    Strings,
    Comments,
    #[default]
    All,
}

impl Navigation for FindText {
    type Row = TextRow;
    const NARROWING: &str = "narrow with in, pathPrefix or excludeTests";

    fn list(&self, context: &Context, window: Window) -> Result<Listing<TextRow>, Failure> {
        if self.text.trim().is_empty() {
            return Err(Error::invalid("the text is empty; give a word, a phrase or a message").into());
        }
        let (within, title) = match self.r#in {
            Part::Strings => (Within::Strings, "Strings"),
            Part::Comments => (Within::Comments, "Comments"),
            Part::All => (Within::All, "Lines"),
        };
        let too_long = || Error::invalid("the text is too long to search for; give a part of it");
        let search = TextSearch::new(&self.text, within).map_err(|_| too_long())?;
        let keeps = self.paths.filter(context)?;
        let files: Vec<&File> = context.snapshot.files().filter(|file| keeps(&file.path)).collect();
        let hits_in = |file| Ok(search.hits(file, &context.project.source(file)?));
        let hits: Result<Vec<_>, Stale> = files.into_par_iter().map(hits_in).collect();
        let (resolver, mut sources) = (Resolver::new(context.snapshot), Sources::new(context));
        let is_kept = |hit: &Hit| {
            !(self.paths.exclude_tests && testing::holds_place(&resolver, hit.file, hit.position))
        };
        let mut hits = hits?.into_iter().flatten().filter(is_kept).collect();
        text::rank(&mut hits);

        let mut row = |Hit { file, position, kind, .. }| {
            let name = |found: Found| found.symbol.qualified_name.clone();
            Ok(TextRow {
                path: file.path.to_string(),
                line: position.line,
                kind: word_for(kind).into(),
                r#in: locate::enclosing(&resolver, file, position).map(name),
                text: sources.quote(file, position)?,
            })
        };
        let title = format!("{title} with {:?}", excerpt(&self.text));
        let (others, if_none) = match within {
            Within::All => {
                let search = PlainSearch::new(&self.text).map_err(|_| too_long())?;
                (unparsed_rows(context, &search, keeps), "not found in any text file; try a shorter part")
            }
            _ => (Vec::new(), "not found in the source files; try a shorter part, or `in` all"),
        };
        let items = hits.into_iter().map(Either::Left).chain(others.into_iter().map(Either::Right)).collect();
        window.listing(title, if_none, items, |item: Either<Hit, TextRow>| item.either(&mut row, Ok))
    }
}

fn unparsed_rows(context: &Context, search: &PlainSearch, keeps: impl Fn(&str) -> bool) -> Vec<TextRow> {
    let texts = context.project.texts(context.snapshot);
    let paths: Vec<&str> = texts.all().map(|it| &*it.path).filter(|it| keeps(it)).collect();
    let rows_of = |path: &str| {
        let lines = texts.read(path).map(|text| search.lines(&text, MAX_QUOTED_BYTES)).unwrap_or_default();
        let row = |(line, text)| TextRow { path: path.into(), line, kind: "text".into(), r#in: None, text };
        lines.into_iter().map(row).collect::<Vec<_>>()
    };
    paths.into_par_iter().flat_map_iter(rows_of).collect()
}

fn word_for(kind: HitKind) -> &'static str {
    match kind {
        HitKind::String => "string",
        HitKind::Comment => "comment",
        HitKind::Code => "code",
        HitKind::Format | HitKind::Piece => "format",
    }
}
