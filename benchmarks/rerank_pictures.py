"""What `rerank --source --images` does for lists that were made without the picture.

First for T5's 10-best lists of the half of `senses-dev` that was not tuned on, then for a
phrase-based list of ordinary captions, which it should leave alone.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import corpora

from picsense.formats.multi30k import Multi30k
from picsense.formats.nbest import moses_lines
from picsense.generate.pretrained import PretrainedGenerator, default_model
from picsense.metrics.overlap import Bleu
from picsense.toolkit.reranking import Reranker, output_lines
from picsense.toolkit.settings import Scoring
from picsense.types import Segment


def write(path: Path, lines: Sequence[object]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def rerank(nbest: Path, source: Path, images: Path) -> tuple[list[str], list[str]]:
    """Each sentence's choice without the evidence, and with it."""
    pictured = Reranker(scoring=Scoring("de"), source=source, images=images)
    return list(output_lines(Reranker().rerank([nbest]))), list(
        output_lines(pictured.rerank([nbest]))
    )


def ambiguous(folder: Path) -> None:
    examples = corpora.senses_dev("test")
    generator = PretrainedGenerator(default_model("en", "de"), "en", "de", beam=10)
    texts = list(dict.fromkeys(example.text for example in examples))
    beams = dict(zip(texts, generator.generate(list(map(Segment, texts))), strict=True))
    lists = [beams[example.text] for example in examples]
    lines = [
        line
        for index, found in enumerate(lists)
        for line in moses_lines(index, found, lambda c: c.features["model"])
    ]
    outputs = rerank(
        write(folder / "list", lines),
        write(folder / "source", [example.text for example in examples]),
        write(folder / "images", [example.image for example in examples]),
    )
    plain, pictured = (corpora.sense_verdicts(examples, output, "de") for output in outputs)
    by_rank = [
        corpora.sense_verdicts(examples, [found[rank % len(found)].text for found in lists], "de")
        for rank in range(10)
    ]
    print(
        f"senses-dev, {len(plain)} items: the pictured sense in {mean(plain.values()):.1%} of "
        f"first candidates, {mean(pictured.values()):.1%} after re-ranking, and anywhere in "
        f"{mean(any(verdicts[i] for verdicts in by_rank) for i in plain):.1%} of the lists"
    )


def ordinary(folder: Path) -> None:
    corpus = Multi30k(corpora.DATA / "multi30k")
    paths = [corpora.DATA / "pictures" / name for name in corpus.pictures("test2016")]
    images = write(folder / "images", [path if path.exists() else "" for path in paths])
    nbest = corpora.DATA / "nbest/test_2016_flickr.en-de.100best.gz"
    outputs = rerank(nbest, corpus.path("test2016", "en", tokenized=False), images)
    before, after = (Bleu(True).corpus_score(o, corpus.lines("test2016", "de")) for o in outputs)
    changed = sum(a != b for a, b in zip(*outputs, strict=True))
    print(
        f"test2016, {sum(map(Path.exists, paths))} pictures: {changed} of {len(paths)} lines "
        f"change, BLEU {before:.2f} to {after:.2f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        ambiguous(Path(name))
        ordinary(Path(name))
