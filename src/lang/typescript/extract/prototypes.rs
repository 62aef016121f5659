//! Classes as older JavaScript writes them: a function, and what is put on its prototype.

use rustc_hash::FxHashSet;

use super::classes::OpenClass;
use super::commonjs::is_export;
use super::{Context, Extractor, Field, Heading, Node, Syntax};
use crate::facts::{Access, DeclId, Flags, Kind, Name};
use crate::name;

/// The names whose prototypes a file changes.
pub(super) fn owners(root: Node<'_>) -> FxHashSet<&str> {
    if !root.text().contains("prototype") && !root.text().contains("inherits") {
        return FxHashSet::default();
    }
    let statements = root.descendants().filter(|node| node.kind() == Syntax::ExpressionStatement);
    let changes = statements.filter_map(|statement| Change::of(statement.first()?));
    changes
        .filter(|(_, change)| !matches!(change, Change::Static(..)))
        .map(|(owner, _)| owner.text())
        .collect()
}

/// What a statement does to a class.
enum Change<'t> {
    /// `Owner.prototype.name = function`.
    Method(Node<'t>, Node<'t>),
    /// `Owner.name = function`.
    Static(Node<'t>, Node<'t>),
    /// `Owner.prototype = {…}`, or `Object.assign(Owner.prototype, {…})`.
    Members(Node<'t>),
    /// `Owner.prototype = Object.create(Base.prototype)`, `inherits(Owner, Base)` and the like.
    Base(Node<'t>),
}

impl<'t> Change<'t> {
    /// Gives the owner too.
    fn of(node: Node<'t>) -> Option<(Node<'t>, Change<'t>)> {
        let (owner, change) = match node.kind() {
            Syntax::Assignment => {
                Change::assigned(node.field(Field::Left)?, node.field(Field::Right)?.bare())?
            }
            Syntax::Call => Change::passed(node)?,
            _ => return None,
        };
        (owner.kind() == Syntax::Identifier).then_some((owner, change))
    }

    fn assigned(target: Node<'t>, value: Node<'t>) -> Option<(Node<'t>, Change<'t>)> {
        if let Some(owner) = owner_of_prototype(target) {
            let change = match value.kind() {
                Syntax::Object => Change::Members(value),
                Syntax::New => Change::Base(value.field(Field::Callee)?),
                _ if value.field(Field::Callee)?.text() == "Object.create" => {
                    Change::Base(owner_of_prototype(value.field(Field::Arguments)?.first()?)?)
                }
                _ => return None,
            };
            return Some((owner, change));
        }
        let (object, name) = (target.field(Field::Object)?, target.field(Field::Name)?);
        (value.is_function_value() && !is_export(target)).then(|| match owner_of_prototype(object) {
            Some(owner) => (owner, Change::Method(name, value)),
            None => (object, Change::Static(name, value)),
        })
    }

    fn passed(call: Node<'t>) -> Option<(Node<'t>, Change<'t>)> {
        let mut arguments = call.field(Field::Arguments)?.children();
        let (first, second) = (arguments.next()?, arguments.next()?);
        match call.field(Field::Callee)?.text().rsplit('.').next()? {
            "assign" | "extend" if second.kind() == Syntax::Object => {
                Some((owner_of_prototype(first)?, Change::Members(second)))
            }
            "setPrototypeOf" => Some((owner_of_prototype(first)?, Change::Base(owner_of_prototype(second)?))),
            "inherits" => Some((first, Change::Base(second))),
            _ => None,
        }
    }
}

fn owner_of_prototype(node: Node) -> Option<Node> {
    node.field(Field::Name).filter(|name| name.text() == "prototype").and(node.field(Field::Object))
}

impl<'t> Extractor<'t> {
    /// Reads a statement if it changes a class, and says whether it does.
    pub(super) fn prototype_change(&mut self, node: Node<'t>) -> bool {
        let Some((owner, change)) = Change::of(node) else { return false };
        let declared = self.assigned_classes.get(&owner.as_name()).copied();
        let declared = declared.filter(|&it| self.level.is_module || self.is_beside(it));
        let class = match (declared, &change) {
            (Some(class), _) => class,
            // The methods of anything but a constructor function at least find each other through `this`.
            (None, Change::Method(..) | Change::Static(..)) if self.level.is_module => {
                self.hidden(Kind::Class, node)
            }
            _ => return false,
        };
        self.assigned_classes.insert(owner.as_name(), class);
        match change {
            Change::Base(base) => {
                let bases = self.silent_path(base).map(|base| self.walk.list(&[base])).unwrap_or_default();
                self.decl(class).bases = self.walk.share(bases);
                return false;
            }
            Change::Method(name, function) => {
                self.assigned_method(class, owner, Heading::new(name, node), function)
            }
            Change::Static(name, function) => {
                let flags = if self.decl(class).has(Flags::HIDDEN) { Flags::empty() } else { Flags::STATIC };
                self.assigned_method(class, owner, Heading::new(name, node).flags(flags), function);
            }
            Change::Members(literal) if node.kind() == Syntax::Call => {
                self.prototype_literal(class, owner, literal);
                self.call_without(node, literal);
                return true;
            }
            Change::Members(literal) => self.prototype_literal(class, owner, literal),
        }
        self.chain(owner, Access::Write);
        true
    }

    /// Whether a class is declared in the function that is being read.
    fn is_beside(&mut self, class: DeclId) -> bool {
        let mut parent = self.decl(class).parent;
        while let Some(block) =
            parent.filter(|&it| self.decl(it).kind == Kind::Namespace && self.decl(it).has(Flags::HIDDEN))
        {
            parent = self.decl(block).parent;
        }
        parent == self.walk.owner() && !self.decl(class).has(Flags::HIDDEN)
    }

    fn call_without(&mut self, call: Node<'t>, literal: Node<'t>) {
        let others = call.fields(Field::Arguments).flat_map(Node::children).filter(|&it| it != literal);
        let arguments: Vec<_> = others.map(|argument| self.expression(argument)).collect();
        call.fields(Field::Callee).for_each(|callee| self.implicit_call(callee, &arguments));
    }

    fn prototype_literal(&mut self, class: DeclId, owner: Node<'t>, literal: Node<'t>) {
        for member in literal.children() {
            let value = member.field(Field::Value).unwrap_or(member);
            match member.field(Field::Name).filter(|key| key.text() != "constructor") {
                Some(key) if member.kind() == Syntax::Method || value.bare().is_function_value() => {
                    self.assigned_method(class, owner, Heading::new(key, member), value);
                }
                Some(key) => {
                    let value = self.expression_in(value, Context::default());
                    let heading = self.member_of(
                        class,
                        owner,
                        Heading::new(key, member).kind(Kind::Field).flags(Flags::DEFINITION),
                    );
                    self.walk.declare_inferred(heading.decl.clone(), heading.extent(None), value);
                }
                None => self.statement(value),
            }
        }
    }

    fn assigned_method(&mut self, class: DeclId, owner: Node<'t>, heading: Heading<'t>, function: Node<'t>) {
        let heading = self.member_of(class, owner, heading.kind(Kind::Method));
        self.held(heading, function);
    }

    fn member_of(&mut self, class: DeclId, owner: Node<'t>, mut heading: Heading<'t>) -> Heading<'t> {
        let outer = self.decl(class).scope;
        heading.decl.parent = Some(class);
        heading.decl.scope =
            if outer.is_empty() { owner.as_name() } else { Name::new(&format!("{outer}.{}", owner.text())) };
        heading
    }

    /// A function whose prototype has methods is a class, and the constructor of that class.
    pub(super) fn constructor_function(&mut self, heading: Heading<'t>, node: Node<'t>) {
        let class = heading.kind(Kind::Class).flags(Flags::DEFINITION);
        self.inside(&class, node.field(Field::Body), |this, id| {
            this.assigned_classes.insert(class.decl.name, id);
            let outer = this.class.replace(OpenClass {
                id,
                members: FxHashSet::default(),
                assigned: FxHashSet::default(),
            });
            let constructor =
                Heading { name_at: class.name_at, ..Heading::named(name!("constructor"), node) };
            this.function(constructor.kind(Kind::Method).flags(Flags::CONSTRUCTOR), node);
            this.class = outer;
            Vec::new()
        });
    }
}
