"""From parallel text to a system with untuned weights."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from picsense.formats.nbest_table import Integers
from picsense.models.alignment import Links, Sentences, align
from picsense.models.corpus import Corpus
from picsense.models.settings import PhraseSettings
from picsense.phrase import tokens
from picsense.phrase.classes import word_classes
from picsense.phrase.extraction import linked
from picsense.phrase.language import LanguageModels, estimate
from picsense.phrase.numbered import RESERVED, numbered, numbers_of
from picsense.phrase.system import System, feature_names
from picsense.phrase.table import build_table
from picsense.text.form import Form

_LONGEST_PHRASE = 5
_STEM = 5  # The aligner sees so many letters of a word, since most inflected forms are rare.
_CLASSES = 200
_WORD_ORDER, _CLASS_ORDER = 4, 6

# Near to where tuning ends on captions, so that it takes few rounds and little text.
_START = [1.5, 1.5, 1.5, 0.3, -3.5, 1.0, *[1.0] * 6, 0.0]
_START_OF_MODELS = {2: [1.7, 1.2], 3: [0.7, 1.2, 1.0]}


def learn(
    corpus: Corpus, more: Sequence[str], source: Form, target: Form, settings: PhraseSettings
) -> System:
    """`more` is text in the target's language and form, for the language models."""
    sources = [tokens.split(line.lower(), source) for line in corpus.sources]
    targets = [tokens.split(line, target) for line in corpus.targets]
    counts = Counter(chain.from_iterable(sources) if source.language == "de" else ())
    sources = [list(tokens.without_compounds(words, counts)) for words in sources]
    source_numbers, target_numbers = (numbers_of(chain(*side)) for side in (sources, targets))
    texts = numbered(sources, source_numbers), numbered(targets, target_numbers)
    sides = linked(*texts, _links(sources, targets, settings.seed))
    extra = numbered((tokens.split(line, target) for line in more), target_numbers)
    models, symbols = _language_models(texts[1], extra)
    count = len(models.roots)
    return System(
        source,
        target,
        dict(counts),
        list(source_numbers),
        list(target_numbers),
        build_table(*sides, _LONGEST_PHRASE),
        models,
        symbols,
        settings.distortion,
        dict(zip(feature_names(count), _START + _START_OF_MODELS[count], strict=True)),
    )


def _links(sources: Sentences, targets: Sentences, seed: int) -> list[Links]:
    source, target = (
        [[w[:_STEM].lower() for w in words] for words in side] for side in (sources, targets)
    )
    return [alignment.grow_diag_final_and() for alignment in align(source, target, seed)]


def _language_models(text: Integers, extra: Integers) -> tuple[LanguageModels, Integers]:
    """Of the parallel text's words, of all the text's classes, and of its words if it has more."""
    words, everything = np.arange(text.max() + 1), np.append(text, extra[1:])
    classes = word_classes(everything, len(words), _CLASSES)
    models = [
        (estimate(text, _WORD_ORDER, len(words)), words),
        (estimate(classes[everything], _CLASS_ORDER, RESERVED + _CLASSES), classes),
    ]
    if len(extra) > 1:
        models.append((estimate(everything, _WORD_ORDER, len(words)), words))
    nodes, symbols = zip(*models, strict=True)
    return LanguageModels.of(nodes), np.column_stack(symbols)
