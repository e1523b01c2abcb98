import random

import pytest
import torch

from picsense.models.cgru import ConditionalGRU
from picsense.models.settings import settings_for
from picsense.models.training import train
from picsense.models.transformer import Transformer

NOUNS = {"dog": "pes", "cat": "kočka", "horse": "kůň", "woman": "žena", "man": "muž"}
VERBS = {"runs": "běží", "sleeps": "spí", "sings": "zpívá", "waits": "čeká", "falls": "padá"}
PLACES = {"here": "tady", "outside": "venku", "at home": "doma", "today": "dnes"}


@pytest.fixture(params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def device(request):
    return torch.device(request.param)


@pytest.fixture(params=["cgru", "transformer"])
def make_network(request):
    """Makes untrained networks of each architecture, in double precision."""

    def make(seed=0, vocabulary=12, outputs=9):
        torch.manual_seed(seed)
        if request.param == "cgru":
            return ConditionalGRU(vocabulary, outputs, width=8, hidden=6, lexical=1).double()
        return Transformer(vocabulary, outputs, width=8, hidden=12, layers=2, heads=2).double()

    return make


@pytest.fixture(scope="session")
def toy_files(tmp_path_factory):
    """Training and validation text for a tiny language, lower-cased and tokenised like Multi30K.

    In it a bat is an animal twice as often as a club.
    """
    nouns = [*NOUNS.items(), ("bat", "netopýr"), ("bat", "netopýr"), ("bat", "pálka")]
    pairs = [
        (f"the {noun} {verb} {place} .", f"{czech} {VERBS[verb]} {PLACES[place]} .")
        for noun, czech in nouns
        for verb in VERBS
        for place in PLACES
    ]
    random.Random(0).shuffle(pairs)
    valid = [pair for pair in pairs if "bat" not in pair[0]][:10]
    folder = tmp_path_factory.mktemp("toy")
    paths = []
    for name, part in (("train", [p for p in pairs if p not in valid] * 3), ("valid", valid)):
        for language, lines in zip(("en", "cs"), zip(*part, strict=True), strict=True):
            paths.append(folder / f"{name}.{language}")
            paths[-1].write_text("\n".join(lines) + "\n", "utf-8")
    return paths


@pytest.fixture(scope="session")
def toy_settings():
    def settings(arch="transformer", **changes):
        own = {"lexical": 1} if arch == "cgru" else {"layers": 1, "heads": 2}
        sizes = {"width": 32, "hidden": 32} | own
        epochs = 3 if arch == "cgru" else 12
        quick = {"sizes": sizes, "epochs": epochs, "dropout": 0, "learning_rate": 0.01}
        return settings_for(arch, **quick | changes)

    return settings


@pytest.fixture(scope="session")
def toy_models(toy_files, toy_settings, tmp_path_factory):
    """The folder of a trained model of each architecture."""
    folders = {arch: tmp_path_factory.mktemp(arch) for arch in ("cgru", "transformer")}
    for arch, folder in folders.items():
        train(toy_settings(arch), *toy_files, folder, threads=1)
    return folders
