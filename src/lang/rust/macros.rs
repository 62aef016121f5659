//! Reads the tokens of a macro as code, by showing the parser a disguise of the same length.
//!
//! Each macro has a parse of its own, so that one with a private syntax cannot spoil its neighbours.
//! The parse around it saw only blanks there, so no text is parsed twice unless its form is in doubt.

use std::ops::Range;

use itertools::Itertools;

use super::attributes::compact;
use super::grammar::{Field, GRAMMAR, Node, Syntax, Tree, parse_respelling};
use super::tokens::{Sort, Token, Tokens};

/// Macros that lie deeper than this in expressions and in other macros are left unread.
pub const MAX_DEPTH: usize = 100;

/// Their tokens are data, even where they look like code.
const QUOTING: [&str; 7] =
    ["stringify", "cfg", "quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "Token"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Expressions, parsed as an array.
    List,
    /// Statements or items, parsed as a block.
    Block,
    /// A value and a pattern, parsed as a `match` with one arm.
    Match,
}

/// A piece of a macro, as code.
pub struct Fragment<'t> {
    tree: Tree<'t>,
    pub form: Form,
    /// What to add to the offsets of its nodes to get those of the tree that holds the macro.
    pub offset: usize,
}

impl<'t> Fragment<'t> {
    /// The arguments of an invocation, unless they name nothing.
    pub fn arguments(invocation: Node<'t>) -> Option<Fragment<'t>> {
        let (name, text) = (name_of(invocation), invocation.text());
        let group = Tokens::new(text).trees().last().filter(|last| last.sort == Sort::Group)?.range;
        if QUOTING.contains(&name) || !Tokens::inside(text, &group).any(|token| token.sort == Sort::Word) {
            return None;
        }
        let forms = match text.as_bytes()[group.start] {
            _ if name.ends_with("matches") => [Form::Match, Form::List],
            b'{' => [Form::Block, Form::List],
            _ => [Form::List, Form::Block],
        };
        let read = |form| Fragment::read(invocation, group.clone(), form);
        match read(forms[0]) {
            Some(first) if first.tree.errors.is_empty() => Some(first),
            first => first.into_iter().chain(read(forms[1])).min_by_key(Fragment::unread_bytes),
        }
    }

    /// The statements or items in one group of an invocation.
    pub fn block(invocation: Node<'t>, group: &Token) -> Option<Fragment<'t>> {
        (group.sort == Sort::Group).then(|| Fragment::read(invocation, group.range.clone(), Form::Block))?
    }

    /// A part of an invocation that `shown` disguises as statements, once a keyword is put in at an offset.
    pub fn statements(
        invocation: Node<'t>,
        part: Range<usize>,
        mut shown: Vec<u8>,
        (at, keyword): (usize, &str),
    ) -> Option<Fragment<'t>> {
        shown.splice(at..at, keyword.bytes());
        shown.push(b';');
        let tree = GRAMMAR
            .parse_padded(invocation.text().get(part.clone())?, &shown, at..at + keyword.len())
            .ok()?;
        Some(Fragment { tree, form: Form::Block, offset: invocation.start() + part.start })
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root()
    }

    /// What each rule of a `macro_rules` expands to.
    pub fn expansions(definition: Node<'t>) -> impl Iterator<Item = Fragment<'t>> {
        let text = definition.text();
        let rules = Tokens::new(text).trees().find(|token| token.sort == Sort::Group);
        let tokens = rules.into_iter().flat_map(move |rules| Tokens::inside(text, &rules.range).trees());
        let after_arrows = tokens
            .tuple_windows()
            .filter(|(arrow, next)| (arrow.sort, next.sort) == (Sort::Mark(b'>'), Sort::Group));
        after_arrows.filter_map(move |(_, group)| Fragment::read(definition, group.range, Form::Block))
    }

    /// The array, block or `match`; or, where the parser found none, all that it did find.
    pub fn node(&self) -> Node<'_> {
        let root = self.tree.root();
        let only = root.operands().exactly_one().ok().filter(|only| only.kind() == Syntax::Statement);
        only.and_then(Node::first).unwrap_or(root)
    }

    fn read(owner: Node<'t>, group: Range<usize>, form: Form) -> Option<Fragment<'t>> {
        // The keyword `match` takes the place of the macro's name.
        let start = if form == Form::Match { 0 } else { group.start };
        let text = &owner.text()[start..group.end];
        let mut shown = disguise(text, group.start - start..text.len(), form)?;
        Some(Fragment { tree: parse_respelling(text, &mut shown).ok()?, form, offset: owner.start() + start })
    }

    pub fn is_whole(&self) -> bool {
        self.tree.errors.is_empty()
    }

    fn unread_bytes(&self) -> usize {
        self.tree.errors.iter().map(|error| error.len() + 1).sum()
    }
}

/// The last name of the macro that is invoked.
pub fn name_of(invocation: Node<'_>) -> &str {
    invocation.field(Field::Name).and_then(Node::last_name).map_or("", Node::text)
}

/// In a macro's list, `name = value` labels the value and assigns nothing.
pub fn unlabelled(argument: Node<'_>) -> Node<'_> {
    argument.field(Field::Right).filter(|_| argument.kind() == Syntax::Assignment).unwrap_or(argument)
}

/// Whether a standard macro never returns.
pub fn diverges(name: &str) -> bool {
    matches!(name, "panic" | "unreachable" | "todo" | "unimplemented")
}

/// The names in braces in the strings of an invocation, as `format!` captures them, with their offsets.
pub fn captures(invocation: Node<'_>) -> Vec<(usize, &str)> {
    let text = invocation.text();
    let mut found = Vec::new();
    let group = Tokens::new(text).trees().last().filter(|last| last.sort == Sort::Group);
    let tokens = group.into_iter().flat_map(|group| Tokens::inside(text, &group.range).trees());
    for Token { range, .. } in tokens.filter(|token| token.sort == Sort::Literal) {
        let mut at = range.start;
        while let Some(brace) = text[at..range.end].find('{') {
            at += brace + 1;
            let rest = &text[at..range.end];
            let (name, after) =
                rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(0));
            if after.starts_with(['}', ':']) && name.starts_with(|first: char| !first.is_ascii_digit()) {
                found.push((invocation.start() + at, name));
            }
            at += usize::from(rest.starts_with('{'));
        }
    }
    found
}

/// A `name(…)` among tokens that are no Rust.
pub struct LooseCall<'t> {
    pub offset: usize,
    pub is_method: bool,
    /// For a method, the variable and the fields that it is called on, if that is all.
    pub receiver: Vec<&'t str>,
    /// Its name comes last.
    pub path: Vec<&'t str>,
}

/// What looks like a call in an invocation, outside its attributes and inner macros. Items own their
/// calls, so an invocation with any has none.
pub fn loose_calls(invocation: Node<'_>) -> Vec<LooseCall<'_>> {
    const NO_CALLS: [&str; 14] = [
        "if", "while", "match", "return", "in", "for", "let", "mut", "pub", "as", "else", "move", "break",
        "dyn",
    ];
    let text = invocation.text();
    let Some(group) = Tokens::new(text).trees().last().filter(|last| last.sort == Sort::Group) else {
        return Vec::new();
    };
    let (mut tokens, mut calls) = (Tokens::inside(text, &group.range), Vec::new());
    let (mut before, mut last) = (Vec::<&str>::new(), 0);
    while let Some(token) = tokens.next() {
        let spelling = &text[token.range.clone()];
        let follows_name =
            before.last().is_some_and(|it| it.starts_with(char::is_lowercase) && !NO_CALLS.contains(it));
        match spelling {
            "fn" | "static" | "const" | "struct" | "enum" => return Vec::new(),
            "#" | "!" if spelling == "#" || follows_name => _ = tokens.next_tree(),
            "(" if follows_name && before.last().is_some_and(|it| !it.ends_with(['"', '#'])) => {
                let (mut rest, mut path) = (&before[..before.len() - 1], vec![before[before.len() - 1]]);
                while let [earlier @ .., scope, ":", ":"] = rest
                    && path.len() < MAX_DEPTH
                {
                    path.insert(0, scope);
                    rest = earlier;
                }
                let is_method = rest.ends_with(&["."]) && !rest.ends_with(&[".", "."]);
                let receiver = if is_method { receiver(rest) } else { Vec::new() };
                calls.push(LooseCall { offset: invocation.start() + last, is_method, receiver, path });
            }
            _ => {}
        }
        before.push(spelling);
        last = token.range.start;
    }
    calls
}

/// The `a` and `b` of tokens that end in `a.b.`.
fn receiver<'t>(mut before: &[&'t str]) -> Vec<&'t str> {
    let mut names = Vec::new();
    while let [earlier @ .., name, "."] = before {
        if !name.starts_with(|first: char| first.is_alphabetic() || first == '_') || names.len() >= MAX_DEPTH
        {
            return Vec::new();
        }
        names.insert(0, *name);
        before = earlier;
    }
    if before.ends_with(&[":", ":"]) { Vec::new() } else { names }
}

