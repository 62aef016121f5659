//! Knows, by how they start, the kinds of file that share an extension with source.

const XML: &str = "XML";
const TRANSLATION: &str = "a Qt translation";

/// No program starts with any of these. Case does not count.
const OPENINGS: &[(&str, &str)] = &[
    ("<!DOCTYPE TS", TRANSLATION),
    ("<TS version=", TRANSLATION),
    ("<TS language=", TRANSLATION),
    ("<TS sourcelanguage=", TRANSLATION),
    ("<tileset ", "a Tiled tileset"),
    ("<!DOCTYPE html", "HTML"),
    ("<!DOCTYPE ", XML),
    ("<?hh", "Hack"),
    ("<?php", "PHP"),
    ("@JSXBIN@", "compiled ExtendScript"),
    ("#pragma version(1)", "RenderScript"),
    ("# CMAKE generated file: DO NOT EDIT!", "a stamp file of CMake's"),
    ("version https://git-lfs.github.com/spec/", "a pointer to a file in Git LFS"),
];

/// What a text is, if it is not source.
pub(super) fn other_format(text: &str) -> Option<&'static str> {
    let declared = after(text.trim_start(), "<?xml", "?>");
    let mut rest = declared.unwrap_or(text).trim_start();
    while let Some(after_comment) = after(rest, "<!--", "-->") {
        rest = after_comment.trim_start();
    }
    let opens = |opening: &str| rest.get(..opening.len()).is_some_and(|it| it.eq_ignore_ascii_case(opening));
    let known = OPENINGS.iter().find(|(opening, _)| opens(opening)).map(|&(_, format)| format);
    known.or(declared.map(|_| XML))
}

fn after<'t>(text: &'t str, opening: &str, closing: &str) -> Option<&'t str> {
    Some(text.strip_prefix(opening)?.split_once(closing)?.1)
}
