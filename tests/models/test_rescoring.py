"""Models as judges of lists, and models that write from right to left."""

import pytest

from picsense import InputError, ModelError, nbest_lists, rescore
from picsense.formats.nbest_table import TOTAL
from picsense.generate.pretrained import T5
from picsense.models.model import load_model
from picsense.models.training import train
from picsense.toolkit.reranking import output_lines

LINES = ["the dog runs here .", "the horse waits today ."]


@pytest.fixture(scope="module")
def others(toy_files, toy_settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("others")
    source, target, valid_source, valid_target = toy_files
    train(toy_settings("cgru", right_to_left=True), *toy_files, folder / "r2l", threads=1)
    turned = target, source, valid_target, valid_source
    train(toy_settings("cgru"), *turned, folder / "back", threads=1)
    return folder


@pytest.fixture
def write(tmp_path):
    def write(name, lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return tmp_path / name

    return write


def moses(*sentences):
    return [f"{i} ||| {t} ||| Old= 1 ||| 0" for i, texts in enumerate(sentences) for t in texts]


def test_a_right_to_left_model_reads_backwards_and_writes_ordinary_text(others):
    vocabulary = load_model(others / "r2l").vocabulary
    (pieces,) = vocabulary.encode(["pes běží tady ."], as_target=True)
    assert vocabulary.piece(pieces[0]).endswith(".")
    found = nbest_lists(LINES, [others / "r2l"], 1)
    assert [best.text for (best,) in found] == ["pes běží tady .", "kůň čeká dnes ."]


def test_opposite_directions_cannot_search_together(others, toy_models):
    with pytest.raises(ModelError, match="opposite directions"):
        nbest_lists(LINES, [toy_models["cgru"], others / "r2l"])


def test_a_model_scores_its_own_candidates_as_its_search_did(toy_models, others, write):
    for model in (*toy_models.values(), others / "r2l"):
        nbest = write("own", output_lines(nbest_lists(LINES, [model], 1), whole=True))
        for (candidate,) in rescore([nbest], write("test.en", LINES), [model]):
            assert candidate.features["M0"] == pytest.approx(candidate.features["F0"], abs=0.05)


def test_an_ensemble_is_one_feature(toy_models, write):
    nbest, models = write("list", moses(["pes spí ."])), list(toy_models.values())
    ((found,),) = rescore([nbest], write("test.en", LINES[:1]), [*models, models])
    first, second, both = (found.features[f"M{i}"] for i in range(3))
    assert first != second
    assert both == pytest.approx((first + second) / 2)
    assert found.features[TOTAL] == pytest.approx(both / 4)


def test_the_command_pools_lists_in_the_first_ones_form(toy_models, others, write, cli):
    lists = (
        write("tokens", moses(["kočka běží tady .", "pes běží tady ."], ["kůň čeká dnes ."])),
        write("raw", moses(["Pes běží tady.", "Pes spí tady."], ["Kůň čeká dnes."])),
    )
    models = "--model", toy_models["cgru"], "--model", others / "back"
    run = cli("rescore", *lists, "--source", write("test.en", LINES), *models)
    lines = [line.split(" ||| ") for line in run.stdout.splitlines()]
    assert [line[:2] for line in lines] == [
        ["0", "kočka běží tady ."],
        ["0", "pes běží tady ."],
        ["0", "pes spí tady ."],
        ["1", "kůň čeká dnes ."],
    ]
    assert lines[0][2].split()[::2] == ["M0=", "M1=", "Words="]
    for column in (1, 3):  # Forwards, and back into English.
        wrong_noun, right, wrong_verb = (float(line[2].split()[column]) for line in lines[:3])
        assert right > max(wrong_noun, wrong_verb) + 1


def test_a_pretrained_model_reads_tokens_as_people_write(write):
    source = write("test.en", ["A dog runs."])
    ((own,),) = nbest_lists(["A dog runs."], [T5], 1, target="de")
    nbest = write("list", moses(["ein hund läuft .", "eine katze läuft ."]))
    ((dog, cat),) = rescore([nbest], source, [T5], target_language="de")
    assert dog.features["M0"] == pytest.approx(own.features["F0"], abs=0.2)
    assert cat.features["M0"] < dog.features["M0"] - 5
    assert dog.features["Old"] == 1


def test_what_cannot_be_scored_is_refused(toy_models, write):
    nbest, source, model = (
        write("list", moses(["pes ."])),
        write("one.en", ["a"]),
        toy_models["cgru"],
    )
    with pytest.raises(InputError, match="has 2 segments"):
        rescore([nbest], write("two.en", LINES), [model])
    with pytest.raises(ModelError, match="translates en to cs"):
        rescore([nbest], source, [model], target_language="de")
    with pytest.raises(InputError, match="--to"):
        rescore([nbest], source, [T5])
    with pytest.raises(InputError, match=r"line 1 .* the limit is 500"):
        rescore([nbest], write("long.en", ["dog " * 600]), [model])
    with pytest.raises(InputError, match=r"line 1 .* over 5,000 characters"):
        rescore([write("long", moses(["pes " * 2000]))], source, [model])


def test_a_babbling_candidate_loses_and_stops_nothing(toy_models, write):
    nbest = write("list", moses(["pes " * 600, "pes běží tady ."]))
    ((babble, sound),) = rescore([nbest], write("test.en", LINES[:1]), [toy_models["cgru"]])
    assert babble.features[TOTAL] < sound.features[TOTAL]
