"""The steps of the best systems that prepare text, and that pool and judge lists."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

from picsense.formats.lines import read_lines
from picsense.formats.nbest_table import TOTAL
from picsense.generate.judges import Models
from picsense.recipes.actions import write
from picsense.text.form import Form
from picsense.text.moses import TaskTokenizer
from picsense.toolkit.reranking import Reranker, output_lines
from picsense.toolkit.rescoring import rescore
from picsense.toolkit.settings import Scoring
from picsense.toolkit.tuning import tune_file

_MOST_WORDS = 40


def describe(
    output: Path, descriptions: Sequence[Path], known: Path, language: str, rows: Sequence[int]
) -> None:
    """Task 2's descriptions of these pictures, as tokens, less those that Task 1 has."""
    seen = set(read_lines(known))
    raw = (lines[row] for lines in map(read_lines, descriptions) for row in rows)
    new = (line for line in map(TaskTokenizer(language), raw) if line not in seen)
    write(output, (line for line in new if 0 < len(line.split()) < _MOST_WORDS))


def tag(output: Path, text: Path, word: str) -> None:
    write(output, (f"{word} {line}" for line in read_lines(text)))


def judge(
    output: Path, lists: Sequence[Path], source: Path, judges: Mapping[str, Models], target: str
) -> None:
    """Pool the lists, with each judge's score under its name."""
    form = Form(target, lowercased=True, tokenised=True, escaped=True)  # The references'.
    models = list(judges.values())
    pooled = rescore(lists, source, models, target_language=target, form=form, threads=1)
    for candidate in chain.from_iterable(pooled):
        scores = candidate.features
        named = {name: round(scores[f"M{i}"], 2) for i, name in enumerate(judges)}
        candidate.features = named | {"Words": scores["Words"], TOTAL: round(scores[TOTAL], 3)}
    write(output, output_lines(pooled, whole=True))


def take_best(output: Path, nbest: Path, weights: Path, count: int) -> None:
    ranked = Reranker(weights=weights).rerank([nbest])
    write(output, output_lines((candidates[:count] for candidates in ranked), whole=True))


def tune(output: Path, nbest: Path, reference: Path, language: str) -> None:
    tune_file(nbest, [reference], output, Scoring(language, tokenized=True))
