//! Where methods come from impls: which one a receiver selects, by how it is held or by a trait's path.

use std::rc::Rc;

use itertools::Itertools;

use super::{Memos, Typing};
use crate::facts::{Flags, Kind, Name, Origin, Term, TermId, Terms, UnaryOp};
use crate::index::DeclRef;
use crate::lang::rust::flags;
use crate::resolve::infer::{Call, Fit, Meaning, Member, Place, Target, Type, Want};
use crate::resolve::{Basis, Frame};

/// How an expression holds its value, or a method takes its receiver.
#[derive(Clone, Copy, PartialEq)]
pub enum Holding {
    Owned,
    Shared,
    Exclusive,
}

impl Holding {
    fn of_type(terms: &Terms, ty: TermId) -> Option<Holding> {
        match terms.get(ty) {
            Term::Reference(to) if matches!(terms.get(to), Term::Const(_)) => Some(Holding::Shared),
            Term::Reference(_) => Some(Holding::Exclusive),
            _ => ty.is_known().then_some(Holding::Owned),
        }
    }

    /// The order in which a receiver that is held like this is offered to methods.
    fn offers(self) -> [Holding; 3] {
        match self {
            Holding::Owned => [Holding::Owned, Holding::Shared, Holding::Exclusive],
            Holding::Shared => [Holding::Shared, Holding::Owned, Holding::Exclusive],
            Holding::Exclusive => [Holding::Exclusive, Holding::Owned, Holding::Shared],
        }
    }
}

