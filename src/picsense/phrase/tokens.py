"""Lines to the words that phrases are made of, and back."""

import re
from collections.abc import Iterable, Iterator, Mapping

from picsense.models.corpus import tidy
from picsense.text.form import Form
from picsense.text.splitting import split_compound

_GLUE = "\t"  # On the side of a mark that had no space. A tidy line holds no tab.
_MARK = r"""[.,;:!?…"'„“”‚‘’«»¿¡()\[\]]"""
_EDGES = re.compile(rf"({_MARK}*)(.*?[^\W_].*?)({_MARK}*)")
_GLUED = re.compile(f"[ {_GLUE}]*{_GLUE}[ {_GLUE}]*")

_FREQUENT = 5
_LONGEST_WORD = 80


def split(line: str, form: Form) -> list[str]:
    """Where the text is not tokenised, punctuation comes off the words so that `join` undoes it."""
    if form.tokenised:
        return tidy(line).split()
    tokens = []
    for word in tidy(line).split():
        before, core, after = m.groups() if (m := _EDGES.fullmatch(word)) else ("", word, "")
        tokens += [*(mark + _GLUE for mark in before), core, *(_GLUE + mark for mark in after)]
    return tokens


def join(tokens: Iterable[str]) -> str:
    line = " ".join(tokens)
    return _GLUED.sub("", line) if _GLUE in line else line


def without_compounds(tokens: Iterable[str], counts: Mapping[str, int]) -> Iterator[str]:
    """Rare German compounds in their parts, which translate where the whole is unknown."""
    for token in tokens:
        word = token.lower()
        is_rare = counts.get(word, 0) < _FREQUENT and len(word) <= _LONGEST_WORD
        if counts and is_rare and len(parts := split_compound(word, counts)) > 1:
            yield from without_compounds(parts, counts)
        else:
            yield token
