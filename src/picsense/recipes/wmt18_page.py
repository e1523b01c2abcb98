"""Tables 1 to 5 of the WMT18 paper, from the recipe's outputs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from picsense.formats.mlt import LexicalItem, read_labelled_words, read_lexical_items
from picsense.metrics.lexical import LexicalAccuracy
from picsense.recipes.actions import read_json
from picsense.recipes.pages import (
    LEVEL,
    NONE,
    Comparison,
    arrow,
    beside,
    fill,
    listed,
    table,
    tested,
)
from picsense.text.lemmas import lemmas
from picsense.toolkit.oracle import oracle_file
from picsense.toolkit.settings import Scoring

_LANGUAGES = {"de": "German", "fr": "French", "cs": "Czech"}
_TASK1 = ("ensemble", "mfs", "lt", "mlt", "mlt-shuffled")
_TASK1B = ("baseline", "con", "mlt", "mlt-shuffled", "augmented", "arnn", "arf")
_SETS = ("test2017flickr", "test2017mscoco", "test2016", "train", "val")
_METRICS = ("meteor", "bleu", "ter")
_TEST2018_LINES = 1071

# The paper's figures, in the order of our columns.
_ORACLE = {"de": (48.36, 61.85, 13.49), "fr": (64.91, 76.87, 11.96), "cs": (33.87, 44.71, 10.84)}
_SIZES = {"de": (745, 4.09, 53_868), "fr": (661, 2.98, 44_779), "cs": (3_217, 5.15, 187_495)}
_ACCURACY = {
    ("de", "mfs"): (60.47, 52.49, 65.34, 68.93, 70.25),
    ("de", "lt"): (61.40, 57.22, 69.61, 79.71, 67.77),
    ("de", "mlt"): (59.68, 57.48, 69.79, 80.18, 68.85),
    ("fr", "mfs"): (77.29, 67.12, 77.73, 78.38, 79.33),
    ("fr", "lt"): (76.83, 70.52, 80.35, 88.05, 81.15),
    ("fr", "mlt"): (75.20, 70.75, 80.43, 88.44, 80.87),
}
_SCORES = {
    ("de", "ensemble"): (50.7, 30.9, 52.4, 44.41),
    ("de", "mfs"): (50.7, 30.3, 53.1, 48.32),
    ("de", "lt"): (50.7, 30.5, 53.0, 48.04),
    ("de", "mlt"): (50.7, 30.4, 52.9, 48.32),
    ("fr", "ensemble"): (59.8, 38.9, 41.2),
    ("fr", "mfs"): (59.7, 38.8, 41.6),
    ("fr", "lt"): (59.8, 38.8, 41.5),
    ("fr", "mlt"): (59.8, 38.9, 41.5),
    ("cs", "ensemble"): (29.4, 29.0, 51.1),
    ("cs", "mfs"): (29.2, 27.8, 52.4),
    ("cs", "lt"): (29.1, 28.3, 51.7),
    ("cs", "mlt"): (29.1, 28.2, 51.7),
}
_CHANGES = {
    "de": ("189 / 239", "149 / 200", "148 / 189"),
    "fr": ("163 / 244", "127 / 180", "129 / 192"),
    "cs": ("484 / 649", "100 / 124", "124 / 148"),
}
_SCORES_1B = {
    "1b-baseline": (26.8, 23.6, 54.2),
    "1b-con": (27.6, 24.7, 52.1),
    "1b-mlt": (27.5, 24.5, 52.5),
    "1b-arnn": (27.5, 25.2, 53.9),
    "1b-arf": (27.1, 24.1, 54.6),
}

_Tests = Mapping[tuple[str, str], Comparison]
"""By test set and target language."""


def write_page(
    output: Path,
    results: Mapping[str, Path],
    references: Mapping[str, Path],
    labels: Mapping[str, Path],
    pictures: Sequence[str],
    pictured: int,
    quick: bool,
) -> None:
    """`results` go by file name, the other files by names such as `val.de`."""
    tests = {}
    for test in ("test2018", "test2016"):
        for target in _LANGUAGES:
            key, end = f"{test}.{target}", f".en-{target}.{test}.txt"
            outputs = {
                name.removesuffix(end): p for name, p in results.items() if name.endswith(end)
            }
            lexical = (
                {"lta": _lexical(labels[key], test, target, pictures)} if key in labels else {}
            )
            tests[test, target] = Comparison(outputs, references[key], target, lexical)
    senses = {target: read_json(results[f"senses.en-{target}.json"]) for target in _LANGUAGES}
    gains = list(_picture_gains(tests, senses))
    fill(
        output,
        "wmt18_page.md",
        quick,
        none=NONE,
        pictured=f"{pictured:,}",
        verdict=_verdict(gains),
        controls=table(
            ("test2016", "measure", "MLT less LT", "MLT less shuffled"),
            [
                (where, what, *(tested(*g) if g else NONE for g in two))
                for where, what, two in gains
            ],
        ),
        oracle=table(("", "first", "oracle", "difference"), _oracle(results, references)),
        accuracy=table(("", "", *_SETS), _accuracy(senses)),
        sizes=table(("", "ambiguous words", "senses a word", "instances"), _sizes(senses)),
        task1="\n\n".join(
            table((test, "", "METEOR", "BLEU", "TER", "LTA"), _task1(tests, test))
            for test in ("test2018", "test2016")
        ),
        changes=table(("", "", "MFS", "LT", "MLT"), _changes(tests)),
        task1b=table(("", "", "METEOR", "BLEU", "TER"), _task1b(tests)),
    )


def _lexical(path: Path, test: str, language: str, pictures: Sequence[str]) -> LexicalAccuracy:
    if test == "test2018":
        return LexicalAccuracy(read_lexical_items(path, _TEST2018_LINES))

    def spread(words: Iterable[str]) -> frozenset[str]:
        return frozenset(form for word in words for form in (word, *lemmas(word, language)))

    rows = {name: row for row, name in enumerate(pictures)}
    items = [
        LexicalItem(item.word, spread(item.translations), rows[item.picture])
        for item in read_labelled_words(path)
        if item.picture in rows
    ]
    return LexicalAccuracy(items, lambda line: " ".join(spread(line.split())))


_Gain = tuple[float, float]
_Gains = tuple[str, str, tuple[_Gain | None, _Gain]]


def _picture_gains(tests: _Tests, senses: Mapping[str, Any]) -> Iterator[_Gains]:
    """Where, by what measure, and MLT's gains over LT and over itself with shuffled pictures."""
    for target, language in _LANGUAGES.items():
        if found := senses[target]["sets"].get("test2016"):
            gains = _sense_gain(found, "mlt", "lt"), _sense_gain(found, "mlt", "mlt-shuffled")
            yield language, "sense accuracy", gains
        test = tests["test2016", target]
        for metric in ("meteor", "bleu"):
            gains = test.gain("mlt", "lt", metric), test.gain("mlt", "mlt-shuffled", metric)
            yield language, metric.upper(), gains
    for metric in ("meteor", "bleu"):
        gain = tests["test2016", "cs"].gain("1b-mlt", "1b-mlt-shuffled", metric)
        yield "Task 1b", metric.upper(), (None, gain)


