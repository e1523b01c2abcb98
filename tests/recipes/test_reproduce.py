import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import picsense
from picsense.formats.lines import read_lines
from picsense.formats.nbest import read_nbest
from picsense.formats.vectors import read_vectors, write_vectors
from picsense.recipes.pages import Comparison
from picsense.recipes.wmt18_actions import shuffle

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def quick(cli, data, tmp_path_factory):
    """The recipes, run as a user would. Gives their work folder and what they printed."""
    work, here = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("here")
    printed = {}
    for name, only in (("wmt18", ()), ("wmt16", ()), ("best", ("--only", "*ed.en-de.*.txt"))):
        options = "--quick", "--work", work, *only
        run = cli("reproduce", name, *options, env={"PICSENSE_DATA": data}, cwd=here)
        assert run.returncode == 0, run.stderr
        printed[name] = run.stderr
    assert not list(here.iterdir())
    return work, printed


@pytest.fixture(autouse=True)
def _data(data, monkeypatch):
    monkeypatch.setenv("PICSENSE_DATA", str(data))


def test_quick_wmt18_makes_every_system_from_22_models(quick):
    work, printed = quick
    results = work / "results" / "wmt18-quick"
    text_only = [f"{s}.en-{t}" for s in ("ensemble", "mfs", "lt") for t in ("de", "fr", "cs")]
    text_only.append("1b-con.en-cs")
    pictured = [
        "mlt.en-de",
        "mlt.en-fr",
        "mlt.en-cs",
        "1b-mlt.en-cs",
        "1b-arf.en-cs",
        "1b-arnn.en-cs",
    ]
    names = [f"{n}.test2016" for n in text_only + pictured] + [f"{n}.test2018" for n in text_only]
    assert {len(read_lines(results / f"{name}.txt")) for name in names} == {20}
    assert len(re.findall(r" models/(?:cgru|plain|augmented)\S+, in ", printed["wmt18"])) == 22
    first = next(read_nbest(results / "lists" / "ensemble.en-de.test2016.nbest.gz"))[0]
    assert {"F0", "F4"} <= first.features.keys()
    assert first.text == read_lines(results / "ensemble.en-de.test2016.txt")[0]
    page = (work / "docs" / "wmt18-quick.md").read_text()
    assert all(f"## Table {number}:" in page for number in range(1, 6))
    assert "Its figures mean nothing" in page
    assert "Time left" in printed["wmt18"]


def test_quick_best_builds_on_wmt18s_lists_and_learns_whom_to_trust(quick):
    work, printed = quick
    results = work / "results" / "best-quick"
    assert [len(read_lines(path)) for path in results.glob("*.test2018.txt")] == [20, 20]
    assert "models/cgru" not in printed["best"]
    assert "lists/ensemble" not in printed["best"]
    # The quick networks have learnt next to nothing, and the tuning has to find that out.
    reference = work / "wmt18-quick" / "text" / "test2016.de"
    outputs = {n: results / f"{n}.en-de.test2016.txt" for n in ("constrained", "unconstrained")}
    outputs["ensemble"] = work / "results" / "wmt18-quick" / "ensemble.en-de.test2016.txt"
    found = Comparison(outputs, reference, "de")
    assert found.gain("constrained", "ensemble", "bleu")[0] > 10
    assert found.gain("unconstrained", "constrained", "bleu")[0] > 3


def test_back_translations_are_marked_and_stand_beside_their_descriptions(quick):
    text = quick[0] / "wmt18-quick" / "text"
    pairs = list(zip(read_lines(text / "mixed.en"), read_lines(text / "mixed.de"), strict=True))
    real = set(zip(read_lines(text / "train.en"), read_lines(text / "train.de"), strict=True))
    assert {pair for pair in pairs if not pair[0].startswith("¶")} == real
    described = [german for english, german in pairs if english.startswith("¶")]
    assert described[1] == "die männer arbeiten an der seilbahn ."
    assert 1400 < len(set(described)) == len(described) <= 1500


def test_the_best_systems_follow_from_the_committed_lists_without_models(tmp_path):
    shutil.copytree(ROOT / "results", tmp_path / "results")
    output = tmp_path / "results" / "best" / "unconstrained.en-fr.test2018.txt"
    before = output.read_text()
    output.unlink()
    steps = picsense.reproduce("best", output=tmp_path, work=tmp_path, only=[output.name], jobs=1)
    assert [step.name for step in steps] == [
        "lists/unconstrained.en-fr.test2018.nbest",
        output.name,
    ]
    assert output.read_text() == before


