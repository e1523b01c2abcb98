import unicodedata

import pytest

from picsense import InputError, Lexicon
from picsense.lexicon.entry import format_entry
from picsense.lexicon.lexicon import read_entries
from picsense.senses.mentions import find_mentions

LINES = [
    "bat (club) | looks: a wooden bat; a club | de: n Schlagholz, Schlagholzes, Schlaghölzer",
    "baker's rack | looks: a 30\" shelf | fr: f étagère, étagères",
    "Big Apple | keep",
]
TEXT = "\n".join(["# picsense glossary 1", *LINES, ""])


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "terms.txt"
        path.write_bytes(text.encode(encoding))
        return path

    return save


def lemmas(entries, language):
    return [entry.wordings[language].noun.lemma for entry in entries]


def test_the_usual_sense_comes_first():
    assert lemmas(Lexicon().senses("Bat"), "de")[:2] == ["Fledermaus", "Schläger"]
    assert Lexicon().senses("batt") == ()
    assert Lexicon().senses("bat", "es") == ()


@pytest.mark.parametrize(
    ("typed", "words"),
    [(" BATS ", {"bat"}), ("mice", {"mouse"}), ("glasses", {"glasses", "glass"}), ("", set())],
)
def test_looking_up_a_word_as_typed(typed, words):
    found = Lexicon().look_up(typed)
    assert {entry.word for entry in found} == words
    assert len(found) == sum(len(Lexicon().senses(word)) for word in words)


def test_a_glossary_replaces_a_word_only_in_its_own_languages(save):
    lexicon = Lexicon(save(TEXT))
    (own,) = lexicon.senses("bat", "de")
    assert lemmas([own], "de") == ["Schlagholz"] and lexicon.is_own(own)
    assert lexicon.senses("bat", "fr") == Lexicon().senses("bat")
    assert not lexicon.is_own(lexicon.senses("bat", "fr")[0])


def test_looking_up_shows_what_is_in_force_in_each_language(save):
    lexicon = Lexicon(save(TEXT))
    own, *built_in = lexicon.look_up("bats")
    assert list(own.wordings) == ["de"]
    assert {tuple(entry.wordings) for entry in built_in} == {("fr", "cs")}
    assert [format_entry(entry) for entry in lexicon.look_up("big  apple")] == ["Big Apple | keep"]


def test_kept_terms_keep_their_case_and_have_no_senses(save):
    lexicon = Lexicon(str(save(TEXT)))
    assert lexicon.kept == ("Big Apple",)
    assert lexicon.senses("big apple") == ()


def test_a_glossary_can_add_a_language(save):
    assert Lexicon().covers("cs") and not Lexicon().covers("es")
    assert Lexicon(save("bat | Spanish: m bate")).covers("es")


@pytest.mark.parametrize("term", ["baker's rack", "Baker’s  Rack"])
def test_a_term_with_an_apostrophe_is_found_in_a_caption(term, save):
    lexicon = Lexicon(save(f"{term} | fr: f étagère, étagères"))
    (mention,) = find_mentions("Two baker's racks.", lexicon, "fr")
    assert (mention.word, mention.own, mention.plural) == ("baker's racks", True, (True,))


def as_cell(line):
    return '"' + line.replace('"', '""') + '"'


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        pytest.param(TEXT, "utf-8-sig", id="byte order mark"),
        pytest.param(TEXT.replace("\n", "\r\n"), "utf-16", id="Notepad's Unicode"),
        pytest.param(TEXT.replace("\n", "\r\n"), "cp1252", id="Windows"),
        pytest.param(TEXT.replace("\n", "\r"), "utf-8", id="carriage returns"),
        pytest.param(unicodedata.normalize("NFD", TEXT), "utf-8", id="combining accents"),
        pytest.param(TEXT.replace("\n", " \n\n\t  # note\n  "), "utf-8", id="blanks, comments"),
        pytest.param(TEXT.replace("Schlag", "\u200bSchlag\xad"), "utf-8", id="invisible marks"),
        pytest.param(f"\ufeff{TEXT}\ufeff{TEXT}", "utf-8", id="two files joined"),
        pytest.param("\n".join(f"• {line}" for line in LINES), "utf-8", id="bullets"),
        pytest.param("\n".join(map(as_cell, TEXT.splitlines())), "utf-8", id="quoted cells"),
        pytest.param("\n".join(f"{as_cell(c)};;" for c in [*LINES, ""]), "utf-8", id="empty cells"),
    ],
)
def test_a_glossary_as_people_save_it(text, encoding, save):
    assert [format_entry(entry) for entry in read_entries(save(text, encoding))] == LINES


def test_an_empty_glossary_changes_nothing(save):
    assert Lexicon(save("")).look_up("bat") == Lexicon().look_up("bat")


def test_one_sense_may_take_a_line_for_each_language(save):
    lexicon = Lexicon(save("bat | cs: f pálka\nbat | fr: f batte, battes"))
    assert lemmas(lexicon.senses("bat", "cs"), "cs") == ["pálka"]
    assert lemmas(lexicon.senses("bat", "fr"), "fr") == ["batte"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# terms\r\n\r\nbat | de: Schläger", "line 3: de: start 'Schläger' with its gender"),
        ("bat | cs: f pálka\nBat | cs: m netopýr", "line 2: line 1 already translates 'Bat'"),
        ("# picsense glossary 2\nbat = pálka", "line 1: format 2 needs a newer picsense"),
        ("\n  #Picsense Glossary 10", "line 2: format 10 needs a newer picsense"),
    ],
)
def test_an_error_names_the_file_and_the_line(text, message, save):
    path = save(text)
    with pytest.raises(InputError) as error:
        Lexicon(path)
    assert str(error.value).startswith(f"{path}, {message}")


def test_a_file_that_cannot_be_read(tmp_path, save):
    with pytest.raises(InputError, match=r"cannot read .*none\.txt"):
        Lexicon(tmp_path / "none.txt")
    with pytest.raises(InputError, match="is not text"):
        Lexicon(save("PK\x03\x04\x14\0\0\0\x08\0\0"))
