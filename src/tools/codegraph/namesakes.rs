//! Finds all that a symbol argument may mean. In this family namesakes are no error: each gets a section.

use itertools::Itertools;

use super::size::Size;
use super::{place, some_of};
use crate::index::DeclRef;
use crate::protocol::{Code, Error};
use crate::query::Found;
use crate::query::locate::{self, Miss, Purpose};
use crate::query::search::Provenance;
use crate::resolve::Resolver;
use crate::tools::arguments::{excerpt, search_text};
use crate::tools::{Context, Failure, locator, normal_path};

/// More namesakes than this are only listed.
const MAX_SECTIONS: usize = 12;
const OTHERS_NAMED: usize = 10;

pub struct Namesakes<'s> {
    /// Product code first, then by path and line.
    pub found: Vec<Found<'s>>,
    /// Why there are none, or why `file` did not choose among them.
    remark: Option<String>,
}

impl<'s> Namesakes<'s> {
    pub fn find(
        context: &Context<'s>,
        resolver: &Resolver<'s>,
        symbol: &str,
        file: Option<&str>,
        purpose: Purpose,
    ) -> Result<Namesakes<'s>, Error> {
        let symbol = search_text(symbol).map_err(|_| Error::invalid("the symbol is empty; give a name"))?;
        let mut found = match context.candidates(resolver, symbol, purpose) {
            Err(error) if error.code == Code::SymbolNotFound => return Ok(Namesakes::none(symbol, &error)),
            found => found?,
        };
        let mut remark = None;
        if let Some(file) = file.filter(|file| !file.is_empty()) {
            let tail = format!("/{}", normal_path(context.project.root(), file)?);
            let is_there =
                |at: &DeclRef| format!("/{}", context.snapshot.file(at.file).path).ends_with(&tail);
            let there = found.iter().filter_map(|each| as_declared(resolver, each, is_there)).collect_vec();
            if there.is_empty() {
                remark = Some(format!("\"{}\" is not declared in \"{}\".", excerpt(symbol), excerpt(file)));
            } else {
                found = there;
            }
        }
        let mut found = match locate::choose(found, purpose) {
            Ok(only) | Err(Miss::NotCallable(only)) => vec![only],
            Err(Miss::Ambiguous(several)) => several,
            Err(Miss::Nothing) => {
                return Ok(Namesakes::none(symbol, &locator::unknown(resolver, symbol, symbol, "")));
            }
        };
        for each in found.iter_mut().filter(|each| !each.decl.is_definition()) {
            *each = Found::primary(context.snapshot, each.symbol.clone());
        }
        found.sort_by_cached_key(|each| Provenance::of(resolver, each.at));
        Ok(Namesakes { found, remark })
    }

    fn none(symbol: &str, error: &Error) -> Namesakes<'s> {
        let alike =
            error.suggestions.iter().map(|it| excerpt(&format!("{} ({}:{})", it.text, it.path, it.line)));
        let hint =
            if alike.len() == 0 { String::new() } else { format!("\nDid you mean: {}", some_of(alike, 8)) };
        let remark = format!("Symbol \"{}\" not found in the codebase{hint}", excerpt(symbol));
        Namesakes { found: Vec::new(), remark: Some(remark) }
    }

    /// A section for each, within the size that it is given: an equal share of what is left.
    pub fn sections(
        &self,
        size: Size,
        mut section: impl FnMut(&Found<'s>, Size) -> Result<String, Failure>,
    ) -> Result<String, Failure> {
        let (shown, others) = self.found.split_at(self.found.len().min(MAX_SECTIONS));
        let others = (!others.is_empty()).then(|| {
            let places = some_of(others.iter().map(|each| excerpt(&place(each))), OTHERS_NAMED);
            format!("... truncated: {} more of this name; pick one with `file`: {places}", others.len())
        });
        let mut left = self.remark.iter().chain(&others).fold(size, |left, text| left.after(text).after(""));
        let mut sections = Vec::from_iter(self.remark.clone());
        for (done, found) in shown.iter().enumerate() {
            let share = left.divided(shown.len() - done).after("").after("");
            let text = section(found, share)?;
            let text = if share.holds(&text) { text } else { too_long(found) };
            left = left.after(&text).after("");
            sections.push(text);
        }
        Ok(sections.into_iter().chain(others).join("\n\n"))
    }

    /// What a section's heading adds to tell it from the others.
    pub fn distinction(&self, found: &Found) -> String {
        let is_alone = self.found.len() == 1;
        if is_alone { String::new() } else { format!(" — {}", described(found)) }
    }
}

/// The symbol, if a file that is asked for declares it; at its definition there, if there is one.
fn as_declared<'s>(
    resolver: &Resolver<'s>,
    found: &Found<'s>,
    is_there: impl Fn(&DeclRef) -> bool,
) -> Option<Found<'s>> {
    let all = std::iter::once(&found.at).chain(&found.symbol.declarations);
    let there = all.filter(|at| is_there(at) && resolver.snapshot().is_listed(**at));
    there.min_by_key(|&&at| !resolver.snapshot().decl(at).is_definition()).map(|&at| Found::at(resolver, at))
}

fn described(found: &Found) -> String {
    excerpt(&format!("{} ({})", found.symbol.qualified_name, place(found)))
}

fn too_long(found: &Found) -> String {
    format!("... truncated: no room for {}; pick it with `file`", described(found))
}
