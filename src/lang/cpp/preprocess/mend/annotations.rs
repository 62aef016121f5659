//! Tells annotations by their names, and erases those that follow a declarator.

use super::super::lexer::is_macro_like;
use super::super::tokens::Tokens;
use super::Mender;

impl Mender<'_, '_> {
    /// Erases a macro after a declarator or a namespace's name.
    pub(super) fn strike_trailing(&mut self, index: usize) -> bool {
        let (output, name) = (&self.output, self.token(index));
        if output.is_at_start() || !(output.holds_declarations() || name.is_macro_like()) {
            return false;
        }
        let (previous, head) = (output.last(), output.head());
        let is_annotation = match previous.text {
            _ if output.frame.in_expression => {
                previous.text == ")" && output.tokens.before(output.closed.open).text == "]"
            }
            ")" | "]" if output.holds_declarations() => !self.closes_specifier(),
            "]" => head[0].text != "delete",
            "const" | "&" | "&&" | "volatile" => {
                output.holds_declarations()
                    && head.before(head.len() - 1).text == ")"
                    && !self.closes_specifier()
            }
            "noexcept" | "override" | "final" => output.holds_declarations(),
            "}" => {
                name.is_macro_like()
                    && (self.token(index + 1).text == "("
                        || self.token(index + 1).is_name()
                        || suspicion(name.text) >= 7)
            }
            _ => previous.is_name() && (name.is_macro_like() || head[0].text == "namespace"),
        };
        let is_last = || matches!(self.token(self.tokens.after_use(index)).text, ";" | "{" | "=" | "," | ":");
        let found = is_annotation && (name.is_macro_like() || is_last());
        if found {
            self.erase_trailing(index);
        }
        found
    }

    /// Of `name PROTOTYPE((int count))`, the inner parentheses stay.
    pub(super) fn erase_trailing(&mut self, index: usize) {
        let end = self.tokens.after_use(index);
        let holds_parameters = self.tokens.before(index).is_name()
            && self.token(index + 2).text == "("
            && self.tokens.closer(index + 2) == Some(end.wrapping_sub(2))
            && !self.token(index).text.to_ascii_lowercase().contains("attr");
        if holds_parameters {
            self.strike(end - 1..end);
        }
        self.repaired.keep_annotated(&self.tokens[index..end]);
        self.erase(index..if holds_parameters { index + 2 } else { end });
    }

    /// Whether the last parenthesis was that of a `decltype` or the like, which a name may follow.
    fn closes_specifier(&self) -> bool {
        let word = self.output.tokens.before(self.output.closed.open);
        matches!(word.text, "decltype" | "explicit" | "requires" | "typeof" | "&&" | "||")
    }
}

/// How much a word looks like an annotation rather than a type or a name.
pub(super) fn suspicion(word: &str) -> i32 {
    const LAYOUT: &[&str] = &["PACKED", "packed", "ALIGNED", "aligned"];
    const ROLES: &[&str] = &[
        "API",
        "EXPORT",
        "IMPORT",
        "EXTERN",
        "PUBLIC",
        "DLL",
        "CALL",
        "DECL",
        "INLINE",
        "ATTR",
        "UNUSED",
        "DEPRECATED",
        "CONSTEXPR",
        "NODISCARD",
        "NORETURN",
        "VISIB",
        "RESTRICT",
        "NOEXCEPT",
        "STATIC",
        "FINAL",
    ];
    let has = |parts: &[&str]| parts.iter().any(|part| word.contains(part));
    let is_upper = !word.bytes().any(|byte| byte.is_ascii_lowercase());
    match word.as_bytes() {
        _ if !is_macro_like(word) => 0,
        _ if LAYOUT.iter().any(|end| word.trim_end_matches('_').ends_with(end)) => 7,
        _ if has(ROLES) || matches!(word, "IN" | "OUT" | "OPTIONAL" | "FAR" | "CONST") => 6,
        [b'_', b'A'..=b'Z', .., b'_'] => 6,
        _ if is_upper && word[1..].contains('_') => 5,
        _ if word.ends_with("_t")
            || word.ends_with("_type")
            || word.ends_with(|last: char| last.is_ascii_digit()) =>
        {
            2
        }
        [b'_', b'_', ..] => 4,
        _ if is_upper => 3,
        _ => 2,
    }
}
