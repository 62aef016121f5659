//! How many tokens a fragment such as `$value:expr` takes. What may follow each sort shows where it ends.

use crate::lang::rust::tokens::{Sort, Token};

/// The words that may stand beside another in an expression or a type.
const JOINING: [&str; 19] = [
    "as", "async", "const", "dyn", "else", "extern", "fn", "for", "if", "impl", "in", "let", "loop", "match",
    "move", "mut", "return", "unsafe", "while",
];

/// Some whole tokens and groups of a text.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
}

impl<'a> Input<'a> {
    /// A group is spelled by its opening bracket. Empty past the end.
    pub fn spelling(self, index: usize) -> &'a str {
        let spell = |it: &Token| {
            if it.sort == Sort::Group {
                &self.text[it.range.start..=it.range.start]
            } else {
                &self.text[it.range.clone()]
            }
        };
        self.tokens.get(index).map_or("", spell)
    }

    pub fn after(self, count: usize) -> Input<'a> {
        Input { tokens: self.tokens.get(count..).unwrap_or_default(), ..self }
    }

    fn sort(self, index: usize) -> Option<Sort> {
        self.tokens.get(index).map(|token| token.sort)
    }

    fn is_arrow(self, index: usize) -> bool {
        (self.spelling(index), self.spelling(index + 1)) == ("=", ">")
    }

    fn before(self, index: usize) -> &'a str {
        index.checked_sub(1).map_or("", |before| self.spelling(before))
    }

    /// Whether a word at an index cannot go on what stands before it.
    fn starts_anew(self, index: usize) -> bool {
        let joins = JOINING.contains(&self.spelling(index))
            || JOINING.contains(&self.before(index))
            || self.before(index).starts_with('\'');
        let follows_operand = index > 0 && matches!(self.sort(index - 1), Some(Sort::Word | Sort::Literal));
        self.sort(index) == Some(Sort::Word) && follows_operand && !joins
    }

    /// `None` if the input does not start with a fragment of this sort.
    pub fn length_of(self, sort: &str) -> Option<usize> {
        let (first, count) = (self.spelling(0), self.tokens.len());
        let length = match sort {
            "vis" => return Some(if first == "pub" { 1 + usize::from(self.spelling(1) == "(") } else { 0 }),
            "tt" => count.min(1),
            "ident" => usize::from(self.sort(0) == Some(Sort::Word) && first != "_"),
            "lifetime" => usize::from(first.starts_with('\'')),
            "block" => usize::from(first == "{"),
            "literal" => self.literal(),
            "ty" | "path" => self.ty(sort == "path"),
            "item" => self.item(),
            "pat" | "pat_param" => {
                let ends = |at| {
                    matches!(self.spelling(at), "," | "if" | "in")
                        || self.spelling(at) == "=" && self.before(at) != "."
                        || sort != "pat" && self.spelling(at) == "|"
                };
                (0..count).find(|&at| ends(at)).unwrap_or(count)
            }
            _ => self.expression(),
        };
        (length > 0).then_some(length)
    }

    fn literal(self) -> usize {
        let start = usize::from(matches!(self.spelling(0), "-" | "b" | "c"));
        let has_fraction = self.spelling(start + 1) == "." && self.sort(start + 2) == Some(Sort::Literal);
        match self.sort(start) {
            Some(Sort::Literal) => start + if has_fraction { 3 } else { 1 },
            _ => usize::from(matches!(self.spelling(0), "true" | "false")),
        }
    }

    fn ty(self, is_path: bool) -> usize {
        let mut depth = 0_usize;
        for at in 0..self.tokens.len() {
            let is_over = match self.spelling(at) {
                "<" => {
                    depth += 1;
                    false
                }
                ">" if self.before(at) == "-" => false,
                ">" if depth > 0 => {
                    depth -= 1;
                    false
                }
                _ if depth > 0 => false,
                ":" => self.before(at) != ":" && self.spelling(at + 1) != ":",
                "(" => is_path,
                "[" => at > 0 && self.sort(at - 1) == Some(Sort::Word) && !JOINING.contains(&self.before(at)),
                "," | ";" | "=" | "|" | "{" | ">" | "@" | "#" | "." | "as" | "where" => true,
                word => {
                    self.starts_anew(at) || self.sort(at) == Some(Sort::Literal) && !word.starts_with('\'')
                }
            };
            if is_over {
                return at;
            }
        }
        self.tokens.len()
    }

    fn item(self) -> usize {
        let mut has_value = false;
        let ends = |&at: &usize| {
            has_value |= matches!(self.spelling(at), "use" | "static" | "type")
                || self.spelling(at) == "const" && self.spelling(at + 2) == ":";
            has_value &= self.spelling(at) != "fn";
            self.spelling(at) == ";" || self.spelling(at) == "{" && !has_value
        };
        (0..self.tokens.len()).find(ends).map_or(0, |last| last + 1)
    }

    fn expression(self) -> usize {
        let (mut angles, mut in_parameters) = (0_usize, false);
        for at in 0..self.tokens.len() {
            match self.spelling(at) {
                "<" if angles > 0 || matches!(self.before(at), ":" | "") => angles += 1,
                ">" if angles > 0 => angles -= 1,
                "|" if in_parameters || matches!(self.before(at), "" | "move") => {
                    in_parameters = !in_parameters
                }
                _ if angles > 0 || in_parameters => {}
                "," | ";" | "@" | "$" if self.spelling(at + 1) != "crate" || self.spelling(at) != "$" => {
                    return at;
                }
                ":" if self.before(at) != ":" && self.spelling(at + 1) != ":" => return at,
                _ if self.is_arrow(at) || self.starts_anew(at) => return at,
                _ => {}
            }
        }
        self.tokens.len()
    }
}
