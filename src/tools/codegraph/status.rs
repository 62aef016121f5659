//! `codegraph_status`: what the index holds, in totals.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::size::Size;
use crate::facts::{Access, Kind};
use crate::index::File;
use crate::protocol::unread_summary;
use crate::query;
use crate::resolve::Resolver;
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
pub struct Status {}

impl Request for Status {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let (snapshot, status) = (context.snapshot, context.project.status());
        let files = snapshot.files().collect_vec();
        let kinds_in = |resolver: &mut Resolver, file: &&File| {
            query::sketch(resolver, file).into_iter().map(|(_, kind)| kind).collect_vec()
        };
        let kinds: Vec<Kind> =
            files.par_iter().map_init(|| Resolver::new(snapshot), kinds_in).flatten_iter().collect();
        let calls: usize = files.par_iter().map(|file| call_count(file)).sum();
        let imports = kinds.iter().filter(|&&kind| kind == Kind::Import).count();
        let mut rows = vec![
            format!("**Files indexed:** {}", files.len()),
            format!("**Total nodes:** {}", kinds.len()),
            format!("**Total edges:** {} ({calls} calls, {imports} imports)", calls + imports),
        ];
        rows.extend(tally("Nodes by kind", kinds.iter().counts_by(|kind| kind.as_str())));
        rows.extend(tally("Languages", files.iter().counts_by(|file| file.language().name)));
        rows.extend(unread_summary(&status.unread).map(|it| format!("\n**Not parsed:** {it}")));
        if !status.skipped.is_empty() {
            rows.push(format!("\n**Skipped ({}):**", status.skipped.len()));
            rows.extend(status.skipped.iter().map(|skip| format!("- {}: {}", skip.path, skip.reason)));
        }
        let notice = |kept: usize| format!("{} more; `cgctl status` lists them", rows.len() - kept);
        Ok(Size::UNCUT.headed("**Index Status**", &rows, notice))
    }
}

fn call_count(file: &File) -> usize {
    let bodies = file.facts.bodies();
    bodies.iter().flat_map(|body| body.spelled_sites()).filter(|site| site.access == Access::Call).count()
}

fn tally(title: &str, counts: HashMap<&str, usize>) -> impl Iterator<Item = String> {
    let counts = counts.into_iter().sorted_by_key(|&(name, count)| (Reverse(count), name));
    std::iter::once(format!("\n**{title}:**")).chain(counts.map(|(name, count)| format!("- {name}: {count}")))
}
