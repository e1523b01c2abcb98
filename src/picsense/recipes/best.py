"""Our best systems for WMT18's Task 1: many models' candidates, judged by all of the models."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from picsense.generate.pretrained import T5, T5_TARGETS
from picsense.recipes import actions, best_actions
from picsense.recipes.best_page import write_page
from picsense.recipes.recipe import Part, Recipe
from picsense.recipes.translators import TARGETS, Translators

_TRANSFORMER: dict[str, Any] = {
    "sizes": {"width": 256, "hidden": 1024, "layers": 4, "heads": 4},
    "epochs": 10,
    "passes": 4,
    "learning_rate": 0.002,
    "dropout": 0.3,
    "weight_decay": 0.1,
    "consistency": 5.0,
    "average": 2,
}
_ON_MORE_TEXT = _TRANSFORMER | {
    "learning_rate": 0.003,
    "dropout": 0.2,
    "batch": 8192,
    "consistency": 3.0,
    "passes": 1,
}
_MEMBERS = {"Transformers": 2, "RightToLeft": 1, "Students": 1}
_ADAPTERS: dict[str, Any] = {
    "sizes": {"rank": 64},
    "epochs": 4,
    "batch": 3072,
    "dropout": 0.1,
    "weight_decay": 0.1,
}
_QUICK_T5 = "google-t5/t5-small"
_QUICK_ROWS = 10  # For T5, and of the descriptions.

Judges = dict[str, list[Path]]
"""Each feature's model, or the networks whose mean it is."""


class Best:
    def __init__(self, recipe: Recipe, page: Path) -> None:
        self._recipe, self._translators = recipe, Translators(recipe)
        self._train = recipe.part("train")
        self._beam = 2 if recipe.quick else 8
        if recipe.quick:
            self._train = self._train.subset("few", range(_QUICK_ROWS))
        self._parts = [recipe.part(split) for split in ("val", "test2016", "test2018")]
        self._shown: list[Path] = []
        for target in TARGETS:
            searchers = self._searchers(target)
            judges = searchers | {"Backward": [self._translators.plain(target, "en")]}
            pools = [
                [self._search(name, target, part, models) for name, models in searchers.items()]
                for part in self._parts
            ]
            lists, weights = self._system("constrained", target, pools, judges)
            if target in T5_TARGETS:
                self._unconstrained(target, lists, weights, judges)
        references = recipe.references(self._parts, TARGETS)
        shown = {path.name: path for path in self._shown}
        recipe.add(page, 0.3, write_page, shown, references, recipe.quick)

    def _searchers(self, target: str) -> Judges:
        plain = self._translators.text("en", target), 1
        teams = {
            "Transformers": (*plain, _TRANSFORMER),
            "RightToLeft": (*plain, _TRANSFORMER | {"right_to_left": True}),
            "Students": (self._more_text(target), 6, _ON_MORE_TEXT),
        }
        train = self._translators.train
        return {
            name: [
                train(f"{name.lower()}.en-{target}.{n}", "transformer", text, size, **own, seed=n)
                for n in range(1, _MEMBERS[name] + 1)
            ]
            for name, (text, size, own) in teams.items()
        } | {"Cgrus": self._translators.ensemble(target)}

    def _more_text(self, target: str) -> list[Path]:
        """The training text twice, and Task 2's descriptions with the CGRUs' translations."""
        recipe, folder = self._recipe, self._recipe.work / "text"
        english, translated = self._translators.text("en", target)
        described, teachers = self._described("en"), self._translators.ensemble(target)
        made = recipe.add(folder / f"taught.{target}", 20, actions.translate, described, teachers)
        sides = {"en": [english, english, described], target: [translated, translated, made]}
        if target == "de":  # The tag lets a model tell made English from real (Caswell 2019).
            described, back = self._described("de"), [self._translators.plain("de", "en")]
            made = recipe.add(folder / "back.en", 4, actions.translate, described, back)
            tagged = recipe.add(folder / "back.tagged.en", 0, best_actions.tag, made, "2bt")
            sides["en"].append(tagged)
            sides["de"].append(described)
        return [
            recipe.add(folder / f"more.en-{target}.{language}", 0, actions.join_lines, parts)
            for language, parts in sides.items()
        ]

    def _described(self, language: str) -> Path:
        recipe, train = self._recipe, self._train
        files = recipe.corpus.description_paths(language), recipe.corpus.path("train", language)
        output = recipe.work / "text" / f"described.{language}"
        return recipe.add(output, 0.5, best_actions.describe, *files, language, train.rows)

    def _search(self, name: str, target: str, part: Part, models: list[Path]) -> Path:
        output = self._recipe.work / "lists" / f"{name.lower()}.en-{target}.{part.name}.nbest"
        return self._translators.search(output, "en", part, models, self._beam)

    def _unconstrained(
        self, target: str, constrained: Sequence[Path], weights: Path, judges: Judges
    ) -> None:
        """A fine-tuned T5's candidates, beside the constrained system's best."""
        recipe, folder = self._recipe, self._recipe.work / "lists"
        text = [recipe.text(self._train, language, tokenized=False) for language in ("en", target)]
        t5 = self._translators.train(
            f"t5.en-{target}",
            "adapters",
            text,
            pretrained=_QUICK_T5 if recipe.quick else T5,
            **_ADAPTERS,
        )
        pools, kept = [], self._beam // 2
        for part, lists in zip(self._parts, constrained, strict=True):
            end, source = f"en-{target}.{part.name}.nbest", recipe.text(part, "en", tokenized=False)
            best = recipe.add(
                folder / f"best.{end}", 0, best_actions.take_best, lists, weights, kept
            )
            own = recipe.add(
                folder / f"t5.{end}", 5, actions.search, source, [t5], self._beam, target
            )
            pools.append([best, own])
        self._system("unconstrained", target, pools, judges | {"T5": [t5]})

    def _system(
        self, name: str, target: str, pools: Sequence[list[Path]], judges: Mapping[str, list[Path]]
    ) -> tuple[list[Path], Path]:
        """Judge each part's pool of lists, tune on the first, and choose from the others."""
        recipe, name, lists = self._recipe, f"{name}.en-{target}", []
        for part, pool in zip(self._parts, pools, strict=True):
            output = recipe.results / "lists" / f"{name}.{part.name}.nbest.gz"
            source = recipe.text(part, "en", tokenized="T5" not in judges)
            lists.append(recipe.add(output, 5, best_actions.judge, pool, source, judges, target))
        reference, weights = recipe.text(self._parts[0], target), recipe.results / f"{name}.weights"
        recipe.add(weights, 0.1, best_actions.tune, lists[0], reference, target)
        for part, nbest in zip(self._parts[1:], lists[1:], strict=True):
            output = recipe.results / f"{name}.{part.name}.txt"
            self._shown += [nbest, output]
            recipe.add(output, 0.02, actions.rerank, [nbest], target, weights=weights)
        return lists, weights
