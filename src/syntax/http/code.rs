//! The bodies of a file as frameworks see them: calls with their parts, and what gives each name its value.

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::MAX_DEPTH;
use crate::facts::{Body, DeclId, Kind, LocalId, Name, Origin, Outline, Position, Term, TermId, UnaryOp};
use crate::syntax::walk::Walk;
use crate::syntax::walk::details::{Detail, Details, Lambda, Piece, Source};

/// A name that is assigned more often has no value worth following.
const MAX_ASSIGNMENTS: usize = 8;

/// A term of one of the file's bodies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Expr {
    body: usize,
    term: TermId,
}

impl Expr {
    pub(super) fn beside(self, term: TermId) -> Expr {
        Expr { term, ..self }
    }

    pub(super) fn is_after(self, other: Expr) -> bool {
        self.term > other.term
    }
}

#[derive(Clone, Copy)]
pub struct CallParts<'w> {
    pub whole: Expr,
    pub callee: Expr,
    /// The callee's last name.
    pub word: &'static str,
    pub receiver: Option<Expr>,
    given: &'w [TermId],
    body: &'w Body,
}

impl<'w> CallParts<'w> {
    /// Those that are passed by place.
    pub fn arguments(self) -> impl Iterator<Item = Expr> + use<'w> {
        let is_placed = move |term: &&TermId| !matches!(self.body.terms.get(**term), Term::Named { .. });
        self.given.iter().filter(is_placed).map(move |&term| self.whole.beside(term))
    }

    pub fn argument(self, place: usize) -> Option<Expr> {
        self.arguments().nth(place)
    }

    pub fn keywords(self, keyword: &str) -> impl Iterator<Item = Expr> {
        self.given.iter().filter_map(move |&term| match self.body.terms.get(term) {
            Term::Named { name, value } if *name == *keyword => Some(self.whole.beside(value)),
            _ => None,
        })
    }

    pub fn keyword(self, keyword: &str) -> Option<Expr> {
        self.keywords(keyword).next()
    }

    pub fn passed(self, place: usize, keyword: &str) -> Option<Expr> {
        self.argument(place).or_else(|| self.keyword(keyword))
    }
}

struct Sheet<'w> {
    body: &'w Body,
    details: &'w Details,
    /// Where the last name of each term stands.
    positions: OnceCell<FxHashMap<TermId, Position>>,
    parents: OnceCell<Vec<TermId>>,
}

pub struct Code<'w> {
    pub(super) walk: &'w Walk<'w>,
    sheets: Vec<Sheet<'w>>,
    by_owner: FxHashMap<Option<DeclId>, usize>,
    /// By their holders and their names.
    decls: FxHashMap<(Option<DeclId>, Name), SmallVec<[DeclId; 1]>>,
    /// What is assigned to variables and members, by their names.
    assignments: FxHashMap<Name, Vec<(Expr, Expr)>>,
}

