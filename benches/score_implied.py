"""Score the implied rows of `cgctl export calls` against Clang's (see benches/oracles/clang-implied.cc).

Calls of one function on one line count once. In the lines that are labelled in full, a row with no label is wrong.
"""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

from score_calls import Row, read_truth, score


def score_implied(labels: Path, rows: list[Row]) -> tuple[Row, list[str]]:
    truth = read_truth(labels)
    whole: dict[str, set[int]] = defaultdict(set)
    for path, first, name in [site for site in truth if site[2] == "*"]:
        for places in truth.pop((path, first, name)):
            whole[path].update(range(first, places[0][1] + 1))
    for site, calls in truth.items():
        truth[site] = [list(places) for places in {tuple(places): None for places in calls}]
    bound = [row for row in rows if row["target"] and row.get("origin") != "expanded"]
    distinct = {(row["path"], row["line"], row["name"], *row["target"].values()): row for row in bound}
    for row in distinct.values():
        if row.get("origin") == "implied" and row["line"] in whole[row["path"]]:
            truth.setdefault((row["path"], row["line"], row["name"]), [])
    # A written row on the same line, as of `T(x)`, may stand for the call, and is never held against it.
    implied = {(row["path"], row["line"], row["name"]) for row in bound if row.get("origin")}
    scored = (
        row for row in distinct.values() if row.get("origin") or (row["path"], row["line"], row["name"]) not in implied
    )
    return score(truth, scored, is_scored=lambda _: True)
