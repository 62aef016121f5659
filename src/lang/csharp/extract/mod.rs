//! Turns the syntax tree of a C# file into facts. Knows nothing of other files.
//!
//! | In the facts | Means |
//! |---|---|
//! | a property, an event, an indexer | a field that is a `PROPERTY`; an indexer is named `this[]` |
//! | a delegate | a type with a hidden method `Invoke` |
//! | `Term::Either` of a type and `Term::Null` | that type with a `?` |
//! | `UnaryOp::Macro` | the name of an attribute, whose class may have a longer one |
//! | `UnaryOp::Tested` | a value that is not `null` |

mod declarations;
mod expressions;
mod members;
mod patterns;
mod types;

use super::grammar::{self, Node, Syntax};
use crate::facts::{Access, Facts, Local, Name, TermId};
use crate::index::language::{Refusal, Source};
use crate::name;
use crate::syntax::nominal::Protocols;
use crate::syntax::nominal::{Reader, Reading};

pub(super) fn extract(source: &Source) -> Result<Facts, Refusal> {
    let (tree, conditions) = grammar::parse(source.text)?;
    let mut reader = Reader::<CSharp>::new(source);
    reader.walk.conditions = conditions;
    tree.root().children().for_each(|node| reader.declaration(node));
    super::http::FRAMEWORKS.read(&mut reader.walk);
    Ok(reader.walk.finish(&tree.errors))
}

#[derive(Default)]
struct CSharp {
    has_global_usings: bool,
}

impl Reading for CSharp {
    type Kind = Syntax;

    fn truth() -> Name {
        name!("Boolean")
    }

    fn void() -> Name {
        name!("Void")
    }

    fn indexer() -> Option<Name> {
        Some(name!("this[]"))
    }

    fn protocols() -> Protocols {
        Protocols { iterate: name!("GetEnumerator"), release: name!("Dispose") }
    }

    fn operator(operator: &str) -> Option<Name> {
        (!matches!(operator, "??" | ".." | "is" | "as")).then(|| Name::new(&format!("operator {operator}")))
    }

    fn ty(reader: &mut Reader<CSharp>, node: Node) -> TermId {
        reader.written_type(node, Some(Access::Type))
    }

    fn own(reader: &mut Reader<CSharp>, node: Node) -> TermId {
        reader.own_expression(node)
    }

    fn attributes(reader: &mut Reader<CSharp>, holder: Node) {
        grammar::attributes(holder).for_each(|it| reader.attribute(it));
    }

    /// A pattern's variables are in scope to the end of the block, whether or not it matched.
    fn pattern(reader: &mut Reader<CSharp>, node: Node, subject: TermId) -> Vec<Local> {
        reader.matched(node, subject);
        Vec::new()
    }
}
