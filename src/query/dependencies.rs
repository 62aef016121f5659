//! Which files a file imports, and which import it, with the shortest chain to each.

use std::collections::VecDeque;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::{File, FileId, Link, Snapshot};
use crate::resolve::{Memo, Resolver, ask_of_each};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Uses,
    UsedBy,
}

/// The files that a search came to.
pub struct Reach<'s> {
    resolver: Resolver<'s>,
    /// For each file, the line on which it imports each other.
    lines: Memo<FileId, Rc<FxHashMap<FileId, u32>>>,
    direction: Direction,
    arrivals: FxHashMap<FileId, Arrival>,
}

#[derive(Clone, Copy)]
struct Arrival {
    from: FileId,
    distance: usize,
    is_native: bool,
}

/// Why one file depends on another.
pub struct Chain<'s> {
    /// Each imports the next.
    pub files: Vec<&'s File>,
    /// The line on which it does.
    pub lines: Vec<u32>,
    /// False if it takes a directive that this platform does not compile.
    pub is_native: bool,
}

/// Follows imports from `start`, whose own files are not counted as reached.
pub fn reach<'s>(
    snapshot: &'s Snapshot,
    start: &[&File],
    direction: Direction,
    transitive: bool,
) -> Reach<'s> {
    let resolver = Resolver::new(snapshot);
    let importers = if direction == Direction::UsedBy { importers(snapshot) } else { FxHashMap::default() };
    let neighbours = |file: FileId| match direction {
        Direction::Uses => resolver.file_links(snapshot.file(file)),
        Direction::UsedBy => importers.get(&file).map_or(&[][..], Vec::as_slice),
    };
    let mut arrivals = FxHashMap::default();
    // A chain that this platform compiles explains more than a shorter one that it does not.
    for is_native in [true, false] {
        let mut seen: FxHashSet<FileId> = start.iter().map(|file| file.id).collect();
        let mut pending: VecDeque<_> = start.iter().map(|file| (file.id, 0)).collect();
        while let Some((from, steps)) = pending.pop_front().filter(|&(_, steps)| transitive || steps == 0) {
            let followed = neighbours(from).iter().filter(|link| link.is_native || !is_native);
            for link in followed.filter(|link| seen.insert(link.file)) {
                let distance = arrivals.get(&from).map_or(0, |before: &Arrival| before.distance) + 1;
                arrivals.entry(link.file).or_insert(Arrival { from, distance, is_native });
                pending.push_back((link.file, steps + 1));
            }
        }
    }
    Reach { resolver, lines: Memo::default(), direction, arrivals }
}

/// For each file, links to those that import it, in order of path. Runs on the current rayon pool.
pub fn importers(snapshot: &Snapshot) -> FxHashMap<FileId, Vec<Link>> {
    let mut importers = FxHashMap::<_, Vec<_>>::default();
    let files = snapshot.files().collect_vec();
    let links = ask_of_each(&Resolver::new(snapshot), &files, |resolver, file| resolver.file_links(file));
    for (file, links) in files.into_iter().zip(links) {
        for link in links.iter().filter(|link| link.file != file.id) {
            importers.entry(link.file).or_default().push(Link { file: file.id, ..*link });
        }
    }
    importers
}

impl<'s> Reach<'s> {
    /// Nearest first, then in order of path.
    pub fn files(&self) -> Vec<&'s File> {
        let files = self.arrivals.keys().map(|&id| self.resolver.snapshot().file(id));
        files.sorted_by_key(|file| (self.arrivals[&file.id].distance, &file.path)).collect()
    }

    pub fn chain(&self, reached: &File) -> Chain<'s> {
        let back = std::iter::successors(Some(reached.id), |id| Some(self.arrivals.get(id)?.from));
        let mut files = back.map(|id| self.resolver.snapshot().file(id)).collect_vec();
        if self.direction == Direction::Uses {
            files.reverse();
        }
        let lines = files.iter().tuple_windows().map(|(from, to)| self.directive_line(from, to)).collect();
        Chain { files, lines, is_native: self.arrivals.get(&reached.id).is_none_or(|it| it.is_native) }
    }

    fn directive_line(&self, from: &File, to: &File) -> u32 {
        let lines = self.lines.get_or(from.id, || {
            let directives = from.imports.iter().map(|&id| &from.outline()[id]).flat_map(|import| {
                let links = from.rules().links(&self.resolver, from, import).into_iter();
                links.map(|link| (link.file, (!link.is_native, import.start_line)))
            });
            Rc::new(
                directives.into_grouping_map().min().into_iter().map(|(to, (_, line))| (to, line)).collect(),
            )
        });
        lines.get(&to.id).copied().unwrap_or(1)
    }
}
