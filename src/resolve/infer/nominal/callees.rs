//! All that a call may run, before its arguments are looked at.

use std::rc::Rc;

use super::{Known, Sought, Typing, is_vague, key_of, place_of, surely};
use crate::facts::modifiers::TYPE_EXTENSION;
use crate::facts::{Flags, Name, Term, TermId};
use crate::index::DeclRef;
use crate::resolve::infer::{Instance, Meaning, Member, Place, Signature, Type, Want};
use crate::resolve::{Basis, Frame};

#[derive(Clone)]
pub(super) struct Candidate {
    pub member: Member,
    /// 0 for a member, and for an extension the number of its scope.
    pub level: usize,
}

#[derive(Default)]
pub(super) struct Callees {
    /// What lookup made of the name.
    pub meaning: Meaning,
    pub candidates: Vec<Candidate>,
    pub receiver: Option<Type>,
    /// What is constructed.
    pub made: Option<Type>,
    /// Whether its type arguments are left to be worked out.
    pub infers_class: bool,
    pub type_arguments: Vec<Type>,
    /// The callee is a value of this type, and no method.
    pub held: Option<Type>,
    /// Whether a library's base may have more overloads.
    pub is_open: bool,
}

impl Callees {
    pub fn basis(&self) -> Basis {
        if let Meaning::Members(_, basis) = self.meaning { basis } else { Basis::empty() }
    }

    fn among(meaning: Meaning) -> Callees {
        let candidates =
            meaning.members().iter().map(|it| Candidate { member: it.clone(), level: 0 }).collect();
        Callees { meaning, candidates, ..Callees::default() }
    }
}

