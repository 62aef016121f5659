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
fn so_is_one_through_a_link_that_is_made_later() {
    // SAFETY: the call takes only integers.
    if unsafe { libc::fanotify_init(libc::FAN_REPORT_FID | libc::FAN_CLOEXEC, 0) } < 0 {
        return eprintln!("not tested: this system grants no fanotify");
    }
    let sandbox = Sandbox::with("//- a.c\nvoid name0() {}\n");
    fs::create_dir_all(&sandbox.user).unwrap();
    for round in 1..3 {
        sandbox.write("draft.tmp", "void saved() {}\n");
        sandbox.rename("draft.tmp", "a.c");
        sandbox.let_stamp_settle("a.c");
        sandbox.stdout(&["show", "saved"]);
        let outside = sandbox.user.join(format!("same{round}.c"));
        fs::hard_link(sandbox.root.join("a.c"), &outside).unwrap();
        fs::write(outside, format!("void name{round}() {{}}\n")).unwrap();
        assert!(sandbox.stdout(&["search", "name"]).contains(&format!("name{round}")));
    }
}

#[test]
fn names_that_no_project_holds_are_freed_by_a_fresh_start() {
    let sandbox = Sandbox::with("//- a.c\nvoid kept() {}\n");
    sandbox.write("many.c", (0..20_000).map(|it| format!("int name{it};\n")).join(""));
    let mut daemon = sandbox.foreground(&["--memory-budget", "4", "--sweep-every", "0.2"]);
    sandbox.stdout(&["show", "name7"]);
    fs::remove_file(sandbox.root.join("many.c")).unwrap();
    sandbox.stdout(&["show", "kept"]);
    daemon.await_log("to free the names");
    daemon.await_log("listening");
    assert!(sandbox.stdout(&["show", "kept"]).contains("void kept"));
    assert_eq!(sandbox.daemon_pid().to_string(), daemon.pid().to_string());
    assert_eq!(sandbox.project_status()["filesParsed"], 0);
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

#[test]
fn a_search_for_tests_that_would_bind_too_much_takes_them_all() {
    let sandbox = Sandbox::with(
        "//- test_far.py\ndef test_far():\n    pass\n//- core.py\ndef leaf():\n    pass\ndef hub():\n    leaf()\n",
    );
    let answer = |calls: usize| {
        sandbox
            .write("user.py", format!("from core import hub\ndef user():\n{}", "    hub()\n".repeat(calls)));
        sandbox.stdout(&["tests", "leaf"])
    };
    assert!(!answer(100).contains("test_far"));
    let widened = answer(31_000);
    assert!(widened.contains("test_far") && widened.contains("the search stopped"), "{widened}");
}

#[test]
fn a_macro_calls_only_where_it_and_not_its_namesake_is_seen() {
    let sandbox = Sandbox::with(
        "//- loud.h\nvoid ring();\n#define CHECK(x) do { if (!(x)) ring(); } while (0)\n\
         //- quiet.h\nvoid hush();\n#define CHECK(x) do { if (!(x)) hush(); } while (0)\n\
         //- a.c\n#include \"loud.h\"\nvoid first() { CHECK(1); }\n\
         //- b.c\n#include \"quiet.h\"\nvoid second() { CHECK(1); }\n",
    );
    let callers = sandbox.stdout(&["callers", "ring"]);
    assert!(callers.contains("first") && !callers.contains("second"), "{callers}");
}

#[test]
fn stars_whose_paths_come_through_each_other_are_followed() {
    let sandbox = Sandbox::with(
        "//- Cargo.toml\n[package]\nname = \"a\"\nedition = \"2021\"\n//- src/lib.rs\n\
         pub use third::*;\npub use second::*;\npub use first::*;\n\
         mod first { pub mod second { pub mod third { pub fn deep() {} } } }\n\
         fn user() { deep(); }\n",
    );
    assert_eq!(sandbox.export("calls")[0]["class"], "precise");
}

#[test]
fn a_name_in_one_language_changes_no_call_in_another() {
    let python = "//- z.py\ndef use(thing):\n    thing.twirl()\n";
    let rust = "//- a.rs\nstruct A;\nstruct B;\nimpl A { fn twirl(&self) {} }\nimpl B { fn twirl(&self) {} }\n\
                fn use_it() { unknown!().twirl(); }\n";
    let call = |files: &str| Sandbox::with(files).export("calls").pop().unwrap();
    assert_eq!(call(&format!("{rust}{python}")), call(python));
}

#[test]
fn impls_whose_heads_and_bounds_need_each_other_hide_no_call() {
    let sandbox = Sandbox::with(
        "//- lib.rs\ntrait Lift<T> { type Out; fn lift(&self) -> Self::Out; }\n\
         struct Seed;\nstruct Tree;\nimpl Tree { fn grow(&self) {} }\n\
         impl Lift<u8> for Seed { type Out = Tree; fn lift(&self) -> Tree { Tree } }\n\
         impl Lift<<Seed as Lift<u8>>::Out> for Tree { type Out = Seed; fn lift(&self) -> Seed { Seed } }\n\
         trait Round { fn round(&self) {} }\nimpl<T: Round> Round for T {}\n\
         fn user(seed: Seed) { seed.lift().grow(); }\n",
    );
    assert_eq!(sandbox.export("calls").iter().map(|it| &it["class"]).collect_vec(), ["precise", "precise"]);
}
