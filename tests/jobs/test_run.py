import csv
import gzip
import json
import os
import shutil
from datetime import datetime
from pathlib import Path

import openpyxl
import pyarrow.parquet as pq
import pytest

import picsense
from picsense import InputError, ModelError
from picsense.formats.captions import Layout
from picsense.formats.documents import open_table
from picsense.jobs import ledger, worker
from picsense.vision import siglip

BAT, DOG, CAT = "Look at the bat!", "A dog runs.", "A cat sleeps."
FLYING = "Podívej se na netopýra!"
MAMMAL, CLUB = "bat: flying mammal", "bat: club for ball games"
PES, KOCKA = "Pes běží.", "Kočka spí."
OURS = ["translation_cs", "confidence_cs", "senses_cs", "problem_cs"]


def test_two_languages_and_two_columns_look_at_each_picture_once(
    write_csv, read_csv, german, french, monkeypatch
):
    pictures = ["bat.png", "baseball-bat.png", "./bat.png"]
    write_csv([("A small bat.", BAT, name) for name in pictures], header=("title", "body", "photo"))
    looks, encoder = [], siglip.picture_encoder()

    class Counting:
        def run(self, *arguments):
            looks.append(1)
            return encoder.run(*arguments)

    monkeypatch.setattr(siglip, "picture_encoder", Counting)
    monkeypatch.setattr(ledger, "BATCH", 3)  # One picture's captions fall into two batches.
    summary = picsense.translate_file("in.csv", "out.csv", "de,fr", text_columns="title,body")
    assert len(looks) == 2
    assert (summary.rows, summary.translated, summary.problems) == (3, 12, 0)
    assert summary.changed >= 1
    flying, club, again = read_csv()
    for field in ("title", "body"):
        assert "Fledermaus" in flying[f"{field}_translation_de"]
        assert "chauve-souris" in flying[f"{field}_translation_fr"]
        assert "Schläger" in club[f"{field}_translation_de"]
        assert "batte" in club[f"{field}_translation_fr"]
    assert flying["body_senses_de"] == MAMMAL
    assert float(flying["body_confidence_de"]) > 0.8
    assert again == flying | {"photo": "./bat.png"}


def test_a_bad_row_is_marked_and_counted_and_stops_nothing(write_csv, read_csv, czech):
    Path("broken.png").write_bytes(Path("bat.png").read_bytes()[:500])
    names = ["bat.png", "lost.png", "broken.png", "."]
    write_csv([*((BAT, name) for name in names), (" ", "lost.png"), ("a " * 3000, ""), (DOG, "")])
    summary = czech(images=True)
    rows = read_csv()
    assert list(rows[0]) == ["text", "image", *OURS]
    assert [row["translation_cs"] for row in rows] == [*[FLYING] * 4, "", "", PES]
    causes = ["", "does not exist", "cut short", "not a file", "", "the limit is 5,000", ""]
    for row, cause in zip(rows, causes, strict=True):
        assert cause in row["problem_cs"] if cause else not row["problem_cs"]
        assert (float(row["confidence_cs"]) == 0) == bool(cause)
    assert (summary.rows, summary.problems) == (7, 4)
    assert [row for row, _ in summary.first_problems] == [3, 4, 5]


def test_pictures_are_found_however_they_are_named(write_csv, read_csv, czech, folder):
    Path("shop/img").mkdir(parents=True)
    shutil.copy("baseball-bat.png", "shop/img/a b.png")
    here = folder / "shop/img/a b.png"
    names = ["img/a b.png", r".\img\a b.png", " /img/a b.png ", here, here.as_uri(), f'"{here}"']
    write_csv([(BAT, name) for name in [*names, "baseball-bat.png"]], "shop/in.csv")
    czech("shop/in.csv", images=True)
    assert [row["senses_cs"] for row in read_csv()] == [CLUB] * 7


def test_with_no_images_no_picture_is_opened(write_csv, read_csv, czech, monkeypatch):
    monkeypatch.delattr(worker, "_decode")
    write_csv([(BAT, "baseball-bat.png"), (BAT, "lost.png")])
    assert czech().problems == 0
    assert [row["translation_cs"] for row in read_csv()] == [FLYING, FLYING]


def test_a_table_with_no_column_of_pictures_gets_a_note(write_csv, czech, caplog):
    write_csv([(DOG, "bat.png")], header=("text", "asset"))
    czech(images=True)
    assert "'asset'" in caplog.text and "--image-column" in caplog.text


