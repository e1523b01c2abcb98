"""The form of the built-in entries, and that the shipped vectors are theirs."""

from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pytest

from picsense.lexicon.entry import format_entry, headword, parse_entry
from picsense.lexicon.lexicon import FOLDER, LANGUAGES, Lexicon, built_in_entries, german_lemmas
from picsense.senses import vectors
from picsense.senses.gender import PORTRAITS
from picsense.text.english import singulars

FILES = sorted(FOLDER.glob("entries/*.txt"))
LETTERS = [path for path in FILES if path.stem != "people"]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def lines(path):
    return path.read_text("utf-8").splitlines()


@cache
def entries(path):
    return [parse_entry(line) for line in lines(path)]


def by_word(path):
    words = defaultdict(list)
    for entry in entries(path):
        words[entry.word].append(entry)
    return words


def test_there_is_a_file_for_each_letter_and_one_for_people():
    assert {path.stem for path in FILES} == {*"abcdefghijklmnopqrstuvwxyz", "people"}


@each(FILES)
def test_lines_are_written_as_format_entry_writes_them(path):
    assert [format_entry(entry) for entry in entries(path)] == lines(path)


@each(FILES)
def test_words_are_sorted_and_found_by_their_headword(path):
    words = [entry.word for entry in entries(path)]
    assert words == [headword(line) for line in lines(path)]
    assert words == sorted(word.lower() for word in words)


@each(FILES)
def test_every_sense_has_descriptions_and_all_three_languages(path):
    for entry in entries(path):
        assert len(set(entry.looks)) == len(entry.looks) >= 2, entry
        assert tuple(entry.wordings) == LANGUAGES, entry


def test_no_word_is_in_two_files():
    counts = Counter(word for path in FILES for word in by_word(path))
    assert [word for word, count in counts.items() if count > 1] == []


@each(FILES)
def test_the_senses_of_a_word_have_their_own_names_and_looks(path):
    for word, senses in by_word(path).items():
        assert len({sense.name for sense in senses}) == len(senses), word
        assert len({sense.looks for sense in senses}) == len(senses), word


@each(LETTERS)
def test_an_ambiguous_word_has_senses_that_translate_differently(path):
    for word, senses in by_word(path).items():
        assert word[0] == path.stem
        assert all(sense.cues for sense in senses), word
        # A plural with a sense of its own, such as "scrubs", vies with those of its singular.
        rivals = senses + [entry for stem in singulars(word) for entry in Lexicon().senses(stem)]
        translations = {tuple(e.wordings[language].noun for language in LANGUAGES) for e in rivals}
        assert len(translations) > 1, word


@each(LETTERS)
def test_the_usual_sense_is_not_rare(path):
    for word, senses in by_word(path).items():
        assert not senses[0].rare or singulars(word), word


def test_a_word_for_a_person_has_one_sense_and_a_feminine():
    for word, (entry, *others) in by_word(FOLDER / "entries/people.txt").items():
        assert entry.kind == "person" and not others, word
        assert any(wording.feminine for wording in entry.wordings.values()), word


def test_the_masculine_stands_before_the_feminine():
    for entry in built_in_entries():
        for wording in entry.wordings.values():
            if wording.feminine:
                assert wording.noun.gender != "f" and wording.feminine.gender != "m", entry


def test_the_shipped_vectors_are_exactly_those_of_the_entries():
    keys = [vectors.key(entry) for entry in [*built_in_entries(), *PORTRAITS]]
    stale, missing = vectors.shipped().keys() - set(keys), set(keys) - vectors.shipped().keys()
    assert (len(stale), len(missing)) == (0, 0), "run scripts/embed_lexicon.py"


def test_no_shipped_vector_is_empty():
    records = np.array(list(vectors.shipped().values()))
    assert records["look"].any(axis=1).all()
    assert records["meaning"].any(axis=1).all()


def test_the_german_lemmas_are_those_of_the_parsed_entries():
    assert german_lemmas() == {entry.wordings["de"].noun.lemma for entry in built_in_entries()}
