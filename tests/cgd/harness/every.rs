//! Questions for every tool that is listed and every command of `cgctl`, so that a new one is tested too.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::Sandbox;

/// What to ask about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub file: &'a str,
    /// A function of that file with a parameter `x`, and another that calls it.
    pub function: &'a str,
    pub caller: &'a str,
    pub text: &'a str,
}

/// `call` is covered by the tools. The others print nothing of a project, never end, or change the machine.
const OTHER_COMMANDS: [&str; 7] = ["call", "completions", "help", "install", "stop", "ui", "uninstall"];

/// Optional arguments that are given whenever a tool takes them.
const WANTED: [&str; 7] = ["file", "filePath", "path", "line", "symbolId", "symbol", "head"];

impl Subject<'_> {
    /// For an argument of a tool, or an operand of a command in lower case.
    fn value(&self, asker: &str, name: &str) -> Value {
        match (asker, name) {
            ("codegraph_files", "path") => json!("."),
            ("diff" | "graph_diff", "from" | "rev") => json!("main"),
            ("diff" | "graph_diff", "to") => json!("worktree"),
            ("graph_intent", "rev") => json!("pr:1:head"),
            (_, "head" | "rev") => json!("HEAD"),
            (_, "file" | "filePath" | "path") => json!(self.file),
            (_, "from") => json!(self.caller),
            (_, "var" | "variable") => json!("x"),
            (_, "text") => json!(self.text),
            (_, "newName" | "new_name") => json!("renamed"),
            (_, "line") => json!(2),
            (_, "rows") => json!("references"),
            _ => json!(self.function),
        }
    }

    /// Calls of each tool: plain, and then with each flag, each format and a revision.
    pub fn calls(&self, tools: &[Value]) -> Vec<(String, Value)> {
        let mut calls = Vec::new();
        for tool in tools {
            let (asker, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
            let properties = schema["properties"].as_object().unwrap();
            let is_required = |name: &str| schema["required"].as_array().unwrap().contains(&json!(name));
            let given = properties.keys().filter(|name| is_required(name) || WANTED.contains(&name.as_str()));
            let plain: Map<_, _> = given.map(|name| (name.clone(), self.value(asker, name))).collect();
            calls.push((asker.to_owned(), json!(plain)));
            for (name, property) in properties {
                let values = match name.as_str() {
                    "format" | "responseFormat" => property["enum"].as_array().cloned().unwrap_or_default(),
                    "rev" => vec![self.value(asker, name)],
                    // With no symbol, a tool that also takes a file reads that.
                    "symbol" if !is_required(name) => vec![Value::Null],
                    _ if name.starts_with("include") && property["default"] != true => vec![json!(true)],
                    _ => Vec::new(),
                };
                for value in values {
                    let mut arguments = json!(plain);
                    arguments[name] = value;
                    calls.push((asker.to_owned(), arguments));
                }
            }
        }
        calls
    }

    /// The command line for a usage such as `def-use <VARIABLE> <FUNCTION>`.
    pub fn command(&self, usage: &str) -> Vec<String> {
        let words = usage.split(' ').collect_vec();
        let operand = |word: &&str| {
            let name = word.trim_matches(['<', '>', '[', ']', '.']).to_lowercase();
            self.value(words[0], &name).as_str().unwrap().to_owned()
        };
        [words[0].to_owned()].into_iter().chain(words[1..].iter().map(operand)).collect()
    }
}

impl Sandbox {
    pub fn tools(&self) -> Vec<Value> {
        let mut listing = self.shim(&["--tools", "all"]).ask("tools/list", json!({}));
        serde_json::from_value(listing["result"]["tools"].take()).unwrap()
    }

    /// The name and the operands of each command that asks about a project, from its help.
    pub fn usages(&self) -> Vec<String> {
        let help = self.stdout(&["--help"]);
        let rows =
            help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|it| !it.is_empty());
        let names =
            rows.filter(|row| !row.starts_with("   ")).filter_map(|row| row.split_whitespace().next());
        let usage = |name: &str| {
            let help = self.stdout(&[name, "--help"]);
            let usage = help.lines().find_map(|line| line.strip_prefix("Usage: cgctl ")).unwrap();
            usage.split(' ').filter(|word| *word != "[OPTIONS]").join(" ")
        };
        names.filter(|name| !OTHER_COMMANDS.contains(name)).map(usage).collect()
    }
}
