"""What toolkits and editors leave in text by mistake, such as subword marks and double escapes."""

import re
import unicodedata

_BPE = re.compile(r"(?<=\S)@@(?: |$)")
_PIECE = "\u2581"
_FIXED_SPACE = re.compile("[\u00a0\u202f]")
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


def is_decomposed(text: str) -> bool:
    """Whether an accent stands apart from its letter, as macOS may save it."""
    return not unicodedata.is_normalized("NFC", text)


def has_no_break_space(text: str) -> bool:
    return _FIXED_SPACE.search(text) is not None


def mended(text: str, language: str | None = None) -> str:
    """The text without any of this module's faults."""
    text = _FIXED_SPACE.sub(" ", unicodedata.normalize("NFC", text))
    return escape_once(join_subwords(text), language)
