//! Takes the directives out of a file. All arms of an `#if` stay where each is whole; where they
//! split something, one stays and the others are set aside.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::arms::{Arms, Chance};
use super::directive::{Definition, Line};
use super::lexer::{Kind, Lexer, Token};
use super::macros::Macro;
use super::repaired::{Aside, Directive, DirectiveKind, Repaired};
use super::tokens::{Tokens, nesting};
use crate::facts::Name;

/// Groups nested deeper than this keep all their arms unexamined, which bounds the work.
const MAX_EXAMINED_DEPTH: usize = 32;

/// A `#define` or `#undef` of the file itself.
pub(super) struct OwnMacro {
    pub at: u32,
    /// `None` where the name is no macro that needs repair from here on.
    pub definition: Option<Arc<Macro>>,
    pub chance: Chance,
    /// Where its arm and its group end; the file's end if it is in none.
    pub arm_end: u32,
    pub group_end: u32,
}

pub(super) struct Selection<'a> {
    pub tokens: Vec<Token<'a>>,
    pub own_macros: FxHashMap<&'a str, Vec<OwnMacro>>,
}

struct Arm {
    tokens: Range<usize>,
    chance: Chance,
    condition: Name,
    is_switched_off: bool,
}

#[derive(Default)]
struct Group<'a> {
    arms: Vec<Arm>,
    /// The macros that it defines, as names and places in their lists.
    macros: Vec<(&'a str, usize)>,
    is_guard: bool,
}

struct Selector<'a, 'r> {
    source: &'a str,
    is_cpp: bool,
    /// Whether a lone arm that opens or closes a bracket stays only if it is compiled.
    is_strict: bool,
    has_lone_bracket: bool,
    arms: Arms<'a>,
    groups: Vec<Group<'a>>,
    condition: Name,
    selection: Selection<'a>,
    repaired: &'r mut Repaired,
}

pub(super) fn select<'a>(source: &'a str, is_cpp: bool, repaired: &mut Repaired) -> Selection<'a> {
    let (selection, has_lone_bracket) = Selector::run(source, is_cpp, false, repaired);
    if !has_lone_bracket || selection.tokens.iter().map(nesting).sum::<i32>() == 0 {
        return selection;
    }
    repaired.directives.clear();
    repaired.asides.clear();
    repaired.erased.clear();
    repaired.conditions.clear();
    repaired.weak_marks.clear();
    Selector::run(source, is_cpp, true, repaired).0
}

