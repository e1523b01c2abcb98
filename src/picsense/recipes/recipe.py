"""What the recipes share: parts of Multi30K, and the steps that make models and lists of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from picsense.formats.multi30k import SPLITS, Multi30k
from picsense.recipes import actions
from picsense.recipes.steps import Steps

_QUICK_ROWS = {"train": 300}
_QUICK_OTHER_ROWS = 20
_QUICK_MINUTES = 0.02
_PICTURES_A_MINUTE = {"resnet50": 2000, "vgg16": 800, "siglip": 700}


@dataclass(frozen=True)
class Part:
    """Some captions of one of Multi30K's splits, with their pictures' names."""

    name: str
    split: str
    rows: Sequence[int]
    pictures: Sequence[str]

    def subset(self, name: str, places: Sequence[int]) -> Part:
        rows, pictures = [self.rows[i] for i in places], [self.pictures[i] for i in places]
        return Part(name, self.split, rows, pictures)


class Recipe(Steps):
    """`data` holds `multi30k`, and beside it any of `features`, `mlt` and `muse`."""

    def __init__(
        self, results: Path, basis: Path, work: Path, data: Path, pictures: Path, quick: bool
    ) -> None:
        super().__init__(results, work, _QUICK_MINUTES if quick else math.inf, basis)
        self.data, self.pictures, self.quick = data, pictures, quick
        self.corpus = Multi30k(data / "multi30k")
        self._on_disk = {file.name for file in pictures.glob("*")}

    def part(self, split: str) -> Part:
        """A whole split, or in a quick run its start."""
        names = self.corpus.pictures(split)
        if self.quick:
            names = names[: _QUICK_ROWS.get(split, _QUICK_OTHER_ROWS)]
        return Part(split, split, list(range(len(names))), names)

    def pictured(self, part: Part) -> list[int]:
        """The places within a part of the captions whose picture is on disk."""
        return [place for place, name in enumerate(part.pictures) if name in self._on_disk]

    def lack_of_pictures(self, part: Part) -> str:
        return (
            f"{self.pictures} lacks the pictures of Multi30K's {part.split}. "
            "Name the folder of Flickr30K's with --pictures"
        )

    def text(self, part: Part, language: str, tokenized: bool = True) -> Path:
        output = self.work / "text" / f"{part.name}.{'' if tokenized else 'raw.'}{language}"
        whole = self.corpus.path(part.split, language, tokenized)
        return self.add(output, 0, actions.take_lines, whole, part.rows)

    def descriptions(self, part: Part, language: str) -> list[Path]:
        """Task 2's five independent descriptions of each training picture, as people wrote them."""
        folder = self.work / "text"
        return [
            self.add(
                folder / f"descriptions.{n}.{language}", 0, actions.take_lines, path, part.rows
            )
            for n, path in enumerate(self.corpus.description_paths(language), 1)
        ]

    def references(self, parts: Sequence[Part], languages: Sequence[str]) -> dict[str, Path]:
        """By names such as `test2016.de`."""
        return {f"{p.name}.{to}": self.text(p, to) for p in parts for to in languages}

    def picture_list(self, part: Part) -> Path:
        """A line for each caption: its picture's name, or nothing if that is not on disk."""
        names = [name if name in self._on_disk else "" for name in part.pictures]
        return self.add(self.work / "text" / f"{part.name}.pictures", 0, actions.write, names)

    def features(self, part: Part, network: str) -> Path:
        """The organisers' where they are on disk, and else our own."""
        output = self.work / "features" / f"{part.name}.{network}.npy"
        official = self.data / "features" / f"{SPLITS[part.split]}-{network}-avgpool.npy"
        if official.exists():
            size = len(self.corpus.pictures(part.split))
            return self.add(output, 0, actions.take_vectors, official, network, size, part.rows)
        if not self.pictured(part):
            self.hindrances[output] = self.lack_of_pictures(part)
        minutes = len(self.pictured(part)) / _PICTURES_A_MINUTE[network]
        return self.add(
            output, minutes, actions.look, self.picture_list(part), self.pictures, network
        )
