"""The papers' ImageNet networks: ResNet-50 (He et al. 2016) and VGG-16 (Simonyan and Zisserman).

Both have torchvision's first weights, which the organisers' features come from.
"""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from picsense.downloads import converted, fetch, loading
from picsense.machine import cores, has_fast_bfloat16
from picsense.types import Picture

if TYPE_CHECKING:
    from torch import Tensor

    from picsense.types import Vectors

MODELS = {"resnet50": "timm/resnet50.tv_in1k", "vgg16": "timm/vgg16.tv_in1k"}
LABELS = "microsoft/resnet-50"
"""Any ImageNet model's configuration would do: all have the classes in one order."""

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_RESNET_BLOCKS = (3, 4, 6, 3)
_VGG_STAGES = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
_BATCH = 8  # More would push a layer's maps out of the processor's cache.


class Network:
    """`resnet50` gives pool5, and `vgg16` the softmax of FC8. `exact` rules out bfloat16."""

    def __init__(self, name: str, exact: bool = False) -> None:
        import torch
        from safetensors.torch import load_file

        precision = "bfloat16" if has_fast_bfloat16() and not exact else "float32"
        self._dtype = getattr(torch, precision)
        self._run = self._resnet if name == "resnet50" else self._vgg
        folder = converted(MODELS[name], precision, partial(_convert, MODELS[name], precision))
        with loading(folder):
            self._weights = {
                key: value.to(memory_format=torch.channels_last) if value.ndim == 4 else value
                for key, value in load_file(folder / "model.safetensors").items()
            }

    def embed(self, pictures: Sequence[Picture], threads: int | None = None) -> Vectors:
        """One vector for each picture from `load_picture(..., crop=True)`."""
        import torch

        before = torch.get_num_threads()
        torch.set_num_threads(threads or cores())
        try:
            with torch.inference_mode():
                pixels = torch.from_numpy(np.stack([picture.pixels for picture in pictures]))
                scaled = (pixels / 255 - torch.tensor(_MEAN)) / torch.tensor(_DEVIATION)
                # (pictures, RGB, height, width), and in memory still with the channels last
                return self._run(scaled.to(self._dtype).permute(0, 3, 1, 2)).numpy()
        finally:
            torch.set_num_threads(before)

    def _resnet(self, pictures: Tensor) -> Tensor:
        import torch

        def pool5(x: Tensor) -> Tensor:
            x = torch.max_pool2d(self._convolve("conv1", x, 2).relu_(), 3, 2, 1)
            for stage, blocks in enumerate(_RESNET_BLOCKS, 1):
                for block in range(blocks):
                    name, stride = f"layer{stage}.{block}", 2 if stage > 1 and not block else 1
                    y = self._convolve(f"{name}.conv1", x).relu_()
                    y = self._convolve(f"{name}.conv2", y, stride).relu_()
                    if not block:
                        x = self._convolve(f"{name}.downsample.0", x, stride)
                    x = self._convolve(f"{name}.conv3", y).add_(x).relu_()
            return x.float().mean((2, 3))

        return torch.cat([pool5(batch) for batch in pictures.split(_BATCH)])

    def _vgg(self, pictures: Tensor) -> Tensor:
        import torch

        def pool5(x: Tensor) -> Tensor:
            for stage in _VGG_STAGES:
                for layer in stage:
                    x = self._convolve(f"features.{layer}", x).relu_()
                x = torch.max_pool2d(x, 2)
            return x.flatten(1)

        # The dense layers are most of the weights, so all pictures pass them together.
        x = torch.cat([pool5(batch) for batch in pictures.split(2)])
        for name in ("pre_logits.fc1", "pre_logits.fc2"):
            x = torch.nn.functional.linear(x, *self._layer(name)).relu_()
        # The softmax would magnify a logit's rounding to bfloat16.
        weight, bias = self._layer("head.fc")
        return torch.nn.functional.linear(x.float(), weight.float(), bias.float()).softmax(1)

    def _convolve(self, name: str, x: Tensor, stride: int = 1) -> Tensor:
        import torch

        weight, bias = self._layer(name)
        return torch.conv2d(x, weight, bias, stride, weight.shape[-1] // 2)

    def _layer(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]


def class_names() -> list[list[str]]:
    """The English names of each of ImageNet's 1,000 classes, in the order of FC8."""
    folder = converted(LABELS, "labels", _save_labels)
    with loading(folder):
        labels = json.loads((folder / "labels.json").read_bytes())
    return [labels[str(i)].split(", ") for i in range(len(labels))]


def _save_labels(folder: Path) -> None:
    configuration = json.loads((fetch(LABELS, ["config.json"]) / "config.json").read_bytes())
    (folder / "labels.json").write_text(json.dumps(configuration["id2label"]))


def _convert(model: str, precision: str, folder: Path) -> None:
    """Keep a weight and a bias for each layer, with any batch norm folded into them."""
    import torch
    from safetensors.torch import load_file, save_file

    stored = load_file(fetch(model) / "model.safetensors")
    layers: dict[str, torch.Tensor] = {}
    for name in [key.removesuffix(".weight") for key, value in stored.items() if value.ndim > 1]:
        weight, bias = stored[f"{name}.weight"], stored.get(f"{name}.bias")
        if bias is None:
            norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
            scale = stored[f"{norm}.weight"] / (stored[f"{norm}.running_var"] + 1e-5).sqrt()
            weight = weight * scale[:, None, None, None]
            bias = stored[f"{norm}.bias"] - stored[f"{norm}.running_mean"] * scale
        if name.startswith("pre_logits"):  # timm stores these dense layers as convolutions.
            weight = weight.flatten(1)
        layers |= {f"{name}.weight": weight, f"{name}.bias": bias}
    dtype = getattr(torch, precision)
    save_file({key: value.to(dtype) for key, value in layers.items()}, folder / "model.safetensors")
