//! The state of one walk over a file, for languages that need no preprocessor.
//!
//! A language reads its syntax and tells the [`Walk`] what it finds. Terms go to the body that is
//! open; [`Walk::share`] copies to the outline what a declaration offers to others.
//! `resolve::infer` says how each kind of declaration and term is understood.

pub mod details;
mod locals;
mod rounds;
mod supplied;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::details::Details;
use super::body::BodyBuilder;
use crate::facts::{
    Access, Allowance, Body, Decl, DeclId, Facts, FactsBuilder, Flags, Guard, Kind, LocalId, Marker, Name,
    Origin, Position, Site, Term, TermId,
};
use crate::index::language::Language;
use crate::index::language::lexicon::{self, Lexicon};
pub use locals::BranchMark;
pub use rounds::Round;

/// More than any signature keeps.
const MAX_HEAD_BYTES: usize = 4096;

pub struct Walk<'t> {
    text: &'t str,
    separator: &'static str,
    lexicon: &'static Lexicon,
    line_starts: Vec<usize>,
    pub facts: FactsBuilder,
    /// The top of the file, then each declaration that is open.
    open: Vec<Open>,
    closed: Vec<(Body, Details)>,
    supplied: Vec<supplied::Supplied>,
    /// The condition that holds from each of some offsets on, in order. See [`Decl::condition`].
    pub conditions: Vec<(usize, Name)>,
}

#[derive(Default)]
struct Open {
    builder: BodyBuilder,
    details: Details,
    /// The qualified name that declarations inside it have as their scope.
    scope: Name,
    /// The copies that it has of outer bodies' locals.
    captured: FxHashMap<(usize, LocalId), LocalId>,
    /// Each local that an assignment or a narrowing replaced, and whether by an assignment.
    replaced: Vec<(Name, LocalId, bool)>,
    /// Its members that hide the locals of the bodies around it.
    hiding: Vec<Name>,
}

/// Where a declaration stands, in bytes.
pub struct Extent {
    /// With its decorators or attributes, and without the comment above.
    pub whole: Range<usize>,
    pub name: usize,
    /// What its signature shows.
    pub head: Range<usize>,
}

