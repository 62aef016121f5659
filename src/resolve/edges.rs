//! Sites with their bindings, and the calls that they bring with them.

use std::sync::Arc;

use super::{Basis, Binding, Frame, Resolver, Symbol};
use crate::facts::{Access, Body, Flags, Kind, Name, Origin, Site, Term};
use crate::index::{DeclRef, File, FileId};

/// A site and what it binds to.
#[derive(Clone, Debug)]
pub struct Edge {
    pub file: FileId,
    pub body: Arc<Body>,
    /// If it is not spelled, it has the name of its target.
    pub site: Site,
    pub binding: Binding,
}

/// A call that a site brings with it.
pub type Entailed = (Origin, Binding);

/// Which sites to look at.
#[derive(Default)]
pub enum Cues {
    #[default]
    None,
    Named(Vec<Name>),
    /// Every call in the files that see this one.
    CallsSeeing(FileId),
}

impl Edge {
    /// The declaration that the site is written in; `None` at the top of a file.
    pub fn from(&self) -> Option<DeclRef> {
        self.body.owner.map(|id| DeclRef { file: self.file, id })
    }

    /// Whether the site is a call, and is not a cast that looks like one.
    pub fn is_plain_call(&self) -> bool {
        self.site.access == Access::Call && !self.binding.basis.contains(Basis::CAST)
    }

    /// The term that spells the site's name.
    pub fn named(&self) -> Term {
        let mut term = self.body.terms.get(self.site.term);
        while let Term::Call { callee: inner, .. } | Term::Apply { generic: inner, .. } = term {
            term = self.body.terms.get(inner);
        }
        term
    }

    /// Whether it names a member of some value.
    pub fn is_on_object(&self) -> bool {
        matches!(self.named(), Term::Member { object, .. } if self.body.terms.get(object) != Term::Super)
    }

    /// The callee or datum as written.
    pub fn text(&self) -> String {
        self.body.spelling(&self.site)
    }

    pub fn frame(&self) -> Frame {
        Frame::of_body(self.file, self.body.clone())
    }

    /// Whether it is a use at all.
    pub(super) fn holds(&self) -> bool {
        self.site.origin == Origin::Written || self.binding.target.is_some()
    }
}

