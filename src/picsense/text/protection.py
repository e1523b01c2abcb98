"""Stretches that must pass through a translation unchanged, and the marks that stand in for them.

A stretch that plays a part in the sentence, such as a name or a measure, becomes `X1`, which
models treat as a name. Markup and emoji become `[1]`, which they copy in place.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

MARK = re.compile(r"\bX\d+\b|\[\d+\]")
ORNAMENT = r"\[\d+\]"

_NUMBER = r"\d+(?:[.,]\d+)*"
_UNIT = "[kcm]?m[²³23]?|[km]?g|[mc]?[lL]|oz|lbs?|ft|k?W|V|mAh|[kMG]?Hz|[KMGT]B|px|°[CF]?"
_MARKUP = r"</?[A-Za-z][^<>]*>|<!--.*?-->|\[\d+\]"
_NAMES = rf"""
      (?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)"']
    | \b[\w.+-]+@[\w-]+(?:\.[\w-]+)+
    | \b[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|jpe?g|png|pdf)\b(?:/[^\s<>]*[\w/])?
    | \$?\{{\{{[^{{}}]*\}}\}} | [$%]?\{{[^{{}}\s]*\}} | &\#?\w+;
    | (?<!\d)%(?:\d+\$|\(\w+\))?[-+0]?\d*(?:\.\d+)?[sdif@](?![a-z])
    | (?<!\w)[\#@]\w+(?:\.\w+)*
    | [$€£¥]{_NUMBER}
    | \b{_NUMBER}(?:\s?[x×-]\s?{_NUMBER})*\s?(?:{_UNIT})(?!\w)
    | \b(?!\d+(?i:s|st|nd|rd|th|-(?:year|month|week|day)[-a-z]*)\b)          # not 1st, 3-year-old
      (?=[\w/-]*\d)(?![\d/]+\b(?!-\w)|\d+-[a-z]{{3}})                        # not 12, 4-wheel
      \w+(?:[-/][A-Z\d]\w*)*
    | \b0\d+\b | \b\w+_\w+
"""


@dataclass(frozen=True)
class Stretch:
    text: str
    joins_left: bool
    joins_right: bool
    """Whether it touched a word on that side, so that the mark needed a space of its own."""


class Protector:
    def __init__(self, can_spell: Callable[[str], bool], terms: Collection[str] = ()) -> None:
        """Protect what the model cannot spell, the usual stretches, and the user's `terms`."""
        self._can_spell = can_spell
        by_length = sorted(terms, key=len, reverse=True)
        self._terms = "|".join(_term_pattern(term) for term in by_length) or "(?!)"

    def mask(self, text: str) -> tuple[str, dict[str, Stretch]]:
        """The text with a mark for each protected stretch, and the stretch of each mark."""
        foreign = sorted(char for char in set(text) if not self._can_spell(char))
        letters = _any_of([char for char in foreign if char.isalnum()])
        symbols = _any_of([char for char in foreign if not char.isalnum()])
        name = rf"(?<!\w)(?:{self._terms})(?!\w) | {_NAMES} | \b\w*{letters}\w*"
        pattern = rf"(?P<tag>{_MARKUP}) | (?P<name>{name}) | (?:(?!{_MARKUP}|{name}){symbols})+"
        stretches: dict[str, Stretch] = {}

        def mark(match: re.Match[str]) -> str:
            number = len(stretches) + 1
            label = f"X{number}" if match["name"] else f"[{number}]"
            left = text[: match.start()][-1:].isalnum()
            right = text[match.end() :][:1].isalnum()
            stretches[label] = Stretch(match[0], left, right)
            return " " * left + label + " " * right

        return re.sub(pattern, mark, text, flags=re.VERBOSE), stretches


def unmask(text: str, stretches: dict[str, Stretch]) -> str:
    for label, stretch in stretches.items():
        if stretch.joins_left:
            text = re.sub(rf" (?={re.escape(label)}(?!\d))", "\0", text)
        if stretch.joins_right:
            text = re.sub(rf"(?<={re.escape(label)}) ", "\0", text)
    restored = MARK.sub(lambda m: stretches[m[0]].text if m[0] in stretches else m[0], text)
    return restored.replace("\0", "")


def keeps_marks(source: str, translation: str) -> bool:
    """Whether each mark came through exactly once, and the markup in its order."""
    return sorted(MARK.findall(source)) == sorted(MARK.findall(translation)) and re.findall(
        ORNAMENT, source
    ) == re.findall(ORNAMENT, translation)


def _term_pattern(term: str) -> str:
    """A term with a capital is a name, and not the common word: Apple, APPLE, but not apple."""
    if term.islower():
        return f"(?i:{re.escape(term)})"
    return f"{re.escape(term)}|{re.escape(term.upper())}"


def _any_of(chars: list[str]) -> str:
    return f"[{re.escape(''.join(chars))}]" if chars else "(?!)"
