"""`picsense serve`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Context, Option, Typer

from picsense.cli.translate import From, Glossary, Model
from picsense.errors import InputError

app = Typer()

_NETWORK = "Who may connect"
_SETTINGS = ("to", "source", "model", "glossary", "picture_gender", "device")


@app.command()
def serve(
    context: Context,
    to: Annotated[str, Option(metavar="LANG,…", help="The target languages.")] = "de,fr",
    source: From = "en",
    review: Annotated[
        Path | None,
        Option(metavar="FILE", help="Review a finished job: the --output of picsense translate."),
    ] = None,
    model: Model = None,
    glossary: Glossary = None,
    picture_gender: Annotated[
        bool, Option(help="Let a clear picture decide the gender of a noun for a person.")
    ] = True,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    port: Annotated[
        int, Option(min=0, max=65535, help="0 takes any free one.", rich_help_panel=_NETWORK)
    ] = 5000,
    host: Annotated[
        str, Option(help="Any but loopback needs an API key.", rich_help_panel=_NETWORK)
    ] = "127.0.0.1",
    api_key: Annotated[
        str | None,
        Option(envvar="PICSENSE_API_KEY", help="The key to require.", rich_help_panel=_NETWORK),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="A site whose pages may call it.", rich_help_panel=_NETWORK),
    ] = None,
) -> None:
    """Serve LibreTranslate's API with pictures, and pages to try and review translations."""
    # Before NumPy loads: its idle threads spin after each small product, for 10 ms a request.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from picsense.jobs.review import Review
    from picsense.jobs.settings import Settings
    from picsense.text.languages import language_code
    from picsense.web import server
    from picsense.web.access import Access

    origins = tuple(origin.lower().rstrip("/") for origin in allow_origin or ())
    access = Access(host, port, api_key, origins)
    if review is None:
        languages = tuple(dict.fromkeys(language_code(part) for part in to.split(",")))
        terms = str(glossary) if glossary else None
        server.serve(
            Settings(languages, source, model, terms, picture_gender, device=device), access
        )
        return
    for option in context.command.params:
        if option.name in _SETTINGS and context.params[option.name] != option.default:
            raise InputError(f"--review uses the job's own settings. Leave out {option.opts[0]}")
    with Review(review) as job:
        server.serve(job, access)
