//! The rules of the light tier: a name means the nearest declaration of that name, and every binding is a guess.

use itertools::Itertools;

use super::{Basis, Binding, Certainty, Fault, Frame, MemberSort, Resolver, Rules, Symbol, SymbolId};
use crate::facts::{Access, Decl, Flags, Kind, Name, Site, Term, TermId, Terms, digest};
use crate::index::language::Links;
use crate::index::language::conventions::Words;
use crate::index::{DeclRef, File, FileId};
use crate::paths::file_name;

const MAX_RIVALS: usize = 8;
const MAX_ANCESTORS: usize = 16;

pub struct ByName {
    /// Whether a bare name may be a member of the class around it.
    pub has_implicit_receiver: bool,
    /// Whether several files may declare parts of one type.
    pub reopens_types: bool,
    /// The other families whose declarations its code may name.
    pub neighbours: &'static [&'static str],
    /// Methods of the standard library, which a receiver of unknown type more likely has.
    pub common_names: Words,
}

/// One name, as seen from one file.
struct Search<'r, 's> {
    rules: &'r ByName,
    resolver: &'r Resolver<'s>,
    file: FileId,
    namesakes: Vec<DeclRef>,
}

impl ByName {
    fn search<'r, 's>(
        &'r self,
        resolver: &'r Resolver<'s>,
        file: FileId,
        name: Name,
        access: Access,
    ) -> Search<'r, 's> {
        let family = resolver.file(file).language().family;
        let counts = |&at: &DeclRef| {
            let (decl, theirs) = (resolver.decl(at), resolver.file(at.file).language().family);
            let fits = match access {
                Access::Call => decl.kind.is_function() || decl.kind.is_type() || decl.kind == Kind::Macro,
                Access::Type => decl.kind.is_type() || decl.kind == Kind::Module,
                _ => !matches!(decl.kind, Kind::Import | Kind::Namespace | Kind::Route),
            };
            fits && (theirs == family || self.neighbours.contains(&theirs))
                && resolver.snapshot().is_listed(at)
                && !decl.has(Flags::TEST)
                && (at.file == file || !decl.has(Flags::PRIVATE))
                && !(decl.has(Flags::CONSTRUCTOR)
                    && resolver.parent(at).is_some_and(|it| resolver.decl(it).name == name))
        };
        let namesakes = resolver.entries(name).iter().map(|entry| entry.decl).filter(counts).collect();
        Search { rules: self, resolver, file, namesakes }
    }

    /// The names of a type, and of those above it, nearest first.
    fn lineage(&self, resolver: &Resolver, file: FileId, ty: Name) -> Vec<Name> {
        let (mut names, mut next) = (vec![ty], 0);
        while let Some(&name) = names.get(next).filter(|_| next < MAX_ANCESTORS) {
            let nearest = self.search(resolver, file, name, Access::Type).nearest();
            let parts = nearest.into_iter().flat_map(|it| resolver.symbol(it).declarations.clone());
            let bases = parts.flat_map(|it| base_names(resolver, it)).unique();
            names.extend(bases.filter(|it| !names.contains(it)).collect_vec());
            next += 1;
        }
        names
    }
}

impl Search<'_, '_> {
    fn nearest(&self) -> Option<DeclRef> {
        self.namesakes.iter().copied().min_by_key(|&it| self.resolver.nearness(self.file, it))
    }

    fn among(&self, basis: Basis, passes: impl Fn(DeclRef, &Decl) -> bool) -> Option<Binding> {
        let mut found =
            self.namesakes.iter().copied().filter(|&it| passes(it, self.resolver.decl(it))).collect_vec();
        if found.iter().any(|it| it.file == self.file) {
            found.retain(|it| it.file == self.file);
        }
        found.sort_by_cached_key(|&it| self.resolver.nearness(self.file, it));
        let mut symbols = found.into_iter().map(|it| self.resolver.symbol(it).primary).unique();
        let (target, rivals) = (symbols.next()?, symbols.take(MAX_RIVALS).collect_vec());
        Some(Binding {
            ambiguous: !rivals.is_empty(),
            rivals,
            ..Binding::to(target, basis | Basis::NAME_AND_SCOPE)
        })
    }

