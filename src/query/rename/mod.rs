//! The edits that rename a symbol. Only what is bound with no guess is changed.

mod clashes;
mod edits;
mod patch;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

pub use self::edits::Edit;
use self::edits::{Page, Role};
use super::unseen;
use crate::facts::{Access, Flags, Kind, Name, Origin, Position, Term};
use crate::index::{DeclRef, File, FileId};
use crate::paths::{file_name, folder, join};
use crate::project::{Project, Stale};
use crate::protocol::Selection;
use crate::protocol::unlisted::Unlisted;
use crate::resolve::{Basis, Class, Doubt, Relation, Resolver, Symbol, Use, uses_with};

/// A rename lists more unseen places than other answers, since each needs a look.
const PLACES_SHOWN: usize = 50;

pub struct Plan<'s> {
    /// In order of path and place.
    pub edits: Vec<(&'s File, Vec<Edit>)>,
    pub patch: String,
    pub unlisted: Unlisted,
}

pub enum Refusal {
    Stale,
    Invalid(String),
}

impl From<Stale> for Refusal {
    fn from(_: Stale) -> Refusal {
        Refusal::Stale
    }
}

/// The symbols that must change together, and their uses.
struct Renaming<'r, 's> {
    resolver: &'r Resolver<'s>,
    old: Name,
    new: Name,
    family: Vec<Arc<Symbol>>,
    /// Those that spell the old name and surely mean one of the family.
    uses: Vec<Use>,
    doubts: Vec<Doubt>,
}

/// Runs on the current rayon pool.
pub fn plan<'s>(
    project: &Project,
    resolver: &Resolver<'s>,
    symbol: &Arc<Symbol>,
    new: &str,
) -> Result<Plan<'s>, Refusal> {
    clashes::check_name(resolver, symbol, new).map_err(Refusal::Invalid)?;
    let mut renaming = Renaming {
        resolver,
        old: symbol.name,
        new: Name::new(new),
        family: family(resolver, symbol),
        uses: Vec::new(),
        doubts: Vec::new(),
    };
    renaming.gather();
    renaming.doubts.extend(renaming.keys_that_may_fit());
    renaming.doubts.extend(renaming.macros_that_paste_it());
    renaming.check().map_err(Refusal::Invalid)?;

    let declared = renaming.family.iter().flat_map(|it| &it.declarations).map(|it| it.file);
    let files =
        declared.chain(renaming.uses.iter().map(|it| it.edge.file)).unique().map(|id| resolver.file(id));
    let (mut edits, mut patch, mut strings) = (Vec::new(), String::new(), Vec::new());
    let uses = renaming.uses.iter().into_group_map_by(|it| it.edge.file);
    let mut doubts = renaming.doubts.clone();
    for file in files.filter(|it| !it.is_prelude).sorted_by_key(|it| &it.path) {
        let (text, bytes) = (project.source(file)?, project.bytes(file)?);
        let mut page = Page::new(file, &text, renaming.old, renaming.new);
        renaming.edit_declarations(&mut page, file).map_err(Refusal::Invalid)?;
        for used in uses.get(&file.id).into_iter().flatten() {
            doubts.extend((!renaming.edit_use(&mut page, used)).then(|| Doubt::at(&used.edge, true)));
        }
        strings.extend(page.rename_in_export_lists().into_iter().map(|line| (&*file.path, line)));
        let own = page.finish();
        patch += &patch::of_file(&file.path, renaming.moved(file).as_deref(), &bytes, &text, &own);
        edits.push((file, own));
    }

    let (sought, selection) = (
        unseen::Sought::new(resolver, symbol),
        Selection { unseen_limit: Some(PLACES_SHOWN), ..Selection::default() },
    );
    let mut search = unseen::Search::new(project, resolver.snapshot(), &selection);
    doubts.iter().for_each(|doubt| search.add_doubt(&sought, resolver.file(doubt.file), doubt));
    search.add_words(&sought);
    if renaming.may_override_library() {
        search.add_implicit(&sought, resolver.decl(symbol.primary).position.line);
    }
    Ok(Plan { edits, patch, unlisted: search.finish(strings.into_iter())? })
}

