"""Showing results and progress in a terminal. Users' text is never read as markup."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.table import Table

    from picsense.translation import Translation, WordReport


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
