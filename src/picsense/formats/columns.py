"""Finding a table's header, and in it the captions and the pictures."""

import re
from collections.abc import Sequence
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.captions import Layout

HEADER_WITHIN = 50
"""How many rows are searched for the header."""

_TEXTS = ("caption", "alt", "alt text", "description", "sentence", "source")
_IMAGES = (
    "picture", "photo", "img", "image path", "image file", "image url", "file name", "filename",
)  # fmt: skip
_TEXT_WORDS = frozenset("text caption alt description sentence title".split())
_IMAGE_WORDS = frozenset("image picture photo img thumbnail".split())
# In "image width" or "caption id" the head word does not say what the column holds.
_OTHER_WORDS = frozenset(
    "id count position width height size type date credit licence license length language".split()
)


def header_rank(number: int, row: Sequence[str], layout: Layout) -> tuple[int, ...]:
    """The best header names the columns sought, then is more than a title, then comes first."""
    cells = [_plain(cell) for cell in row if cell.strip()]
    texts = layout.text_columns or ("text", *_TEXTS)
    images = [layout.image_column] if layout.image_column else ("image", *_IMAGES)
    named = sum(not {*map(_plain, names)}.isdisjoint(cells) for names in (texts, images))
    return named, min(len(cells), 2), -number, len(cells)


def text_columns(path: Path, header: Sequence[str], layout: Layout) -> list[int]:
    """`title,description` means two columns, unless one has that very name."""
    found = [
        _named(header, name)
        for given in layout.text_columns
        for name in ([given] if _named(header, given) else given.split(","))
    ] or [_guess(header, "text", _TEXTS, _TEXT_WORDS, _OTHER_WORDS)]
    if any(len(columns) != 1 for columns in found):
        raise _unclear(path, header, "the captions", "--text-column")
    return list(dict.fromkeys(columns[0] for columns in found))


def image_column(
    path: Path, header: Sequence[str], layout: Layout, texts: Sequence[int]
) -> int | None:
    if layout.image_column:
        found = _named(header, layout.image_column)
    else:
        others = ["" if i in texts else name for i, name in enumerate(header)]
        found = _guess(others, "image", _IMAGES, _IMAGE_WORDS, _OTHER_WORDS | _TEXT_WORDS)
    if len(found) == 1:
        return found[0]
    if layout.needs_pictures and (found or layout.image_column):
        raise _unclear(path, header, "the pictures", "--image-column")
    return None


def listed(header: Sequence[str]) -> str:
    names = [repr(name[:40]) for name in header if name.strip()]
    return ", ".join(names[:60]) + ", …" * (len(names) > 60)


def _named(header: Sequence[str], name: str) -> list[int]:
    exact = [i for i, cell in enumerate(header) if cell == name]
    return exact or [i for i, cell in enumerate(header) if _plain(cell) == _plain(name)]


def _guess(
    header: Sequence[str],
    usual: str,
    others: Sequence[str],
    words: frozenset[str],
    unless: frozenset[str],
) -> list[int]:
    """Those with the usual name; or else with another known name; or else with a telling word."""
    cells = [_plain(cell) for cell in header]
    parts = [{word.removesuffix("s") for word in re.findall("[a-z]+", cell)} for cell in cells]
    return (
        [i for i, cell in enumerate(cells) if cell == usual]
        or [i for i, cell in enumerate(cells) if cell in others]
        or [
            i
            for i, part in enumerate(parts)
            if len(part) < 4 and part & words and not part & unless
        ]
    )


def _unclear(path: Path, header: Sequence[str], what: str, option: str) -> InputError:
    return InputError(f"{path} has the columns {listed(header)}. Name that of {what} with {option}")


def _plain(name: str) -> str:
    spaced = re.sub("(?<=[a-z])(?=[A-Z][a-z]|URL)", " ", name)
    return re.sub(r"[\s_:*\ufeff\u200b-]+", " ", spaced).strip().casefold()
