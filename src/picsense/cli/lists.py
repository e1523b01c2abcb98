"""`picsense tune`, `picsense rerank`, `picsense combine` and `picsense oracle`."""

import gc
import json
import logging
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from picsense.cli.score import (
    FunctionWords,
    Json,
    Language,
    Modules,
    Norm,
    Paraphrases,
    References,
    Tokenized,
    listed,
    print_table,
)
from picsense.errors import InputError

log = logging.getLogger(__name__)

app = Typer()

_FORMATS = "moses, marian, nmtpy, nmtpytorch, sockeye or fairseq."
_EVIDENCE = "Evidence from the source and the pictures"

Nbest = Annotated[Path, Argument(metavar="NBEST", help="An n-best list, plain or gzipped.")]
Format = Annotated[str | None, Option(help=_FORMATS, show_default="by its look")]
Lists = Annotated[
    list[Path], Argument(metavar="NBEST...", help="Lists for the same sentences, to pool.")
]
Formats = Annotated[list[str] | None, Option(help=f"{_FORMATS} Once, or once for each list.")]


def _mira(help: str, min: int) -> Any:
    return Option(help=help, min=min, rich_help_panel="MIRA")


def _evidence(help: str, **options: Any) -> Any:
    return Option(help=help, rich_help_panel=_EVIDENCE, **options)


Source = Annotated[Path | None, _evidence("The English text, a sentence a line.")]
Images = Annotated[Path | None, _evidence("Each sentence's picture, a name a line.")]
ImageFolder = Annotated[Path | None, _evidence("Where they lie.", show_default="beside --images")]
Features = Annotated[
    list[Path] | None, _evidence("Or their features, a file for each network.", metavar="FILE.npy")
]
Add = Annotated[str | None, _evidence("Features from VGG-16, with commas: vec, prob, crossed.")]
Glossary = Annotated[Path | None, _evidence("Your own terms.")]
SenseModel = Annotated[
    Path | None, _evidence("From train-senses, in place of the lexicon.", metavar="DIR")
]
Words = Annotated[Path | None, _evidence("Or predicted target words, a sentence a line.")]


@app.command()
def tune(
    nbest: Nbest,
    references: References,
    output: Annotated[Path, Option(metavar="WEIGHTS", help="The file to write.")],
    tokenized: Tokenized = False,
    metric: Annotated[str, Option(help="bleu or meteor.")] = "bleu",
    language: Language = None,
    format: Format = None,
    init: Annotated[Path | None, Option(help="Weights to start from.", show_default="0")] = None,
    method: Annotated[str, Option(help="mira, or risk for the best expected score.")] = "mira",
    epochs: Annotated[int, _mira("Passes over the list.", min=1)] = 60,
    cap: Annotated[float, _mira("The longest step: kbmira's C.", min=0)] = 0.01,
    seed: Annotated[int, _mira("For the order of the sentences.", min=0)] = 0,
    source: Source = None,
    images: Images = None,
    image_folder: ImageFolder = None,
    features: Features = None,
    add: Add = None,
    glossary: Glossary = None,
    sense_model: SenseModel = None,
    words: Words = None,
    function_words: FunctionWords = None,
    paraphrases: Paraphrases = None,
    modules: Modules = None,
    norm: Norm = None,
) -> None:
    """Tune the weights of a list's features, by default with k-best batch MIRA."""
    gc.disable()  # Collections would take a fifth of the run, to walk Numba's modules over again.
    from picsense.rank.mira import Mira
    from picsense.toolkit.settings import TITLES, Scoring
    from picsense.toolkit.tuning import tune_file

    tuned = tune_file(
        nbest,
        references,
        output,
        Scoring(language, tokenized, function_words, paraphrases, listed(modules), norm),
        metric=metric,
        format=format,
        initial=init,
        method=method,
        mira=Mira(epochs, cap, seed=seed),
        source=source,
        images=images,
        image_folder=image_folder,
        features=features or (),
        add=listed(add) or (),
        glossary=glossary,
        sense_model=sense_model,
        words=words,
    )
    gc.freeze()  # And so would the last one, on exit.
    print(f"{TITLES[metric.lower()]} {tuned.score:.2f}, from {tuned.scores[0]:.2f}")
    if not tuned.epoch:
        log.warning("Wrote %s, with the initial weights: no others did better.", output)
    elif method.lower() == "mira":
        log.info("Wrote %s, with the weights of epoch %d.", output, tuned.epoch)
    else:
        log.info("Wrote %s.", output)


