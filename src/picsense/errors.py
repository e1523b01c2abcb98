"""What a user can mend. Anything outside this family is a bug and keeps its traceback."""


class PicsenseError(Exception):
    """A fault in the input or the set-up. The message is one line and names the way out."""


class InputError(PicsenseError):
    """A text, file or option that cannot be used as it is."""


class PictureError(InputError):
    """A picture that is missing, broken or past a limit."""


class ModelError(PicsenseError):
    """A model that cannot be fetched, converted or used for this language pair."""
