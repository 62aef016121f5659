//! What only a watcher under the test's control can show. The rest is tested through the binaries.

use std::collections::BTreeSet;
use std::fs;

use super::*;

/// Raises no event, and grants watches up to a limit.
#[derive(Clone)]
struct SilentWatch {
    folders: Arc<Mutex<BTreeSet<PathBuf>>>,
    limit: usize,
}

impl FolderWatch for SilentWatch {
    fn watch(&self, folder: &Path) -> io::Result<()> {
        let mut folders = self.folders.lock();
        if folders.len() == self.limit {
            return Err(io::Error::other("no more watches"));
        }
        folders.insert(folder.to_owned());
        Ok(())
    }

    fn unwatch(&self, folder: &Path) {
        self.folders.lock().remove(folder);
    }
}

struct Fixture {
    project: Arc<Project>,
    watch: SilentWatch,
    _folder: tempfile::TempDir,
}

impl Fixture {
    fn new(watch_limit: usize, files: &[(&str, &str)]) -> Fixture {
        let folder = tempfile::tempdir().unwrap();
        let base = folder.path().canonicalize().unwrap();
        let watch = SilentWatch { folders: Arc::default(), limit: watch_limit };
        let engine =
            Engine::new(crate::lang::all(), base.join("cache"), base.join("data"), base.join("config.toml"));
        let project = engine.open(base.join("root"), Box::new(watch.clone()));
        let fixture = Fixture { project, watch, _folder: folder };
        for (path, text) in files {
            fixture.write(path, text);
        }
        fixture.project.sync().unwrap();
        fixture
    }

    fn write(&self, path: &str, text: &str) -> Notice {
        let path = self.project.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        Notice::Path(path)
    }

    fn watched(&self) -> Vec<String> {
        let relative =
            |folder: &PathBuf| folder.strip_prefix(self.project.root()).unwrap().display().to_string();
        self.watch.folders.lock().iter().map(relative).collect()
    }

    /// Whether the next snapshot has the file with this text.
    fn holds(&self, path: &str, text: &str) -> bool {
        let hash = source::content_hash(text.as_bytes());
        self.project.sync().unwrap().file_at(path).is_some_and(|file| file.content_hash == hash)
    }
}

#[test]
fn ignored_folders_take_no_watches() {
    let files =
        [(".gitignore", "out/"), ("out/deep/a.c", ""), ("node_modules/x/b.c", ""), ("lib/deep/c.c", "")];
    let fixture = Fixture::new(usize::MAX, &files);
    assert_eq!(fixture.watched(), ["", "lib", "lib/deep"]);

    fixture.project.notice(fixture.write(".gitignore", "lib/"));
    fixture.project.sync().unwrap();
    assert_eq!(fixture.watched(), ["", "out", "out/deep"]);

    drop(fixture.project);
    assert!(fixture.watch.folders.lock().is_empty());
}

#[test]
fn past_the_watch_limit_every_sync_sweeps_and_the_status_says_so() {
    let fixture = Fixture::new(1, &[("lib/a.c", "int a;")]);
    fixture.write("lib/a.c", "int b;");
    assert!(fixture.holds("lib/a.c", "int b;"));
    assert!(fixture.project.status().sweep_reason.unwrap().ends_with("no more watches"));
}

#[test]
fn a_write_with_no_event_is_found_by_a_sweep_or_a_rescan() {
    let fixture = Fixture::new(usize::MAX, &[("a.c", "int a;")]);
    fixture.write("a.c", "int b;");
    assert!(fixture.holds("a.c", "int a;"));
    fixture.project.sweep();
    assert!(fixture.holds("a.c", "int b;"));

    fixture.write("new/c.c", "int c;");
    fixture.project.notice(Notice::Rescan);
    assert!(fixture.holds("new/c.c", "int c;"));
}

#[test]
fn source_that_differs_from_the_snapshot_is_refused_and_read_again() {
    let fixture = Fixture::new(usize::MAX, &[("a.c", "int a;")]);
    let source = || fixture.project.source(fixture.project.sync().unwrap().file_at("a.c").unwrap());
    fixture.write("a.c", "int b;");
    assert_eq!(source(), Err(Stale));
    assert_eq!(source(), Ok("int b;".into()));
}

#[test]
fn a_file_that_changes_between_its_scan_and_its_parse_is_scanned_again() {
    let user = |name| format!("#include \"api.h\"\nAPI int {name}(void);\n");
    let fixture = Fixture::new(usize::MAX, &[("api.h", "#define API\n"), ("user.c", &user("before"))]);
    fixture.write("user.c", &user("after"));
    // The new macro makes the user due for a parse, on the strength of its old scan.
    fixture.project.notice(fixture.write("api.h", "#define API namespace n {}\n"));
    assert!(fixture.holds("user.c", &user("after")));
}

#[test]
fn include_paths_follow_the_database_and_the_configuration() {
    let database =
        |folder| format!(r#"[{{"directory": "..", "file": "a.c", "command": "cc -I{folder} a.c"}}]"#);
    let fixture = Fixture::new(usize::MAX, &[(".gitignore", "build*/"), ("a.c", "")]);
    let common = || fixture.project.sync().unwrap().include_paths().common.clone();

    fixture.write("build-debug/compile_commands.json", &database("one"));
    assert_eq!(common(), ["one"]);
    fixture.write("build-debug/compile_commands.json", &database("two"));
    assert_eq!(common(), ["two"]);
    fixture.write(".cgd.toml", r#"include_paths = ["./own/"]"#);
    assert_eq!(common(), ["own", "two"]);
    fixture.write("compile_commands.json", "{ secret");
    assert_eq!(common(), ["own"]);
    assert_eq!(
        fixture.project.status().warnings,
        ["compile_commands.json is not used (line 1 is not that of a compilation database); \
          generate it again or remove it"]
    );
}
