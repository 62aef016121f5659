//! Picks the sites that a difference can reach: those in edited files, and those elsewhere that spell a
//! name whose declarations changed. It binds nothing.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::delta::{Declared, Delta};
use super::signature::{head_of, is_resignatured};
use crate::facts::{Access, Body, Flags, Kind, Name, Site, Term};
use crate::index::{DeclRef, File, FileId};
use crate::resolve::offers::keyed_name;
use crate::resolve::{Relation, Resolver};

#[derive(Clone, Copy, PartialEq)]
pub enum Quest {
    Faults,
    /// A new declaration seldom breaks a call, but it may take it over.
    Rebindings,
}

#[derive(Default)]
pub struct Suspects {
    /// Of the declarations that came, went or changed, and of their aliases.
    pub names: FxHashSet<Name>,
    /// Of the types whose constructors, fields or required methods changed.
    constructed: FxHashSet<Name>,
    /// Of what now gives another type, which the rest of a body that uses it may depend on.
    retyped: FxHashSet<Name>,
    /// The declarations that have a base with a new required method.
    pub heirs: Vec<DeclRef>,
    edited: FxHashSet<FileId>,
    /// For each file, the names in files that it no longer sees.
    hidden: FxHashMap<FileId, FxHashSet<Name>>,
}

impl Suspects {
    pub fn of(delta: &Delta, quest: Quest) -> Suspects {
        let mut suspects = Suspects::default();
        let is_edited = |file: &&&File| {
            delta.before.file_at(&file.path).is_none_or(|old| old.content_hash != file.content_hash)
        };
        suspects.edited = delta.new_files.iter().filter(is_edited).map(|file| file.id).collect();
        let (then, now) = (Resolver::new(delta.before), Resolver::new(delta.after));
        for old in delta.old_decls().filter(|old| old.decl.kind != Kind::Namespace) {
            let new = delta.fate(old.at).map(|new| Declared::at(delta.after, new));
            if new.is_none_or(|new| new.decl.digest != old.decl.digest || new.file.path != old.file.path) {
                suspects.add_changed(&then, old, new);
            }
        }
        for new in
            delta.new_decls().filter(|new| new.decl.kind != Kind::Namespace && delta.origin(new.at).is_none())
        {
            suspects.add_holder(new);
            if quest == Quest::Rebindings || may_hide(&now, new) {
                suspects.names.insert(new.decl.name);
            }
        }
        // A namespace is opened in many places, and is gone only with the last of them.
        for old in delta.old_decls().filter(|old| old.decl.kind == Kind::Namespace) {
            let mut namesakes = delta.after.entries(old.decl.name).iter();
            if !namesakes.any(|it| it.kind == Kind::Namespace && it.scope == old.decl.scope) {
                suspects.names.insert(old.decl.name);
            }
        }
        suspects.add_conformers(delta, &then);
        suspects.add_passed_on(delta);
        suspects.names.remove(&Name::EMPTY);
        suspects.add_heirs(delta);
        suspects.add_takers(delta);
        suspects.add_aliases(delta);
        suspects.add_hidden(delta);
        suspects
    }

