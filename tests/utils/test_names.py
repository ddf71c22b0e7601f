import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knownet.utils.names import normalize_label, normalize_name


def test_label_is_composed_and_trimmed_but_keeps_case():
    assert normalize_label(" Cafe\u0301\n au lait ") == "Caf\u00e9\n au lait"
    assert normalize_label("Caf\u00e9\n au\u00a0lait", one_line=True) == "Caf\u00e9 au lait"
    assert normalize_label(12) == "12"


@pytest.mark.parametrize(
    ("first", "second", "is_match"),
    [
        ("STRASSE", "Stra\u00dfe", True),
        ("CAFE\u0301", "caf\u00e9", True),
        ("water\tcycle ", "Water  Cycle", True),
        ("cafe", "caf\u00e9", False),
        ("water cycle", "watercycle", False),
    ],
)
def test_names_match_regardless_of_case_spacing_and_unicode_form(first, second, is_match):
    assert (normalize_name(first) == normalize_name(second)) == is_match


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_name_key_is_idempotent_and_independent_of_unicode_form(text):
    key = normalize_name(text)
    assert normalize_name(key) == normalize_name(unicodedata.normalize("NFD", text)) == key
