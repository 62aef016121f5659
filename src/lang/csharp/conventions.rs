//! How the language is written, and what the files of its projects look like by custom.

use crate::facts::{Decl, Flags};
use crate::index::language::conventions::{Conventions, Head, StandIn, TEMPLATES, Words};
use crate::index::language::lexicon::{Lexicon, Special, character};
use crate::syntax::nominal;

pub static LEXICON: Lexicon = Lexicon {
    keywords: Words(
        "abstract as async await base bool break byte case catch char checked class const continue decimal default \
         delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in \
         int interface internal is lock long namespace new null object operator out override params partial private \
         protected public readonly record ref return sbyte sealed short sizeof stackalloc static string struct switch \
         this throw true try typeof uint ulong unchecked unsafe ushort using var virtual void volatile when where \
         while yield",
    ),
    attribute_marks: &["["],
    special,
    ..Lexicon::BRACED
};

pub static CONVENTIONS: Conventions = Conventions {
    is_test: |_, _, decl| decl.has(Flags::TEST),
    test_folders: Words("Test Tests *.Test *.Tests *.UnitTests *.IntegrationTests *.Specs"),
    generated_files: Words("*.g.cs *.g.i.cs *.Designer.cs *.designer.cs"),
    own_type_names: Words("this base new"),
    head,
    stand_ins: &[
        TEMPLATES,
        StandIn::named_after("{}.cs", "{}.tt {}.razor"),
        StandIn::named_after("{}.Designer.cs", "{}.resx {}.settings"),
        StandIn::made_from("{}.cs", "{}.proto {}.xaml"),
    ],
    build_files: Words("*.csproj *.props *.targets *.projitems *.asmdef"),
    dependency_marks: Words("PackageReference PackageVersion"),
    shares_scopes: true,
    runner: Some(super::runner::RUNNER),
    entry_names: Words("Main Program Startup Configure* Invoke InvokeAsync"),
    plain_attributes: Words("Obsolete MethodImpl Pure DebuggerStepThrough DebuggerHidden SuppressMessage"),
    is_public: |_, file, decl| {
        let is_of_interface =
            decl.parent.is_some_and(|it| file.outline()[it].kind == crate::facts::Kind::Interface);
        is_of_interface
            || file.outline().signature(decl).split(' ').any(|it| matches!(it, "public" | "protected"))
    },
    ..Conventions::COMMON
};

/// Verbatim and raw strings.
fn special(_: &str, rest: &str) -> Option<Special> {
    let quotes = rest.len() - rest.trim_start_matches('"').len();
    match ["@\"", "@$\""].iter().find(|it| rest.starts_with(**it)) {
        Some(opening) => Some(Special::Doubling(opening.len())),
        None if quotes >= 3 => Some(Special::Raw(quotes, rest[..quotes].into())),
        None => character(rest),
    }
}

fn head(text: &str, function: &Decl) -> Head {
    let modifiers = Words(
        "public protected private internal static abstract virtual override sealed async extern unsafe new partial \
         readonly required event",
    );
    nominal::head(text, function, modifiers)
}
