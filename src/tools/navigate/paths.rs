//! `call_paths`: how one function leads to another.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Navigation, Window};
use crate::protocol::navigation::{Listing, PathRow, PathStep};
use crate::query::locate::Purpose;
use crate::query::paths::{Step, paths};
use crate::resolve::Resolver;
use crate::tools::arguments::number;
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
pub struct CallPaths {
    from: String,
    to: String,
    via: Option<String>,
    #[serde(default = "number::<3>")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
}

impl Navigation for CallPaths {
    type Row = PathRow;
    const NARROWING: &str = "narrow with via";

    fn list(&self, context: &Context, window: Window) -> Result<Listing<PathRow>, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let locate = |locator| context.locate(&resolver, locator, Purpose::Function);
        let (from, to) = (locate(&self.from)?, locate(&self.to)?.symbol);
        let via = self.via.as_deref().map(locate).transpose()?.map(|via| via.symbol);
        let mut paths = paths(context.snapshot, from.at, &to, via.as_deref(), self.limit + 1);
        let has_more = paths.found.len() > self.limit;
        paths.found.truncate(self.limit);

        let step = |step: &Step| PathStep {
            name: resolver.symbol(step.callee).qualified_name.clone(),
            path: context.snapshot.file(step.caller.file).path.to_string(),
            line: step.line,
            class: step.class.as_str().into(),
            indirect: step.through.is_some(),
            through: step.through.map(|slot| resolver.symbol(slot).qualified_name.clone()),
        };
        let row = |steps: Vec<Step>| {
            let steps: Vec<_> = steps.iter().map(step).collect();
            Ok(PathRow { path: steps[0].path.clone(), line: steps[0].line, steps })
        };
        let by_way = via.map(|via| format!(" via {}", via.qualified_name)).unwrap_or_default();
        let title = format!("Paths from {} to {}{by_way}", from.symbol.qualified_name, to.qualified_name);
        let if_none = "no path found (syntactic); a function handed on as a callback is not followed";
        let mut listing = window.listing(title, if_none, paths.found, row)?;
        listing.truncated |= has_more || !paths.is_thorough;
        if has_more {
            listing.notes.push("truncated: there are more paths; raise limit, or narrow with via".into());
        } else if !paths.is_thorough {
            listing.notes.push("truncated: the search reached its limit; start nearer to the goal".into());
        }
        Ok(listing)
    }
}
