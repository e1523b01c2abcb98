import random

import numpy as np
import pytest

from picsense.errors import InputError
from picsense.formats.lines import read_lines
from picsense.formats.nbest import read_nbest, read_table
from picsense.metrics.meteor.metric import Meteor
from picsense.metrics.overlap import Bleu, Chrf
from picsense.rank.measured import MeasuredList
from picsense.rank.mira import Mira
from picsense.rank.risk import Risk
from picsense.rank.selectors import Weighted
from picsense.types import Candidate

LIST = "nbest/test_2016_flickr.en-de.100best.gz"
BLEU = Bleu(tokenized=True)


@pytest.fixture(scope="module")
def references(data):
    return read_lines(data / "multi30k/data/task1/tok/test_2016_flickr.lc.norm.tok.de")


@pytest.fixture(scope="module")
def measured(data, references):
    return MeasuredList.of(read_table(data / LIST), references, BLEU)


@pytest.fixture(scope="module")
def lists(data):
    return list(read_nbest(data / LIST))


def choices(weights, lists):
    return [Weighted(weights).order(found)[0].text if found else "" for found in lists]


def test_without_shuffling_it_takes_the_steps_of_kbmira(measured):
    tuned = Mira(seed=None).fit(measured)
    assert [*tuned.scores[:2], tuned.score] == pytest.approx([28.91, 30.78, 31.08], abs=0.005)
    assert tuned.epoch == 8
    expected = [-0.2981, 1.2638, -0.4305, -0.0001, 0.2913, 1.6222, -0.1735, 0.1176]
    assert list(tuned.weights.values()) == pytest.approx(expected, abs=5e-5)


def test_every_seed_reaches_the_score_of_moses_and_repeats_itself(measured):
    runs = [Mira(seed=seed).fit(measured) for seed in (0, 1, 2, 0)]
    assert min(run.score for run in runs) >= 30.9
    assert runs[0] == runs[3] != runs[1]


@pytest.mark.parametrize("metric", [BLEU, Meteor("de")], ids=["bleu", "meteor"])
@pytest.mark.parametrize("tuner", [Mira(), Risk()], ids=["mira", "risk"])
def test_it_gains_on_a_half_that_it_was_not_tuned_on(lists, references, metric, tuner):
    tuned = tuner.tune(lists[:500], references[:500], metric)
    before, after = (
        metric.corpus_score(choices(weights, lists[500:]), references[500:])
        for weights in ({"total": 1}, tuned.weights)
    )
    assert after > before + 1
    own = metric.corpus_score(choices(tuned.weights, lists[:500]), references[:500])
    assert own == pytest.approx(tuned.score)


def plain_mira(lists, references, initial, epochs):
    """The algorithm with dense vectors and no short cuts. It yields each epoch's weights."""
    names = sorted({name for found in lists for c in found for name in c.features})
    weights = np.array([initial.get(name, 0.0) for name in names])
    total, updates, background = weights.copy(), 0, np.ones(10)
    for _ in range(epochs):
        for found, reference in zip(lists, references, strict=True):
            rows = np.array([[c.features.get(name, 0.0) for name in names] for c in found])
            statistics = BLEU.statistics([[c.text for c in found]], [reference])
            gains = BLEU.score(background + statistics) / 100 * (background[1] + statistics[:, 1])
            hope, fear = (rows @ weights + gains).argmax(), (rows @ weights - gains).argmax()
            if gains[hope] > gains[fear]:
                step = rows[hope] - rows[fear]
                if (loss := gains[hope] - gains[fear] - weights @ step) > 0:
                    weights = weights + min(0.01, loss / (step @ step)) * step
                    total, updates = total + weights, updates + 1
                background = 0.999 * background + statistics[hope]
        yield dict(zip(names, total / updates, strict=True))


def test_sparse_features_train_as_dense_ones_would(lists, references):
    sparse = [
        [
            Candidate(c.text, features=c.features | {f"w_{word}": 1.0 for word in c.text.split()})
            for c in found[:10]
        ]
        for found in lists[:40]
    ]
    tuned = Mira(epochs=3, seed=None).tune(sparse, references[:40], BLEU, {"total": 0.1})
    expected = list(plain_mira(sparse, references[:40], {"total": 0.1}, 3))
    assert tuned.epoch > 0
    assert tuned.weights == pytest.approx(expected[tuned.epoch - 1], abs=1e-9)


def test_a_picture_class_helps_only_when_crossed_with_words():
    generator, nouns = random.Random(0), ["schläger", "fledermaus"]
    classes = [generator.randrange(2) for _ in range(200)]
    references = [f"da ist {nouns[seen]} zu sehen" for seen in classes]

    def score(name):
        lists = [
            [Candidate(f"da ist {n} zu sehen", features={name(seen, n): 1.0}) for n in nouns]
            for seen in classes
        ]
        weights = Mira(epochs=2).tune(lists[:100], references[:100], BLEU).weights
        return BLEU.corpus_score(choices(weights, lists[100:]), references[100:])

    assert score(lambda seen, noun: f"class_{seen}_{noun}") == pytest.approx(100)
    assert score(lambda seen, noun: f"class_{seen}") < 70


def test_empty_lists_and_empty_candidates_count_as_in_reranking():
    lists = [
        [Candidate("", features={"a": 9}), Candidate("w x y z", features={"a": 0})],
        [],
        [Candidate("", features={"a": 1})],
    ]
    references = ["w x y z", "p q", "r"]
    tuned = Mira(epochs=2).tune(lists, references, BLEU, {"a": 1})
    assert tuned.score == pytest.approx(BLEU.corpus_score(["w x y z", "", ""], references))
    assert (tuned.epoch, tuned.weights) == (0, {"a": 1})


@pytest.mark.parametrize(
    ("features", "references", "metric", "cause"),
    [
        ({"a": 1}, ["a", "b"], BLEU, "has 1 segments, but the reference has 2"),
        ({"a": 1}, ["a"], Chrf(), "not for chrf"),
        ({}, ["a"], BLEU, "no features"),
    ],
)
def test_what_cannot_be_tuned_is_refused(features, references, metric, cause):
    with pytest.raises(InputError, match=cause):
        Mira().tune([[Candidate("a", features=features)]], references, metric)
