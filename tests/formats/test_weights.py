import pytest

from picsense.errors import InputError
from picsense.formats.weights import read_weights, write_weights

NAMES = ["LM0", "TM0[0]", "TM0[1]", "pp_dog~hund", "total"]
WEIGHTS = {"LM0": 0.5, "TM0[0]": 0.2, "TM0[1]": -0.3, "pp_dog~hund": 0.1}


@pytest.fixture
def fit(tmp_path):
    def fit(content, names=NAMES):
        (tmp_path / "weights").write_text(content, encoding="utf-8")
        return read_weights(tmp_path / "weights").fit(names)

    return fit


@pytest.mark.parametrize(
    "content",
    [
        "[feature]\nKENLM name=LM0 order=5\n\n# dense\n[weight]\nUnknownWordPenalty0= 1\n"
        "TM0= 0.2 -0.3  # phrases\nLM0= 0.5\npp_dog~hund= 0.1\n[threads]\n4\n",
        "LM0= 0.5\nTM0= 0.2\nTM0= -0.3\npp_dog~hund 0.1\n",
        "F0 0.5\nF1 0.2\nF2 -0.3\npp_dog~hund 0.1\n",
        "lm= 0.5\ntm= 0.2\ntm= -0.3\npp_dog~hund 0.1\n",
        "\ufeff LM0 = 0.5\r\n\r\nTM0\t0.2\t-0.3\r\npp_dog~hund=0.1",
    ],
    ids=["moses.ini", "dense-init", "kbmira", "by position", "typed"],
)
def test_every_layout_gives_the_same_weights(fit, content):
    assert fit(content) == WEIGHTS


def test_the_weight_section_overrides_its_sparse_file(fit, tmp_path):
    (tmp_path / "sparse").write_text("pp_a 1\npp_b 2\n")
    content = "[weight-file]\nsparse\n[weight]\nLM0= 1\npp_b= 3\n"
    assert fit(content, ["LM0"]) == {"LM0": 1, "pp_a": 1, "pp_b": 3}


def test_written_weights_read_back_exactly(tmp_path):
    weights = {"w_#": 1 / 3, "w_=": -1e-12, "w_a=b": 2.0, **WEIGHTS}
    write_weights(tmp_path / "weights", weights | {"w_unused": 0.0})
    assert read_weights(tmp_path / "weights").fit(NAMES) == weights
    assert "\n[weight]\nLM0= 0.5\nTM0= 0.2 -0.3\n" in (tmp_path / "weights").read_text()


def test_a_dense_feature_without_weight_is_named(fit, caplog):
    assert fit("LM0= 1") == {"LM0": 1}
    assert "no weight to TM0[0], TM0[1]" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("F0 1\nF1 1\n", "has 2 dense weights .* has 3 dense values"),
        ("LM0= 1\nTM0= 1 2 3\n", "has 4 dense weights .* has 3 dense values"),
        ("LM0= 1\nTM0= 1\n", "has 2 dense weights .* has 3 dense values"),
        ("LM1= 1\nTM0= 1 2\n", "LM1"),
        ("tm= 1 2\nlm= 1\n", "Use weights tuned for this list"),
        ("LM0= 1\nTM0= 0,2 1\n", "line 2: '0,2' is not a number"),
        ("LM0= nan\n", "line 1: .*finite"),
        ("pp_a 1\npp_a 2\n", "line 2: .*more than one"),
        ("# nothing\n", "holds no weights"),
        ("# picsense weights, format 2\nLM0= 1\n", "format 2. Update picsense"),
    ],
)
def test_unfit_weights_are_refused(fit, content, cause):
    with pytest.raises(InputError, match=cause):
        fit(content)


def test_files_that_include_each_other_are_read_once(tmp_path):
    (tmp_path / "a").write_text("[weight-file]\nb\n[weight]\nLM0= 1\n")
    (tmp_path / "b").write_text("[weight-file]\na\nb\n[weight]\npp_b= 2\n")
    assert read_weights(tmp_path / "a").weights == {"LM0": 1, "pp_b": 2}
