//! Weighs a fault against the past: it is a finding if the same code was sound in an earlier tree, and it
//! blocks if no guess went into either judgement.

use std::sync::Arc;

use itertools::Itertools;

use super::delta::{Declared, Delta};
use super::doubts::{is_only_described, may_be_supplied};
use super::findings::{Draft, Grounds, Spot, declaration, described};
use crate::facts::{Kind, Name};
use crate::index::{DeclRef, File, FileId};
use crate::protocol::review::{Evidence, FindingClass, FindingKind, Side, Subject};
use crate::resolve::{Certainty, Fault, FaultKind, Resolver};

/// A tree to examine, and how it came about.
#[derive(Clone, Copy)]
pub struct Trial<'d, 's> {
    /// From the base of an edit, or from the target of a merge.
    pub delta: &'d Delta<'s>,
    /// From the head of a merge.
    pub head: Option<&'d Delta<'s>>,
}

/// A trial, on one thread.
pub struct Judge<'d, 's> {
    pub now: Resolver<'s>,
    pub before: Earlier<'d, 's>,
    pub head: Option<Earlier<'d, 's>>,
}

/// One of the trees that the examined one came from.
pub struct Earlier<'d, 's> {
    pub side: Side,
    pub delta: &'d Delta<'s>,
    pub resolver: Resolver<'s>,
}

/// How some code stood in an earlier tree.
#[derive(Clone, Copy)]
pub enum Past {
    Absent,
    /// It had the same fault.
    Faulty,
    /// It meant nothing of the project's.
    Unbound,
    Sound(Witness),
}

#[derive(Clone, Copy)]
pub struct Witness {
    pub file: FileId,
    pub line: u32,
    /// What it bound to, overrode or defined.
    pub target: DeclRef,
    pub is_precise: bool,
}

impl<'d, 's> Trial<'d, 's> {
    pub fn judge(self) -> Judge<'d, 's> {
        let earlier =
            |side, delta: &'d Delta<'s>| Earlier { side, delta, resolver: Resolver::new(delta.before) };
        Judge {
            now: Resolver::new(self.delta.after),
            before: earlier(if self.head.is_some() { Side::Target } else { Side::Base }, self.delta),
            head: self.head.map(|delta| earlier(Side::Head, delta)),
        }
    }
}

impl Earlier<'_, '_> {
    fn is_lost(&self, file: &File) -> bool {
        !file.is_prelude && self.delta.after.file_at(&file.path).is_none()
    }

    /// The files that declared a symbol, and that the examined tree's snapshot lacks.
    fn lost_homes(&self, target: DeclRef) -> Vec<Arc<str>> {
        let symbol = self.resolver.symbol(target);
        let homes = symbol.declarations.iter().map(|decl| self.delta.before.file(decl.file));
        homes.filter(|file| self.is_lost(file)).map(|file| file.path.clone()).unique().collect()
    }

    /// Those, or else the ones through which a use may have reached a symbol that is still declared.
    fn lost_files(&self, witness: Witness, fault: Fault) -> Vec<Arc<str>> {
        let (homes, delta) = (self.lost_homes(witness.target), self.delta);
        let is_cut_off = matches!(fault.kind, FaultKind::Missing | FaultKind::OutOfReach)
            && delta.fate(witness.target).is_some();
        if !homes.is_empty() || !is_cut_off {
            return homes;
        }
        let view = delta.before.view(witness.file);
        let seen = delta.old_files.iter().filter(|file| view.sees(file.id) && self.is_lost(file));
        seen.map(|file| file.path.clone()).collect()
    }
}

impl<'d, 's> Judge<'d, 's> {
    pub fn earlier(&self) -> impl Iterator<Item = &Earlier<'d, 's>> {
        std::iter::once(&self.before).chain(&self.head)
    }

    pub fn weigh(&self, spot: Spot, fault: Fault, past: impl Fn(&Earlier) -> Past) -> Option<Draft> {
        let on_before = past(&self.before);
        if matches!(on_before, Past::Faulty | Past::Unbound) {
            return None;
        }
        match (on_before, self.head.as_ref().map(|head| (head, past(head)))) {
            (Past::Sound(witness), on_head) => {
                let is_own = matches!(on_head, Some((_, Past::Faulty | Past::Unbound)));
                Some(self.broken(spot, fault, &self.before, witness, is_own))
            }
            (_, Some((head, Past::Sound(witness)))) => Some(self.broken(spot, fault, head, witness, false)),
            (_, on_head) => self.born_faulty(spot, fault, matches!(on_head, Some((_, Past::Faulty)))),
        }
    }

