"""Script pairs of branches on real code, by rule and from a seed.

The base is the corpus with a stub for each function body that spells a chosen name. The target changes that
symbol's declarations. The head writes one of the bodies again, so the new use is the project's own code. It may
turn out to use a namesake, or to fit the change: only the compiler says whether the merge is broken.
"""

from __future__ import annotations

import itertools
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from score_calls import Row

# Keeps a pair cheap to compile.
MAX_BODIES = 16
PROSE = re.compile(
    r'//[^\n]*|/\*.*?\*/|`[^`]*`|\br(#*)".*?"\1|"(?:\\.|[^"\\])*"|\'(?:\\[^\']{1,9}|\\\'|[^\'\\])\'', re.DOTALL
)
NUMBER = re.compile(
    r"\b(?:bool|char|int|long|double|float|size_t|byte|rune|u?int\d+(?:_t)?|[iuf]\d+|[iu]size)\b(?!\s*[*>\]])"
)
SORTS = {
    "function": ("function", "method"),
    "type": ("class", "struct", "enum", "trait", "interface", "type"),
    "field": ("field",),
    "constant": ("variable", "enum_member"),
}


class Spelling(NamedTuple):
    """How a language writes what the changes add."""

    opening: str
    stub: str
    probe: str
    alias: str
    parameter: str
    optional_parameter: str | None
    number_parameter: str
    string_parameter: str
    widenings: list[tuple[str, str]]


CPP = Spelling(
    opening=r"\{|(?<!:):(?!:)",
    stub="{ __builtin_trap(); }",
    probe=" int {};",
    alias=" using {0} = {0}2;",
    parameter="bool extra",
    optional_parameter="bool extra = false",
    number_parameter="long other",
    string_parameter="const std::string& other",
    widenings=[(r"^(?:int|char|uint32_t|size_t) ", "int64_t "), (r"^const std::string&", "const Slice&")],
)
RUST = Spelling(
    opening=r"\{",
    stub="{ loop {} }",
    probe=" let {} = 0;",
    alias=" pub(crate) use self::{0}2 as {0};",
    parameter="extra: bool",
    optional_parameter=None,
    number_parameter="other: u64",
    string_parameter="other: &str",
    widenings=[(r": &mut ", ": &"), (r": (char|u8|u32|usize|bool)$", r": impl Into<\1>")],
)
GO = Spelling(
    opening=r"(?<!interface)(?<!struct)\{",
    stub="{ for {} }",
    probe=" var {} int;",
    alias="; type {0} = {0}2",
    parameter="extra bool",
    optional_parameter="extra ...bool",
    number_parameter="other int",
    string_parameter="other string",
    widenings=[(r" \S+$", " any")],
)


class Edit(NamedTuple):
    path: str
    start: int
    end: int
    text: str


class Body(NamedTuple):
    path: str
    start: int
    end: int
    row: Row


@dataclass
class Pair:
    title: str
    change: str
    name: str
    stubs: list[Edit]
    edits: list[Edit]
    written: Body


