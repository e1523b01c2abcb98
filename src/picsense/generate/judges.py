"""Models as judges of any system's candidates."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from picsense.errors import InputError, ModelError, require
from picsense.generate.choice import is_own, is_phrase_based
from picsense.generate.pretrained import PretrainedGenerator
from picsense.text.form import Form

Models = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
"""A model, or an ensemble's networks."""


class Scorer(Protocol):
    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[float]:
        """The log-probability of each target, given its source."""

    def check_length(self, text: str) -> None: ...


@dataclass(frozen=True)
class Judge:
    """`source` and `target` are the forms in which it reads a list's source and its candidates."""

    scorer: Scorer
    source: Form
    target: Form
    backward: bool = False
    """Whether it translates the other way, and so scores the source given the candidate."""

    def score(self, sources: Sequence[str], candidates: Sequence[str]) -> list[float]:
        sides = (candidates, sources) if self.backward else (sources, candidates)
        return self.scorer.score(*sides)


def load_judge(
    models: Models, source: str, target: str | None, device: str, threads: int | None
) -> Judge:
    members = [models] if isinstance(models, str | os.PathLike) else models
    if not members:
        raise InputError("an ensemble needs at least one model")
    model = members[0]
    if phrase_based := next(filter(is_phrase_based, members), None):
        raise ModelError(f"{phrase_based} is phrase-based, and can only score what it finds itself")
    if len(members) == 1 and not is_own(model):
        if target is None:
            raise InputError(f"{model} is a pretrained model. Name the target language with --to")
        scorer = PretrainedGenerator(os.fspath(model), source, target, device, threads=threads)
        return Judge(scorer, Form(source), Form(target))
    require("train", "sacremoses")
    from picsense.generate.trained import Ensemble

    network = Ensemble(members, device, threads=threads)
    backward = network.target.language == source != network.source.language
    forms = (network.target, network.source) if backward else (network.source, network.target)
    for form, wanted in zip(forms, (source, target), strict=True):
        if form.language and wanted and form.language != wanted:
            raise ModelError(
                f"{model} translates {network.source.language} to {network.target.language}, and "
                f"the lists are from {source} to {target or 'another language'}. "
                "Choose another --model, or name the languages with --from and --to"
            )
    return Judge(network, *forms, backward)
