//! Which folder of the project, if any, a package manager installs under a name.

use std::cmp::Reverse;

use itertools::Itertools;

use super::Search;
use super::versions::allows;
use crate::index::File;
use crate::lang::typescript::conventions::CONVENTIONS;
use crate::lang::typescript::manifests::{Key, PNPM_WORKSPACE, package_key};
use crate::paths::and_above;
use crate::paths::{file_name, folder, join, shared_folders};
use crate::syntax::manifest::{below, fits_glob};

/// What a name may be installed as. With no folder and no library, it should be the project's and is gone.
pub(super) struct Installed {
    /// Likeliest first.
    pub folders: Vec<String>,
    pub may_be_library: bool,
}

impl Installed {
    const LIBRARY: Installed = Installed { folders: Vec::new(), may_be_library: true };

    fn of<'s>(manifests: impl IntoIterator<Item = &'s File>, may_be_library: bool) -> Installed {
        let folders = manifests.into_iter().map(|it| folder(&it.path).to_owned()).collect();
        Installed { folders, may_be_library }
    }
}

impl<'s> Search<'_, 's> {
    pub(super) fn package(&self, name: &str) -> Installed {
        let own = self.manifests().next().filter(|it| Key::Field.entry_in(it, "name") == Some(name));
        if own.is_some_and(|it| Key::Exports.values_in(it).is_some()) {
            return Installed::of(own, false);
        }
        let Some((holder, wanted)) = self.dependency(name) else { return self.undeclared(name) };
        let (protocol, rest) = wanted.split_once(':').unwrap_or(("", wanted));
        match protocol {
            "" | "workspace" if rest.starts_with('.') => self.linked(holder, rest),
            "file" | "link" | "portal" => self.linked(holder, rest),
            "workspace" => {
                let (alias, range) = split_version(rest);
                let namesakes =
                    self.namesakes(if range.is_empty() && !alias.starts_with('@') { name } else { alias });
                let workspaces = self.workspaces();
                let members = namesakes.iter().copied().filter(|it| is_member(&workspaces, it)).collect_vec();
                // With no list of members in sight, the project is a part of a larger workspace.
                let is_outside = namesakes.is_empty() && workspaces.is_empty();
                Installed::of(if members.is_empty() { namesakes } else { members }, is_outside)
            }
            "" if !rest.contains('/') => self.by_range(name, rest),
            "catalog" => self.by_range(name, "*"),
            // Only pnpm looks among the members for what an alias names.
            "npm" if self.workspaces().into_iter().any(is_pnpm) => {
                let (alias, range) = split_version(rest);
                self.by_range(alias, range)
            }
            _ => Installed::LIBRARY,
        }
    }

    /// What is asked for under a name by the nearest package that needs it, and whose folder paths start at.
    pub(super) fn dependency(&self, name: &str) -> Option<(&'s File, &'static str)> {
        let stated = |key: Key, manifest: &'s File| Some((manifest, key.entry_in(manifest, name)?));
        let needed = self.manifests().find_map(|it| stated(Key::Dependencies, it))?;
        let is_link = |(_, wanted): &(&File, &str)| {
            ["workspace:", "link:", "file:", "portal:"].iter().any(|it| wanted.starts_with(it))
        };
        let mut overriding = self.manifests().chain(self.workspaces());
        overriding.find_map(|it| stated(Key::Overrides, it).filter(is_link)).or(Some(needed))
    }

    fn linked(&self, holder: &File, path: &str) -> Installed {
        let is_packed = path.ends_with(".tgz") || path.ends_with(".tar.gz") || path.contains("node_modules");
        match join(folder(&holder.path), path).filter(|_| !is_packed && !path.starts_with(['/', '~'])) {
            Some(linked) => Installed { folders: vec![linked], may_be_library: false },
            None => Installed::LIBRARY,
        }
    }

    /// npm and Yarn link a member whose version is in the range. pnpm did until version 9, and does if told to.
    fn by_range(&self, name: &str, range: &str) -> Installed {
        let mut members = self.namesakes(name);
        if members.is_empty() {
            return Installed::LIBRARY;
        }
        let workspaces = self.workspaces();
        let fits =
            |it: &File| Key::Field.entry_in(it, "version").is_none_or(|version| allows(range, version));
        members.retain(|it| is_member(&workspaces, it) && fits(it));
        let pnpm = workspaces.iter().find(|it| is_pnpm(it));
        let links = pnpm.map_or(Some("true"), |it| Key::LinksMembers.values_in(it)?.first().copied());
        match links {
            _ if members.is_empty() => Installed::LIBRARY,
            Some("false") => Installed::LIBRARY,
            stated => Installed::of(members, stated.is_none()),
        }
    }

    /// npm and Yarn link every member at the top of the workspace, where any file finds it.
    fn undeclared(&self, name: &str) -> Installed {
        let mut namesakes = self.namesakes(name);
        if namesakes.is_empty() {
            return Installed::LIBRARY;
        }
        let workspaces = self.workspaces();
        let members = namesakes.iter().copied().filter(|it| is_member(&workspaces, it)).collect_vec();
        if !members.is_empty() {
            return Installed::of(members, workspaces.into_iter().any(is_pnpm));
        }
        // A bundler or a test runner may be told the name. The fixtures of tests often borrow those of libraries.
        namesakes.retain(|it| {
            below(folder(&it.path), &self.importer.path).is_some()
                || workspaces.is_empty()
                    && (!CONVENTIONS.is_test_path(&it.path) || CONVENTIONS.is_test_path(&self.importer.path))
        });
        Installed::of(namesakes, true)
    }

    /// The manifests of the packages of a name, nearest first.
    fn namesakes(&self, name: &str) -> Vec<&'s File> {
        let all = self.resolver.settings(package_key(name)).into_iter();
        let read = all.filter_map(|(manifest, _)| self.resolver.file_at(&manifest.path));
        read.sorted_by_key(|it| Reverse(shared_folders(&it.path, &self.importer.path))).collect()
    }

    /// The `package.json` files above the importer, nearest first.
    pub(super) fn manifests(&self) -> impl Iterator<Item = &'s File> {
        and_above(self.folder()).filter_map(|above| self.resolver.file_at(&join(above, "package.json")?))
    }

    /// The lists of members above the importer.
    fn workspaces(&self) -> Vec<&'s File> {
        let lists =
            self.resolver.entries(Key::Members.name()).iter().map(|it| self.resolver.file(it.decl.file));
        let above = lists.filter(|it| below(folder(&it.path), &self.importer.path).is_some());
        let all =
            above.filter_map(|it| self.resolver.file_at(&it.path)).sorted_by_key(|it| Reverse(&it.path));
        all.collect()
    }
}

/// The two parts of `name@range`, in which the name may start with `@` and the rest may be left out.
fn split_version(wanted: &str) -> (&str, &str) {
    wanted.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((wanted, ""))
}

fn is_pnpm(workspace: &File) -> bool {
    file_name(&workspace.path) == PNPM_WORKSPACE
}

fn is_member(workspaces: &[&File], manifest: &File) -> bool {
    workspaces.iter().any(|workspace| {
        let fits = |pattern| fits_glob(folder(&workspace.path), pattern, folder(&manifest.path));
        // `a/**` takes in `a` itself.
        let covers = |pattern: &'static str| fits(pattern) || pattern.strip_suffix("/**").is_some_and(fits);
        let patterns = Key::Members.values_in(workspace).unwrap_or_default();
        patterns.iter().copied().any(covers)
            && !patterns.iter().filter_map(|it| it.strip_prefix('!')).any(covers)
    })
}
