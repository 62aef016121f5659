//! Lists the files of a commit that count, by the rules for the working tree. It reads no blob.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Recipe;
use crate::git::{Id, ItemKind, Repository};
use crate::index::language::Language;
use crate::project::texts::Sort;
use crate::protocol::Error;
use crate::source::{self, Scope, Skip};

/// A few small trees that name each other many times can spell more paths than any memory holds.
pub(super) const MAX_PATHS: usize = 2_000_000;
/// No system opens a longer path.
pub(super) const MAX_PATH_BYTES: usize = 4096;

/// By path from the project's root.
#[derive(Default)]
pub(super) struct Listing {
    pub files: BTreeMap<Arc<str>, (Id, &'static Language)>,
    pub skipped: BTreeMap<Arc<str>, Skip>,
    /// The files that are no source.
    pub texts: Vec<(Arc<str>, Id, Sort)>,
    pub submodules: Vec<String>,
}

impl Listing {
    pub fn of(repository: &Repository, root: &Path, recipe: &Recipe) -> Result<Listing, Error> {
        let Recipe { tree, config, borrowed: (borrowed, _), .. } = recipe;
        let (mut listing, mut paths) = (Listing::default(), 0);
        // All that a commit holds is tracked, so no ignore file has a say.
        let start = root_folder(repository, root, recipe)?.map(|id| (String::new(), id, Scope::default()));
        let mut pending = Vec::from_iter(start);
        while let Some((folder, id, mut scope)) = pending.pop() {
            let items = repository.items(tree, id)?;
            paths += items.len();
            if paths > MAX_PATHS || folder.len() > MAX_PATH_BYTES {
                return Err(too_large());
            }
            if !folder.is_empty()
                && config.environment_markers().any(|it| items.iter().any(|item| item.name == it))
            {
                scope.mark_foreign(config, &folder);
            }
            for item in items {
                let path = if folder.is_empty() { item.name } else { format!("{folder}/{}", item.name) };
                let language = || config.language_of(&path).filter(|_| scope.keeps_file(config, &path));
                let skipped =
                    |skip| language().filter(|it| !it.is_speculative()).map(|_| ((*path).into(), skip));
                match item.kind {
                    _ if borrowed.contains(&path) => {}
                    ItemKind::File if let Err(skip) = source::check_path(&path) => {
                        listing.skipped.extend(skipped(skip));
                    }
                    ItemKind::File => {
                        let sort =
                            Sort::of(config.language_of(&path)).filter(|_| scope.keeps_file(config, &path));
                        listing.texts.extend(sort.map(|it| ((*path).into(), item.id, it)));
                        listing.files.extend(language().map(|it| ((*path).into(), (item.id, it))))
                    }
                    ItemKind::Link => listing.skipped.extend(skipped(Skip::Link)),
                    ItemKind::Folder => {
                        pending.extend(scope.enter(config, &path).map(|inner| (path, item.id, inner)));
                    }
                    ItemKind::Submodule => {
                        listing.submodules.extend(scope.enter(config, &path).map(|_| path))
                    }
                }
            }
        }
        listing.submodules.sort();
        Ok(listing)
    }
}

/// `None` if the commit does not have the project's folder.
pub(super) fn root_folder(
    repository: &Repository,
    root: &Path,
    recipe: &Recipe,
) -> Result<Option<Id>, Error> {
    let mut folder = recipe.tree.id;
    for name in repository.work_tree().way_down(root).split_terminator('/') {
        let items = repository.items(&recipe.tree, folder)?;
        match items.iter().find(|item| item.name == name && item.kind == ItemKind::Folder) {
            Some(item) => folder = item.id,
            None => return Ok(None),
        }
    }
    Ok(Some(folder))
}

fn too_large() -> Error {
    Error::invalid(format!(
        "graph_unsupported: tree_too_large: the commit has over {MAX_PATHS} paths, or one of over \
         {MAX_PATH_BYTES} bytes; leave folders out with `exclude` in .cgd.toml"
    ))
}
