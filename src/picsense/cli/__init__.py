"""The `picsense` command. Each subcommand imports what it needs only when it runs."""

import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from picsense.cli import (
    features,
    lexicon,
    lists,
    reproduce,
    score,
    selectors,
    senses,
    serve,
    train,
    translate,
)
from picsense.errors import PicsenseError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(translate.translate)
app.command()(translate.download)
app.command()(lexicon.lexicon)
for group in (serve, score, lists, train, features, senses, selectors, reproduce):
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"picsense {version('picsense')}")
        raise typer.Exit


@app.callback()
def _picsense(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A translator that looks at the picture."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    log = logging.getLogger("picsense")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as after Ctrl-C.
    try:
        app(prog_name="picsense")
    except PicsenseError as error:
        sys.exit(f"picsense: {error}")
