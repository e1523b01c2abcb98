import json
import math
import shutil
from dataclasses import replace

import numpy as np
import pytest

from picsense.errors import InputError, ModelError
from picsense.formats.mlt import LabelledWord
from picsense.formats.sense_data import Inventory, KnownSense
from picsense.rank.features import SenseMatches
from picsense.rank.selectors import MatchingWords
from picsense.senses.learnt.accuracy import accuracy_on_data, accuracy_on_items
from picsense.senses.learnt.model import MANIFEST, WEIGHTS, SenseModel, load_sense_model
from picsense.senses.learnt.training import train_senses
from picsense.types import Candidate, Picture, Segment


def mfs(language, **words):
    """Each sense is its forms with spaces between them, the most frequent sense first."""
    senses = {
        word: [KnownSense(s.split()[0], 9 - i, tuple(s.split())) for i, s in enumerate(listed)]
        for word, listed in words.items()
    }
    return SenseModel("mfs", Inventory(language, senses))


def best(model, text, picture=None):
    return [guess.best.name for guess in model.predict([Segment(text, picture)])[0]]


def scored(model, source, texts):
    candidates = [Candidate(text, features={"model": math.log(p)}) for text, p in texts.items()]
    segment = Segment(source)
    SenseMatches(model.language).add(segment, model.predict([segment], ())[0], candidates)
    return [MatchingWords().score(candidate) for candidate in candidates]


def test_figure_2():
    model = mfs("fr", trail=["sentier", "piste"], woods=["forêt", "bois"])
    texts = {
        "un groupe de personnes descendant un sentier dans les bois": 0.23,
        "un groupe de personnes descendant un sentier dans la forêt": 0.17,
        "un groupe de personnes marchant sur une piste dans la forêt": 0.11,
    }
    source = "a group of people walking down a trail in the woods"
    assert scored(model, source, texts) == pytest.approx([1.23, 2.17, 1.11])


def test_senses_match_through_escapes_capitals_hyphens_and_compounds():
    model = mfs("fr", water=["eau eaux", "mer"], shirt=["tee-shirt", "chemise"])
    texts = {"l&apos; eau": 1, "L'Eau, un Tee-shirt": 1, "un seau": 1, "les eaux": 1}
    assert scored(model, "&quot; water &quot; , a Shirt", texts) == [2, 3, 1, 2]
    model = mfs("de", hat=["hut", "mütze"])
    assert scored(model, "a hat", {"ein Strohhut": 1, "eine Mütze": 1}) == [2, 1]


def test_mfs_gives_each_sense_its_share_and_the_words_place(toy, models):
    text = "She paints the “Woods”."
    ((guess,), none) = load_sense_model(models / "mfs").predict([Segment(text), Segment("")])
    lines = toy.files[1].read_text("utf-8")
    share = lines.count("bois") / (lines.count("bois") + lines.count("forêt"))
    assert (text[guess.start : guess.end], guess.best.name, none) == ("Woods", "bois", [])
    assert guess.probabilities == pytest.approx((share, 1 - share))


@pytest.mark.parametrize("arch", ["lt", "mlt"])
def test_the_taggers_read_the_context(models, arch):
    model = load_sense_model(models / arch)
    assert best(model, "The girl paints the woods.") == ["forêt"]
    assert best(model, "The girl likes the woods.") == ["bois"]
    assert best(model, "The stranger paints the woods.") == ["forêt"]


def test_only_mlt_reads_the_picture(toy, models):
    lt, mlt = (load_sense_model(models / arch) for arch in ("lt", "mlt"))
    text = "the man sees the crane ."
    for name in ("grue", "héron"):
        assert best(mlt, text, toy.picture(name)) == [name]
    assert best(mlt, text) == ["héron"]  # As in every training sentence without a picture.
    shown = accuracy_on_data(mlt, toy.valid, toy.valid_pictures)
    shuffled = accuracy_on_data(mlt, toy.valid, toy.valid_pictures[::-1])
    assert shown.percent == 100
    assert max(shuffled.percent, accuracy_on_data(lt, toy.valid, toy.valid_pictures).percent) < 90


