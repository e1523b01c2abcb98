"""Model combination (DeNero et al. 2010): how far each system's list agrees with a candidate."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from picsense.formats.nbest_table import TOTAL
from picsense.metrics.overlap import Bleu
from picsense.types import Candidate


def agreed(lists: Sequence[Sequence[str]], bleu: Bleu) -> list[Candidate]:
    """The texts of several systems' lists for one sentence, each once. O(texts²).

    `Words0` is how many of a text's words the first list holds, in the mean over its texts, and
    `Phrases0` the same for its 2-, 3- and 4-grams; and so on for each list. A list's r-th text
    counts 1/r, since systems' scores are on no common scale. The total is the expected sentence
    BLEU, with the same say for each list.
    """
    if not (texts := list(dict.fromkeys(chain.from_iterable(lists)))):
        return []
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