    fn in_scopes(&self, frame: &Frame) -> Option<Binding> {
        let (resolver, separator) = (self.resolver, self.resolver.file(self.file).language().separator);
        let is_seen = |decl: &Decl| {
            self.rules.has_implicit_receiver || !decl.kind.is_member() && !decl.qualifier.is_known()
        };
        let around =
            std::iter::successors(frame.owner, |&it| resolver.parent(it)).map(|it| resolver.decl(it));
        let in_scope =
            |scope: &str| self.among(Basis::ENCLOSING_SCOPE, |_, it| *it.scope == *scope && is_seen(it));
        let mut scopes = around
            .flat_map(|it| [qualified(it, separator), it.scope.to_string()])
            .filter(|it| !it.is_empty());
        scopes
            .find_map(|scope| in_scope(&scope))
            .or_else(|| self.in_own_type(frame, 0).filter(|_| self.rules.has_implicit_receiver))
            .or_else(|| self.among(Basis::SAME_FILE, |at, it| at.file == self.file && it.scope.is_empty()))
    }

    /// `skipped` is 1 to start from the bases.
    fn in_own_type(&self, frame: &Frame, skipped: usize) -> Option<Binding> {
        let around = std::iter::successors(frame.owner, |&it| self.resolver.parent(it))
            .map(|it| self.resolver.decl(it));
        let mut holders = around.filter_map(|it| match it.kind {
            kind if kind.is_type() || matches!(kind, Kind::Impl | Kind::Module) => Some(it.name),
            _ => it.qualifier.is_known().then(|| Name::new(last_part(&it.scope))),
        });
        self.in_type(holders.next()?, skipped, Basis::CURRENT_CLASS)
    }

    fn in_type(&self, ty: Name, skipped: usize, basis: Basis) -> Option<Binding> {
        let mut lineage = self.rules.lineage(self.resolver, self.file, ty).into_iter().skip(skipped);
        lineage.find_map(|ty| self.among(basis, |_, it| last_part(&it.scope) == &*ty))
    }

    fn on_receiver(&self, frame: &Frame, terms: &Terms, object: TermId, name: Name) -> Binding {
        let (word, ty) = match terms.get(object) {
            Term::This | Term::Super => {
                let own = self.in_own_type(frame, usize::from(terms.get(object) == Term::Super));
                return own.unwrap_or_else(|| self.by_name_alone(name, |_| true));
            }
            Term::Local(id) => match frame.body.as_ref().and_then(|body| body.local(id)) {
                Some(local) => (local.name, terms.last_name(local.ty)),
                None => (Name::EMPTY, None),
            },
            Term::Member { object, name, .. } if terms.get(object) != Term::This => (name, None),
            Term::Name(name) | Term::Member { name, .. } => (name, self.type_of_datum(frame, name)),
            _ => (Name::EMPTY, None),
        };
        let is_in_file = |at: DeclRef, _: &Decl| {
            file_name(&self.resolver.file(at.file).path).split('.').next() == Some(&word)
        };
        let found = ty.and_then(|it| self.in_type(it, 0, Basis::RECEIVER_TYPE)).or_else(|| {
            let word = Some(word).filter(|it| !it.is_empty())?;
            self.in_type(word, 0, Basis::QUALIFIED_NAME)
                .or_else(|| self.among(Basis::QUALIFIED_NAME, is_in_file))
        });
        let is_type = word.starts_with(char::is_uppercase) && !matches!(terms.get(object), Term::Local(_));
        let stated = ty.or(is_type.then_some(word));
        let is_library = |it: Name| {
            it.len() > 1 && self.rules.search(self.resolver, self.file, it, Access::Read).namesakes.is_empty()
        };
        match found {
            Some(found) => found,
            // Only a function that extends a type can be called on a library's.
            None if stated.is_some_and(is_library) => {
                match self.by_name_alone(name, |it| !it.kind.is_member()) {
                    guess if ty.is_some() && (guess.target.is_some() || !guess.rivals.is_empty()) => guess,
                    _ => Binding::external(),
                }
            }
            None => self.by_name_alone(name, |_| true),
        }
    }

