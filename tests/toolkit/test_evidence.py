"""`tune` and `rerank` with the source and the pictures."""

from pathlib import Path

import numpy as np
import pytest

from picsense.errors import InputError
from picsense.formats.vectors import write_vectors
from picsense.rank.learnt.settings import ForestSettings
from picsense.senses.learnt.extraction import extract_senses
from picsense.senses.learnt.training import train_senses
from picsense.toolkit.features import extract_features
from picsense.toolkit.reranking import Reranker, output_lines
from picsense.toolkit.selecting import train_selector
from picsense.toolkit.settings import Scoring
from picsense.toolkit.tuning import tune_file
from picsense.types import Picture

ENGLISH, GERMAN = Scoring("en", tokenized=True), Scoring("de", tokenized=True)
CANOE, BANJO = "a man is holding a canoe .", "a man is holding a banjo ."
BAT, CLUB = "schau dir die fledermaus an !", "schau dir den schläger an !"
CLASSES = {CANOE: 472, BANJO: 420}
# The list always prefers the canoe, which is right only where there is no picture to say more.
SHOWN = [CANOE, BANJO, BANJO, None] * 5
RIGHT = [text or CANOE for text in SHOWN]
NBEST, REF, WEIGHTS, VGG = map(Path, ("list", "ref", "weights", "vgg.npy"))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    moses(NBEST, [(CANOE, BANJO)] * len(SHOWN))
    file(REF, *RIGHT)
    file("decoder", "F0 0.1")
    rows = [np.eye(1, 1000, CLASSES[t])[0] if t else np.full(1000, np.nan) for t in SHOWN]
    write_vectors(VGG, np.array(rows))


