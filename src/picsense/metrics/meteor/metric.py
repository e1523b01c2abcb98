"""The metric: its settings for each language, what makes two words match, and the formula."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from importlib import import_module
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from picsense.errors import InputError, require
from picsense.formats.nbest_table import Floats
from picsense.metrics.base import Metric
from picsense.metrics.meteor.alignment import EXACT, STEM, SYNONYM
from picsense.metrics.meteor.normalizer import Normalizer, tokens
from picsense.metrics.meteor.paraphrases import Paraphrases
from picsense.metrics.meteor.reference import Reference
from picsense.metrics.meteor.wordnet import wordnet
from picsense.text.languages import LANGUAGES, language_code

MODULES = ("exact", "stem", "synonym", "paraphrase")


class Parameters(NamedTuple):
    alpha: float
    beta: float
    gamma: float
    delta: float
    weights: tuple[float, float, float, float]
    """Of each module. A language lacks those of weight 0."""


PARAMETERS = {
    "cs": Parameters(0.95, 0.2, 0.6, 0.8, (1, 0, 0, 0.4)),
    "de": Parameters(0.95, 1.0, 0.55, 0.55, (1, 0.8, 0, 0.2)),
    "en": Parameters(0.85, 0.2, 0.6, 0.75, (1, 0.6, 0.8, 0.6)),
    "fr": Parameters(0.9, 1.4, 0.6, 0.65, (1, 0.2, 0, 0.4)),
}


def formula[Number: (float, Floats)](
    hypothesis_matches: Number,
    reference_matches: Number,
    hypothesis_weight: Number,
    reference_weight: Number,
    matched: Number,
    chunks: Number,
    alpha: float,
    beta: float,
    gamma: float,
) -> Number:
    """From 0 to 1, and 0 where nothing matches. It is bare arithmetic, so that MIRA compiles it."""
    precision = hypothesis_matches / (hypothesis_weight + 1e-100)
    recall = reference_matches / (reference_weight + 1e-100)
    mean = precision * recall / (alpha * precision + (1 - alpha) * recall + 1e-100)
    penalty: Number = gamma * (chunks / (matched + 1e-100)) ** beta
    return mean * (1 - penalty)


class Meteor(Metric):
    """The statistics are the first six arguments of `formula`, and then the reference's length.

    `modules` defaults to all that the language has, paraphrases only with a table. `norm` is the
    official `-norm`; without it, text is compared as it is. As in the official scorer, the function
    words are English for every language.
    """

    name = "meteor"

    def __init__(
        self,
        language: str,
        *,
        modules: Iterable[str] | None = None,
        norm: bool = False,
        function_words: Collection[str] | None = None,
        paraphrases: Path | None = None,
    ) -> None:
        self.language = language_code(language)
        if self.language not in PARAMETERS:
            raise InputError(f"METEOR is defined here for {', '.join(PARAMETERS)}, not {language}")
        self.parameters = PARAMETERS[self.language]
        self.modules = self._choose(modules, paraphrases)
        self._normalizer = Normalizer(self.language) if norm else None
        self._has_own_words = function_words is None
        self._function_words = frozenset(
            own_function_words() if function_words is None else function_words
        )
        self._path = paraphrases if "paraphrase" in self.modules else None
        self._paraphrases: Paraphrases | None = None
        self._references = "1"
        self._weight = cache(self._word_weight)
        self._keys = cache(self._word_keys)

    def signature(self) -> str:
        """How the last statistics were made."""
        digest = hashlib.sha256("\n".join(sorted(self._function_words)).encode()).hexdigest()[:8]
        fields = {
            "nrefs": self._references,
            "lang": self.language,
            "norm": "yes" if self._normalizer else "no",
            "modules": "+".join(self.modules),
            "table": self._path and self._path.name,
            "function-words": "own" if self._has_own_words else digest,
            "version": "1.5",
        }
        return "|".join(f"{name}:{value}" for name, value in fields.items() if value)

    def score(self, sums: Floats) -> Floats:
        a, b, c, d, matched, chunks, _ = np.moveaxis(sums, -1, 0)
        return np.asarray(100 * formula(a, b, c, d, matched, chunks, *self.parameters[:3]))

    def _choose(self, modules: Iterable[str] | None, table: Path | None) -> list[str]:
        offered = [m for m, weight in zip(MODULES, self.parameters.weights, strict=True) if weight]
        if modules is None:
            return offered if table else offered[:-1]
        chosen = set(modules)
        if not chosen <= set(offered) or "exact" not in chosen:
            raise InputError(
                f"METEOR for {self.language} takes exact and any of {', '.join(offered[1:])}"
            )
        if ("paraphrase" in chosen) != bool(table):
            raise InputError("the module paraphrase and the table of --paraphrases go together")
        return [module for module in offered if module in chosen]

    def _statistics(
        self, lists: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
    ) -> Floats:
        if self._path:
            self._load(self._path, chain(*lists, *references))
        counts = set(map(len, references))
        self._references = str(counts.pop()) if len(counts) == 1 else "var"
        alpha, beta, gamma = self.parameters[:3]

        def score(row: tuple[float, ...]) -> float:
            a, b, c, d, matched, chunks, _ = row
            return formula(a, b, c, d, matched, chunks, alpha, beta, gamma)

        rows: list[tuple[float, ...]] = []
        for texts, expected in zip(lists, references, strict=True):
            hypotheses = list(map(self._tokens, texts))
            found = [map(self._against(text).measure, hypotheses) for text in expected]
            rows += (
                found[0]
                if len(found) == 1
                else (max(r, key=score) for r in zip(*found, strict=True))
            )
        return np.array(rows, float).reshape(-1, 7)

    def _against(self, text: str) -> Reference:
        weights = self.parameters.weights
        return Reference(self._tokens(text), self._keys, self._weight, weights, self._paraphrases)

    def _load(self, path: Path, texts: Iterable[str]) -> None:
        known = self._paraphrases.vocabulary if self._paraphrases else frozenset()
        vocabulary = set(chain.from_iterable(map(self._tokens, texts)))
        if self._paraphrases is None or not vocabulary <= known:
            self._paraphrases = Paraphrases(path, vocabulary | known)

    def _tokens(self, text: str) -> list[str]:
        return tokens(self._normalizer(text) if self._normalizer else text)

    def _word_weight(self, word: str) -> float:
        delta = self.parameters.delta
        return 1 - delta if word.lower() in self._function_words else delta

    def _word_keys(self, word: str) -> list[tuple[int, str]]:
        """Two words match in a module when they share one of its keys."""
        keys = [(EXACT, word)]
        if "stem" in self.modules:
            keys.append((STEM, _stem(word, self.language)))
        if "synonym" in self.modules:
            keys += [(SYNONYM, synset) for synset in wordnet().synsets(word)]
        return keys


def own_function_words() -> list[str]:
    """`scripts/list_function_words.py` derives them from word frequencies."""
    return (files(__package__) / "function-words.txt").read_text("utf-8").split()


def _stem(word: str, language: str) -> str:
    stem = _stemmer(language)(word)
    # The official scorer's Snowball is older than the rule that cuts -nisse down to -nis.
    is_cut = language == "de" and word.endswith(("nisse", "nissen", "nisses"))
    return stem + "s" if is_cut and stem.endswith("nis") else stem


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    """By its class: `snowballstemmer.stemmer` would hand over to PyStemmer, of any version."""
    require("lists", "snowballstemmer")
    name = LANGUAGES[language].name
    stemmer = getattr(import_module(f"snowballstemmer.{name.lower()}_stemmer"), f"{name}Stemmer")()
    return lambda word: str(stemmer.stemWord(word))
