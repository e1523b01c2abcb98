"""`picsense translate` and `picsense download`."""

import logging
import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import picsense
from picsense.errors import InputError

log = logging.getLogger(__name__)

To = Annotated[str, Option("--to", metavar="LANG", help="The target language: de, fr, cs, …")]
From = Annotated[str, Option("--from", metavar="LANG", help="The source language.")]
Model = Annotated[
    str | None,
    Option(help="A T5 or Marian model: a hub name or a folder.", show_default="T5 or OPUS-MT"),
]
Glossary = Annotated[Path | None, Option(help="Your own terms, and terms to leave untranslated.")]


def _file_option(help: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="A file of captions")


def translate(
    to: Annotated[
        str, Option("--to", metavar="LANG", help="de, fr, cs, … For a file also several: de,fr.")
    ],
    text: Annotated[str | None, Argument(metavar="[TEXT]", help="One caption.")] = None,
    image: Annotated[
        str | None, Option(metavar="FILE", help="The caption's picture: a path or a URL.")
    ] = None,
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
        Path | None,
        _file_option("CSV, TSV, XLSX, JSON Lines, Parquet, COCO, HTML, Markdown or lines.", "FILE"),
    ] = None,
    output: Annotated[
        Path | None, _file_option("The file to write. With {lang}, one a language.", "FILE")
    ] = None,
    text_column: Annotated[
        list[str] | None, _file_option("The captions' column, or several: title,text.", "NAME")
    ] = None,
    image_column: Annotated[str | None, _file_option("The pictures' column.", "NAME")] = None,
    image_list: Annotated[
        Path | None, _file_option("For plain lines: a picture's name for each line.", "FILE")
    ] = None,
    image_folder: Annotated[
        Path | None, _file_option("Where the pictures are, if not beside the input.", "DIR")
    ] = None,
    sheet: Annotated[str | None, _file_option("The workbook's sheet.", "NAME")] = None,
    encoding: Annotated[
        str | None, _file_option("The input's, if not UTF-8, UTF-16 or Windows-1252.", "NAME")
    ] = None,
    redo: Annotated[
        bool, _file_option("Translate unchanged rows again; reviewed ones stay.", None, "--redo")
    ] = False,
    ray: Annotated[str | None, _file_option("Translate on this Ray cluster.", "ADDRESS")] = None,
) -> None:
    """Translate a caption, or a file of them, looking at the picture."""
    from picsense.cli.display import job_progress, print_explanation, print_json, print_summary

    if (text is None) == (input is None):
        raise InputError("give either a caption or --input FILE")
    if (input is None) != (output is None):
        raise InputError("--input and --output go together")
    show = print_json if json else print_explanation if explain else None
    if input is None or output is None:
        for_files = (
            text_column,
            image_column,
            image_list,
            image_folder,
            sheet,
            encoding,
            redo,
            ray,
        )
        if any(for_files) or "," in to:
            raise InputError("several languages and the options for files need --input FILE")
        picture = _picture(image) if image and images else None  # Before a model is fetched.
        translator = picsense.Translator(
            to, source, model=model, glossary=glossary, picture_gender=picture_gender, device=device
        )
        result = translator.translate(text or "", picture)
        (show or print)(result)
        for problem in result.problems:
            log.warning("Note: %s.", problem)
        return

    if image:
        raise InputError("--image is for one caption. A file names its pictures in a column")
    with job_progress() as advance:
        summary = picsense.translate_file(
            input,
            output,
            to,
            source,
            model=model,
            glossary=glossary,
            picture_gender=picture_gender,
            device=device,
            images=images,
            text_columns=text_column or (),
            image_column=image_column,
            image_list=image_list,
            image_folder=image_folder,
            sheet=sheet,
            encoding=encoding,
            redo=redo,
            ray=ray,
            on_progress=advance,
            on_result=show,
        )
    print_summary(summary, output)


def _picture(name: str) -> Path | bytes:
    from picsense.jobs.fetching import fetch, is_url

    if is_url(name):
        return fetch(name)
    if not os.path.exists(path := Path(name).expanduser()):  # noqa: PTH110
        raise InputError(f"{name} does not exist")
    return path


def download(to: To, source: From = "en", model: Model = None) -> None:
    """Fetch and convert the models for a language pair, so that it works offline."""
    translator = picsense.Translator(to, source, model=model)
    translator.download()
    log.info("Ready to translate %s to %s offline.", translator.source, translator.target)
