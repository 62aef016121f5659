//! The required members that an object of options, or the props of an element, leave out.

use crate::facts::{Flags, Kind, Name, Site, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::index::language::conventions::Words;
use crate::name;
use crate::resolve::infer::{Infer, Strictness};
use crate::resolve::{Certainty, Fault, FaultKind, Frame};

const COMPONENT_TYPES: Words = Words("FC VFC FunctionComponent");
const MAX_BASES: usize = 8;

pub fn lacking(infer: &Infer, frame: &Frame, site: &Site) -> Option<Fault> {
    let call =
        infer.call_at(frame, site.term).filter(|_| infer.strictness(frame.file) == Strictness::Compiled)?;
    let meaning = infer.callee_meaning(&call);
    let [callee] = meaning.members() else { return None };
    let (function, outline) = (infer.decl(callee.decl), infer.file(callee.decl.file).outline());
    if !function.kind.is_function() || outline.mentions(name!("defaultProps")) {
        return None;
    }
    let terms = infer.terms(frame);
    let is_element = matches!(call.arguments, &[_, last] if matches!(terms.get(last), Term::Unary { op: UnaryOp::Spread, .. }));
    let of_component = match outline.terms.get(function.specialises) {
        Term::Apply { generic, args }
            if outline.terms.last_name(generic).is_some_and(|it| COMPONENT_TYPES.has(&it)) =>
        {
            outline.terms.items(args).first().copied()
        }
        _ => None,
    };
    let lacks = |(place, &argument): (usize, &TermId)| {
        let key =
            |&item: &TermId| if let Term::Named { name, .. } = terms.get(item) { Some(name) } else { None };
        let keys: Vec<Name> = matches!(terms.get(argument), Term::List { .. })
            .then(|| terms.items(argument).iter().map(key).collect::<Option<_>>())??;
        let stated =
            function.params.get(place).filter(|it| !it.variadic).map(|it| it.ty).filter(|ty| ty.is_known());
        let required =
            required_members(infer, callee.decl, stated.or(of_component.filter(|_| place == 0))?, 0);
        // What stands between the tags is given too.
        let is_given = |name: Name| keys.contains(&name) || is_element && name == name!("children");
        required.into_iter().find(|&it| !is_given(infer.decl(it).name))
    };
    Some(Fault::at(FaultKind::Lacking, call.arguments.iter().enumerate().find_map(lacks)?, Certainty::Sure))
}

/// Only types that are named as they are count, since a mapped type may make any member optional.
fn required_members(infer: &Infer, user: DeclRef, written: TermId, depth: usize) -> Vec<DeclRef> {
    let terms = &infer.file(user.file).outline().terms;
    let ty = infer.declared(user, written);
    let Some(holder) =
        ty.instance().map(|it| it.decl).filter(|&it| !infer.is_prelude(it) && depth < MAX_BASES)
    else {
        return Vec::new();
    };
    let declared = infer.decl(holder);
    let named = if declared.has(Flags::HIDDEN) {
        infer.parent(holder).map(|it| infer.decl(it))
    } else {
        Some(declared)
    };
    if !named.is_some_and(|it| {
        matches!(it.kind, Kind::Interface | Kind::Type)
            && !matches!(infer.file(holder.file).outline().terms.get(it.ty), Term::Apply { .. })
            && Some(it.name) == terms.last_name(written)
    }) {
        return Vec::new();
    }
    let outline = infer.file(holder.file).outline();
    let own = outline.children(holder.id).filter(|(_, it)| it.kind.is_member() && it.is_listed());
    let is_required = |name: Name| {
        !name.starts_with('[')
            && outline.children(holder.id).all(|(_, it)| it.name != name || !it.has(Flags::OPTIONAL))
    };
    let inherited = outline
        .terms
        .items(declared.bases)
        .iter()
        .flat_map(|&base| required_members(infer, holder, base, depth + 1));
    let all = own.map(|(id, _)| DeclRef { id, ..holder }).chain(inherited);
    all.filter(|&it| is_required(infer.decl(it).name)).collect()
}
