//! The place from which terms are read.

use std::sync::Arc;

use super::Resolver;
use crate::facts::{Body, Term, TermId, Terms};
use crate::index::{DeclRef, FileId};

/// The terms of one body or of one declaration.
#[derive(Clone)]
pub struct Frame {
    pub file: FileId,
    /// Names are looked up from inside this declaration.
    pub owner: Option<DeclRef>,
    /// `None` for the terms of the file's outline.
    pub body: Option<Arc<Body>>,
}

impl Frame {
    pub fn of_decl(decl: DeclRef) -> Frame {
        Frame { file: decl.file, owner: Some(decl), body: None }
    }

    pub fn of_body(file: FileId, body: Arc<Body>) -> Frame {
        Frame { file, owner: body.owner.map(|id| DeclRef { file, id }), body: Some(body) }
    }
}

impl<'s> Resolver<'s> {
    /// The frame and the terms of what an [`crate::facts::Flags::INFERRED`] declaration yields.
    pub fn results_of(&self, decl: DeclRef) -> Option<(Frame, Vec<TermId>)> {
        let body = self.snapshot.file(decl.file).facts.bodies().get(self.decl(decl).body?)?.clone();
        let results = body.results.clone();
        Some((Frame { body: Some(body), ..Frame::of_decl(decl) }, results))
    }

    pub fn terms<'a>(&self, frame: &'a Frame) -> &'a Terms
    where
        's: 'a,
    {
        frame
            .body
            .as_ref()
            .map_or_else(|| &self.snapshot.file(frame.file).outline().terms, |body| &body.terms)
    }

    pub fn term(&self, frame: &Frame, id: TermId) -> Term {
        self.terms(frame).get(id)
    }
}
