//! Reads declarations of variables and aliases, and hands on those of functions and classes.

use super::Extractor;
use super::declarators::Shape;
use super::grammar::{Field, Node, Syntax};
use super::outline::{Extent, Level, Prefix};
use super::paths::{Path, last_identifier, spell, unqualified};
use super::types::Specifiers;
use crate::facts::{Access, Decl, Flags, Kind, Name, Term, TermId};
use crate::lang::cpp::flags;

/// One declarator of a declaration, with all that bears on it.
#[derive(Clone, Copy)]
pub struct Declared<'d, 't> {
    pub prefix: &'d Prefix<'t>,
    pub node: Node<'t>,
    pub specifiers: Specifiers<'t>,
    pub declarator: Node<'t>,
    pub shape: Shape<'t>,
    pub initializer: Initializer<'t>,
    /// Whether an earlier declarator has given the specifiers their sites.
    pub is_later: bool,
}

#[derive(Clone, Copy)]
pub enum Initializer<'t> {
    None,
    /// `= value`.
    Copy(Node<'t>),
    /// `(args)` or `{args}`.
    Direct(Node<'t>),
    /// `(args)`, in this part of the declarator, which the grammar took for a function's.
    Misread(Node<'t>),
}

impl<'d, 't> Declared<'d, 't> {
    pub fn new(
        prefix: &'d Prefix<'t>,
        node: Node<'t>,
        specifiers: Specifiers<'t>,
        declarator: Node<'t>,
    ) -> Self {
        let shape = Shape::of(Some(declarator));
        Declared {
            prefix,
            node,
            specifiers,
            declarator,
            shape,
            initializer: Initializer::None,
            is_later: false,
        }
    }

    /// The declarator without its initialiser.
    pub fn head(&self) -> Node<'t> {
        match self.declarator.kind() {
            Syntax::InitDeclarator => self.declarator.field(Field::Declarator).unwrap_or(self.declarator),
            _ => self.declarator,
        }
    }

    pub fn extent(&self, name: Node) -> Extent {
        Extent { whole: self.prefix.start..self.node.end(), name: name.start(), head_end: self.head().end() }
    }

    /// The text that belongs to this declarator's body.
    pub fn range(&self) -> std::ops::Range<usize> {
        let is_last = self.node.text_after(self.declarator).trim_start().strip_prefix(',').is_none();
        self.prefix.start..if is_last { self.node.end() } else { self.declarator.end() }
    }
}

/// The initialiser among the nodes that follow a declarator.
fn initializer<'t>(following: impl Iterator<Item = Node<'t>>) -> Initializer<'t> {
    let mut has_equals = false;
    for node in following.take_while(|node| node.role() != Field::Declarator) {
        match node.role() {
            Field::Value | Field::Default if has_equals => return Initializer::Copy(node),
            Field::Value | Field::Default => return Initializer::Direct(node),
            _ => has_equals |= node.kind() == Syntax::Token && node.text() == "=",
        }
    }
    Initializer::None
}

