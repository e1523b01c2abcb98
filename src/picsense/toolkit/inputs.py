"""What `tune` and `rerank` may be given beside their lists: the source, and its pictures."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import check_counts, read_lines, read_parallel
from picsense.formats.vectors import WIDTHS, Rows, as_pictures, network_of, read_vectors
from picsense.types import Picture, Segment

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """Each file but the glossary has a line or a row for each sentence."""

    source: Path | None = None
    """The English text. The lexicon reads it, unless a sense model or a selector is given."""
    images: Path | None = None
    """The pictures' names, within `image_folder` or else beside this file."""
    image_folder: Path | None = None
    features: Path | Sequence[Path] | None = None
    """The pictures as `.npy` files, one for each network. They go before `images`."""
    add: Sequence[str] = ()
    """Any of vec, prob and crossed."""
    glossary: Path | None = None
    sense_model: Path | None = None
    words: Path | None = None
    """Predicted target words, in place of a source."""

    @property
    def feature_files(self) -> Sequence[Path]:
        return [self.features] if isinstance(self.features, Path) else self.features or ()

    def check(self) -> None:
        if self.images and self.images.is_dir():
            raise InputError(
                f"{self.images} is a folder. Give it as --image-folder, and with --images a file "
                "that names each sentence's picture, one a line"
            )
        refuse(
            {
                "give either --words or --source": self.words and self.source,
                "give either --glossary or --sense-model": self.glossary and self.sense_model,
                "--glossary and --sense-model need --source, the English text": (
                    (self.glossary or self.sense_model) and not self.source
                ),
                "--image-folder needs --images, which names the pictures": (
                    self.image_folder and not self.images
                ),
            }
        )

    def check_readers(self) -> None:
        if (self.images or self.features) and not (self.source or self.add):
            raise InputError(
                "the pictures need --source, the English text, or --add with vec, prob or crossed"
            )


class Sentences:
    """The inputs, opened, as segments whose pictures hold the features of any one network."""

    def __init__(self, inputs: Inputs) -> None:
        paths = [path for path in (inputs.source, inputs.images) if path]
        files = read_parallel(*paths)
        self.counts = {str(path): len(lines) for path, lines in zip(paths, files, strict=True)}
        """Each file's number of sentences."""
        self._texts = files[0] if inputs.source else []
        if inputs.words:
            self._texts = read_lines(inputs.words)
            self.counts[str(inputs.words)] = len(self._texts)
        self._named = None
        if inputs.images:
            from picsense.toolkit.pictures import NamedPictures

            self._named = NamedPictures(files[-1], inputs.image_folder or inputs.images.parent)
        self._stored: dict[str, tuple[Path, Rows]] = {}
        for path in inputs.feature_files:
            vectors = read_vectors(path)
            if (network := network_of(vectors)) in self._stored:
                raise InputError(f"{self._stored[network][0]} and {path} are both from {network}")
            self._stored[network] = path, vectors
            self.counts[str(path)] = len(vectors)
        check_counts(self.counts)

    def has(self, network: str) -> bool:
        return bool(self._named) or network in self._stored

    def check_use(self, networks: Sequence[str]) -> None:
        """Speak up about pictures that none of the `networks` can read."""
        lacking = [network for network in networks if network and not self.has(network)]
        for network, (path, _) in self._stored.items():
            if network not in networks and lacking:
                raise InputError(
                    f"{path} has the {WIDTHS[network]} values a row of {network}, but this needs "
                    f"the {WIDTHS[lacking[0]]} of {lacking[0]}. Give {how_to_give(lacking[0])}"
                )
            if network not in networks:
                log.warning("Nothing here reads %s, the features of %s.", path, network)
        if self._named and not set(filter(None, networks)) - self._stored.keys():
            log.warning("Nothing here looks at the pictures of --images.")

    def segments(self, first: int, count: int, network: str = "") -> list[Segment]:
        pictures: list[Picture | None] = [None] * count
        if network in self._stored:
            pictures = as_pictures(self._stored[network][1][first : first + count])
        elif network and self._named:
            pictures = as_pictures(self._named.vectors(network, first, count))
        texts = self._texts[first : first + count] or [""] * count
        return [Segment(text, picture) for text, picture in zip(texts, pictures, strict=True)]

    def warn_of_problems(self) -> None:
        if self._named and (problems := self._named.problems):
            log.warning(
                "Sentences ranked without their picture: %d. The first is in line %d: %s.",
                *(len(problems), *min(problems.items())),
            )


def how_to_give(network: str) -> str:
    return f"--images, or --features with a file from picsense features --network {network}"


def refuse(faults: Mapping[str, object]) -> None:
    """Raise the first message whose condition holds."""
    for message in filter(faults.get, faults):
        raise InputError(message)
