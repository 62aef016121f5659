#!/usr/bin/env python3
"""Install cgd in each way that it ships, away from the checkout, and ask each copy about LevelDB.

Everything goes into a temporary folder, the Debian package included. The builds share $CARGO_TARGET_DIR
(default: target), so that dependencies compile once. The install from git takes the last commit. $BINARIES may
name a folder of programs that are already built, for the packages.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from build_deb import CHECKOUT, PROGRAMS, build, run
from build_release import Release, build_release

# The functions of LevelDB that call VersionSet::LogAndApply.
CALLERS = ("CompactMemTable", "BackgroundCompaction", "InstallCompactionResults", "DB::Open", "BM_LogAndApply")


def prebuilt() -> Path | None:
    return Path(os.environ["BINARIES"]) if "BINARIES" in os.environ else None


def release(prefix: Path) -> Release:
    return build_release(None, prebuilt(), prefix / "packages")


def from_wheel(prefix: Path) -> Path:
    if not (prefix / "env").exists():
        run(sys.executable, "-m", "venv", prefix / "env")
        run(prefix / "env/bin/pip", "install", "--quiet", "uv")
    os.environ.update(UV_TOOL_DIR=str(prefix / "tools"), UV_TOOL_BIN_DIR=str(prefix / "bin"), UV_NO_CACHE="1")
    run(
        prefix / "env/bin/uv",
        "tool",
        "install",
        "--quiet",
        "--reinstall",
        "--python",
        sys.executable,
        release(prefix).wheel(),
    )
    return prefix / "bin"


def from_npm(prefix: Path) -> Path:
    # Offline, since the packages of other systems are in no registry.
    run("npm", "install", "--global", "--offline", "--prefix", prefix, *release(prefix).npm(), folder=prefix)
    if not (prefix / "bin/node").exists():
        (prefix / "bin/node").symlink_to(run("node", "--print", "process.execPath").strip())
    return prefix / "bin"


def from_archive(prefix: Path) -> Path:
    # Unlike Python, tar replaces a program that is running.
    subprocess.run(["tar", "-xf", release(prefix).archive(), "-C", prefix], check=True)
    return next(prefix.glob("cgd-*"))


def from_git(prefix: Path) -> Path:
    run("cargo", "install", "--locked", "--root", prefix, "--git", CHECKOUT.as_uri(), "cgd", folder=prefix)
    return prefix / "bin"


def from_crate(prefix: Path) -> Path:
    run("cargo", "package", "--locked", "--no-verify", "--allow-dirty")
    version = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1"))["packages"][0]["version"]
    shutil.unpack_archive(Path(os.environ["CARGO_TARGET_DIR"], f"package/cgd-{version}.crate"), prefix, "gztar")
    run("cargo", "install", "--locked", "--root", prefix, "--path", prefix / f"cgd-{version}", folder=prefix)
    shutil.rmtree(prefix / f"cgd-{version}")
    return prefix / "bin"


def from_deb(prefix: Path) -> Path:
    run("dpkg-deb", "--extract", build(binaries=prebuilt(), maintainer=None), prefix)
    return prefix / "usr/bin"


INSTALLS: dict[str, Callable[[Path], Path]] = {
    "wheel": from_wheel,
    "npm": from_npm,
    "archive": from_archive,
    "git": from_git,
    "crate": from_crate,
    "deb": from_deb,
}
UPGRADED = (from_wheel, from_npm, from_archive)


def check(install: Callable[[Path], Path], prefix: Path, corpus: Path, home: Path) -> None:
    """Act as a new user, whose PATH holds nothing but this install."""
    programs, project = install(prefix), shutil.copytree(corpus, home / "leveldb")
    environment = {"HOME": str(home), "PATH": str(programs)}

    def cgctl(*arguments: str) -> str:
        command = ["cgctl", *arguments]
        done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, check=False)
        if done.returncode or "warning" in done.stderr:
            sys.exit(f"`{' '.join(command)}` from {programs} said:\n{done.stdout}{done.stderr}")
        return done.stdout

    if absent := [name for name in PROGRAMS if not (programs / name).is_file()]:
        sys.exit(f"{programs} lacks {', '.join(absent)}")
    try:
        answer = cgctl("callers", "LogAndApply")
        if missing := [caller for caller in CALLERS if caller not in answer]:
            sys.exit(f"{programs}: the callers lack {', '.join(missing)}:\n{answer}")
        cgctl("install", "claude")
        cgctl("doctor")
        if install in UPGRADED:
            old = json.loads(cgctl("status", "--json"))["daemon"]["pid"]
            install(prefix)
            cgctl("index")
            if json.loads(cgctl("status", "--json"))["daemon"]["pid"] == old:
                sys.exit(f"{programs}: an upgrade left the old daemon running")
            if "warning" in (said := cgctl("doctor")):
                sys.exit(f"{programs}: after an upgrade, doctor says:\n{said}")
    finally:
        cgctl("stop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=INSTALLS, help="check one of them")
    only = parser.parse_args().only
    os.environ["CARGO_TARGET_DIR"] = str(Path(os.environ.get("CARGO_TARGET_DIR") or CHECKOUT / "target").resolve())
    corpus = Path(run(sys.executable, "benches/get_corpus.py", "leveldb").strip())
    for name in [only] if only else INSTALLS:
        with tempfile.TemporaryDirectory() as prefix, tempfile.TemporaryDirectory() as home:
            check(INSTALLS[name], Path(prefix), corpus, Path(home))
        print(f"ok: the install from {name} answers `cgctl callers LogAndApply`", flush=True)


if __name__ == "__main__":
    main()
