"""How much a list has to offer at each depth, as figures and as a plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from picsense.errors import InputError, require
from picsense.formats.files import replacing
from picsense.rank.oracle import oracle_scores
from picsense.toolkit.settings import TITLES, Scoring, check_output, measure_list

_PLOTS = (".png", ".svg", ".pdf")


def oracle_file(
    nbest: Path,
    references: Sequence[Path],
    scoring: Scoring | None = None,
    *,
    metric: str = "bleu",
    format: str | None = None,
    depths: Sequence[int] | None = None,
    by_segment: bool = False,
    plot: Path | None = None,
) -> dict[int, float]:
    """The oracle's score at each of `depths`: by default 1, 2, 5, 10, … and the whole list."""
    if depths is not None and min(depths, default=0) < 1:
        raise InputError("a depth is a number of candidates, 1 or more")
    if plot:
        require("lists", "matplotlib")
        check_output(plot, nbest, *references)
        if plot.suffix.lower() not in _PLOTS:
            raise InputError(f"cannot draw {plot}: end its name in {', '.join(_PLOTS)}")
    measured = measure_list(nbest, references, metric, scoring or Scoring(), format)
    if depths is None:
        deepest = int(np.diff(measured.table.starts).max())
        steps = (digit * 10**power for power in range(len(str(deepest))) for digit in (1, 2, 5))
        depths = [*(step for step in steps if step < deepest), deepest]
    scores = oracle_scores(measured, depths, by_segment)
    if plot:
        draw_oracle(scores, TITLES[measured.metric.name], nbest.name, plot)
    return scores


def draw_oracle(scores: Mapping[int, float], metric: str, title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.6), dpi=150, layout="constrained")
    axes = figure.subplots()
    axes.plot(list(scores), list(scores.values()), marker="o")
    for point in scores.items():
        axes.annotate(f"{point[1]:.1f}", point, (0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="candidates for each sentence", ylabel=f"oracle {metric}")
    axes.set_xticks(list(scores), list(map(str, scores)))
    axes.set_title(title, parse_math=False)
    axes.minorticks_off()
    axes.margins(y=0.12)
    axes.grid(alpha=0.3)
    with replacing(path) as partial:
        figure.savefig(partial, format=path.suffix[1:].lower())
