import pytest

from picsense import ModelError, Translator
from picsense.generate.pretrained import PretrainedGenerator, default_model
from picsense.models.prompts import prompt
from picsense.types import Segment


def test_other_pairs_default_to_opus_mt():
    assert default_model("en", "fr") == "google-t5/t5-base"
    assert default_model("en", "cs") == "Helsinki-NLP/opus-mt-en-cs"
    assert default_model("de", "en") == "Helsinki-NLP/opus-mt-de-en"


def test_a_marian_model_translates_and_the_picture_picks_among_its_candidates(
    tiny_marian, examples, tmp_path, monkeypatch, german
):
    german.download()  # The picture's models are loaded from the usual cache, before it moves.
    monkeypatch.setenv("PICSENSE_CACHE", str(tmp_path))
    czech = Translator("cs", model=tiny_marian)
    assert czech.translate("A dog runs. A cat sleeps.").text == "Pes běží. Kočka spí."
    pictures = (examples / "bat.png", examples / "baseball-bat.png")
    assert [czech.translate("Look at the bat!", picture).text for picture in pictures] == [
        "Podívej se na netopýra!",
        "Podívej se na pálku!",
    ]
    with pytest.raises(ModelError, match="does not translate en to de"):
        Translator("de", model=tiny_marian)


def test_a_quick_search_is_wide_only_where_it_is_asked_to_be(tiny_marian):
    generator = PretrainedGenerator(str(tiny_marian), "en", "cs", quick=True)
    narrow, wide = generator.generate([Segment("A dog runs."), Segment("A dog runs.", wide=True)])
    assert (len(narrow), len(wide)) == (3, 4)


def test_t5_is_refused_a_language_that_it_never_learnt():
    with pytest.raises(ModelError, match="does not translate en to cs"):
        Translator("cs", model="google-t5/t5-base")


def test_a_marian_model_of_several_languages_is_told_which():
    about = {"type": "marian", "source": "en", "target": "sla", "targets": [">>ces<<", ">>pol<<"]}
    assert prompt("model", about, "en", "cs") == ">>ces<< "
    with pytest.raises(ModelError):
        prompt("model", about, "en", "de")
