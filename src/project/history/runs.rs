//! Review runs on disk: one JSON file each in the data folder, which no clearing of the cache reaches.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use jiff::Timestamp;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::git::{Repository, WorkTree};
use crate::platform::create_private_folder;
use crate::project::Project;
use crate::protocol::run::{RUN_FORMAT, Run};
use crate::protocol::{Code, Error};

const EXTENSION: &str = ".json";
const HEAD_BYTES: u64 = 4 << 10;
const UNREADABLE_NAMED: usize = 3;
const ABANDONED_AFTER: std::time::Duration = std::time::Duration::from_secs(60);

/// What a run is of.
#[derive(serde::Deserialize)]
pub struct RunHead {
    pub pull_request: Option<u32>,
    pub head: crate::protocol::run::RunSide,
    pub target: crate::protocol::run::RunSide,
}

/// The runs of one project, which its worktrees share.
pub struct Runs {
    folder: PathBuf,
}

impl Project {
    pub(super) fn runs(&self, repository: &Repository) -> Runs {
        Runs::of(&self.engine.data_folder, repository.work_tree(), self.root())
    }
}

impl Runs {
    /// The folder's name is part of the stored format.
    fn of(data_folder: &Path, work_tree: &WorkTree, root: &Path) -> Runs {
        let project: PathBuf = work_tree.repository().join(work_tree.way_down(root)).components().collect();
        let name = project.file_name().unwrap_or_default().to_string_lossy();
        let label: String = name.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
        let hash = xxh3_64(project.as_os_str().as_encoded_bytes());
        Runs { folder: data_folder.join("runs").join(format!("{label}-{hash:016x}")) }
    }

    pub fn new_id(now: Timestamp) -> String {
        now.strftime("%Y%m%d-%H%M%S-%6f").to_string()
    }

    pub fn get(&self, id: &str) -> Result<Run, Error> {
        if !self.ids().any(|known| known == id) {
            let message = "this project has no run of that id; `cgctl review` and graph_findings give one";
            return Err(Error::new(Code::RunNotFound, message));
        }
        self.read(id).map_err(|cause| {
            let message = format!("cannot read the run {}: {cause}", self.path(id).display());
            Error::new(Code::RunNotFound, message)
        })
    }

    /// The latest whose head passes. One that cannot be read is passed over, and left for a version that can.
    pub fn latest(&self, is_wanted: impl Fn(&RunHead) -> bool) -> Option<Run> {
        self.ids()
            .filter(|id| self.head(id).is_some_and(|it| is_wanted(&it)))
            .find_map(|id| self.read(&id).ok())
    }

    pub fn latest_of(&self, pull_request: u32) -> Option<Run> {
        self.latest(|run| run.pull_request == Some(pull_request))
    }

    /// Newest first.
    pub fn all(&self) -> impl Iterator<Item = Run> {
        self.ids().filter_map(|id| self.read(&id).ok())
    }

    /// Adds to the error for a run that was not found those that could not be looked into.
    pub fn with_unreadable(&self, mut error: Error) -> Error {
        let unreadable = self.ids().filter_map(|id| Some((self.path(&id), self.read(&id).err()?)));
        for (path, cause) in unreadable.take(UNREADABLE_NAMED) {
            error.message += &format!(". Cannot read the run {}: {cause}", path.display());
        }
        error
    }

    /// A run's findings are nearly all of it, and come after its sides.
    fn head(&self, id: &str) -> Option<RunHead> {
        let mut start = Vec::new();
        fs::File::open(self.path(id)).ok()?.take(HEAD_BYTES).read_to_end(&mut start).ok()?;
        let cut = memchr::memmem::find(&start, b",\n  \"commits\"").map(|end| [&start[..end], b"}"].concat());
        serde_json::from_slice(&cut.or_else(|| fs::read(self.path(id)).ok())?).ok()
    }

    /// Removes what a process left that was killed as it wrote.
    fn sweep(&self) {
        let is_old = |file: &fs::DirEntry| {
            Some(file.metadata().ok()?.modified().ok()?.elapsed().ok()? > ABANDONED_AFTER)
        };
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if file.file_name().as_encoded_bytes().starts_with(b".tmp") && is_old(&file) == Some(true) {
                fs::remove_file(file.path()).ok();
            }
        }
    }

    /// The file appears whole, or not at all.
    pub fn put(&self, run: &Run) -> Result<(), Error> {
        let write = || -> io::Result<()> {
            create_private_folder(&self.folder)?;
            self.sweep();
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec_pretty(run)?)?;
            file.as_file().sync_all()?;
            file.persist_noclobber(self.path(&run.id))?;
            Ok(())
        };
        write().map_err(|cause| {
            let folder = self.folder.display();
            let message = format!("cannot store the run in {folder}: {cause}; make that folder writable");
            Error::new(Code::GraphUnavailable, message)
        })
    }

    /// Newest first.
    fn ids(&self) -> impl Iterator<Item = String> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let ids =
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(EXTENSION)?.to_owned()));
        ids.sorted().rev()
    }

    fn read(&self, id: &str) -> Result<Run, String> {
        let damaged = |cause: serde_json::Error| format!("it is damaged ({cause}); review again");
        let bytes = fs::read(self.path(id)).map_err(|cause| cause.to_string())?;
        let run: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        match run["format"].as_u64().filter(|&format| format != u64::from(RUN_FORMAT)) {
            Some(format) => Err(format!("it is in format {format}, which needs a later cgd")),
            None => serde_json::from_value(run).map_err(damaged),
        }
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}{EXTENSION}"))
    }
}
