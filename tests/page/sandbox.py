"""A project and a daemon that belong to one test."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).resolve().parents[2] / "target"))
CGCTL = TARGET.resolve() / "debug" / "cgctl"

FILES = {
    "pen.h": "void ink();\nvoid draw(int width);\nstruct Pen { int colour; void stroke(); };\n",
    "pen.cc": """#include "pen.h"
void ink() {}
void draw(int width) {
  ink();
  ink();
  puts("drawn");
}
void Pen::stroke() { draw(1); }
""",
    "main.cc": """#include "pen.h"
template <typename Tool> void sketch(Tool tool) { tool.stroke(); }
int main() {
  Pen pen;
  pen.stroke();
  draw(2);
}
""",
    "pen_test.cc": '#include "pen.h"\nvoid check() { draw(3); }\n',
}


@dataclass
class Sandbox:
    root: Path
    home: Path

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def cgctl(self, *arguments: str) -> str:
        """Runs in the project, unless the arguments name another."""
        environment = {"CGD_HOME": str(self.home), "HOME": str(self.home), "PATH": str(self.root / "bin")}
        command = [str(CGCTL), *arguments]
        return subprocess.run(
            command, cwd=self.root, env=environment, stdout=subprocess.PIPE, check=True
        ).stdout.decode()

    def address(self) -> str:
        return self.cgctl("ui", "--no-open").strip()

    def browser_address(self) -> str:
        """What `cgctl ui` hands to a browser."""
        self.home.mkdir(exist_ok=True)
        os.mkfifo(self.home / "opened")
        self.write("bin/xdg-open", f'#!/bin/sh\necho "$1" > "{self.home}/opened"\n')
        (self.root / "bin/xdg-open").chmod(0o755)
        self.cgctl("ui")
        return (self.home / "opened").read_text().strip()

    def store_graph(self, symbol: str) -> None:
        self.cgctl("call", "get_function_body_graph", json.dumps({"symbolId": symbol}))

    def stats(self) -> Any:
        return json.loads(self.cgctl("cache", "stats", "--json"))["functionGraphCache"]["stats"]
