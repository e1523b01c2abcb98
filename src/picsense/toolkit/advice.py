"""The mistakes that lower a score without a sign, named before they are published."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from picsense.text.marks import has_subword_marks, is_escaped_twice

Files = Mapping[Path, Sequence[str]]

_MEND = "Mend the file, or give score --mend"
_LOOSE_STOP = re.compile(r"\s[.!?]\s*$")
_ATTACHED_STOP = re.compile(r"\w[.!?]\s*$")


def advise(hypotheses: Files, references: Files, tokenized: bool) -> Iterator[str]:
    files = {**hypotheses, **references}
    for path, lines in files.items():
        if where := _where(lines, has_subword_marks):
            yield f"{path} holds subword marks (@@ or ▁) {where}. {_MEND}"
        if where := _where(lines, is_escaped_twice):
            yield f"{path} is escaped twice (&amp; apos ; for &apos;) {where}. {_MEND}"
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
