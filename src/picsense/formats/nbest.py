"""Reading the n-best lists of six toolkits, and writing those of Moses."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, chain, count
from pathlib import Path

import numpy as np

from picsense.errors import InputError
from picsense.formats.lines import read_blocks
from picsense.formats.nbest_layouts import (
    FAIRSEQ_LINE,
    LAYOUTS,
    PER_TOKEN,
    Entry,
    fairseq_in_order,
    feature_groups,
    feature_values,
    labelled,
)
from picsense.formats.nbest_table import TOTAL, Features, Floats, NbestTable, is_sparse, starts_of
from picsense.text.marks import has_subword_marks, join_subwords
from picsense.types import Candidate

log = logging.getLogger(__name__)

MAX_GAP = 100_000
"""How many sentences in a row may lack candidates, before the number is taken for a fault."""
IMPOSSIBLE = -1e9
"""Stands for a logarithm of minus infinity, which no weight could multiply."""

_BATCH = 2048  # lines
_WHOLE = "log_probability"


def read_nbest(
    path: Path, format: str | None = None, system: str | None = None
) -> Iterator[list[Candidate]]:
    """Each sentence's candidates, from the first sentence to the last, in flat memory.

    A sentence that the file skips has none. Subword marks are joined. The list's own score is the
    feature `total`. `format` is one of `LAYOUTS`, and is needed for nmtpy and nmtpytorch.
    """
    system = system or str(path)
    current = 0
    candidates: list[Candidate] = []
    reader = _Reader(path, format)
    for rows in reader:
        for sentence, text, total, features in zip(
            rows.sentences, rows.texts, rows.totals.tolist(), rows.features.rows(), strict=True
        ):
            while current < sentence:
                yield candidates
                current, candidates = current + 1, []
            features[TOTAL] = total
            if reader.format in PER_TOKEN:
                features[_WHOLE] = total * (len(text.split()) + 1)
            candidates.append(Candidate(text, system, len(candidates), features))
    reader.warn_of_gaps()
    yield candidates


def log_probability(candidate: Candidate) -> float:
    """The list's own score, times the words and the end token if the list gives it per token."""
    return candidate.features.get(_WHOLE, candidate.features[TOTAL])


def count_sentences(path: Path, format: str | None = None) -> int:
    return max(rows.sentences[-1] for rows in _Reader(path, format)) + 1


def read_table(path: Path, format: str | None = None) -> NbestTable:
    """As `read_nbest`, but the whole list at once and in columns, which is faster."""
    reader = _Reader(path, format)
    parts = list(reader)
    reader.warn_of_gaps()
    return NbestTable(
        [text for rows in parts for text in rows.texts],
        starts_of(np.bincount(np.concatenate([rows.sentences for rows in parts]))),
        np.concatenate([rows.totals for rows in parts]),
        Features.stack([rows.features for rows in parts]),
    )


def moses_lines(
    index: int, candidates: Sequence[Candidate], total: Callable[[Candidate], float]
) -> Iterator[str]:
    """One sentence's candidates as lines of a Moses list, without line ends. `index` starts at 0.

    Moses takes a feature whose name holds `_` as sparse. `TM0[0]` and `TM0[1]` are the values of
    one dense feature.
    """
    for candidate in candidates:
        printed = {**candidate.features, **candidate.shared}
        printed.pop(TOTAL, None)
        features = " ".join(labelled(printed, ".9g"))
        fields = (_escape(candidate.text), _escape(features), f"{total(candidate):.9g}")
        yield " ||| ".join((str(index), *fields))


def _escape(field: str) -> str:
    return field.replace("|", "&#124;").replace("\n", " ").replace("\r", " ")


@dataclass(frozen=True)
class _Rows:
    sentences: Sequence[int]
    texts: Sequence[str]
    totals: Floats
    features: Features


