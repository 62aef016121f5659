"""A copy of a corpus to edit, with a daemon of its own and the compiler that judges it."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple, Self

from get_corpus import corpus_folder
from score_calls import Row


class Compiler(NamedTuple):
    command: str
    # The files that it compiles, and the lines of its output that are errors.
    files: str
    errors: str
    # Those that are about the number of arguments.
    miscounts: str
    setup: str = "true"


TSC = "../node_modules/.bin/tsc --noEmit --incremental --tsBuildInfoFile ../state --strict --skipLibCheck --types node"
COMPILERS = {
    "regex-syntax": Compiler(
        "cargo check --quiet --lib --tests --target-dir ../target",
        r"src/.*\.rs",
        r"^error",
        r"E0061|E0057|E0023|E0060",
    ),
    # A deletion may leave an import with no use, which Go refuses.
    "goldmark": Compiler(
        "go build -gcflags=-e ./... && go test -vet=off -gcflags=-e -exec true ./...",
        r"[^_].*\.go",
        r"^\S+\.go:\d+(?!.*imported (as \w+ )?and not used)",
        r"too many arguments",
    ),
    "lua": Compiler(
        "cc -fsyntax-only -Werror=implicit-function-declaration -DLUA_USE_LINUX l*.c",
        r"l\w+\.[ch]",
        r"error",
        r"too many arg|passed \d+ arg",
    ),
    "rxjs": Compiler(
        f"{TSC} --target es2020 --moduleResolution node --lib esnext,dom $(find internal -name '*.ts') index.ts",
        r"internal/.*\.ts",
        r"error TS",
        r"TS2554|TS2575",
        "npm install --silent --prefix .. typescript@4.9.5 @types/node@16.18.11 && rm -f internal/umd.ts",
    ),
}
ABOVE = re.compile(r"\s*(///|#\[|@)")


class Workbench:
    def __init__(self, cgctl: str, name: str) -> None:
        self.cgctl, self.compiler, self.room = cgctl, COMPILERS[name], Path(tempfile.mkdtemp())
        self.root = Path(shutil.copytree(corpus_folder(name), self.room / "tree"))
        self.environment = {**os.environ, "CGD_HOME": str(self.room / "home")}
        self.known: set[str] = set()
        self.shell(self.compiler.setup).check_returncode()
        self.known = set(self.errors().splitlines())
        self.shell("git init -q && git add -A && git -c user.name=bench -c user.email=bench@localhost commit -qm base")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.run("stop")
        shutil.rmtree(self.room)

    def shell(self, command: str, text: str | None = None) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, shell=True, cwd=self.root, input=text, capture_output=True, text=True, check=False
        )

    def run(self, *words: str) -> str:
        command = [self.cgctl, *words]
        return subprocess.run(
            command, cwd=self.root, env=self.environment, capture_output=True, check=False
        ).stdout.decode()

    def ask(self, *words: str) -> Row:
        """Empty for a refusal."""
        answer: Row = json.loads(self.run(*words, "--json") or "{}")
        return answer

    def export(self, what: str) -> list[Row]:
        return [json.loads(row) for row in self.run("export", what).splitlines()]

    def is_built(self, row: Row) -> bool:
        return bool(re.fullmatch(self.compiler.files, row["path"]))

    def errors(self) -> str:
        """Those that the corpus does not have by itself."""
        done = self.shell(self.compiler.command)
        lines = [re.sub(r"\(\d+,\d+\)", "", line) for line in (done.stdout + done.stderr).splitlines()]
        return "\n".join(line for line in lines if re.search(self.compiler.errors, line) and line not in self.known)

    def apply(self, patch: str) -> None:
        if patch:
            self.shell("git apply", patch).check_returncode()

    def blank(self, row: Row) -> None:
        """Deletes a declaration with its attributes and its documentation, and keeps the numbers of other lines."""
        path = self.root / row["path"]
        lines, first = path.read_text().split("\n"), row["startLine"] - 1
        while first and ABOVE.match(lines[first - 1]):
            first -= 1
        lines[first : row["endLine"]] = [""] * (row["endLine"] - first)
        path.write_text("\n".join(lines))

    def reset(self) -> None:
        self.shell("git checkout -q . && git clean -fdq").check_returncode()
