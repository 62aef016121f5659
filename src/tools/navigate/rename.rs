//! `plan_rename`: the patch that renames a symbol.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Navigation, Window, described};
use crate::project::Stale;
use crate::protocol::Error;
use crate::protocol::navigation::{EditRow, Listing};
use crate::query::locate::Purpose;
use crate::query::rename::{self, Plan, Refusal};
use crate::resolve::Resolver;
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlanRename {
    symbol: String,
    new_name: String,
}

impl Navigation for PlanRename {
    type Row = EditRow;
    const NARROWING: &str = "apply the patch, which has all";

    fn list(&self, context: &Context, window: Window) -> Result<Listing<EditRow>, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let subject = context.locate(&resolver, &self.symbol, Purpose::Anything)?;
        let Plan { edits, patch, unlisted } =
            match rename::plan(context.project, &resolver, &subject.symbol, self.new_name.trim()) {
                Ok(plan) => plan,
                Err(Refusal::Stale) => return Err(Stale.into()),
                Err(Refusal::Invalid(message)) => return Err(Error::invalid(message).into()),
            };
        let rows = edits.into_iter().flat_map(|(file, edits)| {
            edits.into_iter().map(|edit| EditRow {
                path: file.path.to_string(),
                line: edit.position.line,
                column: edit.position.column + 1,
                text: edit.new,
            })
        });
        let listing = window.listing(
            format!("Edits that rename {}", described(&subject)),
            "nothing to change",
            rows.collect(),
            Ok,
        )?;
        Ok(Listing { patch: Some(patch), unlisted: Some(unlisted), ..listing })
    }
}
