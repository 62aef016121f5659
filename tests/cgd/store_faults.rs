//! Stores that are damaged at random, hang, cannot be written, or hold what no parser made.

use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::fixtures::SHAPES;
use crate::harness::daemon::Foreground;
use crate::harness::faults::{self, Limit, bulky_source, files_under, poll};
use crate::harness::random::{Random, rounds};
use crate::harness::{CGCTL, CGD, Sandbox, succeeded};
use cgd::facts::packed::unpack;
use cgd::facts::{Facts, Outline};
use cgd::index::language::{Scan, Source};
use cgd::store::{Kind, Store};
use serde_json::{Value, json};

/// A stopped project whose store has a snapshot and large records beside its log, and the right calls.
fn stored() -> (Sandbox, Vec<Value>) {
    let sandbox = Sandbox::with(SHAPES);
    sandbox.write("bulk.c", bulky_source(0, 400_000));
    let calls = sandbox.export("calls");
    sandbox.stop();
    assert_eq!(sandbox.files_parsed(), 0);
    sandbox.stop();
    (sandbox, calls)
}

#[track_caller]
fn assert_store_works_again(sandbox: &Sandbox, calls: &[Value]) {
    assert_eq!(sandbox.export("calls"), calls);
    sandbox.stop();
    let status = sandbox.project_status();
    assert_eq!((&status["filesParsed"], &status["warnings"]), (&json!(0), &json!([])));
}

#[track_caller]
fn assert_works_from_memory(sandbox: &Sandbox, calls: &[Value]) {
    assert_eq!(sandbox.export("calls"), calls);
    sandbox.write("fresh.c", "int fresh;");
    assert!(sandbox.indexed().contains(&"fresh.c".to_owned()));
    sandbox.remove("fresh.c");
    let warnings = sandbox.project_status()["warnings"].to_string();
    assert!(warnings.contains("working from memory"), "{warnings}");
}

fn garble(random: &mut Random, bytes: &mut Vec<u8>) {
    let used = bytes.iter().rposition(|&byte| byte != 0).unwrap_or(0);
    let place = random.below(used + 1);
    let end = bytes.len().min(place + 1 + random.below(40));
    match random.below(4) {
        0 => bytes.truncate(place),
        1 => bytes[place..end].fill(0),
        2 => bytes[place..end].fill(0xff),
        _ => bytes[place..end].iter_mut().take(1).for_each(|byte| *byte ^= 1 << random.below(8)),
    }
}

#[test]
fn random_damage_to_a_store_changes_no_answer() {
    let (sandbox, calls) = stored();
    let data = sandbox.store_folder().join("sled");
    let sound: Vec<_> = files_under(&data).into_iter().map(|path| (fs::read(&path).unwrap(), path)).collect();
    let mut random = Random::seeded();
    for round in 0..8 * rounds() {
        fs::remove_dir_all(&data).unwrap();
        fs::create_dir_all(data.join("bulk")).unwrap();
        sound.iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
        let (mut bytes, path) = sound[round as usize % sound.len()].clone();
        garble(&mut random, &mut bytes);
        if random.below(8) == 0 { fs::remove_file(&path) } else { fs::write(&path, bytes) }.unwrap();
        assert_eq!(sandbox.export("calls"), calls, "round {round}, {path:?}");
        sandbox.stop();
    }
    assert_store_works_again(&sandbox, &calls);
}

/// Stored facts are the length of the outline, the outline, and the bodies.
fn split_at_bodies(facts: &[u8]) -> (&[u8], &[u8]) {
    facts.split_at(4 + u32::from_le_bytes(*facts.first_chunk().unwrap()) as usize)
}

#[test]
fn garbled_records_are_read_without_a_panic() {
    let sandbox = Sandbox::with(SHAPES);
    sandbox.project_status();
    sandbox.stop();
    let store = Store::open(&sandbox.home.join("cache"), &sandbox.root);
    let records = store.list(Kind::Facts, &[]);
    let record = records.iter().max_by_key(|record| record.len()).unwrap();
    let (head, bodies) = split_at_bodies(&record[1..]);
    let scan = store.list(Kind::Scan, &[]).into_iter().max_by_key(Vec::len).unwrap();
    type Reader<'a> = &'a dyn Fn(&[u8]) -> bool;
    let has_sites = |facts: Facts| facts.bodies().iter().map(|body| body.sites.len()).sum::<usize>() > 0;
    let readers: [(&[u8], Reader); 3] = [
        (&head[4..], &|bytes| unpack::<Outline>(bytes).is_some()),
        (bodies, &|bytes| Facts::from_bytes(&[head, bytes].concat()).is_some_and(has_sites)),
        (&scan, &|bytes| Scan::from_bytes(cgd::lang::all().by_name("cpp").unwrap(), bytes).is_some()),
    ];
    let mut random = Random::seeded();
    for (packed, is_read) in readers {
        let plain = lz4_flex::decompress_size_prepended(packed).unwrap();
        assert!(is_read(packed) && !is_read(&lz4_flex::compress_prepend_size(&plain[..2])));
        for _ in 0..300 * rounds() {
            let [mut packed, mut plain, mut whole] = [packed.to_vec(), plain.clone(), record[1..].to_vec()];
            [&mut packed, &mut plain, &mut whole].into_iter().for_each(|bytes| garble(&mut random, bytes));
            is_read(&packed);
            is_read(&lz4_flex::compress_prepend_size(&plain));
            Facts::from_bytes(&whole).map(has_sites);
        }
    }
}

