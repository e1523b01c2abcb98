import pytest

import picsense


@pytest.fixture
def moses(tmp_path):
    """Writes a list. Each sentence is a list of texts, with the best last."""

    def write(name, *sentences):
        lines = (
            f"{index} ||| {text} ||| Score= {score} ||| {score}\n"
            for index, texts in enumerate(sentences)
            for score, text in enumerate(texts)
        )
        (tmp_path / name).write_text("".join(lines), "utf-8")
        return tmp_path / name

    return write


def texts(*lists, **options):
    return [[c.text for c in found] for found in picsense.combine(lists, **options)]


def test_each_list_gives_its_best_distinct_texts(moses):
    first, second = moses("1", ["d", "c", "b", "b", ""], [], ["x"]), moses("2", ["b"], [], [""])
    assert texts(first, second, depth=2) == [["b", "c"], [], ["x"]]


@pytest.mark.parametrize("order", [1, -1])
def test_ordinary_text_meets_lower_cased_tokens_in_their_form(moses, order):
    lists = [moses("raw", ["L'homme court."]), moses("tok", ["l&apos; homme court ."])][::order]
    ((only,),) = picsense.combine(lists, language="fr")
    assert only.text == "l&apos; homme court ."
    assert only.features["Words0"] == only.features["Words1"] == 4
    with pytest.raises(picsense.InputError, match=r"raw is not tokenised.*--lang"):
        texts(*lists)


def test_tokens_lose_their_escapes_and_capitals_only_if_a_list_has_none(moses):
    escaped, bare = moses("1", ["L&apos; homme court ."]), moses("2", ["l' homme court ."])
    assert texts(escaped, bare) == [["l' homme court ."]]
    assert texts(escaped, escaped) == [["L&apos; homme court ."]]


def test_ordinary_text_stays_as_it_is_and_is_matched_by_its_words(moses):
    lists = moses("1", ["Ein Hund, der läuft."]), moses("2", ["Ein Hund läuft."])
    ((first, second),) = picsense.combine(lists)
    assert (first.text, second.text) == ("Ein Hund, der läuft.", "Ein Hund läuft.")
    assert first.features["Words1"] == 4


def test_faults_are_named(moses):
    short, long = moses("short", ["a"]), moses("long", ["a"], ["b"])
    with pytest.raises(picsense.InputError, match=r"short.*1.*long.*2"):
        texts(short, long)
    for depth in (0, 501):
        with pytest.raises(picsense.InputError, match="--depth"):
            texts(short, short, depth=depth)


def test_combine_then_tune_then_rerank(cli, moses, tmp_path):
    """Two systems outvote the third, which is the one that is right."""
    right, wrong = "ein hund läuft im park .", "eine katze läuft im park ."
    lists = [moses(str(i), [text]) for i, text in enumerate((wrong, wrong, right))]
    pooled, weights, reference = (tmp_path / name for name in ("pooled", "weights", "ref"))
    pooled.write_text(cli("combine", *lists).stdout, "utf-8")
    reference.write_text(right + "\n", "utf-8")
    assert cli("rerank", pooled).stdout == wrong + "\n"
    options = "--ref", reference, "--output", weights, "--tokenized"
    assert cli("tune", pooled, *options, "--method", "risk").stdout.startswith("BLEU 100.00")
    assert cli("rerank", pooled, "--weights", weights).stdout == right + "\n"
    assert "no method of tuning" in cli("tune", pooled, *options, "--method", "mert").stderr
    broken = cli("combine", lists[0], moses("long", [right], [right]))
    assert (broken.returncode, broken.stdout) == (1, "")
