"""A model that `picsense train` made, as a translator of ordinary text."""

from collections.abc import Sequence
from typing import Protocol

from picsense.errors import ModelError
from picsense.generate.subwords import Subwords
from picsense.text.form import Form
from picsense.types import Candidate, Generator, Segment


class FormGenerator(Generator, Protocol):
    """Takes and gives text in the forms that it was trained on."""

    source: Form
    target: Form
    subwords: Subwords

    def check_length(self, text: str) -> None: ...


class OwnGenerator:
    """Text as people write it, in and out, whatever form the model was trained on."""

    def __init__(self, generator: FormGenerator, name: str, source: str, target: str) -> None:
        learnt = generator.source.language or source, generator.target.language or target
        if learnt != (source, target):
            raise ModelError(
                f"{name} translates {learnt[0]} to {learnt[1]}, not {source} to {target}. "
                "Choose another --model"
            )
        self._generator, self.subwords = generator, generator.subwords
        self._source = generator.source.spoken(source)
        self._target = generator.target.spoken(target)

    def generate(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        beams = self._generator.generate([Segment(self._source.apply(s.text)) for s in segments])
        for segment, beam in zip(segments, beams, strict=True):
            for candidate in beam:
                candidate.text = self._target.undo(candidate.text, segment.text)
        return beams

    def check_length(self, text: str) -> None:
        self._generator.check_length(text)
