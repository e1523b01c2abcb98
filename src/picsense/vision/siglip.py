"""SigLIP 2: pictures and descriptions as unit vectors in one space."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from picsense.downloads import converted, fetch, loading, onnx_session, quiet
from picsense.errors import PictureError
from picsense.machine import cores, has_native_bfloat16
from picsense.types import Picture

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

    from picsense.types import Vectors

MODEL = "google/siglip2-base-patch16-224"
NAME = "siglip"
WIDTH = 768
LOGIT_SCALE = 112.67
"""The model's own factor from a cosine to log-odds."""

_TEXT_LENGTH = 64  # The text encoder reads its last position, so shorter padding gives noise.
_CUDA = "CUDAExecutionProvider"


def embed_pictures(pictures: Sequence[Picture], threads: int | None = None) -> Vectors:
    """One vector a picture. Each runs alone, so int8 scaling cannot tie it to its neighbours."""
    if unseen := [p for p in dict.fromkeys(pictures) if NAME not in p.features]:
        if not all(picture.pixels.size for picture in unseen):
            raise PictureError("the senses need a picture's pixels, or its features from siglip")
        session = picture_encoder()

        def look(picture: Picture) -> None:
            pixels = picture.pixels.astype(np.float32).transpose(2, 0, 1)[None] / 127.5 - 1
            vector = session.run(None, {"pixels": pixels})[0][0]
            picture.features[NAME] = vector / np.linalg.norm(vector)

        with ThreadPoolExecutor(threads or cores()) as pool:
            list(pool.map(look, unseen))
    return np.array([p.features[NAME] for p in pictures], np.float32).reshape(-1, WIDTH)


def embed_descriptions(texts: Sequence[str]) -> Vectors:
    """One vector a text. This loads PyTorch and the text encoder, so keep the results."""
    import torch
    from transformers import AutoTokenizer, SiglipTextModel

    folder = text_encoder_folder()
    dtype = torch.bfloat16 if has_native_bfloat16() else torch.float32
    with loading(folder), quiet():
        tokenizer = AutoTokenizer.from_pretrained(folder)
        model = SiglipTextModel.from_pretrained(folder, dtype=dtype)
    ids = tokenizer(
        [text.lower() for text in texts],
        padding="max_length",
        max_length=_TEXT_LENGTH,
        truncation=True,
        return_tensors="pt",
    ).input_ids
    with torch.inference_mode():
        vectors = torch.cat([model(batch).pooler_output.float() for batch in ids.split(16)])
    return torch.nn.functional.normalize(vectors).numpy()


def text_encoder_folder() -> Path:
    return converted(MODEL, "text", _save_text_encoder)


@cache
def picture_encoder() -> InferenceSession:
    import onnxruntime

    if _CUDA in onnxruntime.get_available_providers():
        return onnx_session(converted(MODEL, "onnx", _export), [_CUDA])
    return onnx_session(converted(MODEL, "onnx-int8", _quantise))


def _save_text_encoder(folder: Path) -> None:
    import torch
    from transformers import AutoTokenizer, SiglipTextModel

    source = fetch(MODEL)
    SiglipTextModel.from_pretrained(source, dtype=torch.bfloat16).save_pretrained(folder)
    AutoTokenizer.from_pretrained(source).save_pretrained(folder)


def _export(folder: Path) -> None:
    import onnx
    import torch
    from transformers import SiglipVisionModel

    encoder = SiglipVisionModel.from_pretrained(fetch(MODEL)).eval()
    side = encoder.config.image_size
    program = torch.onnx.export(
        encoder,
        (torch.zeros(1, 3, side, side),),
        input_names=["pixels"],
        output_names=["patches", "vector"],
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    del model.graph.output[0]
    del model.graph.value_info[:]  # The quantiser infers shapes again, and trips over these.
    onnx.save(model, folder / "model.onnx")


def _quantise(folder: Path) -> None:
    """Export with int8 matrices.

    The input of each block's second feed-forward layer has outliers that one scale for the whole
    tensor cannot span, so those layers are scaled block by block. The rest take the faster kernel,
    with 7-bit weights, since 8 overflow on processors without VNNI.
    """
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    _export(folder)
    path = folder / "model.onnx"
    model = onnx.load(path)
    narrowing = {w.name for w in model.graph.initializer if list(w.dims) == [4 * WIDTH, WIDTH]}
    quantize_dynamic(
        model,
        path,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        nodes_to_exclude=[node.name for node in model.graph.node if narrowing & set(node.input)],
    )
    blockwise = MatMulNBitsQuantizer(
        onnx.load(path), bits=8, block_size=128, is_symmetric=True, accuracy_level=4
    )
    blockwise.process()
    blockwise.model.save_model_to_file(str(path))
