//! Reads what build backends, installers, pytest and type checkers are told about the search path.

use itertools::Itertools;
use toml::Value;

use crate::facts::{Facts, FactsBuilder, Name};
use crate::index::File;
use crate::index::language::{Language, Refusal, Source};
use crate::name;
use crate::syntax::manifest::settings_in;

/// What a manifest or a source file may say. Paths start at its folder.
#[derive(Clone, Copy)]
pub enum Key {
    /// Marks the folder as that of a project.
    Project,
    /// Folders that a tool searches first, in order.
    SearchFirst,
    /// Folders that a source file adds to the end of `sys.path`.
    SearchLast,
    /// Folders whose packages are installed.
    PackageRoots,
    /// A package, and the folder that is installed under its name.
    PackageFolder,
    /// Patterns for the folders of other projects that are installed from source.
    Links,
    /// Patterns for the folders of projects that share one environment.
    Members,
    /// The names of the distributions that are needed, as [`normalized`].
    Requires,
    /// Marks a project whose tests pytest loads without putting their folders on the path.
    LeavesPath,
    /// Marks a file that tests whether it is the program.
    Script,
    /// Marks a file whose top level hands on its `globals()`, to which any name may then be added.
    Open,
    /// The whole of `__all__`, in a file that has stars to keep back.
    All,
}

impl Key {
    pub fn name(self) -> Name {
        match self {
            Key::Project => name!("python project"),
            Key::SearchFirst => name!("python search first"),
            Key::SearchLast => name!("python search last"),
            Key::PackageRoots => name!("python package roots"),
            Key::PackageFolder => name!("python package folder"),
            Key::Links => name!("python links"),
            Key::Members => name!("python members"),
            Key::Requires => name!("python requires"),
            Key::LeavesPath => name!("python leaves path"),
            Key::Script => name!("python script"),
            Key::Open => name!("python open"),
            Key::All => name!("python all"),
        }
    }

    pub fn lists_in(self, file: &File) -> impl Iterator<Item = Vec<&'static str>> {
        settings_in(file, self.name())
    }

    pub fn values_in(self, file: &File) -> impl Iterator<Item = &'static str> {
        self.lists_in(file).flatten()
    }

    pub fn is_in(self, file: &File) -> bool {
        self.lists_in(file).next().is_some()
    }
}

/// The key of a file that imports something at or below `outer.inner`.
pub fn imported_key(outer: &str, inner: &str) -> String {
    format!("python imports {outer}.{inner}")
}

/// What a file says, before it is written to its facts.
#[derive(Default)]
pub struct Settings(Vec<(Key, Vec<String>)>);

impl Settings {
    pub fn project() -> Settings {
        Settings(vec![(Key::Project, Vec::new())])
    }

    pub fn mark(&mut self, key: Key) {
        self.0.push((key, Vec::new()));
    }

    /// Adds to the one list of a key, since only the order within a list is part of a digest.
    pub fn add(&mut self, key: Key, values: impl IntoIterator<Item = impl Into<String>>) {
        let values: Vec<String> = values.into_iter().map(Into::into).collect();
        match self.0.iter_mut().find(|(known, _)| known.name() == key.name()) {
            Some((_, earlier)) => earlier.extend(values),
            None if values.is_empty() => {}
            None => self.0.push((key, values)),
        }
    }

    /// An entry of setuptools' `package_dir`, in which the empty name stands for every package.
    pub fn package_folder(&mut self, package: &str, folder: &str) {
        match package {
            "" => self.add(Key::PackageRoots, [folder]),
            _ => self.0.push((Key::PackageFolder, vec![package.into(), folder.into()])),
        }
    }

