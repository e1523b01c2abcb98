"""Selectors that learn to tell good candidates from bad (Lala et al. 2018, 3.2)."""

from typing import Any

from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
"""What a part is stored as. Arrays hold no code."""


def under(name: str, arrays: Arrays) -> Arrays:
    """A part's arrays, named so that they can be stored beside those of other parts."""
    return {f"{name}.{key}": array for key, array in arrays.items()}


def part(name: str, arrays: Arrays) -> Arrays:
    """Undoes `under`."""
    prefix = f"{name}."
    return {key.removeprefix(prefix): x for key, x in arrays.items() if key.startswith(prefix)}
