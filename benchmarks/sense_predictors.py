"""MFS, LT, MLT and picsense's own predictor on the same items, each naming a word's translation.

The items are the held-out half of `senses-dev`, and those of Lala and Specia's test2016 whose
picture is at hand. No translator helps. A word that a predictor does not know counts as wrong.
"""

import argparse
import html
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import corpora

from picsense import Lexicon
from picsense.formats.mlt import read_labelled_words
from picsense.formats.sense_data import KnownSense
from picsense.senses.learnt.matching import Matcher
from picsense.senses.learnt.model import SenseModel, load_sense_model
from picsense.senses.predictor import LexiconPredictor
from picsense.types import Segment, SensePredictor
from picsense.vision.encoder import Encoder
from picsense.vision.pictures import load_picture

RESNET = Encoder("resnet50")

Item = tuple[Segment, str]


def answers(predictor: SensePredictor, items: Sequence[Item]) -> list[str]:
    """The chosen sense's word, or nothing where the predictor has no choice to make."""
    found = predictor.predict([segment for segment, _ in items], [""] * len(items))
    chosen = []
    for (_, word), guesses in zip(items, found, strict=True):
        guess = next((g for g in guesses if word in g.word.lower().split()), None)
        if guess is None or isinstance(predictor, SenseModel):
            chosen.append(guess.best.name if guess else "")
        else:  # Without a draft, "as translated" is no answer.
            nouns = [(p, s.noun) for p, s in zip(guess.probabilities, guess.senses, strict=True)]
            chosen.append(max((x for x in nouns if x[1]), key=lambda x: x[0])[1].lemma)
    return chosen


def report(title: str, given: dict[str, list[str]], right: dict[str, dict[int, bool]]) -> None:
    counted = list(right["mfs"])
    shared = [i for i in counted if all(each[i] for each in given.values())]
    print(f"{title}: {len(counted)} items, and {len(shared)} that every predictor answers")
    for name, verdicts in right.items():
        share = mean(bool(given[name][i]) for i in counted)
        common = f"{mean(verdicts[i] for i in shared):.1%}" if shared else "none"
        whole = mean(verdicts.values())
        print(f"  {name:<9} answers {share:.1%}  right {whole:.1%}  of the shared {common}")


def segment_of(text: str, image: Path) -> Segment:
    picture = load_picture(image)
    (picture.features["resnet50"],) = RESNET.encode([str(image)], lambda _: image.read_bytes())
    return Segment(text, picture)


def is_label(answer: str, word: str, labels: Sequence[str], language: str) -> bool:
    noun = answer.lower().partition(" ")[0]
    if not noun:
        return False
    return any(map(Matcher(word, language, [KnownSense(noun, 1, (noun,))]).find, labels))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="wmt18/models in the recipes' work folder")
    folder = parser.parse_args().models
    examples = corpora.senses_dev("test")
    ambiguous = [(segment_of(e.text, e.image), e.word) for e in examples]
    for language in ("de", "fr", "cs"):
        predictors = {
            a: load_sense_model(folder / f"{a}.en-{language}") for a in ("mfs", "lt", "mlt")
        }
        predictors["picsense"] = LexiconPredictor(Lexicon(), language)
        given = {name: answers(p, ambiguous) for name, p in predictors.items()}
        right = {n: corpora.sense_verdicts(examples, texts, language) for n, texts in given.items()}
        report(f"{language} senses-dev", given, right)
        if language == "cs":
            continue
        pictures = corpora.DATA / "pictures"
        labelled = read_labelled_words(corpora.DATA / "mlt" / f"en{language}_test2016.txt")
        labelled = [i for i in labelled if (pictures / i.picture).exists() and not i.mention]
        items = [
            (segment_of(html.unescape(i.source), pictures / i.picture), i.word) for i in labelled
        ]
        given = {name: answers(p, items) for name, p in predictors.items()}
        right = {
            name: {
                n: is_label(texts[n], item.word, item.translations, language)
                for n, item in enumerate(labelled)
            }
            for name, texts in given.items()
        }
        report(f"{language} test2016", given, right)


if __name__ == "__main__":
    main()