def _verdict(gains: Sequence[_Gains]) -> str:
    helped = [
        (where, what)
        for where, what, two in gains
        if all(g[0] > 0 and g[1] < LEVEL for g in two if g)
    ]
    places = list(dict.fromkeys(where for where, _, _ in gains))
    unhelped = [place for place in places if place not in dict(helped)]
    sentences = [
        "It counts as help where MLT is significantly better than both LT and itself with shuffled "
        "pictures."
    ]
    if helped:
        sentences.append(f"It helps {listed([f'{what} in {where}' for where, what in helped])}.")
    if unhelped:
        sentences.append(f"**The picture does not help in {listed(unhelped)}**, by any measure.")
    return "\n".join(sentences)


def _oracle(results: Mapping[str, Path], references: Mapping[str, Path]) -> Iterator[list[str]]:
    for target in _LANGUAGES:
        lists = results[f"ensemble.en-{target}.val.nbest.gz"]
        scoring, reference = Scoring(target, tokenized=True), references[f"val.{target}"]
        first, best = oracle_file(
            lists, [reference], scoring, metric="meteor", depths=(1, 20), by_segment=True
        ).values()
        ours = [f"{score:.2f}" for score in (first, best, best - first)]
        yield [f"en-{target}", *map(beside, ours, _ORACLE[target], strict=False)]


