//! What a declaration owes to others: to fit what it overrides, to implement all that is required, and to
//! be the only one of its name.

use super::{Infer, Strictness};
use crate::facts::{Access, Decl, Flags, Kind, Param};
use crate::index::DeclRef;
use crate::name;
use crate::resolve::{Certainty, Fault, FaultKind};

impl Infer<'_, '_> {
    pub(super) fn fault_of_declaration(&self, decl: DeclRef) -> Option<Fault> {
        match self.decl(decl).kind {
            _ if self.strictness(decl.file) == Strictness::Loose => None,
            Kind::Method => self.stale_override(decl),
            Kind::Impl | Kind::Class if self.strictness(decl.file) == Strictness::Compiled => {
                self.unimplemented(decl)
            }
            _ => None,
        }
    }

    fn stale_override(&self, method: DeclRef) -> Option<Fault> {
        let (declared, holder) = (self.decl(method), self.parent(method)?);
        let bases = self.overridden_by(method);
        let Some(&nearest) = bases.first() else {
            let is_of_trait = self.trait_of(holder).is_some_and(|of| !self.is_prelude(of));
            let insists = declared.has(Flags::OVERRIDE) && !self.has_foreign_base(holder);
            return (is_of_trait || insists).then(|| Fault::missing(Certainty::Sure));
        };
        let is_private = declared.name.starts_with("__") || declared.name.starts_with('#');
        if declared.has(Flags::PROPERTY) || is_private {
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
        if self.traits.is_statically_typed {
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
            self.cannot_pass(&own, &theirs) || self.cannot_pass(&theirs, &own)
        });
        (is_compiled && differs).then(|| Fault::at(FaultKind::Types, base, Certainty::Sure))
    }

    /// A required member that an impl or a class lacks. A stale override is reported by itself.
    fn unimplemented(&self, holder: DeclRef) -> Option<Fault> {
        let members = |of: DeclRef| {
            self.file(of.file).outline().children(of.id).map(move |(id, _)| DeclRef { file: of.file, id })
        };
        let declared = self.decl(holder);
        let lineage: Vec<DeclRef> = match declared.kind {
            Kind::Impl => vec![holder, self.trait_of(holder)?],
            _ => self.lineage(&self.own_instance(holder)).iter().map(|class| class.decl).collect(),
        };
        let all = || lineage.iter().filter(|&&it| !self.is_prelude(it)).flat_map(|&it| members(it));
        let is_promise = |member: DeclRef| {
            self.decl(member).has(Flags::ABSTRACT)
                || self.parent(member).is_some_and(|parent| self.decl(parent).kind == Kind::Interface)
                || self.is_left_to_impls(member)
        };
        let merged = self.merged_interfaces(&lineage);
        let is_open = |&member: &DeclRef| {
            let wanted = self.decl(member);
            (wanted.kind == Kind::Method || self.is_left_to_impls(member))
                && wanted.is_listed()
                && self.parent(member).is_none_or(|it| self.decl(it).condition == wanted.condition)
                && !wanted.has(Flags::OPTIONAL)
                && all().all(|other| self.decl(other).name != wanted.name || is_promise(other))
                && merged.iter().flat_map(|&it| members(it)).all(|other| self.decl(other).name != wanted.name)
        };
        let open = all().filter(|&member| is_promise(member)).find(is_open)?;
        let file = self.file(holder.file);
        let is_abstract = file.outline().signature(declared).split(' ').any(|word| word == "abstract");
        let has_macros = || {
            let bodies = file.facts.bodies();
            let body = declared.body.and_then(|id| bodies.get(id));
            body.is_some_and(|body| body.sites.iter().any(|site| site.access == Access::Call))
        };
        let is_excused = is_abstract
            || !declared.is_definition()
            || declared.kind == Kind::Class && self.has_foreign_base(holder)
            || merged.iter().any(|&it| self.has_foreign_base(it))
            || has_macros()
            || members(holder).any(|member| {
                self.decl(member).kind == Kind::Method && self.stale_override(member).is_some()
            });
        // An attribute on an impl may write its types.
        let may_be_written = self.is_left_to_impls(open) && declared.start_line < declared.position.line;
        (!is_excused).then(|| Fault::at(FaultKind::Unimplemented, open, Certainty::sure_if(!may_be_written)))
    }

