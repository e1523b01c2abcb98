"""Ranking by the list's own score, or by a file of weights that may also name added features."""

from collections.abc import Iterable, Iterator, Sequence

from picsense.errors import InputError
from picsense.formats.nbest_table import TOTAL
from picsense.formats.weights import WeightFile
from picsense.rank.classes import NETWORK
from picsense.rank.selectors import Weighted, best_first
from picsense.toolkit.evidence import SENSES, Evidence, kind_of
from picsense.toolkit.inputs import how_to_give
from picsense.types import Candidate


class ByScore:
    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        return best_first(candidates, lambda candidate: candidate.features[TOTAL])


class ByWeights:
    """Fits a file's weights to each list when it meets that list's first candidate."""

    def __init__(self, file: WeightFile) -> None:
        self.kinds = set(map(kind_of, file.weights)) - {""}
        """The kinds of evidence that the file has weights for."""
        self._file = file
        self._added: set[str] = set()
        self._fitted: dict[str, Weighted] = {}

    def expect(
        self, evidence: Sequence[Evidence], lists: Iterable[list[Candidate]]
    ) -> Iterator[list[Candidate]]:
        """The lists, which have to hold whatever the weights need and `evidence` does not add."""
        self._added = {each.kind for each in evidence}
        for each in evidence:
            if each.kind == SENSES and self._file.senses not in ("", each.origin):
                raise InputError(
                    f"{self._file.path} was tuned with the senses of {self._file.senses}, but this "
                    f"run has those of {each.origin}. Give rerank the inputs that tune had"
                )
        lacking = self.kinds - self._added
        for candidates in lists:
            if lacking and candidates:
                lacking -= set(map(kind_of, set[str]().union(*(c.features for c in candidates))))
                self._refuse(lacking - {"crossed"})  # That is sparse, so it may yet come.
            yield candidates
        self._refuse(lacking)

    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        return best_first(candidates, lambda candidate: self._weights(candidate).score(candidate))

    def set_totals(self, candidates: Sequence[Candidate]) -> None:
        """Make the weighted sum each candidate's `total`."""
        if candidates:
            first = candidates[0]
            shared = self._weights(first).score(Candidate("", features=dict(first.shared)))
            for candidate in candidates:
                candidate.features[TOTAL] = shared + self._weights(candidate).score(candidate)

    def _weights(self, candidate: Candidate) -> Weighted:
        if candidate.system not in self._fitted:
            fitted = self._file.fit(list(candidate.features), lambda n: kind_of(n) in self._added)
            self._fitted[candidate.system] = Weighted(fitted)
        return self._fitted[candidate.system]

    def _refuse(self, kinds: set[str]) -> None:
        for kind in sorted(kinds):
            needed = how_to_give(NETWORK)
            if kind == SENSES:
                needed = self._file.senses or "--source or --words"
            raise InputError(
                f"{self._file.path} has weights for {kind}, which the list lacks. Give {needed}"
            )
