"""List the English nouns that the lexicon has to consider, with WordNet's senses as a checklist.

The rule: of the WordNet 3.0 nouns with at least two senses under *physical entity*, names and
other capitalised senses aside, the 3,000 most frequent by wordfreq. With `--people`, the most
frequent nouns whose first sense is a person are listed instead.
"""

import argparse
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wordfreq import word_frequency

PHYSICAL_ENTITY = "00001930"
PERSON = "00007846"


@dataclass(frozen=True)
class Synset:
    lemmas: tuple[str, ...]
    parents: tuple[str, ...]
    gloss: str


def records(path: Path) -> list[str]:
    """The lines of a WordNet database file, less its indented licence."""
    return [line for line in path.read_text("ascii").splitlines() if not line.startswith(" ")]


def read_synsets(folder: Path) -> dict[str, Synset]:
    synsets = {}
    for line in records(folder / "data.noun"):
        head, gloss = line.split("|", 1)
        fields = head.split()
        end = 4 + 2 * int(fields[3], 16)
        # Names hang from their class by "@i", so following "@" alone leaves them out.
        parents = (fields[i + 1] for i in range(end + 1, len(fields), 4) if fields[i] == "@")
        definition = gloss.split('; "')[0].strip()
        synsets[fields[0]] = Synset(tuple(fields[4:end:2]), tuple(parents), definition)
    return synsets


def checklist(folder: Path, people: bool) -> dict[str, list[Synset]]:
    synsets = read_synsets(folder)
    root = PERSON if people else PHYSICAL_ENTITY

    @cache
    def under_root(offset: str) -> bool:
        return offset == root or any(map(under_root, synsets[offset].parents))

    words = {}
    for line in records(folder / "index.noun"):
        word, _, count, *rest = line.split()
        offsets = [o for o in rest[-int(count) :] if word in synsets[o].lemmas]
        wanted = [o for o in offsets if under_root(o)]
        if word.isalpha() and wanted and (wanted[0] == offsets[0] if people else len(wanted) > 1):
            words[word] = [synsets[o] for o in wanted]
    return words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--people", action="store_true")
    options = parser.parse_args()
    words = checklist(options.wordnet, options.people)
    frequent = sorted(words, key=lambda word: -word_frequency(word, "en"))[: options.count]
    for word in sorted(frequent):
        print(word, *(synset.gloss for synset in words[word]), sep=" | ")


if __name__ == "__main__":
    main()
