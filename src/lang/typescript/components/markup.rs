//! Goes through the markup once, and copies the code in it to the same lines of a new text.

use super::JSX_MARK;

/// A closing tag is sought among this many open ones.
const MAX_UNCLOSED: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Vue,
    Svelte,
    Astro,
}

pub struct Mapper<'t> {
    pub flavour: Flavour,
    text: &'t str,
    /// What is still to be read.
    rest: &'t str,
    code: String,
    /// The offset up to which the code has all the line ends.
    copied: usize,
    /// The open tags and blocks, each with the code that closes its scopes.
    open: Vec<(&'t str, String)>,
    has_jsx: bool,
    has_default_export: bool,
}

impl<'t> Mapper<'t> {
    pub fn new(flavour: Flavour, text: &'t str) -> Mapper<'t> {
        let (code, open) = Default::default();
        Mapper { flavour, text, rest: text, code, copied: 0, open, has_jsx: false, has_default_export: false }
    }

    pub fn code(mut self) -> String {
        if let Some(rest) =
            self.rest.trim_start().strip_prefix("---").filter(|_| self.flavour == Flavour::Astro)
        {
            self.rest = rest;
            let script = self.take_until("\n---");
            self.put("", script, "");
        }
        while let Some(start) = self.rest.find(['<', '{']) {
            self.rest = &self.rest[start..];
            match self.rest.as_bytes() {
                [b'<', b'!', b'-', b'-', ..] => _ = self.take_until("-->"),
                [b'<', b'/', ..] => {
                    let name = self.take_until(">")[2..].trim();
                    self.close(name);
                }
                [b'<', first, ..] if first.is_ascii_alphabetic() => self.tag(),
                [b'{', b'{', ..] if self.flavour == Flavour::Vue => {
                    let inside = &self.take_until("}}")[2..];
                    self.expression(inside);
                }
                [b'{', ..] if self.flavour != Flavour::Vue => self.braces(),
                _ => self.rest = &self.rest[1..],
            }
        }
        let closers: String = self.open.drain(..).rev().map(|it| it.1).collect();
        self.code += &closers;
        self.put("", &self.text[self.text.len()..], "");
        let mark = if self.has_jsx { JSX_MARK } else { "" };
        let component = if self.has_default_export { "" } else { "export default function(){}" };
        format!("{mark}{component}{}", self.code)
    }

    /// Copies a part of the text, which must come after all that was copied, between two pieces of code.
    pub fn put(&mut self, before: &str, part: &'t str, after: &str) {
        let start = (part.as_ptr().addr() - self.text.as_ptr().addr()).max(self.copied);
        self.code.extend(self.text[self.copied..start].matches('\n'));
        self.code.extend([&before.replace('\n', " "), part, &after.replace('\n', " ")]);
        self.copied = start + part.len();
    }

    pub fn expression(&mut self, inside: &'t str) {
        let code = inside.trim().trim_start_matches("...");
        if !(code.is_empty() || code.starts_with("/*") && code.ends_with("*/") || code.starts_with("//")) {
            self.put(";(", code, ");");
        }
    }

    /// A call with any arguments, on the line of `at`.
    pub fn call(&mut self, name: &str, at: &'t str) {
        self.put(&format!(";{name}(...[]);"), &at[..0], "");
    }

    pub fn open(&mut self, name: &'t str) {
        self.open.push((name, String::new()));
    }

    /// Has the innermost tag or block end a scope.
    pub fn close_with(&mut self, closer: &str) {
        match self.open.last_mut() {
            Some((_, closers)) => closers.insert_str(0, closer),
            None => self.code += closer,
        }
    }

    pub fn close(&mut self, name: &str) {
        if let Some(depth) = self.open.iter().rev().take(MAX_UNCLOSED).position(|it| it.0 == name) {
            self.code.extend(self.open.drain(self.open.len() - depth - 1..).rev().map(|it| it.1));
        }
    }

    fn tag(&mut self) {
        let is_at_top = self.open.is_empty();
        let name = &self.take_while(|it| !it.is_whitespace() && !matches!(it, '>' | '/'))[1..];
        self.open(name);
        self.component(name);
        let (mut language, mut ty) = ("", "");
        while !self.rest.is_empty() && !self.rest.starts_with(['>', '/']) {
            match self.attribute() {
                ("lang", value) => language = value,
                ("type", value) => ty = value,
                _ => {}
            }
        }
        let is_empty = self.take_until(">").starts_with('/');
        let is_markup = match name {
            "script" | "style" => false,
            "template" => matches!(language, "" | "html"),
            _ => !is_at_top || self.flavour != Flavour::Vue,
        };
        if !is_empty && is_markup {
            return;
        }
        let inside = if is_empty { &self.rest[..0] } else { self.take_until(&format!("</{name}")) };
        match name {
            "script" if !ty.contains("json") && !ty.contains("template") => {
                self.has_jsx |= language.ends_with("sx");
                self.has_default_export |= inside.contains("export default");
                self.put(
                    if self.code.is_empty() || inside.starts_with('\n') { "" } else { ";" },
                    inside,
                    ";",
                );
            }
            // A template in another notation is not read. As strings, its words are at least not ruled out.
            "template" => {
                let words =
                    inside.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty());
                words.for_each(|word| self.put("'", word, "';"));
            }
            _ => {}
        }
        self.close(name);
    }

