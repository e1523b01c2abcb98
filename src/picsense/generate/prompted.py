"""What a pretrained model reads and writes, whichever library runs it."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from picsense.errors import InputError
from picsense.generate.subwords import SentencePieces, Subwords, T5Subwords
from picsense.models.prompts import describe, model_type, prompt
from picsense.types import Candidate

BEAM = 4
END = "</s>"
MOST_PIECES = 500  # Marian has 512 positions.
MOST_WORKERS = 8  # Each holds a batch of its own in memory.


class Prompted:
    """Its candidates have the features `F0`, the log-probability; `length`, in pieces; `model`,
    their quotient; and `unfinished`."""

    def __init__(self, model: str, folder: Path, source: str, target: str) -> None:
        about = json.loads((folder / "about.json").read_text("utf-8"))
        self.subwords: Subwords
        if about["type"] == "t5":
            self.subwords = T5Subwords(folder)
            self._prefix = self.subwords.encode(prompt(model, about, source, target))
        else:
            self.subwords = SentencePieces(folder / "source.spm")
            self._prefix = prompt(model, about, source, target).split()

    def check_length(self, text: str) -> None:
        if (count := len(self.subwords.encode(text))) > MOST_PIECES // 2:
            raise InputError(
                f"a sentence has {count} subwords and the limit is {MOST_PIECES // 2}. "
                "Break it up with full stops or line breaks"
            )

    def _source(self, text: str) -> list[str]:
        return [*self._prefix, *self.subwords.encode(text), END]

    def _longest(self, source: Sequence[object]) -> int:
        """The most pieces that a translation may have."""
        return min(3 * (len(source) - len(self._prefix) - 1) + 10, MOST_PIECES)

    def _candidate(self, pieces: list[str], score: float, rank: int) -> Candidate:
        text = self.subwords.decode([piece for piece in pieces if piece != END])
        features = {"F0": score * len(pieces), "length": len(pieces), "model": score}
        return Candidate(text, "beam", rank, features | {"unfinished": float(pieces[-1:] != [END])})


def save_vocabulary(model: str, source: Path, folder: Path) -> None:
    """Write what `Prompted` reads, from the model's own folder."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(source)
    if model_type(model, source) == "t5":
        tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    else:
        shutil.copyfile(source / "source.spm", folder / "source.spm")
    (folder / "about.json").write_text(json.dumps(describe(model, source, tokenizer)), "utf-8")
