"""A translator that looks at the picture.

>>> translator = picsense.Translator("de")
>>> translator.translate("Look at the bat!", image="baseball-bat.png").text
"""

import os
from typing import TYPE_CHECKING

from picsense.errors import InputError, ModelError, PicsenseError, PictureError

if TYPE_CHECKING:
    from picsense.generate.lists import nbest_lists
    from picsense.jobs.run import translate_file
    from picsense.lexicon.lexicon import Lexicon
    from picsense.models.settings import settings_for
    from picsense.models.training import train
    from picsense.toolkit.oracle import oracle_file
    from picsense.toolkit.reranking import Reranker
    from picsense.toolkit.scoring import score_files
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
    "nbest_lists",
    "oracle_file",
    "score_files",
    "settings_for",
    "train",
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
    "nbest_lists": "picsense.generate.lists",
    "oracle_file": "picsense.toolkit.oracle",
    "score_files": "picsense.toolkit.scoring",
    "settings_for": "picsense.models.settings",
    "train": "picsense.models.training",
    "translate_file": "picsense.jobs.run",
    "tune_file": "picsense.toolkit.tuning",
}


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'picsense' has no attribute '{name}'")
        return getattr(import_module(_HOMES[name]), name)
