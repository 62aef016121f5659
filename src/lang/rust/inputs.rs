//! What a macro does with its input: whether it takes it as code, and which `cfg` it puts on it.

use std::ops::Range;

use itertools::Itertools;

use super::attributes::Attribute;
use super::cfg::Test;
use super::crates;
use super::flags::{TAKES_CALLS, TAKES_CODE};
use super::tokens::{Sort, Token, Tokens};
use crate::facts::{Access, Flags, Name, Site};
use crate::index::{DeclRef, File};
use crate::resolve::Resolver;

/// Macros of the standard library and of common crates that compile their input as it stands.
const TAKING_CODE: &str = "addr_of addr_of_mut anyhow assert assert_eq assert_matches assert_ne bail bitflags cfg_if \
    cfg_select dbg debug debug_assert debug_assert_eq debug_assert_ne debug_span ensure eprint eprintln error \
    error_span event eyre format format_args format_err info info_span join json lazy_static log matches panic pin \
    pin_mut pin_project print println ready select select_biased smallvec span thread_local todo trace trace_span \
    try_join unimplemented unreachable vec warn warn_span write writeln";

/// In the condition that a macro adds, the predicate that its caller gives.
pub const ARGUMENT: &str = "$";

/// How many brackets deep the rules of a macro are read.
const MAX_NESTING: usize = 32;

pub fn is_known_to_take_code(name: &str) -> bool {
    TAKING_CODE.split(' ').any(|known| known == name)
}

/// The name of the setting inside a `macro_rules` that holds its [`Usage`].
pub fn key(name: &str) -> Name {
    Name::new(&format!("input of {name}"))
}

/// The settings of the macros that a name may mean in a file: its own, else its package's, else any.
pub fn definitions(resolver: &Resolver, from: &File, name: &str) -> Vec<DeclRef> {
    let package = |file: &File| crates::package_of(resolver, file).map(|package| package.id);
    let all = resolver.entries(key(name)).iter().map(|entry| entry.decl);
    all.min_set_by_key(|decl| (decl.file != from.id, package(resolver.file(decl.file)) != package(from)))
}

/// Whether each macro around a site is known to compile it as it stands.
pub fn is_code(resolver: &Resolver, file: &File, site: &Site) -> bool {
    let is_call = matches!(site.access, Access::Call | Access::Init);
    let enough = if is_call { TAKES_CODE | TAKES_CALLS } else { TAKES_CODE };
    Test::all_in(&site.condition).all(|test| {
        let Test::Input(name, _) = test else { return true };
        let definitions = definitions(resolver, file, name);
        !definitions.is_empty() && definitions.iter().all(|&it| resolver.decl(it).has(enough))
    })
}

/// What the rules of a `macro_rules` show of how it uses its input.
pub struct Usage {
    pub flags: Flags,
    /// What it puts on the items that it is given.
    pub condition: Name,
}

impl Usage {
    pub fn of(name: &str, definition: &str) -> Usage {
        let rules = Tokens::new(definition).trees().find(|token| token.sort == Sort::Group);
        let groups = rules.iter().flat_map(|rules| Tokens::inside(definition, &rules.range).trees());
        let mut reader = Reader {
            name,
            text: definition,
            flags: TAKES_CODE,
            parameters: Vec::new(),
            conditions: Vec::new(),
        };
        for (matcher, expansion) in groups.filter(|token| token.sort == Sort::Group).tuples() {
            reader.parameters.clear();
            reader.matcher(&matcher.range, 0);
            reader.expansion(&expansion.range, Name::EMPTY, true, 0);
        }
        let condition = match reader.conditions.into_iter().all_equal_value() {
            Ok(condition) => condition,
            Err(None) => Name::EMPTY,
            // No predicate has this spelling, so its value is not known.
            Err(Some(_)) => Test::Cfg("?", true).after(Name::EMPTY),
        };
        Usage { flags: reader.flags, condition }
    }
}

struct Reader<'t> {
    name: &'t str,
    text: &'t str,
    flags: Flags,
    /// The name and the sort of each that the present rule has.
    parameters: Vec<(&'t str, &'t str)>,
    /// That of each place where input is written out.
    conditions: Vec<Name>,
}

impl<'t> Reader<'t> {
    fn spelling(&self, token: &Token) -> &'t str {
        self.text.get(token.range.clone()).unwrap_or_default()
    }

    fn matcher(&mut self, group: &Range<usize>, depth: usize) {
        let tokens = Tokens::inside(self.text, group).trees().collect_vec();
        for (index, token) in tokens.iter().enumerate() {
            let before = |steps| index.checked_sub(steps).map_or("", |at| self.spelling(&tokens[at]));
            match (token.sort, before(1)) {
                (Sort::Group, "$") if depth < MAX_NESTING => self.matcher(&token.range, depth + 1),
                (Sort::Group, "#" | "!") | (Sort::Word, "$") => {}
                (Sort::Word, ":") if before(3) == "$" => {
                    self.parameters.push((before(2), self.spelling(token)));
                    match self.spelling(token) {
                        "pat" | "pat_param" => self.flags = Flags::empty(),
                        "ident" | "ty" | "path" | "meta" => self.doubt_names(),
                        _ => {}
                    }
                }
                // Brackets of its own make a name before them look like a call or a literal.
                (Sort::Group, _) => self.flags = Flags::empty(),
                (Sort::Word, _) => self.doubt_names(),
                _ => {}
            }
        }
    }

    fn doubt_names(&mut self) {
        if self.flags == TAKES_CODE {
            self.flags = TAKES_CALLS;
        }
    }

    /// `is_code` says whether loose tokens in these brackets are compiled as they stand.
    fn expansion(&mut self, group: &Range<usize>, around: Name, is_code: bool, depth: usize) {
        let tokens = Tokens::inside(self.text, group).trees().collect_vec();
        let mut condition = around;
        for (index, token) in tokens.iter().enumerate() {
            let before = |steps| index.checked_sub(steps).map_or("", |at| self.spelling(&tokens[at]));
            match (token.sort, before(1)) {
                (Sort::Group, "#") => {
                    for demand in Attribute::all_in(self.spelling(token)).iter().filter_map(Attribute::demand)
                    {
                        let is_given = demand.starts_with('$');
                        condition =
                            Test::Cfg(if is_given { ARGUMENT } else { &demand }, true).after(condition);
                    }
                }
                (Sort::Group, previous) if depth < MAX_NESTING => {
                    let (mut inner, mut is_code) = (condition, is_code && previous == "$");
                    if previous == "!" {
                        is_code = is_known_to_take_code(before(2));
                        let takes_items = self.parameters.iter().any(|parameter| parameter.1 == "item");
                        if !is_code && before(2) != self.name && (takes_items || before(2).contains("cfg")) {
                            inner = Test::Input(before(2), "").after(inner);
                        }
                    }
                    self.expansion(&token.range, inner, is_code, depth + 1);
                    if previous == "$" || self.spelling(token).starts_with('{') {
                        condition = around;
                    }
                }
                (Sort::Word, "$") => {
                    let name = self.spelling(token);
                    let sort = self.parameters.iter().find(|it| it.0 == name).map_or("", |it| it.1);
                    if sort == "tt" && !is_code {
                        self.flags = Flags::empty();
                    }
                    if matches!(sort, "item" | "tt") {
                        self.conditions.push(std::mem::replace(&mut condition, around));
                    }
                }
                (Sort::Mark(b';'), _) => condition = around,
                _ => {}
            }
        }
    }
}
