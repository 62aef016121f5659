//! `locate_code`: the symbols that a bug report, a stack trace or a task is most likely about.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Navigation, Window};
use crate::protocol::navigation::{Listing, LocatedRow};
use crate::query::relevance::{Ranked, Report, rank};
use crate::resolve::Resolver;
use crate::tools::arguments::{MAX_REPORT_BYTES, number, search_text};
use crate::tools::questions::row as symbol_row;
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
pub struct LocateCode {
    /// The whole text, with its traces and its code.
    #[schemars(length(max = MAX_REPORT_BYTES))]
    query: String,
    #[serde(default = "number::<10>")]
    #[schemars(range(min = 1, max = 500))]
    limit: usize,
}

impl Navigation for LocateCode {
    type Row = LocatedRow;
    const NARROWING: &str = "lower limit";

    fn list(&self, context: &Context, window: Window) -> Result<Listing<LocatedRow>, Failure> {
        let (resolver, report) = (Resolver::new(context.snapshot), Report::read(search_text(&self.query)?));
        let ranked = rank(context.project, &resolver, &report, self.limit)?;
        let row = |Ranked { found, why, .. }| Ok(LocatedRow { symbol: symbol_row(&found), why });
        window.listing(
            "Likeliest places, best first".into(),
            "no symbol has a word of the text; try other words",
            ranked,
            row,
        )
    }
}
