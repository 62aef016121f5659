//! `find_references`: every use of a symbol.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::sources::{Paths, Sources};
use super::{Navigation, Window, described};
use crate::facts::Access;
use crate::protocol::navigation::{Listing, ReferenceRow};
use crate::query::locate::{self, Purpose};
use crate::query::references::{Reference, References, references};
use crate::query::{Found, testing};
use crate::resolve::{Edge, Resolver, Via};
use crate::tools::{Context, Failure};

const UNBOUND_SHOWN: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub struct FindReferences {
    symbol: String,
    access: Option<AccessName>,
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
        let References { mut found, mut unbound } =
            references(context.snapshot, &subject.symbol, self.paths.filter(context)?);
        if self.paths.exclude_tests {
            found.retain(|reference| !testing::holds_use(&resolver, &reference.edge));
            unbound.retain(|edge| !testing::holds_use(&resolver, edge));
        }
        let wanted = self.access.map(Access::from);
        let may_change = |reference: &&Reference| matches!(reference.access, Access::Init | Access::Address);
        let other_changes = found.iter().filter(may_change).count();
        found.retain(|reference| wanted.is_none_or(|access| reference.access == access));

        let mut sources = Sources::new(context);
        let row = |Reference { edge, via, access, class }| {
            let file = context.snapshot.file(edge.file);
            Ok(ReferenceRow {
                path: file.path.to_string(),
                line: edge.site.position.line,
                access: access.as_str().into(),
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
        let mut listing = window.listing(title, "no references found (syntactic)", found, row)?;
        if wanted == Some(Access::Write) && other_changes > 0 {
            listing.notes.push(format!("{other_changes} more, with access init or address, may set it too"));
        }
        listing.notes.extend(unbound_note(context, &unbound));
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

fn unbound_note(context: &Context, unbound: &[Edge]) -> Option<String> {
    let place =
        |edge: &Edge| format!("{}:{}", context.snapshot.file(edge.file).path, edge.site.position.line);
    let places = unbound.iter().map(place).dedup().take(UNBOUND_SHOWN).join(", ");
    let more = if unbound.len() > UNBOUND_SHOWN { ", …; a text search lists all" } else { "" };
    let count = unbound.len();
    (count > 0).then(|| format!("uses of this name that could not be bound: {count} ({places}{more})"))
}
