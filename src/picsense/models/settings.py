"""How each kind of model is trained, unless the user says otherwise."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, overload

from picsense.errors import InputError


@dataclass(frozen=True)
class Settings:
    arch: str
    """`cgru`, `transformer`, or `adapters` on a pretrained model."""
    sizes: Mapping[str, int] = field(hash=False)
    epochs: int
    """The most. The learning rate falls to zero over this many."""
    learning_rate: float
    dropout: float
    batch: int
    """Pieces of each language in an update. A small corpus gets smaller updates."""
    patience: int
    """Stop after this many epochs in which neither validation loss nor BLEU got better."""
    average: int
    """How many of the best epochs are averaged."""
    vocabulary: int = 10_000
    smoothing: float = 0.1
    warm_up: float = 0.08
    """The share of the run over which the learning rate rises."""
    seed: int = 1
    weight_decay: float = 0.01
    consistency: float = 0.0
    """R-Drop's α. Above 0, each batch is read twice under dropout, and the readings must agree."""
    passes: int = 1
    """Over the text in an epoch. On a GPU, one pass may take less time than its validation."""
    right_to_left: bool = False
    """Whether the model writes a translation from its end."""

    def __post_init__(self) -> None:
        counts = "epochs", "batch", "patience", "average", "vocabulary", "passes"
        for name in (*counts, "learning_rate"):
            if not getattr(self, name) > 0:
                raise InputError(f"{name.replace('_', ' ')} must be more than 0")
        if not 0 <= self.dropout < 1:
            raise InputError("dropout must be at least 0 and less than 1")
        if not 0 <= self.weight_decay <= 1:
            raise InputError("weight decay must be from 0 to 1")
        if not 0 <= self.consistency <= 100:
            raise InputError("consistency must be from 0 to 100")
        if self.right_to_left and self.arch == "adapters":
            raise InputError("a pretrained model cannot learn to write from right to left")

    def rate_at(self, progress: float) -> float:
        """The learning rate when this share of the run is done."""
        return self.learning_rate * min(
            progress / self.warm_up, (1 - progress) / (1 - self.warm_up)
        )


@dataclass(frozen=True)
class PhraseSettings:
    arch: str = "phrase"
    epochs: int = 4
    """The most rounds of tuning."""
    distortion: int = 6
    """How far a phrase may end past the first word that is still untranslated."""
    seed: int = 1

    def __post_init__(self) -> None:
        if not self.epochs > 0:
            raise InputError("epochs must be more than 0")
        if not 0 <= self.distortion <= 30:
            raise InputError("distortion must be from 0 to 30")


DEFAULTS: dict[str, Settings | PhraseSettings] = {
    "phrase": PhraseSettings(),
    "cgru": Settings(
        "cgru",
        {"width": 128, "hidden": 256, "lexical": 1},
        epochs=10,
        learning_rate=0.002,
        dropout=0.2,
        batch=1024,
        patience=5,
        average=4,
        weight_decay=0.15,
    ),
    "transformer": Settings(
        "transformer",
        {"width": 128, "hidden": 256, "layers": 4, "heads": 4},
        epochs=100,
        learning_rate=0.005,
        dropout=0.3,
        batch=4096,
        patience=15,
        average=10,
    ),
    "adapters": Settings(
        "adapters",
        {"rank": 16},
        epochs=3,
        learning_rate=0.001,
        dropout=0.0,
        batch=1024,
        patience=2,
        average=2,
    ),
}


@overload
def settings_for(arch: Literal["phrase"], **changes: object) -> PhraseSettings: ...
@overload
def settings_for(
    arch: Literal["cgru", "transformer", "adapters"], **changes: object
) -> Settings: ...
@overload
def settings_for(arch: str, **changes: object) -> Settings | PhraseSettings: ...
def settings_for(arch: str, **changes: object) -> Settings | PhraseSettings:
    """The architecture's defaults, with each change that is not None."""
    if arch not in DEFAULTS:
        raise InputError(f"'{arch}' is not an architecture; choose cgru, transformer or phrase")
    given = {name: value for name, value in changes.items() if value is not None}
    for name in given.keys() - vars(DEFAULTS[arch]):
        raise InputError(f"{name.replace('_', ' ')} is no setting of {arch}, so leave it out")
    return replace(DEFAULTS[arch], **given)  # type: ignore[arg-type]
