"""Sparing T5 the scores of words in its other three languages.

German and French each have next to no use for half of its pieces. Such a piece stays open only
where the source has it, so names and loans still pass. `scripts/list_pieces.py` chooses the rest.
"""

from collections.abc import Iterator
from pathlib import Path

SHORTLISTS = Path(__file__).with_name("shortlists.npz")
"""For each language, whether each piece of `t5-base`'s vocabulary is always open."""


def opened_by(piece: str) -> Iterator[str]:
    """What a piece of the source may become in the target: *skateboard* opens *Skate*."""
    word = piece.removeprefix("▁")
    for end in range(1, len(word) + 1):
        for form in (word[:end], word[:end].lower(), word[:end].title()):
            yield from (form, f"▁{form}")