impl Extractor<'_> {
    /// Reads a node that may follow `template<…>` or `friend`.
    pub(super) fn prefixed<'t>(&mut self, node: Node<'t>, mut prefix: Prefix<'t>) {
        match node.kind() {
            Syntax::Template | Syntax::Friend => {
                match node.kind() {
                    Syntax::Friend => prefix.is_friend = true,
                    _ => prefix.templates.push(node),
                }
                if let Some(class) = self.container.parent.filter(|_| prefix.is_friend) {
                    self.facts.decl_mut(class).flags |= flags::BEFRIENDS;
                }
                let is_declared = |it: &Node| it.role() != Field::Parameters && it.kind() != Syntax::Requires;
                for child in node.children().filter(is_declared) {
                    self.prefixed(child, prefix.clone());
                }
            }
            Syntax::Declaration => self.declaration(node, &prefix),
            Syntax::FunctionDefinition => self.function_definition(node, &prefix),
            Syntax::Alias | Syntax::Concept => self.alias(node, &prefix),
            kind if kind.is_tagged() => self.lone_type(node, &prefix),
            kind if kind.is_path() && prefix.is_friend => _ = self.named_type(node),
            _ => self.item(node),
        }
    }

    fn declaration<'t>(&mut self, node: Node<'t>, prefix: &Prefix<'t>) {
        let mut specifiers = Specifiers::of(node);
        let Some(first) = node.field(Field::Declarator) else {
            return node.children().for_each(|child| self.prefixed(child, prefix.clone()));
        };
        if self.is_expression(&specifiers, first) {
            return self.reread_declaration(node);
        }
        specifiers.made_up = self.define_type_of(&specifiers, Shape::of(Some(first)).name);
        let mut rest = node.children_and_tokens();
        while let Some(child) = rest.next() {
            match (child.role(), child.kind()) {
                (Field::Declarator, kind) if kind != Syntax::Other => {
                    let initializer = match kind {
                        Syntax::InitDeclarator => initializer(child.children_and_tokens().skip(1)),
                        _ => initializer(rest.clone()),
                    };
                    let declared = Declared::new(prefix, node, specifiers, child);
                    self.declarator(Declared { initializer, is_later: child != first, ..declared });
                }
                (_, Syntax::Bitfield | Syntax::Error) => self.item(child),
                _ => {}
            }
        }
    }

    fn declarator(&mut self, mut declared: Declared) {
        if let Some(function) = declared.shape.function {
            if self.is_prototype(&declared, function) {
                return self.function(&declared);
            }
            declared.initializer = Initializer::Misread(function);
            declared.shape.is_plain = declared.declarator == function;
        }
        let is_local = self.container.level == Level::Block && !declared.specifiers.is_extern;
        match declared.shape.name {
            Some(name) if !is_local && self.fragment.is_none() && name.kind() != Syntax::Bindings => {
                self.in_body(declared.range(), |this| this.variable(&declared, name));
            }
            _ => self.local(&declared),
        }
    }

    /// A variable's type, and the name of its class if the initialiser constructs one.
    fn variable_type(&mut self, declared: &Declared) -> (TermId, Path) {
        let Declared { specifiers, shape, initializer, .. } = declared;
        let base = self.muted_if(declared.is_later, |this| this.base_path(specifiers));
        let is_direct = matches!(initializer, Initializer::Direct(_) | Initializer::Misread(_));
        let is_class = specifiers.ty.is_some_and(|ty| ty.kind() != Syntax::Primitive);
        let constructs = is_direct && is_class && shape.is_plain;
        if !constructs && !declared.is_later {
            self.used(base, Access::Type);
        }
        let ty = self.const_if(specifiers.is_const, base.term);
        let ty = self.derive_type(ty, Some(declared.declarator), shape.function);
        let ty = self.const_if(specifiers.is_constexpr && shape.is_plain && !specifiers.is_const, ty);
        (ty, if constructs { base } else { Path::default() })
    }

    fn initial_value(&mut self, initializer: Initializer, ty: TermId, class: Path) -> TermId {
        let args = match initializer {
            Initializer::None => return TermId::UNKNOWN,
            Initializer::Copy(value) => return self.value_for(ty, value),
            Initializer::Direct(arguments) => self.arguments_for(ty, arguments),
            Initializer::Misread(function) => self.reread_arguments(function),
        };
        match *self.frame.builder.body.terms.items(args) {
            [only] if self.is_inferred(ty) => only,
            _ => {
                let list = if let Initializer::Direct(list) = initializer { Some(list) } else { None };
                let ty = if class.term.is_known() { class.term } else { ty };
                list.into_iter().for_each(|list| self.python_class(ty, list));
                self.constructed(class, Term::Construct { ty, args }, list)
            }
        }
    }

    fn local(&mut self, declared: &Declared) {
        let (ty, class) = self.variable_type(declared);
        let Specifiers { is_const, is_constexpr, is_static, .. } = declared.specifiers;
        if let Some(name) =
            declared.shape.name.filter(|_| (is_const || is_constexpr || is_static) && self.fragment.is_none())
        {
            self.frame.constants.push((declared.shape.simple_name(), ty, name.start()));
        }
        if self.is_inferred(ty) {
            let value = self.initial_value(declared.initializer, ty, class);
            self.imply_life(declared, ty, value);
            return self.bind_declarator(declared.shape, ty, value);
        }
        // The name is in scope in its own initialiser, as in `T *p = malloc(sizeof *p)`.
        let id = self.bind(declared.shape.simple_name(), ty, TermId::UNKNOWN);
        let value = self.initial_value(declared.initializer, ty, class);
        self.imply_life(declared, ty, value);
        if let Some(local) = self.frame.builder.body.local_mut(id) {
            local.value = value;
        }
    }

    /// The calls at the start and at the end of the life of a variable or a field.
    fn imply_life(&mut self, declared: &Declared, ty: TermId, value: TermId) {
        let Some(offset) = declared.shape.name.map(Node::start) else { return };
        match declared.initializer {
            // A field starts its life in each constructor.
            Initializer::None if self.container.is_class() => {}
            Initializer::None => self.imply_initialisation(offset, ty, None),
            Initializer::Copy(_) => self.imply_initialisation(offset, ty, Some(value)),
            Initializer::Direct(_) | Initializer::Misread(_) => {}
        }
        self.imply_end(
            offset,
            ty,
            if self.is_inferred(ty) { self.term(value) } else { Term::Cast { ty, value: TermId::UNKNOWN } },
        );
    }

    /// Lets the methods of a local class find the constants in scope, as hidden variables of the function.
    pub(super) fn offer_constants(&mut self) {
        for (name, ty, offset) in std::mem::take(&mut self.frame.constants) {
            if self.frame.builder.local(name).is_some() {
                let flags = Flags::DEFINITION | Flags::HIDDEN | flags::INTERNAL;
                let decl = Decl { name, kind: Kind::Variable, flags, ty: self.share(ty), ..Decl::default() };
                self.declare(decl, Extent { whole: offset..offset, name: offset, head_end: offset });
            }
        }
    }

    /// Makes a local of a declarator's name, or of each name of its structured binding.
    pub(super) fn bind_declarator(&mut self, shape: Shape, ty: TermId, value: TermId) {
        let Some(names) = shape.name.filter(|name| name.kind() == Syntax::Bindings) else {
            self.bind(shape.simple_name(), ty, value);
            return;
        };
        let hidden = self.bind(Name::EMPTY, ty, value);
        let (whole, infer) = (self.add(Term::Local(hidden)), self.add(Term::Infer));
        for (name, index) in names.children().zip(0..) {
            let part = self.add(Term::Part { whole, index });
            self.bind(Name::new(name.text()), infer, part);
        }
    }

    /// Starts the declaration of a name that may have a prefix, a qualifier and template arguments.
    pub(super) fn named_decl(&mut self, name: Node, prefix: &Prefix) -> Decl {
        let generics = self.generics(prefix);
        let qualifier = self.qualifier(name);
        let specialises = self.template_arguments(unqualified(name));
        Decl {
            name: spell(last_identifier(name)).name,
            flags: if prefix.templates.is_empty() { Flags::empty() } else { flags::TEMPLATE },
            generics,
            qualifier: self.share(qualifier),
            specialises: self.share(specialises),
            ..Decl::default()
        }
    }

    /// What `static` means in the container.
    pub(super) fn static_flag(&self) -> Flags {
        if self.container.is_class() { Flags::STATIC } else { flags::INTERNAL }
    }

    fn variable(&mut self, declared: &Declared, name: Node) {
        let Declared { specifiers, initializer, .. } = *declared;
        let mut decl = self.named_decl(name, declared.prefix);
        decl.flags
            .set(flags::INITIALISED, self.container.is_class() && !matches!(initializer, Initializer::None));
        decl.flags.set(flags::MUTABLE, specifiers.is_mutable);
        let (ty, class) = self.variable_type(declared);
        let is_member = self.container.is_class();
        let is_elsewhere = specifiers.is_extern || is_member && specifiers.is_static && !specifiers.is_inline;
        decl.kind = if is_member || decl.qualifier.is_known() { Kind::Field } else { Kind::Variable };
        decl.ty = self.share(ty);
        decl.flags.set(Flags::DEFINITION, !is_elsewhere || !matches!(initializer, Initializer::None));
        decl.flags.set(self.static_flag(), specifiers.is_static);
        decl.flags.set(Flags::INFERRED, self.is_inferred(ty));
        let mut extent = declared.extent(last_identifier(name));
        if matches!(initializer, Initializer::Misread(_)) {
            extent.head_end = name.end();
        }
        let id = self.declare_owner(decl, extent);
        let outer = self.container;
        self.container = outer.inside(id, Level::Block);
        let value = self.initial_value(initializer, ty, class);
        if self.facts.outline()[id].is_definition() {
            let inner = std::mem::replace(&mut self.container, outer);
            self.imply_life(declared, ty, value);
            self.container = inner;
        }
        if self.is_inferred(ty) {
            self.frame.builder.body.results.push(value);
        }
    }

    pub(super) fn typedef(&mut self, node: Node) {
        let prefix = Prefix::none(node);
        let mut specifiers = Specifiers::of(node);
        let declarators = || node.fields(Field::Declarator);
        let plain = declarators().find(|declarator| declarator.kind() == Syntax::TypeIdentifier);
        let type_name = self.define_type_in_typedef(node, &mut specifiers, plain);
        for (index, declarator) in declarators().enumerate() {
            let declared = Declared::new(&prefix, node, specifiers, declarator);
            let Some(name) = declared.shape.name else { continue };
            if declared.shape.is_plain && Some(name.text()) == type_name {
                continue;
            }
            self.declare_alias(name, &prefix, declared.extent(name), |this| {
                let base = this.muted_if(index > 0, |this| this.base_type(&specifiers));
                this.derive_type(base, Some(declarator), None)
            });
        }
    }

    /// Reads `using name = type`, or a concept, which stands for no type that can be known.
    fn alias(&mut self, node: Node, prefix: &Prefix) {
        let Some(name) = node.field(Field::Name) else { return };
        let ty = node.field(Field::Type);
        let head_end = ty.map_or(name.end(), Node::end);
        let extent = Extent { whole: prefix.start..node.end(), name: name.start(), head_end };
        let mut specifiers = ty.map(Specifiers::of).unwrap_or_default();
        specifiers.made_up = self.define_type_of(&specifiers, Some(name));
        self.declare_alias(name, prefix, extent, |this| {
            node.children().filter(|child| child.role() == Field::Other).for_each(|child| this.item(child));
            let base = this.base_type(&specifiers);
            this.derive_type(base, ty.and_then(|ty| ty.field(Field::Declarator)), None)
        });
    }

    fn declare_alias(
        &mut self,
        name: Node,
        prefix: &Prefix,
        extent: Extent,
        lower: impl FnOnce(&mut Self) -> TermId,
    ) {
        if self.fragment.is_some() || name.text().is_empty() {
            lower(self);
            return;
        }
        self.in_body(extent.whole.clone(), |this| {
            let decl = this.named_decl(name, prefix);
            let ty = lower(this);
            let decl =
                Decl { kind: Kind::Type, ty: this.share(ty), flags: decl.flags | Flags::DEFINITION, ..decl };
            this.declare_owner(decl, extent);
        });
    }
}
