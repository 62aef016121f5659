//! The symbols for which no use is found: all that no entry point reaches, and that no unseen place may name.
//!
//! Uses are followed from the entry points on, and a site is bound only while some symbol of its name is not reached.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Found, dependencies, unseen};
use crate::facts::{Access, DeclId, Flags, Kind, Name, Term};
use crate::index::{DeclRef, File, FileId, Snapshot};
use crate::project::Project;
use crate::protocol::Selection;
use crate::resolve::{Class, Doubt, Edge, Resolver, ask_of_each, uses_with};

pub struct Unreferenced<'s> {
    pub found: Found<'s>,
    /// Shared by the symbols that only use each other.
    pub group: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub excludes_tests: bool,
    pub includes_public: bool,
}

/// A symbol that is reported unless something reaches it, or `None` for the top of a file.
type Unit = (FileId, Option<DeclId>);

struct Search<'s> {
    snapshot: &'s Snapshot,
    options: Options,
    /// The declarations that nothing has reached yet, by name.
    open: FxHashMap<Name, Vec<DeclRef>>,
    /// Each declaration that may be reported.
    units: FxHashSet<DeclRef>,
}

/// In order of path and line. Runs on the current rayon pool.
pub fn unreferenced<'s>(
    project: &Project,
    resolver: &Resolver<'s>,
    options: Options,
) -> Vec<Unreferenced<'s>> {
    let snapshot = resolver.snapshot();
    let (files, public) = (snapshot.files().collect_vec(), offered_by_entry_files(resolver));
    let in_file = |resolver: &Resolver<'s>, file: &'s File| candidates(resolver, file, &public, options);
    let units: FxHashSet<DeclRef> = ask_of_each(resolver, &files, in_file).into_iter().flatten().collect();
    let open = units.iter().copied().into_group_map_by(|&it| snapshot.decl(it).name).into_iter().collect();
    let mut search = Search { snapshot, options, open, units };
    search.spread(resolver, files.iter().map(|file| (file.id, None)).collect());
    // A symbol that an unseen place may name is as good as reached.
    let is_spelled = |resolver: &Resolver<'s>, decl: DeclRef| {
        let (sought, selection) = (
            unseen::Sought::new(resolver, &resolver.symbol(decl)),
            Selection { exclude_tests: options.excludes_tests, ..Selection::default() },
        );
        let mut words = unseen::Search::new(project, snapshot, &selection);
        words.add_words(&sought);
        (!words.is_empty() || serves_unnamed(resolver, decl)).then_some(decl)
    };
    let spelled: Vec<_> = ask_of_each(resolver, &search.left(), is_spelled).into_iter().flatten().collect();
    let reached = search.reach(resolver, spelled);
    search.spread(resolver, reached);
    search.rows(resolver)
}

impl<'s> Search<'s> {
    fn left(&self) -> Vec<DeclRef> {
        self.open.values().flatten().copied().sorted_by_key(|&it| self.snapshot.place(it)).collect()
    }

    fn is_open(&self, decl: DeclRef) -> bool {
        self.open.get(&self.snapshot.decl(decl).name).is_some_and(|all| all.contains(&decl))
    }

