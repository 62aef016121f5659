//! Runs the language rules under `tests/languages`, which `tests/languages/README.md` explains.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use crate::harness::{Sandbox, split_fixture};

#[test]
fn a_chain_of_any_length_binds_to_its_end() {
    const LINKS: usize = 700;
    let chain = ".step()".repeat(LINKS);
    let steps = "    it = it.step();\n".repeat(LINKS);
    let sandbox = Sandbox::new();
    let ts = "class A { step(): A { return this; } end() {} }\nclass B { end() {} }";
    sandbox.write("a.ts", format!("{ts}\nfunction run(it: A) {{ it{chain}.end(); }}\nexport {{}};"));
    let rs =
        "struct A; struct B;\nimpl A { fn step(self) -> A { A } fn end(self) {} } impl B { fn end(self) {} }";
    sandbox.write("a.rs", format!("{rs}\nfn run(it: A) {{ it{chain}.end(); }}"));
    let py =
        "class A:\n    def step(self) -> 'A': ...\n    def end(self): ...\nclass B:\n    def end(self): ...";
    sandbox.write("a.py", format!("{py}\ndef run(a: A):\n    it = a\n{steps}    it.end()\n"));

    let go = "package a\ntype A int\ntype B int\nfunc (A) step() A\nfunc (A) end()\nfunc (B) end()";
    sandbox.write("a.go", format!("{go}\nfunc run(it A) {{ it{chain}.end() }}"));

    let classes =
        "class A { public A step() { return this; } public void end() {} }\nclass B { public void end() {} }";
    for path in ["a.java", "a.cs"] {
        sandbox.write(path, format!("{classes}\nclass C {{ void run(A it) {{ it{chain}.end(); }} }}"));
    }

    // Asked alone, the last link must work out all before it.
    for symbol in ["a.ts:A.end", "a.rs:A::end", "a.py:A.end", "a.go:A.end", "a.java:A.end", "a.cs:A.end"] {
        let callers = serde_json::from_str::<Value>(&sandbox.stdout(&["callers", symbol, "--json"])).unwrap();
        assert_eq!(callers["rows"][0]["class"], "precise", "{symbol}");
    }
    assert!(sandbox.export("calls").iter().all(|call| call["class"] == "precise"));
}

#[test]
fn cpp() {
    check_folder("cpp");
}

#[test]
fn typescript() {
    check_folder("typescript");
}

#[test]
fn go() {
    check_folder("go");
}

#[test]
fn java() {
    check_folder("java");
}

#[test]
fn csharp() {
    check_folder("csharp");
}

#[test]
fn python() {
    check_folder("python");
}

#[test]
fn rust() {
    check_folder("rust");
}

/// One heading of a Markdown file.
#[derive(Default)]
struct Rule {
    title: String,
    fixture: String,
    symbols: Option<String>,
}

fn check_folder(language: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/languages").join(language);
    let wanted = std::env::var("RULE").unwrap_or_default();
    let pages = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).sorted();
    let rules =
        pages.flat_map(|page| read_rules(&page)).filter(|rule| rule.title.contains(&wanted)).collect_vec();
    assert!(!rules.is_empty() || !wanted.is_empty(), "no rules for {language}");

    // One daemon serves them all, each as a project of its own.
    let mut sandbox = Sandbox::new();
    let base = sandbox.root.clone();
    let mut faults = Vec::new();
    for (number, rule) in rules.iter().enumerate() {
        sandbox.root = base.join(number.to_string());
        faults.extend(check(&sandbox, rule).into_iter().map(|fault| format!("{}: {fault}", rule.title)));
    }
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