    fn type_of_datum(&self, frame: &Frame, name: Name) -> Option<Name> {
        let search = self.rules.search(self.resolver, self.file, name, Access::Read);
        let datum = search.in_scopes(frame).or_else(|| search.in_own_type(frame, 0))?.target?;
        let decl = self.resolver.decl(datum);
        self.resolver.file(datum.file).outline().terms.last_name(decl.ty).filter(|_| decl.kind.is_data())
    }

    fn by_name_alone(&self, name: Name, passes: impl Fn(&Decl) -> bool) -> Binding {
        let fitting = self.namesakes.iter().copied().filter(|&it| passes(self.resolver.decl(it)));
        let primaries = fitting.map(|it| self.resolver.symbol(it).primary);
        let homes = primaries.unique_by(|&it| (it.file, self.resolver.decl(it).scope)).collect_vec();
        let guess = self.resolver.guess(self.file, homes, self.rules.common_names.has(&name), Basis::empty());
        // Each overload is as likely as the first.
        let overloads = guess.target.filter(|_| !guess.ambiguous).and_then(|home| {
            self.among(Basis::NAME_ONLY, |at, it| {
                at.file == home.file && it.scope == self.resolver.decl(home).scope
            })
        });
        overloads.unwrap_or(guess)
    }

    /// A call of a class runs a constructor, and one of a method may run an override.
    fn called(&self, mut binding: Binding) -> Binding {
        let Some(target) = binding.target else { return binding };
        let (resolver, kind) = (self.resolver, self.resolver.decl(target).kind);
        binding.basis.set(Basis::VIRTUAL_CALL, kind == Kind::Method);
        let all = if kind.is_type() {
            resolver.file(target.file).rules().constructors(resolver, target)
        } else {
            Vec::new()
        };
        let mut constructors =
            all.into_iter().filter(|&it| it != target).map(|it| resolver.symbol(it).primary).unique();
        if let Some(first) = constructors.next() {
            binding.rivals.extend(constructors);
            (binding.target, binding.through, binding.ambiguous) =
                (Some(first), Some(target), !binding.rivals.is_empty());
            binding.basis |= Basis::CONSTRUCTOR;
        }
        binding
    }
}

impl Rules for ByName {
    fn links(&self, _: &Resolver, _: &File, _: &Decl) -> Links {
        Links::new()
    }

    fn is_light(&self) -> bool {
        true
    }

    fn neighbours(&self) -> &[&str] {
        self.neighbours
    }

    fn bind(&self, resolver: &Resolver, frame: &Frame, site: &Site) -> Binding {
        let Some(terms) = frame.body.as_ref().map(|body| &body.terms) else {
            return Binding::unresolved(Basis::empty());
        };
        let named = if let Term::Call { callee, .. } = terms.get(site.term) { callee } else { site.term };
        let search = self.search(resolver, frame.file, site.name, site.access);
        let binding = match terms.get(named) {
            Term::Local(_) => Binding::unresolved(Basis::THROUGH_VARIABLE),
            _ if search.namesakes.is_empty() => Binding::external(),
            Term::Member { object, .. } => search.on_receiver(frame, terms, object, site.name),
            _ => search.in_scopes(frame).unwrap_or_else(|| {
                let is_free = |it: &Decl| !it.kind.is_member() && !it.qualifier.is_known();
                let has_free = search.namesakes.iter().any(|&it| is_free(resolver.decl(it)));
                // A method may be imported, or mixed in.
                let may_be_member = !has_free && self.has_implicit_receiver && site.access == Access::Call;
                search.by_name_alone(site.name, |it| is_free(it) || may_be_member)
            }),
        };
        if site.access == Access::Call { search.called(binding) } else { binding }
    }

    fn site_fault(&self, resolver: &Resolver, frame: &Frame, site: &Site) -> Option<Fault> {
        let is_missing = site.access != Access::Read
            && self.search(resolver, frame.file, site.name, site.access).namesakes.is_empty();
        is_missing.then(|| Fault::missing(Certainty::Doubtful))
    }

    fn declaration_fault(&self, _: &Resolver, _: DeclRef) -> Option<Fault> {
        None
    }

