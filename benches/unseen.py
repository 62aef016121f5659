#!/usr/bin/env python3
"""Ask whether the calls that cgd misses are at least not ruled out, and print the table of docs/accuracy.md.

Builds the release binaries unless $CGCTL names a cgctl. Exit status 1 if a figure is short of its target.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from accuracy import BENCHES, build_cgctl, read_targets
from get_corpus import corpus_folder
from score_calls import MAX_NAME_OFFSET, Places, Row, Site, covers, read_truth

LEAST_SHARE = 0.99
FUNCTIONS_SAMPLED = 201
ALL_PLACES = "1000000"


class Project(NamedTuple):
    cgctl: str
    root: Path
    environment: dict[str, str]

    def run(self, *arguments: str) -> bytes:
        command = [self.cgctl, "-C", str(self.root), *arguments]
        return subprocess.run(command, env=self.environment, stdout=subprocess.PIPE, check=True).stdout

    def export(self, what: str) -> list[Row]:
        return [json.loads(row) for row in self.run("export", what).splitlines()]

    def callers(self, symbol_id: str, places: str) -> Row:
        answer: Row = json.loads(self.run("callers", symbol_id, "--json", "--unseen", places))
        return answer


class Figures(NamedTuple):
    missed: int
    shown: int
    median: float
    with_none: float


def missed_calls(truth: dict[Site, list[Places]], calls: list[Row]) -> list[tuple[Site, Places, list[Row]]]:
    """Each labelled call of the project's code that no row binds to its target, with the rows of its site."""
    rows: dict[Site, list[Row]] = defaultdict(list)
    for row in calls:
        rows[row["path"], row["line"], row["name"]].append(row)
    return [
        (site, places, rows[site])
        for site, labels in truth.items()
        for places in labels
        if places and not any(row["target"] and covers(row["target"], places, MAX_NAME_OFFSET) for row in rows[site])
    ]


def measure(project: Project, labels: Path, misses: int) -> Figures:
    symbols = project.export("symbols")
    by_path: dict[str, list[Row]] = defaultdict(list)
    for symbol in symbols:
        by_path[symbol["path"]].append(symbol)
    lines: dict[str, set[tuple[str, int]]] = {}

    def shows(symbol: Row, site: Site) -> bool:
        if symbol["symbolId"] not in lines:
            answer = project.callers(symbol["symbolId"], ALL_PLACES)
            lines[symbol["symbolId"]] = {(it["path"], it["line"]) for it in answer["rows"] + answer["unseen"]}
        return site[:2] in lines[symbol["symbolId"]]

    missed, hidden = missed_calls(read_truth(labels), project.export("calls")), []
    for site, places, rows in missed:
        targets = [it for path, line in places for it in by_path[path] if it["line"] == line]
        if not any(shows(target, site) for target in targets):
            ways = [(row["class"], *row["basis"]) for row in rows]
            hidden.append("{}:{} {}".format(*site) + f" {ways} {'' if targets else 'no symbol '}{places[0]}")
    for line in sorted(random.Random(0).sample(hidden, min(misses, len(hidden)))):
        print(line, file=sys.stderr)

    functions = sorted({it["symbolId"] for it in symbols if it["kind"] in ("function", "method")})
    sample = random.Random(0).sample(functions, min(FUNCTIONS_SAMPLED, len(functions)))
    totals = [project.callers(function, "0")["unseenTotal"] for function in sample]
    return Figures(len(missed), len(missed) - len(hidden), statistics.median(totals), totals.count(0) / len(totals))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CORPUS", help="default: all that are labelled")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="show N hidden calls of each corpus")
    options = parser.parse_args()
    folders = [BENCHES / "labels", BENCHES / "labels" / "unseen"]
    labels = {name: folder / f"{name}.tsv.gz" for folder in folders for name in read_targets(folder)}
    if unknown := [name for name in options.names if name not in labels]:
        parser.error(f"no labels for {', '.join(unknown)}; choose from {', '.join(labels)}")
    cgctl = os.environ.get("CGCTL") or build_cgctl()

    print(
        "| Corpus | Missed calls | Shown | Places of the median function | Functions with none |\n|---|--:|--:|--:|--:|"
    )
    all_figures = []
    for name in options.names or labels:
        with tempfile.TemporaryDirectory() as home:
            project = Project(cgctl, corpus_folder(name), {**os.environ, "CGD_HOME": home})
            try:
                it = measure(project, labels[name], options.misses)
            finally:
                project.run("stop")
        print(f"| {name} | {it.missed} | {it.shown} | {it.median:g} | {it.with_none:.0%} |", flush=True)
        all_figures.append(it)
    missed, shown = sum(it.missed for it in all_figures), sum(it.shown for it in all_figures)
    print(f"| **all** | {missed:,} | {shown:,} ({shown / max(missed, 1):.1%}) | | |")
    return int(shown < LEAST_SHARE * missed or any(it.median > 0 for it in all_figures))


if __name__ == "__main__":
    sys.exit(main())
