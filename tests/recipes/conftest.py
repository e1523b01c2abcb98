import importlib
from pathlib import Path

import pytest


@pytest.fixture
def toys(monkeypatch):
    """Imported by name, so that the runner's other processes find it."""
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module("toys")
