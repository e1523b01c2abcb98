"""N-best lists for a file's lines, from any model."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched

from picsense.errors import InputError, ModelError
from picsense.formats.nbest_table import TOTAL
from picsense.generate.choice import LimitedGenerator, is_own, is_phrase_based, phrase_generator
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
    `Length` in subwords, and as the total the members' mean for each subword. A phrase-based
    system has Moses' features, and their weighted sum as the total.
    """
    has_phrases = any(map(is_phrase_based, models))
    width = beam or max(n, 5)
    if has_phrases:  # A lattice holds many more texts than its beam is wide.
        if not 1 <= min(n, width) <= max(n, width) <= MOST_CANDIDATES:
            raise InputError(f"-n and --beam must be from 1 to {MOST_CANDIDATES}")
    elif not 1 <= n <= width <= MOST_CANDIDATES:
        raise InputError(f"-n must be from 1 to the beam, and that at most {MOST_CANDIDATES}")
    names = {**{f"F{i}": f"F{i}" for i in range(len(models))}, "Length": "length", TOTAL: "model"}
    generator: LimitedGenerator
    if has_phrases and len(models) == 1:
        generator = phrase_generator(models[0], n, beam, threads)
        lines = generator.source.adopt(lines)
        names = {name: name for name in (*generator.names, TOTAL)}
    elif all(map(is_own, models)) and not has_phrases:
        from picsense.generate.trained import Ensemble

        generator = Ensemble(models, device, width, threads)
        lines = generator.source.adopt(lines)
    elif len(models) > 1:
        other = next(model for model in models if not is_own(model) or is_phrase_based(model))
        raise ModelError(
            f"{other} is not a network from `picsense train --arch`, so it cannot join an "
            "ensemble. Make a list with each model, and pool them with `picsense rerank`"
        )
    elif target is None:
        raise InputError(
            f"{models[0]} is no folder from `picsense train --arch`. "
            "If it is a pretrained model, name the target language with --to"
        )
    else:
        languages = language_code(source), language_code(target)
        generator = PretrainedGenerator(
            os.fspath(models[0]), *languages, device, width, threads=threads
        )
    for number, line in enumerate(lines, 1):
        try:
            generator.check_length(line)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    return _search(generator, lines, n, _HYPOTHESES // max(width, n), names)


def _search(
    generator: LimitedGenerator, lines: Sequence[str], n: int, size: int, names: Mapping[str, str]
) -> Iterator[list[Candidate]]:
    """`names` gives the generator's name for each of the list's features."""
    for chunk in batched(lines, size):
        beams = iter(generator.generate([Segment(line) for line in chunk if line.strip()]))
        for line in chunk:
            distinct: dict[str, Candidate] = {}
            for candidate in next(beams) if line.strip() else [Candidate("")]:
                scores = {name: candidate.features.get(own, 0.0) for name, own in names.items()}
                candidate.features, candidate.rank = scores, len(distinct)
                distinct.setdefault(candidate.text, candidate)  # One text, cut into other pieces.
            yield list(distinct.values())[:n]
