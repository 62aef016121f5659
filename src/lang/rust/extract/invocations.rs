//! Macros: the code in their arguments and in their rules, and the values of the standard ones.

use std::mem::replace;

use rustc_hash::FxHashSet;

use super::Extractor;
use super::items::Item;
use crate::facts::{Access, Decl, Flags, Kind, Name, Term, TermId, UnaryOp};
use crate::lang::body::TermList;
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::lang::rust::macros::{self, Form, Fragment, LooseCall};
use crate::lang::rust::tokens::{Sort, Tokens};
use crate::lang::walk::Extent;
use crate::name;

impl Extractor<'_> {
    pub(super) fn invocation(&mut self, node: Node) -> TermId {
        let Some(path) = node.field(Field::Name) else { return TermId::UNKNOWN };
        let operand = self.item_path(path);
        let callee = self.walk.add(Term::Unary { op: UnaryOp::Macro, operand });
        let call = self.walk.add(Term::Call { callee, args: TermId::EMPTY });
        if let Some(name) = path.last_name() {
            self.site(name, Access::Call, call);
        }
        for (offset, name) in
            macros::captures(node).into_iter().filter(|(_, name)| name.starts_with(char::is_uppercase))
        {
            let constant = self.walk.add(Term::Name(Name::new(name)));
            self.walk.site(Name::new(name), self.offset + offset, Access::Read, constant);
        }

        let name = macros::name_of(node);
        if macros::diverges(name) {
            self.mark(name!("throw"), node);
        }
        let outer = replace(&mut self.in_thread_local, name == "thread_local");
        let arguments = (self.depth < macros::MAX_DEPTH).then(|| Fragment::arguments(node)).flatten();
        let sites = self.walk.body().sites.len();
        let first = arguments.as_ref().and_then(|arguments| self.fragment(arguments));
        if arguments.is_some_and(|arguments| !arguments.is_whole()) && !self.in_template {
            self.missed_calls(node, sites);
        }
        self.in_thread_local = outer;
        self.standard_value(node, first)
    }

    pub(super) fn macro_rules(&mut self, item: Item) {
        let (text, whole) = (item.node.text(), self.extent(item, item.node).whole);
        let Some(token) = Tokens::new(text).filter(|token| token.sort == Sort::Word).nth(1) else { return };
        let start = self.start(item.node);
        let mut flags = Flags::DEFINITION | Flags::FUNCTION_LIKE;
        flags.set(Flags::EXPORTED, item.attributes().any(|attribute| attribute.starts_with("macro_export")));
        let extent = Extent { whole, name: start + token.range.start, head: start..start + token.range.end };
        let decl = Decl { name: Name::new(&text[token.range]), kind: Kind::Macro, flags, ..Decl::default() };
        self.walk.open_decl(decl, extent);
        self.in_template = true;
        for expansion in Fragment::expansions(item.node) {
            self.fragment(&expansion);
        }
        self.in_template = false;
        self.walk.close_decl(&[]);
    }

    /// An item that a macro will write. What it uses belongs to the macro.
    pub(super) fn template_item(&mut self, node: Node) {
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
        for LooseCall { offset, is_method, path } in macros::loose_calls(invocation) {
            if found.contains(&self.walk.position(self.offset + offset)) {
                continue;
            }
            let mut name = Name::new(path[0]);
            let mut callee = if is_method {
                self.walk.add(Term::Member { object: TermId::UNKNOWN, name, arrow: false })
            } else {
                self.walk.name(name)
            };
            for segment in &path[1..] {
                name = Name::new(segment);
                callee = self.walk.add(Term::Scoped { scope: callee, name });
            }
            let operand = self.walk.add(Term::Unary { op: UnaryOp::Spread, operand: TermId::UNKNOWN });
            let call = self.walk.call(callee, &[operand]);
            self.walk.site(name, self.offset + offset, Access::Call, call);
        }
    }

    /// Reads a fragment, and gives its first value.
    fn fragment(&mut self, fragment: &Fragment) -> Option<TermId> {
        self.offset += fragment.offset;
        let node = fragment.node();
        let values = self.scoped(|this| match (fragment.form, node.kind()) {
            (Form::List, Syntax::Array) => {
                node.operands().map(|argument| this.value(macros::unlabelled(argument))).collect()
            }
            (Form::Match, Syntax::Match) => TermList::from_slice(&[this.arms(node)]),
            _ => TermList::from_slice(&[this.statements(node)]),
        });
        self.offset -= fragment.offset;
        values.first().copied()
    }

    fn standard_value(&mut self, node: Node, first: Option<TermId>) -> TermId {
        match (macros::name_of(node), first) {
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
            _ => TermId::UNKNOWN,
        }
    }
}
