//! A declaration has one type and one name. Any further word in its head is a macro.

use std::cmp::Reverse;
use std::ops::Range;

use smallvec::SmallVec;

use super::super::lexer::{Kind, Token};
use super::super::output::Place;
use super::super::tokens::Tokens;
use super::Mender;
use super::annotations::suspicion;

const MAX_HEAD_NAMES: usize = 16;

/// A name with its qualifiers and template arguments, or a macro with its arguments.
#[derive(Clone)]
struct Unit {
    tokens: Range<usize>,
    /// How many `*` and `&` stand before it.
    pointers: usize,
    has_arguments: bool,
}

/// The words that start a declaration.
#[derive(Default)]
struct Head {
    units: SmallVec<[Unit; 4]>,
    /// Whether a keyword gives its type.
    has_type: bool,
    pointers: usize,
    /// Whether it ends in a destructor's name or an operator's.
    is_special: bool,
    end: usize,
}

impl Mender<'_, '_> {
    pub(super) fn mend_declaration(&mut self, index: usize) {
        let second = self.tokens.token(index + 1);
        let is_alone = second.kind == Kind::Close || matches!(second.text, "," | ";" | "=" | "." | "->");
        if is_alone && !self.output.holds_declarations() {
            return;
        }
        if self.is_calling_convention(index) {
            return self.erase(index..index + 1);
        }
        let head = self.read_head(index);
        self.judged_until = head.end;
        // In an expression, what looks like template arguments may be two comparisons.
        let may_compare = self.output.frame.in_expression && !head.has_type;
        if head.units.is_empty() || (may_compare && head.units.iter().any(|unit| unit.tokens.len() > 1)) {
            return;
        }
        let next = self.token(head.end).text;
        let is_marker = |unit: &Unit| self.token(unit.tokens.start).is_macro_like();
        if matches!(next, "}" | "") && self.output.holds_declarations() && head.units.iter().all(is_marker) {
            return self.keep(head.units, 0, false, head.end);
        }
        let is_cast = may_compare
            && next == ")"
            && self.token(index).text.starts_with("__")
            && self.token(head.end + 1).text != "{";
        let names_nothing =
            head.is_special || is_cast || (next == "(" && self.is_nested_declarator(head.end));
        let is_nested = names_nothing && !head.is_special;
        let wants_type = !head.has_type && (is_nested || head.pointers > 0 || !self.has_no_type(&head));
        let (before, after): (SmallVec<[Unit; 4]>, _) =
            head.units.iter().cloned().partition(|unit| unit.pointers == 0);
        let is_called = next == "(" && !names_nothing;
        if is_called && self.is_cpp && self.output.frame.place == Place::Block && !after.is_empty() {
            self.mend_direct_initialiser(head.end);
        }
        if head.pointers == 0 {
            self.keep(before, usize::from(wants_type) + usize::from(!names_nothing), is_called, head.end);
        } else if !self.output.frame.in_expression || head.has_type || after.len() > 1 || before.len() > 1 {
            let (between, last): (SmallVec<[Unit; 4]>, _) =
                after.into_iter().partition(|unit| unit.pointers < head.pointers);
            if self.output.holds_declarations() || head.has_type {
                self.keep(between, 0, false, head.end);
            }
            self.keep(before, usize::from(wants_type), false, head.end);
            self.keep(
                last,
                usize::from(!names_nothing || !self.output.holds_declarations()),
                is_called,
                head.end,
            );
        }
    }

