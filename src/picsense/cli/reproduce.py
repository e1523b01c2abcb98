"""`picsense reproduce`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from picsense.errors import require

log = logging.getLogger(__name__)

app = Typer()


@app.command()
def reproduce(
    recipe: Annotated[str, Argument(help="wmt18, wmt16 or best.")],
    quick: Annotated[
        bool, Option("--quick", help="Run every step on a few captions, to try the set-up.")
    ] = False,
    output: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Where results/ and docs/ are written.",
            show_default="here, or with --quick the work folder",
        ),
    ] = None,
    work: Annotated[
        Path | None,
        Option(metavar="DIR", help="For the models and the rest.", show_default="in the cache"),
    ] = None,
    pictures: Annotated[
        Path | None,
        Option(metavar="DIR", help="Flickr30K's.", show_default="$PICSENSE_DATA/pictures"),
    ] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Just these steps and what they need, such as 'mfs.*'."),
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, help="Steps at a time.", show_default="the cores, up to 8")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the steps that are due, and run none.")
    ] = False,
) -> None:
    """Go from Multi30K to a recipe's tables. The same command resumes a stopped run."""
    require("all", "sacrebleu", "numba")
    from picsense.recipes import reproduce as recipes

    try:
        plan = recipes.reproduce(
            recipe,
            quick=quick,
            output=output,
            work=work,
            pictures=pictures,
            only=only or (),
            jobs=jobs,
            dry_run=dry_run,
        )
    except KeyboardInterrupt:
        log.warning("Stopped. The same command goes on from here.")
        raise
    if dry_run:
        for step in plan:
            print(step.name)
