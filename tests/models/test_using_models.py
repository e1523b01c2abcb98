"""Trained and fine-tuned models in `translate` and `nbest`."""

import pytest

from picsense import InputError, ModelError, Translator
from picsense.formats.nbest_table import TOTAL
from picsense.generate.lists import nbest_lists
from picsense.models.settings import settings_for
from picsense.models.training import train
from picsense.text.form import Form


@pytest.mark.parametrize("arch", ["cgru", "transformer"])
def test_translate_takes_raw_text_and_uses_the_picture(toy_models, arch, examples):
    translator = Translator("cs", model=toy_models[arch])
    assert translator.translate("The dog sleeps outside. The cat sings at home.").text == (
        "Pes spí venku. Kočka zpívá doma."
    )
    pictures = (examples / "bat.png", examples / "baseball-bat.png")
    assert [translator.translate("The bat falls here.", picture).text for picture in pictures] == [
        "Netopýr padá tady.",
        "Pálka padá tady.",
    ]


def test_a_model_is_refused_for_another_language(toy_models):
    with pytest.raises(ModelError, match="translates en to cs, not en to de"):
        Translator("de", model=toy_models["cgru"])


def test_nbest_writes_a_moses_list_with_each_members_score(toy_models, tmp_path, cli):
    source = tmp_path / "test.en"
    source.write_text("the dog runs here .\n\nthe horse waits today .\n")
    run = cli("nbest", source, "--model", *toy_models.values(), "-n", 3)
    lines = [line.split(" ||| ") for line in run.stdout.splitlines()]
    assert [line[0] for line in lines] == list("0001222")
    assert [lines[i][1] for i in (0, 3, 4)] == ["pes běží tady .", "", "kůň čeká dnes ."]
    *scores, total = lines[0][2].split() + lines[0][3:]
    assert scores[::2] == ["F0=", "F1=", "Length="]
    first, second, length = map(float, scores[1::2])
    assert first != second
    assert float(total) == pytest.approx((first + second) / 2 / length)


def test_nbest_takes_raw_text_for_a_tokenised_model(toy_models):
    raw, prepared = (
        list(nbest_lists([line], [toy_models["cgru"]], 3))
        for line in ("The dog runs here.", "the dog runs here .")
    )
    assert raw == prepared


def test_nbest_takes_a_pretrained_model():
    (found,) = nbest_lists(["A dog runs."], ["google-t5/t5-base"], 6, target="de")
    assert found[0].text == "Ein Hund läuft."
    assert len({candidate.text for candidate in found}) == 6
    totals = [candidate.features[TOTAL] for candidate in found]
    assert totals == sorted(totals, reverse=True)


def test_nbest_refuses_what_it_cannot_do(toy_models, tiny_marian):
    with pytest.raises(ModelError, match="cannot join an ensemble"):
        nbest_lists(["a"], [toy_models["cgru"], tiny_marian])
    with pytest.raises(InputError, match=r"line 2: .* the limit is 500"):
        nbest_lists(["a", "dog " * 600], [toy_models["cgru"]])


@pytest.mark.parametrize(
    ("language", "target", "epochs", "rate"),
    [("de", "Ein Pudel rennt.", 12, 0.005), ("cs", "Kočka běží.", 60, 0.01)],
    ids=["t5", "marian"],
)
def test_fine_tuning_teaches_a_pretrained_model_a_wording(
    language, target, epochs, rate, tiny_marian, tmp_path, monkeypatch
):
    monkeypatch.setenv("PICSENSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("picsense.models.training.plot_curve", lambda epochs, path: None)
    files = [tmp_path / "own.en", tmp_path / f"own.{language}"]
    for path, line in zip(files, ("A dog runs.", target), strict=True):
        path.write_text(line + "\n", "utf-8")
    settings = settings_for("adapters", epochs=epochs, patience=epochs, learning_rate=rate)
    model = "google-t5/t5-small" if language == "de" else tiny_marian
    result = train(settings, *files, *files, tmp_path / "tuned", from_model=model, threads=1)
    assert result.bleu_before < 60 < result.valid_bleu
    (found,) = nbest_lists(["A dog runs."], [tmp_path / "tuned"], 1, target=language)
    assert found[0].text == target


@pytest.mark.parametrize(
    ("language", "raw", "prepared"),
    [
        ("de", "Ein junger Mann wirft einen Ball, während Anna im Gras sitzt.", None),
        ("fr", "L'homme joue à Paris.", "l&apos; homme joue à paris ."),
    ],
)
def test_lower_cased_tokens_come_back_as_people_write(language, raw, prepared):
    form = Form(language, lowercased=True, tokenised=True, escaped=True)
    assert prepared in (None, form.apply(raw))
    assert form.undo(form.apply(raw), "A man is with Anna in Paris.") == raw


def test_a_decomposed_accent_stays_in_its_word():
    assert Form("en", lowercased=True, tokenised=True).apply("A cafe\u0301.") == "a caf\u00e9 ."


def test_a_corpus_shows_its_form():
    assert Form.of(["Ein Hund, der läuft.", "It's 3.5 m."]) == Form()
    assert Form.of(["ein hund , der läuft ."]) == Form(None, True, True, True)
    assert Form.of(["l&apos; homme"]) == Form(None, True, True, True)
    assert Form.of(["It 's a Dog ."]) == Form(None, False, True, False)
