"""The list metrics against sacrebleu's public functions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import BLEU, CHRF

from picsense.formats.lines import read_lines
from picsense.formats.nbest import read_table
from picsense.metrics.overlap import Bleu, Chrf
from picsense.metrics.sacre import Ter, sacre_bleu, sacre_chrf

WORDS = ["a", "a", "b", "ä", "a.", ".a", "1,5", "1.", ",", "2-a", "&amp;", "(b)", "😀", "\u00a0"]
texts = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join)
references = st.lists(texts.filter(str.strip), min_size=1, max_size=3)


@given(st.lists(st.tuples(texts, references), min_size=1, max_size=4), st.booleans())
def test_bleu_is_sacrebleus(segments, tokenized):
    hypotheses, expected = zip(*segments, strict=True)
    options = {"tokenize": "none" if tokenized else "13a"}
    documents = [[(own + [None] * 2)[i] for own in expected] for i in range(3)]
    corpus = BLEU(**options).corpus_score(hypotheses, documents).score
    each = [BLEU(**options, effective_order=True).sentence_score(*s).score for s in segments]
    for bleu in (Bleu(tokenized), sacre_bleu(tokenized)):
        assert bleu.corpus_score(hypotheses, expected) == pytest.approx(corpus)
        assert bleu.segment_scores(hypotheses, expected) == pytest.approx(each)


@given(texts, references)
def test_chrf_is_sacrebleus(hypothesis, expected):
    score = CHRF().sentence_score(hypothesis, expected).score
    assert Chrf().corpus_score([hypothesis], [expected]) == pytest.approx(score)


@given(st.lists(texts, min_size=1, max_size=5))
def test_all_pairs_score_as_each_pair_does(found):
    for ours, theirs in ((Bleu(), BLEU(effective_order=True)), (Chrf(), CHRF())):
        expected = [[theirs.sentence_score(a, [b]).score for b in found] for a in found]
        assert ours.pairwise(found) == pytest.approx(np.array(expected))


def test_a_real_list_has_sacrebleus_statistics(data):
    lists = read_table(data / "nbest/test_2016_flickr.en-de.100best.gz").text_lists()[:200]
    expected = read_lines(data / "multi30k/data/task1/tok/test_2016_flickr.lc.norm.tok.de")[:200]
    ours, theirs = (bleu.statistics(lists, expected) for bleu in (Bleu(True), sacre_bleu(True)))
    assert np.array_equal(ours, theirs)
    many = list(dict.fromkeys(text for found in lists[:12] for text in found))
    columns = sacre_chrf().segment_scores(many, [many[-1]] * len(many))
    assert Chrf().pairwise(many)[:, -1] == pytest.approx(columns)


@pytest.mark.parametrize("metric", [Bleu(), Chrf(), sacre_bleu(), sacre_chrf(), Ter()])
def test_an_empty_side_has_the_worst_score(metric):
    scores = metric.segment_scores(["", "a dog", "", ""], ["a dog", "", "", ["", "a dog"]])
    assert scores.tolist() == [100 if metric.lower_is_better else 0] * 4
