"""A trained model, and the folder that holds it. Loading one runs no code from it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError

from picsense.errors import ModelError
from picsense.formats.files import replacing
from picsense.models import MANIFEST
from picsense.models.cgru import ConditionalGRU
from picsense.models.network import Network
from picsense.models.transformer import Transformer
from picsense.models.vocabulary import Vocabulary
from picsense.text.form import Form

FORMAT = 1
SUBWORDS, WEIGHTS = "subwords.model", "weights.safetensors"

_NETWORKS: dict[str, type[Network]] = {"cgru": ConditionalGRU, "transformer": Transformer}


@dataclass(frozen=True)
class Model:
    arch: str
    sizes: Mapping[str, int]
    vocabulary: Vocabulary
    source: Form
    target: Form
    network: Network

    def save(self, folder: Path) -> None:
        """The manifest goes last, so a folder that has one is whole."""
        manifest = {
            "format": FORMAT,
            "arch": self.arch,
            "sizes": dict(self.sizes),
            "source": asdict(self.source),
            "target": asdict(self.target),
            "outputs": self.vocabulary.outputs,
            "pieces": self.vocabulary.order,
        }
        weights = {name: tensor.clone() for name, tensor in self.network.state_dict().items()}
        for name, content in (
            (SUBWORDS, self.vocabulary.model),
            (WEIGHTS, safetensors.torch.save(weights)),
            (MANIFEST, json.dumps(manifest).encode()),
        ):
            with replacing(folder / name) as partial:
                partial.write_bytes(content)


def build_network(arch: str, sizes: Mapping[str, int], vocabulary: Vocabulary) -> Network:
    return _NETWORKS[arch](len(vocabulary), vocabulary.outputs, **sizes)


def load_model(folder: Path) -> Model:
    try:
        about = json.loads((folder / MANIFEST).read_bytes())
        if about["format"] > FORMAT:
            raise ModelError(f"{folder} has format {about['format']}, which needs a newer picsense")
        vocabulary = Vocabulary((folder / SUBWORDS).read_bytes(), about["pieces"], about["outputs"])
        network = build_network(about["arch"], about["sizes"], vocabulary)
        network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
        forms = Form(**about["source"]), Form(**about["target"])
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(f"{folder} is damaged ({cause}). Copy or train it again") from error
    return Model(about["arch"], about["sizes"], vocabulary, *forms, network)