    fn spread(&mut self, resolver: &Resolver<'s>, mut units: Vec<Unit>) {
        while !units.is_empty() {
            let by_file = units.into_iter().into_group_map().into_iter().collect_vec();
            let used = |resolver: &Resolver<'s>, (file, owners): &(FileId, Vec<Option<DeclId>>)| {
                self.used_by(resolver, self.snapshot.file(*file), &owners.iter().copied().collect())
            };
            let used = ask_of_each(resolver, &by_file.iter().collect_vec(), used);
            let reached = used.into_iter().flatten().map(|it| it.1).collect();
            units = self.reach(resolver, reached);
        }
    }

    /// Gives the units that were not reached before. A member keeps what holds it.
    fn reach(&mut self, resolver: &Resolver, decls: Vec<DeclRef>) -> Vec<Unit> {
        let around =
            decls.into_iter().flat_map(|decl| std::iter::successors(Some(decl), |&it| resolver.parent(it)));
        let symbols = around
            .unique()
            .filter(|&it| self.snapshot.decl(it).kind != Kind::Namespace)
            .map(|it| resolver.symbol(it))
            .collect_vec();
        let mut reached = Vec::new();
        for decl in symbols.iter().flat_map(|it| it.declarations.iter().copied()) {
            if self.is_open(decl)
                && let Some(namesakes) = self.open.get_mut(&self.snapshot.decl(decl).name)
            {
                namesakes.retain(|&it| it != decl);
                reached.push((decl.file, Some(decl.id)));
            }
        }
        self.open.retain(|_, namesakes| !namesakes.is_empty());
        reached
    }

    fn unit_of(&self, file: &File, owner: Option<DeclId>) -> Option<DeclId> {
        std::iter::successors(owner, |&id| file.outline()[id].parent)
            .find(|&id| self.units.contains(&DeclRef { file: file.id, id }))
    }

    /// What some units of a file use of the symbols that are still open, each with its user.
    fn used_by(
        &self,
        resolver: &Resolver,
        file: &File,
        units: &FxHashSet<Option<DeclId>>,
    ) -> Vec<(Option<DeclId>, DeclRef)> {
        let (mut used, bodies) = (FxHashSet::default(), file.facts.bodies());
        let mut met = FxHashSet::default();
        for body in bodies.owned_by(|owner| units.contains(&self.unit_of(file, owner))) {
            let unit = self.unit_of(file, body.owner);
            let is_test =
                || resolver.is_test_code(file.id, body.owner.map(|id| DeclRef { file: file.id, id }));
            if self.options.excludes_tests && is_test() {
                continue;
            }
            // An import may give a symbol another name.
            let sites = body
                .sites
                .iter()
                .filter(|site| site.access == Access::Import || self.open.contains_key(&site.name));
            for site in sites {
                let namesakes = self.open.get(&site.name).map_or(&[][..], |it| it);
                if site.access != Access::Import
                    && namesakes.len() == 1
                    && met.contains(&(unit, namesakes[0]))
                {
                    continue;
                }
                let edge = Edge {
                    file: file.id,
                    body: body.clone(),
                    site: *site,
                    binding: resolver.bind(file.id, body, site),
                };
                let binding = &edge.binding;
                let may_be = |&&it: &&DeclRef| {
                    matches!(binding.class, Class::Syntactic | Class::Unresolved)
                        || resolver.decl(it).kind == Kind::Macro
                        || binding.class == Class::External
                            && Doubt::about(resolver, &resolver.symbol(it), &edge, false).is_some()
                };
                let meant = binding
                    .target
                    .iter()
                    .chain(&binding.through)
                    .chain(&binding.rivals)
                    .chain(namesakes.iter().filter(may_be));
                for &decl in meant {
                    met.insert((unit, decl));
                    used.insert((unit, decl));
                }
            }
        }
        used.into_iter().collect()
    }

    fn rows(&self, resolver: &Resolver<'s>) -> Vec<Unreferenced<'s>> {
        let left = self.left();
        let outermost = |decl: DeclRef| {
            let holder = resolver.owner_of(&resolver.symbol(decl)).map_or(decl, |it| it.primary);
            let around = std::iter::successors(Some(holder), |&it| resolver.parent(it));
            resolver.symbol(around.filter(|&it| self.is_open(it)).last().unwrap_or(decl)).primary
        };
        let shown = left
            .iter()
            .map(|&it| outermost(it))
            .unique()
            .sorted_by_key(|&it| self.snapshot.place(it))
            .collect_vec();
        let places: FxHashMap<DeclRef, usize> = shown.iter().copied().zip(0..).collect();
        let mut groups = UnionFind::new(shown.len());
        for (file, units) in left.iter().map(|it| (it.file, Some(it.id))).into_group_map() {
            for (user, used) in self.used_by(resolver, self.snapshot.file(file), &units.into_iter().collect())
            {
                let ends =
                    user.zip(resolver.symbol(used).declarations.iter().copied().find(|&it| self.is_open(it)));
                if let Some((user, used)) = ends {
                    groups.union(places[&outermost(DeclRef { file, id: user })], places[&outermost(used)]);
                }
            }
        }
        let labels = groups.into_labeling();
        let sizes = labels.iter().counts();
        let numbers: FxHashMap<_, _> = labels.iter().filter(|it| sizes[it] > 1).unique().zip(1..).collect();
        shown
            .iter()
            .zip(&labels)
            .map(|(&at, label)| Unreferenced {
                found: Found::at(resolver, at),
                group: numbers.get(label).copied(),
            })
            .collect()
    }
}