impl<'a> Selector<'a, '_> {
    fn run(source: &'a str, is_cpp: bool, is_strict: bool, repaired: &mut Repaired) -> (Selection<'a>, bool) {
        let mut selector = Selector {
            source,
            is_cpp,
            is_strict,
            has_lone_bracket: false,
            arms: Arms::new(is_cpp),
            groups: Vec::new(),
            condition: Name::EMPTY,
            selection: Selection {
                tokens: Vec::with_capacity(source.len() / 6),
                own_macros: FxHashMap::default(),
            },
            repaired,
        };
        let mut lexer = Lexer::file(source, is_cpp).peekable();
        while let Some(token) = lexer.next() {
            if token.kind == Kind::Directive {
                selector.directive(&token, lexer.peek().unwrap_or(&Token::NOTHING));
            } else {
                if token.is_name() && says_weak(token.text) {
                    selector.repaired.weak_marks.push(token.at as usize);
                }
                selector.selection.tokens.push(token);
            }
        }
        (selector.selection, selector.has_lone_bracket)
    }

    fn directive(&mut self, token: &Token<'a>, next: &Token) {
        let line = Line::read(token.text, self.is_cpp);
        if !self.selection.tokens.is_empty() {
            self.arms.note_code();
        }
        if self.arms.apply(&line) {
            self.groups[0].is_guard = true;
            self.set_condition(token.at);
        }
        if matches!(line, Line::If(_) | Line::Elif(_) | Line::Undef(_)) && token.text.starts_with('#') {
            self.note_tested_macros(token);
        }
        match line {
            Line::If(_) => {
                self.groups.push(Group::default());
                self.start_arm(token.at);
            }
            Line::Elif(_) | Line::Else => {
                self.end_arm(token.at);
                self.start_arm(token.at);
            }
            Line::Endif => {
                self.end_arm(token.at);
                self.end_group(token.at, next);
                self.set_condition(token.at);
            }
            Line::Include { path, angled } => {
                let head = if angled { format!("#include <{path}>") } else { format!("#include \"{path}\"") };
                self.record(token, DirectiveKind::Include { angled }, path, head);
            }
            Line::Define(definition) => self.define(token, &definition),
            Line::Undef("") => {}
            Line::Undef(name) => {
                self.record(token, DirectiveKind::Undefine, name, String::new());
                self.add_macro(name, token.at, None);
            }
            Line::Other => {}
        }
    }

    /// What a directive tests or undefines is a use of those macros.
    fn note_tested_macros(&mut self, directive: &Token) {
        let words = Lexer::fragment(&directive.text[1..], self.is_cpp).skip(1);
        for word in words.filter(|word| word.is_word() && word.text != "defined") {
            self.repaired.note_tested(&Token { at: directive.at + 1 + word.at, ..word });
        }
    }

    fn offset(&self, part: &str) -> usize {
        part.as_ptr() as usize - self.source.as_ptr() as usize
    }

    fn record(&mut self, token: &Token, kind: DirectiveKind, name: &'a str, head: String) {
        self.repaired.directives.push(Directive {
            kind,
            name: Name::new(name),
            position: self.repaired.source_position(self.offset(name)),
            start_line: self.repaired.source_position(token.at as usize).line,
            end_line: self.repaired.source_position(token.at as usize + token.text.trim_end().len()).line,
            head,
            condition: self.condition,
        });
    }

    fn define(&mut self, token: &Token, definition: &Definition<'a>) {
        let last = definition.body.last().map_or(definition.head, |token| token.text);
        let end = self.offset(last) + last.len();
        let kind = DirectiveKind::Define {
            params: definition
                .params
                .as_ref()
                .map(|params| params.iter().map(|param| Name::new(param)).collect()),
            variadic: definition.variadic,
            body: definition.body.first().map_or(end, |token| self.offset(token.text))..end,
            is_stub: definition.is_stub(),
            is_list: definition.is_list(),
        };
        let head = Lexer::fragment(definition.head, self.is_cpp).collect::<Vec<_>>().spelling();
        self.record(token, kind, definition.name, format!("#define {head}"));
        self.add_macro(definition.name, token.at, Macro::of(definition));
    }

    fn add_macro(&mut self, name: &'a str, at: u32, definition: Option<Arc<Macro>>) {
        let namesakes = self.selection.own_macros.entry(name).or_default();
        if let Some(group) = self.groups.last_mut() {
            group.macros.push((name, namesakes.len()));
        }
        let chance = self.arms.chance();
        namesakes.push(OwnMacro { at, definition, chance, arm_end: u32::MAX, group_end: u32::MAX });
    }

    fn set_condition(&mut self, at: u32) {
        self.condition = self.arms.condition();
        self.repaired.conditions.push((at, self.condition));
    }

    fn start_arm(&mut self, at: u32) {
        self.set_condition(at);
        let start = self.selection.tokens.len();
        if let Some(group) = self.groups.last_mut() {
            group.arms.push(Arm {
                tokens: start..start,
                chance: self.arms.own_chance(),
                condition: self.condition,
                is_switched_off: self.arms.is_switched_off(),
            });
        }
    }

    fn end_arm(&mut self, at: u32) {
        let Some(group) = self.groups.last_mut() else { return };
        if let Some(arm) = group.arms.last_mut() {
            arm.tokens.end = self.selection.tokens.len();
        }
        for (name, place) in group.macros.iter().rev() {
            match self.selection.own_macros.get_mut(name).map(|namesakes| &mut namesakes[*place]) {
                Some(own) if own.arm_end == u32::MAX => own.arm_end = at,
                _ => break,
            }
        }
    }

    fn end_group(&mut self, at: u32, next: &Token) {
        let Some(mut group) = self.groups.pop() else { return };
        for (name, place) in &group.macros {
            self.selection.own_macros.entry(name).and_modify(|namesakes| namesakes[*place].group_end = at);
        }
        group.arms.retain(|arm| !arm.tokens.is_empty());
        if group.arms.is_empty()
            || self.groups.len() > MAX_EXAMINED_DEPTH
            || (group.is_guard && group.arms.len() == 1)
        {
            return;
        }
        let stays = self.choose(&group.arms, next);
        for (arm, _) in group.arms.iter().zip(stays).rev().filter(|(_, stays)| !stays) {
            let tokens = &self.selection.tokens[arm.tokens.clone()];
            if !arm.is_switched_off {
                let source = tokens[0].at as usize..tokens[tokens.len() - 1].end() as usize;
                self.repaired.asides.push(Aside { offset: 0, source, condition: arm.condition });
            }
            self.selection.tokens.drain(arm.tokens.clone());
        }
    }

    /// Whether each arm stays.
    fn choose(&mut self, arms: &[Arm], next: &Token) -> Vec<bool> {
        let tokens = &self.selection.tokens;
        let before = &tokens[..arms[0].tokens.start];
        let is_whole = |arm: &Arm| is_whole(before, &tokens[arm.tokens.clone()], next);
        let is_code = |arm: &Arm| {
            let own = &tokens[arm.tokens.clone()];
            let is_cpp_in_c = !self.is_cpp && arm.chance == Chance::Never && has_cpp_words(own);
            !is_cpp_in_c && (!arm.is_switched_off || (is_whole(arm) && !has_prose(own)))
        };
        let mut stays: Vec<bool> = arms.iter().map(is_code).collect();
        let code = || arms.iter().enumerate().filter(|(place, _)| stays[*place]);
        let likeliest = code().rev().max_by_key(|(_, arm)| arm.chance.min(Chance::Likely));
        let Some((chosen, arm)) = likeliest else { return stays };
        if code().count() == 1 {
            let is_lone_bracket = !tokens[arm.tokens.clone()].is_balanced();
            self.has_lone_bracket |= is_lone_bracket;
            stays[chosen] = !(is_lone_bracket && self.is_strict && arm.chance < Chance::Likely);
        } else if !code().all(|(_, arm)| is_whole(arm)) {
            stays = (0..arms.len()).map(|place| place == chosen).collect();
        }
        stays
    }
}

