//! Lowers and analyses every function of some corpora, and times questions about a 5,000-line body.
//! Fails on a panic, a function or a statement left out, or a slow answer.
//!
//! `cargo bench --bench flow [-- CORPUS…]`; with none named, all that `corpora.tsv` lists.

mod common;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;
use std::{fs, io};

use cgd::facts::{Access, Site, Term, TermId};
use cgd::index::Snapshot;
use cgd::project::{Engine, FolderWatch, Project};
use cgd::query::flow::Function;
use cgd::query::{self, Found};
use cgd::resolve::Resolver;
use cgd::tools::{self, Context};
use common::corpus;
use serde_json::{Value, json};

const LONG_BODY_LINES: usize = 5000;
const MAX_SECONDS: f64 = 2.0;
/// As much as the daemon's query threads have.
const STACK_BYTES: usize = 16 << 20;

fn main() -> ExitCode {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global().expect("threads");
    let mut names: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if names.is_empty() {
        let rows = include_str!("corpora.tsv").lines().filter(|row| !row.starts_with('#')).skip(1);
        names = rows.filter_map(|row| row.split('\t').next()).map(str::to_owned).collect();
    }
    println!("| Corpus | Functions | Statements | Opaque | Too large | Left out | Seconds |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let left_out: usize = names.iter().map(|name| survey(name)).sum();
    let slowest = time_long_body();
    if left_out == 0 && slowest <= MAX_SECONDS { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

struct Unwatched;

impl FolderWatch for Unwatched {
    fn watch(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn unwatch(&self, _: &Path) {}
}

fn with_index<T>(root: &Path, work: impl FnOnce(&Arc<Project>, &Snapshot) -> T) -> T {
    let home = tempfile::tempdir().expect("a temporary folder");
    let engine = Engine::new(
        cgd::lang::all(),
        home.path().join("cache"),
        home.path().join("data"),
        home.path().join("config.toml"),
    );
    let project = engine.open(root, Box::new(Unwatched));
    work(&project, &project.sync().expect("the corpus is indexed"))
}

/// Prints a corpus's row, and returns how much was left out.
fn survey(name: &str) -> usize {
    with_index(&corpus(name), |project, snapshot| {
        let (start, resolver) = (Instant::now(), Resolver::new(snapshot));
        let [mut functions, mut statements, mut opaque, mut too_large, mut left_out] = [0; 5];
        for file in snapshot.files() {
            let mut wanted = query::outline(&resolver, file);
            wanted.retain(|found| found.decl.kind.is_function() && found.decl.is_definition());
            let loaded =
                Function::load(project, snapshot, wanted.clone()).expect("the corpus stays as it is");
            let unlowered = wanted.iter().filter(|found| !loaded.iter().any(|it| it.found.at == found.at));
            let mut missing: BTreeSet<u32> = unlowered.flat_map(lines_of_code).collect();
            for function in &loaded {
                functions += 1;
                statements += function.form.statements().count();
                opaque += function.form.opaque;
                too_large += usize::from(function.flow.is_err());
                missing.extend(lines_left_out(function));
            }
            missing.iter().for_each(|line| eprintln!("left out: {name}/{}:{line}", file.path));
            left_out += missing.len();
        }
        let seconds = start.elapsed().as_secs_f64();
        println!(
            "| {name} | {functions} | {statements} | {opaque} | {too_large} | {left_out} | {seconds:.1} |"
        );
        left_out
    })
}

/// The lines after a function's name on which the index, by its own walk, saw a call or a control keyword.
fn lines_of_code(function: &Found) -> Vec<u32> {
    let bodies = function.file.facts.bodies();
    let Some(body) = function.decl.body.and_then(|id| bodies.get(id)) else { return Vec::new() };
    // A macro that repair erased is no statement. What it expands to has sites of its own.
    let is_erased = |site: &Site| {
        matches!(body.terms.get(site.term), Term::Call { callee, args: TermId::UNKNOWN }
        if body.terms.get(callee) == Term::Name(site.name))
    };
    let calls = body.sites.iter().filter(|site| site.access == Access::Call && !is_erased(site));
    let calls = calls.map(|site| site.position.line);
    // These open a block, and are no statement themselves.
    let markers =
        body.markers.iter().filter(|marker| !matches!(&*marker.keyword, "try" | "finally" | "else"));
    calls.chain(markers.map(|marker| marker.position.line)).filter(|&line| line > function.line()).collect()
}

/// Lines of code with no step in the graph, and statements that were lowered and never wired into it.
fn lines_left_out(function: &Function) -> Vec<u32> {
    let Ok(flow) = &function.flow else { return Vec::new() };
    let wired = flow.statements().flat_map(|statement| function.layout.lines(statement));
    let wired: BTreeSet<u32> = wired.copied().collect();
    let lowered = function.form.statements().map(|(_, lines)| lines.first);
    lines_of_code(&function.found).into_iter().chain(lowered).filter(|line| !wired.contains(line)).collect()
}

/// Every line defines, and most definitions reach every later line: the worst case for chains.
fn long_body() -> String {
    let mut text = "int step(int a, int b);\nint run(int a, int b, int n) {\n  int sum = 0;\n".to_owned();
    for line in 0..LONG_BODY_LINES {
        let statement = match line % 4 {
            0 => format!("if (a > {line}) sum += b;"),
            1 => format!("for (int i = 0; i < n; i++) {{ if (i == {line}) break; b += i; }}"),
            2 => format!("a = step(sum, {line});"),
            _ => format!("if (b == {line}) return a;"),
        };
        writeln!(text, "  {statement}").expect("a string takes any text");
    }
    text + "  return sum;\n}\n"
}

/// Prints a row for each question, and returns the longest time.
fn time_long_body() -> f64 {
    let folder = tempfile::tempdir().expect("a temporary folder");
    fs::write(folder.path().join("long.c"), long_body()).expect("the folder takes a file");
    let questions = [
        ("graph_def_use", json!({"var": "sum", "in": "run"})),
        ("graph_slice", json!({"at": format!("long.c:{}", LONG_BODY_LINES / 2)})),
        ("graph_slice", json!({"at": "run"})),
    ];
    println!("\n| A body of {LONG_BODY_LINES} lines | Seconds | Target |\n|---|--:|--:|");
    with_index(&folder.path().canonicalize().expect("the folder exists"), |project, snapshot| {
        let time = |(tool, arguments): &(&str, Value)| {
            let (start, context) = (Instant::now(), Context { project, snapshot });
            let arguments = arguments.as_object().expect("an object");
            let reply = tools::find(tool).expect("a tool").call(&context, arguments).expect("an answer");
            let seconds = start.elapsed().as_secs_f64();
            assert!(!reply.text.contains("share variables"), "the body is below the limit");
            println!("| `{tool} {}` | {seconds:.2} | ≤ {MAX_SECONDS} |", json!(arguments));
            seconds
        };
        questions.iter().map(time).fold(0.0, f64::max)
    })
}
