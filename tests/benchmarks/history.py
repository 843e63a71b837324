#!/usr/bin/env python3
"""Times `gpulab history` on made-up runs: history.py GPULAB [RUNS [CASES]]

Every tenth case steps by 15% at a run of its own, and all have 3% of noise.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RECORDED = Path(__file__).resolve().parents[2] / "configs/experiments/recorded"


def write_runs(folder: Path, runs: int, cases: int) -> dict[str, str]:
    """Returns the label at which each stepping case steps."""
    recorded = json.loads((RECORDED / "vector-add-sizes/results.json").read_text())
    case = recorded.pop("cases")[0] | {"id": "@id"}
    case["time"] |= {"median_ms": "@ms", "samples_ms": [1.234567] * 100}
    line = json.dumps(case, separators=(",", ":"))
    rng = random.Random(1)
    steps = {i: rng.randrange(5, runs - 5) for i in range(0, cases, 10)}
    for run in range(runs):
        lines = (
            line.replace("@id", f"lab/v{i}").replace(
                '"@ms"', str(rng.gauss(1, 0.03) * (1.15 if run >= steps.get(i, runs) else 1))
            )
            for i in range(cases)
        )
        head = json.dumps(recorded | {"label": f"r{run}"})[:-1]
        (folder / f"{run:05}").mkdir()
        (folder / f"{run:05}/results.json").write_text(f'{head},"cases":[{",".join(lines)}]}}')
    return {f"lab/v{i}": f"r{run}" for i, run in steps.items()}


def main(gpulab: str, runs: str = "1000", cases: str = "500") -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        expected = write_runs(folder, int(runs), int(cases))
        size = sum(file.stat().st_size for file in folder.glob("*/results.json"))
        start = time.monotonic()
        command = [gpulab, "history", name, "--out", f"{name}/out"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.monotonic() - start
        steps = json.loads((folder / "out/history.json").read_text())["steps"]
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{size / 1e6:.0f} MB of results: {seconds:.1f} s, {used.ru_maxrss / 1e3:.0f} MB")
    print(f"CPU time: {used.ru_utime + used.ru_stime:.1f} s")
    right = sum(expected.get(step["case"]) == step["after"] for step in steps)
    false = sum(step["case"] not in expected for step in steps)
    print(f"{right} of {len(expected)} steps at the right run; {false} in flat cases")


if __name__ == "__main__":
    main(*sys.argv[1:])