#[test]
fn a_panic_costs_one_request() {
    let sandbox = Sandbox::with("//- pen.c\nvoid draw(void) { draw(); }\n");
    sandbox.project_status();
    sandbox.stop();
    // What a bug in a parser might store: a sound record, whose body belongs to no declaration.
    let text = format!("{}void draw(void) {{ draw(); }}", "int before;\n".repeat(9));
    let c = cgd::lang::all().by_name("c").unwrap();
    let other = Source::alone(c, &text).facts().unwrap().to_bytes();
    let rows: Vec<_> = sled::open(sandbox.store_folder().join("sled")).unwrap().iter().keys().collect();
    let store = Store::open(&sandbox.home.join("cache"), &sandbox.root);
    for row in rows.into_iter().map(Result::unwrap) {
        let key = &row[row.len() - 16..];
        let Some(record) = store.get(Kind::Facts, key) else { continue };
        let forged = [&record[..1], split_at_bodies(&record[1..]).0, split_at_bodies(&other).1].concat();
        assert!(store.put(Kind::Facts, key, &forged));
    }
    drop(store);

    let mut shim = sandbox.shim(&[]);
    let pid = sandbox.daemon_pid();
    let errors = [
        shim.call("graph_callers", json!({"at": "draw"})).unwrap_err(),
        sandbox.call_error("graph_callers", json!({"at": "draw"})),
    ];
    assert!(errors.iter().all(|error| error.to_string().contains("a bug in cgd")), "{errors:?}");
    assert!(shim.call("find_symbol", json!({"query": "draw"})).unwrap().contains("pen.c"));
    assert_eq!(sandbox.daemon_pid(), pid);
    assert!(sandbox.log().contains("panicked"));
}

/// Whoever opens one to read it waits for ever.
fn put_fifo(sandbox: &Sandbox, path: &Path) {
    fs::remove_file(path).ok();
    succeeded(sandbox.command("mkfifo").arg(path).output().unwrap());
}

#[test]
fn a_store_that_hangs_as_it_opens_is_done_without_and_rebuilt_by_the_next_daemon() {
    let (sandbox, calls) = stored();
    put_fifo(&sandbox, &sandbox.store_folder().join("sled/conf"));
    assert_works_from_memory(&sandbox, &calls);
    sandbox.stop();
    assert_store_works_again(&sandbox, &calls);
}

/// Hangs a daemon in a read from its store, and ends it in some way.
fn check_recovery_from_a_read(end: impl FnOnce(&Sandbox, Foreground)) {
    let (sandbox, calls) = stored();
    let blobs: Vec<PathBuf> = files_under(&sandbox.store_folder().join("sled/bulk"));
    assert!(!blobs.is_empty());
    blobs.iter().for_each(|blob| put_fifo(&sandbox, blob));
    let daemon = sandbox.foreground(&[]);
    let waiting = sandbox.command(CGCTL).args(["export", "calls"]).stdout(Stdio::piped()).spawn().unwrap();
    // This opens only once the daemon has the other end, and then keeps it reading.
    let hold = |blob| File::options().write(true).custom_flags(libc::O_NONBLOCK).open(blob).ok();
    let _held = poll(|| blobs.iter().find_map(hold));

    let other = Sandbox::with("//- ink.c\nint ink;\n");
    let mut elsewhere = sandbox.command(CGCTL);
    assert!(succeeded(elsewhere.arg("-C").arg(&other.root).arg("index").output().unwrap()).contains("ready"));

    end(&sandbox, daemon);
    assert_eq!(succeeded(waiting.wait_with_output().unwrap()).lines().count(), calls.len());
    assert_store_works_again(&sandbox, &calls);
}

#[test]
fn a_store_that_hangs_in_a_read_blocks_no_other_project_and_no_stop() {
    check_recovery_from_a_read(|sandbox, mut daemon| {
        sandbox.stop();
        assert!(daemon.wait().success());
    });
}

#[test]
fn a_store_in_which_the_daemon_died_is_rebuilt() {
    check_recovery_from_a_read(|_, daemon| drop(daemon));
}

#[test]
fn on_a_full_disk_answers_come_from_memory() {
    let (sandbox, calls) = stored();
    // Full from the start, within the first record, and within a blob.
    for bytes in [0, 3000, 150_000] {
        fs::remove_dir_all(sandbox.store_folder()).unwrap();
        let mut daemon = Foreground::start(Limit::FileBytes(bytes).on(&mut sandbox.command(CGD)));
        assert_works_from_memory(&sandbox, &calls);
        assert_eq!(sandbox.daemon_pid(), daemon.pid());
        sandbox.stop();
        assert!(daemon.wait().success());
    }
    assert_store_works_again(&sandbox, &calls);
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_store_is_done_without_and_left_whole() {
    let (sandbox, calls) = stored();
    let folder = sandbox.store_folder();
    let set_modes =
        |modes| succeeded(sandbox.command("chmod").args(["-R", modes]).arg(&folder).output().unwrap());
    set_modes("a-w");
    let probe = faults::obey_file_modes(sandbox.command("touch").arg(folder.join("probe"))).output().unwrap();
    let _daemon = Foreground::start(faults::obey_file_modes(&mut sandbox.command(CGD)));
    // Some containers let root neither obey modes nor give up ignoring them.
    if !probe.status.success() {
        assert_works_from_memory(&sandbox, &calls);
    }
    sandbox.stop();
    set_modes("u+w");
    assert_eq!(sandbox.files_parsed(), 0);
}

#[test]
fn an_edit_reaches_the_store_soon_enough_to_outlast_a_kill() {
    let sandbox = Sandbox::with(SHAPES);
    let mut daemon = Foreground::start(sandbox.command(CGD).env("CGD_LOG", "debug"));
    sandbox.project_status();
    sandbox.write("fresh.c", "int fresh;");
    daemon.await_log("tidied");
    drop(daemon);
    assert_eq!(sandbox.files_parsed(), 0);
}
