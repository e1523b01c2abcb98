import gzip
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.errors import InputError
from picsense.formats.nbest import log_probability, moses_lines, read_nbest, read_table
from picsense.types import Candidate

# The same two sentences, as each toolkit writes them. The first has the scores -0.5 and -1.
LISTS = {
    "moses": """\
0 ||| ein hund  ||| LM0= -1 TM0= -2 -3 pp_dog~hund= 1 ||| -0.5 ||| 0-1=0-1 ||| 0-0 1-1
0 ||| der hund  ||| LM0= -2 TM0= -1 -1 ||| -1 ||| 0-1=0-1 ||| 0-0 1-1
1 ||| eine katze  ||| LM0= -1 TM0= -1 -1 ||| -2 ||| 0-1=0-1 ||| 0-0 1-1
""",
    "marian": """\
0 ||| ein hund ||| 0-0 1-1 2-2 ||| WordScores= -0.2 -0.2 -0.1 ||| F0= -0.5 ||| -0.5
0 ||| der hund ||| 0.9,0.1 0.2,0.8 1e-05,1 ||| WordScores= -0.5 -0.4 -0.1 ||| F0=-1 ||| -1
1 ||| eine katze ||| F0= -2 ||| -2
""",
    "nmtpy": "0 ||| ein hund ||| 0.500000 7\n0 ||| der hund ||| 1.0 3\n1 ||| eine katze ||| 2 1\n",
    "nmtpytorch": "0 ||| ein hund ||| -0.5\n0 ||| der hund ||| -1.0\n1 ||| eine katze ||| -2\n",
    "sockeye": """\
{"score": 0.5, "scores": [[0.5, 9], 1], "sentence_id": 1, "translation": "ein hu@@ nd", \
"translations": ["ein hu@@ nd", "der hund"]}
{"score": 2, "sentence_id": 2, "translation": "▁eine ▁kat ze"}
""",
    "fairseq": f"""\
2024-01-01 | INFO | fairseq_cli.generate | {{'beam': 2}}
S-1\ta cat
T-1\teine katze
H-1\t{-2 / math.log(2)}\teine kat@@ ze
D-1\t{-2 / math.log(2)}\teine katze
P-1\t-1 -1
S-0\ta dog
H-0\t{-0.5 / math.log(2)}\tein hund
D-0\t{-0.5 / math.log(2)}\tein hund
H-0\t{-1 / math.log(2)}\tder hund
D-0\t{-1 / math.log(2)}\tder hund
Generate test with beam=2: BLEU4 = 1.00
""",
}
GOOD = "0 ||| a ||| LM0= -1 TM0= -1 -2 ||| -1\n"


@pytest.fixture
def read(tmp_path):
    def read(content, format=None):
        (tmp_path / "list").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_nbest(tmp_path / "list", format))

    return read


def texts(lists):
    return [[candidate.text for candidate in candidates] for candidates in lists]


@pytest.mark.parametrize("toolkit", LISTS)
@pytest.mark.parametrize(
    "save",
    [str.encode, lambda t: gzip.compress(t.encode()), lambda t: t.replace("\n", "\r\n\r\n")],
)
def test_every_toolkit_gives_the_same_candidates(read, toolkit, save):
    lists = read(save(LISTS[toolkit]), toolkit if toolkit.startswith("nmtpy") else None)
    assert texts(lists) == [["ein hund", "der hund"], ["eine katze"]]
    totals = [c.features["total"] for candidates in lists for c in candidates]
    assert totals == pytest.approx([-0.5, -1, -2])
    assert [candidate.rank for candidate in lists[0]] == [0, 1]


def test_each_value_of_a_feature_has_a_name(read):
    first, second = read(LISTS["moses"])[0]
    assert first.features == {
        "LM0": -1,
        "TM0[0]": -2,
        "TM0[1]": -3,
        "pp_dog~hund": 1,
        "total": -0.5,
    }
    assert "pp_dog~hund" not in second.features
    assert read("0 ||| a ||| -1 -2 ||| -3")[0][0].features == {"F0": -1, "F1": -2, "total": -3}


def test_sparse_features_in_the_same_place_keep_their_own_names(read):
    (found,) = read("0 ||| a ||| w_a= 1 ||| 0\n0 ||| b ||| w_ab= 2 ||| 0\n")
    assert [c.features for c in found] == [{"w_a": 1, "total": 0}, {"w_ab": 2, "total": 0}]


def test_a_score_per_token_gives_the_whole_probability(read):
    assert log_probability(read(LISTS["nmtpy"], "nmtpy")[0][0]) == -1.5
    assert log_probability(read(LISTS["marian"])[0][0]) == -0.5


def test_nmtpy_and_nmtpytorch_have_to_be_named(read):
    with pytest.raises(InputError, match="--format nmtpy or --format nmtpytorch"):
        read(LISTS["nmtpy"])


def test_old_fairseq_writes_natural_logarithms(read):
    lists = read("H-10\t-2\tb@@ c\nH-9\t-1\t\n")
    assert texts(lists)[9:] == [[""], ["bc"]]
    assert lists[10][0].features["total"] == -2