@pytest.mark.parametrize("pair", ["en-de", "de-en"])
def test_quick_wmt16_takes_the_variant_that_is_best_on_validation(quick, pair):
    results = quick[0] / "results" / "wmt16-quick"
    scores = json.loads((results / f"tuning.{pair}.json").read_text())
    rivals = {"vec", "prob", "crossed", "siglip"} & scores["choosing"].keys()
    assert scores["choosing"][scores["chosen"]] == max(scores["choosing"][r] for r in rivals)
    chosen, reranked = (
        results / f"{s}.{pair}.test2016.txt" for s in (scores["chosen"], "reranked")
    )
    assert read_lines(reranked) == read_lines(chosen)


def test_wmt16_tunes_on_captions_that_the_decoder_has_not_seen(quick):
    text = quick[0] / "wmt16-quick" / "text"
    train, tuning = (read_lines(text / f"{part}.de") for part in ("train", "tuning"))
    assert len(train) + len(tuning) == 300
    assert set(train).isdisjoint(tuning)
    assert len(read_lines(text / "descriptions.1.de")) == len(train)


def test_a_reranker_runs_from_the_lists_without_translation_models(quick, tmp_path):
    shutil.copytree(quick[0] / "results", tmp_path / "results")
    output = tmp_path / "results" / "wmt18-quick" / "mfs.en-de.test2018.txt"
    before = output.read_text()
    output.unlink()
    steps = picsense.reproduce("wmt18", quick=True, work=tmp_path, only=["mfs.*"], jobs=1)
    assert [step.name for step in steps if "models/" in step.name] == ["models/mfs.en-de"]
    assert output.read_text() == before


@pytest.mark.parametrize("name", ["wmt18", "wmt16", "best"])
def test_the_committed_page_follows_from_the_committed_results(name, tmp_path):
    shutil.copytree(ROOT / "results", tmp_path / "results")
    places = {"output": tmp_path, "work": tmp_path / "work"}
    due = picsense.reproduce(name, dry_run=True, **places)
    assert [step.name for step in due if not step.name.startswith("text/")] == [f"{name}.md"]
    picsense.reproduce(name, jobs=1, **places)
    page = Path("docs") / f"{name}.md"
    assert (tmp_path / page).read_text() == (ROOT / page).read_text()


def test_dry_run_lists_the_steps_and_writes_nothing(cli, tmp_path):
    options = "--dry-run", "--only", "ensemble.en-de.test2016.txt", "--work", "work"
    run = cli("reproduce", "wmt18", *options, cwd=tmp_path)
    assert run.stdout.split()[-2:] == [
        "lists/ensemble.en-de.test2016.nbest.gz",
        "ensemble.en-de.test2016.txt",
    ]
    assert run.stdout.count("models/cgru.en-de.") == 5
    assert not list(tmp_path.iterdir())


def test_faults_are_named_before_anything_runs(tmp_path, monkeypatch):
    places = {"output": tmp_path, "work": tmp_path / "work"}
    with pytest.raises(picsense.InputError, match="'wmt17' is not a recipe"):
        picsense.reproduce("wmt17", **places)
    for name in ("wmt16", "wmt18"):
        with pytest.raises(picsense.InputError, match="--pictures"):
            picsense.reproduce(name, pictures=tmp_path, **places)
    monkeypatch.setenv("PICSENSE_DATA", str(tmp_path))
    with pytest.raises(picsense.InputError, match="Run: picsense data"):
        picsense.reproduce("wmt18", **places)
    assert not (tmp_path / "results").exists()


def test_shuffling_gives_every_caption_another_picture(tmp_path):
    write_vectors(tmp_path / "own.npy", np.arange(1.0, 51)[:, None] * np.ones(2048))
    shuffle(tmp_path / "other.npy", tmp_path / "own.npy")
    other = read_vectors(tmp_path / "other.npy")[:, 0]
    assert sorted(other) == list(range(1, 51))
    assert (other != np.arange(1, 51)).all()


def test_sheffields_outputs_give_its_counts_back(data):
    """Table 4 has 148 lines for MLT; the files that were submitted differ in 150."""
    folder = data / "wmt18-submissions"
    outputs = {
        "ensemble": folder / "SHEF1_1_DE_ENMT_C.lc.norm.tok",
        "mlt": folder / "SHEF_1_DE_MLT_C.lc.norm.tok",
    }
    reference = data / "multi30k/data/task1/tok/test_2018_flickr.lc.norm.tok.de"
    found = Comparison(outputs, reference, "de")
    assert found.changes("mlt", "ensemble")[0] == 150
    assert found.cell("ensemble", "ensemble", "bleu") == "30.85"
    assert found.cell("mlt", "ensemble", "bleu") == "30.39 ↓"


def test_changed_words_are_those_deleted_added_or_replaced(tmp_path):
    for name, text in {"old": "a b c d\nx y\nsame\n", "new": "a e c\nx y z\nsame\n"}.items():
        (tmp_path / name).write_text(text)
    found = Comparison({name: tmp_path / name for name in ("old", "new")}, tmp_path / "old", "de")
    assert found.changes("new", "old") == (2, 3)
    assert found.exact_matches("new") == 1
