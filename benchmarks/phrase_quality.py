"""The phrase-based system's scores, time and memory on Multi30K, through the commands.

It trains on 28 of every 29 training pairs and tunes on val. The other 1,000 pairs are held out.

    python benchmarks/phrase_quality.py en de [--no-descriptions]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from picsense import Scoring
from picsense.formats.multi30k import Multi30k
from picsense.formats.nbest import read_table

EVERY = 29


def timed(output, *arguments):
    with output.open("w") as file:
        command = [sys.executable, "-m", "picsense", *map(str, arguments), "--threads", "1"]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)
    if status:
        sys.exit(f"picsense {arguments[0]} failed")
    return f"{usage.ru_utime + usage.ru_stime:.1f} CPU seconds, {usage.ru_maxrss / 1e6:.2f} GB"


def main(source, target, descriptions, folder):
    corpus, model = Multi30k(), folder / "model"

    def write(name, lines):
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
        return folder / name

    def kept(rows):
        return [row for i, row in enumerate(rows) if i % EVERY]

    options = ["--arch", "phrase", "--output", model]
    for side, language in (("source", source), ("target", target)):
        options += [f"--{side}", write(f"train.{language}", kept(corpus.lines("train", language)))]
        options += [f"--valid-{side}", corpus.path("val", language)]
    if descriptions:
        more = [line for five in kept(corpus.descriptions(target)) for line in five]
        options += ["--monolingual", write(f"more.{target}", more)]
    print("training:", timed(folder / "log", "train", *options))
    print(f"folder: {sum(path.stat().st_size for path in model.iterdir()) / 1e6:.0f} MB")
    scoring = Scoring(target, tokenized=True)
    for name, split, step in (("val", "val", 1), ("held out", "train", EVERY)):
        lines, references = (corpus.lines(split, side)[::step] for side in (source, target))
        cost = timed(folder / "list", "nbest", write("text", lines), "--model", model, "-n", 100)
        lists = read_table(folder / "list").text_lists()
        firsts, distinct = [texts[0] for texts in lists], sum(len({*texts}) for texts in lists)
        bleu, meteor = (
            scoring.metric(m).corpus_score(firsts, references) for m in ("bleu", "meteor")
        )
        print(f"{name}: BLEU {bleu:.1f}, METEOR {meteor:.1f}", end="; ")
        print(f"{len(lists)} lists of {distinct / len(lists):.1f} different texts in {cost}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("target")
    parser.add_argument("--descriptions", action=argparse.BooleanOptionalAction, default=True)
    with tempfile.TemporaryDirectory() as temporary:
        main(**vars(parser.parse_args()), folder=Path(temporary))
