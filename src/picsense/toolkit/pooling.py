"""Reading several lists for the same sentences, side by side."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat, zip_longest
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import check_counts
from picsense.formats.nbest import read_nbest
from picsense.types import Candidate

log = logging.getLogger(__name__)

Files = list[tuple[Path, str | None]]


def with_formats(lists: Sequence[Path], formats: Sequence[str]) -> Files:
    """`formats` has no entry, one for all lists, or one for each."""
    if len(formats) not in (0, 1, len(lists)):
        raise InputError(f"give --format once, or once for each of the {len(lists)} lists")
    return list(zip(lists, chain(formats, repeat(formats[0] if formats else None)), strict=False))


def side_by_side(
    files: Files, expected: Mapping[str, int], pad: bool = False
) -> Iterator[list[list[Candidate]]]:
    """Each list's candidates for each sentence. All have to end together, and as `expected`."""
    streams = [read_nbest(path, format, f"{i}:{path}") for i, (path, format) in enumerate(files, 1)]
    limit = min(expected.values(), default=None)
    counts = [0] * len(files)
    for index, parts in enumerate(zip_longest(*streams)):
        counts = [count + (part is not None) for count, part in zip(counts, parts, strict=True)]
        if (limit is None or index < limit) and (pad or None not in parts):
            yield [part or [] for part in parts]
    found = {str(path): count for (path, _), count in zip(files, counts, strict=True)}
    if pad and limit:
        for name, count in found.items():
            if count < limit:
                log.warning("%s has no candidates after line %d of the source.", name, count)
                found[name] = limit
        yield from ([] for _ in range(limit - max(counts)))
    check_counts({**expected, **found})
