//! Rules out, in a few instructions, most files whose qualified names and signatures lack a piece of text.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::File;

/// A bit for each run of three bytes, whatever its case. It takes about a bit for each byte that it covers.
#[derive(Debug)]
pub(super) struct TrigramFilter(FixedBitSet);

impl TrigramFilter {
    pub fn new(file: &File) -> TrigramFilter {
        let outline = file.outline();
        let signatures = outline.signatures();
        let listed = || outline.decls().map(|(_, decl)| decl).filter(|decl| decl.is_listed());
        let texts = listed().flat_map(|decl| [decl.name.as_str(), decl.signature_in(&signatures)]);
        let texts = texts.chain(listed().map(|decl| decl.scope).dedup().map(|scope| scope.as_str()));
        let texts = texts.collect_vec();
        let size = texts.iter().map(|text| text.len()).sum::<usize>().next_power_of_two().max(256);
        let mut bits = FixedBitSet::with_capacity(size);
        texts.iter().flat_map(|text| places(text, size)).for_each(|place| bits.insert(place));
        TrigramFilter(bits)
    }

    /// `text` must lie within one name, one scope or one signature.
    pub fn may_hold(&self, text: &str) -> bool {
        places(text, self.0.len()).all(|place| self.0.contains(place))
    }
}

fn places(text: &str, size: usize) -> impl Iterator<Item = usize> {
    text.as_bytes().windows(3).map(move |run| {
        let folded = u64::from(u32::from_le_bytes([run[0], run[1], run[2], 0]) | 0x0020_2020);
        (folded.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize & (size - 1)
    })
}
