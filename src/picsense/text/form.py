"""The form that a corpus is in: as people write, or lower-cased and tokenised."""

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from picsense.errors import require
from picsense.text.languages import LANGUAGES
from picsense.text.moses import TaskTokenizer
from picsense.text.recasing import recase

_SAMPLE = 2000


@dataclass(frozen=True)
class Form:
    language: str | None = None
    lowercased: bool = False
    tokenised: bool = False
    escaped: bool = False
    """Whether ' and " stand as &apos; and &quot;, as Moses' tokeniser leaves them."""

    @classmethod
    def of(cls, lines: Sequence[str], language: str | None = None) -> Form:
        text = "\n".join(lines[:: len(lines) // _SAMPLE + 1])
        apart, joined = (len(re.findall(rf"(?m)\w{gap}[.,](?: |$)", text)) for gap in (" ", ""))
        tokenised = apart > joined or (not joined and "&apos;" in text)
        return cls(language, text.islower(), tokenised, tokenised and not re.search("['\"]", text))

    def spoken(self, language: str) -> Form:
        return replace(self, language=language)

    def adopt(self, lines: Sequence[str]) -> list[str]:
        """Lines in this form, whether they are in it already or as people write."""
        is_tokenised = Form.of(lines).tokenised or any("&apos;" in line for line in lines)
        form = replace(self, tokenised=False) if is_tokenised else self
        return [form.apply(line) for line in lines]

    def apply(self, text: str) -> str:
        """Text as people write it, in this form."""
        text = unicodedata.normalize("NFC", text)  # The tokeniser would cut an accent off.
        if self.tokenised:
            text = _tokeniser(self.language or "en", self.lowercased)(text)
            return text if self.escaped else html.unescape(text)
        return text.lower() if self.lowercased else text

    def undo(self, text: str, source: str) -> str:
        """A translation in this form as people write, with the names' capitals from its source."""
        if self.tokenised:
            text = _detokeniser(self.language or "en")(text.split())
        return recase(text, source, self.language) if self.lowercased else text


def language_of(path: Path) -> str | None:
    """The language in a name such as `train.de` or `val.en.gz`."""
    suffix = re.sub(r"(\.txt)?(\.gz)?$", "", path.name).rpartition(".")[2]
    return suffix if suffix in LANGUAGES else None


@cache
def _tokeniser(language: str, lowercases: bool) -> Callable[[str], str]:
    if lowercases:
        return TaskTokenizer(language)
    require("train", "sacremoses")
    from sacremoses import MosesTokenizer

    return partial(MosesTokenizer(language).tokenize, return_str=True)


@cache
def _detokeniser(language: str) -> Callable[[list[str]], str]:
    require("train", "sacremoses")
    from sacremoses import MosesDetokenizer

    return partial(MosesDetokenizer(language).detokenize, unescape=True)