    /// The files of `after` that may hold a suspect, in order of path.
    pub fn files<'s>(&self, delta: &Delta<'s>) -> Vec<&'s File> {
        let holds_one = |file: &&File| {
            self.edited.contains(&file.id)
                || self.hidden.contains_key(&file.id)
                || mentions_any(file, &self.names)
                || mentions_any(file, &self.constructed)
        };
        delta.after.files().filter(holds_one).collect()
    }

    /// The bodies of a file that hold suspects, each with their places among its sites.
    pub fn in_file(&self, file: &File) -> Vec<(Arc<Body>, Vec<usize>)> {
        let (is_edited, hidden) = (self.edited.contains(&file.id), self.hidden.get(&file.id));
        let is_suspect = |site: &Site| {
            self.names.contains(&site.name)
                || matches!(site.access, Access::Call | Access::Init) && self.constructed.contains(&site.name)
                || hidden.is_some_and(|names| names.contains(&site.name))
        };
        let in_body = |body: &Arc<Body>| {
            let takes_all = is_edited || body.sites.iter().any(|site| self.retyped.contains(&site.name));
            let places: Vec<usize> =
                (0..body.sites.len()).filter(|&at| takes_all || is_suspect(&body.sites[at])).collect();
            (!places.is_empty()).then(|| (body.clone(), places))
        };
        let bodies = file.facts.bodies();
        if is_edited {
            return bodies.iter().filter_map(in_body).collect();
        }
        let sets = || [&self.names, &self.constructed, &self.retyped].into_iter().chain(hidden);
        let mut spelled = file.outline().mentioned().to_vec();
        spelled.retain(|name| sets().any(|names| names.contains(name)));
        bodies.mentioning(&spelled).filter_map(in_body).collect()
    }

    fn add_changed(&mut self, then: &Resolver, old: Declared, new: Option<Declared>) {
        self.names.insert(old.decl.name);
        self.names.extend(old.decl.kind.eq(&Kind::Setting).then(|| keyed_name(old.decl)).flatten());
        self.add_holder(old);
        self.add_embedded(then, old);
        let Some(new) = new else { return };
        self.add_holder(new);
        let written = |it: Declared| head_of(it).result;
        match old.decl.kind {
            kind if kind.is_function()
                && (written(old) != written(new) || keys(old).any(|key| keys(new).all(|it| it != key))) =>
            {
                _ = self.retyped.insert(old.decl.name)
            }
            kind if kind.is_class() && is_resignatured(old, new) => {
                for base in then.ancestors(&then.symbol(old.at)) {
                    let members = then.file(base.at.file).outline().children(base.at.id);
                    self.names.extend(members.map(|(_, member)| member.name));
                }
            }
            Kind::Field | Kind::Variable | Kind::Type if is_resignatured(old, new) => {
                self.retyped.insert(old.decl.name);
            }
            _ => {}
        }
    }

    fn add_holder(&mut self, member: Declared) {
        if member.decl.kind == Kind::Field
            || member.decl.has(Flags::CONSTRUCTOR | Flags::ABSTRACT)
            || is_required(member)
        {
            // A type with no name goes by its alias.
            let holder = member
                .parent()
                .and_then(|it| if it.decl.has(Flags::HIDDEN) { it.parent().or(Some(it)) } else { Some(it) });
            self.constructed.extend(holder.map(|holder| holder.decl.name));
        }
    }

    /// A field that lends its members takes them with it.
    fn add_embedded(&mut self, then: &Resolver, field: Declared) {
        if field.decl.has(Flags::EMBEDDED) {
            let files =
                then.snapshot().files().filter(|it| it.language().family == field.file.language().family);
            let members = files
                .flat_map(Declared::all_in)
                .filter(|it| matches!(it.decl.kind, Kind::Method | Kind::Field));
            let is_lent = |it: &Declared| it.decl.scope.rsplit('.').next() == Some(&field.decl.name);
            self.names.extend(members.filter(is_lent).map(|it| it.decl.name));
        }
    }

    /// A type that fits an interface by its shape names it nowhere, so the places that make one show a break.
    fn add_conformers(&mut self, delta: &Delta, then: &Resolver) {
        let is_changed = |old: &Declared| {
            delta.fate(old.at).is_none_or(|new| delta.after.decl(new).digest != old.decl.digest)
        };
        let changed = delta.old_decls().filter(|it| it.decl.kind == Kind::Method).filter(is_changed);
        let mut interfaces = Vec::new();
        for method in changed {
            self.constructed.extend(method.file.outline().terms.last_name(method.decl.qualifier).filter(
                |_| {
                    then.ancestors(&then.symbol(method.at))
                        .iter()
                        .any(|it| it.relation == Relation::Structural)
                },
            ));
            interfaces.extend(method.parent().filter(|_| is_required(method)).map(|it| it.at));
        }
        let added = delta.new_decls().filter(|new| is_required(*new) && delta.origin(new.at).is_none());
        interfaces.extend(added.filter_map(|new| delta.origin(new.parent()?.at)));
        for interface in interfaces.into_iter().unique() {
            let fitting = then
                .descendants(&then.symbol(interface))
                .into_iter()
                .filter(|it| it.relation == Relation::Structural);
            self.constructed.extend(fitting.map(|it| then.decl(it.at).name));
        }
    }

    /// An export of all that a module holds spells none of the names that it takes away when it goes.
    fn add_passed_on(&mut self, delta: &Delta) {
        let before = delta.before;
        let is_star = |it: &Declared| {
            it.decl.kind == Kind::Using && it.decl.name.is_empty() && it.decl.has(Flags::EXPORTED)
        };
        let is_dropped = |old: &Declared| {
            let new = delta.fate(old.at).map(|new| Declared::at(delta.after, new));
            new.is_none_or(|new| new.decl.digest != old.decl.digest || new.file.path != old.file.path)
        };
        let mut pending: Vec<Declared> = delta.old_decls().filter(is_star).filter(is_dropped).collect();
        let mut seen = FxHashSet::<FileId>::default();
        while let Some(star) = pending.pop() {
            let outline = star.file.outline();
            // An enum, or a module that is written in place.
            let holders =
                outline.terms.last_name(star.decl.ty).into_iter().flat_map(|name| before.entries(name));
            for holder in holders {
                let members = before.file(holder.decl.file).outline().children(holder.decl.id);
                self.names.extend(members.map(|(_, member)| member.name));
            }
            let imports = star.file.imports.iter().map(|&id| &outline[id]);
            for import in imports.filter(|it| it.ty == star.decl.ty || it.start_line == star.decl.start_line)
            {
                for link in star.file.links(before, import).into_iter().filter(|link| seen.insert(link.file))
                {
                    let offered =
                        || Declared::all_in(before.file(link.file)).filter(|it| it.decl.parent.is_none());
                    self.names.extend(offered().map(|it| it.decl.name));
                    pending.extend(offered().filter(is_star));
                }
            }
        }
    }

    /// A class is made through its bases' constructors, and must implement what they require.
    fn add_heirs(&mut self, delta: &Delta) {
        let mut bases = self.constructed.clone();
        while !bases.is_empty() {
            let files = delta.after.files().filter(|file| mentions_any(file, &bases));
            let derives = |it: &Declared| {
                let terms = &it.file.outline().terms;
                terms
                    .items(it.decl.bases)
                    .iter()
                    .any(|&base| terms.last_name(base).is_some_and(|name| bases.contains(&name)))
            };
            let heirs: Vec<Declared> = files.flat_map(Declared::all_in).filter(derives).collect();
            self.heirs.extend(heirs.iter().map(|heir| heir.at));
            bases = heirs
                .iter()
                .map(|heir| heir.decl.name)
                .filter(|&name| self.constructed.insert(name))
                .collect();
        }
        if !self.constructed.is_empty() {
            let own_names =
                delta.after.languages().sources().flat_map(|it| it.conventions.own_type_names.iter());
            self.constructed.extend(own_names.map(Name::new));
        }
    }

    /// A literal becomes a type with no word of it, by being passed to a function that takes one.
    fn add_takers(&mut self, delta: &Delta) {
        let files = delta
            .after
            .files()
            .filter(|file| !file.rules().has_static_types() && mentions_any(file, &self.constructed));
        let takes_one = |it: &Declared| {
            let terms = &it.file.outline().terms;
            let arguments = if let Term::Apply { args, .. } = terms.get(it.decl.specialises) {
                terms.items(args)
            } else {
                &[]
            };
            let mut types = it.decl.params.iter().map(|param| &param.ty).chain(arguments);
            it.decl.kind.is_function()
                && types.any(|&ty| terms.last_name(ty).is_some_and(|name| self.constructed.contains(&name)))
        };
        let takers: Vec<Name> =
            files.flat_map(Declared::all_in).filter(takes_one).map(|it| it.decl.name).collect();
        self.constructed.extend(takers);
    }

    /// Adds the other names under which imports and exports offer the suspects.
    fn add_aliases(&mut self, delta: &Delta) {
        let renaming = |file: &File, id| {
            let decl = &file.outline()[id];
            let original =
                file.outline().terms.last_name(decl.ty).filter(|&original| original != decl.name)?;
            (!decl.name.is_empty()).then_some((original, decl.name))
        };
        let mut aliases = FxHashMap::<Name, Vec<Name>>::default();
        for file in delta.after.files() {
            let is_near = delta.differs(file.id)
                || mentions_any(file, &self.names)
                || mentions_any(file, &self.constructed);
            let offers = is_near.then(|| file.outline().decls()).into_iter().flatten();
            let offers =
                offers.filter(|(_, decl)| matches!(decl.kind, Kind::Using | Kind::Type)).map(|(id, _)| id);
            for (original, alias) in
                file.imports.iter().copied().chain(offers).filter_map(|id| renaming(file, id))
            {
                aliases.entry(original).or_default().push(alias);
            }
        }
        for names in [&mut self.names, &mut self.constructed] {
            let mut pending: Vec<Name> = names.iter().copied().collect();
            while let Some(name) = pending.pop() {
                pending
                    .extend(aliases.get(&name).into_iter().flatten().filter(|&&alias| names.insert(alias)));
            }
        }
    }

    /// An import that binds no name shows a whole file, and hides it when it goes.
    fn add_hidden(&mut self, delta: &Delta) {
        let is_dropped = |old: &Declared| {
            let stays = |new: DeclRef| delta.after.file(new.file).path == old.file.path;
            old.decl.kind == Kind::Import && !old.decl.ty.is_known() && !delta.fate(old.at).is_some_and(stays)
        };
        let mut importers: Vec<&File> = delta.old_decls().filter(is_dropped).map(|old| old.file).collect();
        importers.dedup_by_key(|file| file.id);
        for old in importers {
            let Some(new) = delta.after.file_at(&old.path) else { continue };
            let (saw, sees) = (delta.before.view(old.id), delta.after.view(new.id));
            let seen = delta.before.files().filter(|file| saw.sees(file.id));
            let lost: Vec<&File> = seen
                .filter_map(|file| delta.after.file_at(&file.path))
                .filter(|file| !sees.sees(file.id))
                .collect();
            for viewer in delta.after.files().filter(|_| !lost.is_empty()) {
                let view = delta.after.view(viewer.id);
                let unseen = lost.iter().filter(|file| view.sees(new.id) && !view.sees(file.id));
                let names = unseen.flat_map(|file| file.outline().decls()).map(|(_, decl)| decl.name);
                for name in names.filter(|&name| viewer.outline().mentions(name)) {
                    self.hidden.entry(viewer.id).or_default().insert(name);
                }
            }
        }
    }
}

