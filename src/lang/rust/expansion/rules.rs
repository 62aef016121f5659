//! Applies a `macro_rules!`: finds the first rule that takes the input, and writes out its right side.

use std::ops::Range;

use itertools::Itertools;

use super::fragments::Input;
use crate::lang::rust::tokens::{Sort, Token, Tokens};

/// How many brackets deep a rule is read.
const MAX_NESTING: usize = 32;

#[derive(Default)]
pub struct Expanded {
    pub text: String,
    /// The parts of the text that are copied from the input, each with where it starts there.
    pub copies: Vec<(Range<usize>, usize)>,
}

/// What a parameter took, in the round of each repetition around it.
struct Taken<'r> {
    name: &'r str,
    sort: &'r str,
    rounds: Vec<usize>,
    range: Range<usize>,
}

struct Application<'a> {
    rules: &'a str,
    input: &'a str,
    taken: Vec<Taken<'a>>,
    /// The round of each repetition that is open.
    rounds: Vec<usize>,
    output: Expanded,
    /// Counts tokens that are tried, and bytes that are written.
    budget: &'a mut usize,
}

/// `input` is one group. Whole items of it are left out, since they are read where they stand.
pub fn expand(rules: &str, input: &str, budget: &mut usize) -> Option<Expanded> {
    let mut application = Application {
        rules,
        input,
        taken: Vec::new(),
        rounds: Vec::new(),
        output: Expanded::default(),
        budget,
    };
    let groups = Tokens::inside(rules, &(0..rules.len())).trees().filter(|token| token.sort == Sort::Group);
    let (_, written) = groups.tuples().find(|(pattern, _)| {
        application.taken.clear();
        application.takes_group(&pattern.range, &(0..input.len()), 0).is_some()
    })?;
    application.write_inside(&written.range, 0)?;
    Some(application.output)
}

fn inside(text: &str, group: &Range<usize>) -> Vec<Token> {
    Tokens::inside(text, group).trees().collect()
}

/// For what follows a `$(…)`: how many tokens part two rounds, and the mark of how many there may be.
fn repetition(rest: Input<'_>) -> Option<(usize, &str)> {
    let is_mark = |at: usize| matches!(rest.spelling(at), "*" | "+" | "?");
    let separator = (0..3).find(|&at| {
        is_mark(at)
            && !(at == 0
                && matches!(rest.spelling(1), "*" | "+")
                && rest.tokens[0].range.end == rest.tokens[1].range.start)
    })?;
    Some((separator, rest.spelling(separator)))
}

impl<'a> Application<'a> {
    fn spend(&mut self, amount: usize) -> Option<()> {
        let left = self.budget.checked_sub(amount);
        *self.budget = left.unwrap_or(0);
        left.map(drop)
    }

    fn takes_group(&mut self, pattern: &Range<usize>, group: &Range<usize>, depth: usize) -> Option<()> {
        let (pattern, tokens) = (inside(self.rules, pattern), inside(self.input, group));
        self.spend(tokens.len() + pattern.len())?;
        (self.takes(&pattern, &tokens, depth)? == tokens.len()).then_some(())
    }

    /// How many of the tokens a pattern takes.
    fn takes(&mut self, pattern: &[Token], tokens: &[Token], depth: usize) -> Option<usize> {
        let (mut wanted, mut given) =
            (Input { text: self.rules, tokens: pattern }, Input { text: self.input, tokens });
        while let Some(first) = wanted.tokens.first() {
            self.spend(if depth > MAX_NESTING { usize::MAX } else { 1 })?;
            let (read, taken) = match (wanted.spelling(0), wanted.spelling(1)) {
                ("$", "(") => {
                    let (separator, mark) = repetition(wanted.after(2))?;
                    let inner = inside(self.rules, &wanted.tokens[1].range);
                    let separator_tokens = &wanted.tokens[2..2 + separator];
                    (
                        3 + separator,
                        self.takes_rounds(&inner, separator_tokens, mark, given.tokens, depth + 1)?,
                    )
                }
                ("$", _) if wanted.spelling(2) == ":" => {
                    let [name, sort] =
                        [1, 3].map(|at| wanted.tokens.get(at).map_or("", |it| &self.rules[it.range.clone()]));
                    let length = given.length_of(sort)?;
                    let range = given.tokens[..length]
                        .last()
                        .map_or(0..0, |last| given.tokens[0].range.start..last.range.end);
                    self.taken.push(Taken { name, sort, rounds: self.rounds.clone(), range });
                    (4, length)
                }
                (spelling, _) if spelling != given.spelling(0) => return None,
                _ if first.sort == Sort::Group => {
                    (1, self.takes_group(&first.range, &given.tokens[0].range, depth + 1).map(|()| 1)?)
                }
                _ => (1, 1),
            };
            (wanted, given) = (wanted.after(read), given.after(taken));
        }
        Some(tokens.len() - given.tokens.len())
    }