/// A method with all that it overrides and all that overrides it; a type with the members that bear its name.
fn family(resolver: &Resolver, symbol: &Arc<Symbol>) -> Vec<Arc<Symbol>> {
    let (mut family, mut next) = (vec![symbol.clone()], 0);
    while let Some(member) = family.get(next).cloned() {
        let is_namesake = |name: Name| name.trim_start_matches('~') == &*symbol.name;
        let kin = match member.kind.is_type() {
            true => {
                let inside = member.declarations.iter().flat_map(|&it| {
                    resolver
                        .file(it.file)
                        .outline()
                        .children(it.id)
                        .map(move |(id, decl)| (DeclRef { id, ..it }, decl))
                });
                inside
                    .filter(|(_, it)| {
                        it.kind.is_function() && (it.has(Flags::CONSTRUCTOR) || it.name.starts_with('~'))
                    })
                    .map(|it| it.0)
                    .collect_vec()
            }
            false if member.kind.is_member() => {
                let below = resolver
                    .implementations(&member)
                    .into_iter()
                    .filter(|it| !matches!(it.relation, Relation::Stored(..)));
                let above = resolver.ancestors(&member).into_iter().map(|it| it.at);
                above.chain(below.map(|it| it.at)).chain(related_by_shape(resolver, &member)).collect()
            }
            false => Vec::new(),
        };
        for other in
            kin.into_iter().filter(|&it| is_namesake(resolver.decl(it).name)).map(|it| resolver.symbol(it))
        {
            if family.iter().all(|it| it.id != other.id) {
                family.push(other);
            }
        }
        next += 1;
    }
    family
}

/// Where a type is what its members are, a field restates that of a base, and a member may fit an interface that its
/// class does not name.
fn related_by_shape(resolver: &Resolver, member: &Symbol) -> Vec<DeclRef> {
    let Some(holder) =
        resolver.owner_of(member).filter(|_| !resolver.file(member.primary.file).rules().has_static_types())
    else {
        return Vec::new();
    };
    let relatives = resolver
        .ancestors(&holder)
        .into_iter()
        .chain(resolver.descendants(&holder))
        .map(|it| it.at)
        .collect_vec();
    let is_related = |&other: &DeclRef| {
        let Some(owner) = resolver.parent(other).filter(|_| resolver.decl(other).kind.is_member()) else {
            return false;
        };
        let fits = || {
            resolver
                .implementations(&resolver.symbol(other))
                .iter()
                .any(|it| member.declarations.contains(&it.at))
        };
        relatives.contains(&owner)
            || resolver.decl(owner).has(Flags::STRUCTURAL) && !resolver.file(other.file).is_prelude && fits()
    };
    resolver.entries(member.name).iter().map(|it| it.decl).filter(is_related).collect()
}

impl Renaming<'_, '_> {
    fn gather(&mut self) {
        let (resolver, mut next, mut met) = (self.resolver, 0, FxHashSet::default());
        while let Some(member) = self.family.get(next).cloned() {
            next += 1;
            let uses = uses_with(resolver, &member);
            self.doubts.extend(&uses.doubts);
            for used in uses.found.iter().filter(|it| it.edge.site.is_spelled()) {
                let Use { edge, class, .. } = used;
                let is_local = matches!(edge.named(), Term::Local(_));
                // What holds a function has a name of its own, though it be the same.
                let is_held = edge.binding.basis.contains(Basis::THROUGH_VARIABLE)
                    && !member.kind.is_data()
                    && edge.binding.named().0.is_none_or(|it| {
                        !member.declarations.contains(&it) || edge.binding.through.is_none()
                    });
                if edge.site.name.trim_start_matches('~') != &*self.old {
                    // An accessor that is generated is named after its field.
                    let is_derived = member.kind == Kind::Field
                        && edge.is_on_object()
                        && edge.site.origin == Origin::Written;
                    self.doubts.extend(is_derived.then(|| Doubt::at(edge, true)));
                    self.uses.extend((used.access == Access::Import).then(|| used.clone()));
                } else if is_local || is_held && *class == Class::Precise || self.is_parameter(used) {
                    continue;
                } else if self.is_sure(used) {
                    self.family.extend(
                        self.embedded_at(edge.file, edge.site.position).filter(|it| met.insert(it.id)),
                    );
                    self.uses.push(used.clone());
                } else {
                    self.doubts.push(Doubt::at(edge, true));
                }
            }
        }
        let renamed: FxHashSet<_> = self
            .uses
            .iter()
            .map(|it| (it.edge.file, it.edge.site.position.line, it.edge.site.position.column))
            .collect();
        self.doubts.retain(|it| !renamed.contains(&(it.file, it.position.line, it.position.column)));
    }

