//! Drives `cgd-client` line by line, as a host would, or as none should.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{CGD_CLIENT, Sandbox};

pub struct Shim {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
    last_id: u64,
}

impl Sandbox {
    /// A shim in the project's folder that has shaken hands.
    pub fn shim(&self, options: &[&str]) -> Shim {
        let mut shim = Shim::start(self.command(CGD_CLIENT).args(options));
        shim.shake_hands(json!({}));
        shim
    }
}

impl Shim {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, output, last_id: 0 }
    }

    pub fn shake_hands(&mut self, capabilities: Value) {
        let host = json!({"name": "test", "version": "1"});
        let params =
            json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": host});
        assert_eq!(self.ask("initialize", params)["result"]["serverInfo"]["name"], "cgd");
        self.notify("notifications/initialized", json!({}));
    }

    pub fn write(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&format!("{}\n", json!({"jsonrpc": "2.0", "method": method, "params": params})));
    }

    /// Sends a request, and returns its id.
    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(&format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
        ));
        self.last_id
    }

    #[track_caller]
    pub fn next(&mut self) -> Value {
        serde_json::from_str(&self.output.next().expect("the shim has ended").unwrap()).unwrap()
    }

    /// Sends a request, whose answer must be the next message.
    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        let answer = self.next();
        assert_eq!(answer["id"], id, "{answer}");
        answer
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, Value> {
        tool_result(&self.ask("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    /// Closes the input, and returns all that comes before the shim's exit.
    #[track_caller]
    pub fn finish(mut self) -> Vec<Value> {
        self.child.stdin = None;
        let rest = self.output.by_ref().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
        assert!(self.child.wait().unwrap().success());
        rest
    }
}

impl Drop for Shim {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// The text of a tool's answer, or its error.
#[track_caller]
pub fn tool_result(answer: &Value) -> Result<String, Value> {
    let result = &answer["result"];
    assert_eq!(result["content"].as_array().map(Vec::len), Some(1), "{answer}");
    let text = result["content"][0]["text"].as_str().unwrap();
    if result["isError"] == true { Err(serde_json::from_str(text).unwrap()) } else { Ok(text.into()) }
}
