"""Sparing T5 the scores of words in its other three languages.

German and French each have next to no use for half of its pieces. Such a piece stays
open only where the source has it, so names and loans still pass. `scripts/list_pieces.py` chooses
the rest, and CTranslate2 reads the whole rule as a vocabulary map.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from picsense.formats.files import replacing

SHORTLISTS = Path(__file__).with_name("shortlists.npz")
"""For each language, whether each piece of T5's vocabulary is always open."""

MAP = "vmap.txt"


def write_map(folder: Path, prompts: Mapping[str, Sequence[str]]) -> None:
    """Into a converted model's folder. `prompts` has the pieces that ask for each language."""
    pieces = json.loads((folder / "shared_vocabulary.json").read_bytes())
    with np.load(SHORTLISTS) as shortlists:
        kept = {
            " ".join(prompt[-2:]): [pieces[i] for i in np.flatnonzero(shortlists[language])]
            for language, prompt in prompts.items()
        }
    closed = set(pieces) - set.intersection(*map(set, kept.values()))
    opened = {piece: sorted(closed.intersection(_starts(piece))) for piece in pieces}
    rules = (f"{key}\t{' '.join(them)}\n" for key, them in (kept | opened).items() if them)
    with replacing(folder / MAP) as partial:
        partial.write_text("".join(rules), "utf-8", newline="")


def _starts(piece: str) -> Iterator[str]:
    """What a piece of the source may become in the target: *skateboard* opens *Skate*."""
    word = piece.removeprefix("▁")
    for end in range(1, len(word) + 1):
        for form in (word[:end], word[:end].lower(), word[:end].title()):
            yield from (form, f"▁{form}")
