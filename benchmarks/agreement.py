"""Whether a noun that was put in, and all that agrees with it, is grammatical.

Samples 100 outputs a language whose sense was changed, from data that played no part in tuning,
and counts the labels in `data/agreement.tsv`, which a model gave. An output without a label is
printed, to be labelled: `right`, `wrong`, or `odd` for a compound that agrees but that nobody would
write. Whether the sense is the right one does not count here.
"""

import csv
import random
from collections import Counter
from pathlib import Path

import corpora

from picsense import Translator

LABELS = Path(__file__).parent / "data/agreement.tsv"
SAMPLE = 100


def main() -> None:
    with LABELS.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        labels = {(row["language"], row["output"]): row["label"] for row in rows}
    examples = corpora.senses_dev("test") + corpora.ordinary_captions("more")
    for language in ("de", "fr"):
        results = Translator(language).translate_many((e.text, e.image) for e in examples)
        changed = {r.text: r for r in results if any(word.changed for word in r.words)}
        counts = Counter[str]()
        for text in random.Random(0).sample(sorted(changed), SAMPLE):
            counts[labels.get((language, text), "unlabelled")] += 1
            if (language, text) not in labels:
                words = [word.word for word in changed[text].words if word.changed]
                print(language, text, ", ".join(words), changed[text].source, sep="\t")
        print(f"{language}: {dict(counts)}, drawn from {len(changed)} changed outputs")


if __name__ == "__main__":
    main()
