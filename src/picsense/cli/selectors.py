"""`picsense train-selector`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from picsense.cli.lists import Format, Nbest
from picsense.cli.score import (
    FunctionWords,
    Language,
    Modules,
    Norm,
    Paraphrases,
    References,
    Tokenized,
    listed,
)
from picsense.cli.train import Threads

log = logging.getLogger(__name__)

app = Typer()

_WORDS = "Word vectors, from one of"


@app.command()
def train_selector(
    nbest: Nbest,
    arch: Annotated[str, Option(help="forest or rnn.")],
    source: Annotated[Path, Option(help="The text that was translated, a sentence a line.")],
    references: References,
    features: Annotated[
        Path, Option(help="The pictures' ResNet-50 features: a .npy file, a row a sentence.")
    ],
    output: Annotated[Path, Option(metavar="DIR", help="The selector's folder.")],
    language: Language = None,
    tokenized: Tokenized = False,
    model: Annotated[
        Path | None,
        Option(metavar="DIR", help="A model from picsense train.", rich_help_panel=_WORDS),
    ] = None,
    vectors: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="SRC.vec TGT.vec", help="From MUSE or fastText.", rich_help_panel=_WORDS),
    ] = None,
    format: Format = None,
    trees: Annotated[int | None, Option(help="Of the forest.", show_default="100")] = None,
    epochs: Annotated[int | None, Option(help="Of the RNN, at most.", show_default="10")] = None,
    seed: Annotated[int, Option(help="Another gives another selector.")] = 1,
    threads: Threads = None,
    function_words: FunctionWords = None,
    paraphrases: Paraphrases = None,
    modules: Modules = None,
    norm: Norm = None,
) -> None:
    """Train a forest or an RNN to choose from a list, by the words and the picture."""
    from picsense.cli.display import progress_bar
    from picsense.rank.learnt.settings import settings_for
    from picsense.toolkit import selecting
    from picsense.toolkit.settings import Scoring

    with progress_bar("Training") as advance:
        trained = selecting.train_selector(
            settings_for(arch, trees=trees, epochs=epochs, seed=seed),
            nbest,
            source,
            references,
            features,
            output,
            Scoring(language, tokenized, function_words, paraphrases, listed(modules), norm),
            model=model,
            vectors=vectors,
            format=format,
            threads=threads,
            on_update=advance,
        )
    log.info(
        f"The selector is in {output}. It learnt from {trained.candidates:,} candidates "
        f"of {trained.sentences:,} pictured sentences."
    )
