//! `#if` and its kin. All arms are shown to the grammar wherever each is whole by itself.

use std::ops::Range;

use super::conventions::LEXICON;
use crate::facts::Name;
use crate::index::language::lexicon::passages;

/// Deeper arms have the condition of the one around them.
const MAX_DEPTH: usize = 16;
/// A longer test is not evaluated.
const MAX_TEST_BYTES: usize = 400;

/// A text with no directives.
#[derive(Default)]
pub struct Prepared {
    pub shown: Vec<u8>,
    /// As [`crate::syntax::walk::Walk::conditions`].
    pub conditions: Vec<(usize, Name)>,
    /// The arms that are not shown.
    pub left_out: Vec<Range<usize>>,
}

struct Arm {
    code: Range<usize>,
    test: String,
}

/// With `only_built`, each `#if` keeps only the arm of a build that defines no symbol.
pub fn prepare(text: &str, only_built: bool) -> Prepared {
    let mut prepared = Prepared { shown: text.as_bytes().to_vec(), ..Prepared::default() };
    if !memchr::memchr_iter(b'#', text.as_bytes())
        .any(|at| text[at + 1..].trim_start_matches(' ').starts_with("if"))
    {
        return prepared;
    }
    // The same text with no comments and no strings, in which a `#` at the start of a line is a directive.
    let mut code = text.as_bytes().to_vec();
    passages(&LEXICON, text).into_iter().for_each(|it| blank(&mut code[it.whole]));
    let (mut open, mut start) = (Vec::<(usize, Vec<Arm>)>::new(), 0);
    while start < code.len() {
        let end = memchr::memchr(b'\n', &code[start..]).map_or(code.len(), |at| start + at + 1);
        let line = std::mem::replace(&mut start, end)..end;
        let Some(directive) = code[line.clone()].trim_ascii().strip_prefix(b"#") else { continue };
        let directive = String::from_utf8_lossy(directive.trim_ascii()).into_owned();
        let (word, test) = directive
            .split_at(directive.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(directive.len()));
        blank(&mut code[line.clone()]);
        blank(&mut prepared.shown[line.clone()]);
        let arm = Arm { code: end..end, test: if word == "else" { "true" } else { test.trim() }.to_owned() };
        open.last_mut().and_then(|it| it.1.last_mut()).into_iter().for_each(|it| it.code.end = line.start);
        match (word, open.last_mut()) {
            ("if", _) => open.push((line.start, vec![arm])),
            ("elif" | "else", Some((_, arms))) => arms.push(arm),
            ("endif", _) => open
                .pop()
                .into_iter()
                .for_each(|(at, arms)| prepared.choose(&mut code, at, &arms, only_built)),
            _ => continue,
        }
        prepared.conditions.push((end, condition(&open)));
    }
    prepared
}

impl Prepared {
    /// Leaves out all arms but one, unless each is whole.
    fn choose(&mut self, code: &mut [u8], start: usize, arms: &[Arm], only_built: bool) {
        let ends_item = |code: &[u8]| code.trim_ascii_end().last().is_none_or(|it| b";{}],:".contains(it));
        let is_whole = |arm: &Arm| {
            let code = &code[arm.code.clone()];
            let count = |marks: &[u8]| code.iter().filter(|it| marks.contains(it)).count();
            ends_item(code) && count(b"{(") == count(b"})") && !code.trim_ascii_start().starts_with(b"{")
        };
        if !only_built && (arms.len() == 1 || ends_item(&code[..start]) && arms.iter().all(is_whole)) {
            return;
        }
        let built = arms.iter().position(|it| holds(&it.test, &|_| false)).or((!only_built).then_some(0));
        for (_, arm) in arms.iter().enumerate().filter(|it| Some(it.0) != built) {
            self.left_out
                .extend(code[arm.code.clone()].contains(&b'(').then(|| arm.code.start..arm.code.end - 1));
            blank(&mut code[arm.code.clone()]);
            blank(&mut self.shown[arm.code.clone()]);
        }
    }
}

fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
}

fn condition(open: &[(usize, Vec<Arm>)]) -> Name {
    let of_group = |(_, arms): &(usize, Vec<Arm>)| {
        let near = arms.iter().rev().take(MAX_DEPTH).enumerate().rev().filter(|it| it.1.test != "true");
        near.map(|(back, arm)| format!("{}{}", if back == 0 { '+' } else { '-' }, arm.test))
            .collect::<Vec<_>>()
    };
    Name::new(&open.iter().take(MAX_DEPTH).flat_map(of_group).collect::<Vec<_>>().join("\n"))
}

/// Whether a build has what stands under `condition`, if it defines only the symbols that `around` asks for.
pub fn is_built(condition: &str, around: &str) -> bool {
    let is_asked = |symbol: &str| {
        around.lines().any(|line| match line.split_at(1) {
            ("+", test) => test.split("&&").any(|it| it.trim() == symbol),
            (_, test) => test.split("||").any(|it| it.trim().strip_prefix('!') == Some(symbol)),
        })
    };
    condition.lines().all(|line| {
        around.lines().any(|it| it == line) || holds(&line[1..], &is_asked) == line.starts_with('+')
    })
}

fn holds(test: &str, is_defined: &dyn Fn(&str) -> bool) -> bool {
    let test = test.trim();
    if test.len() > MAX_TEST_BYTES {
        return false;
    }
    let split = |operator: &str| {
        let is_outermost =
            |&(at, _): &(usize, &str)| test[..at].matches('(').count() == test[..at].matches(')').count();
        let at = test.match_indices(operator).find(is_outermost)?.0;
        Some([&test[..at], &test[at + operator.len()..]].map(|it| holds(it, is_defined)))
    };
    (split("||").map(|[one, other]| one || other))
        .or_else(|| split("&&").map(|[one, other]| one && other))
        .or_else(|| split("==").map(|[one, other]| one == other))
        .or_else(|| split("!=").map(|[one, other]| one != other))
        .or_else(|| Some(!holds(test.strip_prefix('!')?, is_defined)))
        .or_else(|| Some(holds(test.strip_prefix('(')?.strip_suffix(')')?, is_defined)))
        .unwrap_or_else(|| test == "true" || is_defined(test))
}
