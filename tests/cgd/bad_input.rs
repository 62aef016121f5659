//! Arguments that are wrong, or only oddly written.

use expect_test::expect;
use serde_json::{Value, json};

use crate::fixtures::{SHAPES, columns, without_hashes};
use crate::harness::Sandbox;

/// The code, the message and the suggestions of each call's error.
fn errors<const N: usize>(sandbox: &Sandbox, tool: &str, calls: [Value; N]) -> String {
    let describe = |arguments| {
        let error = sandbox.call_error(tool, arguments);
        let suggestions =
            error.get("suggestions").map(|rows| columns(rows, &["text", "path", "line"])).unwrap_or_default();
        let indented: String = suggestions.lines().map(|line| format!("  {line}\n")).collect();
        columns(&json!([error]), &["code", "message"]) + &indented
    };
    calls.map(describe).concat().replace(sandbox.root.to_str().unwrap(), "ROOT")
}

#[test]
fn wrong_argument_names_the_nearest_right_one() {
    let sandbox = Sandbox::with(SHAPES);
    let calls = [
        json!({"symbol_id": "grow"}),
        json!({"symbolId": "grow", "max_edges": 1}),
        json!({"symbolId": null}),
        json!({"symbolId": "grow", "mode": "cached"}),
        json!({"symbolId": "grow", "maxEdges": "many"}),
        json!({"symbolId": "grow", "includeExternal": 2}),
        json!({"symbolId": ["grow"]}),
        json!({"symbolId": " "}),
        json!({"symbolId": "x".repeat(5000)}),
    ];
    expect![[r#"
        invalid_argument unknown argument `symbol_id` for get_function_body_graph; did you mean `symbolId`? It takes: symbolId, maxEdges, mode, includeControlFlow, includeDataAccess, includeExternal, responseFormat, omitNulls, omitEmpty, projectPath
        invalid_argument unknown argument `max_edges` for get_function_body_graph; did you mean `maxEdges`? It takes: symbolId, maxEdges, mode, includeControlFlow, includeDataAccess, includeExternal, responseFormat, omitNulls, omitEmpty, projectPath
        invalid_argument get_function_body_graph needs the argument `symbolId`. The function: an id, a name, Class::name, path:name or path:line.
        invalid_argument `mode` of get_function_body_graph cannot be `cached`; did you mean `cache_only`? The choices are: compute_if_missing, cache_only, refresh
        invalid_argument `maxEdges` of get_function_body_graph must be a whole number, not "many"
        invalid_argument `includeExternal` of get_function_body_graph must be true or false, not 2
        invalid_argument `symbolId` of get_function_body_graph must be a string, not ["grow"]
        invalid_argument the symbol is empty; give a name, `path:name`, `path:line` or a symbol id
        invalid_argument `symbolId` of get_function_body_graph is 5000 bytes long; the limit is 4096
    "#]].assert_eq(&errors(&sandbox, "get_function_body_graph", calls));
    let unknown = sandbox.call_error("find_symbols", json!({}));
    assert!(unknown["message"].as_str().unwrap().contains("did you mean `find_symbol`?"), "{unknown}");
}

#[test]
fn arguments_are_coerced_and_clamped() {
    let sandbox = Sandbox::with(SHAPES);
    for (given, taken) in
        [(json!("3"), 3), (json!(3.0), 3), (json!(-1), 0), (json!(1e30), 1000), (Value::Null, 200)]
    {
        let arguments =
            json!({"symbolId": "grow", "maxEdges": given, "includeExternal": "False", "mode": null});
        let request = &sandbox.call_json("get_function_body_graph", arguments)["request"];
        assert_eq!((&request["maxEdges"], &request["includeExternal"]), (&json!(taken), &json!(false)));
    }
}

#[test]
fn arguments_that_do_not_go_together_are_refused() {
    let sandbox = Sandbox::with(SHAPES);
    let searches = [
        json!({"query": "a", "file": "src/main.cc", "filePattern": "*"}),
        json!({"query": "a", "name": "b"}),
        json!({"query": "a", "filePattern": "src/["}),
        json!({"query": ""}),
    ];
    expect![[r#"
        invalid_argument give `file` or `filePattern`, not both
        invalid_argument `query` of find_symbol was given under two names; keep one
        invalid_argument `filePattern` is not a glob: unclosed character class; missing ']'; write one such as `src/**/*.h`
        invalid_argument the query is empty; give a name or part of one
    "#]].assert_eq(&errors(&sandbox, "find_symbol", searches));
    let file = "src/main.cc";
    let reads = [
        json!({"file": file, "startLine": 1}),
        json!({"file": file, "startLine": 3, "endLine": 2}),
        json!({"file": file, "line": 99}),
    ];
    expect![[r#"
        invalid_argument read_range needs either `startLine` and `endLine`, or `line` alone
        invalid_argument the range ends at line 2, before its start at line 3; swap the two
        invalid_argument src/main.cc ends at line 8, so it has no line 99; ask for an earlier one
    "#]]
    .assert_eq(&errors(&sandbox, "read_range", reads));
    let packs = [
        json!({}),
        json!({"query": "grow", "steps": ["read_symbol"]}),
        json!({"query": "grow", "sequence": "all"}),
    ];
    expect![[r#"
        invalid_argument get_context_pack needs `query` or `symbolId`; give a function's name
        invalid_argument get_context_pack takes no `steps`: its steps are fixed; turn one off with includeSource, includeGraph or includeNeighborhood, or call the tools one by one
        invalid_argument `sequence` of get_context_pack cannot be `all`; did you mean `function_context`? The choices are: function_context
    "#]].assert_eq(&errors(&sandbox, "get_context_pack", packs));
}

#[test]
fn suggestions_go_from_the_same_name_to_a_substring() {
    let sandbox = Sandbox::with(
        "//- a.cc\nvoid undrawable();\nvoid drew();\nvoid drawAll();\nstruct Pen { void draw(); };\nvoid paint();\n",
    );
    expect![[r#"
        symbol_not_found no symbol `Brush::draw` in the project; check the spelling, or search for part of the name
          Pen::draw a.cc 4
          drawAll a.cc 3
          drew a.cc 2
          undrawable a.cc 1
    "#]].assert_eq(&errors(&sandbox, "read_symbol", [json!({"symbolId": "Brush::draw"})]));
}

#[test]
fn locator_that_finds_nothing_says_where_it_looked() {
    let sandbox = Sandbox::with(SHAPES);
    let locators = ["tests/circle.cc:total", "tests/circle.cc:99", "src/circle.cc:3", "total@000000000000"];
    expect![[r#"
        symbol_not_found no symbol `total` in tests/circle.cc; check the spelling, or search for part of the name
          geo::total src/shapes.cc 16
        symbol_not_found no line 99 in tests/circle.cc, which ends at line 5; give a line inside a symbol
          check tests/circle.cc 2
        symbol_not_found no file `src/circle.cc` in the project; paths are relative to ROOT
          tests/circle.cc tests/circle.cc 1
        symbol_not_found no symbol `total@…` any more: an id changes with the name, the scope and the parameters; check the spelling, or search for part of the name
          geo::total src/shapes.cc 16
    "#]].assert_eq(&errors(
        &sandbox,
        "read_symbol",
        locators.map(|locator| json!({"symbolId": locator})),
    ));
}

#[test]
fn ambiguous_name_lists_choices_that_work() {
    let sandbox = Sandbox::with(SHAPES);
    let error = sandbox.call_error("get_call_xrefs_to", json!({"symbolId": "scale"}));
    let message = error["message"].as_str().unwrap();
    expect![[r#"
        ambiguous: `scale` fits 2 symbols; give the path:line or the id of one:
          src/shapes.cc:14  geo::scale  `double scale(double value)`  scale@…
          src/shapes.cc:15  geo::scale  `int scale(int value)`  scale@…"#]]
    .assert_eq(&without_hashes(message));
    for (choice, callers) in message.lines().skip(1).zip([1, 0]) {
        for locator in [choice.split_whitespace().next(), choice.split_whitespace().last()] {
            assert_eq!(
                sandbox.call_json("get_call_xrefs_to", json!({"symbolId": locator}))["total"],
                callers
            );
        }
    }
}

#[test]
fn data_has_no_graph() {
    let sandbox = Sandbox::with(SHAPES);
    expect![[r#"
        not_callable_symbol `geo::Circle::radius_` (field, src/shapes.h:13) is not a function, so it has no graph; name a function or a method
    "#]].assert_eq(&errors(&sandbox, "get_function_body_graph", [json!({"symbolId": "radius_"})]));
    expect![[r#"
        not_callable_symbol `geo::grown` (variable, src/shapes.cc:3) is not a function, so it has no graph; name a function or a method
    "#]].assert_eq(&errors(&sandbox, "get_context_pack", [json!({"query": "grown"})]));
}

#[test]
fn path_may_be_written_in_any_form() {
    let sandbox = Sandbox::with(SHAPES);
    let absolute = sandbox.root.join("src/main.cc");
    for file in [
        "./src/main.cc",
        "src\\main.cc",
        "tests/../src//main.cc",
        "../project/src/main.cc",
        absolute.to_str().unwrap(),
    ] {
        assert_eq!(
            sandbox.call_json("list_file_symbols", json!({"file": file}))[0]["relativePath"],
            "src/main.cc"
        );
    }
}

#[cfg(unix)]
#[test]
fn path_that_leads_outside_is_refused() {
    let sandbox = Sandbox::with(SHAPES);
    let outside = sandbox.user.join("private.c");
    std::fs::write(&outside, "int private_thing;\n").unwrap();
    std::os::unix::fs::symlink(&outside, sandbox.root.join("link.c")).unwrap();
    std::os::unix::fs::symlink(&sandbox.user, sandbox.root.join("linked")).unwrap();
    for file in
        ["../user/private.c", "../user/absent.c", "link.c", "linked/private.c", outside.to_str().unwrap()]
    {
        let calls = [
            ("read_range", json!({"file": file, "line": 1})),
            ("codegraph_file_symbols", json!({"file": file})),
            ("read_symbol", json!({"symbolId": format!("{file}:1")})),
        ];
        for (tool, arguments) in calls {
            let error = sandbox.call_error(tool, arguments);
            assert_eq!(error["code"], "invalid_argument", "{tool} {file}");
            assert!(error["message"].as_str().unwrap().contains("is outside the project"), "{error}");
        }
    }
}

#[test]
fn file_that_is_not_indexed_gives_the_reason() {
    let sandbox = Sandbox::with("//- .gitignore\nmade.c\n//- made.c\nint made;\n//- src/main.c\nint kept;\n");
    sandbox.write("blob.c", b"\0\x01\x02\0");
    let files = ["made.c", "blob.c", "src", "src/mian.c"];
    expect![[r#"
        file_not_found `made.c` is not indexed: it is ignored, or in no language that cgd reads; `include` and `[extensions]` in .cgd.toml can add it
        file_not_found `blob.c` is not indexed: binary: it holds NUL bytes
        file_not_found `src` is not indexed: it is a folder; name a file in it
        file_not_found no file `src/mian.c` in the project; paths are relative to ROOT
          src/main.c src/main.c 1
    "#]].assert_eq(&errors(&sandbox, "list_file_symbols", files.map(|file| json!({"file": file}))));
}

#[test]
fn odd_locators_get_an_ordinary_error() {
    let sandbox = Sandbox::with(SHAPES);
    for locator in [
        ":",
        "::",
        ".",
        "@",
        "<",
        ">::<",
        "é@ééééé12",
        "main.cc:",
        "main.cc:0",
        "main.cc:99999999999",
        ":1",
        "a\0b:1",
        "()",
    ] {
        assert_eq!(
            sandbox.call_error("read_symbol", json!({"symbolId": locator}))["code"],
            "symbol_not_found",
            "{locator}"
        );
    }
}

#[test]
fn command_reports_on_standard_error() {
    let output = Sandbox::with(SHAPES).cgctl(&["callers", "totl"]);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    expect![[r#"
        error: no symbol `totl` in the project; check the spelling, or search for part of the name
        did you mean:
          src/shapes.cc:16  geo::total
    "#]]
    .assert_eq(&String::from_utf8(output.stderr).unwrap());
}
