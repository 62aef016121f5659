//! TypeScript's manifests as files that change, and source at the limits of size.

use serde_json::json;

use crate::harness::Sandbox;

const PROJECT: &str = r#"
//- old/pen.ts
export function draw() {}
//- new/pen.ts
export function draw() {}
//- main.ts
import { draw } from "kit/pen";
export function run() { draw(); }
"#;

fn tsconfig(folder: &str) -> String {
    json!({"compilerOptions": {"paths": {"kit/*": [format!("./{folder}/*")]}}}).to_string()
}

/// Where the one call leads. The stored graph of its caller must agree with the export.
#[track_caller]
fn target(sandbox: &Sandbox) -> Option<String> {
    let target = sandbox.export("calls")[0]["target"]["path"].as_str().map(str::to_owned);
    let graph = sandbox.call("get_function_body_graph", json!({"symbolId": "run"}));
    for path in ["old/pen.ts", "new/pen.ts"] {
        assert_eq!(graph.contains(path), target.as_deref() == Some(path), "{graph}");
    }
    target
}

#[test]
fn editing_an_extended_tsconfig_rebinds() {
    let sandbox = Sandbox::with(PROJECT);
    assert_eq!(target(&sandbox), None);
    sandbox.write("tsconfig.json", r#"{"extends": "./tsconfig.base.json"}"#);
    sandbox.write("tsconfig.base.json", tsconfig("old"));
    assert_eq!(target(&sandbox).as_deref(), Some("old/pen.ts"));
    sandbox.write("tsconfig.base.json", tsconfig("new"));
    assert_eq!(target(&sandbox).as_deref(), Some("new/pen.ts"));
    sandbox.remove("tsconfig.json");
    assert_eq!(target(&sandbox), None);
}

#[test]
fn renaming_a_package_rebinds() {
    let sandbox = Sandbox::with(PROJECT);
    sandbox.write("old/package.json", r#"{"name": "kit"}"#);
    assert_eq!(target(&sandbox).as_deref(), Some("old/pen.ts"));
    sandbox.write("old/package.json", r#"{"name": "retired"}"#);
    sandbox.write("new/package.json", r#"{"name": "kit"}"#);
    assert_eq!(target(&sandbox).as_deref(), Some("new/pen.ts"));
}

#[test]
fn malformed_manifests_are_named_and_indexing_goes_on() {
    let sandbox = Sandbox::with(PROJECT);
    sandbox.write("tsconfig.json", "{\n  \"compilerOptions\": {\n  ]\n}");
    sandbox.write("new/package.json", "[".repeat(100_000));
    sandbox.write("old/package.json", "\u{feff}{\"name\": \"kit\"}\r\n");
    assert_eq!(target(&sandbox).as_deref(), Some("old/pen.ts"));
    let status = sandbox.stdout(&["status"]);
    let line_of =
        |path| status.lines().find(|line| line.contains(path)).unwrap_or_else(|| panic!("{status}"));
    assert!(line_of("tsconfig.json").contains("line 3"), "{status}");
    assert!(line_of("new/package.json").contains("malformed"), "{status}");

    sandbox.write("tsconfig.json", tsconfig("new"));
    assert_eq!(target(&sandbox).as_deref(), Some("new/pen.ts"));
}

#[test]
fn long_chains_are_ordinary_code() {
    const LINKS: usize = 3000;
    let chains = [
        format!("let sum = 0{};", " + step()".repeat(LINKS)),
        format!("let all = sum{};", " && step()".repeat(LINKS)),
        format!("if (sum) {{}}{}", " else if (step()) {}".repeat(LINKS)),
        format!("sum{};", ".step()".repeat(LINKS)),
        format!("let kind: 0{};", " | 'a'".repeat(LINKS)),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("main.ts", format!("function step() {{}}\nfunction run() {{\n{}\n}}", chains.join("\n")));
    assert_eq!(sandbox.export("calls").len(), 4 * LINKS);
}
