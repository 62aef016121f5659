//! Finds a project's compilation database, among the folders that builds are usually put in.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use crate::paths::join;
use crate::source::{self, Probe};

const FILE_NAME: &str = "compile_commands.json";
const PRESET_FILES: [&str; 2] = ["CMakeUserPresets.json", "CMakePresets.json"];
const MAX_PRESET_BYTES: u64 = 1 << 20;

/// As deep as `build/linux/x64/debug`.
const MAX_DEPTH: usize = 4;
/// Each folder that is passed over costs every question two calls of stat.
const MAX_FOLDERS: usize = 32;

/// The shallowest database, and of those the first by name. `passed_over` gets all that the choice rests on.
pub(super) fn find(root: &Path, passed_over: &mut Vec<Probe>) -> Option<Probe> {
    let mut pending = VecDeque::from([(root.to_owned(), 0)]);
    for _ in 0..MAX_FOLDERS {
        let (folder, depth) = pending.pop_front()?;
        let database = Probe::new(folder.join(FILE_NAME));
        if database.exists() {
            return Some(database);
        }
        passed_over.extend([database, Probe::new(folder.clone())]);
        let inner = match depth {
            0 => build_folders(root, passed_over),
            MAX_DEPTH => continue,
            // The folders of a build hold its objects, and no other build.
            _ if folder.join("CMakeCache.txt").exists() => continue,
            _ => subfolders(&folder, |name| !name.starts_with('.')),
        };
        pending.extend(inner.into_iter().map(|inner| (inner, depth + 1)));
    }
    None
}

fn build_folders(root: &Path, passed_over: &mut Vec<Probe>) -> Vec<PathBuf> {
    let is_build = |name: &str| name.to_ascii_lowercase().contains("build") || name == "out";
    let mut folders = subfolders(root, is_build);
    folders.sort_by_key(|folder| {
        folder.file_name().is_none_or(|name| !name.as_encoded_bytes().starts_with(b"build"))
    });
    for presets in PRESET_FILES.map(|name| Probe::new(root.join(name))).into_iter().filter(Probe::exists) {
        folders.extend(preset_folders(presets.path()).iter().map(|folder| root.join(folder)));
        passed_over.push(presets);
    }
    folders.into_iter().unique().collect()
}

fn subfolders(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map_while(Result::ok);
    let wanted = entries.filter(|entry| entry.file_name().to_str().is_some_and(&is_wanted));
    let may_be_folders = wanted.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
    may_be_folders.map(|entry| entry.path()).sorted().collect()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Presets {
    configure_presets: Vec<Preset>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preset {
    binary_dir: Option<String>,
}

/// The folders of the project in or under which CMake's presets build.
fn preset_folders(path: &Path) -> Vec<String> {
    let text = source::read_linked(path, MAX_PRESET_BYTES).ok().flatten().unwrap_or_default();
    let presets = serde_json::from_str(&text).map_or(Vec::new(), |file: Presets| file.configure_presets);
    let fixed_part = |preset: Preset| {
        let written = preset.binary_dir?;
        let relative = written.strip_prefix("${sourceDir}/").unwrap_or(&written);
        let fixed =
            relative.split('/').take_while(|part| !part.is_empty() && !part.contains(['$', ':'])).join("/");
        join("", &fixed).filter(|folder| !folder.is_empty())
    };
    presets.into_iter().filter_map(fixed_part).collect()
}
