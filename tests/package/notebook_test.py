"""Runs notebooks in a real Jupyter kernel, with the wheel installed."""

import json
import os
import re
import sys
import time
import unittest
from contextlib import suppress
from html.parser import HTMLParser

import nbformat
import psutil
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from support import RACY_PROGRAM, RIGHT_PROGRAM, SOURCES, built_wheel, run, temporary_folder

HELLO = """\
#include <stdio.h>
__global__ void hello() { printf("block %u, thread %u\\n", blockIdx.x, threadIdx.x); }
int main() {
    hello<<<2, 2>>>();
    cudaDeviceSynchronize();
}
"""


def setUpModule():
    home = temporary_folder(unittest.addModuleCleanup)
    run(sys.executable, "-m", "pip", "install", "--no-index", "--target", home / "p", built_wheel())
    os.environ.update(
        PYTHONPATH=str(home / "p"),
        HOME=str(home),
        XDG_CACHE_HOME=str(home / "cache"),
        CUDA_VISIBLE_DEVICES="",
    )


def gpulab(*words, **settings):
    return run(sys.executable, "-m", "gpulab", *words, **settings)


def text_of(outputs):
    return "".join(output.get("text", output.get("evalue", "")) for output in outputs)


def lines_named(text):
    return {int(line) for line in re.findall(r"\bcell\.cu:(\d+)", text)}


def lines_with(cell, *phrases):
    lines = enumerate(cell.split("\n"), start=1)
    return {number for number, line in lines if any(phrase in line for phrase in phrases)}


def tags_of(html):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: tags.append((name, dict(attributes)))
    parser.feed(html)
    return tags


class LabNotebooks(unittest.TestCase):
    def setUp(self):
        self.workspace = temporary_folder(self.addCleanup)

    def write(self, lab):
        gpulab("starter", lab, "--notebook", cwd=self.workspace)
        notebook = nbformat.read(self.workspace / f"{lab}.ipynb", as_version=4)
        nbformat.validate(notebook)
        return notebook

    def test_a_race_is_reported_at_the_lines_of_the_cell(self):
        notebook = self.write("reduction")
        cells = {c.source.split("\n")[0]: c for c in notebook.cells if c.cell_type == "code"}
        solution = (SOURCES / "labs/reduction/tests/solutions/sequential.cu").read_text()
        racy = cells["%%check reduction/sequential"]
        racy.source = "%%check reduction/sequential\n" + solution.replace("__syncthreads();", "", 1)
        right = nbformat.v4.new_code_cell("%%check reduction/sequential\n" + solution)
        notebook.cells.append(right)

        NotebookClient(notebook, timeout=600).execute(cwd=self.workspace)

        self.assertEqual(
            lines_named(text_of(racy.outputs)),
            lines_with(racy.source, "partial[t] = ", "partial[t] += "),
        )
        self.assertIn("a __syncthreads() is missing", text_of(racy.outputs))
        self.assertRegex(
            text_of(racy.outputs), r"rerun: %%check reduction/sequential --set .*--seed"
        )
        self.assertRegex(text_of(right.outputs), r"passed: (\d+) of \1 cases")
        self.assertIn("never written", text_of(cells["%%check reduction/shuffle"].outputs))
        (ladder,) = (cell for line, cell in cells.items() if line.startswith("%gpulab run"))
        self.assertRegex(text_of(ladder.outputs), r"single_pass +passed")
        self.assertEqual(list(self.workspace.glob("*.cu")), [])

    def test_every_labs_notebook_has_all_of_its_handout_and_starters(self):
        labs = [lab["name"] for lab in json.loads(gpulab("list", "--json"))["labs"]]
        self.assertGreater(len(labs), 10)
        for lab in labs:
            with self.subTest(lab):
                text = "\n".join(cell.source for cell in self.write(lab).cells) + "\n"
                for line in (SOURCES / "labs" / lab / "README.md").read_text().splitlines():
                    self.assertTrue(line in text or line in ("```sh", "```"), line)
                for starter in (SOURCES / "labs" / lab).glob("starters/*.cu"):
                    self.assertIn(f"%%check {lab}/{starter.stem}\n{starter.read_text()}", text)

    def test_a_notebook_is_never_replaced(self):
        (self.workspace / "scan.ipynb").write_text("my work")
        self.assertIn("kept", gpulab("starter", "scan", "--notebook", cwd=self.workspace))
        self.assertEqual((self.workspace / "scan.ipynb").read_text(), "my work")


