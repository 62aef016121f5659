//! Collects what gives each name of a file its value.

use super::{CallParts, Field, Node, Syntax};
use crate::syntax::http::{Binding, Scopes, Sort, Source};

const ANY_BLOCK: &[Sort] = &[Sort::File, Sort::Function, Sort::Block];

/// A declaration that binds no name: its name, where that stands, and its value.
pub type Export<'t> = (&'t str, usize, Node<'t>);

struct Collector<'t> {
    scopes: Scopes<'t, Syntax>,
    exports: Vec<Export<'t>>,
    /// They wait for the declarations, which may come later.
    assignments: Vec<Binding<'t, Syntax>>,
    /// The callback of the last `forEach`, and its list.
    looping: Option<(Node<'t>, Node<'t>)>,
}

/// Looks into functions only if it `is_deep`.
pub fn collect(root: Node<'_>, is_deep: bool) -> (Scopes<'_, Syntax>, Vec<Export<'_>>) {
    let mut collector =
        Collector { scopes: Scopes::default(), exports: Vec::new(), assignments: Vec::new(), looping: None };
    let mut skipped_to = 0;
    for node in root.descendants() {
        match node.kind() {
            _ if node.start() < skipped_to => {}
            Syntax::Function | Syntax::FunctionValue | Syntax::Arrow | Syntax::Method if is_deep => {
                collector.function(node);
            }
            Syntax::Function | Syntax::FunctionValue | Syntax::Arrow | Syntax::Method => {
                skipped_to = node.end()
            }
            _ => collector.visit(node),
        }
    }
    collector.assignments.into_iter().for_each(|binding| collector.scopes.assign(binding));
    (collector.scopes, collector.exports)
}

/// The string in `require("a")` or `import("a")`.
pub fn required(call: Node) -> Option<Node> {
    let call = CallParts::of(call).filter(|call| matches!(call.callee.text(), "require" | "import"))?;
    call.arguments().next().filter(|specifier| specifier.kind() == Syntax::String)
}

impl<'t> Collector<'t> {
    fn visit(&mut self, node: Node<'t>) {
        use Syntax::*;
        match node.kind() {
            Block | For | Switch => self.scopes.open(node, Sort::Block),
            Class | ClassValue => {
                node.fields(Field::Name).for_each(|name| self.bind(ANY_BLOCK, name, Source::Unset));
                self.scopes.open(node, Sort::Class);
            }
            Catch => {
                self.scopes.open(node, Sort::Block);
                node.fields(Field::Parameter).for_each(|it| self.pattern(ANY_BLOCK, it, Source::Opaque));
            }
            ForEach => {
                self.scopes.open(node, Sort::Block);
                let list = node.field(Field::Right).filter(|_| node.has_token("of"));
                let source = list.map_or(Source::Opaque, Source::Item);
                node.fields(Field::Left).for_each(|it| self.pattern(ANY_BLOCK, it, source));
            }
            Lexical => node.children().for_each(|it| self.declarator(ANY_BLOCK, it)),
            Var => node.children().for_each(|it| self.declarator(&[Sort::File, Sort::Function], it)),
            FieldDefinition => {
                let source = node.field(Field::Value).map_or(Source::Unset, Source::Value);
                node.fields(Field::Name).for_each(|name| self.bind(&[Sort::Class], name, source));
            }
            EnumAssignment => self.export_member(node),
            Assignment | CompoundAssignment => _ = self.assignment(node),
            Import => _ = self.import(node),
            Export => node.fields(Field::Value).for_each(|value| self.export_default(node, value)),
            Return => node.first().into_iter().for_each(|value| self.scopes.give(value)),
            Call => {
                if let Some(call) =
                    CallParts::of(node).filter(|it| matches!(it.name.text(), "forEach" | "map"))
                {
                    self.looping = call.arguments().next().zip(call.receiver);
                }
            }
            _ => {}
        }
    }

    fn function(&mut self, node: Node<'t>) {
        match (node.kind(), node.field(Field::Name)) {
            (Syntax::Function, Some(name)) => self.bind(ANY_BLOCK, name, Source::Value(node)),
            (Syntax::Method, Some(name)) => self.exports.push((name.text(), name.start(), node)),
            _ => {}
        }
        self.scopes.open(node, Sort::Function);
        let list = self.looping.filter(|(callback, _)| *callback == node).map(|(_, list)| list);
        for (index, parameter) in (0..).zip(node.parameters()) {
            let annotation = parameter.field(Field::Type).map_or("", Node::text);
            let source = match list {
                Some(list) if index == 0 => Source::Item(list),
                _ => Source::Parameter { function: node, index, annotation },
            };
            let (pattern, default) = parameter.pattern_and_default();
            if let Some(default) = default {
                self.scopes.set_default(pattern, default);
            }
            self.pattern(&[Sort::Function], pattern, source);
        }
    }

