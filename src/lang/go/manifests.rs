//! Reads `go.mod` and `go.work`, which share a syntax.

use crate::facts::{Facts, FactsBuilder, Name};
use crate::index::File;
use crate::index::language::{Refusal, Source};
use crate::name;
use crate::syntax::manifest::settings_in;

/// What a manifest, or the head of a source file, says.
#[derive(Clone, Copy)]
pub enum Key {
    /// The path of the module.
    Module,
    /// The path of a module that it needs.
    Require,
    /// A module's path, and the folder that takes its place.
    Replace,
    /// The folder of a module of the workspace.
    Use,
    /// The name in a file's package clause.
    Package,
    /// A file's build constraint.
    Constraint,
}

impl Key {
    pub fn name(self) -> Name {
        match self {
            Key::Module => name!("go module"),
            Key::Require => name!("go require"),
            Key::Replace => name!("go replace"),
            Key::Use => name!("go use"),
            Key::Package => name!("go package"),
            Key::Constraint => name!("go constraint"),
        }
    }

    /// The file must come from a recorded lookup.
    pub fn all_in(self, file: &File) -> impl Iterator<Item = Vec<&'static str>> {
        settings_in(file, self.name())
    }

    pub fn first_in(self, file: &File) -> Option<&'static str> {
        self.all_in(file).next()?.first().copied()
    }
}

pub fn extract(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let (mut facts, mut block) = (FactsBuilder::new(language.id, text), None);
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or(line).replace('(', " ( ").replace("=>", " => ");
        let words = shlex::split(&code.replace('\\', "/").replace('`', "\"")).unwrap_or_default();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (verb, arguments) = match (&block, &words[..]) {
            (None, [verb, "("]) => {
                block = Some(verb.to_string());
                continue;
            }
            (Some(_), [")"]) => {
                block = None;
                continue;
            }
            (Some(verb), arguments) => (verb.as_str(), arguments),
            (None, [verb, arguments @ ..]) => (*verb, arguments),
            (None, []) => continue,
        };
        match (verb, arguments) {
            ("module", [path]) => facts.setting(Key::Module.name(), &[path]),
            ("require", [path, _]) => facts.setting(Key::Require.name(), &[path]),
            ("use", [folder]) => facts.setting(Key::Use.name(), &[folder]),
            ("replace", [path, .., "=>", folder]) if folder.starts_with('.') => {
                facts.setting(Key::Replace.name(), &[path, folder]);
            }
            _ => {}
        }
    }
    Ok(facts.finish())
}
