"""Training and beam search against JoeyNMT: the same sizes, subwords and threads, in one run.

Ours is timed over the whole first epoch of `picsense train` on Multi30K. For the search, both use
untrained networks for exactly 15 steps, so that they do the same work whatever they have learnt.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path
from statistics import mean

import corpora
import torch
from processes import run_python

from picsense.formats.lines import read_lines
from picsense.machine import spare_the_allocator
from picsense.models.model import Model, build_network, load_model
from picsense.models.search import search_all
from picsense.models.workers import workers

PEER = Path(__file__).with_name("peer_joeynmt.py")
BEAM, STEPS = 5, 15


def text(split: str, language: str) -> Path:
    return corpora.DATA / f"multi30k/data/task1/tok/{split}.lc.norm.tok.{language}"


def write_for_peer(model: Model, folder: Path) -> None:
    vocabulary = model.vocabulary
    (folder / "vocabulary").write_text("\n".join(f"p{i}" for i in range(3, len(vocabulary))))
    for name, split in (("train", "train"), ("test", "test_2016_flickr")):
        for language in ("en", "de"):
            sentences = vocabulary.encode(read_lines(text(split, language)))
            lines = (" ".join(f"p{i}" for i in pieces[:-1]) + "\n" for pieces in sentences)
            (folder / f"{name}.{language}").write_text("".join(lines))


def search_seconds(model: Model) -> float:
    network = build_network(model.arch, model.sizes, model.vocabulary)
    lines = read_lines(text("test_2016_flickr", "en"))
    start = time.perf_counter()
    with workers(torch.device("cpu"), len(lines)) as pool:
        beams = search_all([network], model.vocabulary.encode(lines), BEAM, pool, STEPS - 1)
    seconds = time.perf_counter() - start
    if mean(any(hypothesis.cut for hypothesis in beam) for beam in beams) < 1:
        raise SystemExit("some searches ended early, so the comparison would flatter ours")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", nargs="+", default=["transformer", "cgru"])
    parser.add_argument("--peer-updates", type=int, default=40)
    options = parser.parse_args()
    files = {
        "--source": text("train", "en"),
        "--target": text("train", "de"),
        "--valid-source": text("val", "en"),
        "--valid-target": text("val", "de"),
    }
    spare_the_allocator()
    for arch in options.arch:
        with tempfile.TemporaryDirectory() as name:
            folder, output = Path(name), Path(name, "ours")
            command = ["-m", "picsense", "train", "--arch", arch, "--epochs", "1"]
            run = run_python(*command, *(x for f in files.items() for x in f), "--output", output)
            (epoch,) = json.loads((output / "training.json").read_text())["result"]["epochs"]
            model = load_model(output)
            speed, seconds = epoch["pieces_per_second"], search_seconds(model)
            write_for_peer(model, folder)
            # The peer gets the allocator's settings that ours gives itself.
            os.environ.update(MALLOC_TRIM_THRESHOLD_=str(1 << 30), MALLOC_MMAP_MAX_="0")
            peer = run_python(PEER, folder, arch, *map(str, (options.peer_updates, BEAM, STEPS)))
            del os.environ["MALLOC_TRIM_THRESHOLD_"], os.environ["MALLOC_MMAP_MAX_"]
        peer_speed, peer_seconds = map(float, peer.output.split()[-2:])
        print(
            f"{arch}: training {speed:,.0f} pieces/s against {peer_speed:,.0f} "
            f"({speed / peer_speed:.1f}x), in {run.peak_gb:.2f} GB; search {seconds:.1f} s "
            f"against {peer_seconds:.1f} ({peer_seconds / seconds:.1f}x)",
            flush=True,
        )


if __name__ == "__main__":
    main()
