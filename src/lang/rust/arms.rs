//! Macros whose input is a list of arms: `select!` and its kin, `cfg_if!` and `cfg_select!`.

use std::ops::Range;

use itertools::Itertools;

use super::attributes::{Attribute, compact};
use super::grammar::Node;
use super::macros::{self, Fragment};
use super::tokens::{Sort, Token, Tokens};

/// A block that is compiled if its predicate is the first that holds. The last may have none.
pub struct Branch<'t> {
    pub predicate: Option<String>,
    pub block: Fragment<'t>,
}

/// An arm that waits, as a block: a `let` if it binds something, its other parts, then its handler.
pub struct Wait<'t> {
    pub block: Fragment<'t>,
    /// Whether the `let` is given a future, whose output it binds.
    pub is_awaited: bool,
}

/// The branches of an invocation that chooses by `cfg`.
pub fn branches(invocation: Node<'_>) -> Option<Vec<Branch<'_>>> {
    let (text, name) = (invocation.text(), macros::name_of(invocation));
    if !name.starts_with("cfg_") {
        return None;
    }
    let tokens = input(text)?;
    let spelled = |tokens: &[Token]| text.get(span(tokens)?);
    let branch =
        |predicate, block: &Token| Some(Branch { predicate, block: Fragment::block(invocation, block)? });
    if name == "cfg_select" {
        let read = |(head, handler): (&[Token], &[Token])| {
            branch(spelled(head).filter(|&head| head != "_").map(compact), handler.iter().exactly_one().ok()?)
        };
        return arms(text, &tokens)?.into_iter().map(read).collect();
    }
    let links = tokens.split(|token| text.get(token.range.clone()) == Some("else"));
    let read = |(index, link): (usize, &[Token])| match link {
        [block] if index > 0 => branch(None, block),
        [keyword, _, attribute, block] if text.get(keyword.range.clone()) == Some("if") => {
            let attribute = Attribute::all_in(text.get(attribute.range.clone())?).pop()?;
            let demands = attribute.arguments().into_iter().map(compact).collect_vec();
            let predicate =
                demands.into_iter().exactly_one().unwrap_or_else(|mut all| format!("all({})", all.join(",")));
            branch(Some(predicate), block)
        }
        _ => None,
    };
    links.enumerate().map(read).collect()
}

/// The arms of an invocation such as `select! { item = queue.next(), if ready => take(item), else => break }`.
pub fn waits(invocation: Node<'_>) -> Option<Vec<Wait<'_>>> {
    let text = invocation.text();
    let tokens = macros::name_of(invocation).contains("select").then(|| input(text))??;
    arms(text, &tokens)?.into_iter().map(|(head, handler)| wait(invocation, head, handler)).collect()
}

fn wait<'t>(invocation: Node<'t>, head: &[Token], handler: &[Token]) -> Option<Wait<'t>> {
    let text = invocation.text();
    // A mode such as `biased;` may stand before the first arm.
    let head = head.rsplit(|token| token.sort == Sort::Mark(b';')).next()?;
    let (before, after) = (span(head)?, span(handler)?);
    let mut shown = text.as_bytes().get(before.start..after.end)?.to_vec();
    Tokens::new(text.get(before.start..after.end)?).blank_macro_arguments(&mut shown);
    let mut replace = |range: Range<usize>, last: u8| {
        shown[range.start - before.start..range.end - before.start].fill(b' ');
        shown[range.end - 1 - before.start] = last;
    };
    replace(before.end..after.start, b';');

    let is_binder =
        |(one, other): (&Token, &Token)| one.sort != Sort::Mark(b'.') && other.sort == Sort::Mark(b'=');
    let is_awaited = head.iter().tuple_windows().any(is_binder);
    let result = head.windows(2).position(|pair| is_arrow(pair, b'-'));
    match (head, result) {
        _ if is_awaited => {
            let is_guard = |pair: &&[Token]| {
                pair[0].sort == Sort::Mark(b',') && text.get(pair[1].range.clone()) == Some("if")
            };
            if let Some(guard) = head.windows(2).find(is_guard) {
                replace(span(guard)?, b';');
            }
        }
        // `recv(queue) -> message`: the keyword is no call, and the arrow stands where a `let` can.
        ([keyword, _, _, _, ..], Some(2)) => {
            replace(keyword.range.clone(), b' ');
            let arrow = span(&head[2..4])?;
            replace(arrow.start..arrow.start + 1, b';');
            replace(arrow.start + 1..arrow.end, b' ');
            let at = arrow.end - before.start;
            let block = Fragment::statements(invocation, before.start..after.end, shown, (at, "let "))?;
            return Some(Wait { block, is_awaited });
        }
        // `else`, `complete`, `default` or `default(timeout)`.
        ([keyword] | [keyword, _], _) => replace(keyword.range.clone(), b' '),
        _ => return None,
    }
    let opening = if is_awaited { "let " } else { "" };
    Some(Wait {
        block: Fragment::statements(invocation, before.start..after.end, shown, (0, opening))?,
        is_awaited,
    })
}

fn input(invocation: &str) -> Option<Vec<Token>> {
    let group = Tokens::new(invocation).trees().last().filter(|last| last.sort == Sort::Group)?;
    Some(Tokens::inside(invocation, &group.range).trees().collect())
}

/// What stands before and after each `=>`. `None` if the tokens are not all such arms.
fn arms<'a>(text: &str, mut rest: &'a [Token]) -> Option<Vec<(&'a [Token], &'a [Token])>> {
    let mut arms = Vec::new();
    while !rest.is_empty() {
        let arrow = rest.windows(2).position(|pair| is_arrow(pair, b'='))?;
        let (head, tail) = (&rest[..arrow], &rest[arrow + 2..]);
        let is_block = text.as_bytes()[tail.first()?.range.start] == b'{'
            && tail.get(1).is_none_or(|next| !matches!(next.sort, Sort::Mark(b'.' | b'?')));
        let comma = || tail.iter().position(|token| token.sort == Sort::Mark(b',')).unwrap_or(tail.len());
        let (handler, tail) = tail.split_at(if is_block { 1 } else { comma() });
        arms.push((head, handler));
        rest = &tail[tail.iter().take_while(|token| token.sort == Sort::Mark(b',')).count()..];
    }
    Some(arms)
}

fn is_arrow(pair: &[Token], shaft: u8) -> bool {
    matches!(pair, [one, other] if (one.sort, other.sort) == (Sort::Mark(shaft), Sort::Mark(b'>')) && one.range.end == other.range.start)
}

fn span(tokens: &[Token]) -> Option<Range<usize>> {
    Some(tokens.first()?.range.start..tokens.last()?.range.end)
}