impl Resolver<'_> {
    pub(super) fn edge(&self, file: FileId, body: &Arc<Body>, site: &Site) -> Edge {
        Edge { file, body: body.clone(), site: *site, binding: self.bind(file, body, site) }
    }

    /// The sites of a file that have one of these names, bound, in source order.
    pub fn edges_named(&self, file: &File, names: &[Name]) -> Vec<Edge> {
        let mut edges = Vec::new();
        for body in file.facts.bodies().mentioning(names) {
            let named = body.spelled_sites().filter(|site| names.contains(&site.name));
            edges.extend(named.map(|site| self.edge(file.id, body, site)).filter(Edge::holds));
        }
        edges.sort_by_key(|edge| edge.site.position);
        edges
    }

    /// The uses in a file, written or not, whose sites `wanted` accepts. In source order.
    pub fn edges_in(&self, file: &File, wanted: impl Fn(&Site) -> bool) -> Vec<Edge> {
        let bodies = file.facts.bodies();
        let mut edges: Vec<Edge> =
            bodies.iter().flat_map(|body| self.edges_of(file.id, body, &wanted)).collect();
        edges.sort_by_key(|edge| edge.site.position);
        edges
    }

    /// The same for one body.
    pub fn edges_of(&self, file: FileId, body: &Arc<Body>, wanted: impl Fn(&Site) -> bool) -> Vec<Edge> {
        self.completed(body.sites.iter().filter(|site| wanted(site)).map(|site| self.edge(file, body, site)))
    }

    /// The uses that some bound sites make.
    pub(super) fn completed(&self, bound: impl Iterator<Item = Edge>) -> Vec<Edge> {
        let mut edges = Vec::new();
        for edge in bound {
            let entailed = self.entailed(&edge, None).into_iter().chain(self.requested(&edge));
            edges.extend(edge.holds().then(|| self.under_own_name(edge)).into_iter().chain(entailed));
        }
        edges
    }

    pub(super) fn under_own_name(&self, mut edge: Edge) -> Edge {
        if let Some(target) = edge.binding.target.filter(|_| edge.site.origin == Origin::Implied) {
            edge.site.name = self.decl(target).name;
        }
        edge
    }

    pub(super) fn entailed(&self, cause: &Edge, wanted: Option<&[Name]>) -> Vec<Edge> {
        let all = self.fuel.spend(|| self.rules(cause.file).entailed(self, cause, wanted));
        let mut edges: Vec<Edge> = Vec::new();
        for (origin, binding) in all {
            let Some(target) = binding.target else { continue };
            if edges.iter().all(|it| it.binding.target != Some(target)) {
                let (name, term) = (self.decl(target).name, Default::default());
                let site = Site { name, access: Access::Call, term, origin, ..cause.site };
                edges.push(Edge { site, binding, file: cause.file, body: cause.body.clone() });
            }
        }
        edges
    }

    /// Whether a site may run code, as far as its name tells.
    pub fn may_call(&self, site: &Site) -> bool {
        let is_active = |decl: DeclRef| {
            let declared = self.decl(decl);
            let is_code = declared.kind == Kind::Macro && declared.body.is_some() || declared.is_accessor();
            is_code && !self.file(decl.file).is_prelude
        };
        let may_be = |kind: Kind| matches!(kind, Kind::Macro | Kind::Method);
        let find = || self.entries(site.name).iter().any(|it| may_be(it.kind) && is_active(it.decl));
        match site.access {
            Access::Call | Access::Init => true,
            Access::Read | Access::Write => self.active_names.get_or(site.name, find),
            _ => false,
        }
    }

    /// Whether a use runs its target. An initialiser does when it names a base, and not a field.
    pub fn is_call(&self, edge: &Edge) -> bool {
        let target = edge.binding.target.map(|target| self.decl(target));
        match edge.site.access {
            Access::Init => target.is_some_and(|it| it.kind.is_function() || it.kind.is_class()),
            Access::Read | Access::Write => target.is_some_and(|it| it.is_accessor()),
            _ => edge.is_plain_call(),
        }
    }

    /// Whether a use runs a constructor or any other function, or is written as a call.
    pub fn has_call_row(&self, edge: &Edge) -> bool {
        let runs_constructor = || edge.binding.target.is_some_and(|it| self.decl(it).has(Flags::CONSTRUCTOR));
        self.is_call(edge) && (edge.site.access != Access::Init || runs_constructor())
    }

    pub fn origin(&self, edge: &Edge) -> Origin {
        match edge.site.origin {
            Origin::Written if edge.binding.basis.contains(Basis::FOREIGN_FUNCTION) => Origin::Framework,
            Origin::Written
                if matches!(edge.site.access, Access::Read | Access::Write) && self.is_call(edge) =>
            {
                Origin::Implied
            }
            origin => origin,
        }
    }

    /// What a call that only a template's arguments settle means, for those that the project gives.
    pub fn instances(&self, edge: &Edge) -> Vec<DeclRef> {
        let is_open = edge.binding.basis.contains(Basis::DEPENDENT_TYPE) && edge.is_plain_call();
        if is_open { self.rules(edge.file).instances(self, edge) } else { Vec::new() }
    }

    pub fn is_called_implicitly(&self, function: &Symbol) -> bool {
        self.rules(function.primary.file).is_called_implicitly(self, function)
    }

    /// What a use does with its target. Syntax alone takes `sizeof(T)` for a read, and `Base(…)` for a field's
    /// initialiser.
    pub fn access(&self, edge: &Edge) -> Access {
        let written = if edge.binding.basis.contains(Basis::CAST) { Access::Type } else { edge.site.access };
        let Some(target) = edge.binding.target else { return written };
        let kind = self.decl(target).kind;
        match written {
            Access::Call | Access::Import => written,
            Access::Init if kind.is_type() || kind.is_function() => Access::Call,
            _ if kind.is_type() => Access::Type,
            Access::Type if kind.is_data() || kind == Kind::Macro => Access::Read,
            _ if kind.is_data() || kind.is_function() => {
                self.rules(edge.file).access(self, &edge.frame(), &edge.site, target)
            }
            _ => written,
        }
    }
}
