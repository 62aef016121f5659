//! `find_symbol` and `list_file_symbols`: lists of symbols.

use globset::GlobBuilder;
use schemars::JsonSchema;
use serde::Deserialize;

use super::layout::Layout;
use super::rows::Row;
use crate::protocol::Error;
use crate::query;
use crate::query::search::{Files, Filter, MatchKind, Search};
use crate::resolve::Resolver;
use crate::tools::arguments::{KindName, number, search_text};
use crate::tools::budget::Budget;
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

const SYMBOLS: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FindSymbol {
    /// A name, a qualified name, or part of a name or a signature.
    #[schemars(extend("alias" = "name"))]
    query: String,
    #[serde(default = "number::<20>")]
    #[schemars(range(min = 1, max = 500))]
    limit: usize,
    /// Only whole names, in any case.
    #[serde(default)]
    exact_only: bool,
    /// Only symbols declared in this file.
    file: Option<String>,
    /// Only symbols declared in files that match this glob.
    file_pattern: Option<String>,
    #[serde(flatten)]
    listing: Listing,
}

#[derive(Deserialize, JsonSchema)]
pub struct ListFileSymbols {
    /// A path relative to the project root.
    file: String,
    #[schemars(range(min = 1, max = 2000), extend("default" = SYMBOLS))]
    limit: Option<usize>,
    #[serde(flatten)]
    listing: Listing,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Listing {
    /// Only symbols of these kinds.
    symbol_types: Option<Vec<KindName>>,
    /// Only the members of this class or namespace.
    container: Option<String>,
    #[serde(default)]
    hide_namespaces: bool,
    /// Leave out shortName and container.
    #[serde(default)]
    compact: bool,
    #[serde(flatten)]
    layout: Layout,
}

impl Request for FindSymbol {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let files = match (&self.file, &self.file_pattern) {
            (None, None) => Files::All,
            (Some(file), None) => Files::One(context.file(file)?),
            (None, Some(pattern)) => matching(pattern)?,
            (Some(_), Some(_)) => return Err(Error::invalid("give `file` or `filePattern`, not both").into()),
        };
        let search = Search {
            query: search_text(&self.query)?,
            loosest: if self.exact_only {
                MatchKind::CaseInsensitiveShortName
            } else {
                MatchKind::MetadataMatch
            },
            by_name: true,
            by_container: true,
            files,
            filter: self.listing.filter(),
            limit: self.limit,
        };
        let hits = search.run(&Resolver::new(context.snapshot));
        Ok(self.listing.write(hits.rows.iter().map(Row::matched), hits.truncated))
    }
}

impl Request for ListFileSymbols {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let mut symbols = query::outline(&Resolver::new(context.snapshot), context.file(&self.file)?);
        let filter = self.listing.filter();
        symbols.retain(|found| filter.admits(&found.symbol));
        let render = |kept| self.listing.write(symbols.iter().take(kept).map(Row::of), symbols.len() > kept);
        Ok(Budget::UNASKED
            .unless_given(self.limit)
            .fit(symbols.len().min(self.limit.unwrap_or(SYMBOLS)), render)?)
    }
}

fn matching<'s>(pattern: &str) -> Result<Files<'s>, Error> {
    let pattern = pattern.replace('\\', "/");
    let glob = GlobBuilder::new(pattern.trim_start_matches("./")).build();
    let refuse = |fault: globset::Error| {
        Error::invalid(format!(
            "`filePattern` is not a glob: {}; write one such as `src/**/*.h`",
            fault.kind()
        ))
    };
    let set = globset::GlobSet::builder().add(glob.map_err(refuse)?).build();
    Ok(Files::Matching(set.map_err(refuse)?))
}

impl Listing {
    fn filter(&self) -> Filter {
        Filter {
            kinds: self.symbol_types.iter().flatten().map(|kind| kind.0).collect(),
            container: self.container.clone(),
            hide_namespaces: self.hide_namespaces,
        }
    }

    fn write<'s>(&self, rows: impl Iterator<Item = Row<'s>>, truncated: bool) -> String {
        let mut rows: Vec<Row> = rows.map(|row| if self.compact { row.compact() } else { row }).collect();
        if let Some(last) = rows.last_mut().filter(|_| truncated) {
            last.truncated = Some("more rows follow; raise limit, or narrow with symbolTypes or container");
        }
        self.layout.write(&rows)
    }
}
