"""Where a network runs, in which precision, and on how many threads."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch

from picsense.errors import ModelError
from picsense.machine import check_device, cores, has_fast_bfloat16


def choose_device(name: str) -> torch.device:
    check_device(name)
    if name == "cuda" and not torch.cuda.is_available():
        raise ModelError("PyTorch finds no GPU. Try --device cpu")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def fastest_precision(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = has_fast_bfloat16()
    return torch.bfloat16 if is_native else torch.float32


@contextmanager
def workers(
    device: torch.device, most: int, threads: int | None = None
) -> Iterator[ThreadPoolExecutor]:
    """Threads that take a batch each, since layers this small share out badly among cores."""
    threads, before = threads or cores(), torch.get_num_threads()
    count = max(min(threads, most), 1) if device.type == "cpu" else 1
    each = threads // count
    torch.set_num_threads(each)
    pool = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(each,))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(before)
