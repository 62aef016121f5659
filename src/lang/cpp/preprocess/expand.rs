//! Expands the macros whose uses would not parse, or would hide a declaration, and drops attributes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::arms::Chance;
use super::known::KNOWN;
use super::lexer::{Kind, Token, TokenSource, is_macro_like};
use super::macros::{Macro, Shape, after_attribute};
use super::need::{Use, needs_expansion};
use super::output::Output;
use super::repaired::Repaired;
use super::select::{OwnMacro, Selection};
use super::substitute::substitute;
use super::table::{MAX_FORWARDS, MacroContext};
use super::tokens::Tokens;

const MAX_DEPTH: usize = 40;

/// One use may supply this many tokens, and a file this many more than its own, times four.
const MAX_USE_TOKENS: usize = 100_000;

/// How many of the file's own definitions of one name are weighed at a use.
const MAX_RIVALS: usize = 16;

#[derive(Default)]
struct Candidates<'a> {
    own: &'a [OwnMacro],
    outside: Option<&'a Macro>,
    is_configured: bool,
}

struct Expander<'a, 'r> {
    macros: FxHashMap<&'a str, Candidates<'a>>,
    is_cpp: bool,
    output: Output<'a>,
    /// The macros being expanded, which their own bodies cannot use again.
    active: Vec<&'a str>,
    use_budget: usize,
    file_budget: usize,
    repaired: &'r mut Repaired,
}

pub(super) fn expand<'a>(
    selection: &'a Selection<'a>,
    context: &'a MacroContext,
    is_cpp: bool,
    repaired: &mut Repaired,
) -> Vec<Token<'a>> {
    let mut macros: FxHashMap<&str, Candidates> = FxHashMap::default();
    for (definition, is_configured) in &context.macros {
        let candidates = Candidates { own: &[], outside: Some(definition), is_configured: *is_configured };
        macros.insert(&definition.name, candidates);
    }
    for (name, own) in &selection.own_macros {
        macros.entry(name).or_default().own = own;
    }
    let tokens = &selection.tokens;
    let mut expander = Expander {
        macros,
        is_cpp,
        output: Output::with_capacity(tokens.len() + tokens.len() / 8),
        active: Vec::new(),
        use_budget: 0,
        file_budget: 4 * (tokens.len() + MAX_USE_TOKENS),
        repaired,
    };
    expander.run(tokens, &Token::NOTHING);
    expander.output.tokens
}

