//! How sure it is that a module lacks a name.

use std::sync::Arc;

use super::modules::inside;
use super::names::Want;
use super::{Infer, Meaning, Module, Place, Strictness};
use crate::facts::{Body, Name, Site, Term};
use crate::index::FileId;
use crate::resolve::Certainty;

impl Infer<'_, '_> {
    pub fn absence_in_module(
        &self,
        module: Module,
        name: Name,
        want: Want,
        from: Place,
    ) -> Option<Certainty> {
        if let Module::OneOf(_) = module {
            let own = module
                .choices(self)
                .into_iter()
                .filter(|it| !matches!(it, Module::Prelude | Module::Outside));
            return own
                .map(|it| self.absence_in_module(it, name, want, from))
                .min()?
                .min(Some(Certainty::Doubtful));
        }
        let is_offered = |want| self.offered(module, name, want, &mut Vec::new(), &|_| true).is_some();
        if matches!(module, Module::Prelude | Module::Outside)
            || self.is_sketched(module)
            || [want, Want::Value, Want::Macro].into_iter().any(is_offered)
            || self.answers_any_name(module)
            || want == Want::Macro && self.global(from, name, want).is_some()
        {
            return None;
        }
        if let Module::Spanning(key) = module {
            return match self.dialect.in_spanning_scope(self, key, name, want) {
                Meaning::Unknown => Some(Certainty::Sure),
                _ => None,
            };
        }
        let Some((file, _)) = inside(module) else { return Some(Certainty::Likely) };
        // A module that is set to a value offers whatever the value has, and is itself the default.
        let is_loose = self.strictness(file) == Strictness::Loose;
        let is_default = Some(name) == self.dialect.default_export();
        let is_in_default = || self.in_default(module, name, want, from).is_some();
        if is_loose && (is_default || is_in_default()) {
            return None;
        }
        if is_loose && self.exports_in_bulk(file) || self.dialect.gains_members(self, file) {
            return Some(Certainty::Doubtful);
        }
        let may_be_module = self.dialect.star_brings_modules() && self.dialect.is_standard_module(&name);
        match self.library_passed_on(module) {
            None => Some(Certainty::Sure),
            Some(_) if may_be_module && want == Want::Type => None,
            // The prelude has the standard names that a project is likely to stand in for.
            Some(Module::Prelude) if !may_be_module => Some(Certainty::Likely),
            Some(_) => Some(Certainty::Doubtful),
        }
    }

    /// Whether a module makes up its members when they are asked for.
    pub fn answers_any_name(&self, module: Module) -> bool {
        let is_offered = |name| self.offered(module, name, Want::Value, &mut Vec::new(), &|_| true).is_some();
        self.dialect.catch_all_export().is_some_and(is_offered)
    }

    /// Whether a file hands its own exports to a function, which may add to them.
    fn exports_in_bulk(&self, file: FileId) -> bool {
        let hands_on = |body: &Arc<Body>, site: &Site| match body.terms.get(site.term) {
            Term::Call { args, .. } => {
                body.terms.items(args).iter().any(|&it| body.terms.get(it) == Term::Module(Name::EMPTY))
            }
            _ => false,
        };
        let bodies = self.file(file).facts.bodies();
        bodies.iter().any(|body| body.sites.iter().any(|site| hands_on(body, site)))
    }
}
