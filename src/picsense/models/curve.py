"""The learning curve, as a picture."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from picsense.formats.files import replacing
from picsense.models.checkpoints import Epoch


def plot_curve(epochs: Sequence[Epoch], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4))
    figure.subplots_adjust(left=0.07, right=0.98, top=0.95, bottom=0.15)
    loss, bleu = figure.subplots(1, 2)
    numbers = [epoch.number for epoch in epochs]
    loss.plot(numbers, [e.train_loss for e in epochs], ".-", label="training, with dropout")
    loss.plot(numbers, [e.valid_loss for e in epochs], ".-", label="validation")
    loss.legend(frameon=False)
    bleu.plot(numbers, [e.valid_bleu for e in epochs], ".-", color="C1")
    for axes, label in ((loss, "loss for each piece"), (bleu, "validation BLEU, greedy")):
        axes.set(xlabel="epoch", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
    with replacing(path) as partial:
        figure.savefig(partial, format="png")
