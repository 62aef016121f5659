#!/usr/bin/env python3
"""Ask every kind of question about the most used and about random symbols, and print the tables of docs/performance.md.

Needs Linux, git and ripgrep. Builds the release binaries unless $CGCTL names a cgctl. Exit status 1 if a figure
misses its target.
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
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from accuracy import build_cgctl
from get_corpus import corpus_folder
from score_calls import Row

CORPORA = "leveldb rocksdb lua libgit2 rxjs ra-core rich poetry regex-syntax sccache hugo guava pythonnet"
MOST_USED, RANDOM = 3, 7
# A question is given up after so many seconds, and counts as that.
PATIENCE = 10
COMMIT = "git init -q && git add -A && git -c user.name=bench -c user.email=bench@localhost -c gc.auto=0 commit --allow-empty -qm base"
REPORT = Path(__file__).with_name("labels") / "explore/report.md"


def seconds(root: Path, *command: str, patience: float | None = None) -> float:
    began = time.perf_counter()
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, check=False, timeout=patience)
    return time.perf_counter() - began


@contextmanager
def project(cgctl: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as room:
        os.environ["CGD_HOME"] = f"{room}/home"
        Path(room, "tree").mkdir()
        try:
            yield Path(room, "tree")
        finally:
            subprocess.run([cgctl, "stop"], capture_output=True, check=False)


def questions(symbols: list[Row], calls: list[Row]) -> Iterator[list[str]]:
    rng, by_place = random.Random(1), {(row["path"], row["startLine"]): row for row in symbols}
    used = Counter((row["target"]["path"], row["target"]["startLine"]) for row in calls if row["target"])
    popular = [by_place[place] for place, _ in used.most_common() if place in by_place][:MOST_USED]
    own = [row for row in symbols if row["kind"] not in ("import", "namespace", "module")]
    yield ["deps"]
    yield ["unreferenced"]
    for row in popular + rng.sample(own, RANDOM):
        yield from (
            [verb, row["symbolId"]] for verb in ("callers", "refs", "callees", "impls", "impact", "tests", "context")
        )
        yield from ([verb, row["name"]] for verb in ("explore", "search", "text"))
        yield ["rename", row["symbolId"], row["name"] + "2"]
        yield ["paths", rng.choice(popular)["symbolId"], row["symbolId"]]
        yield ["slice", f"{row['path']}:{row['line'] + 1}"]
        yield ["deps", row["path"], "--direction", "used_by", "--transitive"]


def sweep(cgctl: str, name: str) -> bool:
    with project(cgctl) as root:
        shutil.copytree(name if "/" in name else corpus_folder(name), root, symlinks=True, dirs_exist_ok=True)
        subprocess.run(COMMIT, shell=True, cwd=root, capture_output=True, check=True)
        cold = seconds(root, cgctl, "index")
        symbols, calls = (
            [json.loads(row) for row in subprocess.check_output([cgctl, "export", what], cwd=root).splitlines()]
            for what in ("symbols", "calls")
        )
        for verb in ("stop", "index"):
            seconds(root, cgctl, verb)
        costs = sorted((seconds(root, cgctl, *words, patience=PATIENCE), words) for words in questions(symbols, calls))
        grep = statistics.median(seconds(root, "rg", "-j2", "-w", "LogAndApply") for _ in range(9))
        report = statistics.median(seconds(root, cgctl, "locate", REPORT.read_text()) for _ in range(3))
    for cost, words in costs[-6:]:
        print(f"{name}: {cost:.3f} s", *words, file=sys.stderr)
    slowest, tail = costs[-1][0] / cold, costs[len(costs) * 99 // 100][0] / grep
    within = sum(cost <= cold / 2 for cost, _ in costs) / len(costs)
    by_grep = f"{tail:.1f} | {report / grep:.1f}" if name == "rocksdb" else " | "
    print(
        f"| {Path(name).name} | {cold:.2f} s | {slowest:.2f} (`{costs[-1][1][0]}`) | {within:.0%} | {by_grep} |",
        flush=True,
    )
    return slowest <= 0.5 and (name != "rocksdb" or (tail <= 10 and report <= 5 * grep))


def unwatched(cgctl: str) -> bool:
    with project(cgctl) as root:
        for number in range(50_000):
            (root / f"d{number // 50}").mkdir(exist_ok=True)
            (root / f"d{number // 50}/f{number}.c").write_text(f"int f{number}(void) {{ return 0; }}\n")
        (root / ".cgd.toml").write_text("[limits]\nmax_watches = 0\n")
        subprocess.run(COMMIT, shell=True, cwd=root, capture_output=True, check=True)
        seconds(root, cgctl, "index")
        ratios = [seconds(root, cgctl, "show", "f7") / seconds(root, "git", "status") for _ in range(9)]
    print(f"| a question about 50,000 files with no watches | {statistics.median(ratios):.2f} × `git status` | ≤ 1 |")
    return statistics.median(ratios) <= 1


def arrays(cgctl: str) -> bool:
    with project(cgctl) as root:
        for name in ("one", "two"):
            (root / f"{name}.c").write_text(f"const char {name}[] = {{\n" + ("0x5a, " * 16 + "\n") * 155_000 + "};\n")
        subprocess.run([cgctl, "callers", "two"], cwd=root, capture_output=True, check=True)
        pid = json.loads(subprocess.check_output([cgctl, "status", "--json"]))["daemon"]["pid"]
        peak = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024
    print(f"| two arrays of 15 MB, daemon's peak memory | {peak:.0f} MB | ≤ 300 |")
    return peak <= 300


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="CORPUS", help="corpora or folders; by default, some and the shapes"
    )
    names, cgctl = parser.parse_args().names, os.environ.get("CGCTL") or build_cgctl()
    print(
        "| Corpus | Cold index | Slowest, × that | Within half | Slowest 1%, × `rg` | A report, × `rg` |\n|---|"
        + "--:|" * 5
    )
    verdicts = [sweep(cgctl, name) for name in names or CORPORA.split() if name != "shapes"]
    if not names or "shapes" in names:
        print("\n| Measure | Figure | Target |\n|---|--:|--:|")
        verdicts += [unwatched(cgctl), arrays(cgctl)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
