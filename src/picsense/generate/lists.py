"""N-best lists for a file's lines, from any model."""

import os
from collections.abc import Iterator, Sequence

from picsense.errors import InputError, ModelError
from picsense.formats.nbest_table import TOTAL
from picsense.generate.choice import LimitedGenerator, is_own
from picsense.generate.pretrained import PretrainedGenerator
from picsense.text.languages import language_code
from picsense.types import Candidate, Segment

MOST_CANDIDATES = 1000

_HYPOTHESES = 20_000  # At a time: enough to sort by length, few enough to stream.


def nbest_lists(
    lines: Sequence[str],
    models: Sequence[str | os.PathLike[str]],
    n: int = 10,
    *,
    beam: int | None = None,
    source: str = "en",
    target: str | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Iterator[list[Candidate]]:
    """Up to `n` different candidates for each line, best first, in the models' own form of text.

    Several models search together. The languages matter only to a pretrained model. An empty line
    has one empty candidate. The features are each member's log-probability (`F0`, `F1`, …), the
    `Length` in subwords, and as the total the members' mean for each subword.
    """
    beam = beam or max(n, 5)
    if not 1 <= n <= beam <= MOST_CANDIDATES:
        raise InputError(f"-n must be from 1 to the beam, and that at most {MOST_CANDIDATES}")
    generator: LimitedGenerator
    if all(map(is_own, models)):
        from picsense.generate.trained import Ensemble

        generator = Ensemble(models, device, beam, threads)
        lines = generator.model.source.adopt(lines)
    elif len(models) > 1:
        other = next(model for model in models if not is_own(model))
        raise ModelError(
            f"{other} is not a model from `picsense train --arch`, so it cannot join an ensemble. "
            "Make a list with each model, and pool them with `picsense rerank`"
        )
    elif target is None:
        raise InputError(
            f"{models[0]} is no folder from `picsense train --arch`. "
            "If it is a pretrained model, name the target language with --to"
        )
    else:
        languages = language_code(source), language_code(target)
        generator = PretrainedGenerator(os.fspath(models[0]), *languages, device, beam)
    for number, line in enumerate(lines, 1):
        try:
            generator.check_length(line)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    return _search(generator, lines, n, _HYPOTHESES // beam, len(models))


def _search(
    generator: LimitedGenerator, lines: Sequence[str], n: int, size: int, members: int
) -> Iterator[list[Candidate]]:
    names = {**{f"F{i}": f"F{i}" for i in range(members)}, "Length": "length", TOTAL: "model"}
    for start in range(0, len(lines), size):
        chunk = lines[start : start + size]
        beams = iter(generator.generate([Segment(line) for line in chunk if line.strip()]))
        for line in chunk:
            distinct: dict[str, Candidate] = {}
            for candidate in next(beams) if line.strip() else [Candidate("")]:
                scores = {name: candidate.features.get(own, 0.0) for name, own in names.items()}
                candidate.features, candidate.rank = scores, len(distinct)
                distinct.setdefault(candidate.text, candidate)  # One text, cut into other pieces.
            yield list(distinct.values())[:n]
