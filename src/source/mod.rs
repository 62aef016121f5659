//! Decides which files belong to a project, and reads them. Never parses them.

mod encodings;
mod filter;
mod formats;
mod secrets;
mod selection;
mod stamp;
mod unparsed;

use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::index::language::Language;
use crate::platform::RealPath;
use crate::platform::open_unlinked;
pub use encodings::EncodingRule;
pub use filter::{IgnoreFile, RepositoryRules, Scope, Tracked};
pub use secrets::holds_secrets;
pub use selection::Selection;
pub use stamp::{Probe, Stamp};
pub use unparsed::{Unparsed, is_prose};

/// As git does, look for a NUL only this far into a file.
const BINARY_PROBE_BYTES: usize = 8000;
/// Nobody writes this many statements on one line. A long line of data has none.
const MINIFIED_LINE_STATEMENTS: usize = 200;

/// Why a file that belongs to the project is not in its index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Skip {
    #[error("binary: it holds NUL bytes")]
    Binary,
    #[error(
        "too large: {size} bytes, over the limit of {limit}; raise `max_file_bytes` under [limits] in .cgd.toml"
    )]
    TooLarge { size: u64, limit: u64 },
    #[error("minified: most of it is in lines of hundreds of statements")]
    Minified,
    #[error("unreadable: {0}")]
    Unreadable(String),
    #[error("not a regular file: a FIFO, a socket or a device")]
    Special,
    #[error("a symbolic link, and links are not followed")]
    Link,
    #[error("its name is not valid UTF-8")]
    BadName,
    #[error("{0}")]
    Refused(String),
    #[error("cgd failed on it, which is a bug in cgd; the log has the details")]
    Panicked,
    #[error("its path has a line break, which could pass for a part of an answer; rename it")]
    LineBreak,
    #[error("quarantined: parsing it ended the daemon, and then a process of its own; an edit lifts this")]
    Quarantined,
    #[error("not source: it is {0}")]
    OtherFormat(String),
}

impl From<io::Error> for Skip {
    fn from(error: io::Error) -> Skip {
        Skip::Unreadable(error.to_string())
    }
}

/// Whether an error says only that nothing is at the path.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The bytes of a regular file of at most `limit` bytes. A link is not followed.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Skip> {
    let file =
        open_unlinked(path).map_err(|error| if path.is_symlink() { Skip::Link } else { error.into() })?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(Skip::Special);
    }
    check_size(metadata.len(), limit)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    // It may be growing.
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, limit)?;
    Ok(bytes)
}

/// Whether a file starts as no text does, so that the rest need not be read.
pub fn starts_as_binary(path: &Path) -> bool {
    let mut head = Vec::new();
    let read =
        open_unlinked(path).and_then(|file| file.take(BINARY_PROBE_BYTES as u64).read_to_end(&mut head));
    read.is_err() || decode(&head).contains('\0')
}

/// The text of a file that cgd does not parse, unless it is binary or holds a private key.
pub fn quotable(bytes: &[u8]) -> Option<String> {
    Some(decode(bytes)).filter(|text| !text.contains('\0') && !secrets::has_private_key(text))
}

/// The text of a file of settings, which may be a link and need not exist.
pub fn read_linked(path: &Path, limit: u64) -> Result<Option<String>, Skip> {
    match path.real_path() {
        Ok(real) => Ok(Some(decode(&read(&real, limit)?))),
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

pub fn check_path(path: &str) -> Result<(), Skip> {
    if path.contains(['\n', '\r']) { Err(Skip::LineBreak) } else { Ok(()) }
}

pub fn check_size(size: u64, limit: u64) -> Result<(), Skip> {
    if size > limit { Err(Skip::TooLarge { size, limit }) } else { Ok(()) }
}

/// The same for both kinds of line ending, so that a checkout with CRLF shares its facts with its commit.
pub fn content_hash(bytes: &[u8]) -> u128 {
    let (mut hasher, mut start) = (Xxh3::new(), 0);
    for carriage_return in memchr::memmem::find_iter(bytes, b"\r\n") {
        hasher.update(&bytes[start..carriage_return]);
        start = carriage_return + 1;
    }
    hasher.update(&bytes[start..]);
    hasher.digest128()
}

/// UTF-8, unless a byte-order mark says otherwise. Stray bytes are replaced.
pub fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return text.into_owned();
    }
    // Only `\n` ends a line for the parsers, and old Mac files have none but the last, which an editor adds.
    // Among other line endings a stray `\r` is none to git, but would start a line of an answer that quotes it.
    let has_line_feeds = text.trim_end_matches('\n').contains('\n');
    text.replace("\r\n", "\n").replace('\r', if has_line_feeds { " " } else { "\n" })
}

/// Refuses text that no person wrote, or that is no program.
pub fn check_text(text: &str, language: &Language) -> Result<(), Skip> {
    let head = &text.as_bytes()[..text.len().min(BINARY_PROBE_BYTES)];
    if memchr::memchr(0, head).is_some() {
        return Err(Skip::Binary);
    }
    if let Some(format) = formats::other_format(text).filter(|_| !language.conventions.is_template) {
        return Err(Skip::OtherFormat(format.into()));
    }
    let is_dense = |line: &&str| {
        line.len() > MINIFIED_LINE_STATEMENTS
            && memchr::memchr_iter(b';', line.as_bytes()).nth(MINIFIED_LINE_STATEMENTS).is_some()
    };
    let dense_bytes: usize = text.lines().filter(is_dense).map(str::len).sum();
    if dense_bytes > text.len() / 2 { Err(Skip::Minified) } else { Ok(()) }
}
