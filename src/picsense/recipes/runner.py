"""Running steps side by side, each on one core."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from picsense.errors import PicsenseError
from picsense.formats.files import remove_partials
from picsense.recipes.steps import Step, Steps

log = logging.getLogger(__name__)

_REPORT_EVERY = 120  # seconds


def run_steps(steps: Steps, plan: Sequence[Step], jobs: int) -> None:
    """After a fault that the user can mend, all that does not depend on it is still done."""
    schedule = Schedule(steps, plan, jobs)
    log.info("Steps to run: %d. Time left: about %s.", len(plan), duration(schedule.left()))
    running: dict[Future[None], Step] = {}
    faults = []
    with _workers(jobs) as pool:
        while True:
            while step := schedule.start():
                steps.begin(step)
                running[pool.submit(_run, step, steps.work / "logs")] = step
            if not running:
                break
            ended, _ = wait(running, _REPORT_EVERY, FIRST_COMPLETED)
            if not ended:
                names = ", ".join(step.name for step in running.values())
                log.info("Making %s. Time left: about %s.", names, duration(schedule.left()))
            for future in ended:
                step = running.pop(future)
                try:
                    future.result()
                except PicsenseError as error:
                    faults.append(f"{step.name}: {error}")
                    log.warning("Could not make %s", faults[-1])
                    schedule.give_up(step)
                    continue
                steps.finish(step)
                took, left = duration(schedule.finish(step)), duration(schedule.left())
                count = f"{len(plan) - len(schedule.unfinished)}/{len(plan)}"
                log.info("%s %s, in %s. Time left: about %s.", count, step.name, took, left)
    if faults:
        raise PicsenseError(f"could not make {faults[0]}")


class Schedule:
    """Which step is next, and how long the rest will take. The longest chain goes first."""

    def __init__(self, steps: Steps, plan: Sequence[Step], jobs: int) -> None:
        self.unfinished = set(plan)
        self._jobs = jobs
        self._needs = {step: self.unfinished.intersection(steps.needs(step)) for step in plan}
        self._after = dict.fromkeys(plan, 0.0)  # Minutes in the longest chain that waits for each.
        for step in reversed(plan):
            for earlier in self._needs[step]:
                self._after[earlier] = max(self._after[earlier], self._after[step] + step.minutes)
        self._waiting = sorted(plan, key=lambda step: -step.minutes - self._after[step])
        self._started: dict[Step, float] = {}
        # The estimates are scaled by this machine's pace so far, which starts at 1.
        self._taken = self._expected = sum(step.minutes for step in plan) / 50 + 0.01

    def start(self) -> Step | None:
        ready = (step for step in self._waiting if self.unfinished.isdisjoint(self._needs[step]))
        if len(self._started) == self._jobs or (step := next(ready, None)) is None:
            return None
        self._waiting.remove(step)
        self._started[step] = time.monotonic()
        return step

    def finish(self, step: Step) -> float:
        """Returns the minutes that it took."""
        minutes = self._spent(step)
        if minutes > step.minutes / 10:  # Or it found its work in a cache, and shows no pace.
            self._taken, self._expected = self._taken + minutes, self._expected + step.minutes
        del self._started[step]
        self.unfinished.remove(step)
        return minutes

    def give_up(self, step: Step) -> None:
        self._started.pop(step, None)
        self._waiting = [other for other in self._waiting if other is not step]
        for later in [other for other in self._waiting if step in self._needs[other]]:
            self.give_up(later)

    def left(self) -> float:
        """In minutes."""
        pace = self._taken / self._expected
        rests = {
            step: max(pace * step.minutes - self._spent(step), 0)
            for step in (*self._started, *self._waiting)
        }
        chains = (rest + pace * self._after[step] for step, rest in rests.items())
        return max([sum(rests.values()) / self._jobs, *chains])

    def _spent(self, step: Step) -> float:
        return (time.monotonic() - self._started[step]) / 60 if step in self._started else 0.0


def duration(minutes: float) -> str:
    if minutes < 1.5:
        return f"{minutes * 60:.0f} s"
    hours, rest = divmod(round(minutes), 60)
    return f"{hours} h {rest} min" if hours else f"{rest} min"


@contextmanager
def _workers(jobs: int) -> Iterator[Executor]:
    """Processes that end when this one does, however it does: they watch a pipe from it."""
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    with theirs, ours, ProcessPoolExecutor(jobs, context, _start_worker, (theirs,)) as pool:
        try:
            yield pool
        except BrokenProcessPool:
            raise PicsenseError(
                "a step was killed, perhaps for want of memory. Run the command again, with "
                "fewer --jobs"
            ) from None
        except BaseException:
            ours.close()
            raise


def _start_worker(parent: Connection) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            parent.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    os.environ["OMP_NUM_THREADS"] = "1"
    logging.getLogger("picsense").setLevel(logging.INFO)


def _run(step: Step, logs: Path) -> None:
    path = logs / f"{step.name}.log"
    path.parent.mkdir(parents=True, exist_ok=True)
    handler = logging.FileHandler(path, encoding="utf-8", delay=True)
    logging.getLogger("picsense").addHandler(handler)
    try:
        remove_partials(step.output)
        step.run()
    finally:
        logging.getLogger("picsense").removeHandler(handler)
        handler.close()
