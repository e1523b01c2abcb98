"""How often the picture decides a person's gender, and how often as the caption's writer did.

Takes the captions that start "A man" or "A woman" and name nobody else, and hides that word.
"""

import argparse
import re

import corpora

from picsense.senses.evidence import look_at
from picsense.senses.gender import GenderReader, is_silent
from picsense.senses.vectors import SenseVectors
from picsense.vision.pictures import load_picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", default=["more"])
    parser.add_argument("--leads", nargs="+", type=float, default=[GenderReader.lead])
    options = parser.parse_args()
    examples = [
        (example, match[1] == "woman")
        for part in options.parts
        for example in corpora.ordinary_captions(part)
        if (match := re.match(r"An? (?:young |old |older )?(man|woman) ", example.text))
        and is_silent(re.sub(r"\b(his|her|he|she)\b", "", example.text[match.end() :]))
    ]
    sights = look_at([load_picture(example.image) for example, _ in examples])
    for lead in options.leads:
        reader = GenderReader(SenseVectors(), "fr", lead)
        for name, is_woman in (("men", False), ("women", True)):
            seen = [
                reader.seen(s) for s, e in zip(sights, examples, strict=True) if e[1] == is_woman
            ]
            right = sum(odds[is_woman] > 0 for odds in seen if odds)
            decided = sum(map(bool, seen))
            print(f"lead {lead}: {len(seen)} {name}, {decided} decided, {right} as in the caption")


if __name__ == "__main__":
    main()
