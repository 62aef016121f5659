//! Works out the values in a file's http, following names into other files and calls into functions.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use crate::facts::http::{Call, Value};
use crate::facts::{Access, Body, Flags, Kind, Name, Position, Site, Term};
use crate::index::{DeclRef, File, FileId};
use crate::resolve::{Memo, Resolver};

/// Stands in a text for what the source does not give. No literal holds it.
pub const HOLE: char = '\0';

/// Definitions can be cyclic, and each can branch.
const MAX_DEPTH: u32 = 48;
const MAX_STEPS: u32 = 4096;
const MAX_CHOICES: usize = 64;
const MAX_TEXT_BYTES: usize = 2048;
const MAX_TURNS: usize = 256;

static UNKNOWN: Value = Value::Unknown;

/// Where a value is written, and what the functions around it were passed.
#[derive(Clone)]
pub struct Place<'s> {
    pub file: &'s File,
    passed: Option<Rc<Passed<'s>>>,
}

struct Passed<'s> {
    function: Position,
    call: &'s Call,
    caller: Place<'s>,
    outer: Option<Rc<Passed<'s>>>,
}

#[derive(Clone)]
pub struct Held<'s> {
    pub value: &'s Value,
    pub place: Place<'s>,
}

impl<'s> Place<'s> {
    pub fn top(file: &'s File) -> Place<'s> {
        Place { file, passed: None }
    }

    pub fn hold(&self, value: &'s Value) -> Held<'s> {
        Held { value, place: self.clone() }
    }

    /// The inside of a function of this place, during one call of it.
    pub fn entered(&self, function: Position, call: &'s Call, caller: &Place<'s>) -> Place<'s> {
        let passed = Passed { function, call, caller: caller.clone(), outer: self.passed.clone() };
        Place { file: self.file, passed: Some(Rc::new(passed)) }
    }

    fn passed_to(&self, function: Position) -> Option<&Passed<'s>> {
        std::iter::successors(self.passed.as_deref(), |it| it.outer.as_deref())
            .find(|it| it.function == function)
    }
}

pub struct Evaluator<'r, 's> {
    pub resolver: &'r Resolver<'s>,
    referents: Memo<(FileId, u32, u32), Option<DeclRef>>,
    handlers: Memo<(FileId, u32, u32), Option<DeclRef>>,
    heirs: Memo<DeclRef, Vec<DeclRef>>,
    depth: Cell<u32>,
    steps: Cell<u32>,
    /// Which item each loop is at, and how many the longest list has.
    turn: Cell<usize>,
    turns: Cell<usize>,
}

impl<'r, 's> Evaluator<'r, 's> {
    pub fn new(resolver: &'r Resolver<'s>) -> Self {
        let (referents, handlers, heirs, depth, steps, turn, turns) = Default::default();
        Evaluator { resolver, referents, handlers, heirs, depth, steps, turn, turns }
    }

    /// Reads one fact. One that is in a loop is read for each item, so that an item's fields stay together.
    pub fn each_turn(&self, mut read: impl FnMut()) {
        self.turns.set(1);
        for turn in (0..MAX_TURNS).take_while(|&turn| turn < self.turns.get()) {
            self.turn.set(turn);
            self.steps.set(0);
            read();
        }
    }

    /// What a value may be, with no name, call or choice left at its top. Empty if it is not given.
    pub fn reduce(&self, held: Held<'s>) -> Vec<Held<'s>> {
        let unknown = vec![held.place.hold(&UNKNOWN)];
        self.bounded(|| self.step(held).into_iter().take(MAX_CHOICES).collect()).unwrap_or(unknown)
    }

    /// The texts that a value may be, or that it lists. Those with holes go if there is a whole one.
    pub fn texts(&self, held: Held<'s>) -> Vec<String> {
        let spell = || {
            let texts =
                self.reduce(held.clone()).into_iter().flat_map(|it| self.spell(it)).unique().collect_vec();
            // A function that cannot be followed, and is given a path, probably puts a base or a query around it.
            let is_opaque = !texts.is_empty() && !texts.iter().any(|it| it.contains('/'));
            let given = if let Value::Result(call) = held.value
                && is_opaque
            {
                call.arguments.first()
            } else {
                None
            };
            let paths = given
                .into_iter()
                .flat_map(|it| self.texts(held.place.hold(it)))
                .filter(|it| it.starts_with('/'));
            Some(paths.map(|path| format!("{HOLE}{path}")).collect_vec())
                .filter(|it| !it.is_empty())
                .unwrap_or(texts)
        };
        let mut texts = self.bounded(spell).unwrap_or_else(|| vec![HOLE.into()]);
        texts.truncate(MAX_CHOICES);
        if texts.len() > 1 {
            texts.retain(|text| text.chars().ne([HOLE]));
        }
        texts
    }

    /// The labels of the routes whose URLs a value may start with.
    pub fn labels(&self, held: Held<'s>) -> Vec<Name> {
        let label = |held: Held<'s>| match held.value {
            Value::Labelled(label) => vec![*label],
            Value::Join(parts) => parts
                .first()
                .and_then(|it| self.bounded(|| self.labels(held.place.hold(it))))
                .unwrap_or_default(),
            _ => Vec::new(),
        };
        self.reduce(held).into_iter().flat_map(label).collect()
    }

