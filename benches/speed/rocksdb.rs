//! One round of the main table.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::common::{corpus, run};
use crate::daemon::Daemon;
use crate::mcp::Question;
use crate::table::{FLOORS, GREPS, MEGABYTES, MILLISECONDS, SECONDS, Table, Unit};
use crate::tree::Tree;
use crate::warm::{Call, Questions};
use crate::{baselines, saves};

const HEADER: &str = "include/rocksdb/status.h";
/// `Get(options, key, value)`, which has the most callers.
const DB_GET: &str = "include/rocksdb/db.h:683";
const COMMITTED_FILES: usize = 10;

struct Round<'a> {
    table: &'a mut Table,
    tree: Tree,
    daemon: Daemon,
    calls: Vec<Call>,
    floor: f64,
    grep: f64,
    /// On the wall.
    cold_seconds: f64,
}

pub fn measure(table: &mut Table) {
    let mut round = Round::from_cold(table);
    round.restarts();
    round.warm();
    round.second_worktree();
    round.history();
    round.saves();
}

impl Round<'_> {
    fn from_cold(table: &mut Table) -> Round<'_> {
        let (tree, daemon) = (Tree::repository(&corpus("rocksdb")), Daemon::with_empty_cache());
        let grep = baselines::grep(&tree.root, "LogAndApply");
        let cold = daemon.index(&tree.root);
        let (export, binding) = daemon.charge(|| run(daemon.cgctl(&tree.root).args(["export", "calls"])));
        let floor = baselines::floor(&tree.root, &cold.status);
        table.record("floor: parse every file once, CPU time", floor, SECONDS);
        table.record("`rg -j2 -w LogAndApply`", grep * 1e3, MILLISECONDS);
        table.record("cold `cgctl index`, CPU time", cold.cpu_seconds / floor, FLOORS.at_most(1.5));
        let share = Unit::new("× its CPU time").at_most(0.6);
        table.record("the same, wall time", cold.wall_seconds / cold.cpu_seconds, share);
        let both = (cold.cpu_seconds + binding) / floor;
        table.record("cold index, then `export calls`, CPU time", both, FLOORS.at_most(3.0));
        table.record("daemon's peak memory over both", daemon.peak_megabytes(), MEGABYTES.at_most(300.0));
        daemon.stop();
        table.record("the store on disk", daemon.stored_megabytes(), MEGABYTES.at_most(100.0));
        let calls = export.lines().map(|line| serde_json::from_str(line).expect("a call row")).collect();
        Round { table, tree, daemon, calls, floor, grep, cold_seconds: cold.wall_seconds }
    }

    fn restarts(&mut self) {
        // A file as new as its stamp is read again at the next start, which a tree at rest is spared.
        self.daemon.index(&self.tree.root);
        self.daemon.stop();
        let seconds = self.time_callers("VersionSet::Recover");
        self.table.record("daemon stopped: start to first answer", seconds / self.floor, FLOORS.at_most(0.1));
        for (label, symbol) in [("one overload of `DB::Get`", DB_GET), ("`Status::ok`", "Status::ok")] {
            self.daemon.stop();
            assert_eq!(self.daemon.index(&self.tree.root).status["filesParsed"], 0);
            let seconds = self.time_callers(symbol);
            let label = format!("first query for all callers of {label}");
            self.table.record(&label, seconds / self.grep, GREPS.at_most(10.0));
        }
    }

    /// The answer must list every call that the export bound to the symbol.
    fn time_callers(&self, symbol: &str) -> f64 {
        let (answer, seconds) = self.daemon.ask(&self.tree.root, &["callers", symbol]);
        let place = |row: &Value| (row["path"].as_str().map(str::to_owned), row["line"].as_u64());
        let listed: HashSet<_> = answer["rows"].as_array().expect("rows").iter().map(place).collect();
        let is_asked = |call: &&Call| {
            let asked = &answer["symbol"];
            call.target
                .as_ref()
                .is_some_and(|it| asked["path"] == it.path && asked["startLine"] == it.start_line)
        };
        let bound = self.calls.iter().filter(is_asked).map(|call| (Some(call.path.clone()), Some(call.line)));
        let bound: HashSet<_> = bound.collect();
        assert!(!bound.is_empty() && bound.is_subset(&listed), "the callers of {symbol} are complete");
        seconds
    }

    fn warm(&mut self) {
        let (questions, root) = (Questions::about(&self.calls), &self.tree.root);
        questions.measure(self.table, &mut self.daemon.connect(root), self.grep);
        questions.measure_new_clients(self.table, &self.daemon, root, self.grep);
        questions.measure_crowd(self.table, &self.daemon, root, &Tree::copy(&corpus("rocksdb")), self.grep);
    }

    fn second_worktree(&mut self) {
        let files = self.daemon.index(&self.tree.root).status["files"].take();
        let second = self.daemon.index(&self.tree.add_worktree());
        assert_eq!((&second.status["files"], &second.status["filesParsed"]), (&files, &json!(0)));
        let label = "a second worktree of the same commit, cold, CPU time";
        self.table.record(label, second.cpu_seconds / self.floor, FLOORS.at_most(0.15));
    }

    /// The commit is made while no daemon runs, so that none has seen its files.
    fn history(&mut self) {
        let share = Unit::new("% of a cold index").at_most(5.0);
        self.daemon.stop();
        let sources = self.tree.git(&["ls-files", "*.cc"]);
        let spread = sources.lines().step_by(sources.lines().count().div_ceil(COMMITTED_FILES));
        self.tree.git(&["switch", "--quiet", "--create", "topic"]);
        spread
            .enumerate()
            .for_each(|(number, path)| self.tree.add_call(path, &format!("committed_{number}")));
        self.tree.commit();
        self.tree.git(&["switch", "--quiet", "-"]);
        self.daemon.index(&self.tree.root);
        let mut host = self.daemon.connect(&self.tree.root);
        let arguments = json!({"at": "committed_3", "rev": "topic"});
        let seconds =
            host.time(&Question { tool: "graph_callers", arguments, expected: "committed_3_caller".into() });
        let label = "first answer about a commit ten files away";
        self.table.record(label, 100.0 * seconds / self.cold_seconds, share);

        self.tree.edit(HEADER, |text| text.replace("bool IsNotFound() const", "bool IsNotFound(int) const"));
        let seconds =
            host.time(&Question { tool: "check_changes", arguments: json!({}), expected: "db/".into() });
        self.table.record(
            "`check_changes` after an edit to `status.h`",
            100.0 * seconds / self.cold_seconds,
            share,
        );
        self.tree.git(&["restore", HEADER]);
    }

    fn saves(&mut self) {
        let mut host = self.daemon.connect(&self.tree.root);
        let seconds = saves::time(&mut host, &self.tree, saves::ROCKSDB_FILE);
        let label = "add a function and a call in a file of 1,000 lines, to its callers";
        self.table.record(label, seconds / self.grep, GREPS.at_most(1.0));
        let seconds = saves::time(&mut host, &self.tree, HEADER);
        self.table.record("the same in `status.h`", seconds / self.grep, GREPS.at_most(2.0));
    }
}
