//! The members that the text only implies: those of enums and records, and those that Lombok writes.

use super::Java;
use crate::facts::modifiers::ADDED_TO;
use crate::facts::{Decl, DeclId, Flags, Kind, Name, Param, ParamList, Term, TermId};
use crate::index::language::conventions::Words;
use crate::lang::java::grammar::{Field, Node, Syntax, annotation_name, annotations};
use crate::name;
use crate::syntax::nominal::Reader;
use crate::syntax::walk::Extent;

const GETTERS: Words = Words("Getter Data Value");
const SETTERS: Words = Words("Setter Data");
const BUILDERS: Words = Words("Builder SuperBuilder");
const CONSTRUCTORS: Words = Words("*ArgsConstructor Data Value Builder SuperBuilder StandardException");
/// These write more than is declared here.
const OTHERS: Words =
    Words("SuperBuilder Singular Delegate FieldNameConstants UtilityClass FieldDefaults ExtensionMethod");

/// A class, and where its implied members are said to stand.
#[derive(Clone, Copy)]
struct Holder<'n> {
    id: DeclId,
    node: Node<'n>,
    name: Node<'n>,
}

impl Reader<'_, Java> {
    /// The class is open, and what it writes is declared.
    pub(super) fn add_generated(&mut self, id: DeclId, node: Node, fields: &[(DeclId, Node)]) {
        let Some(name) = node.field(Field::Name) else { return };
        let class = Holder { id, node, name };
        match node.kind() {
            Syntax::Enum => {
                let (own, text) = (self.own_type(id), self.walk.facts.term(Term::Builtin(name!("String"))));
                let all = self.walk.facts.term(Term::Array(own));
                self.generate(class, method("values", &[], all, Flags::STATIC));
                self.generate(class, method("valueOf", &[text], own, Flags::STATIC));
            }
            Syntax::Record => self.of_record(class, fields),
            _ => {}
        }
        if self.own.has_lombok {
            self.of_lombok(class, fields);
        }
    }

    fn of_record(&mut self, record: Holder, fields: &[(DeclId, Node)]) {
        let mut params = ParamList::new();
        for &(id, node) in fields.iter().filter(|it| it.1.kind() != Syntax::Fields) {
            let Decl { name, ty, .. } = self.walk.facts.outline()[id];
            let specialises = self.walk.facts.term(Term::Name(name));
            self.generate(record, Decl { specialises, ..method(&name, &[], ty, Flags::empty()) });
            params.push(Param { name, ty, variadic: node.kind() == Syntax::Variadic, ..Param::default() });
        }
        let (outline, name) = (self.walk.facts.outline(), self.name_of(record.name));
        let spelt =
            |params: &[Param]| params.iter().map(|it| outline.terms.digest_of(it.ty)).collect::<Vec<_>>();
        if !outline
            .children(record.id)
            .any(|(_, it)| it.has(Flags::CONSTRUCTOR) && spelt(&it.params) == spelt(&params))
        {
            self.hidden(
                Decl { params, ..method(&name, &[], TermId::UNKNOWN, Flags::CONSTRUCTOR) },
                record.name,
            );
        }
    }

    fn of_lombok(&mut self, class: Holder, fields: &[(DeclId, Node)]) {
        let marked = |node: Node, words: Words| annotations(node).any(|it| words.has(annotation_name(it)));
        let (own, void) = (self.own_type(class.id), self.walk.facts.term(Term::Builtin(name!("__void"))));
        let mut built = Vec::new();
        for &(id, node) in fields {
            let Decl { name, ty, flags, .. } = self.walk.facts.outline()[id];
            let (side, specialises) = (flags & Flags::STATIC, self.walk.facts.term(Term::Name(name)));
            let asks = |words| marked(node, words) || side.is_empty() && marked(class.node, words);
            let style = annotations(node)
                .chain(annotations(class.node))
                .find(|&it| annotation_name(it) == "Accessors");
            let says = |key: &str| {
                style.is_some_and(|it| it.text().replace(' ', "").contains(&format!("{key}=true")))
            };
            let is_truth = self.walk.facts.outline().terms.get(ty) == Term::Builtin(name!("__boolean"));
            let stem = name
                .strip_prefix("is")
                .filter(|it| is_truth && it.starts_with(char::is_uppercase))
                .unwrap_or(&name);
            let named = |verb: &str| {
                if says("fluent") && verb != "with" { name.to_string() } else { after(verb, stem) }
            };
            let accessors = [
                (GETTERS, method(&named(if is_truth { "is" } else { "get" }), &[], ty, side)),
                (
                    SETTERS,
                    method(
                        &named("set"),
                        &[ty],
                        if says("chain") || says("fluent") { own } else { void },
                        side,
                    ),
                ),
                (Words("With"), method(&named("with"), &[ty], own, side)),
            ];
            for (_, accessor) in accessors.into_iter().filter(|it| asks(it.0)) {
                self.generate(class, Decl { specialises, ..accessor });
            }
            built.extend(side.is_empty().then_some((name, ty, specialises)));
        }
        let members = || class.node.field(Field::Body).into_iter().flat_map(Node::children);
        if marked(class.node, CONSTRUCTORS) {
            // Which fields it takes depends on more than is read, so it takes any arguments.
            let any = self.walk.facts.term(Term::Builtin(name!("Object")));
            let ty = self.walk.facts.term(Term::Array(any));
            let params = [Param { ty, variadic: true, ..Param::default() }].into_iter().collect();
            self.hidden(
                Decl { params, ..method(class.name.text(), &[], TermId::UNKNOWN, Flags::CONSTRUCTOR) },
                class.name,
            );
        }
        if marked(class.node, BUILDERS) || members().any(|it| marked(it, BUILDERS)) {
            self.builder(class, own, &built);
        }
        let is_said_more = |it: Node| {
            annotations(it).any(|it| it.text().contains("staticName") || it.text().contains("prefix"))
        };
        if [class.node].into_iter().chain(members()).any(|it| marked(it, OTHERS) || is_said_more(it)) {
            self.walk.facts.decl_mut(class.id).flags |= ADDED_TO;
        }
    }

    /// Each field is given by its name, its type, and its name as a term.
    fn builder(&mut self, class: Holder, own: TermId, fields: &[(Name, TermId, TermId)]) {
        let name = Name::new(&format!("{}Builder", class.name.text()));
        let ty = self.walk.facts.term(Term::Name(name));
        self.generate(class, method("builder", &[], ty, Flags::STATIC));
        self.generate(class, method("toBuilder", &[], ty, Flags::empty()));
        let written =
            self.walk.facts.outline().children(class.id).find(|it| it.1.name == name).map(|it| it.0);
        let id = written.unwrap_or_else(|| {
            let (flags, at) = (Flags::HIDDEN | Flags::STATIC | ADDED_TO, class.name.start());
            let extent = Extent { whole: at..class.node.end(), name: at, head: at..at };
            self.walk.declare(Decl { name, kind: Kind::Class, flags, ..Decl::default() }, extent)
        });
        let builder = Holder { id, ..class };
        self.generate(builder, method("build", &[], own, Flags::empty()));
        for &(name, field, specialises) in fields {
            self.generate(builder, Decl { specialises, ..method(&name, &[field], ty, Flags::empty()) });
        }
    }

    /// Declares a method, unless the class writes one of its name and its number of parameters.
    fn generate(&mut self, class: Holder, method: Decl) {
        let is_written = |it: &Decl| {
            it.kind == Kind::Method && it.name == method.name && it.params.len() == method.params.len()
        };
        if !self.walk.facts.outline().children(class.id).any(|it| is_written(it.1)) {
            self.hidden(Decl { parent: Some(class.id), ..method }, class.name);
        }
    }

    /// A class as it sees itself, in the outline's terms.
    fn own_type(&mut self, id: DeclId) -> TermId {
        let Decl { name, generics, .. } = self.walk.facts.outline()[id].clone();
        let generic = self.walk.facts.term(Term::Name(name));
        let args: Vec<TermId> = generics.iter().map(|it| self.walk.facts.term(Term::Name(it.name))).collect();
        let args = self.walk.facts.list(&args);
        if generics.is_empty() { generic } else { self.walk.facts.term(Term::Apply { generic, args }) }
    }
}

fn method(name: &str, params: &[TermId], ty: TermId, flags: Flags) -> Decl {
    let params = params.iter().map(|&ty| Param { ty, ..Param::default() }).collect();
    Decl { name: Name::new(name), kind: Kind::Method, flags, ty, params, ..Decl::default() }
}

/// `get` and `name` make `getName`.
fn after(verb: &str, name: &str) -> String {
    let mut letters = name.chars();
    verb.chars().chain(letters.next().into_iter().flat_map(char::to_uppercase)).chain(letters).collect()
}
