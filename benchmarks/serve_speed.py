"""`picsense serve` with many clients, against `picsense translate --input` on the same captions.

Neither side's start-up counts. Each client sends one caption, waits for the reply and sends the
next, on the same cores as the server.
"""

import argparse
import csv
import http.client
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import corpora
from processes import run_python
from urllib3 import encode_multipart_formdata

Message = tuple[bytes, str]  # A body, and its content type.


def file_mode(examples: list[corpora.Example], images: bool) -> tuple[float, list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.csv"), Path(folder, "out.csv")
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "image"), *((e.text, e.image) for e in examples)])
        options = ("--input", source, "--output", target, "--images" if images else "--no-images")
        run = run_python("-m", "picsense", "translate", "--to", "de", *options)
        with target.open(encoding="utf-8", newline="") as file:
            return run.seconds, [row["translation_de"] for row in csv.DictReader(file)]


@contextmanager
def server() -> Iterator[int]:
    command = [sys.executable, "-m", "picsense", "serve", "--to", "de", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            ready = next(line for line in process.stderr if line.startswith("Ready"))
            ThreadPoolExecutor(1).submit(sys.stderr.writelines, process.stderr)
            yield int(re.search(r":(\d+) ", ready)[1])
        finally:
            process.terminate()
            process.wait()


def message(example: corpora.Example, images: bool) -> Message:
    fields = {"q": example.text, "source": "en", "target": "de"}
    if not images:
        return json.dumps(fields).encode(), "application/json"
    return encode_multipart_formdata(fields | {"image": ("picture", example.image.read_bytes())})


def ask(port: int, message: Message) -> tuple[float, str | None]:
    """The seconds until the reply, and the translation; None for a failure."""
    start = time.perf_counter()
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request("POST", "/translate", message[0], {"Content-Type": message[1]})
        text = json.load(connection.getresponse()).get("translatedText")
    except OSError, http.client.HTTPException, ValueError:
        text = None
    finally:
        connection.close()
    return time.perf_counter() - start, text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--images", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    first, *others = corpora.ordinary_captions("more") + corpora.ordinary_captions("tune")
    examples = others[: options.requests]

    start_up = min(file_mode([first], options.images)[0] for _ in range(2))
    seconds, expected = file_mode([first, *examples], options.images)
    file_rate = len(examples) / (seconds - start_up)
    print(f"file mode   {file_rate:6.2f} captions/s", flush=True)

    messages = [message(example, options.images) for example in examples]
    with server() as port, ThreadPoolExecutor(options.clients) as clients:
        ask(port, message(first, options.images))
        start = time.perf_counter()
        waits, texts = zip(*clients.map(lambda m: ask(port, m), messages), strict=True)
        rate = len(examples) / (time.perf_counter() - start)
        alone = [ask(port, m)[0] for m in messages[:20]]
    same = sum(a == b for a, b in zip(texts, expected[1:], strict=True))
    print(f"{options.clients} clients  {rate:6.2f} captions/s, {rate / file_rate:.0%} of file mode")
    print(f"failed      {texts.count(None)} of {len(texts)}; {same} the same as in file mode")
    slow = statistics.quantiles(waits, n=100, method="inclusive")[-1]
    print(f"reply time  median {statistics.median(waits):.2f} s, 99th percentile {slow:.2f} s")
    print(f"one client  median {statistics.median(alone):.2f} s")


if __name__ == "__main__":
    main()
