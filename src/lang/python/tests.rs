//! Tests what the Markdown rules cannot show: accesses, limits and flow graphs.

use itertools::Itertools;

use super::PYTHON;
use crate::facts::{Access, Facts};
use crate::flow::{Direction, Flow, Form, Layout, Mutations};
use crate::index::language::{Refusal, Source};

fn extract(text: &str) -> Result<Facts, Refusal> {
    Source::alone(&PYTHON, text).facts()
}

fn lower_first(text: &str) -> Form {
    let facts = extract(text).unwrap();
    let (_, function) = facts.outline.decls().find(|(_, decl)| decl.kind.is_function()).unwrap();
    let source = Source::alone(&PYTHON, text);
    super::flow::lower(&source, &[function]).unwrap().remove(0).unwrap()
}

/// `expected` pairs the line of each definition of `x` with that of each use that it reaches.
#[track_caller]
fn check_chains(text: &str, expected: &str) {
    let form = lower_first(text);
    let named = form.named_variables().into_iter();
    let variables = named.filter(|(_, name, _)| &**name == "x").map(|(id, ..)| id).collect_vec();
    let flow = Flow::new(&form, &Mutations::default()).unwrap();
    assert_eq!(flow.chains(&variables).map(|(from, to)| format!("{from}>{to}")).join(" "), expected);
    assert_eq!(form.opaque, 0);
}

#[test]
fn sites_have_their_access_and_place() {
    let text = "from a import B\ndef f(p: 'list[B]'):\n    g.h = B(size=p.k)\n";
    let bodies = extract(text).unwrap().bodies();
    let sites =
        bodies.iter().flat_map(|body| body.spelled_sites()).sorted_by_key(|site| site.position).collect_vec();
    let found = sites.iter().map(|site| format!("{} {:?}", site.name, site.access)).join(", ");
    assert_eq!(found, "B Import, list Type, B Type, g Write, h Write, B Call, size Init, k Read");
    for site in sites {
        let line = text.lines().nth(site.position.line as usize - 1).unwrap();
        assert!(line[site.position.column as usize..].starts_with(&*site.name));
    }
}

#[test]
fn indentation_that_would_abort_the_grammar_is_refused() {
    // The lines of a string must not pass for a return to the margin.
    let level = |depth: usize| format!("{}if '''\n''':\n", " ".repeat(depth));
    assert!(matches!(extract(&(0..700).map(level).join("")), Err(Refusal::TooDeep(_))));
}

#[test]
fn long_chains_are_not_nesting() {
    for link in [" + g()", " or g()", ".g()"] {
        let text = format!("def f():\n    return a{}\n", link.repeat(3000));
        let bodies = extract(&text).unwrap().bodies();
        let calls =
            bodies.iter().flat_map(|body| body.spelled_sites()).filter(|site| site.access == Access::Call);
        assert_eq!(calls.count(), 3000);
        assert_eq!(lower_first(&text).opaque, 0);
    }
}

#[test]
fn every_arm_of_an_if_may_define() {
    check_chains("def f(x):\n if a: x = 1\n elif b: x += 2\n else: pass\n return x\n", "1>3 1>5 2>5 3>5");
}

#[test]
fn break_skips_the_else_of_a_loop() {
    check_chains("def f(a):\n for x in a:\n  if b: break\n else: x = 0\n return x\n", "2>5 4>5");
    check_chains("def f(x):\n while True:\n  x = g()\n  if a: continue\n  break\n return x\n", "3>6");
}

#[test]
fn handlers_and_finally_see_what_the_block_may_have_done() {
    let text = "def f(x):\n try:\n  x = g()\n  h()\n except E as x: h(x)\n else: h(x)\n finally: h(x)\n";
    check_chains(text, "1>7 3>6 3>7 5>5 5>7");
}

#[test]
fn targets_of_every_form_define() {
    let text = "def f():\n with g() as (x, y): h(x)\n a = b, *x = g()\n h(x)\n if (x := g()): h(x)\n \
                import x\n x.y = 1\n h(k=x)\n del x\n h(x)\n";
    check_chains(text, "2>2 3>4 5>5 6>7 6>8 7>8");
}

#[test]
fn patterns_capture() {
    let text =
        "def f(x):\n match g():\n  case [x, 1] if x: pass\n  case P(k=x): pass\n  case x: pass\n return x\n";
    check_chains(text, "3>3 3>6 4>6 5>6");
}

#[test]
fn comprehensions_and_closures_have_scopes_of_their_own() {
    check_chains("def f(x):\n a = [x\n  for x in\n  x]\n return f'{x}'\n", "1>4 1>5 3>2");
    check_chains("def f(x):\n def g():\n  x = 1\n  return x\n h(lambda: x)\n", "1>5 3>4");
}

#[test]
fn a_slice_keeps_the_tests_that_decide() {
    let form = lower_first("def f(a, b):\n assert b\n c = 1\n d = 2\n if a:\n  c = 3\n yield c\n");
    let (flow, layout) = (Flow::new(&form, &Mutations::default()).unwrap(), Layout::new(&form));
    let slice = flow.slice(&flow.steps_of(&layout.statements_at(7)), Direction::Back);
    let lines = slice.reasons.iter().map(|reason| layout.lines(reason.statement)[0]).sorted().dedup();
    assert_eq!(lines.collect_vec(), [1, 2, 3, 5, 6, 7]);
}
