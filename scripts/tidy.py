#!/usr/bin/env python3
"""Runs clang-tidy for scripts/lint: tidy.py BUILD_FOLDER FILE...

Parsing system headers is most of clang-tidy's work, so the files that are compiled alike are pasted
into one unit. Pasted text counts as the main file, which some checks need and #include would not
give. Joining never fails a file: one that draws a complaint there is checked again alone.
"""

import bisect
import functools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

Flags = Sequence[str]

CLANG_TIDY = os.environ.get("CLANG_TIDY", "clang-tidy-22")
ROOT = Path(__file__).resolve().parent.parent
MOST_FILES = 24  # more would save little, and leave a core idle at the end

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

# clang-format starts every declaration of a namespace in column 1.
DECLARATION = re.compile(
    r"^(?=\w)(?!namespace|template|using namespace)[^=({;\n]*?([\w:]+)(?: :.*?)? ?[=({;[]",
    re.MULTILINE,
)
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
COMPLAINT = re.compile(r"^(/.+?):(\d+):\d+: (?:fatal )?error: .*$", re.MULTILINE)


@dataclass
class Source:
    path: Path
    defines: list[str]  # the -D flags that only this file of its target has


def flags_of(entry: dict[str, str]) -> Flags:
    """The compiler's flags, less those that only GCC's precompiled headers and code need."""
    needless = r" -Winvalid-pch .*-include \S*cmake_pch.hxx| -O\w| -o \S+| -c .*$"
    needless += r"| -fvect-cost-model=\w+| -fpeel-loops"
    flags = shlex.split(re.sub(needless, "", entry["command"]))[1:]
    return flags + (KERNEL_FLAGS if entry["file"].endswith(".cu") else [])


def compile_commands(build: Path) -> Iterator[dict[str, str]]:
    """An entry for each source file, also for those that the build compiles as part of another."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = Path(entry["file"])
        parts = INCLUDE.findall(path.read_text()) if path.parent.name == "Unity" else [path]
        yield from ({**entry, "file": str(part)} for part in parts)


def sources_by_flags(build: Path, files: Sequence[str]) -> list[tuple[Flags, list[Source]]]:
    wanted = {Path(file).resolve() for file in files}
    groups: dict[tuple[str, tuple[str, ...]], list[Source]] = {}
    for entry in compile_commands(build):
        path = Path(entry["file"]).resolve()
        if path in wanted and " -x cu " not in entry["command"]:
            wanted.remove(path)
            own = [f"-Dsolve=solve_{path.stem}"] if path.parent.name == "variants" else []
            shared = tuple(flag for flag in flags_of(entry) if flag not in own)
            shared += ("-isystem", str(build.resolve() / "include/gpulab-emulator/cccl"))
            groups.setdefault((path.suffix, shared), []).append(Source(path, own))
    return [(flags, sources) for (_, flags), sources in groups.items()]


@functools.cache
def declared_names(path: Path) -> set[str]:
    """The names that the file declares in its namespaces. Class::member declares none."""
    names = {
        match[1].split("::")[-1]
        for match in DECLARATION.finditer(path.read_text())
        if "::" not in match[1] or match[0].startswith("using")
    }
    return {name for name in names if not name.isupper()} - {"solve", "alignas", "static_assert"}


def included_names(path: Path, folders: list[Path], seen: set[Path]) -> set[str]:
    """The names that the project's headers declare for this file."""
    names = set()
    for name in INCLUDE.findall(path.read_text()):
        found = [folder / name for folder in [path.parent, *folders] if (folder / name).exists()]
        if found and found[0].resolve() not in seen:
            seen.add(found[0].resolve())
            names |= declared_names(found[0])
            names |= included_names(found[0], folders, seen)
    return names


def split_by_names(flags: Flags, sources: list[Source]) -> list[list[Source]]:
    """Units in which no file declares a name that means something else to another."""
    folders = [Path(flag[2:]) for flag in flags if flag.startswith("-I")]
    units: list[tuple[list[Source], set[str], set[str]]] = []
    for source in sources:
        included = included_names(source.path, folders, set())
        own = declared_names(source.path) - included
        for unit, all_own, all_included in units:
            clashes = own & (all_own | all_included) or included & all_own
            if len(unit) < MOST_FILES and not clashes:
                unit.append(source)
                all_own |= own
                all_included |= included
                break
        else:
            units.append(([source], own, included))
    return [unit for unit, _, _ in units]


def pasted(source: Source) -> str:
    def locate(match: re.Match[str]) -> str:
        beside = source.path.parent / match[1]
        return f'#include "{beside}"' if beside.exists() else match[0]

    text = INCLUDE.sub(locate, source.path.read_text())
    defines = "".join(f"#define {flag[2:].replace('=', ' ')}\n" for flag in source.defines)
    # Any #undef also makes readability-duplicate-include start afresh.
    macros = re.findall(r"^#define (\w+)", defines + text, re.MULTILINE)
    ending = "".join(f"#undef {name}\n" for name in ["END_OF_FILE", *macros])
    return defines + text + "#define END_OF_FILE\n" + ending


def run_clang_tidy(path: Path | str, flags: Flags) -> str:
    """What clang-tidy printed if it failed, and otherwise nothing."""
    options = ["--quiet", f"--config-file={ROOT}/.clang-tidy"]
    command = [CLANG_TIDY, *options, str(path), "--", *flags, *EXTRA_FLAGS]
    run = subprocess.run(
        command, check=False, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    return (run.stdout or f"{CLANG_TIDY} failed on {path}\n") if run.returncode else ""


def check(flags: Flags, sources: list[Source]) -> str:
    """The complaints about these files."""
    if len(sources) < 2:
        return "".join(run_clang_tidy(s.path, [*flags, *s.defines]) for s in sources)
    with tempfile.NamedTemporaryFile("w", suffix=sources[0].path.suffix) as unit:
        last_lines = [0]
        for text in map(pasted, sources):
            unit.write(text)
            last_lines.append(last_lines[-1] + text.count("\n"))
        unit.flush()
        output = run_clang_tidy(unit.name, flags)
    if not output:
        return ""

    complaints = list(COMPLAINT.finditer(output))
    lines = [int(match[2]) for match in complaints if match[1] == unit.name]
    blamed = {bisect.bisect_left(last_lines, line) - 1 for line in lines}
    alone = "".join(check(flags, [sources[index]]) for index in sorted(blamed))
    if complaints and "[clang-diagnostic-error]" not in output:
        return alone + "".join(match[0] + "\n" for match in complaints if match[1] != unit.name)
    # After an error the checks may have missed something in the other files.
    rest = [source for index, source in enumerate(sources) if index not in blamed]
    middle = len(rest) if blamed else len(rest) // 2
    return alone + check(flags, rest[:middle]) + check(flags, rest[middle:])


def main(build: str, *files: str) -> int:
    units = [
        (flags, unit)
        for flags, sources in sources_by_flags(Path(build), files)
        for unit in split_by_names(flags, sources)
    ]
    units.sort(key=lambda unit: -len(unit[1]))
    jobs = int(os.environ.get("JOBS", len(os.sched_getaffinity(0))))
    failed = False
    with ThreadPoolExecutor(jobs) as pool:
        for output in pool.map(lambda unit: check(unit[0], unit[1]), units):
            print(output, end="", flush=True)
            failed = failed or bool(output)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
