"""What every kind of training shares: its text, its claim on a folder, and its record there."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from picsense.errors import InputError
from picsense.formats.files import exclusive, reading, replacing
from picsense.models import CHECKPOINTS, LATEST, RECORD
from picsense.models.corpus import Corpus, read_corpus
from picsense.text.form import Form, language_of
from picsense.text.languages import language_code

FORMAT = 1
_LOCK = ".lock"

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Texts:
    corpus: Corpus
    valid: Corpus
    source: Form
    target: Form

    @classmethod
    def read(
        cls, files: tuple[File, File, File, File], languages: tuple[str | None, str | None]
    ) -> "Texts":
        """The source and target for training, then for validation."""
        paths = list(map(Path, files))
        corpus, valid = read_corpus(*paths[:2]), read_corpus(*paths[2:])
        sides = zip((corpus.sources, corpus.targets), languages, paths, strict=False)
        source, target = (
            Form.of(lines, language_code(language) if language else language_of(path))
            for lines, language, path in sides
        )
        return cls(corpus, valid, source, target)

    def recipe(self) -> dict[str, Any]:
        return {
            "languages": [self.source.language, self.target.language],
            "text": digest([vars(self.corpus), vars(self.valid)]),
        }


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


@contextmanager
def claimed(output: Path) -> Iterator[None]:
    """The folder, made if need be, for this run alone. Nothing of the user's is overwritten."""
    try:
        output.mkdir(parents=True, exist_ok=True)
        if not (output / RECORD).exists() and any(output.glob("[!.]*")):
            raise InputError(f"{output} holds other files. Name a new folder with --output")
    except OSError as error:
        raise InputError(f"cannot write to {output}: {error.strerror}") from error
    with exclusive(output / _LOCK, output, f"another run is training into {output}"):
        yield


def earlier_result(output: Path, recipe: dict[str, Any]) -> dict[str, Any] | None:
    """What the same command gave before, if it finished. Another command's folder is refused."""
    path = output / RECORD
    if not path.exists():
        return None
    try:
        with reading(path):
            record = json.loads(path.read_bytes())
        if record["format"] > FORMAT:
            raise InputError(
                f"{output} has format {record['format']}, which needs a newer picsense"
            )
        earlier, result = record["recipe"], record["result"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not picsense's. Name a new folder with --output") from error
    changed = [name.replace("_", " ") for name in recipe if earlier.get(name) != recipe[name]]
    if changed and (result or (output / CHECKPOINTS / LATEST).exists()):
        raise InputError(
            f"{output} holds a run that differs in its {', '.join(changed)}. "
            "Repeat that run's command, or name a new folder with --output"
        )
    return result or None


def write_record(output: Path, recipe: dict[str, Any], result: dict[str, Any] | None) -> None:
    record = {"format": FORMAT, "recipe": recipe, "result": result}
    with replacing(output / RECORD) as partial:
        partial.write_text(json.dumps(record, indent=1), "utf-8")