    /// A line as pip takes it: a name with what follows it, or the folder of a project.
    pub fn requirement(&mut self, line: &str) {
        let line = line.split([';', '#']).next().unwrap_or_default().trim();
        let line = line
            .strip_prefix("--editable")
            .or(line.strip_prefix("-e"))
            .unwrap_or(line)
            .trim_start_matches([' ', '=']);
        let path = line.split_once("file:").map(|(_, path)| path).or(line.starts_with('.').then_some(line));
        match path {
            // `${PROJECT_ROOT}/` and `{root:uri}/` are the folder of the manifest.
            Some(path) => self.add(Key::Links, path.rsplit('}').next().and_then(|it| it.split('[').next())),
            None if let Some((_, path)) = line.rsplit_once("}/") => {
                self.add(Key::Links, path.split('[').next())
            }
            None => {
                let name = line.split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it)).next();
                self.add(
                    Key::Requires,
                    name.filter(|it| it.starts_with(char::is_alphanumeric)).map(normalized),
                );
            }
        }
    }

    /// What pytest is always run with.
    fn pytest_options(&mut self, options: &str) {
        if options
            .split(['=', ' ', '\n'])
            .tuple_windows()
            .any(|(it, mode)| [it, mode] == ["--import-mode", "importlib"])
        {
            self.mark(Key::LeavesPath);
        }
    }

    pub fn write(self, facts: &mut FactsBuilder) {
        for (key, values) in self.0 {
            facts.setting(key.name(), &values.iter().map(String::as_str).collect::<Vec<_>>());
        }
    }

    fn finish(self, language: &Language, text: &str) -> Result<Facts, Refusal> {
        let mut facts = FactsBuilder::new(language.id, text);
        self.write(&mut facts);
        Ok(facts.finish())
    }
}

/// The name of a distribution, spelled as a package of that name would be.
pub fn normalized(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}

pub fn is_toml(name: &str) -> bool {
    matches!(name, "pyproject.toml" | "pytest.toml" | ".pytest.toml" | "hatch.toml" | "ty.toml" | "Pipfile")
}

pub fn is_ini(name: &str) -> bool {
    matches!(name, "setup.cfg" | "tox.ini" | "pytest.ini" | ".pytest.ini" | "mypy.ini" | ".mypy.ini")
}

pub fn is_requirements(name: &str) -> bool {
    name.contains("requirements") && (name.ends_with(".txt") || name.ends_with(".in"))
}

pub fn toml(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let malformed = |error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Refusal::Malformed(format!("{} on line {}", error.message(), before.matches('\n').count() + 1))
    };
    let root = Value::Table(text.parse().map_err(malformed)?);
    let texts = |path: &str| at(&root, path).into_iter().flat_map(strings);
    let mut settings = Settings::project();

    let searched = [
        "tool.pytest.ini_options.pythonpath",
        "tool.pytest.pythonpath",
        "pytest.pythonpath",
        "tool.pyright.extraPaths",
        "tool.basedpyright.extraPaths",
        "tool.mypy.mypy_path",
        "tool.ty.environment.root",
        "tool.ty.environment.extra-paths",
        "environment.root",
        "environment.extra-paths",
    ];
    settings.add(Key::SearchFirst, searched.into_iter().flat_map(texts).flat_map(folders));

    let options = ["tool.pytest.ini_options.addopts", "tool.pytest.addopts", "pytest.addopts"];
    settings.pytest_options(&options.into_iter().flat_map(texts).join(" "));

    let roots = [
        "tool.setuptools.packages.find.where",
        "tool.poetry.packages.*.from",
        "tool.pdm.build.package-dir",
        "tool.maturin.python-source",
        "tool.uv.build-backend.module-root",
    ];
    settings.add(Key::PackageRoots, roots.into_iter().flat_map(texts));
    let hatch = ["tool.hatch.build", "tool.hatch.build.targets.wheel", "build", "build.targets.wheel"];
    for build in hatch.into_iter().flat_map(|path| at(&root, path)) {
        let stripped = build.get("sources").and_then(Value::as_table).into_iter().flat_map(|it| it.keys());
        let listed = build.get("sources").into_iter().flat_map(strings);
        settings.add(Key::PackageRoots, stripped.map(String::as_str).chain(listed));
        settings.add(Key::PackageRoots, build.get("packages").into_iter().flat_map(strings).map(parent));
    }
    settings.add(Key::PackageRoots, texts("tool.scikit-build.wheel.packages").map(parent));
    let tables = |path| at(&root, path).into_iter().filter_map(Value::as_table).flatten();
    for (package, folder) in tables("tool.setuptools.package-dir") {
        settings.package_folder(package, folder.as_str().unwrap_or_default());
    }

    let required = [
        "project.dependencies",
        "project.optional-dependencies.*",
        "dependency-groups.*",
        "tool.uv.dev-dependencies",
        "tool.pdm.dev-dependencies.*",
        "tool.hatch.envs.*.dependencies",
    ];
    required.into_iter().flat_map(texts).for_each(|line| settings.requirement(line));
    let sourced = [
        "tool.uv.sources",
        "tool.poetry.dependencies",
        "tool.poetry.dev-dependencies",
        "tool.poetry.group.*.dependencies",
        "tool.pixi.pypi-dependencies",
        "packages",
        "dev-packages",
    ];
    for (name, source) in sourced.into_iter().flat_map(tables) {
        settings.add(Key::Requires, [normalized(name)]);
        settings.add(
            Key::Links,
            [at(source, "path"), at(source, "*.path")].concat().into_iter().flat_map(strings),
        );
    }
    for tool in ["uv", "rye", "pdm", "hatch.envs.*"] {
        settings.add(Key::Members, texts(&format!("tool.{tool}.workspace.members")));
    }
    settings.add(Key::Members, texts("tool.uv.workspace.exclude").map(|pattern| format!("!{pattern}")));
    settings.finish(language, text)
}

