//! Reads which modules Maven and Gradle build, and which each needs.

use std::sync::LazyLock;

use regex::Regex;

use crate::facts::{Facts, FactsBuilder};
use crate::index::language::{Refusal, Source};
use crate::name;
use crate::resolve::infer::nominal::UnitKeys;
use crate::syntax::manifest::parse_xml;

pub fn keys() -> UnitKeys {
    UnitKeys { unit: name!("java module"), needs: name!("java needs") }
}

pub fn maven(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let mut facts = FactsBuilder::new(language.id, text);
    for element in parse_xml(text)? {
        match element.path.iter().map(String::as_str).collect::<Vec<_>>()[1..] {
            ["artifactId"] => facts.setting(keys().unit, &[&element.text]),
            // A module inherits the dependencies of its parent.
            ["parent", "artifactId"]
            | ["dependencies", "dependency", "artifactId"]
            | ["profiles", "profile", "dependencies", "dependency", "artifactId"] => {
                facts.setting(keys().needs, &[&element.text]);
            }
            _ => {}
        }
    }
    Ok(facts.finish())
}

/// A build may name each script after its module.
pub fn is_gradle_build(name: &str) -> bool {
    name.trim_end_matches(".kts").strip_suffix(".gradle").is_some_and(|stem| stem != "settings")
}

/// A script is a program, so only what names another module in the usual ways is read.
pub fn gradle(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    static PROJECT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\bproject\s*\(\s*(?:path\s*[:=]\s*)?["']([^"']+)["']|\bprojects\.([\w.]+)"#)
            .expect("a valid pattern")
    });
    let mut facts = FactsBuilder::new(language.id, text);
    facts.setting(keys().unit, &[]);
    for found in PROJECT.captures_iter(text) {
        let path =
            found.get(1).map(|it| it.as_str().rsplit(':')).or(found.get(2).map(|it| it.as_str().rsplit('.')));
        path.into_iter().flatten().take(1).for_each(|name| facts.setting(keys().needs, &[name]));
    }
    Ok(facts.finish())
}
