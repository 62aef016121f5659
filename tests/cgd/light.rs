//! The light languages: an outline, calls bound by name and scope, and findings that never block.

use expect_test::expect;
use itertools::Itertools;
use serde_json::json;

use crate::components::check_uses;
use crate::harness::Sandbox;
use crate::harness::random::Random;

const SAMPLES: &str = r#"
//- a.dart
class Pen extends Tool {
  Pen(int ink);
  void draw() { wipe(); }
}
class Tool { void wipe() {} void draw() {} }
void use(Pen pen) { pen.draw(); Pen(1); }
//- a.ex
defmodule Art.Pen do
  @spec draw(integer) :: integer
  def draw(0), do: 0
  def draw(ink) when ink > 0, do: ink |> wipe
  defp wipe(ink), do: Art.Pen.draw(ink) + Enum.draw(ink)
end
//- a.h
#import <Foundation/Foundation.h>
@interface Pen : NSObject
- (void)draw:(int)ink wide:(int)wide;
@end
//- a.kt
package art
open class Tool {
    fun wipe() {}
}
class Pen(val tip: Tool) : Tool() {
    fun draw(wipe: () -> Unit) {
        tip.wipe()
        wipe()
    }
}
//- a.lua
local Pen = {}
local function wipe() end
function Pen:draw() wipe(); self:lift() end
Pen.lift = function() end
//- a.m
@implementation Pen
- (void)draw:(int)ink wide:(int)wide { [self draw:1 wide:2]; }
@end
//- a.php
<?php
namespace Art;
class Pen { function __construct(private Ink $ink) {} function draw(Pen $other) { $this->draw(new Pen()); } }
//- a.proto
package art;
message Pen { Ink ink = 1; }
enum Ink { BLUE = 0; }
//- a.rb
module Art
  class Pen
    attr_reader :ink
    def initialize(wipe) = wipe + ink
    def wipe = Pen.new(1)
  end
end
//- a.scala
package art
trait Tool { def wipe(): Unit }
class Pen extends Tool { def draw(other: Tool) = other.wipe() }
//- a.sh
wipe() { echo "$#"; }
draw() { wipe; }
//- a.swift
struct Pen {
  func draw() { wipe() }
}
extension Pen {
  func wipe() { self.draw() }
}
//- a.zig
const Pen = struct {
    fn draw(self: Pen) void { self.draw(); }
};
test "draws well" { Pen.draw(undefined); }
"#;

