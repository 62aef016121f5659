//! Names, members and calls: the expressions that have sites. A chain of them is read in a loop.

use super::scopes::Meaning;
use super::testing::Titled;
use super::{Context, Extractor, Field, Heading, Node, Syntax, imports, variables};
use crate::facts::{Access, Allowance, Kind, Name, Term, TermId, UnaryOp};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::details::Detail;

/// Declarations inside an argument are typed by the callee up to this one. Each costs a copy of the list.
const MAX_CONTEXTUAL_ARGUMENTS: usize = 8;

/// The part of a chain that has been read.
#[derive(Clone, Copy, Default)]
struct Operand {
    value: TermId,
    /// The name that it ends in. What follows decides whether that is a call.
    last: Option<LastName>,
}

#[derive(Clone, Copy)]
pub(super) struct LastName {
    name: Name,
    at: usize,
    /// Differs from the operand's value after a cast.
    pub term: TermId,
    is_local: bool,
}

impl From<TermId> for Operand {
    fn from(value: TermId) -> Operand {
        Operand { value, last: None }
    }
}

impl<'t> Extractor<'t> {
    /// Reads any expression. `access` is for its names after the last call.
    pub(super) fn chain(&mut self, node: Node<'t>, access: Access) -> TermId {
        let (operand, access) = self.operand(node, access);
        self.settle(operand, access)
    }

    pub(super) fn decorator(&mut self, decorator: Node<'t>) {
        match decorator.first() {
            Some(call) if call.kind() == Syntax::Call => _ = self.expression(call),
            Some(name) => {
                let arguments = [self.any_arguments()];
                self.implicit_call(name, &arguments);
            }
            None => {}
        }
    }

    /// Stands for the arguments that the language or the runtime supplies.
    pub(super) fn any_arguments(&mut self) -> TermId {
        self.walk.add(Term::Unary { op: UnaryOp::Spread, operand: TermId::UNKNOWN })
    }

    /// Reads all of a callee but its last name.
    pub(super) fn callee_name(&mut self, callee: Node<'t>) -> Option<LastName> {
        self.operand(callee, Access::Read).0.last
    }

    pub(super) fn call_of(&mut self, callee: LastName, arguments: &[TermId]) {
        let call = self.walk.call(callee.term, arguments);
        self.walk.site(callee.name, callee.at, Access::Call, call);
    }

    pub(super) fn implicit_call(&mut self, callee: Node<'t>, arguments: &[TermId]) {
        self.callee_name(callee).into_iter().for_each(|callee| self.call_of(callee, arguments));
    }

    fn operand(&mut self, node: Node<'t>, access: Access) -> (Operand, Access) {
        let (node, links) = node.links();
        let last_call = links.iter().position(|link| matches!(link.kind(), Syntax::Call | Syntax::New));
        let mut operand = self.start(node);
        let mut prefix = None;
        for (place, &link) in links.iter().enumerate().rev() {
            let access = if last_call.is_some_and(|call| call < place) { Access::Read } else { access };
            if matches!(link.kind(), Syntax::Await | Syntax::Unary) {
                prefix = Some(link.kind());
            } else {
                operand = self.link(operand, link, access);
            }
        }
        if let Some(prefix) = prefix {
            let value = self.settle(operand, access);
            operand = if prefix == Syntax::Await { self.awaited(value) } else { TermId::UNKNOWN }.into();
        }
        (operand, access)
    }

    fn start(&mut self, node: Node<'t>) -> Operand {
        use Syntax::*;
        match node.kind() {
            Identifier if node.text().starts_with("import(") => self.imported_in_type(node).into(),
            Identifier => {
                let name = node.as_name();
                let (term, is_local) = match self.meaning(name) {
                    Meaning::Local(term) => (term, true),
                    Meaning::Declared(_) if name == name!("exports") => return self.own_module().into(),
                    Meaning::Declared(term) => (term, false),
                };
                Operand { value: term, last: Some(LastName { name, at: node.start(), term, is_local }) }
            }
            // These have a first link unless they are broken.
            Member | Subscript | Call | New | Instantiation => {
                self.parts(node);
                Operand::default()
            }
            _ => self.expression(node).into(),
        }
    }

