//! Finds where the two sides of a merge meet in behaviour: nothing breaks, but neither author saw the other.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::delta::{Declared, Delta, Use};
use super::edits::Texts;
use super::findings::{Draft, Grounds, Spot, evidence};
use super::suspects::mentions_any;
use super::tokens::Part;
use super::{Merge, Read};
use crate::facts::{Access, Body, Kind, Name};
use crate::index::{DeclRef, File};
use crate::project::Stale;
use crate::protocol::review::{Evidence, FindingClass, FindingKind, Side, Subject};
use crate::resolve::{Class, Resolver};

/// One side of the merge.
struct Branch<'d, 's> {
    side: Side,
    from_base: Delta<'s>,
    to_merged: &'d Delta<'s>,
}

struct Meeting<'r, 's> {
    now: Resolver<'s>,
    texts: Texts<'r>,
}

pub fn hazards<'s>(
    merge: Merge<'s>,
    from_target: &Delta<'s>,
    from_head: &Delta<'s>,
    read: Read,
) -> Result<Vec<Draft>, Stale> {
    let target = Branch {
        side: Side::Target,
        from_base: Delta::new(merge.base, merge.target),
        to_merged: from_target,
    };
    let head =
        Branch { side: Side::Head, from_base: Delta::new(merge.base, merge.head), to_merged: from_head };
    let meeting = Meeting { now: Resolver::new(merge.merged), texts: Texts::new(read) };
    let mut drafts = Vec::new();
    for function in from_target.new_decls().filter(|it| it.decl.kind.is_function() && it.decl.is_definition())
    {
        drafts.extend(meeting.confluence(function, &target, &head)?);
    }
    for (changer, adder) in [(&target, &head), (&head, &target)] {
        let functions = changer.from_base.new_decls().filter(|it| it.decl.kind.is_function());
        let names: FxHashSet<Name> = functions.map(|it| it.decl.name).collect();
        for &file in changer.to_merged.new_files.iter().filter(|file| mentions_any(file, &names)) {
            for call in file.facts.bodies().iter().flat_map(|body| first_calls(changer, file, body, &names)) {
                drafts.extend(meeting.dataflow(&call, changer, adder)?);
            }
        }
        for method in changer
            .to_merged
            .new_decls()
            .filter(|it| it.decl.kind == Kind::Method && names.contains(&it.decl.name))
        {
            drafts.extend(meeting.overriding(method, changer, adder)?);
        }
    }
    Ok(drafts)
}

impl<'s> Branch<'_, 's> {
    /// A declaration of the merge, as this side has it.
    fn own(&self, merged: DeclRef) -> Option<Declared<'s>> {
        Some(Declared::at(self.to_merged.before, self.to_merged.origin(merged)?))
    }
}

/// The first call of each of the names in a body, where the changer's version of it has none.
fn first_calls(changer: &Branch, file: &File, body: &Arc<Body>, names: &FxHashSet<Name>) -> Vec<Use> {
    let is_call = |&place: &usize| {
        body.sites[place].is_spelled()
            && body.sites[place].access == Access::Call
            && names.contains(&body.sites[place].name)
    };
    let calls: Vec<usize> = (0..body.sites.len()).filter(is_call).collect();
    if calls.is_empty() {
        return Vec::new();
    }
    let origins = changer.to_merged.site_origins(file, body);
    let known: FxHashSet<Name> =
        calls.iter().filter(|&&at| origins[at].is_some()).map(|&at| body.sites[at].name).collect();
    let new = calls.into_iter().map(|place| body.sites[place]).filter(|site| !known.contains(&site.name));
    new.unique_by(|site| site.name).map(|site| Use { file: file.id, body: body.clone(), site }).collect()
}

