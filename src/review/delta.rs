//! What became of each file, declaration and site between two snapshots. Its work is in proportion to the
//! files that differ.

use itertools::Itertools;
use std::collections::HashMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pairing::Pairing;
use super::signature::squeezed;
use crate::facts::{Body, Decl, DeclId, Kind, Site};
use crate::index::{DeclRef, File, FileId, Snapshot};
use crate::resolve::{Binding, Resolver};

pub struct Delta<'s> {
    pub before: &'s Snapshot,
    pub after: &'s Snapshot,
    /// The files of `before` that are changed or gone, in order of path.
    pub old_files: Vec<&'s File>,
    /// The files of `after` that are changed or new.
    pub new_files: Vec<&'s File>,
    old_ids: FxHashSet<FileId>,
    new_ids: FxHashSet<FileId>,
    origins: FxHashMap<DeclRef, DeclRef>,
    fates: FxHashMap<DeclRef, DeclRef>,
    /// For a new declaration, the one that is gone and that its body probably comes from.
    forerunners: FxHashMap<DeclRef, DeclRef>,
    /// The declarations of `before` whose bodies live on under another name.
    renamed: FxHashSet<DeclRef>,
    /// The file that each new path was.
    moved: FxHashMap<FileId, FileId>,
    /// The bodies of each file of `before`, by their owners.
    old_bodies: dashmap::DashMap<FileId, HashMap<Option<DeclId>, Vec<Arc<Body>>>>,
}

/// A site, with all that binding it takes.
#[derive(Clone)]
pub struct Use {
    pub file: FileId,
    pub body: Arc<Body>,
    pub site: Site,
}

impl Use {
    pub fn bind(&self, resolver: &Resolver) -> Binding {
        resolver.bind(self.file, &self.body, &self.site)
    }
}

#[derive(Clone, Copy)]
pub struct Declared<'s> {
    pub at: DeclRef,
    pub file: &'s File,
    pub decl: &'s Decl,
}

impl<'s> Declared<'s> {
    pub fn at(snapshot: &'s Snapshot, at: DeclRef) -> Declared<'s> {
        Declared { at, file: snapshot.file(at.file), decl: snapshot.decl(at) }
    }

    pub fn all_in(file: &'s File) -> impl Iterator<Item = Declared<'s>> {
        file.outline().decls().map(move |(id, decl)| Declared {
            at: DeclRef { file: file.id, id },
            file,
            decl,
        })
    }

    pub fn parent(self) -> Option<Declared<'s>> {
        let id = self.decl.parent?;
        Some(Declared { at: DeclRef { id, ..self.at }, decl: &self.file.outline()[id], ..self })
    }

    pub fn signature(self) -> &'s str {
        self.file.outline().signature(self.decl)
    }

    /// Whether users think of it as a symbol that can come or go.
    pub fn is_symbol(self) -> bool {
        self.decl.is_listed() && !matches!(self.decl.kind, Kind::Import | Kind::Namespace)
    }

    fn body(self) -> Option<Arc<Body>> {
        self.file.facts.bodies().get(self.decl.body?).cloned()
    }
}

impl<'s> Delta<'s> {
    pub fn new(before: &'s Snapshot, after: &'s Snapshot) -> Delta<'s> {
        let (old_files, new_files) = (differing(before, after), differing(after, before));
        let ids = |files: &[&File]| files.iter().map(|file| file.id).collect();
        let decls = |files: &[&'s File]| files.iter().flat_map(|&file| Declared::all_in(file)).collect();
        let mut pairing = Pairing::new(decls(&old_files), decls(&new_files));
        let pairs = pair_declarations(&mut pairing, before, after);
        let renamed = pairing.by(|it| Some((&it.file.path, it.decl.kind, it.body()?.digest()))).take();
        let alike = pair_alike(&mut pairing);

        let mut moved = FxHashMap::default();
        for (old, new) in &pairs {
            if after.file_at(&old.file.path).is_none() && before.file_at(&new.file.path).is_none() {
                moved.entry(new.file.id).or_insert(old.file.id);
            }
        }
        Delta {
            origins: pairs.iter().map(|(old, new)| (new.at, old.at)).collect(),
            fates: pairs.iter().map(|(old, new)| (old.at, new.at)).collect(),
            forerunners: renamed.iter().chain(&alike).map(|(old, new)| (new.at, old.at)).collect(),
            renamed: renamed.iter().map(|(old, _)| old.at).collect(),
            old_bodies: Default::default(),
            old_ids: ids(&old_files),
            new_ids: ids(&new_files),
            before,
            after,
            old_files,
            new_files,
            moved,
        }
    }

