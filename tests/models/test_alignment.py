import random

import pytest

from picsense.errors import InputError
from picsense.models.alignment import Alignment, align


def swapped_corpus():
    """Each word has one translation, and the second and third change places."""
    generator = random.Random(0)
    words = [*"abcdefghijklmnopqrst", "NULL", "UNKNOWN_WORD", "<s>", "|||"]
    sources = [generator.sample(words, generator.randint(3, 6)) for _ in range(200)]
    targets = [[word.swapcase() for word in (s[0], s[2], s[1], *s[3:])] for s in sources]
    return sources, targets


def test_finds_the_links_of_a_made_language_and_leaves_empty_sides_alone():
    sources, targets = swapped_corpus()
    first, second, *others = align([[], ["a"], *sources], [["A"], [], *targets])
    assert first.grow_diag_final_and() == second.intersection() == []
    for source, alignment in zip(sources, others, strict=True):
        right = [(0, 0), (1, 2), (2, 1), *((i, i) for i in range(3, len(source)))]
        assert alignment.intersection() == alignment.grow_diag_final_and() == right


def test_the_seed_decides_the_links(data):
    name = "multi30k/data/task1/tok/val.lc.norm.tok."
    sides = [(data / f"{name}{language}").read_text().splitlines() for language in ("en", "de")]
    sources, targets = ([line.split() for line in lines[:100]] for lines in sides)
    assert align(sources, targets) == align(sources, targets) != align(sources, targets, seed=2)


def test_growing_adds_neighbours_and_links_between_words_that_have_none():
    alignment = Alignment(
        forward=[(0, 0), (0, 1), (2, 2), (4, 5)], backward=[(0, 0), (2, 2), (6, 0)]
    )
    assert alignment.intersection() == [(0, 0), (2, 2)]
    assert alignment.grow_diag_final_and() == [(0, 0), (0, 1), (2, 2), (4, 5)]


def test_refuses_unequal_sides_and_endless_sentences():
    assert align([], []) == []
    with pytest.raises(InputError, match=r"has 1 .* has 2"):
        align([["a"]], [["b"], ["c"]])
    with pytest.raises(InputError, match="line 1 has over 1,000 words"):
        align([["a"] * 1001], [["b"]])
