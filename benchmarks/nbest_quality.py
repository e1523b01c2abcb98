"""What each way of re-ranking gains on a 100-best list, on sentences that it was not tuned on.

Weights are tuned on one half of the list and applied to the other, both ways round.
"""

from itertools import product

from corpora import DATA

from picsense.formats.multi30k import Multi30k
from picsense.formats.nbest import log_probability, read_nbest
from picsense.formats.nbest_table import TOTAL
from picsense.metrics.meteor.metric import Meteor
from picsense.metrics.overlap import Bleu, Chrf
from picsense.metrics.significance import paired_bootstrap
from picsense.rank.mbr import MinimumRisk
from picsense.rank.mira import Mira
from picsense.rank.risk import Risk
from picsense.rank.selectors import Weighted
from picsense.types import Candidate


def main() -> None:
    lists = list(read_nbest(DATA / "nbest/test_2016_flickr.en-de.100best.gz"))
    references = Multi30k(DATA / "multi30k").lines("test2016", "de")
    metrics = bleu, chrf, meteor = Bleu(tokenized=True), Chrf(), Meteor("de")
    # Only the list's printed features are tuned, as by `picsense tune`.
    printed = [
        [
            Candidate(c.text, features={k: x for k, x in c.features.items() if k != TOTAL})
            for c in found
        ]
        for found in lists
    ]
    halves = {"the list's own score": [Weighted({TOTAL: 1})] * 2}
    for tuner, metric in product((Mira(), Risk()), (bleu, meteor)):
        halves[f"{type(tuner).__name__} for {metric.name}"] = [
            Weighted(tuner.tune(printed[other], references[other], metric).weights)
            for other in (slice(500, None), slice(500))
        ]
    for metric in (chrf, bleu):
        halves[f"MBR with {metric.name}"] = [MinimumRisk(metric, log_probability)] * 2
    baseline = None
    for label, selectors in halves.items():
        chosen = [[selectors[i >= 500].order(found)[0].text] for i, found in enumerate(lists)]
        statistics = [metric.statistics(chosen, references) for metric in metrics]
        baseline = baseline or statistics
        cells = (
            f"{m.name} {m.score(own.sum(0)):.2f} (p {paired_bootstrap(m, first, own):.3f})"
            for m, first, own in zip(metrics, baseline, statistics, strict=True)
        )
        print(f"{label:<26}", *cells, sep="  ")


if __name__ == "__main__":
    main()
