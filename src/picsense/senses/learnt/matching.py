"""Which sense of an English word a target word expresses."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from picsense.formats.sense_data import KnownSense
from picsense.lexicon.lexicon import Lexicon
from picsense.text.lemmas import stems
from picsense.text.splitting import divisions


class Matcher:
    """Finds the senses of one English word by their forms, their lemmas, or within a compound."""

    def __init__(self, word: str, language: str, senses: Sequence[KnownSense]) -> None:
        self._word, self._language = word, language
        # Backwards, so that the more frequent sense keeps what two of them share.
        self._forms = {form: sense for sense in reversed(senses) for form in sense.forms}
        self._keys = {
            key: sense
            for sense in reversed(senses)
            for form in sense.forms
            for key in keys(form, word, language)
        }

    def find(self, form: str) -> KnownSense | None:
        return self.find_whole(form) or self.find_part(form)

    def find_whole(self, form: str) -> KnownSense | None:
        if form in self._forms:
            return self._forms[form]
        shared = sorted(keys(form, self._word, self._language) & self._keys.keys())
        return self._keys[max(shared, key=len)] if shared else None

    def find_part(self, form: str) -> KnownSense | None:
        """The sense that is a German compound's head, or else its modifier."""
        if self._language != "de":
            return None
        return next((self._forms[part] for part in _parts(form) if part in self._forms), None)


def keys(form: str, word: str, language: str) -> frozenset[str]:
    """Two translations of an English word are one sense if they share a key."""
    if keeps_gender(word, language):
        return frozenset([form.removesuffix("s").removesuffix("x")])
    return stems(form, language)


@lru_cache(maxsize=1 << 16)
def keeps_gender(word: str, language: str) -> bool:
    """Whether the word names a person in French, whose lemmas would make *sportive* a *sportif*.

    Gender is what a picture can tell. German and Czech have a lemma for each.
    """
    entries = Lexicon().look_up(word) if language == "fr" else ()
    return any(entry.wordings[language].feminine for entry in entries[:1])


def _parts(form: str) -> Iterator[str]:
    pairs = list(divisions(form))
    yield from (head for _, head in pairs)
    yield from (modifier for modifier, _ in reversed(pairs))