/// Whether an arm is declarations, statements or items that others like it could follow.
fn is_whole(before: &[Token], arm: &[Token], next: &Token) -> bool {
    let (previous, first, last) = (before.before(before.len()), &arm[0], &arm[arm.len() - 1]);
    if !arm.is_balanced() || next.text == "else" {
        return false;
    }
    if last.text == "," || (first.text == "," && last.text != ";" && last.text != "}") {
        let in_braces = before.opener(before.len()).is_some_and(|open| before[open].text == "{");
        return in_braces && (first.text == "," || matches!(previous.text, "," | "{"));
    }
    let starts_afresh = match previous.text {
        "" | ";" | "{" | "}" | ":" => first.text != "else" || arm.token(1).text == "if",
        ")" | "else" => first.is_word() && !matches!(first.text, "const" | "noexcept" | "override"),
        _ => previous.is_macro_like() && previous.starts_line && first.is_word(),
    };
    let last_use = if last.text == ")" { arm.opener(arm.len() - 1).unwrap_or(0) } else { arm.len() };
    let ends_in_macro = arm.before(last_use).is_macro_like()
        && arm.before(last_use).starts_line
        && (arm.len() > 1 && (next.is_word() || matches!(next.kind, Kind::Directive | Kind::Nothing)));
    starts_afresh && (matches!(last.text, ";" | "}" | ":") || ends_in_macro)
}

fn says_weak(name: &str) -> bool {
    name.ends_with("WEAK")
        || name.starts_with("WEAK")
        || name.starts_with(['_', 'w']) && name.trim_matches('_') == "weak"
}

fn has_prose(tokens: &[Token]) -> bool {
    let is_plain_word = |token: &Token| token.is_name() && !token.is_macro_like();
    let is_junk = |token: &Token| token.kind == Kind::Junk || (token.text == "..." && token.starts_line);
    tokens.iter().any(is_junk) || tokens.windows(3).any(|run| run.iter().all(is_plain_word))
}

fn has_cpp_words(tokens: &[Token]) -> bool {
    tokens.windows(2).any(|pair| match pair[0].text {
        "template" => pair[1].text == "<",
        "class" | "namespace" | "using" => pair[1].is_name(),
        _ => false,
    })
}
