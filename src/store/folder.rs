//! Gets sled open: takes the folder's lock, tells busy from damaged, and starts afresh after damage.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::thread;
use std::time::Duration;

use crate::platform::create_private_folder;
use crate::source::is_absent;

const LOCK_FILE: &str = "lock";
/// Present only while sled is opening, so whoever finds it knows that the last try ended the process.
const OPENING_MARKER: &str = "opening";
const DATA_FOLDER: &str = "sled";

/// Records are read once and then live in the index, so sled's own cache earns nothing.
const SLED_CACHE_BYTES: u64 = 2 << 20;
/// A process that is closing the store holds it a moment longer.
const BUSY_RETRIES: u32 = 20;
const BUSY_PAUSE: Duration = Duration::from_millis(10);

#[derive(Debug, thiserror::Error)]
pub(super) enum Trouble {
    #[error("another process has it open")]
    Busy,
    /// Starting afresh would not help.
    #[error("{0}")]
    Unusable(io::Error),
    #[error("{0}")]
    Damaged(String),
}

impl Trouble {
    pub fn panicked() -> Trouble {
        Trouble::Damaged("sled panicked".to_owned())
    }
}

impl From<sled::Error> for Trouble {
    fn from(error: sled::Error) -> Trouble {
        let sled::Error::Io(error) = error else { return Trouble::Damaged(error.to_string()) };
        match error.kind() {
            // sled has no kind of error for this.
            _ if error.to_string().contains("could not acquire lock") => Trouble::Busy,
            ErrorKind::PermissionDenied
            | ErrorKind::ReadOnlyFilesystem
            | ErrorKind::StorageFull
            | ErrorKind::QuotaExceeded
            | ErrorKind::FileTooLarge => Trouble::Unusable(error),
            _ => Trouble::Damaged(error.to_string()),
        }
    }
}

pub(super) struct Database {
    /// Declared first, so that it is closed before the lock is let go.
    sled: sled::Db,
    lock: File,
}

impl Database {
    pub fn open_patiently(folder: &Path) -> Result<Database, String> {
        let mut result = Database::open(folder);
        for _ in 0..BUSY_RETRIES {
            if !matches!(result, Err(Trouble::Busy)) {
                break;
            }
            thread::sleep(BUSY_PAUSE);
            result = Database::open(folder);
        }
        result.map_err(|trouble| trouble.to_string())
    }

    pub fn open(folder: &Path) -> Result<Database, Trouble> {
        let lock = take_lock(folder)?;
        let opened = if folder.join(OPENING_MARKER).exists() {
            Err(Trouble::Damaged("the last attempt to open it never finished".to_owned()))
        } else {
            open_sled(folder)
        };
        let sled = match opened {
            Err(damage @ Trouble::Damaged(_)) => start_afresh(folder, &damage)?,
            other => other?,
        };
        Ok(Database { sled, lock })
    }

    pub fn rebuild(self, folder: &Path, damage: &Trouble) -> Result<Database, Trouble> {
        let Database { sled, lock } = self;
        // Closing writes, and may trip over the same damage.
        catch_unwind(AssertUnwindSafe(|| drop(sled))).ok();
        Ok(Database { sled: start_afresh(folder, damage)?, lock })
    }

    pub fn tree(&self) -> &sled::Tree {
        &self.sled
    }
}

fn take_lock(folder: &Path) -> Result<File, Trouble> {
    create_private_folder(folder).map_err(Trouble::Unusable)?;
    let lock = File::create(folder.join(LOCK_FILE)).map_err(Trouble::Unusable)?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err(Trouble::Busy),
        Err(TryLockError::Error(error)) => Err(Trouble::Unusable(error)),
    }
}

fn start_afresh(folder: &Path, damage: &Trouble) -> Result<sled::Db, Trouble> {
    tracing::warn!("rebuilding the damaged store in {}: {damage}", folder.display());
    match fs::remove_dir_all(folder.join(DATA_FOLDER)) {
        Err(error) if !is_absent(&error) => Err(Trouble::Unusable(error)),
        _ => open_sled(folder),
    }
}

fn open_sled(folder: &Path) -> Result<sled::Db, Trouble> {
    let marker = folder.join(OPENING_MARKER);
    File::create(&marker).map_err(Trouble::Unusable)?;
    // With no timer to flush it, an idle store costs no CPU.
    let config = sled::Config::new()
        .path(folder.join(DATA_FOLDER))
        .cache_capacity(SLED_CACHE_BYTES)
        .flush_every_ms(None);
    let opened = catch_unwind(AssertUnwindSafe(|| config.open()));
    fs::remove_file(marker).map_err(Trouble::Unusable)?;
    Ok(opened.map_err(|_| Trouble::panicked())??)
}