def file(name, *lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return Path(name)


def moses(name, lists):
    ranked = ((i, text, -n) for i, texts in enumerate(lists) for n, text in enumerate(texts, 1))
    return file(name, *(f"{i} ||| {text} ||| LM0= {x} ||| {x}" for i, text, x in ranked))


def best(*lists, whole=False, **options):
    return list(output_lines(Reranker(**options).rerank(lists or [NBEST]), whole))


def tune(scoring=ENGLISH, **options):
    return tune_file(NBEST, [REF], WEIGHTS, scoring, initial=Path("decoder"), **options)


@pytest.mark.parametrize("feature", ["prob", "crossed"])
def test_the_pictures_classes_are_learnt_and_then_used(feature):
    tuned = tune(features=VGG, add=[feature])
    assert tuned.scores[0] < 90 < tuned.score
    assert best(weights=WEIGHTS, features=VGG) == RIGHT


def test_vec_gives_what_tuning_without_the_picture_gives():
    plain, pictured = tune(), tune(features=[VGG], add=["vec"])
    assert pictured.scores == plain.scores
    assert pictured.weights == plain.weights | {f"vec[{i}]": 0 for i in range(1000)}


def test_vec_counts_in_the_total():
    file(WEIGHTS, "LM0= 1", "vec= " + " ".join(map(str, range(1000))))
    totals = [line.split()[-1] for line in best(weights=WEIGHTS, features=[VGG], whole=True)]
    assert totals[:8] == ["471", "470", "419", "418", "419", "418", "-1", "-2"]


def test_a_list_that_was_written_with_the_features_needs_no_pictures():
    options = {"features": [VGG], "add": ["vec", "prob", "crossed"]}
    tuned = tune(**options)
    written = file("written", *best(whole=True, **options))
    assert best(written, weights=WEIGHTS) == best(written, weights=WEIGHTS, features=[VGG]) == RIGHT
    again = tune_file(written, [REF], None, ENGLISH, initial=file("start", "LM0= 0.1"))
    assert again.weights == pytest.approx(tuned.weights)


def test_the_commands_take_the_same_options(cli):
    options = "--features", VGG, "--tokenized"
    result = cli("tune", NBEST, "--ref", REF, "--output", WEIGHTS, "--add", "vec,crossed", *options)
    assert result.returncode == 0, result.stderr
    lines = cli("rerank", NBEST, "--weights", WEIGHTS, *options).stdout.splitlines()
    assert lines[:3] == RIGHT[:3]


@pytest.mark.parametrize("feature", ["vec", "prob", "crossed"])
def test_weights_without_their_pictures_are_refused(feature):
    tune(features=[VGG], add=[feature])
    with pytest.raises(InputError, match=f"weights has weights for {feature}.*--network vgg16"):
        best(weights=WEIGHTS)
    write_vectors(other := Path("other.npy"), np.ones((len(SHOWN), 2048)))
    with pytest.raises(InputError, match=f"has weights for {feature}"):
        best(weights=WEIGHTS, features=[other])


def test_pictures_that_the_weights_do_not_read_are_pointed_out(caplog):
    assert best(weights=Path("decoder"), features=[VGG]) == [CANOE] * len(SHOWN)
    assert "Nothing here reads vgg.npy" in caplog.text


@pytest.mark.parametrize("run", [tune, best])
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"add": ["vec"]}, "--add needs the pictures"),
        ({"features": [VGG]}, "--add with vec"),
        ({"features": [VGG], "add": ["fc8"]}, "fc8 is no feature"),
        ({"features": [VGG], "add": ["prob"], "scoring": GERMAN}, "English candidates"),
        ({"features": [VGG, VGG], "add": ["vec"]}, "both from vgg16"),
        ({"features": [Path("pool5.npy")], "add": ["vec"]}, "2048 values.*the 1000 of vgg16"),
        ({"features": [Path("short.npy")], "add": ["vec"]}, "has (19|20) segments, but .* (20|19)"),
        ({"features": [VGG], "source": REF, "scoring": GERMAN}, "1000 values.*768 of siglip"),
        ({"sense_model": Path("model")}, "need --source"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(run, options, cause):
    write_vectors(Path("pool5.npy"), np.ones((len(SHOWN), 2048)))
    write_vectors(Path("short.npy"), np.load(VGG)[1:])
    with pytest.raises(InputError, match=cause):
        run(**options)


def test_siglips_evidence_is_tuned_and_used_alike_from_pictures_and_from_a_file(examples):
    right = [BAT, CLUB] * 4
    moses(NBEST, [(BAT, CLUB)] * 8)
    file(REF, *right)
    images = file("images", *[examples / "bat.png", examples / "baseball-bat.png"] * 4)
    extract_features(images, vectors := Path("siglip.npy"), "siglip")
    options = {"scoring": GERMAN, "source": file("source", *["Look at the bat!"] * 8)}
    tuned = tune(images=images, **options)
    assert tuned == tune(features=[vectors], **options)
    assert best(weights=WEIGHTS, images=images, **options) == right
    assert best(weights=WEIGHTS, features=[vectors], **options) == right
    with pytest.raises(InputError, match=r"for senses, .* Give --source with pictures"):
        best(weights=WEIGHTS)
    with pytest.raises(InputError, match="--source with pictures, but this run has those of --so"):
        best(weights=WEIGHTS, **options)


def test_a_rare_sense_does_not_yield_to_the_prior_alone():
    rare, usual = "Schau dir die Sprechblase an!", "Schau dir den Luftballon an!"
    nbest, source = moses("rare", [(rare, usual)]), file("source", "Look at the balloon!")
    assert best(nbest, source=source, scoring=GERMAN) == [rare]


def test_the_forms_of_a_predicted_word_count_once():
    nbest = moses("forms", [("forêt forêts", "sentiers forêts")])
    words = file("words", "sentier|sentiers forêt|forêts")
    assert best(nbest, method="wmt18", words=words) == ["sentiers forêts"]


def pool5(kind):
    return np.repeat(np.float32([kind, 1 - kind]), 1024)


@pytest.fixture
def bats():
    """A corpus in which a third of the bats are clubs, and only the pictures tell which."""
    kinds = [0, 0, 1] * 40
    others = ["dog", "cat", "man", "boy"]
    english = [f"{others[i % 4]} bat" for i in range(120)] + others * 10
    german = [f"{others[i % 4]}chen {('fledermaus', 'schläger')[k]}" for i, k in enumerate(kinds)]
    german += [f"{word}chen" for word in others] * 10
    pictures = [Picture(features={"resnet50": pool5(kind)}) for kind in kinds] + [None] * 40
    write_vectors(Path("pool5.npy"), np.array([pool5(0), pool5(1)]))
    file("source", "dog bat", "dog bat")
    return extract_senses(file("train.en", *english), file("train.de", *german)), pictures


def test_a_sense_model_chooses_among_pooled_lists(bats, caplog):
    data, pictures = bats
    lists = moses("first", [("x", "y schläger")] * 2), moses("second", [("z", "fledermaus")] * 2)
    options = {"method": "wmt18", "source": Path("source")}
    train_senses(data, "mfs", mfs := Path("mfs"))
    assert best(*lists, sense_model=mfs, **options) == ["fledermaus"] * 2
    with pytest.raises(InputError, match="mfs has senses in de, but --lang is fr"):
        best(*lists, sense_model=mfs, scoring=Scoring("fr"), **options)
    train_senses(data, "mlt", mlt := Path("mlt"), pictures=pictures, epochs=4, threads=1)
    chosen = best(*lists, sense_model=mlt, features=[Path("pool5.npy")], **options)
    assert chosen == ["fledermaus", "y schläger"]
    best(*lists, sense_model=mlt, **options)
    assert "mlt gets no pictures" in caplog.text


def test_a_learnt_selector_chooses_by_the_picture():
    right = [BAT, CLUB] * 20
    moses(NBEST, [(BAT, CLUB)] * 40)
    source, features = file("source", *["the bat"] * 40), Path("pool5.npy")
    write_vectors(features, np.array([pool5(0), pool5(1)] * 20))
    vocabulary = dict.fromkeys(f"the bat {BAT} {CLUB}".split())
    words = file("words.vec", *(f"{w} {i} {i % 2} {i % 3}" for i, w in enumerate(vocabulary, 1)))
    settings, folder = ForestSettings(trees=15, leaf=1), Path("forest")
    train_selector(
        settings,
        NBEST,
        source,
        [file(REF, *right)],
        features,
        folder,
        GERMAN,
        vectors=(words, words),
    )
    assert best(selector=folder, source=source, features=[features]) == right
    with pytest.raises(InputError, match="--selector needs --source"):
        best(selector=folder)
    with pytest.raises(InputError, match="--selector and --method selector go together"):
        best(selector=folder, source=source, method="mbr")
