"""Whole runs of `picsense translate` against transformers and CTranslate2 with the same model."""

import csv
import tempfile
from pathlib import Path

import corpora
from processes import Run, run_python
from sacrebleu import corpus_bleu

from picsense.downloads import cache_folder
from picsense.generate.pretrained import T5, PretrainedGenerator
from picsense.machine import cores

PEER = Path(__file__).with_name("peer_transformers.py")
STOCK = Path(__file__).with_name("peer_ctranslate2.py")
SEARCH = (
    "import sys, picsense; from picsense.generate.t5 import T5Generator as G;"
    "lines = map(picsense.types.Segment, sys.stdin.read().splitlines());"
    f"[print(beam[0].text) for beam in G('{T5}', 'en', 'de').generate(list(lines))]"
)
"""Our search without the senses, which is the work that the peers do."""
TRANSLATE = ("-m", "picsense", "translate", "--to", "de")


def report(name: str, run: Run, peer: Run, note: str = "") -> None:
    ratio = peer.seconds / run.seconds
    print(
        f"{name:<24} {run.seconds:7.2f} s {ratio:5.1f}x {run.peak_gb:5.2f} GB  {note}", flush=True
    )


def many(examples: list[corpora.Example], folder: Path) -> None:
    def bleu(texts: list[str]) -> str:
        return f"BLEU {corpus_bleu(texts, [[e.references['de'] for e in examples]]).score:.2f}"

    source = folder / "in.csv"
    with source.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "image"), *((e.text, e.image) for e in examples)])
    lines = "\n".join(example.text for example in examples)
    peer = run_python(PEER, stdin=lines)
    report("transformers", peer, peer, bleu(peer.output.splitlines()))
    model = cache_folder() / "google-t5--t5-base.ct2-int8"
    for name, arguments in {
        "CTranslate2": (STOCK, model, "32", "1"),
        "  with a worker a core": (STOCK, model, "32", str(cores())),
        "picsense's search alone": ("-c", SEARCH),
    }.items():
        run = run_python(*arguments, stdin=lines)
        report(name, run, peer, bleu(run.output.splitlines()))
    for option in ("--no-images", "--images"):
        target = folder / f"out{option}.csv"
        run = run_python(*TRANSLATE, "--input", source, "--output", target, option)
        with target.open(encoding="utf-8", newline="") as file:
            texts = [row["translation_de"] for row in csv.DictReader(file)]
        report(f"picsense {option}", run, peer, bleu(texts))


def one(example: corpora.Example) -> None:
    def median(*arguments: str | Path, stdin: str = "") -> Run:
        runs = (run_python(*arguments, stdin=stdin) for _ in range(3))
        return sorted(runs, key=lambda run: run.seconds)[1]

    peer = median(PEER, stdin=example.text)
    report("transformers", peer, peer)
    report("picsense", median(*TRANSLATE, example.text), peer)
    report("picsense --image", median(*TRANSLATE, example.text, "--image", example.image), peer)


def main() -> None:
    examples = (corpora.ordinary_captions("test") + corpora.ordinary_captions("more"))[:400]
    run_python("-m", "picsense", "download", "--to", "de")
    PretrainedGenerator(T5, "en", "de")  # Converts the model for CTranslate2.
    print("One caption")
    one(examples[0])  # First, so that the long runs find every file compiled and in memory.
    print(f"{len(examples)} captions")
    with tempfile.TemporaryDirectory() as folder:
        many(examples, Path(folder))


if __name__ == "__main__":
    main()
