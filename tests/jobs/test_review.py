from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pytest

import picsense
from picsense import InputError
from picsense.jobs.review import Review

BAT, DOG = "Look at the bat!", "A dog runs."
FLYING, PES = "Podívej se na netopýra!", "Pes běží."
ROWS = [(DOG, ""), (BAT, ""), ("", ""), (BAT, "lost.png"), (BAT, "bat.png"), (BAT, "")]


@pytest.fixture
def review(write_csv, czech):
    write_csv(ROWS)
    czech(images=True)
    with Review("out.csv") as review:
        yield review


def at_row(review, row):
    return next(item for item in review.items() if item.row == row)


def test_items_come_least_certain_first_and_once_each(review, folder):
    items = review.items()
    assert [(item.row, item.places) for item in items[:2]] == [(5, 1), (3, 2)]
    assert sorted(item.row for item in items) == [2, 3, 5, 6]
    assert sorted(items, key=lambda item: item.result.confidence) == items
    assert review.items(1, 2) == items[1:3]
    assert items[1].result == review.translator("cs").translate(BAT)
    assert [review.picture(item.id) for item in items[:2]] == [folder / "lost.png", None]


def test_decisions_are_saved_at_once_and_move_nothing(review):
    first, second, *_ = before = review.items()
    review.accept(first.id)
    review.edit(second.id, "Hele!")
    with Review("out.csv") as other:
        after = other.items()
        assert [item.id for item in after] == [item.id for item in before]
        assert (after[0].state, after[0].result.problems) == ("accepted", ())
        assert (after[1].result.text, after[1].proposal.text) == ("Hele!", FLYING)
        assert other.counts() == {"open": 2, "accepted": 1, "switched": 0, "edited": 1}
        assert other.items(only_open=True) == before[2:]
        assert {item.id for item in other.decided()} == {first.id, second.id}
    assert review.reopen(second.id) == second


def test_a_switch_translates_again_with_the_sense(write_csv, read_csv, german):
    write_csv([(BAT, "bat.png")])
    picsense.translate_file("in.csv", "out.csv", "de")
    with Review("out.csv") as review:
        item = review.switch(review.items()[0].id, {"Bat": "club for ball games"})
        review.export()
    assert (item.state, item.choices) == ("switched", {"bat": "club for ball games"})
    assert "Fledermaus" in item.proposal.text
    assert "Schläger" in read_csv()[0]["translation_de"]
    assert read_csv()[0]["senses_de"] == "bat: club for ball games"


def test_a_decision_that_cannot_be_carried_out_records_nothing(review):
    item = at_row(review, 3)
    with pytest.raises(InputError, match="no item 99"):
        review.accept(99)
    with pytest.raises(InputError, match="not valid Unicode"):
        review.edit(item.id, "\ud83d")
    with pytest.raises(InputError, match="spaceship"):
        review.switch(item.id, {"bat": "spaceship"})
    assert review.item(item.id) == item


def test_several_threads_may_decide(review):
    ids = [item.id for item in review.items()]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda id: review.edit(id, f"text {id}"), ids * 3))
    assert [review.item(id).result.text for id in ids] == [f"text {id}" for id in ids]


def test_the_export_holds_the_decisions_and_needs_no_input(review, read_csv):
    Path("in.csv").unlink()
    review.edit(at_row(review, 3).id, "=Hele!")
    review.accept(at_row(review, 5).id)
    review.export("copy.xlsx")
    assert openpyxl.load_workbook("copy.xlsx").active["C3"].value == "=Hele!"
    assert read_csv()[1]["translation_cs"] == FLYING
    review.export()
    rows = read_csv()
    assert [row["translation_cs"] for row in rows] == [
        PES,
        "'=Hele!",
        "",
        FLYING,
        FLYING,
        "'=Hele!",
    ]
    assert (rows[3]["confidence_cs"], rows[3]["problem_cs"]) == ("1.0", "")


def test_the_export_never_replaces_the_input(review):
    with pytest.raises(InputError, match="is an input"):
        review.export("in.csv")


def test_reviewed_rows_outlast_new_rows_other_settings_and_an_absence(
    review, write_csv, read_csv, czech
):
    review.edit(at_row(review, 6).id, "Hele!")
    write_csv([(DOG, "")])
    czech()
    assert [item.row for item in review.items()] == [2]
    write_csv([(BAT, "baseball-bat.png"), (BAT, "bat.png")])
    summary = czech(redo=True)
    assert [row["translation_cs"] for row in read_csv()] == [FLYING, "Hele!"]
    assert (summary.translated, summary.kept, summary.reviewed) == (1, 1, 1)


def test_a_correction_in_the_output_is_kept(review, read_csv, write_csv, czech):
    review.edit(at_row(review, 2).id, "Not exported yet.")
    rows = read_csv()
    rows[1]["translation_cs"] = "Hele!"
    write_csv([row.values() for row in reversed(rows)], "out.csv", header=rows[0])
    changed = Path("out.csv").read_bytes()
    assert czech(images=True).reviewed == 2
    texts = [row["translation_cs"] for row in read_csv()]
    assert texts == ["Not exported yet.", "Hele!", "", FLYING, FLYING, "Hele!"]
    assert Path("out.csv.picsense/changed-out.csv").read_bytes() == changed


def test_a_correction_in_a_workbook_is_kept(write_csv, czech):
    write_csv(ROWS)
    czech(output="out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book.active["C2"] = "Hele!"
    book.save("out.xlsx")
    with Review("out.xlsx") as review:
        assert [(item.row, item.result.text) for item in review.decided()] == [(2, "Hele!")]


def test_only_a_jobs_output_can_be_reviewed(write_csv):
    with pytest.raises(InputError, match="not the output of a job"):
        Review(write_csv(ROWS))
    assert not Path("in.csv.picsense").exists()
