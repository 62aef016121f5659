//! The types that JavaScript states in comments: `@param`, `@returns`, `@type` and `@typedef`.
//!
//! Such comments are often loose, so a name counts only if the file gives it a meaning.

use rustc_hash::FxHashSet;

use super::scopes::Meaning;
use super::{Extractor, Node, Syntax, types};
use crate::facts::{Decl, Flags, Kind, Name, Term, TermId};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::Extent;

/// Longer comments and types are not read. The second also bounds the recursion.
const MAX_COMMENT_BYTES: usize = 8192;
const MAX_TYPE_BYTES: usize = 300;

const BUILT_IN: [&str; 8] =
    ["Array", "ReadonlyArray", "Iterable", "Map", "Set", "Promise", "Record", "Readonly"];

/// The comments of one file. Empty for TypeScript, where they state no types.
#[derive(Default)]
pub(super) struct Comments<'t> {
    text: &'t str,
    /// The names that the code spells, or that a `@typedef` gives.
    known: FxHashSet<&'t str>,
}

/// One comment that starts with `/**`, or nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Doc<'t>(&'t str);

impl<'t> Comments<'t> {
    pub fn new(text: &'t str, root: Node<'t>) -> Comments<'t> {
        if !text.contains("/**") {
            return Comments::default();
        }
        let spelt = root.descendants().filter(|node| node.kind() == Syntax::Identifier).map(Node::text);
        Comments { text, known: spelt.chain(typedefs(text).map(|(_, name)| name)).chain(BUILT_IN).collect() }
    }

    /// The comment that ends just before an offset.
    pub fn before(&self, offset: usize) -> Doc<'t> {
        let Some(text) = self.text.get(..offset).and_then(|it| it.trim_end().strip_suffix("*/")) else {
            return Doc::default();
        };
        let near = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_COMMENT_BYTES))..];
        Doc(near.rfind("/**").map(|start| &near[start..]).filter(|it| !it.contains("*/")).unwrap_or_default())
    }
}

impl<'t> Doc<'t> {
    pub fn parameter(self, name: &str) -> Option<&'t str> {
        tags(self.0, "@param").find(|&(_, named)| named == name).map(|(ty, _)| ty)
    }

    pub fn result(self) -> Option<&'t str> {
        tags(self.0, "@returns").chain(tags(self.0, "@return")).next().map(|(ty, _)| ty)
    }

    pub fn ty(self) -> Option<&'t str> {
        tags(self.0, "@type").next().map(|(ty, _)| ty)
    }
}

/// The type and the name of each `@tag {type} name`.
fn tags<'t>(text: &'t str, tag: &'static str) -> impl Iterator<Item = (&'t str, &'t str)> {
    text.match_indices(tag).filter_map(move |(at, _)| {
        let rest = text[at + tag.len()..].trim_start().strip_prefix('{')?;
        let end = rest.bytes().take(MAX_TYPE_BYTES).position(|byte| matches!(byte, b'{' | b'}'))?;
        let after = rest[end..].strip_prefix('}')?.trim_start_matches([' ', '\t', '[']);
        Some((&rest[..end], after.split(|it: char| !is_name_part(it) && it != '.').next()?))
    })
}

/// Those that give a name to a type of another module.
fn typedefs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    tags(text, "@typedef").filter(|(ty, name)| ty.starts_with("import(") && !name.is_empty())
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// Splits at each separator that is outside all brackets.
fn split_outer(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let is_split = |character: char| {
        depth += i32::from("<([".contains(character)) - i32::from(">)]".contains(character));
        depth == 0 && character == separator
    };
    text.split(is_split).collect()
}

impl<'t> Extractor<'t> {
    pub(super) fn declare_typedefs(&mut self) {
        for (ty, name) in typedefs(self.comments.text) {
            let ty = self.documented(Some(ty));
            let (name, ty) = (Name::new(name), self.walk.share(ty));
            let alias = Decl { name, ty, kind: Kind::Type, flags: Flags::HIDDEN, ..Decl::default() };
            self.walk.declare(alias, Extent { whole: 0..0, name: 0, head: 0..0 });
        }
    }

    /// The type that a comment spells.
    pub(super) fn documented(&mut self, text: Option<&str>) -> TermId {
        let members = text.map(|text| split_outer(text, '|')).unwrap_or_default();
        let members: TermList = members.into_iter().map(|it| self.documented_member(it)).collect();
        let is_known = members.iter().all(|member| member.is_known());
        let union = members.into_iter().reduce(|one, other| self.walk.add(Term::Either(one, other)));
        union.filter(|_| is_known).unwrap_or_default()
    }

    fn documented_member(&mut self, text: &str) -> TermId {
        let text = text.trim().trim_matches(['?', '!', '=']);
        if let Some(item) = text.strip_suffix("[]").or(text.strip_prefix("...")) {
            let item = self.documented(Some(item));
            return self.builtin(name!("Array"), &[item]);
        }
        if let Some(inner) = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            return self.documented(Some(inner));
        }
        let Some((generic, arguments)) = text.strip_suffix('>').and_then(|it| it.split_once('<')) else {
            return self.documented_path(text);
        };
        let generic = self.documented_path(generic.trim_end_matches('.'));
        let arguments: TermList =
            split_outer(arguments, ',').into_iter().map(|it| self.documented(Some(it))).collect();
        if generic.is_known() { self.apply(generic, &arguments) } else { generic }
    }

    fn documented_path(&mut self, text: &str) -> TermId {
        let imported = text.strip_prefix("import(").and_then(|rest| rest.split_once(')'));
        let (first, rest) = imported.unwrap_or(text.split_at(text.find('.').unwrap_or(text.len())));
        let start = match first {
            _ if imported.is_some() => {
                self.walk.add(Term::Module(Name::new(first.trim_matches(['"', '\'']))))
            }
            "null" | "undefined" | "void" => self.walk.add(Term::Null),
            _ if let Some(class) = types::primitive_class(first) => self.builtin(class, &[]),
            // These two are written to mean "anything".
            "Object" | "Function" => return TermId::UNKNOWN,
            _ if self.comments.known.contains(first) => match self.meaning(Name::new(first)) {
                Meaning::Declared(path) => path,
                Meaning::Local(_) => return TermId::UNKNOWN,
            },
            _ => return TermId::UNKNOWN,
        };
        let names = rest.split('.').skip(1).map(Name::new);
        names.fold(start, |scope, name| self.walk.add(Term::Scoped { scope, name }))
    }
}
