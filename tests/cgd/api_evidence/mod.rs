//! Routes and their consumers, as `codebase_edit_context` reports them.

mod consumers;
mod express;
mod frameworks;
mod servers;

use expect_test::{Expect, expect};
use itertools::Itertools;
use serde_json::json;

use crate::harness::Sandbox;

/// The fixture among other files, which sort before it and after it and have routes of their own.
fn crowded(fixture: &str) -> Sandbox {
    let project = Sandbox::with(fixture);
    for number in 0..150 {
        let module = format!("export function helper{number}(key) {{ return cache.get(key); }}\n");
        project.write(&format!("aaa/helper{number}.js"), module);
        project.write(&format!("zzz/page{number}.ts"), format!("fetch('/pages/{number}');\n"));
    }
    project
}

fn evidence(project: &Sandbox, symbol: &str) -> String {
    let arguments = json!({"query": "edit", "symbol": symbol, "includeApiImpact": true, "tokenBudget": 4000});
    let answer = project.call("codebase_edit_context", arguments);
    let (_, section) = answer.split_once("## API impact evidence\n").unwrap_or_else(|| panic!("{answer}"));
    section.lines().filter(|line| line.starts_with(['-', '.'])).map(|row| format!("{row}\n")).collect()
}

/// Compares the rows of evidence for each symbol.
fn check(fixture: &str, symbols: &[&str], expected: Expect) {
    let project = crowded(fixture);
    expected.assert_eq(&symbols.iter().map(|it| format!("{it}:\n{}", evidence(&project, it))).join(""));
}

const APP: &str = "
//- app.js
const express = require('express');
const app = express();
app.use('/v1', require('./users'));
//- users.js
const router = require('express').Router();
const { PATH } = require('./paths');
function list(req, res) {}
router.get(PATH, list);
module.exports = router;
//- paths.js
exports.PATH = '/users';
//- web.js
fetch('/v1/users');
fetch('/v2/users');
fetch('/v2/people');
";

#[test]
fn evidence_follows_each_edit_at_once() {
    let project = crowded(APP);
    let mut seen = vec![evidence(&project, "list")];
    let mut edit = |path: &str, old: &str, new: &str| {
        let text = std::fs::read_to_string(project.root.join(path)).unwrap();
        project.write(path, text.replace(old, new));
        seen.push(evidence(&project, "list"));
    };
    edit("app.js", "/v1", "/v2");
    edit("paths.js", "/users", "/people");
    edit("web.js", "fetch('/v2/people')", "// fetch('/v2/people')");
    edit("users.js", "router.get(PATH, list);", "");
    expect![[r#"
        - GET /v1/users at users.js:4 handler=list [syntactic_route_registration]
        - GET /v1/users at web.js:1 [exact_relative_fetch_match]
        --
        - GET /v2/users at users.js:4 handler=list [syntactic_route_registration]
        - GET /v2/users at web.js:2 [exact_relative_fetch_match]
        --
        - GET /v2/people at users.js:4 handler=list [syntactic_route_registration]
        - GET /v2/people at web.js:3 [exact_relative_fetch_match]
        --
        - GET /v2/people at users.js:4 handler=list [syntactic_route_registration]
        --
    "#]]
    .assert_eq(&seen.join("--\n"));
}

#[test]
fn evidence_is_read_from_the_store_after_a_restart() {
    let project = Sandbox::with(APP);
    let before = evidence(&project, "list");
    project.stop();
    assert_eq!(evidence(&project, "list"), before);
    assert!(before.contains("web.js:1"), "{before}");
    assert_eq!(project.files_parsed(), 0);
}

#[test]
fn routes_are_symbols_and_no_call_edges() {
    let project = Sandbox::with(
        "//- app.js
import express from 'express';
const cache = new Map();
const one = express.Router();
const other = express.Router();
function list() {}
one.get('/', list);
other.get('/', list);
one.route('/:id').put(list).delete(list);
cache.get('/key', list);
",
    );
    let routes = project.export("symbols").into_iter().filter(|row| row["kind"] == "route").collect_vec();
    let names = routes.iter().map(|row| format!("{} {}", row["line"], row["name"].as_str().unwrap()));
    assert_eq!(names.collect_vec(), ["6 GET /", "7 GET /", "8 PUT /:id", "8 DELETE /:id"]);
    assert!(routes.iter().map(|row| row["symbolId"].as_str()).all_unique());
    assert!(project.export("calls").iter().all(|row| row["target"].is_null()));
}

#[test]
fn cycles_and_blow_ups_end() {
    let doubling = (1..60).map(|n| format!("const p{n} = p{0} + p{0};\n", n - 1)).join("");
    let lattice = (1..40)
        .map(|n| format!("const r{n} = Router(); r{n}.use('/a', r{0}); r{n}.use('/b', r{0});\n", n - 1));
    let project = Sandbox::new();
    project.write("a.js", "import { B } from './b'; export const A = '/a' + B + B;");
    project.write("b.js", "import { A } from './a'; export const B = '/b' + A + A;");
    project.write(
        "app.js",
        format!(
            "import {{ Router }} from 'express'; import {{ A }} from './a';\nfunction handle() {{}}
            const r0 = Router(), p0 = '/p';\nr0.get('/plain', handle); r0.use('/self', r0);
            r0.get(A, handle); r0.get(p59, handle); fetch(A); fetch(p59);
            {doubling}{}r0{};",
            lattice.format(""),
            ".get('/more', () => {})".repeat(300),
        ),
    );
    let rows = evidence(&project, "handle");
    assert!(rows.contains("/a/plain at app.js:4") && rows.contains("more routes"), "{rows}");
}
