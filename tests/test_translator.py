"""The main job, with the real models."""

import json

import pytest
from PIL import Image

from picsense import Translator


@pytest.fixture(scope="module")
def animal(examples):
    return examples / "bat.png"


@pytest.fixture(scope="module")
def club(examples):
    return examples / "baseball-bat.png"


def texts(translator, *items):
    return [result.text for result in translator.translate_many(items)]


def test_one_caption_two_pictures(german, french, animal, club):
    items = ("Look at the bat!", animal), ("Look at the bat!", club)
    assert [text.partition(" ")[2] for text in texts(german, *items)] == [  # Sehen, or Schauen.
        "Sie sich die Fledermaus an!",
        "Sie sich den Schläger an!",
    ]
    assert texts(french, *items) == ["Regardez la chauve-souris!", "Regardez la batte!"]


@pytest.mark.parametrize(
    ("caption", "phrase"),
    [
        ("This is an old bat.", "ein alter Schläger"),
        ("A girl stands next to a big bat.", "einem großen Schläger"),
        ("I like the colour of the bat.", "des Schlägers"),
        ("A boy with two bats.", "zwei Schlägern"),
        ("The bat is here, and it is brown.", "Der Schläger ist hier"),
        ("bat", "Schläger"),
    ],
)
def test_the_sentence_agrees_with_the_sense(german, club, caption, phrase):
    assert phrase in german.translate(caption, club).text


def test_a_noun_that_holds_its_modifier_says_it_once(german, french):
    caption = "A man with a fishing pole."
    assert german.translate(caption).text == "Ein Mann mit einer Angelrute."
    assert french.translate(caption).text.endswith(" une canne à pêche.")
    assert "Baseballschläger" in german.translate("A man with a baseball bat.").text
    assert "une batte de baseball" in french.translate("A man with a baseball bat.").text


def test_the_text_wins_where_it_settles_the_sense(german, animal, club):
    assert "Schläger" in german.translate("He hits the ball with a bat.", animal).text
    assert "Fledermaus" in german.translate("A bat hangs in a dark cave.", club).text


def test_a_picture_of_no_sense_gives_the_text_only_translation(german, club):
    captions = ["Look at the crane!", "This is a mouse.", "A dog leaps over a log."]
    blank = Image.new("RGB", (64, 64), "white")
    plain = texts(german, *captions)
    assert texts(german, *((caption, club) for caption in captions)) == plain
    assert texts(german, *((caption, blank) for caption in captions)) == plain
    assert "Hund" in plain[-1]


def test_a_persons_choice_overrules_the_evidence(german, club):
    chosen = german.translate("Look at the bat!", club, {"Bat": "flying mammal"})
    assert chosen.text.endswith(" Sie sich die Fledermaus an!")
    assert not chosen.problems
    assert "matches no word" in german.translate("Look at the bat!", club, {"bat": "x"}).problems[0]


def test_an_open_sense_is_less_certain(german, club):
    seen, unseen = german.translate_many([("Look at the bat!", club), "Look at the bat!"])
    assert unseen.confidence < 0.9 < seen.confidence


class TestGender:
    @pytest.fixture
    def woman(self, data):
        return data / "pictures/3388094307.jpg"

    @pytest.fixture
    def man(self, data):
        return data / "pictures/3147217787.jpg"

    def test_a_clear_picture_decides_where_the_text_is_silent(self, french, german, woman, man):
        items = ("A sportsperson is playing.", woman), ("A sportsperson is playing.", man)
        assert texts(french, *items) == ["Une sportive joue.", "Un sportif joue."]
        assert texts(german, *items) == ["Eine Sportlerin spielt.", "Ein Sportler spielt."]
        (word,) = french.translate(*items[0]).words
        assert (word.topic, word.choice, word.changed) == ("gender", "feminine", True)

    def test_the_text_and_an_unclear_picture_leave_it_alone(self, french, woman, animal):
        stated, silent = "A sportsperson raises his arm.", "A sportsperson is playing."
        assert texts(french, (stated, woman), (silent, animal)) == texts(french, stated, silent)

    def test_it_can_be_switched_off(self, french, woman):
        caption = "A sportsperson is playing."
        blind = Translator("fr", picture_gender=False)
        assert blind.translate(caption, woman).text == french.translate(caption).text


def test_a_glossary_takes_precedence(tmp_path, club):
    glossary = tmp_path / "glossary.txt"
    glossary.write_text(
        "bat | de: f Keule, Keulen\nhoodie | de: m Kapuzenpulli, Kapuzenpullis, Kapuzenpullis\n"
        "Big Apple | keep\n"
    )
    results = texts(
        Translator("de", glossary=glossary),
        ("Look at the bat!", club),
        "A man in a red hoodie.",
        "Greetings from the Big Apple.",
    )
    assert results[0].endswith("Sie sich die Keule an!")
    assert "roten Kapuzenpulli" in results[1]
    assert "Big Apple" in results[2]


def test_the_command_prints_the_translation_its_explanation_or_json(cli, club):
    command = ("translate", "Look at the bat!", "--image", club, "--to", "de")
    assert cli(*command).stdout == "Sehen Sie sich den Schläger an!\n"
    explained = cli(*command, "--explain").stdout
    for part in ("flying mammal", "club for ball games", "text", "picture", "Fledermäuse"):
        assert part in explained
    (sentence,) = json.loads(cli(*command, "--json").stdout)["sentences"]
    (word,) = sentence["words"]
    best = max(word["senses"], key=lambda sense: sense["evidence"]["picture"])
    assert word["choice"] == best["name"] == "club for ball games"
    assert len(sentence["candidates"]) > 1
