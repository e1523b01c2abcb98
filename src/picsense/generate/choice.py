"""Which generator serves a model."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from picsense.downloads import own_folder
from picsense.errors import ModelError, require
from picsense.generate.own import OwnGenerator
from picsense.generate.pretrained import T5, PretrainedGenerator, asks_for_gpu
from picsense.generate.prompted import BEAM
from picsense.generate.subwords import Subwords
from picsense.models import MANIFEST, RECORD
from picsense.models.manifest import arch_of
from picsense.models.prompts import is_usual_t5
from picsense.types import Generator

if TYPE_CHECKING:
    from picsense.generate.phrases import PhraseGenerator


class LimitedGenerator(Generator, Protocol):
    def check_length(self, text: str) -> None:
        """Raise `InputError` if a sentence is too long for the model."""


class CaptionGenerator(LimitedGenerator, Protocol):
    @property
    def subwords(self) -> Subwords: ...


def load_generator(model: str, source: str, target: str, device: str) -> CaptionGenerator:
    if is_phrase_based(model):
        return OwnGenerator(phrase_generator(model, BEAM), model, source, target)
    if is_own(model):
        from picsense.generate.trained import Ensemble

        return OwnGenerator(Ensemble([model], device, BEAM), model, source, target)
    folder = own_folder(model)
    if (is_usual_t5(model, folder) if folder else model == T5) and not asks_for_gpu(device):
        from picsense.generate.t5 import T5Generator

        return T5Generator(model, source, target)
    return PretrainedGenerator(model, source, target, device, quick=True)


def phrase_generator(
    model: str | os.PathLike[str], n: int, beam: int | None = None, threads: int | None = None
) -> PhraseGenerator:
    require("phrase", "numba")
    from picsense.generate.phrases import PhraseGenerator

    return PhraseGenerator(model, n, beam, threads)


def is_phrase_based(model: str | os.PathLike[str]) -> bool:
    return is_own(model) and arch_of(Path(model)) == "phrase"


def is_own(model: str | os.PathLike[str]) -> bool:
    """Whether `picsense train` made the model from nothing, as against a T5 or Marian model."""
    folder = Path(model)
    if (folder / MANIFEST).is_file():
        return True
    if (folder / RECORD).is_file() and not (folder / "config.json").is_file():
        raise ModelError(f"{model} has not finished training. Run its training command again")
    return False
