//! The arguments that the project gives a template, and what a call in it means for each.

use std::rc::Rc;

use itertools::Itertools;

use super::Cpp;
use super::calls::Callee;
use super::frame::Frame;
use super::scopes::Scope;
use super::ty::{Instance, Ty};
use crate::facts::{Site, Term, UnaryOp};
use crate::index::DeclRef;
use crate::resolve::{Class, Edge};

impl Cpp<'_, '_> {
    /// It reads every file that names the template, so it is never asked for a binding.
    pub(super) fn instances_of_call(&self, edge: &Edge) -> Vec<DeclRef> {
        let bind = |frame: Frame| {
            Some(self.bind_site(&frame, &edge.site)).filter(|it| it.class == Class::Precise)?.target
        };
        let frames = self.instantiated(edge).into_iter();
        frames.filter_map(bind).unique().sorted_by_key(|&it| self.snapshot().place(it)).collect()
    }

    /// The body of a site, once for each set of arguments of the templates around it.
    fn instantiated(&self, edge: &Edge) -> Vec<Frame> {
        let Some(owner) = edge.from() else { return Vec::new() };
        let class = if let Some(Scope::Class(class)) = self.home_of(owner) { Some(class) } else { None };
        let is_of_class = self.decl(owner).generics.is_empty() || self.decl(owner).qualifier.is_known();
        let class = class.filter(|&it| is_of_class && !self.decl(it).generics.is_empty());
        let Some(template) = class.or(Some(owner).filter(|&it| !self.decl(it).generics.is_empty())) else {
            return Vec::new();
        };
        let inside = |given: &Rc<Instance>| {
            // A definition has its own copy of the parameters.
            let outer = class.map_or(given.outer.clone(), |_| Some(given.clone()));
            let args = if self.decl(owner).generics.is_empty() { Vec::new() } else { given.args.clone() };
            Frame::new(edge.frame(), Some(Instance::new(owner, args, outer)))
        };
        self.instances_of(template).iter().map(inside).collect()
    }

    fn instances_of(&self, template: DeclRef) -> Rc<[Rc<Instance>]> {
        self.fuel.remember(&self.memos.instances, template, || {
            let (name, entity) = ([self.decl(template).name], self.entity(template));
            let mut found: Vec<Rc<Instance>> = Vec::new();
            for edge in self
                .snapshot()
                .files_mentioning(&name)
                .into_iter()
                .flat_map(|file| self.edges_named(file, &name))
            {
                let is_it = |it: &Rc<Instance>| entity.declarations.contains(&it.decl);
                let given = |frame: &Frame| self.instance_at(frame, &edge.site).filter(is_it);
                let instances = match given(&Frame::new(edge.frame(), None)) {
                    // Another template hands its own arguments on.
                    Some(open) if open.args.iter().any(is_dependent) => {
                        self.instantiated(&edge).iter().filter_map(given).collect()
                    }
                    own => Vec::from_iter(own),
                };
                for instance in instances {
                    found.extend((!found.contains(&instance)).then_some(instance));
                }
            }
            found.into()
        })
    }

    fn instance_at(&self, frame: &Frame, site: &Site) -> Option<Rc<Instance>> {
        let term = if let Term::Unary { op: UnaryOp::Braced, operand } = self.term(frame, site.term) {
            operand
        } else {
            site.term
        };
        let ty = match self.term(frame, term) {
            Term::Call { callee, args } => {
                let call = self.call_of(frame, callee, self.terms(frame).items(args));
                match self.callee(&call, callee) {
                    Callee::Function(choice) => {
                        let written = call.type_arguments.as_deref().unwrap_or_default();
                        return self.deduce_call(&choice.member, written, &self.argument_values(&call));
                    }
                    Callee::Type(ty, _) => ty,
                    _ => return None,
                }
            }
            Term::New { ty, .. } | Term::Construct { ty, .. } => self.type_of(frame, ty),
            _ => self.type_of(frame, term),
        };
        ty.instance().cloned()
    }
}

fn is_dependent(ty: &Ty) -> bool {
    matches!(ty.bare(), Ty::Dependent(_)) || ty.pointee().is_some_and(is_dependent)
}