    /// The finding for code that was sound in one tree. `is_own` if the head has the fault by itself.
    fn broken(
        &self,
        spot: Spot,
        fault: Fault,
        sound: &Earlier<'d, 's>,
        witness: Witness,
        is_own: bool,
    ) -> Draft {
        let is_sure =
            fault.certainty != Certainty::Doubtful && !may_be_supplied(sound, &spot, fault, witness.target);
        let is_precise = witness.is_precise && is_sure && !is_only_described(sound, witness.target);
        let old = Declared::at(sound.delta.before, witness.target);
        let is_import = old.decl.kind == Kind::Import && !witness.is_precise;
        let new = fault.at.or_else(|| self.successor(sound, old));
        let new = new.filter(|_| fault.kind != FaultKind::Undefined && !is_import);
        let symbol = match fault.at.filter(|_| fault.kind == FaultKind::Unimplemented) {
            Some(open) => self.now.symbol(open).qualified_name.clone(),
            None => sound.resolver.symbol(witness.target).qualified_name.clone(),
        };
        let verb = match spot.subject {
            Subject::Override => "overrides",
            Subject::Definition if fault.kind == FaultKind::Unimplemented => "is complete as",
            Subject::Definition => "defines",
            _ => "binds to",
        };
        let was = Evidence {
            side: sound.side,
            file: sound.delta.before.file(witness.file).path.to_string(),
            line: Some(witness.line),
            text: format!("{verb} {}", described(old)),
        };
        let is_gone = match fault.kind {
            FaultKind::OutOfReach => self.successor(sound, old).is_none(),
            _ => new.is_none(),
        };
        let message = match is_import {
            true => format!("`{}` is used here, but this file no longer imports it", spot.name),
            false => self.message(&spot, fault, &symbol, new.filter(|_| !is_gone)),
        };
        let evidence = vec![was, self.cause(sound, old, new.filter(|_| !is_gone))];
        let class = if is_own { FindingClass::Review } else { FindingClass::of_fault(is_precise) };
        let grounds = Grounds {
            fault: Some(fault.kind),
            lost_files: sound.lost_files(witness, fault),
            declared_name: if old.decl.kind == Kind::Module { Name::EMPTY } else { old.decl.name },
            is_new: false,
        };
        Draft { kind: kind_of(fault, is_gone), class, is_precise, symbol, message, evidence, spot, grounds }
    }

    /// The finding for new code that misuses a symbol, or names one that the edit removed.
    fn born_faulty(&self, spot: Spot, fault: Fault, is_own: bool) -> Option<Draft> {
        if fault.certainty == Certainty::Doubtful || fault.kind == FaultKind::Undefined {
            return None;
        }
        let delta = self.before.delta;
        let mut grounds =
            Grounds { fault: Some(fault.kind), declared_name: spot.name, is_new: true, ..Grounds::NONE };
        let (symbol, evidence) = match fault.at {
            Some(at) => {
                let side = if self.head.is_some() { Side::Head } else { Side::Worktree };
                let shown = self
                    .head
                    .as_ref()
                    .and_then(|head| Some(Declared::at(head.delta.before, head.delta.origin(at)?)));
                (
                    self.now.symbol(at).qualified_name.clone(),
                    declaration(side, shown.unwrap_or(Declared::at(delta.after, at))),
                )
            }
            None => {
                let namesakes = delta
                    .before
                    .entries(spot.name)
                    .iter()
                    .map(|entry| Declared::at(delta.before, entry.decl));
                let removed = namesakes
                    .filter(|old| !old.file.is_prelude && old.is_symbol() && delta.fate(old.at).is_none());
                let old = removed.min_by_key(|old| delta.before.place(old.at))?;
                if may_be_supplied(&self.before, &spot, fault, old.at) {
                    return None;
                }
                grounds.lost_files = self.before.lost_homes(old.at);
                (
                    self.before.resolver.symbol(old.at).qualified_name.clone(),
                    declaration(self.before.side, old),
                )
            }
        };
        // Types are only roughly known, and numbers and names exactly.
        let is_precise = fault.certainty == Certainty::Sure
            && matches!(fault.kind, FaultKind::Count | FaultKind::Lacking)
            && spot.subject == Subject::Call
            && fault.at.is_some_and(|at| self.now.decl(at).kind != Kind::Macro);
        Some(Draft {
            kind: kind_of(fault, fault.at.is_none()),
            class: if is_own { FindingClass::Review } else { FindingClass::of_fault(is_precise) },
            is_precise,
            message: self.message(&spot, fault, &symbol, fault.at),
            evidence: vec![evidence],
            grounds,
            symbol,
            spot,
        })
    }

