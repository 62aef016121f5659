//! Configurations: what each extends, which one a file belongs to, and what its `paths` map.

use std::rc::Rc;

use itertools::Itertools;

use super::{Search, best_mapping, is_package_name, split_package};
use crate::index::{File, FileId};
use crate::lang::typescript::manifests::Key;
use crate::lang::typescript::{JAVASCRIPT, TSCONFIG};
use crate::paths::and_above;
use crate::paths::{file_name, folder, join};
use crate::resolve::Memo;
use crate::resolve::infer::Module;
use crate::syntax::manifest::{below, fits_glob};

/// How many configurations are read through `extends`, and how many through `references`.
const MAX_CONFIGURATIONS: usize = 32;

/// A configuration and all that it extends, each before those that it overrides.
pub(super) struct Config<'s>(Vec<&'s File>);

/// The configurations whose options apply to a file.
#[derive(Default)]
pub(super) struct Owners {
    ids: Vec<FileId>,
    /// Else these are only the nearest, which apply if one of their files imports it.
    pub includes_it: bool,
}

#[derive(Default)]
struct Memos {
    lineages: Memo<FileId, Rc<[FileId]>>,
    owners: Memo<FileId, Rc<Owners>>,
}

impl Owners {
    pub fn configs<'s>(&self, search: &Search<'_, 's>) -> impl Iterator<Item = Config<'s>> {
        self.ids.iter().map(|&id| search.config(search.resolver.file(id)))
    }
}

impl<'s> Config<'s> {
    fn folder(&self) -> &'s str {
        folder(&self.0[0].path)
    }

    /// The file whose value of an option holds.
    fn holder(&self, key: Key) -> Option<&'s File> {
        self.0.iter().copied().find(|it| key.values_in(it).is_some())
    }

    pub fn values(&self, key: Key) -> Option<Vec<&'static str>> {
        key.values_in(self.holder(key)?)
    }

    /// An option is relative to the file that states it, unless it says `${configDir}`.
    fn anchored<'a>(&self, base: &'a str, path: &'a str) -> (&'a str, &'a str)
    where
        's: 'a,
    {
        path.strip_prefix("${configDir}").map_or((base, path), |rest| (self.folder(), rest))
    }

    fn anchored_values(&self, key: Key) -> Option<Vec<(&'s str, &'s str)>> {
        let holder = self.holder(key)?;
        Some(
            key.values_in(holder)?
                .into_iter()
                .map(|path| self.anchored(folder(&holder.path), path))
                .collect(),
        )
    }

    pub fn paths(&self, key: Key) -> Option<Vec<String>> {
        Some(self.anchored_values(key)?.into_iter().filter_map(|(base, path)| join(base, path)).collect())
    }

    fn includes(&self, path: &str) -> bool {
        let files = self.paths(Key::Files);
        let fits = |&(base, pattern): &(&str, &str)| and_above(path).any(|it| fits_glob(base, pattern, it));
        // In `include`, only a pattern whose last part has no wildcard names a folder.
        let takes = |it: &(&str, &str)| {
            if file_name(it.1).contains(['*', '?']) { fits_glob(it.0, it.1, path) } else { fits(it) }
        };
        let is_included = match self.anchored_values(Key::Include) {
            Some(patterns) => patterns.iter().any(takes),
            None => files.is_none() && below(self.folder(), path).is_some(),
        };
        files.is_some_and(|files| files.iter().any(|it| it == path))
            || is_included && !self.anchored_values(Key::Exclude).iter().flatten().any(fits)
    }

    /// `rootDir`, or else the folders that may be common to all sources.
    pub fn source_roots(&self) -> Vec<String> {
        self.paths(Key::RootDir).filter(|it| !it.is_empty()).unwrap_or_else(|| {
            let included = self.paths(Key::Include).into_iter().flatten();
            let fixed =
                included.map(|it| it.split('/').take_while(|part| !part.contains(['*', '?'])).join("/"));
            let listed =
                self.paths(Key::Files).into_iter().flatten().take(1).map(|it| folder(&it).to_owned());
            let usual = ["src", "."].into_iter().filter_map(|it| join(self.folder(), it));
            fixed.chain(listed).chain(usual).unique().collect()
        })
    }
}

