"""How each toolkit lays out a line of its n-best list. A faulty line raises `ValueError`."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import lru_cache

from picsense.formats.nbest_table import is_sparse

Entry = tuple[int, str, str, float]
"""The sentence, from 0; the text; the features as Moses writes them; the score, high is good."""

FAIRSEQ_LINE = re.compile(r"[A-Z]-\d+\t")
PER_TOKEN = ("nmtpy", "nmtpytorch", "sockeye", "fairseq")
"""The toolkits that divide a score by the candidate's length."""

_FAIRSEQ_CANDIDATE = re.compile(r"[HD]-(\d+)")
_MARIAN_ALIGNMENT = re.compile(r"(\s+(\d+-\d+|[\d.e-]+(,[\d.e-]+)+))+\s*")
_DENSE_VALUE = re.compile(r"([^_]*)\[(\d+)\]")


def moses(line: str) -> list[Entry]:
    sentence, text, features, total = _fields(line, 4)[:4]
    return [(_whole(sentence), text.strip(), features, number(total))]


def marian(line: str) -> list[Entry]:
    sentence, *text, features, total = _fields(line, 4)
    if len(text) > 1 and text[-1].lstrip().startswith("WordScores="):
        text.pop()
    if len(text) > 1 and _MARIAN_ALIGNMENT.fullmatch(text[-1]):
        text.pop()
    return [(_whole(sentence), "|||".join(text).strip(), features, number(total))]


def nmtpy(line: str, sign: int = -1) -> list[Entry]:
    sentence, *text, last = _fields(line, 3)
    scores = [sign * number(score) for score in last.split() or [last]]
    return [(_whole(sentence), "|||".join(text).strip(), " ".join(map(repr, scores)), scores[0])]


def nmtpytorch(line: str) -> list[Entry]:
    return nmtpy(line, sign=1)


def sockeye(line: str) -> list[Entry]:
    try:
        record = json.loads(line)
        texts = record.get("translations") or [record["translation"]]
        scores = record.get("scores") or [record["score"]]
        costs = [float(score[0] if isinstance(score, list) else score) for score in scores]
        sentence = int(record["sentence_id"]) - 1
        texts = [text.replace("\n", " ").strip() for text in texts]
    except KeyError as error:
        raise ValueError(f"the object lacks {error}") from None
    except ValueError, TypeError, AttributeError, IndexError:
        raise ValueError("this is not a whole JSON object of translations and scores") from None
    if len(texts) != len(costs):
        raise ValueError(f"there are {len(texts)} translations, but {len(costs)} scores")
    # An empty input has the cost minus infinity, which is no reason to prefer it.
    totals = [cost if cost == -math.inf else -cost for cost in costs]
    return [(sentence, text, repr(x), x) for text, x in zip(texts, totals, strict=True)]


def fairseq(line: str) -> list[Entry]:
    """A line that `fairseq_in_order` has passed on."""
    if "\t" not in line:
        raise ValueError("tabs have to part the tag, the score and the text")
    tag, score, text = [*line.split("\t", 2), ""][:3]
    total = number(score) * (math.log(2) if tag[0] == "D" else 1)
    return [(_whole(tag[2:]), text.strip(), repr(total), total)]


LAYOUTS: dict[str, Callable[[str], list[Entry]]] = {
    layout.__name__: layout for layout in (moses, marian, nmtpy, nmtpytorch, sockeye, fairseq)
}


def fairseq_in_order(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold candidates, by sentence. They are sorted on disk.

    The versions that write `D-` lines, with the finished text, also write logarithms to base 2.
    """
    import sqlite3

    rows = (
        (line[0], float(found[1]), number, line)
        for number, line in lines
        if (found := _FAIRSEQ_CANDIDATE.match(line))
    )
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE lines (tag, sentence, number, line)")
        database.executemany("INSERT INTO lines VALUES (?, ?, ?, ?)", rows)
        yield from database.execute(
            "SELECT number, line FROM lines WHERE tag = (SELECT min(tag) FROM lines) "
            "ORDER BY sentence, number"
        )


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"{text.strip()[:40]!r} is not a number") from None


def feature_groups(field: str) -> list[tuple[str, list[float]]]:
    """`LM0= -1 TM0= -2 -3` as names with their values. Values before any name have the name ''."""
    groups: list[tuple[str, list[float]]] = []
    for token in field.split():
        name, is_named, value = token.rpartition("=")
        if is_named or not groups:
            groups.append((name, []))
        if value:
            groups[-1][1].append(number(value))
    return groups


def feature_values(field: str) -> dict[str, float]:
    """Each value under a name of its own: `LM0`, `TM0[0]`, `TM0[1]`; if unnamed `F0`, `F1`."""
    features: dict[str, float] = {}
    for name, values in feature_groups(field):
        if not values or (len(values) > 1 and is_sparse(name)):
            raise ValueError(f"the feature {name} has {len(values)} values")
        if name and len(values) == 1 and name not in features:
            features[name] = values[0]
            continue
        for key, value in zip(value_names(name, len(values)), values, strict=True):
            if key in features:
                raise ValueError(f"the feature {name} stands twice")
            features[key] = value
    return features


def value_names(name: str, count: int) -> list[str]:
    if not name:
        return [f"F{i}" for i in range(count)]
    return [name] if count == 1 else [f"{name}[{i}]" for i in range(count)]


def labelled(features: Mapping[str, float], spec: str = "") -> list[str]:
    """The reverse of `feature_values`: `TM0= -2 -3` for each feature, the dense ones first."""
    return [
        " ".join([f"{name}=", *(format(float(features[key]), spec) for key in keys)])
        for name, keys in _grouped(tuple(features))
    ]


@lru_cache(maxsize=4)
def _grouped(keys: tuple[str, ...]) -> list[tuple[str, list[str]]]:
    groups: dict[str, dict[int, str]] = {}
    for key in sorted(keys, key=is_sparse):
        name, place = found.groups() if (found := _DENSE_VALUE.fullmatch(key)) else (key, 0)
        groups.setdefault(name, {})[int(place)] = key
    return [(name, [own[i] for i in sorted(own)]) for name, own in groups.items()]


def _fields(line: str, least: int) -> list[str]:
    fields = line.split("|||")
    if len(fields) < least:
        raise ValueError(f"{least} fields between ||| are needed, and there are {len(fields)}")
    return fields


def _whole(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ValueError(f"{text.strip()[:40]!r} is not a sentence number") from None
