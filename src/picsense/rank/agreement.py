"""Model combination (DeNero et al. 2010): how far each system's list agrees with a candidate."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, permutations

import numpy as np

from picsense.formats.nbest_table import TOTAL
from picsense.metrics.overlap import Bleu
from picsense.types import Candidate

_HEADS = 2  # Of each list, to splice.
_REACH = 4  # Words by which the place of a joint may differ between two texts.
_MOST_SPLICES = 200


def agreed(lists: Sequence[Sequence[str]], bleu: Bleu, splice: bool = False) -> list[Candidate]:
    """The texts of several systems' lists for one sentence, each once. O(texts²).

    `Words0` is how many of a text's words the first list holds, in the mean over its texts, and
    `Phrases0` the same for its 2-, 3- and 4-grams; and so on for each list. A list's r-th text
    counts 1/r, since systems' scores are on no common scale. The total is the expected sentence
    BLEU, with the same say for each list.

    With `splice`, there are also texts that start as one list's and end as another's. They get
    votes and cast none.
    """
    if not (texts := list(dict.fromkeys(chain.from_iterable(lists)))):
        return []
    if splice:
        heads = dict.fromkeys(text for own in lists for text in own[:_HEADS])
        texts += islice(_splices(list(heads), set(texts)), _MOST_SPLICES)
    places = {text: place for place, text in enumerate(texts)}
    says = np.zeros((len(lists), len(texts)))
    for say, own in zip(says, lists, strict=True):
        shares = 1 / np.arange(1, len(own) + 1)
        np.add.at(say, [places[text] for text in own], shares / shares.sum())
    statistics = bleu.pairwise_statistics(texts)  # (texts, references, statistics)
    expected = says @ statistics[..., 2:6]  # (texts, lists, orders)
    columns = {"Length": statistics[:, 0, 0]}
    for i in range(len(lists)):
        columns[f"Words{i}"] = expected[:, i, 0]
        columns[f"Phrases{i}"] = expected[:, i, 1:].sum(axis=1)
    columns[TOTAL] = bleu.segment_score(statistics) @ says.sum(axis=0) / says.sum()
    rows = np.column_stack(list(columns.values())).round(4).tolist()
    return [
        Candidate(text, "", rank, dict(zip(columns, row, strict=True)))
        for rank, (text, row) in enumerate(zip(texts, rows, strict=True))
    ]


def _splices(texts: Sequence[str], seen: set[str]) -> Iterator[str]:
    """New texts: one up to a word that another has too, and from there that other."""
    for first, second in permutations(map(str.split, texts), 2):
        for i, word in enumerate(first):
            for j in range(max(i - _REACH, 0), min(i + _REACH + 1, len(second))):
                if word == second[j] and (text := " ".join(first[:i] + second[j:])) not in seen:
                    seen.add(text)
                    yield text