/// The predicate of a `#![…]` at the start of an invocation's input.
pub fn inner_predicate(invocation: Node<'_>) -> Option<String> {
    let text = invocation.text();
    let group = Tokens::new(text).trees().find(|token| token.sort == Sort::Group)?;
    let mut tokens = Tokens::inside(text, &group.range);
    let is_inner =
        [b'#', b'!'].into_iter().all(|mark| tokens.next().is_some_and(|it| it.sort == Sort::Mark(mark)));
    let attribute = is_inner.then(|| tokens.next_tree())?.filter(|it| it.sort == Sort::Group)?.range;
    Some(compact(&text[attribute.start + 1..attribute.end - 1]))
}

/// The path of an `include!("…")`.
pub fn included_path(invocation: Node<'_>) -> Option<&str> {
    let (_, input) = invocation.text().split_once('!').filter(|_| name_of(invocation) == "include")?;
    input.trim_start().get(1..)?.trim_start().strip_prefix('"')?.split('"').next()
}

fn disguise(text: &str, group: Range<usize>, form: Form) -> Option<Vec<u8>> {
    let mut shown = text.as_bytes().to_vec();
    if text.contains('$') {
        hide_metavariables(text, &mut shown);
    }
    let top = Tokens::inside(text, &group).trees();
    let (open, close): (u8, &[u8]) = match form {
        Form::List => {
            separate_by_commas(top, &mut shown);
            flatten_maps(text, &group, &mut shown);
            (b'[', b"];")
        }
        Form::Block => {
            mend_items(text, top, &mut shown);
            (b'{', b"}")
        }
        Form::Match => {
            let mut commas = top.filter(|token| token.sort == Sort::Mark(b','));
            shown[commas.next()?.range.start] = b'{';
            shown[commas.next().map_or(group.end, |comma| comma.range.start)..].fill(b' ');
            shown[..group.start].fill(b' ');
            shown[..5].copy_from_slice(b"match");
            (b' ', b"=>0}")
        }
    };
    Tokens::inside(text, &group).blank_macro_arguments(&mut shown);
    shown[group.start] = open;
    shown.pop();
    shown.extend(close);
    Some(shown)
}

