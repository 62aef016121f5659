//! Which file of a package answers a specifier: by `exports` and `imports` with their conditions, or by `main`.

use itertools::Itertools;

use super::files::output_stem;
use super::{Form, Mapping, Search, best_mapping};
use crate::index::File;
use crate::lang::typescript::manifests::Key;
use crate::paths::{folder, join};
use crate::resolve::infer::Module;

/// Conditions that a bundler or a runtime sets, with no word of it in a configuration.
const ENVIRONMENTS: [&str; 14] = [
    "browser",
    "bun",
    "deno",
    "development",
    "edge-light",
    "electron",
    "module",
    "module-sync",
    "node",
    "production",
    "react-native",
    "react-server",
    "worker",
    "workerd",
];

/// Which rules the importer's configuration asks for.
#[derive(Clone, Copy, PartialEq)]
enum Resolution {
    /// `node10`, which knows no `exports`.
    Legacy,
    Node,
    Bundler,
    Unstated,
}

/// Least sure first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    No,
    /// Not for this importer, but its target is the same code in another form: its source, or its types.
    Otherwise,
    Perhaps,
    Likely,
    Yes,
}

struct Conditions {
    resolution: Resolution,
    is_require: bool,
    is_typed: bool,
    custom: Vec<&'static str>,
}

impl Conditions {
    fn holds(&self, condition: &str) -> Holds {
        let yes_if = |holds| if holds { Holds::Yes } else { Holds::No };
        match (condition, self.resolution) {
            _ if condition == "default" || self.custom.contains(&condition) => Holds::Yes,
            ("import", _) => yes_if(!self.is_require),
            ("require", _) => yes_if(self.is_require),
            ("types", _) if self.is_typed => Holds::Yes,
            ("node", Resolution::Node) => Holds::Yes,
            ("node", Resolution::Unstated | Resolution::Legacy) => Holds::Likely,
            _ if !ENVIRONMENTS.contains(&condition) => Holds::Otherwise,
            (_, Resolution::Node) => Holds::No,
            _ => Holds::Perhaps,
        }
    }
}

impl<'s> Search<'_, 's> {
    /// `subpath` is empty, or starts with a slash.
    pub(super) fn in_package(&self, package: &str, subpath: &str) -> Option<Module> {
        let request = format!(".{subpath}");
        let by_path = || {
            let found = if subpath.is_empty() {
                self.module_at(package, ".")
            } else {
                self.target_of(package, &request)
            };
            found.or_else(|| self.module_at(package, &request))
        };
        // What a bundler writes is named in its own configuration, which is code.
        let in_sources =
            || self.module_at(package, &format!("src{}", output_stem(subpath).unwrap_or(subpath)));
        let manifest = self.resolver.file_at(&join(package, "package.json")?);
        let Some(manifest) = manifest.filter(|it| Key::Exports.values_in(it).is_some()) else {
            return by_path().or_else(in_sources);
        };
        let conditions = self.conditions();
        if conditions.resolution == Resolution::Legacy
            && conditions.is_typed
            && let Some(found) = by_path()
        {
            return Some(found);
        }
        match best_mapping(Key::Exports, manifest, &request) {
            Some(mapping) => {
                self.chosen(&mapping, &conditions, |it| self.target_of(package, it)).or_else(|| {
                    let is_built =
                        |target: &&str| output_stem(target).is_some() && !target.starts_with("./src/");
                    mapping.values.iter().skip(2).step_by(2).any(is_built).then(in_sources)?
                })
            }
            // Node refuses what is not exported, but a bundler may have an alias for it.
            None => Some(by_path().or_else(in_sources)?.or_outside(self.resolver)),
        }
    }

    /// `#name`, which the `imports` of the nearest package map.
    pub(super) fn by_package_imports(&self, specifier: &str) -> Option<Module> {
        let manifest = specifier.starts_with('#').then(|| self.manifests().next())??;
        self.chosen(&best_mapping(Key::Imports, manifest, specifier)?, &self.conditions(), |target| {
            if target.starts_with('.') {
                self.target_of(folder(&manifest.path), target)
            } else {
                self.installed(target)
            }
        })
    }

    /// The first target whose conditions hold, with those before it whose conditions may.
    fn chosen(
        &self,
        mapping: &Mapping,
        conditions: &Conditions,
        find: impl Fn(&str) -> Option<Module>,
    ) -> Option<Module> {
        let arms = mapping.values.iter().tuples().map(|(written, target)| {
            let holds = written.split_whitespace().map(|it| conditions.holds(it)).min().unwrap_or(Holds::Yes);
            (holds, target.replace('*', mapping.starred))
        });
        let (other_forms, arms): (Vec<_>, Vec<_>) =
            arms.filter(|(holds, _)| *holds != Holds::No).partition(|(holds, _)| *holds == Holds::Otherwise);
        let mut found = Vec::new();
        for (holds, target) in arms {
            let module = if target.is_empty() { None } else { find(&target) };
            found.extend(module.map(|module| (holds, module)));
            if holds == Holds::Yes && (module.is_some() || target.is_empty()) {
                break;
            }
        }
        found.sort_by_key(|(holds, _)| (*holds != Holds::Likely, *holds == Holds::Perhaps));
        let found = self.one_of(found.into_iter().map(|(_, module)| module));
        found.or_else(|| {
            self.one_of(other_forms.iter().filter(|(_, it)| !it.is_empty()).filter_map(|(_, it)| find(it)))
        })
    }

    /// The file that stands for a package where `exports` does not.
    pub(super) fn main_entry(&self, manifest: &'s File) -> Option<Module> {
        let entry = |field| self.target_of(folder(&manifest.path), Key::Field.entry_in(manifest, field)?);
        let types = || entry("types").or_else(|| entry("typings"));
        // Node takes `main`, and a bundler takes `module` for an import.
        let runs = || {
            let bundled = (self.form != Form::Require).then(|| entry("module")).flatten();
            self.one_of(entry("main").into_iter().chain(bundled)).or_else(|| entry("module"))
        };
        entry("source")
            .or_else(|| if self.is_typed() { types().or_else(runs) } else { runs().or_else(types) })
    }

    fn conditions(&self) -> Conditions {
        let config = self.own_config();
        let values = |key| config.as_ref().and_then(|it| it.values(key)).unwrap_or_default();
        let word = |key| values(key).concat().to_ascii_lowercase();
        let module = word(Key::Module);
        let resolution = match &*word(Key::ModuleResolution) {
            "node16" | "nodenext" => Resolution::Node,
            "bundler" => Resolution::Bundler,
            "" if module.starts_with("node") => Resolution::Node,
            "" if module == "preserve" => Resolution::Bundler,
            "" => Resolution::Unstated,
            _ => Resolution::Legacy,
        };
        let path = &self.importer.path;
        let is_in_es_package =
            || self.manifests().next().and_then(|it| Key::Field.entry_in(it, "type")) == Some("module");
        let becomes_commonjs = || match resolution {
            _ if path.ends_with(".cts") || path.ends_with(".mts") => path.ends_with(".cts"),
            Resolution::Node => !is_in_es_package(),
            _ => module == "commonjs",
        };
        Conditions {
            resolution,
            is_require: self.form == Form::Require
                || self.form == Form::Static && self.is_typed() && becomes_commonjs(),
            is_typed: self.is_typed(),
            custom: values(Key::CustomConditions),
        }
    }
}
