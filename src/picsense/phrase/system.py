"""A trained phrase-based system, and the folder that holds it. Loading one runs no code from it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from picsense.formats.files import remove_partials, replacing
from picsense.formats.nbest_layouts import value_names
from picsense.formats.nbest_table import Integers
from picsense.formats.weights import read_weights, write_weights
from picsense.models.manifest import opening, write_manifest
from picsense.phrase.language import LanguageModels
from picsense.phrase.table import PhraseTable
from picsense.text.form import Form

FORMAT = 1
TABLES, WEIGHTS = "tables.npz", "weights.ini"


def feature_names(language_models: int) -> list[str]:
    """Moses' names. First come those that a phrase has by itself, then those of the search."""
    return [
        *value_names("TranslationModel0", 4),
        "WordPenalty0",
        "PhrasePenalty0",
        *value_names("LexicalReordering0", 6),
        "Distortion0",
        *(f"LM{i}" for i in range(language_models)),
    ]


@dataclass(frozen=True)
class System:
    source: Form
    target: Form
    compound_parts: dict[str, int]
    """The source words that compounds are split into, with their counts. Only German has any."""
    source_words: list[str]
    """In lower case, and like `target_words` in the order of their numbers."""
    target_words: list[str]
    table: PhraseTable
    models: LanguageModels
    symbols: Integers
    """Each target word as each language model knows it: as itself, or as its class."""
    distortion: int
    weights: dict[str, float]

    def save(self, folder: Path) -> None:
        arrays = {"symbols": self.symbols, **self.table._asdict(), **self.models._asdict()}
        words = [self.source_words, self.target_words, self.compound_parts]
        # In the archive, whose checksums then cover all that the compiled search relies on.
        arrays["vocabulary"] = np.frombuffer(json.dumps(words).encode(), np.uint8)
        remove_partials(folder / TABLES)
        with replacing(folder / TABLES) as partial, partial.open("wb") as file:
            np.savez(file, **arrays)
        write_weights(folder / WEIGHTS, self.weights)
        forms = {"source": asdict(self.source), "target": asdict(self.target)}
        about = {"format": FORMAT, "arch": "phrase", "distortion": self.distortion}
        write_manifest(folder, about | forms)


def load_system(folder: Path) -> System:
    with (
        opening(folder, FORMAT, BadZipFile, EOFError) as about,
        (folder / TABLES).open("rb") as file,
        np.load(file, allow_pickle=False) as arrays,
    ):
        source_words, target_words, counts = json.loads(arrays["vocabulary"].tobytes())
        models = LanguageModels(*(arrays[name] for name in LanguageModels._fields))
        names = feature_names(len(models.roots))
        return System(
            Form(**about["source"]),
            Form(**about["target"]),
            dict(counts),
            source_words,
            target_words,
            PhraseTable(*(arrays[name] for name in PhraseTable._fields)),
            models,
            arrays["symbols"],
            int(about["distortion"]),
            dict.fromkeys(names, 0.0) | read_weights(folder / WEIGHTS).fit(names),
        )
