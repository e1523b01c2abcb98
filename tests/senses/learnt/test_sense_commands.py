import json
import shlex

import numpy as np
import pytest
from typer.testing import CliRunner

from picsense.cli import app
from picsense.errors import InputError


@pytest.fixture
def run(tmp_path, monkeypatch):
    """In this process, which has loaded PyTorch already."""
    monkeypatch.chdir(tmp_path)

    def invoke(command):
        result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke


def save(path, pictures):
    missing = np.full(2048, np.nan)
    np.save(path, np.array([p.features["resnet50"] if p else missing for p in pictures], "f2"))


def test_from_a_corpus_to_a_reranked_list(run, toy, tmp_path):
    text = "extract-senses --source {} --target {}".format
    run(f"{text(*toy.files)} --output train.jsonl")
    run(f"{text(*toy.valid_files)} --senses train.jsonl --output val.jsonl")
    save("train.npy", toy.pictures)
    save("val.npy", toy.valid_pictures)
    run("train-senses train.jsonl --arch mfs --output mfs")
    run(
        "train-senses train.jsonl --arch mlt --features train.npy --valid val.jsonl "
        "--valid-features val.npy --epochs 4 --threads 1 --output mlt"
    )
    scores = json.loads(
        run("score-senses val.jsonl --model mfs --model mlt --features val.npy --json")
    )
    assert scores[0]["accuracy"] < 80 < 95 < scores[1]["accuracy"]

    (tmp_path / "test.en").write_text("The boy sees the crane.\n" * 2 + "A house.\n")
    save("test.npy", [toy.picture("grue"), toy.picture("héron"), None])
    words = run("predict-senses test.en --model mlt --features test.npy")
    assert words == "grue\nhéron\n\n"
    (tmp_path / "words").write_text(words, "utf-8")
    texts = ("le héron", -1), ("la grue", -2)
    lists = (f"{i} ||| {text} ||| m= {x} ||| {x}\n" for i in range(3) for text, x in texts)
    (tmp_path / "nbest").write_text("".join(lists), "utf-8")
    assert run("rerank nbest --method wmt18 --words words") == "la grue\nle héron\nle héron\n"


def test_scoring_a_published_test_set(run, toy, models, tmp_path):
    items = ("crane | grue | the man sees the crane . | | b.jpg", "fez | fez | a fez | | c.jpg")
    (tmp_path / "items").write_text("\n".join(items))
    (tmp_path / "names").write_text("a.jpg\nb.jpg#12\n")
    save("test.npy", [toy.picture("héron"), toy.picture("grue")])
    command = f"score-senses items --model {models / 'mlt'} --features test.npy"
    assert run(f"{command} --images names").split()[-4:] == ["50.00", "2", "1", "100.00"]
    with pytest.raises(InputError, match="both --features and --images"):
        run(command)


def test_the_corpus_is_not_overwritten(run, toy):
    with pytest.raises(InputError, match="also an input"):
        run("extract-senses --source {0} --target {1} --output {1}".format(*toy.files))
