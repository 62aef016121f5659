//! New code that names what does not exist. No earlier tree shows what it meant, so the finding rests on how
//! little there is that could supply the name.

use itertools::Itertools;

use super::delta::{Declared, Use};
use super::findings::{Draft, Grounds, Spot, declaration};
use super::trial::Judge;
use super::unread::Trees;
use crate::facts::leftovers::{Word, is_in_word};
use crate::facts::{Access, Decl, Flags, Kind, Name, Term, TermId};
use crate::index::{DeclRef, Entry, File, Snapshot};
use crate::paths::{file_name, folder, join};
use crate::protocol::review::{FindingClass, FindingKind, Side};
use crate::resolve::{Certainty, Class, Fault, FaultKind, Frame, Resolver};

const NEAREST: usize = 3;
const MAX_EDITS: usize = 2;
/// Any two shorter names are alike.
const MIN_LETTERS: usize = 4;
/// So many of the files that used a name before are asked whether it was missing there too.
const PRECEDENTS: usize = 4;

/// Where a name was looked for.
enum Scope {
    /// The module itself is what is missing.
    NoModule(Name),
    Type(DeclRef),
    /// A module or a namespace.
    Qualified(Name),
    Bare,
    /// A member of something that has no declaration.
    Value,
}

pub fn name(judge: &Judge, used: &Use, fault: Fault) -> Option<Draft> {
    let (now, file) = (&judge.now, judge.now.file(used.file));
    let (name, scope) = (used.site.name, scope_of(now, used));
    let is_in_macro = used.body.owner.is_some_and(|id| file.outline()[id].kind == Kind::Macro);
    if fault.certainty == Certainty::Doubtful
        || is_in_macro
        || is_given_by_language(file, name, &scope)
        || is_customary(judge, file, name, &scope)
    {
        return None;
    }
    let is_own = |decl: DeclRef| now.file(decl.file).language().family == file.language().family;
    let namesakes = now
        .entries(name)
        .iter()
        .filter(|it| it.kind != Kind::Import && is_own(it.decl))
        .copied()
        .collect_vec();
    let nearest = nearest(now, used, &scope);
    // Where a library's names need no import, many of them are two edits from one of the project's.
    let most_edits = if file.language().conventions.has_few_globals { MAX_EDITS } else { 1 };
    let is_misspelt = namesakes.is_empty() && nearest.iter().any(|it| is_slip(&name, &it.1, most_edits));
    let is_blocking = Doubt { now, used, file, scope: &scope, namesakes: &namesakes, is_misspelt }
        .blocks(fault.certainty == Certainty::Sure)?;
    let (symbol, mut message) = match scope {
        Scope::NoModule(module) => (module.to_string(), format!("there is no module `{module}`")),
        Scope::Type(holder) => (name.to_string(), format!("`{}` has no `{name}`", shown(now, holder))),
        Scope::Qualified(holder) => (name.to_string(), format!("`{holder}` has no `{name}`")),
        Scope::Bare | Scope::Value => (name.to_string(), format!("`{name}` is not declared here")),
    };
    match namesakes.iter().find(|it| !it.kind.is_member() && now.snapshot().is_listed(it.decl)) {
        Some(it) if matches!(scope, Scope::Bare | Scope::Qualified(_)) => {
            message += &format!("; {} has one", now.file(it.decl.file).path)
        }
        _ => message += &suggestion(nearest.iter().map(|it| it.1)),
    }
    let side = if judge.head.is_some() { Side::Head } else { Side::Worktree };
    let holder =
        if let Scope::Type(holder) = scope { Some(Declared::at(now.snapshot(), holder)) } else { None };
    Some(Draft {
        spot: Spot::of_use(now, used),
        kind: FindingKind::UnknownName,
        class: if judge.head.is_some() { FindingClass::Review } else { FindingClass::of_fault(is_blocking) },
        is_precise: is_blocking,
        evidence: holder.map(|it| declaration(side, it)).into_iter().collect(),
        grounds: Grounds {
            fault: Some(FaultKind::Missing),
            declared_name: name,
            is_new: true,
            ..Grounds::NONE
        },
        symbol,
        message,
    })
}

/// All that bears on whether something out of sight supplies a name.
struct Doubt<'a, 's> {
    now: &'a Resolver<'s>,
    used: &'a Use,
    file: &'s File,
    scope: &'a Scope,
    /// What has the name anywhere.
    namesakes: &'a [Entry],
    is_misspelt: bool,
}