    /// Takes a renamed declaration for a new one, and its sites with it.
    pub fn without_renames(self) -> Delta<'s> {
        Delta { forerunners: FxHashMap::default(), ..self }
    }

    pub fn old_decls(&self) -> impl Iterator<Item = Declared<'s>> {
        self.old_files.iter().flat_map(|&file| Declared::all_in(file))
    }

    pub fn new_decls(&self) -> impl Iterator<Item = Declared<'s>> {
        self.new_files.iter().flat_map(|&file| Declared::all_in(file))
    }

    /// Whether a file of `after` is changed or new.
    pub fn differs(&self, file: FileId) -> bool {
        self.new_ids.contains(&file)
    }

    /// What a declaration of `after` was.
    pub fn origin(&self, decl: DeclRef) -> Option<DeclRef> {
        match self.differs(decl.file) {
            true => self.origins.get(&decl).copied(),
            false => {
                Some(DeclRef { file: self.before.file_at(&self.after.file(decl.file).path)?.id, ..decl })
            }
        }
    }

    /// What a declaration of `before` became.
    pub fn fate(&self, decl: DeclRef) -> Option<DeclRef> {
        match self.old_ids.contains(&decl.file) {
            true => self.fates.get(&decl).copied(),
            false => {
                Some(DeclRef { file: self.after.file_at(&self.before.file(decl.file).path)?.id, ..decl })
            }
        }
    }

    /// Whether the body of a declaration of `before` lives on under another name.
    pub fn is_renamed(&self, decl: DeclRef) -> bool {
        self.renamed.contains(&decl)
    }

    /// What a file of `after` was.
    pub fn file_origin(&self, file: &File) -> Option<&'s File> {
        self.before.file_at(&file.path).or_else(|| Some(self.before.file(*self.moved.get(&file.id)?)))
    }

    /// Whether a declaration of `before` and one of `after` declare one symbol. `now` reads `after`.
    pub fn is_same_symbol(&self, old: DeclRef, now: &Resolver, new: DeclRef, then: &Resolver) -> bool {
        self.origin(new) == Some(old) || {
            let (old, new) = (then.symbol(old), now.symbol(new));
            let mut origins = new.declarations.iter().filter_map(|&decl| self.origin(decl));
            old.id == new.id || origins.any(|origin| old.declarations.contains(&origin))
        }
    }

    /// What each site of a body of `after` was.
    pub fn site_origins(&self, file: &File, body: &Arc<Body>) -> Vec<Option<Use>> {
        let Some((old_file, old_bodies)) = self.body_origins(file, body) else {
            return vec![None; body.sites.len()];
        };
        let old_use =
            |body: &Arc<Body>, site: &Site| Some(Use { file: old_file, body: body.clone(), site: *site });
        let digest = self.differs(file.id).then(|| body.digest());
        if let Some(same) = old_bodies.iter().find(|old| digest.is_none_or(|digest| old.digest() == digest)) {
            return same.sites.iter().map(|site| old_use(same, site)).collect();
        }

        let mut pairing = Pairing::new(
            old_bodies.iter().flat_map(Spelled::all_in).collect(),
            Spelled::all_in(body).collect(),
        );
        pairing.by(|it| Some((it.site().name, it.site().access, it.site().origin, it.digest)));
        pairing.by(|it| it.site().is_spelled().then(|| (it.site().access, it.body.spelling(it.site()))));
        let mut origins = vec![None; body.sites.len()];
        for (old, new) in pairing.take() {
            origins[new.index] = old_use(old.body, old.site());
        }
        origins
    }

    fn body_origins(&self, file: &File, body: &Arc<Body>) -> Option<(FileId, Vec<Arc<Body>>)> {
        if !self.differs(file.id) {
            return Some((self.before.file_at(&file.path)?.id, vec![body.clone()]));
        }
        let owner = body.owner.map(|id| DeclRef { file: file.id, id });
        let (old_file, old_owner): (&File, Option<DeclId>) = match owner {
            Some(owner) => {
                let old = self.origin(owner).or_else(|| self.forerunners.get(&owner).copied())?;
                (self.before.file(old.file), Some(old.id))
            }
            None => (self.file_origin(file)?, None),
        };
        let by_owner = || old_file.facts.bodies().iter().cloned().into_group_map_by(|old| old.owner);
        let owned = self.old_bodies.entry(old_file.id).or_insert_with(by_owner).get(&old_owner).cloned();
        Some((old_file.id, owned.unwrap_or_default()))
    }
}