    fn read_head(&mut self, start: usize) -> Head {
        let mut head = Head { end: start, ..Head::default() };
        while head.units.len() < MAX_HEAD_NAMES && head.end < start + 1024 {
            let (index, token) = (head.end, self.token(head.end));
            head.end = match (token.kind, token.text) {
                (Kind::Specifier, "explicit") => self.tokens.after_use(index),
                (Kind::Specifier, _) => index + 1,
                (Kind::String, _) if self.tokens.before(index).text == "extern" => index + 1,
                (Kind::Type | Kind::Tag, _) if head.pointers == 0 => {
                    self.keep(std::mem::take(&mut head.units), 0, false, index);
                    head.has_type = true;
                    if token.kind == Kind::Tag { self.mend_tag(index) } else { index + 1 }
                }
                (
                    Kind::Keyword,
                    "decltype" | "typeof" | "typeof_unqual" | "__typeof" | "__typeof__" | "__decltype"
                    | "_Atomic",
                ) if head.pointers == 0 => {
                    self.keep(std::mem::take(&mut head.units), 0, false, index);
                    head.has_type = self.token(index + 1).text == "(" || head.has_type;
                    self.tokens.after_use(index)
                }
                (Kind::Keyword, "template") if self.token(index + 1).text == "<" => {
                    self.keep(std::mem::take(&mut head.units), 0, false, index);
                    let Some(end) = self.tokens.after_angles(index + 1) else { break };
                    end
                }
                (Kind::Keyword, "requires") => self.after_constraint(index + 1),
                (
                    Kind::Keyword,
                    "using" | "namespace" | "public" | "private" | "protected" | "static_assert" | "concept",
                ) => {
                    self.keep(std::mem::take(&mut head.units), 0, false, index);
                    break;
                }
                (Kind::Keyword, "operator") | (_, "~") => {
                    head.is_special = true;
                    break;
                }
                (Kind::Operator, "*" | "&" | "&&") if head.has_type || !head.units.is_empty() => {
                    head.pointers += 1;
                    index + 1
                }
                (Kind::Name, _) | (_, "::") => {
                    let unit = self.read_unit(index, head.pointers);
                    let end = unit.tokens.end;
                    if self.tokens.before(end).text == "::" {
                        // It qualifies a destructor, an operator or a pointer to a member.
                        end
                    } else {
                        head.units.push(unit);
                        end
                    }
                }
                _ => break,
            };
        }
        head
    }

    /// The index after a name with its qualifiers and template arguments.
    pub(super) fn after_name(&self, start: usize) -> usize {
        let mut index = start + usize::from(self.token(start).text == "::");
        while self.token(index).is_name() {
            index += 1;
            if self.is_cpp && self.token(index).text == "<" {
                index = self.tokens.after_angles(index).unwrap_or(index);
            }
            if self.token(index).text != "::" {
                break;
            }
            index += 1 + usize::from(self.token(index + 1).text == "template");
        }
        index
    }

    fn after_constraint(&self, mut index: usize) -> usize {
        loop {
            index = match self.token(index).text {
                "(" | "{" => self.tokens.closer(index).unwrap_or(index) + 1,
                "requires" => self.tokens.closer(self.tokens.after_use(index)).unwrap_or(index) + 1,
                _ => self.after_name(index),
            };
            if !matches!(self.token(index).text, "&&" | "||") {
                return index;
            }
            index += 1;
        }
    }

    fn read_unit(&self, start: usize, pointers: usize) -> Unit {
        let end = self.after_name(start);
        if end == start + 1
            && self.token(end).text == "("
            && self.token(start).text != self.output.frame.class_name
        {
            let after = self.tokens.after_use(start);
            let (name, next) = (self.token(start), self.token(after));
            let continues = match next.kind {
                Kind::Type | Kind::Tag => true,
                Kind::Specifier => {
                    !matches!(next.text, "const" | "volatile") || self.token(after + 1).kind == Kind::Type
                }
                Kind::Keyword => matches!(next.text, "operator" | "template" | "decltype" | "using"),
                Kind::Name => !self.is_annotated_function(start),
                _ => {
                    next.text == "~"
                        || (next.is_pointer()
                            && !self.output.frame.in_expression
                            && self.token(after + 1).text != ";")
                }
            };
            let gives_type = self.output.holds_declarations()
                && !self.tokens.before(start).is_word()
                && !self.tokens.before(start).is_pointer()
                && !next.is_macro_like()
                && self.is_cpp | self.old_style_body(end, after.max(end + 2) - 1).is_none();
            if continues && after > end && (name.is_macro_like() || gives_type) {
                return Unit { tokens: start..after, pointers, has_arguments: true };
            }
        }
        Unit { tokens: start..end, pointers, has_arguments: false }
    }

