"""What a translation comes with: the choices behind it, and any problem."""

from dataclasses import dataclass

from picsense.types import Candidate


@dataclass(frozen=True)
class SenseReport:
    name: str
    noun: str
    probability: float
    evidence: dict[str, float]
    """What each witness adds to its log-odds: `prior`, `text`, `picture`, `translator`."""


@dataclass(frozen=True)
class WordReport:
    """An ambiguous word, or a word for a person whose gender was chosen."""

    word: str
    topic: str
    """`sense` or `gender`."""
    choice: str
    changed: bool
    """Whether the choice changed the plain translation."""
    senses: tuple[SenseReport, ...]


@dataclass(frozen=True)
class SentenceReport:
    source: str
    words: tuple[WordReport, ...]
    candidates: tuple[Candidate, ...]
    """Best first."""


@dataclass(frozen=True)
class Translation:
    source: str
    text: str
    sentences: tuple[SentenceReport, ...] = ()
    problems: tuple[str, ...] = ()
    """What the user should know before trusting `text`, such as a picture that was not used."""
    confidence: float = 1.0
    """From 0 to 1: the chance that every ambiguous word has its right sense."""

    @property
    def words(self) -> list[WordReport]:
        return [word for sentence in self.sentences for word in sentence.words]

    def __str__(self) -> str:
        return self.text