impl Doubt<'_, '_> {
    /// `None` if too much could supply it for even a warning.
    fn blocks(&self, is_sure: bool) -> Option<bool> {
        let Doubt { now, used, file, namesakes, is_misspelt, .. } = *self;
        let (name, access) = (used.site.name, used.site.access);
        let warns_if = |holds: bool| holds.then_some(false);
        match *self.scope {
            Scope::NoModule(_) => Some(false),
            Scope::Type(_) | Scope::Value if !file.rules().has_static_types() => {
                // A test may have narrowed the value, and any code may give an object a member.
                let is_possible =
                    namesakes.iter().any(|it| it.kind.is_member()) || is_set_somewhere(now, file, name);
                let is_open = matches!(self.scope, Scope::Value) || !is_sure || access == Access::Init;
                (!is_possible && (is_misspelt || !is_open)).then_some(!is_open)
            }
            // The key of a map is written as that of a record is.
            Scope::Type(holder) if access == Access::Init && now.decl(holder).kind == Kind::Type => None,
            Scope::Type(_) | Scope::Qualified(_) if is_sure => (!self.may_be_variable()).then_some(true),
            Scope::Type(holder) => warns_if(
                is_misspelt
                    || namesakes.is_empty()
                        && !now.has_library_base(&now.symbol(holder))
                        && !takes_from_libraries(now, file),
            ),
            Scope::Qualified(holder) => {
                let is_own = file.language().lexicon.keywords.has(&holder)
                    || now.entries(holder).iter().all(|it| !now.file(it.decl.file).is_prelude);
                // A library may add to a package of the project's.
                let is_shared = access == Access::Import && file.language().conventions.shares_scopes;
                warns_if(is_misspelt || is_own && !is_shared && namesakes.is_empty() && !self.is_widespread())
            }
            Scope::Bare if access == Access::Import && file.language().conventions.shares_scopes => None,
            Scope::Bare => warns_if(!self.is_widespread() && self.is_bare_name_lost()),
            Scope::Value => warns_if(is_misspelt),
        }
    }

    fn is_bare_name_lost(&self) -> bool {
        let Doubt { now, used, file, namesakes, .. } = *self;
        let (name, conventions) = (used.site.name, file.language().conventions);
        // The import is where that is reported.
        if file.imports.iter().any(|&id| file.outline()[id].name == name)
            && used.site.access != Access::Import
        {
            return false;
        }
        let is_macro = matches!(used.body.terms.get(used.site.term), Term::Call { callee, .. } if matches!(used.body.terms.get(callee), Term::Unary { .. }));
        let is_offered = |it: &Entry| {
            now.decl(it.decl).has(Flags::EXPORTED)
                && !it.kind.is_member()
                && !now.file(it.decl.file).is_prelude
        };
        let lacks_import = crate::facts::words::parts(&name).nth(1).is_some()
            && !namesakes.is_empty()
            && namesakes.iter().all(is_offered);
        // A path may start at a library that nothing imports.
        let is_root = |id| matches!(used.body.terms.get(id), Term::Scoped { scope, .. } if used.body.terms.get(scope) == Term::Name(name));
        let may_be_library = name.starts_with(char::is_lowercase) && used.body.terms.ids().any(is_root);
        let is_closed = !takes_all_of_something(file)
            && !may_be_library
            && !is_macro
            && used.site.access != Access::Import;
        self.is_misspelt
            || is_closed && (conventions.has_few_globals || lacks_import && !conventions.shares_scopes)
    }

    /// A slip is seldom made twice.
    fn is_widespread(&self) -> bool {
        self.namesakes.is_empty() && self.now.snapshot().files_mentioning(&[self.used.site.name]).len() > 1
    }

    /// Whether the type before a member has the name of a variable too, which would win.
    fn may_be_variable(&self) -> bool {
        let terms = &self.used.body.terms;
        let (Term::Member { object, .. }, Scope::Type(holder)) =
            (terms.get(named_term(self.used)), self.scope)
        else {
            return false;
        };
        let name = self.now.decl(*holder).name;
        terms.get(object) == Term::Name(name) && self.now.entries(name).iter().any(|it| it.kind.is_data())
    }
}

fn is_given_by_language(file: &File, name: Name, scope: &Scope) -> bool {
    let is_word = name.chars().all(|it| is_in_word(it) || it == '#');
    !matches!(scope, Scope::NoModule(_))
        && (!is_word
            || file.language().lexicon.keywords.has(&name)
            || file.language().conventions.entry_names.has(&name))
}

