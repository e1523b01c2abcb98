"""The WMT16 paper's table and counts, and the controls that it lacks."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from picsense.metrics.meteor.metric import Meteor
from picsense.recipes.actions import read_json
from picsense.recipes.pages import LEVEL, Comparison, beside, fill, listed, table, tested

CONTROLS = {"vec": "retuned", "prob": "retuned", "crossed": "retuned", "siglip": "lexicon"}
"""Each variant with pictures, and the one that is the same without them."""

_PAIRS = {"en-de": "de", "de-en": "en"}
# The paper's METEOR without and with -norm, its changed segments, and its exact matches.
_PAPER = {
    ("en-de", "baseline"): (52.5, 57.3, 0, 0),
    ("en-de", "reranked"): (52.6, 57.4, 260, 37),
    ("de-en", "baseline"): (36.3, 39.8, 0, 0),
    ("de-en", "reranked"): (36.5, 40.1, 260, 37),
}


def write_page(
    output: Path,
    results: Mapping[str, Path],
    references: Mapping[str, Path],
    pictured: Sequence[int],
    sizes: Sequence[int],
    quick: bool,
) -> None:
    """`results` go by file name, `references` by language. `pictured` are rows of test2016."""
    whole, seen, tuning = {}, {}, {}
    for pair, target in _PAIRS.items():
        end = f".{pair}.test2016.txt"
        outputs = {name.removesuffix(end): p for name, p in results.items() if name.endswith(end)}
        two = {system: outputs[system] for system in ("baseline", "reranked")}
        whole[pair] = Comparison(
            two, references[target], target, {"norm": Meteor(target, norm=True)}
        )
        seen[pair] = Comparison(outputs, references[target], target, rows=pictured)
        tuning[pair] = read_json(results[f"tuning.{pair}.json"])
    fill(
        output,
        "wmt16_page.md",
        quick,
        modules=", and ".join(f"{listed(Meteor(t).modules)} for {p}" for p, t in _PAIRS.items()),
        size=f"{len(whole['en-de'].references):,}",
        chosen=listed([f"`{tuning[pair]['chosen']}` for {pair}" for pair in _PAIRS]),
        scores=table(
            ("", "", "METEOR", "with `-norm`", "changed segments", "exact matches", "BLEU"),
            _scores(whole),
        ),
        verdict=_verdict(seen),
        tuning=f"{sizes[0]:,}",
        choosing=f"{sizes[1]:,}",
        pictured=f"{len(pictured):,}",
        variants=table(
            ("", "", "tuning", "validation", "METEOR", "BLEU", "over its control", "lines"),
            _variants(seen, tuning),
        ),
    )


def _scores(whole: Mapping[str, Comparison]) -> Iterator[list[str]]:
    for (pair, system), paper in _PAPER.items():
        found = whole[pair]
        meteor, norm, bleu = (found.cell(system, "baseline", m) for m in ("meteor", "norm", "bleu"))
        counts = found.changes(system, "baseline")[0], found.exact_matches(system)
        ours = meteor, norm, *map(str, counts)
        yield [pair * (system == "baseline"), system, *map(beside, ours, paper, strict=True), bleu]


def _variants(seen: Mapping[str, Comparison], tuning: Mapping[str, Any]) -> Iterator[list[str]]:
    for pair, found in seen.items():
        for system in tuning[pair]["tuning"]:
            controlled = ["", ""]
            if system in CONTROLS:
                gain, changes = (
                    found.gain(system, CONTROLS[system], "meteor"),
                    found.changes(system, CONTROLS[system]),
                )
                controlled = [tested(*gain), str(changes[0])]
            yield [
                pair * (system == "baseline"),
                system,
                *(f"{tuning[pair][part][system]:.2f}" for part in ("tuning", "choosing")),
                *(found.cell(system, "baseline", metric) for metric in ("meteor", "bleu")),
                *controlled,
            ]


def _verdict(seen: Mapping[str, Comparison]) -> str:
    sentences = ["It counts as help where a variant's METEOR is significantly above its control's."]
    for pair, found in seen.items():
        gains = {s: found.gain(s, c, "meteor") for s, c in CONTROLS.items() if s in found.lines}
        helped = [f"`{system}`" for system, (gain, p) in gains.items() if gain > 0 and p < LEVEL]
        sentences.append(
            f"In {pair} it helps through {listed(helped)}."
            if helped
            else f"**In {pair} the picture does not help**, in any variant."
        )
    return "\n".join(sentences)
