//! The stored form of anything that holds [`Name`]s: compressed, with a string table of its own.
//!
//! Serde cannot hand state to a nested value, so the table in use is kept in a thread-local while a
//! record is packed or unpacked. Anywhere else a name is written as its text.

use std::cell::RefCell;

use bincode::config::{Configuration, Limit, LittleEndian, Varint};
use rustc_hash::FxHashMap;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Name;

/// No record unpacks to more than this, so a damaged length cannot exhaust memory.
const MAX_UNPACKED_BYTES: usize = 1 << 30;

const ENCODING: Configuration<LittleEndian, Varint, Limit<MAX_UNPACKED_BYTES>> =
    bincode::config::standard().with_limit();

#[derive(Default)]
struct Table {
    names: Vec<Name>,
    places: FxHashMap<u32, u32>,
}

thread_local! {
    static TABLE: RefCell<Option<Table>> = const { RefCell::new(None) };
}

/// Packs a value. [`unpack`] gives it back in any process of the same build.
pub fn pack<T: Serialize>(value: &T) -> Vec<u8> {
    let (payload, table) = with_table(Table::default(), || encode(value));
    let texts: Vec<&str> = table.names.iter().map(|name| name.as_str()).collect();
    let mut record = encode(&texts);
    record.extend_from_slice(&payload);
    lz4_flex::compress_prepend_size(&record)
}

/// The value that was packed, or `None` for bytes that are not such a record.
pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (size, compressed) = lz4_flex::block::uncompressed_size(bytes).ok()?;
    if size > MAX_UNPACKED_BYTES {
        return None;
    }
    let record = lz4_flex::decompress(compressed, size).ok()?;
    let (texts, used): (Vec<&str>, _) = bincode::serde::borrow_decode_from_slice(&record, ENCODING).ok()?;
    let table = Table { names: texts.into_iter().map(Name::new).collect(), ..Table::default() };
    let (decoded, _) = with_table(table, || bincode::serde::decode_from_slice(&record[used..], ENCODING));
    decoded.ok().map(|(value, _)| value)
}

fn encode<T: Serialize>(value: &T) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, ENCODING).expect("stored types have sized fields only")
}

fn with_table<R>(table: Table, work: impl FnOnce() -> R) -> (R, Table) {
    let outer = TABLE.replace(Some(table));
    let result = work();
    (result, TABLE.replace(outer).unwrap_or_default())
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let place = TABLE.with_borrow_mut(|table| {
            let Table { names, places } = table.as_mut()?;
            Some(*places.entry(self.number()).or_insert_with(|| {
                names.push(*self);
                names.len() as u32 - 1
            }))
        });
        match place {
            Some(place) => serializer.serialize_u32(place),
            None => serializer.serialize_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
        TABLE.with_borrow(|table| match table {
            Some(table) => {
                let place = u32::deserialize(deserializer)? as usize;
                table.names.get(place).copied().ok_or_else(|| D::Error::custom("name outside the table"))
            }
            None => Ok(Name::new(&String::deserialize(deserializer)?)),
        })
    }
}
