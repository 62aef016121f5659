//! Whether what seems gone has only given way to something that cgd does not read. A finding goes if the file
//! is still there and spells the name, and is lowered if something else may supply it.

use std::cell::OnceCell;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::findings::Draft;
use super::trial::Trial;
use crate::facts::leftovers::is_in_word;
use crate::index::language::Language;
use crate::index::language::conventions::{Conventions, Way, Words, fits};
use crate::index::{File, Snapshot};
use crate::paths::{file_name, folder};
use crate::project::{Contents, Held};
use crate::resolve::FaultKind;

const ADVICE: &str = ", unless a file that cgd does not read supplies it";

/// The examined tree and those that it came from, with what is not indexed.
pub struct Trees<'t, 's> {
    pub now: Contents<'t>,
    earlier: Vec<Contents<'t>>,
    after: &'s Snapshot,
    /// Whether a file that differs includes a fragment, to which a name may have moved.
    has_fragments: bool,
    /// The paths that a deep language's imports do not follow, by the first letter of their names.
    unread: OnceCell<FxHashMap<Option<char>, Vec<String>>>,
}

/// The old text of a file, and the new.
type Edit = (String, String);

/// What has become of a file that is no longer indexed.
enum Fate {
    Stays(Option<String>),
    /// `by_lookup` if only an import that spells no extension finds what replaces it.
    Replaced {
        by_lookup: bool,
    },
    Gone,
}

impl<'t, 's> Trees<'t, 's> {
    pub fn new(trial: Trial<'_, 's>, open: impl Fn(&Snapshot) -> Contents<'t>) -> Trees<'t, 's> {
        let earlier = std::iter::once(trial.delta).chain(trial.head).map(|delta| open(delta.before));
        let after = trial.delta.after;
        let has_fragments = trial.delta.new_files.iter().any(|file| {
            let mut imported = file.imports.iter().map(|&id| file_name(file.outline()[id].name.as_str()));
            imported.any(|name| file.language().conventions.fragments.has(name))
        });
        Trees { has_fragments, now: open(after), earlier: earlier.collect(), after, unread: OnceCell::new() }
    }

    /// Whether a path that is not indexed still leads to a file.
    pub fn has_unread(&self, path: &str) -> bool {
        self.after.file_at(path).is_none() && !matches!(self.now.held(path), Held::Nothing)
    }

    pub fn excuse(&self, drafts: &mut Vec<Draft>) {
        let mut fates = FxHashMap::<Arc<str>, Fate>::default();
        let (mut gained_words, mut builds) = (FxHashMap::default(), FxHashMap::default());
        drafts.retain_mut(|draft| {
            let Some(user) = self.after.file_at(&draft.spot.path) else { return true };
            let mut may_be_supplied = false;
            for path in &draft.grounds.lost_files {
                match fates
                    .entry(path.clone())
                    .or_insert_with(|| self.fate(path, user.language(), &mut builds))
                {
                    Fate::Stays(None) => return false,
                    Fate::Stays(_) if draft.grounds.declared_name.is_empty() => return false,
                    Fate::Stays(Some(text)) if count_word(text, &draft.grounds.declared_name) > 0 => {
                        return false;
                    }
                    Fate::Replaced { by_lookup: true } if spells_extension(self.after, user, path) => {}
                    Fate::Stays(_) | Fate::Replaced { .. } => may_be_supplied = true,
                    Fate::Gone => {}
                }
            }
            let Conventions { linked_files, fragments, .. } = user.language().conventions;
            let suppliers = match draft.grounds.fault {
                Some(FaultKind::Undefined) => *linked_files,
                Some(FaultKind::Missing) if self.has_fragments => *fragments,
                _ => Words::NONE,
            };
            let mut has_moved = || {
                let gained = gained_words.entry(suppliers.0).or_insert_with(|| self.gained_words(suppliers));
                gained.contains(draft.grounds.declared_name.as_str())
            };
            if may_be_supplied || draft.is_precise && !suppliers.0.is_empty() && has_moved() {
                draft.doubt();
                draft.message += ADVICE;
            }
            true
        });
    }

    /// `builds` keeps the edits to each set of build files.
    fn fate(&self, path: &str, user: &Language, builds: &mut FxHashMap<&'static str, Vec<Edit>>) -> Fate {
        match self.now.held(path) {
            Held::Text(text) => return Fate::Stays(Some(text)),
            Held::Unseen => return Fate::Stays(None),
            Held::Nothing => {}
        }
        let conventions = self.after.languages().by_file_name(file_name(path)).unwrap_or(user).conventions;
        let has = |way: Way| {
            let stand_ins = conventions.stand_ins.iter().filter(|it| it.way == way);
            let gone = if way == Way::FoundInstead { path } else { file_name(path) };
            stand_ins
                .flat_map(|it| it.patterns_for(gone))
                .any(|pattern| self.has_stand_in(path, &pattern, way))
        };
        let names = conventions.build_files;
        if has(Way::NamedAfter)
            || has(Way::MadeFrom)
            || self.now.ignores(path)
            || self.has_new_submodule_for(path)
            || {
                let builds = builds.entry(names.0).or_insert_with(|| self.edited_texts(names));
                self.is_newly_built(path, builds)
                    || asks_for_new_package(builds, conventions.dependency_marks)
            }
        {
            Fate::Replaced { by_lookup: false }
        } else if has(Way::FoundInstead) {
            Fate::Replaced { by_lookup: true }
        } else {
            Fate::Gone
        }
    }

