//! Whether code expects the fault that is found in it: a test that must fail, a handler or a pragma. It reads
//! brackets and indentation alone, and takes its words from the language's conventions.

use std::ops::Range;

use super::findings::Draft;
use super::unread::words;
use crate::facts::leftovers::is_in_word;
use crate::index::File;
use crate::index::language::conventions::{Failures, Words};
use crate::index::language::lexicon::{self, PassageKind};
use crate::project::Contents;
use crate::protocol::review::FindingKind;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expectation {
    None,
    /// The code would survive the fault, or may be meant to have it.
    Allowed,
    Meant,
}

/// A file that has findings.
pub struct Reading<'f> {
    file: &'f File,
    failures: &'static Failures,
    text: &'f str,
    /// The text with spaces for its comments and strings.
    code: String,
    line_starts: Vec<usize>,
    /// Each pair of round brackets, by where it opens.
    brackets: Vec<Range<usize>>,
    /// The lines that have code, each with those that continue it. Only where blocks are indented.
    statements: Vec<Range<usize>>,
    of_whole_file: Expectation,
}

impl<'f> Reading<'f> {
    pub fn new(file: &'f File, text: &'f str, tree: &Contents) -> Reading<'f> {
        let (lexicon, failures) = (file.language().lexicon, &file.language().conventions.failures);
        // One edit may break uses in hundreds of files, of which hardly any has a word that expects it.
        let text = if failures.may_be_spelt_in(text) { text } else { "" };
        let (mut code, mut comments) = (String::with_capacity(text.len()), Vec::new());
        for passage in lexicon::passages(lexicon, text) {
            code.push_str(&text[code.len()..passage.whole.start]);
            // A string may start a line, and so give its indentation.
            let mark = if passage.kind == PassageKind::Comment { " " } else { "\"" };
            code.push_str(mark);
            code.extend(std::iter::repeat_n(' ', passage.whole.end - code.len()));
            comments.extend((passage.kind == PassageKind::Comment).then(|| &text[passage.whole]));
        }
        code.push_str(&text[code.len()..]);

        let output = failures.refusal_extension.zip(file.path.rsplit_once('.'));
        let is_refused = file.path.split('/').any(|name| failures.refused_names.has(name))
            || comments.iter().any(|comment| has_mark(comment, failures.refusal_marks))
            || output
                .is_some_and(|(extension, (stem, _))| tree.text(&format!("{stem}.{extension}")).is_some());
        let is_unchecked = comments.iter().any(|comment| has_mark(comment, failures.file_pragmas));
        let (brackets, statements) = structure(&code);
        Reading {
            line_starts: [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect(),
            statements: if lexicon.indents_blocks { statements } else { Vec::new() },
            of_whole_file: Expectation::Meant
                .only_if(is_refused)
                .max(Expectation::Allowed.only_if(is_unchecked)),
            file,
            failures,
            text,
            code,
            brackets,
        }
    }

    pub fn expectation(&self, draft: &Draft) -> Expectation {
        let line = (draft.spot.position.line as usize).saturating_sub(1);
        let at = self.line_starts.get(line).map(|start| start + draft.spot.position.column as usize);
        let Some(at) = at.filter(|&at| self.code.is_char_boundary(at)) else { return self.of_whole_file };
        let errors = match draft.kind {
            FindingKind::SignatureDrift => self.failures.misfit_errors,
            FindingKind::DeletedDependency | FindingKind::BrokenReference | FindingKind::UnknownName => {
                self.failures.absence_errors
            }
            _ => Words::NONE,
        };
        let around = || self.brackets.iter().filter(|brackets| brackets.contains(&at));
        let by_calls = around().map(|brackets| self.by_call(brackets, at, errors));
        let at_run_time = by_calls.chain([self.by_blocks(at, errors)]).max().unwrap_or(Expectation::None);
        // A compiler refuses the test before it can run, if the project's build asks one.
        let is_compiled = self.file.rules().is_compiled(self.file);
        let at_run_time = if is_compiled { at_run_time.min(Expectation::Allowed) } else { at_run_time };

        // A pragma above code that was sound is there for another fault.
        let by_pragma = if draft.grounds.is_new { Expectation::Meant } else { Expectation::Allowed };
        let is_refused = around().any(|brackets| self.failures.refusing_calls.has(self.callee(brackets)));
        (self.of_whole_file.max(at_run_time))
            .max(by_pragma.only_if(self.has_pragma(line, at, draft.kind)))
            .max(Expectation::Meant.only_if(is_refused))
    }

