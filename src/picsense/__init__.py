"""A translator that looks at the picture.

>>> translator = picsense.Translator("de")
>>> translator.translate("Look at the bat!", image="baseball-bat.png").text
"""

import os
from typing import TYPE_CHECKING

from picsense.errors import InputError, ModelError, PicsenseError, PictureError

if TYPE_CHECKING:
    from picsense.generate.lists import nbest_lists
    from picsense.generate.training import train
    from picsense.jobs.run import translate_file
    from picsense.lexicon.lexicon import Lexicon
    from picsense.models.settings import settings_for
    from picsense.recipes.reproduce import reproduce
    from picsense.senses.learnt.extraction import extract_senses
    from picsense.senses.learnt.model import load_sense_model
    from picsense.senses.learnt.training import train_senses
    from picsense.toolkit.combining import combine
    from picsense.toolkit.features import compare_features, extract_features
    from picsense.toolkit.oracle import oracle_file
    from picsense.toolkit.reranking import Reranker
    from picsense.toolkit.rescoring import rescore
    from picsense.toolkit.scoring import score_files
    from picsense.toolkit.selecting import train_selector
    from picsense.toolkit.settings import Scoring
    from picsense.toolkit.tuning import tune_file
    from picsense.translation import Translation
    from picsense.translator import Query, Translator

# ONNX Runtime reports to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "InputError",
    "Lexicon",
    "ModelError",
    "PicsenseError",
    "PictureError",
    "Query",
    "Reranker",
    "Scoring",
    "Translation",
    "Translator",
    "combine",
    "compare_features",
    "extract_features",
    "extract_senses",
    "load_sense_model",
    "nbest_lists",
    "oracle_file",
    "reproduce",
    "rescore",
    "score_files",
    "settings_for",
    "train",
    "train_selector",
    "train_senses",
    "translate_file",
    "tune_file",
]

# Imported on first use, so that `picsense --help` loads no model library.
_HOMES = {
    "Lexicon": "picsense.lexicon.lexicon",
    "Query": "picsense.translator",
    "Reranker": "picsense.toolkit.reranking",
    "Scoring": "picsense.toolkit.settings",
    "Translation": "picsense.translation",
    "Translator": "picsense.translator",
    "combine": "picsense.toolkit.combining",
    "compare_features": "picsense.toolkit.features",
    "extract_features": "picsense.toolkit.features",
    "extract_senses": "picsense.senses.learnt.extraction",
    "load_sense_model": "picsense.senses.learnt.model",
    "nbest_lists": "picsense.generate.lists",
    "oracle_file": "picsense.toolkit.oracle",
    "reproduce": "picsense.recipes.reproduce",
    "rescore": "picsense.toolkit.rescoring",
    "score_files": "picsense.toolkit.scoring",
    "settings_for": "picsense.models.settings",
    "train": "picsense.generate.training",
    "train_selector": "picsense.toolkit.selecting",
    "train_senses": "picsense.senses.learnt.training",
    "translate_file": "picsense.jobs.run",
    "tune_file": "picsense.toolkit.tuning",
}


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'picsense' has no attribute '{name}'")
        return getattr(import_module(_HOMES[name]), name)
