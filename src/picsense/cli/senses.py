"""`picsense extract-senses`, `train-senses`, `predict-senses` and `score-senses`."""

import json
import logging
import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from picsense.cli.score import Json, print_table
from picsense.cli.train import TargetLanguage, Threads
from picsense.errors import InputError

log = logging.getLogger(__name__)

app = Typer()

Features = Annotated[
    Path | None,
    Option(metavar="FILE.npy", help="For mlt: ResNet-50 features, a row for each line of text."),
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]


@app.command()
def extract_senses(
    source: Annotated[Path, Option(help="English text, raw or tokenised, a sentence a line.")],
    target: Annotated[Path, Option(help="Its German, French or Czech translation, line by line.")],
    output: Annotated[Path, Option(metavar="FILE.jsonl", help="Gets the senses and the labels.")],
    language: TargetLanguage = None,
    senses: Annotated[
        Path | None, Option(metavar="DATA", help="Label held-out text with this data's senses.")
    ] = None,
    min_count: Annotated[int, Option(help="A further sense needs so many instances.")] = 3,
    min_share: Annotated[float, Option(help="It also needs this share of its word's.")] = 0.05,
    seed: Seed = 1,
) -> None:
    """Find the English words that a parallel corpus translates in several senses, and label it."""
    from picsense.formats.sense_data import read_sense_data, write_sense_data
    from picsense.senses.learnt import extraction
    from picsense.text.languages import language_code
    from picsense.toolkit.settings import check_output

    check_output(output, source, target, senses)
    if senses:
        inventory = read_sense_data(senses).inventory
        if language and language_code(language) != inventory.language:
            raise InputError(f"{senses} has senses in {inventory.language}, but --to is {language}")
        data = extraction.label_senses(source, target, inventory)
    else:
        data = extraction.extract_senses(
            source, target, language, min_count=min_count, min_share=min_share, seed=seed
        )
    write_sense_data(output, data)
    log.info(
        "Wrote %s. Ambiguous words: %s, with %s senses. Instances: %s, in %s sentences.",
        output,
        *(f"{count:,}" for count in data.sizes()),
    )


@app.command()
def train_senses(
    data: Annotated[Path, Argument(metavar="DATA", help="What extract-senses wrote.")],
    arch: Annotated[
        str,
        Option(help="mfs (most frequent sense), lt (tagger) or mlt (tagger with the picture)."),
    ],
    output: Annotated[Path, Option(metavar="DIR", help="The model's folder.")],
    features: Features = None,
    valid: Annotated[
        Path | None,
        Option(metavar="DATA", help="Held-out data to stop by.", show_default="5% of DATA"),
    ] = None,
    valid_features: Annotated[
        Path | None, Option(metavar="FILE.npy", help="The features of the text of --valid.")
    ] = None,
    epochs: Annotated[
        int | None, Option(help="At most.", show_default="5, or up to 30 for little data")
    ] = None,
    patience: Annotated[int, Option(help="Stop after so many epochs without gain.")] = 2,
    seed: Seed = 1,
    threads: Threads = None,
) -> None:
    """Train a model that predicts how each ambiguous word is translated."""
    from picsense.formats.sense_data import read_sense_data
    from picsense.senses.learnt import training
    from picsense.senses.learnt.pictures import read_features

    lessons, checks = read_sense_data(data), read_sense_data(valid) if valid else None
    model = training.train_senses(
        lessons,
        arch,
        output,
        valid=checks,
        pictures=read_features(features, lessons.lines),
        valid_pictures=read_features(valid_features, checks.lines if checks else None),
        epochs=epochs,
        patience=patience,
        seed=seed,
        threads=threads,
    )
    if features and not model.uses_pictures:
        log.warning("%s uses no pictures. For that, choose --arch mlt.", model.arch)
    log.info("The model is in %s.", output)


@app.command()
def predict_senses(
    source: Annotated[Path, Argument(help="English text, raw or tokenised, a sentence a line.")],
    model: Annotated[Path, Option(metavar="DIR", help="What train-senses wrote.")],
    features: Features = None,
) -> None:
    """Print each sentence's predicted target words, as rerank --words reads them."""
    from picsense.formats.lines import read_lines
    from picsense.senses.learnt.model import load_sense_model
    from picsense.senses.learnt.pictures import read_features

    lines = read_lines(source)
    for line in load_sense_model(model).predicted_words(lines, read_features(features, len(lines))):
        print(line)


@app.command()
def score_senses(
    test: Annotated[
        Path,
        Argument(help="Sense data, or lines of word | translation | source | reference | picture."),
    ],
    model: Annotated[list[Path], Option(metavar="DIR", help="A sense model. Repeat for several.")],
    features: Features = None,
    images: Annotated[
        Path | None, Option(help="Where TEST names pictures: the name of each row of --features.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print the share of ambiguous words that each sense model translates rightly."""
    from picsense.senses.learnt.accuracy import accuracies_on_file
    from picsense.senses.learnt.model import load_sense_model

    results = accuracies_on_file(list(map(load_sense_model, model)), test, features, images)
    rows = [
        (str(folder), result.percent, len(result.right), result.outside, result.percent_inside)
        for folder, result in zip(model, results, strict=True)
    ]
    names = "model", "accuracy", "items", "outside", "accuracy_inside"
    if as_json:
        known = (
            [None if isinstance(x, float) and math.isnan(x) else x for x in row] for row in rows
        )
        print(json.dumps([dict(zip(names, row, strict=True)) for row in known]))
    else:
        cells = [[f"{x:.2f}" if isinstance(x, float) else str(x) for x in row] for row in rows]
        print_table([names, *cells])
