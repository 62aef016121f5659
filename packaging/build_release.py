#!/usr/bin/env python3
"""Pack the three programs as a Python wheel, as npm packages and as an archive, and print their paths.

Needs cargo. Nothing is published.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import io
import json
import platform
import re
import sys
import tarfile
import time
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from build_deb import CHECKOUT, PACKAGING, PROGRAMS, run


class System(NamedTuple):
    # As Node names them.
    os: str
    cpu: str
    # `{}` is the newest version of the C library that the programs need.
    wheel_tag: str


SYSTEMS = {
    "x86_64-unknown-linux-gnu": System("linux", "x64", "manylinux_2_{}_x86_64"),
    "aarch64-unknown-linux-gnu": System("linux", "arm64", "manylinux_2_{}_aarch64"),
    "x86_64-apple-darwin": System("darwin", "x64", "macosx_10_12_x86_64"),
    "aarch64-apple-darwin": System("darwin", "arm64", "macosx_11_0_arm64"),
    "x86_64-pc-windows-msvc": System("win32", "x64", "win_amd64"),
}
# By its path in a package, each file's content and whether it is a program.
Files = dict[str, tuple[bytes, bool]]


def write_zip(path: Path, files: Files) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, (content, is_program) in files.items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.create_system, entry.external_attr = 3, (0o100755 if is_program else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def write_tar(path: Path, files: Files) -> Path:
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, (content, is_program) in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(content), 0o755 if is_program else 0o644, int(time.time())
            archive.addfile(entry, io.BytesIO(content))
    return path


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": file for name, file in files.items()}


class Release:
    def __init__(self, target: str, binaries: Path, out: Path) -> None:
        self.target, self.system, self.out = target, SYSTEMS[target], out
        self.crate: dict[str, Any] = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1"))[
            "packages"
        ][0]
        self.version: str = self.crate["version"]
        names = [name + (".exe" if self.system.os == "win32" else "") for name in PROGRAMS]
        if absent := [name for name in names if not (binaries / name).is_file()]:
            sys.exit(f"{binaries} lacks {', '.join(absent)}")
        self.programs: Files = {name: ((binaries / name).read_bytes(), True) for name in names}
        self.licences: Files = {path.name: (path.read_bytes(), False) for path in sorted(CHECKOUT.glob("LICENSE-*"))}

    def wheel(self) -> Path:
        needed = [int(it) for content, _ in self.programs.values() for it in re.findall(rb"GLIBC_2\.(\d+)", content)]
        stem, tag = f"cgd-{self.version}", f"py3-none-{self.system.wheel_tag.format(max([17, *needed]))}"
        about = f"Name: cgd\nVersion: {self.version}\nSummary: {self.crate['description']}\nLicense: {self.crate['license']}\n"
        info: Files = {
            "METADATA": (f"Metadata-Version: 2.1\n{about}".encode(), False),
            "WHEEL": (f"Wheel-Version: 1.0\nGenerator: cgd\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(), False),
        }
        files = under(f"{stem}.data/scripts", self.programs) | under(f"{stem}.dist-info", info | self.licences)

        def row(name: str, content: bytes) -> str:
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            return f"{name},sha256={digest},{len(content)}\n"

        record = f"{stem}.dist-info/RECORD"
        rows = "".join(row(name, content) for name, (content, _) in files.items()) + f"{record},,\n"
        return write_zip(self.out / f"{stem}-{tag}.whl", files | {record: (rows.encode(), False)})

    def npm_package(self, name: str, fields: dict[str, Any], files: Files) -> Path:
        about = {key: self.crate[key] for key in ("version", "description", "license")}
        manifest = json.dumps({"name": name, **about, **fields}, indent=2).encode()
        files = files | self.licences | {"package.json": (manifest, False)}
        return write_tar(self.out / f"{name}-{self.version}.tgz", under("package", files))

    def npm(self) -> list[Path]:
        """The programs of this system, and the package that picks a system's."""
        os, cpu, _ = self.system
        launchers = {
            f"bin/{name}.js": (f'#!/usr/bin/env node\nrequire("../launch.js")("{name}");\n'.encode(), True)
            for name in PROGRAMS
        }
        fields = {
            "bin": {name: f"bin/{name}.js" for name in PROGRAMS},
            "optionalDependencies": {f"cgd-{it.os}-{it.cpu}": self.version for it in SYSTEMS.values()},
        }
        return [
            self.npm_package(f"cgd-{os}-{cpu}", {"os": [os], "cpu": [cpu]}, under("bin", self.programs)),
            self.npm_package(
                "cgd", fields, launchers | {"launch.js": ((PACKAGING / "npm/launch.js").read_bytes(), False)}
            ),
        ]

    def archive(self) -> Path:
        stem = f"cgd-{self.version}-{self.target}"
        write, extension = (write_zip, "zip") if self.system.os == "win32" else (write_tar, "tar.gz")
        return write(self.out / f"{stem}.{extension}", under(stem, self.programs | self.licences))


def build_release(target: str | None, binaries: Path | None, out: Path) -> Release:
    target = target or run("rustc", "--print", "host-tuple").strip()
    if target not in SYSTEMS:
        sys.exit(f"there are no packages for {target} ({platform.platform()}); use `cargo install`")
    if not binaries:
        run("cargo", "build", "--release", "--locked")
        binaries = Path(
            json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1"))["target_directory"], "release"
        )
    out.mkdir(parents=True, exist_ok=True)
    return Release(target, binaries, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binaries", type=Path, metavar="DIR", help="pack programs that are already built")
    parser.add_argument("--target", choices=SYSTEMS, help="the system that they are for (default: this one)")
    parser.add_argument("--out", type=Path, default=CHECKOUT / "target/packages", metavar="DIR")
    options = parser.parse_args()
    if options.target and not options.binaries:
        parser.error("--target needs --binaries")
    release = build_release(options.target, options.binaries, options.out)
    print(release.wheel(), *release.npm(), release.archive(), sep="\n")


if __name__ == "__main__":
    main()
