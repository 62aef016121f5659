//! `find_unreferenced`: the symbols for which no use is found.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Navigation, Window};
use crate::protocol::navigation::{Listing, UnreferencedRow};
use crate::query::unreferenced::{Options, Unreferenced, unreferenced};
use crate::resolve::Resolver;
use crate::tools::paths::normal_path;
use crate::tools::questions::row as symbol_row;
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FindUnreferenced {
    /// A file or a folder.
    path: Option<String>,
    /// Uses by tests do not count.
    #[serde(default)]
    exclude_tests: bool,
    /// For an application: also list what a library would offer to others.
    #[serde(default)]
    include_public: bool,
}

impl Navigation for FindUnreferenced {
    type Row = UnreferencedRow;
    const NARROWING: &str = "narrow with path";

    fn list(&self, context: &Context, window: Window) -> Result<Listing<UnreferencedRow>, Failure> {
        let (resolver, path) = (
            Resolver::new(context.snapshot),
            normal_path(context.project.root(), self.path.as_deref().unwrap_or_default())?,
        );
        if !path.is_empty() && context.snapshot.files_starting_with(&format!("{path}/")).next().is_none() {
            context.file(&path)?;
        }
        let options = Options { excludes_tests: self.exclude_tests, includes_public: self.include_public };
        let mut found = unreferenced(context.project, &resolver, options);
        found.retain(|it| crate::paths::and_above(it.found.path()).any(|above| above == path));
        let has_groups = found.iter().any(|it| it.group.is_some());
        let row = |Unreferenced { found, group }| Ok(UnreferencedRow { symbol: symbol_row(&found), group });
        let mut listing = window.listing(
            "Symbols with no use found".into(),
            "a use was found for each symbol, or one may be unseen",
            found,
            row,
        )?;
        listing
            .notes
            .extend(has_groups.then(|| "The symbols of a group are used only by each other.".into()));
        listing.notes.extend((!self.include_public).then(|| "Entry points, overrides and a library's public interface are left out; includePublic (--include-public) lists the last.".into()));
        Ok(listing)
    }
}
