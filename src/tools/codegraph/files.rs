//! `codegraph_files`: the indexed files as a tree, a list, or by language.

use std::cmp::Reverse;

use globset::GlobBuilder;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::counted;
use super::size::Size;
use crate::index::File;
use crate::paths;
use crate::protocol::Error;
use crate::tools::arguments::yes;
use crate::tools::table::Request;
use crate::tools::{Context, Failure, normal_path};

const MAX_DEPTH: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Files {
    /// A folder.
    path: Option<String>,
    /// A glob.
    pattern: Option<String>,
    #[serde(default)]
    format: Format,
    #[serde(default = "yes")]
    include_metadata: bool,
    #[schemars(range(min = 1, max = MAX_DEPTH))]
    max_depth: Option<usize>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Tree,
    Flat,
    Grouped,
}

impl Request for Files {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let files = self.chosen(context)?;
        if files.is_empty() {
            return Ok(
                "No files found; `path` is a folder of the project, and `pattern` a glob such as **/*.h"
                    .into(),
            );
        }
        let heading = format!("**Project Structure ({} files)**", files.len());
        let rows = match self.format {
            Format::Tree if self.max_depth.is_none() => return Ok(self.deepest_tree(&heading, &files)),
            Format::Tree => self.tree(&files, self.max_depth.unwrap_or(MAX_DEPTH)),
            Format::Flat => files.iter().map(|file| format!("- {}", self.label(file, &file.path))).collect(),
            Format::Grouped => self.by_language(&files),
        };
        Ok(Size::LIST.headed(&heading, &rows, |kept| narrowing(rows.len() - kept)))
    }
}

fn narrowing(cut: usize) -> String {
    format!("{cut} more rows; narrow with `path` or `pattern`")
}

impl Files {
    fn chosen<'s>(&self, context: &Context<'s>) -> Result<Vec<&'s File>, Error> {
        let given = self.path.as_deref().filter(|&path| path != "/").unwrap_or_default();
        let folder = normal_path(context.project.root(), given)?;
        let refuse = |fault: globset::Error| {
            Error::invalid(format!(
                "`pattern` is not a glob: {}; write one such as `src/**/*.h`",
                fault.kind()
            ))
        };
        let pattern = self.pattern.as_deref().filter(|it| !it.is_empty()).unwrap_or("*").replace('\\', "/");
        let glob = GlobBuilder::new(pattern.trim_start_matches("./")).build().map_err(refuse)?;
        let glob = globset::GlobSet::builder().add(glob).build().map_err(refuse)?;
        let is_chosen = |file: &&File| {
            let below = file
                .path
                .strip_prefix(&folder)
                .filter(|rest| folder.is_empty() || rest.is_empty() || rest.starts_with('/'));
            below.is_some_and(|below| {
                [&file.path, below.trim_start_matches('/'), paths::file_name(&file.path)]
                    .iter()
                    .any(|it| glob.is_match(it))
            })
        };
        Ok(context.snapshot.files().filter(is_chosen).collect())
    }

    /// Folders are closed from the deepest up, until the tree fits.
    fn deepest_tree(&self, heading: &str, files: &[&File]) -> String {
        let depth_of = |file: &&File| file.path.matches('/').count() + 1;
        let deepest = files.iter().map(depth_of).max().unwrap_or(1);
        // Above the folder that holds them all, a tree says nothing.
        let least =
            1 + files.iter().map(|file| paths::shared_folders(&files[0].path, &file.path)).min().unwrap_or(0);
        let rows_at = |depth: usize| {
            let closed =
                format!("... truncated: folders below depth {depth} are closed; open one with `path`");
            self.tree(files, depth).into_iter().chain((depth < deepest).then_some(closed)).collect_vec()
        };
        let size = Size::UNCUT.after(heading).after("");
        let mut depths = (least..=deepest.min(least + MAX_DEPTH)).rev();
        let rows = depths.find_map(|depth| Some(rows_at(depth)).filter(|rows| size.holds(&rows.join("\n"))));
        let rows = rows.unwrap_or_else(|| rows_at(least));
        Size::UNCUT.headed(heading, &rows, |kept| narrowing(rows.len() - kept))
    }

    /// Folders come first. One at the greatest depth says how many files it holds.
    fn tree(&self, files: &[&File], depth: usize) -> Vec<String> {
        let steps = |file: &&'_ File| {
            let folders = paths::folder(&file.path)
                .split('/')
                .filter(|it| !it.is_empty())
                .map(|it| (false, it.to_owned()));
            folders.chain([(true, paths::file_name(&file.path).to_owned())]).take(depth).collect_vec()
        };
        let sorted =
            files.iter().map(|file| (steps(file), *file)).sorted_by(|one, other| one.0.cmp(&other.0));
        let (mut rows, mut previous) = (Vec::new(), Vec::new());
        for (held, (steps, file)) in sorted.dedup_by_with_count(|one, other| one.0 == other.0) {
            let shared = steps.iter().zip(&previous).take_while(|(one, other)| one == other).count();
            for (level, (is_file, name)) in steps.iter().enumerate().skip(shared) {
                let label = match is_file {
                    true => self.label(file, name),
                    false if level + 1 == depth => format!("{name}/ ({})", counted(held, "file")),
                    false => format!("{name}/"),
                };
                rows.push("  ".repeat(level) + &label);
            }
            previous = steps;
        }
        rows
    }

    fn by_language(&self, files: &[&File]) -> Vec<String> {
        let groups = files.iter().into_group_map_by(|file| file.language().name).into_iter();
        let groups = groups.sorted_by_key(|(language, files)| (Reverse(files.len()), *language));
        let rows = |(language, files): (&str, Vec<&&File>)| {
            let heading = format!("**{language} ({})**", files.len());
            std::iter::once(heading)
                .chain(files.iter().map(|file| format!("- {}", self.label(file, &file.path))))
                .collect_vec()
        };
        groups.flat_map(rows).collect()
    }

    fn label(&self, file: &File, name: &str) -> String {
        let metadata = format!(" ({}, {} symbols)", file.language().name, file.symbol_count());
        format!("{name}{}", if self.include_metadata { &metadata } else { "" })
    }
}
