//! Parses text within stated limits, and copies the tree into one flat vector.
//!
//! Tree-sitter finds a child by searching, through a foreign call. After one pass of a cursor, a
//! language can instead look ahead and back as it likes, matching on enums of its own.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};

use tree_sitter::{Language, ParseOptions, ParseState, Parser};

use crate::index::language::Refusal;

/// Deeper trees are refused, so that code which recurses over a tree needs no check of its own.
pub const MAX_NESTING: usize = 2000;

/// The parser reports progress every hundred steps. Ordinary code takes about one step a byte.
const BYTES_PER_REPORT: usize = 4;
const SPARE_REPORTS: usize = 2000;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

pub(super) fn parse_within_limit(language: &Language, text: &[u8]) -> Result<tree_sitter::Tree, Refusal> {
    let text = &*super::data::without_tables(text);
    let mut reports_left = SPARE_REPORTS + text.len() / BYTES_PER_REPORT;
    let mut progress = |_: &ParseState| {
        // Unwinding must not cross the parser's own frames.
        if crate::cancel::is_cancelled() {
            return ControlFlow::Break(());
        }
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let parsed = PARSER.with_borrow_mut(|parser| {
        // After a refusal or a panic, the parser would otherwise resume the previous text.
        parser.reset();
        parser.set_language(language).expect("grammars are built for this tree-sitter");
        let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser.parse_with_options(&mut read, None, Some(options))
    });
    crate::cancel::checkpoint();
    parsed.ok_or(Refusal::TooMuchWork)
}

/// An enum that stands for some of a grammar's names. Declare it with [`names`].
pub trait Named: Copy + Eq + Default {
    /// The default for a name that the enum does not list.
    fn from_name(name: &str) -> Self;
}

/// The kinds of node that a language tells apart.
pub trait NodeKind: Named {
    type Field: Named;

    /// Any keyword or punctuation.
    const TOKEN: Self;
    const ERROR: Self;
    /// Left out of the tree.
    const COMMENT: Self;

    /// Keywords that are values, and so have kinds of their own though the grammar gives them no node.
    const VALUES: &[&str] = &[];
    /// Keywords that start a label, which stands to the left of its block.
    const LABELS: &[&str] = &[];
    /// Keywords whose blocks are not indented by custom.
    const FLAT_BLOCKS: &[&str] = &[];
    /// Keywords after which a brace opens a value, and no block.
    const BEFORE_VALUES: &[&str] = &[];

    /// Whether a `;` may follow the block that ends a declaration.
    const SEMICOLON_AFTER_BLOCK: bool = true;

    /// Whether the node's text says all, so that its children are left out.
    fn is_leaf(self) -> bool;

    /// Whether this child only makes a chain longer, as in `a + b + c`. That is not nesting, so the
    /// language must follow it in a loop.
    fn extends_chain(self, field: Self::Field, parent: Self) -> bool;
}

/// Declares an enum whose variants stand for names in a grammar, with `Other` for the rest.
macro_rules! names {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $(= $($text:literal)|+)?,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $name {
            #[default]
            Other,
            $($variant,)*
        }

        impl $crate::syntax::Named for $name {
            fn from_name(name: &str) -> $name {
                match name {
                    $($($($text)|+ => $name::$variant,)?)*
                    _ => $name::Other,
                }
            }
        }
    };
}
pub(crate) use names;

/// A grammar, with its numeric ids mapped to a language's enums.
pub struct Grammar<K: NodeKind> {
    language: Language,
    kinds: Vec<K>,
    fields: Vec<K::Field>,
}

impl<K: NodeKind> Grammar<K> {
    pub fn new(language: Language) -> Grammar<K> {
        let kind = |id| match language.node_kind_for_id(id) {
            Some(name) if language.node_kind_is_named(id) || K::VALUES.contains(&name) => K::from_name(name),
            _ => K::TOKEN,
        };
        let field = |id| language.field_name_for_id(id).map(K::Field::from_name).unwrap_or_default();
        let kinds = (0..language.node_kind_count() as u16).map(kind).collect();
        let fields = (0..=language.field_count() as u16).map(field).collect();
        Grammar { language, kinds, fields }
    }

