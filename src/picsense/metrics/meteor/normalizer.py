"""METEOR's `-norm`: its own tokenising, punctuation and lower case."""

import re
from functools import cache

from picsense.errors import require

_L = "A-Za-zÀ-ÖØ-öø-ž\u0400-\u0527\ua640-\ua66e\ua67e-\ua697\u1d00-\u1d7f"
_LETTER = re.compile(f"[{_L}]")
_TOKEN = re.compile(r"[^ \t\r\n\f]+")
_WIDE_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")

# Each rule uses up the characters around its match, so that `a-b-c` becomes `a b-c`.
_COMMON = [
    (f"([^{_L}0-9 \\t\\n\\v\\f\\r.,'`‘’-])", r" \1 "),
    (r"(\.\.+)", r" \1 "),
    (r"([^0-9]),([^0-9])", r"\1 , \2"),
    (r"([0-9]),([^0-9])", r"\1 , \2"),
    (r"([^0-9]),([0-9])", r"\1 , \2"),
    ("[`‘’]", "'"),
    ("[“”]|''", ' " '),
    ("–", "-"),
    ("--", "-"),
    (f"([{_L}0-9.])-([{_L}0-9])", r"\1 \2"),
]
_APOSTROPHES = {
    "en": [
        (f"([^{_L}])'([^{_L}])", r"\1 ' \2"),
        (f"([^{_L}0-9])'([{_L}])", r"\1 ' \2"),
        (f"([{_L}])'([^{_L}])", r"\1 ' \2"),
        (f"([{_L}])'([{_L}])", r"\1 '\2"),
        ("([0-9])'(s)", r"\1 '\2"),
    ],
    "fr": [
        (f"([^{_L}])'([^{_L}])", r"\1 ' \2"),
        (f"([^{_L}])'([{_L}])", r"\1 ' \2"),
        (f"([{_L}])'([^{_L}])", r"\1 ' \2"),
        (f"([{_L}])'([{_L}])", r"\1' \2"),
    ],
}


def tokens(line: str) -> list[str]:
    """Split at ASCII white space alone: a no-break space is part of a token."""
    return line.split() if line.isprintable() else _TOKEN.findall(line)


class Normalizer:
    def __init__(self, language: str) -> None:
        rules = _COMMON + _APOSTROPHES.get(language, [("'", " ' ")])
        self._rules = [(re.compile(pattern), replacement) for pattern, replacement in rules]
        self._language = language

    def __call__(self, line: str) -> str:
        line = f" {line} "
        for pattern, replacement in self._rules:
            line = pattern.sub(replacement, line)
        words = tokens(line)
        for i, word in enumerate(words):
            if word.endswith(".") and word.strip("."):
                words[i] = self._full_stop(word[:-1], "".join(words[i + 1 : i + 2])[:1])
        return _WIDE_SPACE.sub(" ", " ".join(words)).lower()

    def _full_stop(self, body: str, following: str) -> str:
        if "." in body and _LETTER.search(body):
            return body.replace(".", "")
        always, before_numbers = _abbreviations(self._language)
        if "a" <= following <= "z" or body in always:
            return f"{body}."
        return f"{body}." if body in before_numbers and "0" <= following <= "9" else f"{body} ."


@cache
def _abbreviations(language: str) -> tuple[set[str], set[str]]:
    """Moses' non-breaking prefixes. The official scorer has none for Czech."""
    if language == "cs":
        return set(), set()
    require("lists", "sacremoses")
    from sacremoses.corpus import NonbreakingPrefixes

    entries = [line.split() for line in NonbreakingPrefixes().words(language)]
    return {e[0] for e in entries if len(e) == 1}, {e[0] for e in entries if len(e) > 1}