/// The declarations of a file that nothing but a use would keep.
fn candidates(
    resolver: &Resolver,
    file: &File,
    offered: &FxHashSet<DeclRef>,
    options: Options,
) -> Vec<DeclRef> {
    let (outline, conventions, snapshot) = (file.outline(), file.language().conventions, resolver.snapshot());
    if file.rules().is_light()
        || conventions.is_generated_path(&file.path)
        || file.language().regions.is_some()
        || !outline.gaps.is_empty()
    {
        return Vec::new();
    }
    let passed_on: FxHashSet<Name> = outline
        .decls()
        .filter(|it| it.1.kind == Kind::Using)
        .filter_map(|it| outline.terms.last_name(it.1.ty))
        .collect();
    let is_public = |at: DeclRef| {
        let around = std::iter::successors(Some(at), |&it| resolver.parent(it))
            .filter(|&it| resolver.decl(it).kind.is_type() || it == at);
        let is_open =
            |it: DeclRef| (conventions.is_public)(snapshot, snapshot.file(it.file), resolver.decl(it));
        let is_offered =
            around.clone().any(|it| offered.contains(&it)) && !resolver.decl(at).has(Flags::PRIVATE);
        is_offered
            || !options.includes_public
                && !snapshot.file(at.file).has_test_path
                && around.into_iter().all(is_open)
    };
    let is_marked = |at: DeclRef| {
        let mut attributes = snapshot.file(at.file).outline().attributes(at.id).iter();
        attributes.any(|it| !conventions.plain_attributes.has(&it.name))
    };
    let is_candidate = |&at: &DeclRef| {
        let decl = &outline[at.id];
        let is_inside_code =
            std::iter::successors(decl.parent, |&id| outline[id].parent).map(|id| &outline[id]).any(|it| {
                it.kind.is_function()
                    || it.kind.is_data()
                    || it.kind.is_titled()
                    || it.has(Flags::HIDDEN) && it.kind != Kind::Namespace
            });
        let is_of_sort = decl.kind.is_function()
            || decl.kind.is_type()
            || decl.kind == Kind::Variable
            || decl.kind == Kind::Macro && decl.has(Flags::FUNCTION_LIKE);
        let is_named = decl.name.chars().all(|it| it.is_alphanumeric() || "_$#".contains(it));
        if !is_of_sort
            || !is_named
            || !decl.is_listed()
            || is_inside_code
            || conventions.entry_names.has(&decl.name)
            || passed_on.contains(&decl.name)
        {
            return false;
        }
        let found = Found::at(resolver, at);
        let is_fixed = |&it: &DeclRef| {
            let declared = resolver.decl(it);
            declared.has(
                Flags::CONSTRUCTOR | Flags::SUPPLIED | Flags::DELETED | Flags::OVERRIDE | Flags::ABSTRACT,
            ) && !declared.kind.is_type()
                || declared.specialises.is_known() && file.rules().has_static_types()
                || is_marked(it)
                || is_public(it)
        };
        !(found.is_test()
            || found.symbol.declarations.iter().any(is_fixed)
            || is_kept(resolver, &found)
            || options.excludes_tests && resolver.is_test_code(file.id, Some(at)))
    };
    outline.decls().map(|(id, _)| DeclRef { file: file.id, id }).filter(is_candidate).collect()
}

