"""One line of the lexicon or of a glossary. `docs/lexicon.md` describes the format."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from picsense.errors import InputError
from picsense.text.languages import language_code
from picsense.types import Noun

KINDS = (
    "thing", "animal", "person", "plant", "food", "substance", "body", "clothing", "vehicle",
    "building", "ground", "event",
)  # fmt: skip
GENDERS = {"de": "mfn", "fr": "mf", "cs": "mfn"}

_ALIVE = ("animal", "person")
_HEAD = re.compile(r"(?P<word>[^()]+?)\s*(?:\((?P<name>.+)\))?")
_GENDER = re.compile(r"(?i)([mfn])\.? ")
_BEFORE_FEMININE = re.compile(r"(?i) ?/ ?(?=[mfn]\.? )")
_KEYS = ("kind", "rare", "keep", "looks", "cues")
_FLAGS = {"": True, "yes": True, "true": True, "no": False, "false": False}
_DASHES = ("-", "–", "—")
_ARTICLES = {"de": "(?:der|die|das|des) ", "fr": "(?:le|la|les|un|une|des) |l['’]"}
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
    if not parts:
        raise InputError("write 'word | de: m Singular, Genitive, Plural' or 'term | keep'")
    fields = _parse_fields(parts)
    kind = fields.pop("kind", "thing").lower()
    if kind not in KINDS:
        raise InputError(f"'{kind}' is not a kind; choose from {', '.join(KINDS)}")
    rare, keep = _pop_flag(fields, "rare"), _pop_flag(fields, "keep")
    if keep:  # Brackets are part of such a term: "Acme (Europe) Ltd".
        word = name = head
    elif match := _HEAD.fullmatch(head):
        word, name = match["word"], (match["name"] or "").strip() or match["word"]
    else:
        raise InputError(f"write '{head}' as 'word' or 'word (sense)'")
    looks, cues = _split(fields.pop("looks", ""), ";"), _split(fields.pop("cues", "").lower(), ",")
    wordings = {to: _parse_wording(to, text, kind in _ALIVE) for to, text in fields.items()}
    if keep == bool(wordings):
        raise InputError(f"'{word}' needs either a translation or 'keep'")
    return Entry(word, name, kind, rare, keep, tuple(looks), tuple(cues), wordings)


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
    return f"{noun.gender} {'*' * noun.aspirated}{forms}".lstrip()


def _parse_fields(parts: list[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for part in parts:
        label, _, value = part.partition(":")
        if (key := _parse_key(label.strip().lower())) in fields:
            raise InputError(f"'{key}' is given twice")
        fields[key] = value.strip()
    return fields


def _parse_key(label: str) -> str:
    """A field's name, or the code of a language as `--to` takes it."""
    if label in _KEYS:
        return label
    if label == "cz":
        raise InputError("the code for Czech is 'cs'")
    with suppress(InputError):
        # Longer codes would let a slip such as "cue" pass for a language.
        if " " not in label and len(code := language_code(label)) == 2:
            return code
    raise InputError(f"'{label}' is none of {', '.join(_KEYS)} or a language and a colon")


def _pop_flag(fields: dict[str, str], name: str) -> bool:
    value = fields.pop(name, "no").lower()
    if value not in _FLAGS:
        raise InputError(f"write '{name}' by itself, without '{value}'")
    return _FLAGS[value]


def _parse_wording(language: str, text: str, is_alive: bool) -> Wording:
    nouns, *synonyms = _split(text, ";") or [""]
    parts = _BEFORE_FEMININE.split(nouns, 1)
    noun, *feminine = (_parse_noun(language, part, is_alive) for part in parts)
    return Wording(noun, feminine[0] if feminine else None, tuple(synonyms))


def _parse_noun(language: str, text: str, is_alive: bool) -> Noun:
    match = _GENDER.match(text)
    gender, rest = (match[1].lower(), text[match.end() :]) if match else ("", text)
    if language in GENDERS and gender not in set(GENDERS[language]):
        genders = ", ".join(GENDERS[language])
        raise InputError(f"{language}: start '{text}' with its gender, one of {genders}")
    layout = _FORMS.get((language, gender), "singular")
    names, values = _split(layout, ","), [_bare(language, form) for form in _split(rest, ",")]
    forms = dict(zip(names, values, strict=False))
    if len(values) != len(names) or not (forms["singular"] or forms.get("plural")):
        wanted = f"{gender} {layout}".lstrip()
        raise InputError(
            f"{language}: write '{wanted}', with '-' for a missing form and ';' before a synonym"
        )
    aspirated, animate = language == "fr" and "*" in rest, (language, gender) == ("cs", "m")
    return Noun(gender=gender, aspirated=aspirated, animate=animate and is_alive, **forms)


def _bare(language: str, form: str) -> str:
    """A form without the article, which the sentence supplies. Empty for a dash."""
    form = form.replace("*", "").strip() if language == "fr" else form
    if form in _DASHES:
        return ""
    if form.startswith(_DASHES):
        raise InputError(f"{language}: write out the whole word in place of '{form}'")
    return re.sub(f"^(?:{_ARTICLES[language]})", "", form) if language in _ARTICLES else form


def _split(text: str, separator: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split(separator) if part.strip()]