    /// Whether the name at `start` is that of a function which only macros follow.
    fn is_annotated_function(&self, start: usize) -> bool {
        let before = self.tokens.before(start);
        if !(before.is_pointer() || matches!(before.kind, Kind::Name | Kind::Type)) {
            return false;
        }
        let uses = std::iter::successors(Some(start), |&name| Some(self.tokens.after_use(name)));
        let mut others = uses.skip(1).take(MAX_HEAD_NAMES);
        let other = others.find(|&name| !self.token(name).is_macro_like() || self.has_typed_parameters(name));
        self.has_typed_parameters(start)
            || other.is_some_and(|other| {
                !self.token(other).is_name()
                    && !self.token(other).is_pointer()
                    && self.token(other).kind != Kind::Type
            })
    }

    /// Whether what follows a name can only be a list of parameters.
    pub(super) fn has_typed_parameters(&self, name: usize) -> bool {
        let used = &self.tokens[name..self.tokens.after_use(name).min(self.tokens.len())];
        let declares = |pair: &[Token]| pair[1].is_name() && (pair[0].is_word() || pair[0].is_pointer());
        used.token(2).text != "("
            && (used.windows(2).skip(2).any(declares) || (used.len() == 4 && used[2].text == "void"))
    }

    /// Whether the parenthesis at `open` holds the declared name, as that of a function pointer does.
    fn is_nested_declarator(&self, open: usize) -> bool {
        let after = self.tokens.closer(open).map_or(Token::NOTHING, |close| self.token(close + 1));
        self.token(open + 1).text != "(" && matches!(after.text, "(" | "[")
    }

    /// Whether it is the head of a constructor, a destructor or a conversion.
    fn has_no_type(&self, head: &Head) -> bool {
        let next = self.token(head.end);
        if head.is_special {
            return next.text == "~"
                || matches!(self.token(head.end + 1).kind, Kind::Name | Kind::Type | Kind::Specifier);
        }
        let Some(last) = head.units.last().filter(|_| next.text == "(" && self.output.holds_declarations())
        else {
            return false;
        };
        let tokens = &self.tokens[last.tokens.clone()];
        let name = tokens[tokens.len() - 1].text;
        let is_member = tokens.len() == 1 && self.output.frame.place == Place::Class;
        if is_member {
            name == self.output.frame.class_name
        } else {
            is_out_of_line_constructor(tokens) || self.token(self.tokens.after_use(head.end - 1)).text == ":"
        }
    }

    /// Erases the most macro-like of some units, until `count` are left.
    fn keep(&mut self, mut units: SmallVec<[Unit; 4]>, count: usize, ends_in_call: bool, end: usize) {
        while units.len() > count {
            let suspicion = |(place, unit): (usize, &Unit)| {
                let is_function = ends_in_call && unit.tokens.end == end;
                let score = match suspicion(self.token(unit.tokens.start).text) {
                    _ if unit.has_arguments => 8,
                    _ if unit.tokens.len() > 1 => -1,
                    0 if is_function => -2,
                    score => score - i32::from(is_function),
                };
                (score, Reverse(place))
            };
            let Some((score, Reverse(place))) = units.iter().enumerate().map(suspicion).max() else { break };
            if score < 0 {
                return;
            }
            let unit = units.remove(place);
            let is_function = ends_in_call && unit.tokens.end == end;
            if is_function { self.erase_trailing(end - 1) } else { self.erase(unit.tokens) }
        }
        for unit in units.into_iter().filter(|unit| unit.has_arguments) {
            self.mend_type_macro(unit.tokens);
        }
    }

