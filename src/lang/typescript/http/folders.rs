//! Next.js and SvelteKit: a file is a route by where it lies, and exports its handlers.

use crate::facts::http::{ANY_METHOD, Certainty, Handler, Route, Value};
use crate::facts::{Decl, Flags, Kind, Name};
use crate::syntax::http::{Reader, method_named};

pub fn exported_handlers(reader: &mut Reader) {
    let outline = reader.outline();
    let takes_request = |decl: &Decl| matches!(&decl.params[..], [first, _] if first.name.trim_start_matches('_').starts_with("req"));
    for (_, decl) in outline
        .decls()
        .filter(|(_, decl)| decl.parent.is_none() && decl.has(Flags::EXPORTED) && !decl.kind.is_type())
    {
        let (method, certainty, handler) = match &*decl.name {
            name if name.bytes().all(|it| it.is_ascii_uppercase())
                && name != "ANY"
                && name != "ALL"
                && decl.kind != Kind::EnumMember =>
            {
                let Some(method) = method_named(&name.to_ascii_lowercase()) else { continue };
                (method, Certainty::Sure, decl)
            }
            // Any file may have such an export, so it gets no symbol.
            "default"
                if let Some((_, handler)) =
                    outline.decls().rfind(|(_, it)| it.parent.is_none() && takes_request(it)) =>
            {
                (Name::new(ANY_METHOD), Certainty::Doubtful, handler)
            }
            _ => continue,
        };
        let route = Route::new(Value::Unknown, method, Value::OwnPath, decl.position);
        reader.route(
            Route { certainty, handlers: vec![Handler::Named(handler.position)], ..route },
            None,
            None,
        );
    }
}

pub fn route_of(path: &str) -> Option<String> {
    let parts: Vec<&str> = path.rsplit_once('.')?.0.split('/').collect();
    let (&name, folders) = parts.split_last()?;
    let below = |root: &str| folders.iter().rposition(|&it| it == root).map(|at| &parts[at + 1..]);
    let parts = match name {
        "route" => below("app").or(below("pages"))?.split_last()?.1,
        "+server" => below("routes")?.split_last()?.1,
        _ => below("pages")
            .filter(|parts| parts[0] == "api")
            .map(|parts| parts.strip_suffix(&["index"]).unwrap_or(parts))?,
    };
    // Groups and slots only arrange files.
    let shown = parts.iter().filter(|part| !part.starts_with(['(', '@']));
    let segment =
        |part: &&str| match (part.trim_matches(['[', ']']).strip_prefix("..."), part.strip_prefix('[')) {
            (Some(name), _) => format!("/*{name}"),
            (_, Some(inner)) => format!(
                "/:{}{}",
                inner.trim_matches(['[', ']']),
                if inner.starts_with('[') { "?" } else { "" }
            ),
            _ => format!("/{part}"),
        };
    Some(shown.map(segment).collect())
}
