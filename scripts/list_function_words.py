"""Print METEOR's English function words: the tokens with a relative frequency above 1 in 1,000.

That is the rule of Denkowski and Lavie (2014). They counted tokenised text, and wordfreq counts
words alone. So contractions are split as METEOR's normaliser does it, the common punctuation marks
are added, and they take their share of all tokens.

    python scripts/list_function_words.py > src/picsense/metrics/meteor/function-words.txt
"""

from collections import Counter

from wordfreq import get_frequency_dict

from picsense.metrics.meteor.normalizer import Normalizer

THRESHOLD = 1e-3
PUNCTUATION = ", . \" ' ( ) : ? -".split()
PUNCTUATION_SHARE = 0.12  # About one token in eight, in edited English prose.


def function_words() -> list[str]:
    normalize = Normalizer("en")
    counts: Counter[str] = Counter()
    for word, frequency in get_frequency_dict("en").items():
        for token in normalize(word).split() if "'" in word else [word]:
            counts[token] += frequency
    total = counts.total() / (1 - PUNCTUATION_SHARE)
    # wordfreq pools all numbers of one length under zeros.
    frequent = [word for word, count in counts.most_common() if count / total > THRESHOLD]
    return [word for word in frequent if not word.isdigit()] + PUNCTUATION


if __name__ == "__main__":
    print(*function_words(), sep="\n")
