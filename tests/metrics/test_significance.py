from itertools import product

import numpy as np
import pytest
from sacrebleu import BLEU

from picsense.formats.lines import read_parallel
from picsense.metrics.overlap import Bleu
from picsense.metrics.significance import (
    approximate_randomization,
    confidence_interval,
    paired_bootstrap,
)

METRIC = Bleu(tokenized=True)
TESTS = [paired_bootstrap, approximate_randomization]


@pytest.fixture(scope="module")
def texts(data):
    names = ["SHEF_1_DE_LT_C", "SHEF_1_DE_MLT_C", "baseline_DE_.ende"]
    paths = [data / f"wmt18-submissions/{name}.lc.norm.tok" for name in names]
    return read_parallel(*paths, data / "meteor/de.ref")


@pytest.fixture(scope="module")
def systems(texts):
    return [METRIC.statistics([[text] for text in system], texts[-1]) for system in texts[:-1]]


def test_the_interval_is_as_wide_as_sacrebleus(texts, systems):
    theirs = BLEU(tokenize="none", force=True).corpus_score(texts[0], [texts[-1]], n_bootstrap=1000)
    low, high = confidence_interval(METRIC, systems[0])
    assert low < theirs.score < high
    assert f"± {(high - low) / 2:.3f}" in theirs.format(width=3)


@pytest.mark.parametrize("test", TESTS)
def test_only_a_real_difference_is_significant(systems, test):
    text_only, multimodal, baseline = systems
    assert test(METRIC, baseline, multimodal) < 0.002
    assert test(METRIC, text_only, multimodal) > 0.3
    assert test(METRIC, multimodal, multimodal) == 1


def test_randomization_approaches_the_exact_test(systems):
    one, other = systems[0][:10], systems[2][:10]

    def gap(swaps):
        swaps = np.array(swaps, bool)[:, None]
        a, b = np.where(swaps, one, other), np.where(swaps, other, one)
        return abs(METRIC.score(a.sum(0)) - METRIC.score(b.sum(0)))

    real = gap([0] * 10)
    exact = np.mean([gap(swaps) >= real - 1e-9 for swaps in product([0, 1], repeat=10)])
    assert approximate_randomization(METRIC, one, other) == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize("test", TESTS)
def test_equally_good_systems_seldom_differ(systems, test):
    generator, alarms = np.random.default_rng(0), 0
    for _ in range(200):
        swaps = generator.random((150, 1)) < 0.5
        one, other = systems[0][:150], systems[2][:150]
        pair = np.where(swaps, one, other), np.where(swaps, other, one)
        alarms += test(METRIC, *pair, samples=200) < 0.05
    assert 3 <= alarms <= 20
