import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from picsense.errors import InputError, ModelError
from picsense.models.model import Model, build_network
from picsense.models.vocabulary import Vocabulary
from picsense.rank.learnt.selector import FEATURE, FILE, load_selector
from picsense.rank.learnt.settings import ForestSettings, RnnSettings, settings_for
from picsense.text.form import Form
from picsense.toolkit.selecting import train_selector
from picsense.toolkit.settings import Scoring
from picsense.types import Candidate, Picture, Segment

BATS = ["netopýr", "pálka"]
VERBS = {"waits": "čeká", "falls": "padá", "flies": "letí"}
SETTINGS = {
    "forest": ForestSettings(trees=15, leaf=1),
    "rnn": RnnSettings(epochs=12, patience=6, hidden=32, batch=8, learning_rate=0.01),
}
SENTENCES = 120


def picture(bat, seed):
    vector = np.zeros(2048, np.float32)
    vector[:8] = np.random.default_rng(seed).random(8)
    vector[4 * bat : 4 * bat + 4] += 2
    return Picture(features={"resnet50": vector})


def choices(verb):
    """Only the picture tells which bat is meant. Only the words tell that "vůbec" is wrong."""
    # Either fault costs as much METEOR as the other, so one candidate in four is good.
    return [f"{bat} {verb} , {place}" for place in ("vůbec", "tady") for bat in BATS]


def listed(texts):
    return [Candidate(text, rank=rank) for rank, text in enumerate(texts)]


def winners(selector, segments, texts):
    return [best.text for best, *_ in selector.rerank(segments, [listed(texts) for _ in segments])]


