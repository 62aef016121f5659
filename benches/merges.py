#!/usr/bin/env python3
"""Compare `cgctl review` with the compiler on scripted merges, and print the table of docs/accuracy.md.

Needs git 2.38, g++, rustc and go. Builds the release binaries unless $CGCTL names a cgctl. The compiler's verdicts are
kept beside the corpora. Exit status 1 on a false block, or if fewer than 95% of the breaks are caught.
"""

from __future__ import annotations

import argparse
import functools
import hashlib
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from accuracy import BENCHES, build_cgctl, export
from get_corpus import CACHE, corpus_folder
from merge_pairs import GO, RUST, Corpus, Edit, Pair, is_inside, pairs, word
from score_calls import Row

CORPORA = ("leveldb", "regex-syntax", "goldmark")
LEAST_CAUGHT = 0.95
# Its warning shows that the compiler read the new body, and that no `cfg` or `#if` left it out.
PROBE = "merge_probe"
ERROR = re.compile(r"^(?:\./)?([^:\s]+):(\d+):\d+: (?:fatal )?error", re.MULTILINE)
# These need another platform or other libraries.
UNBUILT = re.compile(r"windows|^doc/|^benches/|^_|_test\.go$|_safe\.go$")
STANDARD_HEADERS = "algorithm atomic condition_variable deque map memory mutex set string thread vector"


class Compiler:
    """Judges merged trees in a copy of the corpus."""

    def __init__(self, corpus: Corpus, root: Path, scratch: Path) -> None:
        self.corpus, self.scratch = corpus, scratch
        self.tree = Path(shutil.copytree(root, scratch / "merged"))
        self.verdicts = CACHE / "merge-verdicts"
        self.verdicts.mkdir(exist_ok=True)

    def verdict(self, pair: Pair) -> str:
        """`broken` if just the new body has errors, `sound` if nothing has, and else `void`."""
        corpus, body = self.corpus, pair.written
        if any(is_inside(edit.path, edit.start, body) for edit in pair.edits):
            return "void"
        opening = corpus.code[body.path].index("{", body.start) + 1
        probe = Edit(body.path, opening, opening, corpus.spelling.probe.format(PROBE))
        files = corpus.apply([*head_edits(corpus, pair), *pair.edits, probe])
        known = self.verdicts / hashlib.sha256(json.dumps(files).encode()).hexdigest()
        if not known.exists():
            known.write_text(self.compile(pair, files))
        report = known.read_text()
        lines = range(body.row["startLine"], body.row["endLine"] + 1)
        is_new = [path == body.path and int(line) in lines for path, line in ERROR.findall(report)]
        if is_new:
            return "broken" if all(is_new) else "void"
        return "sound" if PROBE in report else "void"

    def compile(self, pair: Pair, files: dict[str, str]) -> str:
        for path, text in files.items():
            (self.tree / path).write_text(text)
        report = self.go_types() if self.corpus.spelling is GO else self.first_failure(pair)
        for path in files:
            (self.tree / path).write_text(self.corpus.texts[path])
        return report

    def first_failure(self, pair: Pair) -> str:
        report = ""
        for command in self.rustc() if self.corpus.spelling is RUST else self.gcc(pair):
            report += subprocess.run(command, cwd=self.tree, capture_output=True, text=True, check=False).stderr
            if ERROR.search(report):
                break
        return report

    @functools.cached_property
    def go_checker(self) -> subprocess.Popen[str]:
        """It reads the standard library once, and ends with its input."""
        module = (self.tree / "go.mod").read_text().split()[1]
        command = ["go", "run", str(BENCHES / "oracles/go-errors.go"), str(self.tree), module]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def go_types(self) -> str:
        print(file=self.go_checker.stdin, flush=True)
        return "".join(itertools.takewhile(str.strip, self.go_checker.stdout or ()))

    def rustc(self) -> Iterator[list[str]]:
        manifest = tomllib.loads((self.tree / "Cargo.toml").read_text())
        yield [
            *(
                "rustc",
                "src/lib.rs",
                "--crate-type=lib",
                "--emit=metadata",
                f"--out-dir={self.scratch}",
                '--cfg=feature="std"',
            ),
            *(f"--edition={manifest['package']['edition']}", "--error-format=short"),
            *("--cap-lints=allow", "--force-warn=unused_variables"),
        ]

    def gcc(self, pair: Pair) -> Iterator[list[str]]:
        """Each unit that spells the name, that of the new body last."""
        flags = ["-I.", "-Iinclude", "-DLEVELDB_PLATFORM_POSIX", "-DLEVELDB_IS_BIG_ENDIAN=0"]
        standard = self.scratch / "standard.h"
        if not standard.exists():
            standard.write_text("".join(f"#include <{name}>\n" for name in STANDARD_HEADERS.split()))
            subprocess.run(["g++", "-std=c++11", *flags, "-xc++-header", str(standard)], check=True)
        c, cpp = ["gcc", "-pedantic-errors"], ["g++", "-std=c++11", "-include", str(standard), "-xc++"]
        code, own = self.corpus.code, pair.written.path
        units = [
            path for path in code if path != own and path.endswith((".c", ".cc")) and word(pair.name).search(code[path])
        ]
        for path in [*units, own]:
            yield [*(c if path.endswith(".c") else cpp), *flags, "-fsyntax-only", "-Wunused-variable", path]


