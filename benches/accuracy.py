#!/usr/bin/env python3
"""Score cgd's bindings on real code against a compiler's, and print the table of docs/accuracy.md.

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
from pathlib import Path

from get_corpus import corpus_folder
from score_calls import Row, read_truth, score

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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CORPUS", help="default: all that have a target")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="show a sample of N misses a corpus")
    parser.add_argument("--labels", type=Path, default=BENCHES / "labels", help="folder of labels and targets.tsv")
    options = parser.parse_args()
    with (options.labels / "targets.tsv").open(newline="") as table:
        targets = {row.pop("corpus"): row for row in csv.DictReader(table, delimiter="\t")}
    if unknown := [name for name in options.names if name not in targets]:
        parser.error(f"no labels for {', '.join(unknown)}; choose from {', '.join(targets)}")
    cgctl = os.environ.get("CGCTL") or build_cgctl()

    print("| Corpus | Calls | Precision | Recall | `precise`: precision | `precise`: recall |")
    print("|---|--:|--:|--:|--:|--:|")
    short: list[str] = []
    for name in options.names or targets:
        truth = read_truth(options.labels / f"{name}.tsv.gz")
        figures, misses = score(truth, export(cgctl, corpus_folder(name), "calls"))
        cells = " | ".join(f"{figures[key]:.3f}" for key in targets[name])
        print(f"| {name} | {figures['calls']:,} | {cells} |", flush=True)
        for miss in sorted(random.Random(0).sample(misses, min(options.misses, len(misses)))):
            print(miss, file=sys.stderr)
        short += [f"{name} {key} < {goal}" for key, goal in targets[name].items() if figures[key] < float(goal)]
    if short:
        print("below target: " + ", ".join(short), file=sys.stderr)
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
