"""Every command, the Python API and the server, on 100 captions of test2017 and on all 1,000.

Each time is a whole process. What runs T5 or a picture's network gets a fifth of the captions.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from functools import partial
from pathlib import Path

import corpora
import numpy as np
from PIL import Image
from processes import Run, run_python
from serve_speed import ask, server

from picsense.formats.multi30k import Multi30k

FILES = "--source a.en --target a.de --valid-source few.en --valid-target few.de"
COMMANDS = (
    "translate --input few.txt --output few.de.txt --to de",
    "features pictures --output few.npy",
    "data tokenize raw.en --lang en",
    f"train --arch cgru --epochs 2 {FILES} --output cgru",
    f"train --arch phrase {FILES} --output phrase",
    "nbest a.en --model phrase > phrase.nbest",
    "nbest a.en --model cgru > cgru.nbest",
    "rescore phrase.nbest --source a.en --model cgru > a.nbest",
    "combine phrase.nbest cgru.nbest > combined.nbest",
    "tune combined.nbest --ref a.de --tokenized --method risk --output weights",
    "tune a.nbest --ref a.de --tokenized --output weights",
    "rerank a.nbest --weights weights > output.de",
    "oracle a.nbest --ref a.de --tokenized",
    "score output.de --ref a.de --lang de --tokenized",
    "extract-senses --source a.en --target a.de --min-count 2 --output a.jsonl",
    "train-senses a.jsonl --arch lt --epochs 2 --output lt",
    "predict-senses a.en --model lt",
    "score-senses a.jsonl --model lt",
    "train-selector a.nbest --arch forest --source a.en --ref a.de --lang de --tokenized"
    " --features a.npy --model cgru --output forest",
)
API = "import picsense; list(picsense.Translator('de').translate_many(open('few.txt')))"


def write_inputs(size: int) -> list[str]:
    corpus, few = Multi30k(corpora.DATA / "multi30k"), size // 5
    raw = corpus.lines("test2017", "en", tokenized=False)
    texts = {"raw.en": raw[:size], "few.txt": raw[:few]}
    for language in ("en", "de"):
        lines = corpus.lines("test2017", language)
        texts |= {f"a.{language}": lines[:size], f"few.{language}": lines[-few:]}
    for name, lines in texts.items():
        Path(name).write_text("\n".join(lines) + "\n", "utf-8")
    np.save("a.npy", np.load(next((corpora.DATA / "features").glob("*.npy")))[:size])
    Path("pictures").mkdir()
    for path in sorted((corpora.DATA / "pictures").iterdir())[:few]:
        # Another comment makes another file, whose vector the cache does not hold.
        Image.open(path).save(Path("pictures", path.name), comment=os.urandom(8).hex())
    return texts["few.txt"]


def timings(size: int) -> Iterator[tuple[str, Run]]:
    captions = write_inputs(size)
    for line in COMMANDS:
        command, _, output = line.partition(" > ")
        run = run_python("-m", "picsense", *command.split())
        if output:
            Path(output).write_text(run.output, "utf-8")
        words = command.split()
        yield " ".join([words[0], *(w for w in words[2:4] if w in ("cgru", "phrase"))]), run
    yield "translate_many", run_python("-c", API)
    start = time.perf_counter()
    with server() as port, ThreadPoolExecutor(16) as clients:
        bodies = (json.dumps({"q": text, "source": "en", "target": "de"}) for text in captions)
        messages = [(body.encode(), "application/json") for body in bodies]
        if not all(text for _, text in clients.map(partial(ask, port), messages)):
            sys.exit("a request failed")
        seconds = time.perf_counter() - start
    yield "serve, 16 clients", Run(seconds, float("nan"), "")


def main() -> None:
    rows: dict[str, list[str]] = {}
    for size in (100, 1000):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for name, run in timings(size):
                rows.setdefault(name, []).append(f"{run.seconds:6.1f} s {run.peak_gb:5.2f} GB")
    for name, cells in rows.items():
        print(f"{name:<20}", *cells, sep="  ")


if __name__ == "__main__":
    main()
