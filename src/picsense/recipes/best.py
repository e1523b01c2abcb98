"""Our best systems for WMT18's Task 1: unlike systems, whose lists vote on each other's texts."""

from pathlib import Path

from picsense.generate.pretrained import T5, T5_TARGETS
from picsense.recipes import actions, best_actions
from picsense.recipes.best_page import write_page
from picsense.recipes.recipe import Recipe
from picsense.recipes.translators import TARGETS, Translators
from picsense.recipes.wmt18_lists import Wmt18Lists

_T5_STRIDE = {"de": 5, "fr": 2}  # It learns from every so many training captions.
_T5_VALIDATION = 200  # Captions. With one epoch, they choose nothing.
_QUICK_T5, _QUICK_T5_ROWS = "google-t5/t5-small", 10

Members = dict[str, list[Path]]
"""Each system's list for each part."""


class Best:
    def __init__(self, recipe: Recipe, page: Path) -> None:
        self._recipe, self._translators = recipe, Translators(recipe)
        self._parts = [recipe.part(split) for split in ("val", "test2016", "test2018")]
        systems: dict[str, Members] = {}
        ensembles = {}
        for target in TARGETS:
            members = systems[f"constrained.en-{target}"] = self._constrained(target)
            first = recipe.work / "text" / f"ensemble.test2018.{target}"
            ensembles[target] = recipe.add(first, 0, actions.take_first, members["ensemble"][-1])
            if target in T5_TARGETS:
                systems[f"unconstrained.en-{target}"] = members | {"t5": self._t5(target)}
        outputs = {name: self._combine(name, members) for name, members in systems.items()}
        references = recipe.references(self._parts, TARGETS)
        recipe.add(page, 0.3, write_page, systems, outputs, ensembles, references, recipe.quick)

    def _constrained(self, target: str) -> Members:
        wmt18, parts = Wmt18Lists(self._recipe), self._parts
        members = {
            "ensemble": [wmt18.ensemble(target, part) for part in parts],
            "phrase": self._phrase(target),
            "right-to-left": self._right_to_left(target),
        }
        if target == "cs":
            members["1b-baseline"] = [wmt18.baseline("en", part) for part in parts]
            members["1b-augmented"] = [wmt18.augmented(part) for part in parts]
        return members

    def _phrase(self, target: str) -> list[Path]:
        train = self._recipe.part("train")
        model = self._translators.phrase("en", target, train, described=target == "de")
        return self._lists(model, target, depth=30, minutes=0.2)

    def _right_to_left(self, target: str) -> list[Path]:
        name, text = f"right-to-left.en-{target}", self._translators.text("en", target)
        model = self._translators.train(name, "cgru", text, right_to_left=True)
        return self._lists(model, target, depth=10, minutes=0.2)

    def _t5(self, target: str) -> list[Path]:
        recipe, stride = self._recipe, _T5_STRIDE[target]
        train, val = recipe.part("train"), self._parts[0]
        places = range(0, len(train.rows), stride)[: _QUICK_T5_ROWS if recipe.quick else None]
        train = train.subset(f"train-by-{stride}", places)
        val = val.subset("val-start", range(len(val.rows))[:_T5_VALIDATION])
        text, valid = (
            [recipe.text(part, language, tokenized=False) for language in ("en", target)]
            for part in (train, val)
        )
        model = self._translators.train(
            f"t5.en-{target}",
            "adapters",
            text,
            1 / stride,
            valid,
            _QUICK_T5 if recipe.quick else T5,
            sizes={"rank": 32},
            epochs=1,
            learning_rate=0.003,
        )
        return self._lists(model, target, depth=6, minutes=2, tokenized=False)

    def _lists(
        self, model: Path, target: str, depth: int, minutes: float, tokenized: bool = True
    ) -> list[Path]:
        """Kept among the results, so that a new member needs no other member's model."""
        recipe, lists = self._recipe, []
        for part in self._parts:
            source = recipe.text(part, "en", tokenized)
            output = recipe.results / "lists" / f"{model.name}.{part.name}.nbest.gz"
            recipe.add(output, minutes, best_actions.search, source, model, depth, target)
            lists.append(output)
        return lists

    def _combine(self, name: str, members: Members) -> dict[str, Path]:
        """Tune on all parts but the last. Gives the output for each part, by its name."""
        recipe, target, pools = self._recipe, name[-2:], {}
        for part, *lists in zip(self._parts, *members.values(), strict=True):
            output = recipe.work / "lists" / f"{name}.{part.name}.nbest"
            pools[part.name] = recipe.add(output, 0.1, best_actions.pool, lists, target)
        tuning = [[pools[part.name], recipe.text(part, target)] for part in self._parts[:-1]]
        weights = recipe.add(recipe.results / f"{name}.weights", 0.1, best_actions.tune, tuning)
        return {
            part: recipe.add(
                recipe.results / f"{name}.{part}.txt",
                0.02,
                actions.rerank,
                [pool],
                target,
                weights=weights,
            )
            for part, pool in pools.items()
        }
