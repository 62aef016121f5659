//! Merges in what repair took out of the text: directives, erased macro uses and asides.

use itertools::Itertools;

use std::ops::Range;

use super::Extractor;
use super::frame::Spelled;
use super::grammar::{Field, Node, Syntax};
use super::literals::integer_value;
use super::outline::Level;
use super::paths::is_word;
use crate::facts::{
    Access, Decl, DeclId, Flags, Kind, Name, Origin, Param, Position, Site, Term, TermId, UnaryOp,
};
use crate::lang::cpp::flags::{self, SPREADS};
use crate::lang::cpp::preprocess::{Aside, Directive, DirectiveKind, ErasedUse, Repaired};
use crate::name;

/// A fragment is parsed as the body of this function.
const OPENING: &str = "void f(){";
/// Stands in a fragment for `##`. Both grammars allow it in an identifier.
const PASTE: u8 = b'$';

/// What the walk has not reached yet.
pub struct Pending<'a> {
    directives: &'a [Directive],
    erased: &'a [ErasedUse],
    asides: &'a [Aside],
}

impl<'a> Pending<'a> {
    pub fn new(repaired: &'a Repaired) -> Pending<'a> {
        Pending { directives: &repaired.directives, erased: &repaired.erased, asides: &repaired.asides }
    }
}

/// A piece of the text as saved that is parsed by itself. It has sites, and declares no symbol.
pub struct Fragment {
    source: Range<usize>,
    pub condition: Name,
}

impl Fragment {
    pub fn source_offset(&self, offset: usize) -> Option<usize> {
        Some(self.source.start + offset.checked_sub(OPENING.len())?).filter(|&at| at < self.source.end)
    }
}

fn take_first_if<'a, T>(items: &mut &'a [T], is_due: impl FnOnce(&T) -> bool) -> Option<&'a T> {
    items.first().filter(|first| is_due(first))?;
    items.split_off_first()
}

