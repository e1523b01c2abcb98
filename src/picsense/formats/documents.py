"""Which kind of file a name stands for. A kind's module is imported when it is first needed."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from picsense.errors import InputError, require
from picsense.formats.captions import Layout
from picsense.formats.delimited import Delimited, write_delimited
from picsense.formats.tables import Rows, Table

if TYPE_CHECKING:
    from picsense.formats.pages import Page
    from picsense.formats.parallel import Parallel

TABLES = ("csv", "tsv", "xlsx", "xlsm", "jsonl", "json", "parquet")

_KINDS = {
    **{kind: kind for kind in (*TABLES, "html", "md")},
    "tab": "tsv",
    "ndjson": "jsonl",
    "pq": "parquet",
    "htm": "html",
    "xhtml": "html",
    "markdown": "md",
}
_FOREIGN = ("xls", "xlsb", "ods", "numbers", "doc", "docx", "odt", "pdf", "xml", "zip")


def kind_of(path: Path) -> str:
    """One of `TABLES`, `html` or `md`; nothing for any other name."""
    *_, inner, suffix = ["", "", *(suffix[1:].lower() for suffix in path.suffixes)]
    if suffix in _FOREIGN or (suffix == "gz" and inner in _KINDS):
        raise InputError(
            f"{path}: picsense reads and writes .csv, .tsv, .xlsx, .jsonl, .json, .parquet, .html, "
            ".md and plain lines. Use one of those"
        )
    if (kind := _KINDS.get(suffix, "")) in ("xlsx", "xlsm", "parquet"):
        require("files", "pyarrow" if kind == "parquet" else "openpyxl")
    return kind


def open_document(path: Path, layout: Layout) -> Table | Page | Parallel:
    kind = kind_of(path)
    if layout.image_list and kind:
        raise InputError(f"--image-list goes with a file of plain lines, which {path} is not")
    if kind in TABLES or (layout.text_columns and not kind):
        return open_table(path, layout)
    if kind:
        from picsense.formats.pages import Page

        return Page(path, layout, is_markdown=kind == "md")
    if not layout.image_list:
        with suppress(InputError):  # Excel saves a sheet as "text" with tabs, under the name .txt.
            if (table := Delimited(path, layout)).is_labelled:
                return table
    from picsense.formats.parallel import Parallel

    return Parallel(path, layout)


def open_table(path: Path, layout: Layout) -> Table:
    match kind_of(path):
        case "xlsx" | "xlsm":
            from picsense.formats.xlsx import Workbook

            return Workbook(path, layout)
        case "parquet":
            from picsense.formats.parquet import Parquet

            return Parquet(path, layout)
        case "jsonl" | "json" as kind:
            from picsense.formats.records import Json, JsonLines

            return (Json if kind == "json" else JsonLines)(path, layout)
        case _:
            return Delimited(path, layout)


def write_table(
    kind: str, path: Path, header: Sequence[str], rows: Rows, for_excel: bool = False
) -> None:
    """Write a new table. Excel knows UTF-8 only by its byte order mark, which trips up others."""
    match kind:
        case "xlsx":
            from picsense.formats.xlsx import write_workbook

            write_workbook(path, header, rows)
        case "parquet":
            from picsense.formats.parquet import write_parquet

            write_parquet(path, header, rows)
        case "jsonl" | "json":
            from picsense.formats.records import write_json

            write_json(path, header, rows, lines=kind == "jsonl")
        case _:
            delimiter, encoding = ",\t"[kind == "tsv"], "utf_8_sig" if for_excel else "utf_8"
            write_delimited(path, header, rows, delimiter, encoding)
