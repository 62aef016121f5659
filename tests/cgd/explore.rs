//! `codegraph_explore` and `cgctl explore`: what they choose, and how they cut it.

use expect_test::expect;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::Sandbox;

const STORE: &str = r#"
//- store.h
struct Disk { virtual int fetch(int key) = 0; };
struct Store {
  int get(int key);
  // Throws out the coldest entries until there is room.
  void trim();
  Disk* disk;
};
int checksum(int block);
//- store.cc
#include "store.h"
static int probe(Disk* disk, int key) { return disk->fetch(key); }
int Store::get(int key) {
  return probe(disk, key);
}
void Store::trim() {}
//- disk.cc
#include "store.h"
struct Drive : Disk {
  int fetch(int key) override { return checksum(key); }
};
int checksum(int block) { return block; }
//- store_test.cc
#include "store.h"
void test_checksum() { checksum(1); }
"#;

fn explored(sandbox: &Sandbox, query: &str) -> Value {
    serde_json::from_str(&sandbox.stdout(&["explore", query, "--json"])).unwrap()
}

/// The first symbol whose source is shown.
#[track_caller]
fn best(sandbox: &Sandbox, query: &str) -> String {
    let answer = explored(sandbox, query);
    answer["files"][0]["symbols"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).join(" ")
}

