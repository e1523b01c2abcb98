"""One line of the lexicon or of a glossary. `docs/lexicon.md` describes the format."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from picsense.errors import InputError
from picsense.types import Noun

KINDS = (
    "thing", "animal", "person", "plant", "food", "substance", "body", "clothing", "vehicle",
    "building", "ground", "event",
)  # fmt: skip
GENDERS = {"de": "mfn", "fr": "mf", "cs": "mfn"}

_HEAD = re.compile(r"(?P<word>[^()]+?)\s*(?:\((?P<name>.+)\))?")
_LANGUAGE = re.compile("[a-z]{2}")
_FORMS = {
    ("de", "m"): "singular, genitive, plural",
    ("de", "n"): "singular, genitive, plural",
    ("de", "f"): "singular, plural",
    ("fr", "m"): "singular, plural",
    ("fr", "f"): "singular, plural",
}


@dataclass(frozen=True)
class Wording:
    """How one language says a sense."""

    noun: Noun
    feminine: Noun | None = None
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entry:
    """One sense of an English word, or a term to leave untranslated."""

    word: str
    name: str
    kind: str = "thing"
    rare: bool = False
    keep: bool = False
    looks: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    wordings: Mapping[str, Wording] = field(default_factory=dict, hash=False)


def headword(line: str) -> str:
    """The word that a line is about, read without parsing the rest."""
    return " ".join(line.partition("|")[0].partition("(")[0].split())


def parse_entry(line: str) -> Entry:
    head, *parts = _split(line, "|") or [""]
    if not (match := _HEAD.fullmatch(head)) or not parts:
        raise InputError("write 'word | de: m Noun, Nouns, Noun' or 'term | keep'")
    fields: dict[str, str] = {}
    for part in parts:
        key, _, value = part.partition(":")
        key = key.strip().lower()
        if key in fields:
            raise InputError(f"'{key}' is given twice")
        fields[key] = value.strip()
    kind = fields.pop("kind", "thing").lower()
    if kind not in KINDS:
        raise InputError(f"'{kind}' is not a kind; choose from {', '.join(KINDS)}")
    entry = Entry(
        word=match["word"],
        name=match["name"] or match["word"],
        kind=kind,
        rare=fields.pop("rare", None) is not None,
        keep=fields.pop("keep", None) is not None,
        looks=tuple(_split(fields.pop("looks", ""), ";")),
        cues=tuple(_split(fields.pop("cues", "").lower(), ",")),
        wordings={key: _parse_wording(key, value) for key, value in fields.items()},
    )
    if entry.keep == bool(entry.wordings):
        raise InputError(f"'{entry.word}' needs either a translation or 'keep'")
    return entry


def format_entry(entry: Entry) -> str:
    return " | ".join(entry_fields(entry))


def entry_fields(entry: Entry) -> list[str]:
    fields = [
        entry.word if entry.name == entry.word else f"{entry.word} ({entry.name})",
        f"kind: {entry.kind}" * (entry.kind != "thing"),
        "rare" * entry.rare,
        "keep" * entry.keep,
        f"looks: {'; '.join(entry.looks)}" * bool(entry.looks),
        f"cues: {', '.join(entry.cues)}" * bool(entry.cues),
    ]
    for language, wording in entry.wordings.items():
        nouns = (_format_noun(language, n) for n in (wording.noun, wording.feminine) if n)
        fields.append(f"{language}: {'; '.join([' / '.join(nouns), *wording.synonyms])}")
    return [text for text in fields if text]


def _format_noun(language: str, noun: Noun) -> str:
    names = _split(_FORMS.get((language, noun.gender), "singular"), ",")
    forms = ", ".join(getattr(noun, name) or "-" for name in names)
    return f"{noun.gender} {'*' * noun.aspirated}{forms}"


def _parse_wording(language: str, text: str) -> Wording:
    if not _LANGUAGE.fullmatch(language):
        raise InputError(f"'{language}' is none of kind, rare, keep, looks, cues or a language")
    nouns, *synonyms = _split(text, ";") or [""]
    noun, slash, feminine = nouns.partition(" / ")
    return Wording(
        noun=_parse_noun(language, noun),
        feminine=_parse_noun(language, feminine) if slash else None,
        synonyms=tuple(synonyms),
    )


def _parse_noun(language: str, text: str) -> Noun:
    gender, _, rest = text.partition(" ")
    genders = GENDERS.get(language, "mfn")
    if gender not in set(genders):
        raise InputError(f"{language}: start '{text}' with its gender, one of {', '.join(genders)}")
    layout = _FORMS.get((language, gender), "singular")
    names, values = _split(layout, ","), _split(rest.replace("*", ""), ",")
    forms = {name: value for name, value in zip(names, values, strict=False) if value != "-"}
    if len(values) != len(names) or not forms.keys() & {"singular", "plural"}:
        raise InputError(f"{language}: write '{gender} {layout}', with '-' for a missing form")
    return Noun(gender=gender, aspirated="*" in rest, **forms)


def _split(text: str, separator: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split(separator) if part.strip()]
