//! Everyday questions to a daemon that has the project loaded, alone and in a crowd.

use std::path::Path;
use std::process::Stdio;
use std::sync::Barrier;
use std::thread;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use crate::daemon::Daemon;
use crate::mcp::{Host, Question};
use crate::table::{GREPS, MEGABYTES, Table, median, percentile};
use crate::tree::Tree;
use crate::usage::timed;

const FUNCTIONS: usize = 41;
const NEW_CLIENTS: usize = 15;
const CROWD: usize = 32;
const QUESTIONS_EACH: usize = 50;

/// A row of `cgctl export calls`.
#[derive(Deserialize)]
pub struct Call {
    pub path: String,
    pub line: u64,
    pub target: Option<Target>,
    name: String,
    class: String,
    basis: Vec<String>,
    origin: Option<String>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub path: String,
    pub start_line: u64,
}

/// For each kind of question, one about each of some functions that are spread evenly over those called.
pub struct Questions([(&'static str, Vec<Question>); 4]);

impl Questions {
    pub fn about(calls: &[Call]) -> Questions {
        let is_plain = |call: &&Call| {
            let is_special =
                |word: &String| ["constructor", "macro", "through_variable"].contains(&word.as_str());
            call.class == "precise" && call.origin.is_none() && !call.basis.iter().any(is_special)
        };
        let firsts: Vec<&Call> = calls.iter().filter(is_plain).unique_by(|call| &call.target).collect();
        let chosen = firsts.iter().step_by(firsts.len().div_ceil(FUNCTIONS));
        let ask = |question: fn(&Call, &str, String) -> (&'static str, serde_json::Value, String)| {
            let about = |call: &&Call| {
                let Target { path, start_line } = call.target.as_ref().expect("a precise call has a target");
                let (tool, arguments, expected) = question(call, path, format!("{path}:{start_line}"));
                Question { tool, arguments, expected }
            };
            chosen.clone().map(about).collect()
        };
        Questions([
            (
                "outline",
                ask(|_, path, _| {
                    ("codegraph_file_symbols", json!({"file": path}), format!("Symbols in {path}"))
                }),
            ),
            (
                "search",
                ask(|call, _, _| {
                    ("codegraph_search", json!({"query": call.name}), format!("**{}**", call.name))
                }),
            ),
            (
                "graph",
                ask(|call, _, at| {
                    ("get_function_body_graph", json!({"symbolId": at}), format!("{}@", call.name))
                }),
            ),
            (
                "callers",
                ask(|call, _, at| {
                    ("graph_callers", json!({"at": at}), format!("{}:{}", call.path, call.line))
                }),
            ),
        ])
    }

    fn all(&self) -> impl Iterator<Item = &Question> + Clone {
        self.0.iter().flat_map(|(_, questions)| questions)
    }

    /// Each is asked twice, since an agent seldom repeats a question and caches should not hide that.
    pub fn measure(&self, table: &mut Table, host: &mut Host, grep: f64) {
        for (kind, questions) in &self.0 {
            let mut ask_all = || median(questions.iter().map(|question| host.time(question))) / grep;
            table.record(&format!("{kind} of a symbol not asked about before"), ask_all(), GREPS);
            table.record(&format!("warm {kind}"), ask_all(), GREPS.at_most(0.05));
        }
        table.record("the shim's peak resident memory", host.peak_megabytes(), MEGABYTES.at_most(5.0));
    }

    pub fn measure_new_clients(&self, table: &mut Table, daemon: &Daemon, root: &Path, grep: f64) {
        let first_answer = |question| {
            let (mut host, starting) = timed(|| daemon.connect(root));
            starting + host.time(question)
        };
        let seconds = median(self.all().step_by(self.all().count() / NEW_CLIENTS).map(first_answer));
        table.record("start `cgd-client`, handshake, first answer", seconds / grep, GREPS.at_most(0.5));
    }

    /// Each client asks again as soon as it is answered, while `other` is indexed from nothing.
    pub fn measure_crowd(&self, table: &mut Table, daemon: &Daemon, root: &Path, other: &Tree, grep: f64) {
        let hosts: Vec<Host> = (0..CROWD).map(|_| daemon.connect(root)).collect();
        let mut indexing =
            daemon.cgctl(&other.root).arg("index").stdout(Stdio::null()).spawn().expect("cgctl starts");
        let is_parsing = || {
            let (status, _) = daemon.ask(root, &["status"]);
            let mut projects = status["projects"].as_array().into_iter().flatten();
            projects.any(|it| it["root"].as_str() == other.root.to_str() && it["filesParsed"] != 0)
        };
        while !is_parsing() {}
        let start = Barrier::new(CROWD);
        let seconds: Vec<f64> = thread::scope(|scope| {
            let clients = hosts.into_iter().enumerate().map(|(number, mut host)| {
                let start = &start;
                scope.spawn(move || {
                    start.wait();
                    let questions = self.all().cycle().skip(number * 5).step_by(7).take(QUESTIONS_EACH);
                    questions.map(|question| host.time(question)).collect_vec()
                })
            });
            clients.collect_vec().into_iter().flat_map(|client| client.join().expect("no error")).collect()
        });
        assert!(matches!(indexing.try_wait(), Ok(None)), "the indexing outlasts the questions");
        assert!(indexing.wait().expect("cgctl ends").success());
        let label = format!("{CROWD} clients at once while another project is indexing, slowest 1%");
        table.record(&label, percentile(seconds, 99) / grep, GREPS.at_most(2.0));
    }
}