def scores(selector, segment, texts):
    selector.add([segment], [candidates := listed(texts)])
    return [candidate.features[FEATURE] for candidate in candidates]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Every tenth sentence has no picture."""
    folder, order = tmp_path_factory.mktemp("lists"), random.Random(0)
    sources, references, lines = [], [], []
    features = np.full((SENTENCES, 2048), np.nan, np.float16)
    for i in range(SENTENCES):
        bat, verb = order.randrange(2), order.choice(list(VERBS))
        sources.append(f"the bat {verb} here .")
        references.append(f"{BATS[bat]} {VERBS[verb]} , tady")
        texts = order.sample(choices(VERBS[verb]), 4)
        lines += [f"{i} ||| {text} ||| model= {-n} ||| {-n}" for n, text in enumerate(texts)]
        if i % 10:
            features[i] = picture(bat, i).features["resnet50"]
    np.save(folder / "features.npy", features)
    for name, content in (("en", sources), ("cs", references), ("nbest", lines)):
        (folder / name).write_text("\n".join(content) + "\n", "utf-8")
    for name, texts in (("en", sources), ("cs", [*references, "vůbec"])):
        words = sorted({*" ".join(texts).split()})
        rows = np.random.default_rng(0).normal(size=(len(words), 8))
        vectors = (f"{w} {' '.join(map(str, row))}\n" for w, row in zip(words, rows, strict=True))
        (folder / f"{name}.vec").write_text("".join(vectors), "utf-8")
    vocabulary = Vocabulary.learn(sources, [*references, "vůbec"], 100, tokenised=True)
    sizes = {"width": 8, "hidden": 4}
    torch.manual_seed(0)
    network = build_network("cgru", sizes, vocabulary)
    forms = Form("en", True, True, True), Form("cs", True, True, True)
    (folder / "model").mkdir()
    Model("cgru", sizes, vocabulary, *forms, network).save(folder / "model")
    return folder


@pytest.fixture(scope="module")
def train(files, tmp_path_factory):
    def train(settings, **changes):
        arguments = {
            "nbest": files / "nbest",
            "source": files / "en",
            "references": [files / "cs"],
            "features": files / "features.npy",
            "output": tmp_path_factory.mktemp("selector") / "new",
            "scoring": Scoring("cs", tokenized=True),
            "vectors": None if "model" in changes else (files / "en.vec", files / "cs.vec"),
            "threads": 1,
        } | changes
        return train_selector(settings, **arguments), arguments["output"]

    return train


@pytest.fixture(scope="module", params=["forest vec", "forest model", "rnn vec", "rnn model"])
def trained(request, files, train):
    arch, words = request.param.split()
    return train(SETTINGS[arch], **({"model": files / "model"} if words == "model" else {}))


@pytest.fixture(scope="module")
def selector(trained):
    return load_selector(trained[1])


def test_it_learns_from_pictured_sentences_only(trained):
    assert (trained[0].sentences, trained[0].candidates) == (108, 432)


@pytest.mark.parametrize("bat", [0, 1])
def test_a_new_picture_decides_between_the_same_candidates(selector, bat):
    segments = [Segment("the bat flies here .", picture(bat, 1000 + i)) for i in range(10)]
    assert winners(selector, segments, choices("letí")) == [f"{BATS[bat]} letí , tady"] * 10


@pytest.mark.parametrize("verb", VERBS)
def test_the_words_decide_without_a_picture(selector, verb):
    (best,) = winners(selector, [Segment(f"the bat {verb} here .")], choices(VERBS[verb]))
    assert best.endswith("tady")


def test_a_loaded_selector_scores_exactly_as_the_trained_one(trained, selector):
    texts = [*choices("padá"), "něco zcela jiného", "🦇"]
    for segment in (Segment("the bat falls here .", picture(1, 999)), Segment("")):
        assert scores(selector, segment, texts) == scores(trained[0].selector, segment, texts)


def test_raw_text_ties_with_its_tokenised_form_and_the_earlier_wins(selector):
    segments = [Segment("The bat waits here.", picture(0, 999))]
    alike = ["Netopýr čeká, tady", "netopýr čeká , tady"]
    for texts in (alike, alike[::-1]):
        assert winners(selector, segments, ["pálka čeká , vůbec", *texts]) == texts[:1]


def test_empty_lists_and_candidates_keep_their_places(selector):
    lists = [[], listed(["", "pálka čeká , vůbec"]), listed([""])]
    ranked = selector.rerank([Segment("the bat waits here .")] * 3, lists)
    assert [[c.rank for c in candidates] for candidates in ranked] == [[], [1, 0], [0]]
    assert selector.rerank([], []) == []


def test_many_sentences_are_each_scored_with_their_own_picture(selector):
    bats = random.Random(0).choices([0, 1], k=300)
    segments = [Segment("the bat flies here .", picture(bat, 1000)) for bat in bats]
    assert winners(selector, segments, choices("letí")) == [f"{BATS[b]} letí , tady" for b in bats]


def test_features_of_another_width_are_refused_with_both(selector):
    narrow = Picture(features={"resnet50": np.ones(1000, np.float32)})
    with pytest.raises(InputError, match=r"2048 values a picture, but is given 1000"):
        scores(selector, Segment("", narrow), ["pálka"])


def test_a_newer_a_damaged_and_a_missing_selector_are_refused(trained, tmp_path):
    with pytest.raises(ModelError, match="holds no selector"):
        load_selector(tmp_path)
    stored = trained[1] / FILE
    (tmp_path / FILE).write_bytes(stored.read_bytes()[:-9])
    with pytest.raises(ModelError, match="is damaged"):
        load_selector(tmp_path)
    save_file(load_file(stored) | {"format": np.array([2])}, tmp_path / FILE)
    with pytest.raises(ModelError, match="format 2, which needs a newer picsense"):
        load_selector(tmp_path)


@pytest.mark.parametrize("settings", [ForestSettings(trees=12), RnnSettings(epochs=1, hidden=8)])
def test_the_seed_decides_the_selector(train, settings):
    threads = 2 if isinstance(settings, ForestSettings) else 1
    first, again, other = (
        (train(replace(settings, seed=seed), threads=n)[1] / FILE).read_bytes()
        for seed, n in ((1, 1), (1, threads), (2, 1))
    )
    assert first == again != other


def test_the_rnn_stops_early_and_keeps_its_best_epoch(train):
    settings = replace(SETTINGS["rnn"], epochs=50, patience=2)
    unrelated = [picture(0, i) for i in range(SENTENCES)]
    result, stopped = train(settings, features=unrelated)
    best = len(result.accuracies) - 2
    assert best + 2 < settings.epochs
    assert result.accuracies[best - 1] == max(result.accuracies)
    _, cut = train(replace(settings, epochs=best), features=unrelated)
    assert (stopped / FILE).read_bytes() == (cut / FILE).read_bytes()


def test_input_that_cannot_be_right_is_refused(files, train, tmp_path):
    np.save(tmp_path / "short.npy", np.load(files / "features.npy")[1:])
    (tmp_path / "short.en").write_text("the bat waits here .\n" * (SENTENCES - 1))
    short = {"features": tmp_path / "short.npy"}
    for message, changes in {
        r"120 segments, but .*short.npy has 119": short,
        r"120 segments, but .*short.en has 119": short | {"source": tmp_path / "short.en"},
        "0 of its sentences have both a picture": {"features": [None] * SENTENCES},
        "the source language's file first": {"vectors": (files / "cs.vec", files / "en.vec")},
        "either --model or --vectors": {"vectors": None},
        "into cs, but --lang is de": {"model": files / "model", "scoring": Scoring("de")},
        "cannot write to": {"output": files / "en" / "selector"},
    }.items():
        with pytest.raises(InputError, match=message):
            train(SETTINGS["forest"], **changes)
    with pytest.raises(ModelError, match="no finished cgru or transformer"):
        train(SETTINGS["forest"], model=tmp_path)


def test_settings_that_cannot_be_meant_are_refused():
    for message, arch, changes in (
        ("choose forest or rnn", "svm", {}),
        ("leave out --trees", "rnn", {"trees": 5}),
        ("trees must be more than 0", "forest", {"trees": 0}),
        ("the seed must be from 0", "forest", {"seed": -1}),
    ):
        with pytest.raises(InputError, match=message):
            settings_for(arch, **changes)


def test_the_command_trains_what_the_function_does(cli, files, train, tmp_path):
    result = cli(
        *("train-selector", "nbest", "--arch", "forest", "--source", "en", "--ref", "cs"),
        *("--lang", "cs", "--tokenized", "--features", "features.npy", "--output", tmp_path),
        *("--vectors", "en.vec", "cs.vec", "--trees", 3, "--seed", 5, "--threads", 1),
        cwd=files,
    )
    assert (result.returncode, result.stdout) == (0, "")
    assert "432 candidates of 108 pictured sentences" in result.stderr
    _, folder = train(ForestSettings(trees=3, seed=5))
    assert (tmp_path / FILE).read_bytes() == (folder / FILE).read_bytes()
