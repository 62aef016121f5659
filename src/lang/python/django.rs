//! Django: the model and the methods that a manager or a queryset has.

use crate::facts::{Name, Term, TermId};
use crate::index::language::conventions::Words;
use crate::name;
use crate::resolve::Frame;
use crate::resolve::infer::{Infer, Instance, Type};

/// The methods that give the same rows, narrowed or ordered.
const CHAINING: Words = Words(
    "all filter exclude order_by reverse distinct annotate alias select_related prefetch_related select_for_update \
     defer only using none union intersection difference extra get_queryset iterator",
);
const FETCHING: Words = Words("get first last latest earliest create");
const MAX_LINKS: usize = 32;

pub fn value(infer: &Infer, frame: &Frame, term: TermId) -> Option<Type> {
    let Term::Call { callee, args } = infer.term(frame, term) else { return None };
    if let Term::Call { callee: maker, args } = infer.term(frame, callee) {
        return from_queryset(infer, frame, maker, args);
    }
    let name = infer.terms(frame).last_name(callee)?;
    if &*name == "get_object_or_404" {
        let first = *infer.terms(frame).items(args).first()?;
        return model_named(infer, frame, first).or_else(|| Some(rows(infer, frame, first)?.0));
    }
    let Term::Member { object, .. } = infer.term(frame, callee) else { return None };
    match &*name {
        "as_manager" => instance_named(infer, frame, object),
        "get_or_create" | "update_or_create" => {
            let parts = [rows(infer, frame, object)?.0, infer.builtin(name!("bool"))];
            Some(Type::Tuple(parts.map(|part| (Name::EMPTY, part)).into()))
        }
        "__iter__" => {
            let (model, _) = rows(infer, frame, object)?;
            Some(Type::Named(Instance::new(
                infer.builtin(name!("Iterator")).instance()?.decl,
                vec![model],
                None,
            )))
        }
        _ if FETCHING.has(&name) => rows(infer, frame, object).map(|(model, _)| model),
        _ if CHAINING.has(&name) => {
            rows(infer, frame, object).map(|(_, manager)| infer.value(frame, manager))
        }
        _ => None,
    }
}

/// What `Manager.from_queryset(Rows)()` makes.
fn from_queryset(infer: &Infer, frame: &Frame, maker: TermId, args: TermId) -> Option<Type> {
    let Term::Member { object, name, .. } = infer.term(frame, maker) else { return None };
    let queryset = *infer.terms(frame).items(args).first().filter(|_| &*name == "from_queryset")?;
    Some(Type::both([object, queryset].into_iter().filter_map(|it| instance_named(infer, frame, it))))
}

/// The model whose rows an expression stands for, and the term of the manager that it starts from.
fn rows(infer: &Infer, frame: &Frame, term: TermId) -> Option<(Type, TermId)> {
    let earlier = |&link: &TermId| match infer.term(frame, link) {
        Term::Local(id) => Some(frame.body.as_ref()?.local(id)?.value),
        Term::Either(one, _) => Some(one),
        Term::Call { callee, .. } => match infer.term(frame, callee) {
            Term::Member { object, name, .. }
                if CHAINING.has(&name) || infer.declares(name) && !FETCHING.has(&name) =>
            {
                Some(object)
            }
            _ => None,
        },
        _ => None,
    };
    let manager = std::iter::successors(Some(term), earlier).take(MAX_LINKS).last()?;
    let Term::Member { object, name, .. } = infer.term(frame, manager) else { return None };
    let is_class = infer.terms(frame).last_name(object).is_none_or(|it| it.starts_with(char::is_uppercase));
    let is_manager = || {
        let is_named_so =
            |class: &std::rc::Rc<Instance>| Words("*Manager *QuerySet").has(&infer.decl(class.decl).name);
        name.ends_with("objects")
            || &*name == "_default_manager"
            || infer.value(frame, manager).instance().is_some_and(is_named_so)
    };
    Some((is_class.then(|| model_named(infer, frame, object))?.filter(|_| is_manager())?, manager))
}

fn model_named(infer: &Infer, frame: &Frame, class: TermId) -> Option<Type> {
    instance_named(infer, frame, class)
        .filter(|model| model.instance().is_some_and(|it| infer.has_foreign_base(it.decl)))
}

fn instance_named(infer: &Infer, frame: &Frame, class: TermId) -> Option<Type> {
    let Type::Class(of) = infer.value(frame, class) else { return None };
    of.instance().is_some_and(|it| !infer.is_prelude(it.decl)).then(|| (*of).clone())
}
