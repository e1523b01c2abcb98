"""How often the pictured sense arrives, on the half of `senses-dev` that played no part in tuning."""

import argparse
from statistics import mean

import corpora

from picsense import Translator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["test", "tune"], default="test")
    parser.add_argument("--languages", nargs="+", default=["de", "fr"])
    parser.add_argument("--model")
    options = parser.parse_args()
    examples = corpora.senses_dev(options.half)
    for language in options.languages:
        translator = Translator(language, model=options.model)
        for label, pictured in (("text alone", False), ("with pictures", True)):
            items = [(example.text, example.image if pictured else None) for example in examples]
            texts = [result.text for result in translator.translate_many(items)]
            verdicts = corpora.sense_verdicts(examples, texts, language)
            print(f"{language}  {label:<14} {mean(verdicts.values()):.1%} of {len(verdicts)}")


if __name__ == "__main__":
    main()
