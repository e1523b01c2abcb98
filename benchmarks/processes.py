"""Timing a whole process, from its start to its exit."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# As after an ordinary install, no start but the first has to compile the libraries.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_gb: float
    output: str


def run_python(*arguments: str | Path, stdin: str = "") -> Run:
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as errors:
        given.write(stdin)
        given.seek(0)
        start = time.perf_counter()
        command = [sys.executable, *arguments]
        with subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, stderr=errors) as child:
            output = child.stdout.read().decode()
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            errors.seek(0)
            raise SystemExit(f"{command} failed:\n{errors.read()}")
    return Run(seconds, usage.ru_maxrss * 1024 / 1e9, output)
