"""What a selector learns from: each sentence's candidates, marked as good or bad."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsense.errors import InputError
from picsense.types import Segment

GOOD_SHARE = 0.4
"""The paper's four of ten."""

NETWORK = "resnet50"


@dataclass(frozen=True)
class Example:
    source: str
    picture: NDArray[np.float32]
    texts: Sequence[str]
    is_good: NDArray[np.bool_]


def examples_of(
    segments: Iterable[Segment], lists: Iterable[Sequence[str]], scores: Iterable[Iterable[float]]
) -> list[Example]:
    """The pictured sentences whose candidates differ in score. Each text counts once."""
    examples = []
    for segment, texts, values in zip(segments, lists, scores, strict=True):
        scored = {text: x for text, x in zip(texts, values, strict=True) if text.strip()}
        is_good = good_ones(list(scored.values()))
        if (picture := picture_vector(segment)) is not None and is_good.any():
            examples.append(Example(segment.text, picture, list(scored), is_good))
    return examples


def good_ones(scores: Sequence[float]) -> NDArray[np.bool_]:
    """The best `GOOD_SHARE`, or the nearest number that keeps equal scores together.

    Of two numbers as near, the smaller is taken. Where all scores are equal, none is good.
    """
    values = np.round(scores, 9)
    falling = np.sort(values)[::-1]
    counts = np.flatnonzero(np.diff(falling)) + 1
    if not len(counts):
        return np.zeros(len(values), bool)
    count = counts[np.abs(counts - GOOD_SHARE * len(values)).argmin()]
    return np.asarray(values > falling[count])


def picture_vector(segment: Segment) -> NDArray[np.float32] | None:
    if segment.picture is None:
        return None
    if NETWORK not in segment.picture.features:
        raise InputError("a selector needs a picture's ResNet-50 features. Run picsense features")
    return segment.picture.features[NETWORK]
