//! Turns the syntax tree of a Rust file into facts. Knows nothing of other files.
//!
//! References, pointers and lifetimes are erased. Syntax that implies a call (`?`, `for`, `x[i]`) is
//! lowered to one that the prelude answers.

mod conditions;
mod control;
mod derives;
mod expansions;
mod expressions;
mod frameworks;
mod functions;
mod holes;
mod implied;
mod imports;
mod invocations;
mod items;
mod paths;
mod patterns;
mod types;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use self::conditions::Conditions;
use super::grammar::{self, Node};
use crate::facts::{Access, DeclId, Facts, LocalId, Name, Origin, Term, TermId};
use crate::index::language::{Refusal, Source};
use crate::syntax::walk::Walk;

pub(super) fn extract(&Source { text, context, .. }: &Source) -> Result<Facts, Refusal> {
    let tree = grammar::parse(text)?;
    let mut extractor = Extractor {
        walk: Walk::new(&super::RUST, text),
        offset: 0,
        depth: 0,
        in_template: false,
        in_thread_local: false,
        in_macro_that_adds: false,
        folders: Vec::new(),
        conditions: Conditions::default(),
        configured_locals: FxHashMap::default(),
        expansions: expansions::Expansions::new(context.get(), text),
        moved: FxHashSet::default(),
        owned: Vec::new(),
        python_names: FxHashMap::default(),
    };
    extractor.read_file_condition(tree.root());
    extractor.read_conditions(tree.root());
    extractor.statements(tree.root());
    super::http::FRAMEWORKS.read(&mut extractor.walk);
    Ok(extractor.walk.finish(&tree.errors))
}

struct Extractor<'t> {
    walk: Walk<'t>,
    /// Where the tree that is being read starts in the file: a macro's arguments have their own.
    offset: usize,
    /// How many expressions and items are open, through all macros.
    depth: usize,
    /// In the body of a `macro_rules`, whose items are no declarations yet.
    in_template: bool,
    in_thread_local: bool,
    /// In the input of a macro that may give a type more members than it shows.
    in_macro_that_adds: bool,
    /// The folder that each open inline module stands for.
    folders: Vec<String>,
    conditions: Conditions,
    /// The condition of the last `let` of each name that has one, and the local that it made.
    configured_locals: FxHashMap<Name, (Name, LocalId)>,
    expansions: expansions::Expansions,
    /// The variables of the open functions, each with the offset of its name; and those that are given away.
    owned: Vec<(LocalId, usize)>,
    moved: FxHashSet<(Option<DeclId>, LocalId)>,
    /// The name that each type has in Python.
    python_names: FxHashMap<Name, Name>,
}

impl Extractor<'_> {
    fn start(&self, node: Node) -> usize {
        self.offset + node.start()
    }

    fn range(&self, node: Node) -> Range<usize> {
        self.start(node)..self.offset + node.end()
    }

    /// Notes a use of an identifier, unless it is a macro's parameter or the number of a tuple's field.
    fn site(&mut self, identifier: Node, access: Access, term: TermId) {
        if !identifier.text().starts_with(|first: char| first == '$' || first.is_ascii_digit()) {
            self.site_at(name_of(identifier), self.start(identifier), access, term);
        }
    }

    fn site_at(&mut self, name: Name, offset: usize, access: Access, term: TermId) {
        self.site_of(Origin::Written, name, offset, access, term);
    }

    fn site_of(&mut self, origin: Origin, name: Name, offset: usize, access: Access, term: TermId) {
        let Some(origin) = self.origin_at(offset, access, origin) else { return };
        let earlier = self.walk.body().sites.len();
        self.walk.site_of(origin, name, offset, access, term);
        if let Some(site) = self.walk.builder().body.sites.get_mut(earlier) {
            site.condition = self.conditions.at(offset);
        }
    }

    fn member(&mut self, object: TermId, name: Name) -> TermId {
        self.walk.add(Term::Member { object, name, arrow: false })
    }

    fn apply(&mut self, generic: TermId, arguments: &[TermId]) -> TermId {
        let args = self.walk.list(arguments);
        self.walk.add(Term::Apply { generic, args })
    }

    /// A generic type of the prelude.
    fn builtin(&mut self, name: Name, arguments: &[TermId]) -> TermId {
        let generic = self.walk.add(Term::Builtin(name));
        self.apply(generic, arguments)
    }

    fn literal(&mut self, ty: Name) -> TermId {
        self.walk.add(Term::Literal { ty, zero: false })
    }

    /// Some value of a type.
    fn instance(&mut self, ty: TermId) -> TermId {
        self.walk.add(Term::Cast { ty, value: TermId::UNKNOWN })
    }

    /// Runs `read`, and then ends the scope of the locals that it bound.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.walk.builder().mark();
        let result = read(self);
        self.walk.builder().restore(mark);
        result
    }
}

fn name_of(identifier: Node) -> Name {
    Name::new(identifier.identifier())
}
