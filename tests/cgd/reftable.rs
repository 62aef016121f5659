//! Repositories that keep their refs in reftables. Git's own answer is the oracle.

use std::fs;

use serde_json::json;

use crate::harness::Sandbox;

fn repository(options: &str) -> Sandbox {
    let project = Sandbox::new();
    project.git(&format!("init --ref-format=reftable{options}"));
    for version in ["one", "two", "three"] {
        project.write("bell.py", format!("def ring(): pass\ndef {version}(): pass\n"));
        project.git("add -A");
        project.git(&format!("commit -m {version}"));
    }
    project
}

#[track_caller]
fn assert_agrees_with_git(project: &Sandbox, revs: &str) {
    for rev in revs.split_whitespace() {
        let answer =
            project.call_json("graph_symbols", json!({"path": "bell.py", "rev": rev, "format": "json"}));
        assert_eq!(answer["rev"]["sha"], project.sha(&format!("{}^{{commit}}", project.sha(rev))), "{rev}");
    }
}

#[test]
fn every_form_of_revision_names_the_commit_that_git_does() {
    // Small blocks make a table of many, with an index.
    for (options, block_size) in [("", 4096), (" --object-format=sha256", 400)] {
        let project = repository(options);
        project.git(&format!("config reftable.blockSize {block_size}"));
        project.git("tag -a v1 -m first HEAD~2");
        for number in 0..30 {
            project.git(&format!("branch topic/number-{number} HEAD~{}", number % 3));
        }
        project.git("remote add origin ../elsewhere");
        project.git("update-ref refs/remotes/origin/main HEAD~1");
        project.git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main");
        project.git("branch --set-upstream-to origin/main");
        project.git("branch --track follower topic/number-2");
        project.git("checkout topic/number-1");
        project.git("checkout main");
        project.git("branch -D topic/number-3");
        project.write("bell.py", "def stashed(): pass\n");
        project.git("stash");
        for _ in ["stacked", "compacted"] {
            assert_agrees_with_git(
                &project,
                "HEAD @ @~1 main^ heads/main~2 v1 v1^{} tags/v1 topic/number-29 origin origin/main @{u} @{push}
                 main@{upstream}~1 follower@{u} @{-1} @{-1}~1 @{1} main@{2} HEAD@{2} main@{2001-01-01} main@{now}
                 stash stash@{0}^ ORIG_HEAD :/two HEAD^{/one}",
            );
            for rev in ["topic/number-3", "main@{9}", "@{-7}", "@{", "v1@{u}"] {
                let error = project.call_error("graph_symbols", json!({"path": "bell.py", "rev": rev}));
                assert_eq!(error["code"], "rev_unresolved", "{rev}");
            }
            project.git("pack-refs");
        }
    }
}

#[test]
fn head_is_followed_and_each_worktree_has_its_own() {
    let project = repository("");
    project.git("worktree add ../linked HEAD~2");
    let mut linked = project.stranger();
    linked.root = project.root.with_file_name("linked");
    for step in ["commit --allow-empty -m more", "checkout --detach main~1"] {
        linked.git(step);
        assert_agrees_with_git(&linked, "HEAD HEAD@{1} main main-worktree/HEAD");
        assert_agrees_with_git(&project, "HEAD worktrees/linked/HEAD");
    }
}

#[test]
fn a_review_finds_the_default_branch_and_the_pull_request() {
    let project = repository("");
    project.git("checkout -b feature");
    project.write("door.py", "from bell import three\n");
    project.commit();
    project.git("update-ref refs/pull/4/head HEAD");
    project.git("checkout main");
    project.write("bell.py", "def ring(): pass\n");
    project.commit();
    project.git("clone --ref-format=reftable . ../clone");
    let mut clone = project.stranger();
    clone.root = project.root.with_file_name("clone");
    for (tree, head) in [(&project, "feature"), (&project, "pr:4:head"), (&clone, "feature")] {
        let output = tree.cgctl(&["review", head]);
        assert!(String::from_utf8_lossy(&output.stdout).contains("door.py:1  blocking"), "{output:?}");
    }
}

#[test]
fn a_damaged_table_is_an_error_and_no_crash() {
    let project = repository("");
    project.git("pack-refs");
    let list = fs::read_to_string(project.root.join(".git/reftable/tables.list")).unwrap();
    let path = format!(".git/reftable/{}", list.trim());
    let sound = fs::read(project.root.join(&path)).unwrap();
    for place in (0..sound.len()).step_by(7) {
        let mut damaged = sound.clone();
        damaged[place] ^= 0xff;
        project.write(&path, damaged);
        let output = project.cgctl(&["--json", "export", "symbols", "--rev", "main@{1}"]);
        let is_refused = String::from_utf8_lossy(&output.stderr).contains("rev_unresolved");
        assert!(output.status.success() || is_refused, "{output:?}");
    }
    project.write(&path, &sound[..40]);
    assert!(String::from_utf8_lossy(&project.cgctl(&["check"]).stderr).contains("is damaged"));
}
