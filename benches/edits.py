#!/usr/bin/env python3
"""Judge `check`, `rename` and `unreferenced` by each corpus's compiler, and print the tables of docs/accuracy.md.

Needs cargo, go, cc and npm. Builds the release binaries unless $CGCTL names a cgctl. Exit status 1 if a
figure is below its target.
"""

from __future__ import annotations

import argparse
import os
import random
import re
import string
import sys
from collections.abc import Callable, Iterator
from typing import TypeVar

from accuracy import build_cgctl
from score_calls import Row
from workbench import COMPILERS, Workbench

T = TypeVar("T")
Figures = tuple[list[str], bool]
RENAMED_KINDS = {"function", "method", "class", "struct", "enum", "enum_member", "interface", "trait", "type"}
RENAMED_KINDS |= {"variable", "field", "macro"}


def misspelt(name: str, rng: random.Random) -> str:
    """One letter after the first is dropped, doubled, swapped with the next or replaced."""
    at = rng.randrange(1, len(name) - 1)
    head, letter, tail = name[:at], name[at], name[at + 1 :]
    other = rng.choice(string.ascii_uppercase if letter.isupper() else string.ascii_lowercase)
    return rng.choice([head + tail, head + letter * 2 + tail, head + tail[0] + letter + tail[1:], head + other + tail])


def mistakes(bench: Workbench, rng: random.Random, count: int) -> Figures:
    """Each mistake is made in a call of the project's own code."""
    calls = [row for row in bench.export("calls") if row["target"] and "origin" not in row and bench.is_built(row)]
    refused = reported = false_blocks = 0
    for row in rng.sample(calls, len(calls)):
        if refused == count:
            break
        path, name = bench.root / row["path"], row["name"]
        lines = path.read_text().split("\n")
        line = lines[row["line"] - 1]
        found = re.search(rf"\b{re.escape(name)}\((\)?)", line)
        if not found or len(name) < 3:
            continue
        wrong = f"{misspelt(name, rng)}({found[1]}" if rng.random() < 0.5 else f"{name}(0{found[1] or ', '}"
        lines[row["line"] - 1] = line[: found.start()] + wrong + line[found.end() :]
        path.write_text("\n".join(lines))
        findings, errors = bench.ask("check")["rows"], bench.errors()
        # One more argument may be a right number of wrong types, which is another mistake.
        is_refused = bool(re.search(bench.compiler.miscounts, errors) if wrong.startswith(f"{name}(") else errors)
        is_reported = any(it["path"] == row["path"] and it["line"] == row["line"] for it in findings)
        refused += is_refused
        reported += is_refused and is_reported
        false_blocks += not errors and any(it["blocking"] for it in findings)
        if is_refused and not is_reported:
            print("missed  {path}:{line}".format(**row), lines[row["line"] - 1].strip(), file=sys.stderr)
        bench.reset()
    cells = [str(refused), f"{reported / refused:.1%}", str(false_blocks)]
    return cells, reported >= 0.95 * refused and not false_blocks


def culprits(bench: Workbench, items: list[T], make: Callable[[list[T]], None]) -> Iterator[T]:
    """Makes all the changes at once, and halves them until each one that breaks the build is alone."""
    make(items)
    errors = bench.errors()
    bench.reset()
    if errors and len(items) == 1:
        print(errors[:400], file=sys.stderr)
        yield items[0]
    elif errors:
        yield from culprits(bench, items[: len(items) // 2], make)
        yield from culprits(bench, items[len(items) // 2 :], make)


def renames(bench: Workbench, rng: random.Random, count: int) -> Figures:
    symbols = [row for row in bench.export("symbols") if row["kind"] in RENAMED_KINDS and bench.is_built(row)]

    def plan(row: Row) -> Row:
        # An earlier rename may have changed a symbol's id or its file's name, but not its line.
        name = row["name"] + ("X" if row["name"].isupper() else "x") * 2
        path = row["path"] if (bench.root / row["path"]).exists() else re.sub(r"(\.\w+)$", r"xx\1", row["path"])
        rows = [it for it in bench.ask("symbols", path).get("symbols", []) if it["line"] == row["line"]]
        same = [it["symbolId"] for it in rows if it["name"] == row["name"] and it["kind"] == row["kind"]]
        return bench.ask("rename", same[0], name) if same else {}

    def make(rows: list[Row]) -> None:
        for row in rows:
            bench.apply(plan(row).get("patch", ""))

    distinct = list({row["symbolId"]: row for row in symbols}.values())
    plans = [(row, plan(row)) for row in rng.sample(distinct, min(count, len(distinct)))]
    planned = [(row, it) for row, it in plans if "patch" in it]
    clean = [row for row, it in planned if not it["unseenTotal"]]
    for row, it in planned:
        if it["unseenTotal"]:
            print("listed  {qualifiedName}".format(**row), *it["unseen"][0].values(), file=sys.stderr)
    broken = list(culprits(bench, clean, make))
    for row in broken:
        print("broke   {path}:{line} {qualifiedName}".format(**row), file=sys.stderr)
    cells = [str(len(plans)), str(len(plans) - len(planned)), f"{len(clean) / len(planned):.1%}", str(len(broken))]
    return cells, len(clean) >= 0.8 * len(planned) and not broken


def deletions(bench: Workbench, _: random.Random, __: int) -> Figures:
    """A library's public interface is listed too, which gives more to delete."""
    symbols = bench.export("symbols")
    groups: dict[object, list[Row]] = {}
    for row in bench.ask("unreferenced", "--include-public")["rows"]:
        groups.setdefault(row.get("group", row["symbolId"]), []).append(row)
    built = [group for group in groups.values() if all(map(bench.is_built, group))]

    def make(chosen: list[list[Row]]) -> None:
        rows = [row for group in chosen for row in group]
        ids, types = {row["symbolId"] for row in rows}, {row["qualifiedName"] for row in rows}
        for row in symbols:
            holder = re.sub(r"(::|\.)[^.:]*$", "", row["qualifiedName"])
            if row["symbolId"] in ids or row["kind"] == "method" and holder in types:
                bench.blank(row)

    broken = [row for group in culprits(bench, built, make) for row in group]
    for row in broken:
        print("broke   {path}:{line} {qualifiedName}".format(**row), file=sys.stderr)
    total = sum(map(len, built))
    return [str(total), f"{1 - len(broken) / max(total, 1):.1%}"], len(broken) <= 0.02 * total


TABLES: dict[str, tuple[str, Callable[[Workbench, random.Random, int], Figures], int]] = {
    "mistakes": ("Refused by the compiler | Reported | False blocks", mistakes, 60),
    "renames": ("Symbols | Refused | With nothing listed | Of those, broken", renames, 200),
    "deletions": ("Symbols | Compile when deleted", deletions, 0),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CORPUS", help=f"default: {', '.join(COMPILERS)}")
    parser.add_argument("--only", choices=TABLES, help="print one table")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    cgctl, are_met = os.environ.get("CGCTL") or build_cgctl(), True
    for what in [options.only] if options.only else TABLES:
        heading, measure, count = TABLES[what]
        print(f"\n| Corpus | {heading} |\n|---|" + "--:|" * (heading.count("|") + 1))
        for name in options.names or COMPILERS:
            with Workbench(cgctl, name) as bench:
                cells, is_met = measure(bench, random.Random(options.seed), count)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
            are_met &= is_met
    return 0 if are_met else 1


if __name__ == "__main__":
    sys.exit(main())
