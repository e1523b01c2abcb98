"""`picsense translate --input`: memory at two sizes, and the share of reading and writing.

python benchmarks/file_jobs.py memory [ROWS]    with the tests' tiny model
python benchmarks/file_jobs.py share [ROWS]     with the real models
"""

import json
import runpy
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace

import corpora
from processes import Run, run_python

KINDS = ("csv", "xlsx", "jsonl", "parquet", "json", "en")
NEW_ROWS = 512


def apart(function, *arguments):
    """A child's peak memory starts at its parent's, so whatever is large runs elsewhere."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def make_tiny_model(folder: Path) -> Path:
    import picsense

    fixture = runpy.run_path(str(Path(__file__).parents[1] / "tests/conftest.py"))["tiny_marian"]
    (model := folder / "model").mkdir()
    fixture.__wrapped__(SimpleNamespace(mktemp=lambda name: model))
    picsense.Translator("cs", model=model)  # Converts it.
    return model


def write_catalogue(path: Path, rows: list[tuple[str, str]]) -> None:
    import xlsxwriter

    from picsense.formats.documents import write_table

    if path.suffix == ".json":
        images = [{"id": n, "file_name": image} for n, (_, image) in enumerate(rows)]
        annotations = [{"image_id": n, "caption": text} for n, (text, _) in enumerate(rows)]
        path.write_text(json.dumps({"images": images, "annotations": annotations}))
    elif path.suffix == ".en":
        path.write_text("".join(f"{text}\n" for text, _ in rows))
        path.with_suffix(".txt").write_text("".join(f"{image}\n" for _, image in rows))
    else:
        table = [(f"{n:08}", text, image, n / 100) for n, (text, image) in enumerate(rows)]
        header = ["sku", "text", "image", "price"]
        if path.suffix != ".xlsx":
            write_table(path.suffix[1:], path, header, lambda: iter(table))
            return
        with xlsxwriter.Workbook(path) as book:  # With shared strings, as Excel has them.
            sheet = book.add_worksheet()
            for number, row in enumerate([header, *table]):
                sheet.write_row(number, 0, row)


def make_catalogues(folder: Path, count: int) -> None:
    """Each row has a text and a picture of its own. The text has no word of the lexicon, so the
    picture is decoded but not looked at, which would take hours and add a constant."""
    pictures = islice(cycle(sorted((corpora.DATA / "pictures").glob("*.jpg"))), count)
    rows = []
    for n, picture in enumerate(pictures):
        (folder / f"{n}.jpg").symlink_to(picture)
        rows.append((f"Two are singing very loudly and happily, again and again: {n}.", f"{n}.jpg"))
    write_catalogue(folder / "first.csv", rows)
    rows[:NEW_ROWS] = [(f"Now: {text}", image) for text, image in rows[:NEW_ROWS]]
    for kind in KINDS:
        write_catalogue(folder / f"in.{kind}", rows)


def jobs(folder: Path, count: int, model: Path) -> dict[str, Run]:
    """A whole job on CSV, and then for each kind of file an update of it."""

    def job(source: Path, output: Path) -> Run:
        names = ["--image-list", source.with_suffix(".txt")] * (source.suffix == ".en")
        files = ("--input", source, "--output", output, *names)
        return run_python("-m", "picsense", "translate", "--to", "cs", "--model", model, *files)

    folder.mkdir()
    apart(make_catalogues, folder, count)
    runs = {"whole csv": job(folder / "first.csv", folder / "whole.csv")}
    for kind in KINDS:
        shutil.copytree(folder / "whole.csv.picsense", folder / f"out.{kind}.picsense")
        runs[f"update {kind}"] = job(folder / f"in.{kind}", folder / f"out.{kind}")
    return runs


def time_review(output: Path) -> str:
    from picsense.jobs.review import Review

    def timed(name: str, action) -> str:
        start = time.perf_counter()
        action()
        return f"{name} {1000 * (time.perf_counter() - start):.0f} ms"

    with Review(output) as review:
        total, first = sum(review.counts().values()), review.items()[0]
        actions = {
            "first page": review.items,
            "last page": lambda: review.items(total - 50),
            "counts": review.counts,
            "a decision": lambda: review.accept(first.id),
            "export": review.export,
        }
        return ", ".join(timed(*each) for each in actions.items())


def memory(folder: Path, count: int = 100_000) -> None:
    model = apart(make_tiny_model, folder)
    small, large = (jobs(folder / str(n), n, model) for n in (count // 10, count))
    print(f"{'':<15} {count // 10:>12,} rows {count:>12,} rows  memory")
    for name in small:
        both = (
            f"{1000 * r[name].peak_gb:5.0f} MB {r[name].seconds:6.1f} s" for r in (small, large)
        )
        print(f"{name:<15}", *both, f"{large[name].peak_gb / small[name].peak_gb:6.2f}x")
    print("Review:", apart(time_review, folder / str(count) / "whole.csv"))


def share_of(path: Path) -> str:
    """All the time that is not spent in a `Translator` counts as reading and writing."""
    import picsense

    spent = 0.0

    def timed(method, finish):
        def run(*arguments, **options):
            nonlocal spent
            start = time.perf_counter()
            result = finish(method(*arguments, **options))
            spent += time.perf_counter() - start
            return result

        return run

    picsense.Translator.__init__ = timed(picsense.Translator.__init__, lambda result: result)
    picsense.Translator.translate_many = timed(picsense.Translator.translate_many, list)
    start = time.perf_counter()
    picsense.translate_file(path, path.with_stem("out"), "de")
    whole = time.perf_counter() - start
    return f"{whole - spent:.2f} s of {whole:.1f} s: {1 - spent / whole:.1%}"


def share(folder: Path, count: int = 500) -> None:
    rows = [(e.text, str(e.image)) for e in corpora.ordinary_captions("more")[:count]]
    for kind in ("csv", "xlsx"):
        write_catalogue(folder / f"in.{kind}", rows)
        print(f"{kind}, {len(rows)} rows:", apart(share_of, folder / f"in.{kind}"), flush=True)


if __name__ == "__main__":
    part, *size = sys.argv[1:] or sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        {"memory": memory, "share": share}[part](Path(scratch), *map(int, size))
