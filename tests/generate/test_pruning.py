import math
import random
from itertools import pairwise, product

from hypothesis import given
from hypothesis import strategies as st

from picsense.generate.pruning import Beam, search

END, PIECES, LONGEST = 0, 3, 4


class Dice:
    """A model whose chances are random, but fixed for each sentence and prefix."""

    def __init__(self, seed):
        self.seed, self.steps = seed, []

    def chances(self, sentence, pieces):
        dice = random.Random(repr((self.seed, sentence, pieces)))
        weights = [dice.random() ** 3 + 1e-6 for _ in range(PIECES)]
        return [math.log(weight / sum(weights)) for weight in weights]

    def total(self, sentence, pieces):
        return sum(self.chances(sentence, pieces[:i])[piece] for i, piece in enumerate(pieces))

    def extend(self, hypotheses):
        self.steps.append(hypotheses)
        chances = (self.chances(h.sentence, h.pieces) for h in hypotheses)
        return [sorted(zip(row, range(PIECES), strict=True), reverse=True) for row in chances]


def run(seed, sentences, width, margin):
    model, beams = Dice(seed), [Beam(i, width, margin, LONGEST, END) for i in sentences]
    search(model, beams)
    return model, [beam.ended for beam in beams]


seeds, margins = st.integers(0, 10_000), st.sampled_from([0, 0.5, 1, 3, math.inf])


@given(seeds)
def test_a_beam_that_holds_everything_ranks_everything(seed):
    model, (found,) = run(seed, [0], PIECES**LONGEST, math.inf)
    every = [
        pieces
        for length in range(1, LONGEST + 1)
        for pieces in product(range(PIECES), repeat=length)
        if END not in pieces[:-1] and (pieces[-1] == END or length == LONGEST)
    ]
    every.sort(key=lambda pieces: -model.total(0, pieces) / len(pieces))
    assert [hypothesis.pieces for hypothesis in found] == every


@given(seeds)
def test_without_a_margin_the_search_is_greedy(seed):
    model, ((found,),) = run(seed, [0], 4, 0)
    for i, piece in enumerate(found.pieces):
        chances = model.chances(0, found.pieces[:i])
        assert chances[piece] == max(chances)
    assert {len(step) for step in model.steps} == {1}


@given(seeds, st.integers(1, 4), margins)
def test_each_sentence_is_searched_as_if_alone(seed, width, margin):
    model, together = run(seed, range(4), width, margin)
    for sentence, found in enumerate(together):
        (alone,) = run(seed, [sentence], width, margin)[1]
        assert 1 <= len(found) <= width
        assert [(h.pieces, h.total) for h in found] == [(h.pieces, h.total) for h in alone]
        assert all(math.isclose(h.total, model.total(sentence, h.pieces)) for h in found)


@given(seeds, st.integers(1, 4), margins)
def test_a_hypothesis_names_the_row_that_it_came_from(seed, width, margin):
    steps = run(seed, range(4), width, margin)[0].steps
    for before, step in pairwise(steps):
        parents = [before[hypothesis.parent] for hypothesis in step]
        assert [(p.sentence, p.pieces) for p in parents] == [
            (h.sentence, h.pieces[:-1]) for h in step
        ]
