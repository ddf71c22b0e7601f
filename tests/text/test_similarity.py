import numpy as np
import pandas as pd
import pytest

import knownet as kn
from knownet.text.spaces.loading import WordLlama
from knownet.text.spaces.similarity import Similarity

LABELS = ["sun", "moon", "tide"]
COSINES = np.array([[1, 0.5, 0.1], [0.5, 1, -0.2], [0.1, -0.2, 1]])


def test_vectors_equal_those_of_the_wordllama_package():
    # The first three components, the last one and the norm, from WordLlamaInference.embed of
    # wordllama 0.2.2.post0 with tokenizers 0.23.3. Its code does not run with tokenizers 1.0.
    expected = {
        "volcano": [-0.87598, 0.46085, 0.2613, 0.349, 12.51438],
        "The café burned, slowly.": [-0.1995, -0.13948, 0.12409, -0.34967, 3.65109],
        "<s> 😀": [-0.18874, 0.28161, 0.17144, 0.18228, 2.69229],
    }
    vectors = WordLlama().embed(list(expected))
    actual = np.column_stack([vectors[:, [0, 1, 2, -1]], np.linalg.norm(vectors, axis=1)])
    np.testing.assert_allclose(actual, list(expected.values()), atol=1e-5)


def test_array_frame_and_file_agree(file):
    frame = pd.DataFrame(COSINES, LABELS, LABELS)
    triangle = ";Tide;Moon;Sun;star\nTide\nMoon;-0,2\nSun;0,1;0,5\nstar;0;0;0\n"
    for table in (
        COSINES,
        frame.iloc[::-1],
        file("a.csv", frame.to_csv()),
        file("b.csv", triangle),
    ):
        assert np.array_equal(
            Similarity.from_table(LABELS, table).compute_rows(0, 3), np.maximum(COSINES, 0)
        )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.eye(2), "must be 3 by 3"),
        (COSINES * 7, "'sun' and 'moon' must lie between -1 and 1"),
        (np.triu(COSINES), "'sun' and 'moon' differs"),
        (np.full((3, 3), np.nan), "is missing"),
        (pd.DataFrame(np.eye(2), LABELS[:2], LABELS[:2]), "no row for 'tide'"),
    ],
)
def test_invalid_table_raises_specific_error(table, message):
    with pytest.raises(kn.InputError, match=message):
        Similarity.from_table(LABELS, table)
