"""The steps that train networks on Multi30K and search with them."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from picsense.models.settings import settings_for
from picsense.recipes import actions
from picsense.recipes.recipe import Part, Recipe

TARGETS = ("de", "fr", "cs")
SEEDS = (1, 2, 3, 4, 5)

PLAIN: dict[str, Any] = {
    "sizes": {"width": 128, "hidden": 256},
    "learning_rate": 0.004,
    "dropout": 0.3,
    "batch": 2048,
    "weight_decay": 0.01,
}
"""The paper's network, without the lexical path. Task 1b compares such models with each other."""

_PLAIN_EPOCHS = {"cs": 10, "en": 6}  # By target language.
_EPOCH_MINUTES = {"cgru": 0.75, "transformer": 4, "adapters": 35}
_SEARCH_MINUTES = 2e-5  # For a sentence, a candidate and a model.


class Translators:
    """Recipes with one work folder share these models."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._train, self._val = recipe.part("train"), recipe.part("val")

    def text(self, source: str, target: str) -> list[Path]:
        return [self._recipe.text(self._train, language) for language in (source, target)]

    def plain(self, source: str, target: str) -> Path:
        name, text = f"plain.{source}-{target}", self.text(source, target)
        return self.train(name, "cgru", text, epochs=_PLAIN_EPOCHS[target], **PLAIN)

    def ensemble(self, target: str) -> list[Path]:
        text = self.text("en", target)
        return [self.train(f"cgru.en-{target}.{seed}", "cgru", text, seed=seed) for seed in SEEDS]

    def train(
        self,
        name: str,
        arch: str,
        text: Sequence[Path],
        size: float = 1,
        pretrained: str | None = None,
        **changes: Any,
    ) -> Path:
        """`size` is that of the text, in training sets. A `pretrained` model reads raw text."""
        recipe = self._recipe
        valid = [recipe.text(self._val, path.suffix[1:], not pretrained) for path in text]
        if recipe.quick:
            changes |= {"epochs": 1, "passes": 1, "vocabulary": 500, "sizes": None}
        settings = asdict(settings_for(arch, **changes))
        del settings["arch"]  # The step has all the rest, so that a new default makes it due.
        output, files = recipe.work / "models" / name, [*text, *valid]
        minutes = _EPOCH_MINUTES[arch] * settings["epochs"] * settings["passes"] * size
        return recipe.add(
            output, minutes, actions.train, arch, settings, files, from_model=pretrained
        )

    def search(self, output: Path, source: str, part: Part, models: list[Path], n: int) -> Path:
        text = self._recipe.text(part, source)
        minutes = _SEARCH_MINUTES * len(part.rows) * n * len(models)
        return self._recipe.add(output, minutes, actions.search, text, models, n)