fn read_rules(page: &Path) -> Vec<Rule> {
    let name = page.file_name().unwrap().to_string_lossy();
    let (mut rules, mut fence) = (Vec::<Rule>::new(), None::<String>);
    for line in fs::read_to_string(page).unwrap().lines() {
        match (&fence, line.strip_prefix("```")) {
            (None, Some(label)) => fence = Some(label.to_owned()),
            (Some(_), Some(_)) => fence = None,
            (None, None) => {
                let title = line.strip_prefix("## ").map(|heading| format!("{name}: {heading}"));
                rules.extend(title.map(|title| Rule { title, ..Rule::default() }));
            }
            (Some(label), None) => {
                let rule = rules.last_mut().expect("a block stands under a heading");
                if label != "symbols" && rule.fixture.is_empty() && !line.starts_with("//- ") {
                    rule.fixture = format!("//- main.{}\n", if label == "cpp" { "cc" } else { label });
                }
                let text =
                    if label == "symbols" { rule.symbols.get_or_insert_default() } else { &mut rule.fixture };
                text.extend([line, "\n"]);
            }
        }
    }
    rules
}

fn check(sandbox: &Sandbox, rule: &Rule) -> Vec<String> {
    let files = split_fixture(&rule.fixture);
    for (path, text) in &files {
        sandbox.write(path, text);
    }
    let lines = || {
        files.iter().flat_map(|(path, text)| {
            (1..).zip(text.lines()).map(move |(n, line)| (format!("{path}:{n}"), line))
        })
    };
    let labels: HashMap<String, &str> =
        lines().filter_map(|(at, line)| Some((at, marker(line, "def: ")?))).collect();
    let symbols = sandbox.export("symbols");

    let mut wanted = Vec::new();
    for (at, calls) in lines().filter_map(|(at, line)| Some((at, marker(line, "call: ")?))) {
        wanted.extend(calls.split(';').map(|call| format!("{at} {}", call.trim())));
    }
    let describe = |call: &Value| {
        let target = target_label(&call["target"], &symbols, &labels);
        let origin = call["origin"].as_str().map(|it| format!(", {it}")).unwrap_or_default();
        format!("{} {} -> {target}, {}{origin}", place(call), text(&call["name"]), text(&call["class"]))
    };
    let has_origins = wanted.iter().any(|row| row.rsplit(" -> ").next().unwrap().matches(", ").count() == 2);
    let calls = sandbox.export("calls");
    let mut found =
        calls.iter().filter(|call| has_origins || call["origin"].is_null()).map(describe).collect_vec();
    if let Some(outline) = &rule.symbols {
        wanted.extend(outline.lines().map(|row| row.split_whitespace().join(" ")));
        found.extend(
            symbols
                .iter()
                .map(|it| format!("{} {} {}", place(it), text(&it["kind"]), text(&it["qualifiedName"]))),
        );
    }
    assert!(!wanted.is_empty(), "{} asserts nothing", rule.title);

    let mut faults = Vec::new();
    for row in wanted {
        match found.iter().position(|other| *other == row) {
            Some(index) => drop(found.remove(index)),
            None => faults.push(format!("missing    {row}")),
        }
    }
    faults.extend(found.into_iter().map(|row| format!("unexpected {row}")));
    faults
}

/// The text of a marker, which runs to the next marker or to the end of its comment.
fn marker<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (_, rest) =
        [" // ", " # ", " /* "].iter().find_map(|opener| line.split_once(&format!("{opener}{keyword}")))?;
    [" // ", " # ", " */"].iter().try_fold(rest, |rest, closer| rest.split(closer).next()).map(str::trim)
}

/// The label of the symbol that a call's target is; its place, if it has no label.
fn target_label(target: &Value, symbols: &[Value], labels: &HashMap<String, &str>) -> String {
    let is_target =
        |symbol: &&Value| ["path", "startLine", "endLine"].iter().all(|key| symbol[key] == target[key]);
    let places = symbols.iter().filter(is_target).map(place).collect_vec();
    match places.iter().find_map(|at| labels.get(at)) {
        Some(label) => (*label).to_owned(),
        None if target.is_null() => "none".to_owned(),
        None => places.first().expect("a target is the range of a symbol row").clone(),
    }
}

fn place(row: &Value) -> String {
    format!("{}:{}", text(&row["path"]), row["line"])
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
