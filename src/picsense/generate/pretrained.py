"""Beam search with a pretrained T5 or Marian model, through CTranslate2 in int8."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any

from picsense.downloads import converted, fetch
from picsense.errors import ModelError
from picsense.generate.prompted import (
    BEAM,
    END,
    MOST_PIECES,
    MOST_WORKERS,
    Prompted,
    save_vocabulary,
)
from picsense.generate.subwords import SentencePieces
from picsense.machine import check_device, cores, spare_the_allocator
from picsense.models.prompts import model_type
from picsense.types import Candidate, Segment

if TYPE_CHECKING:
    import ctranslate2

log = logging.getLogger(__name__)

T5 = "google-t5/t5-base"
T5_TARGETS = ("de", "fr")
NARROW_BEAM = 3

_CPU_BATCH, _NARROW_CPU_BATCH, _GPU_BATCH = 16, 48, 128


def default_model(source: str, target: str) -> str:
    if source == "en" and target in T5_TARGETS:
        return T5
    return f"Helsinki-NLP/opus-mt-{source}-{target}"


class PretrainedGenerator(Prompted):
    """With `quick`, the whole beam serves only the segments that are `wide`."""

    def __init__(
        self,
        model: str,
        source: str,
        target: str,
        device: str = "auto",
        beam: int = BEAM,
        quick: bool = False,
        threads: int | None = None,
    ) -> None:
        folder = converted(model, "ct2-int8", lambda folder: _convert(model, folder))
        super().__init__(model, folder, source, target)
        self._model, self._beam, self._quick = model, beam, quick
        self._translator = _load(folder, device, threads or cores())

    def generate(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        asked = [(segment.text, self._quick and not segment.wide) for segment in segments]
        pending = {
            narrow: self._search([text for text, own in asked if own == narrow], narrow)
            for narrow in (False, True)
        }
        return [self._candidates(pending[narrow][text].result()) for text, narrow in asked]

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[float]:
        """The log-probability of each target, given its source."""
        written = self.subwords
        if isinstance(written, SentencePieces):
            written = SentencePieces(fetch(self._model) / "target.spm")
        results = self._translator.score_batch(
            list(map(self._source, sources)),
            list(map(written.encode, targets)),
            max_batch_size=_CPU_BATCH,
            max_input_length=MOST_PIECES,
        )
        return [sum(result.log_probs) for result in results]

    def _search(self, texts: Sequence[str], narrow: bool) -> dict[str, Any]:
        """The pending result for each text."""
        sources = {text: self._source(text) for text in texts}
        ranked = sorted(sources, key=lambda text: -len(sources[text]))
        workers = self._translator.num_translators
        size = _NARROW_CPU_BATCH if narrow else _CPU_BATCH
        size = size if self._translator.device == "cpu" else _GPU_BATCH
        pending: dict[str, Any] = {}
        for cards in batched(ranked, size * workers):
            # Dealt out like cards, a round of sentences keeps every worker busy equally long.
            for hand in (cards[i::workers] for i in range(min(workers, len(cards)))):
                results = self._submit([sources[text] for text in hand], narrow)
                pending.update(zip(hand, results, strict=True))
        return pending

    def _submit(self, sources: list[list[str]], narrow: bool) -> Any:
        beam = NARROW_BEAM if narrow else self._beam
        return self._translator.translate_batch(
            sources,
            asynchronous=True,
            beam_size=beam,
            num_hypotheses=beam,
            # Or short hypotheses may end the search before a better, longer one is done.
            patience=1 if narrow else 2 if beam > BEAM else 1.5,
            max_input_length=0,
            max_decoding_length=max(map(self._longest, sources)),
            disable_unk=True,
            return_scores=True,
            return_end_token=True,
        )

    def _candidates(self, result: ctranslate2.TranslationResult) -> list[Candidate]:
        found = zip(result.hypotheses, result.scores, strict=True)
        return [self._candidate(pieces, score, rank) for rank, (pieces, score) in enumerate(found)]


def asks_for_gpu(device: str) -> bool:
    import ctranslate2

    check_device(device)
    return device == "cuda" or (device == "auto" and ctranslate2.get_cuda_device_count() > 0)


@lru_cache(maxsize=1)  # T5 serves German and French alike.
def _load(folder: Path, device: str, threads: int) -> ctranslate2.Translator:
    import ctranslate2

    if asks_for_gpu(device):
        try:
            translator = ctranslate2.Translator(str(folder), "cuda", compute_type="auto")
            translator.translate_batch([[END]], max_decoding_length=1)  # cuBLAS loads only now.
            return translator
        except (RuntimeError, ValueError) as error:
            if device == "cuda":
                raise ModelError(f"cannot use the GPU ({error}). Try --device cpu") from error
            log.warning("Using the CPU, since the GPU cannot be used (%s).", error)
    spare_the_allocator()
    workers = min(threads, MOST_WORKERS)
    try:
        return ctranslate2.Translator(
            str(folder),
            compute_type="int8",
            inter_threads=workers,
            intra_threads=threads // workers,
        )
    except RuntimeError as error:
        raise ModelError(f"cannot load {folder} ({error}). Delete it and run again") from error


def _convert(model: str, folder: Path) -> None:
    source = fetch(model)
    model_type(model, source)  # Refuses any other kind before the slow imports.

    from ctranslate2.converters import TransformersConverter

    TransformersConverter(str(source)).convert(str(folder), quantization="int8", force=True)
    save_vocabulary(model, source, folder)
