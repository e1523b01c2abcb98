"""Training a generator of any architecture."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from picsense.errors import InputError, require
from picsense.machine import check_device
from picsense.models.runs import File, Texts
from picsense.models.settings import PhraseSettings, Settings

if TYPE_CHECKING:
    from picsense.models.loop import Result
    from picsense.phrase.training import PhraseResult


def train(
    settings: Settings | PhraseSettings,
    source: File,
    target: File,
    valid_source: File,
    valid_target: File,
    output: File,
    *,
    from_model: File | None = None,
    monolingual: File | Sequence[File] = (),
    source_language: str | None = None,
    target_language: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    on_update: Callable[[int, int], None] = lambda done, total: None,
) -> Result | PhraseResult:
    """Train a model into `output`. The same call finishes a stopped run, and skips a finished one.

    A language that is not given is read from the file's name, as in `train.de`. `monolingual` is
    more text in the target language, for a phrase-based system's language models.
    """
    if (settings.arch == "adapters") != bool(from_model):
        raise InputError("give either an architecture or a pretrained model to fine-tune")
    files = source, target, valid_source, valid_target
    if isinstance(settings, Settings):
        if monolingual:
            raise InputError("only --arch phrase can use --monolingual text")
        require("train", "sacrebleu", "matplotlib", *(["peft"] if from_model else []))
        from picsense.models import training

        return training.train(
            settings,
            *files,
            output,
            from_model=from_model,
            source_language=source_language,
            target_language=target_language,
            device=device,
            threads=threads,
            on_update=on_update,
        )
    check_device(device)
    require("phrase", "thot", "numba", "sacrebleu")
    from picsense.phrase.training import train_phrases

    if isinstance(monolingual, str) or not isinstance(monolingual, Sequence):
        monolingual = [monolingual]
    texts = Texts.read(files, (source_language, target_language))
    return train_phrases(settings, texts, monolingual, Path(output), threads, on_update)
