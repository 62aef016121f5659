//! `cgctl locate`: how each part of a report is read.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{CGCTL, Sandbox, succeeded};

const PROJECT: &str = r#"
//- lab/__init__.py
//- lab/grid.py
class Grid:
    def insert(self, row):
        return self._shift(row)

    def _shift(self, row):
        raise ValueError("row %d lies beyond the last column" % row)

def blank() -> Grid:
    return Grid()
//- lab/queue.py
class Queue:
    def insert(self, row):
        return row

def after_file(path):
    return path

def compact(log):
    """Runs a compaction."""
//- lab/pump.go
package lab

func Prime() {}

func Drain() {
	Prime()
}
//- src/org/lab/Valve.java
package org.lab;
class Valve {
    void open() { turn(); }
    void turn() {}
}
"#;

fn best(sandbox: &Sandbox, text: &str) -> (String, String) {
    let mut command = sandbox.command(CGCTL);
    let mut child =
        command.args(["locate", "--json", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let answer: Value = serde_json::from_str(&succeeded(child.wait_with_output().unwrap())).unwrap();
    let field = |name: &str| answer["rows"][0][name].as_str().unwrap_or_default().to_owned();
    (field("qualifiedName"), field("why"))
}

#[test]
fn the_innermost_frame_leads_whatever_the_form_of_the_trace() {
    let sandbox = Sandbox::with(PROJECT);
    let traces = [
        (
            "  File \"/opt/lab/grid.py\", line 90, in insert\n  File \"C:\\py\\lab\\grid.py\", line 95, in _shift\n",
            "Grid._shift",
        ),
        (
            "\tat org.lab.Valve.turn(Valve.java:40)\r\n\tat org.lab.Valve.open(Valve.java:30)\r\n",
            "org.lab.Valve.turn",
        ),
        ("lab.Prime()\n\t/go/lab/pump.go:3 +0x1d\nlab.Drain()\n\t/go/lab/pump.go:6 +0x25\n", "lab.Prime"),
    ];
    for (trace, name) in traces {
        let (found, why) = best(&sandbox, &format!("It crashes\n{trace}"));
        assert!(found == name && why.starts_with("the innermost frame"), "{trace}: {found}: {why}");
    }
}

#[test]
fn code_in_a_report_is_bound_against_the_project() {
    let sandbox = Sandbox::with(PROJECT);
    let text =
        "Wrong result\n```\n>>> from lab.grid import blank\n>>> mine = blank()\n>>> mine.insert(2)\n7\n```";
    let answer = sandbox.call_json("locate_code", json!({"query": text, "format": "json"}));
    let mut inserts = answer["rows"].as_array().unwrap().iter().filter(|it| it["name"] == "insert");
    let first = inserts.next().unwrap();
    assert_eq!(first["qualifiedName"], "Grid.insert");
    assert!(first["why"].as_str().unwrap().contains("the text's code means it"), "{first}");
}

#[test]
fn a_message_finds_its_format_and_a_save_is_seen() {
    let sandbox = Sandbox::with(PROJECT);
    assert_eq!(best(&sandbox, "row 12 lies beyond the last column").0, "Grid._shift");
    assert_eq!(best(&sandbox, "what happens after compaction").0, "compact");
    assert_eq!(best(&sandbox, "zebra migration").0, "");
    sandbox.write("lab/herd.py", "def cross():\n    # The zebras migrate here.\n    pass\n");
    assert_eq!(best(&sandbox, "zebra migration").0, "cross");
}

#[test]
fn a_long_report_is_read_to_its_end_and_a_longer_one_is_refused() {
    let sandbox = Sandbox::with(PROJECT);
    let text = format!("{}\nrow 12 lies beyond the last column", "é lorem ipsum\n".repeat(4000));
    assert_eq!(best(&sandbox, &text).0, "Grid._shift");
    assert!(sandbox.call("codegraph_explore", json!({"query": text})).contains("def _shift"));
    let refusal = sandbox.call_error("locate_code", json!({"query": text.repeat(2)}));
    assert!(refusal["message"].as_str().unwrap().contains("the limit is 65536"), "{refusal}");
}
