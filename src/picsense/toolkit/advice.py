"""The mistakes that lower a score without a sign, named before they are published."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from picsense.text import marks

Files = Mapping[Path, Sequence[str]]

_LOOSE_STOP = re.compile(r"\s[.!?]\s*$")
_ATTACHED_STOP = re.compile(r"\w[.!?]\s*$")


def advise(hypotheses: Files, references: Files, tokenized: bool) -> Iterator[str]:
    files = {**hypotheses, **references}
    faults = {
        "holds subword marks (@@ or ▁)": marks.has_subword_marks,
        "is escaped twice (&amp; apos ; for &apos;)": marks.is_escaped_twice,
        "has accents apart from their letters (NFD)": marks.is_decomposed,
    }
    if tokenized:
        faults["has no-break spaces, at which METEOR does not split,"] = marks.has_no_break_space
    for path, lines in files.items():
        for fault, has_fault in faults.items():
            if where := _where(lines, has_fault):
                yield f"{path} {fault} {where}. Mend the file, or give score --mend"
        if where := _where(lines, lambda line: not line.strip()):
            yield f"{path} is empty {where}"
    split = [path for path, lines in files.items() if _mostly(lines, _LOOSE_STOP.search)]
    raw = [path for path, lines in files.items() if _mostly(lines, _ATTACHED_STOP.search)]
    if split and raw:
        yield f"{split[0]} looks tokenised, but {raw[0]} does not. Prepare both alike"
    elif split and not tokenized:
        yield f"{split[0]} looks tokenised already. To compare it as it is, give --tokenized"
    elif raw and tokenized:
        yield f"{raw[0]} does not look tokenised. Leave out --tokenized"
    cased = [path for path, lines in files.items() if _mostly(lines, lambda x: x != x.lower())]
    lower = [path for path, lines in files.items() if " ".join(lines).islower()]
    if cased and lower:
        yield f"{lower[0]} is in lower case, but {cased[0]} is not. Prepare both alike"


def _where(lines: Sequence[str], has_fault: Callable[[str], bool]) -> str:
    found = [number for number, line in enumerate(lines, 1) if has_fault(line)]
    if len(found) > 1:
        return f"in {len(found)} lines, first in line {found[0]}"
    return f"in line {found[0]}" if found else ""


def _mostly(lines: Sequence[str], test: Callable[[str], object]) -> bool:
    sample = lines[:: len(lines) // 200 + 1]
    return 2 * sum(bool(test(line)) for line in sample) > len(sample)
