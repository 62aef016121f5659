//! Reads refs and their logs from a stack of reftables. It scans the blocks in order, and uses no index.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use gix::ObjectId;
use gix::zlib::Inflate;

pub(super) const LIST_FILE: &str = "reftable/tables.list";
/// Git may compact the stack between our reading of the list and of a table.
const ATTEMPTS: usize = 5;
const REF_BLOCK: u8 = b'r';
const LOG_BLOCK: u8 = b'g';
/// What a footer holds after its copy of the header: five positions and a checksum.
const FOOTER_REST: usize = 44;

#[derive(Clone)]
pub(super) enum Target {
    Object(ObjectId),
    Symbolic(String),
}

/// One move of a ref.
pub(super) struct Move {
    pub from: ObjectId,
    pub to: ObjectId,
    pub seconds: u64,
    pub message: String,
}

pub(super) struct Stack {
    /// Oldest first.
    tables: Vec<Table>,
    pub refs: BTreeMap<String, Target>,
}

impl Stack {
    pub fn read(git_folder: &Path) -> io::Result<Stack> {
        let is_compacted = |error: &io::Error| error.kind() == io::ErrorKind::NotFound;
        let mut attempts = (1..ATTEMPTS).map(|_| Stack::read_once(git_folder));
        let settled = attempts.find(|attempt| !attempt.as_ref().is_err_and(is_compacted));
        settled.unwrap_or_else(|| Stack::read_once(git_folder))
    }

    fn read_once(git_folder: &Path) -> io::Result<Stack> {
        let mut stack = Stack { tables: Vec::new(), refs: BTreeMap::new() };
        let list = git_folder.join(LIST_FILE);
        let names = if list.is_file() { fs::read_to_string(&list)? } else { String::new() };
        for name in names.lines().filter(|name| !name.is_empty()) {
            let damaged = || io::Error::other(format!("{name} is damaged"));
            let path = list.with_file_name(name);
            if !fs::metadata(&path)?.is_file() {
                return Err(damaged());
            }
            let table = Table::new(fs::read(path)?).ok_or_else(damaged)?;
            table.apply_refs(&mut stack.refs).ok_or_else(damaged)?;
            stack.tables.push(table);
        }
        Ok(stack)
    }

    /// Newest first. `None` if a log is damaged.
    pub fn log(&self, name: &str) -> Option<Vec<Move>> {
        let mut moves = BTreeMap::new();
        for table in &self.tables {
            table.apply_log(name, &mut moves)?;
        }
        // An entry with no object on either side only says that the log exists.
        Some(moves.into_values().flatten().filter(|it| !it.from.is_null() || !it.to.is_null()).collect())
    }
}

struct Table {
    /// Without the footer.
    bytes: Vec<u8>,
    header_length: usize,
    id_length: usize,
    /// Zero if there are no logs, or nothing else.
    log_start: usize,
}

impl Table {
    fn new(mut bytes: Vec<u8>) -> Option<Table> {
        let (header_length, id_length) = match (bytes.get(..5)?, bytes.get(24..28)?) {
            (b"REFT\x01", _) => (24, 20),
            (b"REFT\x02", b"sha1") => (28, 20),
            (b"REFT\x02", b"s256") => (28, 32),
            _ => return None,
        };
        let footer = bytes.split_off(bytes.len().checked_sub(header_length + FOOTER_REST)?);
        let positions = footer.strip_prefix(bytes.get(..header_length)?)?;
        let log_start = Cursor(positions.get(24..)?).number(8)?;
        Some(Table { bytes, header_length, id_length, log_start })
    }

    /// Where a block's content starts, and its length. `None` if no block of the kind starts there.
    fn block(&self, start: usize, kind: u8) -> Option<(usize, usize)> {
        // The first block counts the file's header as its own.
        let head = start.max(self.header_length);
        let length = Cursor(self.bytes.get(head..)?.strip_prefix(&[kind])?).number(3)?;
        Some((head + 4, (start + length).saturating_sub(head + 4)))
    }

