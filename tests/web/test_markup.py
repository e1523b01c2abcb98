import re

from hypothesis import given
from hypothesis import strategies as st

from picsense.web.markup import Markup

_prose = st.sampled_from(["dog", "a cat.", "&amp;", "&lt;i h_0&gt;", "{h_1}", "é"])
_atoms = st.sampled_from(
    ["<br>", '<img alt="a > b">', "<x/>", "<!-- c -->", "<!DOCTYPE html>", "<style>a>b{}</style>"]
)
_elements = st.sampled_from(["p", "b", "code", "pre", "div translate='no'", "div", "span"])
_html = st.recursive(
    _prose | _atoms,
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag}>{' '.join(parts)}</{tag.split()[0]}>",
        _elements,
        st.lists(inner, max_size=4),
    ),
)


@given(_html)
def test_untranslated_text_gives_the_same_html_back(source):
    markup = Markup(source)
    assert markup.restore(markup.text) == source


@given(st.text("<>/&;!-[]?=\"' abp\n", max_size=30))
def test_any_text_is_read_and_leaves_no_stand_in(source):
    markup = Markup(source)
    assert "h_" not in markup.restore(markup.text)


def test_only_prose_is_shown_to_the_model():
    markup = Markup(
        "<div translate=no>one<div>two</div>three</div>It&#39;s\n  <code>four</code>"
        '<span class="big notranslate">five</span><img translate=no> &lt;here&gt;'
    )
    assert re.sub(r"<[pi] h_\d+>", "", markup.text) == "It's {h_1}{h_2} <here>"


def test_what_the_model_writes_stays_text():
    assert Markup("<b>x</b>").restore("<i h_0><script> & <i h_1>") == "<b>&lt;script&gt; &amp; </b>"


def test_an_element_with_no_end_tag_hides_nothing_after_it():
    markup = Markup('<track translate="no">A base<wbr class="notranslate">ball')
    assert markup.text == "<p h_0>A base<i h_1>ball"


def test_the_wish_to_stay_untranslated_holds_in_capitals():
    assert Markup('<P TRANSLATE="NO">Acme</P>bat').text == "<p h_0>bat"
