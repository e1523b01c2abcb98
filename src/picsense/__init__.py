"""A translator that looks at the picture.

>>> translator = picsense.Translator("de")
>>> translator.translate("Look at the bat!", image="baseball-bat.png").text
"""

import os
from typing import TYPE_CHECKING

from picsense.errors import InputError, ModelError, PicsenseError, PictureError

if TYPE_CHECKING:
    from picsense.jobs.run import translate_file
    from picsense.lexicon.lexicon import Lexicon
    from picsense.translation import Translation
    from picsense.translator import Translator

# ONNX Runtime reports to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "InputError",
    "Lexicon",
    "ModelError",
    "PicsenseError",
    "PictureError",
    "Translation",
    "Translator",
    "translate_file",
]

# Imported on first use, so that `picsense --help` loads no model library.
_HOMES = {
    "Lexicon": "picsense.lexicon.lexicon",
    "Translation": "picsense.translation",
    "Translator": "picsense.translator",
    "translate_file": "picsense.jobs.run",
}


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'picsense' has no attribute '{name}'")
        return getattr(import_module(_HOMES[name]), name)
