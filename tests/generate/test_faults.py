import pytest

from picsense.generate.faults import fault
from picsense.types import Candidate


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("A dog runs.", "", "returned nothing"),
        ("backpack", "- - - -", "returned nothing"),
        ("A dog with X1.", "X1.", "returned nothing"),
        ("A dog runs.", "a dog runs", "returned the source"),
        ("Skyline of New York.", "Skyline of New York.", "returned the source"),
        ("A dog runs fast.", "Ein Hund läuft und läuft und läuft und läuft.", "repeated itself"),
        ("Hello X1.", "Hallo.", "lost a protected stretch"),
        ("Hello X1.", "Hallo X1 X1.", "lost a protected stretch"),
        ("It costs 1,299.", "Es kostet 1.999.", "changed a number"),
        ("Rated 4.5 stars.", "Mit 4 Sternen bewertet.", "changed a number"),
        (
            "The sofa.",
            "The room was very clean and the staff were helpful.",
            "wrote far more than the source says",
        ),
    ],
)
def test_a_failure_is_named(source, text, expected):
    assert fault(source, Candidate(text)) == expected


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("pizza", "Pizza"),
        ("New York", "New York"),
        ("Lego star Wars Millennium Falcon", "Lego Star Wars Millennium Falcon"),
        ("Run, run, run, run!", "Lauf, lauf, lauf, lauf!"),
        ("It has 12,345.5 books.", "Elle a 12 345,5 livres."),
        ("2 men at 3.30 pm or 10:45.", "Zwei Männer um 15.30 Uhr oder 10 h 45."),
        ("Nuts for 2.00 Euros.", "Nüsse für 2 Euro."),
        ("SUV", "véhicule utilitaire sport"),
        ("一只狗在公园里跑", "A dog is running around in the middle of the park"),
    ],
)
def test_a_translation_is_no_failure(source, text):
    assert fault(source, Candidate(text)) is None


def test_a_candidate_cut_off_by_the_search_is_a_failure():
    candidate = Candidate("Ein Hund", features={"unfinished": 1.0})
    assert fault("A dog runs.", candidate) == "did not finish the sentence"
