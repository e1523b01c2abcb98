"""Translating a table of captions and pictures."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from picsense.errors import InputError
from picsense.formats.files import replacing
from picsense.formats.tables import IMAGE_HEADERS, TEXT_HEADERS, as_text, read_table

if TYPE_CHECKING:
    from picsense.translation import Translation
    from picsense.translator import Translator


@dataclass
class Summary:
    total: int
    done: int = 0
    changed: int = 0
    """Rows in which a sense or a gender was changed."""
    problems: int = 0
    """Rows with a problem."""


def translate_file(
    translator: Translator,
    input: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    images: bool = True,
    text_column: str | None = None,
    image_column: str | None = None,
    encoding: str | None = None,
    on_row: Callable[[Translation, Summary], None] | None = None,
) -> Summary:
    """Write the input's columns, `translation_de` and `problem_de` to `output`, whole or not at all."""
    input, output = Path(input), Path(output)
    text_headers = [text_column] if text_column else TEXT_HEADERS
    table = read_table(input, text_headers, encoding)
    if output.exists() and (output.is_dir() or output.samefile(input)):
        raise InputError(f"{output} is the input or a folder. Name another file with --output")
    if (text := table.column(text_headers, "--text-column")) is None:
        raise table.unclear("--text-column")
    image = None
    if images:
        image = table.column([image_column] if image_column else IMAGE_HEADERS, "--image-column")
        if image is None and image_column:
            raise table.unclear("--image-column")
    added = [f"translation_{translator.target}", f"problem_{translator.target}"]
    if taken := set(added) & set(table.header):
        raise InputError(f"{input} has a column {min(taken)} already. Rename or delete it")
    summary = Summary(total=sum(1 for _ in table.rows()))  # Also finds a broken row at once.

    def rows() -> Iterator[list[str]]:
        items = (
            (row[text], None if image is None else _locate(row[image], input.parent))
            for row in table.rows()
        )
        for row, result in zip(table.rows(), translator.translate_many(items), strict=True):
            summary.done += 1
            summary.changed += any(word.changed for word in result.words)
            summary.problems += bool(result.problems)
            if on_row:
                on_row(result, summary)
            yield [*row, as_text(result.text), as_text("; ".join(result.problems))]

    with replacing(output) as partial:
        table.write(partial, [*table.header, *added], rows())
    return summary


def _locate(cell: str, folder: Path) -> str | None:
    """A picture's path is relative to the table, or failing that to the working directory."""
    if not (name := os.path.expanduser(cell.strip().replace("\\", "/"))):  # noqa: PTH111
        return None
    beside = str(folder / name)
    # os.path answers False where a cell is no possible path; pathlib raises.
    return name if os.path.exists(name) and not os.path.exists(beside) else beside  # noqa: PTH110
