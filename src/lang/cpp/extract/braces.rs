//! Mends braces that do not match, going by indentation. One brace lost in the middle of an edit
//! would otherwise move or hide every declaration after it.

use std::ops::Range;

use super::grammar::{Node, Syntax};

/// A brace that is open, with the indentation of its statement and of its own line.
struct Opening {
    statement: u32,
    line: u32,
}

/// Adds or blanks closing braces in `shown` until they match. Returns the places that it changed.
pub fn balance(
    root: Node,
    text: &str,
    column: impl Fn(usize) -> u32,
    shown: &mut Vec<u8>,
) -> Vec<Range<usize>> {
    let count =
        |brace| leaves(root).filter(|it| it.kind() == Syntax::Token && it.text() == brace).count() as isize;
    let mut unclosed = count("{") - count("}");
    let mut mended = Vec::new();
    let mut open = Vec::<Opening>::new();
    let (mut previous_end, mut line, mut statement) = (0, 0, None);
    for leaf in leaves(root) {
        if unclosed == 0 {
            break;
        }
        let gap = text.get(previous_end..leaf.start()).unwrap_or_default();
        let indentation = gap.contains('\n').then(|| column(leaf.start()));
        line = indentation.unwrap_or(line);
        let starts_at = *statement.get_or_insert(line);
        match leaf.text() {
            "{" => open.push(Opening { statement: starts_at.min(line), line }),
            "}" if unclosed < 0 && open.last().is_none_or(|last| indentation > Some(last.line)) => {
                shown[leaf.start()] = b' ';
                mended.push(leaf.start()..leaf.end());
                unclosed += 1;
            }
            "}" => {
                let closes_outer = matches!(&open[..], [.., outer, inner] if inner.statement > line && outer.statement == line);
                if unclosed > 0
                    && indentation.is_some()
                    && closes_outer
                    && gap.starts_with([' ', '\t', '\r', '\n'])
                {
                    shown[previous_end] = b'}';
                    mended.push(previous_end..previous_end);
                    unclosed -= 1;
                    open.pop();
                }
                open.pop();
            }
            _ => {}
        }
        statement = statement.filter(|_| !matches!(leaf.text(), "{" | "}" | ";"));
        previous_end = leaf.end();
    }
    for _ in 0..unclosed {
        shown.extend_from_slice(b"\n};");
        mended.push(previous_end..previous_end);
    }
    mended
}

fn leaves(root: Node) -> impl Iterator<Item = Node> {
    root.descendants().filter(|it| it.descendants().next().is_none() && !it.text().is_empty())
}
