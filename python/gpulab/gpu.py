"""Builds a whole program with nvcc, and runs it on a GPU."""

import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from IPython.core.error import UsageError

from gpulab import PROGRAM
from gpulab.process import run

ARCHITECTURE_FLAGS = ("-arch", "--gpu-architecture", "-gencode", "--generate-code")
ADVICE = "'%%cuda --device emulator' needs no GPU and no nvcc"


def cuda_backend() -> dict[str, str]:
    """Its `state`, which is ready, absent or failed, and the `reason` for that."""
    devices = subprocess.run([PROGRAM, "devices", "--json"], capture_output=True, check=False)
    if not devices.stdout:
        raise UsageError(f"gpulab cannot list the devices: {os.fsdecode(devices.stderr)}")
    backend: dict[str, str] = json.loads(devices.stdout)["backends"]["cuda"]
    return backend


@functools.cache
def say_once(remark: str) -> None:
    print(remark, file=sys.stderr)


def uses_gpu(device: str) -> bool:
    """As for --device in a terminal, the emulator never takes the place of a GPU that fails."""
    if device == "emulator":
        return False
    backend = cuda_backend()
    if backend["state"] == "absent" and device == "auto":
        say_once(f"No GPU: {backend['reason']}. %%cuda uses the emulator.")
        return False
    if backend["state"] != "ready":
        raise UsageError(f"cannot use a GPU: {backend['reason']}. {ADVICE}.")
    return True


def find_nvcc() -> str:
    """Looks where `gpulab check` does."""
    if chosen := os.environ.get("CUDACXX"):
        nvcc, cause = shutil.which(chosen), "CUDACXX names no program"
    else:
        home = os.environ.get("CUDA_HOME") or "/usr/local/cuda"
        nvcc = shutil.which("nvcc") or shutil.which(f"{home}/bin/nvcc")
        cause = "it is not in PATH or in $CUDA_HOME/bin"
    if nvcc is None:
        raise UsageError(f"running on a GPU needs nvcc, and {cause}. {ADVICE}.")
    return nvcc


def run_on_gpu(source: Path, flags: list[str], arguments: list[str]) -> None:
    # By default nvcc writes PTX, and a driver that is older than nvcc then runs no kernel.
    if not any(flag.startswith(ARCHITECTURE_FLAGS) for flag in flags):
        flags = ["-arch=native", *flags]
    with tempfile.TemporaryDirectory(prefix="gpulab-") as folder:
        program = Path(folder, source.stem)
        if run([find_nvcc(), source, *flags, "-o", program]) != 0:
            return
        if not program.exists():
            raise UsageError("nvcc wrote no program; take flags such as -c out of --compiler-args")
        code = run([program, *arguments])
    if code < 0:
        print(f"gpulab: the program ended with a signal: {signal.strsignal(-code)}")
    elif code > 0:
        print(f"gpulab: the program ended with exit code {code}")