/// Makes `$name` an identifier, and leaves one round of each `$(…),*`.
fn hide_metavariables(text: &str, shown: &mut [u8]) {
    let mut tokens = Tokens::new(text).peekable();
    // For each open parenthesis, whether it starts a repetition.
    let mut open = Vec::new();
    let is_count = |token: &Token| matches!(token.sort, Sort::Mark(b'*' | b'+' | b'?'));
    while let Some(Token { sort, range }) = tokens.next() {
        match sort {
            Sort::Mark(b'$') => match tokens.next_if(|next| next.sort == Sort::Mark(b'(')) {
                Some(parenthesis) => {
                    open.push(true);
                    shown[range.start..parenthesis.range.end].fill(b' ');
                }
                None => shown[range.start] = b'_',
            },
            Sort::Mark(b'(') => open.push(false),
            Sort::Mark(b')') if open.pop() == Some(true) => {
                let end = tokens.by_ref().take(3).find(is_count).map_or(range.end, |count| count.range.end);
                shown[range.start..end].fill(b' ');
            }
            _ => {}
        }
    }
}

/// Reads `a; b` and `a => b` as two arguments, and drops the sigils of logging macros: `%a`, `b = ?c`.
fn separate_by_commas(top: impl Iterator<Item = Token>, shown: &mut [u8]) {
    let mut previous = Sort::Mark(b',');
    for Token { sort, range } in top {
        match (previous, sort) {
            (_, Sort::Mark(b';')) => shown[range.start] = b',',
            (Sort::Mark(b'='), Sort::Mark(b'>')) => shown[range.start - 1..range.end].copy_from_slice(b", "),
            (Sort::Mark(b',' | b'='), Sort::Mark(b'%' | b'?')) => shown[range.start] = b' ',
            _ => {}
        }
        previous = sort;
    }
}