/// A site, with a digest of all that it spells.
#[derive(Clone, Copy)]
struct Spelled<'b> {
    body: &'b Arc<Body>,
    index: usize,
    digest: u64,
}

impl<'b> Spelled<'b> {
    fn all_in(body: &'b Arc<Body>) -> impl Iterator<Item = Spelled<'b>> {
        body.site_digests().into_iter().enumerate().map(move |(index, digest)| Spelled {
            body,
            index,
            digest,
        })
    }

    fn site(self) -> &'b Site {
        &self.body.sites[self.index]
    }
}

/// The files of one snapshot whose facts the other does not have at that path.
fn differing<'s>(one: &'s Snapshot, other: &Snapshot) -> Vec<&'s File> {
    let is_same = |file: &File, theirs: &File| {
        Arc::ptr_eq(&file.facts, &theirs.facts)
            || file.content_hash == theirs.content_hash
                && file.outline().language == theirs.outline().language
                && file.context.digest() == theirs.context.digest()
    };
    one.files()
        .filter(|file| !other.file_at(&file.path).is_some_and(|theirs| is_same(file, theirs)))
        .collect()
}

/// By id before file and name, so that a symbol which moves to another file stays itself.
fn pair_declarations<'s>(
    pairing: &mut Pairing<Declared<'s>>,
    before: &'s Snapshot,
    after: &'s Snapshot,
) -> Vec<(Declared<'s>, Declared<'s>)> {
    let (then, now) = (Resolver::new(before), Resolver::new(after));
    let name = |it: Declared| (it.file.language().family, it.decl.scope, it.decl.name);
    let role = |it: Declared| (name(it), it.decl.kind, it.decl.is_definition());
    let id = |resolver: &Resolver, it: Declared| {
        (it.is_symbol() && it.decl.kind.is_function())
            .then(|| (resolver.symbol(it.at).id, it.decl.is_definition()))
    };
    pairing
        .by(|it| Some((&it.file.path, it.decl.digest)))
        .by(|it| Some((&it.file.path, role(it), squeezed(it.signature()))))
        .by_sides(|it| id(&then, it), |it| id(&now, it))
        .by(|it| Some((role(it), squeezed(it.signature()))))
        .by(|it| Some((&it.file.path, role(it))))
        .by(|it| {
            Some((
                &it.file.path,
                name(it),
                it.is_symbol(),
                it.decl.kind.is_function(),
                it.decl.kind.is_type(),
            ))
        })
        .by(|it| Some(role(it)))
        .take()
}

/// Functions that were renamed, or whose class was, and edited too. A wrong pair costs little, since only
/// sites that read alike are taken for the same.
fn pair_alike<'s>(pairing: &mut Pairing<Declared<'s>>) -> Vec<(Declared<'s>, Declared<'s>)> {
    let shape = |it: Declared<'s>| {
        let params: Vec<_> = it.decl.params.iter().map(|param| param.name).collect();
        (it.decl.kind.is_function() && it.decl.is_definition()).then_some((&it.file.path, params))
    };
    pairing.by(|it| Some((shape(it)?, it.decl.name))).by(shape).take()
}
