"""BLEU on ordinary captions: from the text alone, with their pictures, and with shuffled ones."""

import argparse

import corpora
from sacrebleu import corpus_bleu

from picsense import Translator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["test", "more", "tune"], default="test")
    parser.add_argument("--languages", nargs="+", default=["de", "fr"])
    parser.add_argument("--model")
    options = parser.parse_args()
    examples = corpora.ordinary_captions(options.part)
    runs = {
        "text alone": [example.text for example in examples],
        "own pictures": [(example.text, example.image) for example in examples],
        "shuffled": [(example.text, example.image) for example in corpora.shuffled(examples)],
    }
    for language in options.languages:
        translator = Translator(language, model=options.model)
        references = [[example.references[language] for example in examples]]
        texts = {
            name: [r.text for r in translator.translate_many(run)] for name, run in runs.items()
        }
        for name, output in texts.items():
            differ = sum(a != b for a, b in zip(output, texts["text alone"], strict=True))
            bleu = corpus_bleu(output, references).score
            print(f"{language}  {name:<13} BLEU {bleu:.2f}  {differ} of {len(output)} differ")


if __name__ == "__main__":
    main()
