#!/usr/bin/env python3
"""Score cgd's bindings on real code against a compiler's, and print the tables of docs/accuracy.md.

Builds the release binaries unless $CGCTL names a cgctl. Exit status 1 if a figure is below its target.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from get_corpus import corpus_folder
from score_calls import Row, read_truth, score
from score_implied import score_implied
from score_references import score_references

BENCHES = Path(__file__).resolve().parent


def build_cgctl() -> str:
    build = ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(build, cwd=BENCHES.parent, stdout=subprocess.PIPE, check=True).stdout
    programs = (json.loads(message).get("executable") for message in messages.splitlines())
    return next(str(program) for program in programs if program and Path(program).stem == "cgctl")


def export(cgctl: str, root: Path, what: str) -> list[Row]:
    """The rows of an export, from an empty cache and a daemon of its own."""
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "CGD_HOME": home}
        try:
            command = [cgctl, "-C", str(root), "export", what]
            rows = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
        finally:
            subprocess.run([cgctl, "stop"], env=environment, capture_output=True, check=False)
    return [json.loads(row) for row in rows.splitlines()]


def score_calls(labels: Path, rows: list[Row]) -> tuple[Row, list[str]]:
    return score(read_truth(labels), rows)


class Table(NamedTuple):
    folder: str
    last_heading: str
    score: Callable[[Path, list[Row]], tuple[Row, list[str]]]
    export: str | None = None


TABLES = {
    "calls": Table(".", "`precise`: recall", score_calls),
    "references": Table("references", "Access", score_references),
    "implied": Table("implied", "`precise`: recall", score_implied, "calls"),
}


def read_targets(folder: Path) -> dict[str, dict[str, str]]:
    if not (folder / "targets.tsv").exists():
        return {}
    with (folder / "targets.tsv").open(newline="") as table:
        return {row.pop("corpus"): row for row in csv.DictReader(table, delimiter="\t")}


def print_table(cgctl: str, what: str, options: argparse.Namespace) -> list[str]:
    """Returns the figures that are below their targets."""
    table = TABLES[what]
    folder = options.labels / table.folder
    targets = read_targets(folder)
    names = [name for name in options.names or targets if name in targets]
    if names:
        print(f"\n| Corpus | {what.title()} | Precision | Recall | `precise`: precision | {table.last_heading} |")
        print("|---|--:|--:|--:|--:|--:|")
    short: list[str] = []
    for name in names:
        rows = export(cgctl, corpus_folder(name), table.export or what)
        figures, misses = table.score(folder / f"{name}.tsv.gz", rows)
        cells = " | ".join(f"{figures[key]:.3f}" for key in targets[name])
        print(f"| {name} | {figures['calls']:,} | {cells} |", flush=True)
        for miss in sorted(random.Random(0).sample(misses, min(options.misses, len(misses)))):
            print(miss, file=sys.stderr)
        short += [f"{name} {what} {key} < {goal}" for key, goal in targets[name].items() if figures[key] < float(goal)]
    return short


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CORPUS", help="default: all that have a target")
    parser.add_argument("--only", choices=TABLES, help="print one table")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="show a sample of N misses a corpus")
    parser.add_argument("--labels", type=Path, default=BENCHES / "labels", help="folder of labels and targets.tsv")
    options = parser.parse_args()
    known = {name: None for table in TABLES.values() for name in read_targets(options.labels / table.folder)}
    if not known:
        parser.error(f"no targets.tsv in {options.labels}")
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"no labels for {', '.join(unknown)}; choose from {', '.join(known)}")
    cgctl = os.environ.get("CGCTL") or build_cgctl()

    short = [figure for what in TABLES if options.only in (None, what) for figure in print_table(cgctl, what, options)]
    if short:
        print("below target: " + ", ".join(short), file=sys.stderr)
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
