from importlib.util import find_spec

import pytest

from conftest import missing


@pytest.fixture
def english_parser():
    if not (find_spec("spacy") and find_spec("en_core_web_sm")):
        missing("install the extra `parser` and the pipeline en_core_web_sm")