impl<'s> Meeting<'_, 's> {
    /// A function as `changer` has it, if that side edited it and the other did not do just the same.
    fn edited(
        &self,
        merged: DeclRef,
        part: Part,
        changer: &Branch<'_, 's>,
        other: &Branch<'_, 's>,
    ) -> Result<Option<Declared<'s>>, Stale> {
        let Some((new, theirs)) = changer.own(merged).zip(other.own(merged)) else { return Ok(None) };
        let Some(old) = changer.from_base.origin(new.at) else { return Ok(None) };
        let is_edited = self.texts.differ(Declared::at(changer.from_base.before, old), new, part)?;
        Ok((is_edited && self.texts.differ(new, theirs, part)?).then_some(new))
    }

    fn confluence(
        &self,
        function: Declared,
        target: &Branch<'_, 's>,
        head: &Branch<'_, 's>,
    ) -> Result<Option<Draft>, Stale> {
        if !head.to_merged.differs(function.at.file) {
            return Ok(None);
        }
        let Some(on_head) = self.edited(function.at, Part::Whole, head, target)? else { return Ok(None) };
        let Some(on_target) = self.edited(function.at, Part::Whole, target, head)? else { return Ok(None) };
        let symbol = self.now.symbol(function.at).qualified_name.clone();
        Ok(Some(Draft {
            spot: Spot::of_declaration(&self.now, function, Subject::Definition),
            kind: FindingKind::InterferenceConfluence,
            class: FindingClass::Advisory,
            grounds: Grounds::NONE,
            is_precise: true,
            message: format!("both sides change `{symbol}`, and neither has seen the result"),
            evidence: vec![changes(target.side, on_target), changes(head.side, on_head)],
            symbol,
        }))
    }

    fn dataflow(
        &self,
        call: &Use,
        changer: &Branch<'_, 's>,
        adder: &Branch<'_, 's>,
    ) -> Result<Option<Draft>, Stale> {
        let binding = call.bind(&self.now);
        let caller = call.body.owner.map(|id| DeclRef { file: call.file, id });
        let Some(callee) =
            binding.target.filter(|&it| Some(it) != caller && self.now.decl(it).kind.is_function())
        else {
            return Ok(None);
        };
        let Some(changed) = self.edited(callee, Part::Body, changer, adder)? else { return Ok(None) };
        let origins = adder.to_merged.site_origins(self.now.file(call.file), &call.body);
        let place = call
            .body
            .sites
            .iter()
            .position(|it| (it.position, it.access) == (call.site.position, call.site.access));
        let Some(added) = place.and_then(|place| origins[place].as_ref()) else { return Ok(None) };
        let (spot, symbol) = (Spot::of_use(&self.now, call), self.now.symbol(callee).qualified_name.clone());
        let caller = spot.owner.as_ref().map(|owner| format!(" in `{owner}`")).unwrap_or_default();
        let adds = Evidence {
            side: adder.side,
            file: adder.to_merged.before.file(added.file).path.to_string(),
            line: Some(added.site.position.line),
            text: "adds the call".into(),
        };
        Ok(Some(Draft {
            kind: FindingKind::InterferenceDataflow,
            class: FindingClass::Advisory,
            grounds: Grounds::NONE,
            is_precise: binding.class == Class::Precise,
            message: format!(
                "the {} changes `{symbol}`, and the {} adds a call of it{caller}",
                changer.side.as_str(),
                adder.side.as_str()
            ),
            evidence: vec![changes(changer.side, changed), adds],
            symbol,
            spot,
        }))
    }

    fn overriding(
        &self,
        method: Declared,
        changer: &Branch<'_, 's>,
        adder: &Branch<'_, 's>,
    ) -> Result<Option<Draft>, Stale> {
        let is_new =
            changer.own(method.at).is_none() && method.is_symbol() && !method.decl.qualifier.is_known();
        let Some(added) = adder.own(method.at).filter(|_| is_new) else { return Ok(None) };
        let bases = self.now.overridden(&self.now.symbol(method.at));
        let Some(base) = bases.first() else { return Ok(None) };
        let Some(changed) = self.edited(base.primary, Part::Body, changer, adder)? else { return Ok(None) };
        let symbol = base.qualified_name.clone();
        Ok(Some(Draft {
            spot: Spot::of_declaration(&self.now, method, Subject::Override),
            kind: FindingKind::InterferenceOverride,
            class: FindingClass::Advisory,
            grounds: Grounds::NONE,
            is_precise: true,
            message: format!(
                "the {} changes `{symbol}`, and the {} overrides it",
                changer.side.as_str(),
                adder.side.as_str()
            ),
            evidence: vec![
                changes(changer.side, changed),
                evidence(adder.side, added, "adds the override".into()),
            ],
            symbol,
        }))
    }
}

fn changes(side: Side, function: Declared) -> Evidence {
    evidence(side, function, format!("changes `{}`", function.decl.name))
}
