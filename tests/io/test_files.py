import pytest
from hypothesis import given
from hypothesis import strategies as st

from knownet.io.files import Source, decode_text


@given(st.text("−0.1,;éß°µ×’雨Жa\n", min_size=1).filter(str.strip))
def test_valid_utf8_is_never_decoded_as_a_code_page(text):
    assert decode_text(text.encode(), Source("a", "")) == (text, Source("a", ""))


@pytest.mark.parametrize("file_encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
def test_encoding_applies_only_to_non_unicode_files(file_encoding):
    source = Source("a", "")
    assert decode_text("Čáslav".encode(file_encoding), source, "windows-1250") == ("Čáslav", source)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("a,b\nb,c", "utf-16-le"), ("猫が魚を食べる", "shift_jis"), ("é", "mac-roman")],
)
def test_other_encodings_by_name(text, encoding):
    assert decode_text(text.encode(encoding), Source("a", ""), encoding)[0] == text
