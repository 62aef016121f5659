//! The lexical pass: what a file includes and defines, which of its names may be macros that its
//! repair rests on, and whether it is C or C++.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::arms::{Arms, Chance};
use super::dialect::Evidence;
use super::directive::{Definition, Line};
use super::lexer::{Kind, Lexer, Token, is_macro_like};
use super::macros::{Key, Macro, Shape, key};
use crate::facts::{LanguageId, Name};
use crate::lang::cpp::{C, HEADER};

/// What a lexical pass finds in one file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scan {
    pub(super) is_cpp: bool,
    /// Each path as spelled, and whether in angle brackets.
    pub(super) includes: Vec<(Name, bool)>,
    /// What an includer is left with, in the order of their names.
    pub(super) offers: Vec<Offer>,
    /// Sorted.
    pub(super) names: Vec<Key>,
}

/// A macro that a file defines for its includers in one language.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Offer {
    pub definition: Arc<Macro>,
    pub chance: Chance,
    pub to_c: bool,
    pub to_cpp: bool,
}

/// The file's definitions as one language's compiler would be left with them.
struct View<'a> {
    arms: Arms<'a>,
    best: FxHashMap<&'a str, (Chance, Option<Arc<Macro>>)>,
}

impl<'a> View<'a> {
    fn apply(&mut self, line: &Line<'a>, definition: Option<&Arc<Macro>>) {
        self.arms.apply(line);
        let chance = self.arms.chance();
        match line {
            Line::Define(Definition { name, .. })
                if self.best.get(name).is_none_or(|best| best.0 < chance) =>
            {
                self.best.insert(name, (chance, definition.cloned()));
            }
            Line::Undef(name)
                if self.best.get(name).is_some_and(|best| best.0.min(Chance::Likely) <= chance) =>
            {
                self.best.remove(name);
            }
            _ => {}
        }
    }

    /// Another platform's macro may explain a name like `WINAPI`, but must not take a common word.
    fn offered(&self, name: &str) -> Option<(Chance, &Arc<Macro>)> {
        let (chance, definition) = self.best.get(name)?;
        let definition = definition.as_ref()?;
        let is_harmless = is_macro_like(name) && definition.shape != Shape::Name;
        (*chance > Chance::Never || is_harmless).then_some((*chance, definition))
    }
}

pub(in crate::lang::cpp) fn scan(language: LanguageId, text: &str) -> Scan {
    let mut views = [false, true].map(|is_cpp| View { arms: Arms::new(is_cpp), best: FxHashMap::default() });
    let mut evidence = (language == HEADER.id).then(Evidence::default);
    let (mut includes, mut names) = (Vec::new(), FxHashSet::default());
    let (mut before, mut current) = (Token::NOTHING, Token::NOTHING);
    for token in Lexer::file(text, language != C.id).chain([Token::NOTHING]) {
        if token.kind == Kind::Directive {
            let line = Line::read(token.text, true);
            let definition = if let Line::Define(definition) = &line { Macro::of(definition) } else { None };
            names.extend(definition.iter().flat_map(|definition| &definition.mentions));
            views.iter_mut().for_each(|view| view.apply(&line, definition.as_ref()));
            if let Line::Include { path, angled } = line {
                includes.push((Name::new(path), angled));
                evidence.iter_mut().for_each(|evidence| evidence.include(path, views[0].arms.chance()));
            }
            continue;
        }
        if current.is_name() && may_need_repair(&before, &current, &token) {
            names.insert(key(current.text));
        }
        if let Some(evidence) = &mut evidence {
            evidence.token(&before, &current, &token, [views[0].arms.chance(), views[1].arms.chance()]);
        }
        views.iter_mut().for_each(|view| view.arms.note_code());
        (before, current) = (current, token);
    }
    let mut names: Vec<Key> = names.into_iter().collect();
    names.sort_unstable();
    let is_cpp = evidence.map_or(language != C.id, |evidence| evidence.says_cpp());
    Scan { is_cpp, includes, offers: offers(&views), names }
}

/// Whether a name stands anywhere but as a plain operand or member.
fn may_need_repair(before: &Token, name: &Token, after: &Token) -> bool {
    match (before.text, after.text) {
        ("." | "->", _) => false,
        ("" | ";" | "{" | "}" | ")" | "]" | ":", _) | (_, "(" | "{" | "}" | "::" | ":" | "") => true,
        (_, "*" | "&" | "<" | ",") if name.is_macro_like() => {
            after.text != "," || name.starts_line || before.is_word()
        }
        _ => before.is_word() || after.is_word() || after.kind == Kind::String,
    }
}

fn offers([c, cpp]: &[View; 2]) -> Vec<Offer> {
    let defined = [c, cpp].into_iter().flat_map(|view| &view.best).filter(|(_, best)| best.1.is_some());
    let mut names: Vec<&str> = defined.map(|(name, _)| *name).collect();
    names.sort_unstable();
    names.dedup();
    let mut offers = Vec::new();
    for name in names {
        let (in_c, in_cpp) = (c.offered(name), cpp.offered(name));
        let offer = |(chance, definition): (Chance, &Arc<Macro>), to_c, to_cpp| Offer {
            definition: definition.clone(),
            chance,
            to_c,
            to_cpp,
        };
        offers.extend(in_c.map(|found| offer(found, true, in_c == in_cpp)));
        offers.extend(in_cpp.filter(|_| in_c != in_cpp).map(|found| offer(found, false, true)));
    }
    offers
}
