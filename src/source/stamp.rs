//! Tells by stat alone that a file has not changed, and knows when stat cannot tell.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::platform::{changed_nanos, inode, modified_nanos};

/// Well above the tick of the clock that dates files.
const FINE_TICK: Duration = Duration::from_millis(50);
/// For file systems that keep whole seconds, or every second one.
const COARSE_TICK: Duration = Duration::from_secs(3);

/// Equal stamps prove equal content, if the first was taken before the content was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    inode: u64,
    modified: i128,
    changed: i128,
}

impl Stamp {
    /// `None` for a file written so lately that another write could leave the same times.
    pub fn of(metadata: &Metadata) -> Option<Stamp> {
        let stamp = Stamp::raw(metadata);
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        stamp.is_settled(now.as_nanos() as i128).then_some(stamp)
    }

    /// `None` too on a file system with coarse times, which may well not date its folders.
    pub fn of_folder(metadata: &Metadata) -> Option<Stamp> {
        Stamp::of(metadata).filter(|it| !it.is_coarse())
    }

    pub fn is_of(&self, metadata: &Metadata) -> bool {
        *self == Stamp::raw(metadata)
    }

    fn raw(metadata: &Metadata) -> Stamp {
        Stamp {
            size: metadata.len(),
            inode: inode(metadata),
            modified: modified_nanos(metadata),
            changed: changed_nanos(metadata),
        }
    }

    fn is_coarse(&self) -> bool {
        self.changed % Duration::from_secs(1).as_nanos() as i128 == 0
    }

    fn is_settled(&self, now: i128) -> bool {
        let tick = if self.is_coarse() { COARSE_TICK } else { FINE_TICK };
        [self.modified, self.changed].iter().all(|time| time.abs_diff(now) > tick.as_nanos())
    }
}

/// A file that no watch covers, as it was just before it was read. Links are followed.
#[derive(Debug)]
pub struct Probe {
    path: PathBuf,
    seen: Seen,
}

#[derive(Debug, PartialEq, Eq)]
enum Seen {
    Absent,
    Settled(Stamp),
    TooRecent,
}

impl Probe {
    pub fn new(path: PathBuf) -> Probe {
        Probe { seen: look(&path), path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn exists(&self) -> bool {
        self.seen != Seen::Absent
    }

    /// Whether what was read after the probe was made still stands.
    pub fn holds(&self) -> bool {
        self.seen != Seen::TooRecent && self.seen == look(&self.path)
    }
}

fn look(path: &Path) -> Seen {
    fs::metadata(path)
        .map_or(Seen::Absent, |metadata| Stamp::of(&metadata).map_or(Seen::TooRecent, Seen::Settled))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: i128 = 1_000_000;
    const SECOND: i128 = 1000 * MILLISECOND;

    fn changed_at(changed: i128) -> Stamp {
        Stamp { size: 1, inode: 1, modified: 0, changed }
    }

    #[test]
    fn a_recent_change_is_not_trusted_whatever_the_modification_time_says() {
        let time = 100 * SECOND + 7;
        assert!(!changed_at(time).is_settled(time + 4 * MILLISECOND));
        assert!(changed_at(time).is_settled(time + SECOND));
    }

    #[test]
    fn whole_seconds_take_longer_to_settle() {
        assert!(!changed_at(100 * SECOND).is_settled(102 * SECOND));
        assert!(changed_at(100 * SECOND).is_settled(104 * SECOND));
    }
}
