//! Runs a language's query, and gives what it marks in the order of the text.

use std::ops::{ControlFlow, Range};

use tree_sitter::{
    Language, Query, QueryCursor, QueryCursorOptions, QueryCursorState, StreamingIterator, Tree,
};

use crate::facts::{Flags, Kind};
use crate::index::language::Refusal;
use crate::syntax::work_limit;

/// What a name is. Where several patterns mark one name, the first of these wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Declared,
    Package,
    /// A label, a key or a part of an import, which names no symbol.
    Ignored,
    Base,
    /// A call that no local can hide.
    Call,
    /// A call of the local of that name, if there is one.
    Apply,
    Type,
    Local,
    /// A name alone, which is a call unless it is a local's.
    Bare,
    Read,
}

#[derive(Clone)]
pub struct Mark {
    pub role: Role,
    pub name: Range<usize>,
    /// All of a declaration, or else the name again.
    pub whole: Range<usize>,
    pub kind: Kind,
    pub flags: Flags,
    /// What a call or a read is made on, or what a declaration is written as a member of.
    pub owner: Option<Range<usize>>,
    /// The type of a local or a variable.
    pub ty: Option<Range<usize>>,
    pub pattern: usize,
}

#[derive(Clone, Copy)]
enum Capture {
    Declaration(Kind, Flags),
    Use(Role),
    Name,
    Owner,
    Type,
    /// For the query's own predicates.
    Other,
}

pub struct Marker {
    query: Query,
    captures: Vec<Capture>,
}

impl Marker {
    pub fn new(grammar: &Language, query: &str) -> Marker {
        let query = Query::new(grammar, query).expect("a query is tested against its grammar");
        Marker { captures: query.capture_names().iter().map(|name| Capture::named(name)).collect(), query }
    }

    pub fn marks(&self, tree: &Tree, text: &str) -> Result<Vec<Mark>, Refusal> {
        let (mut cursor, mut marks, mut reports_left) =
            (QueryCursor::new(), Vec::new(), work_limit(text.len()));
        let mut progress = |_: &QueryCursorState| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = QueryCursorOptions::new().progress_callback(&mut progress);
        let mut matches =
            cursor.matches_with_options(&self.query, tree.root_node(), text.as_bytes(), options);
        while let Some(found) = matches.next() {
            let mut mark = Mark::new(found.pattern_index);
            for capture in found.captures() {
                mark.take(self.captures[capture.index as usize], capture.node.byte_range());
            }
            marks.extend((!mark.name.is_empty()).then_some(mark));
        }
        drop(matches);
        if reports_left == 0 {
            return Err(Refusal::TooMuchWork);
        }
        marks.sort_unstable_by_key(|it| {
            (it.name.start, it.role, it.pattern, it.owner.is_none(), it.ty.is_none())
        });
        marks.dedup_by_key(|it| it.name.start);
        // A declaration opens before the attributes and types that are written ahead of its name.
        marks.sort_by_key(|it| (it.whole.start, it.role != Role::Declared));
        Ok(marks)
    }
}

impl Mark {
    fn new(pattern: usize) -> Mark {
        let (kind, flags) = Default::default();
        Mark { role: Role::Declared, name: 0..0, whole: 0..0, kind, flags, owner: None, ty: None, pattern }
    }

    fn take(&mut self, capture: Capture, range: Range<usize>) {
        match capture {
            Capture::Declaration(kind, flags) => (self.kind, self.flags, self.whole) = (kind, flags, range),
            Capture::Use(role) => (self.role, self.name, self.whole) = (role, range.clone(), range),
            Capture::Name => self.name = range,
            Capture::Owner => self.owner = Some(range),
            Capture::Type => self.ty = Some(range),
            Capture::Other => {}
        }
    }
}

impl Capture {
    fn named(name: &str) -> Capture {
        use Kind::*;
        let declaration = |kind, flags| Capture::Declaration(kind, flags | Flags::DEFINITION);
        let kinds = [
            Function, Method, Class, Struct, Union, Enum, EnumMember, Interface, Trait, Type, Variable,
            Field, Macro, Module,
        ];
        match name {
            _ if let Some(&kind) = kinds.iter().find(|kind| kind.as_str() == name) => {
                declaration(kind, Flags::empty())
            }
            "constructor" => declaration(Method, Flags::CONSTRUCTOR),
            "test" => declaration(Function, Flags::TEST),
            "extension" => declaration(Impl, Flags::empty()),
            "promised" => Capture::Declaration(Function, Flags::empty()),
            "name" => Capture::Name,
            "owner" => Capture::Owner,
            "of_type" => Capture::Type,
            "package" => Capture::Use(Role::Package),
            "ignored" => Capture::Use(Role::Ignored),
            "base" => Capture::Use(Role::Base),
            "local" => Capture::Use(Role::Local),
            "call" => Capture::Use(Role::Call),
            "apply" => Capture::Use(Role::Apply),
            "type_name" => Capture::Use(Role::Type),
            "bare" => Capture::Use(Role::Bare),
            "read" => Capture::Use(Role::Read),
            _ => {
                assert!(name.starts_with('_'), "no capture is called {name}");
                Capture::Other
            }
        }
    }
}

/// The outermost places where the parser skipped text or made up a token.
pub fn errors(tree: &Tree) -> Vec<Range<usize>> {
    let (mut cursor, mut errors) = (tree.walk(), Vec::new());
    loop {
        let node = cursor.node();
        if node.is_error() || node.is_missing() {
            errors.push(node.byte_range());
        } else if node.has_error() && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return errors;
            }
        }
    }
}
