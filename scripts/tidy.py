#!/usr/bin/env python3
"""Runs clang-tidy for scripts/lint: tidy.py BUILD_FOLDER FILE...

It checks each unit of the build that holds one of the files. The parts of a unity build are pasted
in, because some checks look only at the main file, and not at what it includes.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_TIDY = os.environ.get("CLANG_TIDY", "clang-tidy-22")
ROOT = Path(__file__).resolve().parent.parent

EXTRA_FLAGS = [
    "-Wno-unknown-warning-option",
    "-Wno-deprecated-declarations",  # Clang blames libstdc++ 12; GCC checks our code
    "-ferror-limit=0",
    "-fno-caret-diagnostics",
]
# A kernel's file is read as for the host, which parses its device code too.
KERNEL_FLAGS = ["-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib", "--cuda-path=/none"]
KERNEL_FLAGS += ["-Xclang", "-target-sdk-version=12.9", "-include", "cuda_runtime.h"]
KERNEL_FLAGS += ["-Wno-duplicate-decl-specifier", "-Wno-unknown-attributes"]

INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def flags_of(entry: dict[str, str], build: Path) -> list[str]:
    """The compiler's flags, less those that only GCC's precompiled headers and code need."""
    needless = r" -Winvalid-pch .*-include \S*cmake_pch.hxx| -O\w| -o \S+| -c .*$"
    needless += r"| -fvect-cost-model=\w+| -fpeel-loops| --param=\S+| --precompiled=\S+"
    flags = shlex.split(re.sub(needless, "", entry["command"]))[1:]
    flags += ["-isystem", str(build / "include/gpulab-emulator/cccl"), *EXTRA_FLAGS]
    return flags + (KERNEL_FLAGS if entry["file"].endswith(".cu") else [])


def parts_of(unit: Path) -> list[Path]:
    names = INCLUDE.findall(unit.read_text()) if unit.parent.name == "Unity" else [unit]
    return [Path(name) for name in names]


def pasted_lines(unit: Path) -> list[tuple[str, str]]:
    """Each line of a unity file with its parts pasted in, and the place that it came from."""
    lines = []
    for line in unit.read_text().splitlines():
        if not (include := INCLUDE.match(line)):
            lines.append((line, str(unit)))
            continue
        part = Path(include[1])
        # Any #undef makes readability-duplicate-include start afresh.
        lines += [("#define NEXT_PART", str(unit)), ("#undef NEXT_PART", str(unit))]
        for number, text in enumerate(part.read_text().split("\n"), 1):
            if (header := INCLUDE.match(text)) and (part.parent / header[1]).exists():
                text = f'#include "{part.parent / header[1]}"'
            lines.append((text, f"{part}:{number}"))
    return lines


def run_clang_tidy(path: Path | str, flags: list[str]) -> str:
    """What clang-tidy printed if it failed, and otherwise nothing."""
    command = [CLANG_TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", str(path), "--", *flags]
    run = subprocess.run(
        command, check=False, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    return (run.stdout or f"{CLANG_TIDY} failed on {path}\n") if run.returncode else ""


def check(unit: Path, flags: list[str]) -> str:
    if unit.parent.name != "Unity":
        return run_clang_tidy(unit, flags)
    lines = pasted_lines(unit)
    with tempfile.NamedTemporaryFile("w", suffix=unit.suffix) as pasted:
        pasted.writelines(text + "\n" for text, _ in lines)
        pasted.flush()
        output = run_clang_tidy(pasted.name, flags)
    return re.sub(rf"{re.escape(pasted.name)}:(\d+)", lambda at: lines[int(at[1]) - 1][1], output)


def main(build: str, *files: str) -> int:
    folder = Path(build).resolve()
    wanted = {Path(file).resolve() for file in files}
    units = []
    for entry in json.loads((folder / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        parts = wanted & {part.resolve() for part in parts_of(unit)}
        if parts and " -x cu " not in entry["command"]:  # nvcc's own
            wanted -= parts
            units.append((unit, flags_of(entry, folder)))
    units.sort(key=lambda one: -len(parts_of(one[0])))
    jobs = int(os.environ.get("JOBS", len(os.sched_getaffinity(0))))
    failed = False
    with ThreadPoolExecutor(jobs) as pool:
        for output in pool.map(lambda one: check(*one), units):
            print(output, end="", flush=True)
            failed = failed or bool(output)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
