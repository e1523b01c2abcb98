"""The plain types that the parts of the pipeline exchange, and the shape of each part.

    segments ─► generate ─► predict senses ─► generate for missing senses ─► add features ─► select

Every part takes and returns whole batches.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]


def _no_pixels() -> NDArray[np.uint8]:
    import numpy as np

    return np.empty((0, 0, 3), np.uint8)


@dataclass(eq=False)
class Picture:
    """A decoded picture, or only its features: `Picture(features={"resnet50": vector})`.

    Each network leaves its vector here, so that it looks only once.
    """

    pixels: NDArray[np.uint8] = field(default_factory=_no_pixels)  # (height, width, RGB)
    features: dict[str, Vectors] = field(default_factory=dict)
    """By network: "resnet50", "vgg16" or "siglip"."""


@dataclass(frozen=True)
class Segment:
    """One source sentence. `context` is the whole caption, where that is more than the sentence."""

    text: str
    picture: Picture | None = None
    context: str = ""
    choices: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What a person has decided: the name of a sense or of a gender, by lower-cased word."""
    wide: bool = False
    """Whether more candidates are worth a slower search."""


@dataclass(frozen=True)
class Noun:
    """A target noun and the forms that the others follow from. A missing form is empty."""

    gender: str
    singular: str = ""
    genitive: str = ""
    plural: str = ""
    aspirated: bool = False
    animate: bool = False
    """Whether it is a Czech masculine for a person or an animal, which declines in its own way."""

    @property
    def lemma(self) -> str:
        return self.singular or self.plural


@dataclass(frozen=True)
class Sense:
    """One meaning of a source word, in one target language."""

    name: str
    words: frozenset[str] = frozenset()
    """Every lower-cased form that expresses it, synonyms included."""
    noun: Noun | None = None
    """The noun to put into a translation that lacks the sense."""
    plural: bool = False
    """Whether this mention needs the noun's plural."""
    kind: str = "thing"


@dataclass(frozen=True)
class SenseGuess:
    """A span of the source, and a probability for each of its senses."""

    word: str
    start: int
    end: int
    senses: tuple[Sense, ...]
    probabilities: tuple[float, ...]
    evidence: Mapping[str, Sequence[float]] = field(default_factory=dict, hash=False)
    """What each witness adds to the log-odds of each sense."""
    topic: str = "sense"
    """What the senses differ in: "sense" or "gender"."""
    overrules: bool = False
    """Whether the plain translation has to change for this guess."""

    @property
    def best(self) -> Sense:
        return self.senses[self.probabilities.index(max(self.probabilities))]


_NO_VALUES: Mapping[str, float] = MappingProxyType({})


@dataclass
class Candidate:
    """A target text, the system and rank that it came from, and named feature values."""

    text: str
    system: str = ""
    rank: int = 0
    features: dict[str, float] = field(default_factory=dict)
    shared = _NO_VALUES
    """More features: those that all candidates of the sentence have alike, held once for all.

    They add the same to every weighted sum, so a selector may pass them over.
    """


class Generator(Protocol):
    def generate(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        """Candidates for each segment, best first."""


class SensePredictor(Protocol):
    def predict(self, segments: Sequence[Segment], drafts: Sequence[str]) -> list[list[SenseGuess]]:
        """Guesses for each segment's ambiguous words. A draft is its plain translation."""


class Feature(Protocol):
    def add(
        self, segment: Segment, guesses: Sequence[SenseGuess], candidates: Sequence[Candidate]
    ) -> None:
        """Add this feature's values to each candidate."""


class Selector(Protocol):
    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """The candidates, best first."""
