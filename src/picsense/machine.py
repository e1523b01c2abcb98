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


def has_native_bfloat16() -> bool:
    """Whether the CPU multiplies bfloat16 itself. Emulated, it is slower than float32."""
    import torch

    return bool(torch.cpu._is_avx512_bf16_supported())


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
