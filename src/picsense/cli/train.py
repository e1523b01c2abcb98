"""`picsense train`, `picsense nbest` and `picsense rescore`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from picsense.cli.lists import Format, Lists
from picsense.errors import InputError

log = logging.getLogger(__name__)

app = Typer()

_NAMED = "from the file's name"
SourceLanguage = Annotated[
    str | None, Option("--from", metavar="LANG", help="The source language.", show_default=_NAMED)
]
TargetLanguage = Annotated[
    str | None, Option("--to", metavar="LANG", help="The target language.", show_default=_NAMED)
]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
Threads = Annotated[int | None, Option(min=1, help="CPU threads.", show_default="all cores")]

_TUNING = "Settings, whose defaults suit each architecture"


@app.command()
def train(
    source: Annotated[Path, Option(help="The training text, a sentence a line.")],
    target: Annotated[Path, Option(help="Its translation, line by line.")],
    valid_source: Annotated[Path, Option(help="Text held out for validation.")],
    valid_target: Annotated[Path, Option(help="Its translation.")],
    output: Annotated[Path, Option(metavar="DIR", help="The model's folder.")],
    arch: Annotated[
        str | None, Option(help="cgru, transformer or phrase.", show_default="transformer")
    ] = None,
    from_model: Annotated[
        str | None, Option(help="Fine-tune this T5 or Marian model: a hub name or a folder.")
    ] = None,
    monolingual: Annotated[
        list[Path] | None,
        Option(help="More text in the target language, for --arch phrase. May be repeated."),
    ] = None,
    source_language: SourceLanguage = None,
    target_language: TargetLanguage = None,
    device: Device = "auto",
    threads: Threads = None,
    right_to_left: Annotated[
        bool, Option("--right-to-left", help="Write from the end: a second opinion for rescore.")
    ] = False,
    epochs: Annotated[int | None, Option(help="At most.", rich_help_panel=_TUNING)] = None,
    patience: Annotated[
        int | None, Option(help="Stop after so many epochs without gain.", rich_help_panel=_TUNING)
    ] = None,
    learning_rate: Annotated[
        float | None, Option(help="At its peak.", rich_help_panel=_TUNING)
    ] = None,
    dropout: Annotated[float | None, Option(help="From 0 to 1.", rich_help_panel=_TUNING)] = None,
    weight_decay: Annotated[float | None, Option(help="AdamW's.", rich_help_panel=_TUNING)] = None,
    consistency: Annotated[
        float | None, Option(help="R-Drop's α. Doubles the time.", rich_help_panel=_TUNING)
    ] = None,
    batch: Annotated[
        int | None, Option(help="Subwords in an update.", rich_help_panel=_TUNING)
    ] = None,
    vocabulary: Annotated[
        int | None, Option(help="Subwords for both languages.", rich_help_panel=_TUNING)
    ] = None,
    distortion: Annotated[
        int | None, Option(help="How many words a phrase may jump.", rich_help_panel=_TUNING)
    ] = None,
    seed: Annotated[
        int | None, Option(help="Another gives another model.", rich_help_panel=_TUNING)
    ] = None,
) -> None:
    """Train a translation model, or fine-tune one. The same command resumes a stopped run."""
    from picsense.cli.display import progress_bar
    from picsense.generate import training
    from picsense.models.settings import settings_for

    if arch and from_model:
        raise InputError("--from-model keeps that model's architecture, so leave out --arch")
    settings = settings_for(
        "adapters" if from_model else arch or "transformer",
        epochs=epochs,
        patience=patience,
        learning_rate=learning_rate,
        dropout=dropout,
        weight_decay=weight_decay,
        consistency=consistency,
        right_to_left=right_to_left or None,
        batch=batch,
        vocabulary=vocabulary,
        distortion=distortion,
        seed=seed,
    )
    with progress_bar("Training") as advance:
        result = training.train(
            settings,
            source,
            target,
            valid_source,
            valid_target,
            output,
            from_model=from_model,
            monolingual=monolingual or (),
            source_language=source_language,
            target_language=target_language,
            device=device,
            threads=threads,
            on_update=advance,
        )
    minutes = result.epochs[-1].seconds / 60
    log.info(
        "The model is in %s: validation BLEU %.1f, after %.1f minutes.",
        output,
        result.valid_bleu,
        minutes,
    )
    if (before := getattr(result, "bleu_before", None)) is not None:
        advice = " That is no worse: keep it, or give more text." * (before >= result.valid_bleu)
        log.info("%s itself scores %.1f.%s", from_model, before, advice)


@app.command()
def nbest(
    source: Annotated[Path, Argument(help="The text to translate, a sentence a line.")],
    model: Annotated[
        list[str],
        Option(help="A model's folder, or a T5 or Marian model. Several networks are an ensemble."),
    ],
    members: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    n: Annotated[int, Option("-n", help="Candidates for each sentence.")] = 10,
    beam: Annotated[
        int | None, Option(help="Its width.", show_default="n, at least 5; phrase-based: 50")
    ] = None,
    source_language: Annotated[
        str | None,
        Option("--from", metavar="LANG", help="For a pretrained model.", show_default=_NAMED),
    ] = None,
    to: Annotated[str, Option("--to", metavar="LANG", help="For a pretrained model.")] = "",
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Print each sentence's best translations and their scores, as a Moses n-best list."""
    from picsense.cli.display import progress_bar
    from picsense.formats.lines import read_lines
    from picsense.formats.nbest import moses_lines
    from picsense.formats.nbest_table import TOTAL
    from picsense.generate.lists import nbest_lists
    from picsense.text.form import language_of

    lines = read_lines(source)
    lists = nbest_lists(
        lines,
        [*model, *(members or ())],
        n,
        beam=beam,
        source=source_language or language_of(source) or "en",
        target=to or None,
        device=device,
        threads=threads,
    )
    with progress_bar("Translating") as advance:
        for index, candidates in enumerate(lists):
            print(*moses_lines(index, candidates, lambda c: c.features[TOTAL]), sep="\n")
            advance(index + 1, len(lines))


@app.command()
def rescore(
    nbest: Lists,
    source: Annotated[Path, Option(help="What they translate, a sentence a line.")],
    model: Annotated[
        list[str], Option(help="A network's folder, or a T5 or Marian model. May be repeated.")
    ],
    source_language: SourceLanguage = None,
    to: Annotated[str, Option("--to", metavar="LANG", help="For a pretrained model.")] = "",
    format: Format = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Print the lists' candidates with each model's score, as a Moses list for tune and rerank."""
    from picsense.cli.display import progress_bar
    from picsense.toolkit import rescoring
    from picsense.toolkit.reranking import output_lines

    with progress_bar("Scoring") as advance:
        pooled = rescoring.rescore(
            nbest,
            source,
            model,
            source_language=source_language,
            target_language=to or None,
            format=format,
            device=device,
            threads=threads,
            on_progress=advance,
        )
    for line in output_lines(pooled, whole=True):
        print(line)
