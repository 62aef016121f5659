//! Def-use chains and slices, through the binaries.

use expect_test::{Expect, expect};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::Sandbox;

/// One function, line for line. Where a language has no closing brace, the line is a comment.
const TALLY: &[(&str, &str)] = &[
    (
        "tally.c",
        "int tally(int limit, int bonus) {
  int sum = 0;
  int noise = 0;
  int i = 0;
  while (i < limit) {
    i += 1;
    if (i == 3 && bonus > 0) {
      continue;
    }
    noise = noise + i;
    if (sum > 50) {
      break;
    }
    sum += twice(i);
  }
  report(noise);
  return sum;
}
int twice(int n) {
  return n * 2;
}
",
    ),
    (
        "tally.cc",
        "int tally(int limit, const int& bonus) {
  auto sum = 0;
  int noise{0};
  int i(0);
  while (i < limit) {
    ++i;
    if (i == 3 and bonus > 0) {
      continue;
    }
    noise = noise + i;
    if (sum > 50) {
      break;
    }
    sum += twice(i);
  }
  report(noise);
  return sum;
}
int twice(int n) {
  return n * 2;
}
",
    ),
    (
        "tally.py",
        "def tally(limit, bonus):
    sum = 0
    noise = 0
    i = 0
    while i < limit:
        i += 1
        if i == 3 and bonus > 0:
            continue
        # end
        noise = noise + i
        if sum > 50:
            break
        # end
        sum += twice(i)
    # end
    report(noise)
    return sum
# end
def twice(n):
    return n * 2
",
    ),
    (
        "tally.rs",
        "fn tally(limit: i32, bonus: i32) -> i32 {
    let mut sum = 0;
    let mut noise = 0;
    let mut i = 0;
    while i < limit {
        i += 1;
        if i == 3 && bonus > 0 {
            continue;
        }
        noise = noise + i;
        if sum > 50 {
            break;
        }
        sum += twice(i);
    }
    report(noise);
    sum
}
fn twice(n: i32) -> i32 {
    n * 2
}
",
    ),
    (
        "tally.go",
        "package a; func tally(limit, bonus int) int {
  sum := 0
  var noise int
  i := 0
  for i < limit {
    i++
    if i == 3 && bonus > 0 {
      continue
    }
    noise = noise + i
    if sum > 50 {
      break
    }
    sum += twice(i)
  }
  report(noise)
  return sum
}
func twice(n int) int {
  return n * 2
}
",
    ),
    (
        "tally.java",
        "class A { int tally(int limit, int bonus) {
  int sum = 0;
  int noise = 0;
  int i = 0;
  while (i < limit) {
    i++;
    if (i == 3 && bonus > 0) {
      continue;
    }
    noise = noise + i;
    if (sum > 50) {
      break;
    }
    sum += twice(i);
  }
  report(noise);
  return sum;
}
int twice(int n) {
  return n * 2;
} }
",
    ),
    (
        "tally.cs",
        "class A { int tally(int limit, int bonus) {
  int sum = 0;
  int noise = 0;
  int i = 0;
  while (i < limit) {
    i++;
    if (i == 3 && bonus > 0) {
      continue;
    }
    noise = noise + i;
    if (sum > 50) {
      break;
    }
    sum += twice(i);
  }
  report(noise);
  return sum;
}
int twice(int n) {
  return n * 2;
} }
",
    ),
    (
        "tally.ts",
        "function tally(limit: number, bonus: number) {
  let sum = 0;
  let noise = 0;
  let i = 0;
  while (i < limit) {
    i++;
    if (i === 3 && bonus > 0) {
      continue;
    }
    noise = noise + i;
    if (sum > 50) {
      break;
    }
    sum += twice(i);
  }
  report(noise);
  return sum;
}
function twice(n: number) {
  return n * 2;
}
",
    ),
];