class Cells(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.workspace = temporary_folder(cls.addClassCleanup)
        cls.kernel, cls.client = start_new_kernel(cwd=cls.workspace, startup_timeout=600)
        cls.addClassCleanup(cls.kernel.shutdown_kernel)
        cls.addClassCleanup(cls.client.stop_channels)
        cls.client.execute_interactive("%load_ext gpulab")

    def outputs(self, cell, on_output=lambda output: None):
        outputs = []

        def keep(message):
            outputs.append(message["content"])
            on_output(message["content"])

        self.client.execute_interactive(cell, output_hook=keep, stop_on_error=False, timeout=600)
        return outputs

    def text(self, cell):
        return text_of(self.outputs(cell))

    def pretend_gpu(self, state, nvcc):
        """Stands in for the answer of `gpulab devices`, and for nvcc with a shell script."""
        script = self.workspace / "nvcc"
        script.write_text(f"#!/bin/sh\n{nvcc}\n")
        script.chmod(0o700)
        self.text(f"""
            from unittest import mock
            backend = {{"state": {state!r}, "reason": "a made-up reason"}}
            mock.patch("gpulab.gpu.cuda_backend", return_value=backend).start()
            mock.patch.dict("os.environ", CUDACXX={str(script)!r}).start()""")
        self.addCleanup(self.text, "mock.patch.stopall()")

    def test_a_plain_cell_prints_what_its_kernel_does(self):
        outputs = [
            each for each in self.outputs("%%cuda\n" + HELLO) if each.get("name") == "stdout"
        ]
        self.assertEqual(
            sorted(text_of(outputs).splitlines()),
            [f"block {block}, thread {thread}" for block in (0, 1) for thread in (0, 1)],
        )

    def test_lines_above_the_magic_count_too(self):
        cell = "\n\n%%cuda\n" + RACY_PROGRAM
        self.assertEqual(lines_named(self.text(cell)), lines_with(cell, "tile[t]", "tile[63"))
        self.assertEqual(self.text("print(gpulab_result['findings'][0]['kind'])"), "race\n")

    def test_what_looks_like_a_python_prompt_stays_in_the_source(self):
        self.pretend_gpu("ready", 'cp "$1" seen.txt; exit 1')
        source = "In [1]: a\n   ...: b\n  k<<<1, 1\n  >>>(x);\nf(int,\n... );\n>>> c\n \t\n  d\n"
        for top in ("%%cuda\n", "\n  %%cuda\n", "%%time\n%%cuda\n"):
            with self.subTest(top):
                self.text(top + source)
                seen = (self.workspace / "seen.txt").read_text()
                self.assertEqual(seen, "\n" * top.count("\n") + source)
        self.text("%%writefile launch.cuh\n" + source)
        self.assertEqual((self.workspace / "launch.cuh").read_text(), source)
        self.assertEqual(self.text(">>> print(6 * 7)"), "42\n")

    def test_a_build_error_has_the_cells_line(self):
        self.assertEqual(lines_named(self.text("%%cuda\n\nint main() { return nothing; }")), {3})

    def test_flags_arguments_and_headers_reach_the_program_and_no_file_is_replaced(self):
        (self.workspace / "cell.cu").write_text("my work")
        self.addCleanup((self.workspace / "cell.cu").unlink)
        self.text("%%writefile two.h\nconst int two = 2;")
        text = self.text(
            """%%cuda -c "-DN=21" -- 'a; b' --profile
            #include <cstdio>
            #include "two.h"
            int main(int, char** v) { printf("%d|%s|%s\\xff\\n", two * N, v[1], v[2]); return 7; }"""
        )
        self.assertIn("42|a; b|--profile\ufffd", text)
        self.assertIn("exit code 7", text)
        self.assertEqual((self.workspace / "cell.cu").read_text(), "my work")

    def test_the_profile_is_shown_inline_and_the_source_stays_text(self):
        markup = '"></iframe></script><img src=x>'
        outputs = self.outputs(f"%%cuda --profile\n// {markup}\n{RIGHT_PROGRAM}")
        self.assertIn("first: 63", text_of(outputs))
        (html,) = (output["data"]["text/html"] for output in outputs if "data" in output)
        ((name, frame),) = tags_of(html)
        self.assertEqual((name, frame["sandbox"]), ("iframe", "allow-scripts"))
        self.assertNotIn("img", [name for name, _ in tags_of(frame["srcdoc"])])
        data = json.loads(
            re.search(r'id="data"[^>]*>(.*?)</script>', frame["srcdoc"], re.DOTALL)[1]
        )
        (source,) = (text for path, text in data["sources"].items() if path.endswith("cell.cu"))
        self.assertEqual(source.split("\n")[1], f"// {markup}")

    def test_an_exercise_can_be_profiled(self):
        solution = (SOURCES / "labs/reduction/tests/solutions/sequential.cu").read_text()
        outputs = self.outputs("%%check reduction/sequential --profile --set n=999\n" + solution)
        self.assertIn("Counts for n=999", text_of(outputs))
        self.assertTrue(any("text/html" in output.get("data", {}) for output in outputs))

    def test_an_interrupt_ends_an_endless_program(self):
        programs = []

        def interrupt(output):
            if started := re.search(r"process (\d+)", output.get("text", "")):
                programs.append(psutil.Process(int(started[1])))
                self.kernel.interrupt_kernel()

        outputs = self.outputs(
            """%%cuda
            #include <cstdio>
            #include <unistd.h>
            int main() { printf("process %d\\n", getpid()); fflush(stdout); pause(); }""",
            interrupt,
        )
        self.assertIn("KeyboardInterrupt", [output.get("ename") for output in outputs])
        with suppress(psutil.NoSuchProcess):
            while programs[0].status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)  # If it never ends, CTest's time limit fails the test.
        self.assertEqual(list(self.workspace.glob("cell*.cu")), [])

    def test_a_bad_first_line_is_explained(self):
        for line, cause in {
            "%%cuda --timeit": "unrecognized arguments: --timeit",
            '%%cuda -c "-O3': "no closing quotation",
            "%%cuda --device gpu": "invalid choice: 'gpu'",
            "%%cuda --device cuda": "cannot use a GPU",
            "%%cuda --device cuda --profile": "need the emulator",
            "%%check": "name the exercise",
            "%%check reduction/sequental": "did you mean 'sequential'",
        }.items():
            with self.subTest(line):
                self.assertIn(cause, self.text(f"{line}\n{HELLO}"))

    def test_with_a_gpu_nvcc_builds_the_cell_and_its_program_runs(self):
        self.pretend_gpu(
            "ready",
            """for word; do last=$word; done
            echo "nvcc $1 $2 $3, line 3: $(sed -n 3p "$1")"
            printf '#!/bin/sh\\necho "ran with $1"; exit 4' >"$last" && chmod +x "$last" """,
        )
        self.assertEqual(
            self.text("%%cuda -c -O3 -- 'x y'\n\nthird").splitlines(),
            [
                "nvcc cell.cu -arch=native -O3, line 3: third",
                "ran with x y",
                "gpulab: the program ended with exit code 4",
            ],
        )
        self.assertNotIn("native", self.text("%%cuda -c -arch=sm_80\nsource"))

    def test_the_lack_of_a_gpu_is_mentioned_once(self):
        self.pretend_gpu("absent", "exit 0")
        self.assertIn("No GPU: a made-up reason", self.text("%%cuda\n" + HELLO))
        self.assertNotIn("No GPU", self.text("%%cuda\n" + HELLO))

    def test_the_emulator_does_not_replace_a_gpu_that_fails(self):
        self.pretend_gpu("failed", "exit 0")
        self.assertIn("cannot use a GPU: a made-up reason", self.text("%%cuda\n" + HELLO))