def _sense_gain(found: Mapping[str, Any], system: str, baseline: str) -> _Gain:
    gain = _percent(found, system) - _percent(found, baseline)
    return gain, found["p"].get(f"{system} {baseline}", 1.0)


def _percent(found: Mapping[str, Any], system: str) -> float:
    return float(100 * found["right"][system] / max(found["items"], 1))


def _accuracy(senses: Mapping[str, Any]) -> Iterator[list[str]]:
    for target in _LANGUAGES:
        sets = [senses[target]["sets"].get(name, {"right": {}}) for name in _SETS]
        for system in ("mfs", "lt", "mlt"):
            ours = [
                f"{_percent(found, system):.2f}{arrow(*_sense_gain(found, system, 'mfs'))}"
                if system in found["right"]
                else NONE
                for found in sets
            ]
            paper = [f"{x:.2f}" for x in _ACCURACY.get((target, system), ())]
            yield [f"en-{target}" * (system == "mfs"), system.upper(), *_with_paper(ours, paper)]
        counts = (f"{f['items']:,} ({f['outside']:,})" if f["right"] else NONE for f in sets)
        yield ["", "words (not ambiguous in our data)", *counts]


def _sizes(senses: Mapping[str, Any]) -> Iterator[list[str]]:
    for target in _LANGUAGES:
        sizes = senses[target]["sizes"]
        each = round(sizes["senses"] / max(sizes["words"], 1), 2)
        pairs = zip((sizes["words"], each, sizes["instances"]), _SIZES[target], strict=True)
        yield [f"en-{target}", *(beside(f"{ours:,}", f"{paper:,}") for ours, paper in pairs)]


def _task1(tests: _Tests, test: str) -> Iterator[list[str]]:
    for target in _LANGUAGES:
        found = tests[test, target]
        for system in _TASK1:
            paper = _SCORES.get((target, system), ()) if test == "test2018" else ()
            if paper or system in found.lines:
                ours = [
                    found.cell(system, "ensemble", metric) if found.has(system, metric) else NONE
                    for metric in (*_METRICS, "lta")
                ]
                yield [f"en-{target}" * (system == "ensemble"), system, *_with_paper(ours, paper)]


def _changes(tests: _Tests) -> Iterator[list[str]]:
    for (test, target), found in tests.items():
        ours = [
            "{} / {}".format(*found.changes(system, "ensemble")) if system in found.lines else NONE
            for system in ("mfs", "lt", "mlt")
        ]
        paper = _CHANGES[target] if test == "test2018" else ()
        yield [test, f"en-{target}", *_with_paper(ours, paper)]


def _task1b(tests: _Tests) -> Iterator[list[str]]:
    for test in ("test2016", "test2018"):
        found = tests[test, "cs"]
        for system in (f"1b-{name}" for name in _TASK1B):
            if system in found.lines:
                ours = [found.cell(system, "1b-baseline", metric) for metric in _METRICS]
                paper = _SCORES_1B.get(system, ()) if test == "test2016" else ()
                yield [test * (system == "1b-baseline"), system, *_with_paper(ours, paper)]


def _with_paper(ours: Sequence[str], paper: Sequence[object]) -> list[str]:
    return [*map(beside, ours, paper, strict=False), *ours[len(paper) :]]
