//! Whether a site that is not bound to a symbol may still mean it.

use super::{Basis, Class, Edge, Resolver, Symbol, last_part};
use crate::facts::{Access, Flags, Kind, Name, Position, Term};
use crate::index::{Entry, FileId};

#[derive(Clone, Copy, Debug)]
pub struct Doubt {
    pub file: FileId,
    pub position: Position,
    /// Whether binding found the symbol among those that the site may mean.
    pub is_candidate: bool,
    pub is_call: bool,
}

impl Doubt {
    pub fn about(resolver: &Resolver, symbol: &Symbol, edge: &Edge, is_candidate: bool) -> Option<Doubt> {
        let (home, file) = (resolver.file(symbol.primary.file), resolver.file(edge.file));
        let holder = Name::existing(last_part(&symbol.container)).filter(|_| symbol.kind.is_member());
        // Code that names a class may have narrowed a value to it, in a way that typing did not follow.
        let names_holder = || {
            let has_bases = resolver
                .parent(symbol.primary)
                .is_some_and(|it| !home.outline().terms.items(resolver.decl(it).bases).is_empty());
            has_bases
                && edge.is_plain_call()
                && edge.body.sites.iter().any(|it| Some(it.name) == holder && it.access != Access::Call)
        };
        // Where a type is what its members are, an assignment may give a value the one that it lacks.
        let may_make_it_fit = || {
            edge.site.access == Access::Write
                && resolver.parent(symbol.primary).is_some_and(|it| resolver.decl(it).has(Flags::STRUCTURAL))
                && (file.id == home.id || holder.is_some_and(|it| file.outline().mentions(it)))
                && !file.rules().has_static_types()
        };
        let is_open = match edge.binding.class {
            Class::Precise => false,
            _ if is_candidate && edge.site.access != Access::Init => true,
            // One macro may call another that it is given by name.
            Class::External | Class::Unresolved
                if resolver.decl(symbol.primary).has(Flags::FUNCTION_LIKE)
                    && edge.site.access == Access::Read
                    && matches!(edge.named(), Term::Name(_)) =>
            {
                true
            }
            // Such as the name of a default export, or of the type around a place.
            _ if !symbol.kind.is_member() && file.language().lexicon.keywords.has(&edge.site.name) => false,
            Class::Syntactic => {
                let is_near = file.id == home.id || holder.is_some_and(|it| file.outline().mentions(it));
                edge.binding.basis.contains(Basis::GUESSED_RECEIVER) && is_near && symbol.kind.is_member()
            }
            // The rules of a deep language do not see a light one's declarations, and take them for a library's.
            Class::External if home.rules().is_light() => {
                !file.rules().is_light() && holder.is_none_or(|it| file.outline().mentions(it))
            }
            Class::External if edge.is_on_object() => names_holder() || may_make_it_fit(),
            // A framework or a bundler may put a module's names in scope with no import.
            Class::External => {
                let is_declared =
                    |it: &Entry| it.decl.file == file.id || resolver.file(it.decl.file).is_prelude;
                matches!(edge.named(), Term::Name(_))
                    && resolver.decl(symbol.primary).has(Flags::EXPORTED)
                    && symbol.container.is_empty()
                    && !resolver.entries(edge.site.name).iter().any(is_declared)
            }
            Class::Unresolved => {
                !edge.binding.basis.contains(Basis::THROUGH_VARIABLE) && is_written_as(resolver, symbol, edge)
            }
        };
        is_open.then(|| Doubt::at(edge, is_candidate))
    }

    pub fn at(edge: &Edge, is_candidate: bool) -> Doubt {
        Doubt { file: edge.file, position: edge.site.position, is_candidate, is_call: edge.is_plain_call() }
    }
}

/// Whether a site has a form in which a symbol of this kind can be named.
fn is_written_as(resolver: &Resolver, symbol: &Symbol, edge: &Edge) -> bool {
    let owner = edge.from().map(|it| resolver.decl(it).kind);
    match (edge.named(), edge.site.access) {
        (_, Access::Type) if symbol.kind.is_function() => symbol.name != edge.site.name,
        // A key gives a value to a member, and calls none.
        (_, Access::Init)
            if symbol.kind.is_function()
                && !resolver.parent(symbol.primary).is_some_and(|it| resolver.decl(it).kind.is_type()) =>
        {
            false
        }
        // A dot follows a module or a namespace only where dots qualify names.
        (Term::Member { .. }, _) => {
            symbol.kind.is_member() || resolver.file(edge.file).language().separator == "."
        }
        (Term::Name(_), _) if symbol.kind.is_member() && symbol.name == edge.site.name => {
            owner.is_some_and(|it| it != Kind::Function) || resolver.file(edge.file).rules().is_light()
        }
        _ => true,
    }
}
