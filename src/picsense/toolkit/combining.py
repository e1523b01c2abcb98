"""Pooling several systems' lists, with what each system says of every candidate."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from picsense.errors import InputError
from picsense.metrics.overlap import Bleu
from picsense.rank.agreement import agreed
from picsense.text.form import Form
from picsense.text.languages import language_code
from picsense.toolkit.pooling import side_by_side, with_formats
from picsense.toolkit.weighting import ByScore
from picsense.types import Candidate

DEPTH = 30
MOST_POOLED = 1000

_SAMPLE = 200  # Sentences that show a list's form.


def combine(
    lists: Sequence[Path],
    *,
    language: str | None = None,
    formats: Sequence[str] = (),
    depth: int = DEPTH,
    splice: bool = False,
) -> Iterator[list[Candidate]]:
    """Each sentence's distinct candidates from the `depth` best of each list, in flat memory.

    `agreed` has their features, and what `splice` adds. They are lower-cased if any list is, and
    tokenised if any list is, which for the other lists needs the `language`.
    """
    if not 1 <= depth * len(lists) <= MOST_POOLED:
        raise InputError(
            f"give at least one list, and a --depth that pools from 1 to {MOST_POOLED:,} "
            "candidates for a sentence"
        )
    code = language_code(language) if language else None
    read = side_by_side(with_formats(lists, formats), {})
    sentences = ([_best(own, depth) for own in found] for found in read)
    head = list(islice(sentences, _SAMPLE))
    forms = [Form.of(list(chain(*own)), code) for own in zip(*head, strict=True)]
    common = _plainest(forms)
    for path, form in zip(lists, forms, strict=True):
        if common.tokenised and not form.tokenised and not code:
            raise InputError(
                f"{path} is not tokenised, and another list is. Name their language with --lang"
            )
    bleu = Bleu(common.tokenised, code or "")
    for found in chain(head, sentences):
        own = zip(found, forms, strict=True)
        alike = [[_into(common, form, text) for text in texts] for texts, form in own]
        yield agreed(alike, bleu, splice)


def _best(candidates: Sequence[Candidate], depth: int) -> list[str]:
    texts = (candidate.text for candidate in ByScore().order(candidates))
    return list(dict.fromkeys(filter(str.strip, texts)))[:depth]


def _plainest(forms: Sequence[Form]) -> Form:
    """The form that every list can be put into without a guess."""
    tokenised = [form for form in forms if form.tokenised]
    return replace(
        forms[0],
        lowercased=any(form.lowercased for form in forms),
        tokenised=bool(tokenised),
        escaped=bool(tokenised) and all(form.escaped for form in tokenised),
    )


def _into(common: Form, form: Form, text: str) -> str:
    if form.tokenised != common.tokenised:
        return common.apply(text)
    if form.escaped != common.escaped:
        text = html.unescape(text)
    return replace(common, tokenised=False).apply(text)