    /// A guess between declarations that are all renamed is none.
    fn is_sure(&self, Use { edge, class, .. }: &Use) -> bool {
        let binding = &edge.binding;
        let is_weak = binding.basis.intersects(Basis::NAME_ONLY | Basis::GUESSED_RECEIVER);
        let is_among = !is_weak
            && !binding.rivals.is_empty()
            && binding.rivals.iter().chain(&binding.target).all(|&it| self.has(it));
        *class == Class::Precise
            || is_among
            || binding.named().1 == Class::Precise && binding.target.is_some_and(|it| self.has(it))
    }

    fn has(&self, decl: DeclRef) -> bool {
        self.family.iter().any(|it| it.declarations.contains(&decl))
    }

    /// Whether a keyword that sets a field is in truth the parameter of a constructor that is written.
    fn is_parameter(&self, Use { edge, .. }: &Use) -> bool {
        let Term::Member { object, .. } = edge.named() else { return false };
        let call = edge.body.spelled_sites().find(|it| it.term == object && edge.site.access == Access::Init);
        let target = call
            .filter(|_| matches!(edge.body.terms.get(object), Term::Call { .. }))
            .and_then(|it| self.resolver.bind(edge.file, &edge.body, it).target);
        target.is_some_and(|it| self.resolver.decl(it).kind.is_function())
    }

    /// The field that is named after a type, by being written as that type alone.
    fn embedded_at(&self, file: FileId, at: Position) -> Option<Arc<Symbol>> {
        let mut namesakes =
            self.resolver.entries(self.old).iter().map(|it| it.decl).filter(|it| it.file == file);
        namesakes
            .find(|&it| self.resolver.decl(it).has(Flags::EMBEDDED) && self.resolver.decl(it).position == at)
            .map(|it| self.resolver.symbol(it))
    }

    /// The members that may be one with a renamed member by shape alone, since one of the two is a key of an object.
    fn keys_that_may_fit(&self) -> Vec<Doubt> {
        let resolver = self.resolver;
        let holder = |at: DeclRef| resolver.parent(at).map(|it| resolver.decl(it));
        let is_key = |at: DeclRef| holder(at).is_none_or(|it| !it.kind.is_type() || !it.is_listed());
        let may_fit = |key: DeclRef, member: DeclRef| {
            let is_in_sight = key.file == member.file
                || holder(member).is_some_and(|it| resolver.file(key.file).outline().mentions(it.name));
            is_key(key) && is_in_sight
        };
        let own = self
            .family
            .iter()
            .filter(|it| it.kind.is_member())
            .map(|it| it.primary)
            .filter(|it| !resolver.file(it.file).rules().has_static_types())
            .collect_vec();
        let others = resolver.entries(self.old).iter().filter(|it| {
            it.kind.is_member() && !resolver.file(it.decl.file).is_prelude && !self.has(it.decl)
        });
        let doubted = others
            .map(|it| it.decl)
            .filter(|&other| own.iter().any(|&it| may_fit(it, other) || may_fit(other, it)));
        doubted.map(|it| self.doubt_at(it)).collect()
    }

    /// The names that such a macro makes of the old one are written elsewhere, and would have to follow.
    fn macros_that_paste_it(&self) -> Vec<Doubt> {
        let resolver = self.resolver;
        // By line, since a macro that was expanded keeps no arguments.
        let takers = self.uses.iter().flat_map(|Use { edge, .. }| {
            let at = edge.site.position;
            let calls = edge.body.spelled_sites().filter(|it| it.access == Access::Call);
            calls.filter(move |it| it.position.line == at.line && it.position < at).map(|it| it.name)
        });
        let definitions = takers.unique().flat_map(|name| resolver.entries(name)).map(|it| it.decl);
        definitions.filter(|&it| resolver.decl(it).has(Flags::PASTES)).map(|it| self.doubt_at(it)).collect()
    }

