//! Finds the comments and strings of a text by their delimiters alone, far faster than a parse would.

use std::borrow::Cow;
use std::ops::Range;

use super::conventions::Words;

/// How a language writes comments and strings.
pub struct Lexicon {
    pub keywords: Words,
    /// Whether indentation, and not braces, says where a block ends.
    pub indents_blocks: bool,
    /// What starts an attribute or a decorator.
    pub attribute_marks: &'static [&'static str],
    pub line_comment: &'static str,
    pub block_comments: BlockComments,
    /// Longest first.
    pub quotes: &'static [Quote],
    /// What may stand before a quote as part of the string, in lower case.
    pub prefixes: &'static [&'static str],
    /// Reads a token that breaks the rules above, given the word before it and the text from it on.
    pub special: fn(&str, &str) -> Option<Special>,
}

#[derive(PartialEq, Eq)]
pub enum BlockComments {
    None,
    Flat,
    Nested,
}

/// What opens and closes a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quote {
    Line(&'static str),
    /// It may span lines.
    Block(&'static str),
    /// A block that is a comment where it stands alone.
    Documenting(&'static str),
    /// A block with code in `${…}`.
    Template(&'static str),
}

impl Quote {
    pub fn mark(self) -> &'static str {
        let (Quote::Line(mark) | Quote::Block(mark) | Quote::Documenting(mark) | Quote::Template(mark)) =
            self;
        mark
    }
}

pub enum Special {
    /// Code of this many bytes, which may hold a quote.
    Code(usize),
    /// A comment of this many bytes.
    Comment(usize),
    /// A string with no escapes: the length of what opens it, and what closes it.
    Raw(usize, String),
    /// A string that ends at a quote which is not doubled: the length of what opens it.
    Doubling(usize),
}

/// A comment or a string.
#[derive(Clone, Debug)]
pub struct Passage {
    pub kind: PassageKind,
    pub whole: Range<usize>,
    /// Without the delimiters.
    pub content: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassageKind {
    Comment,
    String,
    /// A string that stands as a comment does.
    Docstring,
}

impl Lexicon {
    /// What most languages with braces have.
    pub const BRACED: Lexicon = Lexicon {
        keywords: Words::NONE,
        indents_blocks: false,
        attribute_marks: &[],
        line_comment: "//",
        block_comments: BlockComments::Flat,
        quotes: &[Quote::Line("\"")],
        prefixes: &[],
        special: |_, rest| character(rest),
    };
}

/// `'"'` or `'\''`. Any other apostrophe, in a number or a lifetime, opens nothing.
pub fn character(rest: &str) -> Option<Special> {
    let inside = rest.strip_prefix('\'')?;
    let escaped = inside.strip_prefix('\\').unwrap_or(inside);
    let after = escaped[escaped.chars().next()?.len_utf8()..].strip_prefix('\'')?;
    Some(Special::Code(rest.len() - after.len()))
}

/// In order, and never overlapping.
pub fn passages(lexicon: &Lexicon, text: &str) -> Vec<Passage> {
    let (mut passages, mut at) = (Vec::new(), 0);
    let comment_mark = lexicon.line_comment.as_bytes()[0];
    let may_open =
        |byte: u8| byte == comment_mark || matches!(byte, b'/' | b'#' | b'"' | b'\'' | b'`' | b'\\' | b'@');
    while let Some(start) =
        text.as_bytes().get(at..).and_then(|rest| rest.iter().position(|&it| may_open(it)))
    {
        let (before, rest) = text[at..].split_at(start);
        let word = &before[before.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len()..];
        let start = at + start;
        let passage = match (lexicon.special)(word, rest) {
            Some(Special::Code(length)) => {
                at = start + length;
                continue;
            }
            Some(Special::Comment(length)) => {
                let whole = start..start + length;
                Some(Passage { kind: PassageKind::Comment, content: whole.clone(), whole })
            }
            Some(Special::Raw(opening, closing)) => {
                let content = start + opening;
                let end = text[content..].find(&closing).map_or(text.len(), |end| content + end);
                let whole = start - word.len()..text.len().min(end + closing.len());
                Some(Passage { kind: PassageKind::String, whole, content: content..end })
            }
            Some(Special::Doubling(opening)) => {
                let mut end = start + opening;
                while let Some(quote) =
                    text[end..].find('"').map(|it| end + it).filter(|&it| text[it + 1..].starts_with('"'))
                {
                    end = quote + 2;
                }
                let end = text[end..].find('"').map_or(text.len(), |it| end + it);
                Some(Passage {
                    kind: PassageKind::String,
                    whole: start..text.len().min(end + 1),
                    content: start + opening..end,
                })
            }
            None => lexicon.comment(rest, start).or_else(|| lexicon.string(text, start, word)),
        };
        // Outside strings a backslash is in a regular expression, where it may escape a quote or a slash.
        let skipped = if rest.starts_with('\\') { 2 } else { 1 };
        at = passage.as_ref().map_or_else(|| text.ceil_char_boundary(start + skipped), |it| it.whole.end);
        passages.extend(passage);
    }
    passages
}

pub fn without_comments<'t>(lexicon: &Lexicon, text: &'t str) -> Cow<'t, str> {
    let mut code = Cow::Borrowed(text);
    for comment in passages(lexicon, text).into_iter().rev().filter(|it| it.kind == PassageKind::Comment) {
        code.to_mut().replace_range(comment.whole, "");
    }
    code
}

impl Lexicon {
    fn comment(&self, rest: &str, start: usize) -> Option<Passage> {
        let length = if rest.starts_with(self.line_comment) {
            rest.find('\n').unwrap_or(rest.len())
        } else if rest.starts_with("/*") && self.block_comments != BlockComments::None {
            self.block_length(rest.as_bytes())
        } else {
            return None;
        };
        let whole = start..start + length;
        Some(Passage { kind: PassageKind::Comment, content: whole.clone(), whole })
    }

    fn block_length(&self, comment: &[u8]) -> usize {
        let (mut depth, mut at) = (1, 2);
        while depth > 0 && at < comment.len() {
            (depth, at) = match &comment[at..] {
                [b'*', b'/', ..] => (depth - 1, at + 2),
                [b'/', b'*', ..] if self.block_comments == BlockComments::Nested => (depth + 1, at + 2),
                _ => (depth, at + 1),
            };
        }
        at
    }

    fn string(&self, text: &str, start: usize, word: &str) -> Option<Passage> {
        let sort = *self.quotes.iter().find(|quote| text[start..].starts_with(quote.mark()))?;
        let quote = sort.mark();
        let content = start + quote.len();
        let (length, is_closed) = string_length(&text.as_bytes()[content..], sort);
        let is_prefixed = self.prefixes.iter().any(|prefix| prefix.eq_ignore_ascii_case(word));
        let first = start - if is_prefixed { word.len() } else { 0 };
        let is_statement = matches!(sort, Quote::Documenting(_)) && stands_alone(&text[..first]);
        Some(Passage {
            kind: if is_statement { PassageKind::Docstring } else { PassageKind::String },
            whole: first..content + length + if is_closed { quote.len() } else { 0 },
            content: content..content + length,
        })
    }
}

/// The length of a string's content, and whether a quote ends it.
fn string_length(content: &[u8], quote: Quote) -> (usize, bool) {
    // What a template substitutes may hold braces and further templates.
    let (mut at, mut braces) = (0, 0usize);
    while at < content.len() {
        match &content[at..] {
            [b'\\', b'\r', b'\n', ..] => at += 2,
            [b'\\', _, ..] => at += 1,
            [b'$', b'{', ..] if matches!(quote, Quote::Template(_)) => (at, braces) = (at + 1, braces + 1),
            [b'{', ..] if braces > 0 => braces += 1,
            [b'}', ..] if braces > 0 => braces -= 1,
            [b'\n', ..] if matches!(quote, Quote::Line(_)) => break,
            rest if braces == 0 && rest.starts_with(quote.mark().as_bytes()) => return (at, true),
            _ => {}
        }
        at += 1;
    }
    (at, false)
}

/// Whether what comes next starts a line and continues no expression.
fn stands_alone(before: &str) -> bool {
    let code = before.trim_end();
    (code.is_empty() || before[code.len()..].contains('\n'))
        && !code.ends_with(['(', '[', ',', '=', '\\', '+'])
}