impl<'t> Walk<'t> {
    pub fn new(language: &Language, text: &'t str) -> Walk<'t> {
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Walk {
            text,
            separator: language.separator,
            lexicon: language.lexicon,
            line_starts: std::iter::once(0).chain(after_newlines).collect(),
            facts: FactsBuilder::new(language.id, text),
            open: vec![Open::default()],
            conditions: Vec::new(),
            closed: Vec::new(),
            supplied: Vec::new(),
        }
    }

    /// `errors` are the ranges that the parser could not read.
    pub fn finish(mut self, errors: &[Range<usize>]) -> Facts {
        for error in errors {
            self.facts.gap(self.position(error.start).line, self.position(error.end).line);
        }
        let open = self.open.into_iter().map(|open| open.builder.body);
        for body in self.closed.into_iter().map(|(body, _)| body).chain(open) {
            self.facts.add_body(body);
        }
        self.facts.finish()
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.in_file(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position { line: line as u32, column: (offset - self.line_starts[line - 1]) as u32 }
    }

    pub fn offset(&self, position: Position) -> usize {
        self.line_starts[position.line as usize - 1] + position.column as usize
    }

    /// Readies the details for [`Self::bodies`].
    pub fn sort_details(&mut self) {
        let open = self.open.iter_mut().map(|open| &mut open.details);
        for details in self.closed.iter_mut().map(|(_, details)| details).chain(open) {
            details.of_terms.sort_by_key(|(term, _)| *term);
            details.of_locals.sort_by_key(|(local, _)| local.index());
        }
    }

    pub fn bodies(&self) -> impl Iterator<Item = (&Body, &Details)> {
        let open = self.open.iter().map(|open| (&open.builder.body, &open.details));
        self.closed.iter().map(|(body, details)| (body, details)).chain(open)
    }

    /// The innermost declaration that is open.
    pub fn owner(&self) -> Option<DeclId> {
        self.body().owner
    }

    pub fn body(&self) -> &Body {
        &self.top().builder.body
    }

    pub fn builder(&mut self) -> &mut BodyBuilder {
        &mut self.top_mut().builder
    }

    pub fn add(&mut self, term: Term) -> TermId {
        self.builder().add(term)
    }

    pub fn list(&mut self, items: &[TermId]) -> TermId {
        self.builder().list(items)
    }

    pub fn term(&self, id: TermId) -> Term {
        self.body().terms.get(id)
    }

    /// Copies a term of the open body to the outline.
    pub fn share(&mut self, id: TermId) -> TermId {
        self.facts.share(&self.open[self.open.len() - 1].builder.body.terms, id)
    }

    pub fn site(&mut self, name: Name, offset: usize, access: Access, term: TermId) {
        self.site_of(Origin::Written, name, offset, access, term);
    }

    pub fn site_of(&mut self, origin: Origin, name: Name, offset: usize, access: Access, term: TermId) {
        let (condition, position) = (self.condition_at(offset), self.position(offset));
        let site = Site { name, access, term, condition, position, origin };
        self.builder().body.sites.extend((!name.is_empty()).then_some(site));
    }

    /// Whether a value is a literal of the language's own.
    pub fn is_plain(&self, value: TermId) -> bool {
        matches!(self.term(value), Term::Text { .. } | Term::Literal { .. } | Term::List { .. } | Term::Null)
    }

    /// Notes that the syntax at an offset calls a method of an object, if its class has one.
    pub fn imply(&mut self, object: TermId, method: Name, offset: usize) {
        if object.is_known() && !self.is_plain(object) {
            let term = self.add(Term::Member { object, name: method, arrow: false });
            self.site_of(Origin::Implied, method, offset, Access::Call, term);
        }
    }

    pub fn marker(&mut self, keyword: Name, offset: usize) {
        let position = self.position(offset);
        self.builder().body.markers.push(Marker { keyword, position });
    }

    /// Notes that the code in a range allows for a fault in its uses of a name.
    pub fn guard(&mut self, name: Name, range: Range<usize>, allows: Allowance) {
        let [first_line, last_line] = [range.start, range.end].map(|offset| self.position(offset).line);
        self.facts.guard(Guard { name, first_line, last_line, allows });
    }

    /// A call of a method that the syntax implies, as a loop does. It has no site.
    pub fn implied_call(&mut self, object: TermId, method: Name, arguments: &[TermId]) -> TermId {
        let callee = self.add(Term::Member { object, name: method, arrow: false });
        self.call(callee, arguments)
    }

    /// A call of a function of the prelude, which is how syntax such as a list display gets its type.
    pub fn prelude_call(&mut self, function: Name, arguments: &[TermId]) -> TermId {
        let callee = self.add(Term::Builtin(function));
        self.call(callee, arguments)
    }

    /// Adds a declaration that has no body. Its parent is the open one unless it names another, and
    /// its scope follows from its parent unless it has one.
    pub fn declare(&mut self, mut decl: Decl, mut extent: Extent) -> DeclId {
        if let Some(supplied) = self.supplied_at(extent.name) {
            extent.whole = supplied.used.clone();
            decl.flags |= Flags::SUPPLIED;
        }
        decl.parent = decl.parent.or(self.owner());
        if decl.scope.is_empty() {
            let parent = self.open.iter().rfind(|open| open.builder.body.owner == decl.parent);
            decl.scope = parent.map_or(Name::EMPTY, |parent| parent.scope);
        }
        if decl.condition.is_empty() {
            decl.condition = self.condition_at(extent.name);
        }
        decl.position = self.position(extent.name);
        decl.start_line = self.position(extent.whole.start).line;
        decl.end_line = self.position(extent.whole.end.saturating_sub(1).max(extent.whole.start)).line;
        // On one line, a comment would seem to swallow the rest of a signature.
        let head = self.text_at(extent.head);
        let head = &head[..head.floor_char_boundary(MAX_HEAD_BYTES)];
        let head = if head.contains('\n') {
            lexicon::without_comments(self.lexicon, head).to_string()
        } else {
            head.to_owned()
        };
        decl.signature = self.facts.signature(&head);
        self.facts.declare(decl)
    }

    /// Adds a declaration whose type is that of a value of the open body, which keeps the value's sites.
    pub fn declare_inferred(&mut self, mut decl: Decl, extent: Extent, value: TermId) -> DeclId {
        decl.flags |= Flags::INFERRED;
        let (id, from) = (self.open_decl(decl, extent), self.open.len() - 2);
        self.details().lender = Some(self.open[from].builder.body.owner);
        self.give(value);
        let copy = self.copy_term(from, value, 0);
        self.close_decl(&[copy]);
        id
    }

    /// Adds a declaration and opens its body. Fill in its types through `facts.decl_mut` as they are read.
    pub fn open_decl(&mut self, decl: Decl, extent: Extent) -> DeclId {
        let id = self.declare(decl, extent);
        let Decl { scope, name, kind, .. } = self.facts.outline()[id];
        let mut open = Open {
            scope: if kind == Kind::Impl { scope } else { self.qualify(scope, name) },
            ..Open::default()
        };
        open.builder.body.owner = Some(id);
        self.open.push(open);
        id
    }

    /// Puts what is declared from here to the end of the open declaration under another name than its own.
    pub fn name_scope(&mut self, name: Name) {
        let outer = self.owner().map_or(Name::EMPTY, |owner| self.facts.outline()[owner].scope);
        self.top_mut().scope = self.qualify(outer, name);
    }

    /// The qualified name of something that is declared here under a name.
    pub fn scope_of(&self, name: Name) -> Name {
        self.qualify(self.top().scope, name)
    }

    /// `results` are what it returns or is initialised with. They are kept if it is [`Flags::INFERRED`].
    pub fn close_decl(&mut self, results: &[TermId]) {
        let Some(owner) = self.owner() else { return };
        if self.facts.outline()[owner].has(Flags::INFERRED) {
            self.builder().body.results.extend(results.iter().filter(|result| result.is_known()));
        }
        let closed = self.open.pop().unwrap_or_default();
        self.closed.push((closed.builder.body, closed.details));
    }

    fn condition_at(&self, offset: usize) -> Name {
        let started = self.conditions.partition_point(|it| it.0 <= offset);
        self.conditions[..started].last().map_or(Name::EMPTY, |it| it.1)
    }

    fn qualify(&self, scope: Name, name: Name) -> Name {
        match (scope.is_empty(), name.is_empty()) {
            (true, _) => name,
            (_, true) => scope,
            _ => Name::new(&format!("{scope}{}{name}", self.separator)),
        }
    }

    fn top(&self) -> &Open {
        &self.open[self.open.len() - 1]
    }

    fn top_mut(&mut self) -> &mut Open {
        let last = self.open.len() - 1;
        &mut self.open[last]
    }
}
