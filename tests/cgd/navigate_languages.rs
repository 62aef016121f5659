//! Each `navigate` tool on each language with modules. Every fixture has namesakes as decoys.

use expect_test::{Expect, expect};
use serde_json::json;

use crate::harness::Sandbox;

/// Asks the same of each fixture. `files` are those of the trait or interface, and of `run`.
#[track_caller]
fn check(fixture: &str, [sink, main]: [&str; 2], expected: Expect) {
    let sandbox = Sandbox::with(fixture);
    let questions = [
        ("find_references", json!({"symbol": "Disk.size"})),
        ("find_references", json!({"symbol": "LIMIT"})),
        ("find_implementations", json!({"symbol": "Sink"})),
        ("find_implementations", json!({"symbol": "Sink.put"})),
        ("find_implementations", json!({"symbol": "Disk", "direction": "up"})),
        ("file_dependencies", json!({"path": sink, "direction": "used_by", "transitive": true})),
        ("file_dependencies", json!({"path": main})),
        ("file_dependencies", json!({})),
        ("call_paths", json!({"from": "run", "to": "raw"})),
        ("find_text", json!({"text": "disk 7 is full after 512 bytes"})),
        ("find_text", json!({"text": "full", "in": "comments"})),
    ];
    expected.assert_eq(&questions.map(|(tool, arguments)| sandbox.call(tool, arguments)).concat());
}

