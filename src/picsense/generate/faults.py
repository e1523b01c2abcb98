"""Telling when a model's output is no translation at all."""

import re

from picsense.text.english import FUNCTION_WORDS
from picsense.text.inflection import fold
from picsense.text.protection import MARK, keeps_marks
from picsense.types import Candidate

_LOOP = re.compile(r"(.{2,80}?)\1{2,}")
_NUMBER = re.compile(r"(?<![\d.,])(?=\d{3}|\d+[.,]\d)\d++(?:[.,]\d++)*+(?! ?(?i:[ap]\.?m)\b)")


def fault(source: str, candidate: Candidate) -> str | None:
    """What the model did wrong, if the candidate must not win while another exists."""
    if not keeps_marks(source, candidate.text):
        return "lost a protected stretch"
    may_vanish = 1 if MARK.search(source) else 0  # One word beside a mark: "by X1".
    if not re.search(r"\w", MARK.sub("", candidate.text)) and len(_words(source)) > may_vanish:
        return "returned nothing"
    if _is_copy(source, candidate.text):
        return "returned the source"
    if _loop_length(candidate.text) > _loop_length(source) * 4 + 8:
        return "repeated itself"
    if candidate.features.get("unfinished"):
        return "did not finish the sentence"
    if candidate.features.get("untranslated"):
        return "left a part untranslated"
    if len(candidate.text) > 2 * len(source.encode()) + 24:
        return "wrote far more than the source says"
    if _loses_a_number(source, candidate.text):
        return "changed a number"
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", MARK.sub("", text))


def _is_copy(source: str, text: str) -> bool:
    """A single word or a name is often its own translation: Pizza, New York."""
    words = _words(source)
    lower = [word for word in words if word.islower()]
    is_prose = 2 * len(lower) >= len(words) or not FUNCTION_WORDS.isdisjoint(lower)
    return len(words) > 1 and is_prose and fold(source) == fold(text)


def _loop_length(text: str) -> int:
    """How many characters the longest run of one phrase, three times or more, takes."""
    return max((len(match[0]) for match in _LOOP.finditer(fold(text) + " ")), default=0)


def _loses_a_number(source: str, text: str) -> bool:
    """Separators may follow the language, and a short number may become a word or a time."""
    written = re.sub(r"(?<=\d)[.,'\s](?=\d)", "", text)
    numbers = (
        re.sub(r"\.00?$|[.,]", "", number) for number in _NUMBER.findall(MARK.sub("", source))
    )
    return any(number not in written for number in numbers)
