//! Takes include paths and macros from a `compile_commands.json`. Nothing in it is run, and none of it is shown.

mod flags;
mod search;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::index::IncludePaths;
use crate::index::paths::{Command, Define};
use crate::paths::{file_name, join};
use crate::platform::RealPath;
use crate::source::{self, Probe, Skip};
use flags::{Flags, Words};

const MAX_BYTES: u64 = 512 << 20;
const MAX_SIDE_FILE_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub(super) struct Database {
    /// The folders that were searched, whose stamps change with their entries, and the places that would be preferred.
    passed_over: Vec<Probe>,
    chosen: Option<Probe>,
    /// The files that its commands lead to.
    side_files: Vec<Probe>,
    pub include_paths: IncludePaths,
    pub warning: Option<String>,
}

impl Database {
    /// Says whether the include paths may have changed.
    pub fn refresh(&mut self, root: &Path) -> bool {
        let has_chosen = self.chosen.is_some() || !self.passed_over.is_empty();
        let content_holds = self.chosen.iter().chain(&self.side_files).all(Probe::holds);
        if has_chosen && content_holds && self.passed_over.iter().all(Probe::holds) {
            return false;
        }
        self.passed_over.clear();
        let chosen = search::find(root, &mut self.passed_over);
        if content_holds && chosen.as_ref().map(Probe::path) == self.chosen.as_ref().map(Probe::path) {
            return false;
        }
        self.side_files.clear();
        let outcome = chosen.as_ref().map(|probe| read(root, probe.path(), &mut self.side_files));
        (self.include_paths, self.warning) = match outcome {
            Some(Ok(include_paths)) => (include_paths, None),
            Some(Err(warning)) => (IncludePaths::default(), Some(warning)),
            None => Default::default(),
        };
        self.chosen = chosen;
        true
    }
}

fn read(root: &Path, path: &Path, side_files: &mut Vec<Probe>) -> Result<IncludePaths, String> {
    let warning = |reason: String| {
        let shown = path.strip_prefix(root).unwrap_or(path).display();
        format!("{shown} is not used ({reason}); generate it again or remove it")
    };
    let text = source::read_linked(path, MAX_BYTES).map_err(|skip| match skip {
        Skip::TooLarge { limit, .. } => warning(format!("larger than {limit} bytes")),
        other => warning(other.to_string()),
    })?;
    let real = path.real_path().unwrap_or_else(|_| path.to_owned());
    // The parser's own message may quote the file, which may lie outside the project.
    parse(root, real.parent().unwrap_or(root), text.as_deref().unwrap_or("[]"), side_files)
        .map_err(|error| warning(format!("line {} is not that of a compilation database", error.line())))
}

fn parse(
    root: &Path,
    folder: &Path,
    text: &str,
    side_files: &mut Vec<Probe>,
) -> serde_json::Result<IncludePaths> {
    let mut reader = Reader {
        root,
        folder,
        side_files,
        texts: FxHashMap::default(),
        commands: FxHashMap::default(),
        by_file: BTreeMap::new(),
    };
    let mut json = serde_json::Deserializer::from_str(text);
    json.deserialize_seq(&mut reader)?;
    json.end()?;
    Ok(IncludePaths::of_commands(reader.by_file))
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: String,
    file: String,
    #[serde(default)]
    command: String,
    arguments: Option<Vec<String>>,
    output: Option<String>,
}

/// Cuts each entry down as soon as it is read: the commands are most of a database.
struct Reader<'a> {
    root: &'a Path,
    /// The database's own.
    folder: &'a Path,
    side_files: &'a mut Vec<Probe>,
    texts: FxHashMap<PathBuf, String>,
    /// By working directory, flags and target, which many files share.
    commands: FxHashMap<(PathBuf, Flags, Option<String>), Arc<Command>>,
    by_file: BTreeMap<String, Arc<Command>>,
}

impl<'de> Visitor<'de> for &mut Reader<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of commands")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(entry) = entries.next_element()? {
            self.add(entry);
        }
        Ok(())
    }
}

