"""From a line to its best translations: look up phrases, search, and read the lattice."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from picsense.formats.nbest_table import Floats, Integers, starts_of
from picsense.machine import cores
from picsense.phrase import tokens
from picsense.phrase.language import LanguageModels, advance
from picsense.phrase.numbered import BOUNDARY, RESERVED, UNKNOWN, Ngrams, numbered, numbers_of
from picsense.phrase.paths import best_paths
from picsense.phrase.search import LANGUAGE, OPTION, Options, search
from picsense.phrase.system import System, feature_names
from picsense.phrase.table import best_of_each

BEAM = 50

_MOST_OPTIONS = 20  # For one stretch of the source.
_COPY_SCORE = -10.0  # For each of the table's four, so that a phrase that knows the word wins.


class Translations(NamedTuple):
    """Different texts, best first."""

    texts: list[str]
    features: Floats
    """A row for each, in the order of `Decoder.names`."""
    totals: Floats


class Menu(NamedTuple):
    """A sentence's options, with what it takes to write out and score a choice among them."""

    options: Options
    words: Integers
    """Of each option, filled up with boundaries."""
    copies: dict[int, str]
    """The words that come from the source, by their numbers in `words`."""
    features: Floats


class Decoder:
    def __init__(self, system: System, beam: int = BEAM) -> None:
        self.system, self._beam = system, beam
        self.names = feature_names(len(system.models.roots))
        weights = np.array([system.weights[name] for name in self.names])
        self._own, self._shared = np.split(weights, [-LANGUAGE - len(system.models.roots)])
        self._sources, self._targets = map(numbers_of, (system.source_words, system.target_words))
        self._spellings = [""] * RESERVED + system.target_words

    def translate_all(
        self, lines: Sequence[str], n: int, threads: int | None = None
    ) -> list[Translations]:
        pool = ThreadPoolExecutor(threads or cores())
        try:
            return list(pool.map(partial(self.translate, n=n), lines))
        finally:
            pool.shutdown(cancel_futures=True)

    def translate(self, line: str, n: int) -> Translations:
        """A line without words has one empty translation."""
        if not (words := self.split(line)):
            return Translations([""], np.zeros((1, len(self.names))), np.zeros(1))
        menu, system = self.menu(words), self.system
        lattice = search(menu.options, system.models, self._shared, system.distortion, self._beam)
        lattice.features[0] = 0  # Arc 0 and its option 0 fill up the paths, and add nothing.
        paths = np.zeros((n, len(words)), np.intp)
        paths = paths[: best_paths(lattice.arcs, lattice.last, menu.words, paths)]
        chosen = lattice.arcs["option"][paths]
        own, shared = menu.features[chosen].sum(axis=1), lattice.features[paths].sum(axis=1)
        totals = own @ self._own + shared @ self._shared
        return Translations(self._texts(menu, chosen), np.hstack([own, shared]), totals)

    def _texts(self, menu: Menu, chosen: Integers) -> list[str]:
        words = menu.words[chosen]
        spelt = [menu.copies.get(i) or self._spellings[i] for i in words[words > 0].tolist()]
        starts = starts_of(np.count_nonzero(words, axis=(1, 2))).tolist()
        return [tokens.join(spelt[start:end]) for start, end in pairwise(starts)]

    def split(self, line: str) -> list[str]:
        words = tokens.split(line, self.system.source)
        return list(tokens.without_compounds(words, self.system.compound_parts))

    def menu(self, source: Sequence[str]) -> Menu:
        """The best options for each stretch. A word that has none by itself is copied."""
        table, longest = self.system.table, self.system.table.units.shape[1]
        text = numbered([[word.lower() for word in source]], self._sources)
        phrases = Ngrams(table.phrases).find(text, longest)[:, 1:-1].T.ravel()
        counts = np.where(phrases < 0, 0, table.starts[phrases + 1] - table.starts[phrases])
        spans = np.repeat(np.arange(len(phrases)), counts)
        entries = table.starts[phrases[spans]] + np.arange(len(spans)) - spans.searchsorted(spans)
        copied = np.flatnonzero(counts[::longest] == 0)

        def around(middle: NDArray[Any], copy: float | Floats) -> NDArray[Any]:
            """Option 0, the table's options, and the copies."""
            whole = np.zeros((1 + len(middle) + len(copied), middle.shape[1]), middle.dtype)
            whole[1 : 1 + len(middle)], whole[1 + len(middle) :] = middle, copy
            return whole

        spans = np.concatenate([[-1], spans, copied * longest])
        units = around(table.units[entries], np.eye(1, longest) * UNKNOWN)
        reordering = around(table.reordering[entries], np.log([0.8, 0.1, 0.1] * 2))
        symbols, lengths = self.system.symbols[units], (units != BOUNDARY).sum(axis=1)
        scores = around(table.scores[entries], _COPY_SCORE)
        features = np.column_stack([scores, -lengths, lengths > 0])
        rows = np.zeros(len(spans), OPTION)
        rows["start"][1:], extra = np.divmod(spans[1:], longest)
        rows["end"][1:], rows["length"] = rows["start"][1:] + extra + 1, lengths
        rows["score"] = features @ self._own
        _estimate(rows, symbols, self.system.models, self._shared[LANGUAGE:])
        words, copies = symbols[:, :, 0].copy(), {}
        for option, place in enumerate(copied.tolist(), len(rows) - len(copied)):
            word = source[place].lower() if self.system.target.lowercased else source[place]
            new = len(self._spellings) + source.index(source[place])
            words[option, 0] = number = self._targets.get(word, new)
            copies[number] = word
        kept = best_of_each(spans, rows["estimate"], _MOST_OPTIONS)
        firsts = np.arange(len(source))[:, None] * longest + np.arange(longest + 1)
        options = Options(
            rows[kept],
            spans[kept].searchsorted(firsts),
            symbols[kept],
            reordering[kept].astype(float),
        )
        return Menu(options, words[kept], copies, features[kept])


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
