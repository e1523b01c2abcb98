"""Training a selector, from a list, its source, its references and its pictures' features."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from picsense.errors import InputError, require
from picsense.formats.lines import check_counts, read_lines
from picsense.formats.vectors import read_pictures
from picsense.machine import cores
from picsense.rank.learnt.embeddings import Embeddings, Subwords, Words
from picsense.rank.learnt.examples import NETWORK, Example, examples_of
from picsense.rank.learnt.forest import Forest
from picsense.rank.learnt.selector import Classifier, LearntSelector
from picsense.rank.learnt.settings import ForestSettings, Settings
from picsense.toolkit.settings import Scoring, measure_list
from picsense.types import Picture, Segment


@dataclass(frozen=True)
class Trained:
    selector: LearntSelector
    sentences: int
    """Those that have a picture, and candidates that differ in METEOR."""
    candidates: int
    accuracies: Sequence[float]
    """For each epoch of the RNN, the share of held-out pairs that it put in order."""


def train_selector(
    settings: Settings,
    nbest: Path,
    source: Path,
    references: Sequence[Path],
    features: Path | Sequence[Picture | None],
    output: Path,
    scoring: Scoring,
    *,
    model: Path | None = None,
    vectors: tuple[Path, Path] | None = None,
    format: str | None = None,
    threads: int | None = None,
    on_update: Callable[[int, int], None] = lambda done, total: None,
) -> Trained:
    """Train the forest or the RNN, whichever `settings` are for, into the folder `output`.

    Word vectors come from the folder of a translation `model`, or from the .vec files of the source
    and the target language. `features` has a row, or an item, for each sentence.
    """
    is_forest = isinstance(settings, ForestSettings)
    require("train", "safetensors", *(["sklearn"] if is_forest else []))
    if bool(model) == bool(vectors):
        raise InputError("give either --model or --vectors, for the word vectors")
    _check_folder(output)
    subwords = _subwords(model, scoring.code) if model else ()
    examples = _read_examples(nbest, source, references, features, scoring, format)
    texts = [e.source for e in examples], [text for e in examples for text in e.texts]

    def embeddings(side: int) -> Embeddings:
        return Words.read(vectors[side], texts[side]) if vectors else subwords[side]

    threads = threads or cores()
    classifier: Classifier
    accuracies: list[float] = []
    if isinstance(settings, ForestSettings):
        sides = embeddings(0), embeddings(1)
        classifier = Forest.fit(examples, *sides, settings, threads, on_update)
    else:
        from picsense.models.workers import choose_device, workers
        from picsense.rank.learnt.rnn import Rnn

        with workers(choose_device("cpu"), 1, threads):
            classifier, accuracies = Rnn.fit(examples, embeddings(1), settings, on_update)
    selector = LearntSelector(classifier, np.mean([e.picture for e in examples], axis=0))
    selector.save(output)
    return Trained(selector, len(examples), len(texts[1]), accuracies)


def _check_folder(output: Path) -> None:
    """Refuse, before the work, a result that would be lost."""
    nearest = next(path for path in (output, *output.absolute().parents) if os.path.exists(path))  # noqa: PTH110
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"cannot write to {output}. Name another folder with --output")


def _subwords(model: Path, language: str) -> Sequence[Subwords]:
    source, target = Subwords.of_model(model)
    if language and target.form.language not in (None, language):
        raise InputError(
            f"{model} translates into {target.form.language}, but --lang is {language}. "
            "Name a model for the candidates' language"
        )
    return source, target


def _read_examples(
    nbest: Path,
    source: Path,
    references: Sequence[Path],
    features: Path | Sequence[Picture | None],
    scoring: Scoring,
    format: str | None,
) -> list[Example]:
    name, pictures = "the list of pictures", features
    if isinstance(pictures, Path):
        name, pictures = str(pictures), read_pictures(pictures, NETWORK)
    lines = read_lines(source)
    if not any(map(str.strip, lines[len(pictures) :])):
        lines = lines[: len(pictures)]
    check_counts({str(source): len(lines), name: len(pictures)})
    measured = measure_list(nbest, references, "meteor", scoring, format)
    table = measured.table
    check_counts({str(nbest): len(table), str(source): len(lines)})
    scores = np.split(measured.metric.segment_score(measured.statistics), table.starts[1:-1])
    examples = examples_of(map(Segment, lines, pictures, strict=True), table.text_lists(), scores)
    if len(examples) < 2:
        raise InputError(
            f"{nbest} has too little to learn from: {len(examples)} of its sentences have both a "
            "picture and candidates that differ in METEOR. Give more pictures, or longer lists"
        )
    return examples
