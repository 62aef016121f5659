//! Where clients and the daemon meet, and where the daemon keeps its files.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use directories::ProjectDirs;
use serde::{Deserialize, Serialize};

use crate::platform;
use crate::platform::RealPath;

pub const HOME_VARIABLE: &str = "CGD_HOME";

/// One daemon serves each home.
#[derive(Clone, Debug)]
pub struct Home {
    /// Holds the lock and the socket.
    run: PathBuf,
    /// `CGD_HOME`, made absolute.
    chosen: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Folders {
    pub cache: PathBuf,
    pub data: PathBuf,
    pub logs: PathBuf,
    pub config_file: PathBuf,
}

impl Home {
    /// Creates nothing. `XDG_*` has no say: MCP hosts strip it, and must reach the same daemon as a shell.
    pub fn locate() -> io::Result<Self> {
        if let Some(chosen) = env::var_os(HOME_VARIABLE).filter(|value| !value.is_empty()) {
            let chosen = std::path::absolute(chosen)?;
            return Ok(Self { run: chosen.join("run"), chosen: Some(chosen) });
        }
        let user = env::home_dir().filter(|folder| folder.is_absolute());
        let user = user.ok_or_else(|| io::Error::other("there is no home folder; set HOME or CGD_HOME"))?;
        Ok(Self { run: user.join(".cgd"), chosen: None })
    }

    pub fn chosen(&self) -> Option<&Path> {
        self.chosen.as_deref()
    }

    pub fn run_folder(&self) -> &Path {
        &self.run
    }

    pub fn lock_file(&self) -> PathBuf {
        self.run.join("lock")
    }

    /// The same for every spelling of the home, once its folder exists.
    pub fn socket(&self) -> PathBuf {
        platform::socket_path(&self.run.real_path().unwrap_or_else(|_| self.run.clone()))
    }

    pub fn folders(&self) -> Folders {
        match &self.chosen {
            Some(chosen) => Folders::under(chosen),
            None => self.recorded().or_else(Folders::of_system).unwrap_or_else(|| Folders::under(&self.run)),
        }
    }

    /// Fixes the folders for later daemons, whose environment may differ. Call it under the lock.
    pub fn record_folders(&self) -> io::Result<()> {
        if self.chosen.is_some() || self.recorded().is_some() {
            return Ok(());
        }
        fs::write(self.record_file(), serde_json::to_vec_pretty(&self.folders())?)
    }

    fn recorded(&self) -> Option<Folders> {
        serde_json::from_slice(&fs::read(self.record_file()).ok()?).ok()
    }

    fn record_file(&self) -> PathBuf {
        self.run.join("folders.json")
    }
}

impl Folders {
    fn under(folder: &Path) -> Self {
        Self {
            cache: folder.join("cache"),
            data: folder.join("data"),
            logs: folder.join("logs"),
            config_file: folder.join("config.toml"),
        }
    }

    fn of_system() -> Option<Self> {
        let system = ProjectDirs::from("", "", "cgd")?;
        Some(Self {
            cache: system.cache_dir().into(),
            data: system.data_dir().into(),
            logs: system.state_dir().unwrap_or(system.data_local_dir()).join("logs"),
            config_file: system.config_dir().join("config.toml"),
        })
    }
}
