//! Compares the heads of two versions of a declaration.

use std::borrow::Cow;

use super::delta::Declared;
use crate::facts::Flags;
use crate::index::language::conventions::Head;
use crate::index::language::lexicon;

pub fn head_of(function: Declared) -> Head {
    (function.file.language().conventions.head)(&uncommented(function), function.decl)
}

/// Whether a caller, or a user of data, would see a difference. Layout, comments and values are none.
pub fn is_resignatured(old: Declared, new: Declared) -> bool {
    // Where a head was cut depends on its layout.
    if old.signature().ends_with('…') || new.signature().ends_with('…') {
        return old.decl.digest != new.decl.digest;
    }
    let shape = |it: Declared| {
        if !it.decl.kind.is_function() {
            let text = uncommented(it);
            let head =
                if it.decl.kind.is_data() { text.split('=').next().unwrap_or_default() } else { &*text };
            return (vec![squeezed(head)], Vec::new(), Flags::empty());
        }
        let Head { params, result } = head_of(it);
        let texts = params.into_iter().flat_map(|(name, ty)| [name, ty]).chain(result);
        let demands = it.decl.params.iter().map(|param| (param.optional, param.variadic, param.passing));
        (texts.map(|text| squeezed(&text)).collect(), demands.collect(), it.decl.flags & Flags::CONST)
    };
    old.signature() != new.signature() && (shape(old) != shape(new) || is_deferred(old) != is_deferred(new))
}

/// A head without what a formatter may change: white space, a last comma and the sort of quotes.
pub fn squeezed(head: &str) -> String {
    let text: String = head.split_whitespace().collect();
    text.replace(",)", ")").replace(",>", ">").replace(",}", "}").replace(";}", "}").replace('\'', "\"")
}

pub fn uncommented<'s>(declared: Declared<'s>) -> Cow<'s, str> {
    lexicon::without_comments(declared.file.language().lexicon, declared.signature())
}

/// Whether a function is marked as one that gives a promise of its result.
pub fn is_deferred(function: Declared) -> bool {
    let Some(deferral) =
        function.file.language().conventions.deferral.filter(|_| function.decl.kind.is_function())
    else {
        return false;
    };
    let head = function.signature();
    let named = head.find(function.decl.name.as_str()).unwrap_or(0);
    let end = head[named..].find('(').map_or(head.len(), |at| named + at);
    super::unread::words(&head[..end]).any(|word| word == deferral.mark)
}
