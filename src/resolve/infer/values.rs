//! The types of expressions.

use std::rc::Rc;

use super::names::{Meaning, Want};
use super::ty::{Instance, Member, Signature, Type};
use super::{Infer, Place, Special};
use crate::facts::{Flags, Kind, LocalId, Name, Term, TermId, UnaryOp};
use crate::resolve::{Frame, MemberSort};

impl Infer<'_, '_> {
    pub fn value(&self, frame: &Frame, id: TermId) -> Type {
        match &frame.body {
            _ if !id.is_known() => Type::Unknown,
            Some(body) => self.fuel.remember(&self.memos.values, (frame.file, body.owner, id), || {
                let is_new =
                    |&link: &TermId| !self.fuel.knows(&self.memos.values, &(frame.file, body.owner, link));
                let chain = std::iter::successors(Some(id), |&link| body.previous_link(link)).skip(1);
                self.fuel.along(chain.take_while(is_new), |link| drop(self.value(frame, link)));
                self.evaluate(frame, id)
            }),
            None => self.fuel.spend(|| self.evaluate(frame, id)),
        }
    }

    fn evaluate(&self, frame: &Frame, id: TermId) -> Type {
        let value = |id| self.value(frame, id);
        match self.term(frame, id) {
            _ if let Some(own) = self.dialect.value(self, frame, id) => own,
            Term::Local(local) => self.local(frame, local),
            Term::Name(_)
            | Term::Builtin(_)
            | Term::Module(_)
            | Term::Scoped { .. }
            | Term::Member { .. } => self.named_value(frame, id),
            Term::Apply { .. } => self.with_type_arguments(frame, id, self.named_value(frame, id)),
            Term::This => self.this_value(frame),
            Term::Super => {
                self.this_type(frame.owner).instance().cloned().map(Type::Super).unwrap_or_default()
            }
            Term::Literal { ty: name, .. } | Term::Text { of: name } => self.builtin(name),
            Term::Null => Type::Nothing,
            Term::Call { .. } | Term::New { .. } | Term::Construct { .. } => self.call_result(frame, id),
            Term::Cast { ty, value: inner } => match self.type_of(frame, ty) {
                Type::Unknown if !ty.is_known() => value(inner),
                ty => ty,
            },
            Term::Binary { op, left, right } => {
                self.each(&value(left), |left| self.operated(frame, op, left, right))
            }
            Term::Unary { op: UnaryOp::Macro, .. } => match self.meaning(frame, id, Want::Value) {
                found @ Meaning::Members(..) => self.value_meant(&found),
                _ => Type::Unknown,
            },
            Term::Unary { operand: inner, .. } | Term::Named { value: inner, .. } => value(inner),
            Term::Either(one, other) => self.either(value(one), value(other)),
            Term::Part { whole, index } => {
                self.each(&value(whole), |whole| self.nth_part(whole, index as usize))
            }
            Term::Unpack { value: whole, pattern }
                if let Term::Unary { op: UnaryOp::Not, operand } = self.term(frame, pattern) =>
            {
                self.without(&value(whole), &self.type_of(frame, operand))
            }
            Term::Unpack { value: whole, pattern } => match self.type_of(frame, pattern) {
                // A test that is no type guard proves nothing.
                proven
                    if matches!(self.term(frame, pattern), Term::TypeOf(_)) && !self.is_telling(&proven) =>
                {
                    value(whole)
                }
                ty => self.unpack(&value(whole), &ty),
            },
            Term::Expected { call, argument } => self.expected_argument(frame, call, argument as usize),
            Term::ParamOf { function, index } => {
                let param = |function: &Type| match self.signature_of(function) {
                    Some(signature) => signature.params.get(index as usize).cloned(),
                    None => function.is_from_library().then(|| self.passed_by_library(function)),
                };
                let passed: Vec<Type> = value(function).alternatives().iter().filter_map(param).collect();
                if passed.is_empty() { Type::Unknown } else { Type::union(passed) }
            }
            Term::List { .. } => Type::Tuple(
                self.terms(frame).items(id).iter().map(|&it| self.part(frame, it, value)).collect(),
            ),
            Term::Lambda { params, result } => {
                let params =
                    self.terms(frame).items(params).iter().map(|&param| self.declared_local(frame, param));
                Type::Function(Rc::new(Signature {
                    params: params.collect(),
                    result: self.type_of(frame, result),
                    count: None,
                }))
            }
            Term::Function { .. } | Term::Both(..) | Term::ClassOf(_) => self.type_of(frame, id).class(),
            Term::TypeOf(inner) => value(inner),
            _ => Type::Unknown,
        }
    }

