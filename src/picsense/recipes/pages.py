"""What a page of results is made of: scores with their significance, tables and a template."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from picsense.formats.lines import read_parallel
from picsense.formats.nbest_table import Floats
from picsense.metrics.base import Metric
from picsense.metrics.significance import paired_bootstrap
from picsense.recipes.actions import write
from picsense.toolkit.settings import METRICS, Scoring

LEVEL = 0.05
NONE = "–"

_QUICK = "**This is a quick run on a few captions. Its figures mean nothing.**\n\n"


class Comparison:
    """Systems' outputs for one test set, or for some of its `rows`.

    Each metric goes by its name, and `metrics` adds others.
    """

    def __init__(
        self,
        outputs: Mapping[str, Path],
        reference: Path,
        language: str,
        metrics: Mapping[str, Metric] | None = None,
        rows: Sequence[int] | None = None,
    ) -> None:
        texts = read_parallel(reference, *outputs.values())
        if rows is not None:
            texts = [[lines[row] for row in rows] for lines in texts]
        self.references = texts[0]
        self.lines = dict(zip(outputs, texts[1:], strict=True))
        self._scoring, self._metrics = Scoring(language, tokenized=True), metrics or {}
        self._measured = cache(self._measure)

    def has(self, system: str, metric: str) -> bool:
        return system in self.lines and metric in (*METRICS, *self._metrics)

    def score(self, system: str, metric: str) -> float:
        scorer, statistics = self._measured(metric)
        return float(scorer.score(statistics[system].sum(axis=0)))

    def gain(self, system: str, baseline: str, metric: str) -> tuple[float, float]:
        """The difference in score, and its p-value."""
        scorer, statistics = self._measured(metric)
        p = paired_bootstrap(scorer, statistics[baseline], statistics[system])
        return self.score(system, metric) - self.score(baseline, metric), p

    def cell(self, system: str, baseline: str, metric: str) -> str:
        """The score, with an arrow if it is significantly above or below the baseline's."""
        return f"{self.score(system, metric):.2f}{arrow(*self.gain(system, baseline, metric))}"

    def changes(self, system: str, baseline: str) -> tuple[int, int]:
        """How many lines differ, and how many words are deleted, added or replaced."""
        pairs = zip(self.lines[baseline], self.lines[system], strict=True)
        edits = [_edited_words(old.split(), new.split()) for old, new in pairs]
        return sum(map(bool, edits)), sum(edits)

    def exact_matches(self, system: str) -> int:
        pairs = zip(self.lines[system], self.references, strict=True)
        return sum(line.split() == reference.split() for line, reference in pairs)

    def _measure(self, name: str) -> tuple[Metric, dict[str, Floats]]:
        """All systems at once, since they have most lines in common."""
        metric = self._metrics.get(name) or self._scoring.metric(name)
        lists = list(zip(*self.lines.values(), strict=True))
        rows = metric.statistics(lists, self.references).reshape(len(lists), len(self.lines), -1)
        return metric, {system: rows[:, i] for i, system in enumerate(self.lines)}


def _edited_words(old: list[str], new: list[str]) -> int:
    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return sum(max(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in edits if tag != "equal")


def arrow(gain: float, p: float) -> str:
    return "" if p >= LEVEL else " ↑" if gain > 0 else " ↓"


def tested(gain: float, p: float) -> str:
    return f"{gain:+.2f} (p = {p:.{2 if p >= 0.1 else 3}f})"


def beside(ours: str, paper: object) -> str:
    return f"{ours} *({paper})*"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def fill(output: Path, template: str, quick: bool, **parts: object) -> None:
    text = Template((files(__package__) / template).read_text("utf-8"))
    write(output, text.substitute(parts, quick=_QUICK * quick).splitlines())
