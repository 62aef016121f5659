//! Collects what a language's extractor finds, and seals it with digests.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::leftovers::{Accounted, Word, bare, is_in_word};
use super::{
    Attribute, Body, BodyId, Decl, DeclId, Facts, Flags, Guard, Kind, LanguageId, Name, Origin, Outline,
    PackedBodies, Param, Signatures, Term, TermId, Terms, digest,
};

/// A longer signature is cut: it is a label, and the source is one read away.
const MAX_SIGNATURE_BYTES: usize = 400;

/// A longer argument of an attribute is prose, and a name lasts as long as the process.
const MAX_ARGUMENT_BYTES: usize = 120;

pub struct FactsBuilder {
    outline: Outline,
    bodies: Vec<Body>,
    signatures: String,
    shared: FxHashMap<Term, TermId>,
    accounted: Accounted,
    /// Each local's name, and the owner of its body.
    locals: Vec<(Name, Option<DeclId>)>,
}

impl FactsBuilder {
    pub fn new(language: LanguageId, text: &str) -> FactsBuilder {
        let unterminated = !text.is_empty() && !text.ends_with('\n');
        let line_count = memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32 + u32::from(unterminated);
        let outline = Outline { language, line_count, ..Outline::default() };
        let (bodies, signatures, shared, accounted, locals) = Default::default();
        FactsBuilder { outline, bodies, signatures, shared, accounted, locals }
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// Adds a declaration, whose terms must come from [`Self::term`] or [`Self::share`].
    pub fn declare(&mut self, decl: Decl) -> DeclId {
        self.outline.decls.push(decl);
        DeclId::at(self.outline.decls.len() - 1)
    }

    pub fn decl_mut(&mut self, id: DeclId) -> &mut Decl {
        &mut self.outline.decls[id.index()]
    }

    /// Adds a term for declarations to use.
    pub fn term(&mut self, term: Term) -> TermId {
        *self.shared.entry(term).or_insert_with(|| self.outline.terms.add(term))
    }

    pub fn list(&mut self, items: &[TermId]) -> TermId {
        self.outline.terms.add_list(items)
    }

    /// Copies a body's term for declarations to use, so that a signature is lowered only once.
    pub fn share(&mut self, from: &Terms, id: TermId) -> TermId {
        match from.get(id) {
            Term::Local(_) => TermId::UNKNOWN,
            Term::List { .. } => {
                let items: SmallVec<[TermId; 4]> =
                    from.items(id).iter().map(|&item| self.share(from, item)).collect();
                self.list(&items)
            }
            term => {
                let copy = term.map_children(|child| self.share(from, child));
                self.term(copy)
            }
        }
    }

    /// Keeps the head of a declaration, with its white space folded.
    pub fn signature(&mut self, head: &str) -> Range<u32> {
        let all = &mut self.signatures;
        let start = all.len();
        for word in head.split_whitespace() {
            if all.len() - start + word.len() > MAX_SIGNATURE_BYTES {
                all.push_str(" …");
                break;
            }
            if all.len() > start && !all.ends_with('(') {
                all.push(' ');
            }
            all.push_str(word);
        }
        start as u32..all.len() as u32
    }

    /// Adds a body and points its owner at it. One that says nothing is dropped.
    pub fn add_body(&mut self, mut body: Body) {
        self.locals.extend(body.locals.iter().map(|local| (local.name, body.owner)));
        if body.sites.is_empty() && body.markers.is_empty() && body.results.is_empty() {
            return;
        }
        body.sites.sort_by_key(|site| (site.position, site.origin));
        // A macro may repeat its argument.
        body.sites.dedup_by(|later, first| {
            later.origin == Origin::Expanded
                && (later.position, later.name, later.access) == (first.position, first.name, first.access)
        });
        if let Some(owner) = body.owner {
            self.decl_mut(owner).body = Some(BodyId::at(self.bodies.len()));
        }
        self.bodies.push(body);
    }

    /// Records what a manifest says. A key may be given many times.
    pub fn setting(&mut self, key: Name, values: &[&str]) {
        let params = values
            .iter()
            .map(|value| Param { ty: self.term(Term::Name(Name::new(value))), ..Param::default() });
        let params = params.collect();
        self.declare(Decl { name: key, kind: Kind::Setting, params, ..Decl::default() });
    }

    pub fn set_http(&mut self, http: super::http::HttpFacts) {
        self.outline.http = (!http.is_empty()).then(|| http.into());
    }

    pub fn attribute<'a>(&mut self, owner: DeclId, name: &str, arguments: impl IntoIterator<Item = &'a str>) {
        let arguments =
            arguments.into_iter().filter(|it| it.len() <= MAX_ARGUMENT_BYTES).map(Name::new).collect();
        self.outline.attributes.push(Attribute { owner, name: Name::new(name), arguments });
    }

