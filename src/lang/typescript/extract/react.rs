//! React and its kin: the component that `lazy` loads, or that `memo` wraps.

use super::{Extractor, Field, Node, Syntax, imports};
use crate::facts::{Access, Origin, Term, TermId};
use crate::index::language::conventions::Words;
use crate::name;

const LOADERS: Words = Words("lazy lazyWith* dynamic loadable defineAsyncComponent");
const WRAPPERS: Words = Words("memo forwardRef observer");

impl<'t> Extractor<'t> {
    /// What a call that has been read stands for, if that is a component.
    pub(super) fn component_behind(&mut self, call: Node<'t>, arguments: &[TermId]) -> Option<TermId> {
        let (callee, first) = (call.field(Field::Callee)?, call.field(Field::Arguments)?.first()?);
        let word = callee.field(Field::Name).unwrap_or(callee).text();
        if first.kind() == Syntax::Identifier && first.text().starts_with(char::is_uppercase) {
            return arguments.first().copied().filter(|_| WRAPPERS.has(word));
        }
        let (start, links) =
            first.field(Field::Body).filter(|_| first.kind() == Syntax::Arrow && LOADERS.has(word))?.links();
        let specifier =
            imports::loaded_specifier(*links.last().filter(|_| start.kind() == Syntax::ImportKeyword)?)?;
        // In `.then((module) => ({ default: module.Page }))`, the last member that is read.
        let picked = links[0]
            .field(Field::Arguments)
            .filter(|_| links.len() > 1)
            .map(|it| it.descendants().filter(|it| it.kind() == Syntax::Member).last());
        let (scope, name) = (
            self.module(specifier, *links.last()?),
            picked.map_or(Some(name!("default")), |it| Some(it?.field(Field::Name)?.as_name()))?,
        );
        let component = self.walk.add(Term::Scoped { scope, name });
        if picked.is_none() {
            self.walk.site_of(Origin::Framework, name, specifier.start(), Access::Import, component);
        }
        Some(component)
    }
}
