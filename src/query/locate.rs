//! Settles which one symbol a name or a line means.

use std::rc::Rc;

use itertools::Itertools;

use super::{Found, kinds};
use crate::facts::{Decl, DeclId, Flags, Kind, Position};
use crate::index::{DeclRef, File, FileId};
use crate::resolve::{Memo, Resolver};

/// What the question will do with the symbol, which decides among namesakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Anything,
    /// Anything, but first what a call can name: a function, a macro or a class.
    Callee,
    /// Something with a body.
    Function,
}

pub enum Miss<'s> {
    Nothing,
    Ambiguous(Vec<Found<'s>>),
    NotCallable(Found<'s>),
}

/// The one of several namesakes that is meant.
pub fn choose<'s>(mut found: Vec<Found<'s>>, purpose: Purpose) -> Result<Found<'s>, Miss<'s>> {
    prefer(&mut found, |each| !kinds::is_secondary(each.symbol.kind));
    match purpose {
        Purpose::Anything => {}
        Purpose::Callee => prefer(&mut found, |each| each.is_callable() || each.symbol.kind.is_type()),
        Purpose::Function => prefer(&mut found, Found::is_callable),
    }
    // A class stands for its constructors, and for the alias of `typedef struct point point`.
    let classes: Vec<_> = found
        .iter()
        .filter(|each| each.symbol.kind.is_type() && each.symbol.kind != Kind::Type)
        .cloned()
        .collect();
    found.retain(|each| !classes.iter().any(|class| stands_for(class, each)));
    prefer(&mut found, |each| !each.decl.has(Flags::DELETED));
    // A test may have the name of what it tests for its title.
    prefer(&mut found, |each| !(each.decl.has(Flags::TEST) && each.file.rules().is_light()));
    match found.as_slice() {
        [] => Err(Miss::Nothing),
        [first, ..] if purpose == Purpose::Function && !first.is_callable() => {
            Err(Miss::NotCallable(first.clone()))
        }
        [only] => Ok(only.clone()),
        _ => Err(Miss::Ambiguous(found)),
    }
}

fn stands_for(class: &Found, other: &Found) -> bool {
    let name = class.symbol.qualified_name.as_str();
    match other.symbol.kind {
        Kind::Type => other.symbol.qualified_name == name,
        kind => kind.is_function() && *other.symbol.container == *name,
    }
}

/// What a line means: the symbol named on it, else the innermost function or other symbol around it.
pub fn at_line<'s>(resolver: &Resolver<'s>, file: &File, line: u32, purpose: Purpose) -> Vec<Found<'s>> {
    let around = file.outline().decls().filter(|(_, decl)| {
        let is_container = matches!(decl.kind, Kind::Namespace | Kind::Module);
        let is_around = (decl.start_line..=decl.end_line).contains(&line) && !is_container;
        decl.is_listed() && (is_around || decl.position.line == line)
    });
    let mut found: Vec<_> =
        around.map(|(id, _)| Found::at(resolver, DeclRef { file: file.id, id })).collect();
    if purpose != Purpose::Anything {
        prefer(&mut found, Found::is_callable);
    }
    prefer(&mut found, |each| each.line() == line);
    prefer(&mut found, Found::is_callable);
    prefer(&mut found, |each| each.symbol.kind != Kind::Namespace);

    // On the line `enum Side { Left, Right };` the enum is meant, not one of its members.
    let outermost = found.iter().all(|each| each.line() == line && !each.is_callable());
    let holds = |outer: &Found, inner: &Found| {
        std::iter::successors(inner.decl.parent, |&id| file.outline()[id].parent).contains(&outer.at.id)
    };
    let loses = |one: &Found, other: &Found| if outermost { holds(other, one) } else { holds(one, other) };
    let kept = found.iter().filter(|one| !found.iter().any(|other| loses(one, other)));
    kept.unique_by(|each| each.symbol.id).cloned().collect()
}

/// For each file, its symbols by start line, each with the last line of any up to it.
type Spans = Memo<FileId, Rc<[(DeclId, u32)]>>;

/// The innermost symbol whose lines hold a position.
pub fn enclosing<'s>(resolver: &Resolver<'s>, file: &File, position: Position) -> Option<Found<'s>> {
    let outline = file.outline();
    let spans = resolver.memos::<Spans>().get_or(file.id, || {
        let symbols = outline.decls().filter(|(_, decl)| decl.is_listed() && decl.kind != Kind::Import);
        let reach = |last: &mut u32, (id, decl): (DeclId, &Decl)| {
            *last = decl.end_line.max(*last);
            Some((id, *last))
        };
        symbols.sorted_by_key(|(_, decl)| decl.start_line).scan(0, reach).collect()
    });
    let begun = &spans[..spans.partition_point(|&(id, _)| outline[id].start_line <= position.line)];
    let open = begun.iter().rev().take_while(|&&(_, last)| position.line <= last).map(|&(id, _)| id);
    let mut open = open.skip_while(|&id| outline[id].end_line < position.line).peekable();
    let line = outline[*open.peek()?].start_line;
    let around = open
        .take_while(|&id| outline[id].start_line == line)
        .filter(|&id| position.line <= outline[id].end_line);
    // Where several share the line, the last to have been named.
    let id = around.max_by_key(|&id| (outline[id].position <= position, id))?;
    Some(Found::at(resolver, DeclRef { file: file.id, id }))
}

/// The components that are whole files of this name.
pub fn components<'s>(resolver: &Resolver<'s>, name: &str) -> Vec<Found<'s>> {
    let languages = resolver.snapshot().languages().sources().filter(|it| it.regions.is_some());
    let files = languages
        .flat_map(|it| it.extensions)
        .flat_map(|it| resolver.files_ending_in(&format!("{name}.{it}")));
    let of_file = |file: &File| {
        let mut top = file.outline().decls().filter(|(_, decl)| decl.parent.is_none() && decl.is_listed());
        let spelt =
            |at| file.rules().spellings(resolver, &resolver.symbol(at)).iter().any(|it| **it == *name);
        top.find_map(|(id, decl)| {
            Some(DeclRef { file: file.id, id }).filter(|&at| decl.kind != Kind::Import && spelt(at))
        })
    };
    files.filter_map(of_file).map(|at| Found::at(resolver, at)).collect()
}

/// Keeps those that pass, unless none does.
pub fn prefer<T>(items: &mut Vec<T>, passes: impl Fn(&T) -> bool) {
    if items.iter().any(&passes) {
        items.retain(passes);
    }
}
