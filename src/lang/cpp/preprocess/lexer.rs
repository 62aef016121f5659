//! Splits C and C++ text into tokens. A directive is one token, and comments are none.

use memchr::{memchr, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    /// `int`, `unsigned`, `void` and the like.
    Type,
    /// `static`, `const`, `virtual` and the like.
    Specifier,
    /// `class`, `struct`, `union` or `enum`.
    Tag,
    /// A keyword that starts or continues a statement.
    Control,
    Keyword,
    /// A word that no question rests on, such as `__attribute__` or `__stdcall`.
    Attribute,
    /// A number or a character.
    Number,
    String,
    Open,
    Close,
    Operator,
    Directive,
    /// What no compiler would take, such as an apostrophe in prose.
    Junk,
    /// What stands beyond either end of a list, and in the place of a token that was struck out.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenSource {
    /// The file spells it at its offset.
    Written,
    /// Repeated or pasted from what the file spells at its offset.
    Derived,
    /// A macro's body or a repair supplied it.
    Supplied,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// An offset of the text as saved.
    pub at: u32,
    pub kind: Kind,
    pub origin: TokenSource,
    pub starts_line: bool,
}

impl<'a> Token<'a> {
    pub const NOTHING: Token<'static> =
        Token { text: "", at: 0, kind: Kind::Nothing, origin: TokenSource::Supplied, starts_line: true };

    /// The first token of `text`, as a repair supplies it.
    pub fn supplied(text: &'a str, at: u32) -> Token<'a> {
        let kind = Lexer::fragment(text, true).next().map_or(Kind::Nothing, |token| token.kind);
        Token { text, at, kind, origin: TokenSource::Supplied, starts_line: false }
    }

    pub fn is_name(&self) -> bool {
        self.kind == Kind::Name
    }

    pub fn is_word(&self) -> bool {
        use Kind::*;
        matches!(self.kind, Name | Type | Specifier | Tag | Control | Keyword | Attribute)
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.text, "*" | "&" | "&&")
    }

    /// Whether it is a name in the style that is kept for macros.
    pub fn is_macro_like(&self) -> bool {
        self.is_name() && is_macro_like(self.text)
    }

    pub fn end(&self) -> u32 {
        self.at + if self.origin == TokenSource::Written { self.text.len() as u32 } else { 0 }
    }
}

