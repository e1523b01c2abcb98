"""Telling when a model's output is no translation at all."""

import re

from picsense.text.inflection import fold
from picsense.text.protection import MARK, keeps_marks
from picsense.types import Candidate

_LOOP = re.compile(r"(.{2,80}?)\1{2,}")


def fault(source: str, candidate: Candidate) -> str | None:
    """What the model did wrong, if the candidate must not win while another exists."""
    if not keeps_marks(source, candidate.text):
        return "lost a protected stretch"
    if not re.search(r"\w", MARK.sub("", candidate.text)) and not MARK.search(source):
        return "returned nothing"
    if _is_copy(source, candidate.text):
        return "returned the source"
    if _loop_length(candidate.text) > _loop_length(source) * 4 + 8:
        return "repeated itself"
    if candidate.features.get("unfinished"):
        return "did not finish the sentence"
    return None


def _is_copy(source: str, text: str) -> bool:
    """A single word or a name is often its own translation: Pizza, New York."""
    words = re.findall(r"[^\W\d_]+", MARK.sub("", source))
    return len(words) > 1 and any(map(str.islower, words)) and fold(source) == fold(text)


def _loop_length(text: str) -> int:
    """How many characters the longest run of one phrase, three times or more, takes."""
    return max((len(match[0]) for match in _LOOP.finditer(fold(text) + " ")), default=0)
