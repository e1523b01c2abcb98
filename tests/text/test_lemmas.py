import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.text.lemmas import stems
from picsense.text.splitting import split_compound
from picsense.text.words import find_words, split_words


@pytest.mark.parametrize(
    ("language", "same", "different"),
    [
        ("de", "leute/leuten weiß/weißem trägt/tragenden hut/hüte", "spieler/spielerin rock/rot"),
        ("fr", "blanc/blanche court/courir tenant/tient vêtu/vêtues", "balle/ballon terre/terrain"),
        ("cs", "pes/psa míček/míčkem sedí/sedícího lidé/člověk", "míč/míček hráč/hráčka"),
    ],
)
def test_only_forms_of_one_word_share_a_stem(language, same, different):
    def shares(pair):
        return bool(frozenset.intersection(*(stems(word, language) for word in pair.split("/"))))

    assert list(filter(shares, f"{same} {different}".split())) == same.split()


def test_a_compound_is_split_into_more_frequent_words():
    counts = {"arbeit": 9, "platz": 9, "schule": 9, "bus": 9, "hand": 9, "schuh": 4, "handschuh": 7}
    assert split_compound("arbeitsplatz", counts) == ("arbeit", "platz")
    assert split_compound("schulbus", counts) == ("schule", "bus")
    assert split_compound("handschuh", counts) == ("handschuh",)
    assert split_compound("busbahnhof", counts) == ("busbahnhof",)


def test_raw_and_tokenised_text_have_the_same_words():
    words = "l homme s t-shirt , forêt .".split()
    assert split_words("L’homme's “T-Shirt”, & fore\u0302t.") == words
    assert split_words("l&apos; homme &apos;s &quot; t-shirt &quot; , &amp; forêt .") == words


@given(st.text("aBé-'\"<>., 1"))
def test_escapes_change_no_word_and_spans_hold_their_words(text):
    assert split_words(html.escape(text)) == split_words(text)
    assert all(text[start:end].lower() == word for word, start, end in find_words(text))
