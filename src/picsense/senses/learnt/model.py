"""MFS, LT and MLT as sense predictors, and the folder that holds one. It holds no code."""

import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any

from picsense.errors import ModelError
from picsense.formats.files import replacing
from picsense.formats.lines import check_counts
from picsense.formats.sense_data import Inventory, parse_senses
from picsense.models.manifest import opening
from picsense.text.inflection import fold
from picsense.text.words import find_words
from picsense.types import Segment, Sense, SenseGuess

if TYPE_CHECKING:
    from picsense.senses.learnt.pictures import Pictures
    from picsense.senses.learnt.tagged import SenseTagger

log = logging.getLogger(__name__)

FORMAT = 1
ARCHS = ("mfs", "lt", "mlt")
MANIFEST, WEIGHTS = "picsense-senses.json", "tagger.safetensors"

_BATCH = 2048  # Lines at a time, for `predicted_words`.


class SenseModel:
    """Without a tagger, a sense is as likely as it is frequent, whatever the sentence."""

    def __init__(self, arch: str, inventory: Inventory, tagger: SenseTagger | None = None) -> None:
        self.arch, self.inventory, self._tagger = arch, inventory, tagger
        self.language = inventory.language
        self.uses_pictures = arch == "mlt"
        self._senses = {
            word: tuple(Sense(s.name, frozenset(map(fold, s.forms))) for s in senses)
            for word, senses in inventory.ambiguous.items()
        }

    def predict(
        self, segments: Sequence[Segment], drafts: Sequence[str] = ()
    ) -> list[list[SenseGuess]]:
        """A guess for each ambiguous word of raw or tokenised text. The drafts play no part."""
        sentences = [find_words(segment.text) for segment in segments]
        ambiguous = [[word for word in words if word.text in self._senses] for words in sentences]
        if self._tagger:
            from picsense.models.tagging import probabilities

            questions = [
                self._tagger.question([word.text for word in words], segment.picture)
                for words, segment in zip(sentences, segments, strict=True)
            ]
            found = probabilities(self._tagger.network, questions)
        else:
            found = [[self._shares(word.text) for word in words] for words in ambiguous]
        return [
            [
                SenseGuess(*word, self._senses[word.text], tuple(values))
                for word, values in zip(words, rows, strict=True)
            ]
            for words, rows in zip(ambiguous, found, strict=True)
        ]

    def predicted_words(
        self, lines: Sequence[str], pictures: Pictures | None = None
    ) -> Iterator[str]:
        """A line for each, as `rerank --words` reads it: `sentier|sentiers forêt|forêts`."""
        self.warn_if_blind(pictures is not None)
        pictures = [None] * len(lines) if pictures is None else pictures
        check_counts({"the text": len(lines), "the list of pictures": len(pictures)})
        segments = map(Segment, lines, pictures, strict=True)
        for batch in batched(segments, _BATCH):
            for guesses in self.predict(batch):
                known = (self.inventory.words[g.word][g.senses.index(g.best)] for g in guesses)
                yield " ".join("|".join(sense.forms) for sense in known)

    def warn_if_blind(self, has_pictures: bool) -> None:
        if self.uses_pictures and not has_pictures:
            log.warning("mlt gets no pictures. Give them with --features.")

    def save(self, folder: Path, training: Mapping[str, Any]) -> None:
        """The manifest goes first and comes last, so a folder that has one is whole."""
        manifest = {
            "format": FORMAT,
            "arch": self.arch,
            "language": self.language,
            "training": training,
            "inventory": self.inventory.records(),
            "vocabulary": self._tagger.vocabulary if self._tagger else [],
        }
        with replacing(folder / MANIFEST) as partial:
            partial.write_text(json.dumps(manifest, ensure_ascii=False), "utf-8")
            if self._tagger:
                import safetensors.torch

                with replacing(folder / WEIGHTS) as weights:
                    weights.write_bytes(safetensors.torch.save(self._tagger.network.state_dict()))
                    (folder / MANIFEST).unlink(missing_ok=True)
        if not self._tagger:
            (folder / WEIGHTS).unlink(missing_ok=True)

    def _shares(self, word: str) -> list[float]:
        counts = [sense.count for sense in self.inventory.words[word]]
        return [count / sum(counts) for count in counts]


def load_sense_model(folder: str | os.PathLike[str]) -> SenseModel:
    folder = Path(folder)
    if not os.path.isfile(folder / MANIFEST):  # noqa: PTH113
        raise ModelError(f"{folder} holds no sense model. Make one with picsense train-senses")
    with opening(folder, FORMAT, RuntimeError, name=MANIFEST) as about:
        words = {record["word"]: parse_senses(record) for record in about["inventory"]}
        arch, inventory = ARCHS[ARCHS.index(about["arch"])], Inventory(about["language"], words)
        tagger = None if arch == "mfs" else _load_tagger(folder, about, inventory)
    return SenseModel(arch, inventory, tagger)


def _load_tagger(folder: Path, about: Mapping[str, Any], inventory: Inventory) -> SenseTagger:
    import safetensors.torch

    from picsense.senses.learnt.tagged import SenseTagger

    tagger = SenseTagger(inventory, about["vocabulary"], about["arch"] == "mlt")
    try:
        tagger.network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    except safetensors.SafetensorError as error:
        raise ValueError(error) from error
    return tagger
