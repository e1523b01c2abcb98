"""The alt text in HTML and Markdown pages. A copy differs from the page in nothing else."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from html.parser import HTMLParser
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urljoin

from picsense.formats.captions import Caption, Layout
from picsense.formats.files import read_text

if TYPE_CHECKING:
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
"""The elements that have no end tag."""

_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""")


class _Alt(NamedTuple):
    start: int
    end: int
    text: str
    url: str
    spell: Callable[[str], str]
    """What to write from `start` to `end` for a text."""


class Page:
    def __init__(self, path: Path, layout: Layout, is_markdown: bool) -> None:
        self._text, self._encoding = read_text(path, layout.encoding)
        self._alts = _markdown_alts(self._text) if is_markdown else _html_alts(self._text)
        # Character references are right in whatever encoding a browser takes the page to have.
        self._is_unicode = self._encoding.lower().startswith("u") and (
            is_markdown
            or self._encoding != "utf_8"
            or not self._text.isascii()
            or bool(re.search(r"""(?i)charset\s*=\s*["']?utf-?8""", self._text))
        )

    def captions(self) -> Iterator[Caption]:
        starts = _line_starts(self._text)
        for alt in self._alts:
            yield Caption(bisect_right(starts, alt.start), "alt", alt.text, _picture(alt.url))

    def rewrite(self, path: Path, translations: Iterator[str]) -> None:
        """An alt text with no translation stays as it is."""
        end = 0
        with path.open("w", encoding=self._encoding, newline="") as file:
            for alt, translation in zip(self._alts, translations, strict=True):
                if translation and translation != alt.text:
                    spelt = alt.spell(translation)
                    if not self._is_unicode:
                        spelt = spelt.encode("ascii", "xmlcharrefreplace").decode()
                    file.write(self._text[end : alt.start] + spelt)
                    end = alt.end
            file.write(self._text[end:])


class _HtmlReader(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "title", "xmp")  # type: ignore[misc]

    def __init__(self, text: str, shift: int) -> None:
        super().__init__()
        self.alts: list[_Alt] = []
        self._starts = [shift, *(shift + match.end() for match in re.finditer("\n", text))]
        self._base = ""
        self._untranslated: list[str] = []  # The open tags from one with translate="no" on.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: (value or "").strip() for name, value in reversed(attrs)}
        wish = values.get("translate", "").lower()
        is_kept = wish == "no" or bool(self._untranslated and wish != "yes")
        if is_kept and tag not in VOID:
            self._untranslated.append(tag)
        if tag == "base":
            self._base = self._base or values.get("href", "")
        if tag in ("img", "area", "input") and values.get("alt") and not is_kept:
            self._add(tag, values)

    def handle_endtag(self, tag: str) -> None:
        while tag in self._untranslated and self._untranslated.pop() != tag:
            pass

    def _add(self, tag: str, values: dict[str, str]) -> None:
        attributes = _ATTRIBUTE.finditer(self.get_starttag_text() or "", len(tag) + 1)
        alt = next((a for a in attributes if a[1].lower() == "alt" and a[2]), None)
        if alt is None:
            return
        line, column = self.getpos()
        start = self._starts[line - 1] + column
        quote = "'" if alt[2][0] == "'" else '"'

        def spell(text: str) -> str:
            return quote + html.escape(text, False).replace(quote, html.escape(quote)) + quote

        # With lazy loading, `src` is only a stand-in.
        url = values.get("data-src") or values.get("src")
        url = url or re.split(r",?\s", values.get("srcset", ""))[0]
        if url and self._base:
            with suppress(ValueError):  # A malformed address costs its own row the picture.
                url = urljoin(self._base, url)
        self.alts.append(_Alt(start + alt.start(2), start + alt.end(2), values["alt"], url, spell))


def _html_alts(text: str, shift: int = 0) -> list[_Alt]:
    reader = _HtmlReader(text, shift)
    reader.feed(text)
    reader.close()
    return reader.alts


def _markdown_alts(text: str) -> list[_Alt]:
    """The parser knows what is an image and what is code, but keeps no positions within a block.

    So its two rules for images note theirs, in the block's text. That text lacks the indentation
    and the `>` of the page's lines, but has the same brackets in the same order.
    """
    from markdown_it import MarkdownIt, rules_inline

    def noting(rule: Callable[[StateInline, bool], bool]) -> Callable[[StateInline, bool], bool]:
        def run(state: StateInline, silent: bool) -> bool:
            start = state.pos
            if (matched := rule(state, silent)) and not silent:
                state.tokens[-1].meta["start"] = start
            return matched

        return run

    parser = MarkdownIt("commonmark")
    parser.inline.ruler.at("image", noting(rules_inline.image))
    parser.inline.ruler.at("html_inline", noting(rules_inline.html_inline))
    starts = [*_line_starts(text), len(text)]
    alts, depth = [], 0
    for block in parser.parse(text):
        depth += block.nesting * (block.tag == "blockquote")
        if block.map is None or block.type not in ("html_block", "inline"):
            continue
        start = starts[block.map[0]]
        quoting = rf"(?m)^(?:[ \t]*>){{0,{depth}}}"  # Within a tag it would be the tag's end.
        lines = re.sub(
            quoting, lambda match: " " * len(match[0]), text[start : starts[block.map[1]]]
        )
        found = _inline_alts(lines, block) if block.type == "inline" else _html_alts(lines)
        alts += [alt._replace(start=start + alt.start, end=start + alt.end) for alt in found]
    return alts


def _inline_alts(text: str, block: Token) -> Iterator[_Alt]:
    brackets = re.compile(r"[][<]")
    inner = [match.start() for match in brackets.finditer(block.content)]
    outer = [match.start() for match in brackets.finditer(text)]
    place = dict(zip(inner, outer, strict=False))
    for token in block.children or ():
        if token.type == "html_inline" and _html_alts(token.content):
            first = place[token.meta["start"]]
            yield from _html_alts(text[first:], first)[:1]
        elif token.type == "image" and (alt := _plain_text(token.children or ()).strip()):
            opening = token.meta["start"] + 1
            first, last = place[opening] + 1, place[opening + 1 + len(token.content)]
            # In ![bat] and ![bat][] the alt text is also the name of the picture's reference.
            named = re.compile(r"\](?:\[\]|(?![(\[]))").match(text, last)
            tail = f"][{' '.join(token.content.split())}]" if named else ""
            spell = partial(_markdown_label, tail=tail)
            yield _Alt(first, named.end() if named else last, alt, str(token.attrs["src"]), spell)


def _plain_text(tokens: Sequence[Token]) -> str:
    return "".join(
        " " if token.type.endswith("break") else _plain_text(token.children or ()) or token.content
        for token in tokens
    )


def _markdown_label(text: str, tail: str) -> str:
    line = " ".join(text.splitlines())
    return re.sub(r"[][\\`*<|]|\b_|_\b|&(?=#?\w+;)", r"\\\g<0>", line) + tail


def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]


def _picture(url: str) -> str:
    """A URL with no host names a file."""
    if url.startswith("//"):
        return f"https:{url}"
    return url if re.match("(?i)[a-z][a-z0-9+.-]+:", url) else unquote(re.split("[?#]", url)[0])
