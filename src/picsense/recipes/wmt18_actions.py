"""The steps of the WMT18 recipe that make and measure sense models and selectors."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from picsense.formats.mlt import read_labelled_words
from picsense.formats.sense_data import read_sense_data, write_sense_data
from picsense.formats.vectors import read_pictures, read_vectors, write_vectors
from picsense.metrics.lexical import LexicalAccuracy
from picsense.metrics.significance import paired_bootstrap
from picsense.rank.learnt.settings import ForestSettings, RnnSettings
from picsense.recipes.actions import write_json
from picsense.senses.learnt import training
from picsense.senses.learnt.accuracy import Accuracy, accuracy_on_data, accuracy_on_items
from picsense.senses.learnt.extraction import extract_senses, label_senses
from picsense.senses.learnt.model import load_sense_model
from picsense.toolkit.selecting import train_selector
from picsense.toolkit.settings import Scoring

_COMPARED = (("lt", "mfs"), ("mlt", "mfs"), ("mlt", "lt"), ("mlt", "mlt-shuffled"))


def extract(output: Path, source: Path, target: Path, language: str) -> None:
    write_sense_data(output, extract_senses(source, target, language))


def label(output: Path, source: Path, target: Path, training_data: Path) -> None:
    write_sense_data(output, label_senses(source, target, read_sense_data(training_data).inventory))


def train_senses(
    output: Path, arch: str, data: Sequence[Path], features: Sequence[Path], quick: bool
) -> None:
    """`data`, and for MLT `features`, have one file for training and one for validation."""
    train, valid = map(read_sense_data, data)
    pictures, valid_pictures = map(read_pictures, features) if features else (None, None)
    training.train_senses(
        train,
        arch,
        output,
        valid=valid,
        pictures=pictures,
        valid_pictures=valid_pictures,
        epochs=1 if quick else None,
        threads=1,
    )


def train_choice(
    output: Path, arch: str, files: Sequence[Path], words: Sequence[Path], quick: bool
) -> None:
    """`words` is a translation model, or the word vectors of both languages."""
    nbest, source, reference, features = files
    forest = ForestSettings(trees=5) if quick else ForestSettings()
    rnn = RnnSettings(epochs=2) if quick else RnnSettings()
    train_selector(
        forest if arch == "forest" else rnn,
        nbest,
        source,
        [reference],
        features,
        output,
        Scoring("cs", tokenized=True),
        model=words[0] if len(words) == 1 else None,
        vectors=(words[0], words[1]) if len(words) == 2 else None,
        threads=1,
    )


def shuffle(output: Path, features: Path) -> None:
    """Every caption gets another caption's picture."""
    vectors = read_vectors(features)
    circle = np.random.default_rng(0).permutation(len(vectors))
    write_vectors(output, vectors[np.roll(circle, 1)[np.argsort(circle)]])


def measure(
    output: Path,
    folders: Mapping[str, Path],
    extracted: Mapping[str, Sequence[Path]],
    labelled: Mapping[str, Path],
    names: Sequence[str],
    features: Path,
    shuffled: Path,
) -> None:
    """The sense models' accuracy on each set. `names` and `features` are test2016's pictures."""
    models = {arch: load_sense_model(folder) for arch, folder in folders.items()}
    sets: dict[str, dict[str, Accuracy]] = {}
    for name, (path, vectors) in extracted.items():
        data, rows = read_sense_data(path), read_pictures(vectors)
        sets[name] = {arch: accuracy_on_data(model, data, rows) for arch, model in models.items()}
    for name, path in labelled.items():
        items = read_labelled_words(path)
        sets[name] = {arch: accuracy_on_items(models[arch], items) for arch in ("mfs", "lt")}
        if name == "test2016":
            for system, vectors in (("mlt", features), ("mlt-shuffled", shuffled)):
                pictures = dict(zip(names, read_pictures(vectors), strict=True))
                sets[name][system] = accuracy_on_items(models["mlt"], items, pictures)
    sizes = read_sense_data(extracted["train"][0]).sizes()._asdict()
    write_json(output, {"sizes": sizes, "sets": {n: _summary(found) for n, found in sets.items()}})


def _summary(found: Mapping[str, Accuracy]) -> dict[str, object]:
    counts = {
        system: np.array([(right, 1) for right in accuracy.right], float).reshape(-1, 2)
        for system, accuracy in found.items()
    }
    return {
        "items": len(found["mfs"].right),
        "outside": found["mfs"].outside,
        "right": {system: sum(accuracy.right) for system, accuracy in found.items()},
        "p": {
            f"{a} {b}": paired_bootstrap(LexicalAccuracy([]), counts[b], counts[a])
            for a, b in _COMPARED
            if a in found and b in found
        },
    }
