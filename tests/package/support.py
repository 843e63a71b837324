"""What the tests of the wheel share. CMakeLists.txt sets the environment that they need."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GPULAB_TEST_BUILD"])

# The two accesses that race are on lines 5 and 6.
RACY_PROGRAM = """\
#include <cstdio>
__global__ void reverse(int* out) {
    __shared__ int tile[64];
    const int t = threadIdx.x;
    tile[t] = t;
    out[t] = tile[63 - t];
}
int main() {
    int* out;
    cudaMallocManaged(&out, 64 * sizeof(int));
    reverse<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    printf("first: %d\\n", out[0]);
    cudaFree(out);
}
"""
RIGHT_PROGRAM = RACY_PROGRAM.replace("tile[t] = t;", "tile[t] = t; __syncthreads();")


def built_wheel():
    return max(Path(os.environ["GPULAB_TEST_DIST"]).glob("*.whl"), key=os.path.getmtime)


def temporary_folder(add_cleanup):
    """The space in its name is there to break any command that is not quoted."""
    folder = tempfile.TemporaryDirectory(prefix="gpulab test ")
    add_cleanup(folder.cleanup)
    return Path(folder.name).resolve()


def run(*command, exit_code=0, **settings):
    """Returns all that the command printed."""
    ended = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False, **settings
    )
    output = ended.stdout.decode(errors="replace")
    if ended.returncode != exit_code:
        raise AssertionError(f"{command} ended with {ended.returncode}:\n{output}")
    return output


def skip_unless(condition, reason):
    """As in the other tests, GPULAB_TEST_STRICT lets none skip for lack of software."""
    if not condition:
        is_strict = os.environ.get("GPULAB_TEST_STRICT")
        raise AssertionError(reason) if is_strict else unittest.SkipTest(reason)
