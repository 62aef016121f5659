//! The `navigate` tools on C and C++, and what they do alike for every language.

use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::fixtures::columns;
use crate::harness::Sandbox;

/// Puts each question to a tool, and compares all the answers.
#[track_caller]
fn check(fixture: &str, tool: &str, questions: &[Value], expected: Expect) {
    let sandbox = Sandbox::with(fixture);
    let answers = questions.iter().map(|arguments| sandbox.call(tool, arguments.clone()));
    expected.assert_eq(&answers.collect::<String>());
}

fn symbols(names: &[&str]) -> Vec<Value> {
    names.iter().map(|name| json!({"symbol": name})).collect()
}

const TANK: &str = r#"
//- tank.h
#define SET(place, value) ((place) = (value))
#define RESET(place, value) do { SET(place, value); } while (0)
#define GUARDED_BY(lock) __attribute__((guarded_by(lock)))
struct Gauge { int level; };
void fill(int& amount);
void show(const int& amount);
void label(char* text);
struct Tank {
  Tank() : level(0) {}
  int level;
  int* marks GUARDED_BY(gauge);
  char name[8];
  Gauge gauge;
};
//- tank.cc
#include "tank.h"
void run(Tank& tank, Gauge gauge, int level) {
  tank.level = level + gauge.level;
  tank.level++;
  fill(tank.level);
  show(tank.level);
  int* pointer = &tank.level;
  int& alias = tank.level;
  const int& view = tank.level;
  std::swap(tank.level, level);
  tank.marks[0] = 1;
  tank.name[0] = 'a';
  label(tank.name + 1);
  memcpy(tank.name, "a", 2);
  strlen(tank.name);
  tank.gauge.level = 1;
  fill(tank.gauge.level);
  RESET(tank.level, tank.gauge.level);
}
//- tests/tank.cc
#include "../tank.h"
int peek(Tank* tank) { return tank->level; }
"#;