fn chains(project: &Sandbox, function: &str, variable: &str) -> String {
    let arguments = json!({"var": variable, "in": function, "format": "json", "max_tokens": 8000});
    let answer = project.call_json("graph_def_use", arguments);
    assert_eq!(answer["truncated"], false);
    let chain = |chain: &Value| format!("{}>{}", chain["def"]["line"], chain["use"]["line"]);
    answer["result"]["chains"].as_array().unwrap().iter().map(chain).join(" ")
}

/// Each line of a slice with its role, less those that are there only to be read.
fn roles(project: &Sandbox, at: &str, direction: &str, hops: u32) -> String {
    let arguments =
        json!({"at": at, "direction": direction, "hops": hops, "format": "json", "max_tokens": 8000});
    let answer = project.call_json("graph_slice", arguments);
    let regions = answer["result"]["regions"].as_array().unwrap().iter();
    let regions = regions.filter(|region| region["role"] != "structure" && region["role"] != "interacter");
    let lines = regions.flat_map(|region| {
        let lines = region["line"].as_u64().unwrap()..=region["line_end"].as_u64().unwrap();
        lines.map(|line| format!("{line}:{}", region["role"].as_str().unwrap()))
    });
    lines.collect_vec().join(" ")
}

/// The chains of `x` in the function `f`, as `definition>use` lines.
#[track_caller]
fn check_chains(source: &str, expected: &str) {
    let project = Sandbox::new();
    project.write("f.cc", source);
    assert_eq!(chains(&project, "f", "x"), expected);
}

#[track_caller]
fn check_slice(source: &str, line: u32, direction: &str, expected: Expect) {
    let project = Sandbox::new();
    project.write("f.cc", source);
    expected.assert_eq(&roles(&project, &format!("f.cc:{line}"), direction, 2));
}

#[test]
fn one_function_gives_the_same_chains_and_slices_in_each_language() {
    for (path, source) in TALLY {
        let project = Sandbox::new();
        project.write(path, source);
        let at = |line: u32| format!("{path}:{line}");
        assert_eq!(chains(&project, "tally", "sum"), "2>11 2>14 2>17 14>11 14>14 14>17", "{path}");
        assert_eq!(chains(&project, "tally", "i"), "4>5 4>6 6>5 6>6 6>7 6>10 6>14", "{path}");
        assert_eq!(
            roles(&project, &at(17), "back", 0),
            "1:data_dep:bonus 2:data_dep:sum 4:data_dep:i 5:ctrl_dep 6:data_dep:i 7:ctrl_dep 8:ctrl_dep \
             11:ctrl_dep 12:ctrl_dep 14:data_dep:sum 17:seed",
            "{path}"
        );
        assert_eq!(roles(&project, &at(3), "fwd", 0), "3:seed 10:data_dep:noise 16:data_dep:noise", "{path}");
        assert!(roles(&project, &at(17), "back", 1).contains("19:callee 20:callee"), "{path}");
    }
}

#[test]
fn variables_are_bindings_and_not_spellings() {
    check_chains(
        "\
void f(int x) {
{ int x = 1;
use(x); }
for (int x : all)
use(x);
use(x);
}",
        "1>6 2>3 4>5",
    );
    check_chains("void f() {\nint x;\nuse(x);\nx = 1;\nuse(x);\n}", "4>5");
    check_chains(
        "\
void f() {
auto [x, y] = pair();
use(x);
std::tie(x, y) = pair();
use(x);
}",
        "2>3 4>5",
    );
}

#[test]
fn partial_writes_define_and_do_not_kill() {
    check_chains("void f(P x) {\nx.a = 1;\nx[0] = 2;\nuse(x);\n}", "1>2 1>3 1>4 2>3 2>4 3>4");
    check_chains("void f() {\nint x = 0;\nscan((int*)&x);\nuse(x);\n}", "2>3 2>4 3>4");
    check_chains("void f() {\nchar x[8];\nfill(x);\nuse(x[0]);\n}", "3>4");
    check_chains(
        "\
void f(std::vector<int> x) {
int n = x.size();
x.push_back(n);
use(x);
}",
        "1>2 1>3 1>4 3>4",
    );
}