    /// Whether one stands above the line, or above an argument of a call that does not fit.
    fn has_pragma(&self, line: usize, at: usize, kind: FindingKind) -> bool {
        let name_end = self.code.len() - self.code[at..].trim_start_matches(is_in_word).len();
        let arguments = self.brackets_at(name_end).filter(|_| kind == FindingKind::SignatureDrift);
        let above = &self.text[self.line_starts[line.saturating_sub(1)]..self.line_starts[line]];
        let mut places = [above].into_iter().chain(arguments.map(|it| &self.text[it.clone()]));
        places.any(|place| self.failures.line_pragmas.occur_in(place))
    }

    /// What a call expects of a function among its arguments.
    fn by_call(&self, brackets: &Range<usize>, at: usize, errors: Words) -> Expectation {
        let Failures { expecting_calls, matchers, negations, deferrals, failing_marks, .. } = self.failures;
        let arguments = self.arguments(brackets);
        let Some(own) = arguments.iter().find(|argument| argument.contains(&at)) else {
            return Expectation::None;
        };
        if !deferrals.occur_in(&self.code[own.start..at]) {
            return Expectation::None;
        }
        let callee = self.callee(brackets);
        if failing_marks.has(callee) {
            return Expectation::Meant;
        }
        if expecting_calls.has(callee) {
            return self.by_error(arguments.iter().find(|&other| other != own), errors);
        }
        // The members after it, as in `.not.toThrow(…)`.
        let rest = &self.code[brackets.end..];
        let chain =
            &rest[..rest.find(|it: char| !is_in_word(it) && !". \n".contains(it)).unwrap_or(rest.len())];
        let is_matched = chain.trim_start().starts_with('.') && words(chain).any(|word| matchers.has(word));
        if !is_matched || words(chain).any(|word| negations.has(word)) {
            return Expectation::None;
        }
        let given = self.brackets_at(brackets.end + chain.len()).map(|it| self.arguments(it));
        self.by_error(given.iter().flatten().next(), errors)
    }

    /// `expected` is the argument that says which error is awaited.
    fn by_error(&self, expected: Option<&Range<usize>>, errors: Words) -> Expectation {
        let Some(expected) = expected else { return Expectation::Meant.only_if(!errors.0.is_empty()) };
        let code = self.code[expected.clone()].trim();
        if words(code).any(|word| errors.has(word) || self.failures.general_errors.has(word)) {
            return Expectation::Meant;
        }
        // A variable may hold any error.
        let last_name = code.rsplit('.').next().unwrap_or(code);
        Expectation::Allowed.only_if(last_name.starts_with(char::is_lowercase))
    }

    /// What the indented blocks around a place expect, and the decorators above them.
    fn by_blocks(&self, at: usize, errors: Words) -> Expectation {
        let own = self.statements.partition_point(|statement| statement.start <= at);
        let (mut depth, mut expectation, mut is_above_header) = (usize::MAX, Expectation::None, false);
        for (index, statement) in self.statements[..own].iter().enumerate().rev() {
            let code = &self.code[statement.clone()];
            let is_decorator = is_above_header && code.trim_start().starts_with('@');
            is_above_header = indentation(code) < depth || is_decorator;
            if !is_above_header {
                if depth == 0 {
                    break;
                }
                continue;
            }
            depth = indentation(code);
            let first = self.brackets.partition_point(|brackets| brackets.start < statement.start);
            let calls = self.brackets[first..].iter().take_while(|it| it.start < statement.end);
            for brackets in calls.filter(|brackets| brackets.end <= at) {
                expectation = expectation.max(self.by_opening(brackets, errors));
            }
            let is_bare_mark = is_decorator
                && !code.contains('(')
                && words(code).last().is_some_and(|word| self.failures.failing_marks.has(word));
            expectation = expectation.max(Expectation::Meant.only_if(is_bare_mark));
            expectation = expectation.max(self.by_handlers(index, errors));
        }
        expectation
    }