class Repository:
    """The corpus under git, where each pair becomes three commits."""

    def __init__(self, root: Path, scratch: Path, cgctl: str) -> None:
        self.root, self.cgctl = Path(shutil.copytree(root, scratch / "repository")), cgctl
        self.environment = {**os.environ, "CGD_HOME": str(scratch / "home"), "GIT_CONFIG_GLOBAL": os.devnull}
        self.git("init", "--initial-branch=corpus")
        self.git("add", "--all")
        self.git("-c", "user.name=cgd", "-c", "user.email=cgd@example.com", "commit", "--message=corpus")

    def run(self, *command: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            command, cwd=self.root, env=self.environment, input=stdin, capture_output=True, check=False
        )

    def git(self, *arguments: str, stdin: bytes = b"") -> None:
        self.run("git", *arguments, stdin=stdin).check_returncode()

    def merges_cleanly(self, corpus: Corpus, pair: Pair) -> bool:
        base = corpus.apply(pair.stubs)
        target = corpus.apply(pair.stubs + pair.edits)
        head = {path: corpus.texts[path] for path in base} | corpus.apply(head_edits(corpus, pair))
        stream = b""
        for branch, parent, files in [("base", "corpus^0", base), ("target", "base", target), ("new", "base", head)]:
            stream += (
                f"commit refs/heads/{branch}\ncommitter cgd <> 0 +0000\ndata 1\n.\nfrom refs/heads/{parent}\n".encode()
            )
            for path, text in files.items():
                stream += f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n".encode()
        self.git("fast-import", "--force", stdin=stream)
        return self.run("git", "merge-tree", "--write-tree", "target", "new").returncode == 0

    def gating_findings(self) -> list[Row]:
        done = self.run(self.cgctl, "review", "new", "--onto", "target", "--json")
        if not done.stdout:
            sys.exit(done.stderr.decode())
        findings: list[Row] = json.loads(done.stdout)["findings"]
        return [it for it in findings if it["blocking"] or (it["class"] == "review" and it["precise"])]


def built_symbols(cgctl: str, root: Path) -> list[Row]:
    return [row for row in export(cgctl, root, "symbols") if not UNBUILT.search(row["path"])]


def head_edits(corpus: Corpus, pair: Pair) -> list[Edit]:
    return [stub for stub in pair.stubs if stub != corpus.stub(pair.written)]


def outcome(pair: Pair, verdict: str, findings: list[Row]) -> str:
    if verdict == "sound":
        return "false block" if findings else "passed"
    row = pair.written.row
    is_there = any(it["file"] == row["path"] and row["startLine"] <= it["line"] <= row["endLine"] for it in findings)
    return "caught" if is_there else "missed"


def measure(name: str, cgctl: str, options: argparse.Namespace, scratch: Path) -> Counter[str]:
    root = corpus_folder(name)
    corpus = Corpus(root, built_symbols(cgctl, root))
    compiler, repository = Compiler(corpus, root, scratch), Repository(root, scratch, cgctl)
    counts: Counter[str] = Counter()
    try:
        for pair in pairs(corpus, options.seed):
            verdict = compiler.verdict(pair) if repository.merges_cleanly(corpus, pair) else "void"
            result = "void" if verdict == "void" else outcome(pair, verdict, repository.gating_findings())
            counts[result] += 1
            if options.verbose or result in ("missed", "false block"):
                print(f"{result:11} {pair.title}", file=sys.stderr, flush=True)
            if counts.total() - counts["void"] == options.pairs:
                break
    finally:
        repository.run(cgctl, "stop")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CORPUS", help=f"default: {' and '.join(CORPORA)}")
    parser.add_argument("--seed", type=int, default=6)
    parser.add_argument("--pairs", type=int, default=150, metavar="N", help="how many to score on each corpus")
    parser.add_argument("--verbose", action="store_true", help="show every pair, and not just the wrong verdicts")
    options = parser.parse_args()
    if unknown := set(options.names) - set(CORPORA):
        parser.error(f"no compiler is set up for {', '.join(sorted(unknown))}; choose from {', '.join(CORPORA)}")
    cgctl = os.environ.get("CGCTL") or build_cgctl()

    print("| Corpus | Broken merges | Caught | Sound merges | False blocks | Void pairs |\n|---|--:|--:|--:|--:|--:|")
    is_short = False
    for name in options.names or CORPORA:
        with tempfile.TemporaryDirectory() as scratch:
            counts = measure(name, cgctl, options, Path(scratch))
        broken, sound = counts["caught"] + counts["missed"], counts["passed"] + counts["false block"]
        share = counts["caught"] / max(broken, 1)
        cells = (name, broken, f"{counts['caught']} ({share:.1%})", sound, counts["false block"], counts["void"])
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
        is_short |= share < LEAST_CAUGHT or counts["false block"] > 0
    return int(is_short)


if __name__ == "__main__":
    sys.exit(main())
