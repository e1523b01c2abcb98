import random
from itertools import chain, combinations

import numpy as np
import pytest

from picsense.phrase.extraction import extract, linked
from picsense.phrase.numbered import Ngrams, numbered, numbers_of
from picsense.phrase.table import build_table


def sides_of(sources, targets, links):
    numbers = numbers_of(chain(*sources, *targets))
    return *linked(numbered(sources, numbers), numbered(targets, numbers), links), numbers


def extracted(sources, targets, links, longest):
    source, target, numbers = sides_of(sources, targets, links)
    words = np.array(["", "", *numbers])
    return sorted(
        (" ".join(words[source.text[a:b]]), " ".join(words[target.text[c:d]]))
        for a, b, c, d in zip(*extract(source, target, longest), strict=True)
    )


def table_of(*examples):
    """From sources, targets and links: a function from a phrase to its translations' shares."""
    sources, targets, links = zip(*((s.split(), t.split(), a) for s, t, a in examples), strict=True)
    source, target, numbers = sides_of(sources, targets, links)
    table, words = build_table(source, target, 3), np.array(["", "", *numbers])

    def look_up(phrase):
        found = Ngrams(table.phrases).find(numbered([phrase.split()], numbers), 3)
        number = found[phrase.count(" "), 1]
        return {
            " ".join(words[table.words[row]]).strip(): (
                np.exp(table.scores[row]).tolist(),
                np.exp(table.reordering[row]).reshape(2, 3),
            )
            for row in range(*table.starts[number : number + 2])
        }

    return look_up


def test_the_example_of_koehns_textbook():
    english = "michael assumes that he will stay in the house".split()
    german = "michael geht davon aus , dass er im haus bleibt".split()
    places = [[0], [1, 2, 3], [5], [6], [9], [9], [7], [7], [8]]
    links = [(i, j) for i, own in enumerate(places) for j in own]
    pairs = extracted([english], [german], [links], 10)
    assert len(pairs) == 24
    assert [t for s, t in pairs if s == "assumes"] == ["geht davon aus", "geht davon aus ,"]
    assert ("will stay in the house", "im haus bleibt") in pairs
    assert not {"will", "he will stay", "the house"} & dict(pairs).keys()


@pytest.mark.parametrize("longest", [1, 2, 3, 5])
def test_extraction_equals_the_definition(longest):
    generator = random.Random(longest)
    sources, targets = (
        [[f"{side}{n}.{i}" for i in range(generator.randint(1, 7))] for n in range(60)]
        for side in "st"
    )
    links, expected = [], []
    for source, target in zip(sources, targets, strict=True):
        cells = [(i, j) for i in range(len(source)) for j in range(len(target))]
        links.append(generator.sample(cells, generator.randint(0, len(source))))
        for a, b in combinations(range(len(source) + 1), 2):
            for c, d in combinations(range(len(target) + 1), 2):
                ends = [(a <= i < b, c <= j < d) for i, j in links[-1]]
                is_closed = all(first == second for first, second in ends)
                if is_closed and (True, True) in ends and max(b - a, d - c) <= longest:
                    expected.append((" ".join(source[a:b]), " ".join(target[c:d])))
    assert extracted(sources, targets, links, longest) == sorted(expected)


def test_the_four_scores():
    one = [(0, 0)]
    look_up = table_of(*[("bat", "maus", one)] * 3, ("bat", "stock", one), ("mouse", "maus", one))
    # Counts of 1 lose 0.5 and of 3 lose 1.5. Of the three pairs, two have bat and two have maus.
    mouse, stick = (3 - 1.5 + 2 * 2 / 3) / 4, (1 - 0.5 + 2 * 1 / 3) / 4
    assert look_up("bat")["maus"][0] == pytest.approx([mouse, 3 / 4, mouse, 3 / 4])
    assert look_up("bat")["stock"][0] == pytest.approx([0.5 + 0.5 * 2 / 3, 1, stick, 1 / 4])


def test_lexical_weights_average_over_links_and_count_unlinked_words():
    look_up = table_of(("a b", "x y", [(0, 0), (1, 0)]), ("a", "z w", [(0, 0)]))
    _, inverse, _, direct = look_up("a b")["x y"][0]
    assert inverse == pytest.approx(1 / 2 * 1 / 2)
    assert direct == pytest.approx((1 / 2 + 1) / 2 * 1 / 2)
    assert list(look_up("b")) == ["x"]  # Though by itself it is in no consistent pair.


def test_orientations():
    look_up = table_of(("a red car stops", "une voiture rouge arrête", [*enumerate([0, 2, 1, 3])]))
    kinds = {
        word: "".join("msd"[i] for i in shares.argmax(axis=1))
        for word in ("a", "red", "car", "red car", "stops")
        for _, shares in look_up(word).values()
    }
    assert kinds == {"a": "md", "car": "ds", "red": "sd", "red car": "mm", "stops": "dm"}
    assert look_up("red")["rouge"][1].sum(axis=1) == pytest.approx([1, 1])
