"""The steps that train translation models on Multi30K."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from picsense.models.settings import settings_for
from picsense.recipes import actions
from picsense.recipes.recipe import Part, Recipe

TARGETS = ("de", "fr", "cs")

_EPOCH_MINUTES = {"cgru": 0.75, "adapters": 35}
_QUICK_SIZE = 16


class Translators:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._train, self._val = recipe.part("train"), recipe.part("val")

    def text(self, source: str, target: str) -> list[Path]:
        return [self._recipe.text(self._train, language) for language in (source, target)]

    def train(
        self,
        name: str,
        arch: str,
        text: Sequence[Path],
        size: float = 1,
        valid: Sequence[Path] = (),
        pretrained: str | Path | None = None,
        **changes: Any,
    ) -> Path:
        """`size` is that of the text, in training sets. `valid` defaults to all of val."""
        recipe = self._recipe
        valid = valid or [recipe.text(self._val, path.suffix[1:]) for path in text]
        settings = asdict(settings_for(arch, **changes))
        if recipe.quick:
            sizes = {name: min(size, _QUICK_SIZE) for name, size in settings["sizes"].items()}
            settings |= {"epochs": 1, "vocabulary": 500, "sizes": sizes}
        del settings["arch"]  # The step has all the rest, so that a new default makes it due.
        output, files = recipe.work / "models" / name, [*text, *valid]
        minutes = _EPOCH_MINUTES[arch] * settings["epochs"] * size
        return recipe.add(
            output, minutes, actions.train, arch, settings, files, from_model=pretrained
        )

    def phrase(self, source: str, target: str, train: Part, described: bool = True) -> Path:
        """If `described`, its language models also read Task 2's text for those pictures."""
        recipe = self._recipe
        files = [recipe.text(p, side) for p in (train, self._val) for side in (source, target)]
        more = recipe.descriptions(train, target) if described else []
        output = recipe.work / "models" / f"phrase.{source}-{target}"
        return recipe.add(output, 0.8, actions.train, "phrase", {}, files, monolingual=more)
