"""A review's corrections as a glossary, so that the next job does not need them again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from picsense.jobs.review import Item, Review
from picsense.lexicon.entry import Entry, format_entry
from picsense.lexicon.lexicon import FORMAT, Lexicon, read_entries
from picsense.senses.evidence import senses_of
from picsense.text.english import singulars
from picsense.text.inflection import expressed

_HEAD = f"""\
# picsense glossary {FORMAT}
# Each corrected word has only the senses that the review confirmed, the most frequent first.
# To allow another of its senses, delete the # before that line."""


def glossary(review: Review) -> str:
    """The text of a file for `--glossary`, which takes the place of the job's own."""
    own = review.settings.glossary
    lexicon = Lexicon(own)
    confirmed: Counter[Entry] = Counter()
    corrected, particular = set(), []
    for item in review.decided():
        senses = list(_confirmed_senses(item, lexicon))
        confirmed.update(entry for entry, _ in senses)
        words = {entry.word.lower() for entry, is_correction in senses if is_correction}
        corrected |= words
        if not words and item.result.text != item.proposal.text:
            change = f"# Row {item.row}: {item.proposal.text} -> {item.result.text}"
            particular.append(" ".join(change.split()))

    blocks = [_HEAD]
    replaced = set()
    for word in sorted(corrected):
        chosen = [entry for entry, _ in confirmed.most_common() if entry.word.lower() == word]
        others = [entry for entry in lexicon.senses(word) if entry not in chosen]
        chosen = [replace(_where_in_force(entry, lexicon), rare=False) for entry in chosen]
        replaced |= {(word, language) for entry in chosen for language in entry.wordings}
        lines = [*map(format_entry, chosen), *(f"# {format_entry(entry)}" for entry in others)]
        blocks.append("\n".join(lines))
    kept = [
        format_entry(entry)
        for entry in (read_entries(Path(own)) if own else ())
        if not any((entry.word.lower(), language) in replaced for language in entry.wordings)
    ]
    if kept:
        blocks.append("\n".join(["# From the job's own glossary.", *kept]))
    if particular:
        blocks.append("\n".join(["# Corrections that give no rule for a word.", *particular]))
    return "\n\n".join(blocks) + "\n"


def _confirmed_senses(item: Item, lexicon: Lexicon) -> Iterator[tuple[Entry, bool]]:
    """The sense of each ambiguous word as the item now stands, and whether the job had another."""
    proposed = {(word.word, word.choice) for word in item.proposal.words}
    is_edited = item.state == "edited"
    for word in (item.proposal if is_edited else item.result).words:
        stems = (word.word, *singulars(word.word.lower()))
        entries = [entry for stem in stems for entry in lexicon.senses(stem, item.language)]
        names = _senses_in(item, entries) if is_edited else [word.choice]
        name = word.choice if word.choice in names else names[0] if len(names) == 1 else None
        if entry := next((entry for entry in entries if entry.name == name), None):
            yield entry, (word.word, name) not in proposed


def _senses_in(item: Item, entries: Sequence[Entry]) -> list[str]:
    """The senses that an edit holds. Of those that share a noun, the usual one stands for all."""
    senses = senses_of(tuple(entries), (False,) * len(entries), item.language)
    found = expressed(senses, item.result.text, item.language)
    proposed = {word.choice for word in item.proposal.words}
    by_form: dict[str, str] = {}
    for i in sorted(found, key=lambda i: (senses[i].name not in proposed, i)):
        by_form.setdefault(found[i], senses[i].name)
    return list(by_form.values())


def _where_in_force(entry: Entry, lexicon: Lexicon) -> Entry:
    """The entry without the languages for which the job's glossary has its own."""
    wordings = {
        language: wording
        for language, wording in entry.wordings.items()
        if entry in lexicon.senses(entry.word, language)
    }
    return replace(entry, wordings=wordings)
