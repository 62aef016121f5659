//! What particular hosts send and expect, and the hooks that `install --hooks` sets up.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::shim::Shim;
use crate::harness::{CGD_CLIENT, Sandbox, succeeded};

const BELL: &str = "//- bell.py\ndef ring(): pass\n//- door.py\nfrom bell import ring\ndef knock(): ring()\n";

fn piped(command: &mut std::process::Command, input: &str) -> String {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    succeeded(child.wait_with_output().unwrap())
}

#[test]
fn what_a_host_adds_or_leaves_empty_changes_no_answer() {
    let sandbox = Sandbox::with(BELL);
    let arguments =
        json!({"symbol": "ring", "at": "", "pathPrefix": "", "minClass": "", "wait_for_previous": true});
    assert_eq!(
        sandbox.call("graph_callers", arguments),
        sandbox.call("graph_callers", json!({"at": "ring"}))
    );
    assert!(sandbox.call("get_call_xrefs_to", json!({"symbol": "ring"})).contains("knock"));
}

#[test]
fn a_bare_root_beats_a_working_folder_that_is_no_project() {
    let (sandbox, project) = (Sandbox::new(), Sandbox::with(BELL));
    let editor = sandbox.write_in_home("editor/notes.txt", "");
    let mut shim = Shim::start(sandbox.command(CGD_CLIENT).current_dir(editor.parent().unwrap()));
    shim.shake_hands(json!({"roots": {}}));
    shim.request("tools/call", json!({"name": "codegraph_search", "arguments": {"query": "ring"}}));
    let asked = shim.next();
    shim.write(&format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"roots": [{"uri": project.root}]}})
    ));
    assert!(shim.next().to_string().contains("bell.py:1"));
}

#[test]
fn a_batch_gets_one_array_and_the_main_tools_are_always_loaded() {
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": client});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!([{"jsonrpc": "2.0", "method": "notifications/initialized"}]),
        json!([{"jsonrpc": "2.0", "id": 2, "method": "tools/list"}, 7, {"jsonrpc": "2.0", "id": 3, "method": "ping"}]),
    ];
    let sandbox = Sandbox::with(BELL);
    let output = piped(&mut sandbox.command(CGD_CLIENT), &(messages.iter().join("\n") + "\n"));
    let [_, batch] = output.lines().collect_array().unwrap();
    let batch: Vec<Value> = serde_json::from_str(batch).unwrap();
    assert_eq!(batch.iter().map(|it| it["id"].as_u64()).sorted().collect_vec(), [None, Some(2), Some(3)]);
    let tools = batch.iter().find_map(|it| it["result"]["tools"].as_array()).unwrap();
    assert_eq!(tools.iter().filter(|it| it["_meta"]["anthropic/alwaysLoad"] == true).count(), 4);
}

#[test]
fn a_remote_editor_gets_the_entry_where_it_reads() {
    let sandbox = Sandbox::new();
    let file = sandbox.write_in_home(".vscode-server/data/User/mcp.json", "{}");
    assert!(
        String::from_utf8(sandbox.cgctl(&["doctor"]).stdout)
            .unwrap()
            .contains("not registered with VS Code's remote")
    );
    sandbox.stdout(&["install", "vscode"]);
    assert!(fs::read_to_string(file).unwrap().contains("cgd-client"));
}

#[test]
fn hooks_are_added_once_beside_the_users_and_removed_whole() {
    let sandbox = Sandbox::new();
    let own = "{\n  // mine\n  \"hooks\": {\n    \"AfterAgent\": [\n      {\"hooks\": [{\"command\": \"beep\"}]}\n    ]\n  }\n}\n";
    let files = [(".gemini/settings.json", own), (".gemini/GEMINI.md", "Be brief.\r\n")]
        .map(|(path, text)| (sandbox.write_in_home(path, text), text));
    (0..2).for_each(|_| drop(sandbox.stdout(&["install", "gemini", "--hooks"])));
    let [settings, instructions] = files.each_ref().map(|it| fs::read_to_string(&it.0).unwrap());
    assert!(
        settings.matches("cgctl hook gemini").count() == 1 && settings.contains("cgd-client"),
        "{settings}"
    );
    assert_eq!(instructions.matches("`cgctl check`").count(), 1);
    sandbox.stdout(&["uninstall", "gemini"]);
    files.iter().for_each(|(path, text)| assert_eq!(fs::read_to_string(path).unwrap(), *text));
}

#[test]
fn the_hook_tells_each_finding_once_and_never_fails() {
    let sandbox = Sandbox::with(BELL);
    sandbox.stdout(&["install", "claude", "--hooks"]);
    let settings: Value =
        serde_json::from_slice(&fs::read(sandbox.user.join(".claude/settings.json")).unwrap()).unwrap();
    let command = settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    let run =
        |input: &str| piped(sandbox.command("/bin/sh").env_remove("CGD_HOME").args(["-c", command]), input);
    let event = json!({"cwd": sandbox.root}).to_string();
    assert_eq!(run(&event) + &run("not JSON"), "");
    sandbox.commit();
    assert_eq!(run(&event), "");
    sandbox.write("bell.py", "def ring(times): pass\n");
    assert_eq!(run(&json!({"cwd": sandbox.root, "stop_hook_active": true}).to_string()), "");
    assert!(run(&format!("\u{feff}{event}")).contains("door.py:2"));
    assert_eq!(run(&event), "");
}
