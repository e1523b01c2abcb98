import pytest

from picsense.text.marks import escape_once, has_subword_marks, is_escaped_twice, join_subwords


@pytest.mark.parametrize("text", ["ein hu@@ nd ren@@ nt", "ein hund rennt@@", "▁ein ▁hu nd ▁rennt"])
def test_subwords_are_joined(text):
    assert has_subword_marks(text)
    assert join_subwords(text) == "ein hund rennt"


@pytest.mark.parametrize("text", ["@@", "a @@ b", "a@@b", "@anna &amp; l&apos; ami"])
def test_other_text_is_left_alone(text):
    assert not has_subword_marks(text)
    assert not is_escaped_twice(text)
    assert escape_once(join_subwords(text), "fr") == text


@pytest.mark.parametrize(
    ("language", "twice", "once"),
    [
        ("fr", "l &amp; apos ; été &amp; quot ; a", "l&apos; été &quot; a"),
        ("en", "a man &amp; apos ; s dog", "a man &apos;s dog"),
        ("de", "gibt &amp; apos ; s &amp; amp ; &amp; # 91 ;", "gibt &apos; s &amp; &#91;"),
        ("fr", "l&amp;apos; été", "l&apos; été"),
    ],
)
def test_a_second_escape_is_undone(language, twice, once):
    assert is_escaped_twice(twice)
    assert escape_once(twice, language) == once
