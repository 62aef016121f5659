#!/usr/bin/env python3
"""Do cgd's main job once, on any system: start, ask, save, ask, check, MCP, stop. Needs git."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


class Trial:
    def __init__(self, cgctl: Path, runner: list[str], room: Path) -> None:
        self.cgctl, self.runner, self.root = cgctl, runner, room / "my project"
        self.environment = {**os.environ, "CGD_HOME": str(room / "home")}

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def expect(self, words: list[str], wanted: list[str], name: str = "cgctl", given: str = "", status: int = 0) -> str:
        command = [*self.runner, str(self.cgctl.with_stem(name)), *words]
        # Into files, since under Wine its server would hold a pipe open.
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
            done = subprocess.run(
                command,
                cwd=self.root,
                env=self.environment,
                input=given.encode(),
                stdout=out,
                stderr=errors,
                timeout=120,
                check=False,
            )
            out.seek(0)
            errors.seek(0)
            answer, said = out.read(), errors.read()
        if done.returncode != status or "private" in said or any(it not in answer for it in wanted):
            sys.exit(f"`{name} {' '.join(words)}` should exit with {status} and say {wanted}, but:\n{answer}{said}")
        print("ok:", name, *words, flush=True)
        return answer

    def run(self) -> None:
        self.write("app/bell.py", "def ring():\n    pass\n")
        self.write("app/door.py", "from .bell import ring\n\ndef knock():\n    ring()\n")
        self.write("app/built.py", "def ignored(): pass\n")
        self.write(".gitignore", "/app/built.py\n")
        for words in ("init -q", "add -A", "-c user.name=trial -c user.email=trial@localhost commit -qm base"):
            subprocess.run(["git", *words.split()], cwd=self.root, check=True)
        self.expect(["callers", "ring"], ["app/door.py:4", "knock"])
        self.expect(["-C", "app", "show", "ignored"], [], status=1)
        self.write("app/alarm.py", "from .bell import ring\n\ndef wake():\n    ring()\n")
        self.expect(["callers", "ring"], ["app/alarm.py:4", "app/door.py:4"])
        self.write("app/bell.py", "def ring(times):\n    pass\n")
        self.expect(["check"], ["app/door.py:4", "signature-drift"], status=1)
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "trial", "version": "1"}}
        messages: list[dict[str, object]] = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {
                "id": 2,
                "method": "tools/call",
                "params": {"name": "codegraph_node", "arguments": {"file": "app\\bell.py"}},
            },
        ]
        lines = "".join(json.dumps({"jsonrpc": "2.0", **it}) + "\n" for it in messages)
        self.expect([], ["def ring(times)"], name="cgd-client", given=lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cgctl", type=Path)
    parser.add_argument("--runner", help="a program that runs it, such as wine")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as room:
        trial = Trial(options.cgctl.resolve(), [options.runner] if options.runner else [], Path(room))
        try:
            trial.run()
        finally:
            trial.expect(["stop"], [])
        trial.expect(["status"], [], status=3)


if __name__ == "__main__":
    main()
