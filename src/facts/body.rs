//! Bodies: the names that one declaration uses, each ready to be bound without its syntax tree.

use std::ops::Range;

use nonmax::NonMaxU32;
use serde::{Deserialize, Serialize};

use super::{DeclId, Name, Position, Term, TermId, Terms};

/// A body's place in its file's facts. Means nothing in another file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BodyId(NonMaxU32);

impl BodyId {
    pub(super) fn at(index: usize) -> BodyId {
        BodyId(NonMaxU32::new(index as u32).unwrap_or(NonMaxU32::MAX))
    }

    pub(super) fn index(self) -> usize {
        self.0.get() as usize
    }
}

/// A local's place in its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LocalId(u32);

impl LocalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// All that one declaration uses: in its signature, bases or initialiser as well as in its code.
/// Lambdas belong to the body around them; local classes and their methods have their own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    /// `None` for code outside every declaration and namespace. It comes first, so that it can be unpacked alone.
    pub owner: Option<DeclId>,
    pub terms: Terms,
    pub locals: Vec<Local>,
    /// In the order of their names in the source.
    pub sites: Vec<Site>,
    pub markers: Vec<Marker>,
    pub usings: Vec<BlockUsing>,
    /// What the owner returns or is initialised with, where it is [`super::Flags::INFERRED`].
    pub results: Vec<TermId>,
}

/// A parameter or a variable of a block. Scopes and shadowing are settled during extraction.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Local {
    pub name: Name,
    /// As declared. Unknown, or in C++ holding a [`Term::Infer`], where the type is that of `value`.
    pub ty: TermId,
    pub value: TermId,
}

/// One use of a name. Reads and writes of locals are not sites; calls are.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Site {
    /// The last identifier as written.
    pub name: Name,
    pub access: Access,
    /// For a call, its [`Term::Call`], [`Term::New`] or [`Term::Construct`]. Otherwise the name's term.
    pub term: TermId,
    /// As for [`super::Decl::condition`].
    pub condition: Name,
    pub position: Position,
    pub origin: Origin,
}

/// What makes a use. One that is not written counts only where it binds to something of the project's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Origin {
    #[default]
    Written,
    /// The language, as for an operator. The site's name and term mean what its language says.
    Implied,
    /// A macro, at whose use the site stands.
    Expanded,
    Framework,
}

impl Origin {
    /// As answers show it.
    pub fn label(self) -> Option<&'static str> {
        match self {
            Origin::Written => None,
            Origin::Implied => Some("implied"),
            Origin::Expanded => Some("expanded"),
            Origin::Framework => Some("framework"),
        }
    }
}

impl Site {
    /// Whether the source has its name at its position.
    pub fn is_spelled(&self) -> bool {
        matches!(self.origin, Origin::Written | Origin::Framework)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    Read,
    /// Assigned, stepped, or assigned to in part (`x.y = 1` and `x[0] = 1` write `x` too).
    Write,
    /// Set by a member initialiser or a designated initialiser.
    Init,
    Address,
    Call,
    Type,
    Import,
}

impl Access {
    pub fn as_str(self) -> &'static str {
        match self {
            Access::Read => "read",
            Access::Write => "write",
            Access::Init => "init",
            Access::Address => "address",
            Access::Call => "call",
            Access::Type => "type",
            Access::Import => "import",
        }
    }
}

/// A keyword that steers control: `if`, `for`, `return`.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Marker {
    pub keyword: Name,
    pub position: Position,
}

/// A `using` inside a block.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct BlockUsing {
    /// The name that it brings in. Empty when it brings in all the names of `target`.
    pub name: Name,
    pub target: TermId,
    /// The terms written between it and the end of its block.
    pub reach: Range<TermId>,
}

