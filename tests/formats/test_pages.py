import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.formats.captions import Layout
from picsense.formats.documents import open_document


def opened(path, content, encoding="utf-8"):
    path.write_bytes(content.encode(encoding))
    return open_document(path, Layout())


def rewritten(page, folder, translate):
    page.rewrite(folder / "out", (translate(caption.text) for caption in page.captions()))
    return (folder / "out").read_bytes()


HTML = """<!DOCTYPE html>\r
<meta charset=utf-8><title><img alt="title"></title>\r
<p title='alt="no"'>A   bat<IMG data-alt="no" title="alt=no" ALT = "{}" src="a%20b.jpg?v=2"/>
<!-- <img alt="comment"> --><script>'<img alt="script">'</script>
<img
  src=//localhost/b.png alt='{}'><img alt="" src=c.png><img alt src=d.png><img src=e.png>
<div translate="no"><div></div><img alt="Acme"></div><img alt="Acme" translate=no>
<img src="blank.gif" data-src="f.jpg" alt={}><img srcset="g.jpg 1x, h.jpg 2x" alt="{}">
"""

MARKDOWN = """# A ![{}](a.jpg "title") here

`![code](x.png)` \\![escaped](x.png) [link](x.png) ![](empty.png) ![unknown]

> - [![{}](<b c.png>)](http://localhost) and\r
>   ![{}][ref], <img src="d.png"
>   alt="{}">

    ![indented](x.png)

```
![fenced](x.png)
```

<p><img src=e.png alt="{}"></p>

| ![{}] | ![{}] |

[ref]: f.png
[seal]: g.png
"""


def test_only_the_alt_text_of_html_changes(tmp_path):
    page = opened(tmp_path / "a.html", HTML.format("bat &amp; ball", "seal", "crane", "mouse"))
    assert [(caption.row, caption.text, caption.picture) for caption in page.captions()] == [
        (3, "bat & ball", "a b.jpg"),
        (6, "seal", "https://localhost/b.png"),
        (8, "crane", "f.jpg"),
        (8, "mouse", "g.jpg"),
    ]
    assert rewritten(page, tmp_path, lambda text: f"l'{text}\"ä").decode() == HTML.format(
        "l'bat &amp; ball&quot;ä", 'l&#x27;seal"ä', '"l\'crane&quot;ä"', "l'mouse&quot;ä"
    )


def test_only_the_alt_text_of_markdown_changes(tmp_path):
    content = MARKDOWN.format("*big* bat", "a [b]", "two\n>   lines", "c", "d", "seal", "seal][")
    page = opened(tmp_path / "a.md", content)
    assert [(caption.text, caption.picture) for caption in page.captions()] == [
        ("big bat", "a.jpg"),
        ("a [b]", "b c.png"),
        ("two lines", "f.png"),
        ("c", "d.png"),
        ("d", "e.png"),
        ("seal", "g.png"),
        ("seal", "g.png"),
    ]
    assert rewritten(page, tmp_path, str.upper).decode() == MARKDOWN.format(
        "BIG BAT", r"A \[B\]", "TWO LINES", "C", "D", "SEAL][seal", "SEAL][seal"
    )
    assert rewritten(page, tmp_path, lambda text: "").decode() == content


def test_a_base_address_counts(tmp_path):
    page = opened(tmp_path / "a.html", '<base href="http://localhost/a/"><img src=b.png alt=c>')
    assert next(page.captions()).picture == "http://localhost/a/b.png"


@pytest.mark.parametrize(
    ("text", "encoding", "spelt"),
    [("é", "cp1252", "&#228;&#269;"), ("e", "ascii", "&#228;&#269;"), ("é", "utf-16", "äč")],
)
def test_a_page_keeps_its_encoding(tmp_path, text, encoding, spelt):
    page = opened(tmp_path / "a.html", f'{text}<img alt="bat">', encoding)
    assert rewritten(page, tmp_path, lambda _: "äč") == f'{text}<img alt="{spelt}">'.encode(
        encoding
    )


@pytest.mark.parametrize("name", ["any.html", "any.md"])
@given(st.lists(st.sampled_from([*"a \"'<>&[]()!*_`\\|#;", "&amp;", "<img alt=x>"]), max_size=8))
def test_any_translation_stays_an_alt_text(tmp_path_factory, name, parts):
    folder, text = tmp_path_factory.getbasetemp(), f"a{''.join(parts)}z"
    content = "<img alt=b src=1> <img src=2 alt='c'> ![d](3) ![e]\n\n[e]: 4\n"
    page = opened(folder / name, content)
    again = opened(folder / name, rewritten(page, folder, lambda _: text).decode())
    assert [(c.text, c.picture) for c in again.captions()] == [
        (text, caption.picture) for caption in page.captions()
    ]


@given(
    st.lists(st.sampled_from([*"[]<>`\\\n\t #-", "![a](b)", "![a]", "\n[a]: b\n", "<img alt=a>"]))
)
def test_any_markdown_changes_only_in_its_alt_text(tmp_path_factory, parts):
    folder, content = tmp_path_factory.getbasetemp(), "".join(parts)
    page = opened(folder / "any.md", content)
    copy = rewritten(page, folder, lambda text: "Z" if text == "a" else "").decode()
    for new, old in [("![Z][a][]", "![a][]"), ("![Z][a]", "![a]"), ('"Z"', "a"), ("Z", "a")]:
        copy = copy.replace(new, old)
    assert copy.replace("![a][]", "![a]") == content.replace("![a][]", "![a]")


def test_a_malformed_address_is_left_as_it_is_written(tmp_path):
    content = '<base href="http://localhost/"><img src="http://[host]/b.png" alt=c>'
    assert next(opened(tmp_path / "a.html", content).captions()).picture == "http://[host]/b.png"
