import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knownet.io.graphs.gexf.columns import format_numbers, iter_row_blocks, join_rows, wrap_nonempty
from knownet.io.tables.csv_writer import write_csv


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)), st.booleans())
def test_formatted_numbers_round_trip(values, decimal_point):
    assert list(map(float, format_numbers(np.array(values), decimal_point=decimal_point))) == values


@given(st.lists(st.floats(), min_size=1))
def test_csv_numbers_have_12_significant_digits(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    write_csv(pd.DataFrame({"n": range(len(values)), "x": values}), path)
    rows = [line.split(",") for line in path.read_text().splitlines()[1:]]
    assert [n for n, _ in rows] == list(map(str, range(len(values))))
    for (_, cell), value in zip(rows, values, strict=True):
        assert cell == "" if value != value else float(cell) == float(f"{value:.12g}")
        assert not cell.endswith(".0")


@given(st.lists(st.tuples(*[st.sampled_from(["", "a", "bc"])] * 2)), st.sampled_from(["", "k"]))
def test_wrapping_columns_equals_wrapping_each_row(rows, constant):
    first, second = ([row[i] for row in rows] for i in (0, 1))
    expected = "".join(f"<{text}>;" if (text := a + constant + b) else ";" for a, b in rows)
    assert (
        join_rows([*wrap_nonempty("<", [first, constant, second], ">"), ";"], len(rows)) == expected
    )


@pytest.mark.parametrize("count", [0, 1, 10_000, 20_001])
def test_row_blocks_concatenate_to_all_rows(count):
    pieces = ["<", list(map(str, range(count))), ">"]
    assert "".join(iter_row_blocks(pieces, count)) == "".join(f"<{i}>" for i in range(count))
