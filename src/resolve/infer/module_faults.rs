//! How sure it is that a module lacks a name.

use std::sync::Arc;

use super::modules::inside;
use super::names::{Meaning, Want};
use super::{Infer, Module, Place, Strictness};
use crate::facts::{Body, Flags, Name, Site, Term};
use crate::index::FileId;
use crate::name;
use crate::resolve::Certainty;

impl Infer<'_, '_> {
    pub(super) fn absence_in_module(
        &self,
        module: Module,
        name: Name,
        want: Want,
        from: Place,
    ) -> Option<Certainty> {
        let is_offered = |name, want| self.offered(module, name, want, &mut Vec::new(), &|_| true).is_some();
        if matches!(module, Module::Prelude | Module::Outside)
            || [want, Want::Value, Want::Macro].into_iter().any(|want| is_offered(name, want))
            || is_offered(name!("__getattr__"), Want::Value)
            || want == Want::Macro && self.global(from, name, want).is_some()
        {
            return None;
        }
        let Some((file, parent)) = inside(module) else { return Some(Certainty::Likely) };
        // `module.exports = value` offers whatever the value has, and is itself the default.
        let is_loose = self.strictness(file) == Strictness::Loose;
        let is_default = name == name!("default");
        let is_in_default = || !matches!(self.in_module(module, name, want, from), Meaning::Unknown);
        if is_loose && (is_default || is_in_default()) {
            return None;
        }
        if is_loose && self.exports_in_bulk(file) {
            return Some(Certainty::Doubtful);
        }
        let passes_on_library = self.directives_under(file, parent).into_iter().any(|star| {
            matches!(
                self.imported(star, Want::Type),
                Meaning::Outside | Meaning::Module(Module::Outside | Module::Prelude)
            ) && self.decl(star).has(Flags::EXPORTED)
        });
        Some(if passes_on_library { Certainty::Likely } else { Certainty::Sure })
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
