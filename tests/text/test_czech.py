import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.lexicon.entry import parse_entry
from picsense.text.czech import agreement, decline, takes_locative, vocalised
from picsense.types import Noun


def noun(text):
    gender, lemma = text.split(" ", 1)
    return Noun(gender[0], lemma, animate=gender == "ma")


@pytest.mark.parametrize(
    ("word", "singular", "plural"),
    [
        ("ma pes", "pes psa psovi psa psovi psem", "psi psů psům psy psech psy"),
        ("ma rak", "rak raka rakovi raka rakovi rakem", "raci raků rakům raky racích raky"),
        ("ma kůň", "kůň koně koni koně koni koněm", "koně koní koním koně koních koňmi"),
        (
            "m zámek",
            "zámek zámku zámku zámek zámku zámkem",
            "zámky zámků zámkům zámky zámcích zámky",
        ),
        ("m les", "les lesa lesu les lese lesem", "lesy lesů lesům lesy lesech lesy"),
        ("m oheň", "oheň ohně ohni oheň ohni ohněm", "ohně ohňů ohňům ohně ohních ohni"),
        (
            "f pálka",
            "pálka pálky pálce pálku pálce pálkou",
            "pálky pálek pálkám pálky pálkách pálkami",
        ),
        ("f žába", "žába žáby žábě žábu žábě žábou", "žáby žab žábám žáby žábách žábami"),
        ("f země", "země země zemi zemi zemi zemí", "země zemí zemím země zemích zeměmi"),
        ("f zeď", "zeď zdi zdi zeď zdi zdí", "zdi zdí zdem zdi zdech zdmi"),
        ("f nůžky", "", "nůžky nůžek nůžkám nůžky nůžkách nůžkami"),
        ("n okno", "okno okna oknu okno okně oknem", "okna oken oknům okna oknech okny"),
        (
            "n kotě",
            "kotě kotěte kotěti kotě kotěti kotětem",
            "koťata koťat koťatům koťata koťatech koťaty",
        ),
        ("n album", "album alba albu album albu albem", "alba alb albům alba albech alby"),
        ("n kupé", "kupé " * 6, "kupé " * 6),
    ],
)
def test_a_noun_has_its_patterns_forms(word, singular, plural):
    assert decline(noun(word), False) == tuple(singular.split())
    assert decline(noun(word), True) == tuple(plural.split())


@pytest.mark.parametrize(
    ("phrase", "instrumental", "plural"),
    [
        ("ma hlídací pes", "hlídacím psem", "hlídací psi"),
        ("ma mořský koník", "mořským koníkem", "mořští koníci"),
        ("ma hohol bělavý", "hoholem bělavým", "hoholi bělaví"),
        ("ma vrátný", "vrátným", "vrátní"),
        ("f podložka pod myš", "podložkou pod myš", "podložky pod myš"),
        ("n atomové jádro", "atomovým jádrem", "atomová jádra"),
        ("n spuštění na vodu", "spuštěním na vodu", "spuštění na vodu"),
        ("n modré oko", "modrým okem", "modré oči"),
    ],
)
def test_in_a_phrase_only_the_noun_and_its_adjectives_decline(phrase, instrumental, plural):
    assert decline(noun(phrase), False)[-1] == instrumental
    assert decline(noun(phrase), True)[0] == plural


@given(
    st.sampled_from(["m", "ma", "f", "n"]),
    st.lists(
        st.text("aáeéěiíouůyýbcčďhkmnňrsťvA-1", min_size=1, max_size=4), min_size=1, max_size=3
    ),
)
def test_whatever_a_glossary_holds_has_six_forms(gender, words):
    word = noun(f"{gender} {' '.join(words)}")
    assert len(decline(word, False)) in (0, 6)
    assert len(decline(word, True)) == 6
    assert all(decline(word, False) + decline(word, True))


def test_a_senses_kind_makes_its_masculine_animate():
    bird, machine = (
        parse_entry(f"crane | kind: {kind} | cs: m jeřáb").wordings["cs"].noun
        for kind in ("animal", "thing")
    )
    assert [decline(crane, False)[3] for crane in (bird, machine)] == ["jeřába", "jeřáb"]
    assert agreement(bird, False) != agreement(machine, False)


@pytest.mark.parametrize(
    ("before", "word", "expected"),
    [
        ("Muž s ", "zámkem", "Muž se "),
        ("Muž se ", "netopýrem", "Muž s "),
        ("Ve ", "lese", "V "),
        ("Jde k ", "kostelu", "Jde ke "),
        ("Stojí v ", "chlévě", "Stojí v "),
        ("Sedí v ", "skleníku", "Sedí ve "),
        ("Muž s velkým ", "zámkem", "Muž s velkým "),
    ],
)
def test_a_preposition_suits_the_word_after_it(before, word, expected):
    assert vocalised(before, word, instrumental=True) == expected


def test_a_reflexive_is_no_preposition():
    assert vocalised("Dívá se ", "netopýr", instrumental=False) == "Dívá se "


def test_a_locative_follows_its_preposition_and_adjectives():
    assert takes_locative("Sedí na velkém, bílém ")
    assert not takes_locative("Sedí na okraji ")
    assert not takes_locative("Jde k velkému ")
