"""`picsense translate` and `picsense download`."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import picsense
from picsense.errors import InputError

if TYPE_CHECKING:
    from picsense.jobs.table import Summary
    from picsense.translation import Translation

log = logging.getLogger(__name__)

To = Annotated[str, Option("--to", metavar="LANG", help="The target language: de, fr, cs, …")]
From = Annotated[str, Option("--from", metavar="LANG", help="The source language.")]
Model = Annotated[
    str | None,
    Option(help="A T5 or Marian model: a hub name or a folder.", show_default="T5 or OPUS-MT"),
]
Glossary = Annotated[Path | None, Option(help="Your own terms, and terms to leave untranslated.")]

_FILES = "A file of captions"


def translate(
    to: To,
    text: Annotated[str | None, Argument(metavar="[TEXT]", help="One caption.")] = None,
    image: Annotated[Path | None, Option(help="The caption's picture.")] = None,
    source: From = "en",
    model: Model = None,
    glossary: Glossary = None,
    images: Annotated[bool, Option(help="Use the pictures' evidence.")] = True,
    picture_gender: Annotated[
        bool, Option(help="Let a clear picture decide the gender of a noun for a person.")
    ] = True,
    explain: Annotated[bool, Option("--explain", help="Show the evidence for each sense.")] = False,
    json: Annotated[bool, Option("--json", help="Print all of that as JSON.")] = False,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    input: Annotated[
        Path | None, Option(help="A CSV file with text and image columns.", rich_help_panel=_FILES)
    ] = None,
    output: Annotated[
        Path | None, Option(help="The file to write.", rich_help_panel=_FILES)
    ] = None,
    text_column: Annotated[
        str | None, Option(help="The captions' column.", rich_help_panel=_FILES)
    ] = None,
    image_column: Annotated[
        str | None, Option(help="The pictures' column.", rich_help_panel=_FILES)
    ] = None,
    encoding: Annotated[
        str | None,
        Option(help="The input's, if not UTF-8, UTF-16 or Windows-1252.", rich_help_panel=_FILES),
    ] = None,
) -> None:
    """Translate a caption, or a file of them, looking at the picture."""
    from picsense.cli.display import print_explanation, print_json, progress_bar

    if (text is None) == (input is None):
        raise InputError("give either a caption or --input FILE")
    if (input is None) != (output is None):
        raise InputError("--input and --output go together")
    if input and image:
        raise InputError("--image is for one caption. A file names its pictures in a column")
    for path in filter(None, (input, image if images else None)):
        if not path.exists():  # Say so before a model is fetched.
            raise InputError(f"{path} does not exist")
    translator = picsense.Translator(
        to, source, model=model, glossary=glossary, picture_gender=picture_gender, device=device
    )
    show = print_json if json else print_explanation if explain else None
    if input is None or output is None:
        result = translator.translate(text or "", image if images else None)
        (show or print)(result)
        for problem in result.problems:
            log.warning("Note: %s.", problem)
        return

    with progress_bar("Translating") as advance:

        def on_row(result: Translation, summary: Summary) -> None:
            advance(summary.done, summary.total)
            if show:
                show(result)

        summary = picsense.translate_file(
            translator,
            input,
            output,
            images=images,
            text_column=text_column,
            image_column=image_column,
            encoding=encoding,
            on_row=on_row,
        )
    log.info("Wrote %s. Rows: %d, with a sense changed: %d.", output, summary.done, summary.changed)
    if summary.problems:
        column = f"problem_{translator.target}"
        log.warning("Rows with a problem: %d. The column %s names it.", summary.problems, column)


def download(to: To, source: From = "en", model: Model = None) -> None:
    """Fetch and convert the models for a language pair, so that it works offline."""
    translator = picsense.Translator(to, source, model=model)
    translator.download()
    log.info("Ready to translate %s to %s offline.", translator.source, translator.target)