/// Whether a name is likelier a slip for another than a name of its own. Names that differ in case, in a number or in
/// a mark at one end are a custom.
fn is_slip(name: &str, meant: &str, most_edits: usize) -> bool {
    let edits = strsim::osa_distance(name, meant);
    let letters = |text: &str| text.chars().filter(|it| it.is_alphabetic()).collect::<String>();
    let is_variant = letters(name) == letters(meant)
        || name.chars().next() != meant.chars().next()
            && (name.ends_with(meant.get(1..).unwrap_or(meant)) || meant.ends_with(name));
    let is_alike = name.starts_with(char::is_uppercase) == meant.starts_with(char::is_uppercase)
        && meant.chars().all(is_in_word);
    !is_variant && is_alike && edits <= most_edits && edits * MIN_LETTERS <= meant.len()
}

/// Drops the findings about a name that a file which is not read may be, or may make.
pub fn excuse(drafts: &mut Vec<Draft>, after: &Snapshot, trees: &Trees) {
    let stem = |path: &str| {
        file_name(path).split('.').next().unwrap_or_default().trim_end_matches("_pb2").to_owned()
    };
    let mut unread = None;
    drafts.retain(|draft| {
        if draft.kind != FindingKind::UnknownName
            || draft.spot.subject != crate::protocol::review::Subject::Import
        {
            return true;
        }
        let unread = unread.get_or_insert_with(|| {
            let paths =
                trees.now.paths().filter(|path| after.file_at(path).is_none_or(|it| it.rules().is_light()));
            paths.map(stem).collect::<rustc_hash::FxHashSet<_>>()
        });
        let written = if draft.symbol.contains('/') {
            draft.symbol.clone()
        } else {
            draft.symbol.trim_start_matches('.').replace('.', "/")
        };
        let extensions = after.file_at(&draft.spot.path).map_or(&[][..], |it| it.language().extensions);
        let beside = join(folder(&draft.spot.path), &written).unwrap_or_default();
        let is_built = trees.now.ignores(&beside)
            || extensions.iter().any(|it| trees.now.ignores(&format!("{beside}.{it}")));
        !is_built && !unread.contains(&stem(&written))
    });
}

/// A member that is gone from the object which a function returns. A key has no declaration that could be missed.
pub fn lost_key(judge: &Judge, used: &Use, old: &Use, fault: Fault) -> Option<Draft> {
    let (now, before) = (&judge.now, &judge.before);
    let made = std::iter::successors(Some(named_term(used)), |&it| used.body.previous_link(it)).skip(1);
    let call = made
        .filter_map(|term| used.body.spelled_sites().find(|it| it.term == term && it.access == Access::Call))
        .next()?;
    let (Some(maker), Class::Precise) = now.bind(used.file, &used.body, call).named() else { return None };
    let is_edited = before
        .delta
        .origin(maker)
        .is_some_and(|old| before.delta.before.decl(old).digest != now.decl(maker).digest);
    let had_it = |old: DeclRef| {
        let bodies = before.delta.before.file(old.file).facts.bodies();
        let body = before.delta.before.decl(old).body.and_then(|id| bodies.get(id).cloned());
        body.is_some_and(|it| {
            it.terms
                .ids()
                .any(|id| matches!(it.terms.get(id), Term::Named { name, .. } if name == used.site.name))
        })
    };
    let was_sound = before.resolver.site_fault(old.file, &old.body, &old.site).is_none();
    (is_edited && was_sound && before.delta.origin(maker).is_some_and(had_it)).then_some(())?;
    let (symbol, is_precise) = (now.symbol(maker).qualified_name.clone(), fault.certainty == Certainty::Sure);
    let side = if judge.head.is_some() { Side::Head } else { Side::Worktree };
    Some(Draft {
        spot: Spot::of_use(now, used),
        kind: FindingKind::DeletedDependency,
        class: FindingClass::of_fault(is_precise),
        message: format!("`{symbol}` no longer returns `{}`, but this uses it", used.site.name),
        evidence: vec![declaration(side, Declared::at(now.snapshot(), maker))],
        grounds: Grounds { fault: Some(FaultKind::Missing), declared_name: used.site.name, ..Grounds::NONE },
        is_precise,
        symbol,
    })
}

