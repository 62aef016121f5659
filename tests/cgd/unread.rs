//! A file that is no longer indexed, and is still there for those who use it.

use serde_json::Value;

use crate::harness::Sandbox;

const FILES: &str = "
//- maps/grid.py
def cell(): ...
//- maps/__init__.py
//- main.py
from maps.grid import cell
cell()
";

fn committed() -> Sandbox {
    let project = Sandbox::with(FILES);
    project.commit();
    project.git("checkout -b side");
    project
}

/// The gravest that a command finds.
fn found(project: &Sandbox, command: &[&str], list: &str) -> String {
    let output = project.cgctl(command);
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    match (output.status.success(), answer[list].as_array().unwrap().len()) {
        (true, 0) => "nothing",
        (true, _) => "warnings",
        (false, _) => "a block",
    }
    .into()
}

fn check(project: &Sandbox) -> String {
    found(project, &["check", "--json", "--base", "main"], "rows")
}

fn review(project: &Sandbox) -> String {
    found(project, &["review", "side", "--onto", "main", "--json"], "findings")
}

#[test]
fn a_file_that_git_now_ignores_is_not_removed() {
    let project = committed();
    project.write(".gitignore", "grid.py");
    project.git("rm --cached maps/grid.py");
    assert_eq!(
        project.stdout(&["check"]),
        "Symbols edited since HEAD: 0\nFindings: 0; nothing was found broken, from source alone\n  \
         Still there but no longer indexed, so uses are not checked: maps/grid.py.\n"
    );
    project.write("maps/grid.py", "def square(): ...\n");
    assert_eq!(check(&project), "warnings");
    project.commit();
    assert_eq!(review(&project), "warnings");
}

#[test]
fn a_link_keeps_a_file_or_a_folder_in_reach_while_it_leads_somewhere() {
    for (moved, target) in [("maps/grid.py", "../shared/place"), ("maps", "shared/place")] {
        let project = committed();
        project.rename(moved, "shared/place");
        project.link(moved, target);
        project.commit();
        assert_eq!([check(&project), review(&project)], ["nothing"; 2], "{moved}");
        project.remove("shared");
        project.commit();
        assert_eq!([check(&project), review(&project)], ["a block"; 2], "{moved}");
    }
}

#[test]
fn a_submodule_that_is_not_checked_out_may_hold_anything() {
    let project = committed();
    project.git("rm -r maps");
    assert_eq!(check(&project), "a block");
    project.git(&format!("update-index --add --cacheinfo 160000,{},maps", project.sha("main")));
    project.git("commit -m split");
    assert_eq!([check(&project), review(&project)], ["nothing"; 2]);
}

#[test]
fn a_file_that_grows_past_the_limit_is_not_removed() {
    let project = committed();
    project.write(".cgd.toml", "limits.max_file_bytes = 100");
    project.write("maps/grid.py", format!("def cell(): ...\n{}", "# More.\n".repeat(20)));
    project.commit();
    assert_eq!([check(&project), review(&project)], ["nothing"; 2]);
}
