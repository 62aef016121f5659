//! MCP through `cgd-client`: by rmcp's client, and by raw lines for what no client library would send.

use std::process::Stdio;

use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::{ClientLifecycleMode, ClientServiceExt};
use serde_json::{Value, json};

use crate::harness::daemon::signal;
use crate::harness::shim::{Shim, tool_result};
use crate::harness::{CGD_CLIENT, Sandbox};

const PEN: &str = "//- .cgd.toml\n//- src/pen.c\nvoid draw(void) {}\n";

fn find_draw() -> Value {
    json!({"name": "find_symbol", "arguments": {"query": "draw"}})
}

#[track_caller]
fn assert_finds_draw(answer: &Value) {
    assert!(tool_result(answer).unwrap().contains(r#""src/pen.c""#), "{answer}");
}

/// A project whose first load outlasts a few messages many times over.
fn large_project() -> Sandbox {
    let sandbox = Sandbox::with(PEN);
    for file in 0..400 {
        let function = |number| format!("int f{file}_{number}(int a) {{ return g(a) + h(a, {number}); }}\n");
        sandbox.write(&format!("many/{file}.c"), (0..300).map(function).collect::<String>());
    }
    sandbox
}

async fn list_and_call(lifecycle: ClientLifecycleMode) {
    let sandbox = Sandbox::with(PEN);
    let mut command = tokio::process::Command::from(sandbox.command(CGD_CLIENT));
    let mut shim =
        command.args(["--tools", "all"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let pipes = (shim.stdout.take().unwrap(), shim.stdin.take().unwrap());
    let client = ().serve_with_lifecycle(pipes, lifecycle).await.unwrap();
    assert!(client.peer_info().unwrap().instructions.as_ref().is_some_and(|text| text.len() < 2048));

    let tools = client.list_all_tools().await.unwrap();
    assert!(tools.iter().any(|tool| tool.name == "find_symbol"));
    for tool in tools {
        assert_eq!(tool.annotations.unwrap().read_only_hint, Some(true), "{}", tool.name);
        assert_eq!(tool.input_schema["properties"]["projectPath"]["type"], "string", "{}", tool.name);
    }
    let request: CallToolRequestParams = serde_json::from_value(find_draw()).unwrap();
    assert_finds_draw(&json!({"result": client.call_tool(request.clone()).await.unwrap()}));
    signal(sandbox.daemon_pid(), libc::SIGKILL);
    assert_finds_draw(&json!({"result": client.call_tool(request).await.unwrap()}));

    client.cancel().await.unwrap();
    assert!(shim.wait().await.unwrap().success());
}

#[tokio::test]
async fn a_client_that_shakes_hands_lists_and_calls_across_a_kill() {
    list_and_call(ClientLifecycleMode::Initialize).await;
}

#[tokio::test]
async fn a_client_with_no_handshake_lists_and_calls_across_a_kill() {
    list_and_call(ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] })
        .await;
}

#[test]
fn a_request_open_when_the_daemon_dies_is_answered_once() {
    let sandbox = Sandbox::with(PEN);
    let daemon = sandbox.foreground(&[]);
    let mut shim = sandbox.shim(&[]);
    signal(daemon.pid(), libc::SIGSTOP);
    let id = shim.request("tools/call", find_draw());
    // The shim answers this itself, and so shows that it has passed on the line before.
    shim.write("?\n");
    shim.next();
    drop(daemon);
    let rest = shim.finish();
    assert_eq!(rest.len(), 1, "{rest:?}");
    assert_eq!(rest[0]["id"], id);
    assert_finds_draw(&rest[0]);
}

#[test]
fn answers_owed_at_the_end_of_input_arrive() {
    let sandbox = Sandbox::with(PEN);
    let mut shim = sandbox.shim(&[]);
    shim.request("tools/call", find_draw());
    // A last line without its newline counts too.
    shim.write(
        &json!({"jsonrpc": "2.0", "id": "last", "method": "tools/call", "params": find_draw()}).to_string(),
    );
    let rest = shim.finish();
    assert_eq!(rest.len(), 2);
    rest.iter().for_each(assert_finds_draw);
}

#[test]
fn bad_lines_are_answered_and_end_nothing() {
    let sandbox = Sandbox::with(PEN);
    let mut shim = sandbox.shim(&[]);
    let huge = json!({"jsonrpc": "2.0", "id": 7, "method": "ping", "params": {"text": "x".repeat(9 << 20)}});
    for (line, id, code) in [
        ("not json", Value::Null, -32700),
        (&"[".repeat(100_000), Value::Null, -32700),
        ("[1, 2]", Value::Null, -32600),
        (r#"{"id": 1, "method": "ping"}"#, json!(1), -32600),
        (r#"{"jsonrpc": "2.0", "id": 2}"#, json!(2), -32600),
        (r#"{"jsonrpc": "2.0", "id": {}, "method": "ping"}"#, Value::Null, -32600),
        (r#"{"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": 5}"#, json!(3), -32600),
        (r#"{"jsonrpc": "2.0", "id": 4, "method": "tools/call", "params": {"_meta": 5}}"#, json!(4), -32600),
        (r#"{"jsonrpc": "2.0", "id": 5, "method": "no/such"}"#, json!(5), -32601),
        (r#"{"jsonrpc": "2.0", "id": 6, "method": "tools/call", "params": {"name": 1}}"#, json!(6), -32602),
        (&huge.to_string(), json!(7), -32600),
    ] {
        shim.write(&format!("{line}\r\n\n"));
        let answer = shim.next();
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&id, &json!(code)), "{answer}");
    }
    assert_eq!(shim.call("find_symbl", json!({})).unwrap_err()["code"], "invalid_argument");
    assert_finds_draw(&shim.ask("tools/call", find_draw()));
    assert!(shim.finish().is_empty());
}

#[test]
fn a_request_ahead_of_the_handshake_is_refused_and_ends_nothing() {
    let sandbox = Sandbox::with(PEN);
    let mut shim = Shim::start(&mut sandbox.command(CGD_CLIENT));
    assert!(shim.ask("tools/list", json!({}))["error"].is_object());
    shim.shake_hands(json!({}));
    assert_finds_draw(&shim.ask("tools/call", find_draw()));
}

#[test]
fn the_tools_option_chooses_what_is_listed_and_not_what_answers() {
    let sandbox = Sandbox::with(PEN);
    let mut shim = sandbox.shim(&["--tools", "read_range"]);
    let listed = shim.ask("tools/list", json!({}));
    let names: Vec<_> =
        listed["result"]["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["read_range"]);
    assert_finds_draw(&shim.ask("tools/call", find_draw()));

    let refused = sandbox.command(CGD_CLIENT).args(["--tools", "functons"]).output().unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("`functions`"), "{refused:?}");
}

#[test]
fn project_path_means_the_project_around_it() {
    let sandbox = Sandbox::with(PEN);
    let mut shim = Shim::start(sandbox.command(CGD_CLIENT).current_dir(&sandbox.user));
    shim.shake_hands(json!({}));
    let error = tool_result(&shim.ask("tools/call", find_draw())).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains("projectPath"), "{error}");

    let mut find = |path: Value| shim.call("find_symbol", json!({"query": "draw", "projectPath": path}));
    for inside in ["", "src", "src/pen.c", "src/../src"] {
        assert!(find(json!(sandbox.root.join(inside))).unwrap().contains(r#""src/pen.c""#), "{inside}");
    }
    assert_eq!(find(json!(sandbox.root.join("missing"))).unwrap_err()["code"], "repo_not_found");
    assert_eq!(find(json!(5)).unwrap_err()["code"], "invalid_argument");
    assert_eq!(sandbox.status()["projects"].as_array().unwrap().len(), 1);
}

#[test]
fn outside_a_project_the_hosts_roots_choose_one() {
    let sandbox =
        Sandbox::with("//- one é/src/pen.c\nvoid draw(void) {}\n//- two/ink.c\nvoid draw(void) {}\n");
    let mut shim = Shim::start(sandbox.command(CGD_CLIENT).current_dir(&sandbox.user));
    shim.shake_hands(json!({"roots": {"listChanged": true}}));
    let ask_in = |shim: &mut Shim, folder: &str| {
        shim.request("tools/call", find_draw());
        let request = shim.next();
        assert_eq!(request["method"], "roots/list");
        let roots = [&sandbox.user, &sandbox.root.join(folder)]
            .map(|root| json!({"uri": format!("file://{}", root.display())}));
        shim.write(&format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "id": request["id"], "result": {"roots": roots}})
        ));
        shim.next()
    };
    assert_finds_draw(&ask_in(&mut shim, "one%20%C3%A9"));
    assert_finds_draw(&shim.ask("tools/call", find_draw()));
    shim.notify("notifications/roots/list_changed", json!({}));
    assert!(tool_result(&ask_in(&mut shim, "two")).unwrap().contains(r#""ink.c""#));
}

#[test]
fn past_the_deadline_a_question_about_a_project_being_indexed_is_pending() {
    let sandbox = large_project();
    let _daemon = sandbox.foreground(&["--deadline", "0"]);
    let error = sandbox.shim(&[]).call("find_symbol", json!({"query": "draw"})).unwrap_err();
    assert_eq!(error["code"], "graph_pending");
    assert!(error["retry_after_secs"].is_u64());
}

#[test]
fn during_indexing_a_call_reports_progress_and_can_be_cancelled() {
    let sandbox = large_project();
    let mut shim = sandbox.shim(&[]);
    let mut params = find_draw();
    params["_meta"] = json!({"progressToken": "slow"});
    let id = shim.request("tools/call", params);
    let [first, second] = [shim.next(), shim.next()];
    assert_eq!(first["params"]["progressToken"], "slow", "{first}");
    assert!(first["params"]["progress"].as_f64() < second["params"]["progress"].as_f64(), "{second}");

    shim.notify("notifications/cancelled", json!({"requestId": id}));
    assert!(shim.finish().iter().all(|message| message["method"] == "notifications/progress"));
}

#[test]
fn a_question_about_one_file_does_not_wait_for_the_whole_index() {
    let sandbox = large_project();
    let _daemon = sandbox.foreground(&["--deadline", "600"]);
    let outline = sandbox.shim(&[]).call("codegraph_file_symbols", json!({"file": "src/pen.c"})).unwrap();
    assert!(outline.contains("draw"), "{outline}");
    assert_eq!(sandbox.status()["projects"][0]["state"], "indexing");
}
