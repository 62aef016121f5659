//! The two forms in which this family shows a symbol.

use serde::Serialize;

use crate::facts::Name;
use crate::query::Found;
use crate::query::search::MatchKind;

/// A row of a symbol list, or a candidate of an edge.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row<'s> {
    symbol_id: String,
    r#type: &'static str,
    #[serde(flatten)]
    parts: Option<NameParts>,
    qualified_name: String,
    relative_path: &'s str,
    start_line: u32,
    end_line: u32,
    signature: &'s str,
    #[serde(skip_serializing_if = "Option::is_none")]
    match_kind: Option<MatchKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    /// On the last row of a list that was cut, since a bare array has nowhere else to say so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated: Option<&'static str>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct NameParts {
    short_name: Name,
    container: Option<Name>,
}

impl<'s> Row<'s> {
    pub fn of(found: &Found<'s>) -> Row<'s> {
        let symbol = &found.symbol;
        let container = Some(symbol.container).filter(|container| !container.is_empty());
        Row {
            symbol_id: symbol.id.to_string(),
            r#type: symbol.kind.as_str(),
            parts: Some(NameParts { short_name: symbol.name, container }),
            qualified_name: symbol.qualified_name.clone(),
            relative_path: found.path(),
            start_line: found.decl.start_line,
            end_line: found.decl.end_line,
            signature: found.signature(),
            match_kind: None,
            score: None,
            truncated: None,
        }
    }

    pub fn matched((found, kind): &(Found<'s>, MatchKind)) -> Row<'s> {
        Row { match_kind: Some(*kind), ..Row::of(found) }
    }

    pub fn scored(found: &Found<'s>, score: f64) -> Row<'s> {
        Row { score: Some(score), ..Row::of(found) }
    }

    /// Without the parts of the qualified name.
    pub fn compact(self) -> Row<'s> {
        Row { parts: None, ..self }
    }
}

/// An end of a call.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node<'s> {
    symbol_id: String,
    kind: &'static str,
    name: Name,
    qualified_name: String,
    file: &'s str,
    start_line: u32,
    end_line: u32,
}

impl<'s> Node<'s> {
    pub fn of(found: &Found<'s>) -> Node<'s> {
        Node {
            symbol_id: found.symbol.id.to_string(),
            kind: found.symbol.kind.as_str(),
            name: found.symbol.name,
            qualified_name: found.symbol.qualified_name.clone(),
            file: found.path(),
            start_line: found.decl.start_line,
            end_line: found.decl.end_line,
        }
    }
}
