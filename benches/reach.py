#!/usr/bin/env python3
"""Judge `cgctl tests` by which tests really run a function, and print the table of docs/accuracy.md.

Each test of a pinned package is run with coverage. Needs python3 with venv, and go. Builds the release binaries
unless $CGCTL names a cgctl. Exit status 1 if a figure is below its target.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from accuracy import build_cgctl, export
from get_corpus import corpus_folder

# For each line that ran, the tests that ran it, by the names that their runner gives them.
Coverage = dict[tuple[str, int], set[str]]
FUNCTIONS = 100


def shell(command: str, folder: Path) -> str:
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, check=False).stdout


def pytest_package(requirement: str, room: Path) -> tuple[Path, Coverage]:
    shell("python3 -m venv env && env/bin/pip install -q pytest==8.3.5 pytest-cov==6.1.1 flit_core setuptools", room)
    shell(f"env/bin/pip download -q --no-deps --no-binary :all: --no-build-isolation {requirement}", room)
    with tarfile.open(next(room.glob("*.tar.gz"))) as archive:
        archive.extractall(room / "source", filter="data")
    root = next((room / "source").iterdir())
    shell(f"env/bin/pip install -q trio -e {root}", room)
    run = f"COVERAGE_FILE={room}/data {room}/env/bin"
    shell(
        f"{run}/pytest -q --cov=. --cov-context=test --cov-config=/dev/null $(find . -type d -name tests -prune)", root
    )
    shell(f"{run}/coverage json --rcfile=/dev/null --show-contexts -i -o {room}/lines.json", root)
    coverage: Coverage = defaultdict(set)
    for path, file in json.loads((room / "lines.json").read_text())["files"].items():
        for line, contexts in file["contexts"].items():
            coverage[path, int(line)] |= {re.split(r"[\[|]", it)[0] for it in contexts if it}
    return root, coverage


def go_package(name: str, room: Path) -> tuple[Path, Coverage]:
    root = Path(shutil.copytree(corpus_folder(name), room / "source"))
    module, coverage = shell("go list -m", root).strip(), defaultdict[tuple[str, int], set[str]](set)
    for folder in sorted({path.parent for path in root.rglob("*_test.go")}):
        shell(f"go test -c -coverpkg={module}/... -o {room}/tests", folder)
        for test in re.findall(r"^Test\w*", shell(f"{room}/tests -test.list .", folder), re.MULTILINE):
            shell(f"{room}/tests -test.run '^{test}$' -test.coverprofile {room}/data", folder)
            blocks = re.findall(rf"{module}/(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ [1-9]", (room / "data").read_text())
            for path, _, last in blocks:
                coverage[path, int(last)].add(test)
        (room / "tests").unlink(missing_ok=True)
    # What runs before every test is no test's doing.
    every = set().union(*coverage.values())
    return root, {place: tests for place, tests in coverage.items() if tests != every}


PACKAGES: dict[str, tuple[Callable[[str, Path], tuple[Path, Coverage]], str]] = {
    "click": (pytest_package, "click==8.1.8"),
    "jinja2": (pytest_package, "jinja2==3.1.6"),
    "goldmark": (go_package, "goldmark"),
}


def measure(cgctl: str, root: Path, coverage: Coverage, seed: int) -> tuple[int, int, float, float, float]:
    symbols = export(cgctl, root, "symbols")
    suite = sum(bool(row.get("test")) for row in symbols)
    runners = {}
    for row in symbols:
        if row["kind"] in ("function", "method") and not re.search(r"(^|/)tests/|_test\.go$", row["path"]):
            lines = range(row["line"] + 1, row["endLine"] + 1)
            runners[row["symbolId"]] = set().union(*(coverage.get((row["path"], it), ()) for it in lines))
    ran = sorted(symbol for symbol, tests in runners.items() if tests)
    named = total = 0
    shares, true_shares = [], []
    environment = {**os.environ, "CGD_HOME": str(root.parent / "home")}
    for symbol in random.Random(seed).sample(ran, FUNCTIONS):
        answer = subprocess.run(
            [cgctl, "tests", symbol, "--json"], cwd=root, env=environment, capture_output=True, check=True
        )
        names = {row["name"] for row in json.loads(answer.stdout)["rows"]}
        named, total = named + len(runners[symbol] & names), total + len(runners[symbol])
        shares.append(len(names) / suite)
        true_shares.append(len(runners[symbol]) / suite)
        if missed := runners[symbol] - names:
            print(f"missed {len(missed)} of {len(runners[symbol])} for {symbol}: {min(missed)}", file=sys.stderr)
    subprocess.run([cgctl, "stop"], env=environment, capture_output=True, check=False)
    return suite, total, named / total, statistics.median(shares), statistics.median(true_shares)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PACKAGE", help=f"default: {', '.join(PACKAGES)}")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    cgctl, are_met = os.environ.get("CGCTL") or build_cgctl(), True
    print("| Package | Tests | Runs of the functions | Named | Median share of the suite | The same, by coverage |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in options.names or PACKAGES:
        cover, source = PACKAGES[name]
        with tempfile.TemporaryDirectory() as room:
            suite, runs, recall, share, least = measure(cgctl, *cover(source, Path(room)), options.seed)
        print(f"| {name} | {suite} | {runs:,} | {recall:.1%} | {share:.0%} | {least:.0%} |", flush=True)
        are_met &= recall >= 0.95 and share <= 0.5
    return 0 if are_met else 1


if __name__ == "__main__":
    sys.exit(main())
