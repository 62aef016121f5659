//! `find_text`: a search of strings, comments or all text.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sources::{Paths, Sources};
use super::{Navigation, Window};
use crate::index::File;
use crate::project::Stale;
use crate::protocol::Error;
use crate::protocol::navigation::{Listing, TextRow};
use crate::query::text::{self, Hit, HitKind, TextSearch, Within};
use crate::query::{Found, locate, testing};
use crate::resolve::Resolver;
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
        let search = TextSearch::new(&self.text, within)
            .map_err(|_| Error::invalid("the text is too long to search for; give a part of it"))?;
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

        let row = |Hit { file, position, kind, .. }| {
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
        window.listing(title, "not found in the indexed source files; try a shorter part", hits, row)
    }
}

fn word_for(kind: HitKind) -> &'static str {
    match kind {
        HitKind::String => "string",
        HitKind::Comment => "comment",
        HitKind::Code => "code",
        HitKind::Format | HitKind::Piece => "format",
    }
}
