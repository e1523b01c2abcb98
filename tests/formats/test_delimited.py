import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense import InputError
from picsense.formats.captions import Layout
from picsense.formats.delimited import as_text, from_text
from picsense.formats.documents import open_document

CLEAN = 'text,image\n"A café, small",a.jpg\nA bat,\n'
CAPTIONS = [("A café, small", "a.jpg"), ("A bat", "")]


@pytest.fixture
def table(tmp_path):
    def read(content, encoding="utf-8", name="in.csv", **layout):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return open_document(tmp_path / name, Layout(**layout))

    return read


def captions(table):
    return [(caption.text, caption.picture) for caption in table.captions()]


def extended(table, *cells):
    path = table.path.with_name("out")
    names = [f"new{i}" for i in range(len(cells))]
    table.extend(path, names, ((number, cells) for number, _ in table.rows()))
    return path.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "text;image\nA café, small;a.jpg\nA bat;\n",
        "sep=;\ntext;image\nA café, small;a.jpg\nA bat;\n",
        "text\timage\nA café, small\ta.jpg\nA bat\t\n",
        "Spring catalogue, all shops\n\n" + CLEAN,
        "Text\n,\n" + CLEAN,
        '\ntext,image\n\n"A café, small",a.jpg\n\n\nA bat\n\n',
        'Text, IMAGE \n"A café, small", a.jpg\nA bat,,,\n',
        'image, text\na.jpg, "A café, small"\n, A bat\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(table, content, encoding):
    assert captions(table(content, encoding)) == CAPTIONS


@pytest.mark.parametrize(
    "header",
    [
        "caption,photo,id",
        "Alt Text,Picture,image id",
        "alt_text,imageURL,image width",
        "Image Alt Text,Image Src,Image Position",
        "Product title,image_link,price",
        "text,image,caption",
    ],
)
def test_a_header_is_found_where_only_one_can_be_meant(table, header):
    assert captions(table(f"{header}\nA bat,a.jpg,7\n")) == [("A bat", "a.jpg")]


@pytest.mark.parametrize(
    ("header", "option"),
    [
        ("caption,description,image", "--text-column"),
        ("sku,price,image", "--text-column"),
        ("text,text,image", "--text-column"),
        ("text,photo,picture", "--image-column"),
        ("text,image 1,image 2", "--image-column"),
    ],
)
def test_otherwise_the_columns_and_the_option_are_listed(table, header, option):
    columns = ", ".join(map(repr, header.split(",")))
    with pytest.raises(InputError, match=f"{columns}.*{option}"):
        captions(table(f"{header}\na,b,c\n"))


def test_columns_can_be_named(table):
    content = 'Title,"size, colour",Body,Front,Back\na,b,c,d,e\n'
    named = table(content, text_columns=("title,body", "size, colour"), image_column="back")
    assert [(c.field, c.text, c.picture) for c in named.captions()] == [
        ("Title", "a", "e"),
        ("Body", "c", "e"),
        ("size, colour", "b", "e"),
    ]


def test_the_other_columns_are_copied_as_they_are_written(table):
    rows = ['00123,NA,"1/2/24",12345678901234567890,=A1,"A ""big""\nbat"', '7,,,1e5,-3,12" bat']
    content = "Stock, 2024\r\na,b,c,d,e,text\r\n" + "".join(f"{row}\r\n" for row in rows)
    assert extended(table(content), "ä", 0.5).decode() == (
        "Stock, 2024\r\na,b,c,d,e,text,new0,new1\r\n" + "".join(f"{row},ä,0.5\r\n" for row in rows)
    )


@pytest.mark.parametrize(
    ("content", "encoding", "expected", "written"),
    [
        ("text;id\r\né;1\r\n", "cp1252", "text;id;new0;new1\r\né;1;č;0,5\r\n", "utf-8-sig"),
        ("text;id\ne;1\n", "ascii", "text;id;new0;new1\ne;1;č;0,5\n", "utf-8-sig"),
        ("text,id\né,1\n", "utf-8-sig", "text,id,new0,new1\né,1,č,0.5\n", "utf-8-sig"),
        ("text\tid\r\né\t1\r\n", "utf-16", "text\tid\tnew0\tnew1\r\né\t1\tč\t0.5\r\n", "utf-16"),
    ],
)
def test_the_same_spreadsheet_opens_the_copy(table, content, encoding, expected, written):
    assert extended(table(content, encoding), "č", 0.5) == expected.encode(written)


def test_with_one_column_every_line_is_a_caption(table):
    single = table("text\nA dog, a cat\n\nA bat; flying\n")
    assert captions(single) == [("A dog, a cat", ""), ("", ""), ("A bat; flying", "")]
    assert extended(single, "x") == b'text,new0\n"A dog, a cat",x\n,x\nA bat; flying,x\n'


@pytest.mark.parametrize("texts", [['"Open" sign', "A bat"], ['"Big pizza', 'of 12"']])
def test_a_quote_in_plain_tsv_is_text(table, texts):
    plain = table("text\timage\n" + "".join(f"{text}\ta.jpg\n" for text in texts), name="in.tsv")
    assert captions(plain) == [(text, "a.jpg") for text in texts]


def test_only_line_feeds_and_returns_end_a_row(table):
    assert captions(table("text\na\u2028b\x85c\fd\n")) == [("a\u2028b\x85c\fd", "")]


def test_a_sheet_saved_as_text_is_a_table(table):
    assert captions(table("id\ttext\r\n1\tA bat\r\n", "utf-16", "in.txt")) == [("A bat", "")]
    assert captions(table("text\nA bat\n", name="in.txt")) == [("text", ""), ("A bat", "")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty"),
        ("text,image\na,b\nA dog, a cat,a.jpg\n", "row 3: 3 cells under 2 headers"),
        ('text,image\na,b\n"A dog,a.jpg\nc,d\n', "line 3: a cell's quotes do not match"),
    ],
)
def test_a_broken_file_is_refused_with_its_row(table, content, message):
    with pytest.raises(InputError, match=message):
        captions(table(content))


@pytest.mark.parametrize("cell", ["=1+1", "+49 30", "-5", "@home", " =cmd", "\t=cmd"])
def test_our_cells_stay_text(table, cell):
    assert extended(table("text\na\n"), cell).decode().splitlines()[1] == f"a,'{cell}"
    assert from_text(as_text(cell)) == cell


@given(
    st.lists(st.lists(st.text('ab é",;\n\r'), min_size=3, max_size=3), max_size=5),
    st.sampled_from(",;\t"),
    st.text('a",;\t\n'),
)
def test_a_copy_holds_every_cell_and_ours(tmp_path_factory, rows, delimiter, ours):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([["id", "text", "image"], *rows])
    copy = io.StringIO(extended(open_document(path, Layout()), ours).decode(), newline="")
    assert list(csv.reader(copy, delimiter=delimiter))[1:] == [[*row, ours] for row in rows]
