"""Pooling n-best lists, and giving every candidate the score of every model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from statistics import fmean

from picsense.errors import InputError
from picsense.formats.lines import check_counts, read_lines
from picsense.formats.nbest import read_nbest
from picsense.formats.nbest_table import TOTAL
from picsense.generate.judges import Judge, Models, load_judge
from picsense.text.form import Form, language_of
from picsense.text.languages import language_code
from picsense.types import Candidate

_AT_A_TIME = 10_000  # Candidates: enough to sort by length.
_LONGEST = 5_000  # Characters. Another model may babble far past a judge's limit for a source.


class _Text:
    """A text in whichever form is asked for. Each is made once, and only if no file had it."""

    def __init__(self, text: str, form: Form, source: str) -> None:
        self.known, self._source = {form: text}, source

    def as_in(self, form: Form) -> str:
        if form not in self.known:
            first, text = next(iter(self.known.items()))
            self.known[form] = form.apply(first.undo(text, self._source))
        return self.known[form]


@dataclass(frozen=True)
class _Entry:
    sentence: int
    source: _Text
    target: _Text
    candidate: Candidate


def rescore(
    lists: Sequence[Path],
    source: Path,
    models: Sequence[Models],
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    format: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[list[Candidate]]:
    """Each sentence's distinct candidates from all lists, in the first list's form of text.

    They have the features `M0`, `M1`, …, each model's log-probability, and `Words`. The total is
    the models' mean for each word, the end included. One list alone keeps its own features too.
    A list of networks in a model's place has one feature, their mean.
    """
    if not (lists and models):
        raise InputError("give at least one list and one model")
    language = language_code(source_language or language_of(source) or "en")
    target = language_code(target_language) if target_language else None
    judges = []
    for model in models:
        judges.append(load_judge(model, language, target, device, threads))
        target = target or judges[-1].target.language
    lines = read_lines(source)
    entries = _pool(lists, format, source, lines, (language, target))
    pooled: list[list[Candidate]] = [[] for _ in lines]
    for chunk in batched(entries, _AT_A_TIME):
        for entry, *scores in zip(chunk, *(_scores(j, chunk) for j in judges), strict=True):
            _add(entry.candidate, scores)
            pooled[entry.sentence].append(entry.candidate)
        on_progress(sum(map(len, pooled)), len(entries))
    return pooled


def _pool(
    paths: Sequence[Path],
    format: str | None,
    source: Path,
    lines: Sequence[str],
    languages: tuple[str, str | None],
) -> list[_Entry]:
    lists = [list(read_nbest(path, format)) for path in paths]
    counts = {str(path): len(found) for path, found in zip(paths, lists, strict=True)}
    check_counts({str(source): len(lines)} | counts)
    source_form = Form.of(lines, languages[0])
    forms = [Form.of([c.text for each in found for c in each], languages[1]) for found in lists]

    def distinct(sentence: int, line: str) -> Iterator[_Entry]:
        original, seen = _Text(line, source_form, line), dict[str, _Text]()
        for form, found in zip(forms, lists, strict=True):
            for candidate in found[sentence]:
                if len(candidate.text) > _LONGEST:
                    raise InputError(
                        f"line {sentence + 1} of the source has a candidate of over {_LONGEST:,} "
                        "characters. Take it out of its list"
                    )
                own = _Text(candidate.text, form, line)
                if (text := own.as_in(forms[0])) in seen:
                    seen[text].known.setdefault(form, candidate.text)
                    continue
                features = candidate.features if len(lists) == 1 else {}
                pooled = Candidate(text, candidate.system, len(seen), features)
                seen[text] = own
                yield _Entry(sentence, original, own, pooled)

    return [entry for sentence, line in enumerate(lines) for entry in distinct(sentence, line)]


def _scores(judge: Judge, entries: Sequence[_Entry]) -> list[float]:
    sources = [entry.source.as_in(judge.source) for entry in entries]
    targets = [entry.target.as_in(judge.target) for entry in entries]
    for text, entry in dict(zip(sources, entries, strict=True)).items():
        try:
            judge.scorer.check_length(text)
        except InputError as error:
            raise InputError(f"line {entry.sentence + 1} of the source: {error}") from None
    return judge.score(sources, targets)


def _add(candidate: Candidate, scores: Sequence[float]) -> None:
    features, words = candidate.features, len(candidate.text.split())
    earlier = sum(name[0] == "M" and name[1:].isdecimal() for name in features)
    features |= {f"M{i}": score for i, score in enumerate(scores, earlier)}
    features |= {"Words": words, TOTAL: fmean(scores) / (words + 1)}
