import pytest

from picsense.generate.donors import DonorGenerator, donors, form_swaps
from picsense.lexicon.lexicon import built_in_entries
from picsense.text.english import replace_noun
from picsense.text.inflection import cases
from picsense.types import Candidate, Noun, Segment, Sense, SenseGuess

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


class Phrasebook:
    def __init__(self, source, target):
        self.known = {source: target}

    def generate(self, segments):
        return [[Candidate(self.known.get(s.text, ""), features={"fault": 0})] for s in segments]


@pytest.mark.parametrize(
    ("source", "lent", "expected"),
    [
        ("He runs with a dog.", "Běží se psem.", "Běží s mořským koníkem."),
        ("He runs to a dog.", "Běží ke psovi.", "Běží k mořskému koníkovi."),
        ("It sits on a small dog.", "Sedí na malém psovi.", "Sedí na malém mořském koníkovi."),
        ("There a dog looks.", "Tam dívá se pes.", "Tam dívá se mořský koník."),
        ("A dog swims.", "Pes plave.", "Mořský koník plave."),
    ],
)
def test_a_czech_noun_takes_its_donors_case(source, lent, expected):
    sense = Sense("fish", noun=Noun("m", "mořský koník", animate=True), kind="animal")
    start = source.index("dog")
    guess = SenseGuess("eel", start, start + 3, (sense,), (1.0,), overrules=True)
    generator = DonorGenerator(Phrasebook(source, lent), "cs")
    ((made,),) = generator.generate([Segment(source.replace("dog", "eel"))], [[guess]], [""])
    assert made.text == expected


@pytest.mark.parametrize("language", ["de", "fr", "cs"])
def test_every_noun_of_the_lexicon_has_a_donor(language):
    lent = [donor.wordings[language].noun for donor in donors() if language in donor.wordings]
    wordings = [entry.wordings[language] for entry in built_in_entries()]
    assert not [
        (noun, plural)
        for noun in {n for w in wordings for n in (w.noun, w.feminine) if n}
        for plural in (False, True)
        if cases(noun, plural, language)
        and not any(form_swaps(donor, noun, plural, language) for donor in lent)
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