impl Extractor<'_> {
    /// Gives the open body the erased uses and asides that stood before an offset.
    pub(super) fn catch_up(&mut self, offset: usize) {
        if self.fragment.is_some() || self.muted {
            return;
        }
        while let Some(erased) = take_first_if(&mut self.pending.erased, |erased| erased.offset < offset) {
            let &ErasedUse { name, position, .. } = erased;
            let callee = self.add(Term::Name(name));
            let (access, term) = match erased.has_arguments {
                true => (Access::Call, self.add(Term::Call { callee, args: TermId::UNKNOWN })),
                false if erased.is_tested => {
                    (Access::Read, self.add(Term::Unary { op: UnaryOp::Tested, operand: callee }))
                }
                false => (Access::Read, callee),
            };
            let condition = self.repaired.condition(erased.offset);
            self.frame.builder.body.sites.push(Site {
                name,
                access,
                term,
                condition,
                position,
                origin: Origin::Written,
            });
            if name == name!("Q_PROPERTY") {
                self.qt_property(position, condition);
            }
        }
        self.catch_up_asides(offset);
    }

    pub(super) fn catch_up_asides(&mut self, offset: usize) {
        if self.fragment.is_some() || self.muted {
            return;
        }
        while let Some(aside) = take_first_if(&mut self.pending.asides, |aside| aside.offset < offset) {
            self.read_fragment(Fragment { source: aside.source.clone(), condition: aside.condition });
        }
    }

    pub(super) fn declare_directives_before(&mut self, position: Position) {
        while let Some(directive) = take_first_if(&mut self.pending.directives, |it| it.position < position) {
            self.directive(directive);
        }
    }

    fn directive(&mut self, directive: &Directive) {
        let when = |holds: bool, flags: Flags| if holds { flags } else { Flags::empty() };
        let (kind, flags) = match directive.kind {
            DirectiveKind::Include { angled } => (Kind::Import, when(angled, flags::SYSTEM)),
            DirectiveKind::Import { exported } => {
                (Kind::Import, Flags::MODULE | when(exported, Flags::EXPORTED))
            }
            DirectiveKind::Module { exported } => {
                (Kind::Module, when(exported, Flags::EXPORTED | Flags::DEFINITION))
            }
            DirectiveKind::Define { ref params, is_stub, is_list, .. } => {
                let flags = when(params.is_some(), Flags::FUNCTION_LIKE)
                    | when(is_stub, flags::STUB)
                    | when(is_list, SPREADS);
                (Kind::Macro, Flags::DEFINITION | flags | self.undefs.flags(directive).unwrap_or_default())
            }
            DirectiveKind::Undefine => match self.undefs.flags(directive) {
                Some(flags) => (Kind::Macro, flags),
                None => return,
            },
        };
        let &Directive { name, position, start_line, end_line, condition, .. } = directive;
        let signature = self.facts.signature(&directive.head);
        let decl = Decl {
            name,
            kind,
            flags,
            parent: self.function_around(start_line).filter(|_| kind == Kind::Macro),
            position,
            start_line,
            end_line,
            condition,
            signature,
            ..Decl::default()
        };
        let id = self.facts.declare(decl);
        if let DirectiveKind::Define { params, variadic, body, .. } = &directive.kind {
            self.define(id, params.as_deref(), *variadic, Fragment { source: body.clone(), condition });
        }
    }

    /// A macro that is defined inside a function is for use there, so it sees that function's class and
    /// namespaces. Its own name stays global.
    fn function_around(&self, line: u32) -> Option<DeclId> {
        let outline = self.facts.outline();
        let mut holders = std::iter::successors(self.last_declared, |&id| outline[id].parent);
        let function = holders.find(|&id| outline[id].kind.is_function() && outline[id].end_line > line)?;
        (outline[function].is_definition() && !outline[function].scope.is_empty()).then_some(function)
    }

    fn define(&mut self, id: DeclId, params: Option<&[Name]>, variadic: bool, body: Fragment) {
        let text = self.source.get(body.source.clone()).unwrap_or_default().trim();
        let names = params.unwrap_or_default();
        let param = |(index, &name)| Param {
            name,
            variadic: variadic && index + 1 == names.len(),
            ..Param::default()
        };
        self.facts.decl_mut(id).params = names.iter().enumerate().map(param).collect();
        if pastes_any(text, names) {
            self.facts.decl_mut(id).flags |= Flags::PASTES;
        }
        if params.is_none() {
            let bare = text.trim_start_matches('(').trim_end_matches(')').trim();
            if let Some(value) = integer_value(bare) {
                self.facts.decl_mut(id).ty = self.facts.term(Term::Name(Name::new(&value.to_string())));
            } else if text.starts_with(is_identifier_start) && text.chars().all(is_word) {
                self.facts.decl_mut(id).ty = self.facts.term(Term::Name(Name::new(text)));
            }
        }
        if !has_identifier(text) {
            return;
        }
        let outer = (std::mem::take(&mut self.frame), std::mem::take(&mut self.generics));
        self.frame.builder.body.owner = Some(id);
        for &name in names {
            self.bind(name, TermId::UNKNOWN, TermId::UNKNOWN);
        }
        if let Some(value) = self.read_fragment(body).filter(|value| value.is_known()) {
            self.frame.builder.body.results.push(value);
            self.facts.decl_mut(id).flags |= Flags::INFERRED;
        }
        let body = std::mem::replace(&mut self.frame, outer.0).builder.body;
        self.generics = outer.1;
        self.facts.add_body(body);
    }

    /// Adds a fragment's sites to the open body. Returns its value, if it is one expression.
    fn read_fragment(&mut self, fragment: Fragment) -> Option<TermId> {
        let code = self.source.get(fragment.source.clone())?;
        let text = as_function(code);
        let lines =
            [fragment.source.start, fragment.source.end].map(|at| self.repaired.source_position(at).line);
        self.fragment = Some(fragment);
        let Ok(tree) = self.parse(&text) else {
            self.misparsed.push(lines.into());
            self.fragment = None;
            return None;
        };
        let container = self.container;
        self.container.level = Level::Block;
        let block = tree.root().first().and_then(|function| function.field(Field::Body));
        let value =
            self.scoped(|this| match block.and_then(sole_expression).filter(|_| tree.errors.is_empty()) {
                Some(expression) => Some(this.expression(expression)),
                None => {
                    this.items(tree.root());
                    None
                }
            });
        self.fragment = None;
        self.container = container;
        value
    }

    /// The type of the `typeof` that stood at an offset.
    pub(super) fn type_of_operand(&mut self, offset: usize) -> TermId {
        let (at, typeofs) = (self.repaired.source_offset(offset), &self.repaired.typeofs);
        let Some((_, operand)) = typeofs
            .get(typeofs.partition_point(|it| it.0 < at))
            .filter(|it| it.0 == at && self.fragment.is_none())
        else {
            return self.add(Term::Infer);
        };
        let value = self
            .read_fragment(Fragment { source: operand.clone(), condition: self.repaired.condition(offset) });
        self.add(Term::TypeOf(value.unwrap_or_default()))
    }

    /// Whether a name follows the file's own `#undef` of it. In a macro, that depends on each use.
    pub(super) fn follows_undef(&self, Spelled { name, offset }: Spelled) -> bool {
        self.undefs.has(name)
            && self.fragment.is_none()
            && self.undefs.is_undefined(name, self.repaired.position(offset), self.repaired.condition(offset))
    }

    /// Whether a name in a fragment was put together with `##`, and so names nothing yet.
    pub(super) fn is_pasted(name: Name) -> bool {
        name.as_bytes().contains(&PASTE)
    }
}