    /// A declaration that may have to change too.
    fn doubt_at(&self, decl: DeclRef) -> Doubt {
        Doubt {
            file: decl.file,
            position: self.resolver.decl(decl).position,
            is_candidate: true,
            is_call: false,
        }
    }

    fn may_override_library(&self) -> bool {
        self.family.iter().filter(|it| it.kind.is_member()).any(|member| {
            let (decl, file) = (self.resolver.decl(member.primary), self.resolver.file(member.primary.file));
            let is_fixed = decl.has(Flags::PRIVATE | Flags::CONSTRUCTOR)
                || decl.name.starts_with('~')
                || (decl.has(Flags::STATIC) || decl.kind == Kind::Field) && file.rules().has_static_types();
            !is_fixed
                && self.resolver.owner_of(member).is_some_and(|it| {
                    self.resolver.has_library_base(&it)
                        || self.resolver.decl(it.primary).has(Flags::GLOBAL) && it.kind == Kind::Interface
                })
        })
    }

    fn edit_declarations(&self, page: &mut Page, file: &File) -> Result<(), String> {
        for at in self.family.iter().flat_map(|it| &it.declarations).filter(|it| it.file == file.id) {
            let decl = self.resolver.decl(*at);
            let role = if decl.kind.is_member() {
                Role::Key
            } else if self.has_key_at(file, decl.position) {
                Role::Value
            } else {
                Role::Plain
            };
            if !page.rename(decl.position, role) && decl.is_listed() {
                return Err(format!(
                    "the name is not written out at {}:{}, so rename what makes it",
                    file.path, decl.position.line
                ));
            }
            // A field that a parameter declares is that parameter too.
            let holder =
                decl.parent.into_iter().flat_map(|class| file.outline().children(class)).map(|it| it.1);
            let mut constructors = holder.filter(|it| {
                it.has(Flags::CONSTRUCTOR) && it.params.iter().any(|param| param.name == self.old)
            });
            if let Some(constructor) = constructors
                .find(|it| decl.kind == Kind::Field && page.is_among_parameters(it.position, decl.position))
            {
                page.rename_local(constructor.start_line, constructor.end_line);
            }
        }
        Ok(())
    }

    /// Whether a name is also read as a member there, as in a pattern that takes an object apart.
    fn has_key_at(&self, file: &File, at: Position) -> bool {
        let edges = self.resolver.edges_named(file, &[self.old]);
        edges.iter().any(|it| it.site.position == at && it.is_on_object() && it.site.access != Access::Import)
    }

    /// False if the name is not where the use stands.
    fn edit_use(&self, page: &mut Page, Use { edge, .. }: &Use) -> bool {
        let (site, outline) = (edge.site, self.resolver.file(edge.file).outline());
        let here = || {
            self.resolver
                .entries(self.old)
                .iter()
                .filter(|it| it.decl.file == edge.file)
                .map(|it| &outline[it.decl.id])
                .filter(|it| it.position == site.position)
        };
        if site.name.trim_start_matches('~') != &*self.old {
            // An export that gives the symbol its own name back must follow, as its importers do.
            here().filter(|it| it.kind == Kind::Using).for_each(|_| page.rename_next(site.position));
            return true;
        }
        let terms = &edge.body.terms;
        let is_field =
            terms.ids().any(|id| terms.get(id) == Term::Named { name: self.old, value: site.term })
                || here().any(|it| it.kind == Kind::Field);
        let role = match edge.named() {
            _ if site.access == Access::Import || here().any(|it| it.kind == Kind::Using) => Role::Plain,
            Term::Member { .. } if site.access == Access::Init => Role::Key,
            Term::Member { .. } => Role::PatternKey,
            _ if is_field => Role::Value,
            _ => Role::Plain,
        };
        page.rename(site.position, role)
    }

    /// The new path of a file that must have the name of its type.
    fn moved(&self, file: &File) -> Option<String> {
        let (stem, extension) = file_name(&file.path).rsplit_once('.')?;
        let declares = self.family[0].kind.is_type()
            && self.family[0].primary.file == file.id
            && self
                .resolver
                .parent(self.family[0].primary)
                .is_none_or(|it| !self.resolver.decl(it).kind.is_type());
        (file.language().conventions.names_files_after_types && stem == &*self.old && declares)
            .then(|| join(folder(&file.path), &format!("{}.{extension}", self.new)))?
    }
}