class Corpus:
    def __init__(self, root: Path, symbols: list[Row]) -> None:
        self.symbols = symbols
        self.texts = {path: (root / path).read_text() for path in sorted({row["path"] for row in symbols})}
        self.spelling = {".rs": RUST, ".go": GO}.get(Path(next(iter(self.texts))).suffix, CPP)
        self.code = {path: PROSE.sub(lambda it: re.sub(".", " ", it[0]), text) for path, text in self.texts.items()}
        self.line_starts = {
            path: [0, *itertools.accumulate(map(len, text.splitlines(keepends=True)))]
            for path, text in self.texts.items()
        }
        self.bodies: list[Body] = []
        for row in symbols:
            body = self.body_of(row) if row["definition"] and row["kind"] in SORTS["function"] else None
            if body and not (self.bodies and is_inside(body.path, body.start, self.bodies[-1])):
                self.bodies.append(body)

    def span(self, row: Row, first: str = "startLine") -> tuple[int, int]:
        starts = self.line_starts[row["path"]]
        return starts[row[first] - 1], starts[row["endLine"]]

    def name_at(self, row: Row) -> re.Match[str] | None:
        return word(row["name"]).search(self.code[row["path"]], *self.span(row, "line"))

    def parameters(self, row: Row) -> list[int]:
        """The offsets of a function's parentheses, and of the commas between them."""
        code, (start, end), name = self.code[row["path"]], self.span(row, "line"), self.name_at(row)
        marks: list[int] = []
        depth = 0
        for at in range(name.end() if name else start, end):
            depth -= code[at] in ")]" or (code[at] == ">" and code[at - 1] != "-")
            if (code[at], depth) in (("(", 0), (")", 0)) or (marks and (code[at], depth) == (",", 1)):
                marks.append(at)
                if code[at] == ")":
                    return marks
            depth += code[at] in "([<"
        return []

    def body_of(self, row: Row) -> Body | None:
        code, marks, end = self.code[row["path"]], self.parameters(row), self.span(row)[1]
        opening = re.compile(self.spelling.opening).search(code, marks[-1], end) if marks else None
        return Body(row["path"], opening.start(), code.rfind("}", 0, end) + 1, row) if opening else None

    def is_built(self, body: Body) -> bool:
        """Whether all of a body is in a plain build, if any of it is."""
        return "tests::" not in body.row["qualifiedName"] and "cfg(" not in self.code[body.path][body.start : body.end]

    def stub(self, body: Body) -> Edit:
        return Edit(body.path, body.start, body.end, self.spelling.stub)

    def apply(self, edits: list[Edit]) -> dict[str, str]:
        """The files that the edits change. Each line keeps its number, and an edit swallows those inside it."""
        files = {}
        for path, own in itertools.groupby(sorted(edits, key=lambda it: (*it[:2], -it.end)), lambda it: it.path):
            text, parts, done = self.texts[path], [], 0
            for edit in own:
                if edit.start >= done:
                    parts += [text[done : edit.start], edit.text, "\n" * text.count("\n", edit.start, edit.end)]
                    done = edit.end
            files[path] = "".join(parts) + text[done:]
        return files


def word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


def is_inside(path: str, offset: int, body: Body) -> bool:
    return path == body.path and body.start <= offset < body.end


def rename(corpus: Corpus, rows: list[Row], _: random.Random) -> list[Edit]:
    name = rows[0]["name"]
    has_namesakes = any(
        row["name"] == name and row["kind"] == rows[0]["kind"] and row not in rows for row in corpus.symbols
    )
    if has_namesakes or rows[0]["kind"] in ("field", "method"):
        found = [(row["path"], match) for row in rows if (match := corpus.name_at(row))]
    else:
        found = [(path, match) for path, code in corpus.code.items() for match in word(name).finditer(code)]
    outside = [(path, it) for path, it in found if not any(is_inside(path, it.start(), body) for body in corpus.bodies)]
    return [Edit(path, match.end(), match.end(), "2") for path, match in outside]


def rename_with_alias(corpus: Corpus, rows: list[Row], chance: random.Random) -> list[Edit]:
    name, end = rows[-1]["name"], corpus.span(rows[-1])[1] - 1
    alias = corpus.spelling.alias.format(name)
    comment = corpus.texts[rows[-1]["path"]].rfind("//", corpus.span(rows[-1], "endLine")[0], end)
    at = end if comment < 0 else comment
    return [*rename(corpus, rows, chance), Edit(rows[-1]["path"], at, at, alias)]


def remove(corpus: Corpus, rows: list[Row], _: random.Random) -> list[Edit]:
    return [Edit(row["path"], with_comment(corpus, row), corpus.span(row)[1], "") for row in rows]


def with_comment(corpus: Corpus, row: Row) -> int:
    starts, line = corpus.line_starts[row["path"]], row["startLine"] - 1
    while line and corpus.texts[row["path"]][starts[line - 1] : starts[line]].lstrip().startswith("///"):
        line -= 1
    return int(starts[line])


def each_list(corpus: Corpus, rows: list[Row], change: Callable[[Row, list[str]], list[str]]) -> list[Edit]:
    """Rewrites the parameters of each declaration. `change` gets all but the receiver."""
    edits = []
    for row in rows:
        marks, code = corpus.parameters(row), corpus.code[row["path"]]
        pieces = [" ".join(code[start + 1 : end].split()) for start, end in itertools.pairwise(marks)]
        receiver = [piece for piece in pieces[:1] if word("self").search(piece)]
        old = [piece for piece in pieces[len(receiver) :] if piece not in ("", "void")]
        if not marks or (new := change(row, old)) == old:
            return []
        edits.append(Edit(row["path"], marks[0] + 1, marks[-1], ", ".join(receiver + new)))
    return edits


def add_parameter(corpus: Corpus, rows: list[Row], _: random.Random) -> list[Edit]:
    return each_list(corpus, rows, lambda _, old: [*old, corpus.spelling.parameter])


