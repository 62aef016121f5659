//! Where a `macro_rules!` can be named with no import.

use super::flags::KEEPS_MACROS;
use super::manifests::Key;
use super::{crates, modules};
use crate::facts::Flags;
use crate::index::{DeclRef, File};
use crate::resolve::Resolver;
use crate::resolve::infer::Place;

const MAX_DEPTH: usize = 64;

/// A macro is seen below its module, and an exported one in its package and in those that depend on it.
pub fn is_seen(resolver: &Resolver, from: Place, definition: DeclRef) -> bool {
    let (user, home) = (resolver.file(from.file), resolver.file(definition.file));
    if resolver.decl(definition).has(Flags::EXPORTED) && may_depend(resolver, user, home) {
        return true;
    }
    let around = modules::outwards(resolver, modules::module_at(resolver, from));
    let mut holders = vec![definition];
    for _ in 0..MAX_DEPTH {
        let scopes = holders.iter().map(|&it| modules::module_at(resolver, modules::around(resolver, it)));
        if from.file == definition.file || scopes.clone().any(|scope| around.contains(&scope)) {
            return true;
        }
        let declarations = scopes.flat_map(|scope| modules::declarations_of(resolver, scope));
        holders = declarations.filter(|&it| resolver.decl(it).has(KEEPS_MACROS)).take(MAX_DEPTH).collect();
    }
    false
}

fn may_depend<'s>(resolver: &Resolver<'s>, user: &'s File, home: &'s File) -> bool {
    let (Some(user), Some(home)) = (crates::package_of(resolver, user), crates::package_of(resolver, home))
    else {
        return true;
    };
    let Some([name]) = Key::Package.first_in(resolver, home) else { return true };
    let aliases = Key::Alias(name).everywhere(resolver).into_iter().flat_map(|(_, names)| names);
    let mut depended_on =
        std::iter::once(name).chain(aliases).filter_map(|it| crates::dependency(resolver, user, it)?);
    user.id == home.id || depended_on.any(|package| package.id == home.id)
}