    /// Whether it is a trait's type or constant that every impl must give.
    fn is_left_to_impls(&self, member: DeclRef) -> bool {
        let declared = self.decl(member);
        matches!(declared.kind, Kind::Type | Kind::Variable)
            && !declared.is_definition()
            && self.parent(member).is_some_and(|parent| self.decl(parent).kind == Kind::Trait)
            && !self.file(member.file).outline().signature(declared).contains("Self: Sized")
    }

    /// The interfaces that give their members to the classes of a lineage, with their bases. Each has its
    /// class's name, and stands beside it or in another file's augmentation.
    fn merged_interfaces(&self, lineage: &[DeclRef]) -> Vec<DeclRef> {
        let mut merged = Vec::new();
        for &class in lineage.iter().filter(|&&it| self.decl(it).kind == Kind::Class && !self.is_prelude(it))
        {
            let merges = |&other: &DeclRef| match other.file == class.file {
                true => self.parent(other) == self.parent(class),
                false => self.parent(other).is_some() && !lineage.contains(&other),
            };
            let namesakes = self.named(self.decl(class).name).filter(|entry| entry.kind == Kind::Interface);
            for interface in namesakes.map(|entry| entry.decl).filter(merges) {
                merged.extend(self.lineage(&self.own_instance(interface)).iter().map(|it| it.decl));
            }
        }
        merged
    }

    pub(super) fn clashes_of(&self, decl: DeclRef) -> Vec<Fault> {
        if !self.must_be_unique(decl) {
            return Vec::new();
        }
        let declared = self.decl(decl);
        // Where a later definition replaces an earlier one, one author may mean it so.
        let is_refused = self.strictness(decl.file) == Strictness::Compiled && declared.condition.is_empty();
        let certainty = if is_refused { Certainty::Sure } else { Certainty::Likely };
        let namesakes = self.named(declared.name).map(|entry| entry.decl);
        let rivals = namesakes
            .filter(|&other| other != decl && self.is_same_thing(decl, other) && self.must_be_unique(other));
        rivals.map(|other| Fault::at(FaultKind::Duplicate, other, certainty)).collect()
    }

    fn must_be_unique(&self, decl: DeclRef) -> bool {
        let declared = self.decl(decl);
        let is_compiled = self.strictness(decl.file) == Strictness::Compiled;
        let is_local = self
            .parent(decl)
            .is_some_and(|it| self.decl(it).kind.is_function() || self.decl(it).kind.is_data());
        let signature = self.file(decl.file).outline().signature(declared);
        let is_unique = match declared.kind {
            Kind::Interface | Kind::Namespace | Kind::Macro | Kind::Using | Kind::Setting | Kind::Route => {
                false
            }
            Kind::Impl => declared.bases.is_known(),
            Kind::Import => is_compiled && !declared.name.starts_with('"'),
            Kind::Enum => self.traits.is_statically_typed,
            kind if kind.is_data() => is_compiled && !signature.contains("var "),
            // A decorator may register each of several functions of one name.
            _ => declared.is_definition() && (is_compiled || declared.start_line == declared.position.line),
        };
        is_unique
            && !is_local
            && !declared.has(Flags::PROPERTY | Flags::HIDDEN)
            && declared.name != name!("_")
            && !self.is_prelude(decl)
    }

    fn is_same_thing(&self, one: DeclRef, other: DeclRef) -> bool {
        let (this, that) = (self.decl(one), self.decl(other));
        let head = |decl: DeclRef| self.file(decl.file).outline().signature(self.decl(decl));
        let is_same_block = |one: DeclRef, other: DeclRef| {
            self.decl(one).kind == Kind::Impl
                && head(one) == head(other)
                && self.decl(one).condition == self.decl(other).condition
                && self.impl_target(one).is_some_and(|target| self.impl_target(other) == Some(target))
        };
        if this.kind == Kind::Impl {
            return is_same_block(one, other);
        }
        let is_same_place = match (self.parent(one), self.parent(other)) {
            (None, None) => one.file == other.file,
            (Some(one), Some(other)) => {
                one == other || !self.decl(one).bases.is_known() && is_same_block(one, other)
            }
            _ => false,
        };
        let sort = |decl: &Decl| {
            let side = decl.has(Flags::STATIC) && self.traits.needs_export;
            (decl.kind.is_type(), decl.kind == Kind::Module, decl.kind == Kind::Import, side)
        };
        // Two imports of one name may bring in a type and a value.
        let is_same_import = this.kind != Kind::Import || this.ty == that.ty;
        is_same_place && sort(this) == sort(that) && this.condition == that.condition && is_same_import
    }
}
