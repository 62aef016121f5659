//! One sync from start to end: settings, then the tree, then the index.

use crate::source::Stamp;
use std::io;
use std::mem;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::history::Live;
use super::indexer::Indexer;
use super::notices::Notices;
use super::settings::Settings;
use super::texts::{Sort, TextTable};
use super::tree::Tree;
use super::{Engine, Report, Shared};
use crate::index::Snapshot;
use crate::protocol::{Code, Error, Phase, ProjectState};

/// All that a sync changes.
pub(super) struct Loaded {
    shared: Arc<Shared>,
    settings: Settings,
    tree: Tree,
    indexer: Indexer,
    texts: TextTable,
    /// When the last look at all stamps began. It serves every question that was waiting by then.
    last_swept: Option<Instant>,
}

impl Loaded {
    pub fn new(engine: &Engine, shared: Arc<Shared>) -> Loaded {
        Loaded {
            settings: Settings::new(&shared.root, &engine.user_config_file, engine.languages),
            tree: Tree::new(shared.clone()),
            indexer: Indexer::new(shared.clone(), engine.records_for(&shared.root)),
            texts: TextTable::default(),
            last_swept: None,
            shared,
        }
    }

    /// Sees all that was written before `asked`.
    pub fn sync(&mut self, asked: Instant) -> Result<Arc<Snapshot>, Error> {
        let mut unwatched = Notices::default();
        let checked = self.tree.check(&mut unwatched).map_err(|error| no_root(&self.shared.root, &error));
        // Queued before anything can fail, and taken only after, so that an error loses none.
        self.shared.notices.lock().extend(&unwatched);
        checked?;
        let changed = self.settings.refresh()?;
        let mut notices = mem::take(&mut *self.shared.notices.lock());
        if changed.config {
            self.tree.watch_anew();
        }
        if changed.config {
            notices.sweep();
        } else if self.last_swept.is_none_or(|begun| begun <= asked) {
            self.last_swept = Some(Instant::now());
            super::sweep::note_changed(&self.shared.root, &self.unwatched(), &mut notices);
        }
        if let Some(snapshot) =
            self.indexer.snapshot.as_ref().filter(|_| notices.is_empty() && !changed.include_paths)
        {
            return Ok(snapshot.clone());
        }

        let is_first = self.indexer.snapshot.is_none();
        self.shared.meter.start(Phase::Listing, 0);
        let mut survey = self.tree.survey(&self.settings.config, &notices);
        let (regions, mut texts) = (survey.regions.clone(), mem::take(&mut survey.texts));
        let snapshot = self.indexer.update(survey, &notices, &self.settings);
        let skipped = self.indexer.skipped.iter();
        texts.extend(skipped.filter_map(|(path, skip)| Some((path.clone(), Sort::of_skipped(skip)?))));
        self.texts.update(&self.shared.root, &regions, texts, &notices);
        if is_first {
            self.save();
            self.indexer.ledger.records.store.flush();
        }
        Ok(snapshot)
    }

    /// All that may change with no event.
    fn unwatched(&self) -> Vec<(&str, Option<Stamp>)> {
        let entries = &self.indexer.ledger.entries;
        if self.shared.trusts_watcher() {
            let suspects = self.shared.hard_links.suspects(entries).into_iter();
            return suspects.map(|(path, it)| (&**path, it.stamp)).collect();
        }
        entries
            .iter()
            .map(|(path, it)| (&**path, it.stamp))
            .chain(self.tree.stamps())
            .chain(self.texts.stamps())
            .collect()
    }

    pub fn save(&mut self) {
        self.indexer.save();
    }

    /// `None` before the first load.
    pub fn live(&self) -> Option<Live> {
        Some(Live {
            ledger: self.indexer.ledger.clone(),
            snapshot: self.indexer.snapshot.clone()?,
            config: self.settings.config.clone(),
            include_paths: self.settings.include_paths.clone(),
            nested_repositories: self.tree.nested_repositories(),
        })
    }

    pub fn most_names_held(&self) -> usize {
        let files = self.indexer.snapshot.iter().flat_map(|snapshot| snapshot.files_where(|_| true));
        files.map(|file| file.outline().decls().len() + file.outline().mentioned().len()).sum()
    }

    pub fn folders(&self) -> Vec<String> {
        self.tree.folders()
    }

    pub fn report(&self) -> Report {
        let snapshot = self.indexer.snapshot.as_deref();
        Report {
            state: ProjectState::Ready,
            files: snapshot.map_or(0, Snapshot::file_count),
            symbols: snapshot.map_or(0, Snapshot::symbol_count),
            // By its content alone, an edit and its undoing would look like no change.
            version: snapshot.map_or(0, Snapshot::digest).wrapping_add(self.indexer.updates),
            skipped: self.indexer.skipped.clone(),
            texts: self.texts.clone(),
            warnings: self.tree.warnings().chain(self.settings.warning()).collect(),
            records: Some(self.indexer.ledger.records.clone()),
        }
    }
}

fn no_root(root: &Path, error: &io::Error) -> Error {
    let message =
        format!("cannot read the project folder {}: {error}; restore it, or name another", root.display());
    Error::new(Code::RepoNotFound, message)
}
