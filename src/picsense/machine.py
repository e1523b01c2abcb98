"""What this machine offers."""

import ctypes
import os
import platform

from picsense.errors import InputError


def cores() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def has_fast_bfloat16() -> bool:
    """Whether the CPU multiplies bfloat16 faster than float32.

    Intel's do so only with AMX. With AVX-512's instruction for it, they take twice as long.
    """
    import torch

    offers = torch.cpu.get_capabilities()
    is_amd = offers.get("sse4a")
    return bool(offers.get("amx_bf16") or (offers.get("avx512_bf16") and is_amd))


def check_device(name: str) -> None:
    if name not in ("auto", "cpu", "cuda"):
        raise InputError(f"'{name}' is not a device; choose auto, cpu or cuda")


def spare_the_allocator() -> None:
    """Keep a long run from fetching the same memory from the system for every batch.

    This holds for the rest of the process, and is worth up to a quarter of the speed.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(-1, 1 << 30)  # M_TRIM_THRESHOLD: keep freed memory.
        mallopt(-3, 1 << 25)  # M_MMAP_THRESHOLD: take tensors of up to 32 MB from it.
