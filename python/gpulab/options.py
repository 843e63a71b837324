"""Reads the first line of a cell."""

import argparse
import shlex
from dataclasses import dataclass
from typing import NoReturn

from IPython.core.error import UsageError

CUDA_USAGE = (
    '%%cuda [--profile] [-c "NVCC FLAGS"] [--device auto|emulator|cuda] '
    "[--checks all|auto|none] [-- ARGUMENTS]"
)


@dataclass(frozen=True)
class CudaOptions:
    profile: bool
    device: str
    checks: str
    flags: list[str]
    arguments: list[str]


class CudaParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\nUsage: {CUDA_USAGE}")


def split_words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UsageError(f"cannot read {line!r}: {str(error).lower()}") from None


def read_cuda_options(line: str) -> CudaOptions:
    own: list[str] = []
    words = iter(split_words(line))
    for word in words:
        if word == "--":
            break
        # argparse would take a value such as "-O3" for another option.
        is_flags = word in ("-c", "--compiler-args")
        own.append(f"--compiler-args={next(words, '')}" if is_flags else word)

    parser = CudaParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-p", "--profile", action="store_true")
    parser.add_argument("--compiler-args", action="append", default=[])
    parser.add_argument("--device", choices=["auto", "emulator", "cuda"], default="auto")
    parser.add_argument("--checks", choices=["all", "auto", "none"])
    given = parser.parse_args(own)
    needs_emulator = given.profile or given.checks is not None
    if needs_emulator and given.device == "cuda":
        parser.error("--profile and --checks need the emulator, so leave out --device cuda")
    return CudaOptions(
        profile=given.profile,
        device="emulator" if needs_emulator else given.device,
        checks=given.checks or "auto",
        flags=[flag for flags in given.compiler_args for flag in split_words(flags)],
        arguments=list(words),
    )