    /// Parses `shown`, which is `text` or stands in for it byte by byte and may go on past its end.
    /// Nodes spell `text`.
    pub fn parse<'t>(&self, text: &'t str, shown: &[u8]) -> Result<Tree<'t, K>, Refusal> {
        self.parse_padded(text, shown, 0..0)
    }

    /// As [`Self::parse`], where `shown` has some bytes more, at `padding`. Their nodes are empty.
    pub fn parse_padded<'t>(
        &self,
        text: &'t str,
        shown: &[u8],
        padding: Range<usize>,
    ) -> Result<Tree<'t, K>, Refusal> {
        let parsed = parse_within_limit(&self.language, shown)?;
        let in_text = |at: usize| at.min(padding.start).max(at.saturating_sub(padding.len())).min(text.len());
        self.flatten(&parsed, text, in_text)
    }

    fn flatten<'t>(
        &self,
        parsed: &tree_sitter::Tree,
        text: &'t str,
        in_text: impl Fn(usize) -> usize,
    ) -> Result<Tree<'t, K>, Refusal> {
        let has_error = parsed.root_node().has_error();
        let mut entries = Vec::<Entry<K>>::with_capacity(parsed.root_node().descendant_count());
        let mut errors = Vec::new();
        // The entry and the nesting of each ancestor.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut cursor = parsed.walk();
        loop {
            let node = cursor.node();
            let kind = self.kinds.get(usize::from(node.kind_id())).copied().unwrap_or(K::ERROR);
            if has_error && (kind == K::ERROR || node.is_missing()) {
                errors.push(in_text(node.start_byte())..in_text(node.end_byte()));
            }
            if kind != K::COMMENT {
                let field_id = if kind == K::TOKEN { None } else { cursor.field_id() };
                let field = self.fields[field_id.map_or(0, |id| usize::from(id.get()))];
                let index = entries.len();
                let [start, end] = [node.start_byte(), node.end_byte()].map(|at| in_text(at) as u32);
                entries.push(Entry { kind, field, start, end, after: index as u32 + 1 });
                if kind != K::TOKEN && !kind.is_leaf() && cursor.goto_first_child() {
                    let nesting = open.last().map_or(0, |&(parent, nesting)| {
                        nesting + usize::from(!kind.extends_chain(field, entries[parent].kind))
                    });
                    if nesting > MAX_NESTING {
                        return Err(Refusal::TooDeep(MAX_NESTING));
                    }
                    open.push((index, nesting));
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some((parent, _)) = open.pop() else { return Ok(Tree { text, entries, errors }) };
                entries[parent].after = entries.len() as u32;
                cursor.goto_parent();
            }
        }
    }
}

pub struct Tree<'t, K: NodeKind> {
    text: &'t str,
    /// Each node before its descendants.
    entries: Vec<Entry<K>>,
    /// Where the parser skipped text or made up a token. One may hold another.
    pub errors: Vec<Range<usize>>,
}

struct Entry<K: NodeKind> {
    kind: K,
    field: K::Field,
    start: u32,
    end: u32,
    /// The first entry that is not a descendant.
    after: u32,
}

impl<K: NodeKind> Tree<'_, K> {
    pub fn root(&self) -> Node<'_, K> {
        Node { tree: self, index: 0 }
    }

    pub fn text_from(&self, start: usize) -> &str {
        self.text.get(start..).unwrap_or_default()
    }

    pub fn text_at(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t, K: NodeKind> {
    tree: &'t Tree<'t, K>,
    index: u32,
}

impl<K: NodeKind> PartialEq for Node<'_, K> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'t, K: NodeKind> Node<'t, K> {
    fn entry(self) -> &'t Entry<K> {
        &self.tree.entries[self.index as usize]
    }

    /// Tells it from the other nodes of its tree.
    pub fn id(self) -> u32 {
        self.index
    }

    pub fn kind(self) -> K {
        self.entry().kind
    }

    /// The field of its parent that this node fills.
    pub fn role(self) -> K::Field {
        self.entry().field
    }

    pub fn start(self) -> usize {
        self.entry().start as usize
    }

    pub fn end(self) -> usize {
        self.entry().end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    /// What a chain such as `a.b().c` starts from, and its links from the first on. `inner` leads from a link to
    /// what stands before it.
    pub fn chain(mut self, inner: impl Fn(Self) -> Option<Self>) -> (Self, Vec<Self>) {
        let mut links = Vec::new();
        while let Some(before) = inner(self) {
            links.push(std::mem::replace(&mut self, before));
        }
        links.reverse();
        (self, links)
    }

    /// Empty for a token that the parser made up.
    pub fn text(self) -> &'t str {
        self.tree.text.get(self.start()..self.end()).unwrap_or_default()
    }

    /// The text from the end of a descendant to the end of this node.
    pub fn text_after(self, descendant: Self) -> &'t str {
        self.tree.text.get(descendant.end()..self.end()).unwrap_or_default()
    }

    pub fn children_and_tokens(self) -> impl Iterator<Item = Self> + Clone {
        let (mut next, after) = (self.index + 1, self.entry().after);
        std::iter::from_fn(move || {
            let child = (next < after).then_some(Node { index: next, ..self })?;
            next = child.entry().after;
            Some(child)
        })
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.children_and_tokens().filter(|child| child.kind() != K::TOKEN)
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.entry().after).map(move |index| Node { index, ..self })
    }

    /// On the way down to a descendant, the last node whose parent is this one or passes a test.
    pub fn innermost_around(self, descendant: Self, is_holder: impl Fn(Self) -> bool) -> Self {
        let (mut found, mut parent) = (self, self);
        while let Some(child) =
            parent.children().find(|it| (it.index..it.entry().after).contains(&descendant.index))
        {
            if parent == self || is_holder(parent) {
                found = child;
            }
            parent = child;
        }
        found
    }

    /// The first child that is neither a token nor an error.
    pub fn first(self) -> Option<Self> {
        self.children().find(|child| child.kind() != K::ERROR)
    }

    pub fn child(self, kind: K) -> Option<Self> {
        self.children_and_tokens().find(|child| child.kind() == kind)
    }

    pub fn field(self, field: K::Field) -> Option<Self> {
        self.fields(field).next()
    }

    pub fn fields(self, field: K::Field) -> impl Iterator<Item = Self> {
        self.children_and_tokens().filter(move |child| child.role() == field)
    }

    /// The text of the first child that is a token: an expression's operator, a statement's keyword.
    pub fn token(self) -> &'t str {
        self.child(K::TOKEN).map_or("", Node::text)
    }

    pub fn has_token(self, text: &str) -> bool {
        self.children_and_tokens().any(|child| child.kind() == K::TOKEN && child.text() == text)
    }
}