    /// What a call expects of the block that it opens or decorates.
    fn by_opening(&self, brackets: &Range<usize>, errors: Words) -> Expectation {
        let Failures { expecting_calls, catching_calls, failing_marks, plain_mark_arguments, .. } =
            self.failures;
        let (callee, arguments) = (self.callee(brackets), self.arguments(brackets));
        if expecting_calls.has(callee) {
            return self.by_error(arguments.first(), errors);
        }
        if failing_marks.has(callee) {
            let mut keywords = arguments.iter().map(|it| words(&self.code[it.clone()]).next());
            let is_plain = keywords.all(|word| word.is_some_and(|word| plain_mark_arguments.has(word)));
            return if is_plain { Expectation::Meant } else { Expectation::Allowed };
        }
        let is_caught =
            catching_calls.has(callee) && words(&self.code[brackets.clone()]).any(|it| errors.has(it));
        Expectation::Allowed.only_if(is_caught)
    }

    /// Whether a statement opens a block whose handlers catch one of the errors.
    fn by_handlers(&self, opener: usize, errors: Words) -> Expectation {
        let mut codes = self.statements[opener..].iter().map(|statement| &self.code[statement.clone()]);
        let Some(((opening, handling), code)) = self.failures.handlers.zip(codes.next()) else {
            return Expectation::None;
        };
        let is_caught = words(code).next() == Some(opening)
            && codes
                .filter(|other| indentation(other) <= indentation(code))
                .take_while(|other| {
                    indentation(other) == indentation(code) && words(other).next() == Some(handling)
                })
                .any(|handler| words(handler.split(':').next().unwrap_or(handler)).any(|it| errors.has(it)));
        let is_tested = self.file.has_test_path && errors.0 == self.failures.misfit_errors.0;
        if is_tested { Expectation::Meant } else { Expectation::Allowed }.only_if(is_caught)
    }

    fn brackets_at(&self, start: usize) -> Option<&Range<usize>> {
        self.brackets.binary_search_by_key(&start, |it| it.start).ok().map(|place| &self.brackets[place])
    }

    fn callee(&self, brackets: &Range<usize>) -> &str {
        let before = self.code[..brackets.start].trim_end();
        &before[before.trim_end_matches(is_in_word).len()..]
    }

    fn arguments(&self, brackets: &Range<usize>) -> Vec<Range<usize>> {
        let (mut arguments, mut start, mut depth) = (Vec::new(), brackets.start + 1, 0);
        for (at, byte) in brackets.clone().zip(self.code[brackets.clone()].bytes()) {
            depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
            if depth == 0 || depth == 1 && byte == b',' {
                arguments.extend(Some(start..at).filter(|it| !self.code[it.clone()].trim().is_empty()));
                start = at + 1;
            }
            if depth == 0 {
                break;
            }
        }
        arguments
    }
}

impl Expectation {
    fn only_if(self, holds: bool) -> Expectation {
        if holds { self } else { Expectation::None }
    }
}

/// Whether a comment starts with one of the marks, and does not merely speak of it.
fn has_mark(comment: &str, marks: Words) -> bool {
    let first = comment.trim_start_matches(['/', '*', '{', ' ']);
    marks.iter().any(|mark| {
        let after = comment.strip_prefix(mark).or_else(|| first.strip_prefix(mark));
        // A rule drawn with the mark's last character is none.
        after.is_some_and(|after| !after.starts_with(|next| mark.ends_with(next)))
    })
}

/// The round brackets of some code, and its statements if each line that leaves none open ends one.
fn structure(code: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let (mut brackets, mut statements, mut open, mut start) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (at, byte) in code.bytes().chain([b'\n']).enumerate() {
        match byte {
            b'(' | b'[' | b'{' => open.push((at, byte)),
            b')' | b']' | b'}' => {
                let pair = open.pop().filter(|&(_, opening)| (opening, byte) == (b'(', b')'));
                brackets.extend(pair.map(|(opening, _)| opening..at + 1));
            }
            b'\n' if open.is_empty() && !code[..at].ends_with('\\') => {
                statements.extend(Some(start..at).filter(|it| !code[it.clone()].trim().is_empty()));
                start = at + 1;
            }
            _ => {}
        }
    }
    brackets.sort_unstable_by_key(|it| it.start);
    (brackets, statements)
}

fn indentation(statement: &str) -> usize {
    statement.len() - statement.trim_start().len()
}