@pytest.mark.parametrize(
    ("line", "format"),
    [
        ("0 ||| a ||| b ||| F0= -1 ||| -1", None),
        ("0 ||| a ||| b ||| 0-0 1-1 ||| F0= -1 ||| -1", None),
        ("0 ||| a ||| b ||| 0.5", "nmtpy"),
    ],
)
def test_bars_within_a_text_stay_there(read, line, format):
    assert texts(read(line, format)) == [["a ||| b"]]


def test_an_empty_input_to_sockeye_keeps_its_place(read):
    lists = read('{"score": -Infinity, "sentence_id": 1, "translation": ""}\n')
    assert texts(lists) == [[""]]
    assert math.isfinite(lists[0][0].features["total"])


def test_a_sentence_without_candidates_keeps_its_place(read, caplog):
    lists = read("1 ||| b ||| F0= 1 ||| 1\n4 |||  ||| F0= 1 ||| 1\n")
    assert texts(lists) == [[], ["b"], [], [], [""]]
    assert "no candidates for 3 of its sentences, first for line 1" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 ||| a ||| LM0= -1 TM0= -1", "4 fields"),
        ("x ||| a ||| LM0= -1 TM0= -1 -2 ||| -1", "'x' is not a sentence number"),
        ("0 ||| a ||| LM0= -1,5 TM0= -1 -2 ||| -1", "'-1,5' is not a number"),
        ("0 ||| a ||| LM0= -1 TM0= -1 -2 ||| ", "'' is not a number"),
        ("0 ||| a ||| LM0= nan TM0= -1 -2 ||| -1", "not a number"),
        ("0 ||| a ||| LM0= -1 TM0= -1 -2 -3 ||| -1", "4 dense feature values differ"),
        ("0 ||| a ||| TM0= -1 -2 ||| -1", "differ .* in LM0"),
        ("0 ||| a |||  ||| -1", "0 dense feature values differ"),
        ("0 ||| a ||| LM0= TM0= -1 -2 ||| -1", "LM0 has 0 values"),
        ("0 ||| a ||| LM0= -1 LM0= -1 TM0= -1 -2 ||| -1", "LM0 stands twice"),
        ("-1 ||| a ||| LM0= -1 TM0= -1 -2 ||| -1", "below the first"),
        (f"{10**30} ||| a ||| LM0= -1 TM0= -1 -2 ||| -1", "leaps"),
    ],
)
@pytest.mark.parametrize("before", [1, 2100])
def test_a_broken_line_is_refused_with_its_number(read, line, cause, before):
    with pytest.raises(InputError, match=f"line {before + 2}: .*{cause}"):
        read(f"{GOOD * before}\n{line}\n{GOOD}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD + GOOD.replace("0", "1", 1) + GOOD, "line 3: .*lower than the one before"),
        (LISTS["sockeye"] + '{"score": 2, "sentence', "line 3: .*JSON"),
        ('{"score": 1, "translation": "a"}', "line 1: .*lacks 'sentence_id'"),
        ("S-0\ta\nH-0\tx\ta\n", "line 2: 'x' is not a number"),
        ("S-0\ta\nH-0 -1 a\n", "line 2: tabs"),
        ("S-0\ta\n", "holds no candidates"),
        ("ein hund\n", "line 1: .*--format"),
        ("\n", "is empty"),
    ],
)
def test_other_faults_are_named(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_the_table_holds_what_the_stream_does(read, tmp_path):
    lists = read(LISTS["moses"] + "3 ||| x ||| LM0= 1 TM0= 1 1 w_x= 2 ||| 0\n" * 2100)
    table = read_table(tmp_path / "list")
    assert table.text_lists() == texts(lists)
    rows = [row | {"total": x} for row, x in zip(table.features.rows(), table.totals, strict=True)]
    assert rows == [c.features for candidates in lists for c in candidates]


values = st.integers(-9999, 9999).map(lambda n: n / 8)
features = st.fixed_dictionaries(
    {"LM0": values, "TM0[0]": values, "TM0[1]": values}, optional={"w_a": values, "w_=": values}
)
candidates = st.tuples(st.text("aä |\u2028#", max_size=9).map(str.strip), features)


@given(st.lists(st.lists(candidates, min_size=1, max_size=3), min_size=1, max_size=4))
def test_what_is_written_reads_back(tmp_path_factory, lists):
    path = tmp_path_factory.getbasetemp() / "written"
    with path.open("w", encoding="utf-8") as file:
        for index, found in enumerate(lists):
            written = [Candidate(text, features=features) for text, features in found]
            print(*moses_lines(index, written, lambda c: c.features["LM0"]), sep="\n", file=file)
    assert [[(c.text, c.features) for c in found] for found in read_nbest(path)] == [
        [(text.replace("|", "&#124;"), values | {"total": values["LM0"]}) for text, values in found]
        for found in lists
    ]
