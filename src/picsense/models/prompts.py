"""How a T5 or Marian model is told which languages to translate."""

import json
from pathlib import Path
from typing import Any

from picsense.errors import ModelError
from picsense.text.languages import LANGUAGES


def model_type(model: str, folder: Path) -> str:
    """`t5` or `marian`."""
    kind = _config(model, folder).get("model_type")
    if kind not in ("t5", "marian"):
        raise ModelError(f"{model} is of type {kind}, and not a T5 or Marian model")
    return str(kind)


def is_usual_t5(model: str, folder: Path) -> bool:
    """Whether it has the feed-forward layers of T5 or of T5 1.1."""
    layers = _config(model, folder).get("feed_forward_proj", "relu")
    return model_type(model, folder) == "t5" and layers in ("relu", "gated-gelu")


def describe(model: str, folder: Path, tokenizer: Any) -> dict[str, Any]:
    """What `prompt` needs to know, in a form that can be kept as JSON."""
    if model_type(model, folder) == "marian":
        tags = [piece for piece in tokenizer.get_vocab() if piece.startswith(">>")]
        languages = {"source": tokenizer.source_lang, "target": tokenizer.target_lang}
        return {"type": "marian", "targets": tags, **languages}
    prefixes = {
        task.removeprefix("translation_"): settings["prefix"]
        for task, settings in (_config(model, folder).get("task_specific_params") or {}).items()
        if task.startswith("translation_")
    }
    return {"type": "t5", "prefixes": prefixes}


def prompt(model: str, about: dict[str, Any], source: str, target: str) -> str:
    """What goes before each source sentence. A pair that the model never learnt is refused."""
    found = (_t5_prompt if about["type"] == "t5" else _marian_prompt)(about, source, target)
    if found is None:
        raise ModelError(f"{model} does not translate {source} to {target}. Choose another model")
    return found


def _t5_prompt(about: dict[str, Any], source: str, target: str) -> str | None:
    """Asked for a language that it never learnt, T5 would answer in German."""
    prefixes: dict[str, str] = about["prefixes"]
    if prefixes or not {source, target} <= LANGUAGES.keys():
        return prefixes.get(f"{source}_to_{target}")
    return f"translate {LANGUAGES[source].name} to {LANGUAGES[target].name}: "


def _marian_prompt(about: dict[str, Any], source: str, target: str) -> str | None:
    """A model with several target languages takes the one wanted as its first piece."""
    for wanted, stated in ((source, about["source"]), (target, about["target"])):
        if any(stated in (code, known.iso3) for code, known in LANGUAGES.items() if code != wanted):
            return None
    if not about["targets"]:
        return ""
    codes = [target, LANGUAGES[target].iso3] if target in LANGUAGES else [target]
    return next((f">>{code}<< " for code in codes if f">>{code}<<" in about["targets"]), None)


def _config(model: str, folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, ValueError) as error:
        raise ModelError(f"{model} has no readable config.json, so it is not a model") from error
