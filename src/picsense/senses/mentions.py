"""Finding the lexicon's words in an English sentence, where they may be nouns.

Most ambiguous nouns are also verbs or the first half of a compound ("watches", "crane operator").
The function words around a word say enough to rule out the clear cases, and to tell a noun that
surely stands by itself from one that only its translation can vouch for.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from picsense.lexicon.entry import Entry
from picsense.lexicon.lexicon import Lexicon
from picsense.text import english
from picsense.text.protection import ORNAMENT

_TOKEN = re.compile(rf"{ORNAMENT}|\w+(?:-\w+)*(?:'(?!s\b)[a-z]+)?|'s\b|[^\w\s\"“”]")
_NAME_FOLLOWS = re.compile(r" (and |& )?[A-Z][a-z]")
_BEFORE_PLAIN_VERBS = english.MODALS | {
    "let",
    "see",
    "saw",
    "watch",
    "hear",
    "heard",
    "help",
    "make",
}
_PLURAL_SUBJECTS = ("children", "men", "women", "people")  # A compound would have the singular.


@dataclass(frozen=True)
class Mention:
    word: str
    start: int
    end: int
    entries: tuple[Entry, ...]
    plural: tuple[bool, ...]
    """For each entry, whether the word is its plural: "glasses" is that of glass alone."""
    alone: bool
    """Whether the grammar shows it to be a noun that stands by itself."""
    last: bool
    """Whether its phrase ends with it."""
    counted: bool
    """Whether "a", "this" or the like shows that there is one of it."""
    idiomatic: bool
    """Whether it may melt into its verb, as in "take a picture"."""
    own: bool
    """Whether the entries are from the user's glossary."""


def find_mentions(text: str, lexicon: Lexicon, language: str) -> list[Mention]:
    tokens = [token for token in _TOKEN.finditer(text) if not re.fullmatch(ORNAMENT, token[0])]
    words = [token[0].lower() for token in tokens]
    mentions, i = [], 0
    while i < len(tokens):
        for length in range(min(lexicon.longest_term, len(tokens) - i), 0, -1):
            start, end = tokens[i].start(), tokens[i + length - 1].end()
            if found := _look_up(text[start:end].lower(), lexicon, language):
                break
        before, after = words[:i], words[i + length :]
        i += length
        if not found:
            continue
        entries, plural = zip(*found, strict=True)
        own = lexicon.is_own(entries[0])
        is_among_names = any(map(str.isalnum, before)) or _NAME_FOLLOWS.match(text, end)
        is_name = text[start].isupper() and is_among_names and not own
        many = bool(english.singulars(words[i - 1])) and (any(plural) or text[end - 1] == "s")
        is_function_word = words[i - 1] in english.FUNCTION_WORDS and not _determiner(before)
        if is_name or is_function_word or _is_verb(before, after, any(plural)):
            continue
        if not own and _is_modifier(words[i - 1], before, after, many):
            continue
        word = text[start:end]
        is_bare = not any(map(str.isalnum, before + after))
        mentions.append(
            Mention(
                word,
                start,
                end,
                entries,
                plural,
                alone=_opens_phrase(before, many) and _ends_phrase(after, many),
                last=_ends_phrase(after, many),
                counted=is_bare or _determiner(before) in english.SINGULAR_DETERMINERS,
                idiomatic=_follows_light_verb(before),
                own=own,
            )
        )
    return mentions


def _look_up(word: str, lexicon: Lexicon, language: str) -> list[tuple[Entry, bool]]:
    if (
        word in english.FUNCTION_WORDS
        and word not in ("can", "back")
        and word not in lexicon.glossary
    ):
        return []
    stems = (lexicon.senses(stem, language) for stem in english.singulars(word))
    found = [(entry, False) for entry in lexicon.senses(word, language)]
    if not word.endswith("ss"):
        found += [(entry, True) for entry in next(filter(None, stems), ())]
    return [pair for pair in found if lexicon.is_own(pair[0])] or found


def _determiner(before: Sequence[str]) -> str | None:
    """The determiner that opens the phrase, if only content words stand between."""
    for word in reversed(before):
        if word in english.DETERMINERS:
            return word
        if word in english.FUNCTION_WORDS or not word[0].isalpha() or word.endswith("ing"):
            break
    return None


def _is_verb(before: Sequence[str], after: Sequence[str], plural: bool) -> bool:
    previous, following = (before or [""])[-1], (after or [""])[0]
    if previous in english.SUBJECTS or (
        previous in english.MODALS and not _determiner(before[:-1])
    ):
        return True
    if plural and _determiner(before) in english.SINGULAR_DETERMINERS:  # a man watches
        return True
    if not plural and previous in _PLURAL_SUBJECTS and before[-2:-1] != ["a"]:  # children play
        return True
    takes_object = following in english.DETERMINERS - {"that", "which", "whose", "all", "every"}
    return (
        takes_object and previous not in english.DETERMINERS and not english.is_adjective(previous)
    )


def _is_modifier(word: str, before: Sequence[str], after: Sequence[str], plural: bool) -> bool:
    """Whether the word names no thing: a white dog, dressed in white, a football player."""
    following, previous = [*after, "", ""], (before or [""])[-1]
    if word in english.ADJECTIVES:
        is_listed = following[0] in ("and", "or", ",") and english.is_adjective(following[1])
        is_introduced = _determiner(before) or previous in ("", "'s")
        is_listed |= following[0].endswith("ed") and following[1].isalpha()  # tan coloured dog
        return is_listed or not is_introduced or not _ends_phrase(after, plural)
    if plural:
        return False
    if previous in ("in", "on") and following[0] == "of":  # in front of, on top of
        return True
    if following[0].endswith("ed") and following[1].isalpha():  # a bone shaped toy
        return _determiner(before) in ("a", "an") and not (
            following[1] in english.FUNCTION_WORDS or following[1].endswith(("ly", "ing"))
        )
    if english.singulars(following[0]) and following[0] not in english.FUNCTION_WORDS:
        # Two football players; hockey players with sticks. But: dog runs through the woods.
        is_headline_verb = (
            not before and following[1] != "with" and not following[1].endswith("ing")
        )
        determiner = _determiner(before)
        return determiner in english.PLURAL_DETERMINERS or not (determiner or is_headline_verb)
    return not _ends_phrase(after, plural) and not _BEFORE_PLAIN_VERBS & set(before)


def _follows_light_verb(before: Sequence[str]) -> bool:
    *_, verb, article = ["", "", *before]
    return article in english.LIGHT_VERBS or (
        verb in english.LIGHT_VERBS and article in ("a", "an")
    )


def _opens_phrase(before: Sequence[str], plural: bool) -> bool:
    """Whether nothing but adjectives stands between the start of a noun phrase and here."""
    for word in reversed(before):
        if word in english.DETERMINERS or word == "'s" or word.isdigit():
            return True
        if word in english.PREPOSITIONS:
            return word != "to" or plural
        if not english.is_adjective(word):
            return plural and word in ("are", "were")
    return True


def _ends_phrase(after: Sequence[str], plural: bool) -> bool:
    """Whether what follows cannot be the rest of a compound."""
    if not after or plural:
        return True
    word = after[0]
    return (
        not word[0].isalnum()
        or word in english.FUNCTION_WORDS
        or word in english.PAST_FORMS
        or word.endswith(("ing", "ed", "ly"))
        or (
            bool(english.singulars(word))  # the crane lifts
            and after[1:2] not in ([], ["."], ["are"], ["were"])
        )
    )