    /// What a symbol became: itself, or a new one of its name in another scope.
    fn successor(&self, sound: &Earlier, old: Declared) -> Option<DeclRef> {
        let delta = sound.delta;
        let itself = || sound.resolver.symbol(old.at).declarations.iter().find_map(|&decl| delta.fate(decl));
        delta.fate(old.at).or_else(itself).or_else(|| {
            let namesakes =
                delta.after.entries(old.decl.name).iter().filter(|entry| entry.kind == old.decl.kind);
            let added = namesakes
                .map(|entry| entry.decl)
                .filter(|&it| delta.differs(it.file) && delta.origin(it).is_none());
            added.min_by_key(|&decl| delta.after.place(decl))
        })
    }

    /// What the other side made of the symbol.
    pub fn cause(&self, sound: &Earlier, old: Declared, new: Option<DeclRef>) -> Evidence {
        let other = self.earlier().find(|other| other.side != sound.side);
        let side = other.map_or(Side::Worktree, |other| other.side);
        let Some(new) = new else {
            let text = format!("no longer has `{}`", old.decl.name);
            return Evidence { side, file: old.file.path.to_string(), line: None, text };
        };
        let theirs = other.and_then(|other| Some(Declared::at(other.delta.before, other.delta.origin(new)?)));
        declaration(side, theirs.unwrap_or(Declared::at(sound.delta.after, new)))
    }

    fn message(&self, spot: &Spot, fault: Fault, symbol: &str, new: Option<DeclRef>) -> String {
        let user = spot.owner.as_ref().map_or("this file".into(), |owner| format!("`{owner}`"));
        let new = new.map(|new| described(Declared::at(self.now.snapshot(), new)));
        let (verb, subject) = match spot.subject {
            Subject::Call => ("calls", format!("the call of `{symbol}` in {user}")),
            Subject::Override => ("overrides", format!("the override {user}")),
            Subject::Definition => ("defines", format!("the definition of {user}")),
            Subject::Import => ("imports", format!("the import of `{symbol}`")),
            _ => ("uses", format!("the use of `{symbol}` in {user}")),
        };
        match (fault.kind, new) {
            (FaultKind::Undefined, _) => format!("`{symbol}` has lost its definition, but {user} {verb} it"),
            (FaultKind::Missing, _) if spot.subject == Subject::Definition => {
                format!("{user} is defined, but its class no longer declares it")
            }
            (_, None) => format!("`{symbol}` is removed or renamed, but {user} {verb} it"),
            (FaultKind::Missing | FaultKind::OutOfReach, Some(new)) => {
                format!("{subject} cannot reach {new}")
            }
            (FaultKind::Unimplemented, Some(new)) if spot.subject == Subject::Call => {
                format!("{user} makes a `{}`, which does not implement {new}", spot.name)
            }
            (FaultKind::Unimplemented, Some(new)) => format!("{user} does not implement {new}"),
            (FaultKind::Lacking, Some(new)) => format!("{subject} lacks {new}"),
            (FaultKind::NoResult, Some(new)) => format!("{subject} needs a result, and {new} has none"),
            (_, Some(new)) => format!("{subject} does not fit {new}"),
        }
    }
}

fn kind_of(fault: Fault, is_gone: bool) -> FindingKind {
    match fault.kind {
        FaultKind::Missing | FaultKind::OutOfReach | FaultKind::Undefined if is_gone => {
            FindingKind::DeletedDependency
        }
        FaultKind::Missing | FaultKind::OutOfReach => FindingKind::BrokenReference,
        _ => FindingKind::SignatureDrift,
    }
}
