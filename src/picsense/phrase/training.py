"""From parallel text to the folder of a tuned phrase-based system."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import read_lines
from picsense.metrics.overlap import Bleu
from picsense.models.corpus import check_whole_words
from picsense.models.runs import File, Texts, claimed, digest, earlier_result, write_record
from picsense.models.settings import PhraseSettings
from picsense.phrase.learning import learn
from picsense.phrase.system import System
from picsense.phrase.tuning import tuning_rounds

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Round:
    number: int
    """0 is before any tuning."""
    seconds: float
    """Since the run began."""
    valid_bleu: float


@dataclass(frozen=True)
class PhraseResult:
    epochs: list[Round]
    valid_bleu: float
    """That of the best round, whose weights the system has."""


def train_phrases(
    settings: PhraseSettings,
    texts: Texts,
    monolingual: Sequence[File],
    output: Path,
    threads: int | None,
    on_update: Callable[[int, int], None],
) -> PhraseResult:
    """It takes a minute, so a run that was stopped starts again."""
    more = [read_lines(Path(path)) for path in monolingual]
    for path, lines in zip(monolingual, more, strict=True):
        check_whole_words(Path(path), lines)
        if not any(map(str.strip, lines)):
            raise InputError(f"{path} holds no text. Leave it out of --monolingual")
    recipe = {**asdict(settings), **texts.recipe(), "monolingual_text": digest(more)}
    with claimed(output):
        if earlier := earlier_result(output, recipe):
            log.info("%s is trained already.", output)
            return PhraseResult([Round(**r) for r in earlier["epochs"]], earlier["valid_bleu"])
        write_record(output, recipe, None)
        system, result = _train(settings, texts, more, threads, on_update)
        system.save(output)
        write_record(output, recipe, asdict(result))
    return result


def _train(
    settings: PhraseSettings,
    texts: Texts,
    more: Sequence[Sequence[str]],
    threads: int | None,
    on_update: Callable[[int, int], None],
) -> tuple[System, PhraseResult]:
    start, steps = time.monotonic(), settings.epochs + 2
    on_update(0, steps)
    log.info("Aligning words, and counting phrases and n-grams.")
    extra = [line for lines in more for line in texts.target.adopt(lines) if line.strip()]
    best = learn(texts.corpus, extra, texts.source, texts.target, settings)
    on_update(1, steps)
    bleu = Bleu(texts.target.tokenised, texts.target.language or "")
    rounds: list[Round] = []
    for number, (system, score) in enumerate(
        tuning_rounds(best, texts.valid, bleu, settings, threads)
    ):
        if all(score > earlier.valid_bleu for earlier in rounds):
            best = system
        rounds.append(Round(number, time.monotonic() - start, score))
        log.info("Tuning, round %d/%d: validation BLEU %.1f", number, settings.epochs, score)
        on_update(number + 2, steps)
    return best, PhraseResult(rounds, max(each.valid_bleu for each in rounds))
