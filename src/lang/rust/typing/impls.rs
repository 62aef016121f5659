//! Members that a type gets from outside its declaration, and the traits that it implements.

use std::rc::Rc;

use itertools::Itertools;

use super::sorting::Sought;
use super::{Memos, Typing};
use crate::facts::{Flags, Kind, Name, Term};
use crate::index::DeclRef;
use crate::name;
use crate::resolve::Basis;
use crate::resolve::infer::{Call, Fit, Instance, Meaning, Member, Place, Side, Type, Unifier, Want};

/// With more functions of one name, it pays to sort them by what they take.
const MANY_NAMESAKES: usize = 48;

/// An impl that applies to some type.
#[derive(Clone)]
pub struct Applied {
    pub instance: Rc<Instance>,
    /// Whether it is for all types that meet some bounds, and so gives way to one for this type.
    pub is_blanket: bool,
    pub fit: Fit,
}

impl Typing<'_, '_, '_> {
    pub fn in_impls(&self, ty: &Type, name: Name, want: Want, side: Side, from: Place) -> Option<Meaning> {
        let is_wanted =
            |&it: &DeclRef| want.rank(self.decl(it).kind).is_some() && self.decl(it).kind != Kind::Import;
        self.in_impls_with(
            self.sorted(Sought::Members(name)).candidates(ty).filter(is_wanted).sorted(),
            ty,
            want,
            side,
            from,
        )
    }

    /// The meaning of `Type::function(value)` where many impls have that function, each for a type of its own.
    pub fn by_first_argument(&self, call: &Call) -> Option<Meaning> {
        let (Term::Scoped { scope, name }, &[argument, ..]) =
            (self.term(call.frame, call.callee), call.arguments)
        else {
            return None;
        };
        self.entries(name).get(MANY_NAMESAKES)?;
        let by_parameter =
            self.fuel.remember_if_whole(&self.memos::<Memos>().by_parameter, (self.build, name), || {
                let taken = |function: DeclRef| {
                    let is_own = |it: &DeclRef| {
                        !self.is_prelude(*it) && matches!(self.decl(*it).kind, Kind::Struct | Kind::Enum)
                    };
                    let is_of_trait = self.decl(function).has(Flags::STATIC)
                        && self.trait_of(self.parent(function)?).is_some();
                    is_of_trait
                        .then(|| self.declared_parameter(function, 0))?
                        .instance()
                        .map(|it| it.decl)
                        .filter(is_own)
                };
                let functions = self.named(name).filter(|it| it.kind.is_function()).map(|it| it.decl);
                Rc::new(functions.into_group_map_by(|&it| self.fuel.apart(|| taken(it))))
            });
        let given = Some(self.value(call.frame, argument)).filter(|it| self.deref_target(it).is_none())?;
        let own = by_parameter.get(&Some(given.instance()?.decl))?;
        let (ty, from) =
            (self.type_of(call.frame, scope), Place { file: call.frame.file, owner: call.frame.owner });
        ty.instance().filter(|it| matches!(self.decl(it.decl).kind, Kind::Struct | Kind::Enum))?;
        let all = own.iter().chain(by_parameter.get(&None).into_iter().flatten()).copied();
        let Meaning::Members(mut members, basis) =
            self.in_impls_with(all, &ty, Want::Callee, Side::Class, from)?
        else {
            return None;
        };
        members.iter_mut().for_each(|it| it.through_type = true);
        let has_own = members.iter().any(|it| own.contains(&it.decl));
        has_own.then(|| Meaning::Members(members, basis | Basis::QUALIFIED_NAME | Basis::ARGUMENT_TYPES))
    }

    fn in_impls_with(
        &self,
        namesakes: impl Iterator<Item = DeclRef>,
        ty: &Type,
        want: Want,
        side: Side,
        from: Place,
    ) -> Option<Meaning> {
        let held =
            namesakes.filter(|&it| side.offers(self.decl(it))).filter_map(|it| Some((it, self.parent(it)?)));
        let (mut found, mut provided) = (Vec::new(), Vec::new());
        for (decl, holder) in held.filter(|&(decl, _)| want != Want::Type || self.decl(decl).kind.is_type()) {
            match self.decl(holder).kind {
                Kind::Impl => found.extend(self.apply_impl(holder, ty).map(|applied| (decl, applied))),
                Kind::Trait => provided.push((decl, holder)),
                _ => {}
            }
        }
        let is_implemented = |found: &[(DeclRef, Applied)], of| {
            found.iter().any(|(_, it)| self.trait_of(it.instance.decl) == Some(of))
        };
        for (decl, of) in provided {
            if !is_implemented(&found, of) {
                found.extend(self.implementation(ty, of).map(|applied| (decl, applied)));
            }
        }
        let is_library = ty.instance().map_or(ty.is_from_library(), |it| self.is_prelude(it.decl));
        let order = |(_, applied): &(DeclRef, Applied)| {
            let holder = applied.instance.decl;
            let of = if self.decl(holder).kind == Kind::Trait { Some(holder) } else { self.trait_of(holder) };
            let is_inherent = self.decl(holder).kind == Kind::Impl && !self.decl(holder).bases.is_known();
            (!is_inherent, of.is_some_and(|of| !self.is_in_scope(of, from)), applied.is_blanket)
        };
        // A library's type has methods that are not known, which a trait that is out of scope cannot displace.
        let ranked = found.into_iter().map(|it| (order(&it), it));
        let ranked =
            ranked.filter(|((_, is_hidden, is_blanket), _)| !(*is_hidden && (is_library || *is_blanket)));
        // An impl for all types that this build leaves out captures nothing.
        let is_built_here = || self.build == 0 && !from.owner.is_some_and(|it| self.is_left_out(it));
        let ranked = ranked.filter(|((.., is_blanket), (decl, _))| {
            !(*is_blanket && self.is_left_out(*decl) && is_built_here())
        });
        let ranked = self.in_this_build(ranked.collect(), |(_, (decl, _))| *decl);
        let (first, way) = ranked
            .iter()
            .map(|(order, (decl, _))| (*order, self.takes_receiver(*decl)))
            .min_by_key(|it| it.0)?;
        // A method that takes its receiver in another way may have its turn before the first.
        let may_precede = |order: (bool, bool, bool), decl| {
            let is_other_way = way.is_some() && self.takes_receiver(decl).is_some_and(|it| Some(it) != way);
            is_other_way && !order.1 && !order.2 && side == Side::Instance && want == Want::Callee
        };
        let best =
            ranked.into_iter().filter(|(order, (decl, _))| *order == first || may_precede(*order, *decl));
        let best = best
            .sorted_by_key(|(order, (decl, _))| (*order, self.nearness(from.file, *decl)))
            .map(|it| it.1)
            .collect_vec();
        let is_guess = best.iter().all(|(decl, it)| it.fit != Fit::Yes && !self.is_prelude(*decl));
        let meaning =
            Meaning::of(best.iter().map(|(decl, applied)| Member::of(*decl, &applied.instance, ty)))?;
        Some(meaning.with(if is_guess { Basis::GUESSED_RECEIVER } else { Basis::empty() }))
    }

    pub fn is_in_scope(&self, of: DeclRef, from: Place) -> bool {
        let mut around = std::iter::successors(from.owner, |&it| self.parent(it));
        let is_named = |name| self.visible(from, name, Want::Type).members().iter().any(|it| it.decl == of);
        let file = self.file(from.file);
        let renames = || self.file_at(&file.path).into_iter().flat_map(|file| &file.renames);
        let imports_it = |&id| {
            let (import, name) = (DeclRef { file: file.id, id }, self.decl(of).name);
            file.outline().terms.last_name(self.decl(import).ty) == Some(name)
                && self.imported(import, Want::Type).members().iter().any(|it| it.decl == of)
        };
        around.any(|it| it == of || self.trait_of(it) == Some(of) || self.decl(it).kind == Kind::Macro)
            || is_named(self.decl(of).name)
            || renames().any(imports_it)
            || is_named(name!("_"))
    }

    /// The trait that an impl is of, with the impl's parameters in its arguments.
    fn implemented(&self, block: DeclRef) -> Type {
        let declared = self.decl(block);
        let bases = self.file(block.file).outline().terms.items(declared.bases);
        bases
            .first()
            .filter(|_| declared.kind == Kind::Impl)
            .map(|&base| self.declared(block, base))
            .unwrap_or_default()
    }

    pub fn trait_of(&self, block: DeclRef) -> Option<DeclRef> {
        let declared = self.decl(block);
        let base = self.file(block.file).outline().terms.items(declared.bases).first();
        let head = self.plain_head(block, *base.filter(|_| declared.kind == Kind::Impl)?);
        head.or_else(|| Some(self.implemented(block).instance()?.decl))
    }

    pub fn apply_impl(&self, block: DeclRef, ty: &Type) -> Option<Applied> {
        let target = self.declared(block, self.decl(block).ty);
        let is_blanket = matches!(target, Type::Param(..));
        let is_for_type = match (&target, ty) {
            (Type::Named(target), Type::Named(given)) => target.decl == given.decl,
            (Type::Tuple(target), Type::Tuple(given)) => target.len() == given.len(),
            (Type::Outside(target, _), Type::Outside(given, _)) => target == given && !given.is_empty(),
            _ => is_blanket,
        };
        if !is_for_type {
            return None;
        }
        let mut unifier = Unifier::new(self, &[block]);
        unifier.checks_bounds = is_blanket;
        let fit = self.fuel.spend(|| unifier.unify(&target, ty));
        let fit = if leaves_open(&target, ty) { fit.min(Fit::Maybe) } else { fit };
        let needed = if is_blanket && self.is_prelude(block) { Fit::Yes } else { Fit::Maybe };
        (fit >= needed).then(|| Applied { instance: unifier.instance(block, None), is_blanket, fit })
    }

    /// The impls of a trait, in no order that a position decides.
    pub fn impls_of(&self, of: DeclRef) -> Vec<DeclRef> {
        let namesakes =
            self.named(Name::new(&format!("impl {}", self.decl(of).name))).map(|entry| entry.decl);
        namesakes
            .filter(|&block| self.fuel.apart(|| self.trait_of(block)) == Some(of))
            .sorted_by_key(|&it| self.stable_order(it))
            .collect()
    }

    /// The trait as a type implements it, with its arguments and associated types. As for a compiler, an impl whose
    /// bounds need that very impl does not apply.
    pub fn implementation(&self, ty: &Type, of: DeclRef) -> Option<Applied> {
        let memos = self.memos::<Memos>();
        self.fuel.remember(&memos.implementations, (self.build, ty.clone(), of), || {
            let blocks = self.sorted(Sought::Impls(of));
            // What a derive implements is declared inside its type.
            let may_apply = |&block: &DeclRef| {
                !self.decl(block).has(Flags::HIDDEN) || self.parent(block) == ty.instance().map(|it| it.decl)
            };
            let applied =
                blocks.candidates(ty).filter(may_apply).find_map(|block| self.apply_impl(block, ty))?;
            let instance =
                self.substitute(&self.implemented(applied.instance.decl), Some(&applied.instance), ty);
            Some(Applied { instance: instance.instance()?.clone(), ..applied })
        })
    }

    /// The type that an impl for `ty` gives a name.
    pub fn associated_in_impls(&self, ty: &Type, name: Name) -> Option<Type> {
        let memos = Some(self.memos::<Memos>()).filter(|_| !ty.says_nothing())?;
        self.fuel.remember(&memos.associated, (self.build, ty.clone(), name), || {
            let apply = |alias| Some((alias, self.apply_impl(self.parent(alias)?, ty)?));
            let (alias, applied) = self.sorted(Sought::Aliases(name)).candidates(ty).find_map(apply)?;
            Some(self.instantiate(&Member::of(alias, &applied.instance, ty), &[]))
        })
    }

    pub fn impl_target(&self, block: DeclRef) -> Option<DeclRef> {
        self.declared(block, self.decl(block).ty).instance().map(|it| it.decl)
    }

    /// A method of one of the project's traits, for a type that no impl in sight gives it: a macro may write one.
    pub fn in_unseen_impl(&self, ty: &Type, name: Name, side: Side, from: Place) -> Option<Meaning> {
        let class = ty.instance().filter(|_| !self.is_common(name))?;
        let is_of_trait_in_scope = |&method: &DeclRef| {
            let of = self.parent(method).filter(|&of| self.decl(of).kind == Kind::Trait);
            side.offers(self.decl(method)) && of.is_some_and(|of| self.is_in_scope(of, from))
        };
        let methods = self.named(name).filter(|it| it.kind == Kind::Method).map(|it| it.decl);
        let found = methods.filter(is_of_trait_in_scope).sorted_by_key(|&it| self.nearness(from.file, it));
        let members = found.map(|it| Member { this: Type::Named(class.clone()), ..Member::free(it) });
        Some(Meaning::of(members)?.with(Basis::GUESSED_RECEIVER))
    }
}

/// Whether an impl is for one argument of a generic type, and that argument is not known.
fn leaves_open(target: &Type, given: &Type) -> bool {
    let (Some(target), Some(given)) = (target.instance(), given.instance()) else { return false };
    target.args.iter().zip(&given.args).any(|pair| match pair {
        (Type::Param(..) | Type::Unknown, _) => false,
        (_, Type::Unknown | Type::Foreign(_)) => true,
        (target, given) => leaves_open(target, given),
    })
}
