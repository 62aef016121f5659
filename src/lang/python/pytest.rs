//! pytest: which fixture a parameter asks for, and what it gives.

use crate::facts::{Kind, Name, Term, TermId, UnaryOp};
use crate::index::{DeclRef, FileId};
use crate::paths::{and_above, folder};
use crate::resolve::infer::{Infer, Meaning, Member, Module, Place, Type, Want};
use crate::resolve::offers::keyed_name;
use crate::resolve::{Basis, Frame};

pub const FIXTURE: &str = "fixture";

/// `None` for any term but a request.
pub fn fixture_meant(infer: &Infer, frame: &Frame, term: TermId) -> Option<Meaning> {
    let Term::Unary { op: UnaryOp::Macro, operand } = infer.term(frame, term) else { return None };
    let (name, asker) = (infer.terms(frame).last_name(operand)?, frame.owner?);
    let (file, declared) = (infer.file(frame.file), infer.decl(asker));
    let is_run = !declared.name.starts_with("test")
        || (file.language().conventions.is_test)(&file.path, file.outline(), declared);
    let offers = infer.offers(FIXTURE, &name).into_iter().filter_map(|it| infer.parent(it));
    // One that asks for its own name is given the one that it hides.
    let fixtures: Vec<DeclRef> = offers.filter(|&it| it != asker && is_run).collect();
    let found =
        nearest(infer, asker, &fixtures).map(|it| (vec![it], Basis::ENCLOSING_SCOPE)).unwrap_or_else(|| {
            // A module that is neither a test nor a `conftest.py` may be a plugin.
            let is_plugin = |it: &DeclRef| {
                let name = crate::paths::file_name(&infer.file(it.file).path);
                infer.parent(*it).is_none() && name != "conftest.py" && !name.starts_with("test_")
            };
            (fixtures.iter().copied().filter(is_plugin).collect(), Basis::NOT_INCLUDED)
        });
    Some(Meaning::of(found.0.into_iter().map(Member::free)).map_or(Meaning::Outside, |it| it.with(found.1)))
}

/// Of the asker's class and its bases, then of its module, then of each `conftest.py` above that.
fn nearest(infer: &Infer, asker: DeclRef, fixtures: &[DeclRef]) -> Option<DeclRef> {
    let classes = std::iter::successors(Some(asker), |&it| infer.parent(it))
        .filter(|&it| infer.decl(it).kind == Kind::Class);
    let mut lineage =
        classes.filter(|_| !fixtures.is_empty()).flat_map(|class| infer.lineage(&infer.own_instance(class)));
    let in_module = |file: FileId| {
        let is_offered = |&fixture: &DeclRef| {
            let found = infer.in_module(
                Module::File(file),
                infer.decl(fixture).name,
                Want::Value,
                Place { file, owner: None },
            );
            found.members().iter().any(|it| it.decl == fixture)
        };
        fixtures.iter().copied().find(is_offered)
    };
    lineage
        .find_map(|class| fixtures.iter().copied().find(|&it| infer.parent(it) == Some(class.decl)))
        .or_else(|| {
            let folders = and_above(folder(&infer.file(asker.file).path)).filter(|_| !fixtures.is_empty());
            let shared = folders.filter_map(|it| infer.file_at(&crate::paths::join(it, "conftest.py")?));
            std::iter::once(asker.file).chain(shared.map(|file| file.id)).find_map(in_module)
        })
}

pub fn fixture_value(infer: &Infer, frame: &Frame, term: TermId) -> Option<Type> {
    let Meaning::Members(fixtures, basis) = fixture_meant(infer, frame, term)? else {
        return Some(Type::Unknown);
    };
    let given = |fixture: &Member| match infer.declared_result(fixture.decl) {
        // It yields its value, and then cleans up.
        Type::Named(steps) if infer.is_prelude(steps.decl) && is_wrapper(&infer.decl(steps.decl).name) => {
            steps.args.first().cloned().unwrap_or_default()
        }
        result => result,
    };
    Some(Type::union(fixtures.iter().map(given)).guessed_if(basis.is_guess()))
}

fn is_wrapper(class: &str) -> bool {
    matches!(class.trim_start_matches("Async"), "Generator" | "Iterator" | "Iterable" | "Awaitable")
}

/// The name under which a function is a fixture.
pub fn fixture_name(infer: &Infer, function: DeclRef) -> Option<Name> {
    let mut settings =
        infer.children(function).map(|it| infer.decl(it)).filter(|it| it.kind == Kind::Setting);
    settings.find(|it| it.name.starts_with(FIXTURE)).and_then(keyed_name)
}
