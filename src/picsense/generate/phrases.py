"""Candidates from a phrase-based system."""

import os
from collections.abc import Sequence
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.nbest_table import TOTAL
from picsense.generate.subwords import Subwords
from picsense.phrase.decoder import BEAM, Decoder
from picsense.phrase.system import load_system
from picsense.types import Candidate, Segment

_MOST_WORDS = 200


class PhraseGenerator:
    """Text in the form that the system was trained on, in and out.

    Candidates have the decoder's features, their weighted sum as `total`, and as `model` the same
    for each source word and with weights that sum to 1, which is on a network's scale.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        n: int,
        beam: int | None = None,
        threads: int | None = None,
    ) -> None:
        system = load_system(Path(folder))
        self._decoder, self._n, self._threads = Decoder(system, beam or BEAM), n, threads
        self._scale = sum(map(abs, system.weights.values())) or 1.0
        self.source, self.target = system.source, system.target
        self.names = self._decoder.names
        self.subwords: Subwords = _Words(system.source_words)

    def generate(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        lines = [segment.text for segment in segments]
        found = self._decoder.translate_all(lines, self._n, self._threads)
        lists = []
        for line, (texts, features, totals) in zip(lines, found, strict=True):
            scale, candidates = self._scale * (len(line.split()) + 1), list[Candidate]()
            for text, row, total in zip(texts, features.tolist(), totals.tolist(), strict=True):
                values = dict(zip(self.names, row, strict=True))
                values[TOTAL], values["model"] = total, total / scale
                candidates.append(Candidate(text, "beam", len(candidates), values))
            lists.append(candidates)
        return lists

    def check_length(self, text: str) -> None:
        if (count := len(self._decoder.split(text))) > _MOST_WORDS:
            raise InputError(
                f"a sentence has {count} words and the limit is {_MOST_WORDS}. Break it up"
            )


class _Words(Subwords):
    """A word that the system knows is one piece, and any other is spelt out."""

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self._words, self._letters = set(words), set("".join(words))

    def encode(self, text: str) -> list[str]:
        words = text.lower().split()
        return [piece for word in words for piece in ([word] if word in self._words else word)]

    def can_spell(self, character: str) -> bool:
        return character.isascii() or character.lower() in self._letters
