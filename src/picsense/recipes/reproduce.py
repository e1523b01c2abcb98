"""From a recipe's name to its results."""

import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from picsense.downloads import cache_folder
from picsense.errors import InputError, require
from picsense.formats.files import exclusive
from picsense.formats.multi30k import default_folder
from picsense.machine import cores
from picsense.recipes.best import Best
from picsense.recipes.recipe import Recipe
from picsense.recipes.runner import run_steps
from picsense.recipes.steps import Step
from picsense.recipes.wmt16 import Wmt16
from picsense.recipes.wmt18 import Wmt18

log = logging.getLogger(__name__)

RECIPES: dict[str, Callable[[Recipe, Path], object]] = {
    "wmt18": Wmt18,
    "wmt16": Wmt16,
    "best": Best,
}

_MOST_JOBS = 8  # By default, since each takes up to 2 GB.

Folder = str | os.PathLike[str]


def reproduce(
    name: str,
    *,
    quick: bool = False,
    output: Folder | None = None,
    work: Folder | None = None,
    pictures: Folder | None = None,
    only: Sequence[str] = (),
    jobs: int | None = None,
    dry_run: bool = False,
) -> list[Step]:
    """Make `results/NAME` and `docs/NAME.md` in `output`, and return the steps that this took.

    `output` defaults to the current folder, and in a quick run to the work folder. `only` has
    patterns such as `mfs.*` for the steps that are wanted. Steps run in other processes, so a
    script has to call this under `if __name__ == "__main__"`.
    """
    if name not in RECIPES:
        raise InputError(f"'{name}' is not a recipe; choose from {', '.join(RECIPES)}")
    end = "-quick" * quick  # So a quick run never replaces a full one's files.
    title = name + end
    home = Path(work or cache_folder() / "recipes").resolve()
    root = Path(output or (home if quick else ".")).resolve()
    data = default_folder().parent
    basis = ("wmt18" if name == "best" else name) + end
    shared, results = home / basis, root / "results"
    folders = results / title, results / basis, shared, data, Path(pictures or data / "pictures")
    page = root / "docs" / f"{title}.md"

    def planned() -> tuple[Recipe, list[Step]]:
        recipe = Recipe(*folders, quick)
        recipe.corpus.check()
        RECIPES[name](recipe, page)
        return recipe, recipe.plan(only)

    if dry_run:
        return planned()[1]
    require("all", "sacrebleu", "sklearn", "thot")
    with exclusive(shared / ".lock", home, f"another run is using {shared}"):
        recipe, plan = planned()
        run_steps(recipe, plan, jobs or min(cores(), _MOST_JOBS))
    log.info("The outputs are in %s.", recipe.results)
    if any(step.output == page for step in plan):
        log.info("The tables are in %s.", page)
    return plan