/// Names the parameter that a keyword of a call which does not fit is nearest to.
pub fn with_nearest_keyword(judge: &Judge, call: &Use, fault: Fault, mut draft: Draft) -> Draft {
    let (terms, params) = (&call.body.terms, fault.at.map_or(&[][..], |at| &judge.now.decl(at).params));
    let (Term::Call { args, .. } | Term::New { args, .. }) = terms.get(call.site.term) else { return draft };
    let keywords = terms
        .items(args)
        .iter()
        .filter_map(|&it| if let Term::Named { name, .. } = terms.get(it) { Some(name) } else { None });
    if let Some(unknown) = keywords
        .into_iter()
        .find(|&name| !params.is_empty() && params.iter().all(|it| it.name != name && !it.variadic))
    {
        let nearest = ranked(unknown, params.iter().map(|it| it.name));
        draft.message +=
            &format!(", which takes no `{unknown}`{}", suggestion(nearest.into_iter().map(|it| it.1)));
    }
    draft
}

fn named_term(used: &Use) -> TermId {
    let inner = |&id: &TermId| match used.body.terms.get(id) {
        Term::Call { callee: inner, .. }
        | Term::New { ty: inner, .. }
        | Term::Construct { ty: inner, .. } => Some(inner),
        Term::Apply { generic: inner, .. } | Term::Unary { operand: inner, .. } => Some(inner),
        _ => None,
    };
    std::iter::successors(Some(used.site.term), inner).last().unwrap_or_default()
}

fn scope_of(now: &Resolver, used: &Use) -> Scope {
    let (file, terms, named) = (now.file(used.file), &used.body.terms, named_term(used));
    let frame = Frame::of_body(used.file, used.body.clone());
    let module =
        |id| if let Term::Module(it) = terms.get(id) { it.rsplit(' ').next().map(Name::new) } else { None };
    let is_linked = || {
        let mut imports = file.imports.iter().map(|&id| &file.outline()[id]);
        imports.any(|it| {
            (it.start_line..=it.end_line).contains(&used.site.position.line)
                && !file.links(now.snapshot(), it).is_empty()
        })
    };
    match terms.get(named) {
        Term::Module(_) => Scope::NoModule(module(named).unwrap_or_default()),
        Term::Member { object, .. } | Term::Scoped { scope: object, .. }
            if let Some(module) = module(object) =>
        {
            if is_linked() {
                Scope::Qualified(module)
            } else {
                Scope::NoModule(module)
            }
        }
        _ if let Some(holder) = now.fuel.spend(|| file.rules().holder(now, &frame, named)) => {
            Scope::Type(holder)
        }
        Term::Scoped { scope, .. } => terms.last_name(scope).map_or(Scope::Bare, Scope::Qualified),
        Term::Member { object, .. } => {
            let qualifier = used.body.spelled_sites().find(|site| site.term == object);
            let target = qualifier.map(|site| now.bind(used.file, &used.body, site).target);
            let is_value = target.is_none_or(|it| {
                it.is_some_and(|it| now.decl(it).kind.is_data() || now.decl(it).kind.is_function())
            });
            terms.last_name(object).filter(|_| !is_value).map_or(Scope::Value, Scope::Qualified)
        }
        _ => Scope::Bare,
    }
}

fn shown(now: &Resolver, ty: DeclRef) -> String {
    let listed = std::iter::successors(Some(ty), |&it| now.parent(it)).find(|&it| now.decl(it).is_listed());
    now.symbol(listed.unwrap_or(ty)).qualified_name.clone()
}

/// Whether the earlier tree has a use of the name that cgd finds missing too, so that something must supply it.
fn is_customary(judge: &Judge, user: &File, name: Name, scope: &Scope) -> bool {
    let before = &judge.before.resolver;
    if let Scope::NoModule(module) = scope
        && !module.starts_with('.')
    {
        let start = module.split_inclusive(['.', '/']).take(2).join("");
        let is_alike = |file: &File, import: &Decl| {
            file.outline().signature(import).contains(start.trim_end_matches(['.', '/']))
                && file.links(before.snapshot(), import).is_empty()
        };
        return before
            .snapshot()
            .files()
            .any(|file| file.imports.iter().any(|&id| is_alike(file, &file.outline()[id])));
    }
    let files = before
        .snapshot()
        .files_mentioning(&[name])
        .into_iter()
        .filter(|it| it.language().family == user.language().family);
    files.take(PRECEDENTS).flat_map(|file| before.edges_named(file, &[name])).any(|edge| {
        edge.binding.target.is_none()
            && before
                .site_fault(edge.file, &edge.body, &edge.site)
                .is_some_and(|it| it.kind == FaultKind::Missing)
    })
}

