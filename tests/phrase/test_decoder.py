import random
from dataclasses import replace

import numpy as np
import pytest

from picsense.models.corpus import Corpus
from picsense.models.settings import PhraseSettings
from picsense.phrase import tokens
from picsense.phrase.decoder import Decoder
from picsense.phrase.language import advance
from picsense.phrase.learning import learn
from picsense.phrase.numbered import BOUNDARY
from picsense.text.form import Form

TOKENS = Form(tokenised=True)


@pytest.fixture(scope="module")
def system():
    """Of a noisy language, so that there are phrases of unequal length and in several orders."""
    generator, sources, targets = random.Random(0), [], []
    meanings = {"a": ["A"], "b": ["B", "B C"], "c": ["C", "A"], "d": ["D"], "e": ["E", ""]}
    for _ in range(40):
        words = generator.sample(sorted(meanings), 3)
        sources.append(" ".join(words))
        order = generator.choice([words, words, [words[0], words[2], words[1]]])
        targets.append(" ".join(generator.choice(meanings[word]) for word in order))
    return learn(Corpus(sources, targets), ["A B D"], TOKENS, TOKENS, PhraseSettings())


def derivations(rows, words, limit, covered=frozenset()):
    if not (left := sorted(set(range(words)) - covered)):
        yield []
        return
    for option, (start, end) in enumerate(rows[["start", "end"]].tolist()):
        is_near = start == left[0] or end - left[0] <= limit
        if option and is_near and covered.isdisjoint(range(start, end)):
            for rest in derivations(rows, words, limit, covered | {*range(start, end)}):
                yield [option, *rest]


def exhaustive(decoder, line):
    """Each text's best total and features, from every derivation and the features' definitions."""
    source, system = line.split(), decoder.system
    menu = decoder.menus.of(source)
    rows, _, symbols, reordering = menu.options
    spellings = dict(enumerate(system.target_words, 2)) | menu.copies
    best = {}
    for chosen in derivations(rows, len(source), system.distortion):
        spans = [(-1, 0), *rows[["start", "end"]][chosen].tolist(), (len(source), None)]
        turns, jumps, options = np.zeros(6), 0, [0, *chosen, 0]
        for i in range(1, len(spans)):
            kind = (
                0 if spans[i][0] == spans[i - 1][1] else 1 if spans[i][1] == spans[i - 1][0] else 2
            )
            turns[kind] += reordering[options[i], kind]
            turns[3 + kind] += reordering[options[i - 1], 3 + kind]
            jumps += abs(spans[i][0] - spans[i - 1][1]) * (i <= len(chosen))
        is_word, fluency = menu.words[chosen] != BOUNDARY, []
        for model, root in enumerate(system.models.roots.tolist()):
            state, scores = root, []
            for symbol in (BOUNDARY, *symbols[chosen][is_word][:, model].tolist(), BOUNDARY):
                score, state = advance(system.models.nodes, root, state, symbol)
                scores.append(score)
            fluency.append(sum(scores[1:]))
        words = [spellings[word] for word in menu.words[chosen][is_word]]
        table = menu.features[chosen, :4].sum(axis=0)
        features = [*table, -len(words), len(chosen), *turns, -jumps, *fluency]
        found = np.dot(features, list(system.weights.values())), features
        best[" ".join(words)] = max(found, best.get(" ".join(words), found))
    return best


@pytest.mark.parametrize(
    ("line", "distortion"),
    [("b", 6), ("a b c", 6), ("d e a", 0), ("d a new d", 3), ("new A d new", 2), ("c e d", 2)],
)
def test_a_wide_search_equals_trying_everything(system, line, distortion):
    draws = np.random.default_rng(distortion).normal(0.5, 1, len(system.weights))
    weights = dict(zip(system.weights, draws.tolist(), strict=True))
    decoder = Decoder(replace(system, weights=weights, distortion=distortion), beam=1000)
    expected = exhaustive(decoder, line)
    texts, features, totals = decoder.translate(line, 50)
    assert len(set(texts)) == len(texts) == min(len(expected), 50)
    assert totals == pytest.approx(sorted((t for t, _ in expected.values()), reverse=True)[:50])
    assert features == pytest.approx(np.array([expected[text][1] for text in texts]))
    assert totals == pytest.approx(features @ draws)


@pytest.mark.parametrize("distortion", [0, 3, 30])
def test_the_narrowest_search_translates_every_word_of_a_long_line_once(system, distortion):
    words = [f"w{i}" for i in range(150)]
    weights = system.weights | {"Distortion0": -9.0}  # Jumps are rewarded.
    decoder = Decoder(replace(system, weights=weights, distortion=distortion), beam=1)
    for text in decoder.translate(" ".join(words), 5).texts:
        assert sorted(text.split()) == sorted(words)
        assert (text.split() == words) == (distortion == 0)


def test_a_list_is_found_where_all_derivations_tie(system):
    decoder = Decoder(replace(system, weights=dict.fromkeys(system.weights, 0.0)))
    assert len(set(decoder.translate("a b c d e " * 20, 100).texts)) == 100


def test_the_head_of_a_list_depends_on_neither_its_length_nor_the_threads(system):
    lines, decoder = ["a b c d", "", "e d b a c"] * 3, Decoder(system)
    short, long = decoder.translate_all(lines, 3, 1), decoder.translate_all(lines, 100, 3)
    assert [found.texts for found in short] == [found.texts[:3] for found in long]
    assert short[1].texts == [""]


def test_punctuation_comes_off_ordinary_text_and_goes_back():
    line = "„Ein Hund“, sagt er (3,5 m) ... l'homme: « oui » !"
    words = tokens.split(line, Form())
    assert {"Ein", "Hund", "3,5", "m", "l'homme"} <= set(words)
    assert tokens.join(words) == line
    generator = random.Random(0)
    for _ in range(300):
        line = "".join(generator.choices("ab1 \t.,(\"'_|😀", k=12))
        assert tokens.join(tokens.split(line, Form())) == " ".join(line.split())


def test_rare_compounds_are_split_and_frequent_ones_stay():
    counts = {"hund": 90, "hütte": 9, "fuß": 50, "ball": 80, "fußball": 20, "spieler": 30}
    words = tokens.without_compounds(["Hundhütte", "Fußballspieler", "Fußball", "Anna"], counts)
    assert list(words) == ["hund", "hütte", "fußball", "spieler", "Fußball", "Anna"]
