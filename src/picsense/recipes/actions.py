"""Steps that any recipe may take. Each writes its first argument, whole or not at all."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from picsense.formats.files import reading, replacing
from picsense.formats.lines import read_lines
from picsense.formats.nbest import read_nbest
from picsense.formats.parallel import write_lines
from picsense.formats.vectors import read_vectors, write_vectors
from picsense.generate import training
from picsense.generate.lists import nbest_lists
from picsense.models.settings import settings_for
from picsense.toolkit.features import extract_features
from picsense.toolkit.reranking import Reranker, output_lines
from picsense.toolkit.settings import Scoring


def write(output: Path, lines: Iterable[str]) -> None:
    with replacing(output) as partial:
        write_lines(partial, lines, compress=output.suffix == ".gz")


def write_json(output: Path, value: object) -> None:
    write(output, json.dumps(value, indent=1, ensure_ascii=False).split("\n"))


def read_json(path: Path) -> Any:
    with reading(path):
        return json.loads(path.read_bytes())


def take_lines(output: Path, whole: Path, rows: Sequence[int]) -> None:
    lines = read_lines(whole)
    write(output, (lines[row] for row in rows))


def join_lines(output: Path, parts: Sequence[Path]) -> None:
    write(output, chain.from_iterable(map(read_lines, parts)))


def take_vectors(output: Path, whole: Path, network: str, size: int, rows: Sequence[int]) -> None:
    write_vectors(output, read_vectors(whole, network, size)[rows])


def look(output: Path, names: Path, folder: Path, network: str) -> None:
    extract_features(names, output, network, image_folder=folder, threads=1)


def train(
    output: Path, /, arch: str, changes: Mapping[str, float], files: Sequence[Path], **more: Any
) -> None:
    """`files` are the source and the target for training, then those for validation."""
    source, target, valid_source, valid_target = files
    settings = settings_for(arch, **changes)
    training.train(settings, source, target, valid_source, valid_target, output, threads=1, **more)


def search(output: Path, source: Path, models: Sequence[Path], n: int) -> None:
    lists = nbest_lists(read_lines(source), models, n, threads=1)
    write(output, output_lines(lists, whole=True))


def translate(output: Path, source: Path, models: Sequence[Path]) -> None:
    """Greedily."""
    write(output, output_lines(nbest_lists(read_lines(source), models, 1, beam=1, threads=1)))


def take_first(output: Path, nbest: Path) -> None:
    write(output, output_lines(read_nbest(nbest)))


def rerank(output: Path, /, lists: Sequence[Path], language: str, **options: Any) -> None:
    reranker = Reranker(scoring=Scoring(language, tokenized=True), **options)
    write(output, output_lines(reranker.rerank(lists)))
