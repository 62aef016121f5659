//! Filters by kind of symbol.

use crate::facts::Kind;

/// The kinds that users see.
pub const LISTED: [Kind; 19] = {
    use Kind::*;
    [
        Function, Method, Class, Struct, Union, Enum, EnumMember, Interface, Trait, Type, Variable, Field,
        Macro, Namespace, Module, Import, Route, Component, Test,
    ]
};

/// Whether a filter for `wanted` takes in `kind`. The common words cover their near kinds.
pub fn covers(wanted: Kind, kind: Kind) -> bool {
    use Kind::*;
    wanted == kind
        || matches!(
            (wanted, kind),
            (Class, Struct | Union) | (Type, Enum) | (Interface, Trait) | (Variable, Field)
        )
}

/// Whether it only points at something defined elsewhere, so that a definition of its name comes first.
pub fn is_secondary(kind: Kind) -> bool {
    matches!(kind, Kind::Import | Kind::Route | Kind::Test | Kind::Module)
}
