//! Turns the marks of a query into declarations and sites.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::marks::{Mark, Role};
use crate::facts::leftovers::is_in_word;
use crate::facts::{
    Access, Body, Decl, DeclId, Facts, FactsBuilder, Flags, Kind, Local, LocalId, Name, Origin, Position,
    Site, Term, TermId,
};
use crate::index::language::conventions::Words;
use crate::index::language::{Language, Refusal, Source};

/// Each level repeats the names of those above it.
const MAX_DEPTH: usize = 200;
/// A longer receiver is an expression, and a longer head is cut.
const MAX_PATH_BYTES: usize = 100;
const MAX_HEAD_BYTES: usize = 400;
const BASE_NAMES: Words = Words("super parent");

struct Builder<'t> {
    language: &'static Language,
    text: &'t str,
    private_words: Words,
    reserved: &'t FxHashSet<&'static str>,
    line_starts: Vec<usize>,
    facts: FactsBuilder,
    /// The file, and then the declarations around the present place.
    open: Vec<Open<'t>>,
}

#[derive(Default)]
struct Open<'t> {
    whole: Range<usize>,
    kind: Option<Kind>,
    /// Its qualified name.
    scope: Name,
    body: Body,
    locals: FxHashMap<&'t str, LocalId>,
    bases: Vec<TermId>,
}

pub fn facts(
    &Source { language, text, .. }: &Source,
    private_words: Words,
    reserved: &FxHashSet<&'static str>,
    marks: Vec<Mark>,
    errors: Vec<Range<usize>>,
) -> Result<Facts, Refusal> {
    let line_starts =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect();
    let (facts, open) =
        (FactsBuilder::new(language.id, text), vec![Open { whole: 0..usize::MAX, ..Open::default() }]);
    let mut builder = Builder { language, text, private_words, reserved, line_starts, facts, open };
    for mark in marks {
        builder.take(mark);
        if builder.open.len() > MAX_DEPTH {
            return Err(Refusal::TooDeep(MAX_DEPTH));
        }
    }
    while !builder.open.is_empty() {
        builder.close();
    }
    for error in errors {
        let [first, last] = [error.start, error.end].map(|at| builder.position(at).line);
        builder.facts.gap(first, last);
    }
    Ok(builder.facts.finish())
}

impl<'t> Builder<'t> {
    fn take(&mut self, mark: Mark) {
        // `case a, b` declares two things in one node, side by side.
        let is_over = |it: &Open| {
            it.whole.end <= mark.whole.start || mark.role == Role::Declared && it.whole == mark.whole
        };
        while self.open.last().is_some_and(is_over) {
            self.close();
        }
        let is_in_code = self.innermost().kind.is_some_and(|it| it.is_function() || it.is_data());
        match mark.role {
            Role::Declared if mark.kind == Kind::Variable && is_in_code => self.local(&mark),
            Role::Declared => self.declare(&mark),
            Role::Package => {
                if self.innermost().kind == Some(Kind::Namespace) {
                    self.close();
                }
                let whole = mark.whole.start..self.text.len();
                self.declare(&Mark { kind: Kind::Namespace, whole, ..mark });
            }
            Role::Local => self.local(&mark),
            Role::Ignored => {
                self.facts.account_for(self.spelt(&mark.name), self.position(mark.name.start).line)
            }
            _ => self.site(&mark),
        }
    }