impl Body {
    pub fn spelled_sites(&self) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(|site| site.is_spelled())
    }

    pub fn add_local(&mut self, local: Local) -> LocalId {
        self.locals.push(local);
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn local_ids(&self) -> impl Iterator<Item = LocalId> + use<> {
        (0..self.locals.len() as u32).map(LocalId)
    }

    pub fn local(&self, id: LocalId) -> Option<&Local> {
        self.locals.get(id.0 as usize)
    }

    pub fn local_mut(&mut self, id: LocalId) -> Option<&mut Local> {
        self.locals.get_mut(id.0 as usize)
    }

    /// The value that a link of a chain is computed from: a receiver, a left operand, or what a local holds.
    pub fn previous_link(&self, id: TermId) -> Option<TermId> {
        let previous = match self.terms.get(id) {
            Term::Call { callee, .. } => match self.terms.get(callee) {
                Term::Member { .. } | Term::Apply { .. } => self.previous_link(callee)?,
                _ => callee,
            },
            Term::Apply { generic, .. } => self.previous_link(generic)?,
            Term::Local(local) => self.local(local)?.value,
            Term::Member { object, .. } | Term::Index { object, .. } => object,
            Term::Part { whole: inner, .. }
            | Term::Binary { left: inner, .. }
            | Term::Unary { operand: inner, .. }
            | Term::Unpack { value: inner, .. }
            | Term::Either(inner, _) => inner,
            _ => return None,
        };
        // A local of a loop may be computed from a later term.
        (previous.is_known() && previous < id).then_some(previous)
    }

    /// Covers everything in the body but its positions and its owner's place in the outline.
    pub fn digest(&self) -> u64 {
        super::digest(&(&self.terms, &self.locals, &self.sites, &self.markers, &self.usings, &self.results))
    }

    /// For each site, a digest of all that it spells, which no edit elsewhere in the body changes.
    pub fn site_digests(&self) -> Vec<u64> {
        let by_name = |term| match term {
            Term::Local(id) => Term::Name(self.local(id).map_or(Name::EMPTY, |local| local.name)),
            _ => term,
        };
        let digests = self.terms.digests_as(by_name);
        self.sites.iter().map(|site| digests.of(site.term)).collect()
    }

    /// The callee or datum of a site, as written but for its arguments: `db->table(…).Get`.
    pub fn spelling(&self, site: &Site) -> String {
        let named = match self.terms.get(site.term) {
            _ if site.origin == Origin::Implied => return site.name.to_string(),
            Term::Call { callee, .. } => callee,
            Term::New { ty, .. } | Term::Construct { ty, .. } => ty,
            _ => site.term,
        };
        let mut text = String::new();
        self.spell(named, &mut text);
        if text.contains(site.name.as_str()) { text } else { site.name.to_string() }
    }

    fn spell(&self, id: TermId, text: &mut String) {
        let mut after = |first: TermId, parts: &[&str]| {
            self.spell(first, text);
            text.extend(parts.iter().copied());
        };
        match self.terms.get(id) {
            // A scope whose name is made up, in braces, is not written.
            Term::Scoped { scope, name }
                if self.terms.last_name(scope).is_some_and(|it| it.starts_with('{')) =>
            {
                text.push_str(&name);
            }
            Term::Scoped { scope, name } => after(scope, &["::", &name]),
            Term::Member { object, name, arrow } => after(object, &[if arrow { "->" } else { "." }, &name]),
            Term::Apply { generic, .. } => after(generic, &["<…>"]),
            Term::Call { callee, args: TermId::EMPTY } => after(callee, &["()"]),
            Term::Call { callee, .. } => after(callee, &["(…)"]),
            Term::Index { object, .. } => after(object, &["[…]"]),
            Term::Name(name) | Term::Builtin(name) => text.push_str(&name),
            Term::Local(local) => text.push_str(self.local(local).map_or("", |local| local.name.as_str())),
            Term::This => text.push_str("this"),
            Term::Super => text.push_str("super"),
            Term::Unary { op: super::UnaryOp::Macro, operand } => after(operand, &["!"]),
            Term::Root => {}
            _ => text.push_str("(…)"),
        }
    }
}
