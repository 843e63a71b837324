"""Runs, verifies and times CUDA labs. In a notebook, start with `%load_ext gpulab`."""

from pathlib import Path
from typing import Any

# An ordinary installation, with bin/, lib/, include/ and share/.
TREE = Path(__file__).resolve().parent / "tree"
PROGRAM = TREE / "bin/gpulab"


def load_ipython_extension(shell: Any) -> None:
    # Imported here, because the command must work where there is no IPython.
    from gpulab.magics import Magics

    Magics(shell).register()