impl Reader<'_> {
    fn add(&mut self, entry: Entry) {
        let directory = self.folder.join(entry.directory.replace('\\', "/"));
        let Some(file) = within(self.root, &directory.join(entry.file.replace('\\', "/"))) else { return };
        let words = entry.arguments.map_or_else(|| Words::of_command(&entry.command), Words::of_arguments);
        let target = entry.output.as_deref().or(words.output()).and_then(target_of);
        let flags = words.flags(|path| self.side_file(&directory.join(path)));
        let key = (directory, flags, target);
        let command = self.commands.get(&key).cloned().unwrap_or_else(|| {
            let command = Arc::new(self.command(&key.0, &key.1, key.2.clone()));
            self.commands.insert(key, command.clone());
            command
        });
        let kept = self.by_file.entry(file).or_insert_with(|| command.clone());
        if !Arc::ptr_eq(kept, &command) {
            *kept = Arc::new(Command::common_to([&**kept, &*command].into_iter()));
        }
    }

    fn command(&mut self, directory: &Path, flags: &Flags, target: Option<String>) -> Command {
        let root = self.root;
        let place = |path: &str| within(root, &directory.join(path));
        let folders: Vec<String> = flags.folders.iter().filter_map(|folder| place(folder)).unique().collect();
        let candidates = |header: String| {
            let searched = folders.iter().filter(|_| Path::new(&header).is_relative());
            place(&header).into_iter().chain(searched.filter_map(|folder| join(folder, &header))).collect()
        };
        let headers = flags.forced.iter().flat_map(|header| self.forced_headers(directory, header));
        let define = |(name, text): (&String, &Option<String>)| {
            (name.clone(), Define { text: text.clone(), is_sure: true })
        };
        Command {
            forced: headers.map(candidates).collect(),
            macros: flags.macros.iter().map(define).collect(),
            targets: target.into_iter().collect(),
            folders,
        }
    }

    /// CMake precompiles a header of its own, in the build's folder, which only includes the project's.
    fn forced_headers(&mut self, directory: &Path, header: &str) -> Vec<String> {
        if !file_name(header).starts_with("cmake_pch") {
            return vec![header.to_owned()];
        }
        let text = self.side_file(&directory.join(header));
        let included = text.lines().filter_map(|line| line.strip_prefix("#include "));
        included.map(|name| name.trim().trim_matches(['"', '<', '>']).to_owned()).collect()
    }

    /// The text of a file that a command names. Only one in the project or beside the database is read.
    fn side_file(&mut self, path: &Path) -> String {
        let read = |path: &PathBuf| {
            self.side_files.push(Probe::new(path.clone()));
            let is_near = |real: &PathBuf| real.starts_with(self.root) || real.starts_with(self.folder);
            let real = path.real_path().ok().filter(is_near);
            real.and_then(|real| source::read_linked(&real, MAX_SIDE_FILE_BYTES).ok()?).unwrap_or_default()
        };
        self.texts.entry(path.to_owned()).or_insert_with_key(read).clone()
    }
}

/// The folder in which CMake or Meson gathers the objects of one program or library.
fn target_of(object: &str) -> Option<String> {
    let object = object.replace('\\', "/");
    let end = [".dir/", ".p/"].iter().find_map(|suffix| object.find(suffix))?;
    Some(object[..end].to_owned())
}

/// The project's name for an absolute path, which may reach the root through a link.
fn within(root: &Path, path: &Path) -> Option<String> {
    let relative =
        |path: PathBuf| Some(crate::platform::slashed(path.strip_prefix(root).ok()?)?.into_owned());
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            _ => normal.push(part),
        }
    }
    relative(normal).or_else(|| relative(path.real_path().ok()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(database: &serde_json::Value) -> IncludePaths {
        parse(Path::new("/tree"), Path::new("/tree/build"), &database.to_string(), &mut Vec::new()).unwrap()
    }

    #[test]
    fn a_relative_directory_starts_at_the_database() {
        let paths = check(&json!([
            {"directory": "..", "file": "x.c", "arguments": ["cl", "/Iinc\\win", "/I", "shared", "/I/usr/include"]},
            {"directory": ".", "file": "/tree/y.c", "arguments": ["cc", "-Igen", "-I../shared"]},
            {"directory": "/elsewhere", "file": "z.c", "arguments": ["cc", "-I/tree/other"]},
        ]));
        assert_eq!(paths.by_file["x.c"].folders, ["inc/win", "shared"]);
        assert_eq!(paths.common, ["inc/win", "shared", "build/gen"]);
    }

    #[test]
    fn a_presets_database_is_found_and_the_files_that_it_names_are_followed() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().real_path().unwrap();
        let write = |path: &str, text: &str| {
            std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            std::fs::write(root.join(path), text).unwrap();
        };
        let mut database = Database::default();
        database.refresh(&root);
        write(
            "CMakePresets.json",
            r#"{"configurePresets": [{"binaryDir": "${sourceDir}/work/${presetName}"}]}"#,
        );
        write("work/dev/compile_commands.json", r#"[{"file": "../../x.c", "command": "cc @x.rsp"}]"#);
        write("work/dev/x.rsp", "-I../../one");
        database.refresh(&root);
        assert_eq!(database.include_paths.common, ["one"]);

        write("work/dev/x.rsp", "-include cmake_pch.h");
        write("work/dev/cmake_pch.h", &format!("#include \"{}\"\n", root.join("all.h").display()));
        database.refresh(&root);
        assert_eq!(database.include_paths.by_file["x.c"].forced, [["all.h"]]);
    }

    #[test]
    fn a_file_that_is_compiled_twice_is_sure_only_of_what_both_commands_say() {
        let paths = check(&json!([
            {"directory": "..", "file": "x.c", "command": "cc -DBOTH -DONE -o CMakeFiles/one.dir/x.o"},
            {"directory": "..", "file": "x.c", "command": "cc -DBOTH -o two.p/x.o"},
        ]));
        let command = &paths.by_file["x.c"];
        assert_eq!([command.macros["BOTH"].is_sure, command.macros["ONE"].is_sure], [true, false]);
        assert_eq!(command.targets, ["CMakeFiles/one", "two"]);
    }
}