/// `API`, `__init`, `_In_`, `DEFINE_bool` and `Py_UNUSED` are; `T`, `_Tp`, `Widget` and `count` are not.
pub(super) fn is_macro_like(name: &str) -> bool {
    match name.as_bytes() {
        [b'_', b'_', _, ..] | [b'_', b'A'..=b'Z', .., b'_'] => true,
        [b'A'..=b'Z', rest @ ..] | [b'_', b'A'..=b'Z', rest @ ..] if !rest.is_empty() => {
            let Some(lower) = rest.iter().position(u8::is_ascii_lowercase) else { return true };
            let tail = rest.rsplit(u8::is_ascii_lowercase).next().unwrap_or_default();
            (lower > 2 && rest[..lower].contains(&b'_')) || (tail.len() > 3 && tail.contains(&b'_'))
        }
        _ => false,
    }
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    is_cpp: bool,
    starts_line: bool,
    finds_directives: bool,
    in_conflict: bool,
}

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [true; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub fn file(text: &'a str, is_cpp: bool) -> Lexer<'a> {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        Lexer { text, at, is_cpp, starts_line: true, finds_directives: true, in_conflict: false }
    }

    /// For the inside of a directive, where `#` is an operator.
    pub fn fragment(text: &'a str, is_cpp: bool) -> Lexer<'a> {
        Lexer { text, at: 0, is_cpp, starts_line: false, finds_directives: false, in_conflict: false }
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn rest(&self, from: usize) -> &'a [u8] {
        &self.text.as_bytes()[from..]
    }

    fn skip_blanks(&mut self) {
        while let Some(&byte) = self.text.as_bytes().get(self.at) {
            match byte {
                b'\n' => (self.starts_line, self.at) = (true, self.at + 1),
                0..=b' ' => self.at += 1,
                b'/' if self.byte(self.at + 1) == b'/' => self.at = self.line_end(self.at),
                b'/' if self.byte(self.at + 1) == b'*' => self.at = self.comment_end(self.at),
                b'\\' => self.at = self.after_escape(self.at),
                0xC2 if self.byte(self.at + 1) == 0xA0 => self.at += 2,
                _ => return,
            }
        }
    }

    /// Past a backslash, and past the line break that it hides.
    fn after_escape(&self, backslash: usize) -> usize {
        let blanks = self.rest(backslash + 1).iter().take_while(|byte| b" \t\r".contains(byte)).count();
        backslash + 1 + if self.byte(backslash + 1 + blanks) == b'\n' { blanks + 1 } else { 0 }
    }

    fn line_end(&self, mut from: usize) -> usize {
        while let Some(found) = memchr(b'\n', self.rest(from)) {
            let line = &self.rest(from)[..found];
            // In Shift-JIS, GBK and Big5, the second byte of a character may be that of a backslash.
            if !matches!(line.strip_suffix(b"\r").unwrap_or(line), [b'\\'] | [.., 0..=0x7f, b'\\']) {
                return from + found;
            }
            from += found + 1;
        }
        self.text.len()
    }

    fn comment_end(&self, start: usize) -> usize {
        let inside = self.rest(start + 2);
        let close = memchr::memchr_iter(b'/', inside).find(|&slash| slash > 0 && inside[slash - 1] == b'*');
        close.map_or(self.text.len(), |slash| start + 3 + slash)
    }

    /// `None` if the line ends first.
    fn quoted_end(&self, start: usize) -> Option<usize> {
        let quote = self.byte(start);
        let mut at = start + 1;
        loop {
            match *self.text.as_bytes().get(at)? {
                b'\n' => return None,
                b'\\' => at = self.after_escape(at).max(at + 2),
                byte if byte == quote => return Some(at + 1),
                _ => at += 1,
            }
        }
    }

    fn raw_string_end(&self, quote: usize) -> Option<usize> {
        let inside = self.rest(quote + 1);
        let delimiter = &inside[..inside.iter().take(17).position(|&byte| byte == b'(')?];
        let close = [b")", delimiter, b"\""].concat();
        Some(memmem::find(inside, &close).map_or(self.text.len(), |found| quote + 1 + found + close.len()))
    }

    fn directive_end(&self, mut at: usize) -> usize {
        while let Some(&byte) = self.text.as_bytes().get(at) {
            at = match byte {
                b'\n' => break,
                b'\\' => self.after_escape(at),
                b'/' if self.byte(at + 1) == b'/' => return self.line_end(at),
                b'/' if self.byte(at + 1) == b'*' => self.comment_end(at),
                b'"' | b'\'' => self.quoted_end(at).unwrap_or(at + 1),
                _ => at + 1,
            };
        }
        at
    }

    fn word_end(&self, start: usize) -> usize {
        start + self.rest(start).iter().take_while(|&&byte| IS_WORD_BYTE[usize::from(byte)]).count()
    }

    fn word(&self, start: usize) -> (Kind, usize) {
        let end = self.word_end(start);
        let word = &self.text[start..end];
        match (self.byte(end), word) {
            (b'"' | b'\'', "L" | "u" | "U" | "u8") => self.quoted(end),
            (b'"', "R" | "LR" | "uR" | "UR" | "u8R") => {
                self.raw_string_end(end).map_or((Kind::Name, end), |end| (Kind::String, end))
            }
            _ => (word_kind(word, self.is_cpp), end),
        }
    }

    fn quoted(&self, quote: usize) -> (Kind, usize) {
        match self.quoted_end(quote) {
            Some(end) if self.byte(quote) == b'"' => (Kind::String, end),
            Some(end) => (Kind::Number, end),
            None => (Kind::Junk, quote + 1),
        }
    }

    fn number_end(&self, mut at: usize) -> usize {
        loop {
            at = self.word_end(at);
            match self.byte(at) {
                b'.' if self.byte(at + 1) != b'.' => at += 1,
                b'\'' if self.byte(at + 1).is_ascii_hexdigit() => at += 1,
                b'+' | b'-' if matches!(self.byte(at - 1), b'e' | b'E' | b'p' | b'P') => at += 1,
                _ => return at,
            }
        }
    }

    /// `>>` is two tokens, since it may close two lists of template arguments.
    fn operator_length(&self, start: usize) -> usize {
        match self.rest(start) {
            [b'.', b'.', b'.', ..] | [b'-', b'>', b'*', ..] | [b'<', b'<', b'=', ..] => 3,
            [b'<', b'=', b'>', ..] => 3,
            [b'-', b'>', ..] | [b'.', b'*', ..] => 2,
            [b':', b':', ..] if self.is_cpp => 2,
            [one @ (b'#' | b'&' | b'|' | b'+' | b'-' | b'<'), two, ..] if one == two => 2,
            [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => {
                2
            }
            _ => 1,
        }
    }

    fn takes_conflict_marker(&mut self, start: usize) -> bool {
        let marker = self.rest(start).get(..7).filter(|_| start == 0 || self.byte(start - 1) == b'\n');
        match marker {
            Some(b"<<<<<<<") => self.in_conflict = true,
            Some(b"=======" | b"|||||||") if self.in_conflict => {}
            Some(b">>>>>>>") if self.in_conflict => self.in_conflict = false,
            _ => return false,
        }
        true
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_blanks();
        let start = self.at;
        let starts_line = std::mem::take(&mut self.starts_line);
        let may_be_directive = starts_line && self.finds_directives;
        let (kind, end) = match *self.text.as_bytes().get(start)? {
            b'0'..=b'9' => (Kind::Number, self.number_end(start)),
            byte if IS_WORD_BYTE[usize::from(byte)] => self.word(start),
            b'(' | b'[' | b'{' => (Kind::Open, start + 1),
            b')' | b']' | b'}' => (Kind::Close, start + 1),
            b';' | b',' => (Kind::Operator, start + 1),
            b'"' | b'\'' => self.quoted(start),
            b'.' if self.byte(start + 1).is_ascii_digit() => (Kind::Number, self.number_end(start + 1)),
            b'#' if may_be_directive => (Kind::Directive, self.directive_end(start)),
            b'<' | b'=' | b'|' | b'>' if may_be_directive && self.takes_conflict_marker(start) => {
                (Kind::Directive, self.line_end(start))
            }
            b'@' | b'`' | 0x7f => (Kind::Junk, start + 1),
            _ => (Kind::Operator, start + self.operator_length(start)),
        };
        self.at = end;
        let text = &self.text[start..end];
        Some(Token { text, at: start as u32, kind, origin: TokenSource::Written, starts_line })
    }
}

fn word_kind(word: &str, is_cpp: bool) -> Kind {
    match word.as_bytes() {
        [b'_', ..] => reserved_word_kind(word),
        b"void" | b"char" | b"short" | b"int" | b"long" | b"float" | b"double" | b"signed" | b"unsigned"
        | b"bool" => Kind::Type,
        b"static" | b"extern" | b"const" | b"volatile" | b"inline" | b"register" | b"typedef"
        | b"constexpr" | b"thread_local" => Kind::Specifier,
        b"struct" | b"union" | b"enum" => Kind::Tag,
        b"if" | b"else" | b"for" | b"while" | b"do" | b"switch" | b"case" | b"default" | b"return"
        | b"break" | b"continue" | b"goto" => Kind::Control,
        b"sizeof" | b"alignof" | b"asm" | b"typeof" | b"typeof_unqual" | b"static_assert" => Kind::Keyword,
        b"alignas" => Kind::Attribute,
        b"auto" if !is_cpp => Kind::Specifier,
        b"restrict" if !is_cpp => Kind::Attribute,
        _ if !is_cpp => Kind::Name,
        b"auto" => Kind::Type,
        b"virtual" | b"explicit" | b"friend" | b"mutable" | b"typename" | b"consteval" | b"constinit" => {
            Kind::Specifier
        }
        b"class" => Kind::Tag,
        b"try" | b"catch" | b"throw" | b"co_return" => Kind::Control,
        b"namespace" | b"template" | b"using" | b"operator" | b"public" | b"private" | b"protected"
        | b"new" | b"delete" | b"this" | b"decltype" | b"noexcept" | b"override" | b"final" | b"requires"
        | b"concept" | b"co_await" | b"co_yield" | b"typeid" | b"export" | b"and" | b"or" | b"not"
        | b"xor" | b"bitand" | b"bitor" | b"compl" | b"not_eq" | b"and_eq" | b"or_eq" | b"xor_eq" => {
            Kind::Keyword
        }
        _ => Kind::Name,
    }
}

fn reserved_word_kind(word: &str) -> Kind {
    match word {
        "__attribute__" | "__attribute" | "__declspec" | "_Alignas" | "_Pragma" | "__pragma"
        | "__global__" | "__device__" | "__host__" | "__shared__" | "__constant__" | "__managed__"
        | "__forceinline__" | "__extension__" | "__restrict" | "__restrict__" | "__cdecl" | "_cdecl"
        | "__stdcall" | "_stdcall" | "__fastcall" | "__thiscall" | "__vectorcall" | "_Noreturn"
        | "_Nullable" | "_Nonnull" | "_Null_unspecified" | "_Complex" | "__complex__" | "__unaligned"
        | "__volatile__" | "__volatile" | "__signed__" | "__const" | "__thread" | "_Thread_local" => {
            Kind::Attribute
        }
        "__inline" | "__inline__" | "__forceinline" => Kind::Specifier,
        "_Bool" | "_BitInt" | "__int8" | "__int16" | "__int32" | "__int64" | "__int128" => Kind::Type,
        "__asm" | "__asm__" | "__typeof" | "__typeof__" | "__decltype" | "_Static_assert" | "_Generic"
        | "_Alignof" | "__alignof" | "__alignof__" | "_Atomic" => Kind::Keyword,
        _ => Kind::Name,
    }
}
