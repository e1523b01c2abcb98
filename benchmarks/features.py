"""`picsense features`: its speed and its agreement with ResNet-50 in `transformers`, the cost of
bfloat16, and with --crops the choice of preparation. Times are CPU time on one thread."""

import argparse
import re
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from corpora import DATA
from PIL import Image
from safetensors.torch import load_file
from transformers import ConvNextImageProcessorPil, ResNetConfig, ResNetModel

from picsense.downloads import fetch
from picsense.formats.multi30k import Multi30k
from picsense.types import Picture
from picsense.vision.imagenet import MODELS, Network
from picsense.vision.pictures import load_picture

BATCH = 8


def peer_network() -> ResNetModel:
    """With the same weights, under the names that `transformers` has for them."""
    weights = {}
    for key, value in load_file(fetch(MODELS["resnet50"]) / "model.safetensors").items():
        if key.startswith("fc."):
            continue
        key = re.sub(r"^(conv|bn)1", r"embedder.embedder.\1", key)
        key = re.sub(r"^layer(\d)", lambda m: f"encoder.stages.{int(m[1]) - 1}.layers", key)
        key = re.sub(r"(conv|bn)(\d)", lambda m: f"layer.{int(m[2]) - 1}.{m[1]}", key)
        key = key.replace("downsample.0", "shortcut.conv").replace("downsample.1", "shortcut.bn")
        weights[key.replace(".conv.", ".convolution.").replace(".bn.", ".normalization.")] = value
    network = ResNetModel(ResNetConfig()).eval()
    network.load_state_dict(weights)
    return network


def cosines(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def timed(run: Callable[[list[Path]], np.ndarray], paths: list[Path]) -> tuple[float, np.ndarray]:
    """Milliseconds a picture, decoding included, and the vectors."""
    run(paths[:BATCH])
    start = time.process_time()
    vectors = np.concatenate([run(paths[i : i + BATCH]) for i in range(0, len(paths), BATCH)])
    return 1000 * (time.process_time() - start) / len(paths), vectors


def ours(name: str, exact: bool) -> Callable[[list[Path]], np.ndarray]:
    network = Network(name, exact)
    return lambda paths: network.embed([load_picture(path, crop=True) for path in paths], 1)


def speed(paths: list[Path]) -> None:
    peer = peer_network()
    processor = ConvNextImageProcessorPil(
        size={"shortest_edge": 224},
        crop_pct=224 / 256,
        resample=Image.Resampling.LANCZOS,
        image_mean=[0.485, 0.456, 0.406],
        image_std=[0.229, 0.224, 0.225],
    )

    @torch.inference_mode()
    def run_peer(batch: list[Path]) -> np.ndarray:
        inputs = processor([Image.open(path).convert("RGB") for path in batch], return_tensors="pt")
        return peer(**inputs).pooler_output.flatten(1).numpy()

    base, expected = timed(run_peer, paths)
    print(f"resnet50 in transformers, float32: {base:.0f} ms")
    for exact in (True, False):
        own, vectors = timed(ours("resnet50", exact), paths)
        print(
            f"resnet50, {'float32' if exact else 'default'}: {own:.0f} ms, {base / own:.1f} times "
            f"as fast, lowest cosine to the peer {cosines(vectors, expected).min():.5f}"
        )
    (slow, full), (fast, short) = (timed(ours("vgg16", exact), paths) for exact in (True, False))
    print(
        f"vgg16: float32 {slow:.0f} ms, default {fast:.0f} ms, largest change of a probability "
        f"{abs(full - short).max():.3f}, same top class {sum(full.argmax(1) == short.argmax(1))} "
        f"of {len(paths)}"
    )


def crops(paths: list[Path], official: np.ndarray) -> None:
    network = Network("resnet50")
    for name, (width, height, resampling) in {
        "as they are": (224, 224, Image.Resampling.BILINEAR),
        "256 and crop, bilinear": (196, 196, Image.Resampling.BILINEAR),
        "256 and crop, Lanczos": (196, 196, Image.Resampling.LANCZOS),
        "stretched to 4:3 first, Lanczos": (147, 196, Image.Resampling.LANCZOS),
    }.items():
        box = 112 - width / 2, 112 - height / 2, 112 + width / 2, 112 + height / 2
        images = (Image.open(p).convert("RGB").resize((224, 224), resampling, box) for p in paths)
        vectors = network.embed([Picture(np.asarray(image)) for image in images], 1)
        print(f"{name}: mean cosine {cosines(vectors, official).mean():.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crops", action="store_true")
    torch.set_num_threads(1)
    files = [DATA / "pictures" / name for name in Multi30k(DATA / "multi30k").pictures("test2016")]
    rows = [row for row, path in enumerate(files) if path.exists()][::5][:48]
    if parser.parse_args().crops:
        stored = np.load(DATA / "features/test_2016_flickr-resnet50-avgpool.npy")
        crops([files[row] for row in rows], stored[rows].astype(np.float32))
    else:
        speed([files[row] for row in rows[:32]])
