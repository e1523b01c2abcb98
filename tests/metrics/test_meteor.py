"""Every expected score here is the official scorer's."""

import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.errors import InputError
from picsense.formats.lines import read_lines, read_parallel
from picsense.metrics.meteor.metric import Meteor
from picsense.metrics.meteor.normalizer import Normalizer

CORPUS = {"de": 50.8138, "fr": 57.4642, "cs": 47.9132, "en": 14.8742}
NORMALIZED = {"de": 51.1892, "fr": 58.8948, "cs": 47.9030, "en": 14.8055}


@pytest.fixture(scope="module")
def official(data):
    words = read_lines(data / "meteor/function-words.en")
    return lambda language, **options: Meteor(language, function_words=words, **options)


def golden(data, language):
    return read_parallel(*(data / f"meteor/{language}.{end}" for end in ("hyp", "ref", "scores")))


def modules(language):
    return ["exact"] if language == "cs" else ["exact", "stem"]


@pytest.mark.parametrize("language", CORPUS)
def test_every_golden_segment(data, official, language):
    hypotheses, references, scores = golden(data, language)
    meteor = official(language, modules=modules(language))
    found = meteor.segment_scores(hypotheses, references) / 100
    assert np.abs(found - np.array(scores, float)).max() < 1e-9
    assert meteor.corpus_score(hypotheses, references) == pytest.approx(CORPUS[language], abs=1e-4)


@pytest.mark.parametrize("language", CORPUS)
def test_the_golden_corpus_with_norm(data, official, language):
    meteor = official(language, modules=modules(language), norm=True)
    score = meteor.corpus_score(*golden(data, language)[:2])
    assert score == pytest.approx(NORMALIZED[language], abs=1e-4)


@pytest.mark.parametrize("language", ["de", "fr", "cs"])
def test_our_function_words_come_within_a_tenth(data, language):
    score = Meteor(language).corpus_score(*golden(data, language)[:2])
    assert score == pytest.approx(CORPUS[language], abs=0.1)


def test_english_synonyms(data, official):
    meteor = official("en")
    assert meteor.corpus_score(*golden(data, "en")[:2]) == pytest.approx(15.29764, abs=1e-5)
    scores = meteor.segment_scores(
        ["the kids ride in an automobile", "two geese ran to the couches", "a big dog"],
        ["the children ride in a car", "two goose running to the sofa", "a large cat"],
    )
    assert scores == pytest.approx([40.87156, 85.0, 23.2011], abs=1e-5)


def test_paraphrases_match_in_either_direction(official, tmp_path):
    table = b"0.5\nin front of\nbefore\n0.2\nlittle girl\nyoung lady\n0.1\nwalks\ntakes a walk\n"
    (tmp_path / "table.gz").write_bytes(gzip.compress(table))
    meteor = official(
        "en", modules=["exact", "stem", "paraphrase"], paraphrases=tmp_path / "table.gz"
    )
    # One after the other, since the second needs entries that the first did not load.
    assert meteor.corpus_score(
        ["a young lady stands before the house"], ["a little girl stands in front of the house"]
    ) == pytest.approx(77.13294, abs=1e-5)
    assert meteor.corpus_score(["a little girl walks"], ["a young lady takes a walk"]) == (
        pytest.approx(63.02596, abs=1e-5)
    )
    assert "modules:exact+stem+paraphrase|table:table.gz" in meteor.signature()


def test_a_broken_paraphrase_table_is_refused_with_the_line(tmp_path):
    (tmp_path / "table").write_text("0.5\na\nb\nc\nd\n")
    with pytest.raises(InputError, match=r"line 4: .*three lines"):
        Meteor("de", paraphrases=tmp_path / "table").corpus_score(["a"], ["b"])


def test_old_stems_and_no_break_spaces(official):
    scores = official("de").segment_scores(
        ["die ergebnisse sind da", "ein\u00a0hund rennt"],
        ["die ergebnis sind da", "ein hund rennt"],
    )
    assert scores == pytest.approx([47.5, 15.25424], abs=1e-5)


@pytest.mark.parametrize(
    ("language", "raw", "expected"),
    [
        (
            "en",
            "Mr. Lee's T-shirt, $1,000... “Wow!”",
            'mr. lee \'s t shirt , $ 1,000 ... " wow ! "',
        ),
        ("en", "The U.S. is No. 1. No. Stop.", "the us is no. 1 . no . stop ."),
        ("en", "a-b-c", "a b-c"),
        ("fr", "L’été l&apos; a", "l' été l & apos ; a"),
        ("de", "Gibt's das?", "gibt ' s das ?"),
    ],
)
def test_the_normalizer(language, raw, expected):
    assert Normalizer(language)(raw) == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"language": "es"}, "not es"),
        ({"language": "cs", "modules": ["exact", "stem"]}, "exact and any of paraphrase"),
        ({"language": "de", "modules": ["exact", "paraphrase"]}, "--paraphrases"),
    ],
)
def test_what_a_language_lacks_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Meteor(**options)


sentences = st.lists(st.sampled_from("ein eine einen hund hunde in , rennt".split()), max_size=9)
texts = sentences.map(" ".join)
GERMAN = Meteor("de")


@given(texts, texts)
def test_scores_lie_between_nothing_and_the_reference_itself(hypothesis, reference):
    score, own = GERMAN.segment_scores([hypothesis, reference], [reference, reference])
    assert 0 <= score <= own + 1e-9
    assert own == pytest.approx(100 if reference else 0)
    assert hypothesis or score == 0


@given(texts, st.lists(texts, min_size=1, max_size=3))
def test_the_best_of_several_references_counts(hypothesis, references):
    each = GERMAN.segment_scores([hypothesis] * len(references), references)
    assert GERMAN.segment_scores([hypothesis], [references]) == pytest.approx([each.max()])


@given(st.lists(texts, min_size=1, max_size=5))
def test_a_list_scores_as_its_texts_do_alone(found):
    alone = [[GERMAN.corpus_score([a], [b]) for b in found] for a in found]
    assert GERMAN.pairwise(found) == pytest.approx(np.array(alone))
