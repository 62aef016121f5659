//! Git's configuration, from every level and include. It is read for what it says, and nothing in it is run.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gix::config::file::{includes, init};
use gix::config::path::interpolate;
use gix::config::{File, Source};
use gix::refs::FullName;

use super::WorkTree;
use super::repository::explain;

/// The folder that git is installed under. Git itself would know better, but it is not run.
static PREFIX: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| Some(which::which("git").ok()?.parent()?.parent()?.to_owned()));

pub struct Settings {
    file: File,
    /// Where relative paths start.
    top: Option<PathBuf>,
    /// Why a part of the configuration is not in force.
    pub fault: Option<String>,
}

impl Settings {
    /// `before_reading` is told each file that has a say, or would if it existed.
    pub fn read(work_tree: Option<&WorkTree>, mut before_reading: impl FnMut(&Path)) -> Settings {
        let top = work_tree.map(|work_tree| work_tree.top.clone());
        let mut settings = Settings { file: File::default(), top, fault: None };
        let shared = work_tree.map(|work_tree| (work_tree.common_folder.join("config"), Source::Local));
        for (path, source) in outer_files().into_iter().chain(shared) {
            before_reading(&path);
            settings.add(path, source);
        }
        if let Some(work_tree) = work_tree.filter(|_| settings.is_on("extensions.worktreeConfig")) {
            let path = work_tree.git_folder.join("config.worktree");
            before_reading(&path);
            settings.add(path, Source::Worktree);
        }
        if let Ok(Some(from_environment)) = File::from_env(init::Options::default()) {
            settings.file.append(from_environment).ok();
        }
        settings.follow_includes(work_tree, before_reading);
        settings
    }

    fn add(&mut self, path: PathBuf, source: Source) {
        if path.is_file() {
            let file = File::from_path_no_includes(path.clone(), source);
            if let Err(cause) = file.and_then(|file| self.file.append(file).map(drop)) {
                self.fault = Some(format!("{}: {}", path.display(), explain(&cause)));
            }
        }
    }

    fn follow_includes(&mut self, work_tree: Option<&WorkTree>, mut before_reading: impl FnMut(&Path)) {
        if ["include", "includeIf"].into_iter().all(|name| self.file.sections_by_name(name).is_none()) {
            return;
        }
        let branch = work_tree.and_then(|work_tree| {
            work_tree.head_files().iter().for_each(|path| before_reading(path));
            FullName::try_from(work_tree.branch()?).ok()
        });
        let conditions = includes::conditional::Context {
            git_dir: work_tree.map(|work_tree| &*work_tree.git_folder),
            branch_name: branch.as_ref().map(FullName::as_ref),
        };
        let home = env::home_dir();
        let includes = includes::Options::follow(abbreviations(home.as_deref()), conditions);
        let options = init::Options { includes, ..init::Options::default() };
        if let Err(cause) = self.file.resolve_includes_with_observer(options, before_reading) {
            self.fault = Some(explain(&cause));
        }
    }

    pub fn ignores_case(&self) -> bool {
        self.is_on("core.ignoreCase")
    }

    /// The ignore file that applies beside the repository's own.
    pub fn excludes_file(&self) -> Option<PathBuf> {
        self.user_file("core.excludesFile", "ignore")
    }

    pub fn attributes_file(&self) -> Option<PathBuf> {
        self.user_file("core.attributesFile", "attributes")
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        self.file.string(key).map(|value| value.to_string())
    }

    fn is_on(&self, key: &str) -> bool {
        matches!(self.file.boolean(key), Ok(Some(true)))
    }

    fn user_file(&self, key: &str, default: &str) -> Option<PathBuf> {
        let Some(written) = self.file.path(key) else {
            return gix::path::env::xdg_config(default, &mut |name| env::var_os(name));
        };
        let path = written.interpolate(abbreviations(env::home_dir().as_deref())).ok()?;
        if path.is_absolute() { Some(path) } else { Some(self.top.as_ref()?.join(path)) }
    }
}

/// What `~` and `%(prefix)` stand for.
fn abbreviations(home: Option<&Path>) -> interpolate::Context<'_> {
    interpolate::Context { git_install_dir: PREFIX.as_deref(), home_dir: home, ..Default::default() }
}

/// The system's files and the user's, weakest first.
fn outer_files() -> Vec<(PathBuf, Source)> {
    let is_off = env::var_os("GIT_CONFIG_NOSYSTEM")
        .is_some_and(|value| gix::config::Boolean::try_from(value).is_ok_and(|value| value.0));
    let system = match env::var_os("GIT_CONFIG_SYSTEM") {
        _ if is_off => Vec::new(),
        Some(path) => vec![path.into()],
        None => {
            let prefixes = [Path::new("/")].into_iter().chain(PREFIX.as_deref());
            prefixes.map(|prefix| prefix.join("etc/gitconfig")).collect()
        }
    };
    let user = [Source::Git, Source::User]
        .into_iter()
        .filter_map(|source| Some((source.storage_location(&mut |name| env::var_os(name))?, source)));
    system.into_iter().map(|path| (path, Source::System)).chain(user).collect()
}
