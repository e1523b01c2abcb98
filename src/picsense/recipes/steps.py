"""A recipe's steps, and which of them have to run.

A step is a call that makes one file or folder. The paths among its arguments are its inputs, so a
dependency cannot be forgotten. Results are small enough to commit, and count by their content.
What lies in the work folder counts by how it was made, so it need not exist while the results that
came from it are current.
"""

import hashlib
import json
import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Concatenate

from picsense.errors import InputError
from picsense.formats.files import reading, replacing

FORMAT = 1
LEDGER = "steps.json"


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    output: Path
    minutes: float
    """About how long it takes on one core."""
    action: Callable[..., object]
    arguments: tuple[object, ...]
    options: dict[str, object]

    @property
    def inputs(self) -> list[Path]:
        return list(_paths([*self.arguments, *self.options.values()]))

    def run(self) -> None:
        self.output.parent.mkdir(parents=True, exist_ok=True)
        self.action(self.output, *self.arguments, **self.options)


class Steps:
    """Each step is added after those that it needs. One outside the folders always runs.

    `longest` caps each step's minutes, for a run on little data. `basis` is the results folder of
    a recipe that this one builds on, and shares steps with.
    """

    def __init__(
        self, results: Path, work: Path, longest: float = math.inf, basis: Path | None = None
    ) -> None:
        self.results, self.work, self._longest = results, work, longest
        self.basis = basis or results
        self.hindrances: dict[Path, str] = {}
        """Why an output cannot be made, and the way out. It matters only if its step is due."""
        self._steps: dict[Path, Step] = {}
        self._ledgers = {home: _read_ledger(home / LEDGER) for home in (results, self.basis, work)}
        self._keys: dict[Path, str] = {}

    def add[**Arguments](
        self,
        output: Path,
        minutes: float,
        action: Callable[Concatenate[Path, Arguments], object],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Path:
        """`action` is a module's function. Its arguments are paths and plain values, or lists."""
        name = output.relative_to(self._home(output) or output.parent).as_posix()
        step = Step(name, output, min(minutes, self._longest), action, arguments, options)
        self._steps.setdefault(output, step)
        return output

    def needs(self, step: Step) -> list[Step]:
        return [self._steps[path] for path in step.inputs if path in self._steps]

    def plan(self, only: Sequence[str] = ()) -> list[Step]:
        """What has to run, in a workable order, for all results or the steps that match `only`."""
        steps = list(self._steps.values())
        for pattern in only:
            if not any(fnmatchcase(step.name, pattern) for step in steps):
                raise InputError(f"no step matches '{pattern}'. --dry-run lists those that are due")
        planned: set[Step] = set()
        seen: set[Step] = set()

        def visit(step: Step) -> None:
            if step in seen:
                return
            seen.add(step)
            kept = list(self._kept_inputs(step))
            for earlier in kept:
                visit(earlier)
            if planned.intersection(kept) or not self._is_current(step):
                planned.add(step)
                for earlier in self.needs(step):
                    visit(earlier)

        for step in steps:
            is_named = any(fnmatchcase(step.name, pattern) for pattern in only)
            if is_named or (not only and self._home(step.output) != self.work):
                visit(step)
        plan = [step for step in steps if step in planned]
        for step in plan:
            if hindrance := self._hindrance(step):
                raise InputError(f"{hindrance}, or leave out {step.name} by means of --only")
        return plan

    def begin(self, step: Step) -> None:
        """Clear a folder that was finished from other inputs. An unfinished one is resumed."""
        if self._home(step.output) == self.work:
            earlier = self._note(step, None)
            if earlier not in (None, self._key(step)) and step.output.is_dir():
                shutil.rmtree(step.output)

    def finish(self, step: Step) -> None:
        self._keys.clear()
        self._note(step, self._key(step))

    def _hindrance(self, step: Step) -> str | None:
        lacking = (path for path in step.inputs if path not in self._steps and not path.exists())
        if step.output not in self.hindrances and (path := next(lacking, None)):
            return f"{path} does not exist. Put it there, as docs/reproducing.md says"
        return self.hindrances.get(step.output)

    def _note(self, step: Step, key: str | None) -> str | None:
        """Change the ledger, and return the entry that it had."""
        if (home := self._home(step.output)) is None:
            return None
        ledger = self._ledgers[home]
        earlier = ledger.pop(step.name, None)
        ledger |= {step.name: key} if key else {}
        with replacing(home / LEDGER) as partial:
            home.mkdir(parents=True, exist_ok=True)
            record = {"format": FORMAT, "steps": ledger}
            partial.write_text(json.dumps(record, indent=1, sort_keys=True) + "\n", "utf-8")
        return earlier

    def _home(self, path: Path) -> Path | None:
        return next((home for home in self._ledgers if home in path.parents), None)

    def _kept_inputs(self, step: Step) -> Iterator[Step]:
        """The results that a step reads, itself or by way of the work folder."""
        for earlier in self.needs(step):
            is_kept = self._home(earlier.output) in (self.results, self.basis)
            yield from [earlier] if is_kept else self._kept_inputs(earlier)

    def _is_current(self, step: Step) -> bool:
        home = self._home(step.output)
        noted = home and self._ledgers[home].get(step.name)
        return noted == self._key(step) and step.output.exists()

    def _key(self, step: Step) -> str:
        call = [step.name, step.arguments, step.options]
        return _digest(json.dumps(call, default=self._fingerprint, sort_keys=True).encode())

    def _fingerprint(self, path: Path) -> str:
        if path not in self._keys:
            is_work = path in self._steps and self._home(path) == self.work
            self._keys[path] = self._key(self._steps[path]) if is_work else _content(path)
        return self._keys[path]


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths(item)


def _content(path: Path) -> str:
    """A folder counts by the names of its files, since it may hold gigabytes of pictures."""
    with reading(path):
        if path.is_dir():
            return _digest(json.dumps(sorted(file.name for file in path.glob("[!.]*"))).encode())
        return _digest(path.read_bytes()) if path.exists() else ""


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _read_ledger(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    try:
        with reading(path):
            record = json.loads(path.read_bytes())
        if record["format"] > FORMAT:
            raise InputError(f"{path} has format {record['format']}, which needs a newer picsense")
        return dict(record["steps"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is damaged. Restore it, or delete it to run every step again"
        ) from error