    /// In a static member of a class the receiver is the class.
    fn this_value(&self, frame: &Frame) -> Type {
        let this = self.this_type(frame.owner);
        if frame.owner.is_some_and(|owner| self.decl(owner).has(Flags::STATIC)) { this.class() } else { this }
    }

    /// Where the arms of a branch must have one type, an arm that is not understood casts no doubt.
    fn either(&self, one: Type, other: Type) -> Type {
        let says_less = |ty: &Type| {
            ty.says_nothing()
                || matches!(ty, Type::Foreign(_))
                || ty.instance().is_some_and(|it| it.args.iter().any(Type::says_nothing))
        };
        match self.dialect.has_static_types() {
            true if says_less(&one) && !other.says_nothing() => other,
            true => one,
            false => Type::union([one, other]),
        }
    }

    fn each(&self, ty: &Type, read: impl Fn(&Type) -> Type) -> Type {
        Type::union(ty.alternatives().iter().map(read))
    }

    fn declared_local(&self, frame: &Frame, param: TermId) -> Type {
        let (Term::Local(id), Some(body)) = (self.term(frame, param), &frame.body) else {
            return Type::Unknown;
        };
        body.local(id).map(|local| self.type_of(frame, local.ty)).unwrap_or_default()
    }

    fn local(&self, frame: &Frame, id: LocalId) -> Type {
        let Some((body, local)) = frame.body.as_ref().and_then(|body| Some((body, body.local(id)?))) else {
            return Type::Unknown;
        };
        self.fuel.remember(&self.memos.locals, (frame.file, body.owner, id.index()), || {
            let declared = self.type_of(frame, local.ty);
            let is_narrowed = matches!(self.term(frame, local.value), Term::Unpack { .. })
                && !self.dialect.has_static_types();
            let has_gaps = declared.instance().is_some_and(|it| it.args.contains(&Type::Unknown));
            let may_narrow = self.dialect.narrows_on_assignment() || matches!(declared, Type::Union(_));
            if declared != Type::Unknown && !is_narrowed && !has_gaps && !may_narrow {
                return declared;
            }
            let value = self.value(frame, local.value);
            match &declared {
                Type::Unknown => value,
                _ if is_narrowed && !value.says_nothing() => value,
                _ => self.refine(declared, value, may_narrow),
            }
        })
    }

    /// The more telling of a declared type and the type of a value that has it.
    fn refine(&self, declared: Type, value: Type, may_narrow: bool) -> Type {
        let Type::Named(given) = &value else { return declared };
        let mut wanted = declared.alternatives().iter().filter_map(Type::instance);
        match wanted.find(|it| self.upcast(&value, it.decl).is_some()) {
            Some(wanted) if wanted.decl == given.decl => {
                let known = |(declared, given): (&Type, &Type)| {
                    if declared.says_nothing() { given.clone() } else { declared.clone() }
                };
                Type::Named(Instance::new(
                    wanted.decl,
                    wanted.args.iter().zip(&given.args).map(known).collect(),
                    None,
                ))
            }
            Some(_) if self.dialect.narrows_on_assignment() && !self.is_prelude(given.decl) => value,
            Some(wanted) if may_narrow => Type::Named(wanted.clone()),
            _ => declared,
        }
    }

