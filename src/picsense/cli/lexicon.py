"""`picsense lexicon`."""

from typing import Annotated

from typer import Argument, Option

from picsense.cli.translate import Glossary
from picsense.errors import InputError


def lexicon(
    word: Annotated[str, Argument(help="An English noun.")],
    glossary: Glossary = None,
    lines: Annotated[
        bool, Option("--lines", help="Print the entries as lines to copy into a glossary.")
    ] = False,
) -> None:
    """Show a word's senses."""
    from picsense.lexicon.entry import entry_fields, format_entry
    from picsense.lexicon.lexicon import Lexicon

    if not (entries := Lexicon(glossary).look_up(word)):
        raise InputError(f"'{word}' is not in the lexicon. A --glossary can add it")
    for entry in entries:
        if lines:
            print(format_entry(entry))
        else:
            print(*entry_fields(entry), sep="\n    ")
