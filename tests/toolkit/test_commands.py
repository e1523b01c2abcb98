import json
import re

import pytest

IMPORTS = {"PYTHONPROFILEIMPORTTIME": 1}


@pytest.fixture(scope="module")
def nbest(data):
    return data / "nbest/test_2016_flickr.en-de.100best.gz"


@pytest.fixture(scope="module")
def reference(data):
    return data / "multi30k/data/task1/tok/test_2016_flickr.lc.norm.tok.de"


@pytest.fixture(scope="module")
def run(cli):
    """The output of a command that has to succeed, and to do so without torch."""

    def run(*arguments, **options):
        result = cli(*arguments, env=IMPORTS, **options)
        assert result.returncode == 0, result.stderr[-2000:]
        modules = set(re.findall(r"^import time:.*\| +(\w+)", result.stderr, re.MULTILINE))
        assert "numpy" in modules
        assert "torch" not in modules
        return result.stdout

    return run


def test_tune_then_rerank_then_score(run, nbest, reference, tmp_path):
    report = run("tune", nbest, "--ref", reference, "--output", tmp_path / "w", "--tokenized")
    output = run("rerank", nbest, "--weights", tmp_path / "w")
    options = "--ref", reference, "--tokenized", "--metrics", "bleu", "--json"
    (scores,) = json.loads(run("score", "-", *options, input=output))
    assert scores["bleu"] >= 30.9
    assert report == f"BLEU {scores['bleu']:.2f}, from 28.91\n"


def test_score_prints_one_object_a_file(run, data):
    folder = data / "meteor"
    options = "--lang", "de", "--tokenized", "--function-words", folder / "function-words.en"
    (scores,) = json.loads(
        run("score", folder / "de.hyp", "--ref", folder / "de.ref", *options, "--json")
    )
    assert scores.pop("file") == str(folder / "de.hyp")
    assert "tok:none" in scores.pop("signatures")["bleu"]
    expected = {"bleu": 30.85, "chrf": 58.48, "ter": 52.43, "meteor": 50.8138}
    assert scores == pytest.approx(expected, abs=0.005)


def test_score_prints_tables(run, tmp_path):
    (tmp_path / "good").write_text("a b c d\ne f g h\n")
    (tmp_path / "bad").write_text("a b c d\n\n")
    arguments = "score", "good", "bad", "--ref", "good", "--metrics", "chrf,ter"
    table = run(*arguments, "--confidence", "--test", "randomization", cwd=tmp_path).splitlines()
    assert [line.split() for line in table[:2]] == [
        ["file", "chrF", "TER"],
        ["good", "100.00", "0.00"],
    ]
    assert table[4].split() == ["95%", "0.00–100.00", "0.00–100.00"]
    assert table[5].split() == ["p", "1.0000", "1.0000"]
    assert table[-1].endswith("|interval:1000|randomization:10000|seed:12345")
    rows = run(*arguments, "--segments", cwd=tmp_path).splitlines()
    assert (rows[0], rows[-1]) == ("file\tline\tchrf\tter", "bad\t2\t0.000000\t100.000000")


def test_the_oracle_prints_a_table_and_draws_it(run, nbest, reference, tmp_path):
    table = run("oracle", nbest, "--ref", reference, "--tokenized", "--plot", tmp_path / "o.svg")
    depths, scores, _ = zip(*map(str.split, table.splitlines()[1:]), strict=True)
    assert depths == ("1", "2", "5", "10", "20", "50", "100")
    assert scores[0] == "28.91"
    assert f"{float(scores[-1]):.1f}" in (tmp_path / "o.svg").read_text()


def test_the_source_alone_is_evidence_and_needs_no_torch(run, tmp_path):
    (tmp_path / "source").write_text("The batter swings his bat at the baseball.\n")
    texts = [f"Der Schlagmann schwingt {noun}." for noun in ("seine Fledermaus", "seinen Schläger")]
    nbest = "".join(f"0 ||| {text} ||| F0= -{i} ||| -{i}\n" for i, text in enumerate(texts))
    output = run("rerank", "-", "--source", tmp_path / "source", "--lang", "de", input=nbest)
    assert output == f"{texts[1]}\n"


def test_a_broken_list_leaves_one_line_and_no_output(cli):
    nbest = "".join(f"{i} ||| a ||| F0= -1 ||| -1\n" for i in range(3000)) + "3000 ||| a |||"
    result = cli("rerank", "-", "--method", "mbr", input=nbest)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(r"picsense: -, line 3001: .*\n", result.stderr)


def test_tuning_loses_no_file(cli, tmp_path):
    (tmp_path / "list").write_text("0 ||| a ||| F0= -1 ||| -1\n")
    (tmp_path / "ref").write_text("a\nb\n")
    (tmp_path / "weights").write_text("F0 1\n")
    arguments = "tune", "list", "--ref", "ref", "--output"
    assert "ref is also an input" in cli(*arguments, "ref", cwd=tmp_path).stderr
    assert "list has 1 segments, but ref has 2" in cli(*arguments, "weights", cwd=tmp_path).stderr
    assert (tmp_path / "weights").read_text() == "F0 1\n"
