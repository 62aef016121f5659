//! Reads what a project's macro expands to, for the items that it declares and the calls that it makes.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Extractor;
use super::items::Item;
use crate::facts::{Access, DeclId, Name, Origin, Position, TermId};
use crate::lang::rust::expansion::{self, Definition, Expanded, MacroContext};
use crate::lang::rust::grammar::{self, Field, Node, Syntax};
use crate::lang::rust::tokens::{Sort, Tokens};

/// How many macros are expanded inside one another.
const MAX_DEPTH: usize = 16;
/// The work that one use may take, and that a file may take beyond four times its length. A unit is about a byte.
const MAX_WORK: usize = 256 << 10;

pub(super) struct Expansions {
    /// Those that are in scope.
    definitions: FxHashMap<Name, Arc<Definition>>,
    budget: usize,
    depth: usize,
    /// Set during the outermost expansion.
    open: Option<Open>,
}

struct Open {
    owner: Option<DeclId>,
    /// Where reading the input as it stands found a call, and a declaration.
    calls: FxHashSet<Position>,
    declared: FxHashSet<Position>,
    /// The names of the input that turn out to belong to an item that the macro makes.
    claimed: FxHashSet<Position>,
}

impl Expansions {
    pub fn new(context: Option<&MacroContext>, text: &str) -> Expansions {
        let definitions = context.iter().flat_map(|it| &it.0).map(|it| (it.name, it.clone())).collect();
        Expansions { definitions, budget: MAX_WORK + 4 * text.len(), depth: 0, open: None }
    }

    pub fn define(&mut self, text: &str) {
        self.definitions.extend(Definition::read(text, false).map(|it| (it.name, Arc::new(it))));
    }
}

impl Extractor<'_> {
    /// How many sites and declarations there are, so that those of an input can be told from them.
    pub(super) fn progress(&self) -> (usize, usize) {
        (self.walk.body().sites.len(), self.walk.facts.outline().decls().len())
    }

    /// Gives the expansion's value. The input has been read since `before`.
    pub(super) fn expand(&mut self, invocation: Node, name: &str, before: (usize, usize)) -> Option<TermId> {
        let is_inside_input =
            self.expansions.open.is_some() && self.walk.written_at(self.start(invocation)).is_some();
        let is_read = is_inside_input && self.expansions.open.as_ref()?.owner == self.walk.owner();
        let definition = self.expansions.definitions.get(&Name::existing(name)?)?.clone();
        if self.in_template || is_read || self.expansions.depth >= MAX_DEPTH {
            return None;
        }
        let input =
            Tokens::new(invocation.text()).trees().last().filter(|last| last.sort == Sort::Group)?.range;
        let (allowed, input_start) =
            (self.expansions.budget.min(MAX_WORK), self.start(invocation) + input.start);
        let mut left = allowed;
        let expanded = expansion::expand(&definition.rules, &invocation.text()[input], &mut left);
        self.expansions.budget -= allowed - left;
        let Expanded { text, copies } = expanded.filter(|it| it.text.contains(['(', '{', ';']))?;
        let text: Rc<str> = format!("{{{text}}}").into();
        let tree = grammar::parse_whole(&text)?;
        let copies = copies
            .into_iter()
            .map(|(copy, from)| (copy.start + 1..copy.end + 1, input_start + from))
            .collect();
        let start = self.walk.supply(text.clone(), self.range(invocation), copies);
        self.conditions.start(start, self.condition(invocation));
        let is_outermost = self.expansions.open.is_none();
        if is_outermost {
            self.open_expansion(before);
        }
        let (outer, block) =
            (std::mem::replace(&mut self.offset, start), tree.root().first().and_then(Node::first));
        self.expansions.depth += 1;
        self.read_conditions(tree.root());
        let value = block.map(|block| self.scoped(|this| this.statements(block)));
        self.expansions.depth -= 1;
        self.offset = outer;
        if let Some(open) = self.expansions.open.take_if(|_| is_outermost) {
            let sites = &mut self.walk.builder().body.sites;
            let own: Vec<_> =
                sites.drain(before.0..).filter(|site| !open.claimed.contains(&site.position)).collect();
            sites.extend(own);
        }
        value
    }

    fn open_expansion(&mut self, (sites, decls): (usize, usize)) {
        let calls = self.walk.body().sites[sites..].iter().filter(|site| site.access == Access::Call);
        let declared = self.walk.facts.outline().decls().skip(decls).map(|(_, decl)| decl.position).collect();
        let (owner, calls) = (self.walk.owner(), calls.map(|site| site.position).collect());
        self.expansions.open = Some(Open { owner, calls, declared, claimed: FxHashSet::default() });
    }

    /// The origin of a site, or `None` if it is known already or is of no interest.
    pub(super) fn origin_at(&mut self, offset: usize, access: Access, stated: Origin) -> Option<Origin> {
        let Some(open) = &mut self.expansions.open else { return Some(stated) };
        let (is_written, position) = (self.walk.written_at(offset).is_some(), self.walk.position(offset));
        let is_moved = open.owner != self.walk.owner();
        match stated {
            Origin::Written if is_written && is_moved && open.claimed.insert(position) => {
                Some(Origin::Written)
            }
            _ if access != Access::Call || is_written && !is_moved && open.calls.contains(&position) => None,
            Origin::Written => Some(Origin::Expanded),
            _ => Some(stated),
        }
    }

    /// Whether an item of an expansion is one that the input showed.
    pub(super) fn is_read_already(&mut self, item: Item) -> bool {
        let (name, last) = (
            item.node.field(Field::Name).map(|it| self.start(it)),
            self.range(item.node).end.saturating_sub(1),
        );
        let Some(open) = &mut self.expansions.open else { return false };
        let name = name.and_then(|name| self.walk.written_at(name)).map(|name| self.walk.position(name));
        let is_whole = self.walk.written_at(last).is_some()
            && matches!(item.node.kind(), Syntax::Impl | Syntax::Use | Syntax::MacroRules);
        let is_known = is_whole || name.is_some_and(|name| open.declared.contains(&name));
        open.claimed.extend(name.filter(|_| !is_known));
        is_known
    }
}
