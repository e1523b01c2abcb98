"""A trained model, and the folder that holds it. Loading one runs no code from it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError

from picsense.formats.files import replacing
from picsense.models.cgru import ConditionalGRU
from picsense.models.manifest import opening, write_manifest
from picsense.models.network import Network
from picsense.models.transformer import Transformer
from picsense.models.vocabulary import Vocabulary
from picsense.text.form import Form

FORMAT = 2  # Format 1 lacks `right_to_left` and the size `lexical`.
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
        manifest = {
            "format": FORMAT,
            "arch": self.arch,
            "sizes": dict(self.sizes),
            "source": asdict(self.source),
            "target": asdict(self.target),
            "outputs": self.vocabulary.outputs,
            "right_to_left": self.vocabulary.right_to_left,
            "pieces": self.vocabulary.order,
        }
        weights = {name: tensor.clone() for name, tensor in self.network.state_dict().items()}
        for name, content in (
            (SUBWORDS, self.vocabulary.model),
            (WEIGHTS, safetensors.torch.save(weights)),
        ):
            with replacing(folder / name) as partial:
                partial.write_bytes(content)
        write_manifest(folder, manifest)


def build_network(arch: str, sizes: Mapping[str, int], vocabulary: Vocabulary) -> Network:
    return _NETWORKS[arch](len(vocabulary), vocabulary.outputs, **sizes)


def load_model(folder: Path) -> Model:
    with opening(folder, FORMAT, RuntimeError, SafetensorError) as about:
        layout = about["pieces"], about["outputs"], about.get("right_to_left", False)
        vocabulary = Vocabulary((folder / SUBWORDS).read_bytes(), *layout)
        network = build_network(about["arch"], about["sizes"], vocabulary)
        network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
        forms = Form(**about["source"]), Form(**about["target"])
    return Model(about["arch"], about["sizes"], vocabulary, *forms, network)
