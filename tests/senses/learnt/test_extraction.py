import random

import pytest

from picsense.errors import InputError
from picsense.formats.lines import read_lines
from picsense.formats.sense_data import Inventory, KnownSense, Label
from picsense.senses.learnt.extraction import extract_senses, label_senses
from picsense.senses.learnt.matching import Matcher

FILLERS = [(f"word{letter}", f"zzz{letter * 3}") for letter in "bcdfghjklp"]


def counts(data, word):
    return {sense.name: sense.count for sense in data.inventory.words[word]}


def corpus(*phrases):
    """Each pair of phrases so many times, between words that translate one to one."""
    draw, pairs = random.Random(1), []
    for english, translation, times in [*phrases, ("", "", 100)]:
        for _ in range(times):
            (a, x), (b, y) = draw.sample(FILLERS, 2)
            pairs.append((f"{a} {english} {b}", f"{x} {translation} {y}"))
    return pairs


@pytest.fixture(scope="module")
def multi30k(data):
    def pairs(kind, name):
        folder = data / "multi30k/data/task1" / kind
        return [*zip(*(read_lines(folder / name.format(x)) for x in ("en", "fr")), strict=True)]

    return pairs("tok", "train.lc.norm.tok.{}"), pairs("raw", "train.{}.gz")


def test_woods_are_bois_or_foret_in_raw_and_in_tokenised_text(multi30k, parallel):
    lines = [i for i, pair in enumerate(multi30k[0]) if i < 1000 or "woods" in pair[0].split()]
    tokenised, raw = (extract_senses(*parallel([p[i] for i in lines], "fr")) for p in multi30k)
    for data in (tokenised, raw):
        assert counts(data, "woods") == pytest.approx({"bois": 68, "forêt": 15}, abs=3)
        assert {"personne", "gens"} <= counts(data, "people").keys()
        assert not {"the", "in", "man", "dog", "apos"} & data.inventory.ambiguous.keys()


def test_czech_inflections_are_one_sense(parallel):
    forms = "les lese lesem míč míčem míče míček míčkem sedí sedící sedícího".split()
    english = ["woods"] * 3 + ["ball"] * 5 + ["sitting"] * 3
    data = extract_senses(*parallel(corpus(*zip(english, forms, [10] * 11, strict=True)), "cs"))
    assert [*data.inventory.ambiguous] == ["ball"]
    assert counts(data, "ball") == {"míč": 30, "míček": 20}
    assert counts(data, "woods") == {"les": 30}


def test_german_compounds_count_as_their_part(parallel):
    pairs = corpus(
        ("hat", "Hut", 30),
        ("hat", "Hüte", 5),
        ("hat", "Sonnenhut", 10),
        ("hat", "Mütze", 20),
        ("wool", "Wolle", 20),
        ("wool hat", "Wollmütze", 5),
        ("foot", "Fuß", 30),
        ("ball", "Ball", 30),
        ("soccer", "Fußball", 10),
    )
    data = extract_senses(*parallel(pairs, "de"))
    assert counts(data, "hat") == {"hut": 45, "mütze": 25}
    assert counts(data, "soccer") == {"fußball": 10}
    assert [*data.inventory.ambiguous] == ["hat"]


def test_french_people_keep_their_gender_and_adjectives_lose_it(parallel):
    forms = "danseur danseurs danseuse blanc blanche blanches".split()
    english = ["dancer"] * 3 + ["white"] * 3
    data = extract_senses(*parallel(corpus(*zip(english, forms, [10] * 6, strict=True)), "fr"))
    assert counts(data, "dancer") == {"danseur": 20, "danseuse": 10}
    assert counts(data, "white") == {"blanc": 30}


def test_rare_translations_are_no_senses(parallel):
    files = parallel(corpus(("road", "route", 90), ("road", "rue", 6), ("road", "voie", 4)), "fr")
    assert counts(extract_senses(*files), "road") == {"route": 90, "rue": 6}
    assert counts(extract_senses(*files, min_count=7), "road") == {"route": 90}
    assert len(counts(extract_senses(*files, min_share=0), "road")) == 3


def test_held_out_text_is_labelled_and_keeps_its_line_numbers(toy, parallel, caplog):
    pairs = [
        ("woods " * 101, "bois"),
        ("", ""),
        ("The Woods and the crane's woods.", "Les forêts et le bois du héron."),
        ("the woods", "le bosquet"),
    ]
    data = label_senses(*parallel(pairs, "fr"), toy.data.inventory)
    (sentence,) = data.sentences
    assert (sentence.line, data.lines) == (3, 4)
    labels = (1, "woods", "forêt"), (4, "crane", "héron"), (6, "woods", "bois")
    assert sentence.labels == tuple(Label(*label) for label in labels)
    assert "over 100 words: 1. The first is in line 1" in caplog.text


def test_a_sense_is_found_by_form_lemma_head_or_modifier():
    senses = [KnownSense(name, 1, (name,)) for name in ("hut", "mütze", "strohhut")]
    find = Matcher("hat", "de", senses).find
    forms = "hüten mützen strohhüte filzhut mützenschirm kappe".split()
    assert list(map(find, forms)) == [*senses, senses[0], senses[1], None]


@pytest.mark.parametrize(
    ("pairs", "language", "options", "message"),
    [
        ([("a dog", "un perro")], "es", {}, "one of de, fr, cs"),
        ([("a dog", "un chien")], "txt", {}, "with --to"),
        ([("a dog", "un chien\nun chat")], "fr", {}, "has 1 segments, but .* has 2"),
        ([("a d@@ og", "un chien")], "fr", {}, "subword marks"),
        ([("", "")], "fr", {}, "holds no words"),
        ([("a dog", "un chien")], "fr", {"min_share": 5}, "--min-share"),
    ],
)
def test_unusable_text_is_refused(parallel, pairs, language, options, message):
    with pytest.raises(InputError, match=message):
        extract_senses(*parallel(pairs, language), **options)


def test_files_of_other_languages_are_refused(toy):
    with pytest.raises(InputError, match="not named as English"):
        extract_senses(*reversed(toy.files), "fr")
    with pytest.raises(InputError, match="the senses are in de"):
        label_senses(*toy.files, Inventory("de", {}))
