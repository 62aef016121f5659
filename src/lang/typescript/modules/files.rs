//! Which file a path means, when it leaves out its extension or names a folder.

use super::Search;
use crate::index::File;
use crate::lang::typescript::TYPESCRIPT;
use crate::lang::typescript::manifests::Key;
use crate::paths::join;
use crate::resolve::infer::Module;
use crate::syntax::manifest::below;

/// The extensions of the files that one way of ending a path may mean, each list best first.
struct Extensions {
    written: &'static str,
    sources: &'static [&'static str],
    description: &'static str,
    scripts: &'static [&'static str],
}

const fn row(
    written: &'static str,
    sources: &'static [&'static str],
    description: &'static str,
    scripts: &'static [&'static str],
) -> Extensions {
    Extensions { written, sources, description, scripts }
}

const WRITTEN: [Extensions; 7] = [
    row(".js", &["ts", "tsx"], "d.ts", &["js", "jsx"]),
    row(".jsx", &["tsx", "ts"], "d.ts", &["jsx", "js"]),
    row(".mjs", &["mts"], "d.mts", &["mjs"]),
    row(".cjs", &["cts"], "d.cts", &["cjs"]),
    row(".d.ts", &["ts", "tsx"], "d.ts", &[]),
    row(".d.mts", &["mts"], "d.mts", &[]),
    row(".d.cts", &["cts"], "d.cts", &[]),
];
const LEFT_OUT: Extensions = row("", &["ts", "tsx"], "d.ts", &["js", "jsx", "mjs", "cjs"]);

/// What the bundlers of React Native try before the extension, with no option to say so.
const PLATFORMS: [&str; 4] = [".native", ".ios", ".android", ".web"];

/// A path without the extension of a compiler's output. `None` if it has no such extension.
pub(super) fn output_stem(path: &str) -> Option<&str> {
    WRITTEN.iter().find_map(|it| path.strip_suffix(it.written))
}

impl<'s> Search<'_, 's> {
    /// The module at a path. Where that is a compiler's output, it is the source.
    pub(super) fn module_at(&self, base: &str, relative: &str) -> Option<Module> {
        let path = join(base, relative)?;
        let names_folder = relative.ends_with(['/', '.']);
        let file = if names_folder { None } else { self.file_at(&path) };
        let found = file
            .or_else(|| self.main_entry(self.resolver.file_at(&join(&path, "package.json")?)?))
            .or_else(|| self.file_at(&join(&path, "index")?));
        self.source_by_options(&path, found).or(found).or_else(|| self.for_some_platform(&path))
    }

    pub(super) fn file_or_index(&self, path: &str) -> Option<Module> {
        self.file_at(path).or_else(|| self.file_at(&join(path, "index")?))
    }

    fn file_at(&self, path: &str) -> Option<Module> {
        let extensions = WRITTEN.iter().find(|it| path.ends_with(it.written)).unwrap_or(&LEFT_OUT);
        let stem = &path[..path.len() - extensions.written.len()];
        let stated =
            self.is_ever_stated(Key::ModuleSuffixes).then(|| self.own_config()?.values(Key::ModuleSuffixes));
        let suffixes = stated.flatten().filter(|it| !it.is_empty()).unwrap_or_else(|| vec![""]);
        let with = |extensions: &[&str]| {
            let mut endings =
                extensions.iter().flat_map(|it| suffixes.iter().map(move |suffix| (suffix, it)));
            endings.find_map(|(suffix, extension)| self.source_at(&format!("{stem}{suffix}.{extension}")))
        };
        let (source, description) = (with(extensions.sources), || with(&[extensions.description]));
        let found = if self.is_typed() {
            source.or_else(description).or_else(|| with(extensions.scripts))
        } else {
            match (with(extensions.scripts), source) {
                (Some(_), Some(source)) if self.is_compiled_in_place(source) => Some(source),
                // Node runs the script, and a bundler may take either.
                (Some(script), Some(source)) => {
                    return self.one_of([script, source].map(|it| Module::File(it.id)));
                }
                (script, source) => script.or(source).or_else(description),
            }
        };
        // Vue's bundlers try its extension last.
        let written = || self.source_at(path).or_else(|| self.source_at(&format!("{path}.vue")));
        found.or_else(written).map(|file| Module::File(file.id))
    }

    fn source_at(&self, path: &str) -> Option<&'s File> {
        let file = self.resolver.file_at(path)?;
        (file.language().family == TYPESCRIPT.family && !file.language().is_manifest()).then_some(file)
    }

    fn for_some_platform(&self, path: &str) -> Option<Module> {
        let stems = [path.to_owned(), join(path, "index")?];
        let paths = stems.iter().flat_map(|stem| PLATFORMS.map(|platform| format!("{stem}{platform}")));
        Some(self.one_of(paths.filter_map(|path| self.file_at(&path)))?.or_outside(self.resolver))
    }

    /// `rootDirs` are one folder to a relative import.
    pub(super) fn in_root_dirs(&self, relative: &str) -> Option<Module> {
        let config = self.is_ever_stated(Key::RootDirs).then(|| self.own_config())??;
        let (roots, path) = (config.paths(Key::RootDirs)?, join(self.folder(), relative)?);
        let rest = roots.iter().filter_map(|root| below(root, &path)).min_by_key(|rest| rest.len())?;
        roots.iter().find_map(|root| self.module_at(root, rest))
    }
}