    fn declare(&mut self, mark: &Mark) {
        let (separator, around) = (self.language.separator, self.innermost());
        let (parent, outer, holder) = (around.body.owner, around.scope, around.kind);
        let written = self.spelt(&mark.name);
        let (path, name) = match mark.flags.contains(Flags::TEST) {
            true => ("", written),
            false => written.rsplit_once(separator).unwrap_or(("", written)),
        };
        let owner = mark.owner.as_ref().map_or("", |it| self.spelt(it));
        let qualified =
            |parts: &[&str]| Name::new(&itertools::join(parts.iter().filter(|it| !it.is_empty()), separator));
        let is_member = holder.is_some_and(|it| it.is_type() || it == Kind::Impl);
        let (before, head) = self.head(mark);
        let mut decl = Decl {
            name: Name::new(name),
            kind: match mark.kind {
                Kind::Function if is_member && !mark.flags.contains(Flags::TEST) => Kind::Method,
                Kind::Variable if is_member => Kind::Field,
                kind => kind,
            },
            flags: mark.flags,
            parent,
            scope: qualified(&[&outer, owner, path]),
            position: self.position(mark.name.end.saturating_sub(name.len())),
            start_line: self.position(mark.whole.start).line,
            end_line: self.position(self.text[..mark.whole.end].trim_end().len()).line,
            signature: self.facts.signature(head),
            ..Decl::default()
        };
        decl.flags.set(Flags::PRIVATE, before.split_whitespace().any(|word| self.private_words.has(word)));
        if !owner.is_empty() {
            decl.qualifier = self.facts.term(Term::Name(Name::new(owner)));
        }
        if let Some(ty) = self.type_name(mark) {
            decl.ty = self.facts.term(Term::Name(ty));
        }
        let (kind, scope) = (Some(decl.kind), qualified(&[&decl.scope, name]));
        let body = Body { owner: Some(self.facts.declare(decl)), ..Body::default() };
        self.open.push(Open { whole: mark.whole.clone(), kind, scope, body, ..Open::default() });
    }

