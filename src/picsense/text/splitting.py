"""Splitting German compounds."""

from collections.abc import Iterator, Mapping

_SHORTEST_PART = 3
_JOINTS = ("s", "es", "n", "en")


def divisions(word: str) -> Iterator[tuple[str, str]]:
    """Every modifier and head that a word might be made of, the longest head first."""
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        first, head = word[:cut].removesuffix("-"), word[cut:]
        # A modifier may gain a joint or lose its e: Arbeit-s-platz, Schul-bus.
        for modifier in dict.fromkeys([first, *map(first.removesuffix, _JOINTS), first + "e"]):
            if len(modifier) >= _SHORTEST_PART:
                yield modifier, head


def split_compound(word: str, counts: Mapping[str, int]) -> tuple[str, ...]:
    """The word, or two words of a corpus that are more frequent in the geometric mean.

    The method is that of Koehn and Knight (2003).
    """
    best: tuple[str, ...] = (word,)
    most = counts.get(word, 0) ** 2
    for modifier, head in divisions(word):
        if (product := counts.get(modifier, 0) * counts.get(head, 0)) > most:
            best, most = (modifier, head), product
    return best
