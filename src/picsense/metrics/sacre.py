"""BLEU, chrF and TER as sacrebleu (Post 2018) computes and signs them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from picsense.errors import PicsenseError, require
from picsense.formats.nbest_table import Floats
from picsense.metrics.base import Metric

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric as Scorer
    from sacrebleu.metrics.bleu import BLEU


class Sacre(Metric):
    """Any metric of sacrebleu. `for_segments` scores single segments, where that takes another."""

    def __init__(self, name: str, scorer: Scorer, for_segments: Scorer | None = None) -> None:
        self.name = name
        self._scorer = scorer
        self._for_segments = for_segments or scorer

    def signature(self) -> str:
        """How the last statistics were made."""
        return str(self._scorer.get_signature())

    def score(self, sums: Floats) -> Floats:
        return _apply(self._scorer, sums)

    def segment_score(self, statistics: Floats) -> Floats:
        return _apply(self._for_segments, statistics)

    def _statistics(
        self, lists: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
    ) -> Floats:
        # These steps are the ones that sacrebleu's own significance tests are built from.
        scorer, rows = self._scorer, []
        prepare = scorer._preprocess_segment
        for texts, expected in zip(lists, references, strict=True):
            known = scorer._extract_reference_info([prepare(text) for text in expected])
            rows += [scorer._compute_segment_statistics(prepare(text), known) for text in texts]
        counts = set(map(len, references))
        scorer.num_refs = counts.pop() if len(counts) == 1 else -1
        return np.array(rows, float)


class Ter(Sacre):
    lower_is_better = True

    def __init__(self) -> None:
        require("lists", "sacrebleu")
        from sacrebleu.metrics.ter import TER

        super().__init__("ter", TER())

    def segment_score(self, statistics: Floats) -> Floats:
        """An empty reference gives 100 even for an empty hypothesis, which sacrebleu rewards."""
        return np.where(statistics[..., 1] > 0, self.score(statistics), 100.0)


def sacre_bleu(tokenized: bool = False, language: str = "") -> Sacre:
    scorers = (bleu_scorer(tokenized, language, effective) for effective in (False, True))
    return Sacre("bleu", *scorers)


def sacre_chrf() -> Sacre:
    require("lists", "sacrebleu")
    from sacrebleu.metrics.chrf import CHRF

    return Sacre("chrf", CHRF())


def bleu_scorer(tokenized: bool, language: str, effective_order: bool = False) -> BLEU:
    require("lists", "sacrebleu")
    from sacrebleu.metrics.bleu import BLEU

    try:
        if tokenized:
            return BLEU(tokenize="none", effective_order=effective_order)
        return BLEU(trg_lang=language, effective_order=effective_order)
    except RuntimeError as error:
        raise PicsenseError(
            f"BLEU needs a tokeniser for {language}. Run: pip install 'sacrebleu[{language}]'"
        ) from error


def _apply(scorer: Scorer, statistics: Floats) -> Floats:
    rows = statistics.reshape(-1, statistics.shape[-1]).tolist()
    scores = [scorer._compute_score_from_stats(row).score for row in rows]
    return np.reshape(scores, statistics.shape[:-1])
