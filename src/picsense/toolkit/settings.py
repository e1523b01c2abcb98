"""How texts are compared, and the metrics that follow from that."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import check_counts, read_lines, read_parallel
from picsense.formats.nbest import read_table
from picsense.metrics.base import Metric
from picsense.metrics.meteor.metric import PARAMETERS, Meteor
from picsense.metrics.overlap import Bleu, Chrf
from picsense.metrics.sacre import Ter
from picsense.rank.measured import MeasuredList
from picsense.text.languages import language_code
from picsense.toolkit.advice import advise

log = logging.getLogger(__name__)

METRICS = ("bleu", "chrf", "ter", "meteor")
TITLES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "meteor": "METEOR", "lta": "LTA"}


@dataclass(frozen=True)
class Scoring:
    """`tokenized` compares text as it is. Otherwise BLEU and METEOR each tokenise it their way.

    The other fields are METEOR's. `norm` defaults to the opposite of `tokenized`.
    """

    language: str | None = None
    tokenized: bool = False
    function_words: Path | None = None
    paraphrases: Path | None = None
    modules: Sequence[str] | None = None
    norm: bool | None = None

    @property
    def code(self) -> str:
        """The language's, or empty."""
        return language_code(self.language) if self.language else ""

    def metric(self, name: str) -> Metric:
        """One of `METRICS`, in the form that is fastest on long lists."""
        match name.lower():
            case "bleu":
                return Bleu(self.tokenized, self.code)
            case "chrf":
                return Chrf()
            case "ter":
                return Ter()
            case "meteor":
                return self.meteor()
        raise InputError(f"{name} is no metric. Choose from {', '.join(METRICS)}")

    def meteor(self) -> Meteor:
        if self.code not in PARAMETERS:
            raise InputError(f"METEOR needs --lang with one of {', '.join(PARAMETERS)}")
        words = None
        if self.function_words:
            words = " ".join(read_lines(self.function_words)).split()
        return Meteor(
            self.code,
            modules=self.modules,
            norm=not self.tokenized if self.norm is None else self.norm,
            function_words=words,
            paraphrases=self.paraphrases,
        )


def measure_list(
    path: Path, references: Sequence[Path], metric: str, scoring: Scoring, format: str | None
) -> MeasuredList:
    """Read a list and its references, and measure every candidate."""
    measure = scoring.metric(metric)
    expected = read_parallel(*references)
    table = read_table(path, format)
    if not any(line.strip() for lines in expected for line in lines[len(table) :]):
        expected = [lines[: len(table)] for lines in expected]
    check_counts({str(path): len(table), str(references[0]): len(expected[0])})
    firsts = [texts[0] if texts else "" for texts in table.text_lists()]
    for note in advise(
        {path: firsts}, dict(zip(references, expected, strict=True)), scoring.tokenized
    ):
        log.warning("%s.", note)
    return MeasuredList.of(table, list(zip(*expected, strict=True)), measure)


def check_output(output: Path, *inputs: Path | None) -> None:
    """Refuse, before the work, a result that would be lost or would overwrite its own input."""
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write {output}: name a file in a folder that exists")
    if any(path and path.resolve() == output.resolve() for path in inputs):
        raise InputError(f"{output} is also an input. Name another file to write")
