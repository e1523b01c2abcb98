"""Sheffield's WMT16 system (Shah et al. 2016): phrase-based lists, re-ranked with the picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from picsense.errors import InputError
from picsense.formats.lines import read_lines
from picsense.phrase.system import WEIGHTS
from picsense.recipes import actions
from picsense.recipes.pages import Comparison
from picsense.recipes.recipe import Part, Recipe
from picsense.recipes.translators import Translators
from picsense.recipes.wmt16_page import CONTROLS, write_page
from picsense.toolkit.settings import Scoring
from picsense.toolkit.tuning import tune_file

_DIRECTIONS = {
    ("en", "de"): ("retuned", "vec", "crossed", "lexicon", "siglip"),
    ("de", "en"): ("retuned", "vec", "prob", "crossed"),
}
_HELD_OUT = 1000
_DEPTH = 100


class Wmt16:
    def __init__(self, recipe: Recipe, page: Path) -> None:
        self._recipe = recipe
        train, self._val, self._test = map(recipe.part, ("train", "val", "test2016"))
        pictured = {part.name: recipe.pictured(part) for part in (train, self._val, self._test)}
        for part in (train, self._val, self._test):
            if not pictured[part.name]:
                raise InputError(recipe.lack_of_pictures(part))
        # Too few of val's pictures are to be had, so the re-ranker learns from captions that the
        # decoder has not seen, and val's only choose among the variants.
        held = pictured["train"][:: max(len(pictured["train"]) // _HELD_OUT, 4)][:_HELD_OUT]
        self._tuning = train.subset("tuning", held)
        self._train = train.subset("train", sorted(set(range(len(train.rows))).difference(held)))
        self._choosing = self._val.subset("choosing", pictured["val"])
        shown = {
            path.name: path
            for pair, names in _DIRECTIONS.items()
            for path in self._run(*pair, names)
        }
        references = {language: recipe.text(self._test, language) for language in ("de", "en")}
        sizes = [len(part.rows) for part in (self._tuning, self._choosing)]
        files = shown, references, pictured["test2016"]
        recipe.add(page, 0.2, write_page, *files, sizes, recipe.quick)

    def _run(self, source: str, target: str, variants: Sequence[str]) -> list[Path]:
        """The paper's six steps, for each variant."""
        recipe, pair = self._recipe, f"{source}-{target}"
        model = Translators(recipe).phrase(source, target, self._train)
        outputs: dict[str, dict[str, Path]] = {}
        for part in (self._tuning, self._choosing, self._test):
            lists = recipe.work / "lists" / f"{pair}.{part.name}.nbest.gz"
            recipe.add(lists, 0.1, actions.search, recipe.text(part, source), [model], _DEPTH)
            home = recipe.results if part is self._test else recipe.work / "outputs"
            names = ("baseline", *variants)
            paths = outputs[part.name] = {n: home / f"{n}.{pair}.{part.name}.txt" for n in names}
            recipe.add(paths["baseline"], 0, actions.take_first, lists)
            for variant in variants:
                weights = recipe.work / "weights" / f"{variant}.{pair}.ini"
                evidence = self._evidence(variant, part)
                if part is self._tuning:
                    reference = recipe.text(part, target)
                    recipe.add(weights, 0.1, _tune, lists, reference, target, model, **evidence)
                options = {"weights": weights, **evidence}
                recipe.add(paths[variant], 0.05, actions.rerank, [lists], target, **options)
        references = {
            part.name: recipe.text(part, target) for part in (self._tuning, self._choosing)
        }
        on_test = outputs.pop(self._test.name)
        scores = recipe.results / f"tuning.{pair}.json"
        recipe.add(scores, 0, _compare, outputs, references, target)
        reranked = recipe.results / f"reranked.{pair}.{self._test.name}.txt"
        return [*on_test.values(), scores, recipe.add(reranked, 0, _take_chosen, scores, on_test)]

    def _evidence(self, variant: str, part: Part) -> dict[str, object]:
        recipe = self._recipe
        if variant in ("lexicon", "siglip"):
            features = [recipe.features(part, "siglip")] if variant == "siglip" else []
            return {"source": recipe.text(part, "en", tokenized=False), "features": features}
        if variant in CONTROLS:
            return {"add": [variant], "features": [recipe.features(part, "vgg16")]}
        return {}


def _tune(
    output: Path, /, lists: Path, reference: Path, language: str, model: Path, **evidence: Any
) -> None:
    """For BLEU, as Moses' MIRA does."""
    scoring, start = Scoring(language, tokenized=True), model / WEIGHTS
    tune_file(lists, [reference], output, scoring, initial=start, **evidence)


def _compare(
    output: Path,
    outputs: Mapping[str, Mapping[str, Path]],
    references: Mapping[str, Path],
    language: str,
) -> None:
    """Each variant's METEOR where its weights were tuned, and where the best one is chosen."""
    scores = {}
    for part, systems in outputs.items():
        comparison = Comparison(systems, references[part], language)
        scores[part] = {system: round(comparison.score(system, "meteor"), 4) for system in systems}
    rivals = [system for system in scores["choosing"] if system in CONTROLS]
    actions.write_json(output, scores | {"chosen": max(rivals, key=scores["choosing"].__getitem__)})


def _take_chosen(output: Path, scores: Path, outputs: Mapping[str, Path]) -> None:
    actions.write(output, read_lines(outputs[actions.read_json(scores)["chosen"]]))
