//! The changes to one file's text.

use std::collections::BTreeMap;

use crate::facts::leftovers::is_in_word;
use crate::facts::{Name, Position};
use crate::index::File;
use crate::index::language::lexicon::{PassageKind, passages};

/// A quote or a mark may stand between where a name's node starts and the name.
const MAX_LEAD: usize = 2;

pub struct Edit {
    pub position: Position,
    /// In the decoded text.
    pub offset: usize,
    pub old: String,
    pub new: String,
}

/// What a name is where one word may stand for both a key and its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Key,
    /// A key that may have a default or a modifier.
    PatternKey,
    Value,
}

pub struct Page<'p> {
    file: &'p File,
    text: &'p str,
    /// The text with spaces for its comments, and quotes for its strings.
    code: String,
    line_starts: Vec<usize>,
    old: Name,
    new: Name,
    roles: BTreeMap<usize, Role>,
}

impl<'p> Page<'p> {
    pub fn new(file: &'p File, text: &'p str, old: Name, new: Name) -> Page<'p> {
        let mut code = String::with_capacity(text.len());
        for passage in passages(file.language().lexicon, text) {
            code.push_str(&text[code.len()..passage.whole.start]);
            code.extend(std::iter::repeat_n(
                if passage.kind == PassageKind::Comment { ' ' } else { '"' },
                passage.whole.len(),
            ));
        }
        code.push_str(&text[code.len()..]);
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|it| it.0 + 1)).collect();
        Page { file, text, code, line_starts, old, new, roles: BTreeMap::new() }
    }

    fn line_start(&self, line: u32) -> usize {
        self.line_starts.get(line.saturating_sub(1) as usize).copied().unwrap_or(self.text.len())
    }

    fn offset(&self, at: Position) -> usize {
        self.line_start(at.line) + at.column as usize
    }

    fn is_name_at(&self, offset: usize) -> bool {
        let after = self.text.get(offset..).and_then(|rest| rest.strip_prefix(&*self.old));
        after
            .is_some_and(|after| !after.starts_with(is_in_word) && !self.text[..offset].ends_with(is_in_word))
    }

    /// False if the name does not stand there.
    pub fn rename(&mut self, at: Position, role: Role) -> bool {
        let start = self.offset(at);
        let Some(offset) = (start..=start + MAX_LEAD).find(|&it| self.is_name_at(it)) else { return false };
        // A key and its value that both change stay one word.
        self.roles
            .entry(offset)
            .and_modify(|known| {
                *known = if (*known == Role::Value) == (role == Role::Value) { *known } else { Role::Plain }
            })
            .or_insert(role);
        true
    }

    pub fn rename_next(&mut self, after: Position) {
        let next = (self.offset(after)..self.line_start(after.line + 1)).find(|&it| self.is_name_at(it));
        self.roles.extend(next.map(|offset| (offset, Role::Plain)));
    }

    /// Whether a place lies in the round brackets that follow a function's name.
    pub fn is_among_parameters(&self, function: Position, at: Position) -> bool {
        let between = self.code.get(self.offset(function)..self.offset(at)).unwrap_or_default();
        between.matches('(').count() > between.matches(')').count()
            && !between.contains(['{', ';'])
            && !between.contains("):")
    }

    /// Renames a variable in some lines, where no site stands for it.
    pub fn rename_local(&mut self, first_line: u32, last_line: u32) {
        for offset in self.line_start(first_line)..self.line_start(last_line + 1) {
            let is_code = self.code.get(offset..).is_some_and(|it| it.starts_with(&*self.old))
                || self.text.get(..offset).is_some_and(|it| it.ends_with("${"));
            if self.is_name_at(offset)
                && is_code
                && !self.code[..offset].ends_with('.')
                && !self.after(offset).starts_with(':')
            {
                let is_alone = self.code[..offset]
                    .rfind(['{', '(', '['])
                    .is_some_and(|at| self.code[at..].starts_with('{'));
                self.roles.entry(offset).or_insert(if is_alone { Role::Value } else { Role::Plain });
            }
        }
    }

    /// Gives the lines that it changed.
    pub fn rename_in_export_lists(&mut self) -> Vec<u32> {
        let (outline, lists) = (self.file.outline(), self.file.language().conventions.export_lists);
        let is_offered = outline.decls().any(|(_, it)| {
            it.name == self.old && it.parent.is_none() && self.roles.contains_key(&self.offset(it.position))
        });
        let mut lines = Vec::new();
        for (_, list) in outline
            .decls()
            .filter(|(_, it)| lists.has(&it.name) && (is_offered || !self.file.directives.is_empty()))
        {
            let span = self.line_start(list.start_line)..self.line_start(list.end_line + 1);
            for offset in span
                .filter(|&it| self.is_name_at(it) && self.text[..it].ends_with(['"', '\'']))
                .collect::<Vec<_>>()
            {
                self.roles.insert(offset, Role::Plain);
                lines.push(self.position(offset).line);
            }
        }
        lines
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position { line: line as u32, column: (offset - self.line_starts[line - 1]) as u32 }
    }

    fn after(&self, offset: usize) -> &str {
        self.code.get(offset + self.old.len()..).unwrap_or_default().trim_start()
    }

    pub fn finish(self) -> Vec<Edit> {
        let (old, new, keywords) = (self.old, self.new, self.file.language().lexicon.keywords);
        let edit = |(&offset, &role): (&usize, &Role)| {
            let mut before = self.code.get(..offset).unwrap_or_default().trim_end();
            // A key goes before the modifiers of its variable.
            while role == Role::PatternKey
                && let Some(word) = before.rsplit(|it| !is_in_word(it)).next().filter(|it| keywords.has(it))
            {
                before = before[..before.len() - word.len()].trim_end();
            }
            let after = self.after(offset);
            let has_default = role != Role::Key && after.starts_with('=') && !after.starts_with("=>");
            let is_both = role != Role::Plain
                && before.ends_with(['{', ','])
                && (after.starts_with([',', '}']) || has_default)
                && self.is_in_literal(offset);
            let start =
                if is_both { self.code.len() - self.code[before.len()..].trim_start().len() } else { offset };
            let written = &self.text[start..offset + old.len()];
            let text = match role {
                _ if !is_both => new.to_string(),
                Role::Value => format!("{old}: {new}"),
                _ => format!("{new}: {written}"),
            };
            Edit { position: self.position(start), offset: start, old: written.to_owned(), new: text }
        };
        self.roles.iter().map(edit).collect()
    }

    /// A list of the members of a type, or of a block's declarations, is none.
    fn is_in_literal(&self, offset: usize) -> bool {
        let (outline, at) = (self.file.outline(), self.position(offset));
        let declared = outline.decls().find(|(_, it)| it.position == at && it.kind.is_member());
        declared.is_none_or(|(_, it)| {
            it.parent.is_some_and(|id| !outline[id].is_listed() && it.has(crate::facts::Flags::INFERRED))
        })
    }
}
