//! Turns a Python syntax tree into facts, in one walk.
//!
//! Names from `typing` and the standard decorators are known by their spelling, since a file's
//! facts may depend on no other file.

mod assignments;
mod branches;
mod definitions;
mod displays;
mod expressions;
mod implied;
mod imports;
mod notes;
mod patterns;
mod pytest;
mod scope;
mod statements;
mod strings;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{self, Node};
use crate::facts::{Access, Facts, Name, Term, TermId};
use crate::index::language::{Refusal, Source};
use crate::syntax::walk::Walk;
use imports::Exports;
use scope::{Scope, ScopeKind};

pub fn extract(&Source { text, .. }: &Source) -> Result<Facts, Refusal> {
    let tree = grammar::parse(text)?;
    let mut extractor = Extractor {
        walk: Walk::new(&super::PYTHON, text),
        scopes: vec![Scope::new(ScopeKind::Module, Some(tree.root()))],
        exports: Exports::of(tree.root()),
        dotted_imports: FxHashSet::default(),
        type_variables: FxHashMap::default(),
        signature: types::Signature::default(),
        quoted_at: 0,
        is_deleting: false,
    };
    extractor.visit_children(tree.root());
    if text.contains("hasattr") {
        extractor.note_guards(tree.root());
    }
    super::http::FRAMEWORKS.read(&mut extractor.walk);
    Ok(extractor.walk.finish(&tree.errors))
}

struct Extractor<'t> {
    walk: Walk<'t>,
    /// The module, then each class and function that is open.
    scopes: Vec<Scope>,
    exports: Exports,
    /// `a.b` and `a.b.c`, after `import a.b.c`.
    dotted_imports: FxHashSet<Name>,
    /// The bound of each, in the outline's terms.
    type_variables: FxHashMap<Name, TermId>,
    signature: types::Signature,
    /// Where the quoted annotation that is being read starts in the file; else 0.
    quoted_at: usize,
    /// Set in the targets of a `del`.
    is_deleting: bool,
}

impl Extractor<'_> {
    fn site(&mut self, identifier: Node, access: Access, term: TermId) {
        self.walk.site(name_of(identifier), self.quoted_at + identifier.start(), access, term);
    }

    fn member(&mut self, object: TermId, name: Name) -> TermId {
        self.walk.add(Term::Member { object, name, arrow: false })
    }

    /// The prelude's class, with type arguments.
    fn builtin(&mut self, class: Name, arguments: &[TermId]) -> TermId {
        let (generic, args) = (self.walk.add(Term::Builtin(class)), self.walk.list(arguments));
        if arguments.is_empty() { generic } else { self.walk.add(Term::Apply { generic, args }) }
    }

    /// Some value of a type.
    fn instance(&mut self, ty: TermId) -> TermId {
        self.walk.add(Term::Cast { ty, value: TermId::UNKNOWN })
    }

    /// Any one of some values or types. The term is a balanced tree, so that many make no deep one.
    fn either(&mut self, choices: &[TermId]) -> TermId {
        match *choices {
            [] => self.walk.add(Term::Null),
            [only] => only,
            _ => {
                let (first, second) = choices.split_at(choices.len() / 2);
                let term = Term::Either(self.either(first), self.either(second));
                self.walk.add(term)
            }
        }
    }
}

fn name_of(node: Node) -> Name {
    Name::new(node.text())
}
