"""Which language a text is in, for `source=auto`."""

from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_PRIOR = 1000
"""The odds that a text is in a language that the server reads. A few words say little: without
this, nine in ten bare English nouns are taken for some other language."""


def detect(text: str, expected: Collection[str]) -> tuple[str, float]:
    """The likeliest language, and its chance in percent."""
    odds = {
        language: chance * (_PRIOR if language in expected else 1)
        for language, chance in _identifier().rank(text)
    }
    best = max(odds, key=odds.__getitem__)
    return best, round(100 * odds[best] / sum(odds.values()), 1)


@cache
def _identifier() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
