import re
from datetime import datetime
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from picsense import InputError
from picsense.formats.captions import Layout
from picsense.formats.documents import open_document

SHEET = "xl/worksheets/sheet2.xml"


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet("Products")
    sheet.append(["Spring catalogue"])
    sheet.append([])
    sheet.append(["SKU", "Caption", "Photo", "Since", "Total"])
    sheet.append(["00123", "A bat_x000D_\n& ball", "a.jpg", datetime(2024, 2, 1), "=1+1"])
    sheet.append([])
    sheet.append([7, 501])
    for place in ("E3", "F4", "K4", "A9"):
        sheet[place].font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 4, 1, 6))
    sheet.add_chart(chart)
    return book


def saved(book, tmp_path, change=None, **layout):
    book.save(path := tmp_path / "in.xlsx")
    if change:
        with ZipFile(path) as old, ZipFile(path := tmp_path / "changed.xlsx", "w") as new:
            for name in old.namelist():
                data = old.read(name)
                new.writestr(name, change(data.decode()) if name == SHEET else data)
    return open_document(path, Layout(**layout))


def extended(table):
    path = table.path.with_name("out.xlsx")
    table.extend(path, ["de", "sure"], ((n, [f"=<ä{n}>\x01", 0.5]) for n, _ in table.rows()))
    return path


def with_prefixes(xml):
    return re.sub("<(/?)(?=[a-z])", r"<\1x:", xml).replace('xmlns="', 'xmlns:x="', 1)


def with_wrong_size(xml):
    return re.sub('dimension ref="[^"]*"', 'dimension ref="A1"', xml)


def with_no_places(xml):
    return re.sub('<c r="[A-E][346]"', "<c", xml)


@pytest.mark.parametrize("change", [None, with_prefixes, with_wrong_size, with_no_places])
def test_our_cells_join_their_rows(book, tmp_path, change):
    table = saved(book, tmp_path, change)
    assert list(table.captions()) == [
        (4, "Caption", "A bat\r\n& ball", "a.jpg"),
        (6, "Caption", "501", ""),
    ]
    sheet = openpyxl.load_workbook(extended(table))["Products"]
    rows = [row[:7] for row in sheet.iter_rows(values_only=True)]
    assert rows[2][4:] == ("Total", "de", "sure")
    assert rows[3][:1] + rows[3][3:] == ("00123", datetime(2024, 2, 1), "=1+1", "=<ä4>_x0001_", 0.5)
    assert rows[4] == (None,) * 7
    assert rows[5] == (7, 501, None, None, None, "=<ä6>_x0001_", 0.5)
    assert sheet["F4"].data_type == "s"
    assert sheet["F3"].font.bold and sheet["K4"].font.bold


def test_the_rest_of_the_workbook_is_copied_byte_for_byte(book, tmp_path):
    table = saved(book, tmp_path)
    with ZipFile(table.path) as old, ZipFile(extended(table)) as new:
        assert old.namelist() == new.namelist()
        assert "xl/charts/chart1.xml" in new.namelist()
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [SHEET]


def test_shared_strings_and_the_values_of_formulas_are_read_and_kept(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B1", ["text", "A bat"])
        sheet.write_formula("B3", '="A " & "seal"', value="A seal")
    table = open_document(path, Layout())
    assert [caption.text for caption in table.captions()] == ["A bat", "A seal"]
    copy = openpyxl.load_workbook(extended(table), data_only=True).active
    assert [cell.value for cell in copy[3]] == [None, "A seal", "=<ä3>_x0001_", 0.5]


def test_a_filter_sorts_our_columns_with_the_rest(book, tmp_path):
    book["Products"].auto_filter.ref = "A3:E6"
    assert (
        openpyxl.load_workbook(extended(saved(book, tmp_path)))["Products"].auto_filter.ref
        == "A3:G6"
    )


def test_an_excel_table_grows_by_our_columns(book, tmp_path):
    book["Products"].add_table(Table(displayName="Stock", ref="A3:E6"))
    table = openpyxl.load_workbook(extended(saved(book, tmp_path)))["Products"].tables["Stock"]
    assert (table.ref, table.autoFilter.ref) == ("A3:G6", "A3:G6")
    assert [(each.id, each.name) for each in table.tableColumns][4:] == [
        (5, "Total"),
        (6, "de"),
        (7, "sure"),
    ]


def test_of_two_sheets_with_captions_one_has_to_be_named(book, tmp_path):
    book.create_sheet("Autumn").append(["text"])
    book["Autumn"].append(["A seal"])
    with pytest.raises(InputError, match=r"'Products', 'Autumn'.*--sheet"):
        saved(book, tmp_path)
    assert [c.text for c in saved(book, tmp_path, sheet="Autumn").captions()] == ["A seal"]


def test_what_is_no_workbook_is_refused(book, tmp_path):
    with pytest.raises(InputError, match="as a workbook"):
        list(saved(book, tmp_path, lambda xml: xml[:-400]).captions())
    (path := tmp_path / "in.xlsx").write_text("text,image\n")
    with pytest.raises(InputError, match="as a workbook"):
        open_document(path, Layout())
