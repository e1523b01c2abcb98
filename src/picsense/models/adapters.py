"""Fine-tuning T5 or Marian with low-rank adapters (Hu et al. 2022).

The frozen weights need no gradient and no optimiser state. The finished folder holds an ordinary
model with the adapters merged in, so it loads wherever the original does.
"""

import tempfile
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from picsense.downloads import fetch, quiet
from picsense.errors import InputError
from picsense.models import CHECKPOINTS
from picsense.models.batches import Pair, Pieces, padded, runs
from picsense.models.corpus import Corpus
from picsense.models.loss import Loss
from picsense.models.network import Dropout, trainable
from picsense.models.prompts import describe, model_type, prompt
from picsense.models.settings import Settings
from picsense.text.form import Form

FORMAT = 1

_MOST_PIECES = 512  # Marian has no more positions.
_CPU_BATCH, _GPU_BATCH = 1024, 16384  # Source pieces in a search.


class Adapted:
    def __init__(self, settings: Settings, model: str, source: Form, target: Form) -> None:
        if not (source.language and target.language):
            raise InputError("name the languages with --from and --to")
        if source.tokenised or target.tokenised:
            raise InputError(f"{model} reads and writes ordinary text, and this text is tokenised")
        self._folder, self._rank = fetch(model), settings.sizes["rank"]
        self._is_t5 = model_type(model, self._folder) == "t5"
        self._tokenizer = AutoTokenizer.from_pretrained(self._folder)
        about = describe(model, self._folder, self._tokenizer)
        self._prompt = prompt(model, about, source.language, target.language)
        self._pad = self._tokenizer.pad_token_id
        self.network = self._load()

    def encode(self, corpus: Corpus) -> list[Pair]:
        sources = self._tokenizer([self._prompt + text for text in corpus.sources]).input_ids
        targets = self._tokenizer(text_target=corpus.targets).input_ids
        if max(map(len, sources + targets)) > _MOST_PIECES:
            raise InputError(f"a line has over {_MOST_PIECES} subwords. Break it up")
        return list(zip(sources, targets, strict=True))

    def pad(self, pairs: Sequence[Pair]) -> tuple[Tensor, Tensor]:
        sides = zip(*pairs, strict=True)
        source, target = (padded(side, self.network.device, self._pad) for side in sides)
        return source, target

    def loss(self, source: Tensor, target: Tensor, drop: Dropout, loss: Loss) -> Tensor:
        model = self.network.get_base_model()
        mask = source != self._pad
        memory = model.get_encoder()(input_ids=source, attention_mask=mask).last_hidden_state
        hidden = model.get_decoder()(
            input_ids=model.prepare_decoder_input_ids_from_labels(target),
            encoder_hidden_states=drop(memory),
            encoder_attention_mask=mask,
            use_cache=False,
        ).last_hidden_state
        bias = None if self._is_t5 else model.final_logits_bias[0]
        if self._is_t5 and model.config.scale_decoder_outputs:
            hidden = hidden * model.config.d_model**-0.5
        vectors = model.get_output_embeddings().weight
        return loss(drop(hidden), vectors, target, self._pad, bias)

    def translate(self, sources: Sequence[Pieces], pool: Executor) -> list[str]:
        def translate_batch(batch: list[Pieces]) -> Any:
            source = padded(batch, self.network.device, self._pad)
            output = self.network.generate(
                input_ids=source,
                attention_mask=source != self._pad,
                num_beams=1,
                max_length=min(3 * source.shape[1], _MOST_PIECES),
            )
            return output.tolist()

        ranked = sorted(sources, key=len)
        size = _CPU_BATCH if self.network.device.type == "cpu" else _GPU_BATCH
        batches = [ranked[run] for run in runs([*map(len, ranked)], size)]
        outputs = [each for batch in pool.map(translate_batch, batches) for each in batch]
        texts = self._tokenizer.batch_decode(outputs, skip_special_tokens=True)
        by_source = dict(zip(map(tuple, ranked), texts, strict=True))
        return [by_source[tuple(source)] for source in sources]

    def save(self, weights: Tensor, folder: Path) -> None:
        """`config.json` goes last, so a folder that has one is whole."""
        self.network = self._load()  # Merged in bfloat16, small changes would be rounded away.
        nn.utils.vector_to_parameters(weights.cpu(), trainable(self.network))
        with tempfile.TemporaryDirectory(dir=folder / CHECKPOINTS) as partial, quiet():
            merged = self.network.merge_and_unload()
            merged.config.picsense_format = FORMAT
            merged.save_pretrained(partial)
            self._tokenizer.save_pretrained(partial)
            for path in sorted(Path(partial).iterdir(), key=lambda p: p.name == "config.json"):
                path.replace(folder / path.name)

    def _load(self) -> Any:
        # On short sentences, the fused attention is the slower one on a CPU.
        with quiet():
            base = AutoModelForSeq2SeqLM.from_pretrained(
                self._folder, dtype=torch.float32, attn_implementation="eager"
            )
        config = LoraConfig(r=self._rank, lora_alpha=self._rank, target_modules="all-linear")
        return get_peft_model(base, config).eval()  # The model's own dropout cannot be seeded.
