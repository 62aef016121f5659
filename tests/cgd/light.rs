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
    let sandbox = check_uses(SAMPLES, expect![""]);
    let row = |it: &serde_json::Value| {
        format!("{} {} {}\n", it["path"], it["kind"], it["qualifiedName"]).replace('"', "")
    };
    expect![""].assert_eq(&sandbox.export("symbols").iter().map(row).join(""));
}

#[test]
fn no_text_breaks_a_reader() {
    let (sandbox, mut random) = (Sandbox::new(), Random::seeded());
    for (path, text) in crate::harness::split_fixture(SAMPLES) {
        let pieces = text.split_inclusive([' ', '(', '.', '\n']).chain(["é", "::", "\"", "\n"]).collect_vec();
        (0..20).for_each(|it| sandbox.write(&format!("{it}/{path}"), random.text(&pieces, 60)));
    }
    assert!(sandbox.export("references").iter().all(|it| it["class"] != "precise"));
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
    expect![""].assert_eq(&(answers + "\n" + &sandbox.stdout(&["check"])));
}
