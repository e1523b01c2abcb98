"""What all files of captions have in common."""

from dataclasses import dataclass
from typing import NamedTuple


class Caption(NamedTuple):
    row: int
    """As a spreadsheet or an editor counts, from 1."""
    field: str
    text: str
    picture: str
    """A path or a URL, as the file has it; empty for none."""


@dataclass(frozen=True)
class Layout:
    """What the user has said about a file. The rest is found from the file itself."""

    text_columns: tuple[str, ...] = ()
    image_column: str | None = None
    image_list: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    needs_pictures: bool = True
    """If not, it is no fault that several columns could hold the pictures."""
