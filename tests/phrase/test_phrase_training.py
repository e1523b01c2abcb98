"""Training a phrase-based system, and using it in `nbest` and `translate`."""

import json
import shutil

import pytest

from picsense import InputError, ModelError, Translator
from picsense.formats.multi30k import Multi30k
from picsense.formats.nbest import read_nbest
from picsense.formats.nbest_table import TOTAL
from picsense.formats.weights import read_weights
from picsense.generate.lists import nbest_lists
from picsense.generate.training import train
from picsense.metrics.overlap import Bleu
from picsense.models.settings import settings_for

SETTINGS = settings_for("phrase", epochs=1)


def write_texts(folder, languages=("en", "de"), tokenized=True, pairs=300):
    paths = []
    for split, count in (("train", pairs), ("val", 20)):
        for language in languages:
            lines = Multi30k().lines(split, language, tokenized)[:count]
            paths.append(folder / f"{split}.{language}")
            paths[-1].write_text("\n".join(lines) + "\n", "utf-8")
    return paths


def best(line, model):
    return next(nbest_lists([line], [model], 1))[0].text


@pytest.fixture(scope="module")
def files(data, tmp_path_factory):
    return write_texts(tmp_path_factory.mktemp("text"))


@pytest.fixture(scope="module")
def model(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("phrase")
    train(SETTINGS, *files, folder)
    return folder


def test_tuning_gains_and_the_folder_keeps_the_best_weights(files, model):
    result = train(SETTINGS, *files, model)
    assert result.valid_bleu > result.epochs[0].valid_bleu
    sources, references = (path.read_text("utf-8").splitlines() for path in files[2:])
    output = [found[0].text for found in nbest_lists(sources, [model], 1)]
    assert Bleu(tokenized=True).corpus_score(output, references) == pytest.approx(result.valid_bleu)


def test_the_commands_give_a_moses_list(files, tmp_path, cli):
    more, source, folder = tmp_path / "more.de", tmp_path / "test.en", tmp_path / "model"
    more.write_text("Ein Hund läuft.\n\nZwei Männer sitzen.\n", "utf-8")
    source.write_text("two men are sitting .\n\na dog ||| <s> zyzzyva .\n")
    options = zip(("--source", "--target", "--valid-source", "--valid-target"), files, strict=True)
    options = [part for pair in options for part in pair]
    run = cli("train", "--arch", "phrase", *options, "--monolingual", more, "--output", folder)
    assert "validation BLEU" in run.stderr
    listed = tmp_path / "test.nbest"
    listed.write_text(cli("nbest", source, "--model", folder, "-n", 100).stdout, "utf-8")
    first, empty, odd = read_nbest(listed)
    assert first[0].text == "zwei männer sitzen ."
    assert len({candidate.text for candidate in first}) == 100
    assert [candidate.text for candidate in empty] == [""]
    assert {"&#124;" * 3, "<s>", "zyzzyva", "hund"} <= set(odd[0].text.split())
    weights = read_weights(folder / "weights.ini").weights
    assert [*weights, TOTAL] == list(first[0].features) and "LM2" in weights
    for candidate in first + odd:
        total = sum(weight * candidate.features[name] for name, weight in weights.items())
        assert candidate.features[TOTAL] == pytest.approx(total)


def test_translate_takes_ordinary_text(model):
    translator = Translator("de", model=model)
    assert translator.translate("Two men are sitting. A dog 🐕 with {name}.").text == (
        "Zwei Männer sitzen. Ein Hund 🐕 mit {name}."
    )
    with pytest.raises(ModelError, match="translates en to de, not en to fr"):
        Translator("fr", model=model)


def test_ordinary_german_text_trains_a_system_that_splits_compounds(data, tmp_path):
    train(SETTINGS, *write_texts(tmp_path, ("de", "en"), tokenized=False), tmp_path / "model")
    assert best("Ein Mann mit einem Wasserhund.", tmp_path / "model") == "A man with a water dog."


def test_a_corpus_too_small_for_any_link_gives_a_system_that_copies(tmp_path):
    files = [tmp_path / "a", tmp_path / "b"]
    for path, word in zip(files, ("dog", "Hund"), strict=True):
        path.write_text(word)
    train(SETTINGS, *files, *files, tmp_path / "model", monolingual=files[1])
    assert best("dog", tmp_path / "model") == "dog"


def test_a_stopped_run_gives_the_same_system_when_it_is_run_again(files, model, tmp_path):
    def stop(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(SETTINGS, *files, tmp_path, on_update=stop)
    with pytest.raises(ModelError, match="has not finished training"):
        best("a dog", tmp_path)
    (tmp_path / ".tables.npz.123.partial").write_text("cut short")
    train(SETTINGS, *files, tmp_path, threads=1)
    assert not list(tmp_path.glob(".*.partial"))
    for name in ("tables.npz", "weights.ini"):
        assert (tmp_path / name).read_bytes() == (model / name).read_bytes()
    train(SETTINGS, *files, tmp_path, on_update=stop)  # Finished, so it does nothing.


def test_another_runs_folder_is_refused(files, model, tmp_path):
    with pytest.raises(InputError, match="differs in its monolingual text"):
        train(SETTINGS, *files, model, monolingual=[files[3]])
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "checkpoints" / "latest.safetensors").touch()
    record = {"format": 1, "recipe": {"arch": "cgru"}, "result": None}
    (tmp_path / "training.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match="differs in its arch"):
        train(SETTINGS, *files, tmp_path)


def test_what_does_not_apply_is_refused(files, model, tmp_path):
    with pytest.raises(InputError, match="learning rate is no setting of phrase"):
        settings_for("phrase", learning_rate=0.1)
    with pytest.raises(InputError, match="distortion must be from 0 to 30"):
        settings_for("phrase", distortion=64)
    with pytest.raises(InputError, match="only --arch phrase"):
        train(settings_for("cgru"), *files, tmp_path, monolingual=[files[1]])
    (tmp_path / "blank.de").write_text(" \n")
    with pytest.raises(InputError, match="holds no text"):
        train(SETTINGS, *files, tmp_path / "model", monolingual=[tmp_path / "blank.de"])
    with pytest.raises(InputError, match="from 1 to 1000"):
        nbest_lists(["a"], [model], 1001)
    with pytest.raises(ModelError, match="cannot join an ensemble"):
        nbest_lists(["a"], [model, model])
    with pytest.raises(InputError, match=r"line 2: .* 201 words and the limit is 200"):
        nbest_lists(["a", "dog " * 201], [model])


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("tables.npz", lambda data: data[:-999], "damaged"),
        ("tables.npz", lambda data: data[:9000] + b"flip" + data[9004:], "damaged"),
        ("tables.npz", lambda data: b"", "damaged"),
        ("picsense-model.json", lambda data: b"[]", "damaged"),
        ("picsense-model.json", lambda data: data.replace(b't": 1', b't": 2'), "newer picsense"),
    ],
)
def test_a_newer_or_damaged_system_is_refused(model, tmp_path, name, change, message):
    folder = shutil.copytree(model, tmp_path / "copy")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(ModelError, match=message):
        best("a dog", folder)