def add_optional_parameter(corpus: Corpus, rows: list[Row], _: random.Random) -> list[Edit]:
    first = min(rows, key=lambda row: (row["definition"], not row["path"].endswith(".h")))
    plain, optional = corpus.spelling.parameter, corpus.spelling.optional_parameter
    return each_list(corpus, rows, lambda row, old: [*old, optional if row is first else plain]) if optional else []


def drop_parameter(corpus: Corpus, rows: list[Row], _: random.Random) -> list[Edit]:
    return each_list(corpus, rows, lambda _, old: old[:-1])


def retype_parameter(corpus: Corpus, rows: list[Row], chance: random.Random) -> list[Edit]:
    """A number becomes a string, and anything else a number."""
    share = chance.random()

    def change(_: Row, old: list[str]) -> list[str]:
        index = int(share * len(old))
        number, string = corpus.spelling.number_parameter, corpus.spelling.string_parameter
        return [(string if NUMBER.search(it) else number) if at == index else it for at, it in enumerate(old)]

    return each_list(corpus, rows, change)


def widen_parameters(corpus: Corpus, rows: list[Row], _: random.Random) -> list[Edit]:
    """Makes each parameter take more than it did."""

    def widened(parameter: str) -> str:
        for old, new in corpus.spelling.widenings:
            parameter = re.sub(old, new, parameter)
        return parameter

    return each_list(corpus, rows, lambda _, old: [widened(it) for it in old])


def edit_body(corpus: Corpus, rows: list[Row], _: random.Random) -> list[Edit]:
    own = [corpus.stub(body) for body in corpus.bodies if body.row in rows]
    start = " { if true {}; " if corpus.spelling is GO else " { if (true) {} "
    return [edit._replace(start=edit.start - 1, text=start + edit.text + " }") for edit in own]


Change = Callable[[Corpus, list[Row], random.Random], list[Edit]]
CHANGES: list[tuple[Change, str]] = [
    *((change, sort) for change in (rename, remove) for sort in SORTS),
    *((change, "function") for change in (add_parameter, drop_parameter, retype_parameter)),
    *((change, "function") for change in (add_optional_parameter, widen_parameters, edit_body)),
    (rename_with_alias, "type"),
]


def family(corpus: Corpus, chosen: Row) -> list[Row]:
    """The declarations of a symbol and, for a virtual method, those that must change with it."""
    namesakes = [row for row in corpus.symbols if (row["name"], row["kind"]) == (chosen["name"], chosen["kind"])]
    head = corpus.code[chosen["path"]][slice(*corpus.span(chosen))].split("{")[0]
    is_virtual = re.search(r"\b(virtual|override)\b", head) or (corpus.spelling is not CPP and not chosen["definition"])
    return [row for row in namesakes if is_virtual or row["symbolId"] == chosen["symbolId"]]


def make_pair(corpus: Corpus, change: Change, sort: str, chance: random.Random) -> Pair | None:
    chosen = chance.choice([row for row in corpus.symbols if row["kind"] in SORTS[sort]])
    name, rows = chosen["name"], family(corpus, chosen)
    users = [body for body in corpus.bodies if word(name).search(corpus.code[body.path], body.start, body.end)]
    own = [body for body in corpus.bodies if body.row in rows]
    others = [body for body in users if body not in own and corpus.is_built(body)]
    is_constructor = any(row["name"] == name and row["kind"] in SORTS["type"] for row in corpus.symbols)
    if not name.isidentifier() or not others or len(users) > MAX_BODIES or (sort == "function" and is_constructor):
        return None
    edits, written = change(corpus, rows, chance), chance.choice(others)
    if not edits or any(edit.path == written.path and edit.start <= written.start < edit.end for edit in edits):
        return None
    action = f"{change.__name__.replace('_', ' ')}: {sort}"
    title = f"{action} {chosen['qualifiedName']}, used at {written.path}:{written.row['line']}"
    return Pair(title, action, name, [corpus.stub(body) for body in users + own], edits, written)


def pairs(corpus: Corpus, seed: int) -> Iterator[Pair]:
    """Takes the changes in turn, without end. One that finds no symbol to apply to loses its turn."""
    chance, seen = random.Random(seed), set()
    for change, sort in itertools.cycle(CHANGES):
        attempts = (make_pair(corpus, change, sort, chance) for _ in range(40))
        if pair := next((pair for pair in attempts if pair and pair.title not in seen), None):
            seen.add(pair.title)
            yield pair