def test_a_long_job_says_at_its_start_that_pictures_are_missing(write_csv, czech, caplog):
    def stop(done, total):
        raise KeyboardInterrupt

    write_csv([(DOG, "bat.png"), *((DOG, f"{n}.jpg") for n in range(300))])
    with pytest.raises(KeyboardInterrupt):
        czech(images=True, on_progress=stop)
    assert "300 of 301 pictures do not exist" in caplog.text


def test_repeats_are_translated_once_and_like_captions_together(write_csv, czech, translated):
    write_csv([(DOG, "a"), (CAT, "b"), (DOG, "a"), (DOG, "c"), ("Two women.", "a")])
    czech(images=True)
    assert translated == [DOG, "Two women.", DOG, CAT]


def test_a_second_run_translates_only_what_changed(write_csv, read_csv, czech, translated):
    shutil.copy("bat.png", "photo.png")
    write_csv([(BAT, "photo.png"), (DOG, "bat.png"), (CAT, "late.png"), ("Gone.", "")])
    czech(images=True)
    translated.clear()
    shutil.copy("baseball-bat.png", "photo.png")
    shutil.copy("bat.png", "late.png")
    write_csv([(CAT, ""), (CAT, "late.png"), (DOG, "bat.png"), (BAT, "photo.png")])
    summary = czech(images=True)
    assert sorted(translated) == [CAT, CAT, BAT]
    assert (summary.translated, summary.kept) == (3, 1)
    *rows, bat = read_csv()
    assert [row["translation_cs"] + row["problem_cs"] for row in rows] == [KOCKA, KOCKA, PES]
    assert bat["senses_cs"] == CLUB


def test_other_settings_translate_again_and_the_same_load_no_model(write_csv, czech, monkeypatch):
    write_csv([(BAT, "baseball-bat.png"), (DOG, "")])
    (glossary := Path("terms.txt")).write_text("Acme | keep\n")
    assert czech().translated == 2
    assert czech(images=True).translated == 1
    assert czech(glossary=glossary).translated == 2
    glossary.write_text("Apex | keep\n")
    assert czech(glossary=glossary).translated == 2
    assert czech(glossary=glossary, redo=True).translated == 2
    monkeypatch.delattr(worker.Worker, "__init__")
    assert czech(glossary=glossary).translated == 0


@pytest.mark.parametrize("kind", ["tsv", "xlsx", "jsonl", "json", "parquet"])
def test_every_kind_of_table_is_written_and_read(write_csv, czech, kind):
    write_csv([("00123", DOG, "NA"), ("7", "", ""), ("8", CAT, "ä\nb")], header=("id", "text", "x"))
    czech(output=f"a.{kind}")
    source = open_table(Path(f"a.{kind}"), Layout())
    assert source.header == ["id", "text", "x", *OURS]
    rows = [[cell or "" for cell in row[:4]] for _, row in source.rows()]
    assert rows == [["00123", DOG, "NA", PES], ["7", "", "", ""], ["8", CAT, "ä\nb", KOCKA]]
    with pytest.raises(InputError, match="has a column translation_cs already"):
        czech(f"a.{kind}", f"b.{kind}")
    czech(f"a.{kind}", f"b.{kind}", text_columns=["text", "id"])
    copy = open_table(Path(f"b.{kind}"), Layout())
    assert copy.header[7:9] == ["text_translation_cs", "text_confidence_cs"]
    assert [row[7] or "" for _, row in copy.rows()] == [PES, "", KOCKA]


def test_values_keep_their_type_in_another_format(czech, read_csv):
    rows = [
        {"text": DOG, "n": 1, "big": 2**64, "x": -1.5, "f": "=A1", "tags": ["a"]},
        {"text": CAT, "n": None, "big": 1, "x": 2, "f": 3, "tags": None},
    ]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for kind in ("parquet", "xlsx", "csv"):
        czech("in.jsonl", f"out.{kind}")
    first = [*pq.read_table("out.parquet").to_pylist()[0].values()]
    assert first[:6] == [DOG, 1, str(2**64), -1.5, "=A1", '["a"]']
    cells = openpyxl.load_workbook("out.xlsx").active[2]
    assert [cell.value for cell in cells[:6]] == first[:6]
    assert cells[4].data_type == "s"
    assert [*read_csv()[0].values()][:6] == [DOG, "1", str(2**64), "-1.5", "'=A1", '["a"]']


