#!/usr/bin/env python3
"""Build the Debian package, and print its path. Needs cargo, git, binutils and dpkg-dev."""

from __future__ import annotations

import argparse
import gzip
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PACKAGING = Path(__file__).resolve().parent
CHECKOUT = PACKAGING.parent
PROGRAMS = ("cgd", "cgd-client", "cgctl")
DOCUMENTS = "usr/share/doc/cgd"
LOCAL_LINK = re.compile(r"\]\(([\w./-]+)[#)]")
COMPLETIONS = {
    "bash": "usr/share/bash-completion/completions/cgctl",
    "fish": "usr/share/fish/vendor_completions.d/cgctl.fish",
    "zsh": "usr/share/zsh/vendor-completions/_cgctl",
}
DESCRIPTION = """code-graph daemon for coding agents and people
 cgd watches a project, keeps its symbols, calls and data flow in memory, and
 answers over the Model Context Protocol and on the command line. It reads C,
 C++, C#, Go, Java, JavaScript, Python, Rust and TypeScript, and needs no
 build."""


def run(*command: str | Path, folder: Path = CHECKOUT) -> str:
    try:
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{command[0]} failed: {error}")


def put(file: Path, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(gzip.compress(data, mtime=0) if file.suffix == ".gz" else data)


def add_programs(tree: Path, binaries: Path) -> None:
    (tree / "usr/bin").mkdir(parents=True)
    for name in PROGRAMS:
        run("strip", "--remove-section=.comment", "-o", tree / "usr/bin" / name, binaries / name)
    for shell, path in COMPLETIONS.items():
        put(tree / path, run(binaries / "cgctl", "completions", shell))
    put(tree / "usr/lib/systemd/user/cgd.service", (PACKAGING / "systemd/cgd.service").read_bytes())
    put(tree / "usr/share/cgd/skills/cgd/SKILL.md", (PACKAGING / "skill/SKILL.md").read_bytes())


def add_manuals(tree: Path, binaries: Path, scratch: Path) -> None:
    pages = Path(shutil.copytree(PACKAGING / "man", scratch / "man"))
    run(binaries / "cgctl", "man", pages)
    for page in pages.iterdir():
        put(tree / f"usr/share/man/man1/{page.name}.gz", page.read_bytes())
    add_document(tree, CHECKOUT / "README.md")


def add_document(tree: Path, file: Path) -> None:
    """Add a file with all that it links to, so that no link is dead."""
    copy = tree / DOCUMENTS / file.relative_to(CHECKOUT)
    if copy.exists():
        return
    put(copy, file.read_bytes())
    if file.suffix == ".md":
        for target in LOCAL_LINK.findall(file.read_text(encoding="utf-8")):
            add_document(tree, (file.parent / target).resolve())


def add_notices(tree: Path, metadata: dict[str, Any], version: str, maintainer: str) -> None:
    crates = [package for package in metadata["packages"] if package["source"]]
    put(
        tree / DOCUMENTS / "copyright",
        "cgd is under the licence below or, at your option, under the Apache License,\n"
        "Version 2.0, which is in /usr/share/common-licenses/Apache-2.0.\n\n"
        f"{(CHECKOUT / 'LICENSE-MIT').read_text()}\n"
        "The crates that it is built from have their own, in dependencies.gz.\n",
    )
    put(tree / DOCUMENTS / "dependencies.gz", b"".join(licences(crate) for crate in crates))
    date = run("git", "log", "-1", "--format=%cD").strip()
    change = f"Built from commit {run('git', 'rev-parse', '--short', 'HEAD').strip()}."
    put(
        tree / DOCUMENTS / "changelog.gz",
        f"cgd ({version}) unstable; urgency=medium\n\n  * {change}\n\n -- {maintainer}  {date}\n",
    )


def licences(crate: dict[str, Any]) -> bytes:
    files = sorted(Path(crate["manifest_path"]).parent.iterdir())
    notices = [file for file in files if file.is_file() and file.name.upper().startswith(("LICEN", "COPY", "NOTICE"))]
    heading = f"=== {crate['name']} {crate['version']}: {crate['license']}\n\n".encode()
    return heading + b"".join(notice.read_bytes() + b"\n" for notice in notices)


def shared_libraries(tree: Path, scratch: Path) -> str:
    """Return the Depends field, which names the oldest libc that the programs run on."""
    # dpkg-shlibdeps insists on a source package, and reads nothing from it.
    put(scratch / "debian/control", "")
    programs = [tree / "usr/bin" / name for name in PROGRAMS]
    return run("dpkg-shlibdeps", "-O", *programs, folder=scratch).strip().removeprefix("shlibs:Depends=")


def add_control(tree: Path, fields: dict[str, str]) -> None:
    files = sorted(path for path in tree.rglob("*") if path.is_file())
    sums = (f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.relative_to(tree)}\n" for file in files)
    put(tree / "DEBIAN/md5sums", "".join(sums))
    kilobytes = sum(file.stat().st_size // 1024 + 1 for file in files)
    fields = {**fields, "Installed-Size": str(kilobytes), "Description": DESCRIPTION}
    put(tree / "DEBIAN/control", "".join(f"{name}: {value}\n" for name, value in fields.items()))


def build(binaries: Path | None, maintainer: str | None) -> Path:
    # Files go into the package with the modes that they are made with.
    os.umask(0o022)
    host = run("rustc", "--print", "host-tuple").strip()
    metadata = json.loads(run("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"))
    target = Path(metadata["target_directory"])
    if binaries is None:
        run("cargo", "build", "--locked", "--release", "--bins")
    binaries = (binaries or target / "release").resolve()
    # To dpkg, `~` marks a pre-release.
    version = run(binaries / "cgctl", "--version").split()[1].replace("-", "~")
    maintainer = maintainer or run("git", "log", "-1", "--format=%an <%ae>").strip()
    architecture = run("dpkg", "--print-architecture").strip()
    package = target / f"debian/cgd_{version}_{architecture}.deb"
    package.parent.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        tree = scratch / "debian/cgd"
        add_programs(tree, binaries)
        add_manuals(tree, binaries, scratch)
        add_notices(tree, metadata, version, maintainer)
        (tree / "DEBIAN").mkdir()
        fields = {
            "Package": "cgd",
            "Version": version,
            "Architecture": architecture,
            "Maintainer": maintainer,
            "Depends": shared_libraries(tree, scratch),
            "Section": "devel",
            "Priority": "optional",
        }
        add_control(tree, fields)
        run("dpkg-deb", "--root-owner-group", "--build", tree, package)
    return package


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binaries", type=Path, metavar="DIR", help="pack these programs instead of a release build")
    parser.add_argument("--maintainer", metavar="'NAME <EMAIL>'", help="default: the author of the last commit")
    arguments = parser.parse_args()
    print(build(arguments.binaries, arguments.maintainer))
