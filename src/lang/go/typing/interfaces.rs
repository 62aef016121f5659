//! Which types satisfy which interfaces, by their methods and the signatures of those.

use std::rc::Rc;

use itertools::Itertools;

use super::Typing;
use crate::facts::{Flags, Kind, Term, TermId};
use crate::index::{DeclRef, FileId};
use crate::resolve::infer::{Fit, Instance, Member, Type, Unifier};
use crate::resolve::{Class, MemberSort, Memo};

/// How many types that embed one another are followed from a method to the interfaces that it serves.
const MAX_EMBEDDERS: usize = 256;

/// The methods that an interface asks for.
pub struct Requirements {
    methods: Vec<Member>,
    /// Whether it embeds an interface whose methods are not known.
    has_more: bool,
}

#[derive(Default)]
struct Memos {
    verdicts: Memo<(usize, DeclRef, DeclRef), Option<Class>>,
}

impl Typing<'_, '_, '_> {
    fn requirements(&self, interface: &Rc<Instance>) -> Requirements {
        let parts = self.parts_of_interface(interface);
        let own = |part: &Rc<Instance>| {
            let methods = self.members(part.decl, MemberSort::Flagged(Flags::ABSTRACT.bits()));
            methods.map(|method| Member::of(method, part, &Type::Unknown)).collect_vec()
        };
        Requirements {
            methods: parts.iter().filter_map(Type::instance).flat_map(own).collect(),
            has_more: parts.iter().any(|part| part.instance().is_none()),
        }
    }

    /// Whether a type that is no interface, or a pointer to it, has all the methods of one that has any.
    pub fn satisfies(&self, ty: DeclRef, interface: DeclRef) -> Option<Class> {
        self.fuel.remember_if_whole(&self.memos::<Memos>().verdicts, (self.build, ty, interface), || {
            let own = Type::Named(self.own_instance(ty));
            if self.decl(interface).kind != Kind::Interface || self.is_interface(&own) {
                return None;
            }
            let wanted = self.requirements(&self.own_instance(interface));
            let fits =
                wanted.methods.iter().map(|method| self.fuel.spend(|| self.supply(&own, method, ty.file)));
            let fits: Vec<Fit> = fits.take_while_inclusive(|&fit| fit != Fit::No).collect();
            // With no method in sight, any type that embeds one of a library would do.
            if fits.contains(&Fit::No) || !wanted.methods.iter().any(|it| self.has_method(&own, it, ty.file))
            {
                return None;
            }
            Some(if wanted.has_more || fits.contains(&Fit::Maybe) {
                Class::Syntactic
            } else {
                Class::Precise
            })
        })
    }

    /// A method of an interface that a type surely lacks, or has with another signature.
    pub fn unmet_requirement(&self, ty: &Type, interface: &Type, from: FileId) -> Option<DeclRef> {
        let interface = self.underlying(interface);
        let wanted = self.requirements(interface.instance().filter(|_| self.is_interface(&interface))?);
        ty.instance()?;
        wanted.methods.iter().find(|method| self.supply(ty, method, from) == Fit::No).map(|it| it.decl)
    }

    pub fn is_interface(&self, ty: &Type) -> bool {
        self.underlying(ty).instance().is_some_and(|it| self.decl(it.decl).kind == Kind::Interface)
    }

    /// A generic interface, with the arguments for which a type has its methods.
    pub fn as_generic_interface(&self, ty: &Type, interface: DeclRef) -> Option<Rc<Instance>> {
        let from = ty.instance().filter(|_| !self.decl(interface).generics.is_empty())?.decl.file;
        let mut unifier = Unifier::new(self, &[interface]);
        for wanted in self.requirements(&self.own_instance(interface)).methods {
            let given = self.method_for(ty, &wanted, from)?;
            let [wanted, given] = [&wanted, &given].map(|it| self.signature_of(&self.member_type(it)));
            unifier.unify(&Type::Function(wanted?), &Type::Function(given?));
        }
        Some(unifier.instance(interface, None))
    }

    /// The types that satisfy an interface. Each has, or embeds what has, its rarest method.
    pub fn implementers(&self, interface: DeclRef) -> Vec<DeclRef> {
        if self.decl(interface).kind != Kind::Interface {
            return Vec::new();
        }
        let names = self.requirements(&self.own_instance(interface)).methods.into_iter();
        let names = names.map(|it| (self.is_prelude(it.decl), self.decl(it.decl).name));
        let rarest = names.min_by_key(|&(is_standard, name)| (is_standard, self.entries(name).len()));
        let methods =
            rarest.into_iter().flat_map(|(_, name)| self.named(name)).filter(|it| it.kind == Kind::Method);
        let holders =
            methods.filter_map(|it| self.parent(it.decl).or_else(|| self.receiver_of_method(it.decl)));
        let candidates = self.with_embedders(holders.unique().collect(), usize::MAX).into_iter();
        candidates.filter(|&ty| !self.is_prelude(ty) && self.satisfies(ty, interface).is_some()).collect()
    }

    /// The methods of interfaces through which a method may be called, on its own type or on one that embeds it.
    pub fn requirements_met_by(&self, method: DeclRef) -> Vec<(DeclRef, Class)> {
        let Some(receiver) = self.receiver_of_method(method) else { return Vec::new() };
        let namesakes = self.named(self.decl(method).name).map(|it| it.decl);
        let mut wanted = namesakes.filter(|&it| self.decl(it).has(Flags::ABSTRACT)).collect_vec();
        wanted.sort_by_key(|&it| self.nearness(method.file, it));
        let types =
            if wanted.is_empty() { Vec::new() } else { self.with_embedders(vec![receiver], MAX_EMBEDDERS) };
        let met = |required: DeclRef| {
            let interface = self.parent(required)?;
            let through = |&ty: &DeclRef| {
                let class = self.satisfies(ty, interface)?;
                let given =
                    self.method_for(&Type::Named(self.own_instance(ty)), &Member::free(required), ty.file)?;
                (given.decl == method).then_some(class)
            };
            Some((required, types.iter().filter_map(through).min()?))
        };
        wanted.into_iter().filter_map(met).collect()
    }

    /// Some types, and those that embed one of their names, directly or not.
    fn with_embedders(&self, mut types: Vec<DeclRef>, limit: usize) -> Vec<DeclRef> {
        let (mut seen, mut next): (rustc_hash::FxHashSet<DeclRef>, _) = (types.iter().copied().collect(), 0);
        while let Some(&ty) = types.get(next).filter(|_| next < limit) {
            let name = self.decl(ty).name;
            // The prelude's names start with those of their packages.
            let name = name
                .rsplit_once('_')
                .filter(|_| self.is_prelude(ty))
                .map_or(name, |it| crate::facts::Name::new(it.1));
            let fields = self.named(name).filter(|it| self.decl(it.decl).has(Flags::EMBEDDED));
            types.extend(fields.filter_map(|it| self.parent(it.decl)).filter(|&holder| seen.insert(holder)));
            next += 1;
        }
        types
    }

    fn has_method(&self, ty: &Type, wanted: &Member, from: FileId) -> bool {
        self.method_for(ty, wanted, from).is_some()
    }

    fn method_for(&self, ty: &Type, wanted: &Member, from: FileId) -> Option<Member> {
        let found = self.select(ty, self.decl(wanted.decl).name, self.asking_file(wanted, from));
        found.members.into_iter().next().filter(|it| self.decl(it.decl).kind == Kind::Method)
    }

    /// A method in lower case belongs to the package of its interface.
    fn asking_file(&self, wanted: &Member, from: FileId) -> FileId {
        if self.decl(wanted.decl).has(Flags::EXPORTED) { from } else { wanted.decl.file }
    }

    fn supply(&self, ty: &Type, wanted: &Member, from: FileId) -> Fit {
        let declared = self.decl(wanted.decl);
        let found = self.select(ty, declared.name, self.asking_file(wanted, from));
        let Some(given) = found.members.first() else {
            let may_have = found.passes_unknown || found.passes_library && declared.has(Flags::EXPORTED);
            return if may_have { Fit::Maybe } else { Fit::No };
        };
        let own = self.decl(given.decl);
        let shape =
            |it: &crate::facts::Decl| (it.kind, it.params.len(), it.params.last().map(|it| it.variadic));
        if shape(own) != shape(declared) {
            return Fit::No;
        }
        let pairs = own.params.iter().zip(&declared.params).map(|(own, theirs)| (own.ty, theirs.ty));
        let compare = |(own, theirs): (TermId, TermId)| {
            let read = |it: &Member, term| {
                self.substitute(&self.declared(it.decl, term), it.holder.as_ref(), &it.this)
            };
            match self.differ_in_pointers((given.decl, own), (wanted.decl, theirs)) {
                true => Fit::No,
                false => self.sameness(&read(given, own), &read(wanted, theirs)),
            }
        };
        pairs.chain([(own.ty, declared.ty)]).map(compare).min().unwrap_or(Fit::Yes)
    }

    /// Whether two declarations write a type with a pointer and without, where no name may stand for one.
    fn differ_in_pointers(&self, (one, own): (DeclRef, TermId), (other, theirs): (DeclRef, TermId)) -> bool {
        let [own_terms, their_terms] = [one, other].map(|it| &self.file(it.file).outline().terms);
        let differ = |own, theirs| self.differ_in_pointers((one, own), (other, theirs));
        match (own_terms.get(own), their_terms.get(theirs)) {
            (Term::Pointer(own), Term::Pointer(theirs)) => differ(own, theirs),
            (Term::Apply { args: own, .. }, Term::Apply { args: theirs, .. }) => differ(own, theirs),
            (Term::List { .. }, Term::List { .. }) => own_terms
                .items(own)
                .iter()
                .zip(their_terms.items(theirs))
                .any(|(&own, &theirs)| differ(own, theirs)),
            (Term::Pointer(own), _) => {
                own_terms.last_name(own).is_some_and(|it| Some(it) == their_terms.last_name(theirs))
            }
            (_, Term::Pointer(theirs)) => {
                their_terms.last_name(theirs).is_some_and(|it| Some(it) == own_terms.last_name(own))
            }
            _ => false,
        }
    }

    /// Whether two types are identical.
    pub fn sameness(&self, one: &Type, other: &Type) -> Fit {
        let all = |own: &[Type], theirs: &[Type]| match own.len() == theirs.len() {
            true => own
                .iter()
                .zip(theirs)
                .map(|(own, theirs)| self.sameness(own, theirs))
                .min()
                .unwrap_or(Fit::Yes),
            false => Fit::No,
        };
        let is_unnamed = |it: &Instance| self.decl(it.decl).has(Flags::HIDDEN);
        match (one, other) {
            (Type::Param(..), _) | (_, Type::Param(..)) => Fit::Yes,
            (Type::Unknown | Type::Union(_) | Type::Foreign(_), _)
            | (_, Type::Unknown | Type::Union(_) | Type::Foreign(_)) => Fit::Maybe,
            (Type::Named(own), Type::Named(theirs)) if own.decl == theirs.decl => {
                all(&own.args, &theirs.args)
            }
            (Type::Named(own), Type::Named(theirs)) => {
                let are_twins = self.decl(own.decl).name == self.decl(theirs.decl).name
                    && (self.is_left_out(own.decl) || self.is_left_out(theirs.decl));
                if are_twins || is_unnamed(own) && is_unnamed(theirs) { Fit::Maybe } else { Fit::No }
            }
            (Type::Outside(own, _), Type::Outside(theirs, _)) if own == theirs && !own.is_empty() => Fit::Yes,
            // A library's name may be an alias, though not of a type of the project's.
            (Type::Outside(..), Type::Named(it)) | (Type::Named(it), Type::Outside(..))
                if !self.is_prelude(it.decl) =>
            {
                Fit::No
            }
            (Type::Outside(..), Type::Nothing | Type::Tuple(_))
            | (Type::Nothing | Type::Tuple(_), Type::Outside(..)) => Fit::No,
            (Type::Outside(..), _) | (_, Type::Outside(..)) => Fit::Maybe,
            (Type::Function(own), Type::Function(theirs)) => {
                all(&own.params, &theirs.params).min(self.sameness(&own.result, &theirs.result))
            }
            (Type::Tuple(own), Type::Tuple(theirs)) => {
                let [own, theirs] =
                    [own, theirs].map(|parts| parts.iter().map(|it| it.1.clone()).collect_vec());
                all(&own, &theirs)
            }
            _ if one == other => Fit::Yes,
            _ => Fit::No,
        }
    }
}
