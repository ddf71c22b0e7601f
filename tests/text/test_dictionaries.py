"""The tries, against simplemma's default dictionaries."""

import re
import unicodedata

import simplemma

import knownet as kn
from knownet.text.dictionaries import is_known_word, look_up_lemma


def test_lookups_equal_those_of_default_dictionary():
    forms = re.findall(r"[\w'-]+", kn.sample("lighthouse.txt").read_text("utf-8"))
    forms += ["xqzzy", "MICE", "café", unicodedata.normalize("NFD", "cafés"), "re-entered", "don’t"]
    assert [look_up_lemma(f, "en") for f in forms] == [simplemma.lemmatize(f, "en") for f in forms]
    assert [is_known_word(f) for f in forms] == [simplemma.is_known(f, "en") for f in forms]
