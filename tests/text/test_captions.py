import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.downloads import cache_folder
from picsense.errors import InputError
from picsense.generate.subwords import T5Subwords
from picsense.text.captions import MAX_CHARACTERS, MAX_SENTENCE_WORDS, CaptionSplitter
from picsense.text.protection import unmask


@pytest.fixture(scope="module")
def subwords(german):
    return T5Subwords(cache_folder() / "google-t5--t5-base.onnx-int8")


@pytest.fixture(scope="module")
def splitter(subwords):
    return CaptionSplitter(subwords, "en", target="de", is_noun={"kiwi"}.__contains__)


def seen(splitter, text):
    return [sentence.text for sentence in splitter.split(text).sentences]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Li has a cat. It sleeps! Why?", ["Dr. Li has a cat.", "It sleeps!", "Why?"]),
        ("Approx. 20 pcs. per box, incl. lid", ["Approx. 20 pcs. per box, incl. lid"]),
        ("so happy today!!! best cake ever…", ["So happy today!!!", "Best cake ever..."]),
        ('"Who is it?" she asks.', ['"Who is it?" she asks.']),
        ("Sunday brunch 🥞 Who wants some? 👇🏽", ["Sunday brunch", "Who wants some?"]),
        ("I ❤️ New York!", ["I [1] New York!"]),
        ("• A hat\r\n\n- A scarf\tA bag\u2028A cap", ["A hat.", "A scarf.", "A bag.", "A cap."]),
        ("<p>A dog</p><p>A cat<br>A hen</p>", ["A dog.", "A cat.", "A hen."]),
        ("-5 degrees outside!", ["-5 degrees outside!"]),
        ("A\u00a0well‑known  dog\u200b’s bo\u00adne.", ["A well-known dog's bone."]),
        ("Best day ever 😍 #beach #sun @anna", ["Best day ever."]),
        ("A walk with @anna #sunday", ["A walk with X1."]),
        ("Look at this dog https://example.com/a", ["Look at this dog."]),
        ("@anna Look at it!", ["Look at it!"]),
        ("@anna is here!", ["X1 is here!"]),
        ("{name} %s <b></b> 😀 12.5 cm ...", []),
        (" \n\u00a0", []),
    ],
)
def test_sentences(splitter, text, sentences):
    assert seen(splitter, text) == sentences


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Big Red Barn In A Field", "Big red barn in a field."),
        (
            "Wireless Mouse with USB-C Receiver, Size M",
            "Wireless mouse with USB-C receiver, size M.",
        ),
        ("Slim-fit iPhone Leather Case", "Slim-fit iPhone leather case"),
        ("Skyline Of New York At Christmas", "Skyline of New York at Christmas."),
        ("Golden Eagle Over London", "Golden eagle over London."),
        ("Sliced Banana And Kiwi", "Sliced banana and kiwi."),
        ("Red Barn by Jane Doe", "Red barn by Jane Doe."),
        ("This is Rose", "This is Rose."),
        ("USB CABLE WITH LED LIGHT, SIZE XL", "USB cable with LED light, size XL."),
        ("IT'S A DOG IN LOS ANGELES!", "It's a dog in Los Angeles!"),
        ("Look at this CUTE dog from NASA!", "Look at this cute dog from NASA!"),
        ('A sign says "STOP THE WAR".', 'A sign says "STOP THE WAR".'),
        ("a cat on a sofa", "A cat on a sofa."),
        ("BAT", "bat"),
        ("Paris", "Paris"),
        ("Wow", "Wow"),
    ],
)
def test_the_model_reads_ordinary_case(splitter, text, plain):
    assert seen(splitter, text) == [plain]


@pytest.mark.parametrize(
    ("target", "text", "translation", "shaped"),
    [
        ("de", "A dog", "Ein Hund.", "Ein Hund"),
        ("de", "A dog.", "Ein Hund", "Ein Hund."),
        ("de", "A dog…", "Ein Hund...", "Ein Hund…"),
        ("de", "A BIG <b>{name}</b>!", "Ein großer [1]X2[3]!", "EIN GROSSER <b>{name}</b>!"),
        ("de", "a dog", "Ein Hund.", "ein Hund"),
        ("de", "dogs in the snow", "Hunde im Schnee.", "Hunde im Schnee"),
        ("fr", "dogs in the snow", "Chiens dans la neige.", "chiens dans la neige"),
        ("fr", "the dog of Anna", "Anna, son chien.", "Anna, son chien"),
        ("fr", "Bat", "chauve-souris", "Chauve-souris"),
        ("fr", "Portrait Of Jane Doe", "Portrait de Jane doe.", "Portrait de Jane Doe"),
        ("fr", "Big Table", "Grande table", "Grande table"),
    ],
)
def test_a_translation_takes_the_captions_shape(subwords, target, text, translation, shaped):
    caption = CaptionSplitter(subwords, "en", target=target).split(text)
    assert caption.assemble([translation]) == shaped


def test_another_source_language_keeps_its_capitals(subwords):
    assert seen(CaptionSplitter(subwords, "de"), "Kleiner Hund") == ["Kleiner Hund"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a" * (MAX_CHARACTERS + 1), "5,001 characters and the limit is 5,000"),
        ("dog " * (MAX_SENTENCE_WORDS + 1), "101 words and the limit is 100"),
        ("caf\udce9", "not valid Unicode"),
    ],
    ids=["characters", "words", "encoding"],
)
def test_a_caption_past_a_limit_is_refused(splitter, text, message):
    with pytest.raises(InputError, match=message):
        splitter.split(text)


@pytest.mark.parametrize(
    "unit", ["A dog runs. ", "😀 ", "{a} ", "<b>", "a.", "A-", "1,", "Hi #a\n"]
)
def test_a_caption_at_the_limit_loses_nothing(splitter, unit):
    text = (unit * MAX_CHARACTERS)[:MAX_CHARACTERS].strip()
    assert put_back(splitter.split(text)) == text


def put_back(caption):
    parts = (part if isinstance(part, str) else part.original for part in caption.parts)
    return unmask("".join(parts), caption.stretches)


PIECES = st.sampled_from(
    [
        *("A", "dog", "BIG", "Red", "the", "It's", "ß", "İ", "Ñ", "東京", "e\u0301", "12", "3 cm"),
        *("{n}", "%s", "<b>", "<br>", "#tag", "@anna", "www.a.org", "😀", "X1", "[2]", "'s"),
        *" " * 15,
        *".!?,:-•\"'’…()\n\t\u00a0",
    ]
)


@given(text=st.lists(PIECES, max_size=20).map("".join))
def test_splitting_loses_nothing(splitter, text):
    caption = splitter.split(text)
    assert put_back(caption) == unicodedata.normalize("NFC", text).strip()
    echoed = caption.assemble([sentence.text for sentence in caption.sentences])
    assert all(stretch.text in echoed for stretch in caption.stretches.values())
    assert echoed.count("\n") == text.strip().count("\n")


@given(text=st.text(max_size=40))
def test_the_model_can_spell_all_that_it_is_given(splitter, subwords, text):
    for sentence in splitter.split(text).sentences:
        assert sentence.text == " ".join(sentence.text.split())
        assert "<unk>" not in subwords.encode(sentence.text)
