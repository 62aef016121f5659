//! Reads classes, structs, unions and enums, and names those that the source leaves unnamed.

use super::Extractor;
use super::declarators::Shape;
use super::frame::TermList;
use super::grammar::{Field, Node, Syntax};
use super::outline::{Container, Extent, Level, Prefix};
use super::paths::last_identifier;
use super::types::Specifiers;
use crate::facts::{Decl, DeclId, Flags, Kind, Name, Term, TermId, UnaryOp};
use crate::lang::cpp::flags;

/// Where a type gets its name.
#[derive(Clone, Copy)]
enum Naming<'t> {
    /// From its own head, or from its `typedef`.
    Written(Node<'t>),
    /// Made up, for the sake of a variable's type.
    MadeUp(Name),
    /// Nowhere: its members belong to its container.
    Anonymous,
}

fn kind_of(node: Node) -> Kind {
    match node.kind() {
        Syntax::Class => Kind::Class,
        Syntax::Union => Kind::Union,
        Syntax::Enum => Kind::Enum,
        _ => Kind::Struct,
    }
}

fn is_scoped_enum(node: Node) -> bool {
    node.kind() == Syntax::Enum && (node.has_token("class") || node.has_token("struct"))
}

fn own_name(node: Node) -> Option<Node> {
    node.field(Field::Name).filter(|name| !name.text().is_empty())
}

