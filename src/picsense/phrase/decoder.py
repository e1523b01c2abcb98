"""From a line to its best translations: look up phrases, search, and read the lattice."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from picsense.formats.nbest_table import Floats
from picsense.machine import cores
from picsense.phrase import tokens
from picsense.phrase.menu import Menus
from picsense.phrase.paths import best_paths
from picsense.phrase.search import LANGUAGE, search
from picsense.phrase.system import System, feature_names

BEAM = 50


class Translations(NamedTuple):
    """Different texts, best first."""

    texts: list[str]
    features: Floats
    """A row for each, in the order of `Decoder.names`."""
    totals: Floats


class Decoder:
    def __init__(self, system: System, beam: int = BEAM) -> None:
        self.system, self._beam = system, beam
        self.names = feature_names(len(system.models.roots))
        weights = np.array([system.weights[name] for name in self.names])
        self._own, self._shared = np.split(weights, [-LANGUAGE - len(system.models.roots)])
        self.menus = Menus(system, self._own, self._shared[LANGUAGE:])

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
        menu, system = self.menus.of(words), self.system
        lattice = search(menu.options, system.models, self._shared, system.distortion, self._beam)
        lattice.features[0] = 0  # Arc 0 and its option 0 fill up the paths, and add nothing.
        paths = np.zeros((n, len(words)), np.intp)
        paths = paths[: best_paths(lattice.arcs, lattice.last, menu.words, paths)]
        chosen = lattice.arcs["option"][paths]
        own, shared = menu.features[chosen].sum(axis=1), lattice.features[paths].sum(axis=1)
        totals = own @ self._own + shared @ self._shared
        return Translations(self.menus.texts(menu, chosen), np.hstack([own, shared]), totals)

    def split(self, line: str) -> list[str]:
        words = tokens.split(line, self.system.source)
        return list(tokens.without_compounds(words, self.system.compound_parts))
