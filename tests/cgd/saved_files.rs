//! In every language, a file as people have it gives the symbols and lines of a clean one.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::Sandbox;

pub struct Sample {
    pub extension: &'static str,
    /// A function can be put in place of `TOP`, and a method in place of `MEMBER`.
    template: &'static str,
    function: &'static str,
}

const METHOD: &str = "int half(int a, Pen b) {\n  if (a > 1) {\n    one(a);\n  }\n  return b.ink;\n}";
const C_FUNCTION: &str = "int half(int a, int b) {\n  if (a) {\n    one(b[a], 2);\n  }\n  return b;\n}";

pub const SAMPLES: [Sample; 9] = [
    Sample {
        extension: "c",
        template: "// NOTE\n#define TWICE(x) \\\n  one(x) + one(x)\nint one(int x) { return x; }\nTOP\n\
            struct Pen {\n  int ink;\n};\n\nint last(void) {\n  return one(1); // NOTE\n}\n",
        function: C_FUNCTION,
    },
    Sample {
        extension: "cc",
        template: "// NOTE\nnamespace art {\nint one(int x) { return x; }\nTOP\nclass Pen {\n public:\nMEMBER\n  \
            int draw() {\n    return one(1); // NOTE\n  }\n};\n\nint last(Pen pen) { return pen.draw(); }\n}\n",
        function: C_FUNCTION,
    },
    Sample {
        extension: "py",
        template: "# NOTE\ndef one(x):\n  return x\nTOP\nclass Pen:\n  ink = 1\nMEMBER\n  def draw(self):\n    \
            return 1 + \\\n      one(1)  # NOTE\n\ndef last(pen: Pen):\n  return pen.draw()\n",
        function: "def half(a,\n         b):\n  if a:\n    one([a], {a: 2})\n  return b.c",
    },
    Sample {
        extension: "ts",
        template: "// NOTE\nfunction one(x: number) { return x }\nTOP\nexport class Pen {\nMEMBER\n  draw() {\n    \
            return one(1) // NOTE\n  }\n}\n\nexport function last(pen: Pen) {\n  return pen.draw()\n}\n",
        function: "function half(a: number, b: Pen): Pen {\n  if (a) {\n    one([a], 2);\n  }\n  return b.c;\n}",
    },
    Sample {
        extension: "js",
        template: "// NOTE\nfunction one(x) { return x; }\nTOP\nclass Pen {\nMEMBER\n  draw() {\n    \
            return one(1); // NOTE\n  }\n}\n\nfunction last() {\n  return new Pen().draw();\n}\n",
        function: "function half(a, b) {\n  b.map((c) => {\n    one([a], 2);\n  });\n}",
    },
    Sample {
        extension: "go",
        template: "// NOTE\npackage art\nfunc one(x int) int { return x }\nTOP\ntype Pen struct {\n  ink int\n}\n\n\
            func last() int {\n  return one(1) // NOTE\n}\n",
        function: "func half(a int, b Pen) int {\n  if a > 1 {\n    one(a)\n  }\n  return b.ink\n}",
    },
    Sample {
        extension: "java",
        template: "// NOTE\npackage art;\nclass Pen {\n  int one(int x) { return x; }\nMEMBER\n  int draw() {\n    \
            return one(1); // NOTE\n  }\n}\n\nclass Desk {\n  int last(Pen pen) { return pen.draw(); }\n}\n",
        function: METHOD,
    },
    Sample {
        extension: "cs",
        template: "// NOTE\nnamespace Art;\nclass Pen {\n#if WIDE\n  int one(int x) { return x; }\n#endif\nMEMBER\n  \
            int draw() {\n    return one(1); // NOTE\n  }\n}\n\nclass Desk {\n  int last(Pen pen) { return pen.draw(); }\n}\n",
        function: METHOD,
    },
    Sample {
        extension: "rs",
        template: "// NOTE\nfn one(x: u8) -> u8 { x }\nTOP\nstruct Pen;\nimpl Pen {\nMEMBER\n  fn draw(&self) {\n    \
            println!(\"{}\", one(1)); // NOTE\n  }\n}\n\nfn last(pen: Pen) {\n  pen.draw()\n}\n",
        function: "fn half(a: u8, b: Vec<u8>) -> u8 {\n  if a > 1 {\n    dbg!(one(a), 2);\n  }\n  b.len()\n}",
    },
];

impl Sample {
    fn filled(&self, slot: &str, code: &str) -> String {
        self.template.replace(slot, code).replace("TOP", "").replace("MEMBER", "")
    }

    pub fn whole(&self) -> String {
        self.filled("TOP", self.function)
    }

    /// Each slot that the sample has, with a function that fits it.
    fn functions(&self) -> impl Iterator<Item = (&str, String)> {
        let method =
            self.function.replace("function ", "").lines().map(|line| format!("  {line}")).join("\n");
        let slots = [("TOP", self.function.to_owned()), ("MEMBER", method)];
        slots.into_iter().filter(|(slot, _)| self.template.contains(slot))
    }
}

/// The symbols and the calls of each text, without what depends on a path.
fn read(files: &[(String, Vec<u8>)]) -> Vec<BTreeSet<String>> {
    let tree = Sandbox::new();
    let paths = files.iter().enumerate().map(|(number, (name, _))| format!("{number}/{name}")).collect_vec();
    for (path, (_, content)) in paths.iter().zip(files) {
        tree.write(path, content);
    }
    let rows = tree.export("symbols").into_iter().chain(tree.export("calls"));
    let by_path = rows.into_group_map_by(|row| row["path"].as_str().unwrap().to_owned());
    let describe = |row: &Value| {
        json!(
            ["qualifiedName", "name", "kind", "line", "startLine", "endLine", "caller"]
                .map(|field| &row[field])
        )
    };
    let rows_of =
        |path| by_path.get(path).into_iter().flatten().map(|row| describe(row).to_string()).collect();
    paths.iter().map(rows_of).collect()
}

