"""Feature weights in the four layouts that Moses and kbmira read and write."""

import logging
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.files import replacing
from picsense.formats.lines import read_lines
from picsense.formats.nbest_layouts import feature_groups, labelled, number, value_names
from picsense.formats.nbest_table import TOTAL, is_sparse

log = logging.getLogger(__name__)

FORMAT = 1

_HEADER = "# picsense weights, format "
_SENSES = "# senses from: "
_UNPRINTED = "UnknownWordPenalty0"  # It is in every moses.ini, and in no n-best list.


@dataclass(frozen=True)
class WeightFile:
    path: Path
    weights: dict[str, float]
    """In the file's order, under the file's names."""
    senses: str = ""
    """Where the features `senses` and `placed` came from in tuning, if the file says."""

    def fit(
        self, features: Sequence[str], is_added: Callable[[str], bool] = lambda name: False
    ) -> dict[str, float]:
        """The weights under the names of a list's features, given in the list's order.

        Dense weights go by name. Where the file or the list has only positions, they go by those.
        A feature that `is_added` to the list has no position, and needs no weight.
        """
        listed = [n for n in features if not (is_sparse(n) or is_added(n) or n == TOTAL)]
        named = {n: weight for n, weight in self.weights.items() if is_sparse(n) or is_added(n)}
        dense = {
            name: weight
            for name, weight in self.weights.items()
            if name not in named and (name != _UNPRINTED or name in listed)
        }
        unweighted = [name for name in listed if name not in dense]
        is_short = not _features(unweighted).isdisjoint(_features(dense))
        if dense.keys() <= {TOTAL, *listed} and not is_short:
            if unweighted and TOTAL not in dense:
                log.warning("%s gives no weight to %s.", self.path, _describe(unweighted))
            return dense | named
        has_positions = value_names("", len(dense)) in (list(dense), listed)
        is_renamed = _places(dense) == _places(listed) and dense.keys().isdisjoint(listed)
        if is_renamed or (has_positions and len(dense) == len(listed)):
            if not has_positions:
                log.warning("The names in %s are not the list's. They go by position.", self.path)
            return dict(zip(listed, dense.values(), strict=True)) | named
        raise InputError(
            f"{self.path} has {len(dense)} dense weights ({_describe(list(dense))}), but the list "
            f"has {len(listed)} dense values ({_describe(listed)}). Use weights tuned for this list"
        )


def read_weights(path: Path) -> WeightFile:
    """Read a moses.ini, a file of sparse weights, or what kbmira starts from or writes."""
    return _read(path, {path.resolve()})


def _read(path: Path, under_way: set[Path]) -> WeightFile:
    """`under_way` has this file and those that include it, so that no circle is followed."""
    lines = read_lines(path)
    version = lines[0].removeprefix(_HEADER).strip() if lines else ""
    if version.isdecimal() and lines[0].startswith(_HEADER) and int(version) > FORMAT:
        raise InputError(f"{path} has the weight format {version}. Update picsense to read it")
    groups: dict[str, list[float]] = {}
    included: dict[str, float] = {}
    section = "[weight]"
    for row, line in enumerate(map(str.strip, lines), 1):
        if re.fullmatch(r"\[[\w-]+\]", line):
            section = line.lower()
        elif not line or line.startswith("#"):
            continue
        elif section == "[weight-file]":
            if (other := path.parent / line).resolve() not in under_way:
                included |= _read(other, under_way | {other.resolve()}).weights
        elif section == "[weight]":
            try:
                _add(line, groups)
            except ValueError as error:
                raise InputError(
                    f"{path}, line {row}: {error}. Write a name and its weights, as in TM0= 0.2 0.3"
                ) from None
    weights = included | {
        key: value
        for name, values in groups.items()
        for key, value in zip(value_names(name, len(values)), values, strict=True)
    }
    if not weights:
        raise InputError(f"{path} holds no weights")
    senses = (line.removeprefix(_SENSES).strip() for line in lines if line.startswith(_SENSES))
    return WeightFile(path, weights, next(senses, ""))


def write_weights(path: Path, weights: Mapping[str, float], senses: str = "") -> None:
    """Write the `[weight]` section of a moses.ini. Sparse weights of 0 are left out."""
    kept = {name: weight for name, weight in weights.items() if weight or not is_sparse(name)}
    comments = [f"{_HEADER}{FORMAT}", *([_SENSES + senses] if senses else [])]
    text = "\n".join([*comments, "[weight]", *labelled(kept), ""])
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")


def _add(line: str, groups: dict[str, list[float]]) -> None:
    line = re.sub(r"\s#.*", "", line)  # Within a sparse feature's name, # is part of a word.
    if "=" in line and not re.fullmatch(r"\S*_\S*[^=\s]\s+[^=\s]+", line):
        found = feature_groups(re.sub(r"\s+=", "=", line))
    else:
        name, *values = line.split()
        found = [(name, list(map(number, values)))]
    for name, numbers in found:
        if not name or not numbers or not all(map(math.isfinite, numbers)):
            raise ValueError("a name or a finite weight is missing")
        groups.setdefault(name, []).extend(numbers)
        if is_sparse(name) and len(groups[name]) > 1:
            raise ValueError(f"the sparse feature {name} has more than one weight")


def _features(values: Iterable[str]) -> set[str]:
    return {name.partition("[")[0] for name in values}


def _places(values: Iterable[str]) -> list[str]:
    return [name.partition("[")[2] for name in values]


def _describe(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + ", …" * (len(names) > 8)
