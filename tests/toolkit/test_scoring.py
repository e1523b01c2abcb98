import pytest

from picsense.errors import InputError
from picsense.toolkit.scoring import score_files
from picsense.toolkit.settings import Scoring


@pytest.fixture
def score(tmp_path):
    def score(hypothesis, *references, scoring=None, **options):
        paths = [tmp_path / name for name in ("hyp", "ref", "ref2")]
        for path, text in zip(paths, (hypothesis, *references), strict=False):
            path.write_text(text, encoding="utf-8")
        files = paths[:1], paths[1 : 1 + len(references)]
        return score_files(*files, scoring or Scoring("de", tokenized=True), **options)[0]

    return score


def wmt18(data, language, *names, **options):
    paths = [data / f"wmt18-submissions/{name}.lc.norm.tok" for name in names]
    reference = data / f"multi30k/data/task1/tok/test_2018_flickr.lc.norm.tok.{language}"
    reports = score_files(paths, [reference], Scoring(language, tokenized=True), **options)
    return {name: [round(r.scores[name], 2) for r in reports] for name in reports[0].scores}


def test_the_german_submissions_score_as_published(data):
    sheffield = ["SHEF1_1_DE_ENMT_C", "SHEF1_1_DE_MFS_C", "SHEF_1_DE_LT_C", "SHEF_1_DE_MLT_C"]
    others = ["MeMAD_1_FLICKR_DE_MeMAD-OpenNMT-mmod_U", "baseline_DE_.ende"]
    items = data / "mlt/ENDE_MLTD_test2018.txt"
    scores = wmt18(data, "de", *sheffield, *others, metrics=["bleu", "ter"], lexical=items)
    assert scores["bleu"][:4] + scores["bleu"][5:] == [30.85, 30.29, 30.45, 30.39, 27.61]
    assert scores["ter"][::5] == [52.43, 55.22]
    assert scores["lta"][:5] == [44.41, 48.32, 48.04, 48.32, 47.49]


def test_the_french_submission_is_escaped_twice(data, caplog):
    assert wmt18(data, "fr", "SHEF1_1_FR_ENMT_C", metrics=["bleu"]) == {"bleu": [31.43]}
    assert "is escaped twice (&amp; apos ; for &apos;) in 534 lines, first in line 2" in caplog.text
    caplog.clear()
    mended = wmt18(data, "fr", "SHEF1_1_FR_ENMT_C", metrics=["bleu", "ter"], mend=True)
    assert mended == {"bleu": [38.85], "ter": [41.23]}
    assert not caplog.text


@pytest.mark.parametrize(
    ("hypothesis", "reference", "tokenized", "note"),
    [
        ("ein hu@@ nd .", "ein hund .", True, "hyp holds subword marks (@@ or ▁) in line 1"),
        ("ein hund", "▁ein ▁hund", True, "ref holds subword marks"),
        ("a\n\n", "a\nb\n", True, "hyp is empty in line 2"),
        ("ein hund .", "ein hund .", False, "give --tokenized"),
        ("ein hund.", "ein hund.", True, "Leave out --tokenized"),
        ("ein hund.", "ein hund .", True, "ref looks tokenised, but"),
        ("Ein Hund .", "ein hund .", True, "ref is in lower case"),
    ],
)
def test_a_likely_mistake_is_named(score, caplog, hypothesis, reference, tokenized, note):
    score(hypothesis, reference, scoring=Scoring("de", tokenized))
    assert note in caplog.text


@pytest.mark.parametrize(
    ("text", "note"),
    [("da la\u0308uft ein hund", "(NFD) in line 1"), ("da\u00a0läuft ein hund", "no-break")],
)
def test_a_difference_that_cannot_be_seen_is_named_and_mended(score, caplog, text, note):
    assert score(text, "da läuft ein hund").scores["meteor"] < 90
    assert note in caplog.text
    assert score(text, "da läuft ein hund", mend=True).scores["meteor"] == pytest.approx(100)


def test_raw_text_is_tokenised_for_every_metric_that_needs_it(score, tmp_path, caplog):
    (tmp_path / "items").write_text("dog hund köter 0\nbat fledermaus 0\n")
    raw = Scoring("German")
    report = score(
        "Da rennt ein Hund!", "Da rennt ein Hund.", scoring=raw, lexical=tmp_path / "items"
    )
    assert report.scores["lta"] == 50
    assert report.scores["bleu"] == pytest.approx(100 * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
    assert report.scores["meteor"] > 65
    assert "norm:yes" in report.signatures["meteor"]
    assert not caplog.text


def test_empty_segments_score_nothing(score):
    report = score(
        "\nein hund\n\nda ist ein hund\n", "ein hund\n\n\nda ist ein hund\n", segments=True
    )
    for name in ("bleu", "chrf", "meteor"):
        assert report.segments[name] == pytest.approx([0, 0, 0, 100])
    assert report.segments["ter"] == [100, 100, 100, 0]


def test_any_of_several_references_will_do(score):
    report = score("a b c d\ne f g h\n", "a b c d\nw x y z\n", "\ne f g h\n")
    assert report.scores == pytest.approx({"bleu": 100, "chrf": 100, "ter": 0, "meteor": 100})
    assert all(signature.startswith("nrefs:var|") for signature in report.signatures.values())


def test_meteor_is_left_out_for_a_language_that_it_lacks(score, caplog):
    assert list(score("a", "a", scoring=Scoring("es")).scores) == ["bleu", "chrf", "ter"]
    assert "METEOR is left out" in caplog.text


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        (("a\n", "a\nb\n"), {}, "hyp has 1 segments, but .*ref has 2"),
        (("", ""), {}, "hyp is empty"),
        (("a", "a"), {"metrics": ["rouge"]}, "rouge is no metric"),
        (("a", "a"), {"metrics": []}, "Choose from"),
        (("a", "a"), {"metrics": ["meteor"], "scoring": Scoring()}, "needs --lang"),
        (("a", "a"), {"test": "bootstrap"}, "two systems"),
        (("a", "a"), {"test": "t"}, "bootstrap or randomization"),
    ],
)
def test_unusable_input_is_refused(score, texts, options, cause):
    with pytest.raises(InputError, match=cause):
        score(*texts, **options)


@pytest.mark.parametrize(
    ("items", "cause"),
    [("dog hund 1", "line 1: there is no segment 1"), ("\ndog | hund", "line 2")],
)
def test_items_of_another_test_set_are_refused(score, tmp_path, items, cause):
    (tmp_path / "items").write_text(items)
    with pytest.raises(InputError, match=cause):
        score("a", "a", lexical=tmp_path / "items")
