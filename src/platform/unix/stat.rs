//! What the file system knows of a file beyond its content, and how to open one safely.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

const NANOS_PER_SECOND: i128 = 1_000_000_000;

pub fn inode(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// When the content was last written, in nanoseconds since 1970. A program can set this at will.
pub fn modified_nanos(metadata: &Metadata) -> i128 {
    i128::from(metadata.mtime()) * NANOS_PER_SECOND + i128::from(metadata.mtime_nsec())
}

/// When anything about the file last changed, in nanoseconds since 1970. No program can set this.
pub fn changed_nanos(metadata: &Metadata) -> i128 {
    i128::from(metadata.ctime()) * NANOS_PER_SECOND + i128::from(metadata.ctime_nsec())
}

/// Opens for reading. It fails on a symbolic link, and does not wait for the writer of a FIFO.
pub fn open_unlinked(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

/// Whether the file has another name, through which a write raises no event in this one's folder.
pub fn is_hard_linked(metadata: &Metadata) -> bool {
    metadata.nlink() > 1
}
