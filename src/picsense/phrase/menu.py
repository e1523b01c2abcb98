"""What the phrase table offers for one sentence."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from picsense.formats.nbest_table import Floats, Integers, starts_of
from picsense.phrase import tokens
from picsense.phrase.language import LanguageModels, advance
from picsense.phrase.numbered import BOUNDARY, RESERVED, UNKNOWN, Ngrams, numbered, numbers_of
from picsense.phrase.search import OPTION, Options
from picsense.phrase.system import System
from picsense.phrase.table import best_of_each

_MOST_OPTIONS = 20  # For one stretch of the source.
_COPY_SCORES = [-10.0] * 4  # Low, so that a longer phrase that knows the word wins.
_COPY_REORDERING = np.log([0.8, 0.1, 0.1] * 2)


class Menu(NamedTuple):
    """A sentence's options, with what it takes to write out and score a choice among them."""

    options: Options
    words: Integers
    """Of each option, filled up with boundaries."""
    copies: dict[int, str]
    """The words that come from the source, by their numbers in `words`."""
    features: Floats
    """Those that each option has by itself."""


class Menus:
    """`own` weighs `Menu.features`, and `fluency` the language models."""

    def __init__(self, system: System, own: Floats, fluency: Floats) -> None:
        self._system, self._own, self._fluency = system, own, fluency
        self._sources, self._targets = map(numbers_of, (system.source_words, system.target_words))
        self._spellings = [""] * RESERVED + system.target_words
        self._longest = system.table.words.shape[1]

    def of(self, source: Sequence[str]) -> Menu:
        """The best options for each stretch. A word that has none by itself is copied."""
        table, longest = self._system.table, self._longest
        spans, entries = self._look_up(source)
        copied = np.setdiff1d(np.arange(len(source)) * longest, spans)
        spans = np.concatenate([[-1], spans, copied])
        words, scores, reordering = (
            np.vstack([np.zeros_like(copy), column[entries], np.tile(copy, (len(copied), 1))])
            for column, copy in (
                (table.words, np.array([UNKNOWN] + [BOUNDARY] * (longest - 1))),
                (table.scores, np.array(_COPY_SCORES)),
                (table.reordering, _COPY_REORDERING),
            )
        )
        symbols, lengths = self._system.symbols[words], (words != BOUNDARY).sum(axis=1)
        features = np.column_stack([scores, -lengths, lengths > 0])
        rows = np.zeros(len(spans), OPTION)
        rows["start"][1:], extra = np.divmod(spans[1:], longest)
        rows["end"][1:], rows["length"] = rows["start"][1:] + extra + 1, lengths
        rows["score"] = features @ self._own
        _estimate(rows, symbols, self._system.models, self._fluency)
        numbers, copies = self._copies([source[place] for place in copied // longest])
        words[len(words) - len(numbers) :, 0] = numbers
        kept = best_of_each(spans, rows["estimate"], _MOST_OPTIONS)
        firsts = np.arange(len(source))[:, None] * longest + np.arange(longest + 1)
        options = Options(
            rows[kept], spans[kept].searchsorted(firsts), symbols[kept], reordering[kept]
        )
        return Menu(options, words[kept], copies, features[kept])

    def texts(self, menu: Menu, chosen: Integers) -> list[str]:
        """For each row of options."""
        words = menu.words[chosen]
        is_word = words != BOUNDARY
        spelt = [menu.copies.get(i) or self._spellings[i] for i in words[is_word].tolist()]
        starts = starts_of(is_word.sum(axis=(1, 2))).tolist()
        return [tokens.join(spelt[start:end]) for start, end in pairwise(starts)]

    def _look_up(self, source: Sequence[str]) -> tuple[Integers, Integers]:
        """The stretches, as start × longest + length - 1, and the table's rows that fit them."""
        table = self._system.table
        text = numbered([[word.lower() for word in source]], self._sources)
        phrases = Ngrams(table.phrases).find(text, self._longest)[:, 1:-1].T.ravel()
        counts = np.where(phrases < 0, 0, table.starts[phrases + 1] - table.starts[phrases])
        spans = np.repeat(np.arange(len(phrases)), counts)
        ranks = np.arange(len(spans)) - spans.searchsorted(spans)
        return spans, table.starts[phrases[spans]] + ranks

    def _copies(self, words: list[str]) -> tuple[list[int], dict[int, str]]:
        """Numbers for copied words, the same for the same word so that equal texts are seen."""
        if self._system.target.lowercased:
            words = [word.lower() for word in words]
        numbers = [self._targets.get(w, len(self._spellings) + words.index(w)) for w in words]
        return numbers, dict(zip(numbers, words, strict=True))


@njit(cache=True, nogil=True)
def _estimate(
    rows: NDArray[np.void], symbols: Integers, models: LanguageModels, weights: Floats
) -> None:
    nodes, roots = models
    for option in range(len(rows)):
        rows[option]["estimate"] = rows[option]["score"]
        for model in range(len(roots)):
            state = roots[model]
            for i in range(rows[option]["length"]):
                score, state = advance(nodes, roots[model], state, symbols[option, i, model])
                rows[option]["estimate"] += weights[model] * score
