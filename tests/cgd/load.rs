//! Busy trees, busy projects and bounded memory.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;

use crate::harness::daemon::Foreground;
use crate::harness::faults::poll;
use crate::harness::{CGCTL, CGD, Sandbox, succeeded};

#[test]
fn a_tree_that_keeps_changing_still_answers() {
    let (sandbox, is_over) = (Sandbox::with("//- bell.c\nvoid ring() {}\n"), AtomicBool::new(false));
    let save = |count: usize| {
        let number = count % 40;
        sandbox.write("draft.tmp", format!("void ring();\nvoid use{number}() {{ ring(); }} // {count}\n"));
        sandbox.rename("draft.tmp", &format!("use{number}.c"));
    };
    (0..40).for_each(save);
    let answers = std::thread::scope(|scope| {
        scope.spawn(|| (40..).take_while(|_| !is_over.load(Ordering::Relaxed)).for_each(save));
        let answers = (0..5).map(|_| sandbox.cgctl(&["refs", "ring"])).collect_vec();
        is_over.store(true, Ordering::Relaxed);
        answers
    });
    for answer in answers {
        assert_eq!(
            succeeded(answer).lines().filter(|it| it.contains(".c:2") && it.contains("{ ring(); }")).count(),
            40
        );
    }
}

#[test]
fn slow_questions_about_one_project_hold_up_no_other() {
    let (sandbox, other) = (Sandbox::new(), Sandbox::with("//- bell.c\nvoid ring() {}\n"));
    sandbox.write_slow_question();
    let mut daemon = Foreground::start(sandbox.command(CGD).env("CGD_LOG", "debug"));
    let mut slow =
        (0..8).map(|_| sandbox.command(CGCTL).args(["callers", "slow.cc:2"]).spawn().unwrap()).collect_vec();
    (0..8).for_each(|_| daemon.await_log("a query has begun"));
    assert!(
        succeeded(sandbox.command(CGCTL).current_dir(&other.root).args(["show", "ring"]).output().unwrap())
            .contains("void ring")
    );
    for client in &mut slow {
        assert_eq!(client.try_wait().unwrap(), None);
        client.kill().unwrap();
        client.wait().unwrap();
    }
}

#[test]
fn over_the_budget_the_project_unused_for_longest_is_unloaded() {
    let (sandbox, other) =
        (Sandbox::with("//- a.c\nvoid one() {}\n"), Sandbox::with("//- b.c\nvoid two() {}\n"));
    let _daemon = sandbox.foreground(&["--memory-budget", "1"]);
    sandbox.stdout(&["index"]);
    let last = other.root.to_str().unwrap();
    succeeded(sandbox.command(CGCTL).args(["-C", last, "index"]).output().unwrap());
    let only = poll(|| sandbox.status()["projects"].as_array().unwrap().iter().exactly_one().ok().cloned());
    assert_eq!(only["root"], last);
    assert!(sandbox.stdout(&["show", "one"]).contains("void one"));
}

#[test]
fn a_write_through_a_hard_link_is_seen_at_once() {
    let sandbox = Sandbox::with("//- a.c\nvoid old_name() {}\n");
    let outside = sandbox.user.join("same.c");
    fs::create_dir_all(&sandbox.user).unwrap();
    fs::hard_link(sandbox.root.join("a.c"), &outside).unwrap();
    sandbox.let_stamp_settle("a.c");
    sandbox.stdout(&["show", "old_name"]);
    fs::write(outside, "void new_name() {}\n").unwrap();
    assert!(sandbox.stdout(&["search", "name"]).contains("new_name"));
}

#[test]
fn a_table_of_numbers_hides_nothing_around_it_or_in_it() {
    let rows = "{1, 0x2f, -3.5e+2},\n".repeat(4000);
    let sandbox = Sandbox::with(&format!(
        "//- a.c\nint size();\nint table[][3] = {{\n{rows}{{0, size(), 0}},\n{rows}}};\nint last() {{ return size(); }}\n"
    ));
    assert_eq!(
        sandbox.export("calls").iter().map(|it| it["line"].as_u64().unwrap()).collect_vec(),
        [4003, 8005]
    );
    assert!(sandbox.stdout(&["symbols", "a.c", "--json"]).contains(r#""unreadLines":[]"#));
}
