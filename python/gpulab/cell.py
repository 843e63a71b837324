"""Turns a cell into a source file, with the line numbers that the notebook shows."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from IPython.core.error import UsageError


def lines_before_body(whole_cell: str) -> int:
    """The line with %%, and any above it. IPython gives a magic only the lines that follow."""
    lines = enumerate(whole_cell.split("\n"), start=1)
    return next((number for number, line in lines if line.lstrip().startswith("%%")), 1)


def create_unused_file() -> Path:
    for number in itertools.count(1):
        path = Path("cell.cu" if number == 1 else f"cell_{number}.cu")
        try:
            path.touch(exist_ok=False)
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise UsageError(
                f"cannot write {path} in the current folder: {error.strerror}. "
                "Use %cd to go to a folder that you can write in."
            ) from None
    return path


@contextmanager
def source_file(body: str, whole_cell: str) -> Iterator[Path]:
    """The file is in the current folder, so that it finds the headers that %%writefile wrote."""
    path = create_unused_file()
    try:
        path.write_text("\n" * lines_before_body(whole_cell) + body, encoding="utf-8")
        yield path
    finally:
        path.unlink(missing_ok=True)
