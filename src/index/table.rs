//! The files of a snapshot by dense id, and which of them mention a name.

use std::sync::Arc;

use super::{File, FileId};
use crate::facts::Name;
use crate::facts::leftovers::Word;

/// A bit for each file of a chunk.
type Members = u64;
const CHUNK: usize = Members::BITS as usize;
/// The size of each file's Bloom filter. A file of usual size passes about one in a hundred other names.
const FILTER_BITS: usize = 4096;

/// A vector in shared chunks: a read is two loads, and a write copies one chunk.
#[derive(Clone, Debug, Default)]
pub(super) struct FileTable {
    chunks: Vec<Arc<Chunk>>,
    free: imbl::Vector<FileId>,
    ids: u32,
}

#[derive(Clone, Debug)]
struct Chunk {
    files: [Option<Arc<File>>; CHUNK],
    /// The Bloom filters of the names that the files mention and of their leftover words, side by side, so that one
    /// load tests them all.
    filters: [Members; FILTER_BITS],
}

impl FileTable {
    pub fn get(&self, id: FileId) -> Option<&Arc<File>> {
        self.chunks.get(id.index() / CHUNK)?.files[id.index() % CHUNK].as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = &File> {
        self.chunks.iter().flat_map(|chunk| &chunk.files).filter_map(Option::as_deref)
    }

    /// The files with a site of one of these names, in order of id.
    pub fn mentioning(&self, names: &[Name]) -> Vec<&File> {
        let mut files = self.passing(&names.iter().copied().map(filter_bits).collect::<Vec<_>>());
        files.retain(|file| names.iter().any(|&name| file.outline().mentions(name)));
        files
    }

    /// The files that have a word left over, in order of id.
    pub fn leaving(&self, word: Word) -> Vec<&File> {
        let mut files = self.passing(&[word_bits(word)]);
        files.retain(|file| file.outline().leftovers.of(word).next().is_some());
        files
    }

    fn passing(&self, bits: &[[usize; 2]]) -> Vec<&File> {
        let mut files = Vec::new();
        for Chunk { files: members, filters } in self.chunks.iter().map(Arc::as_ref) {
            let passed = bits.iter().fold(0, |passed, &[one, other]| passed | filters[one] & filters[other]);
            let places = (0..CHUNK).take_while(|place| passed >> place != 0);
            files.extend(
                places.filter(|place| passed >> place & 1 == 1).flat_map(|it| members[it].as_deref()),
            );
        }
        files
    }

    /// One more than the largest id.
    pub fn id_limit(&self) -> usize {
        self.ids as usize
    }

    pub fn new_id(&mut self) -> FileId {
        self.free.pop_back().unwrap_or_else(|| {
            self.ids += 1;
            let empty = || Arc::new(Chunk { files: [const { None }; CHUNK], filters: [0; FILTER_BITS] });
            self.chunks.resize_with(self.id_limit().div_ceil(CHUNK), empty);
            FileId(self.ids - 1)
        })
    }

    pub fn set(&mut self, file: File) {
        self.replace(file.id, Some(file));
    }

    pub fn remove(&mut self, id: FileId) {
        self.replace(id, None);
        self.free.push_back(id);
    }

    fn replace(&mut self, id: FileId, file: Option<File>) {
        let (chunk, place) = (Arc::make_mut(&mut self.chunks[id.index() / CHUNK]), id.index() % CHUNK);
        if chunk.files[place].is_some() {
            chunk.filters.iter_mut().for_each(|members| *members &= !(1 << place));
        }
        let names = file.iter().flat_map(|file| file.outline().mentioned());
        let words = file.iter().flat_map(|file| file.outline().leftovers.words());
        names
            .copied()
            .map(filter_bits)
            .chain(words.map(word_bits))
            .flatten()
            .for_each(|bit| chunk.filters[bit] |= 1 << place);
        chunk.files[place] = file.map(Arc::new);
    }
}

fn filter_bits(name: Name) -> [usize; 2] {
    [name.digest(), name.digest() >> 32].map(|hash| hash as usize % FILTER_BITS)
}

fn word_bits(word: Word) -> [usize; 2] {
    [word.bits(), word.bits() >> 16].map(|hash| hash as usize % FILTER_BITS)
}
