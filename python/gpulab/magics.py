"""%%cuda, %%check and %gpulab. docs/for-students.md describes them."""

import html
import json
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.display import display

from gpulab.cell import keep_source_as_typed, source_file
from gpulab.gpu import run_on_gpu, uses_gpu
from gpulab.options import read_cuda_options, split_words
from gpulab.process import run_gpulab

RESULT_VARIABLE = "gpulab_result"


def show_page(page: str) -> None:
    """The frame keeps the page's scripts and styles apart from the notebook's."""
    frame = (
        f'<iframe title="gpulab profile" sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
        'style="width: 100%; height: 720px; border: 0; resize: vertical"></iframe>'
    )
    display({"text/html": frame, "text/plain": "(a page with the profile)"}, raw=True)


class Magics:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.whole_cell = ""

    def register(self) -> None:
        self.shell.input_transformers_cleanup.insert(0, keep_source_as_typed)
        self.shell.events.register("pre_run_cell", self.remember_cell)
        self.shell.register_magic_function(self.cuda, "cell", "cuda")
        self.shell.register_magic_function(self.check, "cell", "check")
        self.shell.register_magic_function(self.gpulab, "line", "gpulab")

    def remember_cell(self, cell: Any) -> None:
        self.whole_cell = cell.raw_cell

    def cuda(self, line: str, body: str) -> None:
        """Runs the cell's CUDA program: on the GPU if there is one, and else on the emulator.

        -p, --profile                  show which lines waste most; uses the emulator
        -c, --compiler-args "FLAGS"    nvcc's flags, such as "-DN=64 -lcublas"
        --device auto|emulator|cuda    where to run
        --checks all|auto|none         how much to check; uses the emulator
        -- ARGUMENTS                   the arguments of main
        """
        self.shell.user_ns[RESULT_VARIABLE] = None
        options = read_cuda_options(line)
        with source_file(body, self.whole_cell) as source:
            if uses_gpu(options.device):
                run_on_gpu(source, options.flags, options.arguments)
                return
            words = [str(source), "--checks", options.checks, *options.flags]
            command = "profile" if options.profile else "emulate"
            self.run_with_results(command, [*words, "--", *options.arguments])

    def check(self, line: str, body: str) -> None:
        """Checks the cell as a solution to an exercise: %%check LAB/EXERCISE [OPTIONS].

        The options are those of `gpulab check`. With --profile, they are those of `gpulab profile`.
        """
        self.shell.user_ns[RESULT_VARIABLE] = None
        words = split_words(line)
        command = "profile" if {"-p", "--profile"} & set(words) else "check"
        words = [word for word in words if word not in ("-p", "--profile")]
        if not words or words[0].startswith("-"):
            raise UsageError("name the exercise first, as in: %%check reduction/sequential")
        exercise, *options = words
        with source_file(body, self.whole_cell) as source:
            # The file does not last, so a command that repeats a case must become a first line.
            in_terminal = shlex.join(["gpulab", "check", exercise, str(source)])
            in_notebook = shlex.join(["%%check", exercise])
            self.run_with_results(
                command,
                [exercise, str(source), *options],
                lambda text: text.replace(in_terminal, in_notebook),
            )

    def gpulab(self, line: str) -> None:
        """Runs any gpulab command, as in: %gpulab run --lab reduction."""
        run_gpulab(split_words(line))

    def run_with_results(
        self, command: str, words: list[str], edit: Callable[[str], str] = lambda line: line
    ) -> None:
        with tempfile.TemporaryDirectory(prefix="gpulab-") as folder:
            result, page = Path(folder, "result.json"), Path(folder, "profile.html")
            outputs = [f"--json={result}", *([f"--html={page}"] if command == "profile" else [])]
            # The page is shown and not kept, so its path is of no use.
            run_gpulab(
                [command, *outputs, *words], lambda line: "" if str(page) in line else edit(line)
            )
            if result.exists():
                self.shell.user_ns[RESULT_VARIABLE] = json.loads(result.read_bytes())
            if page.exists():
                show_page(page.read_text(encoding="utf-8"))