    pub fn named_value(&self, frame: &Frame, id: TermId) -> Type {
        let meaning = self.meaning(frame, id, Want::Value);
        if let (Meaning::Outside | Meaning::Unknown, Term::Member { object, .. }) =
            (&meaning, self.term(frame, id))
        {
            let object = self.value(frame, object);
            if matches!(meaning, Meaning::Outside) || object.is_from_library() {
                return self.attribute_from_library(&object);
            }
        }
        self.value_meant(&meaning)
    }

    /// A class as a value has the type arguments that it is written with.
    pub fn with_type_arguments(&self, frame: &Frame, id: TermId, value: Type) -> Type {
        match (self.term(frame, id), value) {
            (Term::Apply { .. }, Type::Class(_)) => self.type_of(frame, id).class(),
            (_, value) => value,
        }
    }

    pub fn value_meant(&self, meaning: &Meaning) -> Type {
        if let Some(module) = self.module_meant(meaning) {
            return Type::Module(module);
        }
        match meaning {
            Meaning::Members(members, basis) => {
                let is_function = |it: &Member| {
                    self.decl(it.decl).kind.is_function() && !self.decl(it.decl).has(Flags::PROPERTY)
                };
                if members.iter().all(is_function) {
                    return Type::Declared(members.as_slice().into()).guessed_if(basis.is_guess());
                }
                // An annotation speaks for every assignment, and a getter for its setter.
                let is_annotated =
                    |it: &Member| self.decl(it.decl).ty.is_known() && self.decl(it.decl).params.is_empty();
                let annotated: smallvec::SmallVec<[&Member; 2]> =
                    members.iter().filter(|it| is_annotated(it)).collect();
                let speaks_for = |it: &Member| {
                    is_annotated(it) || !annotated.iter().any(|other| other.holder == it.holder)
                };
                let is_setter = |it: &Member| {
                    self.decl(it.decl).has(Flags::PROPERTY) && !self.decl(it.decl).params.is_empty()
                };
                let types = members
                    .iter()
                    .filter(|it| speaks_for(it) && !is_setter(it))
                    .map(|it| self.member_type(it));
                Type::union(types).guessed_if(basis.is_guess())
            }
            Meaning::Type(ty) => ty.clone().class(),
            Meaning::Value(ty) => ty.clone(),
            Meaning::Outside => Type::outside(),
            Meaning::Module(_) | Meaning::Unknown => Type::Unknown,
        }
    }

    /// A declaration as a value.
    pub fn member_type(&self, member: &Member) -> Type {
        let declared = self.decl(member.decl);
        match declared.kind {
            Kind::EnumMember if declared.params.is_empty() => member
                .holder
                .clone()
                .or_else(|| self.enum_of(member.decl))
                .map(Type::Named)
                .unwrap_or_default(),
            Kind::Class if let Some(object) = self.replacing_object(member.decl) => object,
            kind if kind.is_type() => self.instantiate(member, &[]).class(),
            kind if kind == Kind::EnumMember || kind.is_function() && !declared.has(Flags::PROPERTY) => {
                Type::Declared(Rc::new([member.clone()]))
            }
            _ => {
                // In a variant's field, the receiver's type is the enum.
                let of_variant =
                    member.holder.as_ref().filter(|it| self.decl(it.decl).kind == Kind::EnumMember);
                let whole = of_variant.and_then(|it| it.outer.clone()).map(Type::Named);
                let this = whole.as_ref().unwrap_or(&member.this);
                self.substitute(&self.declared_result(member.decl), member.holder.as_ref(), this)
            }
        }
    }