impl<'s> Search<'_, 's> {
    pub(super) fn by_configuration(&self, specifier: &str) -> Option<Module> {
        if !self.is_ever_stated(Key::Paths) && !self.is_ever_stated(Key::BaseUrl) {
            return None;
        }
        let owners = self.owners_of(self.importer);
        let found =
            self.one_of(owners.configs(self).filter_map(|config| self.by_options(&config, specifier)))?;
        let is_sure = owners.includes_it || !is_package_name(specifier) || self.is_alias(specifier);
        Some(if is_sure { found } else { found.or_outside(self.resolver) })
    }

    fn by_options(&self, config: &Config<'s>, specifier: &str) -> Option<Module> {
        let base_url = config.paths(Key::BaseUrl).and_then(|it| it.into_iter().next());
        let mapped = config.holder(Key::Paths).and_then(|holder| {
            let mapping = best_mapping(Key::Paths, holder, specifier)?;
            mapping.values.iter().find_map(|target| {
                let target = target.replacen('*', mapping.starred, 1);
                let (base, path) =
                    config.anchored(base_url.as_deref().unwrap_or(folder(&holder.path)), &target);
                self.module_at(base, path)
            })
        });
        mapped.or_else(|| self.module_at(base_url.as_deref()?, specifier))
    }

    /// Whether `paths` claims a specifier for the project's files, and no dependency has its name.
    pub(super) fn is_alias(&self, specifier: &str) -> bool {
        let claims = |config: Config| {
            let mapping = config.holder(Key::Paths).and_then(|it| best_mapping(Key::Paths, it, specifier));
            mapping.is_some_and(|it| {
                // A pattern such as `*` or `@*` fits libraries too.
                (it.pattern.contains('/') || !it.pattern.contains('*'))
                    && it.values.iter().all(|target| !target.contains("node_modules"))
            })
        };
        self.is_ever_stated(Key::Paths)
            && self.owners_of(self.importer).configs(self).any(claims)
            && self.dependency(split_package(specifier).0).is_none()
    }

    pub(super) fn own_config(&self) -> Option<Config<'s>> {
        self.owners_of(self.importer).configs(self).next()
    }

    /// As an editor finds them: from the nearest `tsconfig.json` through its references, and then further up.
    pub(super) fn owners_of(&self, file: &'s File) -> Rc<Owners> {
        self.resolver.memos::<Memos>().owners.get_or(file.id, || {
            let mut names = ["tsconfig.json", "jsconfig.json"];
            names.rotate_left(usize::from(file.language().id == JAVASCRIPT.id));
            let at = |above| names.iter().filter_map(move |name| self.resolver.file_at(&join(above, name)?));
            let including = |configs: &[&File]| {
                let ids = configs.iter().map(|it| self.resolver.file(it.id));
                ids.filter(|it| self.config(it).includes(&file.path)).map(|it| it.id).collect_vec()
            };
            let mut nearest = None;
            for root in and_above(folder(&file.path)).flat_map(at) {
                let referred = self.referred_by(root, &file.path);
                let mut ids = including(&referred);
                if ids.is_empty() {
                    ids = including(&[root]);
                }
                // One that a command names, such as `tsconfig.test.json`. A base with no list includes everything.
                if ids.is_empty() {
                    let lists = |it: &Config| it.holder(Key::Include).or(it.holder(Key::Files)).is_some();
                    ids = including(
                        &self.configs_in(folder(&root.path)).filter(lists).map(|it| it.0[0]).collect_vec(),
                    );
                }
                if !ids.is_empty() {
                    // A configuration further up that states no list was hardly written with this file in mind.
                    let is_by_default =
                        |&id: &FileId| self.config(self.resolver.file(id)).holder(Key::Include).is_none();
                    if nearest.is_some() && ids.iter().all(is_by_default) {
                        let all = nearest.into_iter().flatten().chain(ids).unique();
                        return Rc::new(Owners { ids: all.collect(), includes_it: false });
                    }
                    return Rc::new(Owners { ids, includes_it: true });
                }
                let beside = referred.into_iter().filter(|it| folder(&it.path) == folder(&root.path));
                nearest.get_or_insert_with(|| [root].into_iter().chain(beside).map(|it| it.id).collect_vec());
            }
            Rc::new(Owners { ids: nearest.unwrap_or_default(), includes_it: false })
        })
    }

    /// What a configuration refers to, directly or not. Of a long list, only those above a path are read.
    fn referred_by(&self, root: &'s File, path: &str) -> Vec<&'s File> {
        let (mut all, mut next) = (vec![root], 0);
        while let Some(&config) = all.get(next).filter(|_| all.len() < MAX_CONFIGURATIONS) {
            let written = Key::References.values_in(config).unwrap_or_default();
            let is_few = next == 0 && written.len() < MAX_CONFIGURATIONS / 2;
            for target in written.into_iter().filter_map(|it| join(folder(&config.path), it)) {
                let home = if target.ends_with(".json") { folder(&target) } else { &target };
                let found =
                    (is_few || below(home, path).is_some()).then(|| self.config_at(&target)).flatten();
                all.extend(found.filter(|found| all.iter().all(|it| it.id != found.id)));
            }
            next += 1;
        }
        all.split_off(1)
    }

    /// Every `tsconfig*.json` of a folder.
    pub(super) fn configs_in(&self, place: &str) -> impl Iterator<Item = Config<'s>> {
        let mut files = self.resolver.files_starting_with(&join(place, "tsconfig").unwrap_or_default());
        files.retain(|it| folder(&it.path) == place && it.language().id == TSCONFIG.id);
        files.into_iter().filter_map(|it| self.resolver.file_at(&it.path)).map(|it| self.config(it))
    }

    fn config(&self, root: &'s File) -> Config<'s> {
        let lineage = self.resolver.memos::<Memos>().lineages.get_or(root.id, || {
            let (mut lineage, mut pending) = (Vec::new(), vec![root]);
            while let Some(next) = pending.pop().filter(|_| lineage.len() < MAX_CONFIGURATIONS) {
                if !lineage.contains(&next.id) {
                    lineage.push(next.id);
                    let bases = Key::Extends.values_in(next).into_iter().flatten();
                    pending.extend(bases.filter_map(|base| self.base_of(next, base)));
                }
            }
            lineage.into()
        });
        Config(lineage.iter().map(|&id| self.resolver.file(id)).collect())
    }

    fn base_of(&self, config: &'s File, specifier: &str) -> Option<&'s File> {
        let specifier = specifier.rsplit("node_modules/").next()?;
        if specifier.starts_with('.') {
            return self.config_at(&join(folder(&config.path), specifier)?);
        }
        let (name, subpath) = split_package(specifier);
        let package = Search { importer: config, ..*self }.package(name).folders.into_iter().next()?;
        let manifest = self.resolver.file_at(&join(&package, "package.json")?)?;
        let exported = best_mapping(Key::Exports, manifest, &format!(".{subpath}"))
            .into_iter()
            .flat_map(|mapping| {
                let targets = mapping
                    .values
                    .iter()
                    .skip(1)
                    .step_by(2)
                    .filter(|it| it.contains(".json") || it.ends_with('*'));
                targets.map(|target| target.replace('*', mapping.starred)).collect_vec()
            })
            .collect_vec();
        let stated = Key::Field.entry_in(manifest, "tsconfig").filter(|_| subpath.is_empty());
        let mut paths = exported.iter().map(String::as_str).chain(stated).chain([subpath]);
        paths.find_map(|path| self.config_at(&join(&package, path)?))
    }

    fn config_at(&self, path: &str) -> Option<&'s File> {
        let paths = [path.to_owned(), format!("{path}.json"), join(path, "tsconfig.json")?];
        paths.iter().find_map(|path| self.resolver.file_at(path).filter(|it| it.language().is_manifest()))
    }
}