impl Typing<'_, '_, '_> {
    pub fn takes_receiver(&self, method: DeclRef) -> Option<Holding> {
        let (declared, terms) = (self.decl(method), &self.file(method.file).outline().terms);
        match self.parent(method).map(|holder| self.decl(holder)) {
            _ if self.is_prelude(method) => None,
            _ if declared.has(Flags::CONST) => Some(Holding::Shared),
            _ if declared.has(flags::BORROWS_MUTABLY) => Some(Holding::Exclusive),
            Some(block) if declared.has(flags::CONSUMES) => {
                Holding::of_type(terms, block.ty).or(Some(Holding::Owned))
            }
            _ => None,
        }
    }

    /// Known only where a declaration says it.
    pub fn holding(&self, frame: &Frame, id: TermId) -> Option<Holding> {
        let declared = |meaning: Meaning| {
            let decl = meaning.members().first().map(|it| it.decl).filter(|&it| !self.is_prelude(it))?;
            let is_open = matches!(self.declared_result(decl), Type::Param(..) | Type::Projection(..));
            Holding::of_type(&self.file(decl.file).outline().terms, self.decl(decl).ty).filter(|_| !is_open)
        };
        self.fuel.spend(|| match self.term(frame, id) {
            Term::Local(local) => {
                let local = frame.body.as_ref()?.local(local)?;
                match self.term(frame, local.value) {
                    _ if local.ty.is_known() => Holding::of_type(self.terms(frame), local.ty),
                    Term::This => self.takes_receiver(frame.owner?),
                    Term::Call { .. } | Term::Construct { .. } => self.holding(frame, local.value),
                    _ => None,
                }
            }
            Term::Member { .. } => declared(self.meaning(frame, id, Want::Value)),
            Term::Call { callee, .. } => declared(self.meaning(frame, callee, Want::Callee)),
            Term::Construct { .. } => Some(Holding::Owned),
            Term::Unary { op: UnaryOp::Deref, operand } => {
                self.holding(frame, operand).and(Some(Holding::Owned))
            }
            _ => None,
        })
    }

    /// `*value`, which leaves a reference's type as it is and leads through a pointer.
    pub fn dereferenced(&self, frame: &Frame, operand: TermId) -> Type {
        match self.value(frame, operand) {
            ty @ Type::Outside(..) => self.part_of_library(&ty),
            ty => match self.deref_target(&ty) {
                Some(target) if self.holding(frame, operand) == Some(Holding::Owned) => target,
                _ => ty,
            },
        }
    }

    /// Chooses among methods that take their receiver in different ways.
    pub fn by_holding(&self, call: &Call, object: TermId, meaning: Meaning) -> Meaning {
        let Meaning::Members(members, basis) = &meaning else { return meaning };
        if members.iter().map(|it| self.takes_receiver(it.decl)).all_equal() {
            return meaning;
        }
        let fits = |it: &&Member| self.takes_count(call, &Target { member: (*it).clone(), makes: None });
        let mut fitting = members.iter().filter(fits).collect_vec();
        if let Some(holding) = self.holding(call.frame, object) {
            let turn = |it: &&Member| {
                holding.offers().iter().position(|&way| Some(way) == self.takes_receiver(it.decl))
            };
            fitting = fitting.into_iter().min_set_by_key(|it| turn(it).unwrap_or(usize::MAX));
        }
        Meaning::of(fitting.into_iter().cloned()).map_or_else(|| meaning.clone(), |it| it.with(*basis))
    }

    /// For `Trait::method(…)`, the impl that the first argument or the wanted type selects.
    pub fn by_trait_path(&self, call: &Call, named: &Meaning) -> Option<Meaning> {
        let (frame, terms) = (call.frame, self.terms(call.frame));
        let path =
            if let Term::Apply { generic, .. } = terms.get(call.callee) { generic } else { call.callee };
        let Term::Scoped { scope, name } = terms.get(path) else { return None };
        let of = terms.last_name(scope).and_then(|_| self.trait_name(frame, scope))?;
        let methods = self.methods_in_impls_of(of, name);
        let model = methods.first().copied().or_else(|| Some(named.members().first()?.decl))?;
        let this = match self.decl(model).has(Flags::STATIC) {
            true => self.wanted_as_result(call, model),
            false => self.value(frame, *call.arguments.first()?),
        };
        let is_opaque = this
            .instance()
            .is_some_and(|it| self.is_prelude(it.decl) && self.decl(it.decl).kind == Kind::Trait);
        if this == Type::Unknown || is_opaque && self.decl(model).has(Flags::STATIC) {
            // Any of the project's impls may run, so the call is not the library's.
            let is_of_library = named.members().iter().all(|it| self.is_prelude(it.decl));
            return (is_of_library && !methods.is_empty()).then_some(Meaning::Unknown);
        }
        // A pointer may be passed for what it leads to.
        let is_generic = matches!(this, Type::Param(..) | Type::Projection(..));
        let mut behind = std::iter::successors(Some(this.clone()), |it| self.deref_target(it))
            .take(if is_generic { 0 } else { 4 });
        behind.find_map(|this| self.among_impls(&methods, &this)).or_else(|| {
            let for_this = |it: &Member| Member { this: this.clone(), ..it.clone() };
            Some(Meaning::of(named.members().iter().map(for_this))?.with(Basis::QUALIFIED_NAME))
        })
    }

    /// For `<Type as Trait>::name`.
    pub fn in_trait_as(
        &self,
        frame: &Frame,
        this: &Type,
        of: TermId,
        name: Name,
        want: Want,
    ) -> Option<Meaning> {
        let methods = self.methods_in_impls_of(self.trait_name(frame, of)?, name);
        self.among_impls(&methods, this).or_else(|| {
            let place = Place { file: frame.file, owner: frame.owner };
            let mut provided = self.member(&self.type_of(frame, of).class(), name, want, place);
            if let Meaning::Members(members, _) = &mut provided {
                members.iter_mut().for_each(|member| member.this = this.clone());
            }
            provided.known()
        })
    }

    /// The name of the trait that a path means. A library's name may be that of one.
    fn trait_name(&self, frame: &Frame, path: TermId) -> Option<Name> {
        match self.meaning(frame, path, Want::Type) {
            Meaning::Outside => Some(self.name_in_library(frame, path)),
            meaning => {
                let declared = self.decl(meaning.members().first()?.decl);
                (declared.kind == Kind::Trait).then_some(declared.name)
            }
        }
    }

    pub(super) fn methods_in_impls_of(&self, of: Name, name: Name) -> Vec<DeclRef> {
        let is_of_trait = |block: DeclRef| self.decl(block).name.strip_prefix("impl ") == Some(of.as_str());
        let methods = self.named(name).map(|it| it.decl).filter(|&it| !self.is_prelude(it));
        methods
            .filter(|&it| self.parent(it).is_some_and(is_of_trait))
            .sorted_by_key(|&it| self.stable_order(it))
            .collect()
    }

    fn among_impls(&self, methods: &[DeclRef], this: &Type) -> Option<Meaning> {
        let known = this.alternatives().iter().find(|it| !it.says_nothing())?;
        let applied = methods.iter().filter_map(|&it| Some((it, self.apply_impl(self.parent(it)?, known)?)));
        let applied =
            self.in_this_build(applied.min_set_by_key(|(_, it)| it.is_blanket), |(method, _)| *method);
        let is_guess = known != this || applied.iter().any(|(_, it)| it.fit != Fit::Yes);
        let members = applied
            .iter()
            .map(|(method, it)| Member { through_type: true, ..Member::of(*method, &it.instance, known) });
        let guess = if is_guess { Basis::GUESSED_RECEIVER } else { Basis::empty() };
        Some(Meaning::of(members)?.with(Basis::QUALIFIED_NAME | guess))
    }

    /// The type that a call must make, if the function gives its own type, bare or wrapped.
    fn wanted_as_result(&self, call: &Call, function: DeclRef) -> Type {
        let is_itself = |ty: &Type| *ty == Type::This || *ty == self.this_type(Some(function));
        match (self.declared_result(function), self.wanted(call.frame, call.id)) {
            (made, wanted) if is_itself(&made) => wanted,
            (Type::Named(made), Type::Named(wanted)) if made.decl == wanted.decl => made
                .args
                .iter()
                .position(is_itself)
                .and_then(|at| wanted.args.get(at).cloned())
                .unwrap_or_default(),
            _ => Type::Unknown,
        }
    }

    /// The first term that holds another.
    pub(super) fn parent_of(&self, frame: &Frame, id: TermId) -> TermId {
        let Some(body) = &frame.body else { return TermId::UNKNOWN };
        let parents = self.memos::<Memos>().parents.get_or((frame.file, body.owner), || {
            let implied =
                body.sites.iter().filter(|site| site.origin == Origin::Implied).map(|site| site.term);
            Rc::from(body.terms.parents_but(&implied.sorted().collect_vec()))
        });
        parents.get(id.index()).copied().unwrap_or_default()
    }

    /// The type that the place of an expression wants it to have.
    pub(super) fn wanted(&self, frame: &Frame, id: TermId) -> Type {
        let Some(body) = &frame.body else { return Type::Unknown };
        let parent_of = |id: TermId| self.parent_of(frame, id);
        let parent = parent_of(id);
        self.fuel.spend(|| match self.term(frame, parent) {
            Term::Cast { ty, .. } if self.term(frame, ty) == Term::Infer => {
                let may_leave_lambda =
                    body.terms.ids().any(|it| matches!(body.terms.get(it), Term::Lambda { .. }));
                frame
                    .owner
                    .map(|it| self.declared_result(it))
                    .unwrap_or_default()
                    .guessed_if(may_leave_lambda)
            }
            Term::Cast { ty, .. } => self.type_of(frame, ty),
            Term::Either(..) | Term::Named { .. } => self.wanted(frame, parent),
            Term::Binary { op, left, .. } if &*op == "=" => self.value(frame, left),
            Term::Unary { op: UnaryOp::Spread, .. } => match self.term(frame, parent_of(parent_of(parent))) {
                Term::Construct { ty, .. } => self.type_of(frame, ty),
                _ => Type::Unknown,
            },
            Term::List { .. } => {
                let index = body.terms.items(parent).iter().position(|&it| it == id).unwrap_or_default();
                match self.call_at(frame, parent_of(parent)) {
                    Some(call) => self.wanted_as_argument(&call, index),
                    None => self.nth_part(&self.wanted(frame, parent), index),
                }
            }
            _ => Type::Unknown,
        })
    }

    /// A parameter's type, with what the place of the whole call says of its type parameters.
    fn wanted_as_argument(&self, call: &Call, index: usize) -> Type {
        let targets = self.targets(&self.callee_type(call, &self.callee_meaning(call)), call.form);
        let [target] = &targets[..] else { return Type::Unknown };
        let param = self.parameter_type(call, target, index).unwrap_or_default();
        let mut unifier = self.unifier_for(call, target);
        let result = match &target.makes {
            Some(made) => Type::Named(self.own_instance(made.decl)),
            None => self.declared_result(target.member.decl),
        };
        unifier.unify(&result, &self.wanted(call.frame, call.id));
        self.finish(call, target, unifier, 0, &param)
    }
}
