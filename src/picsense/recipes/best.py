"""Our best systems for WMT18's Task 1: unlike systems, whose lists vote on each other's texts."""

from pathlib import Path

from picsense.generate.pretrained import T5_TARGETS
from picsense.recipes import actions, best_actions
from picsense.recipes.best_members import Lists, Members
from picsense.recipes.best_page import write_page
from picsense.recipes.recipe import Recipe
from picsense.recipes.translators import TARGETS


class Best:
    def __init__(self, recipe: Recipe, page: Path) -> None:
        self._recipe = recipe
        self._parts = [recipe.part(split) for split in ("val", "test2016", "test2018")]
        systems, ensembles = {}, {}
        for target in TARGETS:
            members = Members(recipe, self._parts, target)
            lists = systems[f"constrained.en-{target}"] = members.constrained()
            first = recipe.work / "text" / f"ensemble.test2018.{target}"
            ensembles[target] = recipe.add(first, 0, actions.take_first, lists["ensemble"][-1])
            if target in T5_TARGETS:
                systems[f"unconstrained.en-{target}"] = lists | members.pretrained()
        outputs = {name: self._combine(name, lists) for name, lists in systems.items()}
        references = recipe.references(self._parts, TARGETS)
        recipe.add(page, 0.3, write_page, systems, outputs, ensembles, references, recipe.quick)

    def _combine(self, name: str, members: Lists) -> dict[str, Path]:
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
