//! Reads the text of attributes.

use super::tokens::{Sort, Tokens};

/// These change no code. Any other attribute is a macro, or belongs to a derive.
const INERT: &str = "allow automatically_derived cfg cfg_attr clippy cold deny deprecated derive diagnostic doc expect \
    forbid inline macro_use must_use non_exhaustive repr rust_analyzer rustfmt stable unstable warn";

/// How many `cfg_attr`s are read inside each other.
const MAX_NESTING: usize = 8;

/// One attribute, with the predicates of the `cfg_attr`s that it stands in.
pub struct Attribute<'t> {
    pub path: &'t str,
    /// What follows the path: a list in brackets, or `= value`.
    input: &'t str,
    pub predicates: Vec<String>,
}

impl<'t> Attribute<'t> {
    /// The attributes that a `#[…]` or a `#![…]` applies.
    pub fn all_in(written: &'t str) -> Vec<Attribute<'t>> {
        let inside = written.find('[').and_then(|open| written[open + 1..].strip_suffix(']'));
        let mut found = Vec::new();
        Attribute::read(inside.unwrap_or_default(), Vec::new(), &mut found);
        found
    }

    fn read(text: &'t str, mut predicates: Vec<String>, found: &mut Vec<Attribute<'t>>) {
        let (path, input) = text.split_at(text.find(['(', '[', '{', '=']).unwrap_or(text.len()));
        let path = path.trim();
        if path != "cfg_attr" || predicates.len() >= MAX_NESTING {
            return found.push(Attribute { path, input, predicates });
        }
        let Some((predicate, applied)) =
            listed(input).split_first().map(|(first, rest)| (*first, rest.to_vec()))
        else {
            return;
        };
        predicates.push(compact(predicate));
        applied.into_iter().for_each(|text| Attribute::read(text, predicates.clone(), found));
    }

    pub fn arguments(&self) -> Vec<&'t str> {
        listed(self.input)
    }

    /// The string after its `=`.
    pub fn value(&self) -> Option<&'t str> {
        self.input.strip_prefix('=')?.split('"').nth(1)
    }

    /// What a build must satisfy to keep the code that this stands on, if it is a `cfg`.
    pub fn demand(&self) -> Option<String> {
        let own = compact(self.arguments().first().filter(|_| self.path == "cfg")?);
        Some(match &self.predicates[..] {
            [] => own,
            around => format!("any(not(all({})),{own})", around.join(",")),
        })
    }

    /// `#[test]`, or a runner's own such as `#[tokio::test]`, `#[rstest]` or `#[test_case(…)]`.
    pub fn marks_test(&self) -> bool {
        let name = self.path.rsplit("::").next().unwrap_or(self.path);
        matches!(name, "test" | "rstest" | "test_case" | "test_matrix" | "quickcheck" | "proptest")
            || name.ends_with("_test")
    }

    pub fn is_inert(&self) -> bool {
        INERT.split(' ').any(|inert| self.path.split("::").next() == Some(inert))
    }
}

/// A text with neither spaces nor comments, so that predicates that say the same are spelt alike.
pub fn compact(text: &str) -> String {
    let tokens = Tokens::new(text).filter_map(|token| text.get(token.range));
    tokens.collect::<String>().replace(",)", ")").replace(['\n', '\r'], " ")
}

/// What the commas part in the brackets at the start of a text.
fn listed(text: &str) -> Vec<&str> {
    let Some(group) = Tokens::new(text).next_tree().filter(|first| first.sort == Sort::Group) else {
        return Vec::new();
    };
    let tokens: Vec<_> = Tokens::inside(text, &group.range).trees().collect();
    let parts = tokens.split(|token| token.sort == Sort::Mark(b','));
    parts.filter_map(|part| text.get(part.first()?.range.start..part.last()?.range.end)).collect()
}
