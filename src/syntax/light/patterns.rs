//! Reads a query, in tree-sitter's notation: nodes, tokens, `(_)`, fields, `!field`, anchors, choices, `?`, captures,
//! `#eq?` and `#any-of?`.
//!
//! Tree-sitter's own engine takes up to a third of a second to compile one, and about as long as the parse to run it.

use std::iter::Peekable;

use tree_sitter::Language;

use super::marks::Capture;

#[derive(Default)]
pub struct Pattern {
    /// `None` for any named node, or for a choice.
    pub kind: Option<u16>,
    pub choices: Vec<Pattern>,
    /// 0 for any. A token's is not looked at.
    pub field: u16,
    pub absent_fields: Vec<u16>,
    pub children: Vec<Pattern>,
    pub captures: Vec<(&'static str, Capture)>,
    /// If there are any, its text is one of these.
    pub texts: Vec<&'static str>,
    pub is_optional: bool,
    /// No named node comes between it and what matched before it.
    pub is_next: bool,
    pub is_last: bool,
}

struct Parser<'g, I: Iterator> {
    grammar: &'g Language,
    tokens: Peekable<I>,
}

/// Panics on a query that is malformed, or that names what the grammar lacks.
pub fn parse(grammar: &Language, query: &'static str) -> Vec<Pattern> {
    let tokens = query.lines().filter(|line| !line.starts_with(';')).flat_map(tokens).peekable();
    let mut parser = Parser { grammar, tokens };
    std::iter::from_fn(|| parser.tokens.peek().is_some().then(|| parser.pattern())).collect()
}

fn tokens(mut line: &'static str) -> impl Iterator<Item = &'static str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let length = match line.chars().next()? {
            '"' => line[1..].find('"')? + 2,
            '(' if line.starts_with("(#") => line.find(' ')?,
            '(' | ')' | '[' | ']' | '.' | '?' => 1,
            _ => line.find([' ', '(', ')', '[', ']']).unwrap_or(line.len()),
        };
        let (token, rest) = line.split_at(length);
        line = rest;
        Some(token)
    })
}

impl<I: Iterator<Item = &'static str>> Parser<'_, I> {
    fn pattern(&mut self) -> Pattern {
        let field =
            self.tokens.next_if(|it| it.ends_with(':')).map_or(0, |it| self.field(it.trim_end_matches(':')));
        let mut pattern = match self.next() {
            "(" => self.node(),
            "[" => {
                let choices = std::iter::from_fn(|| (!self.takes("]")).then(|| self.pattern())).collect();
                Pattern { choices, ..Pattern::default() }
            }
            token => Pattern { kind: Some(self.kind(token.trim_matches('"'), false)), ..Pattern::default() },
        };
        (pattern.field, pattern.is_optional) = (field, self.takes("?"));
        while let Some(name) = self.tokens.next_if(|it| it.starts_with('@')) {
            pattern.captures.push((name, Capture::named(&name[1..])));
        }
        pattern
    }

    fn node(&mut self) -> Pattern {
        let kind = Some(self.next()).filter(|it| *it != "_").map(|it| self.kind(it, true));
        let (mut node, mut is_next) = (Pattern { kind, ..Pattern::default() }, false);
        while !self.takes(")") {
            if self.takes(".") {
                is_next = true;
            } else if let Some(field) = self.tokens.next_if(|it| it.starts_with('!')) {
                node.absent_fields.push(self.field(&field[1..]));
            } else if self.takes("(#eq?") || self.takes("(#any-of?") {
                let capture = self.next();
                let texts: Vec<_> = std::iter::from_fn(|| Some(self.next()).filter(|it| *it != ")"))
                    .map(|it| it.trim_matches('"'))
                    .collect();
                node.limit(capture, &texts);
            } else {
                node.children.push(Pattern { is_next: std::mem::take(&mut is_next), ..self.pattern() });
            }
        }
        node.children.last_mut().into_iter().for_each(|last| last.is_last = is_next);
        node
    }

    fn next(&mut self) -> &'static str {
        self.tokens.next().expect("a query closes its brackets")
    }

    fn takes(&mut self, token: &str) -> bool {
        self.tokens.next_if(|it| *it == token).is_some()
    }

    fn kind(&self, name: &str, is_named: bool) -> u16 {
        Some(self.grammar.id_for_node_kind(name, is_named))
            .filter(|&it| it != 0)
            .unwrap_or_else(|| panic!("no node is called {name}"))
    }

    fn field(&self, name: &str) -> u16 {
        self.grammar.field_id_for_name(name).unwrap_or_else(|| panic!("no field is called {name}")).get()
    }
}

impl Pattern {
    fn limit(&mut self, capture: &str, texts: &[&'static str]) {
        if self.captures.iter().any(|it| it.0 == capture) {
            self.texts = texts.to_vec();
        }
        self.children.iter_mut().chain(&mut self.choices).for_each(|it| it.limit(capture, texts));
    }
}