#[test]
fn names_are_joined_through_unnamed_and_virtual_steps() {
    let sandbox = Sandbox::with(STORE);
    expect![[r#"
        **Flow (call path among the symbols you queried)**
        1. Store::get (store.cc:3)
           ↓ calls at line 4
        2. probe (store.cc:2)
           ↓ calls at line 2 [indirect, through Disk::fetch]
        3. Drive::fetch (disk.cc:3)
           ↓ calls at line 3
        4. checksum (disk.cc:5)

        **Exploration: checksum Store::get**
        Found 4 symbols across 2 files.

        **Blast radius**
        - checksum: 2 callers in disk.cc; tests: store_test.cc
        - Store::get: no callers found (syntactic)

        **`disk.cc`** — fetch(method), checksum(function)
        ```cpp
        3	  int fetch(int key) override { return checksum(key); }
        4	};
        5	int checksum(int block) { return block; }
        ```

        **`store.cc`** — probe(function), get(method)
        ```cpp
        2	static int probe(Disk* disk, int key) { return disk->fetch(key); }
        3	int Store::get(int key) {
        4	  return probe(disk, key);
        5	}
        ```

        **Relevant, not shown**
        - store.cc: trim:6
    "#]]
    .assert_eq(&sandbox.call("codegraph_explore", json!({"query": "checksum Store::get"})));
    expect![[r#"
        Call path
          store.cc:3  Store::get
          store.cc:2  probe

        store.cc  probe, Store::get
        2  static int probe(Disk* disk, int key) { return disk->fetch(key); }
        3  int Store::get(int key) {
        4    return probe(disk, key);
        5  }

        Used by
          Store::get  no callers found (syntactic)
          probe       1 symbol in 1 file, 0 of them tests

        Relevant, not shown
          store.cc:6  Store::trim
    "#]]
    .assert_eq(&sandbox.stdout(&["explore", "Store::get", "probe", "--max-files", "1"]));
}

#[test]
fn equally_short_paths_are_given_up_to_three() {
    let middles = (0..5).map(|number| format!("void way{number}() {{ end_here(); }}\n")).join("");
    let calls = (0..5).map(|number| format!("way{number}();")).join(" ");
    let sandbox =
        Sandbox::with(&format!("//- a.c\nvoid end_here() {{}}\n{middles}void start_here() {{ {calls} }}\n"));
    let answer = explored(&sandbox, "start_here end_here");
    let ways = answer["flows"].as_array().unwrap().iter().map(|flow| &flow["steps"][0]["callee"]["name"]);
    assert_eq!(ways.collect_vec(), ["way0", "way1", "way2"]);
}

#[test]
fn a_question_finds_what_only_a_comment_or_a_message_says() {
    let sandbox = Sandbox::with(STORE);
    sandbox.write("a.py", "def f():\n    \"\"\"Rotates the logs at midnight.\"\"\"\n\ndef g():\n    raise E('quota exceeded')\n");
    sandbox.write(
        "b.rs",
        "/// Signs a cookie.\n#[inline]\nfn h() {}\n\nfn i() {\n    // Jitter avoids a stampede.\n}\n",
    );
    sandbox.write(
        "c.ts",
        "/**\n * Debounces keystrokes.\n */\nexport const j = () => {};\nexport function k() {}\n",
    );
    let questions = [
        ("how are cold entries thrown out?", "trim"),
        ("where is log rotation done", "f"),
        ("what happens when the quota is exceeded", "g"),
        ("how are cookies signed", "h"),
        ("what avoids stampedes", "i"),
        ("debouncing of keystrokes", "j"),
    ];
    for (question, name) in questions {
        assert_eq!(best(&sandbox, question), name, "{question}");
    }
    sandbox
        .write("c.ts", "export const j = () => {};\n/** Debounces keystrokes. */\nexport function k() {}\n");
    assert_eq!(best(&sandbox, "debouncing of keystrokes"), "k");
    sandbox.stop();
    assert_eq!(best(&sandbox, "how are cookies signed"), "h");
    assert_eq!(sandbox.files_parsed(), 0);
}

#[test]
fn tests_come_last_unless_asked_for() {
    let sandbox = Sandbox::with(STORE);
    assert_eq!(explored(&sandbox, "how is the checksum made")["files"][0]["path"], "disk.cc");
    assert_eq!(explored(&sandbox, "tests of the checksum")["files"][0]["path"], "store_test.cc");
}

#[test]
fn a_file_may_be_named_and_nonsense_finds_nothing() {
    let sandbox = Sandbox::with(STORE);
    assert_eq!(best(&sandbox, "disk.cc"), "Drive fetch checksum");
    assert_eq!(best(&sandbox, "store.cc:4"), "get");
    for query in ["zebra migration", "how is it?", "::", "é…`"] {
        let answer = sandbox.call("codegraph_explore", json!({"query": query}));
        assert_eq!(answer, format!("No relevant code found for \"{query}\"\n"));
    }
}

#[test]
fn a_long_function_keeps_its_head_its_end_and_what_was_asked_about() {
    let filler = "  step();\n".repeat(600);
    let sandbox =
        Sandbox::with(&format!("//- a.c\nvoid run_all() {{\n{filler}  vacuum(); /* ``` */\n{filler}}}\n"));
    let answer = sandbox.call("codegraph_explore", json!({"query": "where does run_all vacuum?"}));
    for part in
        ["````c\n1\tvoid run_all() {\n", "\n602\t  vacuum();", "\n1203\t}\n````", " cut\n", "... truncated"]
    {
        assert!(answer.contains(part), "{part}: {answer}");
    }
}

#[test]
fn a_name_that_nothing_defines_is_pointed_out() {
    let answer = Sandbox::with(STORE).call("codegraph_explore", json!({"query": "Store::get Store::put"}));
    assert!(answer.contains("no definition has the name: Store::put\n"), "{answer}");
}

#[test]
fn the_lack_of_a_path_is_stated() {
    let answer = Sandbox::with(STORE).call("codegraph_explore", json!({"query": "Store::trim checksum"}));
    assert!(answer.contains("no call path was found"), "{answer}");
}

#[test]
fn a_route_brings_its_handler() {
    let sandbox = Sandbox::with(
        "//- app.js
import express from 'express';
import { jot } from './jot';
express().post('/orders', jot);
//- jot.js
export function jot() {}
",
    );
    let answer = sandbox.call("codegraph_explore", json!({"query": "what handles POST /orders"}));
    assert!(answer.contains("1\texport function jot() {}"), "{answer}");
}