impl Typing<'_, '_, '_> {
    /// `id` is a call, a construction or an index.
    pub(super) fn callees(&self, frame: &Frame, id: TermId) -> Rc<Callees> {
        self.fuel.remember(&self.known.callees, key_of(frame, id), || {
            Rc::new(match self.term(frame, id) {
                Term::Call { callee, .. } => self.methods(frame, callee),
                Term::New { ty, .. } => self.makers(frame, id, ty),
                Term::Index { object, .. } => self.indexers(self.value(frame, object), place_of(frame)),
                _ => Callees::default(),
            })
        })
    }

    fn methods(&self, frame: &Frame, callee: TermId) -> Callees {
        let (meaning, place) = (self.meaning(frame, callee, Want::Callee), place_of(frame));
        let is_method = |it: &Member| self.decl(it.decl).kind.is_function();
        if matches!(meaning, Meaning::Value(_) | Meaning::Type(_)) || !meaning.members().iter().all(is_method)
        {
            let held = if let Meaning::Type(_) = meaning {
                self.value(frame, callee)
            } else {
                self.held_by(&meaning)
            };
            return Callees { held: Some(held), meaning, ..Callees::default() };
        }
        let mut callees = Callees::among(meaning);
        callees.type_arguments = self.type_arguments(frame, callee).into_iter().map(|it| it.1).collect();
        let named = if let Term::Apply { generic, .. } = self.term(frame, callee) { generic } else { callee };
        let Term::Member { object, name, .. } = self.term(frame, named) else {
            let holder = callees.candidates.first().map(|it| &it.member.this);
            callees.is_open = holder.is_some_and(|it| it.instance().is_some() && self.is_open(it));
            return callees;
        };
        let receiver = self.receiver(frame, object, &callees.meaning);
        callees.is_open = self.is_open(&receiver);
        let is_static = |it: &Candidate| self.decl(it.member.decl).has(Flags::STATIC);
        let extensions = self.extensions_for(&receiver, name, place);
        // A value that has the name of its type stands for both.
        let is_both = || {
            let class = surely(&receiver).0.instance().map(|it| self.decl(it.decl).name);
            class.is_some() && class == self.terms(frame).last_name(object)
        };
        match surely(&receiver).0 {
            Type::Class(_) if callees.candidates.iter().any(is_static) => {
                callees.candidates.retain(is_static)
            }
            Type::Class(_) => {}
            _ if !extensions.is_empty() && !is_both() => callees.candidates.retain(|it| !is_static(it)),
            _ => {}
        }
        callees.candidates.extend(extensions.into_iter().filter(|it| is_method(&it.member)));
        Callees { receiver: Some(receiver), ..callees }
    }

    /// A bare name that seems to be a class's, and lacks the member, is that of something inherited from a library.
    fn receiver(&self, frame: &Frame, object: TermId, found: &Meaning) -> Type {
        let value = self.value(frame, object);
        let is_mistaken = matches!((&value, self.term(frame, object), found), (Type::Class(of), Term::Name(_), Meaning::Outside) if !self.is_library(of));
        let heir = self
            .classes_around(place_of(frame))
            .find(|&it| is_mistaken && self.ancestry(it).has_library_class);
        heir.map_or(value, |it| self.left_to_library(&Type::Named(self.itself(it))))
    }

    pub(super) fn extensions_for(&self, receiver: &Type, name: Name, place: Place) -> Vec<Candidate> {
        let (receiver, _) = surely(receiver);
        let scopes = match receiver {
            Type::Module(_) => None,
            _ => self.language.extensions(self, place, name),
        };
        let suits = |&it: &DeclRef| {
            self.decl(it).has(TYPE_EXTENSION) == matches!(receiver, Type::Class(_))
                && self.can_reach(place, it)
                // With nothing known of the receiver, a name that the standard library has is more likely its.
                && (self.is_prelude(it) || !is_vague(receiver) || !self.is_common(name))
        };
        let of_scope = |(level, all): (usize, Vec<DeclRef>)| {
            all.into_iter().filter(suits).map(move |it| Candidate { member: Member::free(it), level })
        };
        (1..).zip(scopes.into_iter().flatten()).flat_map(of_scope).collect()
    }

    fn makers(&self, frame: &Frame, id: TermId, ty: TermId) -> Callees {
        let made = match self.term(frame, ty) {
            // What is made is never `null`.
            Term::Infer => self.without_null(&self.settled(frame, id)),
            _ => self.type_of(frame, ty),
        };
        let infers_class = matches!(self.term(frame, ty), Term::Apply { args, .. }
            if self.terms(frame).items(args).iter().all(|it| !it.is_known()));
        let meaning = self.makers_of(&made, infers_class, place_of(frame));
        let mut callees = Callees { made: Some(made), infers_class, ..Callees::among(meaning) };
        callees.candidates.retain(|it| self.decl(it.member.decl).kind.is_function());
        callees
    }

    /// A value type's wrapper that adds `null`, less that.
    pub fn without_null(&self, ty: &Type) -> Type {
        let (class, is_guess) = surely(ty);
        let holds_null =
            || self.is_value_type(class) && self.convert(&Type::Nothing, class, Default::default()).is_some();
        let inner = class
            .instance()
            .filter(|it| self.is_prelude(it.decl) && holds_null())
            .and_then(|it| it.args.first());
        inner.map_or_else(|| ty.clone(), |it| it.clone().guessed_if(is_guess))
    }

    /// The constructors of a class, or the class if it declares none.
    pub fn makers_of(&self, made: &Type, infers_class: bool, from: Place) -> Meaning {
        let (made, is_guess) = surely(made);
        let Type::Named(class) = made else {
            return if made.is_from_library() { Meaning::Outside } else { Meaning::Value(Type::Unknown) };
        };
        let generics = || self.own_instance(class.decl).args.clone();
        let holder = if infers_class {
            Instance::new(class.decl, generics(), class.outer.clone())
        } else {
            class.clone()
        };
        let mut all = self.constructors(class.decl);
        if all.iter().any(|&it| self.can_construct(from, it)) {
            all.retain(|&it| self.can_construct(from, it));
        }
        all.extend(all.is_empty().then_some(class.decl));
        let found = Meaning::of(all.into_iter().map(|it| Member::of(it, &holder, made))).unwrap_or_default();
        found.with(Basis::CONSTRUCTOR).with(if is_guess { Basis::GUESSED_RECEIVER } else { Basis::empty() })
    }

    /// Any code may derive a class with no name, and so reach a protected constructor.
    pub(super) fn can_construct(&self, from: Place, constructor: DeclRef) -> bool {
        self.can_reach(from, constructor)
            || self.decl(constructor).has(crate::facts::modifiers::PROTECTED)
                && self.language.infers_from_target()
    }

    fn indexers(&self, object: Type, from: Place) -> Callees {
        let name = self.language.name_of(Known::Indexer);
        let meaning = self.member_of(&object, name, Sought::any(Want::Value), from);
        Callees { is_open: self.is_open(&object), receiver: Some(object), ..Callees::among(meaning) }
    }

    /// The signature of the value that is called.
    pub(super) fn held_signature(&self, callees: &Callees) -> Option<Rc<Signature>> {
        self.signature(callees.held.as_ref()?)
    }
}
