import random
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.formats.nbest_table import NbestTable
from picsense.metrics.overlap import Bleu
from picsense.rank.classes import ClassVector, CrossedClasses, NamedClasses
from picsense.rank.mira import Mira
from picsense.rank.selectors import Weighted
from picsense.types import Candidate, Picture, Segment


def showing(*probabilities):
    vector = np.zeros(1000, np.float32)
    vector[: len(probabilities)] = probabilities
    return Segment("", Picture(features={"vgg16": vector}))


def spelt_out(candidates):
    """Each candidate with a copy of its own of every value, as a Moses list would have it."""
    return [Candidate(c.text, features={**c.features, **c.shared}) for c in candidates]


def random_lists(seed, feature, sentences):
    numbers, words = np.random.default_rng(seed), random.Random(seed)
    lists = []
    for _ in range(sentences):
        texts = ("der hund " + " ".join(words.choices("abcd", k=5)) for _ in range(8))
        lists.append(
            [Candidate(t, features={"LM": numbers.normal(), "TM": numbers.normal()}) for t in texts]
        )
        feature.add(showing(*numbers.dirichlet(np.ones(1000))), (), lists[-1])
    return lists


@given(st.integers(0, 1000))
def test_vec_as_written_cannot_change_an_order(seed):
    candidates = spelt_out(random_lists(seed, ClassVector(), 1)[0])
    assert all(len(candidate.features) == 1002 for candidate in candidates)
    values = np.random.default_rng(seed).normal(0, 100, 1000)
    text = Weighted({"LM": 1.0, "TM": -0.5})
    both = Weighted({**text.weights, **{f"vec[{i}]": x for i, x in enumerate(values)}})
    assert both.score(candidates[0]) != text.score(candidates[0])
    assert both.order(candidates) == text.order(candidates)


@pytest.mark.parametrize("feature", [ClassVector(), CrossedClasses()])
def test_holding_shared_values_once_does_not_change_what_mira_learns(feature):
    lists = random_lists(0, feature, 20)
    references = [candidates[3].text for candidates in lists]
    initial = dict.fromkeys(list(lists[0][0].shared)[:2], 0.5)
    short, full = (
        Mira(epochs=5).tune(each, references, Bleu(True), initial)
        for each in (lists, list(map(spelt_out, lists)))
    )
    assert short.epoch > 0
    assert short.scores == full.scores
    assert short.weights == pytest.approx(full.weights)


def test_vec_takes_no_room_in_a_table_and_gets_no_weight():
    lists = random_lists(1, ClassVector(), 20)
    assert len(NbestTable.from_candidates(lists).features.values) == 20 * 8 * 2
    tuned = Mira(epochs=5).tune(lists, [each[3].text for each in lists], Bleu(True))
    assert len(tuned.weights) == 1002
    assert {name for name, weight in tuned.weights.items() if weight} == {"LM", "TM"}


def test_values_that_are_not_shared_after_all_keep_their_place():
    pooled = [Candidate("a"), Candidate("b")]
    for candidate, segment in zip(pooled, (showing(1), showing(0, 1)), strict=True):
        ClassVector().add(segment, (), [candidate])
    rows = NbestTable.from_candidates([pooled]).features.rows()
    assert [row["vec[0]"] for row in rows] == [1, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A Soccer Ball.", 0.5),
        ("two benches", 0.25),
        ("a judge &apos;s robe", 0.125),
        ("a bench , a park bench and a soccer ball", (0.5 + 0.25) / 2),
        ("a ball for soccer on a workbench", 0),
        ("", 0),
    ],
)
def test_prob_is_the_mean_over_the_classes_that_are_named(text, expected):
    feature = NamedClasses([["soccer ball"], ["park bench", "bench"], ["judge's robe"]])
    feature.add(showing(0.5, 0.25, 0.125), (), [candidate := Candidate(text)])
    assert candidate.features == {"prob": expected}
    feature.add(Segment(""), (), [candidate])
    assert candidate.features == {"prob": 0}


def test_crossed_pairs_the_top_classes_with_each_word():
    candidates = [Candidate("Ein Hund."), Candidate("ein Wolf, ein Wolf")]
    unpictured = deepcopy(candidates)
    CrossedClasses(top=2).add(showing(0.25, 0.125, 0.5), (), candidates)
    assert [c.features for c in spelt_out(candidates)] == [
        {f"crossed_{i}_{word}": p for i, p in ((2, 0.5), (0, 0.25)) for word in ("ein", noun)}
        for noun in ("hund", "wolf")
    ]
    CrossedClasses().add(Segment(""), (), unpictured)
    assert [c.features for c in spelt_out(unpictured)] == [{}, {}]