    /// `import("a")` where the grammar was shown an identifier.
    pub(super) fn imported_in_type(&mut self, node: Node<'t>) -> TermId {
        let specifier = node.text().trim_start_matches("import(").trim_matches(['"', '\'', ')']);
        let module = self.walk.add(Term::Module(Name::new(specifier)));
        let mut heading = Heading::named(Name::new(&format!("\"{specifier}\"")), node).kind(Kind::Import);
        heading.decl.ty = self.walk.share(module);
        self.walk.declare(heading.decl.clone(), heading.extent(None));
        module
    }

    fn link(&mut self, operand: Operand, link: Node<'t>, access: Access) -> Operand {
        if self.is_javascript && link.children_and_tokens().any(|it| it.text() == "?.") {
            self.note_tests(link.first(), link);
        }
        match link.kind() {
            Syntax::Call | Syntax::New => self.call(operand, link).into(),
            Syntax::Member if link.text() == "module.exports" => self.own_module().into(),
            Syntax::Member => {
                let object = self.settle(operand, access);
                link.field(Field::Name).map_or(Operand::default(), |name| self.named_member(object, name))
            }
            Syntax::Subscript => {
                let object = self.settle(operand, access);
                link.field(Field::Index).map_or(Operand::default(), |index| self.subscript(object, index))
            }
            Syntax::Instantiation => Operand { value: self.applied(operand.value, link), ..operand },
            _ => match link.cast_type().map(|ty| self.ty(ty)) {
                Some(ty) if link.kind() != Syntax::Satisfies => {
                    Operand { value: self.walk.add(Term::Cast { ty, value: operand.value }), ..operand }
                }
                _ => operand,
            },
        }
    }

    fn named_member(&mut self, object: TermId, key: Node<'t>) -> Operand {
        let name = key.as_name();
        let term = self.member(object, name);
        Operand { value: term, last: Some(LastName { name, at: key.start(), term, is_local: false }) }
    }

    fn subscript(&mut self, object: TermId, index: Node<'t>) -> Operand {
        if index.kind() == Syntax::String {
            // This is the accepted way to a private member.
            self.walk.guard(index.as_name(), index.start()..index.end(), Allowance::Privacy);
            return self.named_member(object, index);
        }
        self.expression(index);
        self.indexed(object, index).into()
    }

    /// The item of an object at an index that is not a string.
    pub(super) fn indexed(&mut self, object: TermId, index: Node<'t>) -> TermId {
        match index.text().parse() {
            Ok(index) => self.walk.add(Term::Part { whole: object, index }),
            Err(_) => self.walk.implied_call(object, name!("[]"), &[]),
        }
    }

    /// Records the operand's last name as a use that is no call.
    fn settle(&mut self, operand: Operand, access: Access) -> TermId {
        if let Some(last) = operand.last.filter(|last| !last.is_local) {
            self.walk.site(last.name, last.at, access, last.term);
        }
        operand.value
    }

