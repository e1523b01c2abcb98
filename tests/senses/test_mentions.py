import pytest

from picsense import Lexicon
from picsense.senses.mentions import find_mentions


def mention(text, word):
    return next((m for m in find_mentions(text, Lexicon(), "de") if m.word == word), None)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Look at the bat!", "bat"),
        ("A small brown bat is asleep.", "bat"),
        ("Two bats in a box", "bats"),
        ("The crane lifts a beam.", "crane"),
        ("bat", "bat"),
        ("She peels an orange.", "orange"),
    ],
)
def test_a_noun_that_stands_alone(text, word):
    found = mention(text, word)
    assert found.alone
    assert text[found.start : found.end] == word


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("A man watches the game.", "watches"),
        ("A group of children play in the water.", "play"),
        ("They bat in turn.", "bat"),
        ("Can you see it?", "Can"),
        ("A crane operator waves.", "crane"),
        ("The white and brown dog runs.", "white"),
        ("A man dressed in green.", "green"),
        ("An orange shirt.", "orange"),
        ("She stands in front of a car.", "front"),
        ("Two basketball players jump.", "basketball"),
        ("A dog with a bone shaped toy.", "bone"),
        ("A photo of Rose.", "Rose"),
        ("Bill and Rose wave.", "Bill"),
    ],
)
def test_verbs_modifiers_and_names_are_no_mentions(text, word):
    assert Lexicon().look_up(word)
    assert mention(text, word) is None


def test_a_compounds_head_and_an_idiom_need_the_translations_word():
    assert not mention("A baseball bat.", "bat").alone
    assert mention("A woman takes a picture.", "picture").idiomatic
    assert not mention("A woman hangs a picture.", "picture").idiomatic


def test_a_plural_form_may_be_a_word_of_its_own():
    found = mention("Where are the glasses?", "glasses")
    assert set(zip((e.word for e in found.entries), found.plural, strict=True)) >= {("glass", True)}