pub fn mentions_any(file: &File, names: &FxHashSet<Name>) -> bool {
    let outline = file.outline();
    match names.len() * 8 < outline.mentioned().len() {
        true => names.iter().any(|&name| outline.mentions(name)),
        false => !names.is_empty() && outline.mentioned().iter().any(|name| names.contains(name)),
    }
}

fn is_required(member: Declared) -> bool {
    member.parent().is_some_and(|holder| {
        holder.decl.kind == Kind::Interface || holder.decl.kind == Kind::Trait && !member.decl.is_definition()
    })
}

/// Whether a new declaration may keep lookup from one that fitted.
fn may_hide(now: &Resolver, new: Declared) -> bool {
    match new.parent().filter(|holder| holder.decl.kind.is_type()) {
        Some(holder) if holder.file.outline().terms.items(holder.decl.bases).is_empty() => false,
        Some(holder) => {
            let bases = now.ancestors(&now.symbol(holder.at));
            bases.iter().any(|base| now.declared_in(base.at, new.decl.name).next().is_some())
        }
        None => new.decl.kind == Kind::Function || new.decl.kind == Kind::Macro,
    }
}

/// The keys of the literals in a function whose result is what it makes.
fn keys(function: Declared) -> impl Iterator<Item = Name> {
    let is_shaped = function.decl.has(Flags::INFERRED) && function.file.rules().is_compiled(function.file);
    let body =
        function.decl.body.filter(|_| is_shaped).and_then(|id| function.file.facts.bodies().get(id).cloned());
    body.into_iter().flat_map(|body| {
        body.terms.ids().filter_map(move |id| {
            if let Term::Named { name, .. } = body.terms.get(id) { Some(name) } else { None }
        })
    })
}