/// Whether code assigns to a member of this name, or has the name in a string.
fn is_set_somewhere(now: &Resolver, user: &File, name: Name) -> bool {
    let sets = |file: &&File| {
        let bodies = file.facts.bodies();
        let mut sites = bodies.iter().flat_map(|body| &body.sites);
        !user.rules().is_compiled(user) && sites.any(|site| site.name == name && site.access == Access::Write)
    };
    let spells = |file: &File| file.outline().leftovers.of(Word::of(&name)).next().is_some();
    now.snapshot().files_mentioning(&[name]).iter().any(sets)
        || !user.rules().is_compiled(user) && now.snapshot().files_where(spells).next().is_some()
}

/// Whether a file imports from a library other than the standard one, which may add methods to any type.
fn takes_from_libraries(now: &Resolver, file: &File) -> bool {
    file.imports.iter().any(|&id| {
        let import = DeclRef { file: file.id, id };
        file.links(now.snapshot(), now.decl(import)).is_empty() && now.referent_of_decl(import).is_none()
    })
}

fn takes_all_of_something(file: &File) -> bool {
    !file.directives.is_empty()
        || file
            .imports
            .iter()
            .map(|&id| &file.outline()[id])
            .any(|it| it.name.ends_with('*') || it.has(Flags::BRINGS_MACROS))
}

/// Each with its distance, nearest first.
fn nearest(now: &Resolver, used: &Use, scope: &Scope) -> Vec<(usize, Name)> {
    let (name, file) = (used.site.name, now.file(used.file));
    let anywhere = |is_member: Option<bool>| {
        let fits = move |other: &Name| {
            let mut entries = now.entries(*other).iter();
            entries.any(|it| {
                now.file(it.decl.file).language().family == file.language().family
                    && is_member.is_none_or(|wanted| it.kind.is_member() == wanted)
            })
        };
        now.snapshot().catalog().near(&name.to_ascii_lowercase(), MAX_EDITS).into_iter().filter(fits)
    };
    match *scope {
        Scope::NoModule(_) => Vec::new(),
        Scope::Type(holder) => {
            let types = now.lineage(&now.symbol(holder));
            let inside = types
                .iter()
                .flat_map(|it| now.file(it.file).outline().children(it.id))
                .filter(|it| it.1.is_listed())
                .map(|it| it.1.name);
            // Members may be declared apart from their type.
            let is_held = |other: &Name| {
                now.entries(*other).iter().any(|it| {
                    types.iter().any(|&ty| crate::resolve::last_part(&it.scope) == &*now.decl(ty).name)
                })
            };
            ranked(name, inside.chain(anywhere(None).filter(is_held)))
        }
        Scope::Qualified(_) => ranked(name, anywhere(None)),
        Scope::Value => ranked(
            name,
            anywhere(Some(true)).chain(used.body.terms.ids().filter_map(|id| {
                if let Term::Named { name, .. } = used.body.terms.get(id) { Some(name) } else { None }
            })),
        ),
        Scope::Bare => {
            // Where a library's names need no import, only a name of the project's own is a likely aim.
            let is_in_sight = |other: &Name| {
                let is_seen = |it: &Entry| {
                    it.decl.file == file.id
                        || file.language().conventions.shares_scopes && !now.file(it.decl.file).is_prelude
                };
                file.language().conventions.has_few_globals
                    || file.outline().mentions(*other)
                    || now.entries(*other).iter().any(is_seen)
            };
            ranked(name, used.body.locals.iter().map(|it| it.name).chain(anywhere(None).filter(is_in_sight)))
        }
    }
}

fn ranked(wanted: Name, names: impl Iterator<Item = Name>) -> Vec<(usize, Name)> {
    let own = wanted.to_ascii_lowercase();
    let distance = |name: Name| {
        let other = name.to_ascii_lowercase();
        match strsim::osa_distance(&own, &other) {
            _ if name == wanted || !other.starts_with(is_in_word) => None,
            edits if edits <= MAX_EDITS && edits * MIN_LETTERS <= own.len().max(other.len()) + 1 => {
                Some(edits)
            }
            edits => (other.len() >= MIN_LETTERS - 1 && own.contains(&other) || other.contains(&own))
                .then_some(MAX_EDITS + edits),
        }
    };
    names
        .unique()
        .filter_map(|name| Some((distance(name)?, name)))
        .sorted_by_key(|it| (it.0, it.1.as_str()))
        .take(NEAREST)
        .collect()
}

fn suggestion(names: impl Iterator<Item = Name>) -> String {
    let names = names.map(|name| format!("`{name}`")).join(" or ");
    if names.is_empty() { names } else { format!("; did you mean {names}?") }
}
