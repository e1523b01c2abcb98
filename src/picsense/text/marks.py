"""What translation toolkits leave in their output by mistake: subword marks and double escapes."""

import re

_BPE = re.compile(r"(?<=\S)@@(?: |$)")
_PIECE = "\u2581"
_DOUBLE_ESCAPE = re.compile(r"&amp; ?(amp|apos|quot|lt|gt|# ?(?:91|93|124)) ?;")
# French and Italian elide a word's end, and the apostrophe stays with it. English sets it apart.
_ELISION = re.compile(r"(?<=[^\W\d_]) (?=&amp; apos ; [^\W\d_])")


def has_subword_marks(text: str) -> bool:
    return _PIECE in text or ("@@" in text and _BPE.search(text) is not None)


def join_subwords(text: str) -> str:
    """Undo BPE (`ren@@ nt`) or SentencePiece (`▁ren nt`)."""
    if _PIECE in text:
        return text.replace(" ", "").replace(_PIECE, " ").strip()
    return _BPE.sub("", text) if "@@" in text else text


def is_escaped_twice(text: str) -> bool:
    return _DOUBLE_ESCAPE.search(text) is not None


def escape_once(text: str, language: str | None = None) -> str:
    """Undo a second pass through Moses' tokeniser, which made `&amp; apos ;` of `&apos;`."""
    if language in ("fr", "it"):
        text = _ELISION.sub("", text)
    elif language == "en":
        text = re.sub(r"&amp; apos ; (?=(?:s|t|d|m|re|ve|ll)\b)", "&apos;", text)
    return _DOUBLE_ESCAPE.sub(lambda match: f"&{match[1].replace(' ', '')};", text)
