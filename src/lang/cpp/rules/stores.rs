//! Which functions a function pointer is given, by assignment or by initialiser.
//!
//! It starts from each function that is named without being called, and follows its term outwards to
//! the place that receives it. A function that arrives through a parameter or a variable is not seen.

use super::Cpp;
use super::accesses::Surroundings;
use super::calls::Callee;
use super::frame::Frame;
use super::lookup::{Meaning, Member, Sought};
use super::ty::Ty;
use crate::facts::{Access, Kind, Name, Site, Term, TermId, UnaryOp};
use crate::index::{DeclRef, File};
use crate::resolve::{Basis, Binding, Class, Edge, MemberSort, Symbol};

/// What receives a value.
#[derive(Default)]
struct Place {
    /// The field or variable that it is, or is an element of.
    holder: Option<DeclRef>,
    ty: Ty,
    guessed: bool,
}

impl<'s> Cpp<'_, 's> {
    pub(super) fn functions_stored_in(&self, holder: &Symbol) -> Vec<Edge> {
        let names_function = |site: &&Site| {
            matches!(site.access, Access::Read | Access::Address)
                && self.named(site.name).any(|entry| entry.kind.is_function())
        };
        let mut stores = Vec::new();
        for file in self.files_that_may_store(holder) {
            for body in file.facts.bodies().iter() {
                for site in body.sites.iter().filter(names_function) {
                    let frame = self.frame_for(file.id, body);
                    let place = self.destination(&frame, &self.surroundings(&frame), site.term);
                    if !place.holder.is_some_and(|it| holder.declarations.contains(&it)) {
                        continue;
                    }
                    let mut binding = self.bind(file.id, body, site);
                    if place.guessed {
                        let basis = binding.basis | Basis::GUESSED_RECEIVER;
                        binding = Binding { class: Class::Syntactic, basis, ..binding };
                    }
                    if binding.target.is_some_and(|it| self.decl(it).kind.is_function()) {
                        stores.push(Edge { file: file.id, body: body.clone(), site: *site, binding });
                    }
                }
            }
        }
        stores
    }

    /// An initialiser need not name the field, but its file names or declares a type that holds it.
    fn files_that_may_store(&self, holder: &Symbol) -> Vec<&'s File> {
        let records = std::iter::successors(self.parent(holder.primary), |&decl| self.parent(decl));
        let records = records.map(|it| self.decl(it)).filter(|it| it.kind.is_class());
        let mut types: Vec<Name> = records.map(|record| record.name).collect();
        let mut next = 0;
        while let Some(&name) = types.get(next) {
            for outline in self.snapshot().files_mentioning(&[name]).into_iter().map(File::outline) {
                let holds_it = |mut ty: TermId| {
                    while let Term::Const(inner) | Term::Array(inner) = outline.terms.get(ty) {
                        ty = inner;
                    }
                    outline.terms.last_name(ty) == Some(name)
                };
                for (_, decl) in outline.decls().filter(|(_, decl)| holds_it(decl.ty)) {
                    let outer = match decl.kind {
                        Kind::Type => Some(decl.name),
                        Kind::Field => decl.parent.map(|record| outline[record].name),
                        _ => None,
                    };
                    types.extend(outer.filter(|outer| !types.contains(outer)));
                }
            }
            next += 1;
        }
        let may_store = |file: &&File| {
            types.iter().chain([&holder.name]).any(|&name| file.outline().mentions(name))
                || holder.declarations.iter().any(|decl| decl.file == file.id)
        };
        self.snapshot().files().filter(may_store).collect()
    }

    /// The type of the parameter, field or variable that receives a function's name, unless a cast is between.
    pub(super) fn receiving_type(&self, frame: &Frame, name: TermId) -> Option<Ty> {
        let around = self.surroundings(frame);
        let is_address =
            matches!(self.term(frame, around.parent(name)), Term::Unary { op: UnaryOp::AddressOf, .. });
        let value = if is_address { around.parent(name) } else { name };
        let parent = around.parent(value);
        match (self.term(frame, parent), self.term(frame, around.parent(parent))) {
            (Term::Cast { .. } | Term::Either(..), _) => None,
            (Term::List { .. }, Term::Call { callee, args }) if args == parent => {
                let arguments = self.terms(frame).items(args);
                let Callee::Function(choice) = self.callee(&self.call_of(frame, callee, arguments), callee)
                else {
                    return None;
                };
                let index = arguments.iter().position(|&it| it == value)?;
                let param =
                    self.decl(choice.member.decl).params.get(index).filter(|_| !choice.basis.is_guess())?;
                Some(self.declared_type(choice.member.decl, param.ty, choice.member.class))
            }
            _ => Some(self.destination(frame, &around, value))
                .filter(|place| !place.guessed)
                .map(|place| place.ty),
        }
    }

    fn destination(&self, frame: &Frame, around: &Surroundings, value: TermId) -> Place {
        let parent = around.parent(value);
        let outwards = || self.destination(frame, around, parent);
        match self.term(frame, parent) {
            Term::Cast { .. } | Term::Either(..) | Term::Named { .. } => outwards(),
            Term::Unary { op: UnaryOp::AddressOf, .. } => outwards(),
            Term::Binary { op, left, right } if right == value && op.as_str() == "=" => {
                self.assigned(frame, left)
            }
            Term::List { .. } => self.item_place(frame, outwards(), parent, value),
            Term::Construct { ty, args } if args == value => match self.type_of(frame, ty) {
                // A member initialiser names its field where a type would stand.
                Ty::Unknown | Ty::Outside(..) if self.assigned(frame, ty).holder.is_some() => {
                    self.assigned(frame, ty)
                }
                ty => Place { ty, ..outwards() },
            },
            Term::Unknown => {
                let holder = frame.owner.filter(|&owner| self.decl(owner).kind.is_data());
                Place { holder, ..Place::default() }
            }
            _ => Place::default(),
        }
    }

    fn assigned(&self, frame: &Frame, left: TermId) -> Place {
        let mut named = left;
        while let Term::Index { object, .. } = self.term(frame, named) {
            named = object;
        }
        let ty = self.value(frame, left).ty;
        let Meaning::Decls(found) = self.meaning(frame, named, Sought::Anything) else {
            return Place { ty, ..Place::default() };
        };
        Place { holder: found.members.first().map(|it| it.decl), ty, guessed: found.basis.is_guess() }
    }

    /// The part of `whole` that an item of its braced list initialises.
    fn item_place(&self, frame: &Frame, whole: Place, list: TermId, item: TermId) -> Place {
        let class = match whole.ty.bare() {
            Ty::Array(element) => return Place { ty: (**element).clone(), ..whole },
            Ty::Named(class) if !self.is_prelude(class.decl) => self.complete(class, frame.file),
            _ => return whole,
        };
        if !self.constructors_of(&class).is_empty() {
            return Place::default();
        }
        let items = self.terms(frame).items(list);
        let Some(index) = items.iter().position(|&other| other == item) else { return Place::default() };
        // Positions count on from the last designator.
        let designator = |(steps, &earlier): (usize, &TermId)| match self.term(frame, earlier) {
            Term::Named { name, .. } => Some((name, steps)),
            _ => None,
        };
        let mut fields = self.members(class.decl, MemberSort::Fields);
        let field = match items[..=index].iter().rev().enumerate().find_map(designator) {
            Some((name, 0)) => self.declared_in(class.decl, name).next().map(|entry| entry.decl),
            Some((name, steps)) => fields.skip_while(|&it| self.decl(it).name != name).nth(steps),
            None => index.checked_sub(self.bases(&class).len()).and_then(|index| fields.nth(index)),
        };
        let Some(decl) = field else { return Place::default() };
        let ty = self.member_value(&Member { decl, class: Some(class.clone()) }, false).ty;
        Place { holder: Some(decl), ty, guessed: whole.guessed || class.guessed }
    }
}
