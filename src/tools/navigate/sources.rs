//! Which files a listing draws on, and the source lines that its rows quote.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::facts::Position;
use crate::index::{File, FileId};
use crate::protocol::{Error, Selection};
use crate::query::text::quote;
use crate::tools::{Context, Failure};

/// Of a longer line, a row shows the part around its subject.
pub const MAX_QUOTED_BYTES: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Paths {
    path_prefix: Option<String>,
    #[serde(default)]
    pub exclude_tests: bool,
}

impl Paths {
    pub fn selection(&self, context: &Context) -> Result<Selection, Error> {
        let (path_prefix, exclude_tests) = (self.path_prefix.clone(), self.exclude_tests);
        context.normal_selection(Selection { path_prefix, exclude_tests, ..Selection::default() })
    }

    /// Which paths may hold a row. Tests inside the other files are left for the caller to drop.
    pub fn filter(&self, context: &Context) -> Result<impl Fn(&str) -> bool + Sync + use<>, Error> {
        let prefix = self.selection(context)?.path_prefix.unwrap_or_default();
        let (exclude_tests, languages) = (self.exclude_tests, context.snapshot.languages());
        Ok(move |path: &str| path.starts_with(&prefix) && !(exclude_tests && languages.is_test_path(path)))
    }
}

/// Rows come file by file, so one text is enough to keep.
pub struct Sources<'a> {
    context: Context<'a>,
    file: Option<FileId>,
    text: Arc<str>,
    line_starts: Vec<usize>,
}

impl<'a> Sources<'a> {
    pub fn new(context: &Context<'a>) -> Sources<'a> {
        Sources { context: *context, file: None, text: Arc::default(), line_starts: Vec::new() }
    }

    /// The line at a position, without its indentation.
    pub fn quote(&mut self, file: &File, position: Position) -> Result<String, Failure> {
        if self.file != Some(file.id) {
            (self.text, self.file) = (self.context.project.source(file)?, Some(file.id));
            let later = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|end| end + 1);
            self.line_starts = std::iter::once(0).chain(later).collect();
        }
        let start_of = |line: u32| *self.line_starts.get(line as usize).unwrap_or(&self.text.len());
        let line = &self.text[start_of(position.line.saturating_sub(1))..start_of(position.line)];
        Ok(quote(line, position.column as usize, MAX_QUOTED_BYTES))
    }
}