    fn declarator(&mut self, sorts: &[Sort], node: Node<'t>) {
        let Some(pattern) = node.field(Field::Name) else { return };
        let Some(value) = node.field(Field::Value) else {
            return self.pattern(sorts, pattern, Source::Unset);
        };
        let member = value.field(Field::Name).filter(|_| value.kind() == Syntax::Member);
        let loaded = if member.is_some() { value.field(Field::Object) } else { Some(value) };
        let source = match loaded.and_then(required) {
            Some(module) => Source::Import { module: module.unquoted(), name: member.map_or("", Node::text) },
            None => Source::Value(value),
        };
        self.pattern(sorts, pattern, source);
    }

    fn pattern(&mut self, sorts: &[Sort], pattern: Node<'t>, source: Source<'t, Syntax>) {
        if pattern.kind() == Syntax::Identifier {
            return self.bind(sorts, pattern, source);
        }
        for entry in pattern.children() {
            let key = entry.field(Field::Name).or(entry.field(Field::Left)).unwrap_or(entry);
            let part = match source {
                _ if pattern.kind() != Syntax::ObjectPattern || entry.kind() == Syntax::Rest => {
                    Source::Opaque
                }
                Source::Value(whole) => Source::Field { whole, key, is_of_item: false },
                Source::Item(whole) => Source::Field { whole, key, is_of_item: true },
                Source::Parameter { function, index, .. } => Source::Passed { function, index, key },
                Source::Import { module, name: "" } => Source::Import { module, name: key.text() },
                _ => Source::Opaque,
            };
            if entry.kind() == Syntax::Defaulted
                && let Some(default) = entry.field(Field::Right)
            {
                self.scopes.set_default(key, default);
            }
            let mut names = Vec::new();
            entry.bound_names(&mut names);
            let is_nested = entry.field(Field::Value).is_some_and(|it| it.kind() != Syntax::Identifier);
            names
                .into_iter()
                .for_each(|it| self.bind(sorts, it, if is_nested { Source::Opaque } else { part }));
        }
    }

    fn assignment(&mut self, node: Node<'t>) -> Option<()> {
        let (target, value) = (node.field(Field::Left)?, node.field(Field::Right)?);
        let source = if node.token() == "+=" { Source::Appended(value) } else { Source::Value(value) };
        if target.kind() == Syntax::Identifier {
            self.assignments.push(Binding { name: target, source, from: None });
        } else if target.text() == "module.exports" {
            self.export_default(node, value);
        } else {
            let name = target.field(Field::Name)?;
            let object = target.field(Field::Object)?;
            match object.text() {
                "this" => self.bind(&[Sort::Class], name, source),
                "exports" | "module.exports" => self.exports.push((name.text(), name.start(), value)),
                _ if name.text() == "method" && object.kind() == Syntax::Identifier => {
                    let source = Source::Changed { key: name, value };
                    self.assignments.push(Binding { name: object, source, from: None });
                }
                _ => {}
            }
        }
        Some(())
    }

    /// An exported function is declared under its own name if it has one, and so is each member of an object.
    fn export_default(&mut self, statement: Node<'t>, value: Node<'t>) {
        let name = value.field(Field::Name).filter(|_| value.is_function_value());
        self.exports.push(("default", name.unwrap_or(statement).start(), value));
        if value.kind() == Syntax::Object && statement.kind() == Syntax::Assignment {
            value.children().for_each(|member| self.export_member(member));
        }
    }

    fn export_member(&mut self, member: Node<'t>) {
        if let (Some(key), Some(value)) = (member.field(Field::Name), member.field(Field::Value)) {
            self.exports.push((key.unquoted(), key.start(), value));
        }
    }

    fn import(&mut self, node: Node<'t>) -> Option<()> {
        let clause = node.child(Syntax::ImportClause).or(node.child(Syntax::ImportRequire))?;
        let module = node.field(Field::Source).or(clause.field(Field::Source))?.unquoted();
        for part in clause.children() {
            let items = part.children().chain((part.kind() == Syntax::Identifier).then_some(part));
            for item in items {
                let original = item.field(Field::Name);
                let source = Source::Import { module, name: original.map_or("", Node::text) };
                self.bind(ANY_BLOCK, item.field(Field::Alias).or(original).unwrap_or(item), source);
            }
        }
        Some(())
    }

    fn bind(&mut self, sorts: &[Sort], name: Node<'t>, source: Source<'t, Syntax>) {
        self.scopes.bind(sorts, Binding { name, source, from: None });
    }
}
