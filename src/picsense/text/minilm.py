"""all-MiniLM-L6-v2: English sentences as unit vectors."""

import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from picsense.downloads import converted, fetch, loading, onnx_session
from picsense.machine import cores

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    from picsense.types import Vectors

MODEL = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384

_WEIGHTS = "onnx/model_quantized.onnx"


def embed_sentences(texts: Sequence[str]) -> Vectors:
    """One vector a text. Each runs alone, so int8 scaling cannot tie it to its neighbours."""
    tokenizer, session = sentence_encoder()

    def embed(text: str) -> Vectors:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector: Vectors = session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    with ThreadPoolExecutor(cores()) as pool:
        vectors = pool.map(embed, texts) if len(texts) > 1 else map(embed, texts)
        return np.array(list(vectors), np.float32).reshape(-1, WIDTH)


@cache
def sentence_encoder() -> tuple[Tokenizer, InferenceSession]:
    from tokenizers import Tokenizer

    folder = converted(MODEL, "onnx-int8", _copy)
    with loading(folder):
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    return tokenizer, onnx_session(folder)


def _copy(folder: Path) -> None:
    source = fetch(MODEL, [_WEIGHTS])
    shutil.copyfile(source / _WEIGHTS, folder / "model.onnx")
    shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
