import pytest

from picsense.errors import InputError
from picsense.text.languages import language_code


@pytest.mark.parametrize("text", ["de", "DE", " de ", "de-AT", "de_DE.UTF-8", "deu", "German"])
def test_a_language_is_known_however_it_is_typed(text):
    assert language_code(text) == "de"


def test_a_code_without_a_name_passes():
    assert language_code("EU") == "eu"


@pytest.mark.parametrize("text", ["", "d", "Klingon", "../de", "d3"])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="not a language code"):
        language_code(text)