    /// The grammar cannot read `Item *item(list.first)`.
    fn mend_direct_initialiser(&mut self, open: usize) {
        let arguments = &self.tokens[open..self.tokens.after_use(open - 1).max(open)];
        if arguments.iter().any(|token| matches!(token.text, "." | "->" | "this" | "?" | "+" | "-")) {
            self.insert(open, &["="], self.token(open).at);
        }
    }

    /// `EXPORT(char *)` is the type that it holds, and `LIST_OF(item)` is a type of its own.
    fn mend_type_macro(&mut self, used: Range<usize>) {
        let inside = &self.tokens[used.start + 2..used.end - 1];
        let is_type = |token: &Token| token.is_word() || token.is_pointer() || token.text == "::";
        let exports = suspicion(self.token(used.start).text) >= 6;
        let has_keyword = inside.iter().any(|token| !token.is_name());
        if !inside.is_empty() && inside.iter().all(is_type) && (exports || has_keyword) {
            self.erase(used.start..used.start + 2);
            self.strike(used.end - 1..used.end);
        } else {
            self.strike(used.start + 1..used.end);
        }
    }

    /// `(WINAPI *name)(…)`
    fn is_calling_convention(&self, index: usize) -> bool {
        let close = index + 2 + usize::from(self.token(index + 2).is_name());
        self.tokens.before(index).text == "("
            && self.token(index).is_macro_like()
            && self.token(index + 1).text == "*"
            && self.token(close).text == ")"
            && self.token(close + 1).text == "("
            && (close == index + 3 || matches!(self.tokens.before(index - 1).kind, Kind::Name | Kind::Type))
    }

    /// Erases the macros around the name of a class or an enum. Returns the index after its name.
    fn mend_tag(&mut self, tag: usize) -> usize {
        let start = tag + 1 + usize::from(self.token(tag + 1).kind == Kind::Tag);
        let (mut units, mut index) = (SmallVec::<[Unit; 4]>::new(), start);
        while (self.token(index).is_name() || self.token(index).text == "::") && units.len() < MAX_HEAD_NAMES
        {
            let has_arguments = self.token(index).is_macro_like()
                && self.token(index + 1).text == "("
                && self.token(index + 2).text != "*";
            let end = if has_arguments { self.tokens.after_use(index) } else { self.after_name(index) };
            units.push(Unit {
                tokens: index..end,
                pointers: 0,
                has_arguments: has_arguments && end > index + 2,
            });
            index = end;
        }
        let Some(first) = units.first().cloned() else { return start };
        let next = self.token(index);
        let is_bit_field = next.text == ":" && self.token(index + 1).kind == Kind::Number;
        let is_function = units.len() > 1
            && units[units.len() - 1].has_arguments
            && !units[0].has_arguments
            && !self.token(start).is_macro_like();
        let has_macro = units.iter().any(|unit| self.token(unit.tokens.start).is_macro_like());
        let is_forward = next.text == ";"
            && (self.token(tag).text == "class"
                || ["_API", "_EXPORT"].iter().any(|end| self.token(start).text.ends_with(end)));
        if (matches!(next.text, "{" | ":" | "final") || is_forward)
            && has_macro
            && !is_bit_field
            && !is_function
        {
            let is_anonymous = units.len() == 1 && next.text == "{" && suspicion(self.token(start).text) >= 7;
            self.keep(units, usize::from(!is_anonymous), false, index);
            return index;
        }
        if first.has_arguments {
            self.strike(first.tokens.start + 1..first.tokens.end);
        }
        first.tokens.end
    }
}

/// Whether a qualified name repeats its class's name, as `Box<T>::Box` does.
fn is_out_of_line_constructor(name: &[Token]) -> bool {
    let [qualifier @ .., joint, last] = name else { return false };
    joint.text == "::" && qualifier.iter().any(|token| token.text == last.text)
}
