//! `find_references`: every use of a symbol.

use schemars::JsonSchema;
use serde::Deserialize;

use super::sources::{Paths, Sources};
use super::{Navigation, Window, described};
use crate::facts::Access;
use crate::protocol::Selection;
use crate::protocol::navigation::{Listing, ReferenceRow};
use crate::protocol::unlisted::MinClass;
use crate::query::locate::{self, Purpose};
use crate::query::{Found, uses};
use crate::resolve::{Edge, Resolver, Use, Via};
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FindReferences {
    symbol: String,
    access: Option<AccessName>,
    min_class: Option<MinClass>,
    #[serde(flatten)]
    paths: Paths,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum AccessName {
    Read,
    Write,
    Init,
    Address,
    Call,
    Type,
    Import,
}

impl From<AccessName> for Access {
    fn from(name: AccessName) -> Access {
        match name {
            AccessName::Read => Access::Read,
            AccessName::Write => Access::Write,
            AccessName::Init => Access::Init,
            AccessName::Address => Access::Address,
            AccessName::Call => Access::Call,
            AccessName::Type => Access::Type,
            AccessName::Import => Access::Import,
        }
    }
}

impl Navigation for FindReferences {
    type Row = ReferenceRow;
    const NARROWING: &str = "narrow with access, pathPrefix or excludeTests";

    fn list(&self, context: &Context, window: Window) -> Result<Listing<ReferenceRow>, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let subject = context.locate(&resolver, &self.symbol, Purpose::Anything)?;
        let Window { offset, limit, is_for_reading } = window;
        let selection = Selection {
            offset,
            limit,
            is_for_reading,
            min_class: self.min_class,
            ..self.paths.selection(context)?
        };
        let (wanted, mut other_changes) = (self.access.map(Access::from), 0);
        let is_wanted = |used: &Use| {
            other_changes += usize::from(matches!(used.access, Access::Init | Access::Address));
            wanted.is_none_or(|access| used.access == access)
        };
        let page = uses::page(context.project, context.snapshot, &subject.symbol, &selection, is_wanted)?;

        let mut sources = Sources::new(context);
        let row = |Use { edge, via, access, class }: Use| {
            let file = context.snapshot.file(edge.file);
            Ok(ReferenceRow {
                path: file.path.to_string(),
                line: edge.site.position.line,
                access: access.as_str().into(),
                origin: resolver.origin(&edge).label().map(Into::into),
                class: class.as_str().into(),
                r#in: enclosing(&resolver, &edge).map(|around| around.symbol.qualified_name.clone()),
                text: sources.quote(file, edge.site.position)?,
                through: match via {
                    Via::Base(base) => Some(resolver.symbol(base).qualified_name.clone()),
                    Via::Direct | Via::Rival => None,
                },
            })
        };
        let sort = wanted.map(|access| format!(" with access {}", access.as_str())).unwrap_or_default();
        let title = format!("References to {}{sort}", described(&subject));
        let mut listing = window.listing_of(title, "no references found (syntactic)", page, row)?;
        if wanted == Some(Access::Write) && other_changes > 0 {
            listing.notes.push(format!("{other_changes} more, with access init or address, may set it too"));
        }
        Ok(listing)
    }
}

/// The body of a declaration also holds the `#if` line just above it, which is no part of the symbol.
fn enclosing<'s>(resolver: &Resolver<'s>, edge: &Edge) -> Option<Found<'s>> {
    let owner = Found::around(resolver, edge)?;
    if owner.decl.start_line <= edge.site.position.line {
        return Some(owner);
    }
    locate::enclosing(resolver, owner.file, edge.site.position)
}
