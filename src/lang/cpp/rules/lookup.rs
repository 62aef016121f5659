//! What a name means where it is written.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::Cpp;
use super::conditions::Verdict;
use super::frame::Frame;
use super::namespaces::Sight;
use super::scopes::Scope;
use super::ty::{Instance, Ty, Value};
use crate::facts::{BlockUsing, Flags, Kind, Name, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::lang::cpp::flags;
use crate::resolve::Basis;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sought {
    Anything,
    /// A type or a namespace: functions and variables do not hide these where one is expected.
    Type,
    /// A class or an enum itself, for the second `s` of `typedef struct s s`.
    Tag,
}

impl Sought {
    pub fn accepts(self, kind: Kind) -> bool {
        match self {
            Sought::Anything => !matches!(kind, Kind::Macro | Kind::Import | Kind::Module),
            Sought::Type => kind.is_type() || matches!(kind, Kind::Namespace | Kind::Using),
            Sought::Tag => kind.is_class() || matches!(kind, Kind::Enum | Kind::Using),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) enum Meaning {
    Decls(Found),
    /// A template's parameter, or a qualifier that has been worked out.
    Type(Ty),
    Namespace(Name),
    /// Something of a library outside the project.
    Outside,
    Dependent,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    pub members: SmallVec<[Member; 2]>,
    pub basis: Basis,
    /// A declaration or a `using` on the way that a plain build leaves out.
    pub unbuilt: Option<DeclRef>,
}

/// A declaration, and the class in which lookup found it.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub decl: DeclRef,
    pub class: Option<Rc<Instance>>,
}

impl Member {
    pub fn free(decl: DeclRef) -> Member {
        Member { decl, class: None }
    }
}

impl Found {
    fn is_in_dependent_base(&self) -> bool {
        let is_dependent =
            |class: &Rc<Instance>| class.args.iter().any(|arg| matches!(arg, Ty::Dependent(_)));
        self.basis.contains(Basis::BASE_CLASS)
            && self.members.iter().filter_map(|it| it.class.as_ref()).any(is_dependent)
    }
}

impl Meaning {
    pub fn with(mut self, basis: Basis) -> Meaning {
        if let Meaning::Decls(found) = &mut self {
            found.basis |= basis;
        }
        self
    }

    pub fn into_members(self) -> SmallVec<[Member; 2]> {
        match self {
            Meaning::Decls(found) => found.members,
            _ => SmallVec::new(),
        }
    }
}

impl Cpp<'_, '_> {
    /// The meaning of a name, a qualified name or a member access. Type arguments are left aside.
    pub(super) fn meaning(&self, frame: &Frame, id: TermId, want: Sought) -> Meaning {
        self.fuel.spend(|| match self.term(frame, id) {
            Term::Name(name) => self.unqualified(frame, id, name, want),
            Term::Root => Meaning::Namespace(Name::EMPTY),
            Term::Apply { generic: inner, .. }
            | Term::Unary { op: UnaryOp::Parenthesised, operand: inner } => self.meaning(frame, inner, want),
            Term::Scoped { scope, name } => {
                self.qualified(frame, id, scope, name, want).with(Basis::QUALIFIED_NAME)
            }
            Term::Member { object, name, arrow } => {
                self.member_of(frame, &self.receiver(frame, object, arrow), name)
            }
            _ => Meaning::Unknown,
        })
    }

    pub(super) fn member_of(&self, frame: &Frame, object: &Value, name: Name) -> Meaning {
        let guess = if object.guessed { Basis::GUESSED_RECEIVER } else { Basis::empty() };
        self.member_of_type(&object.ty, name, Sought::Anything, frame.file).with(Basis::RECEIVER_TYPE | guess)
    }

    /// The namespace or type on the left of a `::`.
    pub(super) fn container(&self, frame: &Frame, id: TermId) -> Meaning {
        if matches!(self.term(frame, id), Term::TypeOf(_) | Term::Builtin(_)) {
            return Meaning::Type(self.type_of(frame, id));
        }
        let meaning = self.meaning(frame, id, Sought::Type);
        let Meaning::Decls(found) = &meaning else { return meaning };
        match found.members.iter().find(|member| self.decl(member.decl).kind == Kind::Namespace) {
            Some(namespace) => match self.decl(namespace.decl).ty {
                TermId::UNKNOWN => Meaning::Namespace(self.namespace_path(namespace.decl)),
                target => self.fuel.spend(|| self.container(&Frame::of_decl(namespace.decl, None), target)),
            },
            None => Meaning::Type(self.type_meant(frame, id, meaning)),
        }
    }

    fn qualified(&self, frame: &Frame, at: TermId, scope: TermId, name: Name, want: Sought) -> Meaning {
        match self.container(frame, scope) {
            Meaning::Namespace(path) => self.in_namespace(frame, at, path, name, want),
            Meaning::Type(ty) => self.member_of_type(&ty, name, want, frame.file),
            Meaning::Decls(_) => Meaning::Unknown,
            other => other,
        }
    }

    /// `at` is the term that spells the name, which says what block it is in.
    pub(super) fn unqualified(&self, frame: &Frame, at: TermId, name: Name, want: Sought) -> Meaning {
        let usings =
            frame.body.iter().flat_map(|body| &body.usings).filter(|using| using.reach.contains(&at));
        let (directives, declarations): (Vec<&BlockUsing>, Vec<_>) = usings
            .filter(|using| using.name.is_empty() || using.name == name)
            .filter(|using| self.is_using_compiled(frame, using, at, name))
            .partition(|it| it.name.is_empty());
        if let Some(using) = declarations.last() {
            return self.meaning(frame, using.target, want).with(Basis::USING_DECLARATION);
        }
        // `using enum` brings in the members of a type.
        for using in &directives {
            if let Meaning::Type(ty) = self.container(frame, using.target)
                && let found @ Meaning::Decls(_) = self.member_of_type(&ty, name, want, frame.file)
            {
                return found.with(Basis::USING_NAMESPACE);
            }
        }
        let search = |sight| {
            let scopes = self.scopes_of(frame);
            self.search_scopes(
                frame,
                &scopes,
                &self.nominated_from(frame, &scopes, &directives, sight),
                name,
                want,
                sight,
            )
        };
        let anywhere = || {
            let found = search(Sight::Included).or_else(|| search(Sight::Plausible));
            found.unwrap_or_else(|| self.not_found(frame, name))
        };
        let meaning = match frame.owner {
            Some(owner) if directives.is_empty() && frame.instance.is_none() && !frame.in_head => {
                self.fuel.remember_if_whole(&self.memos.unqualified, (owner, name, want), anywhere)
            }
            _ => anywhere(),
        };
        self.as_built(frame, at, name, meaning, search)
    }

    /// Whether a `using` in a block can be compiled together with the use of `name` at the term `at`.
    fn is_using_compiled(&self, frame: &Frame, using: &BlockUsing, at: TermId, name: Name) -> bool {
        let own = self.condition_at(
            frame,
            using.target,
            self.terms(frame).last_name(using.target).unwrap_or_default(),
        );
        own.is_empty()
            || self.arms_verdict(frame.file, own, self.condition_at(frame, at, name)) != Verdict::Never
    }

    fn search_scopes(
        &self,
        frame: &Frame,
        scopes: &[Scope],
        nominated: &[(Name, Name)],
        name: Name,
        want: Sought,
        sight: Sight,
    ) -> Option<Meaning> {
        let mut inherits_from_outside = false;
        // A compiler does not look in a base that depends on a parameter, but a lenient one does last.
        let mut in_dependent_base = None;
        let found = scopes.iter().find_map(|&scope| match scope {
            Scope::Namespace(_)
                if inherits_from_outside && sight == Sight::Plausible && want == Sought::Anything =>
            {
                None
            }
            Scope::Namespace(path) => {
                let joined = nominated.iter().filter(|(at, _)| *at == path).map(|&(_, namespace)| namespace);
                let paths: SmallVec<[Name; 4]> = std::iter::once(path).chain(joined).collect();
                self.in_namespaces(frame, &paths, name, want, sight)
            }
            Scope::Generics(decl) => self.generic(frame, decl, name, want),
            Scope::Block(function) => {
                let local = self.declared_in(function, name).filter(|entry| want.accepts(entry.kind));
                let members = local.map(|entry| Member { decl: entry.decl, class: frame.instance.clone() });
                self.found(members.collect(), want, Basis::ENCLOSING_SCOPE)
            }
            Scope::Class(class) => {
                match self.in_class(&self.enclosing_instance(frame, class), name, want, frame.file) {
                    Meaning::Decls(found) if found.is_in_dependent_base() => {
                        in_dependent_base.get_or_insert(Meaning::Decls(found).with(Basis::CURRENT_CLASS));
                        None
                    }
                    found @ Meaning::Decls(_) => Some(found.with(Basis::CURRENT_CLASS)),
                    missing => {
                        inherits_from_outside |= matches!(missing, Meaning::Outside);
                        None
                    }
                }
            }
            Scope::Opaque => None,
        });
        found.or(in_dependent_base)
    }

    fn generic(&self, frame: &Frame, template: DeclRef, name: Name, want: Sought) -> Option<Meaning> {
        let generics = &self.decl(template).generics;
        let index = generics.iter().position(|generic| generic.name == name)?;
        let given = frame.instance.as_ref().and_then(|instance| instance.find(template));
        if generics[index].ty.is_known() {
            return Some(match given.and_then(|it| it.args.get(index)) {
                Some(value @ Ty::Constant(_)) if want == Sought::Type => Meaning::Type(value.clone()),
                _ => Meaning::Decls(Found::default()).with(Basis::DEPENDENT_TYPE),
            });
        }
        let ty =
            given.map_or(Ty::Dependent(Name::EMPTY), |it| it.args.get(index).cloned().unwrap_or_default());
        Some(Meaning::Type(ty))
    }

    fn not_found(&self, frame: &Frame, name: Name) -> Meaning {
        let has_unknown_members = |scope: &Scope| match *scope {
            Scope::Class(class) if !frame.in_head => {
                let lineage = self.lineage(&self.own_instance(class), frame.file);
                lineage.iter().any(|(class, _)| self.bases(class).contains(&Ty::Unknown))
            }
            other => other == Scope::Opaque,
        };
        let scopes = self.scopes_of(frame);
        let may_be_a_member = scopes.contains(&Scope::Opaque) && self.named(name).next().is_some()
            || self.named(name).any(|it| it.kind == Kind::Method && !self.is_prelude(it.decl))
                && scopes.iter().any(has_unknown_members);
        if may_be_a_member { Meaning::Unknown } else { Meaning::Outside }
    }

    /// What one scope declares under a name, with its `using` declarations followed. `None` for nothing.
    pub(super) fn found(
        &self,
        declared: SmallVec<[Member; 2]>,
        want: Sought,
        mut basis: Basis,
    ) -> Option<Meaning> {
        let is_using = |member: &Member| self.decl(member.decl).kind == Kind::Using;
        let (mut members, mut elsewhere) = (smallvec![], None);
        for member in declared {
            if !is_using(&member) {
                members.push(member);
                continue;
            }
            let frame = Frame::of_decl(member.decl, member.class);
            match self.meaning(&frame, self.decl(member.decl).ty, want) {
                Meaning::Decls(found) => {
                    basis |= Basis::USING_DECLARATION;
                    members.extend(found.members);
                }
                other => elsewhere = Some(other),
            }
        }
        // A function or a variable hides a class of its own scope, as `stat` hides `struct stat`.
        let is_type = |member: &Member| self.decl(member.decl).kind.is_type();
        if !members.iter().all(is_type) {
            members.retain(|member| !is_type(member));
        }
        if members.is_empty() {
            elsewhere
        } else {
            Some(Meaning::Decls(Found { members, basis, unbuilt: None }))
        }
    }

    /// Whether a declaration is a constructor, or the `using` that inherits some. Neither has a name to find.
    pub(super) fn is_nameless_member(&self, decl: DeclRef) -> bool {
        let declared = self.decl(decl);
        let terms = &self.file(decl.file).outline().terms;
        let inherits_constructors = declared.kind == Kind::Using
            && matches!(terms.get(declared.ty), Term::Scoped { scope, name } if terms.last_name(scope) == Some(name));
        declared.has(Flags::CONSTRUCTOR | flags::FRIEND) || inherits_constructors
    }
}
