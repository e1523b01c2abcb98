"""Stretches that must pass through a translation unchanged, and the marks that stand in for them.

A stretch that plays a part in the sentence, such as a name or a measure, becomes `X1`, which
models treat as a name. A placeholder for a count becomes a number, `917`, so that it stays before
its noun. Markup and emoji become `[1]`, which models copy in place.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

ORNAMENT = r"\[\d+\]"
_COUNT = r"(?<!\d[.,\s])\b9[1-9]7\b(?![.,]\d)"
MARK = re.compile(rf"\bX\d+\b|{ORNAMENT}|{_COUNT}")

# Every repetition is possessive or starts at the head of a run, so a search takes linear time.
_MARKUP = rf"""
      </?[A-Za-z](?:="[^"<]*+"|[^<>])*+> | <!--[^<>]*+> | {ORNAMENT} | [\d\#*]\ufe0f?\u20e3
    | !?\[(?=[^\[\]]++\]\() | \]\((?:[^\s()\]]|\([^\s()]*+\))*+\)               # a Markdown link
    | (?<!\S)(?:[:;=]-?[()DPp]++|</?3++|:[a-z_]{{2,}}+:)(?![^\s.,!?])           # :) <3 :smile:
"""
_LINKS = r"""
      (?i:https?://|www\.)(?:[.,;:!?'’]*+(?:[^\s<>().,;:!?'’"“”»…]|\([^\s<>()]*+\)))++
    | (?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+
    | (?<![\w.-])(?:[\w-]++\.)+
      (?:com|org|net|io|co|ly|edu|gov|de|fr|uk|eu|js|(?i:jpe?g|png|gif|webp|heic|tiff?|pdf|mp4))\b
      (?:/[^\s<>]*[\w/])?
    | [$%]?\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]*+\})*+\})*+\} | \[\[[^\[\]\n]*+\]\] | `[^`\n]++`
    | (?<!\d)%(?:[A-Za-z_]{2}\w*+%|(?:\d+\$|\(\w+\))?[-+0]?\d*+(?:\.\d+)?l{0,2}[sdifu@](?![a-z]))
    | (?<!\S)(?:[A-Z]:\\|~?/\w++/)\S*\w                                         # a path
    | (?<!\w)(?:[\#@]\w++(?:\.[a-z\d_]++)*|\$[A-Za-z_]\w*+)
"""
_NUMBER = r"\d++(?:[.,]\d++)*+"
_TIMES = rf"(?:[^\S\n]?[x×][^\S\n]?{_NUMBER})"
_UNIT = """
    [kcmµ]?m[²³23]?|[km]?g|[mc]?[lL]|fl\\.?\\ oz|oz|lbs?|ft|k?Wh?|V|mAh|[kMG]?Hz|[KMGT]B|MP|px|dpi
    |km/h|mph|°[^\\S\\n]?[CF]|°|[€£¥]|USD|EUR|GBP|CHF
"""
_CODES = rf"""
      (?:\b[A-Z]{{1,2}})?[$€£¥₹]{_NUMBER}(?:[kKM]\b)?
    | (?<![\w.,]){_NUMBER}(?:{_TIMES}|[-–/]{_NUMBER}){{0,3}}[^\S\n]?(?:{_UNIT})(?![\w/²³])
    | (?<![\w.,]){_NUMBER}{_TIMES}{{1,3}}(?!\w)
    | (?<![\w.,])(?:\d*+[¼-¾⅐-⅞]|{_NUMBER}(?:″|['’′](?:\d++["”″]|(?!\w))))
    | \b(?:SKU|EAN|UPC|GTIN|ISBN|ASIN|MPN)\b
    | \b(?!\d+(?:\.\d+)?(?i:s|st|nd|rd|th|am|pm|(?:-\d+)?-[a-z]{{3,}})\b)     # not 1st, 3-year-old
      (?=(?:\w*+[-/]){{0,4}}?[^\W\d]*+\d)                                     # a digit
      (?=(?:\d*+[-/]){{0,4}}?\d*+[^\W\d]|\d++-\d++-\d)                        # and not only that
      \w++(?:[-/][A-Z\d]\w*+|\.\d\w*+)*+
    | (?<!\d[.,:/\s-])\b0\d++(?![:/]\d) | \b(?=[^\W_]++_\w)\w++ | \b\w++[®™℠] | {_COUNT}
"""
_COUNTER = re.compile(
    r"%(?:\(\w+\))?[^a-z]*l*[difu]"
    r"|[$%{]+ ?(?:[\w.]*[._])?(?i:n|count|total|num|num_\w+|number|qty|quantity) ?[%}]*"
)
_ESCAPED = '&"'  # The model reads these for their entities. Where it writes them, they go back.
_WORD_OR_SYMBOL = re.compile(r"(?P<word>\w[\w\u0300-\u036f]*)|\S")
_STYLED_LETTER = re.compile("[ﬀ-ﬆＡ-Ｚａ-ｚ𝐀-𝚣]")


@dataclass(frozen=True)
class Stretch:
    text: str
    joins_left: bool
    joins_right: bool
    """Whether it touched a word on that side, so that the mark needed a space of its own."""


@dataclass
class _Span:
    start: int
    end: int
    kind: str
    """`markup`, `name`, `entity`, or for what the model cannot spell, `word` or `symbol`."""


class Protector:
    def __init__(self, can_spell: Callable[[str], bool], terms: Collection[str] = ()) -> None:
        """Protect what the model cannot spell, the usual stretches, and the user's `terms`."""
        self._can_spell = lru_cache(maxsize=None)(can_spell)
        own = "|".join(map(_term_pattern, sorted(terms, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(
            rf"""(?P<markup>{_MARKUP}) | (?P<entity>&\#?\w++;)
            | (?P<name>{_LINKS} | (?<!\w)(?:{own})(?!\w) | {_CODES})""",
            re.VERBOSE,
        )

    def mask(self, text: str) -> tuple[str, dict[str, Stretch]]:
        """The text with a mark for each protected stretch, and the stretch of each mark."""
        counts = (f"9{digit}7" for digit in range(1, 10))
        stretches: dict[str, Stretch] = {}
        masked, end = "", 0
        for span in self._spans(text):
            masked += _unstyled(text[end : span.start])
            found, end = text[span.start : span.end], span.end
            if span.kind == "entity" and self._is_plain(character := html.unescape(found)):
                masked += character
                if character in _ESCAPED:
                    stretches[character] = Stretch(found, False, False)
                continue
            label = f"{len(stretches) + 1}"
            label = f"X{label}" if span.kind in ("name", "word") else f"[{label}]"
            if _is_count(masked[-12:], found, text[end : end + 30]):
                label = next(counts, label)
            left = bool(re.match(r"\w", masked[-1:]))
            right = bool(re.match(r"\w|&#?\w+;", text[end : end + 12]))
            stretches[label] = Stretch(found, left, right)
            masked += " " * left + label + " " * right
        return masked + _unstyled(text[end:]), stretches

    def _is_plain(self, character: str) -> bool:
        """Whether an entity stands for part of the wording, which the model has to read."""
        is_wording = character.isalpha() or character in ("'", "’", "\xa0", *_ESCAPED)
        return is_wording and len(character) == 1 and self._can_spell(character)

    def _spans(self, text: str) -> list[_Span]:
        spans: list[_Span] = []
        end = 0
        for match in self._pattern.finditer(text):
            spans += self._foreign(text, end, match.start())
            spans.append(_Span(*match.span(), str(match.lastgroup)))
            end = match.end()
        return [*spans, *self._foreign(text, end, len(text))]

    def _foreign(self, text: str, start: int, end: int) -> Iterator[_Span]:
        """Runs of words and symbols that the model cannot spell, or that pass for a mark."""
        run: _Span | None = None
        for token in _WORD_OR_SYMBOL.finditer(text, start, end):
            plain = _unstyled(token[0])
            if all(map(self._can_spell, plain)) and not re.fullmatch(r"X\d+", plain):
                continue
            kind = "word" if token["word"] else "symbol"
            gap = text[run.end : token.start()] if run else ""
            # In many scripts a word's vowel signs count as symbols.
            if run and (gap == " " if kind == run.kind and gap else not gap):
                run.end, run.kind = token.end(), max(kind, run.kind)
                continue
            if run:
                yield run
            run = _Span(*token.span(), kind)
        if run:
            yield run


def unmask(text: str, stretches: Mapping[str, Stretch]) -> str:
    def restore(match: re.Match[str]) -> str:
        if (stretch := stretches.get(match[0])) is None:
            return match[0]
        return "\0" * stretch.joins_left + stretch.text + "\ufeff" * stretch.joins_right

    for character in filter(stretches.__contains__, _ESCAPED):
        text = text.replace(character, stretches[character].text)
    return re.sub(" ?\0|\ufeff ?", "", MARK.sub(restore, text))


def keeps_marks(source: str, translation: str) -> bool:
    """Whether each mark came through exactly once, and the markup in its order."""
    return sorted(MARK.findall(source)) == sorted(MARK.findall(translation)) and re.findall(
        ORNAMENT, source
    ) == re.findall(ORNAMENT, translation)


def _is_count(before: str, placeholder: str, after: str) -> bool:
    """Whether a placeholder's name or place shows that a number will fill it."""
    if any(map(str.isdigit, before[-2:] + after[:2])):  # Its mark would run into that number.
        return False
    if re.fullmatch(r"\{\d*\}|%(\d\$)?[s@]", placeholder):
        is_object = re.search(r"\b(have|has|of|with|\w+ed) $", before)
        return bool(is_object and re.match(r" (new |more |other )?[a-z]{2,}[^\Ws]s\b", after))
    return bool(_COUNTER.fullmatch(placeholder))


def _term_pattern(term: str) -> str:
    """A term with a capital is a name, and not the common word: Apple, APPLE, but not apple."""

    def as_typed(text: str) -> str:
        return re.sub("['’]", "['’]", r"[^\S\n]+".join(map(re.escape, text.split())))

    if term.islower():
        return f"(?i:{as_typed(term)})"
    return f"{as_typed(term)}|{as_typed(term.upper())}"


def _unstyled(text: str) -> str:
    """Ligatures, and the wide or bold letters of social posts, as plain letters."""
    return _STYLED_LETTER.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
