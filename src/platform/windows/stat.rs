//! What the file system knows of a file beyond its content, and how to open one safely.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::path::Path;

/// Windows counts ticks of 100 nanoseconds since 1601.
const TICKS_BEFORE_1970: i128 = 116_444_736_000_000_000;
const NANOS_PER_TICK: i128 = 100;

/// Metadata holds no file number here. The time of creation tells most successors apart.
pub fn inode(metadata: &Metadata) -> u64 {
    metadata.creation_time()
}

pub fn modified_nanos(metadata: &Metadata) -> i128 {
    (i128::from(metadata.last_write_time()) - TICKS_BEFORE_1970) * NANOS_PER_TICK
}

/// Metadata holds no time that programs cannot set, so a write that restores size and time goes unseen.
pub fn changed_nanos(metadata: &Metadata) -> i128 {
    modified_nanos(metadata)
}

/// The flag that stops at a link would also stop at the placeholder of a file in cloud storage.
pub fn open_unlinked(path: &Path) -> io::Result<File> {
    if path.is_symlink() {
        return Err(io::Error::other("it is a link"));
    }
    File::open(path)
}

/// Every file is checked by stat here, so none needs telling apart.
pub fn is_hard_linked(_metadata: &Metadata) -> bool {
    false
}