#[test]
fn typescript() {
    let fixture = r#"
//- io/sink.ts
export interface Sink { put(byte: number): void; flush(): void; close?(): void; name?: string; }
export const LIMIT = 512;
export function send(sink: Sink) { sink.put(1); }
//- io/disk.ts
import { Sink, LIMIT } from "./sink";
function raw(byte: number) {}
export class Disk implements Sink {
  size = 0;
  put(byte: number) {
    this.size += 1; // Never "full" before this.
    if (this.size > LIMIT) throw new Error(`disk ${byte} is full after ${LIMIT} bytes`);
    raw(byte);
  }
  flush() {}
}
export class Cache extends Disk { put(byte: number) {} }
export class Pipe { put(byte: number) {} flush() {} }
export class Shelf { size = 0; put(byte: number) { this.size = 1; raw(byte); } }
//- io/index.ts
export * from "./disk";
export { send } from "./sink";
//- main.ts
import { Disk, send } from "./io";
function run(disk: Disk, LIMIT: number) { send(disk); return disk.size + LIMIT; }
run(new Disk(), 1);
"#;
    check(
        fixture,
        ["io/sink.ts", "main.ts"],
        expect![[r#"
        References to Disk.size (field, io/disk.ts:4): 3
        io/disk.ts:6  write  Disk.put  this.size += 1; // Never "full" before this.
        io/disk.ts:7  read  Disk.put  if (this.size > LIMIT) throw new Error(`disk ${byte} is full after ${LIMIT} bytes`);
        main.ts:2  read  run  function run(disk: Disk, LIMIT: number) { send(disk); return disk.size + LIMIT; }
        References to LIMIT (variable, io/sink.ts:2): 3
        io/disk.ts:1  import  (top level)  import { Sink, LIMIT } from "./sink";
        io/disk.ts:7  read  Disk.put  if (this.size > LIMIT) throw new Error(`disk ${byte} is full after ${LIMIT} bytes`);
        io/disk.ts:7  read  Disk.put  if (this.size > LIMIT) throw new Error(`disk ${byte} is full after ${LIMIT} bytes`);
        Implementations of Sink (interface, io/sink.ts:1): 3
        io/disk.ts:3  class  Disk
        io/disk.ts:12  class  Cache  through Disk
        io/disk.ts:13  class  Pipe  [syntactic]  fits by the names of its members
        Implementations of Sink.put (method, io/sink.ts:1): 3
        io/disk.ts:5  method  Disk.put
        io/disk.ts:12  method  Cache.put
        io/disk.ts:13  method  Pipe.put  [syntactic]  fits by the names of its members
        Bases of Disk (class, io/disk.ts:3): 1
        io/sink.ts:1  interface  Sink
        What uses io/sink.ts, directly or not: 3
        io/disk.ts  io/disk.ts:1 -> io/sink.ts
        io/index.ts  io/index.ts:2 -> io/sink.ts
        main.ts  main.ts:1 -> io/index.ts:2 -> io/sink.ts
        What main.ts uses directly: 1
        io/index.ts  main.ts:1 -> io/index.ts
        Entry points, much used symbols and folders: 6
        main.ts:3  entry point
        io/sink.ts:3  much used  send  in 2 files
        io/disk.ts:3  much used  Disk  in 1 file
        io/sink.ts:1  much used  Sink  in 1 file
        ./  1 file  uses io
        io/  3 files
        Paths from run to raw: 1

        main.ts:2  1.  send
        io/sink.ts:3  2.  Disk.put  [indirect, through Sink.put]
        io/disk.ts:8  3.  raw
        Lines with "disk 7 is full after 512 bytes": 1
        io/disk.ts:7  format  Disk.put  if (this.size > LIMIT) throw new Error(`disk ${byte} is full after ${LIMIT} bytes`);
        Comments with "full": 1
        io/disk.ts:6  comment  Disk.put  this.size += 1; // Never "full" before this.
    "#]],
    );
}

#[test]
fn python() {
    let fixture = r#"
//- store/__init__.py
//- store/sink.py
from typing import Protocol
LIMIT = 512
class Sink(Protocol):
    def put(self, byte): ...
    def flush(self): ...
def send(sink: Sink):
    sink.put(1)
//- store/disk.py
from .sink import LIMIT, Sink
def raw(byte): ...
class Disk(Sink):
    def __init__(self):
        self.size = 0
    def put(self, byte):
        """Fails when full."""
        self.size += 1  # Never "full" before this.
        if self.size > LIMIT:
            raise OSError(f"disk {byte} is full " f"after {LIMIT} bytes")
        raw(byte)
class Cache(Disk):
    def put(self, byte): ...
class Pipe:
    def put(self, byte): ...
    def flush(self): ...
class Shelf:
    def put(self, byte):
        self.size = 1
        raw(byte)
//- main.py
from store.disk import Disk
from store import sink
def run(disk: Disk, LIMIT):
    sink.send(disk)
    return disk.size + LIMIT
if __name__ == "__main__":
    run(Disk(), 1)
"#;
    check(
        fixture,
        ["store/sink.py", "main.py"],
        expect![[r#"
            References to Disk.size (field, store/disk.py:5): 4
            main.py:5  read  run  return disk.size + LIMIT
            store/disk.py:5  write  Disk.__init__  self.size = 0
            store/disk.py:8  write  Disk.put  self.size += 1  # Never "full" before this.
            store/disk.py:9  read  Disk.put  if self.size > LIMIT:
            References to LIMIT (variable, store/sink.py:2): 3
            store/disk.py:1  import  (top level)  from .sink import LIMIT, Sink
            store/disk.py:9  read  Disk.put  if self.size > LIMIT:
            store/disk.py:10  read  Disk.put  raise OSError(f"disk {byte} is full " f"after {LIMIT} bytes")
            Implementations of Sink (class, store/sink.py:3): 3
            store/disk.py:3  class  Disk
            store/disk.py:12  class  Cache  through Disk
            store/disk.py:14  class  Pipe  [syntactic]  fits by the names of its members
            Implementations of Sink.put (method, store/sink.py:4): 3
            store/disk.py:6  method  Disk.put
            store/disk.py:13  method  Cache.put
            store/disk.py:15  method  Pipe.put  [syntactic]  fits by the names of its members
            Bases of Disk (class, store/disk.py:3): 1
            store/sink.py:3  class  Sink
            What uses store/sink.py, directly or not: 2
            main.py  main.py:2 -> store/sink.py
            store/disk.py  store/disk.py:1 -> store/sink.py
            What main.py uses directly: 2
            store/disk.py  main.py:1 -> store/disk.py
            store/sink.py  main.py:2 -> store/sink.py
            Entry points, much used symbols and folders: 6
            main.py:7  entry point
            store/disk.py:3  much used  Disk  in 1 file
            store/sink.py:3  much used  Sink  in 1 file
            store/sink.py:6  much used  send  in 1 file
            ./  1 file  uses store
            store/  3 files
            Paths from run to raw: 1

            main.py:4  1.  send
            store/sink.py:7  2.  Disk.put  [indirect, through Sink.put]
            store/disk.py:11  3.  raw
            Lines with "disk 7 is full after 512 bytes": 1
            store/disk.py:10  format  Disk.put  raise OSError(f"disk {byte} is full " f"after {LIMIT} bytes")
            Comments with "full": 2
            store/disk.py:7  comment  Disk.put  """Fails when full."""
            store/disk.py:8  comment  Disk.put  self.size += 1  # Never "full" before this.
        "#]],
    );
}

#[test]
fn rust() {
    let fixture = r#"
//- Cargo.toml
[package]
name = "store"
//- src/sink.rs
pub const LIMIT: usize = 512;
pub trait Sink { fn put(&mut self, byte: u8); }
pub fn send(sink: &mut dyn Sink) { sink.put(1); }
//- src/disk.rs
use crate::sink::{LIMIT, Sink};
fn raw(byte: u8) {}
pub struct Disk { pub size: usize }
impl Sink for Disk {
    fn put(&mut self, byte: u8) {
        self.size += 1; // Never "full" before this.
        assert!(self.size <= LIMIT, "disk {byte} is full after {:>3} bytes", self.size);
        std::mem::take(&mut self.size);
        raw(byte);
    }
}
pub struct Shelf { size: usize }
impl Shelf { fn put(&mut self, byte: u8) { self.size = 1; raw(byte); } }
//- src/main.rs
mod disk;
mod sink;
use disk::Disk;
fn run(mut disk: Disk) -> usize { sink::send(&mut disk); disk.size }
fn main() { run(Disk { size: 0 }); }
"#;
    check(
        fixture,
        ["src/sink.rs", "src/main.rs"],
        expect![[r#"
        References to Disk::size (field, src/disk.rs:3): 6
        src/disk.rs:6  write  Disk::put  self.size += 1; // Never "full" before this.
        src/disk.rs:7  read  Disk::put  assert!(self.size <= LIMIT, "disk {byte} is full after {:>3} bytes", self.size);
        src/disk.rs:7  read  Disk::put  assert!(self.size <= LIMIT, "disk {byte} is full after {:>3} bytes", self.size);
        src/disk.rs:8  address  Disk::put  std::mem::take(&mut self.size);
        src/main.rs:4  read  run  fn run(mut disk: Disk) -> usize { sink::send(&mut disk); disk.size }
        src/main.rs:5  init  main  fn main() { run(Disk { size: 0 }); }
        References to LIMIT (variable, src/sink.rs:1): 2
        src/disk.rs:1  import  (top level)  use crate::sink::{LIMIT, Sink};
        src/disk.rs:7  read  Disk::put  assert!(self.size <= LIMIT, "disk {byte} is full after {:>3} bytes", self.size);
        Implementations of Sink (trait, src/sink.rs:2): 1
        src/disk.rs:3  struct  Disk
        Implementations of Sink::put (method, src/sink.rs:2): 1
        src/disk.rs:5  method  Disk::put
        Bases of Disk (struct, src/disk.rs:3): 1
        src/sink.rs:2  trait  Sink
        What uses src/sink.rs, directly or not: 2
        src/disk.rs  src/disk.rs:1 -> src/sink.rs
        src/main.rs  src/main.rs:2 -> src/sink.rs
        What src/main.rs uses directly: 2
        src/disk.rs  src/main.rs:1 -> src/disk.rs
        src/sink.rs  src/main.rs:2 -> src/sink.rs
        Entry points, much used symbols and folders: 5
        src/main.rs:5  entry point  main
        src/disk.rs:3  much used  Disk  in 1 file
        src/sink.rs:2  much used  Sink  in 1 file
        src/sink.rs:3  much used  send  in 1 file
        src/  3 files
        Paths from run to raw: 1

        src/main.rs:4  1.  send
        src/sink.rs:3  2.  Disk::put  [indirect, through Sink::put]
        src/disk.rs:9  3.  raw
        Lines with "disk 7 is full after 512 bytes": 1
        src/disk.rs:7  format  Disk::put  assert!(self.size <= LIMIT, "disk {byte} is full after {:>3} bytes", self.size);
        Comments with "full": 1
        src/disk.rs:6  comment  Disk::put  self.size += 1; // Never "full" before this.
    "#]],
    );
}

#[test]
fn go() {
    let sandbox = Sandbox::with(
        "
//- go.mod
module art
//- sink/sink.go
package sink
import \"io\"
type Sink interface { Put(one byte) *Receipt; io.Closer }
type Receipt struct{}
func Send(to Sink) { to.Put(1) }
//- main.go
package main
import \"art/sink\"
type Disk struct{ size int }
func (d *Disk) Put(one byte) *sink.Receipt { d.size++; return nil }
func (*Disk) Close() error { return nil }
type Part struct{}
func (Part) Put(uint8) *sink.Receipt { return nil }
type Whole struct{ Part; *Lid }
type Lid struct{}
func (Lid) Close() error { return nil }
type ByValue struct{ Lid }
func (ByValue) Put(one byte) sink.Receipt
type Wider struct{ Lid }
func (Wider) Put(one int) *sink.Receipt
func run() int { disk := Disk{size: 0}; grow(&disk.size); return disk.size }
",
    );
    let questions = [
        ("find_references", json!({"symbol": "Disk.size"})),
        ("find_references", json!({"symbol": "Part.Put"})),
        ("find_references", json!({"symbol": "Wider.Put"})),
        ("find_implementations", json!({"symbol": "Sink"})),
        ("find_implementations", json!({"symbol": "sink.Sink.Put"})),
        ("find_implementations", json!({"symbol": "Disk", "direction": "up"})),
        ("file_dependencies", json!({"path": "main.go"})),
    ];
    expect![[r#"
        References to main.Disk.size (field, main.go:3): 4
        main.go:4  write  main.Disk.Put  func (d *Disk) Put(one byte) *sink.Receipt { d.size++; return nil }
        main.go:15  init  main.run  func run() int { disk := Disk{size: 0}; grow(&disk.size); return disk.size }
        main.go:15  address  main.run  func run() int { disk := Disk{size: 0}; grow(&disk.size); return disk.size }
        main.go:15  read  main.run  func run() int { disk := Disk{size: 0}; grow(&disk.size); return disk.size }
        References to main.Part.Put (method, main.go:7): 1
        sink/sink.go:5  call  sink.Send  [through sink.Sink.Put]  func Send(to Sink) { to.Put(1) }
        References to main.Wider.Put (method, main.go:14): 0
        no references found (syntactic)
        Implementations of sink.Sink (interface, sink/sink.go:3): 2
        main.go:3  struct  main.Disk  fits by its methods
        main.go:8  struct  main.Whole  fits by its methods
        Implementations of sink.Sink.Put (method, sink/sink.go:3): 2
        main.go:4  method  main.Disk.Put  fits by its methods
        main.go:7  method  main.Part.Put  fits by its methods
        Bases of main.Disk (struct, main.go:3): 1
        sink/sink.go:3  interface  sink.Sink  fits by its methods
        What main.go uses directly: 1
        sink/sink.go  main.go:2 -> sink/sink.go
    "#]].assert_eq(&questions.map(|(tool, arguments)| sandbox.call(tool, arguments)).concat());
}

#[test]
fn java() {
    let sandbox = Sandbox::with(
        "
//- sink/Sink.java
package sink;
public interface Sink<T> { void put(T one); void put(T one, int times); }
//- Disk.java
import sink.Sink;
@lombok.Getter class Disk implements Sink<String> {
    int size;
    public void put(String one) { size++; }
    public void put(String one, int times) {}
    int send(Sink<String> to) { to.put(null); to.put(null, 2); java.util.List.of(\"\").forEach(this::put); return getSize(); }
    Sink<Disk> other = new Sink<>() { public void put(Disk one) {} public void put(Disk one, int times) {} };
}
",
    );
    let questions = [
        ("find_references", json!({"symbol": "Disk.size"})),
        ("find_references", json!({"symbol": "Disk.java:4"})),
        ("find_implementations", json!({"symbol": "Sink"})),
        ("find_implementations", json!({"symbol": "Disk.java:5", "direction": "up"})),
        ("file_dependencies", json!({"path": "Disk.java"})),
    ];
    expect![[r#"
        References to Disk.size (field, Disk.java:3): 2
        Disk.java:4  write  Disk.put  public void put(String one) { size++; }
        Disk.java:6  call  Disk.send  int send(Sink<String> to) { to.put(null); to.put(null, 2); java.util.List.of("").forEach(this::put); return getSize(); }
        References to Disk.put (method, Disk.java:4): 2
        Disk.java:6  call  Disk.send  [through sink.Sink.put]  int send(Sink<String> to) { to.put(null); to.put(null, 2); java.util.List.of("").forEach(this::put); return getSize(); }
        Disk.java:6  read  Disk.send  int send(Sink<String> to) { to.put(null); to.put(null, 2); java.util.List.of("").forEach(this::put); return getSize(); }
        Implementations of sink.Sink (interface, sink/Sink.java:2): 2
        Disk.java:2  class  Disk
        Disk.java:7  class  Disk.other.{new Sink}
        Bases of Disk.put (method, Disk.java:5): 1
        sink/Sink.java:2  method  sink.Sink.put
        What Disk.java uses directly: 1
        sink/Sink.java  Disk.java:1 -> sink/Sink.java
    "#]].assert_eq(&questions.map(|(tool, arguments)| sandbox.call(tool, arguments)).concat());
}

#[test]
fn csharp() {
    let sandbox = Sandbox::with(
        "
//- Sink.cs
namespace Sinks;
public interface ISink { int Size { get; set; } event System.Action Full; void Put(int one); }
public class MarkAttribute : System.Attribute {}
//- Disk.cs
using Sinks;
[Mark] partial class Disk : ISink {
    public int Size { get; set; }
    public event System.Action Full;
    public int this[int at] { get => Size; set { Size += value; Full?.Invoke(); } }
    void ISink.Put(int one) { this[0] = one; }
}
//- Disk.Use.cs
partial class Disk {
    static int Use(Sinks.ISink to) { to.Put(1); var disk = new Disk { Size = 1 }; disk.Full += null; return disk[1]; }
}
",
    );
    let questions = [
        ("find_references", json!({"symbol": "Disk.Size"})),
        ("find_references", json!({"symbol": "Disk.Full"})),
        ("find_references", json!({"symbol": "Disk.cs:5"})),
        ("find_references", json!({"symbol": "Disk.Put"})),
        ("find_references", json!({"symbol": "MarkAttribute"})),
        ("find_implementations", json!({"symbol": "ISink"})),
        ("find_implementations", json!({"symbol": "ISink.Size"})),
        ("file_dependencies", json!({"path": "Disk.cs"})),
    ];
    expect![[r#"
        References to Disk.Size (field, Disk.cs:3): 3
        Disk.Use.cs:2  init  Disk.Use  static int Use(Sinks.ISink to) { to.Put(1); var disk = new Disk { Size = 1 }; disk.Full += null; return disk[1]; }
        Disk.cs:5  read  Disk.this[]  public int this[int at] { get => Size; set { Size += value; Full?.Invoke(); } }
        Disk.cs:5  write  Disk.this[]  public int this[int at] { get => Size; set { Size += value; Full?.Invoke(); } }
        References to Disk.Full (field, Disk.cs:4): 2
        Disk.Use.cs:2  write  Disk.Use  static int Use(Sinks.ISink to) { to.Put(1); var disk = new Disk { Size = 1 }; disk.Full += null; return disk[1]; }
        Disk.cs:5  read  Disk.this[]  public int this[int at] { get => Size; set { Size += value; Full?.Invoke(); } }
        References to Disk.this[] (field, Disk.cs:5): 2
        Disk.Use.cs:2  read  Disk.Use  static int Use(Sinks.ISink to) { to.Put(1); var disk = new Disk { Size = 1 }; disk.Full += null; return disk[1]; }
        Disk.cs:6  write  Disk.Put  void ISink.Put(int one) { this[0] = one; }
        References to Disk.Put (method, Disk.cs:6): 1
        Disk.Use.cs:2  call  Disk.Use  [through Sinks.ISink.Put]  static int Use(Sinks.ISink to) { to.Put(1); var disk = new Disk { Size = 1 }; disk.Full += null; return disk[1]; }
        References to Sinks.MarkAttribute (class, Sink.cs:3): 1
        Disk.cs:2  type  Disk  [Mark] partial class Disk : ISink {
        Implementations of Sinks.ISink (interface, Sink.cs:2): 1
        Disk.cs:2  class  Disk
        Implementations of Sinks.ISink.Size (field, Sink.cs:2): 1
        Disk.cs:3  field  Disk.Size
        What Disk.cs uses directly: 1
        Sink.cs  Disk.cs:1 -> Sink.cs
    "#]].assert_eq(&questions.map(|(tool, arguments)| sandbox.call(tool, arguments)).concat());
}
