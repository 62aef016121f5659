//! What older JavaScript declares by assignment: CommonJS exports, and the members of prototypes.

use rustc_hash::FxHashSet;

use super::classes::OpenClass;
use super::{Extractor, Field, Heading, Node, Syntax, imports};
use crate::facts::{Access, Flags, Kind, Name, Term, TermId};
use crate::name;

/// Whether the target of an assignment is `module.exports`, or a member of it or of `exports`.
pub(super) fn is_export(target: Node) -> bool {
    target.text() == "module.exports" || exported_key(target).is_some()
}

fn exported_key(target: Node) -> Option<Node> {
    let object = target.field(Field::Object).filter(|it| matches!(it.text(), "exports" | "module.exports"));
    object.and(target.field(Field::Name))
}

/// The `A` of each top-level `A.prototype.b = …`.
pub(super) fn prototype_owners(root: Node<'_>) -> FxHashSet<&str> {
    let statements = root.children().filter(|node| node.kind() == Syntax::ExpressionStatement);
    let members = statements.filter_map(|statement| AssignedMethod::of(statement.first()?));
    members.filter(|member| !member.is_static).map(|member| member.owner.text()).collect()
}

/// `Owner.prototype.name = function`, or without the `prototype`.
struct AssignedMethod<'t> {
    owner: Node<'t>,
    name: Node<'t>,
    function: Node<'t>,
    is_static: bool,
}

impl<'t> AssignedMethod<'t> {
    fn of(node: Node<'t>) -> Option<AssignedMethod<'t>> {
        let target =
            node.field(Field::Left).filter(|&it| node.kind() == Syntax::Assignment && !is_export(it))?;
        let function = node.field(Field::Right).filter(|value| value.bare().is_function_value())?;
        let object = target.field(Field::Object)?;
        let is_static = object.field(Field::Name).is_none_or(|name| name.text() != "prototype");
        let owner = if is_static { object } else { object.field(Field::Object)? };
        let name = target.field(Field::Name)?;
        (owner.kind() == Syntax::Identifier).then_some(AssignedMethod { owner, name, function, is_static })
    }
}

impl<'t> Extractor<'t> {
    /// The module that is being read.
    pub(super) fn own_module(&mut self) -> TermId {
        self.walk.add(Term::Module(Name::EMPTY))
    }

    /// Reads an assignment if it exports, and returns its value.
    pub(super) fn commonjs_export(
        &mut self,
        node: Node<'t>,
        target: Node<'t>,
        value: Node<'t>,
    ) -> Option<TermId> {
        if node.kind() != Syntax::Assignment || self.walk.owner().is_some() || !is_export(target) {
            return None;
        }
        let heading = match exported_key(target) {
            Some(key) => Heading::new(key, node),
            None => Heading::named(name!("default"), node),
        };
        Some(match value.kind() {
            Syntax::Assignment => {
                let path = self.expression(value);
                if value.field(Field::Right).is_some_and(|it| it.kind() != Syntax::Assignment && !is_void(it))
                {
                    self.offer(heading.decl.name, node, path);
                }
                path
            }
            _ if is_void(value) => TermId::UNKNOWN,
            Syntax::Object if exported_key(target).is_none() => self.export_members(value),
            _ => self.export_value(heading, node, value),
        })
    }

    fn export_members(&mut self, object: Node<'t>) -> TermId {
        for member in object.children() {
            match (member.kind(), member.field(Field::Name)) {
                (Syntax::Identifier, _) => {
                    _ = self.export_value(Heading::new(member, member), member, member)
                }
                (Syntax::Pair | Syntax::Method, Some(key)) => {
                    self.parts(key);
                    self.export_value(
                        Heading::new(key, member),
                        member,
                        member.field(Field::Value).unwrap_or(member),
                    );
                }
                (Syntax::Spread, _) if member.first().is_some_and(imports::is_loaded) => {
                    let module = self.optional(member.first());
                    self.offer(Name::EMPTY, member, module);
                }
                _ => self.parts(member),
            }
        }
        self.own_module()
    }

    /// In `var name = module.exports = value`, exports the variable. Returns the variable's value.
    pub(super) fn exported_too(&mut self, name: Name, mut value: Node<'t>) -> Node<'t> {
        while self.level.is_module
            && value.kind() == Syntax::Assignment
            && let (Some(target), Some(source)) = (value.field(Field::Left), value.field(Field::Right))
            && (is_export(target) || target.text() == "exports")
        {
            if is_export(target) {
                let path = self.walk.add(Term::Name(name));
                self.offer(exported_key(target).map_or(name!("default"), Node::as_name), value, path);
            }
            value = source;
        }
        value
    }

    /// Declares a function that is assigned to a member at the top of a file, and says whether it is one.
    pub(super) fn prototype_member(&mut self, node: Node<'t>) -> bool {
        let Some(method) = AssignedMethod::of(node).filter(|_| self.level.is_module) else { return false };
        self.chain(method.owner, Access::Write);
        let owner = method.owner.as_name();
        // The methods of anything but a constructor function at least find each other through `this`.
        let class =
            self.assigned_classes.get(&owner).copied().unwrap_or_else(|| self.hidden(Kind::Class, node));
        self.assigned_classes.insert(owner, class);
        let mut heading = Heading::new(method.name, node).kind(Kind::Method);
        (heading.decl.parent, heading.decl.scope) = (Some(class), owner);
        heading.decl.flags.set(Flags::STATIC, method.is_static && !self.decl(class).has(Flags::HIDDEN));
        self.held(heading, method.function);
        true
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

/// Compilers announce each export with `exports.a = void 0` before they give it a value.
fn is_void(value: Node) -> bool {
    value.kind() == Syntax::Unary && value.token() == "void"
}