/// The values at a dotted path, in which `*` is each item of an array or a table.
fn at<'v>(root: &'v Value, path: &str) -> Vec<&'v Value> {
    path.split('.').fold(vec![root], |values, step| {
        let inside = |value: &'v Value| match (step, value) {
            ("*", Value::Array(items)) => items.iter().collect(),
            ("*", Value::Table(table)) => table.values().collect(),
            _ => Vec::from_iter(value.get(step)),
        };
        values.into_iter().flat_map(inside).collect()
    })
}

/// A string, or those of an array.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn parent(path: &str) -> &str {
    path.trim_end_matches('/').rsplit_once('/').map_or(".", |(parent, _)| parent)
}

/// The folders in a list, without the variable by which tox or mypy names the manifest's own.
fn folders(list: &str) -> impl Iterator<Item = &str> {
    let parts = list.split("{:}").flat_map(|it| it.split([' ', '\t', '\n', ':', ',']));
    parts.filter(|it| !it.is_empty()).filter_map(|part| {
        let anchors = ["{toxinidir}", "{tox_root}", "$MYPY_CONFIG_FILE_DIR", "${MYPY_CONFIG_FILE_DIR}"];
        let anchored = anchors.iter().find_map(|anchor| part.strip_prefix(anchor));
        anchored.or((!part.starts_with(['/', '$', '{'])).then_some(part))
    })
}

pub fn ini(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let mut settings = Settings::project();
    for (section, option, value) in options(text) {
        let assignments =
            || value.lines().filter_map(|it| it.split_once('=')).map(|(name, it)| (name.trim(), it.trim()));
        match (section, option) {
            ("pytest" | "tool:pytest", "pythonpath" | "python_paths") | ("mypy", "mypy_path") => {
                settings.add(Key::SearchFirst, folders(&value));
            }
            ("pytest" | "tool:pytest", "addopts") => settings.pytest_options(&value),
            ("testenv", "setenv" | "set_env") => {
                let paths = assignments().filter(|(name, _)| *name == "PYTHONPATH");
                settings.add(Key::SearchFirst, paths.flat_map(|(_, list)| folders(list)));
            }
            ("options", "package_dir") => {
                assignments().for_each(|(name, it)| settings.package_folder(name, it))
            }
            ("options.packages.find", "where") => settings.add(Key::PackageRoots, folders(&value)),
            ("options", "install_requires") | ("options.extras_require", _) | ("testenv", "deps") => {
                value.lines().for_each(|line| settings.requirement(line));
            }
            _ => {}
        }
    }
    settings.finish(language, text)
}

/// Each section, option and value of an INI file. Indented lines continue a value.
fn options(text: &str) -> Vec<(&str, &str, String)> {
    let (mut options, mut section) = (Vec::<(&str, &str, String)>::new(), "");
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        if let Some(heading) = line.strip_prefix('[') {
            section = heading.split(']').next().unwrap_or_default().trim();
        } else if line.starts_with([' ', '\t']) {
            let open = options.last_mut().filter(|(of, ..)| *of == section);
            open.into_iter().for_each(|(.., value)| value.extend(["\n", line.trim()]));
        } else if let Some((option, value)) = line.split_once(['=', ':']) {
            options.push((section, option.trim(), value.trim().to_owned()));
        }
    }
    options
}

pub fn requirements(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let mut settings = Settings::project();
    text.lines().for_each(|line| settings.requirement(line));
    settings.finish(language, text)
}

pub fn pyright(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let json = crate::syntax::manifest::parse_json(text)?;
    let mut settings = Settings::project();
    let paths = json["extraPaths"].as_array().into_iter().flatten();
    settings.add(Key::SearchFirst, paths.filter_map(serde_json::Value::as_str));
    settings.finish(language, text)
}
