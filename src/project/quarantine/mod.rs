//! Keeps a file that kills the parser from killing every daemon that follows.
//!
//! A journal names the scans and parses under way. What a dead process left in its journal is only
//! suspect, since anything can kill a process: it is tried alone in a child, and skipped only if that
//! dies too. Suspects and verdicts are empty files, named by a hash of all that the work depends on.

mod journal;
mod trial;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::records::{Key, Parsed};
use crate::facts::PARSER_VERSION;
use crate::index::language::{Language, Scan, Source};
use crate::platform::create_private_folder;
use crate::source::Skip;
use journal::Journal;
pub use trial::{TRIAL_FLAG, stand_trial};

pub(super) struct Quarantine {
    folder: PathBuf,
    /// Opened by the first scan or parse, so that a restart from the store does not pay for it.
    journal: OnceLock<Option<Journal>>,
    verdicts: Mutex<FxHashMap<Case, Verdict>>,
}

/// One scan or parse, by this build of the parser.
type Case = u128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Suspect,
    Deadly,
}

impl Verdict {
    fn prefix(self) -> &'static str {
        match self {
            Verdict::Suspect => "suspect-",
            Verdict::Deadly => "deadly-",
        }
    }

    fn of_file(name: &str) -> Option<(Case, Verdict)> {
        [Verdict::Suspect, Verdict::Deadly].into_iter().find_map(|verdict| {
            Some((Case::from_str_radix(name.strip_prefix(verdict.prefix())?, 16).ok()?, verdict))
        })
    }
}

impl Quarantine {
    pub fn new(cache_folder: &Path) -> Quarantine {
        Quarantine {
            folder: cache_folder.join("quarantine"),
            journal: OnceLock::new(),
            verdicts: Mutex::default(),
        }
    }

    pub fn scan(&self, key: Key, language: &Language, text: &str) -> Result<Scan, Skip> {
        self.guard(key, || trial::is_survived(language, text, None), || Scan::of(language, text))
    }

    pub fn extract(&self, key: Key, source: &Source) -> Parsed {
        let trial = || trial::is_survived(source.language, source.text, Some(source.context));
        let facts = self.guard(key, trial, || source.facts())?;
        facts.map(Into::into).map_err(|refusal| Skip::Refused(refusal.to_string()))
    }

    /// Gives every file another chance.
    pub fn clear(&self) {
        self.journal();
        for (case, verdict) in self.verdicts.lock().drain() {
            fs::remove_file(self.file_of(case, verdict)).ok();
        }
    }

    fn guard<T>(&self, key: Key, trial: impl FnOnce() -> bool, work: impl FnOnce() -> T) -> Result<T, Skip> {
        let journal = self.journal();
        let case = xxh3_128_with_seed(key.bytes(), xxh3_64(PARSER_VERSION.as_bytes()));
        let mut verdict = self.verdicts.lock().get(&case).copied();
        if verdict == Some(Verdict::Suspect) {
            verdict = (!trial()).then_some(Verdict::Deadly);
            self.set(case, verdict);
        }
        if verdict.is_some() {
            return Err(Skip::Quarantined);
        }
        let _entry = journal.map(|journal| journal.enter(case));
        Ok(work())
    }

    fn journal(&self) -> Option<&Journal> {
        let open = || {
            create_private_folder(&self.folder)?;
            let names = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.file_name());
            self.verdicts.lock().extend(names.filter_map(|name| Verdict::of_file(name.to_str()?)));
            Journal::open(&self.folder, |case| {
                if !self.verdicts.lock().contains_key(&case) {
                    self.set(case, Some(Verdict::Suspect));
                }
            })
        };
        let warn = |cause: &_| tracing::warn!("no quarantine in {}: {cause}", self.folder.display());
        self.journal.get_or_init(|| open().inspect_err(warn).ok()).as_ref()
    }

    fn set(&self, case: Case, verdict: Option<Verdict>) {
        let mut verdicts = self.verdicts.lock();
        if let Some(old) = verdicts.remove(&case) {
            fs::remove_file(self.file_of(case, old)).ok();
        }
        if let Some(new) = verdict {
            verdicts.insert(case, new);
            File::create(self.file_of(case, new)).ok();
        }
    }

    fn file_of(&self, case: Case, verdict: Verdict) -> PathBuf {
        self.folder.join(format!("{}{case:032x}", verdict.prefix()))
    }
}
