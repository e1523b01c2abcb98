import tracemalloc
from pathlib import Path

import pytest

from picsense.errors import InputError
from picsense.toolkit.reranking import Reranker, output_lines
from picsense.toolkit.settings import Scoring

GERMAN = Scoring("de")
BAT, CLUB = "Schau dir die Fledermaus an!", "Schau dir den Schläger an!"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file(name, *lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return Path(name)


def moses(name, *sentences):
    """Each sentence is a mapping from text to score. The feature `Words0` counts words."""
    return file(
        name,
        *(
            f"{index} ||| {text} ||| LM0= {score} Words0= {len(text.split())} ||| {score}"
            for index, scores in enumerate(sentences)
            for text, score in scores.items()
        ),
    )


def best(*lists, formats=(), sentences=None, whole=False, **options):
    return list(output_lines(Reranker(**options).rerank(lists, formats, sentences), whole))


def test_the_lists_own_score_decides_by_default():
    nbest = moses("list", {"a": -2, "b": -1, "c": -1}, {}, {"": 0, "d": -9}, {"": 0})
    assert best(nbest) == ["b", "", "d", ""]


def test_weights_decide_and_become_the_total():
    nbest, weights = moses("list", {"a": -1, "a b": -2}), file("weights", "F0 1", "F1 3")
    assert best(nbest, weights=weights, whole=True) == [
        "0 ||| a b ||| LM0= -2 Words0= 2 ||| 4",
        "0 ||| a ||| LM0= -1 Words0= 1 ||| 2",
    ]


def test_predicted_words_outweigh_any_score():
    nbest = moses("list", {"les bois": -1, "la forêt .": -90, "la forêt": -80}, {"x": -2, "y": -1})
    words = file("words", "sentier Forêt", "")
    assert best(nbest, method="wmt18", words=words) == ["la forêt", "y"]


def test_lists_of_different_toolkits_vote():
    first = moses("first", {"a": -1, "b": -2}, {}, {"e": -1})
    second = file("second", "0 ||| b ||| 0.1", "1 ||| c ||| 0.2", "2 ||| f ||| 0.3")
    assert best(first, second, formats=["moses", "nmtpy"], method="consensus") == ["b", "c", "e"]


def test_minimum_risk_sides_with_the_likely_majority():
    nbest = moses("list", {"a cat sits": -1.0, "the dog runs": -1.1, "the dog runs far": -1.2})
    assert best(nbest, method="mbr") == ["the dog runs far"]
    assert best(nbest, method="mbr", temperature=0.01) == ["a cat sits"]


def test_a_list_may_end_early_only_if_the_count_is_given(caplog):
    short, long = moses("short", {"a": 0}), moses("long", {"b": -1}, {"c": 0})
    with pytest.raises(InputError, match="short has 1 segments, but long has 2"):
        best(short, long)
    with pytest.raises(InputError, match="--sentences has 1 segments, but long has 2"):
        best(long, sentences=1)
    with pytest.raises(InputError, match="words has 1 segments, but long has 2"):
        best(long, words=file("words", "b"))
    assert best(short, long, sentences=3) == ["a", "c", ""]
    assert "short has no candidates after line 1" in caplog.text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "best"}, "best is no method"),
        ({"method": "weights"}, "go together"),
        ({"method": "consensus"}, "two lists"),
        ({"method": "wmt18"}, "--words or --source"),
        ({"method": "mbr", "temperature": 0}, "above 0"),
        ({"method": "mbr", "metric": "comet"}, "comet is no metric"),
        ({"images": Path("images")}, "need --source"),
        ({"source": Path("list")}, "needs --lang"),
        ({"source": Path("list"), "scoring": Scoring("fi")}, "no senses in fi"),
        ({"source": Path("list"), "images": Path(), "scoring": GERMAN}, "--image-folder"),
        ({"formats": ["moses", "moses"]}, "--format once"),
        ({"formats": ["joshua"]}, "joshua is no format"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        best(moses("list", {"a": 0}), **options)


@pytest.mark.parametrize("line", ["{} ||| ein hund ||| F0= -1 ||| -1", "H-{}\t-1\tein hund rennt"])
def test_memory_stays_flat(line):
    def peak(sentences):
        nbest = file("list", *((line + " " * 200).format(i // 50) for i in range(sentences * 50)))
        tracemalloc.start()
        try:
            assert sum(1 for _ in Reranker().rerank([nbest])) == sentences
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(600) < 1.3 * peak(150)


def test_the_picture_chooses_among_any_systems_candidates(examples, caplog):
    nbest = moses("list", *[{BAT: -1, CLUB: -70}, {CLUB: -1, BAT: -70}] * 3, {}, {BAT: 0})
    source = file("source", *["Look at the bat!"] * 8)
    names = ["baseball-bat.png"] * 2 + ["bat.png"] * 2 + ["", "absent.png"] + ["bat.png"] * 2
    options = {"source": source, "images": file("images", *names), "image_folder": examples}
    expected = [CLUB, CLUB, BAT, BAT, BAT, CLUB, "", BAT]
    assert best(nbest, scoring=GERMAN, **options) == expected
    assert "without their picture: 1. The first is in line 6: " in caplog.text
    assert best(nbest, scoring=GERMAN, method="wmt18", **options) == expected


def test_the_evidence_is_a_feature_that_weights_can_trade_off(examples):
    nbest = moses("list", {BAT: -1, CLUB: -3})
    source, images = (
        file("source", "Look at the bat!"),
        file("images", examples / "baseball-bat.png"),
    )
    options = {"source": source, "images": images, "scoring": GERMAN}
    assert best(nbest, whole=True, **options)[0].endswith("senses= 1 placed= 1 ||| -3")
    for weight, winner in [(1, BAT), (3, CLUB)]:
        weights = file("weights", "LM0= 1", "Words0= 0", f"senses= {weight}", "placed= 0")
        assert best(nbest, weights=weights, **options) == [winner]


def test_sources_and_pictures_of_other_counts_are_refused():
    nbest, source = moses("list", {BAT: 0}), file("source", "A bat.", "A dog.")
    with pytest.raises(InputError, match="source has 2 segments, but list has 1"):
        best(nbest, source=source, scoring=GERMAN)
    with pytest.raises(InputError, match="source has 2 segments, but images has 1"):
        best(nbest, source=source, images=file("images", "a.png"), scoring=GERMAN)
