//! The `functions` family of tools.

use expect_test::expect;
use serde_json::{Value, json};

use crate::fixtures::{SHAPES, columns, without_hashes};
use crate::harness::Sandbox;

const EDGE: &[&str] =
    &["line", "edgeKind", "toText", "toQualifiedName", "resolutionStatus", "confidence", "class"];
const INCOMING: &[&str] = &["file", "line", "edgeKind", "fromQualifiedName", "toQualifiedName", "via"];
const MATCH: &[&str] = &["matchKind", "type", "qualifiedName", "relativePath", "startLine"];

fn edges(sandbox: &Sandbox, tool: &str, arguments: Value, fields: &[&str]) -> String {
    columns(&sandbox.call_json(tool, arguments)["edges"], fields)
}

#[test]
fn graph_has_calls_data_and_keywords_in_source_order() {
    let sandbox = Sandbox::with(SHAPES);
    let graph = sandbox.call_json("get_function_body_graph", json!({"symbolId": "Circle::grow"}));
    expect![[r#"
        9 control_flow_marker if - exact 1.0 precise
        9 control_flow_marker return - exact 1.0 precise
        10 writes_data_candidate radius_ geo::Circle::radius_ probable 0.74 precise
        10 calls_resolved scale geo::scale exact 0.95 precise
        11 writes_data_candidate grown geo::grown probable 0.74 precise
        12 calls_external printf - external 0.0 external
        12 calls_resolved area geo::Circle::area exact 0.95 precise
    "#]]
    .assert_eq(&columns(&graph["edges"], EDGE));
    assert_eq!(graph["range"], json!({"startLine": 8, "endLine": 13}));
    assert_eq!(graph["claimStrength"], "source_structure_allowed");
    assert_eq!(graph["behaviorClaimsAllowed"], false);
    assert_eq!(graph["parser"]["id"], "tree-sitter-cpp");
    for part in ["functionBody", "file", "symbolIndex", "moduleVisibility", "graph"] {
        assert!(graph["fingerprints"][part].is_string(), "{part}");
    }
}

#[test]
fn each_flag_removes_its_own_edges() {
    let sandbox = Sandbox::with(SHAPES);
    let without = |flag: &str| {
        let arguments = json!({"symbolId": "grow", flag: false});
        edges(&sandbox, "get_function_body_graph", arguments, &["toText"]).replace('\n', " ")
    };
    assert_eq!(without("includeControlFlow"), "radius_ scale grown printf area ");
    assert_eq!(without("includeDataAccess"), "if return scale printf area ");
    assert_eq!(without("includeExternal"), "if return radius_ scale grown area ");
}

#[test]
fn edge_limit_keeps_calls_then_data() {
    let sandbox = Sandbox::with(SHAPES);
    let graph = sandbox.call_json("get_function_body_graph", json!({"symbolId": "grow", "maxEdges": 4}));
    assert_eq!(columns(&graph["edges"], &["toText"]), "radius_\nscale\nprintf\narea\n");
    assert_eq!((&graph["truncated"], &graph["totalEdges"]), (&json!(true), &json!(7)));
}

#[test]
fn initialiser_calls_a_base_and_writes_a_field() {
    let sandbox = Sandbox::with(SHAPES);
    expect![[r#"
        5 calls_resolved Shape geo::Shape::Shape exact 0.95 precise
        5 writes_data_candidate radius_ geo::Circle::radius_ probable 0.74 precise
    "#]]
    .assert_eq(&edges(&sandbox, "get_function_body_graph", json!({"symbolId": "Circle"}), EDGE));
    expect![[r#"
        src/shapes.cc 5 calls_resolved geo::Circle::Circle geo::Shape::Shape -
    "#]]
    .assert_eq(&edges(&sandbox, "get_call_xrefs_to", json!({"symbolId": "Shape"}), INCOMING));
}

#[test]
fn virtual_call_lists_the_overrides() {
    let xrefs = Sandbox::with(SHAPES).call_json("get_call_xrefs_from", json!({"symbolId": "total"}));
    assert_eq!(
        columns(&xrefs["edges"], &["edgeKind", "toQualifiedName"]),
        "calls_resolved geo::Shape::area\n"
    );
    assert_eq!(
        columns(&xrefs["edges"][0]["candidates"], &["qualifiedName", "score"]),
        "geo::Circle::area 0.3\n"
    );
}

#[test]
fn call_that_fits_two_overloads_alike_is_ambiguous() {
    let sandbox = Sandbox::with(
        "//- a.cc\nstruct A {}; struct B {};\nvoid put(A) {}\nvoid put(B) {}\nvoid run() { put(elsewhere()); }\n",
    );
    let edge = &sandbox.call_json("get_call_xrefs_from", json!({"symbolId": "run"}))["edges"][0];
    assert_eq!((&edge["edgeKind"], &edge["toSymbolId"]), (&json!("calls_ambiguous"), &Value::Null));
    assert_eq!(columns(&edge["candidates"], &["startLine", "score"]), "2 0.5\n3 0.5\n");
    for overload in ["a.cc:2", "a.cc:3"] {
        let callers =
            edges(&sandbox, "get_call_xrefs_to", json!({"symbolId": overload}), &["line", "edgeKind"]);
        assert_eq!(callers, "4 calls_ambiguous\n");
    }
}

#[test]
fn callers_include_calls_through_a_base_macros_and_references() {
    let sandbox = Sandbox::with(SHAPES);
    expect![[r#"
        src/shapes.cc 12 calls_resolved geo::Circle::grow geo::Circle::area -
        src/shapes.cc 16 calls_resolved geo::total geo::Shape::area base
    "#]]
    .assert_eq(&edges(&sandbox, "get_call_xrefs_to", json!({"symbolId": "Circle::area"}), INCOMING));
    expect![[r#"
        src/main.cc 2 calls_resolved SUM geo::total -
        src/main.cc 3 function_reference measure geo::total -
        src/main.cc 7 calls_resolved main geo::total -
    "#]]
    .assert_eq(&edges(&sandbox, "get_call_xrefs_to", json!({"symbolId": "total"}), INCOMING));
}

#[test]
fn callers_are_paged_and_filtered() {
    let sandbox = Sandbox::with(SHAPES);
    let page = |mut arguments: Value| {
        arguments["symbolId"] = json!("grow");
        let answer = sandbox.call_json("get_call_xrefs_to", arguments);
        columns(&json!([answer]), &["total", "complete", "note"])
            + &columns(&answer["edges"], &["file", "line"])
    };
    expect![[r#"
        3 true -
        src/main.cc 6
        tests/circle.cc 3
        tests/circle.cc 4
    "#]]
    .assert_eq(&page(json!({})));
    expect![[r#"
        3 false more callers follow from offset 2; pathPrefix and excludeTests narrow them
        tests/circle.cc 3
    "#]]
    .assert_eq(&page(json!({"offset": 1, "limit": 1})));
    expect![[r#"
        1 true -
        src/main.cc 6
    "#]]
    .assert_eq(&page(json!({"excludeTests": true})));
    expect![[r#"
        2 true -
        tests/circle.cc 3
        tests/circle.cc 4
    "#]]
    .assert_eq(&page(json!({"pathPrefix": ".\\tests\\"})));
    expect![[r#"
        0 true no callers found (syntactic)
    "#]]
    .assert_eq(&page(json!({"pathPrefix": "docs"})));
}

#[test]
fn neighborhood_names_each_symbol_once() {
    let sandbox = Sandbox::with(SHAPES);
    let around = sandbox.call_json("get_symbol_neighborhood", json!({"symbolId": "grow"}));
    let counts = ["callerCount", "calleeCount", "incomingEdgeCount", "outgoingEdgeCount", "complete"];
    assert_eq!(columns(&json!([around]), &counts), "2 2 3 3 true\n");
    assert_eq!(columns(&around["callers"], &["name"]), "main\ncheck\n");
    assert_eq!(
        columns(&around["callees"], &["qualifiedName", "startLine"]),
        "geo::scale 14\ngeo::Circle::area 6\n"
    );

    let around =
        sandbox.call_json("get_symbol_neighborhood", json!({"symbolId": "total", "outgoingLimit": 0}));
    assert_eq!(columns(&around["callers"], &["name"]), "SUM\nmain\n");
    assert_eq!(columns(&around["referrers"], &["name"]), "measure\n");
    assert_eq!(columns(&json!([around]), &["outgoingEdgeCount", "outgoingTotal", "complete"]), "0 1 false\n");
}

#[test]
fn pack_holds_what_its_steps_would_answer() {
    let sandbox = Sandbox::with(SHAPES);
    let pack = sandbox.call_json("get_context_pack", json!({"query": "grow"}));
    let id = &pack["symbolId"];
    assert_eq!(pack["selectedSymbol"]["qualifiedName"], "geo::Circle::grow");
    assert_eq!(pack["stepCount"], 4);
    assert_eq!(pack["source"], sandbox.call("read_symbol", json!({"symbolId": id})).trim_end());
    assert_eq!(pack["neighborhood"], sandbox.call_json("get_symbol_neighborhood", json!({"symbolId": id})));
    let graph = sandbox.call_json("get_function_body_graph", json!({"symbolId": id, "maxEdges": 80}));
    assert_eq!((&pack["graph"]["edges"], &graph["fromCache"]), (&graph["edges"], &json!(true)));
}

#[test]
fn pack_says_which_steps_it_skipped() {
    let arguments = json!({"symbolId": "src/main.cc:6", "includeGraph": false, "includeNeighborhood": false});
    let answer = Sandbox::with(SHAPES).call_json("get_context_pack", arguments);
    assert_eq!(answer["stepsExecuted"], json!(["read_symbol"]));
    assert_eq!((&answer["graph"], &answer["neighborhood"]), (&Value::Null, &Value::Null));
    expect![[r#"
        find_symbol symbolId was given
        get_function_body_graph includeGraph is false
        get_symbol_neighborhood includeNeighborhood is false
    "#]]
    .assert_eq(&columns(&answer["stepsSkipped"], &["step", "reason"]));
}

#[test]
fn pack_takes_part_of_a_name_or_a_locator() {
    let sandbox = Sandbox::with(SHAPES);
    for (query, name) in [("TOTA", "geo::total"), ("main.cc:6", "main"), ("Circle", "geo::Circle::Circle")] {
        let pack = sandbox.call_json("get_context_pack", json!({"query": query}));
        assert_eq!(pack["selectedSymbol"]["qualifiedName"], name);
    }
}

#[test]
fn search_ranks_exact_names_first() {
    let sandbox = Sandbox::with(
        "//- a.cc\nvoid redraw() {}\nvoid Draw() {}\nstruct Pen { void draw(); };\nvoid Pen::draw() {}\nvoid draw() {}\nvoid use(int draw) {}\n",
    );
    let find = |arguments| columns(&sandbox.call_json("find_symbol", arguments), MATCH);
    expect![[r#"
        exact_qualified_name function draw a.cc 5
        exact_short_name method Pen::draw a.cc 4
        case_insensitive_qualified_name function Draw a.cc 2
        qualified_name_substring function redraw a.cc 1
        signature_substring function use a.cc 6
    "#]]
    .assert_eq(&find(json!({"query": "draw"})));
    expect![[r#"
        case_insensitive_qualified_name function Draw a.cc 2
        case_insensitive_qualified_name function draw a.cc 5
        case_insensitive_short_name method Pen::draw a.cc 4
    "#]]
    .assert_eq(&find(json!({"name": "DRAW", "exactOnly": true})));
    expect![[r#"
        case_insensitive_qualified_name method Pen::draw a.cc 4
    "#]]
    .assert_eq(&find(json!({"query": "pen::draw"})));
    let cut = sandbox.call_json("find_symbol", json!({"query": "draw", "limit": 2}));
    expect![[r#"
        draw -
        Pen::draw more rows follow; raise limit, or narrow with symbolTypes or container
    "#]]
    .assert_eq(&columns(&cut, &["qualifiedName", "truncated"]));
}

#[test]
fn search_is_filtered_by_kind_container_and_file() {
    let sandbox = Sandbox::with(SHAPES);
    let find = |arguments| columns(&sandbox.call_json("find_symbol", arguments), MATCH);
    expect![[r#"
        qualified_name_substring class geo::Circle src/shapes.h 7
        qualified_name_substring struct geo::Shape src/shapes.h 2
    "#]]
    .assert_eq(&find(json!({"query": "geo", "symbolTypes": ["class"]})));
    expect![[r#"
        exact_short_name method geo::Circle::area src/shapes.cc 6
    "#]]
    .assert_eq(&find(json!({"query": "area", "container": "Circle"})));
    expect![[r#"
        exact_short_name function geo::total src/shapes.h 17
    "#]]
    .assert_eq(&find(json!({"query": "total", "file": "src/shapes.h"})));
    expect![[r#"
        metadata_match function check tests/circle.cc 2
        metadata_match import ../src/shapes.h tests/circle.cc 1
    "#]]
    .assert_eq(&find(json!({"query": "circle.cc", "filePattern": "tests/*"})));
}

#[test]
fn read_is_a_header_and_numbered_source() {
    let sandbox = Sandbox::with(SHAPES);
    let read = |tool, arguments| without_hashes(&sandbox.call(tool, arguments));
    expect![[r#"
        {"symbolId":"grow@…","relativePath":"src/shapes.cc","type":"method","qualifiedName":"geo::Circle::grow","startLine":8,"endLine":13,"requestedStartLine":8,"requestedEndLine":13,"returnedStartLine":8,"returnedEndLine":9,"truncated":true,"note":"cut at 2 lines; read on from startLine 10"}

        SOURCE:
        ```cpp
        0008: void Circle::grow(double by) {
        0009:   if (by < 0) return;
        ```
    "#]].assert_eq(&read("read_symbol", json!({"symbolId": "grow", "maxLines": 2})));
    expect![[r#"
        {"symbolId":"grow@…","relativePath":"src/shapes.cc","type":"method","qualifiedName":"geo::Circle::grow","startLine":8,"endLine":13,"requestedStartLine":12,"requestedEndLine":13,"returnedStartLine":12,"returnedEndLine":13,"truncated":false}

        SOURCE:
        ```cpp
        0012:   printf("%f", area());
        0013: }
        ```
    "#]]
        .assert_eq(&read("read_symbol", json!({"symbolId": "grow", "startOffset": 4, "endOffset": 99})));
    expect![[r#"
        {"file":"tests/circle.cc","mode":"around_line","requestedStartLine":3,"requestedEndLine":9,"returnedStartLine":3,"returnedEndLine":5,"truncated":false}

        SOURCE:
        ```cpp
        0003:   circle.grow(1.0);
        0004:   circle.grow(3.0);
        0005: }
        ```
    "#]]
        .assert_eq(&read("read_range", json!({"file": "tests/circle.cc", "line": 4, "beforeLines": 1})));
}

#[test]
fn source_cannot_close_its_fence_or_keep_its_line_endings() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", "\u{feff}void f(void) {\r\n  /*\r\n````\r\n  */\r\n}\r\n");
    let read = sandbox.call("read_symbol", json!({"symbolId": "f"}));
    expect![[r#"
        `````c
        0001: void f(void) {
        0002:   /*
        0003: ````
        0004:   */
        0005: }
        `````
    "#]]
    .assert_eq(read.split_once("SOURCE:\n").unwrap().1);
}

#[test]
fn layout_options_shape_the_json() {
    let sandbox = Sandbox::with(SHAPES);
    let arguments = json!({"query": "check", "responseFormat": "pretty", "omitNulls": true});
    expect![[r#"
        [
          {
            "symbolId": "check@…",
            "type": "function",
            "shortName": "check",
            "qualifiedName": "check",
            "relativePath": "tests/circle.cc",
            "startLine": 2,
            "endLine": 5,
            "signature": "void check(geo::Circle& circle)",
            "matchKind": "exact_qualified_name"
          }
        ]
    "#]]
    .assert_eq(&without_hashes(&sandbox.call("find_symbol", arguments)));
    let xrefs = sandbox.call_json("get_call_xrefs_to", json!({"symbolId": "main", "omitEmpty": true}));
    assert_eq!((xrefs.get("edges"), &xrefs["total"]), (None, &json!(0)));
}

#[test]
fn module_lists_its_units_imports_and_importers() {
    let sandbox = Sandbox::with(
        "
//- art.cppm
export module art.core;
export import :ink;
//- art.cc
module art.core;
import paper;
//- ink.cppm
export module art.core:ink;
//- main.cc
import art.core;
",
    );
    let info = |name: &str| sandbox.call("get_module_info", json!({"moduleName": name}));
    expect![[r#"
        {"fullModuleName":"art.core","primaryModuleName":"art.core","partitionName":null,"files":[{"relativePath":"art.cc","unitKind":"module_implementation","lineCount":2},{"relativePath":"art.cppm","unitKind":"module_interface","lineCount":2}],"imports":[{"kind":"module_import","module":"paper","resolvedModule":"paper","isExported":false,"relativePath":"art.cc","startLine":2,"endLine":2},{"kind":"module_partition_import","module":":ink","resolvedModule":"art.core:ink","isExported":true,"relativePath":"art.cppm","startLine":2,"endLine":2}],"importedBy":[{"module":null,"relativePath":"main.cc","kind":"module_import","isExported":false,"sourceLine":1}]}
    "#]].assert_eq(&info("art.core"));
    expect![[r#"
        {"fullModuleName":"art.core:ink","primaryModuleName":"art.core","partitionName":"ink","files":[{"relativePath":"ink.cppm","unitKind":"module_partition_interface","lineCount":1}],"imports":[],"importedBy":[{"module":"art.core","relativePath":"art.cppm","kind":"module_partition_import","isExported":true,"sourceLine":2}]}
    "#]].assert_eq(&info("art.core:ink"));
    assert_eq!(info("paper"), "{\"query\":\"paper\",\"result\":null}\n");
}

#[test]
fn long_list_of_candidates_counts_what_it_leaves_out() {
    let sandbox = Sandbox::new();
    let tools: String =
        (0..30).map(|n| format!("struct Tool{n} : Tool {{ void use() override; }};\n")).collect();
    sandbox.write(
        "a.cc",
        format!("struct Tool {{ virtual void use(); }};\n{tools}void run(Tool& t) {{ t.use(); }}\n"),
    );
    let graph = sandbox.call_json("get_function_body_graph", json!({"symbolId": "run"}));
    let pack = sandbox.call_json("get_context_pack", json!({"symbolId": "run"}));
    for (edge, shown) in [(&graph["edges"][0], 24), (&pack["graph"]["edges"][0], 4)] {
        assert_eq!(edge["candidates"].as_array().unwrap().len(), shown);
        assert_eq!(edge["candidatesOmitted"], 30 - shown);
    }
}