    pub fn nth_part(&self, whole: &Type, index: usize) -> Type {
        match whole {
            Type::Tuple(parts) => parts.get(index).map(|(_, ty)| ty.clone()).unwrap_or_default(),
            Type::Named(class) if self.is_prelude(class.decl) && class.args.len() == 1 => {
                class.args[0].clone()
            }
            Type::Named(class) => {
                let place = Place { file: class.decl.file, owner: None };
                let indexer = self.dialect.name_of(Special::IndexMethod);
                let indexer =
                    indexer.map(|name| self.member(whole, name, Want::Callee, place)).unwrap_or_default();
                let is_own = |method: &Member| self.is_prelude(method.decl) == self.is_prelude(class.decl);
                if indexer.members().first().is_some_and(is_own) {
                    return self
                        .signature_of(&self.value_meant(&indexer))
                        .map(|it| it.result.clone())
                        .unwrap_or_default();
                }
                let field = self.members(class.decl, MemberSort::Fields).nth(index);
                field.map(|field| self.member_type(&Member::of(field, class, whole))).unwrap_or_default()
            }
            Type::Outside(..) | Type::Foreign(_) => self.part_of_library(whole),
            _ => Type::Unknown,
        }
    }

    /// What a binary operator gives: for a project's type, the result of the method behind it.
    fn operated(&self, frame: &Frame, op: Name, left: &Type, right: TermId) -> Type {
        let is_own = |ty: &Type| ty.instance().is_some_and(|it| !self.is_prelude(it.decl));
        if !is_own(left) {
            return if is_own(&self.value(frame, right)) { Type::Unknown } else { left.clone() };
        }
        let place = Place { file: frame.file, owner: frame.owner };
        let method =
            self.dialect.operator_method(&op).map(|it| self.member(left, Name::new(it), Want::Callee, place));
        match method.unwrap_or_default().members() {
            [] => left.clone().guessed_if(true),
            methods => Type::union(
                methods
                    .iter()
                    .map(|it| self.substitute(&self.declared_result(it.decl), it.holder.as_ref(), &it.this)),
            ),
        }
    }

    fn is_telling(&self, ty: &Type) -> bool {
        ty.alternatives()
            .iter()
            .any(|it| !it.says_nothing() && !matches!(it, Type::Outside(..) | Type::Foreign(_)))
    }

    /// A union less the alternatives that a failed test rules out.
    fn without(&self, whole: &Type, excluded: &Type) -> Type {
        let is_excluded = |ty: &Type| {
            let mut classes = excluded.alternatives().iter().filter_map(Type::instance);
            classes.any(|class| self.upcast(ty, class.decl).is_some())
        };
        match Type::union(whole.alternatives().iter().filter(|it| !is_excluded(it)).cloned()) {
            Type::Nothing => whole.clone(),
            rest => rest,
        }
    }

    /// A value as the variant or the class that a pattern or a test names.
    fn unpack(&self, whole: &Type, pattern: &Type) -> Type {
        self.each(pattern, |pattern| {
            let named = match (pattern, whole) {
                (Type::Named(named), _) => named,
                (Type::Outside(..), Type::Outside(..)) => return whole.clone(),
                (Type::Outside(..), Type::Foreign(given)) => {
                    return Type::Outside(Name::EMPTY, given.clone());
                }
                _ => return pattern.clone(),
            };
            let is_variant = self.decl(named.decl).kind == Kind::EnumMember;
            let class = if is_variant { self.parent(named.decl).unwrap_or(named.decl) } else { named.decl };
            let behind = std::iter::successors(Some(whole.clone()), |it| self.deref_target(it)).take(4);
            let mut known = behind
                .flat_map(|it| it.alternatives().to_vec())
                .filter(|it| self.upcast(it, class).is_some());
            match known.next() {
                Some(Type::Named(of)) if is_variant => {
                    Type::Named(Instance::new(named.decl, Vec::new(), Some(of)))
                }
                Some(known) if !is_variant => known,
                None if is_variant && self.is_prelude(class) && whole.is_from_library() => {
                    let args = vec![self.part_of_library(whole); self.decl(class).generics.len()];
                    Type::Named(Instance::new(named.decl, Vec::new(), Some(Instance::new(class, args, None))))
                }
                _ => pattern.clone(),
            }
        })
    }
}
