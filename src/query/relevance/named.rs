//! The symbols that a report names outright: by a qualified name, by a route, or in code that binds to them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::{Captures, Regex};
use rustc_hash::FxHashSet;

use super::report::Report;
use crate::facts::Name;
use crate::index::language::{Context, Language, Source};
use crate::index::{Change, DeclRef, File, Snapshot};
use crate::query::api::Api;
use crate::query::names;
use crate::resolve::{Basis, Resolver};

/// No more of each are looked up.
const MAX_NAMES: usize = 40;
const MAX_CODE_BYTES: usize = 8 << 10;
const MAX_NAMESAKES: usize = 3;
const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static QUALIFIED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\b[A-Za-z_]\w*((\.|::)[A-Za-z_]\w*)+"));
static ROUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?-u)(?:\b([A-Z]+) |[\s`'"]|^)(/[\w/:{}<>-]+)"#));
static PROMPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)^\s*(>>>|\.\.\.:?|In \[\d+\]:) ?"));
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\b[A-Za-z_]\w*"));

/// `likeliest` is a file in the language that the report's code is taken to be in.
pub fn symbols(resolver: &Resolver, report: &Report, likeliest: Option<&File>) -> FxHashSet<DeclRef> {
    let lines = || report.lines.iter().map(|it| it.text);
    let qualified =
        lines().flat_map(|it| QUALIFIED.find_iter(it)).map(|it| it.as_str()).unique().take(MAX_NAMES);
    let found = qualified.map(|it| names::named(resolver, it, None)).filter(|it| it.len() <= MAX_NAMESAKES);
    let mut all: FxHashSet<_> = found.flatten().map(|it| it.at).collect();

    let api = std::cell::LazyCell::new(|| Api::new(resolver));
    for route in lines().flat_map(|it| ROUTE.captures_iter(it)).take(MAX_NAMES) {
        let given = route.get(1).map(|it| it.as_str()).filter(|it| METHODS.contains(it));
        let methods = METHODS.iter().filter(|&&it| given.is_none_or(|given| given == it));
        for found in methods.flat_map(|method| api.routes_named(&format!("{method} {}", &route[2]))) {
            all.extend(api.handler_of(&found).or(Some(found.at)));
        }
    }
    all.extend(likeliest.into_iter().flat_map(|file| {
        bound(resolver.snapshot(), &code(resolver.snapshot(), report, file.language()), file)
    }));
    all
}

/// What was typed, and not what was printed between the prompts.
fn code(snapshot: &Snapshot, report: &Report, language: &Language) -> String {
    let blocks = report.lines.chunk_by(|one, next| one.is_code == next.is_code).filter(|it| it[0].is_code);
    let mut code = String::new();
    for block in blocks {
        let has_prompts = block.iter().any(|it| PROMPT.is_match(it.text));
        let lines = block.iter().map(|it| it.text).filter(|it| !has_prompts || PROMPT.is_match(it));
        let lines = lines.map(|it| PROMPT.replace(it, "")).filter(|it| !it.trim().is_empty()).collect_vec();
        let margin = lines.iter().map(|it| it.len() - it.trim_ascii_start().len()).min().unwrap_or(0);
        code.extend(lines.iter().flat_map(|it| [&it[margin..], "\n"]));
    }
    code.truncate(code.floor_char_boundary(MAX_CODE_BYTES));
    // Names are kept for good, so the report's own give way to a few that every report shares.
    let in_paths = std::cell::LazyCell::new(|| {
        snapshot.files().flat_map(|it| it.path.split(['/', '.', '-'])).collect::<FxHashSet<_>>()
    });
    let mut unknown = Vec::<String>::new();
    let replace = |found: &Captures| {
        let name = found[0].to_owned();
        if Name::existing(&name).is_some()
            || language.lexicon.keywords.has(&name)
            || in_paths.contains(&*name)
        {
            return name;
        }
        let number = unknown.iter().position(|it| *it == name).unwrap_or(unknown.len());
        unknown.extend((number == unknown.len()).then_some(name));
        format!("unknown{number}")
    };
    IDENTIFIER.replace_all(&code, replace).into_owned()
}

/// Binds the code as a file beside another. Nothing says whether it is a whole file or a few statements.
fn bound(snapshot: &Snapshot, code: &str, beside: &File) -> Vec<DeclRef> {
    let (language, extension) = (beside.language(), beside.path.rsplit('.').next().unwrap_or_default());
    let wrapped =
        language.conventions.around_statements.map(|(head, tail)| format!("{head}\n{code}{tail}\n"));
    let texts = std::iter::once(code.to_owned()).chain(wrapped).filter(|_| !code.is_empty());
    let put = |(number, text): (usize, String)| {
        let facts = Arc::new(Source::alone(language, &text).facts().ok()?);
        let path =
            crate::paths::join(crate::paths::folder(&beside.path), &format!("<report{number}>.{extension}"))?;
        Some((Arc::<str>::from(path), Change::Put { content_hash: 0, facts, context: Context::NONE }))
    };
    let changes: BTreeMap<_, _> = texts.enumerate().filter_map(put).collect();
    let paths = changes.keys().cloned().collect_vec();
    let widened = snapshot.apply(changes, snapshot.shared_include_paths());
    let (resolver, files) =
        (Resolver::new(&widened), paths.iter().filter_map(|it| widened.file_at(it)).collect_vec());
    let edges = files
        .iter()
        .flat_map(|file| resolver.edges_in(file, |site| resolver.may_call(site) && site.is_spelled()));
    let sure = edges.filter(|it| !it.binding.ambiguous && !it.binding.basis.contains(Basis::NAME_ONLY));
    let targets = sure.filter_map(|it| it.binding.target).filter(|&it| widened.is_listed(it));
    targets.filter(|it| files.iter().all(|file| file.id != it.file)).collect()
}
