"""The data that the benchmarks share, read from the folder that `PICSENSE_DATA` names."""

import csv
import gzip
import os
import random
import runpy
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

DATA = Path(os.environ.get("PICSENSE_DATA", "../shared/data")).resolve()


@dataclass(frozen=True)
class Example:
    text: str
    image: Path | None
    references: dict[str, str]
    """By language: a translation, or for `senses-dev` the accepted nouns."""
    word: str = ""


def senses_dev(half: str) -> list[Example]:
    """Pairs of items. In alphabetical order, the words go to `tune` and `test` in turn."""
    folder = DATA / "senses-dev"
    with (folder / "items.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    words = sorted({row["word"] for row in rows})[("tune", "test").index(half) :: 2]
    return [
        Example(row["text"], folder / row["image"], row, row["word"])
        for row in rows
        if row["word"] in words
    ]


def sense_verdicts(examples: list[Example], texts: list[str], language: str) -> dict[int, bool]:
    """Right or wrong for each item that counts, by the data set's own scorer."""
    labels = [example.references[language] for example in examples]
    return _scorer()["verdicts"](labels, texts, language)


def pictured_multi30k(split: str) -> list[Example]:
    """The captions of a split whose picture is at hand."""
    folder = DATA / "multi30k/data/task1"
    names = (folder / f"image_splits/{split}.txt").read_text().split()
    targets = "de", "fr", "cs"
    text = {
        language: gzip.decompress((folder / f"raw/{split}.{language}.gz").read_bytes())
        .decode()
        .split("\n")
        for language in ("en", *targets)
    }
    return [
        Example(text["en"][i], path, {to: text[to][i] for to in targets})
        for i, name in enumerate(names)
        if (path := DATA / "pictures" / name).exists()
    ]


def ordinary_captions(part: str) -> list[Example]:
    """`tune`: the validation set and 3,000 training captions. `test`: test2016. `more`: 1,000
    other training captions, which played no part in tuning."""
    if part == "test":
        return pictured_multi30k("test_2016_flickr")
    train = pictured_multi30k("train")
    random.Random(0).shuffle(train)
    return pictured_multi30k("val") + train[:3000] if part == "tune" else train[3000:4000]


def shuffled(examples: list[Example]) -> list[Example]:
    """The same captions, each with another caption's picture."""
    order = random.Random(1).sample(range(len(examples)), len(examples))
    donor = dict(zip(order, order[1:] + order[:1], strict=True))
    return [replace(example, image=examples[donor[i]].image) for i, example in enumerate(examples)]


def text_senses() -> list[dict[str, str]]:
    """Model-written captions that settle a word's sense, or with `-` leave it open."""
    with (Path(__file__).parent / "data/text-senses.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@cache
def _scorer() -> dict:
    return runpy.run_path(str(DATA.parent / "tools/sense-accuracy"))
