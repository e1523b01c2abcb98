import json
import shutil

import pytest

from picsense.errors import InputError
from picsense.recipes.steps import Steps


@pytest.fixture
def recipe(tmp_path, toys):
    """corpus ─► model (work) ─► list ─► output ─► page, and output also needs a tagger (work)."""
    (tmp_path / "corpus").write_text("c")

    def build(epochs="1", root=tmp_path):
        steps = Steps(root / "results", root / "work")
        model = steps.add(steps.work / "model", 9, toys.join, root / "corpus", epochs)
        tagger = steps.add(steps.work / "tagger", 1, toys.join, "t")
        nbest = steps.add(steps.results / "list", 1, toys.join, model)
        output = steps.add(steps.results / "output", 1, toys.join, nbest, tagger)
        steps.add(root / "page", 1, toys.join, output)
        return steps

    return build


def run(steps, *only):
    plan = steps.plan(only)
    for step in plan:
        steps.begin(step)
        step.run()
        steps.finish(step)
    return [step.name for step in plan]


def test_a_second_run_only_writes_the_page(recipe, tmp_path):
    assert run(recipe()) == ["model", "tagger", "list", "output", "page"]
    assert (tmp_path / "page").read_text() == "c1t"
    assert run(recipe()) == ["page"]


def test_committed_results_spare_the_training_in_another_place(recipe, tmp_path):
    run(recipe())
    clone = tmp_path / "clone"
    shutil.copytree(tmp_path / "results", clone / "results")
    shutil.copy(tmp_path / "corpus", clone)
    assert run(recipe(root=clone)) == ["page"]
    (clone / "results" / "output").unlink()
    assert run(recipe(root=clone)) == ["tagger", "output", "page"]


def test_a_list_of_ones_own_is_kept_and_used(recipe, tmp_path):
    run(recipe())
    (tmp_path / "results" / "list").write_text("mine ")
    assert run(recipe()) == ["output", "page"]
    assert (tmp_path / "page").read_text() == "mine t"


def test_a_changed_setting_or_input_reaches_all_that_follows(recipe, tmp_path):
    run(recipe())
    assert run(recipe(epochs="2")) == ["model", "list", "output", "page"]
    (tmp_path / "corpus").write_text("d")
    assert run(recipe(epochs="2")) == ["model", "list", "output", "page"]
    assert (tmp_path / "page").read_text() == "d2t"


def test_a_result_follows_another_by_way_of_the_work_folder(tmp_path, toys):
    def build():
        steps = Steps(tmp_path / "results", tmp_path / "work")
        nbest = steps.add(steps.results / "list", 1, toys.join, "l")
        weights = steps.add(steps.work / "weights", 1, toys.join, nbest)
        steps.add(steps.results / "output", 1, toys.join, weights)
        return steps

    run(build())
    (tmp_path / "results" / "list").write_text("mine")
    assert run(build()) == ["weights", "output"]
    (tmp_path / "results" / "list").unlink()
    assert run(build(), "output") == ["list", "weights", "output"]
    assert (tmp_path / "results" / "output").read_text() == "l"


def test_a_recipe_shares_the_results_of_its_basis(recipe, tmp_path, toys):
    def build():
        steps = Steps(tmp_path / "more", tmp_path / "work", basis=tmp_path / "results")
        model = steps.add(steps.work / "model", 9, toys.join, tmp_path / "corpus", "1")
        nbest = steps.add(steps.basis / "list", 1, toys.join, model)
        steps.add(steps.results / "better", 1, toys.join, nbest, "+")
        return steps

    assert run(build()) == ["model", "list", "better"]
    assert run(recipe()) == ["tagger", "output", "page"]
    shutil.rmtree(tmp_path / "work")
    (tmp_path / "results" / "list").write_text("mine")
    assert run(build()) == ["better"]
    assert (tmp_path / "more" / "better").read_text() == "mine+"


def test_only_runs_what_the_named_steps_need(recipe):
    assert run(recipe(), "l*") == ["model", "list"]
    with pytest.raises(InputError, match=r"no step matches 'lst'"):
        recipe().plan(["lst"])


def test_a_folder_is_resumed_if_unfinished_and_cleared_if_outdated(tmp_path):
    def train(output, epochs):
        output.mkdir(exist_ok=True)
        (output / f"{epochs}-{len(list(output.iterdir()))}").touch()

    def build(epochs):
        steps = Steps(tmp_path / "results", tmp_path / "work")
        steps.add(steps.work / "model", 1, train, epochs)
        return steps

    killed = build(1)
    (step,) = killed.plan(["model"])
    killed.begin(step)
    step.run()
    run(build(1), "model")
    assert sorted(path.name for path in step.output.iterdir()) == ["1-0", "1-1"]
    run(build(2), "model")
    assert [path.name for path in step.output.iterdir()] == ["2-0"]


def test_a_missing_input_is_named_before_anything_runs(recipe, tmp_path):
    (tmp_path / "corpus").unlink()
    with pytest.raises(InputError, match=r"corpus does not exist.*leave out model"):
        recipe().plan()
    assert run(recipe(), "tagger") == ["tagger"]


@pytest.mark.parametrize(
    ("ledger", "message"),
    [(json.dumps({"format": 2}), "needs a newer picsense"), ("<<<<<<< HEAD", "is damaged")],
)
def test_an_unreadable_ledger_is_refused(recipe, tmp_path, ledger, message):
    (tmp_path / "results").mkdir()
    (tmp_path / "results" / "steps.json").write_text(ledger)
    with pytest.raises(InputError, match=message):
        recipe()