#[test]
fn a_signature_tells_what_a_call_may_write() {
    let declared = "struct B { int get() const; int bump(); }; void set(B&); void show(const B&);";
    let body = "void f(B x) {\nshow(x);\nx.get();\nset(x);\nint n = x.bump();\nshow(x);\n}";
    check_chains(&format!("{declared} {body}"), "1>2 1>3 1>4 1>5 1>6 4>5 4>6 5>6");
}

#[test]
fn control_takes_every_path_and_no_other() {
    check_chains("void f(int x) {\ngoto out;\nx = 1;\nout:\nuse(x);\n}", "1>5");
    check_chains(
        "\
void f(int k) {
int x = 0;
switch (k) {
case 1: x = 1;
case 2: use(x); break;
default: x = 3;
}
use(x);
}",
        "2>5 2>8 4>5 4>8 6>8",
    );
    check_chains(
        "\
void f(int k) {
int x = 0;
if (k) goto out;
x = 1;
out:
use(x);
}",
        "2>6 4>6",
    );
    check_chains("void f(int k) {\nint x = 0;\nif (k && (x = g()))\nuse(x);\nuse(x);\n}", "2>5 3>4 3>5");
    check_chains(
        "\
void f() {
int x = 0;
while (1) {
x = g();
if (h()) break;
}
use(x);
}",
        "4>7",
    );
    check_chains(
        "\
void f() {
int x = 0;
try {
x = 1;
g();
x = 2;
} catch (...) {
use(x);
}
}",
        "2>8 4>8",
    );
    check_chains(
        "\
void f() {
int x = 0;
#ifdef A
x = 1;
#else
x = 2;
#endif
use(x);
}",
        "4>8 6>8",
    );
}

#[test]
fn a_closure_uses_what_it_captures_and_its_return_is_its_own() {
    check_chains(
        "\
void f(int x) {
auto g = [&](int y) {
x = x + y;
return y;
};
use(x);
}",
        "1>3 1>6 3>3 3>6",
    );
}

#[test]
fn a_slice_keeps_the_jumps_that_decide_and_not_what_they_carry() {
    let source = "\
int f(int a) {
int code = 1;
if (a < 0)
return code;
int b = 2;
use(b);
return 0;
}";
    check_slice(source, 6, "back", expect!["1:data_dep:a 3:ctrl_dep 4:ctrl_dep 5:data_dep:b 6:seed"]);
    check_slice(source, 2, "fwd", expect!["2:seed 4:data_dep:code"]);
}

#[test]
fn an_endless_loop_has_control_dependence() {
    check_slice(
        "void f(int a) {\nfor (;;) {\nif (a)\nping();\npong();\n}\n}",
        3,
        "fwd",
        expect!["3:seed 4:ctrl_dep"],
    );
}

#[test]
fn hops_follow_only_the_arguments_and_results_that_matter() {
    let source = "\
int f(int used, int other) {
log(other);
return used + 1;
}
int g(int p) {
int a = p;
int b = 2;
int r = f(a, b);
show(b);
return r;
}
void h() {
int q = 3;
show(g(q));
}";
    check_slice(
        source,
        3,
        "back",
        expect![
            "1:data_dep:used 3:seed 5:caller 6:caller 8:caller 11:caller 12:caller 13:caller 14:caller 15:caller"
        ],
    );
    check_slice(
        source,
        7,
        "fwd",
        expect![
            "7:seed 8:data_dep:b 9:data_dep:b 10:data_dep:r 1:callee 2:callee 4:callee 12:caller 14:caller 15:caller"
        ],
    );
    check_slice(
        source,
        3,
        "fwd",
        expect!["3:seed 5:caller 8:caller 10:caller 11:caller 12:caller 14:caller 15:caller"],
    );
}

