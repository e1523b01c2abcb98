"""Which words of a sentence and its translation belong together.

The model is eflomal's (Östling and Tiedemann 2016), as Thot implements it: IBM model 1, then
jumps, then fertility, each with sparse priors and learnt by Gibbs sampling.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from picsense.errors import InputError, require
from picsense.formats.lines import check_counts

if TYPE_CHECKING:
    from thot.common import WordAlignmentMatrix

Sentences = Sequence[Sequence[str]]
Links = list[tuple[int, int]]
"""Places of a source word and a target word, counted from 0, in order."""

MOST_WORDS = 1000

_SWEEPS = 4, 4, 8  # Over the corpus, for each of the three models.


@dataclass(frozen=True)
class Alignment:
    """One sentence pair's links, as the model of each direction sees them."""

    forward: Links
    """A target word has at most one."""
    backward: Links
    """A source word has at most one."""

    def intersection(self) -> Links:
        """Few links, and sure ones."""
        return sorted({*self.forward} & {*self.backward})

    def grow_diag_final_and(self) -> Links:
        """The intersection, grown towards the union (Koehn et al. 2005)."""
        from thot.common import WordAlignmentMatrix

        if not (links := self.forward + self.backward):
            return []
        shape = [max(places) + 1 for places in zip(*links, strict=True)]
        matrices = WordAlignmentMatrix(*shape), WordAlignmentMatrix(*shape)
        for matrix, direction in zip(matrices, (self.forward, self.backward), strict=True):
            for link in direction:
                matrix.set(*link)
        matrices[0].grow_diag_final_and(matrices[1])
        return _links(matrices[0])


def align(sources: Sentences, targets: Sentences, seed: int = 1) -> list[Alignment]:
    """Learn from the pairs, and align each. The same pairs and seed give the same links.

    Words are compared as they are, so lower-case or stem them first. O(pairs × length²).
    """
    require("phrase", "thot")
    check_counts({"the source": len(sources), "the target": len(targets)})
    for number, pair in enumerate(zip(sources, targets, strict=True), 1):
        if max(map(len, pair)) > MOST_WORDS:
            raise InputError(f"line {number} has over {MOST_WORDS:,} words. Break it up")
    filled = [i for i, pair in enumerate(zip(sources, targets, strict=True)) if all(pair)]
    sides = [_numbered([side[i] for i in filled]) for side in (sources, targets)]
    alignments = [Alignment([], []) for _ in sources]
    directions = _one_way(sides[0], sides[1], seed), _one_way(sides[1], sides[0], seed)
    for i, forward, backward in zip(filled, *directions, strict=True):
        alignments[i] = Alignment(forward, sorted((s, t) for t, s in backward))
    return alignments


def _numbered(sentences: Sentences) -> Sentences:
    """Thot keeps some words, such as NULL, for itself. No number is among them."""
    numbers: dict[str, int] = {}
    return [[str(numbers.setdefault(word, len(numbers))) for word in words] for words in sentences]


def _one_way(sources: Sentences, targets: Sentences, seed: int) -> list[Links]:
    from thot.alignment import EflomalAlignmentModel

    if not sources:
        return []
    model = EflomalAlignmentModel()
    model.seed, model.deterministic, model.emit_training_alignments = seed % 2**32, True, True
    model.auto_iterations = False
    model.set_iterations(*_SWEEPS)
    for source, target in zip(sources, targets, strict=True):
        model.add_sentence_pair(source, target)
    model.start_training()
    for _ in range(model.scheduled_iterations):
        model.train()
    model.end_training()
    return [_links(model.get_training_alignment(i)[1]) for i in range(len(sources))]


def _links(matrix: WordAlignmentMatrix) -> Links:
    rows, columns = matrix.to_numpy().nonzero()
    return list(zip(rows.tolist(), columns.tolist(), strict=True))
