"""What a job was asked to do, in a form that can be stored or sent to another machine."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from picsense.formats.files import read_text, stamp

if TYPE_CHECKING:
    from picsense.translator import Translator


@dataclass(frozen=True)
class Settings:
    """All that is needed to make a job's translators. Paths are absolute."""

    languages: tuple[str, ...]
    source: str = "en"
    model: str | None = None
    glossary: str | None = None
    picture_gender: bool = True
    images: bool = True
    device: str = "auto"

    def translator(self, language: str) -> Translator:
        from picsense.translator import Translator

        return Translator(
            language,
            self.source,
            model=self.model,
            glossary=self.glossary,
            picture_gender=self.picture_gender,
            device=self.device,
        )

    def fingerprint(self) -> str:
        """Changes with anything, the caption and its picture aside, that changes a translation."""
        from importlib.metadata import version

        model: object = self.model
        if self.model and os.path.isdir(self.model):  # noqa: PTH112
            model = sorted((path.name, stamp(path)) for path in Path(self.model).iterdir())
        glossary = self.glossary and read_text(Path(self.glossary))[0]
        facts = (version("picsense"), self.source, model, glossary, self.picture_gender)
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
