"""How each selector is trained, unless the user says otherwise."""

from dataclasses import dataclass, fields

from picsense.errors import InputError


@dataclass(frozen=True, kw_only=True)
class _Settings:
    seed: int = 1

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}")
        for field in fields(self):
            if field.name != "seed" and not getattr(self, field.name) > 0:
                raise InputError(f"{field.name.replace('_', ' ')} must be more than 0")


@dataclass(frozen=True, kw_only=True)
class ForestSettings(_Settings):
    trees: int = 100
    sample: int = 15_000
    """The most candidates that one tree draws. It bounds a tree's cost, however long the list."""
    leaf: int = 5
    """The fewest candidates in a leaf."""


@dataclass(frozen=True, kw_only=True)
class RnnSettings(_Settings):
    epochs: int = 10
    """The most."""
    patience: int = 3
    """Stop after this many epochs in which the held-out lists were ordered no better."""
    hidden: int = 128
    batch: int = 32
    """Sentences in an update, each with all its candidates."""
    learning_rate: float = 0.002


Settings = ForestSettings | RnnSettings


def settings_for(arch: str, **changes: int | None) -> Settings:
    """The defaults of forest or rnn, with each change that is not None."""
    kinds: dict[str, type[Settings]] = {"forest": ForestSettings, "rnn": RnnSettings}
    if (kind := kinds.get(arch.lower())) is None:
        raise InputError(f"'{arch}' is not a selector; choose forest or rnn")
    given = {name: value for name, value in changes.items() if value is not None}
    for name in given.keys() - {field.name for field in fields(kind)}:
        raise InputError(f"--arch {arch} has no {name}, so leave out --{name}")
    return kind(**given)