    fn apply_refs(&self, refs: &mut BTreeMap<String, Target>) -> Option<()> {
        let mut start = 0;
        while let Some((content, length)) = self.block(start, REF_BLOCK) {
            for_each_record(self.bytes.get(content..content + length)?, |key, kind, value| {
                let name = String::from_utf8_lossy(key).into_owned();
                let _update_index = value.varint()?;
                match kind {
                    0 => refs.remove(&name),
                    1 | 2 => refs.insert(name, Target::Object(value.id(self.id_length)?)),
                    3 => refs.insert(name, Target::Symbolic(value.text()?)),
                    _ => return None,
                };
                let peeled_length = if kind == 2 { self.id_length } else { 0 };
                value.take(peeled_length).map(drop)
            })?;
            let end = content + length;
            start = end + self.bytes[end..].iter().take_while(|&&padding| padding == 0).count();
        }
        Some(())
    }

    /// A key ends in the number of its update, inverted so that the newest comes first.
    fn apply_log(&self, name: &str, moves: &mut BTreeMap<Vec<u8>, Option<Move>>) -> Option<()> {
        let (mut start, wanted) = (self.log_start, format!("{name}\0"));
        while let Some((content, length)) = self.block(start, LOG_BLOCK) {
            let mut block = vec![0; length + 1];
            let (_, read, written) = Inflate::default().once(&self.bytes[content..], &mut block).ok()?;
            for_each_record(block.get(..length).filter(|_| written == length)?, |key, kind, value| {
                let entry = if kind == 0 { None } else { Some(self.log_entry(value)?) };
                moves.extend(key.strip_prefix(wanted.as_bytes()).map(|update| (update.to_vec(), entry)));
                Some(())
            })?;
            start = content + read;
        }
        Some(())
    }

    fn log_entry(&self, value: &mut Cursor) -> Option<Move> {
        let (from, to) = (value.id(self.id_length)?, value.id(self.id_length)?);
        let (_name, _email, seconds, _zone) = (value.text()?, value.text()?, value.varint()?, value.take(2)?);
        Some(Move { from, to, seconds, message: value.text()? })
    }
}

/// `read_value` is given a record's key and kind, and must read all the rest of it.
fn for_each_record(
    block: &[u8],
    mut read_value: impl FnMut(&[u8], u64, &mut Cursor) -> Option<()>,
) -> Option<()> {
    let (rest, restarts) = block.split_last_chunk()?;
    let length = rest.len().checked_sub(3 * usize::from(u16::from_be_bytes(*restarts)))?;
    let (mut records, mut key) = (Cursor(&rest[..length]), Vec::new());
    while !records.0.is_empty() {
        let (shared, length_and_kind) = (records.varint()?, records.varint()?);
        key.truncate(shared.try_into().ok()?);
        key.extend(records.take((length_and_kind >> 3).try_into().ok()?)?);
        read_value(&key, length_and_kind & 7, &mut records)?;
    }
    Some(())
}

struct Cursor<'b>(&'b [u8]);

impl<'b> Cursor<'b> {
    fn take(&mut self, length: usize) -> Option<&'b [u8]> {
        self.0.split_off(..length)
    }

    fn number(&mut self, length: usize) -> Option<usize> {
        let number = self.take(length)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        number.try_into().ok()
    }

    /// As the offsets of a pack are written: each further byte adds one, so a number has one spelling.
    fn varint(&mut self) -> Option<u64> {
        let mut number = 0u64;
        loop {
            let byte = *self.0.split_off_first()?;
            number |= u64::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Some(number);
            }
            number = number.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    fn id(&mut self, length: usize) -> Option<ObjectId> {
        ObjectId::try_from(self.take(length)?).ok()
    }

    fn text(&mut self) -> Option<String> {
        let length = self.varint()?.try_into().ok()?;
        Some(String::from_utf8_lossy(self.take(length)?).into_owned())
    }
}
