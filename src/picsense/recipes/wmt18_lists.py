"""WMT18's translation models and their n-best lists, on which the best systems build too."""

from pathlib import Path
from typing import Any

from picsense.recipes import actions
from picsense.recipes.recipe import Part, Recipe
from picsense.recipes.translators import TARGETS, Translators

_SEEDS = (1, 2, 3, 4, 5)
_PLAIN: dict[str, Any] = {
    "sizes": {"width": 128, "hidden": 256},
    "learning_rate": 0.004,
    "dropout": 0.3,
    "batch": 2048,
    "weight_decay": 0.01,
}
"""The paper's network, without the lexical path. Task 1b compares such models with each other."""

_PLAIN_EPOCHS = {"cs": 10, "en": 6}  # By target language.
_AUGMENTED_EPOCHS = 3  # Over four times the text.
_SEARCH_MINUTES = 2e-5  # For a sentence, a candidate and a model.


class Wmt18Lists:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._translators = recipe, Translators(recipe)

    def ensemble(self, target: str, part: Part) -> Path:
        text, train = self._translators.text("en", target), self._translators.train
        models = [train(f"cgru.en-{target}.{seed}", "cgru", text, seed=seed) for seed in _SEEDS]
        depth = 20 if part.split == "val" else 10  # The paper's oracle reads that of val.
        return self._search("ensemble", "en", target, part, models, depth)

    def baseline(self, source: str, part: Part) -> Path:
        return self._search("1b-baseline", source, "cs", part, [self.plain(source, "cs")])

    def augmented(self, part: Part) -> Path:
        return self._search("1b-augmented", "en", "cs", part, [self.augmented_model()])

    def augmented_model(self) -> Path:
        """English to Czech, trained also on the other three languages put into English."""
        recipe = self._recipe
        own, czech = self._translators.text("en", "cs")
        english = [own]
        for source in TARGETS:
            output = recipe.work / "text" / f"train.from-{source}.en"
            text, model = self._translators.text(source, "en")[0], self.plain(source, "en")
            english.append(recipe.add(output, 0.8, actions.translate, text, [model]))
        joined = [
            recipe.add(recipe.work / "text" / f"augmented.{language}", 0, actions.join_lines, parts)
            for language, parts in (("en", english), ("cs", [czech] * len(english)))
        ]
        return self._translators.train(
            "augmented.en-cs", "cgru", joined, len(english), epochs=_AUGMENTED_EPOCHS, **_PLAIN
        )

    def plain(self, source: str, target: str) -> Path:
        name, text = f"plain.{source}-{target}", self._translators.text(source, target)
        return self._translators.train(name, "cgru", text, epochs=_PLAIN_EPOCHS[target], **_PLAIN)

    def _search(
        self, system: str, source: str, target: str, part: Part, models: list[Path], n: int = 10
    ) -> Path:
        recipe = self._recipe
        home = recipe.work if part.split == "train" else recipe.basis
        output = home / "lists" / f"{system}.{source}-{target}.{part.name}.nbest.gz"
        minutes = _SEARCH_MINUTES * len(part.rows) * n * len(models)
        return recipe.add(output, minutes, actions.search, recipe.text(part, source), models, n)