    /// The declaration that the name at a position means, if no guess is needed to tell.
    pub fn referent(&self, file: &File, at: Position) -> Option<DeclRef> {
        self.referents.get_or((file.id, at.line, at.column), || match site_at(file, at) {
            Some((body, site)) => self.resolver.referent_of_site(file.id, &body, &site),
            None => {
                let mut decls = file.outline().decls();
                let (id, _) = decls.find(|(_, decl)| decl.position == at && decl.is_listed())?;
                self.resolver.referent_of_decl(DeclRef { file: file.id, id })
            }
        })
    }

    /// As [`Self::referent`], but where `users` is made as `{ list }`, `users.list` means that `list`.
    pub fn handler(&self, file: &File, at: Position) -> Option<DeclRef> {
        self.handlers.get_or((file.id, at.line, at.column), || match self.referent(file, at) {
            Some(field) if self.resolver.decl(field).kind == Kind::Field => {
                self.read_in(field, self.resolver.decl(field).name).or(Some(field))
            }
            Some(other) => Some(other),
            None => {
                let (body, site) = site_at(file, at)?;
                let Term::Member { object, .. } = body.terms.get(site.term) else { return None };
                let holder =
                    self.resolver.referent_of_site(file.id, &body, &Site { term: object, ..site })?;
                self.read_in(holder, site.name)
            }
        })
    }

    /// What a name means that stands alone in the value of a variable or a field.
    fn read_in(&self, holder: DeclRef, name: Name) -> Option<DeclRef> {
        let (file, decl) = (self.resolver.file(holder.file), self.resolver.decl(holder));
        if !decl.kind.is_data() {
            return None;
        }
        let is_it = |body: &Body, site: &Site| {
            site.name == name
                && site.access == Access::Read
                && (decl.start_line..=decl.end_line).contains(&site.position.line)
                && !matches!(body.terms.get(site.term), Term::Member { .. })
        };
        let bodies = file.facts.bodies();
        let (body, site) = bodies
            .iter()
            .find_map(|body| Some((body, body.sites.iter().find(|&site| is_it(body, site))?)))?;
        self.resolver.referent_of_site(file.id, body, site)
    }

    fn bounded<T>(&self, step: impl FnOnce() -> T) -> Option<T> {
        self.steps.update(|steps| steps.saturating_add(1));
        if self.depth.get() >= MAX_DEPTH || self.steps.get() >= MAX_STEPS {
            return None;
        }
        self.depth.update(|depth| depth + 1);
        let result = step();
        self.depth.update(|depth| depth - 1);
        Some(result)
    }

