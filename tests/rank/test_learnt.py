from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

from picsense.models.classifier import CandidateClassifier, hinge_loss
from picsense.rank.learnt.embeddings import Words
from picsense.rank.learnt.examples import examples_of, good_ones
from picsense.rank.learnt.rnn import pair_accuracy
from picsense.rank.learnt.sif import Sif
from picsense.rank.learnt.trees import Trees
from picsense.types import Picture, Segment


@pytest.mark.parametrize(
    ("scores", "good"),
    [
        ([3, 9, 0, 7, 1, 8, 2, 6, 4, 5], [1, 3, 5, 7]),
        ([9, 8, 7, 6, 6, 6, 6, 2, 1, 0], [0, 1, 2]),
        ([9, 6, 6, 6, 6, 4, 3, 2, 1, 0], [0, 1, 2, 3, 4]),
        ([9, 8, 7, 6, 6, 4, 3, 2, 1, 0], [0, 1, 2]),
        ([1, 2], [1]),
        (range(100), [*range(60, 100)]),
        ([0.1 + 0.2, 0.3], []),
        ([5], []),
        ([], []),
    ],
)
def test_the_best_four_of_ten_are_good_and_ties_stay_together(scores, good):
    assert np.flatnonzero(good_ones(list(scores))).tolist() == good


@given(st.lists(st.integers(0, 5), max_size=12))
def test_every_good_candidate_scores_above_every_bad_one(scores):
    is_good, values = good_ones(scores), np.array(scores)
    assert (values[is_good, None] > values[~is_good]).all()
    assert is_good.any() == (len(set(scores)) > 1)


def test_examples_are_pictured_and_hold_each_text_once():
    picture = Picture(features={"resnet50": np.ones(4, np.float32)})
    segments = [Segment("kept", picture), Segment("no picture"), Segment("tied", picture)]
    lists = [["a", "", "b", "a"], ["a", "b"], ["a", "b"]]
    (example,) = examples_of(segments, lists, [[1, 0, 2, 1], [1, 2], [1, 1]])
    assert (example.source, example.texts) == ("kept", ["a", "b"])
    assert example.is_good.tolist() == [False, True]


def test_sif_gives_the_vectors_worked_out_by_hand():
    words = Words(["the", "dog", "cat", "owl"], np.array([[12, 0], [0, 2], [0, -2], [1, 5]]))
    sif = Sif.fit(words, ["the dog", "the cat"], smoothing=0.25)
    # p is 1/2, 1/4, 1/4 and 0. The means are (2, 1/2) and (2, -1/2), which share the first axis.
    np.testing.assert_allclose(sif.weights, [1 / 3, 1 / 2, 1 / 2, 1])
    np.testing.assert_allclose(
        sif(["the dog", "The CAT purrs", "the owl", "", "unheard"]),
        [[0, 0.5], [0, -0.5], [0, 2.5], [0, 0], [0, 0]],
        atol=1e-6,
    )


def test_sif_removes_the_first_singular_vector_of_the_uncentred_means():
    random = np.random.default_rng(0)
    words = Words(list("abcdefgh"), random.normal(1, 1, (8, 5)))
    counts = random.integers(1, 4, (30, 8))
    texts = [" ".join(np.repeat(list("abcdefgh"), row)) for row in counts]
    weights = 1e-3 / (1e-3 + counts.sum(0) / counts.sum())
    means = (counts * weights) @ words.vectors / counts.sum(1, keepdims=True)
    first = np.linalg.svd(means)[2][0]
    expected = means - means @ np.outer(first, first)
    np.testing.assert_allclose(Sif.fit(words, texts)(texts), expected, atol=1e-7)


def test_words_are_found_in_raw_and_in_tokenised_text():
    words = Words(["l", "'", "été", ".", "t-shirt"], np.eye(5))
    texts = ["L'e\u0301té. T-shirt", "l&apos; été . t-shirt"]
    assert words.rows(texts) == [[0, 1, 2, 3, 4]] * 2


@pytest.fixture(scope="module")
def forest():
    random = np.random.default_rng(0)
    rows = random.integers(0, 5, (300, 6)).astype(np.float32) * 2
    is_good = rows[:, 0] + random.normal(0, 3, 300) > rows[:, 1]
    return RandomForestClassifier(7, min_samples_leaf=3, random_state=0).fit(rows, is_good)


def test_stored_trees_agree_with_scikit_learn_even_on_a_threshold(forest):
    rows = np.random.default_rng(1).integers(0, 9, (500, 6)).astype(np.float32)
    expected = forest.predict_proba(rows)[:, 1]
    np.testing.assert_allclose(Trees.of(forest).probabilities(rows), expected, atol=1e-6)


def test_trees_that_loop_or_ask_past_the_row_are_refused(forest):
    trees = Trees.of(forest)
    trees.check(6)
    for broken, width in ((replace(trees, children=trees.children * 0), 6), (trees, 5)):
        with pytest.raises(ValueError, match="broken"):
            broken.check(width)


def test_a_score_does_not_depend_on_the_rest_of_its_batch():
    torch.manual_seed(0)
    network, pictures = CandidateClassifier(torch.randn(9, 4), 6, 8), torch.rand(2, 6)
    together = network([[[1, 2, 3, 4, 5]], [[6, 7], []]], pictures)
    torch.testing.assert_close(together[1:], network([[[6, 7], []]], pictures[1:]))


def test_the_hinge_loss_weighs_both_classes_the_same():
    scores, is_good = torch.tensor([0.5, -2.0, 1.0, 0.0]), torch.tensor([True, False, False, False])
    assert hinge_loss(scores, is_good).item() == (0.5 + (0 + 2 + 1) / 3) / 2


def test_pair_accuracy_counts_a_tie_as_half():
    is_good = np.array([True, True, False, False])
    assert pair_accuracy(np.array([3.0, 1.0, 1.0, 2.0]), is_good) == 2.5 / 4
