"""The wrong items of `senses-dev`, sorted by cause. Only the tuning half is shown item by item."""

import argparse
from collections import Counter

import corpora

from picsense import Lexicon, Translation, Translator
from picsense.lexicon.entry import Entry

CAUSES = (
    "word missing",
    "sense missing",
    "picture misread",
    "picture too faint",
    "noun not realised",
)


def pictured_senses(example: corpora.Example, entries: list[Entry]) -> set[str]:
    """The senses that have one of the item's nouns, in the most languages."""

    def votes(entry: Entry) -> int:
        return sum(
            not set(example.references[language].lower().split("|")).isdisjoint(
                map(str.lower, (wording.noun.lemma, *wording.synonyms))
            )
            for language, wording in entry.wordings.items()
        )

    most = max(map(votes, entries))
    return {entry.name for entry in entries if votes(entry) == most > 0}


def cause(example: corpora.Example, result: Translation, entries: list[Entry]) -> str:
    if len(entries) < 2:
        return "word missing"
    if not (wanted := pictured_senses(example, entries)):
        return "sense missing"
    word = next((w for w in result.words if w.topic == "sense" and example.word in w.word), None)
    if word is None or word.choice in wanted:
        return "noun not realised"
    seen = max(word.senses, key=lambda sense: sense.evidence["picture"])
    is_misread = seen.evidence["picture"] > 0 and seen.name not in wanted
    return "picture misread" if is_misread else "picture too faint"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["test", "tune"], default="test")
    options = parser.parse_args()
    examples, lexicon = corpora.senses_dev(options.half), Lexicon()
    for language in ("de", "fr"):
        results = list(Translator(language).translate_many((e.text, e.image) for e in examples))
        verdicts = corpora.sense_verdicts(examples, [r.text for r in results], language)
        counts: Counter[str] = Counter()
        for i in (i for i, is_right in verdicts.items() if not is_right):
            example = examples[i]
            counts[why := cause(example, results[i], list(lexicon.look_up(example.word)))] += 1
            if options.half == "tune":
                print(f"  {why}: {example.text} {example.references[language]}: {results[i]}")
        print(language, f"{len(verdicts)} items:", {name: counts[name] for name in CAUSES})


if __name__ == "__main__":
    main()