    fn has_stand_in(&self, gone: &str, pattern: &str, way: Way) -> bool {
        let is_new = |path: &str| self.earlier.iter().any(|tree| !tree.lists(path));
        let stands_in = |other: &&String| match way {
            Way::FoundInstead => fits(pattern, other),
            Way::NamedAfter => fits(pattern, file_name(other)),
            Way::MadeFrom => {
                fits(pattern, file_name(other)) && (folder(other) == folder(gone) || is_new(other))
            }
        };
        let unread = self.unread.get_or_init(|| {
            let paths = self.now.paths().filter(|path| {
                self.after
                    .file_at(path)
                    .is_none_or(|it| it.rules().is_light() || it.language().regions.is_some())
            });
            paths.map(str::to_owned).into_group_map_by(|path| initial(path)).into_iter().collect()
        });
        let groups = unread.iter().filter(|(first, _)| [**first, Some('*')].contains(&initial(pattern)));
        groups
            .flat_map(|(_, paths)| paths)
            .filter(stands_in)
            .any(|other| !matches!(self.now.held(other), Held::Nothing))
    }

    /// Whether a submodule has come that is named as the file or one of its folders was.
    fn has_new_submodule_for(&self, gone: &str) -> bool {
        let is_new = |path: &&str| self.earlier.iter().any(|tree| !tree.lists(path));
        let mut submodules = self.now.submodules().filter(is_new);
        submodules.any(|path| gone.split(['/', '.']).any(|name| name.eq_ignore_ascii_case(file_name(path))))
    }

    /// Whether a build file newly names a file that has not merely moved.
    fn is_newly_built(&self, gone: &str, builds: &[Edit]) -> bool {
        let name = file_name(gone);
        let stem = name.split('.').next().unwrap_or(name);
        let spellings = [name.to_owned(), format!(".{stem}\""), format!(".{stem}'")];
        let count = |text: &str| spellings.iter().map(|it| count_word(text, it)).sum::<usize>();
        let has_moved = || {
            self.after.paths().ending_in(name).any(|path| self.earlier.iter().any(|tree| !tree.lists(path)))
        };
        builds.iter().any(|(old, new)| count(new) > count(old)) && !has_moved()
    }

    /// The words that files of these names spell more often than they did.
    fn gained_words(&self, names: Words) -> FxHashSet<String> {
        let mut gained = FxHashSet::default();
        for (old, new) in self.edited_texts(names) {
            let had = words(&old).counts();
            let has = words(&new).counts().into_iter();
            // An assembler may put an underscore before a name.
            let more = has.filter(|(word, count)| had.get(word).is_none_or(|had| count > had));
            gained.extend(more.flat_map(|(word, _)| [word, word.trim_start_matches('_')]).map(str::to_owned));
        }
        gained
    }

    /// How the files of these names differ from the earlier trees.
    fn edited_texts(&self, names: Words) -> Vec<Edit> {
        let paths = self.now.paths().filter(|path| names.has(file_name(path)));
        let pairs =
            paths.cartesian_product(&self.earlier).filter(|(path, tree)| !self.now.shares(tree, path));
        let texts = pairs
            .filter_map(|(path, tree)| Some((tree.text(path).unwrap_or_default(), self.now.text(path)?)));
        texts.filter(|(old, new)| old != new).collect()
    }
}

/// Whether a build file has a new line that asks for a package, which may hold what the project gave up.
fn asks_for_new_package(builds: &[Edit], marks: Words) -> bool {
    let count = |text: &str| words(text).filter(|word| marks.has(word)).count();
    builds.iter().any(|(old, new)| count(new) > count(old))
}

fn initial(path: &str) -> Option<char> {
    file_name(path).chars().next()
}

/// Whether a file imports another by a name with an extension, so that no other kind of file can be meant.
fn spells_extension(snapshot: &Snapshot, user: &File, imported: &str) -> bool {
    let stem = file_name(imported).split('.').next().unwrap_or_default();
    let is_spelled = |written: &str| {
        let extension = file_name(written).strip_prefix(stem).and_then(|rest| rest.strip_prefix('.'));
        extension.and_then(|it| snapshot.languages().by_extension(it)).is_some()
    };
    let outline = user.outline();
    let mut imports = user.imports.iter().map(|&id| outline.signature(&outline[id]));
    imports.any(|import| import.split(['"', '\'']).skip(1).any(is_spelled))
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_in_word(it)).filter(|word| !word.is_empty())
}

/// How often a text has another that is no part of a longer word.
fn count_word(text: &str, word: &str) -> usize {
    let is_whole = |&(start, _): &(usize, &str)| {
        let runs_in = word.starts_with(is_in_word) && text[..start].ends_with(is_in_word);
        !runs_in && !text[start + word.len()..].starts_with(is_in_word)
    };
    text.match_indices(word).filter(is_whole).count()
}
