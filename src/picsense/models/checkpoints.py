"""An unfinished run on disk. Every file appears whole, so a kill costs a minute at most."""

import json
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from picsense.errors import ModelError
from picsense.formats.files import replacing
from picsense.models import CHECKPOINTS, LATEST


@dataclass(frozen=True)
class Epoch:
    number: int
    seconds: float
    """Since the run began, less the time for which it was stopped."""
    pieces_per_second: float
    train_loss: float
    valid_loss: float
    valid_bleu: float


@dataclass
class Progress:
    epochs: list[Epoch] = field(default_factory=list)
    seconds: float = 0.0
    # Of the epoch under way:
    updates: int = 0
    loss: float = 0.0
    pieces: int = 0

    def best(self, count: int) -> list[Epoch]:
        return sorted(self.epochs, key=lambda e: (-e.valid_bleu, e.valid_loss))[:count]

    def epochs_without_gain(self) -> int:
        if not self.epochs:
            return 0
        lowest = min(self.epochs, key=lambda epoch: epoch.valid_loss)
        return len(self.epochs) - max(lowest.number, self.best(1)[0].number)


class Checkpoints:
    def __init__(self, output: Path) -> None:
        self._folder = output / CHECKPOINTS
        self._latest = self._folder / LATEST

    def load(self) -> tuple[Progress, dict[str, Tensor]] | None:
        if not self._latest.exists():
            return None
        tensors, notes = self._read(self._latest)
        fields = json.loads(notes["progress"])
        epochs = [Epoch(**epoch) for epoch in fields.pop("epochs")]
        return Progress(epochs, **fields), tensors

    def save(self, progress: Progress, state: dict[str, Tensor], keep: list[Epoch]) -> None:
        """Save the state, then drop all epochs but `keep`, and what killed runs left behind."""
        self._write(self._latest, state, {"progress": json.dumps(asdict(progress))})
        for path in {*self._folder.iterdir()} - {self._latest, *map(self._path, keep)}:
            path.unlink()

    def save_epoch(self, epoch: Epoch, weights: Tensor) -> None:
        self._write(self._path(epoch), {"weights": weights}, {})

    def average(self, epochs: list[Epoch]) -> Tensor:
        weights = (self._read(self._path(epoch))[0]["weights"] for epoch in epochs)
        return sum(weights, torch.zeros(())) / len(epochs)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, epoch: Epoch) -> Path:
        return self._folder / f"epoch-{epoch.number}.safetensors"

    def _write(self, path: Path, tensors: dict[str, Tensor], notes: dict[str, str]) -> None:
        with replacing(path) as partial:
            self._folder.mkdir(exist_ok=True)
            partial.write_bytes(safetensors.torch.save(tensors, notes))

    def _read(self, path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
        try:
            with safe_open(path, "pt") as file:
                return {name: file.get_tensor(name) for name in list(file.keys())}, file.metadata()
        except (OSError, SafetensorError) as error:
            raise ModelError(
                f"{path} is damaged ({error}). Delete {self._folder} to train from the start"
            ) from error