    /// What stands before a declaration's name on its line, and its head: up to its body, or the end of that line.
    fn head(&self, mark: &Mark) -> (&'t str, &'t str) {
        let line_start = mark.name.start - self.position(mark.name.start).column as usize;
        let earliest = self.text.ceil_char_boundary(mark.name.start.saturating_sub(MAX_HEAD_BYTES));
        let start = mark.whole.start.max(line_start).max(earliest).min(mark.name.start);
        let limit = self.text.floor_char_boundary(mark.whole.end.min(mark.name.end + MAX_HEAD_BYTES));
        let (rest, mut depth) = (self.text.get(mark.name.end..limit).unwrap_or_default(), 0usize);
        let is_function = mark.kind.is_function();
        let length = rest.find(|it| {
            match it {
                '(' | '[' => depth += 1,
                ')' | ']' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && (matches!(it, '{' | '\n' | ';') || it == '=' && is_function)
        });
        (&self.text[start..mark.name.start], &self.text[start..mark.name.end + length.unwrap_or(rest.len())])
    }

    fn close(&mut self) {
        let Some(Open { body, bases, .. }) = self.open.pop() else { return };
        if let Some(owner) = body.owner.filter(|_| !bases.is_empty()) {
            self.set_bases(owner, &bases);
        }
        self.facts.add_body(body);
    }

    fn set_bases(&mut self, class: DeclId, bases: &[TermId]) {
        let list = self.facts.list(bases);
        self.facts.decl_mut(class).bases = list;
    }

    fn local(&mut self, mark: &Mark) {
        let (name, ty) = (self.spelt(&mark.name), self.type_name(mark));
        // A second assignment makes no new variable.
        if ty.is_some() || !self.innermost().locals.contains_key(name) {
            self.add_local(name, ty);
        }
    }

    fn add_local(&mut self, name: &'t str, ty: Option<Name>) -> LocalId {
        let open = self.innermost();
        let ty = ty.map_or(TermId::UNKNOWN, |it| open.body.terms.add(Term::Name(it)));
        let id = open.body.add_local(Local { name: Name::new(name), ty, value: TermId::UNKNOWN });
        open.locals.insert(name, id);
        id
    }

    /// The local of that name, which is copied if it belongs to an outer body.
    fn find_local(&mut self, name: &'t str) -> Option<LocalId> {
        let (distance, open, id) = self
            .open
            .iter()
            .rev()
            .enumerate()
            .find_map(|(far, it)| Some((far, it, *it.locals.get(name)?)))?;
        let ty = open.body.terms.last_name(open.body.local(id)?.ty);
        Some(if distance == 0 { id } else { self.add_local(name, ty) })
    }

    fn site(&mut self, mark: &Mark) {
        let written = self.spelt(&mark.name);
        let word = written.rsplit(['.', '\\', ':']).next().unwrap_or(written);
        let may_be_local = mark.owner.is_none() && matches!(mark.role, Role::Apply | Role::Bare | Role::Read);
        let local = may_be_local.then(|| self.find_local(word)).flatten();
        if word.is_empty()
            || local.is_some() && mark.role != Role::Apply
            || mark.owner.is_none() && self.reserved.contains(word)
        {
            return;
        }
        let name = Name::new(word);
        let named = match (&mark.owner, local) {
            (Some(receiver), _) => Term::Member { object: self.receiver(receiver), name, arrow: false },
            (None, Some(local)) => Term::Local(local),
            (None, None) => Term::Name(name),
        };
        let (mut term, position) = (self.add(named), self.position(mark.name.end - word.len()));
        let access = match mark.role {
            Role::Type | Role::Base => Access::Type,
            Role::Read => Access::Read,
            _ => Access::Call,
        };
        if access == Access::Call {
            term = self.add(Term::Call { callee: term, args: TermId::UNKNOWN });
        }
        let base = (mark.role == Role::Base).then(|| self.facts.term(Term::Name(name)));
        let open = self.innermost();
        open.bases.extend(base);
        open.body.sites.push(Site {
            name,
            access,
            term,
            condition: Name::EMPTY,
            position,
            origin: Origin::Written,
        });
    }

    /// Only a plain path says anything of what it holds.
    fn receiver(&mut self, range: &Range<usize>) -> TermId {
        let path = self.spelt(range).trim_end_matches(['?', '!']);
        let is_joint = |it: char| matches!(it, '.' | ':' | '\\' | '-' | '>' | '?');
        if path.len() > MAX_PATH_BYTES
            || !path.chars().all(|it| is_in_word(it) || is_joint(it) || "$@".contains(it))
        {
            return TermId::UNKNOWN;
        }
        let own_names = self.language.conventions.own_type_names;
        let term = match path.split(is_joint).filter(|it| !it.is_empty()).collect::<SmallVec<[_; 4]>>()[..] {
            [word] if BASE_NAMES.has(word) && own_names.has(word) => Term::Super,
            [word] if own_names.has(word) => Term::This,
            [word] => self.find_local(word).map_or_else(|| Term::Name(Name::new(word)), Term::Local),
            [.., first, last] => {
                let object = if own_names.has(first) { self.add(Term::This) } else { TermId::UNKNOWN };
                Term::Member { object, name: Name::new(last), arrow: false }
            }
            [] => return TermId::UNKNOWN,
        };
        self.add(term)
    }

    /// The last name of a type, without its arguments and its marks.
    fn type_name(&self, mark: &Mark) -> Option<Name> {
        let written = self.spelt(mark.ty.as_ref()?).trim_start_matches(['?', '*', '\\']);
        let (path, rest) = written
            .split_at(written.find(|it| !is_in_word(it) && !".:\\".contains(it)).unwrap_or(written.len()));
        let last = path.rsplit(|it| !is_in_word(it)).next()?;
        (!last.is_empty() && !rest.starts_with([' ', '|'])).then(|| Name::new(last))
    }

    fn add(&mut self, term: Term) -> TermId {
        self.innermost().body.terms.add(term)
    }

    fn innermost(&mut self) -> &mut Open<'t> {
        self.open.last_mut().expect("the file stays open until the end")
    }

    fn spelt(&self, range: &Range<usize>) -> &'t str {
        self.text.get(range.clone()).unwrap_or_default().trim_start_matches(':')
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position { line: line as u32, column: (offset - self.line_starts[line - 1]) as u32 }
    }
}
