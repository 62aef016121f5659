//! Takes the syntax of C++20 modules out of a file, noting what it declares, imports and exports.

use super::directive::included;
use super::lexer::{Kind, Token};
use super::repaired::{Directive, DirectiveKind, Repaired};
use super::tokens::{Tokens, nesting};
use crate::facts::Name;

/// A module's name or a header's path holds fewer tokens than this.
const MAX_LINE_TOKENS: usize = 128;

/// An `export` whose declaration has not ended yet.
struct Export {
    start: usize,
    depth: i32,
    is_block: bool,
}

pub(super) fn take_out(source: &str, tokens: &mut Vec<Token>, repaired: &mut Repaired) {
    let is_module_word = |token: &Token| matches!(token.text, "export" | "import" | "module");
    if !tokens.iter().any(|token| token.starts_line && is_module_word(token)) {
        return;
    }
    let (mut kept, mut index, mut depth) = (Vec::with_capacity(tokens.len()), 0, 0);
    let (mut module, mut export) = (String::new(), None);
    while let Some(token) = tokens.get(index) {
        let starts_declaration =
            matches!(tokens.before(index).text, "" | ";" | "{" | "}") || token.starts_line;
        if starts_declaration && is_module_word(token) {
            if depth == 0
                && let Some(length) = read_line(source, &tokens[index..], &mut module, repaired)
            {
                index += length;
                continue;
            }
            if token.text == "export"
                && (tokens.token(index + 1).is_word() || matches!(tokens.token(index + 1).text, "{" | "["))
            {
                let is_block = export.is_none() && tokens[index + 1].text == "{";
                export = export.or(Some(Export { start: token.at as usize, depth, is_block }));
                depth += i32::from(is_block);
                index += 1 + usize::from(is_block);
                continue;
            }
        }
        depth += nesting(token);
        index += 1;
        let ends =
            token.text == ";" || (token.text == "}" && !matches!(tokens.token(index).text, ";" | "," | "{"));
        let ended = export.take_if(|export| depth <= export.depth && (ends || export.is_block));
        repaired.exports.extend(ended.as_ref().map(|export| export.start..token.end() as usize));
        if !ended.is_some_and(|export| export.is_block) {
            kept.push(*token);
        }
    }
    *tokens = kept;
}

/// Reads a module or import declaration. Returns how many tokens it has.
fn read_line(source: &str, tokens: &[Token], module: &mut String, repaired: &mut Repaired) -> Option<usize> {
    let exported = tokens[0].text == "export";
    let end = tokens.iter().take(MAX_LINE_TOKENS).position(|token| token.text == ";")?;
    let (keyword, rest) = tokens[usize::from(exported)..end].split_first()?;
    let parts = &rest[..rest.iter().position(|token| token.text == "[").unwrap_or(rest.len())];
    let spelled: String = parts.iter().map(|part| part.text).collect();
    let is_name = parts.iter().all(|part| part.is_word() || matches!(part.text, "." | ":"))
        && parts.token(0).text != ".";
    let (kind, name) = match keyword.text {
        "module" if matches!(spelled.as_str(), "" | ":private") => return Some(end + 1),
        "module" if is_name => {
            *module = spelled.split(':').next().unwrap_or_default().into();
            (DirectiveKind::Module { exported }, spelled)
        }
        "import" if parts.token(0).text == "<" || parts.token(0).kind == Kind::String => {
            let (path, angled) = included(&spelled)?;
            (DirectiveKind::Include { angled }, path.into())
        }
        "import" if is_name && spelled.starts_with(':') => {
            (DirectiveKind::Import { exported }, format!("{module}{spelled}"))
        }
        "import" if is_name && !parts.is_empty() => (DirectiveKind::Import { exported }, spelled),
        _ => return None,
    };
    let (start, stop) = (tokens[0].at as usize, tokens[end].at as usize);
    repaired.directives.push(Directive {
        kind,
        name: Name::new(&name),
        position: repaired.source_position(parts[0].at as usize),
        start_line: repaired.source_position(start).line,
        end_line: repaired.source_position(stop).line,
        head: source[start..stop].trim_end().into(),
        condition: repaired.source_condition(start),
    });
    Some(end + 1)
}
