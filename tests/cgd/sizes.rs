//! No answer is longer than it may be, and none leaves something out in silence.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::harness::Sandbox;
use crate::harness::random::Random;

/// A tool, its arguments, its limits in bytes and lines, and what an answer with nothing cut holds.
type Call = (&'static str, Value, (usize, usize), Vec<String>);

/// A project in which `callers` functions, spread over some files, call `hub`, as does each of its namesakes.
#[derive(Debug)]
struct Shape {
    files: usize,
    callers: usize,
    namesakes: usize,
    name_length: usize,
    folder_depth: usize,
    hub_lines: usize,
    line_length: usize,
    max_files: Option<usize>,
}

prop_compose! {
    fn shapes()(
        files in prop_oneof![1..4usize, 100..140usize],
        callers in prop_oneof![1..6usize, 150..400usize],
        namesakes in prop_oneof![Just(0usize), 1..20usize],
        name_length in prop_oneof![0..8usize, 100..300usize],
        folder_depth in prop_oneof![0..3usize, 10..30usize],
        hub_lines in prop_oneof![0..30usize, 200..2500usize],
        line_length in prop_oneof![0..40usize, 0..40usize, 100..1500usize],
        max_files in proptest::option::of(1..20usize),
    ) -> Shape {
        let hub_lines = hub_lines.min(100_000 / (line_length + 1));
        Shape { files: files.min(callers), callers, namesakes, name_length, folder_depth, hub_lines, line_length, max_files }
    }
}

impl Shape {
    fn caller(&self, number: usize) -> String {
        format!("user{number}x{}", "é".repeat(self.name_length / 2))
    }

    fn write(&self, sandbox: &Sandbox) {
        let _ = std::fs::remove_dir_all(sandbox.root.join("src"));
        let line = format!("  // ```{}\n", "é".repeat(self.line_length / 2));
        sandbox.write("src/hub.c", format!("void hub(void) {{\n{}}}\n", line.repeat(self.hub_lines)));
        for file in 0..self.files {
            let own = (file..self.callers).step_by(self.files);
            let functions =
                own.map(|number| format!("void {}(void) {{ hub(); }}\n", self.caller(number))).join("");
            let folder = "folder/".repeat(self.folder_depth);
            sandbox.write(&format!("src/{folder}part{file}.c"), format!("void hub(void);\n{functions}"));
        }
        for number in 0..self.namesakes {
            sandbox.write(
                &format!("src/twin{number}.py"),
                format!("def hub():\n{}", "    pass\n".repeat(self.hub_lines + 1)),
            );
        }
    }

    fn calls(&self) -> Vec<Call> {
        let (short, list) = ((10_000, 250), (15_000, usize::MAX));
        let callers = (0..self.callers).map(|number| format!("user{number}x")).collect_vec();
        let files = (0..self.files).map(|file| format!("part{file}.c")).collect_vec();
        let twins = (0..self.namesakes).map(|number| format!("twin{number}.py")).collect_vec();
        let source = (1..=self.hub_lines + 2).map(|line| format!("\n{line}\t")).collect_vec();
        let large = if self.files + self.namesakes + 1 < 150 { 13_000 } else { 18_000 };
        let explore = self.max_files.map_or(short, |_| (large, usize::MAX));
        let path = format!("src/hub.c:hub {}", self.caller(0));
        vec![
            ("explore", json!({"query": path, "maxFiles": self.max_files}), explore, source.clone()),
            ("explore", json!({"query": "hub()", "maxFiles": self.max_files}), explore, twins.clone()),
            (
                "explore",
                json!({"query": "who is a user", "maxFiles": self.max_files}),
                explore,
                callers.clone(),
            ),
            ("search", json!({"query": "user", "limit": 100}), list, callers.clone()),
            ("callers", json!({"symbol": "hub", "limit": 100}), list, [&callers[..], &twins].concat()),
            ("callees", json!({"symbol": "hub"}), list, twins.clone()),
            ("impact", json!({"symbol": "hub"}), short, [&callers[..], &twins].concat()),
            (
                "node",
                json!({"symbol": "hub", "includeCode": true}),
                list,
                [&source[..], &twins, &callers].concat(),
            ),
            ("node", json!({"file": "hub.c"}), (38_000, usize::MAX), source),
            (
                "node",
                json!({"file": "part0.c", "symbolsOnly": true}),
                list,
                callers.iter().step_by(self.files).cloned().collect(),
            ),
            (
                "file_symbols",
                json!({"file": format!("src/{}part0.c", "folder/".repeat(self.folder_depth))}),
                list,
                callers.into_iter().step_by(self.files).collect(),
            ),
            ("files", json!({}), short, files.clone()),
            ("files", json!({"format": "flat"}), list, files),
            ("status", json!({}), short, Vec::new()),
        ]
    }
}

fn announces_a_cut(answer: &str) -> bool {
    answer.contains("\n... truncated: ") || regex::Regex::new(r"\+\d+ more").unwrap().is_match(answer)
}

#[test]
fn no_answer_exceeds_its_size_and_every_cut_is_announced() {
    let config = Config {
        cases: 12,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..Config::default()
    };
    let sandbox = Sandbox::new();
    let shim = std::cell::RefCell::new(sandbox.shim(&[]));
    let outcomes = std::cell::RefCell::new(Vec::new());
    let check = |shape: Shape| {
        shape.write(&sandbox);
        sandbox.project_status();
        for (tool, arguments, (bytes, lines), whole) in shape.calls() {
            let answer = shim.borrow_mut().call(&format!("codegraph_{tool}"), arguments.clone()).unwrap();
            let context = format!("{tool} {arguments}:\n{answer}");
            prop_assert!(
                answer.len() <= bytes && answer.lines().count() <= lines,
                "{} bytes: {context}",
                answer.len()
            );
            let lacking = whole.iter().find(|part| !answer.contains(part.as_str()));
            prop_assert!(lacking.is_none() || announces_a_cut(&answer), "lacks {lacking:?}: {context}");
            prop_assert!(
                answer.lines().filter(|line| line.starts_with("```")).count().is_multiple_of(2),
                "{context}"
            );
            outcomes.borrow_mut().push((tool, lacking.is_some()));
        }
        Ok(())
    };
    TestRunner::new(config).run(&shapes(), check).unwrap();
    for tool in ["explore", "search", "callers", "impact", "node", "file_symbols", "files"] {
        assert!([true, false].iter().all(|&is_cut| outcomes.borrow().contains(&(tool, is_cut))), "{tool}");
    }
}

#[test]
fn no_default_answer_passes_ten_thousand_tokens() {
    let tokens = |text: &str| tiktoken_rs::cl100k_base_singleton().count_ordinary(text);
    let (sandbox, mut random) = (Sandbox::new(), Random::seeded());
    for _ in 0..2 {
        // Names of random letters and digits take many tokens for their length.
        let tail: String =
            (0..10 + random.below(40)).map(|_| random.pick(&['q', '7', 'Z', '_', 'x'])).collect();
        let names = (0..250 + random.below(300)).map(|it| format!("f{it}_{tail}")).collect_vec();
        let others =
            names.iter().map(|name| format!("int {name}(int {tail}) {{ return hub(); }}\n")).join("");
        let calls = names.iter().map(|name| format!("  if ({name}(1)) {name}(2);\n")).join("");
        sandbox.write("a.c", format!("int hub(void);\n{others}int hub(void) {{\n{calls}}}\n"));
        sandbox.write("a.y", format!("{tail}: hub({tail});\n").repeat(300));
        for tool in sandbox.shim(&["--tools", "all"]).ask("tools/list", json!({}))["result"]["tools"]
            .as_array()
            .unwrap()
        {
            let name = tool["name"].as_str().unwrap();
            let value = |key: &str| match key {
                "file" => "a.c",
                "query" | "text" if name != "codebase_edit_context" => &tail,
                _ => "hub",
            };
            let required =
                tool["inputSchema"]["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let arguments = match name {
                "codegraph_node" => json!({"file": "a.c"}),
                "read_range" => json!({"file": "a.c", "startLine": 1, "endLine": 2000}),
                "get_context_pack" => json!({"symbolId": "hub", "budget": "normal"}),
                _ => required.map(|key| (key, value(key))).collect(),
            };
            let answer = sandbox.shim(&[]).call(name, arguments);
            let needs_more =
                name.starts_with("graph_") || ["check_changes", "find_tests", "plan_rename"].contains(&name);
            let text = answer.inspect_err(|error| assert!(needs_more, "{name}: {error}")).unwrap_or_default();
            assert!(tokens(&text) <= 10_000, "{name}: {}", tokens(&text));
        }
        let pack = sandbox.call_json("get_context_pack", json!({"symbolId": "hub"}));
        assert!(tokens(&pack.to_string()) <= 4000 + tokens(&pack["source"].to_string()));
        assert_eq!([&pack["graph"]["truncated"], &pack["neighborhood"]["truncated"]], [true, true]);
        assert!(pack["graph"]["edges"].as_array().unwrap().len() > 3);
    }
}
