"""Capitals for the output of a model that has only ever seen lower case."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from picsense.errors import require

_TOKEN = re.compile(r"\w+(?:-\w+)*|\S")
_NAME = re.compile(r"(?<=[\w,] )\w*[A-Z]\w*|\b\w+[A-Z]\w*|\bX\d+")


def recase(text: str, source: str, language: str | None) -> str:
    """Capitals at the start of sentences, on names as `source` has them, and on German nouns."""
    names = {name.lower(): name for name in _NAME.findall(source) if len(name) > 1}
    if language == "de":
        text = _with_german_nouns(text)
    elif language == "en":
        text = re.sub(r"\bi\b", "I", text)
        names = {}  # A German source would lend its nouns' capitals.
    text = re.sub(r"\w+", lambda word: names.get(word[0].lower(), word[0]), text)
    start = r"(?:^\W*|\w{3}[.!?] +)" if not source[:1].islower() else r"\w{3}[.!?] +"
    return re.sub(rf"({start})(\w)", lambda match: match[1] + match[2].upper(), text)


def _with_german_nouns(text: str) -> str:
    tokens = _TOKEN.findall(text)
    tags = iter(_tagger().tag_sent(tokens, taglevel=0, casesensitive=False) if tokens else ())

    def capitalise(token: re.Match[str]) -> str:
        is_noun = next(tags).startswith(("NN", "NE"))
        return "-".join(map(str.capitalize, token[0].split("-"))) if is_noun else token[0]

    return _TOKEN.sub(capitalise, text)


@cache
def _tagger() -> Any:
    """The Hanover Tagger (Wartena 2019)."""
    require("train", "HanTa")
    from HanTa.HanoverTagger import HanoverTagger

    # Given the bare name, it would unpickle a file of that name in the working directory.
    return HanoverTagger(str(files("HanTa") / "morphmodel_ger.pgz"))