    fn step(&self, held: Held<'s>) -> Vec<Held<'s>> {
        let place = &held.place;
        let reduce = |value| self.reduce(place.hold(value));
        match held.value {
            Value::Either(choices) => choices.iter().flat_map(reduce).collect(),
            Value::Or(first, second) => {
                let mut choices = self.reduce(place.hold(first));
                if choices.is_empty() || choices.iter().any(|it| may_be_nothing(it.value)) {
                    choices.extend(self.reduce(place.hold(second)));
                }
                choices
            }
            Value::Defaulted(given, default) => {
                let mut choices = self.reduce(place.hold(given));
                if choices.iter().all(|it| matches!(it.value, Value::Parameter(..))) {
                    choices.extend(self.reduce(place.hold(default)));
                }
                choices
            }
            Value::Named(at) => self.named(place, *at),
            Value::Field(whole, name, at) => {
                let field = |whole| self.field(&whole, *name).unwrap_or_else(|| self.named(place, *at));
                reduce(whole).into_iter().flat_map(field).collect()
            }
            Value::Item(list) => reduce(list).iter().flat_map(|list| self.item(list)).collect(),
            Value::Result(call) => {
                reduce(&call.callee).iter().flat_map(|callee| self.result(callee, call, place)).collect()
            }
            Value::Parameter(function, index) if let Some(passed) = place.passed_to(*function) => {
                let argument = passed.call.arguments.get(*index as usize);
                argument.map(|value| self.reduce(passed.caller.hold(value))).unwrap_or_default()
            }
            _ => vec![held.clone()],
        }
    }

    fn named(&self, place: &Place<'s>, at: Position) -> Vec<Held<'s>> {
        let defined = |decl: DeclRef| {
            let file = self.resolver.file(decl.file);
            let value = file.outline().http()?.definition(self.resolver.decl(decl).position)?;
            Some(Place::top(file).hold(value))
        };
        let is_written = at != Position::default();
        let Some(decl) = is_written.then(|| self.referent(place.file, at)).flatten() else {
            return vec![place.hold(&UNKNOWN)];
        };
        let definitions = defined(decl).map_or_else(
            || self.in_subclasses(decl).into_iter().filter_map(defined).collect(),
            |it| vec![it],
        );
        if definitions.is_empty() {
            vec![place.hold(&UNKNOWN)]
        } else {
            definitions.into_iter().flat_map(|it| self.reduce(it)).collect()
        }
    }

    /// What subclasses put in the place of an abstract member.
    fn in_subclasses(&self, member: DeclRef) -> Vec<DeclRef> {
        let (resolver, declared) = (self.resolver, self.resolver.decl(member));
        let Some(class) = resolver.parent(member).filter(|_| declared.has(Flags::ABSTRACT)) else {
            return Vec::new();
        };
        self.heirs.get_or(member, || {
            let is_heir = |&it: &DeclRef| {
                resolver.parent(it).is_some_and(|own| {
                    resolver.ancestors(&resolver.symbol(own)).iter().any(|it| it.at == class)
                })
            };
            let namesakes = resolver.entries(declared.name).iter().map(|entry| entry.decl);
            namesakes
                .filter(|&it| resolver.file(it.file).outline().http().is_some())
                .filter(is_heir)
                .collect()
        })
    }

    /// `None` where the whole is no record, or is spread from one that is not known and may have the field.
    fn field(&self, whole: &Held<'s>, name: Name) -> Option<Vec<Held<'s>>> {
        let Value::Record(fields) = whole.value else { return None };
        let mut is_known = true;
        for (field, value) in fields.iter().rev() {
            if *field == name {
                return Some(self.reduce(whole.place.hold(value)));
            }
            let spread = if field.is_empty() { self.reduce(whole.place.hold(value)) } else { Vec::new() };
            for inner in spread {
                match self.bounded(|| self.field(&inner, name)).flatten() {
                    Some(found) if !found.is_empty() => return Some(found),
                    found => is_known &= found.is_some(),
                }
            }
        }
        is_known.then(Vec::new)
    }

    fn item(&self, list: &Held<'s>) -> Vec<Held<'s>> {
        let Value::List(items) = list.value else { return vec![list.place.hold(&UNKNOWN)] };
        self.turns.update(|turns| turns.max(items.len()));
        self.reduce(list.place.hold(items.get(self.turn.get()).unwrap_or(&UNKNOWN)))
    }

    fn result(&self, callee: &Held<'s>, call: &'s Call, caller: &Place<'s>) -> Vec<Held<'s>> {
        let Value::Function(function, result) = callee.value else { return vec![caller.hold(&UNKNOWN)] };
        self.reduce(callee.place.entered(*function, call, caller).hold(result))
    }

    fn spell(&self, held: Held<'s>) -> Vec<String> {
        let given = |value| {
            let texts = self.texts(held.place.hold(value));
            if texts.is_empty() { vec![HOLE.into()] } else { texts }
        };
        let append = |heads: Vec<String>, part| {
            let joined = heads.into_iter().cartesian_product(given(part)).map(|(head, tail)| head + &tail);
            joined
                .take(MAX_CHOICES)
                .map(|it| if it.len() > MAX_TEXT_BYTES { HOLE.into() } else { it })
                .collect()
        };
        match held.value {
            Value::Text(text) => vec![text.to_string()],
            Value::Join(parts) => parts.iter().fold(vec![String::new()], append),
            Value::List(items) => items.iter().flat_map(given).collect(),
            _ => vec![HOLE.into()],
        }
    }
}

/// Whether a reduced value may be missing or empty.
fn may_be_nothing(value: &Value) -> bool {
    match value {
        Value::Text(text) => text.is_empty(),
        other => matches!(other, Value::Unknown | Value::Parameter(..)),
    }
}

/// The use of a name that starts at a position.
pub fn site_at(file: &File, at: Position) -> Option<(Arc<Body>, Site)> {
    file.facts.bodies().iter().find_map(|body| {
        let site = body.sites.get(body.sites.partition_point(|site| site.position < at))?;
        (site.position == at && site.is_spelled()).then(|| (body.clone(), *site))
    })
}
