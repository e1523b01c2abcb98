"""`picsense score` and `picsense data`."""

import json
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

if TYPE_CHECKING:
    from picsense.toolkit.scoring import Report

log = logging.getLogger(__name__)

app = Typer()
data = Typer()
app.add_typer(data, name="data")

_METEOR = "METEOR"
_TRUST = "How far to trust a score"

References = Annotated[
    list[Path], Option("--ref", help="The reference, a segment a line. Repeat it for several.")
]
Language = Annotated[
    str | None, Option("--lang", "--to", metavar="LANG", help="The translations' language.")
]
Tokenized = Annotated[
    bool, Option("--tokenized", help="Compare the text as it is, as the shared task did.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
FunctionWords = Annotated[
    Path | None, Option(help="A list to use for ours, a word a line.", rich_help_panel=_METEOR)
]
Paraphrases = Annotated[
    Path | None, Option(help="A table in METEOR's format.", rich_help_panel=_METEOR)
]
Modules = Annotated[
    str | None,
    Option(
        help="Of exact, stem, synonym and paraphrase, with commas.",
        show_default="all at hand",
        rich_help_panel=_METEOR,
    ),
]
Norm = Annotated[
    bool | None,
    Option(
        help="Tokenise and lower-case, as -norm does.",
        show_default="unless --tokenized",
        rich_help_panel=_METEOR,
    ),
]
Folder = Annotated[
    Path | None,
    Option(help="Multi30K's folder.", show_default="multi30k in PICSENSE_DATA, or in the cache"),
]


def listed(option: str | None) -> list[str] | None:
    """The items of an option such as `exact,stem`."""
    return None if option is None else re.findall(r"[^\s,]+", option.lower())


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first column flush left and the others flush right, however narrow the terminal is."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        print(first.ljust(widths[0]), *cells, sep="  ")


@app.command()
def score(
    hypotheses: Annotated[
        list[Path], Argument(metavar="HYP...", help="Each system's output, or - for a pipe.")
    ],
    references: References,
    language: Language = None,
    tokenized: Tokenized = False,
    metrics: Annotated[
        str | None, Option(help="Of bleu, chrf, ter and meteor, with commas.", show_default="all")
    ] = None,
    lexical: Annotated[
        Path | None, Option(help="Add lexical translation accuracy (LTA) on these items.")
    ] = None,
    mend: Annotated[
        bool, Option("--mend", help="First remove subword marks, double escapes and the like.")
    ] = False,
    segments: Annotated[bool, Option("--segments", help="Print each segment's scores.")] = False,
    as_json: Json = False,
    confidence: Annotated[
        bool, Option("--confidence", help="Add 95% intervals.", rich_help_panel=_TRUST)
    ] = False,
    test: Annotated[
        str | None,
        Option(help="bootstrap or randomization, against the first HYP.", rich_help_panel=_TRUST),
    ] = None,
    samples: Annotated[
        int | None,
        Option(min=1, show_default="1,000; for randomization 10,000", rich_help_panel=_TRUST),
    ] = None,
    seed: Annotated[int, Option(min=0, rich_help_panel=_TRUST)] = 12345,
    function_words: FunctionWords = None,
    paraphrases: Paraphrases = None,
    modules: Modules = None,
    norm: Norm = None,
) -> None:
    """Score translations with BLEU, chrF, TER and METEOR."""
    from picsense.toolkit.scoring import score_files
    from picsense.toolkit.settings import Scoring

    reports = score_files(
        hypotheses,
        references,
        Scoring(language, tokenized, function_words, paraphrases, listed(modules), norm),
        metrics=listed(metrics),
        lexical=lexical,
        mend=mend,
        segments=segments,
        confidence=confidence,
        test=test,
        samples=samples,
        seed=seed,
    )
    if as_json:
        print(json.dumps(list(map(_as_object, reports)), ensure_ascii=False, indent=2))
    elif segments:
        _print_segments(reports)
    else:
        _print_scores(reports)


def _as_object(report: Report) -> dict[str, object]:
    details = {name: value for name, value in vars(report).items() if value and name != "scores"}
    return {"file": report.file, **report.scores, **details}


def _print_segments(reports: Sequence[Report]) -> None:
    print("file", "line", *reports[0].segments, sep="\t")
    for report in reports:
        for line, scores in enumerate(zip(*report.segments.values(), strict=True), 1):
            print(report.file, line, *("" if x is None else f"{x:.6f}" for x in scores), sep="\t")


def _print_scores(reports: Sequence[Report]) -> None:
    from picsense.toolkit.settings import TITLES

    names = list(reports[0].scores)
    rows = [["file", *map(TITLES.__getitem__, names)]]
    for report in reports:
        rows.append([report.file, *(f"{report.scores[name]:.2f}" for name in names)])
        if report.intervals:
            rows.append(["  95%", *(f"{a:.2f}–{b:.2f}" for a, b in report.intervals.values())])
        if report.p_values:
            rows.append(["  p", *(f"{p:.4f}" for p in report.p_values.values())])
    print_table(rows)
    print()
    for name, signature in reports[0].signatures.items():
        print(f"{TITLES[name]:<6}  {signature}")


@data.callback(invoke_without_command=True)
def _data(context: Context) -> None:
    """Fetch and check Multi30K, or tokenise text as its shared task did. Alone, it fetches."""
    if context.invoked_subcommand is None:
        fetch()


@data.command()
def fetch(
    folder: Folder = None,
    url: Annotated[str | None, Option(help="A mirror of the repository's root.")] = None,
) -> None:
    """Fetch the files of Multi30K that are missing, check all, and print the folder."""
    from picsense.cli.display import progress_bar
    from picsense.formats.multi30k import HOME, Multi30k, default_folder

    corpus = Multi30k(folder or default_folder())
    with progress_bar("Fetching Multi30K") as advance:
        fetched = corpus.fetch(url or HOME, advance)
    log.info("Multi30K is whole. Files fetched: %d. It is for non-commercial research.", fetched)
    print(corpus.folder)


@data.command()
def check(folder: Folder = None) -> None:
    """Check a copy of Multi30K against the published text, without the network."""
    from picsense.formats.multi30k import Multi30k, checksums, default_folder

    corpus = Multi30k(folder or default_folder())
    corpus.check()
    log.info("All %d files are as published.", len(checksums()))
    print(corpus.folder)


@data.command()
def tokenize(
    language: Annotated[str, Option("--lang", metavar="LANG", help="The text's language.")],
    file: Annotated[Path, Argument(help="Raw text, or - for a pipe.")] = Path("-"),
    like_2018: Annotated[
        bool, Option("--like-2018", help="As the 2018 test set was prepared.")
    ] = False,
) -> None:
    """Lower-case, normalise and tokenise text as the shared task did."""
    from picsense.formats.lines import read_blocks
    from picsense.text.languages import language_code
    from picsense.text.moses import TaskTokenizer

    tokenizer = TaskTokenizer(language_code(language), like_2018)
    for lines in read_blocks(file):
        print(*map(tokenizer, lines), sep="\n")
