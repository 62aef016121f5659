//! Lowers to warnings the faults that the text allows for, in ways that facts do not record, and drops those
//! that it is meant to have. It reads only files that a finding concerns.

use std::cell::RefCell;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Read;
use super::delta::{Declared, Delta};
use super::expectations::{Expectation, Reading};
use super::findings::Draft;
use super::trial::Trial;
use crate::facts::Name;
use crate::index::File;
use crate::project::{Contents, Stale};
use crate::protocol::review::{FindingClass, FindingKind};

/// Words above a type that give it no member which cgd does not know of.
const PLAIN_ATTRIBUTES: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd dataclass derive";

pub fn lower(drafts: &mut Vec<Draft>, trial: Trial, read: Read, tree: &Contents) -> Result<(), Stale> {
    // One change may break hundreds of uses in a few files.
    let texts = RefCell::new(FxHashMap::<u128, Arc<str>>::default());
    let read_once = |file: &File| -> Result<Arc<str>, Stale> {
        let known = texts.borrow().get(&file.content_hash).cloned();
        let text = known.map_or_else(|| read(file), Ok)?;
        texts.borrow_mut().insert(file.content_hash, text.clone());
        Ok(text)
    };
    for (path, mut in_file) in std::mem::take(drafts).into_iter().into_group_map_by(|it| it.spot.path.clone())
    {
        if let Some(file) = trial.delta.after.file_at(&path) {
            let text = read_once(file)?;
            let reading = Reading::new(file, &text, tree);
            in_file.retain_mut(|draft| {
                let is_fault = draft.class != FindingClass::Advisory;
                let expectation = if is_fault { reading.expectation(draft) } else { Expectation::None };
                if expectation == Expectation::Allowed {
                    draft.doubt();
                }
                expectation != Expectation::Meant
            });
            let sure = in_file.iter_mut().filter(|it| it.is_precise && it.class != FindingClass::Advisory);
            lower_in_file(sure.collect(), file, trial, &read_once)?;
        }
        drafts.extend(in_file);
    }
    Ok(())
}

fn lower_in_file(drafts: Vec<&mut Draft>, file: &File, trial: Trial, read: Read) -> Result<(), Stale> {
    let text = read(file)?;
    let last_line = drafts.iter().map(|draft| draft.spot.position.line as usize).max();
    let lines = text.lines().take(last_line.unwrap_or(0)).collect_vec();
    for draft in drafts {
        if is_guarded(draft, &lines, file) {
            draft.doubt();
        }
        for delta in std::iter::once(trial.delta).chain(trial.head) {
            if draft.kind == FindingKind::DeletedDependency && may_be_derived(&draft.symbol, delta, read)? {
                draft.doubt();
            }
        }
    }
    Ok(())
}

/// Whether the type that a member is gone from has gained a derive or a decorator, which may write it.
fn may_be_derived(member: &str, delta: &Delta, read: Read) -> Result<bool, Stale> {
    let holder = member.rsplit([':', '.']).filter(|name| !name.is_empty()).nth(1).and_then(Name::existing);
    let Some(holder) = holder else { return Ok(false) };
    for entry in
        delta.after.entries(holder).iter().filter(|it| it.kind.is_type() && delta.differs(it.decl.file))
    {
        let Some(old) = delta.origin(entry.decl) else { continue };
        let had = attributes(Declared::at(delta.before, old), read)?;
        let has = attributes(Declared::at(delta.after, entry.decl), read)?;
        if has
            .iter()
            .any(|word| !had.contains(word) && !PLAIN_ATTRIBUTES.split(' ').any(|it| it == word.as_str()))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The words of the derives or the decorators above a declaration.
fn attributes(declared: Declared, read: Read) -> Result<Vec<String>, Stale> {
    let (first, own) = (declared.decl.start_line as usize, declared.decl.position.line as usize);
    if first >= own {
        return Ok(Vec::new());
    }
    let text = read(declared.file)?;
    let above = text.lines().take(own.saturating_sub(1)).skip(first.saturating_sub(1));
    let above = above.filter(|line| line.contains("derive") || line.trim_start().starts_with('@'));
    let words = above.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
    Ok(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
}

fn is_guarded(draft: &Draft, lines: &[&str], file: &File) -> bool {
    let at = (draft.spot.position.line as usize).saturating_sub(1);
    let Some(line) = lines.get(at) else { return false };
    let name = draft.spot.name.as_str();
    if file.language().lexicon.indents_blocks {
        return draft.kind != FindingKind::SignatureDrift && may_be_absent(lines, at, name);
    }
    if !file.language().rules.is_compiled(file)
        && around(lines, at).into_iter().any(|(index, _)| tests_member(lines[index], name))
    {
        return true;
    }
    // `object["name"]` is the accepted way to a private member.
    let is_indexed =
        [format!("['{name}']"), format!("[\"{name}\"]")].iter().any(|it| line.contains(it.as_str()));
    is_indexed && draft.kind == FindingKind::BrokenReference
}

/// Whether a line, or a block around it, tests for a name.
fn may_be_absent(lines: &[&str], at: usize, name: &str) -> bool {
    let quoted = [format!("'{name}'"), format!("\"{name}\"")];
    around(lines, at).into_iter().any(|(index, _)| {
        let code = lines[index].trim();
        code.contains("hasattr(") && quoted.iter().any(|it| code.contains(it.as_str()))
    })
}

/// Whether a line asks if an object has a member, where reading one that is missing is no error.
fn tests_member(line: &str, name: &str) -> bool {
    let member = format!(".{name}");
    let is_word = |it: char| it.is_alphanumeric() || it == '_' || it == '$';
    line.match_indices(member.as_str()).any(|(start, _)| {
        let before = line[..start].trim_end_matches(|it: char| is_word(it) || it == '.').trim_end();
        let after = line[start + member.len()..].trim_start();
        let is_condition = ["if (", "if(", "!", "&&", "||"].iter().any(|&it| before.ends_with(it));
        ["?", "&&", "||"].iter().any(|&it| after.starts_with(it))
            || is_condition && after.starts_with(')')
            || before.ends_with("typeof") && after.starts_with(['=', '!'])
    })
}

/// The index and the depth of a line, then of each that opens a block around it.
fn around(lines: &[&str], at: usize) -> Vec<(usize, usize)> {
    let mut found: Vec<(usize, usize)> = Vec::new();
    for index in (0..=at).rev() {
        let depth = found.last().map_or(usize::MAX, |&(_, depth)| depth);
        found.extend(indentation(lines[index]).filter(|&own| own < depth).map(|own| (index, own)));
    }
    found
}

/// `None` for a line with no code.
fn indentation(line: &str) -> Option<usize> {
    let code = line.trim_start();
    (!code.is_empty() && !code.starts_with('#')).then_some(line.len() - code.len())
}
