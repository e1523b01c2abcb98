"""Beam search with a pretrained T5 or Marian model, through CTranslate2 in int8."""

from __future__ import annotations

import json
import logging
import math
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from picsense.downloads import converted, fetch
from picsense.errors import InputError, ModelError
from picsense.generate.subwords import SentencePieces, Subwords, T5Subwords
from picsense.machine import cores
from picsense.text.languages import LANGUAGES
from picsense.types import Candidate, Segment

if TYPE_CHECKING:
    import ctranslate2

log = logging.getLogger(__name__)

T5 = "google-t5/t5-base"
BEAM = 4

_END = "</s>"
_CPU_BATCH, _GPU_BATCH = 16, 128
_MOST_WORKERS = 8  # Each holds a batch of its own in memory.
_MOST_PIECES = 500  # Marian has 512 positions.


def default_model(source: str, target: str) -> str:
    if source == "en" and target in ("de", "fr"):
        return T5
    return f"Helsinki-NLP/opus-mt-{source}-{target}"


class PretrainedGenerator:
    """Candidates with the features `model`, the log-probability per piece, and `unfinished`."""

    def __init__(
        self, model: str, source: str, target: str, device: str = "auto", beam: int = BEAM
    ) -> None:
        folder = converted(model, "ct2-int8", lambda folder: _convert(model, folder))
        about = json.loads((folder / "about.json").read_text("utf-8"))
        self.subwords: Subwords
        if about["type"] == "t5":
            self.subwords = T5Subwords(folder)
            self._prefix = self.subwords.encode(_t5_prefix(model, about, source, target))
        else:
            self.subwords = SentencePieces(folder / "source.spm")
            self._prefix = _marian_prefix(model, about, source, target)
        self._beam = beam
        self._translator = _load(folder, device)

    def generate(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        texts = list(dict.fromkeys(segment.text for segment in segments))
        if not texts:
            return []
        sources = [self.subwords.encode(text) for text in texts]
        batch = _CPU_BATCH if self._translator.device == "cpu" else _GPU_BATCH
        results = self._translator.translate_batch(
            [[*self._prefix, *pieces, _END] for pieces in sources],
            max_batch_size=min(batch, math.ceil(len(texts) / self._translator.num_translators)),
            beam_size=self._beam,
            num_hypotheses=self._beam,
            max_input_length=0,
            max_decoding_length=min(3 * max(map(len, sources)) + 10, _MOST_PIECES),
            disable_unk=True,
            return_scores=True,
            return_end_token=True,
        )
        by_text = dict(zip(texts, results, strict=True))
        return [self._candidates(by_text[segment.text]) for segment in segments]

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
                features={"model": score, "unfinished": float(pieces[-1:] != [_END])},
            )
            for rank, (pieces, score) in enumerate(
                zip(result.hypotheses, result.scores, strict=True)
            )
        ]


def _load(folder: Path, device: str) -> ctranslate2.Translator:
    import ctranslate2

    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f"'{device}' is not a device; choose auto, cpu or cuda")
    if device == "cuda" or (device == "auto" and ctranslate2.get_cuda_device_count()):
        try:
            translator = ctranslate2.Translator(str(folder), "cuda", compute_type="auto")
            translator.translate_batch([[_END]], max_decoding_length=1)  # cuBLAS loads only now.
            return translator
        except (RuntimeError, ValueError) as error:
            if device == "cuda":
                raise ModelError(f"cannot use the GPU ({error}). Try --device cpu") from error
            log.warning("Using the CPU, since the GPU cannot be used (%s).", error)
    workers = min(cores(), _MOST_WORKERS)
    try:
        return ctranslate2.Translator(
            str(folder),
            compute_type="int8",
            inter_threads=workers,
            intra_threads=cores() // workers,
        )
    except RuntimeError as error:
        raise ModelError(f"cannot load {folder} ({error}). Delete it and run again") from error


def _t5_prefix(model: str, about: dict[str, Any], source: str, target: str) -> str:
    """Asked for a language that it never learnt, T5 answers in German, so refuse that."""
    prefixes: dict[str, str] = about["prefixes"]
    if (pair := f"{source}_to_{target}") in prefixes:
        return prefixes[pair]
    if prefixes or not {source, target} <= LANGUAGES.keys():
        raise _wrong_pair(model, source, target)
    return f"translate {LANGUAGES[source].name} to {LANGUAGES[target].name}: "


def _marian_prefix(model: str, about: dict[str, Any], source: str, target: str) -> list[str]:
    """A model with several target languages takes the one wanted as its first piece."""
    for wanted, stated in ((source, about["source"]), (target, about["target"])):
        if any(stated in (code, known.iso3) for code, known in LANGUAGES.items() if code != wanted):
            raise _wrong_pair(model, source, target)
    if not about["targets"]:
        return []
    codes = [target, LANGUAGES[target].iso3] if target in LANGUAGES else [target]
    if tags := [f">>{code}<<" for code in codes if f">>{code}<<" in about["targets"]]:
        return tags[:1]
    raise _wrong_pair(model, source, target)


def _wrong_pair(model: str, source: str, target: str) -> ModelError:
    return ModelError(f"{model} does not translate {source} to {target}. Choose another --model")


def _convert(model: str, folder: Path) -> None:
    source = fetch(model)
    if not (source / "config.json").is_file():
        raise ModelError(f"{model} has no config.json, so it is not a T5 or Marian model")
    config = json.loads((source / "config.json").read_text("utf-8"))
    about: dict[str, Any] = {"type": config.get("model_type")}
    if about["type"] not in ("t5", "marian"):
        raise ModelError(f"{model} is of type {about['type']}; --model takes T5 or Marian")

    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    TransformersConverter(str(source)).convert(str(folder), quantization="int8", force=True)
    tokenizer = AutoTokenizer.from_pretrained(source)
    if about["type"] == "t5":
        tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
        about["prefixes"] = {
            task.removeprefix("translation_"): settings["prefix"]
            for task, settings in (config.get("task_specific_params") or {}).items()
            if task.startswith("translation_")
        }
    else:
        shutil.copyfile(source / "source.spm", folder / "source.spm")
        about["source"], about["target"] = tokenizer.source_lang, tokenizer.target_lang
        about["targets"] = [piece for piece in tokenizer.get_vocab() if piece.startswith(">>")]
    (folder / "about.json").write_text(json.dumps(about), "utf-8")
