//! `find_implementations`: what is below or above a method, a type or a function pointer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Navigation, Window, described};
use crate::protocol::navigation::{ImplementationRow, Listing};
use crate::query::Found;
use crate::query::locate::Purpose;
use crate::resolve::{Relation, Relative, Resolver};
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
pub struct FindImplementations {
    symbol: String,
    /// up lists its bases instead.
    #[serde(default)]
    direction: Direction,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Direction {
    #[default]
    Down,
    Up,
}

impl Navigation for FindImplementations {
    type Row = ImplementationRow;
    const NARROWING: &str = "ask about a subtype";

    fn list(&self, context: &Context, window: Window) -> Result<Listing<ImplementationRow>, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let subject = context.locate(&resolver, &self.symbol, Purpose::Anything)?;
        let (title, if_none, relatives) = match self.direction {
            Direction::Down => (
                "Implementations",
                "no implementations found (syntactic)",
                resolver.implementations(&subject.symbol),
            ),
            Direction::Up => ("Bases", "no bases found in the project", resolver.ancestors(&subject.symbol)),
        };
        let title = format!("{title} of {}", described(&subject));
        window.listing(title, if_none, relatives, |relative| Ok(row(&resolver, &relative)))
    }
}

fn row(resolver: &Resolver, relative: &Relative) -> ImplementationRow {
    let found = Found::at(resolver, relative.at);
    let (relation, through, stored_at) = match relative.relation {
        Relation::Override => ("override", None, None),
        Relation::Inheritance(through) => ("inheritance", through, None),
        Relation::Structural => ("structural", None, None),
        Relation::Stored(file, line) => {
            ("stored", None, Some(format!("{}:{line}", resolver.file(file).path)))
        }
    };
    ImplementationRow {
        path: found.path().into(),
        line: found.line(),
        name: found.symbol.qualified_name.clone(),
        kind: found.symbol.kind.as_str().into(),
        class: relative.class.as_str().into(),
        relation: relation.into(),
        through: through.map(|ty| resolver.symbol(ty).qualified_name.clone()),
        stored_at,
    }
}