    fn takes_rounds(
        &mut self,
        pattern: &[Token],
        separator: &[Token],
        mark: &str,
        tokens: &[Token],
        depth: usize,
    ) -> Option<usize> {
        let (mut taken, mut round) = (0, 0);
        while taken < tokens.len() && (round == 0 || mark != "?") {
            let Some(start) = self.takes(if round == 0 { &[] } else { separator }, &tokens[taken..], depth)
            else {
                break;
            };
            let known = self.taken.len();
            self.rounds.push(round);
            let length = self.takes(pattern, &tokens[taken + start..], depth);
            self.rounds.pop();
            let Some(length @ 1..) = length else {
                self.taken.truncate(known);
                break;
            };
            (taken, round) = (taken + start + length, round + 1);
        }
        (round > 0 || mark != "+").then_some(taken)
    }

    fn write_inside(&mut self, group: &Range<usize>, depth: usize) -> Option<()> {
        let tokens = inside(self.rules, group);
        let (mut rest, mut end) = (Input { text: self.rules, tokens: &tokens }, 0);
        while let Some(first) = rest.tokens.first() {
            self.spend(if depth > MAX_NESTING { usize::MAX } else { 1 })?;
            if first.range.start != end {
                self.output.text.push(' ');
            }
            let read = match (rest.spelling(0), rest.spelling(1)) {
                ("$", "(") => {
                    let (separator, _) = repetition(rest.after(2))?;
                    let between =
                        rest.tokens[2..2 + separator].iter().map(|it| &self.rules[it.range.clone()]).join("");
                    self.write_rounds(&rest.tokens[1].range, &between, depth + 1)?;
                    3 + separator
                }
                ("$", name) if let Some(place) = self.value_of(name) => self.copy(place).map(|()| 2)?,
                (open, _) if first.sort == Sort::Group => {
                    self.output.text.push_str(open);
                    self.write_inside(&first.range, depth + 1)?;
                    self.output.text.push_str(&self.rules[first.range.end - 1..first.range.end]);
                    1
                }
                (spelling, _) => {
                    self.output.text.push_str(spelling);
                    self.spend(spelling.len()).map(|()| 1)?
                }
            };
            end = rest.tokens[read - 1].range.end;
            rest = rest.after(read);
        }
        Some(())
    }

    fn write_rounds(&mut self, group: &Range<usize>, separator: &str, depth: usize) -> Option<()> {
        let words = Tokens::inside(self.rules, group)
            .tuple_windows()
            .filter(|(mark, _)| mark.sort == Sort::Mark(b'$'));
        let names = words.map(|(_, name)| &self.rules[name.range]).collect_vec();
        self.spend(self.taken.len() / 8)?;
        let own =
            self.taken.iter().filter(|it| it.rounds.starts_with(&self.rounds) && names.contains(&it.name));
        let count = own.filter_map(|it| it.rounds.get(self.rounds.len())).max().map_or(0, |last| last + 1);
        for round in 0..count {
            self.output.text.push_str(if round > 0 { separator } else { "" });
            self.rounds.push(round);
            self.write_inside(group, depth)?;
            self.rounds.pop();
        }
        Some(())
    }

    fn value_of(&self, name: &str) -> Option<usize> {
        self.taken.iter().position(|it| it.name == name && self.rounds.starts_with(&it.rounds))
    }

    fn copy(&mut self, place: usize) -> Option<()> {
        let (sort, range) = (self.taken[place].sort, self.taken[place].range.clone());
        self.spend(range.len() + place / 8)?;
        let Expanded { text, copies } = &mut self.output;
        // The marks of `::` are taken one by one, and must touch again.
        if let Some((last, _)) = copies
            .last()
            .filter(|(last, from)| from + last.len() == range.start && text[last.end..].trim().is_empty())
        {
            text.truncate(last.end);
        }
        let is_operand =
            sort.starts_with("expr") && Tokens::new(&self.input[range.clone()]).trees().nth(1).is_some();
        text.push_str(if is_operand { "(" } else { "" });
        if sort != "item" {
            copies.push((text.len()..text.len() + range.len(), range.start));
            text.push_str(&self.input[range]);
        }
        text.push_str(if is_operand { ")" } else { "" });
        Some(())
    }
}