#[test]
fn encodings_line_endings_and_names_make_no_difference() {
    for sample in &SAMPLES {
        let (clean, name) = (sample.whole(), format!("pen.{}", sample.extension));
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        let commented = |comment: &[u8]| clean.split("NOTE").map(str::as_bytes).collect_vec().join(comment);
        let contents: [Vec<u8>; 11] = [
            clean.clone().into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            format!("{}\n", clean.trim_end().replace('\n', "\r")).into(),
            format!("\u{feff}{clean}").into(),
            clean.trim_end().into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
            commented(b"caf\xe9"),
            commented(b"\x93\xfa\x96\x7b\x8c\xea"),
            // In Shift-JIS the second byte of this character is that of a backslash.
            commented(b"\x89\xc2\x94\x5c"),
        ];
        let names = [format!("pen.{}", sample.extension.to_uppercase()), format!("a папка 文/build/{name}")];
        let renamed = names.map(|name| (name, clean.clone().into()));
        let files = contents.map(|content| (name.clone(), content)).into_iter().chain(renamed).collect_vec();
        let answers = read(&files);
        assert!(answers[0].len() >= 6, "{name}: {:?}", answers[0]);
        for (answer, (name, content)) in answers.iter().zip(&files) {
            assert_eq!(*answer, answers[0], "{name}: {}", content.escape_ascii());
        }
    }
}

/// Whatever `damage` makes of a function, the rest of its file reads as if blank lines stood there.
fn check_neighbours(damage: fn(&str) -> Vec<String>) {
    let mut files = Vec::new();
    for sample in &SAMPLES {
        for (slot, function) in sample.functions() {
            for code in damage(&function) {
                let blank = "\n".repeat(code.matches('\n').count());
                let file =
                    |code| (format!("pen.{}", sample.extension), sample.filled(slot, code).into_bytes());
                files.extend([file(&code), file(&blank)]);
            }
        }
    }
    let answers = read(&files);
    let losses = answers.chunks(2).zip(files.iter().step_by(2)).filter_map(|(pair, (name, text))| {
        assert!(pair[1].len() >= 5);
        let lost = pair[1].difference(&pair[0]).join("\n");
        (!lost.is_empty()).then(|| format!("{name}:\n{}lost:\n{lost}", String::from_utf8_lossy(text)))
    });
    let losses = losses.collect_vec();
    assert!(losses.is_empty(), "{} files, such as:\n{}", losses.len(), losses.iter().take(8).join("\n\n"));
}

#[test]
fn a_half_typed_function_costs_no_other() {
    check_neighbours(|function| {
        let name_end = function.find("half").unwrap() + "half".len();
        let is_word = |at: usize| function[at..].starts_with(char::is_alphanumeric);
        let ends_token =
            |&end: &usize| !(is_word(end - 1) && is_word(end) || function[..end].ends_with([' ', '\n']));
        (name_end..=function.len()).filter(ends_token).map(|end| function[..end].to_owned()).collect()
    });
}

#[test]
fn conflict_markers_cost_no_symbol() {
    check_neighbours(|function| {
        let conflict = |ours: &str, ancestor: &str, theirs: &str| {
            format!("<<<<<<< HEAD\n{ours}\n{ancestor}=======\n{theirs}\n>>>>>>> 1a2b3c4 (Don't draw twice)")
        };
        let lines = function.lines().collect_vec();
        let in_line = |number: usize| {
            let line = lines[number];
            let both = conflict(line, &format!("||||||| base\n{line}\n"), &line.replace('2', "3"));
            [&lines[..number], &[&both], &lines[number + 1..]].concat().join("\n")
        };
        (0..lines.len())
            .map(in_line)
            .chain([conflict(function, "", &function.replace("half", "other"))])
            .collect()
    });
}

#[test]
fn both_sides_of_a_conflict_are_read() {
    let conflicted = |sample: &Sample| {
        let (ours, theirs) = (sample.function, sample.function.replace("half", "other"));
        let code = format!("<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> topic");
        let place = if sample.template.contains("TOP") { "TOP" } else { "MEMBER" };
        (format!("pen.{}", sample.extension), sample.filled(place, &code).into_bytes())
    };
    for rows in read(&SAMPLES.each_ref().map(conflicted)) {
        let declares = |name, kind| rows.iter().any(|row| row.contains(&format!(r#""{name}","{kind}""#)));
        let has = |name| declares(name, "function") || declares(name, "method");
        assert!(has("half") && has("other"), "{rows:?}");
    }
}

#[test]
fn a_half_typed_function_keeps_its_calls_and_its_last_line_is_reported() {
    let tree = Sandbox::with("//- a.rs\nfn half() {\n  one();\n  let x = [\n\nfn one() {}\n");
    assert_eq!(tree.symbols(), ["a.rs:half", "a.rs:one"]);
    let call = &tree.export("calls")[0];
    assert_eq!((&call["caller"], &call["class"]), (&json!("half"), &json!("precise")));
    let outline: Value = serde_json::from_str(&tree.stdout(&["symbols", "a.rs", "--json"])).unwrap();
    assert_eq!(outline["unreadLines"], json!([[3, 3]]));
}
