//! What a bare name means: in the functions and classes around it, and in namespaces.

use itertools::Itertools;

use super::{Sought, Typing};
use crate::facts::{Flags, Kind, Name, modifiers};
use crate::index::{DeclRef, FileId};
use crate::resolve::Basis;
use crate::resolve::infer::{Meaning, Member, Module, Place, Type, Want};

impl Typing<'_, '_, '_> {
    /// `is_heading` is for the bases and bounds of a class, where its own members are not in scope.
    pub(super) fn in_scope(
        &self,
        place: Place,
        is_heading: bool,
        name: Name,
        sought: Sought,
    ) -> Option<Meaning> {
        self.fuel.remember(&self.known.names, (place, is_heading, name, sought), || {
            let mut doubt = Basis::empty();
            for scope in self.around(place) {
                let declared = self.decl(scope);
                let generic = declared.generics.iter().position(|it| it.name == name);
                if let Some(index) = generic.filter(|_| sought.want != Want::Callee) {
                    return Some(Meaning::Type(Type::Param(self.whole(scope), index)));
                }
                let found = match declared.kind {
                    Kind::Namespace | Kind::Import => None,
                    kind if !kind.is_type() => self.locally(place.file, Some(scope), name, sought),
                    _ if is_heading && Some(scope) == place.owner => None,
                    _ => {
                        let class = self.itself(scope);
                        let found =
                            self.in_instance(&class, &Type::Named(class.clone()), name, sought, place);
                        // A library's base may have a method of any name, and it would hide those further out.
                        if found.is_none() && sought.want == Want::Callee && self.ancestry(class.decl).is_open
                        {
                            doubt = Basis::GUESSED_RECEIVER;
                        }
                        found.map(|it| it.with(Basis::CURRENT_CLASS))
                    }
                };
                if let Some(found) = found {
                    return Some(found.with(doubt));
                }
            }
            if self.file(place.file).is_prelude {
                let class = self.prelude_class(name, sought.arity.unwrap_or(0));
                return Meaning::of(class.map(Member::free));
            }
            // What a file imports by name is not taken to be hidden: nobody imports a name that cannot be used.
            self.language.in_file(self, place, name, sought)
        })
    }

    /// The declarations around a place, innermost first.
    pub fn around(&self, place: Place) -> impl Iterator<Item = DeclRef> {
        std::iter::successors(place.owner, |&decl| self.parent(decl))
    }

    pub fn classes_around(&self, place: Place) -> impl Iterator<Item = DeclRef> {
        self.around(place).filter(|&it| self.decl(it).kind.is_type()).map(|it| self.whole(it))
    }

    /// A class or a function that a body declares.
    pub fn locally(
        &self,
        file: FileId,
        owner: Option<DeclRef>,
        name: Name,
        sought: Sought,
    ) -> Option<Meaning> {
        let own = self.declared_under(file, owner.map(|it| it.id), name).into_iter();
        let own = own
            .filter(|&it| self.is_sought(it, sought) && (owner.is_some() || !self.decl(it).kind.is_type()));
        Some(Meaning::of(own.map(Member::free))?.with(Basis::ENCLOSING_SCOPE))
    }

    pub(super) fn is_sought(&self, decl: DeclRef, sought: Sought) -> bool {
        let declared = self.decl(decl);
        let is_of_sort = match declared.kind {
            kind if kind.is_type() => sought.want != Want::Callee,
            kind if kind.is_function() || kind.is_data() => sought.want != Want::Type,
            _ => false,
        };
        is_of_sort
            && !declared.has(Flags::CONSTRUCTOR)
            && !declared.qualifier.is_known()
            && self.language.counts(self, decl, sought)
    }

    /// A type of a namespace, else a namespace inside it.
    pub fn in_namespace(&self, namespace: Name, name: Name, sought: Sought, from: Place) -> Option<Meaning> {
        let found = self.type_in(&[namespace], name, sought, from);
        if found.as_ref().is_some_and(|it| !is_out_of_sight(it)) || sought.arity.is_some_and(|it| it > 0) {
            return found;
        }
        let is_seen = |file| sought.want != Want::Callee && self.distance(from.file, file).is_some();
        self.inner_namespace(namespace, name, &is_seen).or(found)
    }

    /// A namespace inside another, if one of some files opens it.
    pub fn inner_namespace(
        &self,
        namespace: Name,
        name: Name,
        counts: &dyn Fn(FileId) -> bool,
    ) -> Option<Meaning> {
        let mut blocks = self.named(name).filter(|it| it.kind == Kind::Namespace && it.scope == namespace);
        let path = || if namespace.is_empty() { name } else { Name::new(&format!("{namespace}.{name}")) };
        blocks.any(|it| counts(it.decl.file)).then(|| Meaning::Module(Module::Spanning(path())))
    }

    /// The type of a name that one of some namespaces has. Of several, the nearest in the build is meant.
    pub fn type_in(&self, namespaces: &[Name], name: Name, sought: Sought, from: Place) -> Option<Meaning> {
        let all = || self.named(name).filter(|it| it.kind.is_type()).copied().collect();
        let types = self.known.types.get_or((self.family, name), all);
        let types = types.iter().filter(|it| namespaces.contains(&it.scope));
        let is_outermost =
            |&it: &DeclRef| self.parent(it).is_none_or(|it| self.decl(it).kind == Kind::Namespace);
        let types = types.map(|it| it.decl).filter(is_outermost).filter(|&it| self.is_sought(it, sought));
        let around = from.owner.map_or(Name::EMPTY, |it| self.decl(it).condition);
        let rank = |&it: &DeclRef| {
            let (declared, distance) = (self.decl(it), self.distance(from.file, it.file));
            let is_shut = it.file != from.file && !self.can_reach(from, it);
            (distance.is_none(), is_shut, !self.language.is_built(declared.condition, around), distance)
        };
        let nearest = types.min_set_by_key(rank);
        let is_seen = self.distance(from.file, nearest.first()?.file).is_some();
        let mut wholes = nearest.into_iter().map(|it| self.whole(it)).unique().collect_vec();
        wholes.sort_by_cached_key(|&it| self.nearness(from.file, it));
        if wholes[0].file == from.file {
            wholes.retain(|it| it.file == from.file);
        }
        let mut basis = Basis::empty();
        basis.set(Basis::NOT_INCLUDED, !is_seen);
        basis.set(Basis::GUESSED_DEFINITION, wholes.len() > 1);
        Some(Meaning::of(wholes.into_iter().map(Member::free))?.with(basis))
    }

    /// As [`super::Nominal::distance`]. The standard library is seen from everywhere, and last.
    pub fn distance(&self, from: FileId, to: FileId) -> Option<u32> {
        match self.file(to).is_prelude {
            true => Some(u32::MAX),
            false if from == to => Some(0),
            false => self.language.distance(self, from, to),
        }
    }

    pub fn can_reach(&self, from: Place, decl: DeclRef) -> bool {
        let is_limited = self.decl(decl).has(Flags::PRIVATE | modifiers::PROTECTED | modifiers::INTERNAL);
        !is_limited || self.is_prelude(decl) || self.language.can_reach(self, from, decl)
    }

    /// The prelude states no modifiers, and has nothing private.
    pub(super) fn is_private(&self, decl: DeclRef) -> bool {
        self.decl(decl).has(Flags::PRIVATE) && !self.is_prelude(decl)
    }

    /// Whether a place is in a class that has a member, or derives from that.
    pub fn is_in_heir(&self, from: Place, member: DeclRef) -> bool {
        let Some(holder) = self.parent(member).map(|it| self.whole(it)) else { return false };
        self.classes_around(from).any(|class| self.ancestry(class).classes.iter().any(|it| it.decl == holder))
    }

    /// What a dotted path means from the top.
    pub fn at_dotted(&self, path: &str, from: Place) -> Meaning {
        let step = |container: Meaning, name| {
            self.member_of(&self.as_container(&container), Name::new(name), Sought::plain(Want::Type), from)
        };
        path.split('.').fold(Meaning::Module(Module::Spanning(Name::EMPTY)), step)
    }

    /// What a namespace or a type is, where its members are sought.
    pub fn as_container(&self, meaning: &Meaning) -> Type {
        match meaning {
            Meaning::Module(module) => Type::Module(*module),
            Meaning::Members(members, basis) => self
                .instance_of(
                    &members[0],
                    vec![Some(Type::Nothing); self.decl(members[0].decl).generics.len()],
                )
                .class()
                .guessed_if(basis.is_guess()),
            Meaning::Type(ty) => ty.clone().class(),
            Meaning::Outside => Type::outside(),
            Meaning::Value(_) | Meaning::Unknown => Type::Unknown,
        }
    }

    /// The imports of a file.
    pub fn imports_of(&self, file: FileId) -> impl Iterator<Item = DeclRef> {
        let imports = self.file_at(&self.file(file).path).into_iter().flat_map(|it| &it.imports);
        imports.map(move |&id| DeclRef { file, id }).filter(|&it| self.decl(it).kind == Kind::Import)
    }
}

/// Whether a meaning is only a guess at what no build lets a place see, so that a scope further out comes first.
pub fn is_out_of_sight(meaning: &Meaning) -> bool {
    matches!(meaning, Meaning::Members(_, basis) if basis.contains(Basis::NOT_INCLUDED))
}
