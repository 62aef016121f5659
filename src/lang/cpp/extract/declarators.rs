//! Reads declarators, which say what is declared and wrap its type, and lists of parameters.

use smallvec::SmallVec;

use super::Extractor;
use super::frame::TermList;
use super::grammar::{Field, Node, Syntax};
use super::outline::Prefix;
use super::paths::{is_word, unqualified};
use super::types::has_const;
use crate::facts::{Access, Name, Param, ParamList, Term, TermId};

pub type Params = SmallVec<[Param; 6]>;

/// What a declarator declares.
#[derive(Clone, Copy, Default)]
pub struct Shape<'t> {
    pub name: Option<Node<'t>>,
    /// The part with the parameters, if the name is that of a function.
    pub function: Option<Node<'t>>,
    /// Whether the name's type is just what the specifiers say.
    pub is_plain: bool,
}

impl<'t> Shape<'t> {
    pub fn of(declarator: Option<Node<'t>>) -> Shape<'t> {
        let mut shape = Shape { is_plain: true, ..Shape::default() };
        for part in parts(declarator) {
            match part.kind() {
                Syntax::InitDeclarator | Syntax::ParenthesizedDeclarator | Syntax::WrappedDeclarator => {}
                Syntax::FunctionDeclarator => {
                    shape = Shape { function: Some(part), is_plain: false, ..shape }
                }
                Syntax::PointerDeclarator | Syntax::ReferenceDeclarator | Syntax::ArrayDeclarator => {
                    shape = Shape { function: None, is_plain: false, ..shape };
                }
                _ if unqualified(part).kind() == Syntax::OperatorCast => {
                    let mut inside = parts(unqualified(part).field(Field::Declarator));
                    let function = inside.find(|it| it.kind() == Syntax::FunctionDeclarator);
                    return Shape { name: Some(part), function, is_plain: false };
                }
                _ => shape.name = Some(part).filter(|name| !name.text().trim().is_empty()),
            }
        }
        shape
    }

    /// The name, for a declarator whose name is one identifier.
    pub fn simple_name(self) -> Name {
        self.name.map_or(Name::EMPTY, |name| Name::new(name.text()))
    }
}

/// The declarator directly inside another.
pub fn inner(declarator: Node) -> Option<Node> {
    match declarator.kind() {
        Syntax::InitDeclarator
        | Syntax::PointerDeclarator
        | Syntax::ArrayDeclarator
        | Syntax::FunctionDeclarator => declarator.field(Field::Declarator),
        Syntax::ReferenceDeclarator | Syntax::ParenthesizedDeclarator | Syntax::WrappedDeclarator => {
            declarator.children().find(|child| !matches!(child.kind(), Syntax::Ignored | Syntax::Error))
        }
        // A pointer to a member.
        Syntax::Qualified => {
            Some(unqualified(declarator)).filter(|it| it.kind() == Syntax::PointerDeclarator)
        }
        _ => None,
    }
}

/// A declarator and those inside it, down to the name.
pub fn parts(declarator: Option<Node>) -> impl Iterator<Item = Node> {
    std::iter::successors(declarator, |&part| inner(part))
}

impl Extractor<'_> {
    /// Wraps a type as a declarator says, leaving out the part `skipped`.
    pub(super) fn derive_type(
        &mut self,
        mut ty: TermId,
        declarator: Option<Node>,
        skipped: Option<Node>,
    ) -> TermId {
        for part in parts(declarator)
            .filter(|part| skipped.is_none_or(|it| it.end() != part.end() || it.kind() != part.kind()))
        {
            ty = match part.kind() {
                Syntax::PointerDeclarator => {
                    let pointer = self.add(Term::Pointer(ty));
                    self.const_if(has_const(part), pointer)
                }
                Syntax::ReferenceDeclarator if part.token() == "&&" => self.add(Term::RvalueReference(ty)),
                Syntax::ReferenceDeclarator => self.add(Term::Reference(ty)),
                Syntax::ArrayDeclarator => {
                    part.fields(Field::Index).for_each(|size| self.item(size));
                    self.add(Term::Array(ty))
                }
                Syntax::FunctionDeclarator => self.scoped(|this| {
                    let types: TermList = this.parameters(part).iter().map(|param| param.ty).collect();
                    let (params, result) = (this.list(&types), this.trailing_type(part).unwrap_or(ty));
                    this.add(Term::Function { params, result })
                }),
                Syntax::Qualified if inner(part).is_some() => {
                    self.qualifier(part);
                    ty
                }
                _ => ty,
            };
        }
        ty
    }

