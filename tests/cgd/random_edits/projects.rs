//! A small project in each language, all of one shape.
//!
//! The header declares `Pen` and `Brush`, and chooses between them three times: for a macro or else an
//! alias, for a base and for a result. The main file is never edited, and uses each choice.

pub struct Project {
    /// Also the folder that holds the project.
    pub extension: &'static str,
    pub header_name: &'static str,
    pub header: &'static str,
    pub main: &'static str,
    /// A function `$NAME`, which calls `$OTHER` and what the header declares.
    pub unit: &'static str,
}

pub const CHOICES: [&str; 3] = ["$MACRO", "$BASE", "$RESULT"];

pub const MANIFESTS: &str = r#"
//- rs/Cargo.toml
[package]
name = "art"
//- cs/Art.csproj
<Project />
//- go/go.mod
module art
//- ts/tsconfig.json
{"compilerOptions": {"baseUrl": "src"}}
//- js/jsconfig.json
{"compilerOptions": {"baseUrl": "src"}}
"#;

pub const PROJECTS: [Project; 9] = [
    Project {
        extension: "c",
        header_name: "tools.h",
        header: "
struct PenInk { int level; };
struct BrushInk { int level; };
#define DECLARE(name) struct $MACROInk name;
struct Child { struct $BASEInk base; };
struct $RESULTInk *make_ink(void);
",
        main: "#include \"tools.h\"
DECLARE(ink)
int run(struct Child child) {
  return ink.level
    + child.base.level
    + make_ink()->level;
}
",
        unit: "#include \"tools.h\"\nint $NAME(void) { return $OTHER() + make_ink()->level; }\n",
    },
    Project {
        extension: "cc",
        header_name: "tools.hh",
        header: "
struct Pen { void draw(); };
struct Brush { void draw(); };
#define DECLARE(name) $MACRO name;
struct Child : $BASE {};
$RESULT make();
",
        main: "#include \"tools.hh\"
DECLARE(tool)
void run(Child child) {
  tool.draw();
  child.draw();
  make().draw();
}
",
        unit: "#include \"tools.hh\"\nvoid $NAME() { $OTHER(); make().draw(); }\n",
    },
    Project {
        extension: "ts",
        header_name: "tools.ts",
        header: "
export class Pen { draw() {} }
export class Brush { draw() {} }
export type Tool = $MACRO;
export class Child extends $BASE {}
export declare function make(): $RESULT;
",
        main: "import { Child, Tool, make } from './tools';
export function run(tool: Tool, child: Child) {
  tool.draw();
  child.draw();
  make().draw();
}
",
        unit: "import { make } from 'tools';\nexport function $NAME() { $OTHER(); make().draw(); }\n",
    },
    Project {
        extension: "js",
        header_name: "tools.js",
        header: "
export class Pen { draw() {} }
export class Brush { draw() {} }
export { $MACRO as Tool };
export class Child extends $BASE {}
export function make() { return new $RESULT(); }
",
        main: "import { Child, Tool, make } from './tools.js';
export function run() {
  new Tool().draw();
  new Child().draw();
  make().draw();
}
",
        unit: "import { make } from 'tools';\nexport function $NAME() { $OTHER(); make().draw(); }\n",
    },
    Project {
        extension: "go",
        header_name: "tools.go",
        header: "package art
type Pen struct{}
type Brush struct{}
func (Pen) Draw() {}
func (Brush) Draw() {}
type Tool = $MACRO
type Child struct{ $BASE }
func Make() $RESULT
",
        main: "package art
func run(tool Tool, child Child) {
    tool.Draw()
    child.Draw()
    Make().Draw()
}
",
        unit: "package unit\nimport \"art/src\"\nfunc $NAME() { $OTHER(); art.Make().Draw() }\n",
    },
    Project {
        extension: "java",
        header_name: "Tools.java",
        header: "package art;
class Pen { void draw() {} }
class Brush { void draw() {} }
class Tool extends $MACRO {}
class Child extends $BASE {}
class Tools { static $RESULT make() { return null; } }
",
        main: "package art;
class Main { void run(Tool tool, Child child) {
    tool.draw();
    child.draw();
    Tools.make().draw();
} }
",
        unit: "package art;\nimport static art.Of$OTHER.*;\nclass Of$NAME { static void $NAME() { $OTHER(); Tools.make().draw(); } }\n",
    },
    Project {
        extension: "cs",
        header_name: "Tools.cs",
        header: "global using Tool = Art.$MACRO;
namespace Art;
class Pen { public void Draw() {} }
class Brush { public void Draw() {} }
class Child : $BASE {}
partial class Tools { static $RESULT Make() => null; }
",
        main: "namespace Art;
partial class Tools { void run(Tool tool, Child child) {
    tool.Draw();
    child.Draw();
    Make().Draw();
} }
",
        unit: "namespace Art;\npartial class Tools { static void $NAME() { $OTHER(); Make().Draw(); } }\n",
    },
    Project {
        extension: "py",
        header_name: "tools.py",
        header: "
class Pen:
    def draw(self): pass
class Brush:
    def draw(self): pass
Tool = $MACRO
class Child($BASE): pass
def make() -> $RESULT: pass
",
        main: "from tools import Child, Tool, make
def run(tool: Tool, child: Child):
    tool.draw()
    child.draw()
    make().draw()
",
        unit: "from tools import make\ndef $NAME():\n    $OTHER()\n    make().draw()\n",
    },
    Project {
        extension: "rs",
        header_name: "lib.rs",
        header: "
mod a { mod x; mod y; mod b { mod x; } }
pub struct Pen;
pub struct Brush;
impl Pen { pub fn draw(&self) {} }
impl Brush { pub fn draw(&self) {} }
pub type Tool = $MACRO;
pub struct Child;
impl std::ops::Deref for Child { type Target = $BASE; }
pub fn make() -> $RESULT { todo!() }
",
        main: "use art::{Child, Tool, make};
fn run(tool: Tool, child: Child) {
    tool.draw();
    child.draw();
    make().draw();
}
",
        unit: "use crate::make;\npub fn $NAME() { $OTHER(); make().draw(); }\n",
    },
];

impl Project {
    pub fn path(&self, name: &str) -> String {
        format!("{}/src/{name}", self.extension)
    }

    pub fn source_path(&self, stem: &str) -> String {
        self.path(&format!("{stem}.{}", self.extension))
    }

    pub fn header_text(&self, flipped: [bool; 3]) -> String {
        let choose =
            |text: String, (slot, flipped)| text.replace(slot, if flipped { "Brush" } else { "Pen" });
        CHOICES.into_iter().zip(flipped).fold(self.header.to_owned(), choose)
    }

    /// All have the same length.
    pub fn unit_text(&self, serial: usize) -> String {
        let name = |serial: usize| format!("unit{serial:06}");
        self.unit.replace("$NAME", &name(serial)).replace("$OTHER", &name(serial - 1))
    }
}
