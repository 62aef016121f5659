//! Edits as a patch for `git apply`, over the bytes that a file really has.

use itertools::Itertools;
use memchr::memmem;
use similar::TextDiff;

use super::Edit;

/// `text` is what `bytes` decode to. `moved` is the file's new path, if it gets one.
pub fn of_file(path: &str, moved: Option<&str>, bytes: &[u8], text: &str, edits: &[Edit]) -> String {
    let (edited, target) = (apply(bytes, text, edits), moved.unwrap_or(path));
    let [from, to] = [("a/", path), ("b/", target)].map(|(side, path)| quoted(&format!("{side}{path}")));
    let header = format!("diff --git {from} {to}\n");
    let moving =
        moved.map(|moved| format!("{header}rename from {}\nrename to {}\n", quoted(path), quoted(moved)));
    match (str::from_utf8(bytes), str::from_utf8(&edited)) {
        _ if edits.is_empty() => String::new(),
        // With no header of git's own, the paths start where the patch is applied.
        (Ok(old), Ok(new)) if is_plain(old) => {
            format!("{}--- {from}\n+++ {to}\n{}", moving.unwrap_or_default(), hunks(old, new))
        }
        _ => {
            let [old, new] = [bytes, &edited].map(crate::git::blob_name);
            format!("{}index {old}..{new}\nGIT binary patch\n{}", moving.unwrap_or(header), literal(&edited))
        }
    }
}

/// Whether a text can be printed as it is, and neither command a terminal nor be shown in another order.
fn is_plain(text: &str) -> bool {
    let is_odd = |it: char| {
        it.is_control() && it != '\t' && it != '\u{c}'
            || matches!(it, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    !text.lines().any(|line| line.contains(is_odd))
}

fn hunks(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect_vec());
    let (diff, mut patch) = (TextDiff::configure().diff_slices(&old, &new), String::new());
    for hunk in diff.unified_diff().iter_hunks() {
        patch += &format!("{}\n", hunk.header());
        for change in hunk.iter_changes() {
            let end = if change.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            patch += &format!("{}{}{end}", change.tag(), change.value());
        }
    }
    patch
}

/// Decoding moves offsets, but keeps each word. So an edit is placed by how often its text came before it.
fn apply(bytes: &[u8], text: &str, edits: &[Edit]) -> Vec<u8> {
    let encoding = encoding_rs::Encoding::for_bom(bytes).map(|it| it.0);
    let encoded = |text: &str| match encoding {
        Some(it) if it == encoding_rs::UTF_16LE => {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect_vec()
        }
        Some(it) if it == encoding_rs::UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.as_bytes().to_vec(),
    };
    let mut places = Vec::new();
    for (old, edits) in edits.iter().into_group_map_by(|edit| &edit.old) {
        let (decoded, written) = (memmem::find_iter(text.as_bytes(), old).collect_vec(), encoded(old));
        let stored = memmem::find_iter(bytes, &written).collect_vec();
        let placed = |edit: &Edit| Some(*stored.get(decoded.binary_search(&edit.offset).ok()?)?);
        places.extend(
            edits.into_iter().filter_map(|edit| Some((placed(edit)?, written.len(), encoded(&edit.new)))),
        );
    }
    places.sort();
    let (mut edited, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for (start, length, new) in places {
        edited.extend(bytes[copied.min(start)..start].iter().chain(&new));
        copied = start + length;
    }
    edited.extend(&bytes[copied..]);
    edited
}

/// As git writes a path that has a space, a quote or a control character.
fn quoted(path: &str) -> String {
    if is_plain(path) && !path.contains([' ', '"', '\\', '\t', '\u{c}']) {
        return path.into();
    }
    let spelled = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.bytes().map(spelled).join(""))
}

/// The whole of a file, deflated, in git's base 85.
fn literal(bytes: &[u8]) -> String {
    const DIGITS: &[u8] =
        b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
    const LINE_BYTES: usize = 52;
    let mut room = vec![0; zlib_rs::compress_bound(bytes.len())];
    let (deflated, _) = zlib_rs::compress_slice(&mut room, bytes, zlib_rs::DeflateConfig::default());
    let mut text = format!("literal {}\n", bytes.len());
    for line in deflated.chunks(LINE_BYTES) {
        // The letters, from `A`, count a line's bytes.
        text.push(DIGITS[9 + line.len()].into());
        for group in line.chunks(4) {
            let number =
                (0..4).fold(0_u32, |number, at| number << 8 | u32::from(group.get(at).copied().unwrap_or(0)));
            text.extend(
                (0..5).rev().map(|place| char::from(DIGITS[(number / 85_u32.pow(place) % 85) as usize])),
            );
        }
        text.push('\n');
    }
    text + "\n"
}
