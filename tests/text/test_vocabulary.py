import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knownet.text.vocabulary import PARAGRAPH_END, Vocabulary

PARAGRAPHS = [
    "The ferry crossed the strait at dawn, and the gulls followed it all the way to the harbour.",
    "Nobody on board had seen the island before. They watched the cliffs rise out of the mist.",
]


def encode_as_words(blocks):
    vocabulary = Vocabulary()
    return ["/" if i == PARAGRAPH_END else vocabulary.words[i] for i in vocabulary.encode(blocks)]


def test_split_keeps_only_content_words():
    text = "Zoë's CO2 didn't ﬁll the 1990s well-known ox; NULL_value हिन्दी"
    assert Vocabulary(["the"]).split(text) == [
        *("zoë", "co2", "fill", "well", "known", "null", "value", "हिन्दी")
    ]


def test_phrases_take_the_longest_match_and_stop_at_punctuation():
    vocabulary = Vocabulary(phrases=["Interest rate", "interest rate swap", "AI", "U.S."])
    text = "U.S. AI interest-rate swap, interest\nrate, and interest. Rate"
    assert vocabulary.split(text) == [
        *("u.s.", "ai", "interest rate swap", "interest rate", "interest", "rate")
    ]


@pytest.mark.parametrize(
    "blocks",
    [
        [textwrap.fill(paragraph, 30) for paragraph in PARAGRAPHS],
        ["\n".join(PARAGRAPHS)],
        ["\n".join(textwrap.fill(p, 30, initial_indent="    ") for p in PARAGRAPHS)],
    ],
    ids=["wrapped", "one a line", "indented"],
)
def test_paragraphs_are_independent_of_line_layout(blocks):
    assert encode_as_words(blocks) == encode_as_words(PARAGRAPHS)


@given(st.lists(st.lists(st.text("abé 1.'nt中", max_size=30), min_size=1), min_size=1))
def test_compiled_encoding_matches_split(documents):
    for vocabulary in (Vocabulary(), Vocabulary(phrases=["a b"])):
        for paragraphs, indices in zip(
            documents, vocabulary.encode_documents(documents), strict=True
        ):
            expected = [word for p in paragraphs for word in (*vocabulary.split(p), "/")]
            assert ["/" if i == PARAGRAPH_END else vocabulary.words[i] for i in indices] == expected
