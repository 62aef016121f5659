//! Which features of a package are on when its whole workspace is built with the defaults.
//!
//! The search runs backwards from one feature, so that it reads only the manifests that bear on it.

use cfg_expr::expr::Logic;
use rustc_hash::FxHashMap;

use super::manifests::Key;
use super::{crates, platform};
use crate::facts::Name;
use crate::index::{File, FileId};
use crate::resolve::{Memo, Resolver};

const MAX_CHAIN: usize = 64;

type Feature = (FileId, Name);

#[derive(Default)]
struct Memos(Memo<Feature, Option<bool>>);

/// `None` if only a package of another workspace asks for it, so that it depends on what is built.
pub fn is_on(resolver: &Resolver, package: &File, feature: &str) -> Option<bool> {
    let search =
        || Search { resolver, seen: FxHashMap::default() }.is_on(resolver.file(package.id), feature, 0);
    resolver.memos::<Memos>().0.get_or((package.id, Name::new(feature)), search)
}

struct Search<'r, 's> {
    resolver: &'r Resolver<'s>,
    seen: FxHashMap<Feature, Option<bool>>,
}

impl<'s> Search<'_, 's> {
    fn is_on(&mut self, package: &'s File, feature: &str, depth: usize) -> Option<bool> {
        let key = (package.id, Name::new(feature));
        match self.seen.get(&key) {
            _ if feature == "default" => return Some(true),
            Some(&known) => return known,
            None if depth > MAX_CHAIN => return None,
            // A ring of features turns nothing on.
            None => self.seen.insert(key, Some(false)),
        };
        let mut answer = Some(false);
        for enabling in Key::EnabledBy(feature).all_in(self.resolver, package).flatten() {
            if answer != Some(true) {
                answer = Logic::or(answer, self.is_on(package, enabling, depth + 1));
            }
        }
        if answer != Some(true) {
            answer = Logic::or(answer, self.is_requested(package, feature, depth + 1));
        }
        self.seen.insert(key, answer);
        answer
    }

    fn is_requested(&mut self, package: &'s File, feature: &str, depth: usize) -> Option<bool> {
        let resolver = self.resolver;
        let [own_name] = Key::Package.first_in(resolver, package)?;
        let aliases = Key::Alias(own_name).everywhere(resolver).into_iter().flat_map(|(_, names)| names);
        let mut answer = Some(false);
        for name in std::iter::once(own_name).chain(aliases) {
            for (asker, demands) in Key::Request(name, feature).everywhere(resolver) {
                let Some((&on, needed)) = demands.split_first() else { continue };
                let asked = crates::dependency(resolver, asker, name).flatten();
                if asked
                    .or_else(|| crates::shared(resolver, asker, name))
                    .is_none_or(|it| it.id != package.id)
                {
                    continue;
                }
                let is_member =
                    crates::workspace_of(resolver, asker).id == crates::workspace_of(resolver, package).id;
                let asks = Logic::and(is_member.then_some(true), platform::is_target(on));
                let asks =
                    needed.iter().fold(asks, |asks, it| Logic::and(asks, self.is_on(asker, it, depth)));
                answer = Logic::or(answer, asks);
                if answer == Some(true) {
                    return answer;
                }
            }
        }
        answer
    }
}
