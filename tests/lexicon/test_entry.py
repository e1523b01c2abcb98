from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.errors import InputError
from picsense.lexicon.entry import KINDS, Entry, Wording, format_entry, headword, parse_entry
from picsense.types import Noun

CLUB = "bat (club) | de: m Schläger, Schlägers, Schläger"


def test_every_field():
    entry = parse_entry(
        "back (player) | kind: person | rare | looks: a defender; a tackle | cues: Rugby, team"
        " | de: m Spieler, Spielers, Spieler / f Spielerin, Spielerinnen; Verteidiger"
        " | fr: m *héros, héros | cs: m bek; obránce"
    )
    assert entry == Entry(
        word="back",
        name="player",
        kind="person",
        rare=True,
        looks=("a defender", "a tackle"),
        cues=("rugby", "team"),
        wordings={
            "de": Wording(
                Noun("m", "Spieler", "Spielers", "Spieler"),
                Noun("f", "Spielerin", plural="Spielerinnen"),
                ("Verteidiger",),
            ),
            "fr": Wording(Noun("m", "héros", plural="héros", aspirated=True)),
            "cs": Wording(Noun("m", "bek", animate=True), synonyms=("obránce",)),
        },
    )


@pytest.mark.parametrize(
    ("wording", "noun"),
    [
        ("de: f Milch, -", Noun("f", "Milch")),
        ("de: f Milch, –", Noun("f", "Milch")),
        ("de: n -, -, Lebensmittel", Noun("n", plural="Lebensmittel")),
        ("de: m Kund*in, Kund*in, -", Noun("m", "Kund*in", "Kund*in")),
        ("fr: f *-, hachures", Noun("f", plural="hachures", aspirated=True)),
        ("fr: m l’outil, les outils", Noun("m", "outil", plural="outils")),
        ("fr: f La Poste, -", Noun("f", "La Poste")),
        ("fr: m la, la", Noun("m", "la", plural="la")),
        ("fr: m km/h, -", Noun("m", "km/h")),
        ("es: m murciélago", Noun("m", "murciélago")),
        ("fi: lepakko", Noun("", "lepakko")),
    ],
)
def test_nouns(wording, noun):
    assert list(parse_entry(f"word | {wording}").wordings.values()) == [Wording(noun)]


@pytest.mark.parametrize(
    "line",
    [
        "bat(club)|de:m Schläger,Schlägers,Schläger",
        "  bat\t(club)\xa0| DE : M  Schläger , Schlägers , Schläger ; | ",
        "| bat ( club ) | de: m. Schläger, Schlägers, Schläger |",
        "bat (club) | German: m der Schläger, des Schlägers, die Schläger",
        "bat (club) | de-AT: m Schläger, Schlägers, Schläger | Kind: Thing",
        "bat (club) | keep: no | rare: false | de: m Schläger, Schlägers, Schläger",
    ],
)
def test_a_line_as_people_type_it(line):
    assert format_entry(parse_entry(line)) == CLUB


def test_a_feminine_needs_no_spaces_round_its_slash():
    wording = parse_entry("cook | fr: m cuisinier, cuisiniers/f cuisinière, cuisinières").wordings
    assert wording["fr"].feminine == Noun("f", "cuisinière", plural="cuisinières")


@pytest.mark.parametrize("term", ["Acme (Europe)", "Acme (Europe) Ltd", "C++"])
def test_a_kept_term_is_taken_whole(term):
    assert parse_entry(f"{term} | Keep") == Entry(term, term, keep=True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "write 'word | de:"),
        ("bat\tSchläger", "write 'word | de:"),
        ("bat (club | cs: f pálka", "as 'word' or 'word (sense)'"),
        ("bat | Schläger", "'schläger' is none of kind, rare, keep, looks, cues or a language"),
        ("bat | de m Hund, Hunds, Hunde", "a language and a colon"),
        ("bat | cue: ball | cs: f pálka", "'cue' is none of"),
        ("bat | cz: f pálka", "the code for Czech is 'cs'"),
        ("bat | cs: f pálka | Czech: m netopýr", "'cs' is given twice"),
        ("bat | kind: tool | cs: f pálka", "'tool' is not a kind; choose from thing, animal"),
        ("bat | looks: a bat", "needs either a translation or 'keep'"),
        ("bat | keep | cs: f pálka", "needs either a translation or 'keep'"),
        ("bat | keep: de", "write 'keep' by itself, without 'de'"),
        ("bat | de: der Schläger", "with its gender, one of m, f, n"),
        ("bat | fr: n batte, battes", "with its gender, one of m, f"),
        ("bat | de:", "with its gender"),
        ("bat | es:", "write 'singular'"),
        ("bat | de: m Schläger", "write 'm singular, genitive, plural'"),
        ("bat | de: f -, -", "write 'f singular, plural'"),
        ("bat | cs: f pálka, raketa", "';' before a synonym"),
        ("dog | de: m Hund, -es, -e", "write out the whole word in place of '-es'"),
    ],
)
def test_an_error_says_what_to_write(line, message):
    with pytest.raises(InputError) as error:
        parse_entry(line)
    assert message in str(error.value)


phrases = st.lists(st.text("abcäßéœř", min_size=2, max_size=6), min_size=1, max_size=3).map(
    " ".join
)
tuples = st.lists(phrases, max_size=3).map(tuple)


@st.composite
def nouns(draw, language, genders):
    gender = draw(st.sampled_from(genders))
    if language not in ("de", "fr"):
        return Noun(gender, draw(phrases))
    singular, plural = draw(st.tuples(*[st.just("") | phrases] * 2).filter(any))
    genitive = draw(phrases) if language == "de" and gender != "f" else ""
    return Noun(gender, singular, genitive, plural, language == "fr" and draw(st.booleans()))


def wordings(language, genders):
    feminine = st.none() | nouns(language, "f")
    return st.builds(Wording, nouns(language, genders), feminine, tuples)


entries = st.builds(
    Entry,
    word=phrases,
    name=phrases,
    kind=st.sampled_from(KINDS),
    rare=st.booleans(),
    looks=tuples,
    cues=tuples,
    wordings=st.fixed_dictionaries(
        {"de": wordings("de", "mfn")},
        optional={
            "fr": wordings("fr", "mf"),
            "cs": wordings("cs", "mfn"),
            "fi": wordings("fi", [""]),
        },
    ),
)


@given(entries)
def test_any_entry_is_read_back_as_it_was_written(entry):
    if (czech := entry.wordings.get("cs")) and entry.kind in ("animal", "person"):
        noun = replace(czech.noun, animate=czech.noun.gender == "m")
        entry.wordings["cs"] = replace(czech, noun=noun)
    line = format_entry(entry)
    assert parse_entry(line) == entry
    assert headword(line) == entry.word


@given(st.integers(0, len(CLUB)), st.integers(0, 9), st.text("|:;,/()*- mfdeä\t", max_size=5))
def test_a_damaged_line_is_refused_or_read_as_something_that_can_be_written(start, length, damage):
    try:
        entry = parse_entry(CLUB[:start] + damage + CLUB[start + length :])
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert parse_entry(format_entry(entry)) == entry
