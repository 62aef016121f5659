//! Reads project files, and the files of settings that all projects below them share.

use crate::facts::{Facts, FactsBuilder, Name};
use crate::index::language::conventions::Words;
use crate::index::language::{Refusal, Source};
use crate::name;
use crate::paths::{file_name, folder};
use crate::resolve::infer::nominal::UnitKeys;
use crate::syntax::manifest::parse_xml;

pub const IMPLICIT_USINGS: Words =
    Words("System System.Collections.Generic System.IO System.Linq System.Threading System.Threading.Tasks");

pub fn keys() -> UnitKeys {
    UnitKeys { unit: name!("csharp project"), needs: name!("csharp reference") }
}

/// A namespace or a type, and then `static`, or `=` and an alias. With no values, a source file's own global usings.
pub fn using_key() -> Name {
    name!("csharp using")
}

/// A pattern of files outside the project's folder that it compiles too.
pub fn compile_key() -> Name {
    name!("csharp compile")
}

pub fn project(source: &Source) -> Result<Facts, Refusal> {
    let mut facts = settings(source)?;
    facts.setting(keys().unit, &[]);
    Ok(facts.finish())
}

pub fn shared(source: &Source) -> Result<Facts, Refusal> {
    Ok(settings(source)?.finish())
}

/// Conditions are not evaluated: what any build has, counts.
fn settings(&Source { language, text, .. }: &Source) -> Result<FactsBuilder, Refusal> {
    let mut facts = FactsBuilder::new(language.id, text);
    for element in parse_xml(text)? {
        let included = element.attribute("Include").or(element.attribute("Project")).unwrap_or_default();
        let included = included.replace('\\', "/").replace("$(MSBuildThisFileDirectory)", "./");
        let items = included.split(';').map(str::trim).filter(|it| !it.is_empty());
        match element.path.last().map_or("", String::as_str) {
            "ImplicitUsings" if matches!(&*element.text.to_lowercase(), "enable" | "true") => {
                IMPLICIT_USINGS.iter().for_each(|it| facts.setting(using_key(), &[it]));
            }
            "Using" => {
                items.for_each(|item| match (element.attribute("Alias"), element.attribute("Static")) {
                    (Some(alias), _) => facts.setting(using_key(), &[item, "=", alias]),
                    (_, Some(flag)) if flag.eq_ignore_ascii_case("true") => {
                        facts.setting(using_key(), &[item, "static"])
                    }
                    _ => facts.setting(using_key(), &[item]),
                })
            }
            "ProjectReference" => items.for_each(|item| {
                facts.setting(keys().needs, &[file_name(item).trim_end_matches(".csproj"), folder(item)]);
            }),
            "Compile" => items
                .filter(|it| it.contains("..") || it.contains('$'))
                .for_each(|it| facts.setting(compile_key(), &[it])),
            "Import" => items.filter(|it| it.ends_with(".projitems")).for_each(|item| {
                facts.setting(compile_key(), &[&format!("{}/**", folder(item))]);
            }),
            _ => {}
        }
    }
    Ok(facts)
}
