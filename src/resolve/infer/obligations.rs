//! What a declaration owes to others: to fit what it overrides, to implement all that is required, and to
//! be the only one of its name.

use super::{Infer, Strictness};
use crate::facts::{Access, Decl, Flags, Kind, Param};
use crate::index::DeclRef;
use crate::name;
use crate::resolve::{Certainty, Fault, FaultKind};

impl Infer<'_, '_> {
    /// How a method fails to be one with what it overrides, or says that it overrides.
    pub fn stale_override(&self, method: DeclRef) -> Option<Fault> {
        let (declared, holder) = (self.decl(method), self.parent(method)?);
        let bases = (declared.kind == Kind::Method).then(|| self.dialect.overridden(self, method))?;
        let Some(&nearest) = bases.first() else {
            let insists = declared.has(Flags::OVERRIDE) && !self.has_foreign_base(holder);
            return insists.then(|| Fault::missing(Certainty::Sure));
        };
        if declared.has(Flags::PROPERTY) || self.dialect.is_private_name(&declared.name) {
            return None;
        }
        let overloads = bases.iter().filter(|&&base| self.parent(base) == self.parent(nearest));
        let fault = Fault::of_all(overloads.map(|&base| self.departure(method, base)))?;
        Some(fault.doubtful_if(declared.has(Flags::CONFIGURED) || self.decl(nearest).has(Flags::CONFIGURED)))
    }

    /// How a method fails to take the calls that one of its bases takes.
    fn departure(&self, method: DeclRef, base: DeclRef) -> Option<Fault> {
        let (own, theirs) = (self.decl(method), self.decl(base));
        let is_required = |param: &&Param| !param.optional && !param.variadic;
        let required = |decl: &Decl| decl.params.iter().filter(is_required).count();
        let is_open = |decl: &Decl| decl.params.iter().any(|param| param.variadic);
        let is_compiled = self.strictness(method.file) == Strictness::Compiled;
        // Where nothing is compiled, only a call through the base fails.
        let most = if is_compiled { Certainty::Sure } else { Certainty::Likely };
        let count = |certainty: Certainty| Some(Fault::at(FaultKind::Count, base, certainty.min(most)));
        if self.dialect.has_static_types() {
            if own.params.len() != theirs.params.len() || own.has(Flags::STATIC) != theirs.has(Flags::STATIC)
            {
                return count(Certainty::Sure);
            }
        } else if required(own) > theirs.params.len() && !is_open(theirs) {
            return count(Certainty::Sure);
        } else if !is_compiled && !is_open(own) && own.params.len() < theirs.params.len() {
            return count(Certainty::sure_if(own.params.len() < required(theirs)));
        }
        let params = own.params.iter().zip(&theirs.params).map(|(own, theirs)| (own.ty, theirs.ty));
        let differs = params.chain([(own.ty, theirs.ty)]).any(|(own, theirs)| {
            let (own, theirs) = (self.declared(method, own), self.declared(base, theirs));
            self.dialect.refuses(self, &own, &theirs) || self.dialect.refuses(self, &theirs, &own)
        });
        (is_compiled && differs).then(|| Fault::at(FaultKind::Types, base, Certainty::Sure))
    }

    /// A member that one of some types promises and requires, and that none of them gives.
    pub fn unkept_promise(
        &self,
        types: &[DeclRef],
        is_promise: impl Fn(DeclRef) -> bool,
        is_required: impl Fn(DeclRef) -> bool,
    ) -> Option<DeclRef> {
        let all = || types.iter().filter(|&&it| !self.is_prelude(it)).flat_map(|&it| self.children(it));
        all().filter(|&member| is_promise(member) && is_required(member)).find(|&member| {
            let wanted = self.decl(member);
            wanted.is_listed()
                && self.parent(member).is_none_or(|it| self.decl(it).condition == wanted.condition)
                && !wanted.has(Flags::OPTIONAL)
                && all().all(|other| self.decl(other).name != wanted.name || is_promise(other))
        })
    }

    /// Whether a type that lacks a member may get it from a macro, or has a stale one that is reported by itself.
    pub fn is_excused(&self, holder: DeclRef) -> bool {
        let (declared, bodies) = (self.decl(holder), self.file(holder.file).facts.bodies());
        let body = declared.body.and_then(|id| bodies.get(id));
        let is_stale = |member| {
            self.decl(member).kind == Kind::Method && self.dialect.declaration_fault(self, member).is_some()
        };
        !declared.is_definition()
            || body.is_some_and(|body| body.spelled_sites().any(|site| site.access == Access::Call))
            || self.children(holder).any(is_stale)
    }

    pub fn clashes_of(&self, decl: DeclRef) -> Vec<Fault> {
        if !self.must_be_unique(decl) {
            return Vec::new();
        }
        let declared = self.decl(decl);
        // Where a later definition replaces an earlier one, one author may mean it so.
        let is_refused = self.strictness(decl.file) == Strictness::Compiled && declared.condition.is_empty();
        let certainty = if is_refused { Certainty::Sure } else { Certainty::Likely };
        let namesakes = self.named(declared.name).map(|entry| entry.decl);
        let rivals = namesakes.filter(|&other| {
            other != decl && self.dialect.collide(self, decl, other) && self.must_be_unique(other)
        });
        rivals.map(|other| Fault::at(FaultKind::Duplicate, other, certainty)).collect()
    }

    fn must_be_unique(&self, decl: DeclRef) -> bool {
        let declared = self.decl(decl);
        let is_local = self
            .parent(decl)
            .is_some_and(|it| self.decl(it).kind.is_function() || self.decl(it).kind.is_data());
        !matches!(declared.kind, Kind::Namespace | Kind::Macro | Kind::Using | Kind::Setting | Kind::Route)
            && !is_local
            && !declared.has(Flags::PROPERTY | Flags::HIDDEN)
            && declared.name != name!("_")
            && !self.is_prelude(decl)
            && self.dialect.must_be_unique(self, decl)
    }

    pub fn share_parent(&self, one: DeclRef, other: DeclRef) -> bool {
        one.file == other.file && self.parent(one) == self.parent(other)
    }

    /// Whether two namesakes are both types, modules, imports of one thing or values, and in the same builds.
    pub fn are_of_one_sort(&self, one: DeclRef, other: DeclRef) -> bool {
        let (this, that) = (self.decl(one), self.decl(other));
        let sort = |decl: &Decl| (decl.kind.is_type(), decl.kind == Kind::Module, decl.kind == Kind::Import);
        // Two imports of one name may bring in a type and a value.
        let is_same_import = this.kind != Kind::Import || this.ty == that.ty;
        sort(this) == sort(that) && this.condition == that.condition && is_same_import
    }
}
