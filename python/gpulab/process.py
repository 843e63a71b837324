"""Runs a program for a notebook, whose output shows only what Python itself prints."""

import signal
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from gpulab import PROGRAM

SECONDS_TO_STOP = 5
LONGEST_LINE = 1 << 16


def run(
    command: Sequence[str | Path],
    program: Path | None = None,
    edit: Callable[[str], str] = lambda line: line,
) -> int:
    """Prints each line of the output as it comes, and returns the exit code."""
    with subprocess.Popen(
        command,
        executable=program,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as child:
        assert child.stdout is not None
        try:
            while line := child.stdout.readline(LONGEST_LINE):
                print(edit(line), end="")
            return child.wait()
        except KeyboardInterrupt:
            child.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                child.wait(SECONDS_TO_STOP)
            raise
        finally:
            child.kill()


def run_gpulab(words: Sequence[str | Path], edit: Callable[[str], str] = lambda line: line) -> int:
    return run(["gpulab", *words], PROGRAM, edit)
