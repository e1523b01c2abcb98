"""SigLIP 2: pictures and descriptions as unit vectors in one space."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from picsense.downloads import converted, fetch, loading, onnx_session, quiet
from picsense.errors import PictureError
from picsense.machine import cores, has_fast_bfloat16
from picsense.types import Picture

if TYPE_CHECKING:
    from onnx import GraphProto
    from onnxruntime import InferenceSession

    from picsense.types import Vectors

MODEL = "google/siglip2-base-patch16-224"
NAME = "siglip"
WIDTH = 768
LOGIT_SCALE = 112.67
"""The model's own factor from a cosine to log-odds."""

_TEXT_LENGTH = 64  # The text encoder reads its last position, so shorter padding gives noise.
_SPIKY_BLOCKS = (5, 9)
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
    dtype = torch.bfloat16 if has_fast_bfloat16() else torch.float32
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
        return onnx_session(converted(MODEL, "onnx", _export), providers=[_CUDA])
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

    The fast kernel has one scale for a whole input, and 7-bit weights, since 8 overflow on
    processors without VNNI. One scale cannot span what each block's second feed-forward layer
    reads, so there each patch is first divided by its peak. Two of those layers have peaks of a
    hundred times the usual, and take the slower kernel that scales block by block.
    """
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    _export(folder)
    path = folder / "model.onnx"
    model = onnx.load(path)
    weights = {w.name for w in model.graph.initializer if list(w.dims) == [4 * WIDTH, WIDTH]}
    narrowing = [node.name for node in model.graph.node if weights & set(node.input)]
    spiky = [narrowing[block] for block in _SPIKY_BLOCKS]
    _level_rows(model.graph, {*narrowing} - {*spiky})
    quantize_dynamic(
        model,
        path,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        nodes_to_exclude=spiky,
    )
    blockwise = MatMulNBitsQuantizer(
        onnx.load(path), bits=8, block_size=128, is_symmetric=True, accuracy_level=4
    )
    blockwise.process()
    blockwise.model.save_model_to_file(str(path))


def _level_rows(graph: GraphProto, products: set[str]) -> None:
    """Make each of these nodes compute `(x / peak) @ w * peak`, with a peak for each row of x.

    A peak is at least 1. Some rows have next to nothing above 0, and their dips would blow up.
    """
    from onnx.helper import make_node
    from onnx.numpy_helper import from_array

    graph.initializer.append(from_array(np.array([-1], np.int64), "last_axis"))
    graph.initializer.append(from_array(np.array(1, np.float32), "least_peak"))
    for place in reversed([i for i, node in enumerate(graph.node) if node.name in products]):
        node = graph.node[place]
        x, y, peak = node.input[0], node.output[0], f"{node.name}.peak"
        node.input[0], node.output[0] = f"{x}.level", f"{y}.level"
        graph.node.insert(place + 1, make_node("Mul", [f"{y}.level", peak], [y]))
        graph.node.insert(place, make_node("Div", [x, peak], [f"{x}.level"]))
        graph.node.insert(place, make_node("Max", [f"{peak}.raw", "least_peak"], [peak]))
        graph.node.insert(place, make_node("ReduceMax", [x, "last_axis"], [f"{peak}.raw"]))
