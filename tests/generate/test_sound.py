import pytest

from picsense.generate.faults import fault
from picsense.generate.sound import SoundGenerator
from picsense.types import Candidate, Segment


class Scripted:
    """A model that fails on cue. It copies what it has no answer for."""

    def __init__(self, answers):
        self.answers = answers

    def generate(self, segments):
        return [[Candidate(t) for t in self.answers.get(s.text, [s.text])] for s in segments]


def beam(text, answers, target="de"):
    (candidates,) = SoundGenerator(Scripted(answers), "en", target).generate([Segment(text)])
    return {candidate.text: candidate.features["fault"] for candidate in candidates}


def test_each_candidate_is_marked():
    answers = {"Hi there X1.": ["Hallo.", "Hi there X1.", "Hallo X1."]}
    assert beam("Hi there X1.", answers) == {"Hallo.": 2, "Hi there X1.": 1, "Hallo X1.": 0}


def test_where_every_candidate_loses_a_stretch_the_pieces_are_translated():
    text = "A dog (X1) [2] with a ball."
    answers = {text: ["Ein Hund."], "A dog": ["Ein Hund"], "with a ball.": ["mit einem Ball."]}
    assert beam(text, answers) == {"Ein Hund.": 2, "Ein Hund (X1) [2] mit einem Ball.": 0}


def test_where_every_candidate_is_a_copy_the_clauses_are_translated():
    answers = {"Red hat": ["Roter Hut"], "blue bag": ["blue bag", "blaue Tasche"]}
    assert beam("Red hat, blue bag", answers)["Roter Hut, blaue Tasche"] == 0


def test_a_failed_search_is_made_wide():
    class Narrow:
        def generate(self, segments):
            return [[Candidate("Ein Hund läuft." if s.wide else s.text)] for s in segments]

    ((found,),) = SoundGenerator(Narrow()).generate([Segment("A dog runs.")])
    assert found.text == "Ein Hund läuft."


def test_a_piece_that_stays_untranslated_is_a_fault():
    generator = SoundGenerator(Scripted({"Red hat": ["Roter Hut"]}))
    (candidates,) = generator.generate([Segment("Red hat, blue bag")])
    assert candidates[-1].text == "Roter Hut, blue bag"
    assert fault("Red hat, blue bag", candidates[-1]) == "left a part untranslated"


def test_a_failure_that_does_not_come_apart_stays_marked():
    assert beam("A dog runs.", {}) == {"A dog runs.": 1}


@pytest.mark.parametrize(
    ("target", "text", "answers", "expected"),
    [
        ("de", "dog!", {"dog!": ["Hunde!"], "The dog.": ["Der Hund."]}, "Hund!"),
        ("de", "beach", {"beach": ["Strand"], "The beach.": ["Der Strand ist schön."]}, "Strand"),
        (
            "de",
            "big dog",
            {"big dog": ["großer Hund"], "The big dog.": ["Der Hund."]},
            "großer Hund",
        ),
        ("fr", "Black cat", {"The black cat.": ["Le chat noir."]}, "chat noir"),
        ("fr", "thanks", {"thanks": ["merci"], "The thanks.": ["Les remerciements."]}, "merci"),
    ],
)
def test_a_bare_noun_is_translated_with_an_article_and_loses_it(target, text, answers, expected):
    assert beam(text, answers, target) == {expected: 0}
