//! Runs the merges and edits under `tests/findings`, which `tests/findings/README.md` explains.

use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use crate::harness::{Sandbox, split_fixture};

const MARK: &str = " finding: ";

#[test]
fn c() {
    check_folder("c");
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

fn check_folder(language: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/findings").join(language);
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).sorted();
    let pages = paths.map(|path| std::fs::read_to_string(path).unwrap()).collect_vec();
    let wanted = std::env::var("RULE").unwrap_or_default();
    let rules = pages.iter().flat_map(|page| page.split("\n## ").skip(1)).map(|rule| {
        let block = rule.split("```").nth(1).unwrap();
        (rule.lines().next().unwrap(), block.split_once('\n').unwrap().1)
    });

    // One daemon serves them all, each as a project of its own.
    let mut sandbox = Sandbox::new();
    let (projects, mut faults) = (sandbox.root.clone(), Vec::new());
    for (number, (title, fixture)) in rules.enumerate().filter(|(_, (title, _))| title.contains(&wanted)) {
        sandbox.root = projects.join(number.to_string());
        let answers = if has_side(fixture, 'w') { edit(&sandbox, fixture) } else { merge(&sandbox, fixture) };
        let expected = expected(fixture);
        for (findings, passed) in answers {
            let found = findings.iter().map(summary).sorted().collect_vec();
            let gates = expected
                .iter()
                .any(|it| it.contains(" blocking ") || it.contains(" review ") && !it.ends_with(" guess"));
            if found != expected || passed == gates {
                let messages = findings.iter().map(|it| &it["message"]).join("\n  ");
                faults.push(format!(
                    "{title}: expected {expected:?}, found {found:?}, passed: {passed}\n  {messages}"
                ));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

/// A line's side and sign, if it has them, and its text.
fn split_line(line: &str) -> (Option<(char, char)>, &str) {
    match line.chars().take(3).collect_tuple() {
        Some((side @ ('t' | 'h' | 'w'), sign @ ('+' | '-'), ' ' | '\n')) => {
            (Some((side, sign)), line[2..].strip_prefix(' ').unwrap_or(&line[2..]))
        }
        _ => (None, line),
    }
}

fn has_side(fixture: &str, wanted: char) -> bool {
    fixture.split_inclusive('\n').any(|line| split_line(line).0.is_some_and(|(side, _)| side == wanted))
}

/// Each file's text with the changes of some sides applied.
fn tree<'f>(fixture: &'f str, sides: &str) -> Vec<(&'f str, String)> {
    let apply = |text: &str| {
        let is_kept = |change: Option<(char, char)>| {
            change.is_none_or(|(side, sign)| sides.contains(side) == (sign == '+'))
        };
        text.split_inclusive('\n')
            .map(split_line)
            .filter(|&(change, _)| is_kept(change))
            .map(|(_, line)| line)
            .collect()
    };
    split_fixture(fixture).into_iter().map(|(path, text)| (path, apply(&text))).collect()
}

fn write(sandbox: &Sandbox, fixture: &str, sides: &str) {
    for (path, text) in tree(fixture, sides) {
        sandbox.write(path, &text);
        if text.is_empty() {
            sandbox.remove(path);
        }
    }
}

fn expected(fixture: &str) -> Vec<String> {
    let mut expected = Vec::new();
    for (path, text) in tree(fixture, "thw") {
        for (index, line) in text.lines().enumerate() {
            let marks = line.split_once(MARK).into_iter().flat_map(|(_, marks)| marks.split(", "));
            expected.extend(marks.map(|mark| format!("{path}:{} {mark}", index + 1)));
        }
    }
    expected.into_iter().sorted().collect()
}

fn summary(finding: &Value) -> String {
    let text = |field: &str| finding[field].as_str();
    let class = text("class").unwrap_or(if finding["blocking"] == true { "blocking" } else { "warning" });
    let guess = if class == "review" && finding["precise"] == false { " guess" } else { "" };
    format!(
        "{}:{} {class} {}{guess}",
        text("file").or(text("path")).unwrap(),
        finding["line"],
        text("kind").unwrap()
    )
}

/// The findings of a command, and whether it succeeded.
fn run(sandbox: &Sandbox, arguments: &[&str], list: &str) -> (Vec<Value>, bool) {
    let output = sandbox.cgctl(arguments);
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    (answer[list].as_array().unwrap().clone(), output.status.success())
}

fn edit(sandbox: &Sandbox, fixture: &str) -> Vec<(Vec<Value>, bool)> {
    write(sandbox, fixture, "");
    sandbox.commit();
    write(sandbox, fixture, "w");
    vec![run(sandbox, &["check", "--json"], "rows")]
}

/// Where the fault lies between the two sides, it must not matter which is the target.
fn merge(sandbox: &Sandbox, fixture: &str) -> Vec<(Vec<Value>, bool)> {
    write(sandbox, fixture, "");
    sandbox.commit();
    for side in ["t", "h"] {
        sandbox.git(&format!("checkout -b {side} main"));
        write(sandbox, fixture, side);
        sandbox.git("add -A");
        sandbox.git("commit --allow-empty -m change");
    }
    let is_mutual = fixture.contains(MARK) && !fixture.contains(&format!("{MARK}review"));
    let orders = [("h", "t")].into_iter().chain(is_mutual.then_some(("t", "h")));
    orders
        .map(|(head, target)| run(sandbox, &["review", head, "--onto", target, "--json"], "findings"))
        .collect()
}
