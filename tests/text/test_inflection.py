from picsense.text.inflection import guessed_forms


def test_a_czech_stem_drops_its_fleeting_e():
    assert {"zámek", "zámku", "zámky"} <= guessed_forms("zámek", "cs")


def test_a_czech_synonym_without_a_letter_has_no_forms():
    assert guessed_forms("-", "cs") == set()
