"""Parallel text, checked before any training starts."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import read_parallel

log = logging.getLogger(__name__)

MAX_WORDS, MAX_CHARACTERS = 100, 1000


@dataclass(frozen=True)
class Corpus:
    sources: list[str]
    targets: list[str]


def read_corpus(source: Path, target: Path) -> Corpus:
    """The usable pairs. The others are counted by cause, in a warning."""
    files = read_parallel(source, target)
    for path, lines in zip((source, target), files, strict=True):
        check_whole_words(path, lines)
    corpus, first_lines, skipped = Corpus([], []), dict[str, int](), Counter[str]()
    for number, raw in enumerate(zip(*files, strict=True), 1):
        pair = [tidy(line) for line in raw]
        if cause := next(filter(None, map(_flaw, pair)), None):
            skipped[cause] += 1
            first_lines.setdefault(cause, number)
        else:
            corpus.sources.append(pair[0])
            corpus.targets.append(pair[1])
    causes = "; ".join(f"{n} {c} (first at line {first_lines[c]})" for c, n in skipped.items())
    if not corpus.sources:
        raise InputError(f"{source} and {target} hold no usable pair: {causes or 'they are empty'}")
    if skipped:
        log.warning(
            "Skipped %d of %d pairs of %s: %s.", skipped.total(), len(files[0]), source, causes
        )
    return corpus


def check_whole_words(path: Path, lines: Sequence[str]) -> None:
    if sum("@@ " in line or "▁" in line for line in lines) > len(lines) / 10:
        raise InputError(f"{path} has subword marks. Give whole words: training learns its own")


def tidy(line: str) -> str:
    return " ".join(unicodedata.normalize("NFC", line).split())


def _flaw(line: str) -> str | None:
    if not line:
        return "with an empty side"
    if len(line) > MAX_CHARACTERS or line.count(" ") >= MAX_WORDS:
        return f"over {MAX_WORDS} words or {MAX_CHARACTERS:,} characters"
    return None