impl<'w> Code<'w> {
    pub(super) fn new(walk: &'w Walk<'w>) -> Code<'w> {
        let sheet =
            |(body, details)| Sheet { body, details, positions: OnceCell::new(), parents: OnceCell::new() };
        let sheets = walk.bodies().map(sheet).collect_vec();
        let by_owner = sheets.iter().enumerate().map(|(at, sheet)| (sheet.body.owner, at)).collect();
        let mut code =
            Code { walk, sheets, by_owner, decls: FxHashMap::default(), assignments: FxHashMap::default() };
        for (id, decl) in
            code.outline().decls().filter(|(_, decl)| !matches!(decl.kind, Kind::Using | Kind::Type))
        {
            code.decls.entry((decl.parent, decl.name)).or_default().push(id);
        }
        for (place, value) in code.all_assignments().collect_vec() {
            code.assignments.entry(code.last_name(place)).or_default().push((place, value));
        }
        code
    }

    pub fn outline(&self) -> &'w Outline {
        self.walk.facts.outline()
    }

    pub fn term(&self, expr: Expr) -> Term {
        self.sheets[expr.body].body.terms.get(expr.term)
    }

    pub fn owner(&self, expr: Expr) -> Option<DeclId> {
        self.sheets[expr.body].body.owner
    }

    pub(super) fn detail(&self, expr: Expr) -> Option<&'w Detail> {
        let all = &self.sheets[expr.body].details.of_terms;
        let from = &all[all.partition_point(|it| it.0 <= expr.term).checked_sub(1)?];
        (from.0 == expr.term).then_some(&from.1)
    }

    pub(super) fn strings(&self) -> impl Iterator<Item = &'w Detail> {
        self.sheets.iter().flat_map(|sheet| &sheet.details.of_terms).map(|it| &it.1)
    }

    /// The calls that are written, and the annotations, with the inner ones of each body first.
    pub fn calls(&self) -> impl Iterator<Item = CallParts<'w>> {
        (0..self.sheets.len()).flat_map(|body| self.calls_of(body))
    }

    pub fn calls_in(&self, owner: Option<DeclId>) -> impl Iterator<Item = CallParts<'w>> {
        self.by_owner.get(&owner).into_iter().flat_map(|&body| self.calls_of(body))
    }

    /// The calls in a lambda, the last first.
    pub fn calls_inside(&self, lambda: Expr) -> impl Iterator<Item = CallParts<'w>> {
        let start = self.lambda(lambda).map_or(usize::MAX, |it| it.range.start);
        let all = &self.sheets[lambda.body].details.of_terms;
        let earlier = all[..all.partition_point(|it| it.0 < lambda.term)].iter().rev();
        let ends = earlier.filter_map(
            |(term, detail)| if let Detail::End(end) = detail { Some((*term, *end)) } else { None },
        );
        ends.take_while(move |it| it.1 > start).filter_map(move |it| self.call(lambda.beside(it.0)))
    }

    fn calls_of(&self, body: usize) -> impl Iterator<Item = CallParts<'w>> {
        let ends = self.sheets[body].details.of_terms.iter().filter(|it| matches!(it.1, Detail::End(_)));
        ends.filter_map(move |&(term, _)| self.call(Expr { body, term }))
    }

    /// The decorators, annotations or attributes of a declaration.
    pub fn decorators(&self, decl: DeclId) -> impl Iterator<Item = CallParts<'w>> {
        self.calls_in(Some(decl)).filter(|&call| self.decorated(call).is_some())
    }

    pub fn decorated(&self, call: CallParts) -> Option<DeclId> {
        self.owner(call.whole)
            .filter(|&owner| self.position(call.whole).is_some_and(|at| at < self.outline()[owner].position))
    }

    pub fn all_assignments(&self) -> impl Iterator<Item = (Expr, Expr)> {
        self.sheets.iter().enumerate().flat_map(|(body, sheet)| {
            sheet
                .details
                .assignments
                .iter()
                .map(move |&(place, value)| (Expr { body, term: place }, Expr { body, term: value }))
        })
    }

    /// The expression without what changes no value, such as a cast.
    pub fn plain(&self, expr: Expr) -> Expr {
        let inner = |&expr: &Expr| match (self.detail(expr), self.term(expr)) {
            (Some(&Detail::Same(inner) | &Detail::Awaited(inner)), _) => Some(expr.beside(inner)),
            (Some(_), _) => None,
            (
                _,
                Term::Cast { value: inner, .. }
                | Term::Unpack { value: inner, .. }
                | Term::Apply { generic: inner, .. },
            )
            | (
                _,
                Term::Reference(inner) | Term::Unary { op: UnaryOp::Await | UnaryOp::Tested, operand: inner },
            ) => Some(expr.beside(inner)),
            _ => None,
        };
        std::iter::successors(Some(expr), inner).take(MAX_DEPTH).last().unwrap_or(expr)
    }

    pub fn call(&self, expr: Expr) -> Option<CallParts<'w>> {
        let (whole, body) = (self.plain(expr), self.sheets[expr.body].body);
        let (Term::Call { callee, args } | Term::New { ty: callee, args }) = self.term(whole) else {
            return None;
        };
        let callee = self.plain(whole.beside(callee));
        let (word, receiver) = (self.last_name(callee).as_str(), self.object(callee));
        let is_written = matches!(self.detail(whole), None | Some(Detail::End(_)))
            && !matches!(self.term(callee), Term::Builtin(_));
        is_written.then(|| CallParts { whole, callee, word, receiver, given: body.terms.items(args), body })
    }

    /// The `a` of `a.b`.
    pub fn object(&self, member: Expr) -> Option<Expr> {
        let Term::Member { object, .. } = self.term(member) else { return None };
        Some(member.beside(object))
    }

    /// The `a` of `a::b`.
    pub fn scope(&self, path: Expr) -> Option<Expr> {
        let Term::Scoped { scope, .. } = self.term(path) else { return None };
        Some(path.beside(scope))
    }

    pub fn last_name(&self, expr: Expr) -> Name {
        let (expr, body) = (self.plain(expr), self.sheets[expr.body].body);
        match self.term(expr) {
            Term::Local(id) => body.local(id).map(|local| local.name),
            _ => body.terms.last_name(expr.term),
        }
        .unwrap_or_default()
    }

    /// Where the last name of an expression, or of its callee, stands.
    pub fn position(&self, expr: Expr) -> Option<Position> {
        let sheet = &self.sheets[expr.body];
        let positions = sheet.positions.get_or_init(|| {
            let annotations =
                sheet.details.annotations.iter().map(|&(term, at)| (term, self.walk.position(at)));
            let mut positions = FxHashMap::default();
            for (term, at) in sheet
                .body
                .sites
                .iter()
                .filter(|it| it.origin == Origin::Written)
                .map(|it| (it.term, it.position))
                .chain(annotations)
            {
                let site = expr.beside(term);
                for named in [site, self.call(site).map_or(self.plain(site), |call| call.callee)] {
                    positions.entry(named.term).or_insert(at);
                }
            }
            positions
        });
        let imports = |(_, decl): &(DeclId, &crate::facts::Decl)| {
            decl.kind == Kind::Import && self.outline().terms.get(decl.ty) == self.term(expr)
        };
        let imported = || self.outline().decls().find(imports).map(|(_, decl)| decl.position);
        positions
            .get(&expr.term)
            .copied()
            .or_else(|| matches!(self.term(expr), Term::Module(_)).then(imported)?)
    }

    pub fn parent(&self, expr: Expr) -> Expr {
        let sheet = &self.sheets[expr.body];
        let parents = sheet.parents.get_or_init(|| sheet.body.terms.parents());
        expr.beside(parents.get(expr.term.index()).copied().unwrap_or_default())
    }

    /// The call that goes on from a value, as `a.b()` does from `a`.
    pub fn next_call(&self, expr: Expr) -> Option<CallParts<'w>> {
        let member = self.parent(expr);
        self.call(self.parent(member)).filter(|call| call.callee == member && call.receiver.is_some())
    }

    pub fn is_awaited(&self, expr: Expr) -> bool {
        matches!(self.detail(self.parent(self.parent(expr))), Some(Detail::Awaited(_)))
    }

    /// The text of a string that is written right there.
    pub fn literal(&self, expr: Expr) -> Option<&'w str> {
        let Detail::Text(range) = self.detail(self.plain(expr))? else { return None };
        Some(self.walk.text_at(range.clone()))
    }

    pub fn lambda(&self, expr: Expr) -> Option<&'w Lambda> {
        let Detail::Lambda(lambda) = self.detail(self.plain(expr))? else { return None };
        Some(lambda)
    }

    /// The items of a list that is written right there.
    pub fn items(&self, expr: Expr) -> Option<Vec<Expr>> {
        let list = self.plain(expr);
        let items = match (self.detail(list), self.term(list)) {
            (Some(Detail::List(items)), _) => items,
            (None, Term::List { .. }) => self.sheets[list.body].body.terms.items(list.term),
            _ => return None,
        };
        Some(items.iter().map(|&item| list.beside(item)).collect())
    }

    /// The operands of a sum, or the list that is spread.
    pub fn summands(&self, expr: Expr) -> Option<Vec<Expr>> {
        let value =
            |piece: &Piece| if let &Piece::Value(term) = piece { Some(expr.beside(term)) } else { None };
        match self.detail(expr)? {
            Detail::Join(pieces) => pieces.iter().map(value).collect(),
            &Detail::Item(list) => Some(vec![expr.beside(list)]),
            _ => None,
        }
    }

    /// The fields of a record that is written right there.
    pub fn fields(&self, expr: Expr) -> Option<impl Iterator<Item = (Name, Expr)> + use<'w>> {
        let Detail::Record(fields) = self.detail(self.plain(expr))? else { return None };
        Some(fields.iter().map(move |&(name, value)| (name, expr.beside(value))))
    }

    pub fn field(&self, record: Expr, name: &str) -> Option<Expr> {
        self.fields(self.origin(record))?.find(|it| *it.0 == *name).map(|it| it.1)
    }

    /// A local as the body that declares it has it.
    pub(super) fn local(&self, expr: Expr) -> Option<Variable> {
        let Term::Local(id) = self.term(expr) else { return None };
        let (mut body, mut id) = (expr.body, id);
        loop {
            let (sheet, at) = (&self.sheets[body], |term| Expr { body, term });
            let sources = &sheet.details.of_locals;
            match sources
                .binary_search_by_key(&id.index(), |it| it.0.index())
                .ok()
                .map(|place| sources[place].1)
            {
                Some(Source::Captured(owner, original)) => {
                    (body, id) = (*self.by_owner.get(&owner)?, original)
                }
                source => {
                    let local = sheet.body.local(id)?;
                    return Some(Variable {
                        id,
                        name: local.name,
                        ty: at(local.ty),
                        value: at(local.value),
                        source,
                    });
                }
            }
        }
    }

    pub fn is_parameter(&self, expr: Expr) -> bool {
        self.local(expr).is_some_and(|local| local.source.is_some())
    }

    /// The type that a local is declared with.
    pub fn annotation(&self, expr: Expr) -> Option<Expr> {
        let inner = |&ty: &Expr| match self.term(ty) {
            Term::Reference(inner)
            | Term::Const(inner)
            | Term::Pointer(inner)
            | Term::Apply { generic: inner, .. } => Some(ty.beside(inner)),
            _ => None,
        };
        std::iter::successors(Some(self.local(expr)?.ty), inner).last().filter(|ty| ty.term.is_known())
    }

    /// Each place of a name that is assigned, and its new value.
    pub(super) fn assigned(&self, name: Name) -> impl Iterator<Item = (Expr, Expr)> {
        self.assignments.get(&name).into_iter().flatten().take(MAX_ASSIGNMENTS * MAX_ASSIGNMENTS).copied()
    }

    /// What is assigned to a local after its declaration.
    pub(super) fn assigned_to(&self, local: &Variable) -> Vec<Expr> {
        let own = self.assigned(local.name).filter(|it| self.is_local(it.0, local));
        own.map(|it| it.1).take(MAX_ASSIGNMENTS).collect()
    }

    pub(super) fn is_local(&self, expr: Expr, local: &Variable) -> bool {
        self.local(expr).is_some_and(|it| (it.id, it.value.body) == (local.id, local.value.body))
    }

    /// The declaration of this file that a name means, as far as nesting tells.
    pub fn declared(&self, expr: Expr) -> Option<DeclId> {
        let outline = self.outline();
        let named = match self.term(expr) {
            Term::Name(name) => {
                let around = std::iter::successors(self.owner(expr), |&id| outline[id].parent);
                let mut scopes = around
                    .filter(|&id| !outline[id].kind.is_class() && outline[id].kind != Kind::Impl)
                    .map(Some)
                    .chain([None]);
                scopes.find_map(|scope| self.decls.get(&(scope, name)))?
            }
            // A scope whose name is made up stands for a block.
            Term::Scoped { scope, name } if self.last_name(expr.beside(scope)).starts_with('{') => {
                self.decls.get(&(Some(self.declared(expr.beside(scope))?), name))?
            }
            _ => return None,
        };
        let is_earlier = |id: &&DeclId| {
            self.owner(expr) != Some(**id)
                && self.position(expr).is_some_and(|at| outline[**id].end_line < at.line)
        };
        named.iter().rfind(|id| named.len() > 1 && is_earlier(id)).or(named.first()).copied()
    }

    /// What a function returns, or what a variable starts with.
    pub fn results(&self, decl: DeclId) -> Vec<Expr> {
        let Some(&own) = self.by_owner.get(&Some(decl)) else { return Vec::new() };
        let details = self.sheets[own].details;
        let body = details.lender.and_then(|owner| self.by_owner.get(&owner).copied()).unwrap_or(own);
        details.own.results.iter().map(|&term| Expr { body, term }).collect()
    }

    /// All that this file gives a variable or a field.
    pub fn values_of(&self, decl: DeclId) -> Vec<Expr> {
        let declared = &self.outline()[decl];
        let is_field = declared.kind == Kind::Field;
        let namesakes = self.decls.get(&(declared.parent, declared.name)).filter(|_| is_field);
        let first =
            namesakes.map_or(&[decl][..], |all| all).iter().flat_map(|&it| self.results(it)).collect_vec();
        let is_it = |&(place, _): &(Expr, Expr)| match self.object(place) {
            Some(object) => is_field && self.class_of(object) == declared.parent,
            None => {
                self.declared(place) == Some(decl)
                    || is_field && self.class_around(place) == declared.parent && self.local(place).is_none()
            }
        };
        first
            .into_iter()
            .chain(self.assigned(declared.name).filter(is_it).map(|it| it.1))
            .unique()
            .take(MAX_ASSIGNMENTS)
            .collect()
    }

    /// The class of this file that an object is of, if it is the receiver or says so.
    pub fn class_of(&self, object: Expr) -> Option<DeclId> {
        match self.term(self.local(object).map_or(object, |local| local.value)) {
            Term::This => self.class_around(object),
            Term::Cast { ty, .. } if self.local(object).is_none() => self.declared(object.beside(ty)),
            _ => {
                self.declared(self.annotation(object)?).filter(|&id| self.outline()[id].kind == Kind::Struct)
            }
        }
    }

    fn class_around(&self, expr: Expr) -> Option<DeclId> {
        let outline = self.outline();
        std::iter::successors(self.owner(expr), |&id| outline[id].parent)
            .find(|&id| outline[id].kind.is_class())
    }

    /// The member of this file that `this.name` means.
    pub(super) fn own_member(&self, expr: Expr) -> Option<DeclId> {
        let class = self.class_of(self.object(expr)?)?;
        self.decls.get(&(Some(class), self.last_name(expr)))?.first().copied()
    }

    /// What a variable is given, if it is one.
    pub fn held(&self, expr: Expr) -> Option<Expr> {
        let expr = self.plain(expr);
        let value = match self.local(expr) {
            Some(local) if local.source.is_some() => None,
            Some(local) => {
                Some(local.value).filter(|it| it.term.is_known()).or_else(|| self.assigned_to(&local).pop())
            }
            None => self
                .values_of(self.declared(expr).filter(|&id| self.outline()[id].kind.is_data())?)
                .first()
                .copied(),
        };
        value.map(|value| self.plain(value))
    }

    /// The expression that a variable stands for, through any number of others.
    pub fn origin(&self, expr: Expr) -> Expr {
        std::iter::successors(Some(self.plain(expr)), |&it| self.held(it))
            .take(MAX_DEPTH)
            .last()
            .unwrap_or(expr)
    }

    /// The module and the member that an expression names. The module itself has no member, and a global no module.
    pub fn imported(&self, mut expr: Expr) -> Option<(&'static str, &'static str)> {
        let mut names = SmallVec::<[Name; 4]>::new();
        let module = loop {
            expr = self.origin(expr);
            match (self.term(expr), self.declared(expr).map(|id| &self.outline()[id])) {
                _ if names.len() == names.inline_size() => return None,
                (_, Some(import)) if import.kind == Kind::Import => {
                    let terms = &self.outline().terms;
                    let module = match terms.get(import.ty) {
                        Term::Scoped { scope: object, name } | Term::Member { object, name, .. } => {
                            names.push(name);
                            terms.get(object)
                        }
                        module => module,
                    };
                    let Term::Module(module) = module else { return None };
                    break module;
                }
                (Term::Member { object, name, .. } | Term::Scoped { scope: object, name }, None) => {
                    names.push(name);
                    expr = expr.beside(object);
                }
                (Term::Name(name), None) => {
                    names.push(name);
                    break Name::EMPTY;
                }
                (Term::Module(module), _) => break module,
                // Compilers wrap a module in a helper such as `__importDefault`.
                _ => {
                    let helper = self.call(expr).filter(|call| call.word.starts_with('_'))?;
                    expr = helper.argument(0).filter(|&it| matches!(self.term(it), Term::Module(_)))?;
                }
            }
        };
        // How a module is asked for may stand before its name.
        let module = module.as_str().rsplit(' ').next()?;
        let names = names.into_iter().map(Name::as_str).filter(|&name| name != "default").collect_vec();
        match names[..] {
            [] => Some((module, "")),
            [name] => Some((module, name)),
            [name, global] if module.is_empty() => Some((global, name)),
            _ => None,
        }
    }
}

pub(super) struct Variable {
    id: LocalId,
    pub name: Name,
    pub ty: Expr,
    pub value: Expr,
    pub source: Option<Source>,
}
