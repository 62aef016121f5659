//! What an edit touches, as the start of a search for its tests.

use itertools::Itertools;

use super::Read;
use super::delta::{Declared, Delta};
use super::edits::edited_symbols;
use super::signature::squeezed;
use crate::index::language::lexicon::without_comments;
use crate::index::{DeclRef, File, Snapshot};
use crate::project::{Project, Stale};
use crate::protocol::review::Edit;

#[derive(Default)]
pub struct Touched {
    /// Those that were added or changed.
    pub symbols: Vec<DeclRef>,
    /// The source files that lost a symbol, or changed outside their symbols.
    pub files: Vec<String>,
    /// The changed files that the graph says nothing of.
    pub others: Vec<String>,
}

pub fn touched(project: &Project, base: &Snapshot, edited: &Snapshot) -> Result<Touched, Stale> {
    let (read, delta): (Read, _) = (&|file| project.source(file), Delta::new(base, edited));
    let (mut touched, changed) = (Touched::default(), edited_symbols(&delta, read)?);
    let by_place = changed.iter().into_group_map_by(|it| (&*it.path, it.line));
    let is_changed = |it: &Declared| {
        by_place.get(&(&*it.file.path, it.decl.position.line)).is_some_and(|rows| {
            rows.iter().any(|row| row.change != Edit::Removed && row.name.ends_with(it.decl.name.as_str()))
        })
    };
    touched.symbols =
        delta.new_decls().filter(|it| it.is_symbol()).filter(is_changed).map(|it| it.at).collect();
    touched.files =
        changed.iter().filter(|it| it.change == Edit::Removed).map(|it| it.path.clone()).collect();
    for file in delta.new_files.iter().filter(|it| !it.language().is_manifest()) {
        if let Some(old) = delta.file_origin(file)
            && loose_code(old, read)? != loose_code(file, read)?
        {
            touched.files.push(file.path.to_string());
        }
    }
    touched.files = touched.files.into_iter().sorted().dedup().collect();
    let (now, before) = (project.contents(edited), project.contents(base));
    let is_followed = |path: &str| {
        [edited, base].iter().any(|tree| tree.file_at(path).is_some_and(|it| !it.language().is_manifest()))
    };
    let paths = now.paths().chain(before.paths().filter(|path| !now.lists(path)));
    let others = paths
        .filter(|path| !is_followed(path) && !crate::source::is_prose(path) && !now.shares(&before, path));
    touched.others = others
        .filter(|path| now.text(path) != before.text(path) || now.lists(path) != before.lists(path))
        .map(str::to_owned)
        .collect();
    Ok(touched)
}

/// The code of a file that is in no declaration.
fn loose_code(file: &File, read: Read) -> Result<String, Stale> {
    let text = read(file)?;
    let mut lines = text.lines().collect_vec();
    for (_, decl) in file
        .outline()
        .decls()
        .filter(|(_, it)| !matches!(it.kind, crate::facts::Kind::Namespace | crate::facts::Kind::Setting))
    {
        let held = (decl.start_line as usize).saturating_sub(1)..(decl.end_line as usize).min(lines.len());
        lines.get_mut(held).into_iter().flatten().for_each(|line| *line = "");
    }
    Ok(squeezed(&without_comments(file.language().lexicon, &lines.join("\n"))))
}
