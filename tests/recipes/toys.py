"""Steps for the tests of the runner. Run as a script, it is a recipe that can be killed."""

import os
import sys
import time
from pathlib import Path

from picsense.errors import InputError
from picsense.recipes.runner import run_steps
from picsense.recipes.steps import Steps


def join(output, *parts):
    output.write_text("".join(p.read_text() if isinstance(p, Path) else p for p in parts))


def refuse(output):
    raise InputError("line 3 is broken")


def crash(output):
    os._exit(9)


def divide(output):
    output.write_text(str(1 / 0))


def meet(output, partner):
    """Ends only once the partner's file is there."""
    output.with_suffix(".pid").write_text(str(os.getpid()))
    wait_for(output.with_name(partner).exists)
    output.write_text("met")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gated(folder):
    steps = Steps(folder / "results", folder / "work")
    first = steps.add(steps.results / "first", 2, join, "a")
    held = steps.add(steps.work / "held", 1, meet, "gate")
    steps.add(steps.results / "last", 1, join, first, held)
    return steps


if __name__ == "__main__":
    recipe = gated(Path(sys.argv[1]))
    run_steps(recipe, recipe.plan(), 1)