    fn call(&mut self, mut callee: Operand, node: Node<'t>) -> TermId {
        if self.walk.term(callee.value) == Term::Super {
            let term = self.member(callee.value, name!("constructor"));
            let last = LastName { name: name!("super"), at: node.start(), term, is_local: false };
            callee = Operand { value: term, last: Some(last) };
        }
        let function = self.applied(callee.value, node);
        let form = |callee, args| match node.kind() {
            Syntax::New => Term::New { ty: callee, args },
            _ => Term::Call { callee, args },
        };
        let arguments = self.arguments(node, |args| form(function, args));
        let call = self.walk.with_arguments(&arguments, |args| form(function, args));
        self.walk.describe(call, Detail::End(node.end()));
        if let Some(last) = callee.last {
            let is_cast = last.term != callee.value;
            let named = if is_cast {
                self.walk.with_arguments(&arguments, |args| form(last.term, args))
            } else {
                call
            };
            self.walk.site(last.name, last.at, Access::Call, named);
        }
        if let (Some(&promises), true) = (arguments.first(), awaits_each(node)) {
            let items = self.walk.body().terms.items(promises).to_vec();
            let values: TermList = items.into_iter().map(|item| self.awaited(item)).collect();
            let values = self.walk.list(&values);
            return self.walk.prelude_call(name!("__promise"), &[values]);
        }
        if let (Some((&target, sources)), true) = (
            arguments.split_first(),
            node.field(Field::Callee).is_some_and(|it| it.text() == "Object.assign"),
        ) {
            return self.with_spreads(target, sources.iter().map(|&source| (source, &[][..])));
        }
        let Some(specifier) = imports::loaded_specifier(node) else {
            return self.component_behind(node, &arguments).unwrap_or(call);
        };
        let module = self.dependency(specifier, node);
        if callee.last.is_some() { module } else { self.walk.prelude_call(name!("__promise"), &[module]) }
    }

    fn arguments(&mut self, call: Node<'t>, form: impl Fn(TermId) -> Term) -> TermList {
        let Some(list) = call.field(Field::Arguments) else { return TermList::new() };
        let mut values = TermList::new();
        if list.kind() == Syntax::Template {
            values.push(TermId::UNKNOWN);
            values.extend(list.children().filter_map(Node::first).map(|part| self.expression(part)));
            return values;
        }
        values.resize(list.children().count(), TermId::UNKNOWN);
        let titled = Titled::of(call);
        self.suites.extend(titled.filter(|it| it.is_suite).map(Titled::title));
        for (place, argument) in list.children().enumerate() {
            if let Some(test) = titled.filter(|it| !it.is_suite && it.function == argument) {
                self.test_case(call, test);
                continue;
            }
            let mut context = Context::default();
            // A declaration is closed before the call is whole, so it is typed by the arguments so far.
            if place < MAX_CONTEXTUAL_ARGUMENTS
                && (needs_context(argument) || self.is_wrapped(argument.bare()))
            {
                let so_far = self.walk.list(&values);
                let call = self.walk.add(form(so_far));
                context.expected = self.walk.add(Term::Expected { call, argument: place as u32 });
            }
            values[place] = if argument.kind() == Syntax::Spread {
                let spread = self.optional(argument.first());
                let operand = self.element(spread);
                self.walk.add(Term::Unary { op: UnaryOp::Spread, operand })
            } else if awaits_each(call) {
                let items: TermList = argument.children().map(|item| self.expression(item)).collect();
                self.walk.list(&items)
            } else {
                self.expression_in(argument, context)
            };
        }
        self.suites.truncate(self.suites.len() - usize::from(titled.is_some_and(|it| it.is_suite)));
        values
    }
}

/// Whether a call is `Promise.all([a, b])`, whose result has a type for each place.
fn awaits_each(call: Node) -> bool {
    let is_list = |it: Node| it.kind() == Syntax::Array && it.child(Syntax::Spread).is_none();
    call.field(Field::Callee).is_some_and(|callee| callee.text() == "Promise.all")
        && call.field(Field::TypeArguments).is_none()
        && call.field(Field::Arguments).and_then(Node::first).is_some_and(is_list)
}

/// Whether an argument has parts that the finished call cannot type: a literal's keys and methods, a named
/// function inside a callback, or a choice of callbacks.
fn needs_context(argument: Node) -> bool {
    let declares = |node: Node| match node.kind() {
        Syntax::Function | Syntax::Method => true,
        Syntax::Declarator => variables::is_declaration(node),
        Syntax::Pair => node.field(Field::Value).is_some_and(variables::is_held),
        _ => false,
    };
    let argument = argument.bare();
    match argument.kind() {
        Syntax::Object => true,
        Syntax::Array => argument.children().any(needs_context),
        Syntax::Ternary => {
            argument.children().any(|arm| arm.bare().is_function_value() || needs_context(arm))
        }
        _ => argument.is_function_value() && argument.descendants().any(declares),
    }
}
