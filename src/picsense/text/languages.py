"""Language codes, as people type them."""

import re
from typing import NamedTuple

from picsense.errors import InputError


class Language(NamedTuple):
    name: str
    iso3: str


LANGUAGES = {
    "ar": Language("Arabic", "ara"),
    "cs": Language("Czech", "ces"),
    "da": Language("Danish", "dan"),
    "de": Language("German", "deu"),
    "en": Language("English", "eng"),
    "es": Language("Spanish", "spa"),
    "fi": Language("Finnish", "fin"),
    "fr": Language("French", "fra"),
    "hu": Language("Hungarian", "hun"),
    "it": Language("Italian", "ita"),
    "nl": Language("Dutch", "nld"),
    "pl": Language("Polish", "pol"),
    "pt": Language("Portuguese", "por"),
    "ro": Language("Romanian", "ron"),
    "ru": Language("Russian", "rus"),
    "sk": Language("Slovak", "slk"),
    "sv": Language("Swedish", "swe"),
    "tr": Language("Turkish", "tur"),
    "uk": Language("Ukrainian", "ukr"),
}
"""The languages known by name. Any other works by its code."""


def language_code(text: str) -> str:
    """The code for `de`, `DE`, `de-AT`, `deu` or `German`."""
    word = re.split("[-_]", text.strip().lower())[0]
    for code, language in LANGUAGES.items():
        if word in (language.name.lower(), language.iso3):
            return code
    if not re.fullmatch("[a-z]{2,3}", word):
        raise InputError(f"'{text}' is not a language code, such as de, fr or cs")
    return word
