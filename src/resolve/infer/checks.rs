//! The questions that the search for faults asks a language: what it refuses, and what it lets pass.

use std::rc::Rc;

use super::{Call, Infer, Instance, Meaning, Target, Type};
use crate::facts::{Body, Decl, Kind, Name, Param, Site, TermId};
use crate::index::{DeclRef, File};
use crate::resolve::{Certainty, Fault, Frame};

/// What is checked of a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// The number of its arguments, and their types.
    Compiled,
    /// The number and the names of its arguments.
    AtRunTime,
    /// Nothing.
    Loose,
}

pub trait Checks {
    fn strictness(&self, _file: &File) -> Strictness {
        Strictness::Compiled
    }

    /// As [`crate::resolve::Rules::site_fault`].
    fn site_fault(&self, infer: &Infer, frame: &Frame, site: &Site) -> Option<Fault> {
        infer.fault_of_site(frame, site)
    }

    /// Why the syntax at an implied site has nothing to call.
    fn implied_fault(&self, _infer: &Infer, _frame: &Frame, _site: &Site) -> Option<Fault> {
        None
    }

    /// A fault of a site whose name is found and takes its arguments, such as in the use of its result.
    fn own_fault(&self, _infer: &Infer, _frame: &Frame, _site: &Site) -> Option<Fault> {
        None
    }

    // Members.

    /// How sure it is that a class has no member of this name but those that lookup sees.
    fn closedness(&self, infer: &Infer, class: &Rc<Instance>, name: Name) -> Option<Certainty> {
        infer.closedness_of_lineage(class, name)
    }

    /// How sure it is that an object which a literal made has no other members.
    fn closedness_of_records(&self) -> Option<Certainty> {
        None
    }

    /// The member by which a class answers to any name.
    fn catch_all_member(&self) -> Option<Name> {
        None
    }

    /// Whether a site in the file of a class sets members of its objects by computed names.
    fn sets_unknown_members(&self, _class: &Decl, _is_in_method: bool, _body: &Body, _site: &Site) -> bool {
        false
    }

    /// Whether a library's base of this name only marks a class, and gives it no members.
    fn is_marker_base(&self, _name: &str) -> bool {
        false
    }

    /// The type that lacks the member which a site names, though lookup offers a namesake as the nearest thing.
    fn lacking_type(
        &self,
        _infer: &Infer,
        _frame: &Frame,
        _named: TermId,
        _call: Option<&Call>,
        _found: &Meaning,
    ) -> Option<Type> {
        None
    }

    // Calls.

    /// Whether a call may run something that the project does not show, in place of all its targets.
    fn may_run_another(&self, _infer: &Infer, _targets: &[Target]) -> bool {
        false
    }

    /// Whether a target takes the number and the names of a call's arguments. It may be a type with no constructor.
    fn takes(&self, infer: &Infer, call: &Call, target: &Target) -> bool {
        infer.fills_parameters(call, target)
    }

    /// Whether a parameter with no default needs no argument.
    fn may_omit(&self, _infer: &Infer, _target: &Target, _param: &Param) -> bool {
        false
    }

    /// Whether a value of one type is surely refused where another is wanted.
    fn refuses(&self, _infer: &Infer, _given: &Type, _wanted: &Type) -> bool {
        false
    }

    // Declarations.

    /// How a declaration fails what it overrides or implements.
    fn declaration_fault(&self, infer: &Infer, decl: DeclRef) -> Option<Fault> {
        infer.stale_override(decl)
    }

    /// Whether a method is its class's alone, whatever its bases have of that name.
    fn is_private_name(&self, _name: &str) -> bool {
        false
    }

    /// Whether a second declaration of the same thing beside this one would be a fault.
    fn must_be_unique(&self, infer: &Infer, decl: DeclRef) -> bool {
        let decl = infer.decl(decl);
        decl.kind == Kind::Import || decl.kind.is_data() || decl.is_definition()
    }

    /// Whether two namesakes, each of which must be unique, declare the same thing.
    fn collide(&self, infer: &Infer, one: DeclRef, other: DeclRef) -> bool {
        infer.share_parent(one, other) && infer.are_of_one_sort(one, other)
    }
}
