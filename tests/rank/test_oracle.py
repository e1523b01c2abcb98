from itertools import islice, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsense.formats.lines import read_lines
from picsense.formats.nbest import read_nbest
from picsense.formats.nbest_table import NbestTable
from picsense.metrics.meteor.metric import Meteor
from picsense.metrics.overlap import Bleu, Chrf
from picsense.metrics.sacre import Ter
from picsense.rank.measured import MeasuredList
from picsense.rank.oracle import oracle_scores
from picsense.types import Candidate

METRICS = [Bleu(tokenized=True), Chrf(), Ter(), Meteor("de")]


def measure(lists, references, metric):
    table = NbestTable.from_candidates([list(map(Candidate, texts)) for texts in lists])
    return MeasuredList.of(table, references, metric)


@pytest.mark.parametrize("metric", METRICS, ids=lambda metric: metric.name)
def test_on_real_lists_it_finds_what_a_full_search_does(data, metric):
    found = islice(read_nbest(data / "nbest/test_2016_flickr.en-de.100best.gz"), 6)
    lists = [[candidate.text for candidate in candidates[:4]] for candidates in found]
    references = read_lines(data / "multi30k/data/task1/tok/test_2016_flickr.lc.norm.tok.de")[:6]
    rows = [metric.statistics([a], [b]) for a, b in zip(lists, references, strict=True)]
    best = min if metric.lower_is_better else max
    expected = {
        depth: best(metric.score(np.sum(list(product(*(own[:depth] for own in rows))), axis=1)))
        for depth in (1, 2, 4)
    }
    assert oracle_scores(measure(lists, references, metric), [4, 1, 2]) == pytest.approx(expected)


texts = st.lists(st.sampled_from("abc"), max_size=7).map(" ".join)


@settings(max_examples=50)
@given(st.lists(st.tuples(st.lists(texts, max_size=4), texts), min_size=1, max_size=4))
def test_a_deeper_list_never_offers_less(segments):
    lists, references = zip(*segments, ([""], "a"), strict=True)
    bleu = METRICS[0]
    measured = measure(lists, references, bleu)
    scores = list(oracle_scores(measured, [1, 2, 3, 4]).values())
    assert scores == sorted(scores)
    firsts = [next(filter(None, found), "") for found in lists]
    assert scores[0] == pytest.approx(bleu.corpus_score(firsts, references))
    by_segment = [
        max(filter(None, found), key=lambda t, r=r: bleu.segment_scores([t], [r])[0], default="")
        for found, r in zip(lists, references, strict=True)
    ]
    (paper,) = oracle_scores(measured, [4], by_segment=True).values()
    assert paper == pytest.approx(bleu.corpus_score(by_segment, references))
    assert scores[-1] >= paper
