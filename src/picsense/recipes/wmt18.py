"""Sheffield's WMT18 systems (Lala et al. 2018): Task 1 and Task 1b."""

from collections.abc import Sequence
from pathlib import Path

from picsense.recipes import actions, wmt18_actions
from picsense.recipes.recipe import Part, Recipe
from picsense.recipes.translators import TARGETS
from picsense.recipes.wmt18_lists import Wmt18Lists
from picsense.recipes.wmt18_page import write_page

_LABELLED = ("test2016", "test2017flickr", "test2017mscoco")


class Wmt18:
    def __init__(self, recipe: Recipe, page: Path) -> None:
        self._recipe, self._lists = recipe, Wmt18Lists(recipe)
        self._train, self._val, *self._tests = map(
            recipe.part, ("train", "val", "test2016", "test2018")
        )
        # No one has test2018's pictures, so the systems that need them run on test2016 alone.
        self._test2016 = self._tests[0]
        self._shown: list[Path] = []
        for target in TARGETS:
            self._task1(target)
        self._task1b()
        references = recipe.references((self._val, *self._tests), TARGETS)
        labels = {}
        for target in ("de", "fr"):
            labels[f"test2016.{target}"] = recipe.data / "mlt" / f"en{target}_test2016.txt"
            labels[f"test2018.{target}"] = (
                recipe.data / "mlt" / f"EN{target.upper()}_MLTD_test2018.txt"
            )
        files = {path.name: path for path in self._shown}, references, labels
        pictured = len(recipe.pictured(self._train))
        recipe.add(page, 0.5, write_page, *files, self._test2016.pictures, pictured, recipe.quick)

    def _task1(self, target: str) -> None:
        """An ensemble's lists, re-ranked by each sense model."""
        self._shown.append(self._lists.ensemble(target, self._val))
        for test in self._tests:
            lists = [self._lists.ensemble(target, test)]
            self._first("ensemble", target, test, lists[0])
            for arch in ("mfs", "lt"):
                self._by_senses(arch, arch, target, test, lists)
            if test is self._test2016:
                self._by_senses("mlt", "mlt", target, test, lists, [self._features(test)])
                self._by_senses("mlt-shuffled", "mlt", target, test, lists, [self._shuffled()])
        self._accuracy(target)

    def _task1b(self) -> None:
        """Into Czech, from three sources."""
        for part in (self._val, *self._tests):
            three = [self._lists.baseline(source, part) for source in ("en", "de", "fr")]
            own = self._lists.augmented(part)
            if part is self._val:
                continue
            self._first("1b-baseline", "cs", part, three[0])
            self._first("1b-augmented", "cs", part, own)
            self._rerank("1b-con", "cs", part, three, method="consensus")
            if part is self._test2016:
                source, features = self._recipe.text(part, "en"), self._features(part)
                self._by_senses("1b-mlt", "mlt", "cs", part, three, [features])
                self._by_senses("1b-mlt-shuffled", "mlt", "cs", part, three, [self._shuffled()])
                for system, arch in (("1b-arf", "forest"), ("1b-arnn", "rnn")):
                    selector = self._selector(arch, self._lists.augmented_model())
                    options = {"selector": selector, "source": source, "features": [features]}
                    self._rerank(system, "cs", part, [own], **options)

    # What chooses from the lists

    def _senses(self, target: str, part: Part) -> Path:
        """The lexical translation data set. That of val has the training set's senses."""
        recipe = self._recipe
        output = recipe.work / "senses" / f"{part.name}.en-{target}.jsonl"
        text = recipe.text(part, "en"), recipe.text(part, target)
        if part is self._train:
            return recipe.add(output, 0.3, wmt18_actions.extract, *text, target)
        return recipe.add(output, 0, wmt18_actions.label, *text, self._senses(target, self._train))

    def _sense_model(self, arch: str, target: str) -> Path:
        recipe, parts = self._recipe, (self._train, self._val)
        output = recipe.work / "models" / f"{arch}.en-{target}"
        data = [self._senses(target, part) for part in parts]
        features = list(map(self._features, parts)) if arch == "mlt" else []
        minutes = 0.02 if arch == "mfs" else 1.5
        return recipe.add(
            output, minutes, wmt18_actions.train_senses, arch, data, features, recipe.quick
        )

    def _selector(self, arch: str, model: Path) -> Path:
        recipe = self._recipe
        part = self._train.subset("train-pictured", recipe.pictured(self._train))
        features = recipe.work / "features" / f"{part.name}.resnet50.npy"
        whole = self._features(self._train), "resnet50", len(self._train.rows)
        recipe.add(features, 0, actions.take_vectors, *whole, part.rows)
        lists = self._lists.augmented(part)
        files = lists, recipe.text(part, "en"), recipe.text(part, "cs"), features
        muse = [recipe.data / "muse" / f"wiki.multi.{language}.vec" for language in ("en", "cs")]
        words = muse if all(path.exists() for path in muse) else [model]
        output = recipe.work / "models" / f"{arch}.en-cs"
        return recipe.add(output, 1, wmt18_actions.train_choice, arch, files, words, recipe.quick)

    def _features(self, part: Part) -> Path:
        return self._recipe.features(part, "resnet50")

    def _shuffled(self) -> Path:
        output = self._recipe.work / "features" / "test2016.shuffled.npy"
        return self._recipe.add(output, 0, wmt18_actions.shuffle, self._features(self._test2016))

    # Results

    def _accuracy(self, target: str) -> None:
        recipe = self._recipe
        models = {arch: self._sense_model(arch, target) for arch in ("mfs", "lt", "mlt")}
        extracted = {
            part.name: (self._senses(target, part), self._features(part))
            for part in (self._train, self._val)
        }
        names = _LABELLED if target != "cs" else ()
        labelled = {name: recipe.data / "mlt" / f"en{target}_{name}.txt" for name in names}
        test = self._test2016
        pictures = test.pictures, self._features(test), self._shuffled()
        output = recipe.results / f"senses.en-{target}.json"
        self._shown.append(
            recipe.add(output, 0.2, wmt18_actions.measure, models, extracted, labelled, *pictures)
        )

    def _by_senses(
        self,
        system: str,
        arch: str,
        target: str,
        test: Part,
        lists: list[Path],
        features: Sequence[Path] = (),
    ) -> None:
        source, model = self._recipe.text(test, "en"), self._sense_model(arch, target)
        options = {"method": "wmt18", "source": source, "sense_model": model, "features": features}
        self._rerank(system, target, test, lists, **options)

    def _rerank(
        self, system: str, target: str, test: Part, lists: list[Path], **options: object
    ) -> None:
        output = self._output(system, target, test)
        self._recipe.add(output, 0.02, actions.rerank, lists, target, **options)

    def _first(self, system: str, target: str, test: Part, lists: Path) -> None:
        self._recipe.add(self._output(system, target, test), 0, actions.take_first, lists)

    def _output(self, system: str, target: str, test: Part) -> Path:
        self._shown.append(self._recipe.results / f"{system}.en-{target}.{test.name}.txt")
        return self._shown[-1]
