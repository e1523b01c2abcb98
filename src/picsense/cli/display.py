"""Showing results and progress in a terminal. Users' text is never read as markup."""

import json
import logging
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.table import Table

    from picsense.jobs.run import Summary
    from picsense.translation import Translation, WordReport

log = logging.getLogger(__name__)

_LOG_EVERY = 30  # seconds


def print_json(result: Translation) -> None:
    print(json.dumps(asdict(result), ensure_ascii=False))


def print_explanation(result: Translation) -> None:
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    print(result.text)
    for sentence in result.sentences:
        for word in sentence.words:
            verdict = "changes the plain translation" if word.changed else "no change"
            console.print(f"\n{word.word}, {word.topic}: {word.choice} ({verdict})", style="bold")
            console.print(_evidence_table(word))
        console.print(f"\nCandidates for: {sentence.source}", style="bold", soft_wrap=True)
        for place, candidate in enumerate(sentence.candidates):
            mark = " " if place else "*"
            console.print(f"{mark} {candidate.system:<7} {candidate.text}", soft_wrap=True)


def _evidence_table(word: WordReport) -> Table:
    from rich.table import Column, Table

    numbers = [Column(name, justify="right") for name in (*word.senses[0].evidence, "probability")]
    table = Table("", word.topic, "noun", *numbers, box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for sense in word.senses:
        evidence = (f"{value:+.1f}" if round(value, 1) else "" for value in sense.evidence.values())
        mark = "*" if sense.name == word.choice else ""
        table.add_row(mark, sense.name, sense.noun, *evidence, f"{sense.probability:.0%}")
    return table


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, moved by calling it with how much is done, and of how much."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=300,
        disable=not console.is_terminal,
    ) as progress:
        task = progress.add_task(label, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)


@contextmanager
def job_progress() -> Iterator[Callable[[int, int], None]]:
    """A bar in a terminal, and elsewhere a line now and then, for a job that can be resumed."""
    start = last = time.monotonic()
    bar = None
    is_under_way = False
    with ExitStack() as stack:

        def advance(done: int, total: int) -> None:
            nonlocal start, last, bar, is_under_way
            now = time.monotonic()
            if not is_under_way:
                start, last, is_under_way = now, now, True
                if sys.stderr.isatty():
                    bar = stack.enter_context(progress_bar("Translating"))
            if done == total:
                stack.close()  # Results may follow, and the bar would draw over them.
            elif bar:
                bar(done, total)
            elif done and now - last >= _LOG_EVERY:
                last, left = now, timedelta(seconds=round((now - start) / done * (total - done)))
                log.info("Translated %s of %s. Time left: %s.", f"{done:,}", f"{total:,}", left)

        try:
            yield advance
        except KeyboardInterrupt:
            stack.close()
            if is_under_way:
                log.warning("Stopped. The same command goes on from here.")
            raise


def print_summary(summary: Summary, output: Path) -> None:
    from picsense.jobs.run import DOUBTFUL

    files = ", ".join(map(str, summary.files))
    log.info(
        "Wrote %s. Rows: %s, with a sense changed: %s.", files, *_n(summary.rows, summary.changed)
    )
    if summary.kept:
        counts = _n(summary.translated, summary.kept, summary.reviewed)
        log.info("New translations: %s. Kept from earlier runs: %s, of them reviewed: %s.", *counts)
    if summary.problems:
        log.warning("Rows with a problem: %s.", *_n(summary.problems))
        print_problems(summary.first_problems)
    if summary.doubtful:
        log.info(
            "Rows with a confidence under %s: %s. To check them: picsense serve --review %s",
            DOUBTFUL,
            *_n(summary.doubtful),
            shlex.quote(str(output)),
        )


def print_problems(problems: Iterable[tuple[int, str]]) -> None:
    for row, problem in problems:
        log.warning("  row %d: %s", row, problem if problem.isprintable() else repr(problem))


def _n(*counts: int) -> list[str]:
    return [f"{count:,}" for count in counts]
