"""Score `cgctl export calls` rows against a compiler's bindings (see docs/accuracy.md).

precision: of the labelled calls given a target, the share whose target is the compiler's.
recall: of the labelled calls to the project's own code, the share bound to the right target.
The `precise_` pair counts only rows of class `precise`. Unlabelled calls are not scored.
"""

from __future__ import annotations

import gzip
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Site = tuple[str, int, str]
Places = list[tuple[str, int]]
MAX_NAME_OFFSET = 12


def read_truth(path: Path) -> dict[Site, list[Places]]:
    """Map each site to one list of accepted places a call; an empty list means external."""
    truth: dict[Site, list[Places]] = defaultdict(list)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            file, number, name, targets = line.rstrip("\n").split("\t")[:4]
            places = [place.rpartition(":") for place in targets.split("|") if place != "-"]
            truth[file, int(number), name].append([(where, int(at)) for where, _, at in places])
    return truth


def covers(target: Row, places: Places, max_name_offset: int) -> bool:
    last = min(target["endLine"], target["startLine"] + max_name_offset)
    return any(path == target["path"] and target["startLine"] <= line <= last for path, line in places)


def is_written(row: Row) -> bool:
    return row.get("origin") not in ("implied", "expanded")


def score(
    truth: dict[Site, list[Places]],
    rows: Iterable[Row],
    max_name_offset: int = MAX_NAME_OFFSET,
    is_scored: Callable[[Row], bool] = is_written,
) -> tuple[Row, list[str]]:
    bound: dict[Site, list[Row]] = defaultdict(list)
    for row in rows:
        if row.get("target") and is_scored(row):
            bound[row["path"], row["line"], row["name"]].append(row)
    count: Counter[str] = Counter()
    misses = []
    for site, calls in truth.items():
        where = "{}:{} {}".format(*site)
        wanted = [places for places in calls if places]
        count["internal"] += len(wanted)
        open_calls, wrong = list(wanted), False
        for number, row in enumerate(bound.get(site, [])):
            match = next((places for places in open_calls if covers(row["target"], places, max_name_offset)), None)
            if match:
                open_calls.remove(match)
            elif number >= len(calls) and any(covers(row["target"], places, max_name_offset) for places in wanted):
                continue  # The line has more calls of this name than were labelled.
            else:
                wrong = True
                got = "{path}:{startLine}".format(**row["target"])
                misses.append(f"wrong   {where} -> {got} ({row.get('class')}), not {wanted or 'external'}")
            for prefix in ["", "precise_"] if row.get("class") == "precise" else [""]:
                count[prefix + "bound"] += 1
                count[prefix + "right"] += bool(match)
        if open_calls and not wrong:
            misses.append(f"unbound {where}, should be {open_calls}")
    figures: Row = {"calls": sum(map(len, truth.values())), "internal": count["internal"]}
    for prefix in ("", "precise_"):
        figures[prefix + "precision"] = round(count[prefix + "right"] / max(count[prefix + "bound"], 1), 4)
        figures[prefix + "recall"] = round(count[prefix + "right"] / max(count["internal"], 1), 4)
    return figures, misses
