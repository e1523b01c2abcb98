"""What every kind of training shares: its text, its claim on a folder, and its record there."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from picsense.errors import InputError
from picsense.formats.files import exclusive, reading, replacing
from picsense.models import CHECKPOINTS, LATEST, RECORD
from picsense.models.corpus import Corpus, read_corpus
from picsense.models.settings import DEFAULTS, Settings
from picsense.text.form import Form, language_of
from picsense.text.languages import language_code

FORMAT = 2
_LOCK = ".lock"
# With the values that format 1 implies.
_SINCE_FORMAT_2 = {"weight_decay": 0.01, "consistency": 0.0, "passes": 1, "right_to_left": False}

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
    ) -> Texts:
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


def as_begun(settings: Settings, output: Path) -> Settings:
    """A CGRU without `lexical` began under other defaults, and its command goes on with those."""
    earlier, _ = _read_record(output)
    if not settings.arch == earlier.get("arch") == "cgru" or "lexical" in earlier["sizes"]:
        return settings
    given, defaults = vars(settings), vars(DEFAULTS["cgru"])
    changed = ("sizes", "epochs", "learning_rate", "dropout", "batch", "weight_decay")
    return replace(settings, **{n: earlier[n] for n in changed if given[n] == defaults[n]})


def earlier_result(output: Path, recipe: dict[str, Any]) -> dict[str, Any] | None:
    """What the same command gave before, if it finished. Another command's folder is refused."""
    earlier, result = _read_record(output)
    changed = [name.replace("_", " ") for name in recipe if earlier.get(name) != recipe[name]]
    if earlier and changed:
        raise InputError(
            f"{output} holds a run that differs in its {', '.join(changed)}. "
            "Repeat that run's command, or name a new folder with --output"
        )
    return result or None


def _read_record(output: Path) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The recipe and the result. A run that has saved nothing has neither."""
    path = output / RECORD
    if not path.exists():
        return {}, None
    try:
        with reading(path):
            record = json.loads(path.read_bytes())
        if record["format"] > FORMAT:
            raise InputError(
                f"{output} has format {record['format']}, which needs a newer picsense"
            )
        recipe, result = _SINCE_FORMAT_2 | record["recipe"], record["result"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not picsense's. Name a new folder with --output") from error
    return (recipe, result) if result or (output / CHECKPOINTS / LATEST).exists() else ({}, None)


def write_record(output: Path, recipe: dict[str, Any], result: dict[str, Any] | None) -> None:
    record = {"format": FORMAT, "recipe": recipe, "result": result}
    with replacing(output / RECORD) as partial:
        partial.write_text(json.dumps(record, indent=1), "utf-8")
