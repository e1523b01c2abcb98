"""N-best lists."""

import re
from collections.abc import Callable, Iterator, Sequence

from picsense.types import Candidate

TOTAL = "total"
"""The feature that holds a list's own score: a natural logarithm, higher for better."""

_LATER_VALUE = re.compile(r"[^_]*\[[1-9]\d*\]")


def moses_lines(
    index: int, candidates: Sequence[Candidate], total: Callable[[Candidate], float]
) -> Iterator[str]:
    """One sentence's candidates as lines of a Moses list, without line ends. `index` starts at 0.

    Moses takes a feature whose name holds `_` as sparse. `TM0[0]` and `TM0[1]` are the values of
    one dense feature.
    """
    for candidate in candidates:
        text = candidate.text.replace("|", "&#124;").replace("\n", " ").replace("\r", " ")
        features = " ".join(
            f"{_label(name)}{value:.9g}"
            for name, value in candidate.features.items()
            if name != TOTAL
        )
        yield f"{index} ||| {text} ||| {features} ||| {total(candidate):.9g}"


def _label(name: str) -> str:
    if _LATER_VALUE.fullmatch(name):
        return ""
    return f"{name if '_' in name else name.removesuffix('[0]')}= ".replace("|", "&#124;")
