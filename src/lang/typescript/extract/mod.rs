//! Turns one syntax tree into facts, in one walk. `resolve::infer` says how they are understood.

mod chains;
mod classes;
mod commonjs;
mod declarations;
mod expressions;
mod functions;
mod imports;
mod jsdoc;
mod jsx;
mod narrowing;
mod notes;
mod objects;
mod prototypes;
mod react;
mod scopes;
mod statements;
mod testing;
mod types;
mod variables;
mod wrappers;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{self, Field, Node, Syntax};
use crate::facts::{Decl, DeclId, Facts, Flags, Kind, Name, Term, TermId};
use crate::index::language::{Refusal, Source};
use crate::syntax::walk::{Extent, Walk};

pub fn extract(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let tree = grammar::parse(language.id, text)?;
    let is_javascript = language.id == super::JAVASCRIPT.id;
    let mut extractor = Extractor {
        walk: Walk::new(language, text),
        is_javascript,
        is_component_file: language.regions.is_some(),
        comments: if is_javascript {
            jsdoc::Comments::new(text, tree.root())
        } else {
            jsdoc::Comments::default()
        },
        level: Level::default(),
        returns: None,
        class: None,
        type_variables: Vec::new(),
        made_up: FxHashMap::default(),
        assigned_classes: FxHashMap::default(),
        prototypes: prototypes::owners(tree.root()),
        wrapped: None,
        suites: Vec::new(),
    };
    extractor.declare_typedefs();
    let is_script = !imports::is_module(tree.root());
    extractor.module_body(tree.root(), if is_script { Flags::GLOBAL } else { Flags::empty() });
    super::http::FRAMEWORKS.read(&mut extractor.walk);
    Ok(extractor.walk.finish(&tree.errors))
}

struct Extractor<'t> {
    walk: Walk<'t>,
    is_javascript: bool,
    is_component_file: bool,
    comments: jsdoc::Comments<'t>,
    level: Level,
    /// Of the innermost function, be it a declaration or a lambda.
    returns: Option<functions::Returns>,
    /// The class that `this` is an instance of.
    class: Option<classes::OpenClass>,
    /// The type parameters in scope, and whether each belongs to a declaration, where lookup finds it.
    type_variables: Vec<(Name, bool)>,
    /// How many names have been made up after each label.
    made_up: FxHashMap<Name, u32>,
    /// The functions whose `prototype` is given members, which makes them classes.
    prototypes: FxHashSet<&'t str>,
    /// The class that takes the methods which are assigned to each name.
    assigned_classes: FxHashMap<Name, DeclId>,
    /// The function inside the wrappers that are being read, and the constant whose name it takes.
    wrapped: Option<(Node<'t>, Heading<'t>)>,
    /// The titles of the groups of tests that are open.
    suites: Vec<&'t str>,
}

/// Where the declarations of the statements being read belong.
#[derive(Clone, Copy, Default)]
struct Level {
    /// Whether variables are declarations and not locals: at the top of a file or a namespace.
    is_module: bool,
    /// Whether they are inside a `declare`.
    is_ambient: bool,
    /// Whether a type literal is part of what an alias stands for, which makes its fields declarations.
    is_aliased: bool,
    /// The hidden namespace that stands for an inner block.
    block: Option<DeclId>,
    /// What each of them gets.
    flags: Flags,
}

/// What is known of a declaration from the text around it.
#[derive(Clone, Default)]
struct Heading<'t> {
    decl: Decl,
    whole: Range<usize>,
    name_at: usize,
    decorators: Vec<Node<'t>>,
    /// The annotation of the variable or field that holds it, then the casts around it.
    annotations: Vec<Node<'t>>,
    /// A value, in the body around it, of the type that is wanted of it.
    expected: TermId,
}

impl<'t> Heading<'t> {
    fn new(name: Node<'t>, whole: Node<'t>) -> Heading<'t> {
        Heading { name_at: name.start(), ..Heading::named(name.as_name(), whole) }
    }

    /// For a declaration whose name the source does not spell.
    fn named(name: Name, whole: Node<'t>) -> Heading<'t> {
        Heading {
            decl: Decl { name, ..Decl::default() },
            whole: whole.start()..whole.end(),
            name_at: whole.start(),
            decorators: whole.children().filter(|child| child.kind() == Syntax::Decorator).collect(),
            ..Heading::default()
        }
    }

    fn kind(mut self, kind: Kind) -> Self {
        self.decl.kind = kind;
        self
    }

    fn flags(mut self, flags: Flags) -> Self {
        self.decl.flags |= flags;
        self
    }

    /// Its signature runs from after its decorators to where `body` starts.
    fn extent(&self, body: Option<Node>) -> Extent {
        let start =
            self.decorators.iter().map(|decorator| decorator.end()).fold(self.whole.start, usize::max);
        let end = body.map_or(self.whole.end, Node::start);
        Extent { whole: self.whole.clone(), name: self.name_at, head: start..end }
    }
}

/// What the place of an expression says about it.
#[derive(Clone, Copy, Default)]
struct Context {
    /// The local or key that it is the value of.
    holder: Name,
    /// A value of the type that is wanted there.
    expected: TermId,
}

impl<'t> Extractor<'t> {
    /// Opens a declaration, and closes it with the results that `read` gives.
    fn inside(
        &mut self,
        heading: &Heading<'t>,
        body: Option<Node<'t>>,
        read: impl FnOnce(&mut Self, DeclId) -> Vec<TermId>,
    ) -> DeclId {
        let id = self.walk.open_decl(heading.decl.clone(), heading.extent(body));
        let outer = (std::mem::take(&mut self.level), self.returns.take(), self.type_variables.len());
        for &decorator in &heading.decorators {
            self.note_decorator(id, decorator);
            self.decorator(decorator);
        }
        let results = read(self, id);
        if results.iter().any(|result| result.is_known()) {
            self.decl(id).flags |= Flags::INFERRED;
        }
        self.walk.close_decl(&results);
        (self.level, self.returns) = (outer.0, outer.1);
        self.type_variables.truncate(outer.2);
        id
    }

    fn decl(&mut self, id: DeclId) -> &mut Decl {
        self.walk.facts.decl_mut(id)
    }

    fn set_type(&mut self, id: DeclId, ty: TermId) {
        self.decl(id).ty = self.walk.share(ty);
    }

    fn member(&mut self, object: TermId, name: Name) -> TermId {
        self.walk.add(Term::Member { object, name, arrow: false })
    }

    /// Some value of a type.
    fn value_of(&mut self, ty: TermId) -> TermId {
        if ty.is_known() { self.walk.add(Term::Cast { ty, value: TermId::UNKNOWN }) } else { ty }
    }

    /// A node's annotation, or else the type that a comment gives it.
    fn stated_type(&mut self, node: Node<'t>, documented: Option<&str>) -> TermId {
        if documented.is_some() { self.documented(documented) } else { self.annotation(node) }
    }

    /// The type in the `type` field of a node.
    fn annotation(&mut self, node: Node<'t>) -> TermId {
        self.optional_type(node.field(Field::Type))
    }
}
