//! Turns bodies into facts.

mod expressions;
mod functions;
mod statements;

use super::{Identifier, Shaped};
use crate::facts::{Access, Decl, DeclId, Flags, Kind, Local, Name, Origin, Term, TermId};
use crate::index::language::Source;
use crate::syntax::Node;
use crate::syntax::body::TermList;
use crate::syntax::walk::{Extent, Walk};

/// What a language reads by itself. The value is the language's own state.
pub trait Reading: Default {
    type Kind: Shaped;

    /// The prelude's names for the type of a test, and for the result of a function that has none.
    fn truth() -> Name;
    fn void() -> Name;

    /// The name of the member behind an index, if a type may declare one.
    fn indexer() -> Option<Name> {
        None
    }

    /// The methods that a loop calls on its subject, and the end of a block on its resource.
    fn protocols() -> Protocols;

    /// The name of the method behind an operator, if a type may declare one.
    fn operator(_operator: &str) -> Option<Name> {
        None
    }

    fn ty(reader: &mut Reader<Self>, node: Node<Self::Kind>) -> TermId;

    /// A declaration, a construction, a tuple or an expression of its own.
    fn own(reader: &mut Reader<Self>, node: Node<Self::Kind>) -> TermId;

    /// The attributes of a parameter or a variable.
    fn attributes(reader: &mut Reader<Self>, holder: Node<Self::Kind>);

    /// Gives the variables that are in scope only where the pattern has matched, and binds any others.
    fn pattern(reader: &mut Reader<Self>, node: Node<Self::Kind>, subject: TermId) -> Vec<Local>;
}

pub struct Protocols {
    pub iterate: Name,
    pub release: Name,
}

pub struct Reader<'t, L> {
    pub walk: Walk<'t>,
    pub own: L,
    /// One for each function or lambda that is open.
    returns: Vec<Returns>,
    /// The values of each `switch` that is open.
    given: Vec<TermList>,
    /// The subject of each `?.` that is open.
    guarded: Vec<TermId>,
    /// Set while syntax is read a second time, whose sites are known already.
    is_muted: bool,
}

#[derive(Default)]
struct Returns {
    /// Unknown for a lambda.
    declared: TermId,
    values: TermList,
}

type At<'n, L> = Node<'n, <L as Reading>::Kind>;

impl<'t, L: Reading> Reader<'t, L> {
    pub fn new(source: &Source<'t>) -> Self {
        Reader {
            walk: Walk::new(source.language, source.text),
            own: L::default(),
            returns: Vec::new(),
            given: Vec::new(),
            guarded: Vec::new(),
            is_muted: false,
        }
    }

    /// A name, without the mark that lets a keyword be one.
    pub fn name_of(&self, identifier: At<L>) -> Name {
        Name::new(identifier.text().trim_start_matches('@'))
    }

    pub fn site(&mut self, identifier: At<L>, access: Access, term: TermId) {
        if !self.is_muted {
            self.walk.site(self.name_of(identifier), identifier.start(), access, term);
        }
    }

    /// Notes an annotation or an attribute, whose arguments may have names.
    pub fn annotate(&mut self, name: Name, whole: At<L>, arguments: Vec<(Option<Name>, TermId)>) {
        let named = |(name, value): (Option<Name>, TermId)| {
            name.map_or(value, |name| self.walk.add(Term::Named { name, value }))
        };
        let arguments: TermList = arguments.into_iter().map(named).collect();
        if !self.is_muted {
            self.walk.annotate(name, whole.range(), &arguments);
            if let Some(owner) = self.walk.owner() {
                self.walk.facts.attribute(owner, &name, []);
            }
        }
    }

    fn imply(&mut self, object: TermId, method: Name, at: At<L>) {
        if !self.is_muted {
            self.walk.imply(object, method, at.start());
        }
    }

    fn imply_operator(&mut self, operator: &str, [left, right]: [TermId; 2], at: Option<At<L>>) {
        let is_null = |it| self.walk.term(it) == Term::Null;
        let may_be_declared = !(self.is_muted
            || self.walk.is_plain(left) && self.walk.is_plain(right)
            || is_null(left)
            || is_null(right));
        if let Some((name, at)) = may_be_declared.then(|| L::operator(operator)).flatten().zip(at) {
            let term = self.walk.add(Term::Binary { op: name, left, right });
            self.walk.site_of(Origin::Implied, name, at.start(), Access::Call, term);
        }
    }

    pub fn member(&mut self, object: TermId, name: Name) -> TermId {
        self.walk.add(Term::Member { object, name, arrow: false })
    }

    pub fn apply(&mut self, generic: TermId, arguments: &[TermId]) -> TermId {
        let args = self.walk.list(arguments);
        self.walk.add(Term::Apply { generic, args })
    }

