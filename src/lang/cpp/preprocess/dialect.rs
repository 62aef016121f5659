//! Tells whether a header is C or C++. One that is valid as both is C.

use super::arms::Chance;
use super::lexer::{Kind, Token};

#[derive(Default)]
pub(super) struct Evidence {
    /// Forms that only C++ has, where a C compiler would see them.
    cpp: usize,
    /// The same, under `#ifdef __cplusplus`.
    guarded_cpp: usize,
    /// Keywords of C++ that are used as names.
    c: usize,
    /// For each open brace, whether it may hold members.
    braces: Vec<bool>,
    parentheses: usize,
    /// Whether a `struct` or `union` has been named since the last declaration ended.
    has_tag: bool,
}

impl Evidence {
    pub fn says_cpp(&self) -> bool {
        self.cpp > self.c || (self.c == 0 && self.guarded_cpp > 0)
    }

    pub fn include(&mut self, path: &str, in_c: Chance) {
        if !path.contains('.') || path.ends_with(".hpp") || path.ends_with(".hh") {
            self.count_cpp(in_c);
        }
    }

    /// Weighs `token`, given its neighbours and the chances that C and C++ compile it.
    pub fn token(&mut self, before: &Token, token: &Token, after: &Token, [in_c, in_cpp]: [Chance; 2]) {
        if in_c == Chance::Never && in_cpp == Chance::Never {
            return;
        }
        if is_keyword_as_name(before, token, after) {
            self.c += 1;
        } else if is_cpp_form(before, token, after) || self.is_cpp_in_place(before, token, after) {
            self.count_cpp(in_c);
        }
        match token.text {
            "struct" | "union" => self.has_tag = true,
            "{" => self.braces.push(std::mem::take(&mut self.has_tag) && before.is_word()),
            "}" => drop(self.braces.pop()),
            "(" => self.parentheses += 1,
            ")" => (self.parentheses, self.has_tag) = (self.parentheses.saturating_sub(1), false),
            ";" => self.has_tag = false,
            _ => {}
        }
    }

    fn count_cpp(&mut self, in_c: Chance) {
        *(if in_c == Chance::Never { &mut self.guarded_cpp } else { &mut self.cpp }) += 1;
    }

    fn is_cpp_in_place(&self, before: &Token, token: &Token, after: &Token) -> bool {
        let in_members = self.braces.last() == Some(&true) && self.parentheses == 0;
        let in_parameters = self.parentheses == 1 && self.braces.last() != Some(&false);
        match token.text {
            "=" => in_members || (in_parameters && before.is_name()),
            "static" | "~" => in_members,
            "{" => in_members && before.text == ")" && !self.has_tag,
            "(" => in_members && before.is_name() && !before.is_macro_like() && after.text == ")",
            "&" | "&&" => in_parameters && before.is_name() && after.is_name() && !after.is_macro_like(),
            ":" => {
                self.has_tag && self.parentheses == 0 && !in_members && before.is_name() && after.is_word()
            }
            _ => false,
        }
    }
}

fn is_keyword_as_name(before: &Token, token: &Token, after: &Token) -> bool {
    let is_declared = before.is_name() || matches!(before.kind, Kind::Type | Kind::Tag) || before.text == "*";
    match token.text {
        "this" => matches!(before.kind, Kind::Type | Kind::Tag) || before.text == ".",
        "new" | "delete" | "class" | "private" | "public" | "protected" | "template" | "namespace"
        | "virtual" | "friend" | "typename" | "try" | "catch" | "using" | "explicit" | "export" => {
            (is_declared || matches!(before.text, "." | "->"))
                && matches!(after.text, ";" | "," | ")" | "=" | "->")
        }
        _ => false,
    }
}

fn is_cpp_form(before: &Token, token: &Token, after: &Token) -> bool {
    match token.text {
        "::" => after.is_word() && before.kind != Kind::String && before.text != ":",
        "namespace" | "class" => after.is_word() || after.text == "{",
        "template" | "static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast" => after.text == "<",
        "public" | "private" | "protected" => after.text == ":" || after.is_word(),
        "using" | "virtual" | "typename" | "explicit" | "friend" | "mutable" | "new" | "constexpr" => {
            after.is_word()
        }
        "operator" => after.kind != Kind::Close && !matches!(after.text, ";" | "," | "."),
        "const" => before.text == ")" && matches!(after.text, ";" | "{"),
        "noexcept" | "override" => before.text == ")",
        "decltype" => after.text == "(",
        "&" | "&&" => before.kind == Kind::Type,
        "<" => before.is_name() && after.kind == Kind::Type,
        "\"C++\"" => before.text == "extern",
        _ => false,
    }
}
