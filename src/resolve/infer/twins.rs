//! Twins: namesakes of which each build has one. What this platform builds is meant, and the rest are candidates.
//!
//! Twins may lie anywhere on the way to a target, as modules, imports, types or impls. So a candidate is found
//! by binding the site again, with each choice among twins made another way.

use std::rc::Rc;

use itertools::Itertools;

use super::Infer;
use crate::facts::{Kind, Name, Site};
use crate::index::DeclRef;
use crate::resolve::{Basis, Binding, Frame};

/// How many builds are tried beside this platform's.
pub const OTHER_BUILDS: usize = 3;

impl<'r, 's> Infer<'r, 's> {
    pub fn is_left_out(&self, decl: DeclRef) -> bool {
        !self.is_prelude(decl)
            && self.dialect.is_built(self, decl.file, self.decl(decl).condition) == Some(false)
    }

    pub fn is_site_left_out(&self, frame: &Frame, site: &Site) -> bool {
        self.dialect.is_built(self, frame.file, site.condition) == Some(false)
    }

    /// Those of some namesakes that the build being tried has; all of them if it has none.
    pub fn in_this_build<T>(&self, mut all: Vec<T>, decl: impl Fn(&T) -> DeclRef) -> Vec<T> {
        if all.len() < 2 {
            return all;
        }
        // Both a mock and what it stands for are built, and the real one is the likelier.
        all.sort_by_cached_key(|it| {
            self.dialect.is_only_for_tests(self, decl(it).file, self.decl(decl(it)).condition)
        });
        let arm = |it: &T| self.is_left_out(decl(it)).then(|| (decl(it).file, self.decl(decl(it)).condition));
        let arms = all.iter().map(arm).collect_vec();
        let others = arms.iter().flatten().unique();
        let others = others.sorted_by_key(|(file, condition)| (&self.file(*file).path, condition.as_str()));
        let wanted = self.build.checked_sub(1).and_then(|number| others.copied().nth(number));
        if !arms.contains(&wanted) {
            return all;
        }
        all.into_iter().zip(arms).filter(|(_, arm)| *arm == wanted).map(|(it, _)| it).collect()
    }

    pub fn other_builds(&self) -> impl Iterator<Item = Infer<'r, 's>> {
        self.memos.other_builds.iter().enumerate().map(|(number, memos)| Infer {
            build: number + 1,
            memos: memos.get_or_init(Rc::default).clone(),
            ..*self
        })
    }

    /// Whether this platform leaves out a namesake of the target, in a scope of the same name.
    fn may_have_twin(&self, name: Name, binding: &Binding, is_site_left_out: bool) -> bool {
        let left_out = self.memos.left_out.get_or(name, || {
            let is_symbol = |kind: Kind| kind.is_function() || kind.is_type() || kind.is_data();
            let namesakes = self.named(name).filter(|it| is_symbol(it.kind) && self.is_left_out(it.decl));
            namesakes.map(|it| it.scope).unique().collect()
        });
        match binding.target {
            _ if is_site_left_out => !left_out.is_empty(),
            Some(target) => {
                left_out.contains(&self.decl(target).scope)
                    || !left_out.is_empty() && binding.basis.contains(Basis::IMPORT)
            }
            // Among the many methods that share a name with a library's, a twin is too rare to seek.
            None => left_out.contains(&Name::EMPTY),
        }
    }

    /// Adds what a site means in other builds. In code that is itself left out, those are the likelier.
    pub fn with_twins(&self, frame: &Frame, site: &Site, binding: Binding) -> Binding {
        let is_site_left_out = self.is_site_left_out(frame, site);
        if !self.may_have_twin(site.name, &binding, is_site_left_out) {
            return binding;
        }
        let bound = self.other_builds().map(|other| other.bind_in_this_build(frame, site));
        let twins = bound.filter(|it| !it.basis.contains(Basis::NAME_ONLY)).filter_map(|it| it.target);
        let mut twins = twins.filter(|&it| Some(it) != binding.target).unique().collect_vec();
        if twins.is_empty() {
            return binding;
        }
        let is_known = |twin: &DeclRef| binding.rivals.contains(twin);
        if !is_site_left_out
            || binding.target.is_some_and(|target| self.is_left_out(target) && twins.iter().all(is_known))
        {
            let rivals = binding.rivals.iter().copied().chain(twins).unique().collect();
            return Binding { rivals, ambiguous: true, ..binding };
        }
        let is_beside =
            |twin: &DeclRef| twin.file == frame.file || self.decl(*twin).condition == site.condition;
        let best = twins.remove(twins.iter().position(is_beside).unwrap_or(0));
        let rivals = twins.into_iter().chain(binding.target).collect();
        let basis = binding.basis.difference(Basis::OUTSIDE_PROJECT) | Basis::GUESSED_CONFIGURATION;
        Binding { rivals, ambiguous: true, ..Binding::to(best, basis) }
    }
}
