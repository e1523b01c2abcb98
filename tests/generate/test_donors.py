import pytest

from picsense.generate.donors import donors, form_swaps
from picsense.lexicon.lexicon import built_in_entries
from picsense.text.english import replace_noun
from picsense.types import Noun

KOFFER = Noun("m", "Koffer", "Koffers", "Koffer")
SOLDAT = Noun("m", "Soldat", "Soldaten", "Soldaten")
LÖWE = Noun("m", "Löwe", "Löwen", "Löwen")


def test_each_form_of_the_donor_has_the_wanted_nouns_form():
    kran = Noun("m", "Kran", "Krans", "Kräne")
    assert form_swaps(KOFFER, kran, False, "de").items() >= {
        ("Koffer", "Kran"),
        ("Koffers", "Krans"),
    }
    assert form_swaps(KOFFER, kran, True, "de") == {"Koffer": "Kräne", "Koffern": "Kränen"}
    assert form_swaps(SOLDAT, LÖWE, False, "de") == {"Soldat": "Löwe", "Soldaten": "Löwen"}


def test_a_donor_that_inflects_otherwise_is_no_use():
    assert not form_swaps(KOFFER, LÖWE, False, "de")
    assert not form_swaps(KOFFER, Noun("f", "Maus", "", "Mäuse"), False, "de")
    outil = Noun("m", "outil", "", "outils")
    assert form_swaps(outil, Noun("m", "hôtel", "", "hôtels"), False, "fr")
    assert not form_swaps(outil, Noun("m", "hibou", "", "hiboux", aspirated=True), False, "fr")


@pytest.mark.parametrize("language", ["de", "fr"])
def test_every_noun_of_the_lexicon_has_a_donor(language):
    lent = [donor.wordings[language].noun for donor in donors() if language in donor.wordings]
    wordings = [entry.wordings[language] for entry in built_in_entries()]
    assert not [
        (noun, plural)
        for noun in {n for w in wordings for n in (w.noun, w.feminine) if n}
        for plural, form in ((False, noun.singular), (True, noun.plural))
        if form and not any(form_swaps(donor, noun, plural, language) for donor in lent)
    ]


@pytest.mark.parametrize(
    ("text", "noun", "many", "expected"),
    [
        ("A [bat] flies.", "object", False, "An object flies."),
        ("[Bats] fly.", "cat", True, "Cats fly."),
        ("These [glasses] are new.", "bottle", False, "This bottle is new."),
        ("A pair of [glasses].", "bottle", False, "A bottle."),
        ("This [brace] is new.", "knife", True, "These knives are new."),
    ],
)
def test_the_source_agrees_with_its_donor(text, noun, many, expected):
    start, end = text.index("["), text.index("]") - 1
    plain = text.replace("[", "").replace("]", "")
    assert replace_noun(plain, start, end, noun, many) == expected
