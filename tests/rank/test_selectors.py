import math

import pytest
from sacrebleu import CHRF

from picsense.metrics.overlap import Bleu, Chrf
from picsense.metrics.sacre import Ter
from picsense.rank.features import SenseMatches
from picsense.rank.mbr import MinimumRisk
from picsense.rank.selectors import Consensus, MatchingWords, Weighted
from picsense.types import Candidate, Segment, Sense, SenseGuess

MODEL = Weighted({"model": 1})


def listed(probabilities, system=""):
    return [
        Candidate(text, system, rank, {"model": math.log(probability), "senses": 0})
        for rank, (text, probability) in enumerate(probabilities.items())
    ]


def texts(candidates):
    return [candidate.text for candidate in candidates]


def test_figure_2_of_the_wmt18_paper():
    candidates = listed(
        {
            "un groupe de personnes descendant un sentier dans les bois": 0.23,
            "un groupe de personnes descendant un sentier dans la forêt": 0.17,
            "un groupe de personnes marchant sur une piste dans la forêt": 0.11,
        }
    )
    guesses = [
        SenseGuess(word, 0, 0, (Sense(target, frozenset([target])),), (1.0,))
        for word, target in [("trail", "sentier"), ("woods", "forêt")]
    ]
    SenseMatches("fr").add(Segment(""), guesses, candidates)
    ranked = MatchingWords().order(candidates)
    assert list(map(MatchingWords().score, ranked)) == pytest.approx([2.17, 1.23, 1.11])


def test_tiny_probabilities_still_decide_between_equal_matches():
    candidates = listed({"a": 1e-40, "b": 1e-30})
    for candidate in candidates:
        candidate.features["senses"] = 1
    assert texts(MatchingWords().order(candidates)) == ["b", "a"]


def test_consensus_takes_the_first_lists_highest_with_the_most_votes():
    first = listed({"a": 0.4, "b": 0.3, "c": 0.2}, "en") * 2
    others = listed({"x": 0.5, "c": 0.3, "b ": 0.2}, "de") + listed({"x": 0.9, "y": 0.1}, "fr")
    assert texts(Consensus().order(first + others))[:6] == ["b", "c", "b", "c", "a", "a"]
    assert (
        texts(Consensus().order(first + listed({"x": 1}, "de") + listed({"x": 1}, "fr")))[0] == "a"
    )


def test_minimum_risk_is_the_expected_score():
    probabilities = {"a cat sits": 0.4, "a dog runs": 0.35, "a dog runs fast": 0.25}
    expected = {
        text: sum(
            p * CHRF().sentence_score(text, [other]).score for other, p in probabilities.items()
        )
        for text in probabilities
    }
    selector = MinimumRisk(Chrf(), MODEL.score)
    assert selector.expected_scores(listed(probabilities)) == pytest.approx(expected)


@pytest.mark.parametrize("metric", [Bleu(), Chrf(), Ter()])
def test_minimum_risk_weighs_by_probability(metric):
    others = {"the dog runs far": 0.33, "the dog runs off": 0.27}
    selector = MinimumRisk(metric, MODEL.score)
    assert selector.order(listed({"a cat sits here": 0.4} | others))[0].text == "the dog runs far"
    assert selector.order(listed({"a cat sits here": 9} | others))[0].text == "a cat sits here"
    cold = MinimumRisk(metric, MODEL.score, temperature=0.01)
    assert cold.order(listed({"a cat sits here": 0.4} | others))[0].text == "a cat sits here"


def test_derivations_add_up_and_each_system_has_the_same_say():
    selector = MinimumRisk(Chrf(), MODEL.score)
    assert selector.order(listed({"x": 0.4}) + listed({"y": 0.3}) * 2)[0].text == "y"
    scores = selector.expected_scores(listed({"x": 1e-30}, "one") + listed({"y": 0.9}, "other"))
    assert scores == {"x": 50, "y": 50}


@pytest.mark.parametrize(
    "selector", [MODEL, MatchingWords(), Consensus(), MinimumRisk(Ter(), MODEL.score)]
)
def test_an_empty_candidate_never_wins_while_another_exists(selector):
    candidates = listed({" ": 0.9}, "one") + listed({" ": 0.9, "a": 0.001}, "other")
    assert texts(selector.order(candidates)) == ["a", " ", " "]
    assert selector.order([]) == []
