//! Places a declaration in the outline: its parent, scope, lines and signature.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::Extractor;
use super::grammar::Node;
use crate::facts::{Decl, DeclId, Flags, Kind, Name, Term, TermId};
use crate::lang::cpp::flags;

/// More than any signature keeps, so that a list of many declarators is not read once for each.
const MAX_HEAD_BYTES: usize = 4096;

/// What the declarations being read are written in.
#[derive(Clone, Copy)]
pub struct Container {
    pub level: Level,
    pub parent: Option<DeclId>,
    /// `None` stands for the parent's qualified name, which few functions ever need.
    pub scope: Option<Name>,
    /// What every declaration in it gets.
    pub flags: Flags,
    /// The innermost namespace, and its qualified name.
    pub namespace: (Option<DeclId>, Name),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Namespace,
    Class(Name),
    Block,
}

impl Container {
    pub fn file() -> Container {
        Container {
            level: Level::Namespace,
            parent: None,
            scope: Some(Name::EMPTY),
            flags: Flags::empty(),
            namespace: (None, Name::EMPTY),
        }
    }

    pub fn inside(self, parent: DeclId, level: Level) -> Container {
        Container { level, parent: Some(parent), scope: None, flags: self.flags & flags::INTERNAL, ..self }
    }

    pub fn enclosing_namespace(self) -> Container {
        let (parent, scope) = self.namespace;
        Container {
            level: Level::Namespace,
            parent,
            scope: Some(scope),
            flags: self.flags & flags::INTERNAL,
            ..self
        }
    }

    pub fn is_class(self) -> bool {
        matches!(self.level, Level::Class(_))
    }
}

/// What is written before a declaration's own node.
#[derive(Clone)]
pub struct Prefix<'t> {
    pub start: usize,
    /// Its template declarations, outermost first.
    pub templates: SmallVec<[Node<'t>; 2]>,
    pub is_friend: bool,
}

impl<'t> Prefix<'t> {
    pub fn none(node: Node) -> Prefix<'t> {
        Prefix { start: node.start(), templates: SmallVec::new(), is_friend: false }
    }
}

/// The offsets of a declaration.
pub struct Extent {
    pub whole: Range<usize>,
    pub name: usize,
    /// Where its signature ends.
    pub head_end: usize,
}

pub fn qualify(scope: Name, name: Name) -> Name {
    if scope.is_empty() { name } else { Name::new(&format!("{scope}::{name}")) }
}

impl Extractor<'_> {
    pub(super) fn scope(&mut self) -> Name {
        let Container { scope, parent, .. } = &mut self.container;
        let parent = parent.map(|parent| &self.facts.outline()[parent]);
        *scope.get_or_insert_with(|| parent.map_or(Name::EMPTY, |parent| qualify(parent.scope, parent.name)))
    }

    /// A scope, followed by the names of a qualifier in the outline's terms.
    fn extend_scope(&self, scope: Name, qualifier: TermId) -> Name {
        match self.facts.outline().terms.get(qualifier) {
            Term::Root => Name::EMPTY,
            Term::Name(name) => qualify(scope, name),
            Term::Scoped { scope: outer, name } => qualify(self.extend_scope(scope, outer), name),
            Term::Apply { generic, .. } => self.extend_scope(scope, generic),
            _ => scope,
        }
    }

    /// Adds a declaration to the container, filling in all that follows from where it stands.
    pub(super) fn declare(&mut self, mut decl: Decl, extent: Extent) -> DeclId {
        let Extent { whole, name, head_end } = extent;
        let repaired = self.repaired;
        let start = repaired.position(whole.start);
        self.declare_directives_before(start);
        let scope = if decl.has(flags::FRIEND) { self.container.namespace.1 } else { self.scope() };
        decl.scope = self.extend_scope(scope, decl.qualifier);
        decl.parent = self.container.parent;
        decl.flags |= self.container.flags;
        let export = repaired.exports.get(repaired.exports.partition_point(|range| range.end <= name));
        decl.flags.set(Flags::EXPORTED, export.is_some_and(|range| range.contains(&name)));
        decl.condition = repaired.condition(name);
        decl.position = repaired.position(name);
        decl.start_line = start.line.min(decl.position.line);
        decl.end_line = self.last_line(&whole).max(decl.position.line);
        if decl.signature.is_empty() && decl.is_listed() {
            decl.signature = self.signature(whole.start..head_end);
        }
        if decl.kind.is_type() {
            self.types.insert(decl.name);
        } else if matches!(decl.kind, Kind::Variable | Kind::EnumMember) {
            self.values.insert(decl.name);
        }
        *self.last_declared.insert(self.facts.declare(decl))
    }

    /// Declares the owner of the open body.
    pub(super) fn declare_owner(&mut self, decl: Decl, extent: Extent) -> DeclId {
        let id = self.declare(decl, extent);
        self.frame.builder.body.owner = Some(id);
        id
    }

    pub(super) fn last_line(&self, range: &Range<usize>) -> u32 {
        self.repaired.position(range.end.saturating_sub(1).max(range.start)).line
    }

    /// The head as saved or, where a macro supplied its end, as expanded.
    fn signature(&mut self, head: Range<usize>) -> Range<u32> {
        let repaired = self.repaired;
        let end = repaired.text.floor_char_boundary(head.end.min(head.start + MAX_HEAD_BYTES));
        let expanded = repaired.text.get(head.start..end).unwrap_or_default().trim_end();
        let last = head.start + expanded.len().saturating_sub(1);
        let saved = self.source.get(repaired.source_offset(head.start)..repaired.source_offset(last) + 1);
        let text = saved.filter(|_| repaired.is_written(last)).unwrap_or(expanded);
        self.facts.signature(without_comments(text).trim_end().trim_end_matches([';', '=']))
    }
}

/// On one line, a `//` comment would seem to swallow the rest of a signature.
fn without_comments(text: &str) -> Cow<'_, str> {
    fn code(line: &str) -> &str {
        line.split_once("//")
            .map(|(code, _)| code)
            .filter(|code| code.matches('"').count() % 2 == 0)
            .unwrap_or(line)
    }
    if text.contains("//") {
        text.lines().map(code).collect::<Vec<_>>().join(" ").into()
    } else {
        text.into()
    }
}