impl<'a> Expander<'a, '_> {
    /// Copies `tokens` to the output. `follower` is what comes after them.
    fn run(&mut self, tokens: &[Token<'a>], follower: &Token<'a>) {
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            self.output.starts_line |= token.starts_line;
            let replaced = match token.kind {
                _ if self.output.is_too_deep() => None,
                Kind::Name => self.try_macro(tokens, index, follower),
                Kind::Attribute | Kind::Open => after_attribute(tokens, index),
                Kind::Type if token.text == "_BitInt" => {
                    self.output.push(Token::supplied("int", token.at));
                    Some(tokens.after_use(index))
                }
                Kind::Junk => Some(index + 1),
                _ => None,
            };
            index = replaced.unwrap_or_else(|| {
                self.output.push(*token);
                index + 1
            });
        }
    }

    fn find(&self, name: &str, at: u32) -> Option<&'a Macro> {
        let Some(candidates) = self.macros.get(name) else {
            let known = is_macro_like(name).then(|| KNOWN.get(name))??;
            return (self.is_cpp || known.shape == Shape::Blank).then_some(known);
        };
        let earlier = &candidates.own[..candidates.own.partition_point(|own| own.at < at)];
        let mut best: Option<&OwnMacro> = None;
        for own in earlier.iter().rev().take(MAX_RIVALS).filter(|_| !candidates.is_configured) {
            if at < own.arm_end {
                return best
                    .filter(|best| best.chance >= Chance::Likely)
                    .unwrap_or(own)
                    .definition
                    .as_deref();
            }
            if at > own.group_end && best.is_none_or(|best| own.chance > best.chance) {
                best = Some(own);
            }
        }
        match best {
            Some(own) if own.chance >= Chance::Likely => own.definition.as_deref(),
            Some(own) if own.chance > Chance::Never || is_macro_like(name) => {
                candidates.outside.or(own.definition.as_deref())
            }
            _ => candidates.outside,
        }
    }

    /// The macro at the end of a chain of [`Shape::Forward`] macros.
    fn follow(&self, definition: &'a Macro, at: u32) -> Option<&'a Macro> {
        let chain = std::iter::successors(Some(definition), |link| self.find(link.target(), at));
        chain.take(MAX_FORWARDS).find(|link| link.shape != Shape::Forward)
    }

    /// Replaces the use of a macro at `index`, if one stands there that needs it. Returns its end.
    fn try_macro(&mut self, tokens: &[Token<'a>], index: usize, follower: &Token<'a>) -> Option<usize> {
        let name = &tokens[index];
        let definition = self.find(name.text, name.at)?;
        let is_hidden = name.origin != TokenSource::Written && self.active.contains(&name.text);
        if is_hidden
            || self.active.len() >= MAX_DEPTH
            || matches!(self.output.last().text, "." | "->") && !name.is_macro_like()
        {
            return None;
        }
        // A name that another is pasted from is better known as it is written.
        let last = self
            .follow(definition, name.at)
            .filter(|last| last.shape != Shape::Name || definition.params.is_some());
        let is_alias = definition.params.is_none() && *definition.target() == *definition.body;
        let takes_arguments =
            definition.params.is_some() || (is_alias && last.is_some_and(|last| last.params.is_some()));
        let is_attribute = last.is_some_and(|last| last.shape == Shape::Blank && last.params.is_none())
            && self.output.last().text == ")"
            && self.output.holds_declarations()
            && [1, 2].iter().all(|ahead| tokens.token(index + ahead).text == "(");
        if is_attribute {
            self.repaired.erase(name, true);
            return Some(tokens.after_use(index));
        }
        let end = if takes_arguments { tokens.after_use(index) } else { index + 1 };
        if takes_arguments && end == index + 1 {
            return None;
        }
        let next = tokens.get(end).unwrap_or(follower);
        let is_needed = match last {
            Some(last)
                if !self.is_cpp && ["class ", "template"].iter().any(|word| last.body.starts_with(word)) =>
            {
                false
            }
            Some(last) => needs_expansion(
                last.shape,
                &Use {
                    tokens: &tokens[index..end],
                    next,
                    output: &self.output,
                    is_nested: !self.active.is_empty(),
                },
            ),
            None => definition.params.is_none() && (next.text == "::" || self.names_namespace()),
        };
        let is_annotation = last.is_some_and(|last| last.shape == Shape::Blank) && self.active.is_empty();
        let is_replaced = is_needed && self.replace(definition, tokens, index..end, next);
        if is_replaced && is_annotation && matches!(next.text, ";" | "{" | "=" | "override") {
            self.repaired.keep_annotated(&tokens[index..end]);
        }
        is_replaced.then_some(end)
    }

    fn names_namespace(&self) -> bool {
        self.output.head().iter().rev().take(8).any(|token| token.text == "namespace")
    }

    /// Returns whether the use was replaced.
    fn replace(
        &mut self,
        definition: &'a Macro,
        tokens: &[Token<'a>],
        range: Range<usize>,
        next: &Token<'a>,
    ) -> bool {
        let used = &tokens[range];
        if !self.active.is_empty() {
            return self.rescan(definition, used, next);
        }
        if self.file_budget == 0 {
            return false;
        }
        let may_be_test = next.text == "{"
            && used.len() > 1
            && self.output.holds_declarations()
            && self.output.is_at_start();
        let (mark, erased) = (self.output.mark(), self.repaired.erased.len());
        let budget = MAX_USE_TOKENS.min(self.file_budget);
        self.use_budget = budget;
        let is_replaced = self.rescan(definition, used, next);
        self.file_budget -= budget - self.use_budget;
        if !is_replaced
            || self.use_budget == 0
            || (may_be_test && names_own_function(&self.output.tokens[mark.0..]))
        {
            self.output.go_back(mark);
            self.output.starts_line = used[0].starts_line;
            self.repaired.erased.truncate(erased);
            return false;
        }

        // What the macro declares ends where its use does.
        if let Some(last) = self.output.tokens[mark.0..]
            .last_mut()
            .filter(|last| !last.is_word() && last.origin == TokenSource::Supplied)
        {
            last.at = used[used.len() - 1].at;
        }
        true
    }

    fn rescan(&mut self, definition: &'a Macro, used: &[Token<'a>], next: &Token<'a>) -> bool {
        let Some(replacement) = substitute(definition, used, self.is_cpp, &mut self.use_budget) else {
            return false;
        };
        self.repaired.erase(&used[0], used.len() > 1);
        self.active.push(&definition.name);
        self.run(&replacement, next);
        self.active.pop();
        true
    }
}

/// Whether an expansion ends in the head of a function whose name no argument gave.
fn names_own_function(expansion: &[Token]) -> bool {
    let qualifiers =
        expansion.iter().rev().take_while(|token| matches!(token.kind, Kind::Specifier | Kind::Keyword));
    let close = (expansion.len() - qualifiers.count()).wrapping_sub(1);
    let open = expansion.opener(close).filter(|_| expansion.token(close).text == ")");
    open.map(|open| expansion.before(open))
        .is_some_and(|name| name.origin == TokenSource::Supplied && (name.is_name() || name.text == ")"))
}
