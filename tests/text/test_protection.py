import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from picsense.text.protection import MARK, Protector, keeps_marks, unmask


def can_spell(character):
    return character.isspace() or character in "é’" or (character.isascii() and character != "~")


def protected(text, terms=()):
    return [stretch.text for stretch in Protector(can_spell, terms).mask(text)[1].values()]


STRETCHES = [
    *("{name}", "{}", "{first name}", "{{ user.name }}", "${price}", "%NAME%", "[[friend]]"),
    *("{n, plural, one {# dog} other {# dogs}}", "%s", "%1$s", "%(user)s", "%.2f", "$cart"),
    *("<b>", "</b>", "<br/>", '<img alt="a > b">', "<!-- note -->", "&lt;", "`git push`"),
    *("https://example.com/a_(b)?c=1&d=2#e", "www.example.org", "example.com/sale"),
    *("anna.k+x@example.co.uk", "IMG_2034.JPG", "C:\\Users\\anna", "/home/anna/a", "order_id"),
    *("#sunset", "@anna_k", "@anna.k", "XR-500B", "00123", "00123-AB", "4K", "COVID-19", "SKU"),
    *("978-3-16-148410-0", "v2.0.1", "Acme™", "X1", "[1]", "917"),
    *("12.5 cm", "80\u00a0cm", "750ml", "180 x 90 cm", "5 × 7", "10–15 kg", "20°C", "5'11\"", "¾"),
    *("$19.99", "US$1,299.00", "15 €", "1,299.00 USD"),
    *("😍😍", "👨‍👩‍👧", "🇪🇸", "👇🏽", "1️⃣", ":)", "<3", ":smile:", "~"),
    *("Łódź", "Señor Muñoz", "東京", "Привет мир", "नमस्ते दुनिया"),
]


@pytest.mark.parametrize("stretch", STRETCHES)
def test_a_stretch_takes_one_mark(stretch):
    assert protected(f"Look at {stretch} there") == [stretch]
    assert protected(f"Look at {stretch}.") == [stretch]


@pytest.mark.parametrize(
    "text",
    [
        "A 3-year-old boy on the 2nd floor, in the 1990s",
        "A 4-wheel drive on a 2-lane road",
        "At 10:05 am or 3pm on 12/05/2024",
        "1,000 books, 1 000 records and 1,917 maps for 2-3 people",
        "50% silk, 100%cotton and 2 men in 1 boat",
        "A man @ the beach & his dog in a café, e.g. black/white",
    ],
)
def test_wording_is_left_to_the_model(text):
    assert protected(text) == []


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Hi %s, you have %d photos", "Hi X1, you have 917 photos"),
        ("{name} added {photo_count} photos", "X1 added 917 photos"),
        ("You have {0} new messages from {1}", "You have 917 new messages from X2"),
        ("{0} likes your {account}", "X1 likes your X2"),
        ("A <b>red</b> car", "A [1] red [2] car"),
        ("See [the shop](https://example.com).", "See [1] the shop [2]."),
        ("Tom &amp; Jerry&#39;s&nbsp;caf&eacute;", "Tom & Jerry's\u00a0café"),
        ("The ﬁsh is 𝐛𝐢𝐠", "The fish is big"),
    ],
)
def test_what_the_model_reads(text, masked):
    assert Protector(can_spell).mask(text)[0] == masked


def test_entities_are_written_back_and_links_left_alone():
    _, stretches = Protector(can_spell).mask("&quot;A&quot; &amp; B at www.a.org/?b&c")
    assert unmask('"A" & B auf X3', stretches) == "&quot;A&quot; &amp; B auf www.a.org/?b&c"


def test_a_term_is_kept_as_a_name_or_in_any_case():
    text = "Apple, APPLE, apple, Apples, Big\u00a0Mac, Levi’s, Sale at Apple.com"
    found = protected(text, ["Apple", "Big Mac", "Levi's", "sale"])
    assert found == ["Apple", "APPLE", "Big\u00a0Mac", "Levi’s", "Sale", "Apple.com"]


@pytest.mark.parametrize(
    ("translation", "kept"),
    [
        ("X2 [1] a [3] X4", True),
        ("X4 [1] a [3] X2", True),
        ("X2 [3] a [1] X4", False),
        ("X2 [1] a [3]", False),
        ("X2 X2 [1] a [3] X4", False),
    ],
)
def test_names_may_move_but_markup_keeps_its_order(translation, kept):
    assert keeps_marks("[1] b [3] X2 X4", translation) == kept


PIECES = st.sampled_from([*STRETCHES, "dog", "A", "12", "7", *" " * 20, *".,'-/(){}<>[]%#@_\n"])


@example("%sX1")
@given(st.lists(PIECES, max_size=12).map("".join))
def test_masking_can_be_undone_and_uses_each_mark_once(text):
    masked, stretches = Protector(can_spell).mask(text)
    assert unmask(masked, stretches) == text
    assert [mark for mark in MARK.findall(masked) if mark in stretches] == list(stretches)
    assert all(map(can_spell, masked))