    fn attribute(&mut self) -> (&'t str, &'t str) {
        self.take_while(char::is_whitespace);
        if self.rest.starts_with('{') && self.flavour != Flavour::Vue {
            self.braces();
            return ("", "");
        }
        let name = self.take_while(|it| !it.is_whitespace() && !matches!(it, '=' | '>' | '/'));
        self.take_while(char::is_whitespace);
        let Some(rest) = self.rest.strip_prefix('=') else {
            self.directive(name, None);
            return (name, "");
        };
        self.rest = rest.trim_start();
        let quote = self.rest.chars().next().filter(|it| matches!(it, '"' | '\''));
        self.rest = &self.rest[usize::from(quote.is_some())..];
        let ends = |it: char| quote.map_or(it.is_whitespace() || it == '>', |quote| it == quote);
        let has_braces = self.flavour == Flavour::Svelte || self.flavour == Flavour::Astro && quote.is_none();
        let value = self.take_while(|it| !(ends(it) || has_braces && it == '{'));
        self.directive(name, Some(value));
        while has_braces && self.rest.starts_with('{') {
            self.braces();
            self.take_while(|it| !ends(it) && it != '{' && (quote.is_some() || it != '/'));
        }
        self.rest = quote.and_then(|it| self.rest.strip_prefix(it)).unwrap_or(self.rest);
        (name, value)
    }

    /// Reads `{…}`. One that is never closed ends the markup.
    fn braces(&mut self) {
        let Some(length) = braced_length(self.rest) else { return self.rest = &self.rest[self.rest.len()..] };
        let inside = &self.rest[1..length - 1];
        self.rest = &self.rest[length..];
        match self.flavour {
            Flavour::Svelte => self.block(inside.trim()),
            _ => self.expression(inside),
        }
    }

    fn take_while(&mut self, passes: impl Fn(char) -> bool) -> &'t str {
        let (taken, rest) = self.rest.split_at(self.rest.len() - self.rest.trim_start_matches(passes).len());
        self.rest = rest;
        taken
    }

    /// Gives what comes before a mark, and goes on after it.
    fn take_until(&mut self, mark: &str) -> &'t str {
        let (taken, rest) = self.rest.split_once(mark).unwrap_or((self.rest, &self.rest[self.rest.len()..]));
        self.rest = rest;
        taken
    }
}

/// An apostrophe may be one of plain text, so a quote opens a string only if its line closes it.
fn braced_length(text: &str) -> Option<usize> {
    let (bytes, mut depth, mut at) = (text.as_bytes(), 0usize, 0);
    loop {
        match *bytes.get(at)? {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(at + 1),
            b'}' => depth -= 1,
            b'\\' => at += 1,
            quote @ (b'"' | b'\'') if !bytes[at - 1].is_ascii_alphanumeric() => {
                let end = memchr::memchr2(quote, b'\n', &bytes[at + 1..])
                    .filter(|end| bytes[at + 1 + end] == quote);
                at += end.map_or(0, |end| end + 1);
            }
            _ => {}
        }
        at += 1;
    }
}
