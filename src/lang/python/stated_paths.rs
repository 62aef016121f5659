//! What a source file says about modules: how it is run, its changes to `sys.path`, and its call of `setup`.

use super::grammar::{Field, Node, Syntax};
use super::manifests::{Key, Settings};

/// How many variables and calls a path may be built through.
const MAX_STEPS: usize = 32;
const MAX_PARENTS: usize = 32;
/// Each may scan the file for its variables.
const MAX_CHANGES: usize = 16;
/// Stands for the file's own name, which facts do not know, until a parent is taken.
const OWN_NAME: &str = "__file__";

pub fn read(module: Node) -> Settings {
    let mut settings = Settings::default();
    let is_guard =
        |it: Node| it.field_of(Syntax::If, Field::Condition).is_some_and(|it| it.text().contains("__main__"));
    if module.children().any(is_guard) {
        settings.mark(Key::Script);
    }
    let is_run_once = |it: &Node| !matches!(it.kind(), Syntax::Function | Syntax::Class | Syntax::Decorated);
    let has_globals = |it: Node| {
        it.text().contains("globals()") && it.descendants().any(|it| it.callee_word() == "globals")
    };
    if module.children().filter(|&it| is_run_once(&it) && !is_guard(it)).any(has_globals) {
        settings.mark(Key::Open);
    }
    if module.text().contains("sys.path") || module.text().contains("addsitedir") {
        path_changes(module, &mut settings);
    }
    if module.text().contains("setuptools") || module.text().contains("distutils") {
        let is_setup =
            |it: &Node| it.callee_word() == "setup" && it.arguments().any(|it| it.kind() != Syntax::String);
        module.descendants().find(is_setup).into_iter().for_each(|call| setup(call, &mut settings));
    }
    settings
}

fn path_changes(module: Node, settings: &mut Settings) {
    let changes = module.descendants().filter_map(|node| {
        let (target, last) = match node.kind() {
            Syntax::Call => (node.field(Field::Value)?, node.arguments().last()?),
            Syntax::Assignment | Syntax::Augmented => (node.field(Field::Left)?, node.field(Field::Right)?),
            _ => return None,
        };
        match target.text() {
            "sys.path.insert" | "sys.path[:0]" | "sys.path[0:0]" => Some((true, last)),
            "sys.path.append" | "sys.path.extend" | "site.addsitedir" => Some((false, last)),
            "sys.path" if node.kind() == Syntax::Augmented => Some((false, last)),
            "sys.path" => Some((true, last.field_of(Syntax::Binary, Field::Left)?)),
            _ => None,
        }
    });
    let mut first = Vec::new();
    for (is_first, value) in changes.take(MAX_CHANGES) {
        let items: Vec<Node> =
            if value.kind() == Syntax::List { value.children().collect() } else { vec![value] };
        let paths =
            items.into_iter().take(MAX_CHANGES).filter_map(|it| path_of(module, it, &mut { MAX_STEPS }));
        // A path that does not start at the file starts where the program is run, most often beside it.
        let paths = paths.filter(|path| !path.starts_with('/'));
        match is_first {
            true => drop(first.splice(..0, paths)),
            false => settings.add(Key::SearchLast, paths),
        }
    }
    settings.add(Key::SearchFirst, first);
}

/// The path that an expression builds, from the file's folder.
fn path_of(module: Node, node: Node, steps: &mut usize) -> Option<String> {
    *steps = steps.checked_sub(1)?;
    let node = node.bare();
    let mut inner = |node: Node| text_of(node).map(str::to_owned).or_else(|| path_of(module, node, steps));
    match node.kind() {
        Syntax::String => text_of(node).map(str::to_owned),
        Syntax::Identifier if node.text() == OWN_NAME => Some(OWN_NAME.into()),
        Syntax::Identifier => {
            let is_it = |it: &Node| {
                it.field_of(Syntax::Assignment, Field::Left).is_some_and(|it| it.text() == node.text())
            };
            let assignment = module.descendants().take_while(|it| it.start() < node.start()).filter(is_it);
            inner(assignment.filter(|it| it.end() <= node.start()).last()?.field(Field::Right)?)
        }
        Syntax::Attribute => match node.last_word() {
            "parent" => Some(inner(node.field(Field::Value)?)? + "/.."),
            "pardir" => Some("..".into()),
            "curdir" => Some(".".into()),
            _ => None,
        },
        Syntax::Subscript => {
            let parents = node.field(Field::Value).filter(|it| it.last_word() == "parents")?;
            let count =
                node.field(Field::Subscript)?.text().parse().ok().filter(|&it: &usize| it < MAX_PARENTS)?;
            Some(inner(parents.field(Field::Value)?)? + &"/..".repeat(count + 1))
        }
        Syntax::Binary if matches!(node.token(), "/" | "+") => {
            let separator = if node.token() == "/" { "/" } else { "" };
            Some(inner(node.field(Field::Left)?)? + separator + &inner(node.field(Field::Right)?)?)
        }
        Syntax::Call => {
            let mut parts: Vec<Node> = node.arguments().collect();
            match node.callee_word() {
                "dirname" => return Some(inner(*parts.first()?)? + "/.."),
                "resolve" | "absolute" | "as_posix" | "joinpath" => {
                    parts.insert(0, node.field(Field::Value)?.field(Field::Value)?);
                }
                "join" | "abspath" | "realpath" | "normpath" | "fspath" | "str" | "Path" | "PurePath" => {}
                _ => return None,
            }
            let parts: Vec<String> = parts.into_iter().map(inner).collect::<Option<_>>()?;
            (!parts.is_empty()).then(|| parts.join("/"))
        }
        _ => None,
    }
}

/// The text of a string that has no holes.
fn text_of(node: Node<'_>) -> Option<&str> {
    let is_plain = node.kind() == Syntax::String && !node.text().contains('{');
    is_plain.then(|| node.child(Syntax::StringContent).map_or("", Node::text))
}

fn setup(call: Node, settings: &mut Settings) {
    settings.mark(Key::Project);
    for argument in call.arguments() {
        let (Some(name), Some(value)) =
            (argument.field_of(Syntax::Keyword, Field::Name), argument.field(Field::Value))
        else {
            continue;
        };
        match name.text() {
            "package_dir" => {
                for pair in value.children() {
                    let text = |field| text_of(pair.field_of(Syntax::Pair, field)?);
                    if let (Some(package), Some(folder)) = (text(Field::Key), text(Field::Value)) {
                        settings.package_folder(package, folder);
                    }
                }
            }
            "install_requires" | "extras_require" => {
                value.descendants().filter_map(text_of).for_each(|line| settings.requirement(line));
            }
            _ => {}
        }
    }
}
