//! Which definitions reach which files, and what an update makes stale.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::super::{MacroTable, Scan, scan};
use super::{files, repair_in, scans, update};
use crate::facts::{self, packed};
use crate::index::language::Expander;
use crate::lang::cpp::HEADER;

const PROJECT: &str = r#"
//- one/word.h
#define WORD short
#define SIZE 1
#define twice(x) add(x, x)
#define local static
//- two/word.h
#define WORD long
//- private.c
#define HIDDEN static
//- all.h
#include "one/word.h"
//- first.c
#include "all.h"
local WORD a[SIZE] = twice(1);
//- second.c
#include "two/word.h"
WORD local; HIDDEN b;
"#;

fn project() -> MacroTable {
    let mut table = MacroTable::default();
    update(&mut table, &files(PROJECT));
    table
}

fn text(table: &MacroTable, path: &str) -> String {
    let file = files(PROJECT).into_iter().find(|file| file.0 == path).unwrap();
    repair_in(table, file).text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_file_gets_the_definitions_that_it_sees() {
    assert_eq!(text(&project(), "first.c"), "static short a[SIZE] = twice(1);");
    assert_eq!(text(&project(), "second.c"), "long local; HIDDEN b;");
}

#[test]
fn constants_and_expressions_change_no_context() {
    let mut table = project();
    let digest = facts::digest(&table.context("first.c"));
    let edit = |from, to| files(PROJECT)[0].1.replace(from, to);
    assert_eq!(update(&mut table, &[("one/word.h", &edit("SIZE 1", "SIZE 2"))]), []);
    update(&mut table, &[("one/word.h", &edit("add(x, x)", "add(x, 2)"))]);
    assert_eq!(facts::digest(&table.context("first.c")), digest);
    assert!(update(&mut table, &[("one/word.h", &edit("short", "char"))]).contains(&"first.c".into()));
    assert_ne!(facts::digest(&table.context("first.c")), digest);
}

#[test]
fn a_changed_include_reaches_those_who_include_the_file() {
    let mut table = project();
    assert_eq!(update(&mut table, &[("all.h", "#include \"two/word.h\"\n")]), ["first.c".into()]);
    assert_eq!(text(&table, "first.c"), "long a[SIZE] = twice(1);");
}

#[test]
fn the_configuration_wins() {
    let mut table = project();
    let configured = BTreeMap::from([("WORD".into(), "int".into()), ("twice(x)".into(), "x".into())]);
    let stale = table.update(BTreeMap::new(), &Arc::default(), &configured);
    assert_eq!(stale, ["first.c".into(), "second.c".into()]);
    assert_eq!(text(&table, "first.c"), "static int a[SIZE] = 1 ;");
}

#[test]
fn the_order_of_updates_is_no_matter() {
    let (files, whole) = (files(PROJECT), project());
    let mut table = MacroTable::default();
    let mut digests = BTreeMap::new();
    let removals = files.iter().map(|file| BTreeMap::from([(file.0.into(), None)]));
    let additions = || files.iter().map(|file| scans(&[*file]));
    for change in additions().chain(removals).chain(additions().rev()) {
        let changed: Vec<Arc<str>> = change.keys().cloned().collect();
        for path in table.update(change, &Arc::default(), &BTreeMap::new()).into_iter().chain(changed) {
            digests.insert(path.clone(), facts::digest(&table.context(&path)));
        }
        assert!(digests.iter().all(|(path, digest)| facts::digest(&table.context(path)) == *digest));
    }
    assert!(digests.iter().all(|(path, digest)| facts::digest(&whole.context(path)) == *digest));
}

#[test]
fn a_scan_survives_the_store() {
    let scan = scan(HEADER.id, "#include <map>\n#define API(type) extern type\nAPI(int) f();");
    let restored: Scan = packed::unpack(&packed::pack(&scan)).unwrap();
    assert_eq!(format!("{restored:?}"), format!("{scan:?}"));
}

#[test]
fn a_header_is_c_unless_it_shows_otherwise() {
    for (text, is_cpp) in [
        ("struct Coin { int worth() const { return 1; } };", true),
        ("struct Gold : Coin {};", true),
        ("struct Purse { int coins = 0; };", true),
        ("int total(const Coin &coin);", true),
        ("#include <vector>", true),
        ("#ifdef __cplusplus\nclass Purse {};\n#endif", true),
        ("#ifdef __cplusplus\nextern \"C\" {\n#endif\nint total(void);", false),
        ("struct seat { int class; unsigned taken : 1; };", false),
        ("static inline int both(int a, int b) { return pick(a & b); }", false),
    ] {
        assert_eq!(scan(HEADER.id, text).is_cpp, is_cpp, "{text}");
    }
}
