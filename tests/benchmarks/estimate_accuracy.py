#!/usr/bin/env python3
"""Compares the estimates of a run on the emulator with the times of the same session on a GPU."""

import argparse
import itertools
import json
import statistics
from pathlib import Path
from typing import Any


def cases_in(folder: Path) -> dict[str, Any]:
    return {case["id"]: case for case in json.loads((folder / "results.json").read_text())["cases"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measured", type=Path, help="the results of the GPU")
    parser.add_argument("estimated", type=Path, help="the results of the emulator")
    folders = parser.parse_args()
    measured, estimated = cases_in(folders.measured), cases_in(folders.estimated)

    # Each row is the job, the measured microseconds and the estimated ones.
    rows: list[tuple[str, float, float]] = []
    for name, case in estimated.items():
        if "estimate" in case and (time := measured.get(name, {}).get("time")):
            real, guess = 1000 * time["median_ms"], case["estimate"]["microseconds"]
            rows.append((case["lab"] + json.dumps(case["params"]), real, guess))
            print(f"{name:58}{real:10.1f}{guess:10.1f}{guess / real:6.2f}", end=" ")
            print(case["estimate"]["limited_by"])
    if not rows:
        parser.error("no case has both a time and an estimate")

    ratios = [guess / real for _, real, guess in rows]
    orders = [
        slow[2] > fast[2]
        for slow, fast in itertools.permutations(rows, 2)
        if slow[0] == fast[0] and slow[1] >= 1.3 * fast[1]
    ]
    print(f"median error: {statistics.median(abs(ratio - 1) for ratio in ratios):.0%}")
    print(f"within a factor of two: {sum(0.5 <= ratio <= 2 for ratio in ratios)} of {len(rows)}")
    print(f"pairs in the right order: {sum(orders)} of {len(orders)}")


if __name__ == "__main__":
    main()