/// Reads `{"a": b, "c": d}` as an array of its values.
fn flatten_maps(text: &str, group: &Range<usize>, shown: &mut [u8]) {
    let tokens = Tokens::inside(text, group).collect_vec();
    let sort = |index: usize| tokens.get(index).map(|token| token.sort);
    let is_key = |index: usize| {
        tokens
            .get(index)
            .is_some_and(|key| key.sort == Sort::Word || text[key.range.clone()].starts_with('"'))
            && sort(index + 1) == Some(Sort::Mark(b':'))
            && sort(index + 2) != Some(Sort::Mark(b':'))
    };
    // For each open bracket, whether it starts a map. After a name, braces hold a struct's fields.
    let mut open = vec![text.as_bytes()[group.start] == b'{' && is_key(0)];
    let mut previous = Sort::Mark(b',');
    for (index, token) in tokens.iter().enumerate() {
        match token.sort {
            Sort::Mark(b'{') if matches!(previous, Sort::Mark(b',' | b':' | b'[')) && is_key(index + 1) => {
                open.push(true);
                shown[token.range.start] = b'[';
            }
            Sort::Mark(b'{' | b'[' | b'(') => open.push(false),
            Sort::Mark(b'}' | b']' | b')') if open.pop() == Some(true) => shown[token.range.start] = b']',
            _ if open.last() == Some(&true)
                && matches!(previous, Sort::Mark(b',' | b'{'))
                && is_key(index) =>
            {
                // A key that is a word names nothing.
                shown[token.range.start..tokens[index + 1].range.end].fill(b' ');
            }
            _ => {}
        }
        previous = token.sort;
    }
}

/// Reads the two forms that macros most often add to items: `if #[cfg(…)] {…}` and `struct Bits: u8 {…}`.
fn mend_items(text: &str, top: impl Iterator<Item = Token>, shown: &mut [u8]) {
    let top = top.collect_vec();
    let spelling = |token: &Token| if token.sort == Sort::Group { "()" } else { &text[token.range.clone()] };
    for (index, token) in top.iter().enumerate() {
        let ahead = |steps: usize| top.get(index + steps).map_or("", spelling);
        let (first, last, stand_in) = match spelling(token) {
            "if" if [ahead(1), ahead(2)] == ["#", "()"] => (1, 2, b'0'),
            "struct" if [ahead(2), ahead(4)] == [":", "()"] => (2, 4, b';'),
            _ => continue,
        };
        let range = top[index + first].range.start..top[index + last].range.end;
        shown[range.clone()].fill(b' ');
        shown[range.end - 1] = stand_in;
    }
}
