"""A lexical translation data set (Lala and Specia 2018), as lines of JSON.

After a header come the English words with their senses, and then the labelled sentences.
"""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from picsense.errors import InputError
from picsense.formats.files import replacing
from picsense.formats.lines import read_lines
from picsense.formats.parallel import write_lines
from picsense.text.lemmas import LANGUAGES

FORMAT = 1

_KIND = "picsense sense data"


@dataclass(frozen=True)
class KnownSense:
    """One translation of an English word, with its inflections."""

    name: str
    count: int
    """How often the training text translates the word so."""
    forms: tuple[str, ...]
    """In lower case, the most frequent first."""


@dataclass(frozen=True)
class Inventory:
    language: str
    words: Mapping[str, Sequence[KnownSense]]
    """Each English word's senses, the most frequent first. Most words have only one."""

    @cached_property
    def ambiguous(self) -> dict[str, Sequence[KnownSense]]:
        return {word: senses for word, senses in self.words.items() if len(senses) > 1}

    def records(self) -> list[dict[str, Any]]:
        """For JSON, the ambiguous words first."""
        words = sorted(self.words, key=lambda word: (word not in self.ambiguous, word))
        return [{"word": word, "senses": list(map(vars, self.words[word]))} for word in words]


class Label(NamedTuple):
    place: int
    """Among the source's words, counted from 0."""
    word: str
    sense: str


@dataclass(frozen=True)
class LabelledSentence:
    line: int
    """In the corpus, counted from 1."""
    source: str
    """Lower-cased words with spaces between them, as is the target."""
    target: str
    labels: tuple[Label, ...]


class Sizes(NamedTuple):
    words: int
    senses: int
    instances: int
    sentences: int


@dataclass(frozen=True)
class SenseData:
    inventory: Inventory
    sentences: Sequence[LabelledSentence]
    """Only those with a label."""
    lines: int
    """How many the corpus has."""

    def sizes(self) -> Sizes:
        """Of the ambiguous words."""
        words = self.inventory.ambiguous
        instances = sum(len(sentence.labels) for sentence in self.sentences)
        return Sizes(len(words), sum(map(len, words.values())), instances, len(self.sentences))


def write_sense_data(path: str | os.PathLike[str], data: SenseData) -> None:
    header = {"format": FORMAT, "language": data.inventory.language, "lines": data.lines}
    records = {"kind": _KIND} | header, *data.inventory.records(), *map(vars, data.sentences)
    lines = (json.dumps(record, ensure_ascii=False) for record in records)
    with replacing(Path(path)) as partial:
        write_lines(partial, lines, compress=Path(path).suffix == ".gz")


def read_sense_data(path: str | os.PathLike[str]) -> SenseData:
    """A person may weed the file: a label goes with the word or the sense that it names."""
    rows = [(row, line) for row, line in enumerate(read_lines(Path(path)), 1) if line.strip()]
    language, lines = _read_header(path, rows[0][1] if rows else "")
    words: dict[str, Sequence[KnownSense]] = {}
    sentences = []
    for row, line in rows[1:]:
        try:
            if "word" not in (record := json.loads(line)):
                sentences.append(_parse_sentence(record, lines))
            elif record["word"] in words:
                raise ValueError(f"'{record['word']}' is listed twice")
            elif senses := parse_senses(record):
                words[record["word"]] = senses
        except (ValueError, KeyError, TypeError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            cause = error.msg if isinstance(error, json.JSONDecodeError) else cause
            raise InputError(f"{path}, line {row}: {cause}. Mend or delete the line") from None
    inventory = Inventory(language, words)
    return weeded(SenseData(inventory, sentences, lines), inventory)


def weeded(data: SenseData, inventory: Inventory) -> SenseData:
    """The data with only those labels that name a sense of an ambiguous word of `inventory`."""
    check_language(data, inventory)
    known = {(word, sense.name) for word, senses in inventory.ambiguous.items() for sense in senses}
    sentences = [
        replace(sentence, labels=labels)
        for sentence in data.sentences
        if (labels := tuple(label for label in sentence.labels if label[1:] in known))
    ]
    return SenseData(inventory, sentences, data.lines)


def check_language(data: SenseData, inventory: Inventory) -> None:
    if data.inventory.language != inventory.language:
        raise InputError(
            f"these labels are in {data.inventory.language}, but the model's senses are in "
            f"{inventory.language}. Make them with extract-senses --senses"
        )


def parse_senses(record: Mapping[str, Any]) -> list[KnownSense]:
    """The senses in one of `Inventory.records`."""
    senses = []
    for fields in record["senses"]:
        name, count, forms = fields["name"], fields["count"], fields["forms"]
        is_list = isinstance(forms, list) and forms
        if not (is_list and all(isinstance(text, str) and text for text in (name, *forms))):
            raise ValueError("a sense needs a name and a list of forms")
        if not (isinstance(count, int) and count > 0):
            raise ValueError(f"the count of '{name}' has to be a whole number above 0")
        senses.append(KnownSense(name, count, tuple(forms)))
    if len({sense.name for sense in senses}) < len(senses):
        raise ValueError("two senses have the same name")
    return sorted(senses, key=lambda sense: -sense.count)


def _read_header(path: str | os.PathLike[str], line: str) -> tuple[str, int]:
    try:
        header = json.loads(line)
        if header["kind"] == _KIND and header["format"] > FORMAT:
            raise InputError(f"{path} has format {header['format']}, which needs a newer picsense")
        if header["kind"] == _KIND and header["language"] in LANGUAGES:
            return header["language"], int(header["lines"])
    except ValueError, KeyError, TypeError:
        pass
    raise InputError(f"{path} does not start as sense data does. Make it with extract-senses")


def _parse_sentence(record: Mapping[str, Any], lines: int) -> LabelledSentence:
    labels = tuple(Label(place, word, str(sense)) for place, word, sense in record["labels"])
    source, line = str(record["source"]), record["line"]
    if not (isinstance(line, int) and 1 <= line <= lines):
        raise ValueError(f"a corpus of {lines} lines has no line {line}")
    words = source.split()
    for place, word, _ in labels:
        if place < 0 or words[place : place + 1] != [word]:
            raise ValueError(f"'{word}' is not word {place} of the source, counted from 0")
    return LabelledSentence(line, source, str(record["target"]), labels)
