//! Macros: the code in their arguments and in their rules, and the values of the standard ones.

use std::mem::replace;

use rustc_hash::FxHashSet;

use super::Extractor;
use super::items::Item;
use crate::facts::{Access, Decl, Flags, Kind, Name, Term, TermId, UnaryOp};
use crate::lang::rust::arms::{self, Branch, Wait};
use crate::lang::rust::cfg::Test;
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::lang::rust::inputs::{self, Usage};
use crate::lang::rust::macros::{self, Form, Fragment, LooseCall};
use crate::lang::rust::modules::template_key;
use crate::lang::rust::tokens::{Sort, Tokens};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::Extent;
use crate::syntax::walk::details::{Detail, Piece};

impl Extractor<'_> {
    pub(super) fn invocation(&mut self, node: Node) -> TermId {
        let Some(path) = node.field(Field::Name) else { return TermId::UNKNOWN };
        let operand = self.item_path(path);
        let callee = self.walk.add(Term::Unary { op: UnaryOp::Macro, operand });
        let call = self.walk.add(Term::Call { callee, args: TermId::EMPTY });
        if let Some(name) = path.last_name() {
            self.site(name, Access::Call, call);
        }
        let mut constants = Vec::new();
        for (offset, name) in
            macros::captures(node).into_iter().filter(|(_, name)| name.starts_with(char::is_uppercase))
        {
            let constant = self.walk.add(Term::Name(Name::new(name)));
            constants.push((name, constant));
            self.site_at(Name::new(name), self.offset + offset, Access::Read, constant);
        }

        let name = macros::name_of(node);
        if macros::diverges(name) {
            self.mark(name!("throw"), node);
        }
        if let Some(path) =
            macros::included_path(node).filter(|_| self.owner_kind().is_none_or(|it| it == Kind::Module))
        {
            self.include(node, path);
        }
        if self.depth >= macros::MAX_DEPTH {
            return self.standard_value(name, &[]).unwrap_or_default();
        }
        if let Some(branches) = arms::branches(node) {
            return self.branches(&branches);
        }
        if let Some(waits) = arms::waits(node).filter(|waits| waits.iter().all(|it| it.block.is_whole())) {
            self.mark(name!("switch"), node);
            let values: TermList = waits.iter().map(|wait| self.wait(wait)).collect();
            return self.first_returning(&values);
        }
        if !inputs::is_known_to_take_code(name) {
            let argument = macros::inner_predicate(node).unwrap_or_default();
            self.conditions.add(self.range(path).end..self.range(node).end, Test::Input(name, &argument));
        }
        let before = self.progress();
        let values = self.input(node, name).unwrap_or_default();
        self.imply_formatting(node, name, &values);
        let expanded = self.expand(node, name, before).filter(|&value| value.is_known());
        let value = self.standard_value(name, &values).or(expanded).unwrap_or(callee);
        match (name == "format").then(|| self.formatted(node, &values, &constants)).flatten() {
            Some(pieces) => self.walk.describe(value, Detail::Join(pieces)),
            None => value,
        }
    }

    /// The pieces of `format!("{BASE}/a/{}", id)`, if it may be a path.
    fn formatted(
        &mut self,
        node: Node,
        values: &[TermId],
        constants: &[(&str, TermId)],
    ) -> Option<Vec<Piece>> {
        let (head, tail) = node.text().split_once('"')?;
        let mut rest = tail.split_once('"').map(|it| it.0).filter(|it| it.contains('/'))?;
        let end = self.start(node) + head.len() + 1 + rest.len();
        let (mut pieces, mut values) = (Vec::new(), values.iter().skip(1));
        while let Some(brace) = rest.find(['{', '}']) {
            let (start, is_doubled) = (end - rest.len(), rest[brace + 1..].starts_with(&rest[brace..=brace]));
            pieces.push(Piece::Text(start..start + brace + usize::from(is_doubled)));
            if is_doubled {
                rest = &rest[brace + 2..];
                continue;
            }
            let (name, after) = rest[brace + 1..].split_once('}')?;
            let local = Name::existing(name).filter(|&it| self.walk.is_local(it));
            pieces.push(Piece::Value(match constants.iter().find(|it| it.0 == name) {
                _ if name.is_empty() => *values.next()?,
                Some(&(_, constant)) => constant,
                None => local.map_or(TermId::UNKNOWN, |it| self.walk.name(it)),
            }));
            rest = after;
        }
        pieces.push(Piece::Text(end - rest.len()..end));
        Some(pieces)
    }

    /// Reads the input of a macro as far as it is code, and gives its values.
    fn input(&mut self, invocation: Node, name: &str) -> Option<TermList> {
        let arguments = Fragment::arguments(invocation)?;
        let was_in_thread_local = replace(&mut self.in_thread_local, name == "thread_local");
        let adds = self.in_macro_that_adds || !name.starts_with("cfg_");
        let was_adding = replace(&mut self.in_macro_that_adds, adds);
        let sites = self.walk.body().sites.len();
        let values = self.fragment(&arguments);
        if !arguments.is_whole() && !self.in_template {
            self.missed_calls(invocation, sites);
        }
        (self.in_thread_local, self.in_macro_that_adds) = (was_in_thread_local, was_adding);
        Some(values)
    }

    fn branches(&mut self, branches: &[Branch]) -> TermId {
        let end = |branch: &Branch| branch.block.offset + branch.block.root().end();
        let last = self.offset + branches.last().map_or(0, end);
        let mut values = TermList::new();
        for branch in branches {
            if let Some(predicate) = &branch.predicate {
                let (start, end) = (self.offset + branch.block.offset, self.offset + end(branch));
                self.conditions.add(start..end, Test::Cfg(predicate, true));
                self.conditions.add(end..last, Test::Cfg(predicate, false));
            }
            self.offset += branch.block.offset;
            self.read_conditions(branch.block.root());
            // Its variables are those of the block around it.
            values.push(self.statements(branch.block.node()));
            self.offset -= branch.block.offset;
        }
        self.first_returning(&values)
    }

    /// Reads an arm of a `select!`, and gives the value of its handler.
    fn wait(&mut self, wait: &Wait) -> TermId {
        self.offset += wait.block.offset;
        self.read_conditions(wait.block.root());
        let mut parts: Vec<Node> = wait.block.root().operands().collect();
        let handler = parts.pop();
        let value = self.scoped(|this| {
            let (bindings, others): (Vec<Node>, Vec<Node>) =
                parts.into_iter().partition(|it| it.kind() == Syntax::Let);
            this.values(others.into_iter());
            for binding in bindings {
                let value = this.value_in(binding, Field::Value);
                let output = if wait.is_awaited {
                    this.walk.implied_call(value, name!("__await"), &[])
                } else {
                    value
                };
                this.bind_whole(binding.field(Field::Pattern), TermId::UNKNOWN, output);
            }
            let handler =
                handler.and_then(|it| if it.kind() == Syntax::Statement { it.first() } else { Some(it) });
            handler.map_or(TermId::UNKNOWN, |handler| this.value(handler))
        });
        self.offset -= wait.block.offset;
        value
    }

    /// All arms have one type.
    fn first_returning(&self, arms: &[TermId]) -> TermId {
        arms.iter()
            .copied()
            .find(|&arm| arm.is_known() && self.walk.term(arm) != Term::Null)
            .unwrap_or_default()
    }

    pub(super) fn macro_rules(&mut self, item: Item) {
        let (text, whole) = (item.node.text(), self.extent(item, item.node).whole);
        let Some(token) = Tokens::new(text).filter(|token| token.sort == Sort::Word).nth(1) else { return };
        self.expansions.define(text);
        let start = self.start(item.node);
        let mut flags = Flags::DEFINITION | Flags::FUNCTION_LIKE;
        flags.set(Flags::EXPORTED, item.has_attribute("macro_export"));
        let extent = Extent { whole, name: start + token.range.start, head: start..start + token.range.end };
        let (name, condition) = (Name::new(&text[token.range]), self.condition(item.node));
        let id = self
            .walk
            .open_decl(Decl { name, kind: Kind::Macro, flags, condition, ..Decl::default() }, extent);
        let Usage { flags, condition } = Usage::of(&name, text);
        self.setting(Decl { name: inputs::key(&name), flags, condition, ..Decl::default() }, item.node);
        self.in_template = true;
        let mut values: TermList =
            Fragment::expansions(item.node).flat_map(|it| self.fragment(&it)).collect();
        self.in_template = false;
        // A rule that gives back what it was given may have any type.
        values.retain(|value| self.walk.term(*value) != Term::Null);
        let is_typed = !values.is_empty() && values.iter().all(|&it| it.is_known() && it != TermId::EMPTY);
        self.walk.facts.decl_mut(id).flags.set(Flags::INFERRED, is_typed);
        self.walk.close_decl(&values);
    }

    /// An item that a macro will write. What it uses belongs to the macro.
    pub(super) fn template_item(&mut self, node: Node) {
        if let (Syntax::Module, Some(name), None) =
            (node.kind(), node.field(Field::Name), node.field(Field::Body))
        {
            self.setting(Decl { name: template_key(name.identifier()), ..Decl::default() }, node);
        }
        self.scoped(|this| {
            if node.kind() == Syntax::Function {
                this.parameters(node);
            }
            if matches!(node.kind(), Syntax::Function | Syntax::Impl | Syntax::Trait | Syntax::Module) {
                this.members(node);
            }
            this.value_in(node, Field::Value);
        });
    }

    /// Gives a site to each call that the parser lost. Those that it found start at `first_site`.
    fn missed_calls(&mut self, invocation: Node, first_site: usize) {
        let sites = self.walk.body().sites[first_site..].iter().filter(|site| site.access == Access::Call);
        let found: FxHashSet<_> = sites.map(|site| site.position).collect();
        for LooseCall { offset, is_method, receiver, path } in macros::loose_calls(invocation) {
            if found.contains(&self.walk.position(self.offset + offset)) {
                continue;
            }
            let mut name = Name::new(path[0]);
            let mut callee = if is_method {
                let object = self.loose_receiver(&receiver);
                self.member(object, name)
            } else {
                self.walk.name(name)
            };
            for segment in &path[1..] {
                name = Name::new(segment);
                callee = self.walk.add(Term::Scoped { scope: callee, name });
            }
            let operand = self.walk.add(Term::Unary { op: UnaryOp::Spread, operand: TermId::UNKNOWN });
            let call = self.walk.call(callee, &[operand]);
            self.site_at(name, self.offset + offset, Access::Call, call);
        }
    }

    /// Only a local is taken for a receiver: any other word may belong to the macro's grammar.
    fn loose_receiver(&mut self, names: &[&str]) -> TermId {
        let mut names = names.iter().map(|name| Name::new(name));
        let Some(first) = names.next().filter(|&first| self.walk.is_local(first)) else {
            return TermId::UNKNOWN;
        };
        let local = self.walk.name(first);
        names.fold(local, |object, field| self.member(object, field))
    }

    /// Reads a fragment, and gives its values.
    fn fragment(&mut self, fragment: &Fragment) -> TermList {
        self.offset += fragment.offset;
        self.read_conditions(fragment.root());
        let node = fragment.node();
        let values = self.scoped(|this| match (fragment.form, node.kind()) {
            (Form::List, Syntax::Array) => node
                .operands()
                .map(|argument| this.expression(macros::unlabelled(argument), Access::Read))
                .collect(),
            (Form::Match, Syntax::Match) => TermList::from_slice(&[this.arms(node)]),
            _ => TermList::from_slice(&[this.statements(node)]),
        });
        self.offset -= fragment.offset;
        values
    }

    /// The value of a macro of the standard library, or of one that the crates for futures share.
    fn standard_value(&mut self, name: &str, values: &[TermId]) -> Option<TermId> {
        Some(match (name, values.first().copied()) {
            ("vec", Some(item)) => self.walk.prelude_call(name!("__vec"), &[item]),
            ("vec", None) => {
                let scope = self.walk.add(Term::Builtin(name!("Vec")));
                let callee = self.walk.add(Term::Scoped { scope, name: name!("new") });
                self.walk.call(callee, &[])
            }
            ("dbg" | "pin", Some(value)) => value,
            ("format", _) => self.literal(name!("String")),
            ("concat" | "stringify" | "env" | "include_str" | "file", _) => self.literal(name!("str")),
            ("matches" | "cfg", _) => self.literal(name!("bool")),
            ("write" | "writeln", _) => self.literal(name!("Result")),
            (name, _) if macros::diverges(name) => self.walk.add(Term::Null),
            ("try" | "r#try", Some(value)) => self.walk.implied_call(value, name!("unwrap"), &[]),
            ("ready", Some(value)) => {
                let scope = self.walk.add(Term::Builtin(name!("Poll")));
                let pattern = self.walk.add(Term::Scoped { scope, name: name!("Ready") });
                let opened = self.walk.add(Term::Unpack { value, pattern });
                self.member(opened, name!("0"))
            }
            ("join", Some(_)) => {
                let outputs: TermList =
                    values.iter().map(|&it| self.walk.implied_call(it, name!("__await"), &[])).collect();
                self.walk.list(&outputs)
            }
            _ => return None,
        })
    }
}
