//! One file of a snapshot.

use std::sync::{Arc, OnceLock};

use super::Snapshot;
use super::language::{Context, Language, Languages, Links};
use super::trigrams::TrigramFilter;
use super::vocabulary::Vocabulary;
use crate::facts::{Decl, DeclId, Facts, Kind, Outline, digest};

/// A file's number. It holds from one snapshot to the next while the path exists, but differs between
/// two loads of one tree: never let it decide an order that a user sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(super) u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct File {
    pub id: FileId,
    /// Relative to the project root, with `/`.
    pub path: Arc<str>,
    /// Of the bytes that the facts were made from.
    pub content_hash: u128,
    pub facts: Arc<Facts>,
    /// What the parse took from other files, so that the same text can be parsed again alike.
    pub context: Context,
    /// Whether its path is that of a test.
    pub has_test_path: bool,
    /// A language's description of its standard library, which is no part of the project.
    pub is_prelude: bool,
    /// The imports, module declarations and settings: all that decides which files see which.
    pub imports: Box<[DeclId]>,
    /// The first of those that is a module declaration.
    pub module: Option<DeclId>,
    /// The `using`s that bring in a whole namespace.
    pub directives: Box<[DeclId]>,
    /// The imports and aliases that give something a name other than its own.
    pub renames: Box<[DeclId]>,
    pub(super) language: &'static Language,
    pub(super) path_digest: u64,
    pub(super) trigrams: OnceLock<TrigramFilter>,
    pub(super) vocabulary: OnceLock<Vocabulary>,
}

impl File {
    pub(super) fn new(
        languages: &Languages,
        id: FileId,
        path: Arc<str>,
        content_hash: u128,
        facts: Arc<Facts>,
    ) -> File {
        let is_rename = |decl: &Decl| {
            matches!(decl.kind, Kind::Import | Kind::Using | Kind::Type)
                && decl.ty.is_known()
                && facts.outline.terms.last_name(decl.ty) != Some(decl.name)
        };
        let select = |wanted: &dyn Fn(&Decl) -> bool| {
            facts.outline.decls().filter(|(_, decl)| wanted(decl)).map(|(id, _)| id).collect()
        };
        let language = languages.by_id(facts.outline.language);
        let imports: Box<[DeclId]> =
            select(&|decl| matches!(decl.kind, Kind::Import | Kind::Module | Kind::Setting));
        File {
            id,
            language,
            has_test_path: language.conventions.is_test_path(&path),
            module: imports.iter().copied().find(|&id| facts.outline[id].kind == Kind::Module),
            imports,
            directives: select(&|decl| decl.kind == Kind::Using && decl.name.is_empty()),
            renames: select(&is_rename),
            path_digest: digest(&path),
            context: Context::NONE,
            is_prelude: false,
            trigrams: OnceLock::new(),
            vocabulary: OnceLock::new(),
            path,
            content_hash,
            facts,
        }
    }

    pub fn outline(&self) -> &Outline {
        &self.facts.outline
    }

    pub fn language(&self) -> &'static Language {
        self.language
    }

    /// The project's files that one of its imports makes visible.
    pub fn links(&self, snapshot: &Snapshot, import: &Decl) -> Links {
        self.language.binder.links(snapshot, self, import)
    }

    /// How many listed declarations it has.
    pub fn symbol_count(&self) -> usize {
        self.outline().decls().filter(|(_, decl)| decl.is_listed()).count()
    }

    /// False only if no name, scope or signature in the file holds the text, in any case.
    pub fn may_spell(&self, text: &str) -> bool {
        self.trigrams.get_or_init(|| TrigramFilter::new(self)).may_hold(text)
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| Vocabulary::new(self.outline()))
    }

    /// Tells a declaration from all its namesakes in the project, wherever it moves in its file.
    pub fn key_of(&self, decl: &Decl) -> u64 {
        // Sums of keys are digests too, so the mix must not be linear.
        let product = u128::from(self.path_digest) * u128::from(decl.digest);
        (product >> 64) as u64 ^ product as u64
    }

    pub fn digest_of(&self, decls: &[DeclId]) -> u64 {
        decls.iter().fold(0, |sum, &id| sum.wrapping_add(self.key_of(&self.outline()[id])))
    }
}
