//! The place from which terms are read.

use std::rc::Rc;
use std::sync::Arc;

use super::{Instance, Memo, Resolver, Value};
use crate::facts::{Body, LocalId, Term, TermId, Terms};
use crate::index::{DeclRef, FileId};

/// Terms of one body or of one declaration, with what their type parameters stand for.
pub struct Frame {
    pub file: FileId,
    /// Names are looked up from inside this declaration.
    pub owner: Option<DeclRef>,
    /// `None` for the terms of the file's outline.
    pub body: Option<Arc<Body>>,
    /// The arguments of the owner and of what encloses it. `None` leaves them dependent.
    pub instance: Option<Rc<Instance>>,
    /// Whether the terms stand before the owner's members can be seen, as its bases do.
    pub in_head: bool,
    pub values: Memo<TermId, Value>,
    pub locals: Memo<LocalId, Value>,
}

impl Frame {
    pub fn of_decl(decl: DeclRef, instance: Option<Rc<Instance>>) -> Frame {
        Frame {
            file: decl.file,
            owner: Some(decl),
            body: None,
            instance: instance.filter(|instance| instance.is_generic()),
            in_head: false,
            values: Memo::default(),
            locals: Memo::default(),
        }
    }

    pub fn of_head(decl: DeclRef, instance: Option<Rc<Instance>>) -> Frame {
        Frame { in_head: true, ..Frame::of_decl(decl, instance) }
    }

    fn of_body(file: FileId, body: Arc<Body>) -> Frame {
        Frame {
            file,
            owner: body.owner.map(|id| DeclRef { file, id }),
            body: Some(body),
            instance: None,
            in_head: false,
            values: Memo::default(),
            locals: Memo::default(),
        }
    }
}

impl<'s> Resolver<'s> {
    /// The frame for a body's sites. They come body by body, so the last frame is kept with its types.
    pub fn frame_for(&self, file: FileId, body: &Arc<Body>) -> Rc<Frame> {
        let mut last = self.last_frame.borrow_mut();
        let is_same = |frame: &&Rc<Frame>| {
            frame.file == file && frame.body.as_ref().is_some_and(|other| Arc::ptr_eq(other, body))
        };
        match last.as_ref().filter(is_same) {
            Some(frame) => frame.clone(),
            None => last.insert(Rc::new(Frame::of_body(file, body.clone()))).clone(),
        }
    }

    /// The frame and the terms of what an [`crate::facts::Flags::INFERRED`] declaration yields.
    pub fn results_of(&self, decl: DeclRef, instance: Option<Rc<Instance>>) -> Option<(Frame, Vec<TermId>)> {
        let body = self.snapshot.file(decl.file).facts.bodies().get(self.decl(decl).body?)?.clone();
        let results = body.results.clone();
        Some((Frame { body: Some(body), ..Frame::of_decl(decl, instance) }, results))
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