    pub fn guard(&mut self, guard: Guard) {
        self.outline.guards.push(guard);
    }

    /// Notes lines that the parser could not make sense of.
    pub fn gap(&mut self, first_line: u32, last_line: u32) {
        self.outline.gaps.push((first_line, last_line));
    }

    /// Notes a word that has a meaning, though it is neither a declaration nor a site.
    pub fn account_for(&mut self, name: &str, line: u32) {
        self.accounted.names.push((Word::of(bare(name)), line));
    }

    pub fn finish(mut self) -> Facts {
        let accounted = Some(self.account().into());
        self.outline.attributes.sort_by_key(|attribute| attribute.owner);
        self.seal_declarations();
        let mut mentions: Vec<_> =
            self.bodies.iter().flat_map(|body| &body.sites).map(|site| site.name).collect();
        mentions.sort_unstable_by_key(|name| name.number());
        mentions.dedup();
        mentions.shrink_to_fit();
        self.outline.mentions = mentions;
        // A clone has no spare room, which shrinking in place may leave.
        self.outline.decls = self.outline.decls.clone();
        self.outline.signatures = Signatures::pack(&self.signatures);
        Facts { accounted, ..Facts::new(self.outline, PackedBodies::pack(&self.bodies)) }
    }

    fn account(&mut self) -> Accounted {
        let (mut accounted, word) = (std::mem::take(&mut self.accounted), |name: Name| Word::of(bare(&name)));
        let sites = self.bodies.iter().flat_map(Body::spelled_sites);
        accounted.names.extend(sites.map(|site| (word(site.name), site.position.line)));
        for decl in &self.outline.decls {
            accounted.names.push((word(decl.name), decl.position.line));
            let parameters = decl.params.iter().chain(&decl.generics);
            accounted.locals.extend(parameters.map(|it| (word(it.name), decl.start_line, decl.end_line)));
            if matches!(decl.kind, Kind::Import | Kind::Using) {
                accounted.lines.push((decl.start_line, decl.end_line));
            }
            if decl.kind == Kind::Namespace {
                let parts = decl.scope.split(|it| !is_in_word(it));
                accounted.names.extend(parts.map(|part| (Word::of(part), decl.position.line)));
            }
        }
        for &(name, owner) in &self.locals {
            let (first, last) =
                owner.map_or((0, u32::MAX), |it| (self.outline[it].start_line, self.outline[it].end_line));
            accounted.locals.push((word(name), first, last));
        }
        accounted
    }

    fn seal_declarations(&mut self) {
        let terms = self.outline.terms.digests();
        let param = |param: &Param| {
            let demands = (param.optional, param.variadic, param.passing);
            (param.name, terms.of(param.ty), terms.of(param.default), demands)
        };
        let mut repeats = FxHashMap::<u64, u64>::default();
        for index in 0..self.outline.decls.len() {
            let decl = &self.outline.decls[index];
            // A namespace is known by its name; which of its blocks holds a declaration is no matter.
            let parent = decl.parent.map(|id| &self.outline[id]).filter(|it| it.kind != Kind::Namespace);
            let inferred =
                decl.body.filter(|_| decl.has(Flags::INFERRED)).and_then(|id| self.bodies.get(id.index()));
            let own = digest(&(
                (decl.name, decl.kind, decl.flags, decl.scope, decl.condition),
                [decl.qualifier, decl.ty, decl.bases, decl.specialises].map(|term| terms.of(term)),
                decl.params.iter().map(param).collect::<SmallVec<[_; 8]>>(),
                decl.generics.iter().map(|generic| (generic.name, param(generic))).collect::<Vec<_>>(),
                parent.map(|parent| parent.digest),
                inferred.map(|body| body.digest()),
            ));
            let earlier = repeats.entry(own).or_default();
            self.outline.decls[index].digest = own.wrapping_add(*earlier);
            *earlier += 1;
        }
    }
}
