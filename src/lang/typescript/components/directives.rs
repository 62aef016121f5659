//! What each framework's tags, attributes and blocks do, written as statements.

use super::markup::{Flavour, Mapper};

/// Stands among the open tags for one of Svelte's blocks.
const BLOCK: &str = "#";

impl<'t> Mapper<'t> {
    /// A tag that names a component calls it.
    pub fn component(&mut self, tag: &'t str) {
        let is_kebab = self.flavour == Flavour::Vue && tag.contains('-');
        let is_name =
            tag.chars().all(|it| it.is_alphanumeric() || "_.".contains(it) || is_kebab && it == '-');
        if is_name && (is_kebab || tag.starts_with(char::is_uppercase) || tag.contains('.')) {
            let capitalised = |word: &str| {
                let (first, rest) = word.split_at(word.ceil_char_boundary(1));
                first.to_uppercase() + rest
            };
            let name = if is_kebab { tag.split('-').map(capitalised).collect() } else { tag.to_owned() };
            self.call(&name, tag);
        }
    }

    pub fn directive(&mut self, name: &'t str, value: Option<&'t str>) {
        match (self.flavour, value.filter(|it| !it.trim().is_empty())) {
            (Flavour::Vue, Some(value)) => self.vue_directive(name, value.trim()),
            (Flavour::Svelte, _) => match name.split('|').next().and_then(|it| it.split_once(':')) {
                Some(("use" | "transition" | "in" | "out" | "animate", function)) => {
                    self.call(function, name)
                }
                Some(("bind", variable)) if value.is_none() => self.expression(variable),
                _ => {}
            },
            _ => {}
        }
    }

    fn vue_directive(&mut self, name: &str, value: &'t str) {
        if name == "v-for" {
            if let Some((names, list)) = value.split_once(" in ").or_else(|| value.split_once(" of ")) {
                self.repeat(names.trim().trim_start_matches('(').trim_end_matches(')'), list);
            }
        } else if name.starts_with('#') || name.starts_with("v-slot") || name == "slot-scope" {
            self.put(";((", value, ")=>{");
            self.close_with("});");
        } else if name.starts_with('@') || name.starts_with("v-on:") {
            self.put(";", value, ";");
        } else if name.starts_with(':') || name.starts_with("v-") {
            self.expression(value);
        }
    }

    /// `names` is the item's pattern, and perhaps a key and an index.
    fn repeat(&mut self, names: &str, list: &'t str) {
        let pattern_end = names.rfind(['}', ']']).unwrap_or(0);
        let (item, others) =
            names.split_at(names[pattern_end..].find(',').map_or(names.len(), |it| pattern_end + it));
        let others = others.strip_prefix(',').map(|it| format!("let {it};")).unwrap_or_default();
        self.put(&format!(";for(const {item} of ("), list, &format!(")){{{others}"));
        self.close_with("}");
    }

    /// What stands between Svelte's braces.
    pub fn block(&mut self, inside: &'t str) {
        let (word, rest) = inside.split_at(inside.find(char::is_whitespace).unwrap_or(inside.len()));
        let rest = rest.trim_start();
        if word.starts_with('#') {
            self.open(BLOCK);
            self.put(";{", &word[..0], "");
            self.close_with("}");
        }
        match word {
            "#each" => match rest.rsplit_once(" as ") {
                Some((list, names)) => {
                    let (names, key) = names
                        .strip_suffix(')')
                        .and_then(|it| it.split_once(" ("))
                        .unwrap_or((names, &names[names.len()..]));
                    self.repeat(names.trim(), list);
                    self.expression(key);
                }
                None => self.expression(rest),
            },
            "#await" => {
                let (promise, name) = rest.split_once(" then ").unwrap_or((rest, &rest[rest.len()..]));
                self.expression(promise);
                self.declare(name);
            }
            "#snippet" => {
                self.put("function ", rest, "{");
                self.close_with("}");
            }
            "@const" | ":then" | ":catch" => self.declare(rest),
            ":else" => self.expression(rest.strip_prefix("if").unwrap_or(rest)),
            "/if" | "/each" | "/await" | "/key" | "/snippet" => self.close(BLOCK),
            _ if word.starts_with(['#', '@']) => self.expression(rest),
            _ => self.expression(inside),
        }
    }

    fn declare(&mut self, declarator: &'t str) {
        if !declarator.is_empty() {
            self.put(";let ", declarator, ";");
        }
    }
}
