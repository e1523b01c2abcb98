"""`picsense features`."""

import logging
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from picsense.cli.display import print_problems, progress_bar

log = logging.getLogger(__name__)

app = Typer()

_PROBLEMS_SHOWN = 3


@app.command()
def features(
    images: Annotated[
        Path,
        Argument(metavar="IMAGES", help="A file with a picture's name on each line, or a folder."),
    ],
    output: Annotated[Path, Option(metavar="FILE.npy", help="Gets a row for each picture.")],
    network: Annotated[
        str, Option(help="resnet50 (pool5), vgg16 (FC8's probabilities) or siglip.")
    ] = "resnet50",
    image_folder: Annotated[
        Path | None, Option(help="Where the pictures lie.", show_default="beside IMAGES")
    ] = None,
    half: Annotated[bool, Option("--half", help="Write float16, as the organisers did.")] = False,
    compare: Annotated[
        Path | None, Option(metavar="FILE.npy", help="Print the cosine to these features.")
    ] = None,
    threads: Annotated[int | None, Option(min=1, show_default="all cores")] = None,
) -> None:
    """Compute pictures' features. For a folder, print the name of each row's picture."""
    from picsense.formats.vectors import read_vectors
    from picsense.toolkit.features import compare_features, extract_features
    from picsense.toolkit.settings import check_output

    if compare:  # Refuse before the work.
        check_output(output, compare)
        read_vectors(compare)
    with progress_bar("Looking") as progress:
        done = extract_features(
            images,
            output,
            network,
            image_folder=image_folder,
            half=half,
            threads=threads,
            progress=progress,
        )
    counts = (f"{count:,}" for count in (len(done.names), done.pictured, done.computed))
    log.info(
        "Wrote %s. Rows: %s, with a picture: %s. Pictures not seen before: %s.", output, *counts
    )
    if done.problems:
        log.warning("Rows of NaN for a missing or broken picture: %s.", f"{len(done.problems):,}")
        print_problems(islice(done.problems.items(), _PROBLEMS_SHOWN))
    if compare:
        alike = compare_features(output, compare)
        print(
            f"cosine over {alike.rows:,} rows: mean {alike.mean:.3f}, lowest {alike.lowest:.3f}, "
            f"shuffled {alike.shuffled:.3f}"
        )
    elif images.is_dir():
        print(*done.names, sep="\n")
