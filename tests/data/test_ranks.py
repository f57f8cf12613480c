import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from rulelab.data.ranks import first_equal, ranks
from rulelab.data.table import Nominal, Numeric, Table

WHOLE = st.sampled_from([np.nan, -np.nan, 0.0, -0.0, 1.0, -1.0, 2.0, -2.0, -(2.0**31)])
NUMBERS = WHOLE | st.sampled_from([0.5, 2.0**31, np.inf, -np.inf])


@given(st.lists(WHOLE, max_size=20) | st.lists(NUMBERS, max_size=20))
def test_ranks_are_those_of_pandas(numbers):
    expected = pd.Series(numbers, dtype=float).rank(method="dense").fillna(0) - 1
    assert ranks(np.array(numbers, dtype=float)).tolist() == expected.tolist()


@given(st.lists(st.tuples(NUMBERS, NUMBERS, st.integers(-1, 1)), min_size=1, max_size=60))
def test_each_row_finds_the_first_that_equals_it(rows):
    a, b, codes = map(np.array, zip(*rows, strict=True))
    columns = {"a": Numeric(a), "b": Numeric(b), "c": Nominal(codes.astype(np.int8), ("x", "y"))}
    cells = [[cell if cell == cell else None for cell in row] for row in rows]
    assert first_equal(Table(columns, len(rows))).tolist() == [*map(cells.index, cells)]
