"""How often the pictured sense arrives, on the half of `senses-dev` that was not tuned on."""

import argparse
from statistics import mean

import corpora

from picsense import Lexicon, Translator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["test", "tune"], default="test")
    parser.add_argument("--languages", nargs="+", default=["de", "fr"])
    parser.add_argument("--model")
    options = parser.parse_args()
    examples, lexicon = corpora.senses_dev(options.half), Lexicon()
    for language in options.languages:
        translator = Translator(language, model=options.model)
        for label, pictured in (("text alone", False), ("with pictures", True)):
            items = [(example.text, example.image if pictured else None) for example in examples]
            results = list(translator.translate_many(items))
            verdicts = corpora.sense_verdicts(examples, [r.text for r in results], language)
            print(f"{language}  {label:<14} {mean(verdicts.values()):.1%} of {len(verdicts)}")
        known = [i for i in verdicts if len(lexicon.look_up(examples[i].word)) > 1]
        doubtful = sorted(known, key=lambda i: results[i].confidence)[: len(known) // 5]
        caught, wrong = (sum(not verdicts[i] for i in rows) for rows in (doubtful, known))
        print(
            f"{language}  of {len(known)} items whose word the lexicon knows, {wrong} are wrong, "
            f"and the least confident fifth holds {caught} of those"
        )


if __name__ == "__main__":
    main()
