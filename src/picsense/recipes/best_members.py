"""The unlike systems that the best ones are made of, up to their n-best lists."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from picsense.generate.pretrained import T5
from picsense.recipes import actions, best_actions
from picsense.recipes.recipe import Part, Recipe
from picsense.recipes.translators import Translators
from picsense.recipes.wmt18_lists import Wmt18Lists

_COPIES = 4  # Of the real pairs, beside back-translated ones that hold four times their text.
_T5_STRIDE = {"de": 5, "fr": 2}  # A round of fine-tuning reads every so many training captions.
_T5_VALIDATION = 200  # Captions. With one epoch, they choose nothing.
_QUICK_T5, _QUICK_T5_ROWS = "google-t5/t5-small", 10

Lists = dict[str, list[Path]]
"""Each member's list for each part."""


class Members:
    def __init__(self, recipe: Recipe, parts: Sequence[Part], target: str) -> None:
        self._recipe, self._parts, self._target = recipe, parts, target
        self._translators, self._wmt18 = Translators(recipe), Wmt18Lists(recipe)
        self._train = recipe.part("train")
        self._text = self._translators.text("en", target)

    def constrained(self) -> Lists:
        wmt18, parts, target = self._wmt18, self._parts, self._target
        phrase = self._translators.phrase("en", target, self._train, described=target == "de")
        members = {
            "ensemble": [wmt18.ensemble(target, part) for part in parts],
            "phrase": self._lists(phrase, depth=30),
        }
        members |= self._cgru("right-to-left", self._text, right_to_left=True)
        if target == "de":
            members |= self._cgru(
                "back-translated",
                self._with_descriptions(),
                size=_COPIES + 4,
                epochs=3,
                dropout=0.15,
                weight_decay=0.07,
                average=1,
                vocabulary=8000,
            )
        if target == "cs":
            members |= self._cgru("short-pieces", self._text, vocabulary=3000, seed=6)
            members["1b-baseline"] = [wmt18.baseline("en", part) for part in parts]
            members["1b-augmented"] = [wmt18.augmented(part) for part in parts]
        return members

    def pretrained(self) -> Lists:
        models = {"t5": self._t5("t5", _QUICK_T5 if self._recipe.quick else T5, start=0)}
        if self._target == "fr":
            models["t5-more"] = self._t5("t5-more", models["t5"], start=1)
        return {
            name: self._lists(model, depth=6, minutes=2, tokenized=False)
            for name, model in models.items()
        }

    def _cgru(self, name: str, text: Sequence[Path], **changes: Any) -> Lists:
        model = self._translators.train(f"{name}.en-{self._target}", "cgru", text, **changes)
        return {name: self._lists(model, depth=10)}

    def _with_descriptions(self) -> list[Path]:
        """The training text, then Task 2's descriptions beside a model's English for them."""
        recipe, target, folder = self._recipe, self._target, self._recipe.work / "text"
        five, backward = recipe.descriptions(self._train, target), self._wmt18.plain(target, "en")
        real = recipe.add(folder / f"described.{target}", 0.1, best_actions.tokenise, five, target)
        made = recipe.add(folder / "described.en", 2, actions.translate, real, [backward])
        marked = recipe.add(folder / "described.marked.en", 0, best_actions.mark, made)
        return [
            recipe.add(
                folder / f"mixed{own.suffix}", 0, actions.join_lines, [own] * _COPIES + [more]
            )
            for own, more in zip(self._text, (marked, real), strict=True)
        ]

    def _t5(self, name: str, pretrained: str | Path, start: int) -> Path:
        recipe, stride, val = self._recipe, _T5_STRIDE[self._target], self._recipe.part("val")
        places = range(start, len(self._train.rows), stride)
        train = self._train.subset(
            f"train-by-{stride}" + (f"-from-{start}" if start else ""),
            places[: _QUICK_T5_ROWS if recipe.quick else None],
        )
        val = val.subset("val-start", range(len(val.rows))[:_T5_VALIDATION])
        text, valid = (
            [recipe.text(part, language, tokenized=False) for language in ("en", self._target)]
            for part in (train, val)
        )
        return self._translators.train(
            f"{name}.en-{self._target}",
            "adapters",
            text,
            1 / stride,
            valid,
            pretrained,
            sizes={"rank": 32},
            epochs=1,
            learning_rate=0.003,
        )

    def _lists(
        self, model: Path, depth: int, minutes: float = 0.2, tokenized: bool = True
    ) -> list[Path]:
        """Kept among the results, so that a new member needs no other member's model."""
        recipe, lists = self._recipe, []
        for part in self._parts:
            source = recipe.text(part, "en", tokenized)
            output = recipe.results / "lists" / f"{model.name}.{part.name}.nbest.gz"
            recipe.add(output, minutes, best_actions.search, source, model, depth, self._target)
            lists.append(output)
        return lists
