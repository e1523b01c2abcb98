"""Beam search with a pretrained T5 or Marian model, through CTranslate2 in int8."""

import json
import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any

from picsense.downloads import converted, fetch
from picsense.errors import InputError, ModelError
from picsense.generate.shortlist import MAP, write_map
from picsense.generate.subwords import SentencePieces, Subwords, T5Subwords
from picsense.machine import check_device, cores, spare_the_allocator
from picsense.models.prompts import describe, model_type, prompt
from picsense.types import Candidate, Segment

if TYPE_CHECKING:
    import ctranslate2

log = logging.getLogger(__name__)

T5 = "google-t5/t5-base"
T5_TARGETS = ("de", "fr")
BEAM = 4
NARROW_BEAM = 3

_END = "</s>"
_CPU_BATCH, _NARROW_CPU_BATCH, _GPU_BATCH = 16, 48, 128
_MOST_WORKERS = 8  # Each holds a batch of its own in memory.
_MOST_PIECES = 500  # Marian has 512 positions.


def default_model(source: str, target: str) -> str:
    if source == "en" and target in T5_TARGETS:
        return T5
    return f"Helsinki-NLP/opus-mt-{source}-{target}"


class PretrainedGenerator:
    """Candidates with the features `F0`, the log-probability; `length`, in pieces; `model`, their
    quotient; and `unfinished`.

    With `quick`, the whole beam serves only the segments that are `wide`. The others get a narrow
    one, and from T5 itself a shortlist of pieces.
    """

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
        about = json.loads((folder / "about.json").read_text("utf-8"))
        self.subwords: Subwords
        if about["type"] == "t5":
            self.subwords = T5Subwords(folder)
            self._prefix = self.subwords.encode(prompt(model, about, source, target))
        else:
            self.subwords = SentencePieces(folder / "source.spm")
            self._prefix = prompt(model, about, source, target).split()
        if model == T5 and not (folder / MAP).exists():
            asks = {to: self.subwords.encode(prompt(model, about, "en", to)) for to in T5_TARGETS}
            with suppress(InputError):  # A cache that cannot be written only costs time.
                write_map(folder, asks)
        self._model, self._beam, self._quick = model, beam, quick
        self._has_shortlist = model == T5 and target in T5_TARGETS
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
            [[*self._prefix, *self.subwords.encode(text), _END] for text in sources],
            list(map(written.encode, targets)),
            max_batch_size=_CPU_BATCH,
            max_input_length=_MOST_PIECES,
        )
        return [sum(result.log_probs) for result in results]

    def _search(self, texts: Sequence[str], narrow: bool) -> dict[str, Any]:
        """The pending result for each text."""
        sources = {text: self.subwords.encode(text) for text in texts}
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
            [[*self._prefix, *pieces, _END] for pieces in sources],
            asynchronous=True,
            beam_size=beam,
            num_hypotheses=beam,
            # Or short hypotheses may end the search before a better, longer one is done.
            patience=1 if narrow else 2 if beam > BEAM else 1.5,
            use_vmap=narrow and self._has_shortlist,
            max_input_length=0,
            max_decoding_length=min(3 * max(map(len, sources)) + 10, _MOST_PIECES),
            disable_unk=True,
            return_scores=True,
            return_end_token=True,
        )

    def check_length(self, text: str) -> None:
        if (count := len(self.subwords.encode(text))) > _MOST_PIECES // 2:
            raise InputError(
                f"a sentence has {count} subwords and the limit is {_MOST_PIECES // 2}. "
                "Break it up with full stops or line breaks"
            )

    def _candidates(self, result: ctranslate2.TranslationResult) -> list[Candidate]:
        return [
            Candidate(
                self.subwords.decode([piece for piece in pieces if piece != _END]),
                system="beam",
                rank=rank,
                features={
                    "F0": score * len(pieces),
                    "length": len(pieces),
                    "model": score,
                    "unfinished": float(pieces[-1:] != [_END]),
                },
            )
            for rank, (pieces, score) in enumerate(
                zip(result.hypotheses, result.scores, strict=True)
            )
        ]


@lru_cache(maxsize=1)  # T5 serves German and French alike.
def _load(folder: Path, device: str, threads: int) -> ctranslate2.Translator:
    import ctranslate2

    check_device(device)
    if device == "cuda" or (device == "auto" and ctranslate2.get_cuda_device_count()):
        try:
            translator = ctranslate2.Translator(str(folder), "cuda", compute_type="auto")
            translator.translate_batch([[_END]], max_decoding_length=1)  # cuBLAS loads only now.
            return translator
        except (RuntimeError, ValueError) as error:
            if device == "cuda":
                raise ModelError(f"cannot use the GPU ({error}). Try --device cpu") from error
            log.warning("Using the CPU, since the GPU cannot be used (%s).", error)
    spare_the_allocator()
    workers = min(threads, _MOST_WORKERS)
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
    is_t5 = model_type(model, source) == "t5"

    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    TransformersConverter(str(source)).convert(str(folder), quantization="int8", force=True)
    tokenizer = AutoTokenizer.from_pretrained(source)
    if is_t5:
        tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    else:
        shutil.copyfile(source / "source.spm", folder / "source.spm")
    (folder / "about.json").write_text(json.dumps(describe(model, source, tokenizer)), "utf-8")
