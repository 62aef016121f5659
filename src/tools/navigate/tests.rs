//! `find_tests`: the tests that reach a symbol or the edits, and how to run them.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Navigation, Window, described};
use crate::index::DeclRef;
use crate::protocol::Selection;
use crate::protocol::navigation::{Listing, TestRow};
use crate::query::locate::Purpose;
use crate::query::tests::{Reaching, Search, commands, runner_name};
use crate::query::{Found, unseen};
use crate::resolve::{Class, Resolver};
use crate::review;
use crate::tools::{Context, Failure};

const FILES_NAMED: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub struct FindTests {
    symbol: Option<String>,
    /// With no symbol, the revision that the edits start from; HEAD if omitted.
    base: Option<String>,
}

impl Navigation for FindTests {
    type Row = TestRow;
    const NARROWING: &str = "run the commands, which cover all";

    fn list(&self, context: &Context, window: Window) -> Result<Listing<TestRow>, Failure> {
        let (resolver, mut notes, mut unlisted) = (Resolver::new(context.snapshot), Vec::new(), None);
        let mut search = Search::new(&resolver);
        let title = match self.symbol.as_deref().filter(|it| !it.is_empty()) {
            Some(symbol) => {
                let subject = context.locate(&resolver, symbol, Purpose::Anything)?;
                unlisted = Some(unseen::of(
                    context.project,
                    context.snapshot,
                    &subject.symbol,
                    &Selection::default(),
                )?);
                search.follow([subject.clone()], Class::Precise);
                format!("Tests that reach {}", described(&subject))
            }
            None => {
                let base = self.base.as_deref().filter(|it| !it.is_empty()).unwrap_or("HEAD");
                notes = follow_edits(context, &resolver, base, &mut search)?;
                format!("Tests that the edits since {base} reach")
            }
        };
        if search.is_cut {
            search.widen_to_all("too much code to follow");
            notes.push(
                "So much code uses this that the search stopped, and all other tests were added.".into(),
            );
        }
        let tests = search.finish();
        let commands = Some(commands(&resolver, &tests, &context.project.contents(context.snapshot)));
        let row = |Reaching { test, class, via }| {
            Ok(TestRow {
                path: test.path().into(),
                line: test.line(),
                name: runner_name(&test),
                class: class.as_str().into(),
                via,
            })
        };
        let mut listing = window.listing(title, "no test was found (syntactic)", tests, row)?;
        listing.notes.extend(notes);
        Ok(Listing { commands, unlisted, ..listing })
    }
}

/// Gives a note for each way in which it had to widen the search.
fn follow_edits<'s>(
    context: &Context,
    resolver: &Resolver<'s>,
    base: &str,
    search: &mut Search<'_, 's>,
) -> Result<Vec<String>, Failure> {
    let [before, edited] = context.to_compare([base, ""])?;
    let (before, edited) = (before.context().snapshot, edited.context().snapshot);
    let touched = review::touched(context.project, before, edited)?;
    let own = |&decl: &DeclRef| {
        let (file, declared) =
            (resolver.snapshot().file_at(&edited.file(decl.file).path)?, edited.decl(decl));
        let (id, _) = file
            .outline()
            .decls()
            .find(|(_, it)| it.position == declared.position && it.name == declared.name)?;
        Some(Found::at(resolver, DeclRef { file: file.id, id }))
    };
    search.follow(touched.symbols.iter().filter_map(own), Class::Precise);
    touched.files.iter().for_each(|path| search.widen_to_importers(path, before));
    touched.others.iter().for_each(|path| search.widen_to_folder(path));
    let note = |(paths, what): (&Vec<String>, &str)| {
        let more = if paths.len() > FILES_NAMED {
            format!(" and {} more", paths.len() - FILES_NAMED)
        } else {
            String::new()
        };
        (!paths.is_empty()).then(|| format!("{what}: {}{more}.", paths.iter().take(FILES_NAMED).join(", ")))
    };
    let widened = [
        (
            &touched.files,
            "Widened to the tests that import files which lost a symbol, or changed outside their symbols",
        ),
        (&touched.others, "Widened to whole files of tests, since cgd cannot follow"),
    ];
    Ok(widened.into_iter().filter_map(note).collect())
}
