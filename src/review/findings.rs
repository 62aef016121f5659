//! Turns drafts into findings: orders them, names them, and marks those that rest on a conflict.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::Conflict;
use super::delta::{Declared, Use};
use crate::facts::{Access, Name, Position};
use crate::index::DeclRef;
use crate::index::language::Languages;
use crate::paths::file_name;
use crate::protocol::review::{Evidence, Finding, FindingClass, FindingKind, Provenance, Side, Subject};
use crate::resolve::{FaultKind, Resolver};

/// A place in the examined tree.
#[derive(Clone)]
pub struct Spot {
    pub path: String,
    pub position: Position,
    pub language: &'static str,
    pub subject: Subject,
    /// The name that is written there.
    pub name: Name,
    /// The qualified name of the symbol that is there, or around it.
    pub owner: Option<String>,
}

#[derive(Clone)]
pub struct Draft {
    pub spot: Spot,
    pub kind: FindingKind,
    pub class: FindingClass,
    pub is_precise: bool,
    pub symbol: String,
    pub message: String,
    pub evidence: Vec<Evidence>,
    pub grounds: Grounds,
}

/// What a draft rests on, for weighing it against what is not indexed.
#[derive(Clone)]
pub struct Grounds {
    pub fault: Option<FaultKind>,
    /// The files that gave the code its meaning, and that the examined tree's snapshot lacks.
    pub lost_files: Vec<Arc<str>>,
    /// The short name of what the code meant. Empty for a whole file.
    pub declared_name: Name,
    /// Whether no earlier tree has the code.
    pub is_new: bool,
}

impl Grounds {
    pub const NONE: Grounds =
        Grounds { fault: None, lost_files: Vec::new(), declared_name: Name::EMPTY, is_new: false };
}

impl Draft {
    /// Keeps it from failing a command.
    pub fn doubt(&mut self) {
        self.is_precise = false;
        if self.class == FindingClass::Blocking {
            self.class = FindingClass::Warning;
        }
    }
}

impl Spot {
    pub fn of_use(resolver: &Resolver, used: &Use) -> Spot {
        let file = resolver.file(used.file);
        let owner =
            used.body.owner.map(|id| Declared::at(resolver.snapshot(), DeclRef { file: used.file, id }));
        let owner = std::iter::successors(owner, |it| it.parent()).find(|it| it.is_symbol());
        Spot {
            path: file.path.to_string(),
            position: used.site.position,
            language: file.language().name,
            subject: match used.site.access {
                Access::Call => Subject::Call,
                Access::Import => Subject::Import,
                _ => Subject::Reference,
            },
            name: used.site.name,
            owner: owner.map(|owner| resolver.symbol(owner.at).qualified_name.clone()),
        }
    }

    pub fn of_declaration(resolver: &Resolver, declared: Declared, subject: Subject) -> Spot {
        let name = || resolver.symbol(declared.at).qualified_name.clone();
        Spot {
            path: declared.file.path.to_string(),
            position: declared.decl.position,
            language: declared.file.language().name,
            subject,
            name: declared.decl.name,
            owner: Some(if declared.decl.is_listed() { name() } else { declared.signature().into() }),
        }
    }
}

impl FindingClass {
    pub(super) fn of_fault(is_precise: bool) -> FindingClass {
        if is_precise { FindingClass::Blocking } else { FindingClass::Warning }
    }
}

/// `` `void draw(int)` (pen.h:3) ``.
pub fn described(declared: Declared) -> String {
    format!("`{}` ({}:{})", head(declared), declared.file.path, declared.decl.position.line)
}

pub fn declaration(side: Side, declared: Declared) -> Evidence {
    evidence(side, declared, format!("declares `{}`", head(declared)))
}

pub fn evidence(side: Side, at: Declared, text: String) -> Evidence {
    Evidence { side, file: at.file.path.to_string(), line: Some(at.decl.position.line), text }
}

fn head<'s>(declared: Declared<'s>) -> &'s str {
    Some(declared.signature()).filter(|head| !head.is_empty()).unwrap_or(declared.decl.name.as_str())
}

pub fn finish(mut drafts: Vec<Draft>, conflicts: &[Conflict], languages: &Languages) -> Vec<Finding> {
    drafts.sort_by(|one, other| order(one).cmp(&order(other)));
    drafts.dedup_by(|one, other| {
        (&one.spot.path, one.spot.position) == (&other.spot.path, other.spot.position)
    });
    let mut earlier = FxHashMap::<String, usize>::default();
    let mut findings: Vec<Finding> = conflicts.iter().map(|it| conflict(it, languages)).collect();
    for Draft { spot, kind, class, is_precise, symbol, message, evidence, .. } in drafts {
        let mut files = std::iter::once(&spot.path).chain(evidence.iter().map(|it| &it.file));
        let shadowed_by =
            files.find(|&file| conflicts.iter().any(|conflict| conflict.path == *file)).cloned();
        if class == FindingClass::Advisory && shadowed_by.as_ref() == Some(&spot.path) {
            continue;
        }
        let class = if shadowed_by.is_some() { FindingClass::Shadowed } else { class };
        let identity =
            [kind.as_str(), &spot.path, spot.owner.as_deref().unwrap_or_default(), &symbol].join("\n");
        let repeats = earlier.entry(identity.clone()).or_default();
        *repeats += 1;
        findings.push(Finding {
            fingerprint: fingerprint(&format!("{identity}\n{repeats}")),
            layer: kind.layer(),
            kind,
            class,
            blocking: class == FindingClass::Blocking,
            provenance: if is_precise { Provenance::Precise } else { Provenance::Syntactic },
            precise: is_precise,
            subject: spot.subject,
            file: spot.path,
            line: Some(spot.position.line),
            language: Some(spot.language.into()),
            symbol: Some(symbol),
            message,
            evidence,
            shadowed_by,
        });
    }
    findings.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
    findings
}

/// Of several drafts at one place, the gravest comes first and stands for all.
fn order(draft: &Draft) -> impl Ord + use<'_> {
    (&draft.spot.path, draft.spot.position, draft.class, draft.kind, &draft.message)
}

fn conflict(conflict: &Conflict, languages: &Languages) -> Finding {
    let kind = FindingKind::TextualConflict;
    let touched =
        |side| Evidence { side, file: conflict.path.clone(), line: None, text: "changes this path".into() };
    let is_sure = conflict.driver.is_none();
    let message = match &conflict.driver {
        Some(driver) => format!("{}, which the merge driver `{driver}` may settle", conflict.reason),
        None => format!("git cannot merge this file: {}", conflict.reason),
    };
    Finding {
        fingerprint: fingerprint(&format!("{}\n{}", kind.as_str(), conflict.path)),
        layer: kind.layer(),
        kind,
        class: FindingClass::of_fault(is_sure),
        blocking: is_sure,
        provenance: Provenance::Git,
        precise: is_sure,
        subject: Subject::File,
        file: conflict.path.clone(),
        line: conflict.line,
        language: languages
            .by_file_name(file_name(&conflict.path))
            .filter(|it| !it.is_speculative())
            .map(|language| language.name.into()),
        symbol: None,
        message,
        evidence: vec![touched(Side::Target), touched(Side::Head)],
        shadowed_by: None,
    }
}

/// Hashes text alone, so that it is the same in every version of cgd.
fn fingerprint(identity: &str) -> String {
    xxh3_64(identity.as_bytes()).to_string()
}