def test_a_workbook_becomes_a_csv_that_excel_opens(czech):
    book = openpyxl.Workbook()
    book.active.append(["text", "since"])
    book.active.append([DOG, datetime(2024, 2, 1)])
    book.save("in.xlsx")
    czech("in.xlsx")
    lines = Path("out.csv").read_text("utf-8").splitlines()
    assert lines[0].startswith("\ufefftext,since,")
    assert lines[1].startswith(f"{DOG},2024-02-01 00:00:00,{PES},")


def test_parallel_lists_as_multi30k_has_them(czech, read_csv, folder):
    Path("lists").mkdir()
    Path("lists/val.en.gz").write_bytes(gzip.compress(f"{BAT}\n\n{DOG}\n".encode()))
    Path("lists/val.txt").write_text("baseball-bat.png#117\r\nbat.png\r\nbat.png\r\n")
    options = {"image_list": "lists/val.txt", "image_folder": folder, "images": True}
    czech("lists/val.en.gz", "val.cs", **options)
    czech("lists/val.en.gz", **options)
    assert Path("val.cs").read_text("utf-8") == f"{read_csv()[0]['translation_cs']}\n\n{PES}\n"
    assert (
        read_csv()[0].items()
        >= {"text": BAT, "image": "baseball-bat.png", "senses_cs": CLUB}.items()
    )
    Path("lists/val.txt").write_text("bat.png\nbat.png\n")
    with pytest.raises(InputError, match=r"has 3 segments, but .* has 2"):
        czech("lists/val.en.gz", "val.cs", **options)


def test_coco_captions_get_their_translations(czech):
    annotations = [{"image_id": 1, "caption": BAT}]
    images = [{"id": 1, "file_name": "baseball-bat.png"}]
    Path("in.json").write_text(json.dumps({"images": images, "annotations": annotations}))
    czech("in.json", "out.json", images=True)
    result = json.loads(Path("out.json").read_text("utf-8"))
    assert (result["images"], result["annotations"][0]["senses_cs"]) == (images, CLUB)


def test_a_page_becomes_one_page_a_language(folder, german, french):
    page = '<p>A bat.</p><img alt="{}" src="bat.png"><img alt="{}" src="baseball-bat.png">é'
    Path("in.html").write_text(page.format(BAT, BAT), "utf-8")
    with pytest.raises(InputError, match=r"Put \{lang\} in its name"):
        picsense.translate_file("in.html", "out.html", ["de", "fr"])
    results = []
    picsense.translate_file("in.html", "out.{lang}.html", ["de", "fr"], on_result=results.append)
    texts = [result.text for result in results]
    assert ("Fledermaus" in texts[0], "batte" in texts[3]) == (True, True)
    assert Path("out.de.html").read_text("utf-8") == page.format(*texts[::2])
    assert Path("out.fr.html").read_text("utf-8") == page.format(*texts[1::2])


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("in.csv", "is an input"),
        ("link.csv", "is an input"),
        ("hard.csv", "is an input"),
        ("terms.txt", "is an input"),
        (".", "a folder"),
        ("nowhere/out.csv", "there is no folder nowhere"),
        ("out.html", "cannot make out.html"),
        ("out.ods", "reads and writes .csv"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(write_csv, czech, output, message):
    content = write_csv([(DOG, "")]).read_bytes()
    Path("link.csv").symlink_to("in.csv")
    os.link("in.csv", "hard.csv")
    Path("terms.txt").write_text("Acme | keep\n")
    before = set(Path().iterdir())
    with pytest.raises(InputError, match=message):
        czech(output=output, glossary="terms.txt", model="no/such-model")
    assert (set(Path().iterdir()), Path("in.csv").read_bytes()) == (before, content)


def test_a_run_that_cannot_start_leaves_things_as_they_were(write_csv, czech, translated):
    write_csv([(DOG, "")])
    with pytest.raises(ModelError):
        czech(to="de")
    assert not list(Path().glob("out*"))
    czech()
    before = Path("out.csv").read_bytes()
    with Path("in.csv").open("a", newline="") as file:
        csv.writer(file).writerows([(CAT, ""), ("a", "b", "c")])
    with pytest.raises(InputError, match="row 4"):
        czech()
    assert (translated, Path("out.csv").read_bytes()) == ([DOG], before)


def test_a_table_with_no_rows_gives_its_header(write_csv, czech):
    write_csv([])
    assert czech().rows == 0
    assert Path("out.csv").read_text().split() == [",".join(["text", "image", *OURS])]