#[test]
fn references_have_exact_accesses_and_no_namesakes() {
    let questions = symbols(&["Tank::level", "marks", "name", "Tank::gauge"]);
    check(
        TANK,
        "find_references",
        &questions,
        expect![[r#"
        References to Tank::level (field, tank.h:10): 11
        tank.cc:3  write  run  tank.level = level + gauge.level;
        tank.cc:4  write  run  tank.level++;
        tank.cc:5  address  run  fill(tank.level);
        tank.cc:6  read  run  show(tank.level);
        tank.cc:7  address  run  int* pointer = &tank.level;
        tank.cc:8  address  run  int& alias = tank.level;
        tank.cc:9  read  run  const int& view = tank.level;
        tank.cc:10  address  run  std::swap(tank.level, level);
        tank.cc:18  write  run  RESET(tank.level, tank.gauge.level);
        tank.h:9  init  Tank::Tank  Tank() : level(0) {}
        tests/tank.cc:2  read  peek  int peek(Tank* tank) { return tank->level; }
        References to Tank::marks (field, tank.h:11): 1
        tank.cc:11  read  run  tank.marks[0] = 1;
        References to Tank::name (field, tank.h:12): 4
        tank.cc:12  write  run  tank.name[0] = 'a';
        tank.cc:13  address  run  label(tank.name + 1);
        tank.cc:14  address  run  memcpy(tank.name, "a", 2);
        tank.cc:15  read  run  strlen(tank.name);
        References to Tank::gauge (field, tank.h:13): 4
        tank.cc:16  write  run  tank.gauge.level = 1;
        tank.cc:17  address  run  fill(tank.gauge.level);
        tank.cc:18  read  run  RESET(tank.level, tank.gauge.level);
        tank.h:11  read  Tank::marks  int* marks GUARDED_BY(gauge);
    "#]],
    );
}

#[test]
fn references_reach_every_kind_of_symbol() {
    let fixture = r#"
//- a.h
#define FAST 1
enum class Side { Left, Right };
enum class Hand { Left };
struct Box { Box(int size); };
void tick();
extern int ticks;
//- a.cc
#include "a.h"
int ticks;
struct Crate : Box { Crate() : Box(sizeof(Box)) {} };
#if defined(SLOW) || FAST
Box make(Side side = Side::Left, Hand hand = Hand::Left) { return Box(FAST); }
#endif
void run(void (*later)()) { tick(); ticks += 1; run(tick); }
template <class T> void count(T some) { some.ticks(); }
#undef FAST
"#;
    let questions = symbols(&["FAST", "Side::Left", "Box", "tick", "ticks", "Hand"]);
    check(
        fixture,
        "find_references",
        &questions,
        expect![[r#"
            References to FAST (macro, a.h:1): 3
            a.cc:4  read  (top level)  #if defined(SLOW) || FAST
            a.cc:5  read  make  Box make(Side side = Side::Left, Hand hand = Hand::Left) { return Box(FAST); }
            a.cc:9  read  (top level)  #undef FAST
            References to Side::Left (enum_member, a.h:2): 1
            a.cc:5  read  make  Box make(Side side = Side::Left, Hand hand = Hand::Left) { return Box(FAST); }
            References to Box (struct, a.h:4): 5
            a.cc:3  type  Crate  struct Crate : Box { Crate() : Box(sizeof(Box)) {} };
            a.cc:3  call  Crate::Crate  struct Crate : Box { Crate() : Box(sizeof(Box)) {} };
            a.cc:3  type  Crate::Crate  struct Crate : Box { Crate() : Box(sizeof(Box)) {} };
            a.cc:5  type  make  Box make(Side side = Side::Left, Hand hand = Hand::Left) { return Box(FAST); }
            a.cc:5  call  make  Box make(Side side = Side::Left, Hand hand = Hand::Left) { return Box(FAST); }
            References to tick (function, a.h:5): 2
            a.cc:7  call  run  void run(void (*later)()) { tick(); ticks += 1; run(tick); }
            a.cc:7  address  run  void run(void (*later)()) { tick(); ticks += 1; run(tick); }
            References to ticks (variable, a.cc:2): 1
            a.cc:7  write  run  void run(void (*later)()) { tick(); ticks += 1; run(tick); }
            References to Hand (enum, a.h:3): 2
            a.cc:5  type  make  Box make(Side side = Side::Left, Hand hand = Hand::Left) { return Box(FAST); }
            a.cc:5  type  make  Box make(Side side = Side::Left, Hand hand = Hand::Left) { return Box(FAST); }
        "#]],
    );
}

#[test]
fn references_are_filtered_paged_and_cut_to_the_budget() {
    let questions = [
        json!({"symbol": "Tank::level", "access": "write"}),
        json!({"symbol": "Tank::level", "access": "read", "excludeTests": true}),
        json!({"symbol": "Tank::level", "pathPrefix": "tests/", "format": "json"}),
        json!({"symbol": "Tank::level", "offset": 2, "max_tokens": 90}),
        json!({"symbol": "Tank::level", "access": "call"}),
    ];
    check(
        TANK,
        "find_references",
        &questions,
        expect![[r#"
            References to Tank::level (field, tank.h:10) with access write: 3
            tank.cc:3  write  run  tank.level = level + gauge.level;
            tank.cc:4  write  run  tank.level++;
            tank.cc:18  write  run  RESET(tank.level, tank.gauge.level);
            5 more, with access init or address, may set it too
            References to Tank::level (field, tank.h:10) with access read: 2
            tank.cc:6  read  run  show(tank.level);
            tank.cc:9  read  run  const int& view = tank.level;
            {"title":"References to Tank::level (field, tank.h:10)","total":1,"truncated":false,"rows":[{"path":"tests/tank.cc","line":2,"access":"read","class":"precise","in":"peek","text":"int peek(Tank* tank) { return tank->level; }"}],"unseen":[],"unseenTotal":0}
            References to Tank::level (field, tank.h:10): 11
            tank.cc:5  address  run  fill(tank.level);
            tank.cc:6  read  run  show(tank.level);
            tank.cc:7  address  run  int* pointer = &tank.level;
            truncated: 6 more; go on with offset 5, or narrow with access, pathPrefix or excludeTests
            References to Tank::level (field, tank.h:10) with access call: 0
            no references found (syntactic)
        "#]],
    );
    let question = json!({"symbol": "Tank::level", "max_tokens": 5});
    assert_eq!(Sandbox::with(TANK).call_error("find_references", question)["code"], "budget_exceeded");
}

#[test]
fn commands_and_the_export_see_the_latest_write() {
    let sandbox = Sandbox::with(TANK);
    expect![[r#"
        References to Gauge::level (field, tank.h:4): 4
          tank.cc:3   read   run  tank.level = level + gauge.level;
          tank.cc:16  write  run  tank.gauge.level = 1;
          there are more; go on with --offset, or raise --limit
    "#]]
    .assert_eq(&sandbox.stdout(&["refs", "Gauge::level", "--limit", "2"]));
    sandbox.write("tank.cc", "#include \"tank.h\"\nvoid run(Gauge gauge) { fill(gauge.level); }\n");
    let rows: Vec<_> =
        sandbox.export("references").into_iter().filter(|row| row["path"] == "tank.cc").collect();
    expect![[r#"
        2 Gauge type precise run {"path":"tank.h","startLine":4,"endLine":4}
        2 fill call precise run {"path":"tank.h","startLine":5,"endLine":5}
        2 level address precise run {"path":"tank.h","startLine":4,"endLine":4}
    "#]]
    .assert_eq(&columns(&json!(rows), &["line", "name", "access", "class", "caller", "target"]));
    let commands: [&[&str]; 4] = [
        &["impls", "Gauge", "--direction", "up"],
        &["deps", "tank.h", "--direction", "used_by", "--group-by", "folder"],
        &["paths", "run", "fill"],
        &["text", "gauge.level", "--exclude-tests"],
    ];
    expect![[r#"
        Bases of Gauge (struct, tank.h:4): 0
          no bases found in the project
        What uses tank.h directly: 2
          ./      1 file  tank.cc:1 -> tank.h
          tests/  1 file  tests/tank.cc:1 -> tank.h
        Paths from run to fill: 1

          tank.cc:2  1.  fill
        Lines with "gauge.level": 1
          tank.cc:2  code  run  void run(Gauge gauge) { fill(gauge.level); }
    "#]]
    .assert_eq(&commands.map(|command| sandbox.stdout(command)).concat());
}

const SINKS: &str = r#"
//- sink.h
struct Sink {
  virtual ~Sink() {}
  virtual void put(int byte) = 0;
};
struct File : Sink { void put(int byte) override; };
using Disk = File;
namespace other { struct Sink { virtual void put(int byte); }; struct Pipe : Sink { void put(int byte); }; }
//- sink.cc
#include "sink.h"
void raw(int) {}
void File::put(int byte) { raw(byte); }
struct Log : Disk {
  ~Log() {}
  void put(int byte) { File::put(byte); }
  void put(double) { raw(0); }
};
void frame(Sink& sink) { sink.put(1); frame(sink); }
void send(Sink& sink) {
  struct Local : Sink { void put(int) override {} };
  frame(sink);
  raw(2);
}
"#;

#[test]
fn implementations_go_down_and_up() {
    let mut questions = symbols(&["::Sink", "::Sink::put", "::Sink::~Sink", "sink.cc:7"]);
    questions.extend(["Log", "sink.cc:6"].map(|name| json!({"symbol": name, "direction": "up"})));
    check(
        SINKS,
        "find_implementations",
        &questions,
        expect![[r#"
        Implementations of Sink (struct, sink.h:1): 3
        sink.cc:4  struct  Log  through File
        sink.cc:11  struct  send::Local
        sink.h:5  struct  File
        Implementations of Sink::put (method, sink.h:3): 3
        sink.cc:3  method  File::put
        sink.cc:6  method  Log::put
        sink.cc:11  method  send::Local::put
        Implementations of Sink::~Sink (method, sink.h:2): 1
        sink.cc:5  method  Log::~Log
        Implementations of Log::put (method, sink.cc:7): 0
        no implementations found (syntactic)
        Bases of Log (struct, sink.cc:4): 2
        sink.h:5  struct  File
        sink.h:1  struct  Sink  through File
        Bases of Log::put (method, sink.cc:6): 2
        sink.cc:3  method  File::put
        sink.h:3  method  Sink::put
    "#]],
    );
}

const DRIVERS: &str = r#"
//- ops.h
typedef int (*step)(int);
typedef struct ops { const char *name; step open; step close; } ops;
struct device { int id; ops calls; };
#define CALLBACK(name) (*name)
struct door { int CALLBACK(open)(int); };
//- drivers.c
#include "ops.h"
static int by_place(int x) { return x; }
static int by_name(int x) { return x; }
static int after_name(int x) { return x; }
static int in_array(int x) { return x; }
static int by_path(int x) { return x; }
static int assigned(int x) { return x; }
static int decoy(int x) { return x; }
static const ops one = { "one", by_place, decoy };
static const ops two = { .close = decoy, .open = &by_name };
static const ops three = { .name = "three", after_name };
static const ops many[] = { { "a", 0, decoy }, [4] = { "b", (step)in_array } };
struct device tape = { .calls.open = by_path, .calls.close = decoy };
struct door gate = { decoy };
void set(ops *o, struct door *d) { o->open = assigned; d->open = decoy; }
int start(struct device *d) { return d->calls.open(1); }
//- disk.c
#include "ops.h"
static int nested(int x) { return x; }
struct device disk = { 1, { "disk", nested, 0 } };
"#;

#[test]
fn a_function_pointer_lists_what_is_stored_in_it() {
    check(
        DRIVERS,
        "find_implementations",
        &symbols(&["ops::open", "door::open"]),
        expect![[r#"
        Implementations of ops::open (field, ops.h:2): 7
        disk.c:2  function  nested  stored at disk.c:3
        drivers.c:2  function  by_place  stored at drivers.c:9
        drivers.c:3  function  by_name  stored at drivers.c:10
        drivers.c:4  function  after_name  stored at drivers.c:11
        drivers.c:5  function  in_array  stored at drivers.c:12
        drivers.c:6  function  by_path  stored at drivers.c:13
        drivers.c:7  function  assigned  stored at drivers.c:15
        Implementations of door::open (field, ops.h:5): 1
        drivers.c:8  function  decoy  stored at drivers.c:14
    "#]],
    );
    let sandbox = Sandbox::with(DRIVERS);
    let calls: Value = serde_json::from_str(&sandbox.stdout(&["callees", "start", "--json"])).unwrap();
    expect![[r#"
        nested
        by_place
        by_name
        after_name
        in_array
        by_path
        assigned
    "#]]
    .assert_eq(&columns(&calls["rows"][0]["candidates"], &["name"]));
    expect![[r#"
        References to ops::open (field, ops.h:2): 4
        drivers.c:10  init  two  static const ops two = { .close = decoy, .open = &by_name };
        drivers.c:13  init  tape  struct device tape = { .calls.open = by_path, .calls.close = decoy };
        drivers.c:15  write  set  void set(ops *o, struct door *d) { o->open = assigned; d->open = decoy; }
        drivers.c:16  call  start  int start(struct device *d) { return d->calls.open(1); }
    "#]]
    .assert_eq(&sandbox.call("find_references", json!({"symbol": "ops::open"})));
}

#[test]
fn paths_cross_virtual_calls_and_function_pointers() {
    let questions = [
        json!({"from": "send", "to": "raw"}),
        json!({"from": "send", "to": "raw", "via": "sink.cc:6"}),
        json!({"from": "send", "to": "raw", "limit": 1, "format": "json"}),
        json!({"from": "frame", "to": "frame"}),
        json!({"from": "raw", "to": "send"}),
    ];
    check(
        SINKS,
        "call_paths",
        &questions,
        expect![[r#"
        Paths from send to raw: 3

        sink.cc:13  1.  raw

        sink.cc:12  1.  frame
        sink.cc:9  2.  File::put  [indirect, through Sink::put]
        sink.cc:3  3.  raw

        sink.cc:12  1.  frame
        sink.cc:9  2.  Log::put  [indirect, through Sink::put]
        sink.cc:6  3.  File::put
        sink.cc:3  4.  raw
        Paths from send to raw via Log::put: 1

        sink.cc:12  1.  frame
        sink.cc:9  2.  Log::put  [indirect, through Sink::put]
        sink.cc:6  3.  File::put
        sink.cc:3  4.  raw
        {"title":"Paths from send to raw","total":1,"truncated":true,"notes":["truncated: there are more paths; raise limit, or narrow with via"],"rows":[{"path":"sink.cc","line":13,"steps":[{"name":"raw","path":"sink.cc","line":13,"class":"precise","indirect":false}]}]}
        Paths from frame to frame: 1

        sink.cc:9  1.  frame
        Paths from raw to send: 0
        no path found (syntactic); a function handed on as a callback is not followed
    "#]],
    );
    let questions = [json!({"from": "start", "to": "nested"}), json!({"from": "start", "to": "decoy"})];
    check(
        DRIVERS,
        "call_paths",
        &questions,
        expect![[r#"
        Paths from start to nested: 1

        drivers.c:16  1.  nested  [indirect, through ops::open]
        Paths from start to decoy: 0
        no path found (syntactic); a function handed on as a callback is not followed
    "#]],
    );
}

#[test]
fn dependencies_come_with_their_chains() {
    let fixture = r#"
//- app/main.cc
#include <vector>
#include "../lib/list.h"
int main() { Node node; return size(node); }
//- app/win.cc
#ifdef _WIN32
#include "../lib/node.h"
#endif
//- lib/list.h
#include "node.h"
int size(Node node);
//- lib/node.h
#include "list.h"
struct Node {};
//- tree/node.h
struct Node {};
//- tree/tree.cc
#include "node.h"
"#;
    let questions = [
        json!({"path": "app/main.cc"}),
        json!({"path": "main.cc", "transitive": true, "format": "json"}),
        json!({"path": "lib/node.h", "direction": "used_by", "transitive": true}),
        json!({"path": "lib", "direction": "used_by", "groupBy": "folder"}),
        json!({"path": "tree/node.h"}),
        json!({}),
    ];
    check(
        fixture,
        "file_dependencies",
        &questions,
        expect![[r#"
            What app/main.cc uses directly: 1
            lib/list.h  app/main.cc:2 -> lib/list.h
            {"title":"What app/main.cc uses, directly or not","total":2,"truncated":false,"rows":[{"path":"lib/list.h","line":2,"chain":["app/main.cc","lib/list.h"],"chainLines":[2]},{"path":"lib/node.h","line":1,"chain":["app/main.cc","lib/list.h","lib/node.h"],"chainLines":[2,1]}]}
            What uses lib/node.h, directly or not: 3
            app/win.cc  [other platform]  app/win.cc:2 -> lib/node.h
            lib/list.h  lib/list.h:1 -> lib/node.h
            app/main.cc  app/main.cc:2 -> lib/list.h:1 -> lib/node.h
            What uses lib/ directly: 1
            app/  2 files  app/main.cc:2 -> lib/list.h
            What tree/node.h uses directly: 0
            none found among the files of the project
            Entry points, much used symbols and folders: 6
            app/main.cc:3  entry point  main
            lib/node.h:2  much used  Node  in 2 files
            lib/list.h:2  much used  size  in 1 file
            app/  2 files  uses lib
            lib/  2 files
            tree/  2 files
        "#]],
    );
}

#[test]
fn text_is_found_by_kind_and_from_a_printed_message() {
    let fixture = r#"
//- log.cc
// A table is opened once.
void open_table(int table) {
  printf("cannot open table #%06d in %s: %s\n", table, dir, why);
  printf("cannot close table #%d\n", table);
  printf("wrote %" PRIu64 " bytes to the "
         "journal (100%% of %-4s)", count, name);
  out << "skipped " << table << " blocks of padding";
  fail("bad record length", '"');  /* "table" */
}
"#;
    let messages = [
        "12:00:01 cannot open table #000012 in /tmp/db: No such file or directory",
        "wrote 4096 bytes to the journal (100% of log)",
        "table #7 in /tmp/db: denied",
        "to the journal",
        "skipped 3 blocks of padding",
        "Corruption: bad record length",
        "cannot open the window",
    ];
    let mut questions = messages.map(|text| json!({"text": text})).to_vec();
    questions.extend(["comments", "strings", "all"].map(|part| json!({"text": "table", "in": part})));
    check(
        fixture,
        "find_text",
        &questions,
        expect![[r#"
            Lines with "12:00:01 cannot open table #000012 in /tmp/db: No such file or directory": 1
            log.cc:3  format  open_table  printf("cannot open table #%06d in %s: %s\n", table, dir, why);
            Lines with "wrote 4096 bytes to the journal (100% of log)": 1
            log.cc:5  format  open_table  printf("wrote %" PRIu64 " bytes to the "
            Lines with "table #7 in /tmp/db: denied": 1
            log.cc:3  format  open_table  printf("cannot open table #%06d in %s: %s\n", table, dir, why);
            Lines with "to the journal": 1
            log.cc:5  string  open_table  printf("wrote %" PRIu64 " bytes to the "
            Lines with "skipped 3 blocks of padding": 1
            log.cc:7  format  open_table  out << "skipped " << table << " blocks of padding";
            Lines with "Corruption: bad record length": 1
            log.cc:8  format  open_table  fail("bad record length", '"');  /* "table" */
            Lines with "cannot open the window": 0
            not found in any text file; try a shorter part
            Comments with "table": 2
            log.cc:1  comment  (top level)  // A table is opened once.
            log.cc:8  comment  open_table  fail("bad record length", '"');  /* "table" */
            Strings with "table": 2
            log.cc:3  string  open_table  printf("cannot open table #%06d in %s: %s\n", table, dir, why);
            log.cc:4  string  open_table  printf("cannot close table #%d\n", table);
            Lines with "table": 6
            log.cc:1  comment  (top level)  // A table is opened once.
            log.cc:2  code  open_table  void open_table(int table) {
            log.cc:3  string  open_table  printf("cannot open table #%06d in %s: %s\n", table, dir, why);
            log.cc:4  string  open_table  printf("cannot close table #%d\n", table);
            log.cc:7  code  open_table  out << "skipped " << table << " blocks of padding";
            log.cc:8  comment  open_table  fail("bad record length", '"');  /* "table" */
        "#]],
    );
    assert_eq!(
        Sandbox::with(fixture).call_error("find_text", json!({"text": " "}))["code"],
        "invalid_argument"
    );
}
