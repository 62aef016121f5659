//! What a compiler would refuse. Binding gives the nearest answer even in broken code; a fault says that
//! the code is broken. Rules see only the project, so a fault is evidence, and `review/` weighs it.

use std::sync::Arc;

use super::{Frame, Resolver};
use crate::facts::{Body, Kind, Origin, Site};
use crate::index::{DeclRef, FileId};

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub certainty: Certainty,
    /// The declaration that is not fitted, reached or implemented.
    pub at: Option<DeclRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// Lookup finds nothing.
    Missing,
    /// Declared, but private or not included.
    OutOfReach,
    /// Declared, and defined nowhere.
    Undefined,
    /// The number or the names of the arguments, or of the parameters, do not fit.
    Count,
    Types,
    /// A literal or an element lacks a member that its type requires.
    Lacking,
    /// The result is used, and there is none.
    NoResult,
    /// An abstract method has no implementation.
    Unimplemented,
    Duplicate,
}

/// Least sure first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// There is a guess in it, or only some builds would fail.
    Doubtful,
    /// Sure, unless something that the project does not show supplies the name or keeps the two apart.
    Likely,
    Sure,
}

impl Certainty {
    pub fn sure_if(is_sure: bool) -> Certainty {
        if is_sure { Certainty::Sure } else { Certainty::Doubtful }
    }
}

impl Fault {
    pub fn missing(certainty: Certainty) -> Fault {
        Fault { kind: FaultKind::Missing, certainty, at: None }
    }

    pub fn at(kind: FaultKind, at: DeclRef, certainty: Certainty) -> Fault {
        Fault { kind, certainty, at: Some(at) }
    }

    pub fn doubtful_if(self, is_doubtful: bool) -> Fault {
        Fault { certainty: self.certainty.min(Certainty::sure_if(!is_doubtful)), ..self }
    }

    /// The fault of a call, given that of each candidate: none if one fits, else that of the nearest.
    pub fn of_all(candidates: impl Iterator<Item = Option<Fault>>) -> Option<Fault> {
        let faults: Vec<Fault> = candidates.collect::<Option<_>>()?;
        faults.into_iter().min_by_key(|fault| (fault.certainty, fault.kind == FaultKind::Count))
    }
}

impl Resolver<'_> {
    pub fn site_fault(&self, file: FileId, body: &Arc<Body>, site: &Site) -> Option<Fault> {
        let frame = Frame::of_body(file, body.clone());
        let fault = self.fuel.unless_spent(|| self.rules(file).site_fault(self, &frame, site))?;
        // What nobody wrote may be supplied in ways that are not followed, and keeps to no rule of privacy.
        match site.origin {
            Origin::Written => Some(fault),
            Origin::Framework if fault.kind != FaultKind::Missing => None,
            _ => Some(fault.doubtful_if(true)),
        }
    }

    pub fn declaration_fault(&self, decl: DeclRef) -> Option<Fault> {
        self.fuel.unless_spent(|| self.rules(decl.file).declaration_fault(self, decl))
    }

    /// A macro's text is compiled only where the macro is used.
    pub fn is_in_unused_macro(&self, frame: &Frame) -> bool {
        let owner = frame.owner.map(|owner| self.decl(owner)).filter(|owner| owner.kind == Kind::Macro);
        owner.is_some_and(|owner| !self.snapshot.files().any(|file| file.outline().mentions(owner.name)))
    }

    pub fn clashes(&self, decl: DeclRef) -> Vec<Fault> {
        self.rules(decl.file).clashes(self, decl)
    }
}