    fn clashes(&self, _: &Resolver, _: DeclRef) -> Vec<Fault> {
        Vec::new()
    }

    /// The overloads and the clauses that one file gives a name are one symbol, since no call tells them apart.
    fn symbol(&self, resolver: &Resolver, at: DeclRef) -> Symbol {
        let (file, decl) = (resolver.file(at.file), resolver.decl(at));
        let is_shared = self.reopens_types
            && (decl.kind.is_class() || decl.kind == Kind::Module || !decl.scope.is_empty());
        let is_same = |it: &DeclRef| {
            let other = resolver.decl(*it);
            (it.file == at.file || is_shared && resolver.file(it.file).language().id == file.language().id)
                && (other.scope, other.kind, other.has(Flags::TEST))
                    == (decl.scope, decl.kind, decl.has(Flags::TEST))
        };
        let own = resolver.entries(decl.name).iter().map(|entry| entry.decl).filter(is_same);
        let declarations =
            own.chain([at]).sorted_by_key(|&it| resolver.snapshot().place(it)).dedup().collect_vec();
        let home = if is_shared { file.language().name } else { &file.path };
        Symbol {
            id: SymbolId::new(
                decl.name,
                digest(&(home, decl.scope, decl.name, decl.kind, decl.has(Flags::TEST))),
            ),
            name: decl.name,
            container: decl.scope,
            qualified_name: qualified(decl, file.language().separator),
            kind: decl.kind,
            primary: declarations
                .iter()
                .copied()
                .find(|&it| resolver.decl(it).is_definition())
                .unwrap_or(declarations[0]),
            declarations,
        }
    }

    fn overridden(&self, resolver: &Resolver, method: DeclRef) -> Vec<DeclRef> {
        let decl = resolver.decl(method);
        let Some(class) = resolver.parent(method).filter(|_| !decl.has(Flags::CONSTRUCTOR)) else {
            return Vec::new();
        };
        let search = self.search(resolver, method.file, decl.name, Access::Call);
        let bases = self.lineage(resolver, method.file, resolver.decl(class).name).into_iter().skip(1);
        bases
            .filter_map(|ty| search.among(Basis::empty(), |_, it| last_part(&it.scope) == &*ty)?.target)
            .collect()
    }

    fn supertypes(&self, resolver: &Resolver, ty: DeclRef) -> Vec<DeclRef> {
        let nearest = |name| {
            let mut search = self.search(resolver, ty.file, name, Access::Type);
            search.namesakes.retain(|&it| it != ty);
            search.nearest()
        };
        let parts = resolver.symbol(ty).declarations.clone();
        parts.into_iter().flat_map(|it| base_names(resolver, it)).unique().filter_map(nearest).collect()
    }

    fn is_called_implicitly(&self, resolver: &Resolver, function: &Symbol) -> bool {
        resolver.decl(function.primary).has(Flags::CONSTRUCTOR)
    }

    fn constructors(&self, resolver: &Resolver, class: DeclRef) -> Vec<DeclRef> {
        resolver.members(class, MemberSort::Flagged(Flags::CONSTRUCTOR.bits())).collect()
    }

    fn spellings(&self, resolver: &Resolver, symbol: &Symbol) -> Vec<Name> {
        let class =
            resolver.parent(symbol.primary).filter(|_| resolver.decl(symbol.primary).has(Flags::CONSTRUCTOR));
        [symbol.name].into_iter().chain(class.map(|it| resolver.decl(it).name)).dedup().collect()
    }
}

fn base_names<'s>(resolver: &Resolver<'s>, ty: DeclRef) -> impl Iterator<Item = Name> + use<'s> {
    let terms = &resolver.file(ty.file).outline().terms;
    terms.items(resolver.decl(ty).bases).iter().filter_map(|&it| terms.last_name(it))
}

fn qualified(decl: &Decl, separator: &str) -> String {
    if decl.scope.is_empty() {
        decl.name.to_string()
    } else {
        format!("{}{separator}{}", decl.scope, decl.name)
    }
}

/// The last name of a qualified one.
pub fn last_part(scope: &str) -> &str {
    scope.rsplit(['.', ':', '\\']).next().unwrap_or(scope)
}
