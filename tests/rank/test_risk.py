import random

import pytest

from picsense.metrics.overlap import Bleu
from picsense.rank.risk import Risk
from picsense.rank.selectors import Weighted
from picsense.types import Candidate

BLEU = Bleu(tokenized=True)
RIGHT, WRONG = "a b c d e", "a b x d e"


def choices(weights, lists):
    return [Weighted(weights).order(found)[0].text if found else "" for found in lists]


@pytest.mark.parametrize("scale", [1e-4, 1, 1e6])
def test_it_finds_the_difference_of_two_like_features_on_any_scale(scale):
    generator = random.Random(0)

    def candidate(text):
        noise = generator.gauss(0, 5)
        features = {"A": scale * (noise + (text == RIGHT)), "B": noise, "Constant": 7.0}
        return Candidate(text, features=features)

    lists = [[candidate(WRONG), candidate(RIGHT)] for _ in range(50)]
    tuned = Risk().tune(lists, [RIGHT] * 50, BLEU)
    assert choices(tuned.weights, lists) == [RIGHT] * 50
    assert tuned.weights["Constant"] == 0


def test_sparse_features_empty_candidates_and_missing_sentences():
    found = [
        Candidate(WRONG, features={"w_x": 1.0}),
        Candidate("", features={"w_c": 9.0}),
        Candidate(RIGHT, features={"w_c": 1.0}),
    ]
    lists = [[], found, [], found]
    tuned = Risk().tune(lists, [RIGHT] * 4, BLEU)
    assert choices(tuned.weights, lists) == ["", RIGHT, "", RIGHT]
    assert tuned.score == pytest.approx(BLEU.corpus_score(["", RIGHT] * 2, [RIGHT] * 4))


def test_initial_weights_stay_unless_others_do_better():
    lists = [[Candidate(WRONG, features={"A": 0.0}), Candidate(RIGHT, features={"A": 1.0})]]
    tuned = Risk().tune(lists, [RIGHT], BLEU, {"A": 0.123})
    assert (tuned.weights, tuned.epoch) == ({"A": 0.123}, 0)
