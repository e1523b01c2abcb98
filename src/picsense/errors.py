"""What a user can mend. Anything outside this family is a bug and keeps its traceback."""

from importlib.util import find_spec


class PicsenseError(Exception):
    """A fault in the input or the set-up. The message is one line and names the way out."""


class InputError(PicsenseError):
    """A text, file or option that cannot be used as it is."""


class PictureError(InputError):
    """A picture that is missing, broken or past a limit."""


class ModelError(PicsenseError):
    """A model that cannot be fetched, converted or used for this language pair."""


def require(extra: str, *modules: str) -> None:
    """Name the way out before a missing optional library ends in a traceback."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise PicsenseError(
            f"this needs {missing[0]}. In picsense's folder, run: pip install '.[{extra}]'"
        )
