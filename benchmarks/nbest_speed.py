"""Tuning, METEOR and MBR on a 100-best list, beside sacrebleu's statistics and beside mbrs.

Moses and METEOR's jar have no package, so sacrebleu's BLEU statistics of every line are the
yardstick. For mbrs: pip install --no-deps --target FOLDER mbrs fastchrf, and put FOLDER on
PYTHONPATH. Each time is the best of `--repeats`.
"""

import argparse
import gzip
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from itertools import islice
from pathlib import Path

from corpora import DATA
from processes import run_python

LIST = DATA / "nbest/test_2016_flickr.en-de.100best.gz"
REFERENCE = DATA / "multi30k/data/task1/tok/test_2016_flickr.lc.norm.tok.de"


def sacrebleu_statistics() -> Callable[[], object]:
    """Reading is done beforehand, and not timed."""
    from sacrebleu import BLEU

    references = REFERENCE.read_text("utf-8").splitlines()
    with gzip.open(LIST, "rt", encoding="utf-8") as file:
        fields = [line.split(" ||| ", 2)[:2] for line in file]
    texts, expected = [text for _, text in fields], [references[int(i)] for i, _ in fields]
    return lambda: BLEU(tokenize="none", force=True)._extract_corpus_statistics(texts, [expected])


def timed(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def lengthen(folder: Path, times: int) -> tuple[Path, Path]:
    """The list and its references, so many times over."""
    nbest, reference = folder / f"{times}.gz", folder / f"{times}.ref"
    reference.write_bytes(REFERENCE.read_bytes() * times)
    with gzip.open(nbest, "wb", compresslevel=1) as output:
        for copy in range(times):
            with gzip.open(LIST) as file:
                for index, rest in (line.split(b" ", 1) for line in file):
                    output.write(b"%d %b" % (int(index) + 1000 * copy, rest))
    return nbest, reference


def commands(repeats: int, times: int) -> dict[str, float]:
    """Run first: a child's peak memory starts from its parent's."""
    seconds = {}
    print(f"{'whole command':<22} {'the list':>18} {f'{times} times the list':>22}")
    with tempfile.TemporaryDirectory() as name:
        weights, longer = Path(name) / "weights", lengthen(Path(name), times)
        scored = "{list} --ref {ref} --tokenized"
        for label, line in {
            "tune": f"tune {scored} --output {{weights}}",
            "oracle, METEOR": f"oracle {scored} --metric meteor --lang de",
            "oracle, BLEU": f"oracle {scored}",
            "rerank": "rerank {list}",
            "rerank by weights": "rerank {list} --weights {weights}",
            "rerank by MBR": "rerank {list} --method mbr",
        }.items():
            cells = []
            for (nbest, ref), count in ((LIST, REFERENCE), repeats), (longer, 1):
                words = [w.format(list=nbest, ref=ref, weights=weights) for w in line.split()]
                runs = [run_python("-m", "picsense", *words) for _ in range(count)]
                best = min(runs, key=lambda run: run.seconds)
                seconds.setdefault(label, best.seconds)
                cells.append(f"{best.seconds:6.2f} s {1000 * best.peak_gb:5.0f} MB")
            print(f"{label:<22} {cells[0]:>18} {cells[1]:>22}")
    return seconds


def against_sacrebleu(repeats: int, whole: dict[str, float]) -> None:
    from picsense.toolkit.settings import Scoring, measure_list
    from picsense.toolkit.tuning import tune_file

    scoring = Scoring("de", tokenized=True)
    yardstick = timed(sacrebleu_statistics(), repeats)
    print(f"\n{'sacrebleu, statistics of every line':<40} {yardstick:6.2f} s")
    for label, seconds in {
        "tuning, reading included": timed(
            lambda: tune_file(LIST, [REFERENCE], None, scoring), repeats
        ),
        "  as a whole command": whole["tune"],
        "METEOR of every line, reading included": timed(
            lambda: measure_list(LIST, [REFERENCE], "meteor", scoring, None), repeats
        ),
        "  as a whole command (oracle)": whole["oracle, METEOR"],
    }.items():
        print(f"{label:<40} {seconds:6.2f} s  {seconds / yardstick:.2f} of sacrebleu's")


def mbrs_metrics() -> dict[str, object]:
    """Its package of metrics imports every neural one, so that only its base is loaded here."""
    from picsense.machine import cores

    package = sys.modules["mbrs.metrics"] = module_from_spec(find_spec("mbrs.metrics"))
    base = vars(import_module("mbrs.metrics.base"))
    vars(package).update({name: x for name, x in base.items() if not name.startswith("_")})
    bleu = import_module("mbrs.metrics.bleu").MetricBLEU
    chrf = import_module("mbrs.metrics.chrf").MetricChrF
    return {
        "bleu": bleu(bleu.Config(force=True, num_workers=cores())),
        "chrf": chrf(chrf.Config(fastchrf=True)),
    }


def against_mbrs(repeats: int, sentences: int) -> None:
    """mbrs gets each distinct text once, with its summed probability, which spares it the most."""
    import torch

    from picsense.formats.nbest import log_probability, read_nbest
    from picsense.rank.mbr import MinimumRisk
    from picsense.toolkit.settings import Scoring

    lists, merged = list(islice(read_nbest(LIST), sentences)), []
    for candidates in lists:
        scores = {}
        for candidate in candidates:
            scores.setdefault(candidate.text, []).append(log_probability(candidate))
        merged.append(
            (list(scores), torch.stack([torch.tensor(x).logsumexp(0) for x in scores.values()]))
        )
    print(f"\nMBR over the first {sentences} sentences")
    for name, peer in mbrs_metrics().items():

        def theirs(peer=peer) -> list[str]:
            return [t[peer.expected_scores(t, t, None, logs).argmax()] for t, logs in merged]

        def ours(name=name) -> list[str]:
            selector = MinimumRisk(Scoring().metric(name), log_probability)
            return [selector.order(candidates)[0].text for candidates in lists]

        same = sum(a == b for a, b in zip(theirs(), ours(), strict=True))
        slow, fast = timed(theirs, repeats), timed(ours, repeats)
        print(f"{name}: mbrs {slow:.3f} s, picsense {fast:.3f} s, {slow / fast:.1f}x, {same} alike")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--times", type=int, default=10, help="how much longer the long list is")
    parser.add_argument("--sentences", type=int, default=100, help="for MBR")
    options = parser.parse_args()
    against_sacrebleu(options.repeats, commands(options.repeats, options.times))
    if find_spec("mbrs"):
        against_mbrs(options.repeats, options.sentences)
    else:
        print("\nmbrs is not installed, so MBR is not compared. See --help.")


if __name__ == "__main__":
    main()
