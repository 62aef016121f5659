//! What a site was bound to, how sure that is, and why.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::index::DeclRef;

/// Surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Class {
    /// A unique binding with no guess in it.
    Precise,
    /// A best guess.
    Syntactic,
    /// Known not to be the project's.
    External,
    Unresolved,
}

impl Class {
    pub fn as_str(self) -> &'static str {
        match self {
            Class::Precise => "precise",
            Class::Syntactic => "syntactic",
            Class::External => "external",
            Class::Unresolved => "unresolved",
        }
    }
}

bitflags! {
    /// The reasons for a binding. Users see each in lower case.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct Basis: u32 {
        const QUALIFIED_NAME = 1;
        const CURRENT_CLASS = 1 << 1;
        const BASE_CLASS = 1 << 2;
        const ENCLOSING_SCOPE = 1 << 3;
        const SAME_FILE = 1 << 4;
        const INCLUDED_FILE = 1 << 5;
        const USING_NAMESPACE = 1 << 6;
        const USING_DECLARATION = 1 << 7;
        const ARGUMENT_DEPENDENT = 1 << 8;
        const RECEIVER_TYPE = 1 << 9;
        const ARGUMENT_COUNT = 1 << 10;
        const ARGUMENT_TYPES = 1 << 11;
        const CONSTRUCTOR = 1 << 12;
        const MACRO = 1 << 13;
        /// The target is the method that lookup finds; an override may be what runs.
        const VIRTUAL_CALL = 1 << 14;
        /// The callee is a variable, so what runs depends on its value.
        const THROUGH_VARIABLE = 1 << 15;
        /// Nothing in the project is declared under the name, or the receiver's type is not its own.
        const OUTSIDE_PROJECT = 1 << 16;
        /// The receiver or an argument has a type that each use of a template supplies.
        const DEPENDENT_TYPE = 1 << 17;
        const IMPORT = 1 << 18;
        /// What looked like a call converts a value, as `(Count)(n)` does when `Count` is a number type.
        const CAST = 1 << 19;
        /// The target is in another language, which offers it under this name.
        const FOREIGN_FUNCTION = 1 << 20;

        // Each of the rest is a guess, and makes the binding syntactic.
        const NAME_ONLY = 1 << 24;
        const NOT_INCLUDED = 1 << 25;
        const GUESSED_RECEIVER = 1 << 26;
        const GUESSED_OVERLOAD = 1 << 27;
        const GUESSED_CONFIGURATION = 1 << 28;
        const GUESSED_DEFINITION = 1 << 29;
        /// In a light language, where neither imports nor types are followed.
        const NAME_AND_SCOPE = 1 << 30;
        /// It holds once something has been connected at run time: a route to its handler, a signal to its slot.
        const CONNECTED = 1 << 31;
    }
}

impl Basis {
    pub fn is_guess(self) -> bool {
        self.bits() >= Basis::NAME_ONLY.bits()
    }

    pub fn words(self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
    }
}

/// `T` is how a declaration is referred to: within a snapshot, or across snapshots.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Binding<T = DeclRef> {
    pub class: Class,
    /// The one best answer: the definition, where there is one. Always a listed declaration.
    pub target: Option<T>,
    pub basis: Basis,
    /// What else it may be: overloads that fit too, or other definitions of the same declaration.
    pub rivals: Vec<T>,
    /// Whether a rival is as likely as the target.
    pub ambiguous: bool,
    /// The variable or field whose value is called, or the alias by which a type is constructed.
    pub through: Option<T>,
}

impl Binding {
    /// What a site names, and how surely. A call of a variable names it, though what runs is not known.
    pub fn named(&self) -> (Option<DeclRef>, Class) {
        match self.through.filter(|_| self.basis.contains(Basis::THROUGH_VARIABLE)) {
            Some(variable) if self.basis.is_guess() => (Some(variable), Class::Syntactic),
            Some(variable) => (Some(variable), Class::Precise),
            None => (self.target, self.class),
        }
    }
}

impl<T> Binding<T> {
    pub fn to(target: T, basis: Basis) -> Binding<T> {
        let class = if basis.is_guess() { Class::Syntactic } else { Class::Precise };
        Binding { class, target: Some(target), ..Binding::unresolved(basis) }
    }

    pub fn external() -> Binding<T> {
        Binding { class: Class::External, ..Binding::unresolved(Basis::OUTSIDE_PROJECT) }
    }

    pub fn unresolved(basis: Basis) -> Binding<T> {
        Binding {
            class: Class::Unresolved,
            target: None,
            basis,
            rivals: Vec::new(),
            ambiguous: false,
            through: None,
        }
    }

    pub fn with(self, more: Basis) -> Binding<T> {
        let is_guess = more.is_guess() && self.class == Class::Precise;
        Binding {
            basis: self.basis | more,
            class: if is_guess { Class::Syntactic } else { self.class },
            ..self
        }
    }

    pub(super) fn map<U>(&self, convert: impl Fn(&T) -> Option<U>) -> Binding<U> {
        Binding {
            class: self.class,
            target: self.target.as_ref().and_then(&convert),
            basis: self.basis,
            rivals: self.rivals.iter().filter_map(&convert).collect(),
            ambiguous: self.ambiguous,
            through: self.through.as_ref().and_then(&convert),
        }
    }
}
