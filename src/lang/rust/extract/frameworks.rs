//! What attributes say to a library: the functions that serde and clap are to call, and what PyO3 offers to Python.

use super::Extractor;
use super::items::Item;
use crate::facts::leftovers::is_in_word;
use crate::facts::{Access, Decl, DeclId, Kind, Name, Origin, Term, TermId};
use crate::index::language::conventions::Words;
use crate::lang::rust::attributes::Attribute;
use crate::lang::rust::modules::Specifier;
use crate::name;
use crate::resolve::offers::{FOREIGN, FOREIGN_CONSTRUCTOR, FOREIGN_MODULE, offer};

const SERDE_KEYS: Words = Words("default skip_serializing_if serialize_with deserialize_with getter");
const CLAP: Words = Words("arg clap command structopt");

impl Extractor<'_> {
    pub(super) fn functions_in_attributes(&mut self, item: Item) {
        for &written in item.attributes {
            let all = Attribute::all_in(written.text())
                .into_iter()
                .filter(|it| it.path == "serde" || CLAP.has(it.path));
            for (attribute, argument) in
                all.flat_map(|it| it.arguments().into_iter().map(move |argument| (it.path, argument)))
            {
                let Some((key, value)) =
                    argument.split_once('=').map(|(key, value)| (key.trim(), value.trim()))
                else {
                    continue;
                };
                let is_serde = attribute == "serde";
                let value = if is_serde { value.trim_matches('"') } else { value.trim_start_matches('&') };
                let (path, rest) =
                    value.split_at(value.find(|it| !is_in_word(it) && it != ':').unwrap_or(value.len()));
                let start = self.start(written) + (path.as_ptr().addr() - written.text().as_ptr().addr());
                match key {
                    "with" if is_serde => ["serialize", "deserialize"]
                        .into_iter()
                        .for_each(|last| self.attribute_path(path, Some(last), start, Access::Call)),
                    _ if is_serde && !SERDE_KEYS.has(key) || rest.starts_with('!') => {}
                    _ if is_serde || key == "value_parser" || rest.starts_with('(') => {
                        self.attribute_path(path, None, start, Access::Call)
                    }
                    _ => self.attribute_path(path, None, start, Access::Read),
                }
            }
        }
    }

    /// `unspelled` is a name that the library adds to the path.
    fn attribute_path(&mut self, path: &str, unspelled: Option<&str>, start: usize, access: Access) {
        let (path, mut term, mut name) = (path.trim_end_matches(':'), TermId::UNKNOWN, Name::EMPTY);
        if !path.starts_with(|first: char| first.is_alphabetic() || first == '_')
            || matches!(path, "true" | "false")
        {
            return;
        }
        for part in path.split("::").chain(unspelled) {
            name = Name::new(part);
            term = match part {
                _ if term.is_known() => self.walk.add(Term::Scoped { scope: term, name }),
                "crate" => self.module(Specifier::Root),
                "self" => self.module(Specifier::Up(0)),
                "super" => self.module(Specifier::Up(1)),
                "Self" => self.walk.add(Term::This),
                _ => self.walk.add(Term::Name(name)),
            };
        }
        let offset = if unspelled.is_some() { start } else { start + path.len() - name.len() };
        self.site_of(Origin::Framework, name, offset, access, term);
    }

    pub(super) fn offer_to_python(&mut self, id: DeclId, item: Item) {
        let outline = self.walk.facts.outline();
        let (own, block) =
            (outline[id].name, outline[id].parent.filter(|&it| outline[it].kind == Kind::Impl));
        let is_method =
            block.is_some_and(|block| outline.last_attributes(block).any(|it| it.name == name!("pymethods")));
        let class = block.filter(|_| is_method).and_then(|block| outline.terms.last_name(outline[block].ty));
        let attributes: Vec<_> = item.attributes().collect();
        let marked = |word: &str| attributes.iter().find(|it| it.path.rsplit("::").next() == Some(word));
        let renaming =
            attributes.iter().filter(|it| it.path.starts_with("py")).flat_map(Attribute::arguments);
        let renamed = renaming.filter_map(|it| it.strip_prefix("name")?.split('"').nth(1)).next();
        let accessor = [("getter", "get_"), ("setter", "set_")].into_iter().find_map(|(word, prefix)| {
            Some(
                marked(word)?
                    .arguments()
                    .first()
                    .map_or(own.as_str().trim_start_matches(prefix), |it| it.trim_matches('"')),
            )
        });
        let name = renamed.or(accessor).unwrap_or(&own);
        let (key, name, class) = match class.map(|it| self.python_names.get(&it).copied().unwrap_or(it)) {
            Some(class) if marked("new").is_some() => (FOREIGN, FOREIGN_CONSTRUCTOR, Some(class)),
            Some(class) => (FOREIGN, name, Some(class)),
            None if marked("pyfunction").is_some() => (FOREIGN, name, None),
            None if marked("pymodule").is_some() => (FOREIGN_MODULE, "", Some(Name::new(name))),
            None => return self.python_names.extend(marked("pyclass").map(|_| (own, Name::new(name)))),
        };
        let qualifier = class.map(|class| self.walk.facts.term(Term::Name(class))).unwrap_or_default();
        self.setting(Decl { qualifier, ..offer(key, name) }, item.node);
    }
}
