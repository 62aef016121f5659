//! The sources that stand for what a build writes, whether or not that is in the project.

use super::Search;
use super::configs::Config;
use super::files::output_stem;
use crate::index::File;
use crate::lang::typescript::manifests::Key;
use crate::paths::and_above;
use crate::paths::{file_name, folder, join};
use crate::resolve::infer::Module;
use crate::syntax::manifest::below;

/// Where bundlers are commonly told to write.
const OUTPUT_FOLDERS: [&str; 7] = ["build", "cjs", "dist", "es", "esm", "lib", "out"];

impl<'s> Search<'_, 's> {
    /// The module at a path that a package states.
    pub(super) fn target_of(&self, package: &str, target: &str) -> Option<Module> {
        let path = join(package, target)?;
        let found = self.file_or_index(&path);
        if let Some(source) = self.source_by_options(&path, found) {
            return Some(source);
        }
        let written = below(package, &path)?;
        match found {
            None => self.source_by_custom(package, written),
            Some(found)
                if self.may_be_output(found)
                    && OUTPUT_FOLDERS.iter().any(|it| below(it, written).is_some()) =>
            {
                self.one_of(self.source_by_custom(package, written).into_iter().chain([found]))
            }
            found => found,
        }
    }

    /// What a relative import finds, after the source that it may be built from if it leads into an output folder.
    pub(super) fn with_customary_source(&self, specifier: &str, found: Option<Module>) -> Option<Module> {
        let source = || {
            let path = join(self.folder(), specifier)?;
            let output =
                and_above(&path).filter(|it| OUTPUT_FOLDERS.contains(&file_name(it))).find(|it| {
                    let manifest = || self.resolver.file_at(&join(folder(it), "package.json")?);
                    below(it, &self.importer.path).is_none() && manifest().is_some()
                })?;
            let package = folder(output);
            let written = below(package, &path)?;
            let is_whole = path == output;
            let source = self
                .source_by_custom(package, &if is_whole { join(written, "index")? } else { written.into() });
            // A source that reaches into `lib` does not mean its own folder.
            source
                .filter(|_| join(package, "src").is_some_and(|it| below(&it, &self.importer.path).is_none()))
        };
        let enters_output = specifier.split('/').any(|part| OUTPUT_FOLDERS.contains(&part));
        match (enters_output && found.is_none_or(|it| self.may_be_output(it))).then(source).flatten() {
            Some(source) => self.one_of([source, found.unwrap_or(Module::Outside)]),
            None => found,
        }
    }

    /// `src/a` for `dist/esm/a.js`.
    fn source_by_custom(&self, package: &str, written: &str) -> Option<Module> {
        let stem = output_stem(written).unwrap_or(written);
        let mut tails =
            stem.match_indices('/').map(|(slash, _)| &stem[slash..]).filter(|_| !stem.starts_with("src/"));
        tails.find_map(|tail| self.file_or_index(&join(package, &format!("src{tail}"))?))
    }

    /// The source of a path in the `outDir` or the `declarationDir` of its package. `found` is what is there.
    pub(super) fn source_by_options(&self, path: &str, found: Option<Module>) -> Option<Module> {
        let has_outputs = || self.is_ever_stated(Key::OutDir) || self.is_ever_stated(Key::DeclarationDir);
        if !found.is_none_or(|it| self.may_be_output(it)) || !has_outputs() {
            return None;
        }
        for above in and_above(folder(path)) {
            if let Some(source) = self.configs_in(above).find_map(|config| self.source_under(&config, path)) {
                return Some(source);
            }
            // An output folder may have a nameless manifest, to state the type of its modules.
            let manifest = self.resolver.file_at(&join(above, "package.json")?);
            if manifest.is_some_and(|it| Key::Field.entry_in(it, "name").is_some()) {
                break;
            }
        }
        None
    }

    fn source_under(&self, config: &Config, path: &str) -> Option<Module> {
        let outputs =
            [Key::DeclarationDir, Key::OutDir].into_iter().filter_map(|key| config.paths(key)).flatten();
        // The files of an output folder import each other.
        let mut others = outputs.filter(|output| below(output, &self.importer.path).is_none());
        let rest = others.find_map(|output| below(&output, path))?;
        let mut roots = config.source_roots().into_iter();
        roots.find_map(|root| self.file_or_index(&join(&root, rest).filter(|source| source != path)?))
    }

    fn may_be_output(&self, module: Module) -> bool {
        matches!(module, Module::File(file) if output_stem(&self.resolver.file(file).path).is_some())
    }

    /// Whether the script beside a source is what the compiler makes of it.
    pub(super) fn is_compiled_in_place(&self, source: &'s File) -> bool {
        let owners = self.owners_of(source);
        let is_unset = |config: &Config, key| config.values(key).is_none_or(|it| it.is_empty());
        owners.includes_it
            && owners.configs(self).any(|it| is_unset(&it, Key::OutDir) && is_unset(&it, Key::NoEmit))
    }
}
