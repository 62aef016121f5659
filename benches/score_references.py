"""Score `cgctl export references` rows against a compiler's (see docs/accuracy.md).

Targets are scored as those of calls are. access: of the labelled uses of the project's own data that
have a row, the share whose access is the compiler's.
"""

from __future__ import annotations

import gzip
import sys
from collections import defaultdict
from itertools import chain
from pathlib import Path

from score_calls import Row, Site, read_truth, score


def read_accesses(path: Path) -> dict[Site, list[list[str]]]:
    """Map each site to the accesses that are accepted for each of its uses of the project's own data."""
    accesses: dict[Site, list[list[str]]] = defaultdict(list)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            file, number, name, targets, accepted = line.rstrip("\n").split("\t")
            if targets != "-":
                accesses[file, int(number), name].append(accepted.split("|"))
    return accesses


def score_references(labels: Path, rows: list[Row]) -> tuple[Row, list[str]]:
    accesses = read_accesses(labels)
    by_site: dict[Site, list[Row]] = defaultdict(list)
    for row in rows:
        site = row["path"], row["line"], row["name"]
        # A type or a function may share a line and a name with a datum, as in `size = text.size()`.
        is_other_call = row["access"] == "call" and not any("call" in each for each in accesses.get(site, []))
        if row["access"] not in ("type", "import") and not is_other_call:
            by_site[site].append(row)
    # The name of `union { … } u` is on its last line.
    figures, misses = score(read_truth(labels), chain(*by_site.values()), max_name_offset=sys.maxsize)

    right = compared = 0
    for site, wanted in accesses.items():
        given = [row["access"] for row in by_site[site]]
        count = min(len(wanted), len(given))
        matched = 0
        for accepted in sorted(wanted, key=len):
            if match := next((access for access in given if access in accepted), None):
                given.remove(match)
                matched += 1
        if matched < count:
            misses.append("access  {}:{} {}".format(*site) + f" is {given}, not {wanted}")
        right, compared = right + matched, compared + count
    return {**figures, "access": right / max(compared, 1)}, misses