/// Whether a symbol has a part in something beside being used by name.
fn is_kept(resolver: &Resolver, Found { symbol, file, decl, at }: &Found) -> bool {
    let (outline, is_dynamic) = (file.outline(), !file.rules().has_static_types());
    let has_call = || {
        decl.body
            .and_then(|id| file.facts.bodies().get(id).cloned())
            .is_some_and(|it| it.sites.iter().any(|site| site.access == Access::Call))
    };
    match symbol.kind {
        // Making its value may do something, and a module may be read as a whole.
        Kind::Variable => {
            has_call() || is_dynamic && !file.rules().is_compiled(file) && decl.has(Flags::EXPORTED)
        }
        Kind::Method => {
            let holder = resolver.owner_of(symbol);
            // A value may stand for any type that has the same members.
            let is_promised = resolver.entries(symbol.name).iter().any(|it| {
                it.decl != *at
                    && resolver.parent(it.decl).is_some_and(|it| {
                        resolver.decl(it).has(Flags::STRUCTURAL) || resolver.decl(it).has(Flags::HIDDEN)
                    })
            });
            is_promised
                || resolver.is_required_by_library(symbol)
                || !resolver.overridden(symbol).is_empty()
                || resolver.entries(symbol.name).len() > symbol.declarations.len()
                    && !resolver.overrides(symbol).is_empty()
                || !decl.has(Flags::PRIVATE)
                    && holder.is_some_and(|it| it.kind == Kind::Interface || resolver.has_library_base(&it))
        }
        kind if kind.is_type() => {
            let is_entry = |(id, member): (DeclId, &crate::facts::Decl)| {
                let conventions = file.language().conventions;
                let is_marked =
                    outline.attributes(id).iter().any(|it| !conventions.plain_attributes.has(&it.name))
                        && !member.has(Flags::OVERRIDE);
                member.kind.is_function()
                    && (is_marked
                        || member.has(Flags::STATIC) && conventions.entry_names.has(&member.name)
                        || Found::at(resolver, DeclRef { id, ..*at }).is_test())
            };
            // A library may find the subclasses of its own classes.
            outline.children(at.id).any(is_entry)
                || kind == Kind::Class && resolver.has_library_base(symbol) && !file.rules().is_compiled(file)
        }
        _ => resolver.is_called_implicitly(symbol),
    }
}

/// Whether a type is needed though nothing names it: for its enumerators, or for data that is declared with it.
fn serves_unnamed(resolver: &Resolver, at: DeclRef) -> bool {
    let (outline, ty) = (resolver.file(at.file).outline(), resolver.decl(at));
    let is_used_bare = |id| {
        let uses = uses_with(resolver, &resolver.symbol(DeclRef { id, ..at }));
        uses.found.iter().any(|it| matches!(it.edge.named(), Term::Name(_)))
    };
    ty.kind.is_type()
        && (outline.children(at.id).any(|(id, it)| it.kind == Kind::EnumMember && is_used_bare(id))
            || outline.decls().any(|(_, it)| {
                it.kind.is_data() && it.parent == ty.parent && it.position.line == ty.end_line
            }))
}

/// What the files export that no other imports, where only an import reaches an export.
fn offered_by_entry_files(resolver: &Resolver) -> FxHashSet<DeclRef> {
    let snapshot = resolver.snapshot();
    let importers = dependencies::importers(snapshot);
    let is_entry = |file: &&File| {
        let mut others = importers.get(&file.id).into_iter().flatten().map(|link| snapshot.file(link.file));
        file.language().conventions.has_entry_files
            && (others.all(|it| it.has_test_path)
                || crate::paths::file_name(&file.path).starts_with("index."))
    };
    let mut pending = snapshot.files().filter(is_entry).collect_vec();
    let (mut seen, mut offered) = (FxHashSet::default(), FxHashSet::default());
    while let Some(file) = pending.pop() {
        if !seen.insert(file.id) {
            continue;
        }
        let outline = file.outline();
        for (id, decl) in outline.decls().filter(|(_, it)| it.has(Flags::EXPORTED | Flags::GLOBAL)) {
            let frame = crate::resolve::Frame::of_decl(DeclRef { file: file.id, id });
            offered.insert(DeclRef { file: file.id, id });
            if decl.kind == Kind::Using {
                offered.extend(resolver.fuel.spend(|| file.rules().referent(resolver, &frame, decl.ty)));
                let whole = file
                    .imports
                    .iter()
                    .map(|&it| &outline[it])
                    .filter(|it| it.ty == decl.ty && matches!(outline.terms.get(it.ty), Term::Module(_)));
                pending.extend(
                    whole.flat_map(|it| file.links(snapshot, it)).map(|link| snapshot.file(link.file)),
                );
            }
        }
    }
    offered
}
