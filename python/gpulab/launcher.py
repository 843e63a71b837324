"""The commands that pip installs. Each replaces Python with the real program."""

import os
import shutil
import signal
import sys
from pathlib import Path
from typing import NoReturn

from gpulab import PROGRAM, TREE

MACHINE_FAULT = 3


def become(program: Path, name: str) -> NoReturn:
    # Python ignores these signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execv(program, [name, *sys.argv[1:]])
    except OSError as error:
        print(f"gpulab: cannot run {program}: {error.strerror}", file=sys.stderr)
        sys.exit(MACHINE_FAULT)


def name_as_typed() -> str:
    """gpulab prints commands that start with its own name, so the name should be short."""
    name = Path(sys.argv[0]).name
    return name if shutil.which(name) == sys.argv[0] else sys.argv[0]


def gpulab() -> NoReturn:
    become(PROGRAM, name_as_typed())


def emulator_cc() -> NoReturn:
    become(TREE / "lib/gpulab/gpulab-emulator-cc", name_as_typed())