    pub(super) fn trailing_type(&mut self, function: Node) -> Option<TermId> {
        Some(self.described_type(function.child(Syntax::TrailingReturn)?.first()?))
    }

    /// The parameters of a node that has a list of them. Each becomes a local.
    pub(super) fn parameters(&mut self, node: Node) -> Params {
        let mut params = Params::new();
        for child in node.field(Field::Parameters).into_iter().flat_map(Node::children_and_tokens) {
            let param = match child.kind() {
                Syntax::Parameter | Syntax::ParameterPack => self.parameter(child),
                Syntax::Identifier => Param { name: Name::new(child.text()), ..Param::default() },
                _ if child.text() == "..." => Param { variadic: true, ..Param::default() },
                _ => continue,
            };
            if !matches!(self.term(param.ty), Term::Builtin(name) if name == crate::name!("void")) {
                self.bind(param.name, param.ty, TermId::UNKNOWN);
                params.push(Param { default: TermId::UNKNOWN, ..param });
            }
        }
        params
    }

    fn parameter(&mut self, node: Node) -> Param {
        let ty = self.described_type(node);
        let default = node
            .field(Field::Default)
            .map(|value| self.constant(value).unwrap_or_else(|| self.expression(value)));
        let name = Shape::of(node.field(Field::Declarator)).simple_name();
        // A macro that is a whole parameter may hold its default too.
        let is_macro = !self.is_c
            && node.text().split_once('(').is_some_and(|(word, _)| {
                word.contains('_') && word.chars().all(|it| is_word(it) && !it.is_lowercase())
            });
        Param {
            name,
            ty,
            optional: default.is_some() || is_macro,
            default: default.unwrap_or_default(),
            variadic: node.kind() == Syntax::ParameterPack,
            ..Param::default()
        }
    }

    /// Brings a declaration's template parameters into scope, and returns them for the outline.
    pub(super) fn generics(&mut self, prefix: &Prefix) -> ParamList {
        let mut params = Params::new();
        for template in &prefix.templates {
            params.extend(self.template_parameters(template.field(Field::Parameters)));
            template.child(Syntax::Requires).into_iter().for_each(|clause| self.items(clause));
        }
        self.share_params(&params)
    }

    pub(super) fn template_parameters(&mut self, list: Option<Node>) -> Params {
        let mut params = Params::new();
        for child in list.into_iter().flat_map(Node::children) {
            let param = match child.kind() {
                Syntax::Parameter | Syntax::ParameterPack => self.parameter(child),
                Syntax::TypeParameter => self.type_parameter(child),
                Syntax::TemplateParameter => {
                    child.child(Syntax::TypeParameter).map(|it| self.type_parameter(it)).unwrap_or_default()
                }
                _ => continue,
            };
            self.generics.push(param.name);
            params.push(param);
        }
        params
    }

    fn type_parameter(&mut self, node: Node) -> Param {
        let name = node.first().filter(|name| name.role() != Field::Default);
        let default = node.field(Field::Default).map(|ty| {
            let path = self.type_path(ty);
            let path = self.with_lost_stars(path, ty);
            self.used(path, Access::Type)
        });
        Param {
            name: name.map_or(Name::EMPTY, |name| Name::new(name.text())),
            ty: TermId::UNKNOWN,
            optional: default.is_some(),
            default: default.unwrap_or_default(),
            variadic: node.has_token("..."),
            ..Param::default()
        }
    }

    pub(super) fn share_params(&mut self, params: &[Param]) -> ParamList {
        params
            .iter()
            .map(|&param| Param { ty: self.share(param.ty), default: self.share(param.default), ..param })
            .collect()
    }
}
