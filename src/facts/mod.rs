//! What one file says, in no language's terms. Facts know neither their path nor any other file.
//!
//! The [`Outline`] is always in memory. [`Bodies`] stay packed, and are opened into a bounded cache.

mod bodies;
mod body;
mod builder;
mod comment_words;
mod decl;
pub mod http;
pub mod leftovers;
pub mod modifiers;
mod name;
mod notes;
pub mod packed;
mod signatures;
mod term;
pub mod words;

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use xxhash_rust::xxh3::Xxh3Default;

pub use bodies::Bodies;
use bodies::PackedBodies;
pub use body::{Access, BlockUsing, Body, BodyId, Local, LocalId, Marker, Origin, Site};
pub use builder::FactsBuilder;
pub use comment_words::CommentWords;
pub use decl::{Decl, DeclId, Flags, Kind, Param, ParamList, Passing};
use leftovers::{Accounted, Leftovers};
pub use name::Name;
pub use notes::{Allowance, Attribute, Guard};
use signatures::Signatures;
pub use term::{Term, TermId, Terms, UnaryOp};

/// Names the shared code that made a file's facts. Facts of another version are never used.
pub const PARSER_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("CGD_PARSER_HASH"));

/// A row of the table of languages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LanguageId(pub u8);

/// A place in the text as saved. Lines start at 1; columns count bytes from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A position adds nothing to a hash, so that moving code leaves every digest as it was.
impl Hash for Position {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A hash that is the same in every process of one build.
pub fn digest(value: &impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A file's declarations, and the names that its bodies mention.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    pub language: LanguageId,
    pub line_count: u32,
    /// The terms that declarations refer to.
    pub terms: Terms,
    /// Lines that the parser could not make sense of, as inclusive ranges.
    pub gaps: Vec<(u32, u32)>,
    pub comment_words: CommentWords,
    pub leftovers: Leftovers,
    pub guards: ThinVec<Guard>,
    /// Sorted by their owners.
    attributes: ThinVec<Attribute>,
    decls: Vec<Decl>,
    signatures: Signatures,
    /// Sorted by [`Name::number`].
    mentions: Vec<Name>,
    http: Option<Box<http::HttpFacts>>,
}

impl Outline {
    /// Every declaration, hidden ones too, each before those written inside it.
    pub fn decls(&self) -> impl DoubleEndedIterator<Item = (DeclId, &Decl)> + ExactSizeIterator {
        self.decls.iter().enumerate().map(|(index, decl)| (DeclId::at(index), decl))
    }

    /// The declarations written directly inside one.
    pub fn children(&self, parent: DeclId) -> impl Iterator<Item = (DeclId, &Decl)> {
        let after = (parent.index() + 1..).map(DeclId::at).zip(&self.decls[parent.index() + 1..]);
        let inside = after.take_while(move |(_, decl)| decl.start_line <= self[parent].end_line);
        inside.filter(move |(_, decl)| decl.parent == Some(parent))
    }

    /// In source order. Those that change no code, and that no tool acts on, may be left out.
    pub fn attributes(&self, owner: DeclId) -> &[Attribute] {
        let from = &self.attributes[self.attributes.partition_point(|it| it.owner < owner)..];
        &from[..from.partition_point(|it| it.owner == owner)]
    }

    /// The same, last first, while the outline is being built.
    pub fn last_attributes(&self, owner: DeclId) -> impl Iterator<Item = &Attribute> {
        self.attributes
            .iter()
            .rev()
            .take_while(move |it| it.owner >= owner)
            .filter(move |it| it.owner == owner)
    }

    /// The head of a declaration as written, on one line.
    pub fn signature(&self, decl: &Decl) -> &str {
        decl.signature_in(self.opened_signatures())
    }

    /// The text of all heads, in which [`Decl::signature`] is a range.
    pub fn opened_signatures(&self) -> &str {
        self.signatures.open()
    }

    /// The same text for one reading, after which it stays packed.
    pub fn signatures(&self) -> Cow<'_, str> {
        self.signatures.peek()
    }

    /// Its routes, requests and constant paths. Most files have none.
    pub fn http(&self) -> Option<&http::HttpFacts> {
        self.http.as_deref()
    }

    /// Whether any body has a site of this name.
    pub fn mentions(&self, name: Name) -> bool {
        self.mentions.binary_search_by_key(&name.number(), |mention| mention.number()).is_ok()
    }

    /// Every name that a site has, in no stated order.
    pub fn mentioned(&self) -> &[Name] {
        &self.mentions
    }

    /// The declaration whose scope offers this one: its parent, seen through transparent ones.
    pub fn holder(&self, id: DeclId) -> DeclId {
        match self[id].parent {
            Some(parent) if self[id].has(Flags::TRANSPARENT) => self.holder(parent),
            _ => id,
        }
    }
}

impl Index<DeclId> for Outline {
    type Output = Decl;

    fn index(&self, id: DeclId) -> &Decl {
        &self.decls[id.index()]
    }
}

/// Everything that one parse of one file found.
#[derive(Debug)]
pub struct Facts {
    pub outline: Outline,
    /// Gone once the outline has its leftovers.
    pub accounted: Option<Box<Accounted>>,
    bodies: PackedBodies,
}

impl Facts {
    fn new(mut outline: Outline, bodies: PackedBodies) -> Facts {
        outline.mentions.sort_unstable_by_key(|name| name.number());
        Facts { outline, accounted: None, bodies }
    }

    pub fn bodies(&self) -> Arc<Bodies> {
        self.bodies.open()
    }

    /// The record to store. It is compressed already, and carries no checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        let outline = packed::pack(&self.outline);
        [&(outline.len() as u32).to_le_bytes()[..], &outline, &self.bodies.bytes].concat()
    }

    pub fn from_bytes(record: &[u8]) -> Option<Facts> {
        let (length, rest) = record.split_first_chunk()?;
        let (outline, bodies) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        Some(Facts::new(packed::unpack(outline)?, PackedBodies::new(bodies.into())))
    }
}
