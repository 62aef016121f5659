//! How the light languages write keywords, comments and strings.

use crate::index::language::conventions::Words;
use crate::index::language::lexicon::{BlockComments, Lexicon, Quote, Special, character};

const HASHED: Lexicon = Lexicon {
    line_comment: "#",
    block_comments: BlockComments::None,
    quotes: &[Quote::Line("\""), Quote::Line("'")],
    special: |_, _| None,
    ..Lexicon::BRACED
};

/// Comments nest, and three quotes open a string of many lines.
const MODERN: Lexicon = Lexicon {
    attribute_marks: &["@"],
    block_comments: BlockComments::Nested,
    quotes: &[Quote::Block("\"\"\""), Quote::Line("\"")],
    ..Lexicon::BRACED
};

pub static BASH: Lexicon = Lexicon {
    keywords: Words(
        "case declare do done elif else esac export fi for function if in local readonly return then until while",
    ),
    // `$#` and `${x#y}` start no comment.
    special: |word, rest| {
        let is_operator = !word.is_empty() || !rest[1..].starts_with([' ', '\t', '\n', '!', '#']);
        (rest.starts_with('#') && is_operator).then_some(Special::Code(1))
    },
    ..HASHED
};

pub static DART: Lexicon = Lexicon {
    keywords: Words(
        "abstract as async await break case catch class const continue default do else enum export extends extension \
         factory false final finally for if implements import in is late mixin new null required return static \
         super switch this throw true try typedef var void while with yield",
    ),
    quotes: &[Quote::Block("\"\"\""), Quote::Block("'''"), Quote::Line("\""), Quote::Line("'")],
    special: |_, _| None,
    ..MODERN
};

pub static ELIXIR: Lexicon = Lexicon {
    keywords: Words(
        "after alias and case catch cond def defdelegate defguard defimpl defmacro defmacrop defmodule defp defprotocol \
         defstruct do else end false fn for if import in nil not or quote require rescue true try unless unquote use \
         when with",
    ),
    attribute_marks: &["@"],
    quotes: &[Quote::Block("\"\"\""), Quote::Line("\""), Quote::Line("'")],
    // What `@doc` is given is prose.
    special: |_, rest| {
        let text = ["@doc \"\"\"", "@moduledoc \"\"\""].iter().find_map(|it| rest.strip_prefix(it))?;
        Some(comment_until(rest, text, "\"\"\""))
    },
    ..HASHED
};

pub static KOTLIN: Lexicon = Lexicon {
    keywords: Words(
        "abstract as break catch class companion const continue do else enum false finally for fun if import in \
         interface internal is null object override package private protected public return sealed super suspend \
         this throw true try typealias val var when while",
    ),
    ..MODERN
};

pub static LUA: Lexicon = Lexicon {
    keywords: Words(
        "and break do else elseif end false for function goto if in local nil not or repeat return then true until while",
    ),
    line_comment: "--",
    special: |_, rest| {
        let inner = rest.strip_prefix("--[")?;
        let text = inner.trim_start_matches('=');
        let closing = format!("]{}]", &inner[..inner.len() - text.len()]);
        Some(comment_until(rest, text.strip_prefix('[')?, &closing))
    },
    ..HASHED
};

pub static OBJC: Lexicon = Lexicon {
    keywords: Words(
        "BOOL NO YES break case char const continue default do double else end enum extern float for id if \
         implementation import int interface long nil property protocol return self sizeof static struct super \
         switch typedef unsigned void while",
    ),
    ..Lexicon::BRACED
};

pub static PHP: Lexicon = Lexicon {
    keywords: Words(
        "abstract as break case catch class const continue default do echo else elseif enum extends false final finally \
         fn for foreach function if implements instanceof interface match namespace new null private protected \
         public readonly return static switch throw trait true try use while yield",
    ),
    attribute_marks: &["#["],
    quotes: &[Quote::Line("\""), Quote::Line("'")],
    special: |_, rest| {
        (rest.starts_with('#') && !rest.starts_with("#["))
            .then(|| Special::Comment(rest.find('\n').unwrap_or(rest.len())))
    },
    ..Lexicon::BRACED
};

pub static PROTOBUF: Lexicon = Lexicon {
    keywords: Words(
        "enum extend import map message oneof option optional package repeated required reserved returns rpc service stream syntax",
    ),
    ..Lexicon::BRACED
};

pub static RUBY: Lexicon = Lexicon {
    keywords: Words(
        "and begin break case class def do else elsif end ensure false for if in module next nil not or private \
         protected public rescue return self super then true unless until when while yield",
    ),
    ..HASHED
};

pub static SCALA: Lexicon = Lexicon {
    keywords: Words(
        "abstract case catch class def do else enum extends false final finally for given if implicit import lazy match \
         new null object override package private protected return sealed super then this throw trait true try type \
         using val var while with yield",
    ),
    ..MODERN
};

pub static SWIFT: Lexicon = Lexicon {
    keywords: Words(
        "as async await break case catch class continue default defer do else enum extension false fileprivate for func \
         guard if import in init internal is let nil override private protocol public return self static struct \
         super switch throw throws true try typealias var where while",
    ),
    special: |_, _| None,
    ..MODERN
};

pub static ZIG: Lexicon = Lexicon {
    keywords: Words(
        "and break catch comptime const continue defer else enum errdefer error export extern false fn for if inline \
         null or orelse pub return struct switch true try undefined union unreachable var void while",
    ),
    block_comments: BlockComments::None,
    special: |_, rest| {
        if rest.starts_with("\\\\") { Some(Special::Raw(2, "\n".into())) } else { character(rest) }
    },
    ..Lexicon::BRACED
};

/// The comment that `whole` starts with, whose words start at `text`.
fn comment_until(whole: &str, text: &str, closing: &str) -> Special {
    Special::Comment(whole.len() - text.find(closing).map_or(0, |end| text.len() - end - closing.len()))
}
