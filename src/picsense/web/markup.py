"""`format=html`: only the prose of a piece of HTML reaches the model."""

import html
import re
from html.parser import HTMLParser
from itertools import count

from picsense.formats.pages import VOID

_UNSEEN = ("script", "style", "template", "textarea", "pre", "svg", "math")
_LITERAL = ("code", "kbd", "samp", "var")
_INLINE = (
    "a abbr b bdi bdo cite data del dfn em font i img ins mark q s small span strong sub sup time "
    "u wbr"
).split()

# Stand-ins that the translator keeps: as a break between sentences, as markup, and as a name.
_BREAK, _TAG, _NAME = "<p {}>", "<i {}>", "{{{}}}"


class Markup(HTMLParser):
    """`text` has entities decoded, and a stand-in for each tag and each element that must stay."""

    def __init__(self, source: str) -> None:
        super().__init__()
        plain = html.unescape(source)
        self._prefix = next(p for n in count(1) if (p := "h" * n + "_") not in plain)
        self._parts: list[str] = []
        self._originals: dict[str, str] = {}
        self._kept: list[str] = []  # The element that is being passed over, once for each level.
        self.feed(source)
        self.close()
        self.text = "".join(self._parts)

    def restore(self, translation: str) -> str:
        pieces = re.split(rf"(<[pi] {self._prefix}\d+>|\{{{self._prefix}\d+\}})", translation)
        return "".join(self._originals.get(piece) or _escape(piece) for piece in pieces)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        stays = tag in (*_UNSEEN, *_LITERAL) or (
            values.get("translate", "").lower() == "no"
            or "notranslate" in values.get("class", "").split()
        )
        is_word = stays and tag in (*_LITERAL, *_INLINE) and tag not in VOID
        self._hold(self.get_starttag_text() or "", _NAME if is_word else _shape(tag))
        if tag not in VOID and (tag in self._kept or (stays and not self._kept)):
            self._kept.append(tag)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hold(self.get_starttag_text() or "", _shape(tag))

    def handle_endtag(self, tag: str) -> None:
        self._hold(f"</{tag}>", _shape(tag))
        if tag in self._kept:
            self._kept.pop()

    def handle_data(self, data: str) -> None:
        if self._kept:
            self._hold(data if self.cdata_elem in ("script", "style") else _escape(data), _BREAK)
        else:  # In HTML, a line break within a sentence is a space.
            self._parts.append(re.sub(r"[ \t\r\n]+", " ", data) if data.strip() else data)

    def handle_comment(self, data: str) -> None:
        self._hold(f"<!--{data}-->", _TAG)

    def handle_decl(self, decl: str) -> None:
        self._hold(f"<!{decl}>", _BREAK)

    def handle_pi(self, data: str) -> None:
        self._hold(f"<?{data}>", _BREAK)

    def unknown_decl(self, data: str) -> None:
        self._hold(f"<![{data}{']]' if data.startswith('CDATA[') else ']'}>", _BREAK)

    def _hold(self, original: str, shape: str) -> None:
        if self._kept:
            self._originals[self._parts[-1]] += original
        else:
            self._parts.append(shape.format(f"{self._prefix}{len(self._originals)}"))
            self._originals[self._parts[-1]] = original


def _shape(tag: str) -> str:
    return _TAG if tag in _INLINE else _BREAK


def _escape(text: str) -> str:
    return html.escape(text, quote=False)