    /// A name's term with the type arguments that it is written with.
    pub fn with_generics(&mut self, term: TermId, identifier: Identifier<At<L>>) -> TermId {
        let Some(list) = identifier.generics else { return term };
        let mut arguments: TermList = list.children().map(|it| L::ty(self, it)).collect();
        // An unbound generic type has only the commas.
        let commas = list.children_and_tokens().filter(|it| it.text() == ",").count();
        arguments.resize(arguments.len().max(commas + 1), TermId::UNKNOWN);
        self.apply(term, &arguments)
    }

    /// A type's name, after its qualifier if it has one. It gets a site if it has an `access`.
    pub fn type_name(
        &mut self,
        qualifier: Option<TermId>,
        identifier: Identifier<At<L>>,
        access: Option<Access>,
    ) -> TermId {
        let name = self.name_of(identifier.name);
        let term = match qualifier {
            Some(scope) if self.walk.term(scope) == Term::Root => self.walk.add(Term::Scoped { scope, name }),
            Some(object) => self.member(object, name),
            None => self.walk.add(Term::Name(name)),
        };
        let term = self.with_generics(term, identifier);
        access.into_iter().for_each(|access| self.site(identifier.name, access, term));
        term
    }

    pub fn ty(&mut self, node: Option<At<L>>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| L::ty(self, node))
    }

    pub fn builtin(&mut self, name: Name, arguments: &[TermId]) -> TermId {
        let generic = self.walk.add(Term::Builtin(name));
        if arguments.is_empty() { generic } else { self.apply(generic, arguments) }
    }

    pub fn array(&mut self, item: TermId, dimensions: usize) -> TermId {
        (0..dimensions).fold(item, |ty, _| self.walk.add(Term::Array(ty)))
    }

    /// Some value of a type.
    pub fn instance(&mut self, ty: TermId) -> TermId {
        self.walk.add(Term::Cast { ty, value: TermId::UNKNOWN })
    }

    pub fn literal(&mut self, ty: Name) -> TermId {
        self.walk.add(Term::Literal { ty, zero: false })
    }

    /// Notes that a value must become a type.
    pub fn demand(&mut self, value: TermId, ty: TermId) {
        let is_settled = matches!(
            self.walk.term(value),
            Term::Literal { .. } | Term::Local(_) | Term::Null | Term::Binary { .. }
        );
        if ty.is_known() && value.is_known() && !is_settled {
            self.walk.add(Term::Unpack { value, pattern: ty });
        }
    }

    /// Notes that a value is stored in a place.
    pub fn store(&mut self, value: TermId, place: TermId) {
        let ty = self.walk.add(Term::TypeOf(place));
        self.demand(value, ty);
    }

    /// One of some values.
    pub fn one_of(&mut self, values: &[TermId]) -> TermId {
        match values {
            [] => TermId::UNKNOWN,
            [only] => *only,
            _ => {
                let (first, rest) = values.split_at(values.len() / 2);
                let term = Term::Either(self.one_of(first), self.one_of(rest));
                self.walk.add(term)
            }
        }
    }

    pub fn muted_if<T>(&mut self, is_muted: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_muted;
        self.is_muted |= is_muted;
        let result = read(self);
        self.is_muted = outer;
        result
    }

    /// Runs `read`, and then ends the scope of the locals that it bound.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.walk.builder().mark();
        let result = read(self);
        self.walk.builder().restore(mark);
        result
    }

    /// Declares each part of a dotted name as a namespace that answers do not list, and gives the whole.
    pub fn namespaces<'n>(&mut self, parts: impl Iterator<Item = &'n str>, at: At<L>) -> Name {
        let mut path = String::new();
        for part in parts {
            let scope = self.walk.scope_of(Name::new(&path));
            let decl = Decl {
                name: Name::new(part),
                kind: Kind::Namespace,
                flags: Flags::HIDDEN,
                scope,
                ..Decl::default()
            };
            self.hidden(decl, at);
            path.extend([if path.is_empty() { "" } else { "." }, part]);
        }
        Name::new(&path)
    }

    /// Declares what the text only implies.
    pub fn hidden(&mut self, mut decl: Decl, at: At<L>) -> DeclId {
        decl.flags |= Flags::HIDDEN;
        let start = at.start();
        self.walk.declare(decl, Extent { whole: start..start, name: start, head: start..start })
    }

    pub fn set_type(&mut self, id: DeclId, ty: TermId) {
        self.walk.facts.decl_mut(id).ty = self.walk.share(ty);
    }

    pub fn set_bases(&mut self, id: DeclId, bases: &[TermId]) {
        let list = self.walk.list(bases);
        self.walk.facts.decl_mut(id).bases = self.walk.share(list);
    }

    /// A type that is all of these, for the outline.
    pub fn bound(&mut self, types: &[TermId]) -> TermId {
        let all = types.iter().copied().reduce(|one, other| self.walk.add(Term::Both(one, other)));
        self.walk.share(all.unwrap_or_default())
    }
}
