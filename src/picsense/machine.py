"""What this machine offers."""

import os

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
