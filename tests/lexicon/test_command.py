"""`picsense lexicon`."""

from picsense import Lexicon


def test_it_shows_each_sense_of_a_word(cli):
    result = cli("lexicon", "Bats")
    assert result.returncode == 0
    heads = [line for line in result.stdout.splitlines() if not line.startswith(" ")]
    assert heads == [f"bat ({entry.name})" for entry in Lexicon().senses("bat")]
    assert "\n    de: f Fledermaus, Fledermäuse" in result.stdout


def test_its_lines_make_a_glossary_that_it_reads_back(cli, tmp_path):
    glossary = tmp_path / "terms.txt"
    lines = cli("lexicon", "crane", "--lines").stdout.replace("Kranich", "Reiher")
    glossary.write_text(lines, "utf-8")
    assert "Reiher" in lines
    assert cli("lexicon", "crane", "--lines", "--glossary", glossary).stdout == lines


def test_an_unknown_word_is_an_error_of_one_line(cli):
    result = cli("lexicon", "flibber")
    assert (result.returncode != 0, result.stdout) == (True, "")
    (message,) = result.stderr.splitlines()
    assert "'flibber' is not in the lexicon" in message


def test_a_faulty_glossary_is_an_error_of_one_line(cli, tmp_path):
    glossary = tmp_path / "terms.txt"
    glossary.write_text("Acme | keep\nbat | de: Keule\n", "utf-8")
    result = cli("lexicon", "bat", "--glossary", glossary)
    assert (result.returncode != 0, result.stdout) == (True, "")
    (message,) = result.stderr.splitlines()
    assert "terms.txt, line 2" in message
