import json
import logging
import shutil
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from picsense import InputError, ModelError, Translator
from picsense.models import loop
from picsense.models.checkpoints import Epoch, Progress
from picsense.models.corpus import read_corpus
from picsense.models.model import load_model
from picsense.models.settings import settings_for
from picsense.models.training import train
from picsense.models.vocabulary import Vocabulary


def options(files, output):
    names = ("--source", "--target", "--valid-source", "--valid-target", "--output")
    return [str(word) for pair in zip(names, [*files, output], strict=True) for word in pair]


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


@pytest.mark.parametrize("arch", ["cgru", "transformer"])
def test_a_model_learns_and_leaves_a_whole_folder(toy_models, arch):
    folder = toy_models[arch]
    assert json.loads((folder / "training.json").read_text())["result"]["valid_bleu"] > 95
    assert {path.name for path in folder.glob("[!.]*")} == {
        "curve.png",
        "picsense-model.json",
        "subwords.model",
        "training.json",
        "weights.safetensors",
    }


@pytest.mark.parametrize("arch", ["cgru", "transformer"])
def test_a_resumed_run_equals_an_unbroken_one(toy_files, toy_settings, arch, tmp_path, monkeypatch):
    settings = toy_settings(arch, epochs=3, batch=2048)
    monkeypatch.setattr(loop, "CPU_BATCH", 64)  # Two batches an update, for two threads to share.
    train(settings, *toy_files, tmp_path / "unbroken", threads=1)
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    done = []

    def stop_now_and_then(update, total):
        done.append(update)
        if update in (5, total // 3, total - 4):  # Within an epoch, and just before validation.
            raise KeyboardInterrupt

    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            train(settings, *toy_files, tmp_path / "broken", threads=2, on_update=stop_now_and_then)
    train(settings, *toy_files, tmp_path / "broken", threads=1, on_update=stop_now_and_then)
    assert done == list(range(1, len(done) + 1))
    assert weights(tmp_path / "broken") == weights(tmp_path / "unbroken")


def test_a_killed_command_goes_on(toy_files, tmp_path, cli):
    arguments = ["train", "--arch", "cgru", "--epochs", "6", *options(toy_files[2:] * 2, tmp_path)]
    with subprocess.Popen([sys.executable, "-m", "picsense", *arguments]) as run:
        while not (tmp_path / "checkpoints/latest.safetensors").exists() and run.poll() is None:
            time.sleep(0.01)
        run.kill()
    with pytest.raises(ModelError, match="has not finished training"):
        Translator("cs", model=tmp_path)
    again = cli(*arguments)
    assert "Going on from epoch" in again.stderr
    assert "Epoch 6/6" in again.stderr
    assert load_model(tmp_path).sizes == {"width": 128, "hidden": 256, "lexical": 1}


def test_a_run_and_a_model_of_format_1_go_on(toy_files, toy_settings, tmp_path):
    """Its CGRU had other defaults, and no lexical path."""
    old = {"learning_rate": 0.004, "dropout": 0.3, "batch": 2048, "weight_decay": 0.01}
    settings = settings_for("cgru", sizes={"width": 32, "hidden": 32}, epochs=2, **old)
    train(settings, *toy_files, tmp_path / "unbroken", threads=1)

    def as_format_1(path, change):
        content = json.loads(path.read_text())
        change(content)
        path.write_text(json.dumps(content | {"format": 1}))

    def stop(update, total):
        if update > total / 2:
            raise KeyboardInterrupt

    folder, new = tmp_path / "old", ("weight_decay", "consistency", "passes", "right_to_left")
    with pytest.raises(KeyboardInterrupt):
        train(settings, *toy_files, folder, threads=1, on_update=stop)
    as_format_1(folder / "training.json", lambda record: list(map(record["recipe"].pop, new)))
    train(settings_for("cgru", epochs=2), *toy_files, folder, threads=1)
    assert weights(folder) == weights(tmp_path / "unbroken")
    as_format_1(folder / "picsense-model.json", lambda about: about.pop("right_to_left"))
    assert load_model(folder).vocabulary.right_to_left is False


def test_two_readings_and_passes_learn_on_each_device(toy_files, toy_settings, device, tmp_path):
    updates = {}
    for passes in (1, 3):
        settings = toy_settings("cgru", dropout=0.1, consistency=1, epochs=1, passes=passes)
        result = train(
            settings,
            *toy_files,
            tmp_path / str(passes),
            device=device.type,
            threads=1,
            on_update=lambda done, total, passes=passes: updates.update({passes: total}),
        )
    assert updates[3] == pytest.approx(3 * updates[1], abs=3)
    assert result.valid_bleu > 80


def test_a_finished_run_is_not_repeated_or_overwritten(toy_models, toy_files, toy_settings):
    folder, updates = toy_models["cgru"], []
    before = weights(folder)
    result = train(toy_settings("cgru"), *toy_files, folder, on_update=lambda *a: updates.append(a))
    assert not updates
    assert result.valid_bleu > 95
    with pytest.raises(InputError, match="differs in its seed"):
        train(toy_settings("cgru", seed=2), *toy_files, folder)
    assert weights(folder) == before


def test_a_folder_in_use_is_refused(toy_files, toy_settings, tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="another run"):
        train(toy_settings(), *toy_files, tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        train(toy_settings(), *toy_files, tmp_path)


def test_training_stops_when_nothing_gains(toy_files, toy_settings, tmp_path):
    settings = toy_settings(epochs=50, patience=2, learning_rate=1e-30)
    assert len(train(settings, *toy_files, tmp_path, threads=1).epochs) == 3


def test_a_gain_in_either_measure_counts():
    measures = [(2.0, 30), (1.9, 29), (1.95, 29.5), (1.96, 31), (1.97, 30)]
    epochs = [Epoch(n, 0, 0, 0, *pair) for n, pair in enumerate(measures, 1)]
    assert [Progress(epochs[:n]).epochs_without_gain() for n in range(6)] == [0, 0, 0, 1, 0, 1]
    assert [epoch.number for epoch in Progress(epochs).best(2)] == [4, 5]


def test_unusable_pairs_are_counted_and_skipped(tmp_path, caplog):
    source, target = tmp_path / "a", tmp_path / "b"
    source.write_text(f"one\n \n{'long ' * 101}\nfour\u00a0 4\nfive\n", "utf-8")
    target.write_bytes("eins\r\nzwei\r\ndrei\r\nvier\u2028\t4\r\n\r\n".encode("utf-16"))
    with caplog.at_level(logging.WARNING):
        corpus = read_corpus(source, target)
    assert (corpus.sources, corpus.targets) == (["one", "four 4"], ["eins", "vier 4"])
    assert "Skipped 3 of 5" in caplog.text
    assert "2 with an empty side (first at line 2); 1 over 100 words" in caplog.text


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("a\nb\n", "a\n", "has 2 segments, but .* has 1"),
        ("\n", "a\n", "no usable pair"),
        ("a do@@ g\n", "ein Hund\n", "subword marks"),
    ],
)
def test_bad_text_is_refused_before_anything_is_written(
    source, target, message, toy_settings, tmp_path
):
    files = [tmp_path / "a", tmp_path / "b"]
    for path, text in zip(files, (source, target), strict=True):
        path.write_text(text)
    with pytest.raises(InputError, match=message):
        train(toy_settings(), *files, *files, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_newer_or_damaged_model_is_refused(toy_models, tmp_path):
    folder = shutil.copytree(toy_models["cgru"], tmp_path / "copy")
    (folder / "weights.safetensors").write_bytes(weights(folder)[:-9])
    with pytest.raises(ModelError, match="damaged"):
        load_model(folder)
    (folder / "picsense-model.json").write_text('{"format": 3}')
    with pytest.raises(ModelError, match="needs a newer picsense"):
        load_model(folder)


def test_unseen_words_fall_into_known_pieces():
    vocabulary = Vocabulary.learn(["the dogs are running"], ["die hunde rennen"], 100, False)
    texts = ["hund run dog", "renne gunning"]
    assert [vocabulary.decode(pieces) for pieces in vocabulary.encode(texts)] == texts
    (target,) = vocabulary.encode(["die dogs"], as_target=True)
    assert max(target) < vocabulary.outputs < len(vocabulary)