@app.command()
def rerank(
    nbest: Lists,
    weights: Annotated[Path | None, Option(help="From picsense tune, Moses or kbmira.")] = None,
    selector: Annotated[
        Path | None, Option(metavar="DIR", help="A forest or an RNN from train-selector.")
    ] = None,
    method: Annotated[
        str | None,
        Option(
            help="score, weights, wmt18, consensus, mbr or selector.",
            show_default="score, or as the options imply",
        ),
    ] = None,
    format: Formats = None,
    sentences: Annotated[
        int | None, Option(min=1, help="How many there are, if a list may lack the last ones.")
    ] = None,
    whole: Annotated[
        bool, Option("--nbest", help="Print every candidate, as a Moses list in the new order.")
    ] = False,
    language: Language = None,
    source: Source = None,
    images: Images = None,
    image_folder: ImageFolder = None,
    features: Features = None,
    add: Add = None,
    glossary: Glossary = None,
    sense_model: SenseModel = None,
    words: Words = None,
    metric: Annotated[
        str, Option(help="chrf, bleu, meteor or ter.", rich_help_panel="MBR")
    ] = "chrf",
    temperature: Annotated[
        float, Option(help="Divides the scores before the softmax.", rich_help_panel="MBR")
    ] = 1.0,
    tokenized: Tokenized = False,
) -> None:
    """Choose each sentence's best candidate, and print it."""
    from picsense.toolkit.reranking import Reranker, output_lines
    from picsense.toolkit.settings import Scoring

    reranker = Reranker(
        method=method,
        weights=weights,
        scoring=Scoring(language, tokenized),
        metric=metric,
        temperature=temperature,
        selector=selector,
        source=source,
        images=images,
        image_folder=image_folder,
        features=features or (),
        add=listed(add) or (),
        glossary=glossary,
        sense_model=sense_model,
        words=words,
    )
    _print_whole(output_lines(reranker.rerank(nbest, format or (), sentences), whole))


@app.command()
def combine(
    nbest: Lists,
    language: Annotated[
        str | None, Option("--lang", help="The lists' language, if only some are tokenised.")
    ] = None,
    format: Formats = None,
    depth: Annotated[int, Option(min=1, help="How many candidates of each list.")] = 30,
    splice: Annotated[
        bool, Option("--splice", help="Add texts that start as one candidate and end as another.")
    ] = False,
) -> None:
    """Pool several systems' lists, with each one's agreement as features for tune and rerank."""
    from picsense.toolkit import combining
    from picsense.toolkit.reranking import output_lines

    pooled = combining.combine(
        nbest, language=language, formats=format or (), depth=depth, splice=splice
    )
    _print_whole(output_lines(pooled, whole=True))


def _print_whole(lines: Iterable[str]) -> None:
    """Held back until the end, so that a broken list leaves no output that looks whole."""
    with tempfile.SpooledTemporaryFile(1 << 20, "w+", encoding="utf-8", newline="") as held:
        for line in lines:
            held.write(f"{line}\n")
        held.seek(0)
        shutil.copyfileobj(held, sys.stdout)


@app.command()
def oracle(
    nbest: Nbest,
    references: References,
    tokenized: Tokenized = False,
    metric: Annotated[str, Option(help="bleu, chrf, ter or meteor.")] = "bleu",
    language: Language = None,
    format: Format = None,
    depths: Annotated[
        str | None, Option(help="With commas.", show_default="1,2,5,10,… and all")
    ] = None,
    by_segment: Annotated[
        bool, Option("--by-segment", help="Choose by each segment's own score, as in WMT18.")
    ] = False,
    plot: Annotated[Path | None, Option(help="Also draw it: a PNG, SVG or PDF file.")] = None,
    as_json: Json = False,
    function_words: FunctionWords = None,
    paraphrases: Paraphrases = None,
    modules: Modules = None,
    norm: Norm = None,
) -> None:
    """Show the best score to be had from a list, against its depth."""
    from picsense.toolkit.oracle import oracle_file
    from picsense.toolkit.settings import TITLES, Scoring

    numbers = listed(depths)
    if numbers and not all(map(str.isdecimal, numbers)):
        raise InputError("--depths takes whole numbers, such as 1,10,20")
    scores = oracle_file(
        nbest,
        references,
        Scoring(language, tokenized, function_words, paraphrases, listed(modules), norm),
        metric=metric,
        format=format,
        depths=list(map(int, numbers)) if numbers else None,
        by_segment=by_segment,
        plot=plot,
    )
    if as_json:
        print(json.dumps([{"depth": n, metric.lower(): x} for n, x in scores.items()], indent=2))
        return
    first = scores[min(scores)]
    rows = [[str(depth), f"{x:.2f}", f"{x - first:+.2f}"] for depth, x in scores.items()]
    print_table([["depth", TITLES[metric.lower()], "change"], *rows])
