//! Object literals. One with functions among its members is a hidden class; a plain one is a record.

use super::{Context, Extractor, Field, Heading, Node, Syntax};
use crate::facts::{Access, DeclId, Flags, Kind, Name, Term, TermId};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::details::Detail;

/// A record keeps this many members. Larger literals are tables of data.
const MAX_RECORD_MEMBERS: usize = 256;
const MAX_SPREADS: usize = 32;

/// Whether an object literal holds a function.
fn has_methods(node: Node) -> bool {
    node.children().any(|member| function_of(member).is_some())
}

fn function_of(member: Node) -> Option<Node> {
    match member.kind() {
        Syntax::Method => Some(member),
        Syntax::Pair => member.field(Field::Value).filter(|value| value.bare().is_function_value()),
        _ => None,
    }
}

impl<'t> Extractor<'t> {
    pub(super) fn object(&mut self, node: Node<'t>, context: Context) -> TermId {
        let class = has_methods(node).then(|| self.hidden_class(node, context.holder));
        let (mut record, mut spreads, mut keys) = (TermList::new(), Vec::new(), Vec::new());
        let mut fields = Vec::new();
        for member in node.children() {
            let key =
                if member.kind() == Syntax::Identifier { Some(member) } else { member.field(Field::Name) };
            let Some(key) = key.filter(|_| member.kind() != Syntax::Error) else {
                match member.kind() {
                    Syntax::Spread => {
                        let spread = self.optional(member.first());
                        spreads.push((spread, keys.len()));
                        fields.push((Name::EMPTY, spread));
                    }
                    _ => self.statement(member),
                }
                continue;
            };
            keys.push(key.as_name());
            let context = Context { holder: key.as_name(), expected: self.expected_member(context, key) };
            let heading = Heading { expected: context.expected, ..Heading::new(key, member) };
            match (class, function_of(member)) {
                (Some(class), Some(function)) => {
                    self.literal_method(class, heading, function);
                    fields.push((context.holder, self.path_in(Some(class), context.holder)));
                }
                _ => {
                    let value = self.expression_in(member.field(Field::Value).unwrap_or(member), context);
                    fields.push((context.holder, value));
                    if let Some(class) = class {
                        let heading =
                            self.within(Some(class), heading.kind(Kind::Field).flags(Flags::DEFINITION));
                        self.walk.declare_inferred(heading.decl.clone(), heading.extent(None), value);
                    } else if record.len() < MAX_RECORD_MEMBERS {
                        record.push(self.walk.add(Term::Named { name: context.holder, value }));
                    }
                }
            }
        }
        let own = match class {
            Some(class) => {
                let ty = self.path_of(class);
                self.walk.add(Term::Construct { ty, args: TermId::EMPTY })
            }
            None => self.walk.list(&record),
        };
        let spread = spreads.iter().map(|&(spread, keys_before)| (spread, &keys[keys_before..]));
        let whole = if spreads.is_empty() { own } else { self.with_spreads(own, spread) };
        fields.truncate(MAX_RECORD_MEMBERS);
        self.walk.describe(whole, Detail::Record(fields))
    }

    /// An object with the members of others in the place of its own, but for the keys that follow each.
    pub(super) fn with_spreads<'k>(
        &mut self,
        own: TermId,
        spreads: impl ExactSizeIterator<Item = (TermId, &'k [Name])>,
    ) -> TermId {
        let (own, dropped) = (self.walk.add(Term::TypeOf(own)), spreads.len().saturating_sub(MAX_SPREADS));
        let ty = spreads.skip(dropped).fold(own, |earlier, (spread, later_keys)| {
            let later = self.keys(later_keys.iter().copied().take(MAX_RECORD_MEMBERS));
            let spread = self.walk.add(Term::TypeOf(spread));
            let spread = self.walk.add(Term::Binary { op: name!("..."), left: spread, right: later });
            self.walk.add(Term::Both(spread, earlier))
        });
        self.value_of(ty)
    }

    pub(super) fn keys(&mut self, names: impl Iterator<Item = Name>) -> TermId {
        let keys: TermList = names.map(|name| self.walk.add(Term::Name(name))).collect();
        self.walk.list(&keys)
    }

    /// A class for a literal. Its own scope is that of its members: the name of what holds it.
    pub(super) fn hidden_class(&mut self, node: Node<'t>, holder: Name) -> DeclId {
        let class = self.hidden(Kind::Class, node);
        let scope = &mut self.decl(class).scope;
        if !holder.is_empty() {
            *scope = if scope.is_empty() { holder } else { Name::new(&format!("{scope}.{holder}")) };
        }
        class
    }

    /// The member of the wanted type that a key stands for. Setting it is a use of that member.
    fn expected_member(&mut self, context: Context, key: Node<'t>) -> TermId {
        if key.kind() == Syntax::Computed {
            self.parts(key);
        }
        if !context.expected.is_known() || key.kind() == Syntax::Computed {
            return TermId::UNKNOWN;
        }
        let expected = self.member(context.expected, key.as_name());
        self.walk.site(key.as_name(), key.start(), Access::Init, expected);
        expected
    }

    fn literal_method(&mut self, class: DeclId, heading: Heading<'t>, function: Node<'t>) {
        let heading = self.within(Some(class), heading.kind(Kind::Method));
        self.scoped(|this| {
            // The `this` of an arrow is not the literal, so it is spelt out for the arrow to capture.
            if function.bare().kind() == Syntax::Arrow && !this.is_local(name!("this")) {
                let outline = this.walk.facts.outline();
                let mut around = std::iter::successors(this.walk.owner(), |&it| outline[it].parent);
                let ty = around.find(|&it| outline[it].kind.is_class()).map(|class| this.path_of(class));
                this.walk.bind(name!("this"), ty.unwrap_or_default(), TermId::UNKNOWN);
            }
            let outer = this.class.take();
            this.held(heading, function);
            this.class = outer;
        });
    }
}
