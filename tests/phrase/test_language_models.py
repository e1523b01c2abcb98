import math
import random
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from picsense.phrase.classes import word_classes
from picsense.phrase.language import LanguageModels, advance, discounts, estimate
from picsense.phrase.numbered import BOUNDARY, RESERVED, Ngrams

SIZE = 9  # Words 1 and 8 never occur.


def random_sentences(seed, count=60):
    generator = random.Random(seed)
    lengths = (generator.randint(1, 6) for _ in range(count))
    return [generator.choices(range(2, 8), [9, 5, 3, 2, 1, 1], k=k) for k in lengths]


def text_of(sentences):
    return np.array([BOUNDARY, *(word for words in sentences for word in (*words, BOUNDARY))])


def probability(models, model, history, word):
    state = root = int(models.roots[model])
    for each in (BOUNDARY, *history, word):
        score, state = advance(models.nodes, root, state, each)
    return math.exp(score)


def by_the_book(sentences, order):
    """Chen and Goodman's equations, with tuples and dictionaries."""
    padded = [("start", *words, BOUNDARY) for words in sentences]
    raw = Counter(
        s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1)
    )
    del raw["start",]
    before = Counter(gram[1:] for gram in raw)
    counts = {g: c if len(g) == order or g[0] == "start" else before[g] for g, c in raw.items()}
    taken = {}
    for n in range(1, order + 1):
        level = [gram for gram in counts if len(gram) == n]
        taken.update(zip(level, discounts(np.array([counts[g] for g in level])), strict=True))

    def p(gram):
        if not gram:
            return 1 / SIZE
        if not (siblings := [g for g in counts if g[:-1] == gram[:-1]]):
            return p(gram[1:])
        spread = sum(taken[g] for g in siblings) * p(gram[1:])
        return (counts.get(gram, 0) - taken.get(gram, 0) + spread) / sum(map(counts.get, siblings))

    return lambda history, word: p(("start", *history, word)[-order:])


@pytest.mark.parametrize("order", [2, 3, 4])
def test_follows_the_equations_and_sums_to_one(order):
    sentences = random_sentences(order)
    others = estimate(text_of(random_sentences(0)), 3, SIZE)
    models = LanguageModels.of([others, estimate(text_of(sentences), order, SIZE)])
    expected = by_the_book(sentences, order)
    for history in (h for n in range(4) for h in product([1, 2, 3, 7], repeat=n)):
        found = [probability(models, 1, history, word) for word in range(SIZE)]
        assert found == pytest.approx([expected(history, word) for word in range(SIZE)], rel=1e-5)
        assert sum(found) == pytest.approx(1, rel=1e-5)


def test_one_word_is_text_enough():
    models = LanguageModels.of([estimate(text_of([[2]]), 6, 3)])
    for history in ([], [2], [1, 2, 2]):
        assert sum(probability(models, 0, history, w) for w in range(3)) == pytest.approx(1)


def test_discounts_follow_from_the_counts_of_counts():
    counts = np.repeat([0, 1, 2, 3, 4, 9], [5, 100, 50, 20, 10, 1])
    found = dict(zip(counts.tolist(), discounts(counts).tolist(), strict=True))
    assert found == pytest.approx({0: 0, 1: 0.5, 2: 1.4, 3: 2, 4: 2, 9: 2})


def test_the_trie_finds_the_ngrams_of_its_text_and_no_others():
    known, new = random_sentences(1), text_of(random_sentences(2))
    ngrams, found = Ngrams.of(text_of(known), 4, SIZE)
    assert (ngrams.find(text_of(known), 4) == found).all()
    padded = [(BOUNDARY, *words, BOUNDARY) for words in known]
    grams = {s[i : i + 3] for s in padded for i in range(len(s) - 2)}
    expected = [tuple(new[i : i + 3]) in grams for i in range(len(new))]
    assert (ngrams.find(new, 4)[2] >= 0).tolist() == expected


def test_words_that_stand_in_like_places_share_a_class():
    generator, groups = random.Random(0), [[2, 3, 4], [5, 6, 7, 8], [9, 10]]
    text = text_of([list(map(generator.choice, groups)) for _ in range(200)])
    classes = word_classes(text, 11, 3)
    assert classes[:RESERVED].tolist() == [0, 1]
    assert sorted(np.flatnonzero(classes == c).tolist() for c in range(2, 5)) == groups


@pytest.mark.parametrize("seed", range(5))
def test_no_single_move_betters_the_classes(seed):
    text = text_of(random_sentences(seed))

    def likelihood(classes):
        pairs, singles = Counter(pairwise(classes[text])), Counter(classes[text])
        first, second = (sum(n * math.log(n) for n in c.values()) for c in (pairs, singles))
        return first - 2 * second

    classes = word_classes(text, SIZE, 3)
    for word, other in product(range(RESERVED, SIZE), range(RESERVED, RESERVED + 3)):
        moved = np.where(np.arange(SIZE) == word, other, classes)
        assert likelihood(moved) <= likelihood(classes) + 1e-9
