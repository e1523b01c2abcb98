"""The best systems beside WMT18's, and what each of their models is worth."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from picsense.formats.lines import read_lines
from picsense.formats.nbest import read_nbest
from picsense.formats.nbest_table import TOTAL
from picsense.recipes.pages import NONE, Comparison, beside, fill, table
from picsense.recipes.translators import TARGETS
from picsense.toolkit.settings import Scoring

# BLEU on test2018 (Barrault et al. 2018).
_RIVALS = {
    "constrained": {"de": 32.3, "fr": 39.5, "cs": 30.2},
    "unconstrained": {"de": 38.5, "fr": 44.1},
}


def write_page(
    output: Path, results: Mapping[str, Path], references: Mapping[str, Path], quick: bool
) -> None:
    """`results` go by file name, and `references` by names such as `test2016.de`."""
    head = ("", "", "BLEU on test2018", "lead", "METEOR", "TER", "BLEU on test2016")
    alone = {
        (system, target): _alone(
            results[f"{system}.en-{target}.test2016.nbest.gz"],
            references[f"test2016.{target}"],
            target,
        )
        for system, rivals in _RIVALS.items()
        for target in rivals
    }
    judges = list(dict.fromkeys(name for scores in alone.values() for name in scores))
    rows = (
        [system, f"en-{target}", *(scores.get(name, NONE) for name in judges)]
        for (system, target), scores in alone.items()
    )
    fill(
        output,
        "best_page.md",
        quick,
        scores=table(head, _scores(results, references)),
        alone=table(("", "", *(f"`{name}`" for name in judges)), rows),
    )


def _scores(results: Mapping[str, Path], references: Mapping[str, Path]) -> Iterator[list[str]]:
    for system, rivals in _RIVALS.items():
        for target, rival in rivals.items():
            new, old = (
                Comparison(
                    {system: results[f"{system}.en-{target}.{test}.txt"]},
                    references[f"{test}.{target}"],
                    target,
                )
                for test in ("test2018", "test2016")
            )
            bleu = new.score(system, "bleu")
            rest = new.score(system, "meteor"), new.score(system, "ter"), old.score(system, "bleu")
            cells = beside(f"{bleu:.2f}", rival), f"{bleu - rival:+.1f}"
            yield [
                system * (target == TARGETS[0]),
                f"en-{target}",
                *cells,
                *map("{:.2f}".format, rest),
            ]


def _alone(nbest: Path, reference: Path, language: str) -> dict[str, str]:
    """BLEU when one judge chooses from the pool, by its score for each word."""
    lists, references = list(read_nbest(nbest)), read_lines(reference)
    metric, scores = Scoring(language, tokenized=True).metric("bleu"), {}
    for name in lists[0][0].features:
        if name not in ("Words", "Backward", TOTAL):
            chosen = [
                [max(pool, key=lambda c: c.features[name] / (c.features["Words"] + 1)).text]
                for pool in lists
            ]
            scores[name] = f"{metric.score(metric.statistics(chosen, references).sum(axis=0)):.2f}"
    return scores
