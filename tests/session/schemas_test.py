"""The JSON Schemas, as python-jsonschema judges files by them.

Usage: schemas_test.py BUILD SOURCE
"""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import jsonschema
import yaml

BUILD, SOURCE = (Path(word).resolve() for word in sys.argv[1:3])
RUN = "runs: [{lab: pipeline, %s}]"
EXERCISE = "exercises: [{exercise: vector_add/grid_stride, %s}]"
ASSIGNMENT = EXERCISE % "points: 1" + "\n"
PROGRAM = "exercises: [{program: a, files: a.cu, points: 1, %s}]"

MISTAKES = [
    "name: no runs",
    "runs: []",
    "sede: 1\n" + RUN % "",
    "seed: -1\n" + RUN % "",
    "runs: [{params: {n: 1}}]",
    RUN % "timeout: soon",
    RUN % "may_skip: maybe",
    RUN % "requires: {memroy: 1}",
    RUN % "cases: [{n: 1}]",
    RUN % "params: {n: {from: 1, to: 9}}",
    RUN % "params: {n: [[1]]}",
    "exercises: []",
    EXERCISE % "file: a.cu",
    EXERCISE % "points: -1",
    EXERCISE % "points: {anwers: 1}",
    EXERCISE % "points: 1, file: src/a.cu",
    ASSIGNMENT + "due: Friday",
    ASSIGNMENT + "memory: lots",
    ASSIGNMENT + "time_zone: EST",
    ASSIGNMENT + "late: {per_day: 10%}",
    ASSIGNMENT + "due: 2026-10-01\nlate: {per_day: 0.1}",
    ASSIGNMENT + "due: 2026-10-01\nlate: {grace: 15}",
    ASSIGNMENT + "due: 2026-10-01\nlate: {extensions: {ann: later}}",
    ASSIGNMENT + "by_hand: {report: some}",
    PROGRAM % "tolerance: 1",
    PROGRAM % "cases: [{arguments: 1}]",
    PROGRAM % "cases: [{prints: 1}], limits: {launchs: {at_most: 1}}",
]
MISTAKES_ABOUT_LABS = [
    RUN % "params: {blok: 64}",
    RUN % "params: {block: 2048}",
    RUN % "variants: [coperative]",
    RUN % "cases: [{params: {input: rand}}]",
    RUN % "expect: {summ: 1}",
    "exercises: [{exercise: vector_add/grid_strid, points: 1}]",
    EXERCISE % "points: 1, hidden: [{m: 3}]",
]


class Loader(yaml.SafeLoader):
    """JSON has no dates, so editors leave them as text."""


Loader.add_constructor("tag:yaml.org,2002:timestamp", yaml.SafeLoader.construct_scalar)


def kind_of(text: str) -> str:
    return "assignment" if "exercises:" in text else "session"


def errors(schemas: Path, text: str) -> list[str]:
    schema: Any = json.loads((schemas / f"{kind_of(text)}.schema.json").read_text())
    validator = jsonschema.Draft7Validator(schema)
    return [error.message for error in validator.iter_errors(yaml.load(text, Loader))]


def examples() -> list[str]:
    texts = [file.read_text() for file in (SOURCE / "configs").rglob("*.yaml")]
    for pattern in ("README.md", "docs/*.md", "labs/*/README.md", "configs/*/*/README.md"):
        for page in SOURCE.glob(pattern):
            texts += re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    return texts


class Schemas(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.with_labs = Path(folder.name)
        self.installed = BUILD / "share/gpulab/schemas"
        self.assertEqual(self.gpulab("schema"), 0)

    def gpulab(self, *words: str) -> int:
        command = [str(BUILD / "bin/gpulab"), *words]
        done = subprocess.run(command, check=False, cwd=self.with_labs, capture_output=True)
        return done.returncode

    def test_they_are_schemas(self) -> None:
        files = [*self.installed.iterdir(), *self.with_labs.iterdir()]
        self.assertEqual(len(files), 4)
        for file in files:
            jsonschema.Draft7Validator.check_schema(json.loads(file.read_text()))

    def test_every_example_passes(self) -> None:
        texts = examples()
        self.assertEqual({kind_of(text) for text in texts}, {"session", "assignment"})
        for text in texts:
            for schemas in (self.installed, self.with_labs):
                with self.subTest(text):
                    self.assertEqual(errors(schemas, text), [])

    def test_what_gpulab_refuses_fails(self) -> None:
        for text in MISTAKES + MISTAKES_ABOUT_LABS:
            with self.subTest(text):
                self.assertNotEqual(errors(self.with_labs, text), [])
                self.assertEqual(errors(self.installed, text) == [], text in MISTAKES_ABOUT_LABS)
                (self.with_labs / "a.yaml").write_text(text)
                words = ["run", "--dry-run"] if kind_of(text) == "session" else ["check"]
                self.assertEqual(self.gpulab(*words, "a.yaml", "--device", "emulator"), 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
