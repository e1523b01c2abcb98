"""Choose the pieces of T5's vocabulary that German and French need, by `wordfreq`'s counts.

A piece is left out only if it has three letters or more, and is both rare in the language and ten
times as common in another of T5's.
"""

import re

import numpy as np
from tokenizers import Tokenizer
from wordfreq import get_frequency_dict

from picsense.downloads import fetch
from picsense.generate.pretrained import T5
from picsense.generate.shortlist import SHORTLISTS

RARE = 2e-6
WORDS = 150_000


def piece_counts(tokenizer: Tokenizer, language: str) -> np.ndarray:
    """Of words after a space, and after a hyphen or a quote. The counts know neither case nor ß."""
    counts = np.zeros(tokenizer.get_vocab_size())
    for word, frequency in list(get_frequency_dict(language).items())[:WORDS]:
        spellings = {word, word.replace("ss", "ß")} if language == "de" else {word}
        for form in spellings | {spelling.capitalize() for spelling in spellings}:
            for text, share in ((f"▁{form}", 1), (form, 0.1)):
                counts[[piece.id for piece in tokenizer.model.tokenize(text)]] += share * frequency
    return counts


def main() -> None:
    tokenizer = Tokenizer.from_file(str(fetch(T5) / "tokenizer.json"))
    counts = {language: piece_counts(tokenizer, language) for language in ("en", "de", "fr", "ro")}
    pieces = map(tokenizer.id_to_token, range(tokenizer.get_vocab_size()))
    is_word = np.array([bool(re.fullmatch(r"▁?[^\W\d]{3,}", piece)) for piece in pieces])
    most = np.max(list(counts.values()), axis=0)
    kept = {
        language: ~is_word | (counts[language] >= np.minimum(most / 10, RARE))
        for language in ("de", "fr")
    }
    np.savez_compressed(SHORTLISTS, **kept)
    print({language: int(flags.sum()) for language, flags in kept.items()})


if __name__ == "__main__":
    main()