impl Extractor<'_> {
    /// Reads a type that is declared with no variable.
    pub(super) fn lone_type(&mut self, node: Node, prefix: &Prefix) {
        let naming = own_name(node).map_or(Naming::Anonymous, Naming::Written);
        self.declare_type(node, naming, prefix, node.end());
    }

    /// Declares the type that specifiers define, if they do. Returns the name made up for it.
    pub(super) fn define_type_of(&mut self, specifiers: &Specifiers, variable: Option<Node>) -> Option<Name> {
        let node = specifiers.ty.filter(|ty| ty.kind().is_tagged() && ty.field(Field::Body).is_some())?;
        let made_up =
            || Name::new(&format!("(type of {})", variable.map_or("", |it| last_identifier(it).text())));
        let naming = own_name(node).map_or_else(|| Naming::MadeUp(made_up()), Naming::Written);
        self.declare_type(node, naming, &Prefix::none(node), node.end());
        if let Naming::MadeUp(name) = naming { Some(name) } else { None }
    }

    /// Declares the type that a `typedef` introduces. Returns its name, for which no alias is needed.
    pub(super) fn define_type_in_typedef<'t>(
        &mut self,
        typedef: Node<'t>,
        specifiers: &mut Specifiers<'t>,
        alias: Option<Node<'t>>,
    ) -> Option<&'t str> {
        let node = specifiers.ty.filter(|ty| ty.kind().is_tagged())?;
        // In C, `typedef enum : long {…} name` is a name for that number type, with some constants.
        let is_number = self.is_c && node.kind() == Syntax::Enum && {
            let saved = self.source.get(self.repaired.source_offset(node.start())..).unwrap_or_default();
            saved.strip_prefix("enum").is_some_and(|rest| rest.trim_start().starts_with(':'))
        };
        let Some(name) = own_name(node).or(alias.filter(|_| !is_number)) else {
            specifiers.made_up =
                self.define_type_of(specifiers, Shape::of(typedef.field(Field::Declarator)).name);
            return None;
        };
        if own_name(node).is_none() {
            specifiers.made_up = Some(Name::new(name.text()));
        }
        if node.field(Field::Body).is_some() || alias.is_some_and(|alias| alias.text() == name.text()) {
            self.declare_type(node, Naming::Written(name), &Prefix::none(typedef), typedef.end());
        }
        Some(name.text())
    }

    fn declare_type(&mut self, node: Node, naming: Naming, prefix: &Prefix, end: usize) {
        let members = node.field(Field::Body);
        if self.fragment.is_some() {
            return members.into_iter().for_each(|members| self.block(members));
        }
        if members.is_some() && !self.is_c {
            self.offer_constants();
        }
        self.in_body(prefix.start..node.end(), |this| {
            let kind = kind_of(node);
            // C has no scopes but the file and blocks.
            if this.is_c
                && this.container.is_class()
                && (kind == Kind::Enum || matches!(naming, Naming::Written(_)))
            {
                this.container = Container::file();
            }
            let (mut decl, name) = this.type_head(node, naming, prefix);
            decl.flags |= if members.is_some() { Flags::DEFINITION } else { Flags::HIDDEN };
            let mut head_end = members.map_or(node.end(), Node::start);
            if name > head_end {
                let head = format!("typedef {} {{…}} {}", kind.as_str(), decl.name);
                (decl.signature, head_end) = (this.facts.signature(&head), name);
            }
            let id = this
                .declare_owner(Decl { kind, ..decl }, Extent { whole: prefix.start..end, name, head_end });
            if let Some(members) = members {
                this.enter_type(id, node, naming);
                this.members(members);
            }
        });
    }

    fn members(&mut self, list: Node) {
        for member in list.children() {
            match member.text() {
                "private" => self.container.flags.insert(Flags::PRIVATE),
                "protected" | "public" => self.container.flags.remove(Flags::PRIVATE),
                _ => self.item(member),
            }
        }
    }

    /// All that the head of a type says, and the offset of its name.
    fn type_head(&mut self, node: Node, naming: Naming, prefix: &Prefix) -> (Decl, usize) {
        let hidden = |name| (Decl { name, flags: Flags::HIDDEN, ..Decl::default() }, node.start());
        let (mut decl, offset) = match naming {
            Naming::Written(name) => (self.named_decl(name, prefix), last_identifier(name).start()),
            Naming::MadeUp(name) => hidden(name),
            Naming::Anonymous => hidden(Name::new(&format!("(anonymous {})", kind_of(node).as_str()))),
        };
        if let Some(underlying) = node.field(Field::Base) {
            let underlying = self.named_type(underlying);
            decl.ty = self.share(underlying);
        }
        decl.flags.set(flags::SCOPED, is_scoped_enum(node));
        if let Some(clause) = node.child(Syntax::Bases) {
            decl.bases = self.bases(clause);
        }
        (decl, offset)
    }

    /// The list of a class's bases, in the outline's terms.
    pub(super) fn bases(&mut self, clause: Node) -> TermId {
        let mut bases = TermList::new();
        for child in clause.children_and_tokens() {
            if child.kind().is_path() {
                let ty = self.named_type(child);
                self.imply_end(child.start(), ty, Term::Cast { ty, value: TermId::UNKNOWN });
                bases.push(ty);
            } else if let Some(last) = bases.last_mut().filter(|_| child.text() == "...") {
                *last = self.add(Term::Unary { op: UnaryOp::Spread, operand: *last });
            }
        }
        let list = self.list(&bases);
        self.share(list)
    }

    fn enter_type(&mut self, id: DeclId, node: Node, naming: Naming) {
        let outer_scope = self.scope();
        let is_enum = node.kind() == Syntax::Enum;
        self.container = self.container.inside(id, Level::Class(self.facts.outline()[id].name));
        let is_transparent = match naming {
            _ if is_enum => !is_scoped_enum(node),
            naming => matches!(naming, Naming::Anonymous),
        };
        self.container.flags.set(Flags::TRANSPARENT, is_transparent);
        self.container.flags.set(Flags::PRIVATE, node.kind() == Syntax::Class);
        if is_transparent && !matches!(naming, Naming::Written(_)) {
            self.container.scope = Some(outer_scope);
        }
    }

    pub(super) fn enumerator(&mut self, node: Node) {
        let value = node.field(Field::Value);
        let Some(name) = node.field(Field::Name).filter(|name| !name.text().is_empty()) else { return };
        if self.fragment.is_some() || !self.container.is_class() {
            return value.into_iter().for_each(|value| self.item(value));
        }
        self.in_body(node.start()..node.end(), |this| {
            let decl = Decl {
                name: Name::new(name.text()),
                kind: Kind::EnumMember,
                flags: Flags::DEFINITION,
                ..Decl::default()
            };
            this.declare_owner(
                decl,
                Extent { whole: node.start()..node.end(), name: name.start(), head_end: node.end() },
            );
            value.into_iter().for_each(|value| this.item(value));
        });
    }
}
