"""The best systems beside WMT18's, and beside their own members."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from picsense.formats.lines import read_lines
from picsense.formats.nbest import read_nbest
from picsense.metrics.overlap import Bleu
from picsense.recipes.best_actions import task_form
from picsense.recipes.pages import NONE, Comparison, fill, table, tested

# BLEU on test2018 (Barrault et al. 2018).
_RIVALS = {
    "constrained.en-de": 32.3,
    "constrained.en-fr": 39.5,
    "constrained.en-cs": 30.2,
    "unconstrained.en-de": 38.5,
    "unconstrained.en-fr": 44.1,
}
_BLEU = Bleu(tokenized=True)


def write_page(
    output: Path,
    systems: Mapping[str, Mapping[str, Sequence[Path]]],
    outputs: Mapping[str, Mapping[str, Path]],
    ensembles: Mapping[str, Path],
    references: Mapping[str, Path],
    quick: bool,
) -> None:
    """By each system's name, its members' lists and its outputs, for val, test2016 and test2018.

    `ensembles` has WMT18's output for test2018, by language.
    `references` go by names such as `test2016.de`.
    """
    head = "", "BLEU", "WMT18's best", "lead", "over our ensemble", "METEOR", "TER"
    names = list(dict.fromkeys(name for members in systems.values() for name in members))
    scores, alone = [], []
    for system, rival in _RIVALS.items():
        members, target, label = systems[system], system[-2:], system.replace(".", ", ")
        compared = {system: outputs[system]["test2018"], "ensemble": ensembles[target]}
        test = Comparison(compared, references[f"test2018.{target}"], target)
        bleu, gain = test.score(system, "bleu"), tested(*test.gain(system, "ensemble", "bleu"))
        rest = (f"{test.score(system, metric):.2f}" for metric in ("meteor", "ter"))
        scores.append([label, f"**{bleu:.2f}**", rival, f"{bleu - rival:+.1f}", gain, *rest])
        parts = "val", "test2016"
        wanted = [line for part in parts for line in read_lines(references[f"{part}.{target}"])]
        texts = {name: _firsts(lists[:2], target) for name, lists in members.items()}
        texts[system] = [line for part in parts for line in read_lines(outputs[system][part])]
        cells = {name: f"{_BLEU.corpus_score(lines, wanted):.2f}" for name, lines in texts.items()}
        alone.append([label, *(cells.get(name, NONE) for name in (*names, system))])
    titles = "", *(f"`{name}`" for name in names), "combined"
    fill(output, "best_page.md", quick, scores=table(head, scores), alone=table(titles, alone))


def _firsts(lists: Sequence[Path], language: str) -> list[str]:
    """Each sentence's first candidate, in the references' form."""
    lines = [found[0].text for nbest in lists for found in read_nbest(nbest)]
    return task_form(language).adopt(lines)
