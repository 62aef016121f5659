//! `codebase_edit_context` and `cgctl context`: the layout, the choice of a symbol, and the budget.

use std::cell::{Cell, RefCell};

use expect_test::expect;
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::harness::Sandbox;

const TOOL: &str = "codebase_edit_context";
const CUT: &str = "...[truncated to context token budget]";

const PROJECT: &str = "
//- src/server.ts
import express from 'express';
import { storeUser } from './store';
const app = express();
export function createUser(req, res) {
  res.json(storeUser(req.body));
}
app.post('/users', createUser);
export function seed() {
  createUser({}, {});
}
//- src/store.ts
export function storeUser(user) {}
export function reset() {}
//- src/cache.ts
export function reset() {}
//- ui/form.ts
fetch('/users', { method: 'POST' });
//- test/users.test.ts
it('creates', () => fetch('/users', { method: 'POST' }));
";

#[test]
fn evidence_is_added_only_on_request() {
    let project = Sandbox::with(PROJECT);
    let plain = project.call(TOOL, json!({"query": "change the response", "symbol": "createUser"}));
    expect![[r#"
        # Pre-edit context for createUser

        ## Target implementation
        src/server.ts:4-6 (function createUser)
        ```typescript
        export function createUser(req, res) {
          res.json(storeUser(req.body));
        }
        ```

        ## Direct callers
        - seed at src/server.ts:9 (Call, resolved)
        Other uses, as a value: 1 (find_references lists them).

        ## Direct callees
        - storeUser from src/server.ts:5 (Call, resolved) -> src/store.ts:1
        - json from src/server.ts:5 (MethodCall, unresolved) -> external
    "#]]
    .assert_eq(&plain);
    let arguments = json!({"query": "change the response", "symbol": "createUser", "includeApiImpact": true});
    let whole = project.call(TOOL, arguments);
    expect![[r#"

        ## API impact evidence
        - POST /users at src/server.ts:7 handler=createUser [syntactic_route_registration]

        ### Exact relative fetch consumers
        - POST /users at test/users.test.ts:1 [exact_relative_fetch_match, candidate_test_file]
        - POST /users at ui/form.ts:1 [exact_relative_fetch_match]

        This evidence is syntactic: it is no call edge, and a test that is listed may not run. Absence of a match is not proof that no route or consumer exists.
    "#]].assert_eq(whole.strip_prefix(&plain).unwrap());
    assert_eq!(project.stdout(&["context", "createUser", "--api-impact"]), whole);
    assert_eq!(project.stdout(&["context", "POST /users", "--api-impact"]), whole);
}

#[test]
fn a_query_alone_finds_the_symbol() {
    let answer = Sandbox::with(PROJECT).call(TOOL, json!({"query": "where is a user stored?"}));
    assert!(answer.starts_with("# Pre-edit context for storeUser\n"), "{answer}");
    assert!(
        answer.contains("best match for the query") && answer.contains("- createUser at src/server.ts:5")
    );
}

#[test]
fn an_unknown_or_ambiguous_symbol_is_a_risk_and_no_error() {
    let project = Sandbox::with(PROJECT);
    let answers = [
        json!({"query": "reset", "symbol": "reset"}),
        json!({"query": "storeUser", "symbol": "storeUsr"}),
        json!({"query": "storeUser", "symbol": "storeUser", "filePath": "cache.ts"}),
        json!({"query": "zebra crossing"}),
    ];
    expect![[r#"
        Risk: `reset` is ambiguous; pick one with filePath: src/cache.ts:1, src/store.ts:2

        ## Conceptual evidence
        [1] function "reset" in src/cache.ts:1-1 (score 1.00)
        [2] function "reset" in src/store.ts:2-2 (score 0.90)
        --
        Risk: no symbol `storeUsr` was found in the project. Nearest: storeUser (src/store.ts:1)

        ## Conceptual evidence
        [1] function "storeUser" in src/store.ts:1-1 (score 1.00)
        [2] function "createUser" in src/server.ts:4-6 (score 0.34)
        [3] function "reset" in src/store.ts:2-2 (score 0.23)
        [4] function "seed" in src/server.ts:8-10 (score 0.14)
        [5] route "POST /users" in src/server.ts:7-7 (score 0.13)
        --
        Risk: no symbol `storeUser` was found in cache.ts. Nearest: storeUser (src/store.ts:1)

        ## Conceptual evidence
        [1] function "storeUser" in src/store.ts:1-1 (score 1.00)
        [2] function "createUser" in src/server.ts:4-6 (score 0.34)
        [3] function "reset" in src/store.ts:2-2 (score 0.23)
        [4] function "seed" in src/server.ts:8-10 (score 0.14)
        [5] route "POST /users" in src/server.ts:7-7 (score 0.13)
        --
        Risk: no symbol fits the query; give `symbol`, or other words.

        ## Conceptual evidence
        Nothing matches the query.
    "#]]
    .assert_eq(&answers.map(|arguments| project.call(TOOL, arguments)).join("--\n"));
    let picked = project.call(TOOL, json!({"query": "reset", "symbol": "reset", "filePath": "cache.ts"}));
    assert!(picked.contains("src/cache.ts:1-1 (function reset)"), "{picked}");
    let outside = project.call_error(TOOL, json!({"query": "reset", "filePath": "../cache.ts"}));
    assert_eq!(outside["code"], "invalid_argument");
}

#[test]
fn the_uses_of_a_type_or_a_constant_are_counted() {
    let project = Sandbox::with(
        "//- a.ts
export interface Box { side: number }
export const LIMIT = 4;
export function fits(box: Box) { return box.side < LIMIT && LIMIT > 0; }
",
    );
    for (symbol, count) in [("Box", "as a type: 1 "), ("LIMIT", "as a value: 2 ")] {
        let answer = project.call(TOOL, json!({"query": symbol}));
        assert!(answer.contains(count), "{answer}");
    }
}

#[test]
fn namesakes_in_one_file_are_picked_by_their_places() {
    let project = Sandbox::with("//- a.cc\nvoid draw(int) {}\nvoid draw(double) {}\n");
    let risk = project.call(TOOL, json!({"query": "draw"}));
    assert!(risk.contains("pick one by giving its place as `symbol`: a.cc:1, a.cc:2"), "{risk}");
    let picked = project.call(TOOL, json!({"query": "draw", "symbol": "a.cc:2"}));
    assert!(picked.contains("a.cc:2-2 (function draw)"), "{picked}");
}

/// A handler with many lines of some text, and with callers, callees and consumers.
fn busy_project(line: &str, lines: usize, others: usize) -> String {
    let numbered = |text: &dyn Fn(usize) -> String| (0..others).map(text).join("\n");
    format!(
        "const app = require('express')();\nfunction target() {{\n{}{}\n}}\napp.get('/a', target);\n{}\n",
        format!("  // {line}\n").repeat(lines),
        numbered(&|n| format!("  callee{n}();")),
        numbered(&|n| format!("function caller{n}() {{ target(); fetch('/a'); }}")),
    )
}

#[test]
fn no_answer_exceeds_its_budget_and_every_cut_is_announced() {
    let (project, encoding) = (Sandbox::new(), tiktoken_rs::cl100k_base_singleton());
    let (shim, cuts) = (RefCell::new(project.shim(&[])), Cell::new(0));
    let config =
        Config { cases: 96, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() };
    let budgets = prop_oneof![128..400_usize, 128..=4000_usize];
    let cases = ("[a-z `{}é漢🙂]{0,60}", 0..80_usize, 0..26_usize, 1..=20_usize, budgets);
    let outcome = TestRunner::new(config).run(&cases, |(line, lines, others, limit, budget)| {
        project.write("app.js", busy_project(&line, lines, others));
        let arguments = json!({"query": "target", "includeApiImpact": true, "tokenBudget": budget,
            "callerLimit": limit, "calleeLimit": limit});
        let reply = shim.borrow_mut().ask("tools/call", json!({"name": TOOL, "arguments": arguments}));
        let answer = reply["result"]["content"][0]["text"].as_str().unwrap();
        prop_assert!(answer.starts_with("# Pre-edit context for target"), "{answer}");
        prop_assert!(encoding.count_ordinary(answer) <= budget, "{answer}");

        let count = |start: &str| answer.lines().filter(|line| line.starts_with(start)).count();
        let has_source = answer.contains("\n}\n```");
        prop_assert!(has_source || answer.contains(" are cut]"), "{answer}");
        let is_whole = has_source && answer.contains("no route or consumer exists.");
        prop_assert_eq!(answer.ends_with(CUT), !is_whole, "{}", answer);
        cuts.update(|cuts| cuts + usize::from(!is_whole));
        if is_whole {
            let rows = [count("- caller"), count("- callee"), count("- GET /a") - 1];
            prop_assert_eq!(rows, [others.min(limit), others.min(limit), others.min(20)]);
            prop_assert_eq!(count("...["), 2 * usize::from(others > limit) + usize::from(others > 20));
        }
        Ok(())
    });
    outcome.unwrap();
    assert!((10..86).contains(&cuts.get()), "both sorts of answer must be tried: {cuts:?}");
}