#[test]
fn each_language_has_an_outline_and_guessed_calls() {
    let sandbox = check_uses(
        SAMPLES,
        expect![[r#"
        a.dart:1 type Tool -> a.dart:5 syntactic
        a.dart:3 call wipe -> a.dart:5 syntactic
        a.dart:6 type Pen -> a.dart:1 syntactic
        a.dart:6 call draw -> a.dart:3 syntactic
        a.dart:6 call Pen -> a.dart:2 syntactic
        a.ex:4 call wipe -> a.ex:5 syntactic
        a.ex:5 type Pen -> a.ex:1 syntactic
        a.ex:5 call draw -> a.ex:3 syntactic
        a.kt:5 type Tool -> a.kt:2 syntactic
        a.kt:5 type Tool -> a.kt:2 syntactic
        a.kt:7 read tip -> a.kt:5 syntactic
        a.kt:7 call wipe -> a.kt:3 syntactic
        a.lua:3 call wipe -> a.lua:2 syntactic
        a.lua:3 call lift -> a.lua:4 syntactic
        a.m:2 call draw -> a.m:2 syntactic
        a.php:3 type Pen -> a.php:3 syntactic
        a.php:3 call draw -> a.php:3 syntactic
        a.php:3 call Pen -> a.php:3 syntactic
        a.proto:2 type Ink -> a.proto:3 syntactic
        a.rb:4 call ink -> a.rb:3 syntactic
        a.rb:5 call Pen -> a.rb:4 syntactic
        a.scala:3 type Tool -> a.scala:2 syntactic
        a.scala:3 type Tool -> a.scala:2 syntactic
        a.scala:3 call wipe -> a.scala:2 syntactic
        a.sh:2 call wipe -> a.sh:1 syntactic
        a.swift:2 call wipe -> a.swift:5 syntactic
        a.swift:5 call draw -> a.swift:2 syntactic
        a.zig:2 type Pen -> a.zig:1 syntactic
        a.zig:2 call draw -> a.zig:2 syntactic
        a.zig:4 type Pen -> a.zig:1 syntactic
        a.zig:4 call draw -> a.zig:2 syntactic
    "#]],
    );
    let row = |it: &serde_json::Value| {
        format!("{} {} {}\n", it["path"], it["kind"], it["qualifiedName"]).replace('"', "")
    };
    expect![[r#"
        a.dart class Pen
        a.dart method Pen.Pen
        a.dart method Pen.draw
        a.dart class Tool
        a.dart method Tool.wipe
        a.dart method Tool.draw
        a.dart function use
        a.ex module Art.Pen
        a.ex function Art.Pen.draw
        a.ex function Art.Pen.draw
        a.ex function Art.Pen.wipe
        a.h class Pen
        a.h method Pen.draw
        a.kt namespace art
        a.kt class art.Tool
        a.kt method art.Tool.wipe
        a.kt class art.Pen
        a.kt field art.Pen.tip
        a.kt method art.Pen.draw
        a.lua function wipe
        a.lua method Pen.draw
        a.lua function Pen.lift
        a.m class Pen
        a.m method Pen.draw
        a.php namespace Art
        a.php class Art::Pen
        a.php method Art::Pen::__construct
        a.php method Art::Pen::draw
        a.proto namespace art
        a.proto struct art.Pen
        a.proto field art.Pen.ink
        a.proto enum art.Ink
        a.proto enum_member art.Ink.BLUE
        a.rb module Art
        a.rb class Art::Pen
        a.rb method Art::Pen::ink
        a.rb method Art::Pen::initialize
        a.rb method Art::Pen::wipe
        a.scala namespace art
        a.scala trait art.Tool
        a.scala method art.Tool.wipe
        a.scala class art.Pen
        a.scala method art.Pen.draw
        a.sh function wipe
        a.sh function draw
        a.swift struct Pen
        a.swift method Pen.draw
        a.swift method Pen.wipe
        a.zig struct Pen
        a.zig method Pen.draw
        a.zig function draws well
    "#]]
    .assert_eq(&sandbox.export("symbols").iter().map(row).join(""));
}

#[test]
fn no_text_breaks_a_reader() {
    let (sandbox, mut random) = (Sandbox::new(), Random::seeded());
    for (path, text) in crate::harness::split_fixture(SAMPLES) {
        let pieces = text.split_inclusive([' ', '(', '.', '\n']).chain(["é", "::", "\"", "\n"]).collect_vec();
        (0..20).for_each(|it| sandbox.write(&format!("{it}/{path}"), random.text(&pieces, 60)));
    }
    assert!(
        sandbox
            .export("references")
            .iter()
            .all(|it| it["class"] != "precise" || it["path"].as_str().unwrap().ends_with(".h"))
    );
    assert_eq!(sandbox.skipped(), [""; 0]);
}

#[test]
fn kotlin_and_scala_call_java_and_a_break_only_warns() {
    let sandbox = Sandbox::with(
        "
//- Pen.java
public class Pen { public void draw(int ink) {} public void draw() {} int use() { return new Desk().tidy(); } }
//- Desk.kt
class Desk {
    fun tidy(pen: Pen) = pen.draw()
}
//- Shelf.scala
object Shelf { def fill(pen: Pen) = pen.draw(1) }
",
    );
    sandbox.commit();
    let id =
        sandbox.export("symbols").into_iter().find(|it| it["name"] == "draw").unwrap()["symbolId"].take();
    let mut answers =
        sandbox.stdout(&["callers", id.as_str().unwrap()]) + &sandbox.stdout(&["callers", "tidy"]);
    answers += &sandbox.stdout(&["deps", "Desk.kt"]);
    answers += sandbox.call_error("graph_slice", json!({"at": "tidy"}))["message"].as_str().unwrap();
    sandbox.write("Pen.java", "public class Pen {}");
    expect![[r#"
        Callers of Pen.draw (Pen.java:1): 2 sites
          Desk.kt:2      Desk.tidy   [ambiguous: receiver_type virtual_call name_and_scope]
          Shelf.scala:1  Shelf.fill  [ambiguous: receiver_type virtual_call name_and_scope]
        Callers of Desk.tidy (Desk.kt:2)
          no callers found (syntactic)
        Not ruled out: 1
          Pen.java:1  unbound  public class Pen { public void draw(int ink) {} public void draw() {} int use() { return new Desk().tidy(); } }
        What Desk.kt uses directly: 0
          none found among the files of the project
          imports are not read in kotlin; ask for a symbol's references
        graph_unsupported: `Desk.tidy` (Desk.kt:2): cgd has no flow graphs for kotlin; read its source instead
        Symbols edited since HEAD: 3
          Pen.java:1  removed  Pen.draw
          Pen.java:1  removed  Pen.draw
          Pen.java:1  removed  Pen.use
        Findings: 2, of which 0 blocking
          Desk.kt:2      warning  deleted-dependency  `Pen.draw` is removed or renamed, but `Desk.tidy` calls it
          Shelf.scala:1  warning  deleted-dependency  `Pen.draw` is removed or renamed, but `Shelf.fill` calls it
    "#]].assert_eq(&(answers + "\n" + &sandbox.stdout(&["check"])));
}
