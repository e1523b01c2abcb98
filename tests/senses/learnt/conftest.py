import random
from types import SimpleNamespace

import numpy as np
import pytest

from picsense.senses.learnt.extraction import extract_senses, label_senses
from picsense.senses.learnt.training import train_senses
from picsense.types import Picture

PEOPLE = {"man": "homme", "woman": "femme", "boy": "garçon", "girl": "fille", "child": "enfant"}
VERBS = {"sees": "voit", "finds": "trouve", "likes": "aime", "paints": "peint"}
THINGS = {"house": "maison", "table": "table", "door": "porte", "apple": "pomme"}


@pytest.fixture(scope="session")
def parallel(tmp_path_factory):
    """Writes pairs of sentences to two files."""

    def write(pairs, language):
        folder = tmp_path_factory.mktemp("text")
        paths = folder / "text.en", folder / f"text.{language}"
        for path, lines in zip(paths, zip(*pairs, strict=True), strict=True):
            path.write_text("".join(line + "\n" for line in lines), "utf-8")
        return paths

    return write


@pytest.fixture(scope="session")
def toy(parallel):
    """Only the verb tells what `woods` are, and only the picture what a `crane` is."""
    draw, noise = random.Random(1), np.random.default_rng(1)
    looks = {name: noise.random(2048, np.float32) for name in ("grue", "héron")}

    def picture(name):
        return Picture(features={"resnet50": looks[name] + noise.random(2048, np.float32)})

    def corpus(size):
        pairs, pictures = [], []
        for _ in range(size):
            person, verb = draw.choice([*PEOPLE]), draw.choice([*VERBS])
            thing = draw.choice([*THINGS, *["woods", "crane"] * 3])
            crane = draw.choice(["grue", "grue", "héron"])
            is_pictured = draw.random() < 0.7
            word = THINGS | {
                "woods": "forêt" if verb == "paints" else "bois",
                "crane": crane if is_pictured else "héron",
            }
            french = f"le {PEOPLE[person]} {VERBS[verb]} le {word[thing]} ."
            pairs.append((f"the {person} {verb} the {thing} .", french))
            pictures.append(picture(crane) if is_pictured else None)
        return parallel(pairs, "fr"), pictures

    (files, pictures), (valid_files, valid_pictures) = corpus(600), corpus(100)
    data = extract_senses(*files)
    valid = label_senses(*valid_files, data.inventory)
    return SimpleNamespace(**locals())


@pytest.fixture(scope="session")
def models(toy, tmp_path_factory):
    """The folder in which each of the three has a folder."""
    folder = tmp_path_factory.mktemp("sense-models")
    pictures = {"pictures": toy.pictures, "valid_pictures": toy.valid_pictures}
    for arch in ("mfs", "lt", "mlt"):
        train_senses(
            toy.data, arch, folder / arch, valid=toy.valid, epochs=5, threads=1, **pictures
        )
    return folder