def test_a_guess_does_not_depend_on_its_batch(toy, models):
    model = load_sense_model(models / "mlt")
    texts = ["crane", "the boy sees the crane .", "", "the girl finds the woods .", "woods crane"]
    segments = [
        Segment(text, toy.picture("grue") if i % 2 else None) for i, text in enumerate(texts)
    ]
    for segment, together in zip(segments, model.predict(segments), strict=True):
        for guess, alone in zip(together, model.predict([segment])[0], strict=True):
            assert guess.probabilities == pytest.approx(alone.probabilities, abs=1e-5)
            assert sum(guess.probabilities) == pytest.approx(1)


def test_the_seed_decides_the_weights_and_the_folder_keeps_them(toy, tmp_path):
    data, weights = replace(toy.data, sentences=toy.data.sentences[:60]), []
    for seed in (1, 1, 2):
        model = train_senses(data, "lt", tmp_path, epochs=1, seed=seed, threads=1)
        weights.append((tmp_path / WEIGHTS).read_bytes())
    assert weights[0] == weights[1] != weights[2]
    segments = [Segment("the man sees the woods")]
    assert load_sense_model(tmp_path).predict(segments) == model.predict(segments)


def test_training_stops_early_and_keeps_the_best_epoch(toy, tmp_path):
    other = {"bois": "forêt", "forêt": "bois"}
    contrary = [
        replace(sentence, labels=(label._replace(sense=other[label.sense]),))
        for sentence in toy.valid.sentences
        if (label := sentence.labels[0]).word == "woods"
    ]
    valid = replace(toy.valid, sentences=contrary)
    model = train_senses(toy.data, "lt", tmp_path, valid=valid, patience=2, threads=1)
    history = json.loads((tmp_path / MANIFEST).read_bytes())["training"]["history"]
    assert len(history) == 3
    kept = accuracy_on_data(model, valid).percent
    assert kept == pytest.approx(history[0]["valid_accuracy"])
    assert kept > history[-1]["valid_accuracy"]


def test_validation_may_hold_no_ambiguous_word(toy, tmp_path, caplog):
    data, valid = (replace(toy.data, sentences=toy.data.sentences[:n]) for n in (5, 0))
    model = train_senses(data, "lt", tmp_path, valid=valid, epochs=1, threads=1)
    assert "the last epoch is kept" in caplog.text
    assert math.isnan(accuracy_on_data(model, valid).percent)


def test_items_match_on_lemmas_and_unknown_words_are_counted():
    model = mfs("de", hat=["hut", "mütze"], white=["weiß"])
    labels = [("hat", "hüten"), ("hat", "mütze"), ("white", "weißen"), ("fez", "fes")]
    items = [LabelledWord(word, (label,), "a white hat , a fez", "", "") for word, label in labels]
    result = accuracy_on_items(model, items)
    assert result.right == [True, False, True, False]
    assert (result.outside, result.is_outside) == (2, [False, False, True, True])


def test_items_get_their_pictures_by_name(toy, models):
    items = [LabelledWord("crane", ("grues",), "the man sees the crane .", "", n) for n in "abc"]
    pictures = {"a": toy.picture("héron"), "b": toy.picture("grue")}
    result = accuracy_on_items(load_sense_model(models / "mlt"), items, pictures)
    assert result.right == [False, True, False]


def test_wrong_pictures_are_refused(toy, models, tmp_path):
    picture = Picture(features={"vgg16": np.ones(1000, np.float32)})
    with pytest.raises(InputError, match=r"2048 resnet50 .* has 1000"):
        best(load_sense_model(models / "mlt"), "a crane", picture)
    with pytest.raises(InputError, match=r"has 600 .* has 599"):
        train_senses(toy.data, "mlt", tmp_path, pictures=toy.pictures[1:])
    with pytest.raises(InputError, match="mlt needs pictures"):
        train_senses(toy.data, "mlt", tmp_path)


def test_other_files_are_not_overwritten(toy, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        train_senses(toy.data, "mfs", tmp_path)
    with pytest.raises(ModelError, match="holds no sense model"):
        load_sense_model(tmp_path)


def test_a_newer_or_damaged_folder_is_refused(models, tmp_path):
    folder = shutil.copytree(models / "lt", tmp_path / "copy")
    (folder / WEIGHTS).write_bytes(b"cut short")
    with pytest.raises(ModelError, match="is damaged"):
        load_sense_model(folder)
    (folder / MANIFEST).write_text('{"format": 2}')
    with pytest.raises(ModelError, match="format 2, which needs a newer"):
        load_sense_model(folder)
