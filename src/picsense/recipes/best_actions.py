"""The steps of the best systems: making their members' lists, pooling them, and tuning."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from picsense.formats.lines import read_lines
from picsense.formats.nbest import read_nbest
from picsense.formats.nbest_table import TOTAL
from picsense.formats.weights import write_weights
from picsense.generate.lists import nbest_lists
from picsense.metrics.overlap import Bleu
from picsense.rank.risk import Risk
from picsense.recipes.actions import write
from picsense.text.form import Form
from picsense.toolkit.combining import combine
from picsense.toolkit.reranking import output_lines
from picsense.types import Candidate

_MARK = "¶"  # In no caption.


def task_form(language: str) -> Form:
    return Form(language, lowercased=True, tokenised=True, escaped=True)


def tokenise(output: Path, parts: Sequence[Path], language: str) -> None:
    """The different lines, in the form of the task's own text."""
    lines = task_form(language).adopt([line for part in parts for line in read_lines(part)])
    write(output, filter(None, dict.fromkeys(lines)))


def mark(output: Path, sources: Path) -> None:
    """So that a model can tell back-translations from people's text."""
    write(output, (f"{_MARK} {line}" for line in read_lines(sources)))


def search(output: Path, source: Path, model: Path, n: int, target: str) -> None:
    """With one short score for each candidate, since only their order will count."""

    def shortened(candidate: Candidate) -> Candidate:
        score = round(candidate.features[TOTAL], 3)
        return replace(candidate, features={"Score": score, TOTAL: score})

    lists = nbest_lists(read_lines(source), [model], n, target=target, threads=1)
    write(output, output_lines((list(map(shortened, found)) for found in lists), whole=True))


def pool(output: Path, lists: Sequence[Path], language: str) -> None:
    write(output, output_lines(combine(lists, language=language, splice=True), whole=True))


def tune(output: Path, parts: Sequence[Sequence[Path]]) -> None:
    """Each part is a list and its reference."""
    lists = [found for nbest, _ in parts for found in read_nbest(nbest)]
    references = [line for _, reference in parts for line in read_lines(reference)]
    for found in lists:
        for candidate in found:
            del candidate.features[TOTAL]
    write_weights(output, Risk().tune(lists, references, Bleu(tokenized=True)).weights)
