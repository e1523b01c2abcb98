import random
from collections import Counter

import pytest

from picsense.metrics.overlap import Bleu
from picsense.rank.agreement import agreed

BLEU = Bleu(tokenized=True)


def matches(text, other, n):
    mine, theirs = (
        Counter(zip(*(words[i:] for i in range(n)), strict=False))
        for words in (text.split(), other.split())
    )
    return (mine & theirs).total()


@pytest.mark.parametrize("seed", range(20))
def test_the_features_are_matches_weighted_by_rank(seed):
    generator = random.Random(seed)

    def text():
        return " ".join(generator.choices("abc", k=generator.randint(1, 7)))

    lists = [[text() for _ in range(generator.randint(i == 0, 5))] for i in range(3)]
    found = agreed(lists, BLEU)
    assert sorted(c.text for c in found) == sorted({t for own in lists for t in own})
    for candidate in found:
        assert candidate.features["Length"] == len(candidate.text.split())
        for i, own in enumerate(lists):
            whole = sum(1 / rank for rank in range(1, len(own) + 1))
            words, *phrases = (
                sum(matches(candidate.text, t, n) / rank / whole for rank, t in enumerate(own, 1))
                for n in range(1, 5)
            )
            values = candidate.features[f"Words{i}"], candidate.features[f"Phrases{i}"]
            assert values == pytest.approx((words, sum(phrases)), abs=1e-4)


def test_the_total_is_best_for_the_text_between_the_others():
    lists = [["x b c d e f"], ["a b c d e y"], ["p q r s t u", "a b c d e f"]]
    assert max(agreed(lists, BLEU), key=lambda c: c.features["total"]).text == "a b c d e f"


def test_a_splice_takes_the_part_of_each_text_that_others_agree_with():
    lists = [["a b c and x y z"], ["p q r and d e f"], ["a b c , d e f"]]
    plain, spliced = agreed(lists, BLEU), agreed(lists, BLEU, splice=True)
    assert spliced[:3] == plain
    assert {c.text for c in spliced[3:]} == {"a b c and d e f", "p q r and x y z"}
    votes = {c.text: sum(c.features[f"Words{i}"] for i in range(3)) for c in spliced}
    assert max(votes, key=votes.get) == "a b c and d e f"


def test_splices_are_limited():
    generator = random.Random(0)
    lists = [[" ".join(generator.choices("abc", k=40))] for _ in range(10)]
    assert len(agreed(lists, BLEU, splice=True)) == 210


def test_without_texts_there_are_no_candidates():
    assert agreed([[], []], BLEU) == []
