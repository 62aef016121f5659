//! A frame with what its type parameters stand for, and with the types worked out in it so far.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use super::Cpp;
use super::ty::{Instance, Value};
use crate::facts::{Body, LocalId, Name, TermId};
use crate::index::{DeclRef, FileId};
use crate::resolve::{self, Binding, Memo};

pub(super) struct Frame {
    place: resolve::Frame,
    /// The arguments of the owner and of what encloses it. `None` leaves them dependent.
    pub instance: Option<Rc<Instance>>,
    /// Whether the terms stand before the owner's members can be seen, as its bases do.
    pub in_head: bool,
    pub values: Memo<TermId, Value>,
    pub locals: Memo<LocalId, Value>,
    /// The latest uses of macros. A test may assert hundreds of times, with arguments of a few types.
    pub expansions: RefCell<VecDeque<(Expansion, Vec<Binding>)>>,
}

/// All that the calls in a macro rest on, beside the frame that uses it.
#[derive(PartialEq)]
pub(super) struct Expansion {
    pub definition: DeclRef,
    pub condition: Name,
    pub arguments: Vec<Value>,
    pub wanted: Option<Vec<Name>>,
}

/// Sites come body by body, so the last frame is kept with its types.
pub(super) type LastFrame = RefCell<Option<Rc<Frame>>>;

impl Frame {
    pub fn new(place: resolve::Frame, instance: Option<Rc<Instance>>) -> Frame {
        let instance = instance.filter(|instance| instance.is_generic());
        let (values, locals, expansions) = Default::default();
        Frame { place, instance, in_head: false, values, locals, expansions }
    }

    pub fn of_decl(decl: DeclRef, instance: Option<Rc<Instance>>) -> Frame {
        Frame::new(resolve::Frame::of_decl(decl), instance)
    }

    pub fn of_head(decl: DeclRef, instance: Option<Rc<Instance>>) -> Frame {
        Frame { in_head: true, ..Frame::of_decl(decl, instance) }
    }
}

impl Deref for Frame {
    type Target = resolve::Frame;

    fn deref(&self) -> &resolve::Frame {
        &self.place
    }
}

impl Cpp<'_, '_> {
    pub(super) fn frame_at(&self, place: &resolve::Frame) -> Rc<Frame> {
        match &place.body {
            Some(body) => self.frame_for(place.file, body),
            None => Rc::new(Frame::new(place.clone(), None)),
        }
    }

    pub(super) fn frame_for(&self, file: FileId, body: &Arc<Body>) -> Rc<Frame> {
        let mut last = self.memos.last_frame.borrow_mut();
        let is_same = |frame: &&Rc<Frame>| {
            frame.file == file && frame.body.as_ref().is_some_and(|other| Arc::ptr_eq(other, body))
        };
        match last.as_ref().filter(is_same) {
            Some(frame) => frame.clone(),
            None => {
                last.insert(Rc::new(Frame::new(resolve::Frame::of_body(file, body.clone()), None))).clone()
            }
        }
    }

    pub(super) fn results_of(
        &self,
        decl: DeclRef,
        instance: Option<Rc<Instance>>,
    ) -> Option<(Frame, Vec<TermId>)> {
        let (place, results) = self.resolver.results_of(decl)?;
        Some((Frame::new(place, instance), results))
    }

    /// Whether a declaration is written after the body being bound, in the same file.
    pub(super) fn is_later(&self, frame: &Frame, decl: DeclRef) -> bool {
        let is_bound_now =
            self.memos.last_frame.borrow().as_deref().is_some_and(|it| std::ptr::eq(it, frame));
        is_bound_now && self.follows_body(frame, decl)
    }
}
