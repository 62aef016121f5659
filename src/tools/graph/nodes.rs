//! The nodes that answers are made of, and the way back from a node's names to its symbol.

use serde::Serialize;

use crate::index::File;
use crate::protocol::{Code, Error};
use crate::query::Found;
use crate::query::flow::Function;
use crate::query::locate::Purpose;
use crate::resolve::{Basis, Class, Resolver, SymbolId};
use crate::tools::{Context, Failure};

pub const METHOD: &str = "METHOD";
pub const TYPE_DECL: &str = "TYPE_DECL";
pub const CALL: &str = "CALL";
pub const IDENTIFIER: &str = "IDENTIFIER";

#[derive(Clone, Serialize)]
pub struct Node {
    pub file: String,
    pub line: u32,
    pub line_end: u32,
    pub name: String,
    pub full_name: String,
    pub kind: &'static str,
    pub key: String,
    pub provenance: Option<Provenance>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Provenance {
    pub class: &'static str,
    resolver: &'static str,
}

impl Provenance {
    pub fn new(class: Class, basis: Basis) -> Provenance {
        let by_receiver = basis.intersects(Basis::RECEIVER_TYPE | Basis::GUESSED_RECEIVER);
        Provenance { class: tier(class), resolver: if by_receiver { "receiver" } else { "name" } }
    }
}

/// This family knows only two classes.
pub fn tier(class: Class) -> &'static str {
    class.min(Class::Syntactic).as_str()
}

impl Node {
    /// Something that is spelt on one line, and is no symbol.
    pub fn at(file: &File, line: u32, name: &str, kind: &'static str) -> Node {
        let full_name = format!("{}:{line}", file.path);
        Node {
            file: file.path.to_string(),
            line,
            line_end: line,
            name: name.into(),
            key: format!("{full_name}#{kind}"),
            full_name,
            kind,
            provenance: None,
        }
    }

    /// The full name of an overload ends in the hash of its id, so that it names one symbol.
    pub fn of(resolver: &Resolver, found: &Found) -> Node {
        let Found { symbol, file, decl, .. } = found;
        let kind = match symbol.kind {
            _ if found.is_callable() => METHOD,
            kind if kind.is_type() => TYPE_DECL,
            _ => IDENTIFIER,
        };
        let mut namesakes = file.outline().decls().filter(|(id, other)| {
            other.name == decl.name && *id != found.at.id && other.is_listed() && other.kind.is_function()
        });
        let is_overloaded = namesakes.any(|(id, _)| {
            let other = resolver.symbol(crate::index::DeclRef { file: file.id, id });
            other.id != symbol.id && other.qualified_name == symbol.qualified_name
        });
        let id = symbol.id.to_string();
        let hash = id.rfind('@').filter(|_| is_overloaded).map_or("", |at| &id[at..]);
        let full_name = format!("{}::{}{hash}", file.path, symbol.qualified_name);
        Node {
            line_end: decl.end_line,
            key: format!("{full_name}#{kind}"),
            full_name,
            ..Node::at(file, found.line(), &decl.name, kind)
        }
    }

    pub fn with(self, provenance: Provenance) -> Node {
        Node { provenance: Some(provenance), ..self }
    }
}

impl<'a> Context<'a> {
    /// As `locate`, and a node's `key` or `full_name` will do.
    pub(super) fn locate_node(
        &self,
        resolver: &Resolver<'a>,
        locator: &str,
        purpose: Purpose,
    ) -> Result<Found<'a>, Error> {
        let kinds = [METHOD, TYPE_DECL, CALL, IDENTIFIER];
        let locator =
            locator.rsplit_once('#').filter(|(_, kind)| kinds.contains(kind)).map_or(locator, |it| it.0);
        let id = SymbolId::split(locator).and_then(|_| {
            let mut tails = locator.match_indices([':', '.']).map(|(at, _)| &locator[at + 1..]);
            tails.find(|tail| resolver.symbol_with_id(tail).is_some())
        });
        self.locate(resolver, id.unwrap_or(locator), purpose).map_err(not_found)
    }

    pub(super) fn function(&self, resolver: &Resolver<'a>, locator: &str) -> Result<Function<'a>, Failure> {
        let found = self.locate_node(resolver, locator, Purpose::Function)?;
        let loaded = Function::load(self.project, self.snapshot, vec![found.clone()])?.pop();
        let cause = match found.file.language() {
            language if language.lower.is_none() => format!("cgd has no flow graphs for {}", language.name),
            _ => "it has no body of a function here".into(),
        };
        let (name, path, line) = (&found.symbol.qualified_name, found.path(), found.line());
        let message =
            format!("graph_unsupported: `{name}` ({path}:{line}): {cause}; read its source instead");
        loaded.ok_or_else(|| Error::invalid(message).into())
    }
}

/// This family has one code for all that is not there.
pub fn not_found(error: Error) -> Error {
    match error.code {
        Code::FileNotFound | Code::NotCallableSymbol => Error { code: Code::SymbolNotFound, ..error },
        _ => error,
    }
}

/// A Markdown code span that nothing in the text can end.
pub fn span(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (ticks, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", text.replace(char::is_control, " "))
}

/// A symbol's name and place, in Markdown.
pub fn title(found: &Found) -> String {
    format!(
        "{} at {}",
        span(&found.symbol.qualified_name),
        span(&format!("{}:{}", found.path(), found.line()))
    )
}