class _Reader:
    """Parses a batch of lines at a time, and goes through one by line only to find its fault."""

    def __init__(self, path: Path, format: str | None) -> None:
        if format is not None and format.lower() not in LAYOUTS:
            raise InputError(f"{format} is no format of n-best lists. Use {', '.join(LAYOUTS)}")
        blocks = read_blocks(path)
        head = next(blocks, [])
        self._path = path
        self.format = format.lower() if format else _recognise(path, head)
        self._lines: Iterator[tuple[int, str]] = zip(
            count(1), chain(head, chain.from_iterable(blocks))
        )
        if self.format == "fairseq":
            self._lines = fairseq_in_order(self._lines)
        self._last = -1
        self._dense: set[str] | None = None
        self._skipped = self._first_skipped = 0

    def __iter__(self) -> Iterator[_Rows]:
        for batch in batched(self._lines, _BATCH):
            if lines := [line for _, line in batch if line and not line.isspace()]:
                try:
                    rows = self._parse(lines)
                except ValueError:
                    self._refuse(batch)
                    raise
                yield rows
        if self._last < 0:
            raise InputError(f"{self._path} holds no candidates in the format of {self.format}")

    def warn_of_gaps(self) -> None:
        if self._skipped:
            log.warning(
                "%s has no candidates for %d of its sentences, first for line %d of the source. "
                "Each counts as an empty line.",
                *(self._path, self._skipped, self._first_skipped + 1),
            )

    def _refuse(self, batch: Sequence[tuple[int, str]]) -> None:
        for number, line in batch:
            try:
                if line.strip():
                    self._parse([line])
            except ValueError as error:
                raise InputError(
                    f"{self._path}, line {number}: {error}. "
                    f"Mend the line or, if {self.format} did not write it, give --format"
                ) from None

    def _parse(self, lines: Sequence[str]) -> _Rows:
        entries: Iterator[Entry] = chain.from_iterable(map(LAYOUTS[self.format], lines))
        sentences, texts, fields, totals = zip(*entries, strict=True)
        features = _uniform_features(fields) or self._varied_features(fields)
        self._check_dense(features.names)
        features.values[:] = _finite(features.values)
        if has_subword_marks(" ".join(texts)):
            texts = tuple(map(join_subwords, texts))
        rows = _Rows(sentences, texts, _finite(np.array(totals)), features)
        self._advance(sentences)
        return rows

    def _varied_features(self, fields: Sequence[str]) -> Features:
        rows = list(map(feature_values, fields))
        self._check_dense(list(rows[0]))
        if not all(row.keys() >= (self._dense or set()) for row in rows):
            raise ValueError("a dense feature is missing")
        return Features.from_rows(rows)

    def _check_dense(self, names: Sequence[str]) -> None:
        dense = {name for name in names if not is_sparse(name)}
        if self._dense is None:
            self._dense = dense
        elif dense != self._dense:
            odd = ", ".join(sorted(dense ^ self._dense)[:5])
            raise ValueError(
                f"its {len(dense)} dense feature values differ from the first line's "
                f"{len(self._dense)}, in {odd}"
            )

    def _advance(self, sentences: Sequence[int]) -> None:
        if min(sentences) < 0:
            raise ValueError("the sentence number is below the first one of this format")
        steps = np.diff(sentences, prepend=self._last)
        if steps.max() > MAX_GAP:
            raise ValueError(f"the sentence number leaps by more than {MAX_GAP:,}")
        if steps.min() < 0:
            raise ValueError("the sentence number is lower than the one before")
        if len(gaps := np.flatnonzero(steps > 1)):
            if not self._skipped:
                self._first_skipped = sentences[gaps[0]] - int(steps[gaps[0]]) + 1
            self._skipped += int((steps[gaps] - 1).sum())
        self._last = sentences[-1]


def _recognise(path: Path, head: Sequence[str]) -> str:
    first = next((line for line in head if line.strip()), None)
    if first is None:
        raise InputError(f"{path} is empty")
    if any(map(FAIRSEQ_LINE.match, head)):
        return "fairseq"
    if first.lstrip().startswith("{"):
        return "sockeye"
    fields = first.split("|||")
    if len(fields) == 3 and "=" not in fields[2]:
        raise InputError(
            f"{path} may be from nmtpy, where a lower score is better, or from nmtpytorch, where a "
            "higher one is. Give --format nmtpy or --format nmtpytorch"
        )
    return "marian" if len(fields) > 3 and re.match(r"\s*F0=", fields[-2]) else "moses"


def _uniform_features(fields: Sequence[str]) -> Features | None:
    """The usual case, four times as fast: every line has the same names in the same places."""
    tokens = fields[0].split()
    values = [len(values) for _, values in feature_groups(fields[0])]
    is_name = [token.endswith("=") for token in tokens]
    if not tokens or len(tokens) != sum(is_name) + sum(values):
        return None
    layout = [
        (str(i), f"U{len(token) + 1}" if is_name[i] else "f8") for i, token in enumerate(tokens)
    ]
    try:
        table = np.loadtxt(fields, layout, comments=None, ndmin=1)
    except ValueError:
        return None
    names = ((str(i), token) for i, token in enumerate(tokens) if is_name[i])
    if len(table) < len(fields) or not all((table[i] == token).all() for i, token in names):
        return None
    columns = list(feature_values(fields[0]))
    matrix = np.column_stack([table[str(i)] for i in range(len(tokens)) if not is_name[i]])
    return Features.from_matrix(columns, matrix)


def _finite(values: Floats) -> Floats:
    if not (values < np.inf).all():
        raise ValueError("a score is infinite or not a number")
    return np.where(values == -np.inf, IMPOSSIBLE, values)
