//! `file_dependencies`: what a file or a folder imports, what imports it, or the map of the project.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Navigation, Window};
use crate::index::File;
use crate::paths;
use crate::protocol::navigation::{DependencyRow, FolderRow, Landmark, Listing, Reached};
use crate::protocol::{Error, unread_summary};
use crate::query::dependencies::{self, Chain};
use crate::query::map;
use crate::resolve::Resolver;
use crate::tools::{Context, Failure, normal_path};

const ENTRY_POINTS_SHOWN: usize = 8;
const SYMBOLS_SHOWN: usize = 12;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileDependencies {
    /// A file or a folder.
    path: Option<String>,
    #[serde(default)]
    direction: Direction,
    #[serde(default)]
    transitive: bool,
    #[serde(default)]
    group_by: Grouping,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Direction {
    #[default]
    Uses,
    UsedBy,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Grouping {
    #[default]
    File,
    Folder,
}

impl Navigation for FileDependencies {
    type Row = DependencyRow;
    const NARROWING: &str = "narrow with path, or groupBy folder";

    fn list(&self, context: &Context, window: Window) -> Result<Listing<DependencyRow>, Failure> {
        let path = normal_path(context.project.root(), self.path.as_deref().unwrap_or_default())?;
        if path.is_empty() {
            return project_map(context, window);
        }
        let (path, start) = files_at(context, &path)?;
        let (direction, title) = match self.direction {
            Direction::Uses => (dependencies::Direction::Uses, format!("What {path} uses")),
            Direction::UsedBy => (dependencies::Direction::UsedBy, format!("What uses {path}")),
        };
        let reach = dependencies::reach(context.snapshot, &start, direction, self.transitive);
        let files = reach.files();
        let sizes = files.iter().counts_by(|file| paths::folder(&file.path));
        let shown = match self.group_by {
            Grouping::File => files,
            Grouping::Folder => files.into_iter().unique_by(|file| paths::folder(&file.path)).collect(),
        };
        let row = |file: &File| {
            let (reached, folder) = (self.reached(file, reach.chain(file)), paths::folder(&file.path));
            Ok(DependencyRow::Reached(match self.group_by {
                Grouping::File => reached,
                Grouping::Folder => {
                    Reached { path: shown_folder(folder), files: Some(sizes[folder]), ..reached }
                }
            }))
        };
        let title = title + if self.transitive { ", directly or not" } else { " directly" };
        let mut listing = window.listing(title, "none found among the files of the project", shown, row)?;
        let light =
            start.iter().filter(|it| it.rules().is_light()).map(|it| it.language().name).unique().join(", ");
        listing.notes.extend(
            (!light.is_empty())
                .then(|| format!("imports are not read in {light}; ask for a symbol's references")),
        );
        Ok(listing)
    }
}

impl FileDependencies {
    fn reached(&self, file: &File, chain: Chain) -> Reached {
        let line = match self.direction {
            Direction::Uses => chain.lines.last(),
            Direction::UsedBy => chain.lines.first(),
        };
        Reached {
            path: file.path.to_string(),
            line: line.copied().unwrap_or(1),
            chain: chain.files.iter().map(|file| file.path.to_string()).collect(),
            chain_lines: chain.lines,
            files: None,
            other_platform: !chain.is_native,
        }
    }
}

/// The files under a folder, or the one that a path or its end names; and how to show that.
fn files_at<'a>(context: &Context<'a>, path: &str) -> Result<(String, Vec<&'a File>), Error> {
    let folder = format!("{path}/");
    let inside = context.snapshot.files().filter(|file| file.path.starts_with(&folder)).collect_vec();
    if !inside.is_empty() {
        return Ok((folder, inside));
    }
    context.one_file_like(path).map(|file| (file.path.to_string(), vec![file]))
}

fn project_map(context: &Context, window: Window) -> Result<Listing<DependencyRow>, Failure> {
    let landmark = |file: &File, line, kind: &str, name, used_by| {
        DependencyRow::Landmark(Landmark {
            path: file.path.to_string(),
            line,
            kind: kind.into(),
            name,
            used_by,
        })
    };
    let entry_points = map::entry_points(context.snapshot);
    let entries = entry_points.iter().take(ENTRY_POINTS_SHOWN).map(|entry| {
        landmark(entry.file, entry.line, "entry_point", entry.function.map(|name| name.to_string()), None)
    });
    let most_used = map::most_used(&Resolver::new(context.snapshot));
    let symbols = most_used.iter().take(SYMBOLS_SHOWN).map(|(found, files)| {
        landmark(
            found.file,
            found.line(),
            "much_used",
            Some(found.symbol.qualified_name.clone()),
            Some(*files),
        )
    });
    let folders = map::folders(context.snapshot).into_iter().map(|folder| {
        DependencyRow::Folder(FolderRow {
            path: shown_folder(folder.path),
            line: 1,
            kind: "folder".into(),
            files: folder.files,
            uses: folder.uses.into_iter().map(shown_folder).collect(),
        })
    });
    let rows = entries.chain(symbols).chain(folders).collect();
    let title = "Entry points, much used symbols and folders".into();
    let mut listing = window.listing(title, "the project has no source files", rows, Ok)?;
    if entry_points.len() > ENTRY_POINTS_SHOWN {
        let rest = entry_points.len() - ENTRY_POINTS_SHOWN;
        listing.notes.push(format!("entry points left out: {rest}; a search for `main` lists more"));
    }
    let unread = unread_summary(&context.project.texts(context.snapshot).unread());
    listing.notes.extend(unread.map(|it| format!("not parsed: {it}")));
    Ok(listing)
}

fn shown_folder(folder: &str) -> String {
    if folder.is_empty() { "." } else { folder }.into()
}