#[test]
fn answers_read_as_code() {
    let project = Sandbox::new();
    project.write("tally.c", TALLY[0].1);
    expect![[r#"
        # Slice back from line 14 of `tally` at `tally.c:1`
        ```c
        1 data_dep:bonus | int tally(int limit, int bonus) {
        2 data_dep:sum   |   int sum = 0;
        4 data_dep:i     |   int i = 0;
        5 ctrl_dep       |   while (i < limit) {
        6 data_dep:i     |     i += 1;
        7 ctrl_dep       |     if (i == 3 && bonus > 0) {
        8 ctrl_dep       |       continue;
        9                |     }
        11 ctrl_dep      |     if (sum > 50) {
        12 ctrl_dep      |       break;
        13               |     }
        14 seed          |     sum += twice(i);
        15               |   }
        18               | }
        ```
        ## Hop into `tally.c`
        ```c
        19 callee | int twice(int n) {
        20 callee |   return n * 2;
        21 callee | }
        ```

        Writes through pointers and other aliases are not followed. Calls are bound from source alone, so calls through function pointers, virtual dispatch, template parameters and macros that paste names may be missing or guessed.
    "#]].assert_eq(&project.call("graph_slice", json!({"at": "tally.c:14", "direction": "back"})));
    expect![[r#"
        # Def-use of `noise` in `tally` at `tally.c:1`
        - def L3 `int noise = 0;`
          - use L10 `noise = noise + i;`
          - use L16 `report(noise);`
        - def L10 `noise = noise + i;`
          - use L10 `noise = noise + i;`
          - use L16 `report(noise);`

        Writes through pointers and other aliases are not followed.
    "#]]
    .assert_eq(&project.call("graph_def_use", json!({"var": "noise", "in": "tally"})));
    expect![[r#"
        tally.c:19
        19  seed        int twice(int n) {
        20  data_dep:n    return n * 2;
        21              }

        tally.c:1
         1  caller      int tally(int limit, int bonus) {
         2  caller        int sum = 0;
         4  caller        int i = 0;
         5  caller        while (i < limit) {
         6  caller          i += 1;
         7  caller          if (i == 3 && bonus > 0) {
         8  caller            continue;
         9  caller          }
        10  caller          noise = noise + i;
        11  caller          if (sum > 50) {
        12  caller            break;
        13  caller          }
        14  caller          sum += twice(i);
        15  caller        }
        16  caller        report(noise);
        17  caller        return sum;
        18  caller      }
    "#]]
    .assert_eq(&project.stdout(&["slice", "twice"]));
    expect![[r#"
        tally.c:3  def  int noise = 0;
          tally.c:10  use  noise = noise + i;
          tally.c:16  use  report(noise);
        tally.c:10  def  noise = noise + i;
          tally.c:10  use  noise = noise + i;
          tally.c:16  use  report(noise);
    "#]]
    .assert_eq(&project.stdout(&["def-use", "noise", "tally"]));
    let answer = project.call_json("graph_slice", json!({"at": "tally.c:10", "format": "json"}));
    expect!["L4 int i = 0 --def[i]--> L6 i += 1 --def[i]--> L10 noise = noise + i --def[noise]--> L16 report(noise)"].assert_eq(answer["result"]["chain"].as_str().unwrap());
}

#[test]
fn a_budget_drops_in_a_fixed_order_and_keeps_the_seed() {
    let project = Sandbox::new();
    project.write("tally.c", TALLY[0].1);
    let ask = |max_tokens: usize| json!({"at": "tally.c:17", "format": "json", "max_tokens": max_tokens});
    let mut seen = Vec::new();
    for max_tokens in (300..1000).step_by(20) {
        let text = project.call("graph_slice", ask(max_tokens));
        let answer: Value = serde_json::from_str(&text).unwrap();
        let counted = tiktoken_rs::cl100k_base_singleton().count_ordinary(text.trim_end());
        assert!((counted..=max_tokens).contains(&(answer["tokens"].as_u64().unwrap() as usize)), "{text}");
        assert!(answer["result"]["markdown"].as_str().unwrap().contains("return sum;"));
        seen.push(answer["result"]["dropped"].clone());
    }
    let order = ["hop", "interacter", "structure", "core"].map(Value::from);
    assert!(seen.iter().all(|dropped| order.starts_with(dropped.as_array().unwrap())), "{seen:?}");
    assert_eq!((&seen[0], &seen[seen.len() - 1]), (&json!(order), &json!([])));
    assert_eq!(project.call_error("graph_slice", ask(20))["code"], "budget_exceeded");
}

#[test]
fn a_body_past_the_limit_has_no_chains_and_still_has_a_line_slice() {
    let project = Sandbox::new();
    project.write("big.c", format!("int f(int x) {{\n{}return x;\n}}", "x++;\n".repeat(20_001)));
    let error = project.call_error("graph_def_use", json!({"var": "x", "in": "f"}));
    assert!(error["message"].as_str().unwrap().starts_with("no_pdg: `f` has more than 20000 definitions"));
    let answer = project.call_json("graph_slice", json!({"at": "big.c:900", "format": "json"}));
    assert_eq!(answer["truncated"], true);
    assert!(answer["result"]["markdown"].as_str().unwrap().contains("899 data_dep:x (syntactic) | x++;"));
}

#[test]
fn the_deepest_nesting_that_parses_is_refused_without_a_crash() {
    let project = Sandbox::new();
    project.write("loops.c", format!("void f(int x) {{\n{}x++;\n}}", "while (x) ".repeat(1990)));
    project.write("calls.c", format!("void g(int x) {{\n{}x{};\n}}", "h(".repeat(990), ")".repeat(990)));
    let error = project.call_error("graph_def_use", json!({"var": "x", "in": "f"}));
    assert!(error["message"].as_str().unwrap().starts_with("no_pdg"), "{error}");
    assert_eq!(chains(&project, "g", "x"), "1>2");
}

#[test]
fn what_is_not_there_comes_with_suggestions() {
    let project = Sandbox::new();
    project.write("tally.c", TALLY[0].1);
    let suggested = |tool, arguments| {
        let error = project.call_error(tool, arguments);
        assert_eq!(error["code"], "symbol_not_found", "{error}");
        error["suggestions"][0]["text"].clone()
    };
    assert_eq!(suggested("graph_def_use", json!({"var": "nose", "in": "tally"})), "noise");
    assert_eq!(suggested("graph_def_use", json!({"var": "sum", "in": "taly"})), "tally");
    assert_eq!(suggested("graph_slice", json!({"at": "tally.c:9"})), "tally.c:8");
    assert_eq!(suggested("graph_symbols", json!({"path": "taly.c"})), "tally.c");
}

#[test]
fn an_arm_that_splits_a_brace_still_uses_its_variables() {
    let project = Sandbox::with(
        "//- valve.c
int adjust(int flow, int locked) {
#ifdef IGNORE_FLOW
  if (!locked) {
#else
  if (flow > 0) {
#endif
    return 1;
  }
  return 0;
}",
    );
    assert_eq!(chains(&project, "adjust", "locked"), "1>3");
    assert_eq!(chains(&project, "adjust", "flow"), "1>5");
}

#[test]
fn a_statement_that_a_macro_writes_spans_its_arguments() {
    let project = Sandbox::with(
        "//- a.c
#define GETTER(name, value) int name(int seed) { return value; }
GETTER(width,
       measure(seed))",
    );
    assert!(project.stdout(&["slice", "width"]).contains("measure(seed)"));
}

#[test]
fn a_typescript_method_called_for_its_effect_may_define_its_receiver() {
    let project = Sandbox::new();
    project.write("list.ts", "function f(a) {\n  const x = [];\n  x.push(a);\n  return x;\n}\n");
    assert_eq!(chains(&project, "f", "x"), "2>3 2>4 3>4");
}

#[test]
fn a_manager_that_swallows_exceptions_may_cut_its_block_short() {
    let project = Sandbox::new();
    let function = |name, manager| {
        format!("def {name}():\n    x = 0\n    with {manager}:\n        g()\n        x = 1\n    return x\n")
    };
    project.write("quiet.py", function("quiet", "contextlib.suppress(OSError)"));
    project.write("locked.py", function("locked", "lock"));
    assert_eq!(chains(&project, "quiet", "x"), "2>6 5>6");
    assert_eq!(chains(&project, "locked", "x"), "5>6");
}

#[test]
fn an_arm_among_member_initialisers_still_uses_its_variables() {
    let project = Sandbox::with(
        "//- gate.cc
Gate::Gate(int count)
#ifdef WITH_SEMAPHORE
    : semaphore_(count)
#else
    : count_(count)
#endif
{}",
    );
    assert_eq!(chains(&project, "gate.cc:1", "count"), "1>3 1>5");
}

#[track_caller]
fn check_chains_in(path: &str, source: &str, expected: &str) {
    let project = Sandbox::new();
    project.write(path, source);
    assert_eq!(chains(&project, "f", "x"), expected, "{source}");
}

#[test]
fn go_defers_selects_and_jumps_to_labels() {
    let check =
        |body: &str, expected| check_chains_in("f.go", &format!("package a; func f() {body}"), expected);
    // A deferred closure sees what comes after it, and a deferred call only what came before.
    check("{\nx := 1\ndefer func() { use(x) }()\ndefer use(x)\nx = 2\n}", "2>3 2>4 5>3");
    check("(x int) {\nx = 1\nif g() {\nreturn\n}\nx = 2\nreturn\n}", "2>4 6>7");
    check("{\nx := 1\nselect {\ncase x = <-a:\ncase b <- x:\nx = 3\n}\nuse(x)\n}", "2>5 4>8 6>8");
    check(
        "{\nx := 1\nswitch g() {\ncase 1:\nx = 2\nfallthrough\ncase 2:\nuse(x)\nx = 3\ncase 3:\nuse(x)\n}\n}",
        "2>8 2>11 5>8",
    );
    check("{\nx := 1\nouter:\nfor {\nfor {\nx = 2\nbreak outer\n}\nx = 3\n}\nuse(x)\n}", "6>11");
    check("{\nx := 1\nx, y := 2, x\nif x := 3; y {\nuse(x)\n}\nuse(x)\n}", "2>3 3>7 4>5");
}

#[test]
fn java_tries_switches_and_jumps_to_labels() {
    let check =
        |body: &str, expected| check_chains_in("A.java", &format!("class A {{ void f() {body} }}"), expected);
    check(
        "{\nint x = 1;\ntry (var r = open(x)) {\nx = 2;\n} catch (E e) {\nuse(x);\n} finally {\nx = 3;\n}\nuse(x);\n}",
        "2>3 2>6 4>6 8>10",
    );
    check(
        "{\nint x = 1;\nswitch (g()) {\ncase 1:\nx = 2;\ncase 2:\nuse(x);\nbreak;\ndefault:\nuse(x);\n}\n}",
        "2>7 2>10 5>7",
    );
    check(
        "{\nint x = 1;\nint y = switch (g()) {\ncase 1 -> x = 2;\ndefault -> {\nx = 3;\nyield 0;\n}\n};\nuse(x);\n}",
        "4>10 6>10",
    );
    check(
        "{\nint x = 1;\nouter:\nwhile (true) {\nfor (;;) {\nx = 2;\nbreak outer;\n}\n}\nuse(x);\n}",
        "6>10",
    );
    check("{\nif (g() instanceof Pair(var x, var y)) {\nrun(() -> use(x));\n}\n}", "2>3");
}

#[test]
fn csharp_takes_values_apart_and_passes_them_out() {
    let check =
        |body: &str, expected| check_chains_in("A.cs", &format!("class A {{ void f() {body} }}"), expected);
    check("{\nif (!g(out var x)) return;\nuse(x);\n}", "2>3");
    check("{\nvar (x, y) = g();\n(x, y) = (y, x);\nuse(x?.Size);\n}", "2>3 3>4");
    check("{\nusing (var x = g()) {\nuse($\"{x}\");\n}\n}", "2>3");
    check("{\nvar y = g() switch {\nPen { Size: var x } when x > 1 =>\nx,\n_ => 0,\n};\n}", "3>3 3>4");
    check(
        "{\nvar x = 1;\nswitch (g()) {\ncase 1:\nx = 2;\ngoto case 2;\ncase 2:\nuse(x);\nbreak;\n}\n}",
        "2>8 5>8",
    );
}