fn sole_expression(block: Node) -> Option<Node> {
    let mut statements = block.children();
    let first = statements.next().filter(|first| first.kind() == Syntax::ExpressionStatement)?;
    if statements.next().is_none() { first.first() } else { None }
}

/// Whether `##` joins a parameter to a word.
fn pastes_any(code: &str, params: &[Name]) -> bool {
    code.split("##").tuple_windows().any(|(before, after)| {
        let left = before.trim_end().rsplit(|it| !is_word(it)).next().unwrap_or_default();
        let right = after.trim_start().split(|it| !is_word(it)).next().unwrap_or_default();
        !left.is_empty() && params.iter().any(|it| [left, right].contains(&it.as_str()))
    })
}

fn is_identifier_start(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

/// Most macros are made of literals alone, and are not worth a parse.
fn has_identifier(code: &str) -> bool {
    let outside_strings = code.split('"').step_by(2);
    outside_strings
        .flat_map(|part| part.split(|it| !is_word(it)))
        .any(|word| word.starts_with(is_identifier_start))
}

/// Wraps code in a function, and puts C of the same length in place of the preprocessor's operators.
fn as_function(code: &str) -> String {
    let mut bytes = code.as_bytes().to_vec();
    for at in memchr::memchr2_iter(b'\\', b'#', code.as_bytes()) {
        let rest = &code[at + 1..];
        match bytes[at] {
            b'\\' if rest.starts_with(['\n', '\r']) => bytes[at] = b' ',
            b'#' if rest.starts_with('#') => {
                let before = code[..at].trim_end_matches(' ');
                let end = code.len() - rest[1..].trim_start_matches(' ').len();
                match before.ends_with(is_word) {
                    true => bytes[before.len()..end].fill(PASTE),
                    false => bytes[at..end].fill(b' '),
                }
            }
            b'#' => bytes[at] = b' ',
            _ => {}
        }
    }
    let unclosed = |open: char, close: char| {
        let count = code.matches(open).count().saturating_sub(code.matches(close).count());
        close.to_string().repeat(count)
    };
    format!("{OPENING}{}\n{};{}}}", String::from_utf8_lossy(&bytes), unclosed('(', ')'), unclosed('{', '}'))
}
