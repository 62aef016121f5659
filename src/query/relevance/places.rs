//! The files that a report names, and the functions in the frames of its stack traces.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::report::Report;
use crate::facts::leftovers::words_in;
use crate::facts::{Name, Position};
use crate::index::{DeclRef, File, FileId};
use crate::query::locate::enclosing;
use crate::resolve::Resolver;

/// A bare name that more files have is that of none.
const MAX_NAMESAKES: usize = 3;

/// A path, and a line in any of the forms that runtimes, compilers and links give it.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"(?-u)([\w./\\@+-]+\.[A-Za-z]\w*)(?:(?:"?,? line |:line | on line |:|\(|#L)(\d+)|( in \w))?"#;
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Default)]
pub struct Places {
    pub files: FxHashSet<FileId>,
    /// With how many frames lie between each and the failure.
    pub frames: FxHashMap<DeclRef, usize>,
}

impl Places {
    pub fn of(resolver: &Resolver, report: &Report) -> Places {
        let (mut places, mut frames, mut descending) = (Places::default(), Vec::new(), 0);
        for (number, line) in report.lines.iter().enumerate() {
            for found in PLACE.captures_iter(line.text) {
                let files = files_at(resolver, &found[1].replace('\\', "/"), line.text);
                places.files.extend(files.iter().map(|it| it.id));
                let at = found.get(2).and_then(|it| it.as_str().parse().ok());
                if at.is_some() || found.get(3).is_some() {
                    // Some traces give the function a line of its own, above its place.
                    let texts = [
                        line.text.replace(&found[1], ""),
                        report.lines[number.saturating_sub(1)].text.into(),
                    ];
                    let is_alone = words_in(&texts[0], 0..texts[0].len()).all(|it| &texts[0][it] == "at");
                    let names = &texts[usize::from(is_alone && number > 0)];
                    frames.push(
                        files.iter().filter_map(|file| function(resolver, file, names, at)).collect_vec(),
                    );
                    descending += usize::from(
                        is_alone
                            || line.text.trim_start().starts_with(['#'])
                            || line.text.trim_start().starts_with("at "),
                    );
                }
            }
        }
        if 2 * descending <= frames.len() {
            frames.reverse();
        }
        for (depth, functions) in frames.into_iter().enumerate() {
            functions.into_iter().for_each(|at| _ = places.frames.entry(at).or_insert(depth));
        }
        places
    }
}

/// Another machine has the project in another folder, so the longest tail of a path decides.
fn files_at<'s>(resolver: &Resolver<'s>, written: &str, line: &str) -> Vec<&'s File> {
    let snapshot = resolver.snapshot();
    let written = written.trim_start_matches("./");
    let tails = std::iter::successors(Some(written), |it| Some(it.split_once('/')?.1));
    let ending_in = |tail: &str| {
        let is_telling = |path: &str| tail == written || tail.contains('/') || tail == path;
        let paths = snapshot.paths().ending_in(tail).filter(|it| is_telling(it));
        Some(paths.filter_map(|it| snapshot.file_at(it)).collect_vec()).filter(|it| !it.is_empty())
    };
    // A frame with a bare file name may have the package beside it.
    let files = tails.into_iter().find_map(ending_in).unwrap_or_default();
    let files = files
        .into_iter()
        .max_set_by_key(|it| it.path.rsplit('/').take_while(|part| line.contains(part)).count());
    if files.len() <= MAX_NAMESAKES { files } else { Vec::new() }
}

/// The name counts before the line, which is often that of another version.
fn function(resolver: &Resolver, file: &File, names: &str, line: Option<u32>) -> Option<DeclRef> {
    let names = words_in(names, 0..names.len()).filter_map(|it| Name::existing(&names[it])).collect_vec();
    let named = file
        .outline()
        .decls()
        .filter(|(_, it)| it.kind.is_function() && it.is_listed() && names.contains(&it.name));
    let distance = |first: u32, last: u32| {
        line.map_or(0, |line| first.saturating_sub(line).max(line.saturating_sub(last)))
    };
    match named.min_by_key(|(_, it)| distance(it.start_line, it.end_line)) {
        Some((id, _)) => Some(DeclRef { file: file.id, id }),
        None => Some(enclosing(resolver, file, Position { line: line?, column: u32::MAX })?.at),
    }
}
